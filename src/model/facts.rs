//! Everything that counting one budget needs to know about the cluster.

use std::collections::BTreeMap;

use super::budget::Disruption;
use super::evictions::PdbVersion;
use super::id::Id;
use super::member::Domain;
use super::node::NodeFacts;
use super::pod::PodFacts;
use super::selector::Selector;
use super::time::Millis;
use super::workload::Lineage;

/// What a service account is to the pod that it asks about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It runs the pod's owner, and replaces the pod in a rollout.
    Controller,
    /// It stands above that controller: it runs the custom object that owns the workload, or rolls
    /// out an `OnDelete` workload by deleting its pods.
    Operator,
}

/// Who sent the request. The default is a person.
#[derive(Debug, Clone, Copy, Default)]
pub struct Requester {
    /// It can retry, but can't read a refusal or override it.
    pub is_machine: bool,
    /// `*` on `*`, as pipelines have. What such an account may do says nothing about its role.
    pub has_every_right: bool,
    pub role: Option<Role>,
    /// It runs the object that owns the budget.
    pub controls_budget: bool,
    /// It runs a LeaderWorkerSet, and deletes a leader only to restart a unit that has failed.
    pub restarts_unit: bool,
    /// It has no role and may write the pod's status, so it could mark the pod unready before this delete.
    pub writes_pod_status: bool,
    /// It has no role, and deletes the pod from a node that is cordoned or tainted for a drain.
    pub drains_node: bool,
}

/// What decides whether a budget holds a request at all. No list of pods is needed for it.
#[derive(Debug, Clone)]
pub struct RequestFacts {
    pub disruption: Disruption,
    pub requester: Requester,
    /// The owners of the pod that the request is about.
    pub lineage: Option<Lineage>,
    /// The pod's DaemonSet no longer runs on its node.
    pub leaves_node: bool,
}

#[derive(Debug, Clone)]
pub struct Facts<'a> {
    pub now: Millis,
    pub request: RequestFacts,
    /// The group's members, and other pods of their owners.
    pub pods: Vec<PodFacts<'a>>,
    /// How many of `pods` the budget's own list had.
    pub listed: usize,
    /// By the id of the direct owner. Includes owners that have no pod left.
    pub lineages: BTreeMap<Id, Lineage>,
    /// The nodes that `expectedPods` selects, or under `per: node` the pod's own.
    pub nodes: Vec<NodeFacts<'a>>,
    /// By the id of the node's name, for `oneDomainAtATime`.
    pub domains: &'a BTreeMap<Id, Domain>,
    /// The selector and `resourceVersion` of every native budget in the namespace.
    pub native_versions: &'a [(Selector, PdbVersion)],
}
