//! Renders the Helm chart, and does to its resources what Kubewarden's controller would.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use k8s_openapi::ByteString;
use k8s_openapi::api::admissionregistration::v1::{MatchCondition, RuleWithOperations};
use k8s_openapi::api::core::v1::EnvVar;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement, ObjectMeta};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ApiClient, ControlPlane, programs};
use crate::in_repository;

pub(super) const NAMESPACE: &str = "kubewarden";
pub(super) const RELEASE: &str = "disruption-guard";

/// What Kubewarden puts before a policy's name, in `policies.yml` and in its webhook: from 1.37.2 on, and before.
pub const ID_PREFIXES: [&str; 2] = ["kw.cap.", "clusterwide-"];

/// With no cluster, the chart renders only if it is given one.
const SERVER_IMAGE: &str = "registry.example.org/policy-server:v1.39.0";

pub struct Chart {
    /// The ServiceAccount, roles, bindings, PriorityClass and flow control.
    pub access: Vec<Value>,
    pub server: ServerSpec,
    /// One of [`ID_PREFIXES`].
    pub id_prefix: &'static str,
    policies: Vec<Policy>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerSpec {
    pub replicas: usize,
    pub service_account_name: String,
    #[serde(default)]
    pub env: Vec<EnvVar>,
    #[serde(skip)]
    pub open_file_limit: Option<usize>,
}

#[derive(Deserialize)]
struct Policy {
    metadata: ObjectMeta,
    spec: PolicySpec,
    #[serde(skip)]
    manifest: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PolicySpec {
    mode: Option<String>,
    mutating: bool,
    settings: Option<Value>,
    context_aware_resources: Option<Vec<Value>>,
    rules: Vec<RuleWithOperations>,
    match_conditions: Option<Vec<MatchCondition>>,
    match_policy: Option<String>,
    namespace_selector: Option<LabelSelector>,
    object_selector: Option<LabelSelector>,
    failure_policy: Option<String>,
    timeout_seconds: Option<u32>,
    timeout_eval_seconds: Option<u32>,
}

impl Chart {
    pub fn render(plane: &ControlPlane, values: &Value) -> Result<Self> {
        let mut helm = Command::new(programs::find("helm")?);
        helm.args(["template", RELEASE]).arg(in_repository("chart"));
        helm.arg("--values")
            .arg(plane.write("image.yaml", json!({"policyServer": {"image": SERVER_IMAGE}}).to_string())?);
        helm.args(["--namespace", NAMESPACE, "--values"]).arg(plane.write("values.yaml", values.to_string())?);
        Self::from_manifests(&programs::output_of(&mut helm)?)
    }

    /// `manifests` is YAML with one PolicyServer.
    pub fn from_manifests(manifests: &[u8]) -> Result<Self> {
        let (mut access, mut server, mut policies) = (Vec::new(), None, Vec::new());
        for document in serde_yaml::Deserializer::from_slice(manifests) {
            let object = Value::deserialize(document)?;
            match object["kind"].as_str() {
                Some("PolicyServer") => server = Some(ServerSpec::deserialize(&object["spec"])?),
                Some("ClusterAdmissionPolicy") => {
                    policies.push(Policy { manifest: object.clone(), ..Policy::deserialize(object)? })
                }
                Some(_) => access.push(object),
                None => {}
            }
        }
        let server = server.context("the chart has no PolicyServer")?;
        Ok(Self { access, server, policies, id_prefix: ID_PREFIXES[0] })
    }

    /// The IDs of the policies, those that are sent evictions last, and the one for pod deletes before them.
    pub(super) fn list_ids(&self) -> Vec<String> {
        let mut ids = Vec::from_iter(self.policies.iter().map(|policy| policy.get_id(self.id_prefix)));
        ids.sort_by_key(|id| ["-pods", "-evictions"].iter().position(|suffix| id.ends_with(suffix)));
        ids
    }

    pub fn policy_manifests(&self) -> impl Iterator<Item = Value> {
        self.policies.iter().map(|policy| policy.manifest.clone())
    }

    pub fn manifest_of(&self, subject: &str) -> Result<Value> {
        let policy = self.policies.iter().find(|policy| policy.get_id("") == format!("{RELEASE}-{subject}"));
        Ok(policy.with_context(|| format!("the chart has no policy for {subject}"))?.manifest.clone())
    }

