//! Every call to an API server. All are reads, or reviews, which store nothing.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use futures::future::try_join_all;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use k8s_openapi::api::authentication::v1::{SelfSubjectReview, UserInfo};
use k8s_openapi::api::authorization::v1::{
    SelfSubjectAccessReview, SelfSubjectAccessReviewSpec, SubjectAccessReview, SubjectAccessReviewSpec,
    SubjectAccessReviewStatus,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIResource, APIResourceList, ListMeta};
use kube::api::{ListParams, PostParams};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Stored;
use super::kinds::{self, Served};
use super::lookup::{Kind, check_path_segment};

const PAGE: u32 = 500;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Connection {
    /// The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context to use
    #[arg(long, global = true, value_name = "NAME")]
    context: Option<String>,
    /// The kubeconfig user to use
    #[arg(long = "user", id = "kubeconfig_user", global = true, value_name = "NAME")]
    user: Option<String>,
    /// How long to wait for each answer of the API server. 0 is for ever
    #[arg(long, global = true, value_name = "DURATION", default_value = "60s", value_parser = humantime::parse_duration)]
    request_timeout: Duration,
}

/// The API server's own words for a missing permission.
#[derive(Debug, thiserror::Error)]
#[error("you lack a permission: {0}")]
pub struct Forbidden(String);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    pub kind: Kind,
    pub namespace: Option<String>,
    pub fields: Option<String>,
    pub labels: Option<String>,
}

pub struct Api {
    client: kube::Client,
    server: String,
    pub default_namespace: String,
    discovered: Mutex<HashMap<String, Arc<[APIResource]>>>,
    runtime: tokio::runtime::Runtime,
}

impl Connection {
    pub fn is_given(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }

    pub fn open(&self) -> Result<Api> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let config = runtime.block_on(self.config());
        let mut config = config.context("no usable kubeconfig; to read saved files instead, pass --cluster")?;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        config.read_timeout = Some(self.request_timeout).filter(|timeout| !timeout.is_zero());
        let (server, default_namespace) = (config.cluster_url.to_string(), config.default_namespace.clone());
        let client = runtime.block_on(async { kube::Client::try_from(config) })?;
        Ok(Api { client, server, default_namespace, discovered: Mutex::default(), runtime })
    }

    async fn config(&self) -> Result<kube::Config> {
        let options = KubeConfigOptions { context: self.context.clone(), user: self.user.clone(), cluster: None };
        Ok(match &self.kubeconfig {
            Some(file) => kube::Config::from_custom_kubeconfig(Kubeconfig::read_from(file)?, &options).await?,
            None if self.context.is_some() || self.user.is_some() => kube::Config::from_kubeconfig(&options).await?,
            // This one also works in a pod.
            None => kube::Config::infer().await?,
        })
    }
}

impl Selection {
    pub fn of(kind: &Kind, namespace: Option<&str>) -> Self {
        Self { kind: kind.clone(), namespace: namespace.map(str::to_owned), fields: None, labels: None }
    }

    /// The policy reads many objects of a namespace, but few of a cluster's nodes.
    pub fn for_get(kind: &Kind, namespace: Option<&str>, name: &str) -> Self {
        Self { fields: namespace.is_none().then(|| format!("metadata.name={name}")), ..Self::of(kind, namespace) }
    }

    /// Itself, and those that include it.
    pub(super) fn widenings(&self) -> [Self; 3] {
        [Self::of(&self.kind, None), Self::of(&self.kind, self.namespace.as_deref()), self.clone()]
    }
}

/// `None` for a kind that the cluster lacks.
type Listed = Option<(Served, Vec<Stored>)>;

impl Api {
    pub fn list(&self, selection: Selection) -> Result<Vec<Stored>> {
        Ok(self.list_all(&[selection])?.into_iter().flatten().flat_map(|(_, objects)| objects).collect())
    }

    pub(super) fn list_all(&self, selections: &[Selection]) -> Result<Vec<Listed>> {
        if selections.is_empty() {
            return Ok(Vec::new());
        }
        // It draws nothing unless standard error is a terminal.
        let style = ProgressStyle::with_template("{spinner} Reading the cluster: {human_pos} objects")?;
        let progress = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        progress.enable_steady_tick(Duration::from_millis(200));
        self.runtime.block_on(try_join_all(selections.iter().map(|selection| self.read_pages(selection, &progress))))
    }

