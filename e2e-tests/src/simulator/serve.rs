//! The command, with policy-server's core flags.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::{Router, routing};
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};

use super::live::Live;
use super::webhook;

/// Reads the cluster named by KUBECONFIG.
#[derive(clap::Parser)]
pub struct Serve {
    /// Maps each policy's id to its module, settings and contextAwareResources
    #[arg(long, value_name = "FILE", default_value = "policies.yml")]
    policies: PathBuf,
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    addr: IpAddr,
    /// The port of POST /validate/<id>
    #[arg(long, default_value_t = 3000)]
    port: u16,
    /// The port of GET /readiness, in plain HTTP
    #[arg(long, value_name = "PORT", default_value_t = 8081)]
    readiness_probe_port: u16,
    /// The webhook's certificate, in PEM
    #[arg(long, value_name = "FILE")]
    cert_file: PathBuf,
    /// The certificate's key, in PEM
    #[arg(long, value_name = "FILE")]
    key_file: PathBuf,
    /// How many requests are judged at once. One that waits for its turn holds a worker
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..))]
    workers: u16,
}

impl Serve {
    /// Serves until the process is stopped.
    pub fn run(&self) -> Result<()> {
        let runtime = tokio::runtime::Runtime::new()?;
        let client = runtime.block_on(kube::Client::try_default()).context("no usable kubeconfig")?;
        let cluster = Arc::new(Live::new(client, runtime.handle().clone()));
        let webhook = webhook::router(&self.policies, cluster, self.workers)?;
        runtime.block_on(self.listen(webhook))
    }

    async fn listen(&self, webhook: Router) -> Result<()> {
        let tls = RustlsConfig::from_pem_file(&self.cert_file, &self.key_file)
            .await
            .context("cannot load --cert-file and --key-file")?;
        let bind = |port| {
            let address = SocketAddr::new(self.addr, port);
            let listener =
                std::net::TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
            listener.set_nonblocking(true)?;
            anyhow::Ok(axum_server::from_tcp(listener)?)
        };
        // Nagle's algorithm would add 40 ms to answers, much of the default propagation delay.
        let acceptor = RustlsAcceptor::new(tls).acceptor(NoDelayAcceptor::new());
        let admission = bind(self.port)?.acceptor(acceptor);
        let probe = Router::new().route("/readiness", routing::get(async || ()));
        tokio::try_join!(
            admission.serve(webhook.into_make_service()),
            bind(self.readiness_probe_port)?.serve(probe.into_make_service()),
        )?;
        Ok(())
    }
}
