//! Holds a pod's DELETE to its PodDisruptionBudget the plain way: the SDK's request type, and its
//! typed, unmasked lookups. It knows only `matchLabels`, an integer `maxUnavailable` and Deployments.

#![cfg(target_arch = "wasm32")]

use k8s_openapi::api::apps::v1::{Deployment, ReplicaSet};
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use k8s_openapi::{ListableResource, Resource};
use kubewarden_policy_sdk::host_capabilities::kubernetes::{
    GetResourceRequest, ListResourcesByNamespaceRequest, get_resource, list_resources_by_namespace,
};
use kubewarden_policy_sdk::request::ValidationRequest;
use kubewarden_policy_sdk::{accept_request, protocol_version_guest, reject_request};
use serde::de::DeserializeOwned;
use serde_json::Value;
use wapc_guest::{CallResult, HandlerResult, register_function};

#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    register_function("protocol_version", protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    let request = ValidationRequest::<Value>::new(payload)?.request;
    let (namespace, target): (_, Pod) = (&request.namespace, serde_json::from_value(request.old_object)?);
    let labels = target.metadata.labels.clone().unwrap_or_default();
    for spec in list::<PodDisruptionBudget>(namespace, None)?.into_iter().filter_map(|budget| budget.spec) {
        let wanted = spec.selector.and_then(|selector| selector.match_labels).unwrap_or_default();
        let Some(IntOrString::Int(limit)) = spec.max_unavailable else { continue };
        if !wanted.iter().all(|(key, value)| labels.get(key) == Some(value)) {
            continue;
        }
        let selector: Vec<String> = wanted.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let pods = list::<Pod>(namespace, Some(selector.join(",")))?;
        let set: ReplicaSet = owner(namespace, &target.metadata)?;
        let size = owner::<Deployment>(namespace, &set.metadata)?.spec.and_then(|spec| spec.replicas).unwrap_or(1);
        let left = pods.iter().filter(|pod| pod.metadata.name != target.metadata.name && is_available(pod)).count();
        if i32::try_from(left)? < size - limit {
            return reject_request(Some(format!("only {left} of {size} would be left")), Some(429), None, None);
        }
    }
    accept_request()
}

fn is_available(pod: &Pod) -> bool {
    let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
    pod.metadata.deletion_timestamp.is_none()
        && conditions.any(|condition| condition.type_ == "Ready" && condition.status == "True")
}

fn list<T: ListableResource + DeserializeOwned + Clone>(
    namespace: &str,
    label_selector: Option<String>,
) -> HandlerResult<Vec<T>> {
    let request = ListResourcesByNamespaceRequest {
        api_version: T::API_VERSION.to_owned(),
        kind: T::KIND.to_owned(),
        namespace: namespace.to_owned(),
        label_selector,
        field_selector: None,
        field_masks: None,
    };
    Ok(list_resources_by_namespace(&request)?.items)
}

fn owner<T: Resource + DeserializeOwned + Clone>(namespace: &str, of: &ObjectMeta) -> HandlerResult<T> {
    let reference = of.owner_references.iter().flatten().next().ok_or("no owner")?;
    Ok(get_resource(&GetResourceRequest {
        api_version: T::API_VERSION.to_owned(),
        kind: T::KIND.to_owned(),
        name: reference.name.clone(),
        namespace: Some(namespace.to_owned()),
        disable_cache: true,
        field_masks: None,
    })?)
}
