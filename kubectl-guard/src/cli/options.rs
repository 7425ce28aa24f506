//! The flags that every command shares: which cluster, and under which settings.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use k8s_openapi::api::authentication::v1::UserInfo;
use serde_json::{Value, json};

use super::output::note;
use crate::cluster::{Api, Cluster, Connection};
use crate::policy::{BuiltIn, Installation, Installed};
use crate::request::user_info;
use crate::{AdmissionRequest, Policy, Snapshot, files};

#[derive(clap::Args)]
pub struct Options {
    /// The namespace [default: the context's]
    #[arg(short, long, global = true)]
    namespace: Option<String>,
    /// Read what `kubectl get -o yaml` or `-o json` saved, and no live cluster. A later copy of an object wins
    #[arg(long, global = true, value_name = "FILE", num_args = 0.., conflicts_with_all = ["context", "kubeconfig"])]
    cluster: Option<Vec<PathBuf>>,
    #[command(flatten)]
    pub connection: Connection,
    /// The policy's settings, in YAML or JSON [default: those of the installed policy]
    #[arg(long, global = true, value_name = "FILE", conflicts_with = "values")]
    settings: Option<PathBuf>,
    /// The Helm chart's values. May be repeated, and a later file wins
    #[arg(long, global = true, value_name = "FILE")]
    values: Vec<PathBuf>,
    /// Which Helm release of the policy to go by, if there are several
    #[arg(long, global = true, value_name = "NAME")]
    pub release: Option<String>,
}

/// Who makes a request.
#[derive(clap::Args)]
pub struct Requester {
    /// Ask as this user. The cluster is still read as you [default: you, or with --cluster kubernetes-admin]
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// A group of that user. May be repeated
    #[arg(long = "as-group", value_name = "GROUP")]
    groups: Vec<String>,
}

impl Options {
    /// `None` for saved files.
    pub fn api(&self) -> Result<Option<Api>> {
        self.cluster.is_none().then(|| self.connection.open()).transpose()
    }

    pub fn open(&self) -> Result<Arc<Cluster>> {
        self.open_with(self.api()?, Vec::new())
    }

    /// The cluster as it will be when `applied` have been.
    pub fn open_with(&self, api: Option<Api>, applied: Vec<Value>) -> Result<Arc<Cluster>> {
        let saved = files::read_saved(self.cluster.as_deref().unwrap_or_default())?;
        Ok(Arc::new(Cluster::new(Snapshot::from_objects(saved.into_iter().chain(applied))?, api)))
    }

    pub fn namespace<'a>(&'a self, api: Option<&'a Api>) -> &'a str {
        self.namespace.as_deref().or(api.map(|api| api.default_namespace.as_str())).unwrap_or("default")
    }

    /// With settings that the built-in policy accepts.
    pub fn valid_installation(&self, cluster: &Cluster) -> Result<Installation> {
        let installation = self.installation(cluster)?;
        BuiltIn.require_valid(&installation.settings).map(|()| installation)
    }

    pub fn installation(&self, cluster: &Cluster) -> Result<Installation> {
        if let Some(given) = self.given_installation()? {
            return Ok(given);
        }
        let installed = Installed::all_in(cluster, self.release.as_deref());
        let installed =
            installed.context("cannot tell the installed policy's settings, so pass --settings or --values")?;
        Ok(Installation::of(&installed).unwrap_or_else(|| {
            if cluster.api().is_some() {
                note("disruption-guard is not installed. This is what it would say with empty settings.");
            }
            Installation::with(json!({}))
        }))
    }

    pub fn given_installation(&self) -> Result<Option<Installation>> {
        if let Some(file) = &self.settings {
            return Ok(Some(Installation::with(files::read_mapping(file)?)));
        }
        let mut values = json!({});
        for file in self.values.iter().rev() {
            files::defaults::add_missing(&mut values, files::read_mapping(file)?);
        }
        (!self.values.is_empty()).then(|| Installation::from_values(values).context("in --values")).transpose()
    }
}

impl Requester {
    pub fn user_info(&self, cluster: &Cluster) -> Result<UserInfo> {
        let groups = Vec::from_iter(self.groups.iter().map(String::as_str));
        match (&self.user, cluster.api()) {
            (None, Some(api)) if groups.is_empty() => api.who_am_i(),
            (user, _) => Ok(user_info(user.as_deref().unwrap_or(AdmissionRequest::DEFAULT_USER), &groups)),
        }
    }
}
