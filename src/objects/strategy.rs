//! How an object rolls out: its update strategy, and the nodes that its template fits.

use k8s_openapi::api::core::v1::{NodeSelector, Toleration};
use serde::Deserialize;

use super::object::Object;
use crate::json::Nullable;
use crate::model::amount::Amount;
use crate::model::fault::FieldError;
use crate::model::pace::{Method, Plan, Step};
use crate::model::placement::Placement;
use crate::model::selector::Labels;
use crate::model::workload::{Replacing, Strategy};
use crate::settings::StrategyResource;

/// The strategy fields that Deployments, StatefulSets, DaemonSets and Kruise's workloads share.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Written {
    #[serde(with = "Nullable")]
    r#type: String,
    #[serde(with = "Nullable")]
    rolling_update: RollingUpdate,
    /// A v1alpha1 CloneSet has its limits here.
    max_unavailable: Option<Amount>,
    max_surge: Option<Amount>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RollingUpdate {
    max_unavailable: Option<Amount>,
    max_surge: Option<Amount>,
    #[serde(with = "Nullable")]
    rolling_update_type: String,
}

impl From<Written> for Strategy {
    fn from(written: Written) -> Self {
        Self {
            replacing: match written.r#type.as_str() {
                "Recreate" => Replacing::AllAtOnce,
                "OnDelete" => Replacing::OnDelete,
                _ => Replacing::Rolling,
            },
            max_unavailable: written.rolling_update.max_unavailable.or(written.max_unavailable),
            max_surge: written.rolling_update.max_surge.or(written.max_surge),
        }
    }
}

pub fn plan(object: &Object, resource: &StrategyResource) -> Result<Plan, FieldError> {
    let path = &resource.strategy_path;
    let strategy = object.field::<Written>(path)?.filter(|strategy| *strategy != Written::default());
    let method = match strategy.or_else(|| resource.is_daemon_set().then(Written::default)) {
        None => Method::Unstated,
        Some(strategy) => match strategy.r#type.as_str() {
            "OnDelete" => Method::OnDelete,
            "" | "RollingUpdate" => Method::Rolling(step(&strategy.rolling_update)),
            _ => return Err(FieldError::new("type", "must be RollingUpdate or OnDelete").under(path)),
        },
    };
    let placement = match &resource.node_selector_path {
        Some(path) => Placement::on_labels(&object.field::<Labels>(path)?.unwrap_or_default()),
        None => placement(object)?,
    };
    let surges = matches!(method, Method::Rolling(Step { surges: true, .. }));
    Ok(Plan { method, placement, host_port: if surges { host_port(object)? } else { None } })
}

fn step(limits: &RollingUpdate) -> Step {
    let default_surge = (limits.rolling_update_type == "Surging").then_some(Amount::Count(1));
    match limits.max_surge.or(default_surge).filter(|surge| !surge.is_zero()) {
        Some(amount) => Step { surges: true, amount },
        None => Step { surges: false, amount: limits.max_unavailable.unwrap_or(Amount::Count(1)) },
    }
}

fn host_port(object: &Object) -> Result<Option<u16>, FieldError> {
    // On the host's network, every container port is a host port.
    let host_network = object.field("spec.template.spec.hostNetwork")?.unwrap_or(false);
    let mut containers: Vec<Container> = object.field("spec.template.spec.containers")?.unwrap_or_default();
    let sidecars = object.field::<Vec<InitContainer>>("spec.template.spec.initContainers")?.unwrap_or_default();
    containers.extend(
        sidecars.into_iter().filter(|init| init.restart_policy == "Always").map(|init| Container { ports: init.ports }),
    );
    let ports = containers.iter().flat_map(|container| container.ports.iter());
    Ok(ports.map(|port| if host_network { port.container_port } else { port.host_port }).find(|port| *port > 0))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InitContainer {
    #[serde(with = "Nullable")]
    restart_policy: String,
    #[serde(with = "Nullable")]
    ports: Vec<Port>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    #[serde(with = "Nullable")]
    ports: Vec<Port>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Port {
    #[serde(with = "Nullable")]
    container_port: u16,
    #[serde(with = "Nullable")]
    host_port: u16,
}

pub(super) fn placement(object: &Object) -> Result<Placement, FieldError> {
    let spec = object.field::<TemplateSpec>("spec.template.spec")?;
    Ok(spec.map_or_else(|| Placement::on_labels(&Labels::default()), Placement::from))
}

impl From<TemplateSpec<'_>> for Placement {
    fn from(spec: TemplateSpec) -> Self {
        Self {
            node_name: spec.node_name.filter(|name| !name.is_empty()),
            node_selector: spec.node_selector.to_static(),
            affinity: spec.affinity.node_affinity.required_during_scheduling_ignored_during_execution,
            host_network: spec.host_network,
            tolerations: Some(spec.tolerations),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct TemplateSpec<'a> {
    node_name: Option<String>,
    node_selector: Labels<'a>,
    #[serde(with = "Nullable")]
    affinity: Affinity,
    #[serde(with = "Nullable")]
    host_network: bool,
    #[serde(with = "Nullable")]
    tolerations: Vec<Toleration>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Affinity {
    #[serde(with = "Nullable")]
    node_affinity: NodeAffinity,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeAffinity {
    required_during_scheduling_ignored_during_execution: Option<NodeSelector>,
}
