//! What the API server does to a manifest before admission sees it.

use serde_json::{Value, json};

use crate::cluster::lookup::Kind;

pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// To the version in which the policy reads the kind.
pub fn convert(object: &mut Value) {
    if object["apiVersion"] == "autoscaling/v1" && object["kind"] == "HorizontalPodAutoscaler" {
        object["apiVersion"] = json!("autoscaling/v2");
        object["spec"].as_object_mut().map(|spec| spec.remove("targetCPUUtilizationPercentage"));
        drop_nulls(object);
    }
}

/// `namespace` serves for a manifest that names none.
pub fn as_admitted(kind: &Kind, mut manifest: Value, namespace: Option<&str>) -> Value {
    // Templates often render an empty one.
    manifest.pointer_mut("/metadata/namespace").filter(|own| *own == "").map(Value::take);
    drop_nulls(&mut manifest);
    fill_in(kind, &mut manifest);
    if let Some(namespace) = namespace {
        add_missing(&mut manifest, json!({"metadata": {"namespace": namespace}}));
    }
    manifest
}

/// The sizes and update strategies of built-in workloads.
fn fill_in(kind: &Kind, object: &mut Value) {
    let on_delete_or_recreate = |path| object.pointer(path).is_some_and(|t| t != "RollingUpdate");
    let spec = match (kind.api_version.as_str(), kind.kind.as_str()) {
        ("apps/v1", "DaemonSet") if on_delete_or_recreate("/spec/updateStrategy/type") => return,
        ("apps/v1", "DaemonSet") => {
            json!({"updateStrategy": rolling(json!({"maxUnavailable": 1, "maxSurge": 0}))})
        }
        ("apps/v1", "Deployment") if !on_delete_or_recreate("/spec/strategy/type") => json!({
            "replicas": 1,
            "strategy": rolling(json!({"maxUnavailable": "25%", "maxSurge": "25%"})),
        }),
        // A StatefulSet that names its type gets no `rollingUpdate`.
        ("apps/v1", "StatefulSet") if object.pointer("/spec/updateStrategy/type").is_none() => {
            json!({"replicas": 1, "updateStrategy": rolling(json!({"partition": 0}))})
        }
        ("apps/v1", "Deployment" | "StatefulSet" | "ReplicaSet") | ("v1", "ReplicationController") => {
            json!({"replicas": 1})
        }
        _ => return,
    };
    add_missing(object, json!({"spec": spec}));
}

fn rolling(limits: Value) -> Value {
    json!({"type": "RollingUpdate", "rollingUpdate": limits})
}

/// Copies into `target` the fields of `defaults` that it lacks, at any depth.
pub fn add_missing(target: &mut Value, defaults: Value) {
    let (Value::Object(fields), Value::Object(defaults)) = (target, defaults) else {
        return;
    };
    for (key, default) in defaults {
        match fields.get_mut(&key) {
            Some(field) => add_missing(field, default),
            None => drop(fields.insert(key, default)),
        }
    }
}
