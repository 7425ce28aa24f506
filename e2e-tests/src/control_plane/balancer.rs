//! Stands where a Service would: deals webhook calls out to the replicas in turn, and notes each.
//!
//! It works on requests, not connections, because the API server sends every call to a loopback
//! webhook down one HTTP/2 connection.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use k8s_openapi::api::authentication::v1::UserInfo;
use serde::Deserialize;
use tokio::sync::Mutex;

use super::tls::Certificate;
use super::waiting::Background;
use super::{ApiClient, Verdict};

/// One call that reached the policy.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub replica: usize,
    pub user: String,
    pub namespace: Option<String>,
    pub verdict: Verdict,
}

pub(super) struct Balancer {
    pub url: String,
    shared: Arc<Shared>,
    _server: Background,
}

struct Shared {
    replicas: Vec<ApiClient>,
    calls: AtomicUsize,
    exchanges: Mutex<Vec<Exchange>>,
}

impl Balancer {
    pub async fn start(certificate: &Certificate, replicas: Vec<ApiClient>) -> Result<Self> {
        let shared = Arc::new(Shared { replicas, calls: AtomicUsize::new(0), exchanges: Mutex::default() });
        let (url, server) =
            certificate.serve("the balancer", Router::new().fallback(handle).with_state(shared.clone())).await?;
        Ok(Self { url, shared, _server: server })
    }

    pub async fn exchanges(&self) -> Vec<Exchange> {
        self.shared.exchanges.lock().await.clone()
    }
}

async fn handle(State(shared): State<Arc<Shared>>, uri: Uri, review: Bytes) -> Response {
    match forward(&shared, uri.path(), &review).await {
        Ok(answer) => ([(header::CONTENT_TYPE, "application/json")], answer).into_response(),
        Err(error) => (StatusCode::BAD_GATEWAY, format!("{error:#}")).into_response(),
    }
}

async fn forward(shared: &Shared, path: &str, review: &[u8]) -> Result<Bytes> {
    #[derive(Deserialize)]
    struct Review {
        request: Request,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Request {
        user_info: UserInfo,
        namespace: Option<String>,
    }

    let Request { user_info, namespace } = serde_json::from_slice::<Review>(review)?.request;
    let replica = shared.calls.fetch_add(1, Ordering::Relaxed) % shared.replicas.len();
    let reply = shared.replicas[replica].send(Method::POST, path, review.to_vec());
    let reply = reply.await?.success()?;
    let exchange = Exchange {
        replica,
        user: user_info.username.unwrap_or_default(),
        namespace,
        verdict: Verdict::from_reply(&reply)?,
    };
    shared.exchanges.lock().await.push(exchange);
    Ok(reply.body)
}
