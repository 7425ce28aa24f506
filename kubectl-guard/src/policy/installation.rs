//! How the policy is set up in a cluster, or would be: its settings, its grants and what it is sent.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement, ObjectMeta};
use kube::core::{Selector, SelectorExt};
use serde::Deserialize;
use serde_json::{Value, json};

use super::values::{CHART_WAIT_SECONDS, set_default_wait};
use crate::cluster::{Cluster, kinds};
use crate::{Granted, Kind, Lookups};

pub(super) const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

pub struct Installation {
    pub settings: Value,
    /// `None` grants every kind.
    pub grants: Option<Vec<Kind>>,
    pub(super) pod_namespaces: Vec<LabelSelectorRequirement>,
    pub(super) manifest_namespaces: Vec<LabelSelectorRequirement>,
}

#[derive(Clone, Copy)]
pub enum Requests {
    AboutPods,
    Manifests,
}

impl Installation {
    /// Granted everything, and sent everything. A request may wait as long as under the chart.
    pub fn with(mut settings: Value) -> Self {
        set_default_wait(&mut settings, CHART_WAIT_SECONDS);
        Self { settings, grants: None, pod_namespaces: Vec::new(), manifest_namespaces: Vec::new() }
    }

    /// From the policies of one release. `None` if there are none.
    pub fn of(policies: &[Installed]) -> Option<Self> {
        let main = Installed::main(policies)?;
        let mut settings = main.spec.settings.clone().filter(Value::is_object).unwrap_or_else(|| json!({}));
        // A what-if is no replica of the policy server, and need not be allowed to list its pods.
        if let Some(turns) = settings.get_mut("turns").and_then(Value::as_object_mut) {
            turns.remove("server");
        }
        if let Some(sections) = settings.as_object_mut() {
            sections.retain(|key, value| key != "turns" || *value != json!({}));
        }
        if main.spec.mode.as_deref() == Some("monitor") {
            settings["warnOnly"] = json!(true);
        }
        let on_manifests = policies.iter().find(|policy| policy.is_sent("daemonsets")).unwrap_or(main);
        Some(Self {
            settings,
            grants: Some(main.spec.context_aware_resources.clone().unwrap_or_default()),
            pod_namespaces: main.namespaces(),
            manifest_namespaces: on_manifests.namespaces(),
        })
    }

    /// For settings that came with no word on grants.
    pub fn or_granted(self, grants: Option<Vec<Kind>>) -> Self {
        Self { grants: self.grants.or(grants), ..self }
    }

    pub fn restrict(&self, lookups: Arc<dyn Lookups>) -> Arc<dyn Lookups> {
        match &self.grants {
            Some(kinds) => Arc::new(Granted::new(kinds.iter().cloned(), lookups)),
            None => lookups,
        }
    }

    /// A namespace that `cluster` lacks is taken to have whatever labels are asked of it.
    pub fn is_sent(&self, requests: Requests, namespace: &str, cluster: &Cluster) -> Result<bool> {
        let mut terms = match requests {
            Requests::AboutPods => self.pod_namespaces.clone(),
            Requests::Manifests => self.manifest_namespaces.clone(),
        };
        let needs_labels = terms.iter().any(|term| term.key != NAMESPACE_NAME);
        let stored = if needs_labels { cluster.find(&kinds::namespace(), None, namespace)? } else { None };
        terms.retain(|term| stored.is_some() || term.key == NAMESPACE_NAME);
        let mut labels = stored.map(|stored| stored.labels.clone()).unwrap_or_default();
        labels.insert(NAMESPACE_NAME.to_owned(), namespace.to_owned());
        let selector = Selector::try_from(LabelSelector { match_expressions: Some(terms), match_labels: None });
        Ok(selector.context("the policy's namespaceSelector is invalid")?.matches(&labels))
    }
}

/// One of disruption-guard's ClusterAdmissionPolicies.
#[derive(Deserialize)]
pub struct Installed {
    metadata: ObjectMeta,
    pub spec: Spec,
    #[serde(default)]
    pub status: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    module: String,
    mode: Option<String>,
    pub mutating: bool,
    pub policy_server: Option<String>,
    settings: Option<Value>,
    context_aware_resources: Option<Vec<Kind>>,
    namespace_selector: Option<LabelSelector>,
    rules: Option<Vec<RuleWithOperations>>,
}

impl Installed {
    /// Those of the named Helm release, or of the only one.
    pub fn all_in(cluster: &Cluster, release: Option<&str>) -> Result<Vec<Self>> {
        let listed = cluster.list(&kinds::policy(), None)?;
        let mut policies: Vec<Self> = listed.iter().map(|policy| policy.read()).collect::<Result<_>>()?;
        policies.retain(|policy| {
            policy.label("app.kubernetes.io/name") == "disruption-guard"
                || policy.spec.module.contains("disruption-guard")
        });
        let releases: BTreeSet<String> = policies.iter().map(|policy| policy.release().to_owned()).collect();
        let names = Vec::from_iter(releases.iter().map(String::as_str)).join(", ");
        match release {
            Some(release) if !releases.contains(release) => {
                bail!("no release {release:?} is installed: found [{names}]")
            }
            None if releases.len() > 1 => {
                bail!("several releases are installed: choose one of [{names}] with --release")
            }
            _ => policies.retain(|policy| release.is_none_or(|release| policy.release() == release)),
        }
        Ok(policies)
    }

    /// The one that judges pods.
    pub fn main(policies: &[Self]) -> Option<&Self> {
        policies
            .iter()
            .min_by_key(|policy| (policy.spec.mutating, !policy.is_sent("pods"), !policy.name().ends_with("-pods")))
    }

    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    fn release(&self) -> &str {
        self.label("app.kubernetes.io/instance")
    }

    fn label(&self, key: &str) -> &str {
        self.metadata.labels.as_ref().and_then(|labels| labels.get(key)).map_or("", String::as_str)
    }

    fn is_sent(&self, resource: &str) -> bool {
        let mut resources = self.spec.rules.iter().flatten().flat_map(|rule| rule.resources.iter().flatten());
        resources.any(|sent| sent == resource)
    }

    fn namespaces(&self) -> Vec<LabelSelectorRequirement> {
        to_requirements(self.spec.namespace_selector.clone().unwrap_or_default()).collect()
    }
}

pub(super) fn to_requirements(selector: LabelSelector) -> impl Iterator<Item = LabelSelectorRequirement> {
    let from_label =
        |(key, value)| LabelSelectorRequirement { key, operator: "In".to_owned(), values: Some(vec![value]) };
    selector.match_labels.into_iter().flatten().map(from_label).chain(selector.match_expressions.into_iter().flatten())
}
