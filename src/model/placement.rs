//! Which nodes a DaemonSet runs on, as its controller works that out.

use k8s_openapi::api::core::v1::{NodeSelector, NodeSelectorRequirement, NodeSelectorTerm, Toleration};

use super::node::{NodeFacts, Taint};
use super::selector::Labels;

#[derive(Debug, Clone, PartialEq)]
pub struct Placement {
    pub node_name: Option<String>,
    pub node_selector: Labels<'static>,
    pub affinity: Option<NodeSelector>,
    pub host_network: bool,
    /// `None` where the object does not say, and taints are taken as tolerated.
    pub tolerations: Option<Vec<Toleration>>,
}

impl Placement {
    pub fn on_labels(labels: &Labels) -> Self {
        Self {
            node_name: None,
            node_selector: labels.to_static(),
            affinity: None,
            host_network: false,
            tolerations: None,
        }
    }

    /// The node counts toward `desiredNumberScheduled`.
    pub fn is_eligible(&self, node: &NodeFacts) -> bool {
        self.fits(node, &["NoSchedule", "NoExecute"])
    }

    /// A pod that is already on the node may stay.
    pub fn may_remain(&self, node: &NodeFacts) -> bool {
        self.fits(node, &["NoExecute"])
    }

    fn fits(&self, node: &NodeFacts, effects: &[&str]) -> bool {
        self.node_name.as_ref().is_none_or(|name| **name == *node.name)
            && self.node_selector.0.iter().all(|(key, value)| node.labels.value(key) == Some(&**value))
            && self
                .affinity
                .as_ref()
                .is_none_or(|affinity| affinity.node_selector_terms.iter().any(|term| term_matches(term, node)))
            && node.taints.iter().all(|taint| !effects.contains(&&*taint.effect) || self.tolerates(taint))
    }

    fn tolerates(&self, taint: &Taint) -> bool {
        let implicit = match (taint.key.strip_prefix("node.kubernetes.io/"), &*taint.effect) {
            (Some("not-ready" | "unreachable"), "NoExecute")
            | (Some("disk-pressure" | "memory-pressure" | "pid-pressure" | "unschedulable"), "NoSchedule") => true,
            (Some("network-unavailable"), "NoSchedule") => self.host_network,
            _ => false,
        };
        implicit
            || self
                .tolerations
                .as_ref()
                .is_none_or(|all| all.iter().any(|toleration| toleration_matches(toleration, taint)))
    }
}

fn toleration_matches(toleration: &Toleration, taint: &Taint) -> bool {
    let blank_or =
        |field: &Option<String>, wanted: &str| field.as_deref().is_none_or(|field| field.is_empty() || field == wanted);
    let (tolerated, value) = (toleration.value.as_deref().unwrap_or_default(), &*taint.value);
    blank_or(&toleration.key, &taint.key)
        && blank_or(&toleration.effect, &taint.effect)
        && match toleration.operator.as_deref().unwrap_or_default() {
            "Exists" => true,
            "" | "Equal" => tolerated == value,
            operator => compares(value, operator, tolerated),
        }
}

fn term_matches(term: &NodeSelectorTerm, node: &NodeFacts) -> bool {
    let (labels, fields) =
        (term.match_expressions.as_deref().unwrap_or_default(), term.match_fields.as_deref().unwrap_or_default());
    !(labels.is_empty() && fields.is_empty())
        && labels.iter().all(|wanted| is_met(wanted, node.labels.value(&wanted.key)))
        && fields.iter().all(|wanted| is_met(wanted, (wanted.key == "metadata.name").then_some(&node.name)))
}

fn is_met(requirement: &NodeSelectorRequirement, value: Option<&str>) -> bool {
    let values = requirement.values.as_deref().unwrap_or_default();
    let listed = || value.is_some_and(|value| values.iter().any(|listed| listed == value));
    match (requirement.operator.as_str(), value, values) {
        ("In", ..) => listed(),
        ("NotIn", ..) => !listed(),
        ("Exists", ..) => value.is_some(),
        ("DoesNotExist", ..) => value.is_none(),
        (operator, Some(value), [bound]) => compares(value, operator, bound),
        _ => false,
    }
}

fn compares(value: &str, operator: &str, bound: &str) -> bool {
    match (value.parse::<i64>(), operator, bound.parse::<i64>()) {
        (Ok(value), "Gt", Ok(bound)) => value > bound,
        (Ok(value), "Lt", Ok(bound)) => value < bound,
        _ => false,
    }
}
