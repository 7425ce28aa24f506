//! One type for the budgets of every source.

use std::collections::BTreeMap;

use super::amount::Limit;
use super::id::ResourceVersion;
use super::reference::Reference;
use super::selector::{LabelKey, Selector};
use super::time::Millis;
use super::workload::{Lineage, Workload};

/// The ways in which a pod is disrupted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Disruption {
    Delete,
    Evict,
    /// An edit that restarts or ends a container.
    Update,
    /// A resize that restarts nothing.
    Resize,
}

impl Disruption {
    pub const PROTECTED_BY_DEFAULT: [Self; 3] = [Self::Delete, Self::Evict, Self::Update];

    pub fn removes_pod(self) -> bool {
        matches!(self, Self::Delete | Self::Evict)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Deny,
    Warn,
}

impl Action {
    pub fn strictest(actions: impl Iterator<Item = Self>) -> Option<Self> {
        actions.max_by_key(|action| *action == Self::Deny)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A PodDisruptionBudget.
    Native,
    /// A PodUnavailableBudget.
    Kruise,
    /// A `podBudgets` entry.
    Settings,
    /// A `nodeBudgets` entry.
    Nodes,
}

#[derive(Debug, Clone)]
pub struct Budget {
    pub source: Source,
    pub name: String,
    pub action: Action,
    pub scope: Scope,
    pub limit: Limit,
    pub size: Size,
    pub per: Option<Per>,
    /// Pods with one value of this label are up or down together.
    pub unit: Option<LabelKey>,
    pub warm_up: WarmUp,
    pub one_domain_at_a_time: Option<LabelKey>,
    pub parallel_from_version: Option<VersionGate>,
    pub protects: Vec<Disruption>,
    pub holds_rollouts: bool,
    /// Pods that count, but are never held.
    pub ignored: Option<Selector>,
    /// Pods that the budget's own controller has already given up, by name.
    pub ledger: BTreeMap<String, LedgerEntry>,
    pub owner: Option<Reference<'static>>,
    pub native_status: Option<NativeStatus>,
}

impl Budget {
    pub fn new(source: Source, name: String, scope: Scope, limit: Limit) -> Self {
        Self {
            source,
            name,
            action: Action::Deny,
            scope,
            limit,
            size: Size::Owners { reported: None },
            per: None,
            unit: None,
            warm_up: WarmUp::NONE,
            one_domain_at_a_time: None,
            parallel_from_version: None,
            protects: Disruption::PROTECTED_BY_DEFAULT.to_vec(),
            holds_rollouts: true,
            ignored: None,
            ledger: BTreeMap::new(),
            owner: None,
            native_status: None,
        }
    }

    /// The custom object whose operator manages the budget.
    pub fn operator(&self) -> Option<&Reference<'static>> {
        self.owner.as_ref().filter(|owner| owner.is_custom())
    }

    /// A pod that should exist and doesn't can change the verdict.
    pub fn depends_on_missing_pods(&self) -> bool {
        self.limit.floor_depends_on_size()
            || self.unit.is_some()
            || self.one_domain_at_a_time.is_some()
            || self.parallel_from_version.is_some()
    }

    /// By the labels that its pods start with.
    pub fn covers(&self, workload: &Workload) -> bool {
        match &self.scope {
            Scope::Selector(selector) => {
                workload.template_labels.as_ref().is_some_and(|labels| selector.matches(labels))
            }
            Scope::Workload(target) => target.names_same_object(&workload.reference),
        }
    }

    pub fn selector(&self) -> Option<&Selector> {
        match &self.scope {
            Scope::Selector(selector) => Some(selector),
            Scope::Workload(_) => None,
        }
    }
}

/// What the API server goes by when it charges an eviction to a native budget.
#[derive(Debug, Clone)]
pub struct NativeStatus {
    /// The `resourceVersion`, which it locks on.
    pub version: ResourceVersion,
    pub allowed: usize,
    /// When `allowed` last became zero, or stopped being zero.
    pub condition_changed: Millis,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    Selector(Selector),
    Workload(Reference<'static>),
}

/// Where the number of pods that should exist comes from.
#[derive(Debug, Clone)]
pub enum Size {
    /// The pods' owners, or else what the budget's own status reports.
    Owners {
        reported: Option<usize>,
    },
    Fixed(usize),
    /// One pod on each of these nodes.
    Nodes(Selector),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Per {
    Workload,
    Revision,
    Node,
    Label(LabelKey),
}

/// How long a pod must have been Ready before it counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WarmUp {
    For(Millis),
    /// Its owner's `minReadySeconds`.
    OfOwner,
}

impl WarmUp {
    pub const NONE: Self = Self::For(0);

    pub fn under(self, lineage: Option<&Lineage>) -> Millis {
        match self {
            Self::For(span) => span,
            Self::OfOwner => lineage.and_then(|lineage| lineage.top.as_ref().ok()).map_or(0, |owner| owner.min_ready),
        }
    }
}

#[derive(Debug, Clone)]
pub struct VersionGate {
    pub container: String,
    pub version: semver::Version,
}

#[derive(Debug, Clone, Copy)]
pub struct LedgerEntry {
    pub recorded: Millis,
    pub expires: Millis,
}
