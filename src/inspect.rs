//! The same rules, for a program that shows people a cluster: findings and figures as data.

use serde_json::json;

use crate::admission::Envelope;
use crate::gather::cluster::Cluster;
use crate::gather::owners::Owners;
use crate::host::Host;
use crate::json::decode;
pub use crate::model::annotations::OVERRIDE;
use crate::model::fault::FieldError;
pub use crate::model::kinds::{ALWAYS_READ, KRUISE_BUDGETS};
use crate::model::node::NodeFacts;
pub use crate::model::overview::{Annotated, Scope};
use crate::model::placement::Placement;
use crate::model::reference::Reference;
use crate::model::time::Millis;
use crate::objects::node::Node;
use crate::objects::strategy::TemplateSpec;
pub use crate::report::judgement::{Finding, Judgement, Remedy};
pub use crate::report::plural;
pub use crate::report::status::{BudgetRow, Count, Down, OverrideRow, Problem, QueueRow, Queued, Status};
use crate::settings::Settings;
use crate::{policy, rules};

/// All that `validate` finds for the same payload.
pub fn judge(payload: &[u8], host: &dyn Host) -> Judgement {
    policy::evaluate_request(payload, host, host.now(), |verdict, _| verdict.judgement())
}

/// Every budget in `scope`, counted as for a person's request.
pub fn status(settings: &serde_json::Value, scope: &Scope, host: &dyn Host) -> Result<Status, FieldError> {
    let payload = json!({"settings": settings, "request": {"kind": {"kind": ""}, "operation": "CONNECT"}}).to_string();
    rules::overview(&Envelope::parse(payload.as_bytes())?, scope, host).map(Status::from)
}

pub struct SettingsReview {
    /// The parts that load, and guard nothing.
    pub idle: Vec<FieldError>,
    pub warn_only: bool,
    pub propagation_delay: Millis,
}

/// `is_left_out` says which namespaces' pods never reach the policy.
pub fn review_settings(text: &str, is_left_out: &dyn Fn(&str) -> bool) -> Result<SettingsReview, FieldError> {
    let (mode, idle) = Settings::validate(text, is_left_out)?;
    Ok(SettingsReview { idle, warn_only: mode.warn_only, propagation_delay: mode.turns.propagation_delay })
}

/// The resource of a custom kind, if the policy would read it for the size of its pods' group.
pub fn plural_if_sized(api_version: &str, kind: &str, host: &dyn Host) -> Option<String> {
    let (cluster, owner) = (Cluster::new(host, false), Reference::to(api_version, kind, ""));
    let definitions = Owners::new(&cluster, "").definitions(owner.group()).ok()?;
    let definition = definitions.iter().find(|definition| definition.names.kind == kind)?;
    (owner.is_daemon_set() || definition.scale(api_version).is_some()).then(|| definition.names.plural.clone())
}

/// Nodes that are Ready and uncordoned.
pub struct OpenNodes<'a>(Vec<NodeFacts<'a>>);

impl<'a> OpenNodes<'a> {
    /// From the JSON of nodes.
    pub fn among(nodes: impl Iterator<Item = &'a str>) -> Result<Self, FieldError> {
        let nodes = nodes.map(|node| decode::<Node>("node", node).map(NodeFacts::from));
        let mut nodes: Vec<NodeFacts> = nodes.collect::<Result<_, _>>()?;
        nodes.retain(|node| !node.is_cordoned && !node.is_not_ready);
        Ok(Self(nodes))
    }

    /// Whether one suits a pod with this spec by its node selector, node affinity and tolerations.
    pub fn could_take(&self, pod_spec: &str) -> Result<bool, FieldError> {
        let placement = Placement { node_name: None, ..decode::<TemplateSpec>("spec", pod_spec)?.into() };
        Ok(self.0.iter().any(|node| placement.is_eligible(node)))
    }
}