    async fn read_pages(&self, selection: &Selection, progress: &ProgressBar) -> Result<Listed> {
        #[derive(Deserialize)]
        struct Page {
            metadata: ListMeta,
            items: Option<Vec<Box<RawValue>>>,
        }
        let Selection { kind, namespace, fields, labels } = selection;
        let Some(served) = self.discover(kind).await? else { return Ok(None) };
        let namespace = namespace.as_deref().filter(|_| served.namespaced);
        namespace.map(check_path_segment).transpose()?;
        let scope = namespace.map(|namespace| format!("/namespaces/{namespace}")).unwrap_or_default();
        let collection = kube::core::Request::new(format!("{}{scope}/{}", root(kind), served.plural));
        let (field_selector, label_selector) = (fields.clone(), labels.clone());
        let mut parameters = ListParams { field_selector, label_selector, ..ListParams::default() }.limit(PAGE);
        let mut objects = Vec::new();
        loop {
            let text = self.client.request_text(collection.list(&parameters)?).await;
            let page: Page = serde_json::from_str(&text.map_err(|error| self.explain(error))?)?;
            for item in page.items.into_iter().flatten() {
                objects.push(Stored::from_json(kind.clone(), item.into())?);
                progress.inc(1);
            }
            parameters.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if parameters.continue_token.is_none() {
                return Ok(Some((served, objects)));
            }
        }
    }

    pub fn served(&self, kind: &Kind) -> Result<Option<Served>> {
        self.runtime.block_on(self.discover(kind))
    }

    async fn discover(&self, kind: &Kind) -> Result<Option<Served>> {
        if let Some(served) = kinds::built_in(kind) {
            return Ok(Some(served));
        }
        kind.api_version.splitn(2, '/').try_for_each(check_path_segment)?;
        let discovered = || self.discovered.lock().unwrap_or_else(PoisonError::into_inner);
        let known = discovered().get(&kind.api_version).cloned();
        let resources = match known {
            Some(known) => known,
            None => match self.client.request::<APIResourceList>(get(&root(kind))?).await {
                Err(kube::Error::Api(status)) if status.code == 404 => Arc::default(),
                listed => listed.map_err(|error| self.explain(error))?.resources.into(),
            },
        };
        discovered().insert(kind.api_version.clone(), resources.clone());
        let found = resources.iter().find(|resource| resource.kind == kind.kind && !resource.name.contains('/'));
        Ok(found.map(|resource| Served { plural: resource.name.clone(), namespaced: resource.namespaced }))
    }

    pub fn metrics(&self) -> Result<String> {
        self.runtime.block_on(self.client.request_text(get("/metrics")?)).map_err(|error| self.explain(error))
    }

    pub fn review(&self, spec: SubjectAccessReviewSpec) -> Result<SubjectAccessReviewStatus> {
        // A review of the caller's own access needs no permission.
        if self.who_am_i()?.username == spec.user {
            let spec =
                SelfSubjectAccessReviewSpec { resource_attributes: spec.resource_attributes, ..Default::default() };
            let (reviews, review) =
                (kube::Api::all(self.client.clone()), SelfSubjectAccessReview { spec, ..Default::default() });
            let answer = self.runtime.block_on(reviews.create(&PostParams::default(), &review));
            return Ok(answer.map_err(|error| self.explain(error))?.status.unwrap_or_default());
        }
        let (reviews, review) =
            (kube::Api::all(self.client.clone()), SubjectAccessReview { spec, ..Default::default() });
        let answer = self.runtime.block_on(reviews.create(&PostParams::default(), &review));
        Ok(answer.map_err(|error| self.explain(error))?.status.unwrap_or_default())
    }

    pub fn who_am_i(&self) -> Result<UserInfo> {
        let reviews = kube::Api::all(self.client.clone());
        let answer = self.runtime.block_on(reviews.create(&PostParams::default(), &SelfSubjectReview::default()));
        Ok(answer.map_err(|error| self.explain(error))?.status.and_then(|status| status.user_info).unwrap_or_default())
    }

    fn explain(&self, error: kube::Error) -> anyhow::Error {
        let server = &self.server;
        match error {
            kube::Error::Api(status) if status.code == 403 => Forbidden(status.message).into(),
            kube::Error::Api(status) if status.code == 401 => anyhow::anyhow!("you are not logged in to {server}"),
            kube::Error::Api(status) => anyhow::anyhow!("{server} answered {}: {}", status.code, status.message),
            other => anyhow::anyhow!("cannot reach {server}: {}", anyhow::Error::from(other).root_cause()),
        }
    }
}

fn root(kind: &Kind) -> String {
    format!("/{}/{}", if kind.api_version.contains('/') { "apis" } else { "api" }, kind.api_version)
}

fn get(path: &str) -> Result<http::Request<Vec<u8>>> {
    Ok(http::Request::get(path).body(Vec::new())?)
}
