//! Whether the stand-in kubelet's node has the resources that a resize asks for.

use anyhow::Result;
use k8s_openapi::api::core::v1::{Node, Pod};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use kube::api::ListParams;
use kube::{Api, ResourceExt};
use kube_quantity::ParsedQuantity;

use super::container::list_containers;
use super::{ApiClient, node_of};

pub fn parse_quantity(quantity: &Quantity) -> f64 {
    ParsedQuantity::try_from(quantity.0.as_str()).ok().and_then(|parsed| parsed.to_bytes_f64()).unwrap_or_default()
}

/// The reason of the pod's `PodResizePending` condition, or `None` if its requests fit.
pub(super) async fn find_pending_reason(api: &ApiClient, pod: &Pod) -> Result<Option<&'static str>> {
    let node = Api::<Node>::all(api.kube()).get(node_of(pod)).await?;
    let allocatable = node.status.and_then(|status| status.allocatable).unwrap_or_default();
    let on_node = ListParams::default().fields(&format!("spec.nodeName={}", node_of(pod)));
    let others = Api::<Pod>::all(api.kube()).list(&on_node).await?.items;
    let others = others.iter().filter(|other| other.uid() != pod.uid()).flat_map(|other| &other.status);
    let statuses: Vec<_> = others.flat_map(|status| status.container_statuses.iter().flatten()).collect();
    let mut reason = None;
    for (name, capacity) in allocatable.iter().map(|(name, quantity)| (name, parse_quantity(quantity))) {
        let requests = list_containers(pod).filter_map(|it| it.resources.as_ref()?.requests.as_ref()?.get(name));
        let requested: f64 = requests.map(parse_quantity).sum();
        let reserved: f64 = statuses
            .iter()
            .filter_map(|status| status.allocated_resources.as_ref()?.get(name))
            .map(parse_quantity)
            .sum();
        if requested > capacity {
            return Ok(Some("Infeasible"));
        }
        reason = reason.or((requested + reserved > capacity).then_some("Deferred"));
    }
    Ok(reason)
}
