//! Objects in every state that a condition looks at, under budgets with no room.

use anyhow::Result;
use disruption_guard_e2e::control_plane::{ApiClient, objects};
use serde_json::{Value, json};

use crate::support::yaml;

pub const NODE: &str = "worker";
pub const PLAIN_POD: &str = "healthy";
const NAMESPACES: [&str; 2] = ["shop", "db-1"];

/// Far more than exist, so that every budget has room at full health and none now.
const DECLARED_PODS: usize = 100;

const OWNERS: [(&str, &str); 5] = [
    ("apps/v1", "ReplicaSet"),
    ("v1", "ReplicationController"),
    ("apps/v1", "StatefulSet"),
    ("apps/v1", "DaemonSet"),
    ("batch/v1", "Job"),
];

/// Each is merged into a healthy pod. Many only resemble a state that always passes.
const POD_STATES: &str = r#"
healthy: {}
unready: {status: {conditions: [{type: Ready, status: "False"}]}}
unknown: {status: {conditions: [{type: Ready, status: Unknown}]}}
unreported: {status: {conditions: []}}
pending-but-ready: {status: {phase: Pending}}
succeeded: {status: {phase: Succeeded}}
failed: {status: {phase: Failed}}
terminating: {metadata: {finalizers: [example.org/hold]}}
mirror: {metadata: {annotations: {kubernetes.io/config.mirror: abc}}}
kruise-label: {metadata: {labels: {unavailable-pod.kruise.io/a: "true"}}}
kruise-lookalike: {metadata: {labels: {not-unavailable-pod.kruise.io/a: "true"}}}
in-place-gate-closed: {status: {conditions: [{type: Ready, status: "True"}, {type: InPlaceUpdateReady, status: "False"}]}}
kruise-gate-closed: {status: {conditions: [{type: Ready, status: "True"}, {type: KruisePodReady, status: "False"}]}}
gate-open: {status: {conditions: [{type: Ready, status: "True"}, {type: InPlaceUpdateReady, status: "True"}]}}
other-gate-closed: {status: {conditions: [{type: Ready, status: "True"}, {type: example.org/gate, status: "False"}]}}
overridden: {metadata: {annotations: {disruption-guard/override: incident}}}
blank-override: {metadata: {annotations: {disruption-guard/override: " \t\n\u00a0"}}}
preempted: {status: {conditions: [{type: Ready, status: "True"}, {type: DisruptionTarget, status: "True", reason: PreemptionByScheduler}]}}
no-longer-preempted: {status: {conditions: [{type: Ready, status: "True"}, {type: DisruptionTarget, status: "False", reason: PreemptionByScheduler}]}}
being-evicted: {status: {conditions: [{type: Ready, status: "True"}, {type: DisruptionTarget, status: "True", reason: EvictionByEvictionAPI}]}}
reported-resources: {status: {containerStatuses: [{name: app, image: "nginx:1.27", resources: {requests: {cpu: 100m, memory: 64Mi}}}]}}
unapplied-memory: {status: {containerStatuses: [{name: app, image: "nginx:1.27", resources: {requests: {cpu: 100m, memory: 32Mi}}}]}}
unapplied-sidecar-memory: {status: {initContainerStatuses: [{name: sidecar, image: "proxy:1", resources: {requests: {memory: 32Mi}}}]}}
with-deadline: {spec: {activeDeadlineSeconds: 1000}}
uncontrolled: {metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: ReplicaSet}]}}
foreign-statefulset: {metadata: {ownerReferences: [{apiVersion: apps.kruise.io/v1beta1, kind: StatefulSet, name: web, uid: foreign, controller: true}]}}
"#;

const NODE_SPECS: &str = "
worker: {}
cordoned: {unschedulable: true}
tainted: {taints: [{key: example.org/reboot, effect: PreferNoSchedule}]}
";

/// Merges maps key by key, and replaces everything else.
fn merge(target: &mut Value, patch: &Value) {
    match patch.as_object() {
        Some(fields) => fields.iter().for_each(|(key, value)| merge(&mut target[key], value)),
        None => *target = patch.clone(),
    }
}

