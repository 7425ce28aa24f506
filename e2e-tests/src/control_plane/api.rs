//! An HTTP client for the API server that hands refusals back as data, and never retries.

use anyhow::{Context, Result, ensure};
use axum::body::Bytes;
use axum::http::{Method, Request, header};
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::api::ListParams;
use kube::core::{ApiResource, GroupVersion};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::tls::Certificate;

const CREATES_IN_FLIGHT: usize = 32;

#[derive(Clone)]
pub struct ApiClient {
    client: kube::Client,
    impersonation: Vec<(&'static str, String)>,
}

pub struct Reply {
    pub code: u16,
    pub body: Bytes,
}

impl Reply {
    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.code)
    }

    /// The text of a refusal.
    pub fn message(&self) -> String {
        #[derive(Deserialize)]
        struct Status {
            message: String,
        }
        match self.json::<Status>() {
            Ok(status) => status.message,
            Err(_) => String::from_utf8_lossy(&self.body).into_owned(),
        }
    }

    pub fn success(self) -> Result<Self> {
        ensure!(self.succeeded(), "{}: {}", self.code, self.message());
        Ok(self)
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_slice(&self.body)?)
    }
}

impl ApiClient {
    pub(super) fn new(url: &str, trusted: &Certificate, token: Option<&str>) -> Result<Self> {
        let mut config = kube::Config::new(url.parse()?);
        config.root_cert = Some(vec![trusted.der.clone()]);
        config.auth_info.token = token.map(Into::into);
        // A retry would hide the 429 that a test is looking for.
        config.default_retry = false;
        Ok(Self { client: config.try_into()?, impersonation: Vec::new() })
    }

    /// For typed reads and watches.
    pub fn kube(&self) -> kube::Client {
        self.client.clone()
    }

    pub fn as_user(&self, name: &str) -> Self {
        Self { client: self.kube(), impersonation: vec![("Impersonate-User", name.to_owned())] }
    }

    pub(super) fn as_kubelet_of(&self, node: &str) -> Self {
        Self {
            client: self.kube(),
            impersonation: vec![
                ("Impersonate-User", format!("system:node:{node}")),
                ("Impersonate-Group", "system:nodes".to_owned()),
            ],
        }
    }

    /// A PATCH is a strategic merge patch.
    pub async fn send(&self, method: Method, path: &str, body: Vec<u8>) -> Result<Reply> {
        let content_type = match method {
            Method::PATCH => "application/strategic-merge-patch+json",
            _ => "application/json",
        };
        let mut request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, content_type);
        for (name, value) in &self.impersonation {
            request = request.header(*name, value);
        }
        let response = self.client.send(request.body(body.into())?).await?;
        Ok(Reply { code: response.status().as_u16(), body: response.into_body().collect_bytes().await? })
    }

    pub async fn get(&self, path: &str) -> Result<Reply> {
        self.send(Method::GET, path, Vec::new()).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Result<Reply> {
        self.send(Method::POST, path, serde_json::to_vec(body)?).await
    }

    pub async fn patch(&self, path: &str, patch: &Value) -> Result<Reply> {
        self.send(Method::PATCH, path, serde_json::to_vec(patch)?).await
    }

    pub async fn delete(&self, path: &str) -> Result<Reply> {
        self.send(Method::DELETE, path, Vec::new()).await
    }

    /// The stored form of a manifest.
    pub async fn read<T: DeserializeOwned>(&self, object: &Value) -> Result<T> {
        self.get(&path_of(object)?).await?.success()?.json()
    }

    /// Patches the object that a manifest names, and fails on a refusal.
    pub async fn edit(&self, object: &Value, patch: &Value) -> Result<()> {
        self.patch(&path_of(object)?, patch).await?.success()?;
        Ok(())
    }

    /// Deletes the object that a manifest names, and fails on a refusal.
    pub async fn remove(&self, object: &Value) -> Result<()> {
        self.delete(&path_of(object)?).await?.success()?;
        Ok(())
    }

    /// Creates an object, with its `status` if it has one, and returns it as stored.
    pub async fn create(&self, object: &Value) -> Result<Value> {
        let path = path_of(object)?;
        let created = self.post(&collection_of(object)?, object).await?;
        let mut stored = created.success().with_context(|| format!("creating {path}"))?;
        // Nodes are the one kind that keeps its status on creation.
        if let Some(status) = object.get("status").filter(|_| object["kind"] != "Node") {
            let patch = json!({"status": status});
            stored = self.patch(&format!("{path}/status"), &patch).await?.success()?;
        }
        stored.json()
    }

    pub async fn create_dry_run(&self, object: &Value) -> Result<Reply> {
        let path = format!("{}?dryRun=All", collection_of(object)?);
        self.post(&path, object).await
    }

    /// Creates many objects at once, in no particular order.
    pub async fn create_all(&self, objects: impl IntoIterator<Item = Value>) -> Result<()> {
        stream::iter(objects)
            .map(async |object| self.create(&object).await.map(drop))
            .buffer_unordered(CREATES_IN_FLIGHT)
            .try_collect()
            .await
    }

    pub async fn pods(&self, namespace: &str) -> Result<Vec<Pod>> {
        let pods = kube::Api::namespaced(self.kube(), namespace);
        Ok(pods.list(&ListParams::default()).await?.items)
    }
}

fn collection_of(object: &Value) -> Result<String> {
    let api_version = object["apiVersion"].as_str().context("no apiVersion")?;
    let kind = object["kind"].as_str().context("no kind")?;
    let kind = api_version.parse::<GroupVersion>()?.with_kind(kind);
    let plural = ApiResource::from_gvk(&kind).plural;
    let root = if kind.group.is_empty() { "api" } else { "apis" };
    Ok(match object["metadata"]["namespace"].as_str() {
        Some(namespace) => format!("/{root}/{api_version}/namespaces/{namespace}/{plural}"),
        None => format!("/{root}/{api_version}/{plural}"),
    })
}

pub(super) fn path_of(object: &Value) -> Result<String> {
    let name = object["metadata"]["name"].as_str().context("no name")?;
    Ok(format!("{}/{name}", collection_of(object)?))
}

pub fn pod_path(pod: &Pod) -> String {
    let namespace = pod.metadata.namespace.as_deref().unwrap_or_default();
    let name = pod.metadata.name.as_deref().unwrap_or_default();
    format!("/api/v1/namespaces/{namespace}/pods/{name}")
}
