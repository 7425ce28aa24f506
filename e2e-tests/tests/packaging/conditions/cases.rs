//! Users, changes and targets, crossed into dry runs.

use std::fmt;

use anyhow::Result;
use axum::http::{Request, header};
use disruption_guard_e2e::control_plane::{ApiClient, Reply};
use serde_json::{Value, json};

use super::cluster::{NODE, PLAIN_POD};
use crate::support::yaml;

pub const PLAIN_USER: &str = "ann";
/// Every character means something in CEL, YAML or a regular expression.
pub const ODD_USER: &str = r#"o"d'd\.+(a|b)[c]{1}^$: #"#;

const KUBE_SYSTEM_ACCOUNTS: [&str; 11] = [
    "generic-garbage-collector",
    "namespace-controller",
    "pod-garbage-collector",
    "node-controller",
    "device-taint-eviction-controller",
    "replicaset-controller",
    "replication-controller",
    "statefulset-controller",
    "daemon-set-controller",
    "job-controller",
    "default",
];

/// By kind. The name's prefix is the subresource, and the value a strategic merge patch.
const CHANGES: &str = r#"
Pod:
  delete: null
  eviction/create: null
  image: {spec: {containers: [{name: app, image: "nginx:2"}]}}
  sidecar-image: {spec: {initContainers: [{name: sidecar, image: "proxy:2"}]}}
  deadline: {spec: {activeDeadlineSeconds: 5}}
  relabel: {metadata: {labels: {role: primary}}}
  finalizer: {metadata: {finalizers: [example.org/hold]}}
  kruise-label: {metadata: {labels: {unavailable-pod.kruise.io/b: "true"}}}
  override: {metadata: {annotations: {disruption-guard/override: why}}}
  image-with-override: {metadata: {annotations: {disruption-guard/override: why}}, spec: {containers: [{name: app, image: "nginx:2"}]}}
  image-without-override: {metadata: {annotations: {disruption-guard/override: null}}, spec: {containers: [{name: app, image: "nginx:2"}]}}
  resize/cpu: {spec: {containers: [{name: app, resources: {requests: {cpu: 200m}}}]}}
  resize/memory: {spec: {containers: [{name: app, resources: {requests: {memory: 128Mi}}}]}}
  resize/sidecar-memory: {spec: {initContainers: [{name: sidecar, resources: {requests: {memory: 128Mi}}}]}}
  status/unready: {status: {conditions: [{type: Ready, status: "False"}]}}
  status/in-place-gate: {status: {conditions: [{type: InPlaceUpdateReady, status: "False"}]}}
  status/kruise-gate: {status: {conditions: [{type: KruisePodReady, status: "False"}]}}
  status/kruise-label: {metadata: {labels: {unavailable-pod.kruise.io/b: "true"}}}
Node:
  cordon: {spec: {unschedulable: true}}
  uncordon: {spec: {unschedulable: false, taints: []}}
  relabel: {metadata: {labels: {pool: b}}}
  override: {metadata: {annotations: {disruption-guard/override: why}}}
  autoscaler-taint: {spec: {taints: [{key: ToBeDeletedByClusterAutoscaler, effect: NoSchedule}]}}
  karpenter-taint: {spec: {taints: [{key: karpenter.sh/disrupted, effect: NoSchedule}]}}
  maintenance-taint: {spec: {taints: [{key: example.org/reboot, effect: NoSchedule}]}}
  other-taint: {spec: {taints: [{key: example.org/gpu, effect: NoSchedule}]}}
ReplicaSet:
  shrink: {spec: {replicas: 3}}
  scale/shrink: {spec: {replicas: 3}}
"#;

#[derive(Clone)]
struct User {
    name: String,
    group: Option<&'static str>,
}

fn users() -> Vec<User> {
    let kubelet = format!("system:node:{NODE}");
    let named = [
        (PLAIN_USER, None),
        (ODD_USER, None),
        (kubelet.as_str(), Some("system:nodes")),
        ("system:node:impostor", None),
        ("impostor", Some("system:nodes")),
        ("system:kube-scheduler", None),
        ("system:kube-controller-manager", None),
        ("system:serviceaccount:shop:generic-garbage-collector", None),
        ("system:serviceaccount:shop:replicaset-controller", None),
        ("system:serviceaccount:ops:rebooter", None),
        ("bot.1", None),
        ("botx1", None),
        ("bot.12", None),
        ("on-call", Some("sre-eu")),
    ];
    let named = named.map(|(name, group)| User { name: name.to_owned(), group });
    let accounts = KUBE_SYSTEM_ACCOUNTS
        .map(|account| User { name: format!("system:serviceaccount:kube-system:{account}"), group: None });
    named.into_iter().chain(accounts).collect()
}

pub struct Case {
    user: User,
    change: String,
    patch: Value,
    target: Value,
}

/// Every pair out of user, change and target occurs. Deletes and image changes are crossed with
/// both of the others in full.
pub fn cases(targets: &[Value]) -> Vec<Case> {
    let changes = yaml(CHANGES);
    let mut cases = Vec::new();
    for user in users() {
        for target in targets {
            let (kind, name) = (target["kind"].as_str().unwrap(), &target["metadata"]["name"]);
            for (change, patch) in changes[kind].as_object().unwrap() {
                let plain = user.name == PLAIN_USER || name == PLAIN_POD || name == NODE;
                if plain || change == "delete" || change == "image" {
                    let target = json!({"kind": kind, "name": name, "namespace": target["metadata"]["namespace"]});
                    cases.push(Case { user: user.clone(), change: change.clone(), patch: patch.clone(), target });
                }
            }
        }
    }
    cases
}

impl Case {
    fn target(&self, key: &str) -> &str {
        self.target[key].as_str().unwrap_or_default()
    }

    pub fn is_by_kubelet(&self) -> bool {
        self.user.name == format!("system:node:{NODE}")
    }

    pub async fn dry_run(&self, api: &ApiClient, user_uid: &str) -> Result<Reply> {
        let (namespace, name) = (self.target("namespace"), self.target("name"));
        let mut path = match self.target("kind") {
            "Node" => format!("/api/v1/nodes/{name}"),
            "Pod" => format!("/api/v1/namespaces/{namespace}/pods/{name}"),
            _ => format!("/apis/apps/v1/namespaces/{namespace}/replicasets/{name}"),
        };
        if let Some((subresource, _)) = self.change.split_once('/') {
            path = format!("{path}/{subresource}");
        }
        let url = format!("{path}?dryRun=All");
        let (request, content_type, body) = match self.change.as_str() {
            // A repeated delete reaches admission only if it shortens the grace period.
            "delete" => (Request::delete(url + "&gracePeriodSeconds=1"), "json", Vec::new()),
            "eviction/create" => {
                let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}});
                (Request::post(url), "json", eviction.to_string().into())
            }
            _ => (Request::patch(url), "strategic-merge-patch+json", self.patch.to_string().into()),
        };
        let mut request = request
            .header(header::CONTENT_TYPE, format!("application/{content_type}"))
            .header("Impersonate-User", &self.user.name)
            .header("Impersonate-Uid", user_uid);
        if let Some(group) = self.user.group {
            request = request.header("Impersonate-Group", group);
        }
        let response = api.kube().send(request.body(body.into())?).await?;
        Ok(Reply { code: response.status().as_u16(), body: response.into_body().collect_bytes().await? })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let user = self.user.name.trim_start_matches("system:serviceaccount:kube-system:");
        write!(f, "{user}: {} on {}", self.change, self.target("name"))
    }
}
