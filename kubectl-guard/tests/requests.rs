//! Requests look like the API server's.

use kubectl_guard::{AdmissionRequest, Operation, Snapshot};
use serde_json::{Value, json};

fn workload(kind: &str, spec: Value) -> Value {
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "app"}, "spec": spec})
}

#[test]
fn an_eviction_is_a_create_on_the_pods_subresource() {
    let request = json!(AdmissionRequest::evict("shop", "web-0").dry_run());
    assert_eq!(request["operation"], "CREATE");
    assert_eq!(request["kind"], json!({"group": "policy", "version": "v1", "kind": "Eviction"}));
    assert_eq!(request["resource"], json!({"group": "", "version": "v1", "resource": "pods"}));
    assert_eq!(request["subResource"], "eviction");
    assert_eq!(request["name"], "web-0");
    assert_eq!(request["dryRun"], true);
    assert_eq!(request.get("oldObject"), None);
}

#[test]
fn apply_fills_in_the_api_servers_defaults() {
    let empty = Snapshot::from_objects([]).unwrap();
    let rolling = |limits| json!({"type": "RollingUpdate", "rollingUpdate": limits});
    let on_delete = json!({"updateStrategy": {"type": "OnDelete"}});
    for (kind, written, admitted) in [
        (
            "DaemonSet",
            json!({"updateStrategy": null}),
            json!({"updateStrategy": rolling(json!({"maxUnavailable": 1, "maxSurge": 0}))}),
        ),
        ("DaemonSet", on_delete.clone(), on_delete),
        (
            "Deployment",
            json!({"strategy": {"rollingUpdate": {"maxSurge": 0}}}),
            json!({"replicas": 1, "strategy": rolling(json!({"maxUnavailable": "25%", "maxSurge": 0}))}),
        ),
        (
            "StatefulSet",
            json!({"replicas": 0}),
            json!({"replicas": 0, "updateStrategy": rolling(json!({"partition": 0}))}),
        ),
    ] {
        let request = AdmissionRequest::apply(&workload(kind, written), "shop", &empty).unwrap();
        assert_eq!(request.operation, Operation::Create);
        assert_eq!(request.namespace.as_deref(), Some("shop"));
        assert_eq!(request.object.unwrap()["spec"], admitted);
    }
}

#[test]
fn apply_over_a_saved_object_is_an_update_that_keeps_its_status_and_uid() {
    let mut saved = workload("ReplicaSet", json!({"replicas": 3}));
    saved["metadata"]["uid"] = json!("1234");
    saved["status"] = json!({"replicas": 3});
    let cluster = Snapshot::from_objects([saved]).unwrap();

    let manifest = workload("ReplicaSet", json!({"replicas": 2}));
    let request = json!(AdmissionRequest::apply(&manifest, "default", &cluster).unwrap());
    assert_eq!(request["operation"], "UPDATE");
    assert_eq!(request["oldObject"]["spec"]["replicas"], 3);
    assert_eq!(request["object"]["spec"]["replicas"], 2);
    assert_eq!(request["object"]["status"]["replicas"], 3);
    assert_eq!(request["object"]["metadata"]["uid"], "1234");
}