fn pod(namespace: &str, name: &str, state: &Value) -> Value {
    let mut pod = yaml(
        "
        apiVersion: v1
        kind: Pod
        metadata: {labels: {app: web}}
        spec:
          nodeName: worker
          initContainers:
            - name: sidecar
              image: proxy:1
              restartPolicy: Always
              resources: &resources {requests: {cpu: 100m, memory: 64Mi}}
              resizePolicy: &restarts [{resourceName: memory, restartPolicy: RestartContainer}]
          containers:
            - {name: app, image: nginx:1.27, resources: *resources, resizePolicy: *restarts}
        status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}",
    );
    merge(&mut pod, &json!({"metadata": {"namespace": namespace, "name": name}}));
    merge(&mut pod, state);
    pod
}

fn controlled_by(api_version: &str, kind: &str) -> Value {
    json!([{"apiVersion": api_version, "kind": kind, "name": "web", "uid": kind, "controller": true}])
}

fn pods() -> Vec<Value> {
    let states = yaml(POD_STATES);
    let states = states.as_object().unwrap().iter();
    let mut pods: Vec<_> = states.map(|(name, state)| pod("shop", name, state)).collect();
    for (api_version, kind) in OWNERS {
        for (namespace, tier) in [("shop", "data"), ("db-1", "data"), ("db-1", "cache")] {
            let metadata = json!({"labels": {"tier": tier}, "ownerReferences": controlled_by(api_version, kind)});
            let name = format!("{}-{namespace}-{tier}-0", kind.to_lowercase());
            pods.push(pod(namespace, &name, &json!({"metadata": metadata})));
        }
    }
    pods
}

fn nodes() -> Vec<Value> {
    let specs = yaml(NODE_SPECS);
    let nodes = specs.as_object().unwrap().iter().map(|(name, spec)| {
        let mut node = objects::node(name);
        node["spec"] = spec.clone();
        node
    });
    nodes.collect()
}

fn replica_sets() -> [Value; 2] {
    let mut managed = objects::workload("ReplicaSet", "shop", "managed", 5);
    managed["metadata"]["ownerReferences"] = controlled_by("apps/v1", "Deployment");
    [managed, objects::workload("ReplicaSet", "shop", "unmanaged", 5)]
}

/// Creates the objects that requests are made on, and returns them as stored.
pub async fn create_targets(api: &ApiClient) -> Result<Vec<Value>> {
    api.create_all(NAMESPACES.map(objects::namespace)).await?;
    let mut stored = Vec::new();
    for object in pods().into_iter().chain(nodes()).chain(replica_sets()) {
        api.create(&object).await?;
        if object["metadata"]["name"] == "terminating" {
            api.remove(&object).await?;
        }
        stored.push(api.read(&object).await?);
    }
    Ok(stored)
}

/// Makes it the old revision of the returned Deployment: only a rollout is ever held.
fn supersede(replica_set: &mut Value) -> Value {
    let revision = |number| json!({"deployment.kubernetes.io/revision": number});
    let mut deployment = replica_set.clone();
    merge(
        &mut deployment,
        &json!({"kind": "Deployment", "metadata": {"uid": "Deployment", "annotations": revision("2")}}),
    );
    replica_set["metadata"]["ownerReferences"] = controlled_by("apps/v1", "Deployment");
    replica_set["metadata"]["annotations"] = revision("1");
    deployment
}

/// Owners and budgets. Only the module sees them, so the API server's eviction check stays out.
pub fn surroundings() -> Vec<Value> {
    let mut found = Vec::new();
    for namespace in NAMESPACES {
        for (api_version, kind) in OWNERS {
            let mut owner = objects::workload(kind, namespace, "web", DECLARED_PODS);
            owner["apiVersion"] = json!(api_version);
            owner["metadata"]["uid"] = json!(kind);
            owner["status"] = json!({"desiredNumberScheduled": DECLARED_PODS});
            match kind {
                "ReplicationController" => owner["spec"]["selector"] = json!({"app": "web"}),
                "ReplicaSet" => found.push(supersede(&mut owner)),
                _ => {}
            }
            found.push(owner);
        }
        let native = objects::native_budget(namespace, "web", json!({"minAvailable": DECLARED_PODS / 2}));
        let mut kruise = native.clone();
        kruise["apiVersion"] = json!("policy.kruise.io/v1beta1");
        kruise["kind"] = json!("PodUnavailableBudget");
        found.extend([native, kruise]);
    }
    let on_replica_set = |app| objects::native_budget("shop", app, json!({"minAvailable": 3}));
    found.extend(["managed", "unmanaged"].map(on_replica_set));
    found
}
