//! The types of the fields that the policy reads, kind by kind.
//!
//! Pod specs are left out. kubectl reads YAML 1.1, in which a volume's `0644` is a number and `no` is
//! false, and the policy itself reports what it can't read there.

#![expect(dead_code, reason = "decoding is the check")]

use anyhow::Result;
use k8s_openapi::api::apps::v1 as apps;
use k8s_openapi::api::autoscaling::v2::{CrossVersionObjectReference, HorizontalPodAutoscalerSpec};
use k8s_openapi::api::core::v1 as core;
use k8s_openapi::api::policy::v1::{PodDisruptionBudgetSpec, PodDisruptionBudgetStatus};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_aux::serde_introspection::serde_introspect as fields_of;
use serde_json::Value;

use crate::Kind;

/// Every field below these is in an outline, so any other is unknown.
const WHOLE: [&str; 5] =
    ["spec.selector.", "spec.template.metadata.", "spec.strategy.", "spec.updateStrategy.", "spec.scaleTargetRef."];

#[derive(Deserialize)]
struct Object<Spec, Status> {
    metadata: ObjectMeta,
    spec: Option<Spec>,
    status: Option<Status>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Workload<Selector, Strategy> {
    replicas: Option<i32>,
    selector: Option<Selector>,
    #[serde(alias = "updateStrategy")]
    strategy: Option<Strategy>,
    template: Option<Template>,
}

#[derive(Deserialize)]
struct Template {
    metadata: Option<ObjectMeta>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Autoscaler {
    min_replicas: Option<i32>,
    scale_target_ref: Option<CrossVersionObjectReference>,
}

#[derive(Deserialize)]
struct Conditions {
    conditions: Option<Vec<core::NodeCondition>>,
}

type Selecting<Strategy, Status> = Object<Workload<LabelSelector, Strategy>, Status>;
type Decode = fn(&Value) -> Result<Vec<String>>;

/// Fails on a field of the wrong type, and returns the fields of a workload, budget or autoscaler that
/// Kubernetes does not know.
pub fn unknown_fields(kind: &Kind, object: &Value) -> Result<Vec<String>> {
    let (decode, spec_fields): (Decode, _) = match (kind.api_version.as_str(), kind.kind.as_str()) {
        ("v1", "Node") => return decode::<Object<core::NodeSpec, Conditions>>(object).map(|_| Vec::new()),
        ("v1", "Pod") => return decode::<Object<IgnoredAny, Conditions>>(object).map(|_| Vec::new()),
        ("v1", "ReplicationController") => (
            decode::<Object<Workload<IgnoredAny, IgnoredAny>, core::ReplicationControllerStatus>>,
            fields_of::<core::ReplicationControllerSpec>(),
        ),
        ("apps/v1", "DaemonSet") => (
            decode::<Selecting<apps::DaemonSetUpdateStrategy, apps::DaemonSetStatus>>,
            fields_of::<apps::DaemonSetSpec>(),
        ),
        ("apps/v1", "Deployment") => {
            (decode::<Selecting<apps::DeploymentStrategy, apps::DeploymentStatus>>, fields_of::<apps::DeploymentSpec>())
        }
        ("apps/v1", "ReplicaSet") => {
            (decode::<Selecting<IgnoredAny, apps::ReplicaSetStatus>>, fields_of::<apps::ReplicaSetSpec>())
        }
        ("apps/v1", "StatefulSet") => (
            decode::<Selecting<apps::StatefulSetUpdateStrategy, apps::StatefulSetStatus>>,
            fields_of::<apps::StatefulSetSpec>(),
        ),
        ("autoscaling/v2", "HorizontalPodAutoscaler") => {
            (decode::<Object<Autoscaler, IgnoredAny>>, fields_of::<HorizontalPodAutoscalerSpec>())
        }
        ("policy/v1", "PodDisruptionBudget") => (
            decode::<Object<PodDisruptionBudgetSpec, PodDisruptionBudgetStatus>>,
            fields_of::<PodDisruptionBudgetSpec>(),
        ),
        _ => return decode::<Object<IgnoredAny, IgnoredAny>>(object).map(|_| Vec::new()),
    };
    let strangers = |fields: &Value, known: &[&str], parent: &str| {
        let keys = fields.as_object().into_iter().flat_map(|fields| fields.keys());
        Vec::from_iter(keys.filter(|key| !known.contains(&key.as_str())).map(|key| format!("{parent}{key}")))
    };
    let mut deeper = decode(object)?;
    deeper.retain(|path| WHOLE.iter().any(|field| path.starts_with(field)));
    Ok([
        strangers(object, fields_of::<apps::Deployment>(), ""),
        strangers(&object["spec"], spec_fields, "spec."),
        deeper,
    ]
    .concat())
}

/// Returns the fields that `T` passed over.
fn decode<T: DeserializeOwned>(object: &Value) -> Result<Vec<String>> {
    let mut ignored = Vec::new();
    // A step into an optional field is written `?`.
    let mut note = |path: serde_ignored::Path| ignored.push(path.to_string().replace(".?", ""));
    let note: &mut dyn FnMut(serde_ignored::Path) = &mut note;
    serde_path_to_error::deserialize::<_, T>(serde_ignored::Deserializer::new(object, &mut { note }))?;
    Ok(ignored)
}
