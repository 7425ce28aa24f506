//! The real kubectl with `kubectl-guard` on its path, for runs whose exit status is the point.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use tokio::process::Command;

use super::{ControlPlane, programs};

pub struct Kubectl {
    pub kubeconfig: PathBuf,
    /// Where it runs.
    pub folder: PathBuf,
}

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl ControlPlane {
    pub fn admin(&self) -> Result<Kubectl> {
        Ok(Kubectl { kubeconfig: self.admin_kubeconfig()?, folder: self.folder().to_owned() })
    }

    /// For a service account in Kubewarden's namespace.
    pub async fn account(&self, name: &str) -> Result<Kubectl> {
        Ok(Kubectl { kubeconfig: self.account_kubeconfig(&self.url, name).await?, folder: self.folder().to_owned() })
    }
}

impl Kubectl {
    /// For arguments that have no spaces in them.
    pub async fn run(&self, arguments: &str) -> Result<Ran> {
        let plugin = crate::built_program("kubectl-guard")?;
        let output = Command::new(programs::find("kubectl")?)
            .args(arguments.split_whitespace())
            .current_dir(&self.folder)
            .env("PATH", env::join_paths(plugin.parent())?)
            .env("KUBECONFIG", &self.kubeconfig)
            .env("KUBECACHEDIR", self.folder.join("kubectl-cache"))
            .kill_on_drop(true)
            .output()
            .await?;
        Ok(Ran { status: output.status.code(), stdout: output.stdout.try_into()?, stderr: output.stderr.try_into()? })
    }

    pub fn write(&self, name: &str, content: impl ToString) -> Result<()> {
        Ok(std::fs::write(self.folder.join(name), content.to_string())?)
    }
}

impl Ran {
    pub fn json(&self) -> Result<Value> {
        serde_json::from_str(&self.stdout).with_context(|| format!("{self:?}"))
    }

    pub fn says(&self, status: i32, text: &str) -> Result<()> {
        let has_text = self.stdout.contains(text) || self.stderr.contains(text);
        anyhow::ensure!(self.status == Some(status) && has_text, "expected {status} and {text:?} in {self:#?}");
        Ok(())
    }
}
