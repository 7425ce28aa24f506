//! What the rules found, as data.

use super::amount::Limit;
use super::budget::{Action, Disruption};
use super::fault::{FieldError, LookupError};
use super::flaw::BudgetFlaw;
use super::group::{Group, GroupKey};
use super::overrides::Void;
use super::pace::{PaceLimits, Stall, Violation};
use super::queue::Queue;
use super::reference::Reference;
use super::selector::LabelKey;
use super::time::{Millis, Timing};
use super::workload::Sizeless;

#[derive(Debug)]
pub struct Finding {
    /// What the rule that found it is set to do.
    pub action: Action,
    pub issue: Issue,
}

#[derive(Debug)]
pub enum Issue {
    BadInput(FieldError),
    Lookup(LookupError),
    /// Kruise's budgets are enabled in a cluster that lacks the kind.
    NoKruise(LookupError),
    Undecidable(GroupKey, Undecidable),
    Waived(GroupKey, Waiver),
    SizeEstimated(GroupKey, LookupError),
    /// No owner declares a size, so the budget goes by the pods that exist.
    SizeCounted(GroupKey, Box<NoSize>),
    /// A member's node lacks the label that `oneDomainAtATime` names.
    MissingDomainLabel {
        budget: GroupKey,
        label: LabelKey,
        node: String,
    },
    /// The groups don't let the target go now.
    Held {
        target: Target,
        groups: Vec<Group>,
        reason: DenyReason,
    },
    /// A node is too far back in its queue to lose a pod.
    Queued {
        target: Target,
        place: QueuePlace,
    },
    /// A node's place in its queue will be certain after this long.
    JustMarked {
        target: Target,
        place: QueuePlace,
        wait: Millis,
    },
    /// The cache lacks the node's own mark, so it may lack earlier ones.
    QueueBehind {
        target: Target,
        place: QueuePlace,
    },
    /// Where a node that is being marked will stand.
    JoinsQueue(QueuePlace),
    Strategy(StrategyBreach),
    Stalled(Reference<'static>, Stall),
    Flaw(BudgetFlaw),
    /// Under `requireBudget`, with the workload's size.
    NoBudget(Reference<'static>, usize),
    /// `node` is given where only its node budgets are waived.
    Override {
        reason: String,
        node: Option<String>,
    },
    OverrideWritten {
        reason: String,
    },
    OverrideForbidden,
    OverrideVoid {
        holder: Target,
        why: Void,
    },
    OverrideInTemplate,
    /// In an edit of one of this module's own policies.
    BadSettings(FieldError),
    /// A part of such settings that loads and matches nothing.
    GuardsNothing(FieldError),
}

impl Issue {
    pub fn is_failed_lookup(&self) -> bool {
        matches!(self, Self::Lookup(_) | Self::Undecidable(_, Undecidable::Unreadable(_)))
    }

    /// Only a change to the request can cure it.
    pub fn is_in_request(&self) -> bool {
        matches!(
            self,
            Self::BadInput(_)
                | Self::Strategy(_)
                | Self::Stalled(..)
                | Self::Flaw(_)
                | Self::NoBudget(..)
                | Self::OverrideForbidden
                | Self::OverrideInTemplate
                | Self::BadSettings(_)
                | Self::GuardsNothing(_)
        )
    }
}

impl From<FieldError> for Issue {
    fn from(error: FieldError) -> Self {
        Self::BadInput(error)
    }
}

impl From<LookupError> for Issue {
    fn from(error: LookupError) -> Self {
        Self::Lookup(error)
    }
}

/// What a request would take down.
#[derive(Debug, Clone)]
pub enum Target {
    Pod(String, Disruption),
    Node(String),
}

impl Target {
    pub fn name(&self) -> &str {
        let (Self::Pod(name, _) | Self::Node(name)) = self;
        name
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DenyReason {
    /// See [`Group::shortage`].
    NoRoom,
    /// The budgets allow the disruption, but no slot within `maxWait` is the target's.
    NotItsTurn {
        /// The `maxWait` that a target with the `next` annotation needs, if the current one is too short.
        max_wait_for_next: Option<Millis>,
        /// A `maxWait` that suffices without the annotation, if there is one.
        max_wait: Option<Millis>,
    },
    /// A PDB keeps being written, so the API server may be retrying evictions.
    RetriedEvictions { are_seen: bool },
    /// The API server has changes that the policy server's cache lacks.
    CacheBehind,
    /// This policy server pod has another timetable.
    OlderServer { pod: String },
    /// Reads were too late for their slots, and may not be the next time.
    Busy { advised: Timing },
    /// Even the fastest reads take longer than a slot allows.
    SlotTooShort { took: Millis, allowed: Millis, advised: Timing },
}

/// Why a budget can't be counted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Undecidable {
    Unreadable(LookupError),
    MoreOwnersThan(usize),
    NoSize(Box<NoSize>),
}

impl From<LookupError> for Undecidable {
    fn from(error: LookupError) -> Self {
        Self::Unreadable(error)
    }
}

/// The limit needs a size, and the pods have no owner or one that gives none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NoSize {
    pub limit: Limit,
    pub owner: Option<(Reference<'static>, Sizeless)>,
}

/// Why a budget that covers a pod does not hold the request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Waiver {
    /// The pod's owner is being deleted.
    Teardown,
    /// The pod's or the budget's controller is asking, and the budget is not meant for it.
    Controller,
    /// The pod is not on one of the nodes of `expectedPods`.
    NoMember,
    /// `expectedPods` selects no node at all.
    NoNodes,
    /// A machine is asking, and the budget would not open however long it waited.
    NeverOpens,
    /// An operator keeps the budget closed, and the account may be that operator: it may do anything.
    EveryRight,
    /// A service account that may write the pod's status deletes it.
    WritesPodStatus,
    /// Software deletes the pod from a draining node, and no member is recovering.
    ForcedDrain,
    /// The budget looks closed to the pod's controller, but only by the pods that there are.
    SizeIsACount,
    NoSize(Box<NoSize>),
}

impl Waiver {
    /// The budget was meant for this request, so passing it deserves a warning.
    pub fn is_an_exception(&self) -> bool {
        !matches!(self, Self::Teardown | Self::Controller | Self::NoMember)
    }
}

#[derive(Debug)]
pub struct QueuePlace {
    pub pool: GroupKey,
    pub node: String,
    pub queue: Queue,
    /// The list that the queue comes from has the node's own mark, and its date.
    pub mark_is_cached: bool,
    /// Nodes that hold a place, and are known to have nothing left to drain.
    pub drained: Vec<String>,
}

#[derive(Debug)]
pub struct StrategyBreach {
    pub rule: String,
    pub limits: PaceLimits,
    /// The object's name, and where it keeps its strategy.
    pub name: String,
    pub path: String,
    pub violation: Violation,
}
