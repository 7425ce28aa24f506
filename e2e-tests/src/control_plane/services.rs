//! Stands in for the cluster's network: takes the API server's calls to a Service to a loopback port.
//!
//! The API server is given this as its HTTPS proxy, so TLS runs from end to end.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;

use super::process::loopback_listener;
use super::waiting::Background;

type Ports = Arc<Mutex<HashMap<String, u16>>>;

pub(super) struct Services {
    pub url: String,
    ports: Ports,
    _server: Background,
}

impl Services {
    pub fn start() -> Result<Self> {
        let (listener, ports) = (TcpListener::from_std(loopback_listener()?)?, Ports::default());
        let url = format!("http://{}", listener.local_addr()?);
        Ok(Self { url, ports: ports.clone(), _server: Background::spawn("the Services", serve(listener, ports)) })
    }

    pub async fn route(&self, service: &str, port: u16) {
        self.ports.lock().await.insert(service.to_owned(), port);
    }
}

async fn serve(listener: TcpListener, ports: Ports) -> Result<()> {
    loop {
        // A tunnel that fails is a Service with no endpoints, which the caller reports.
        tokio::spawn(tunnel(listener.accept().await?.0, ports.clone()));
    }
}

async fn tunnel(caller: TcpStream, ports: Ports) -> Result<()> {
    let (mut caller, mut head) = (BufReader::new(caller), String::new());
    while !head.ends_with("\r\n\r\n") && caller.read_line(&mut head).await? > 0 {}
    let (service, _) = head.strip_prefix("CONNECT ").and_then(|rest| rest.split_once('.')).context("no Service")?;
    let port = *ports.lock().await.get(service).context("no endpoints")?;
    let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
    caller.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    Ok(copy_bidirectional(&mut caller, &mut server).await.map(drop)?)
}
