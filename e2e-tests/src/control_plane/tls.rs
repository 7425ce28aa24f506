//! One throwaway certificate, which every server of a control plane presents.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use axum::Router;
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};

use super::process::loopback_listener;
use super::waiting::Background;

#[derive(Clone)]
pub(super) struct Certificate {
    pub der: Vec<u8>,
    pub pem: String,
    pub file: PathBuf,
    pub key_file: PathBuf,
}

impl Certificate {
    pub fn generate(folder: &Path) -> Result<Self> {
        let names = ["localhost".to_owned(), "127.0.0.1".to_owned()];
        let generated = rcgen::generate_simple_self_signed(names)?;
        let certificate = Self {
            der: generated.cert.der().to_vec(),
            pem: generated.cert.pem(),
            file: folder.join("tls.crt"),
            key_file: folder.join("tls.key"),
        };
        fs::write(&certificate.file, &certificate.pem)?;
        fs::write(&certificate.key_file, generated.signing_key.serialize_pem())?;
        Ok(certificate)
    }

    /// Serves `app` on a free port of loopback, and returns its URL.
    pub async fn serve(&self, name: &'static str, app: Router) -> Result<(String, Background)> {
        let listener = loopback_listener()?;
        let url = format!("https://{}", listener.local_addr()?);
        let tls = RustlsConfig::from_pem_file(&self.file, &self.key_file).await?;
        let server = axum_server::from_tcp(listener)?
            .acceptor(RustlsAcceptor::new(tls).acceptor(NoDelayAcceptor::new()))
            .serve(app.into_make_service());
        Ok((url, Background::spawn(name, async { Ok(server.await?) })))
    }
}
