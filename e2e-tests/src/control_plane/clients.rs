//! The real kubectl and Helm, and credentials for programs that run beside the control plane.

use std::path::PathBuf;

use anyhow::{Context, Result};
use k8s_openapi::api::authentication::v1::TokenRequest;
use serde_json::{Value, json};

use super::chart::NAMESPACE;
use super::process::Process;
use super::{ControlPlane, programs};

impl ControlPlane {
    /// Runs it as the administrator, and returns its output, warnings included, if it succeeds.
    pub(super) async fn run_client(&self, program: &str, arguments: &[&str]) -> Result<String> {
        let mut command = Process::command(&programs::find(program)?);
        command
            .env("KUBECONFIG", self.admin_kubeconfig()?)
            .env("KUBECACHEDIR", self.folder().join("kubectl-cache"))
            .env("HELM_NAMESPACE", NAMESPACE)
            .args(arguments);
        let client = Process::spawn(&mut command, self.new_path("client.log"))?;
        client.finish().await.with_context(|| format!("{program} {}", arguments.join(" ")))
    }

    pub async fn kubectl(&self, arguments: &[&str]) -> Result<String> {
        self.run_client("kubectl", arguments).await
    }

    /// For arguments that have no spaces in them.
    pub async fn kubectl_line(&self, arguments: &str) -> Result<String> {
        self.kubectl(&arguments.split_whitespace().collect::<Vec<_>>()).await
    }

    pub async fn apply(&self, manifest: &Value, flag: &str) -> Result<String> {
        let file = self.write("manifest.json", manifest.to_string())?;
        self.kubectl(&["apply", flag, "-f", &file.to_string_lossy()]).await
    }

    pub async fn drain(&self, node: &str) -> Result<String> {
        self.kubectl(&["drain", node, "--ignore-daemonsets"]).await
    }

    pub async fn helm(&self, arguments: &[&str]) -> Result<String> {
        self.run_client("helm", arguments).await
    }

    /// For a service account in Kubewarden's namespace, which reaches the API server at `url`.
    pub(super) async fn account_kubeconfig(&self, url: &str, account: &str) -> Result<PathBuf> {
        let path = format!("/api/v1/namespaces/{NAMESPACE}/serviceaccounts/{account}/token");
        let request = json!({"spec": {"expirationSeconds": 24 * 3600}});
        let issued: TokenRequest = self.api.post(&path, &request).await?.success()?.json()?;
        self.kubeconfig(url, &issued.status.context("no token was issued")?.token)
    }
}