    /// The servers' `policies.yml`, with `module` in place of the published one.
    pub(super) fn policies_file(&self, module: &str) -> Value {
        let entries = self.policies.iter().map(|policy| {
            let entry = json!({
                "module": module,
                "policyMode": policy.spec.mode.as_deref().unwrap_or("protect"),
                "allowedToMutate": policy.spec.mutating,
                "settings": policy.spec.settings,
                "contextAwareResources": policy.spec.context_aware_resources.as_deref().unwrap_or_default(),
                "timeoutEvalSeconds": policy.spec.timeout_eval_seconds,
                "hostCapabilities": ["*"],
            });
            (policy.get_id(self.id_prefix), entry)
        });
        entries.collect()
    }

    pub(super) fn webhook_configurations(&self, url: &str, trusted_pem: &str) -> Vec<Value> {
        self.policies.iter().map(|policy| policy.webhook_configuration(self.id_prefix, url, trusted_pem)).collect()
    }

    /// Fails unless the real controller wrote the same webhooks and `policies.yml`, addresses apart.
    pub async fn assert_imitates(&self, api: &ApiClient, written: &BTreeMap<String, Value>) -> Result<()> {
        let current_count = written.keys().filter(|id| id.starts_with(self.id_prefix)).count();
        ensure!(current_count == self.policies.len(), "the controller wrote {:?}", written.keys());
        let imitated = self.policies_file("");
        for policy in &self.policies {
            let id = policy.get_id(self.id_prefix);
            for (key, value) in imitated[&id].as_object().into_iter().flatten().filter(|(key, _)| *key != "module") {
                // The controller leaves out an empty list.
                let is_left_out = written[&id][key].is_null() && *value == json!([]);
                ensure!(
                    written[&id][key] == *value || is_left_out,
                    "{id} has {key}: {}, and not {value}",
                    written[&id][key]
                );
            }
            let mut configuration = policy.webhook_configuration(self.id_prefix, "https://127.0.0.1", "");
            let mut real: Value = api.read(&configuration).await?;
            configuration["metadata"]["name"] = json!("imitation");
            let mut defaulted: Value = api.create_dry_run(&configuration).await?.success()?.json()?;
            let [real, imitation] = [&mut real, &mut defaulted].map(|each| {
                each["webhooks"][0]["clientConfig"].take();
                each["webhooks"].take()
            });
            ensure!(real == imitation, "the controller wrote {real:#}, and not {imitation:#}");
        }
        Ok(())
    }
}

pub(super) fn number_in(variables: &[EnvVar], name: &str) -> Result<Option<usize>> {
    let value = variables.iter().find(|variable| variable.name == name).and_then(|found| found.value.as_ref());
    Ok(value.map(|value| value.parse()).transpose()?)
}

/// Those of a server's variables that hold outside its pod. The rest name the pod's own files and ports.
pub(super) fn for_a_process(variables: &[EnvVar]) -> Vec<(String, String)> {
    let holds = |name: &str| {
        ["OTEL_", "TOKIO_", "KUBEWARDEN_ENABLE_METRICS", "KUBEWARDEN_LOG_LEVEL"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    let kept = variables.iter().filter(|each| holds(&each.name));
    kept.filter_map(|each| Some((each.name.clone(), each.value.clone()?))).collect()
}

impl Policy {
    fn get_id(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.metadata.name.as_deref().unwrap_or_default())
    }

    fn webhook_configuration(&self, id_prefix: &str, url: &str, trusted_pem: &str) -> Value {
        let (id, spec) = (self.get_id(id_prefix), &self.spec);
        let not_kubewardens = LabelSelectorRequirement {
            key: "kubernetes.io/metadata.name".to_owned(),
            operator: "NotIn".to_owned(),
            values: Some(vec![NAMESPACE.to_owned()]),
        };
        let written = spec.namespace_selector.iter().flat_map(|selector| selector.match_expressions.iter().flatten());
        let namespaces: Vec<_> = [&not_kubewardens].into_iter().chain(written).collect();
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": if spec.mutating { "MutatingWebhookConfiguration" } else { "ValidatingWebhookConfiguration" },
            "metadata": {"name": id},
            "webhooks": [{
                "name": format!("{id}.kubewarden.admission"),
                "clientConfig": {"url": format!("{url}/validate/{id}"), "caBundle": ByteString(trusted_pem.into())},
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
                "rules": spec.rules,
                "matchConditions": spec.match_conditions,
                "matchPolicy": spec.match_policy,
                "namespaceSelector": {"matchExpressions": namespaces},
                "objectSelector": spec.object_selector,
                "failurePolicy": spec.failure_policy,
                "timeoutSeconds": spec.timeout_seconds,
            }],
        })
    }
}
