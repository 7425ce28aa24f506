//! What the policy knows of a pod, and the one rule for whether it is available.

use super::id::{Id, ResourceVersion};
use super::reference::Reference;
use super::selector::Labels;
use super::text::Text;
use super::time::Millis;

pub const REVISION_LABELS: [&str; 3] = ["pod-template-hash", "rollouts-pod-template-hash", "controller-revision-hash"];

/// Both whether a pod counts toward a floor, and whether it may leave.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Availability {
    /// It counts, and needs room to leave.
    #[default]
    Up,
    /// It may still be serving, so it needs room to leave. But nobody else may count on it.
    GoingDown(Reason),
    /// It does not count, and nothing is lost if it leaves.
    Down(Reason),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    NotReady,
    Terminating,
    Updating,
    UpdateOverdue,
    Resizing,
    /// The kubelet has deferred the resize, or is retrying it after an error.
    ResizeWaiting,
    DeadlineSet,
    WarmingUp {
        until: Millis,
    },
    /// A unit that lacks a pod, or may.
    Incomplete,
    /// In the budget's own ledger.
    Recorded,
    OwnerDeleted,
    /// Preemption, taint eviction or pod garbage collection has announced its deletion.
    DisruptionTarget,
    /// A node that is cordoned or tainted for maintenance.
    Marked,
}

impl Availability {
    pub fn is_up(self) -> bool {
        self == Self::Up
    }

    pub fn is_down(self) -> bool {
        matches!(self, Self::Down(_))
    }

    /// Going down at a time that may be far off: a resize can wait for ever for a node with room.
    pub fn lingers(self) -> bool {
        matches!(self, Self::GoingDown(Reason::ResizeWaiting | Reason::UpdateOverdue | Reason::DeadlineSet))
    }

    pub fn reason(self) -> Option<Reason> {
        match self {
            Self::Up => None,
            Self::GoingDown(reason) | Self::Down(reason) => Some(reason),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Life {
    #[default]
    Ready,
    NotReady,
    Terminating,
    /// Succeeded or failed.
    Finished,
}

/// Edits that were admitted and have yet to take effect. The pod stays Ready meanwhile.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PendingEdits {
    /// A new image, or a step of one of Kruise's in-place updates.
    pub update: Option<Update>,
    pub resize: Option<Resize>,
    pub deadline: bool,
}

/// The evidence for an in-place update, from weakest to strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Update {
    /// A container should have been replaced long ago, and may never be.
    Overdue,
    /// A container may be restarting.
    Possible,
    /// The restart record names a container that has yet to be replaced.
    Certain,
    /// Kruise has taken the pod out of service, in a write that the budgets validated.
    OutOfService,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Resize {
    /// It restarts a container, or may.
    pub restarts: bool,
    /// The kubelet is not working on it now.
    pub is_waiting: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Container<'a> {
    pub name: Text<'a>,
    pub image: Text<'a>,
}

#[derive(Debug, Clone, Default)]
pub struct PodFacts<'a> {
    pub name: Text<'a>,
    /// Of the name: that is what an eviction addresses.
    pub id: Id,
    pub uid: Id,
    pub version: ResourceVersion,
    pub labels: Labels<'a>,
    pub owner: Option<Reference<'a>>,
    pub node: Option<Text<'a>>,
    pub created: Millis,
    pub life: Life,
    /// When it last became ready or unready.
    pub since: Millis,
    /// When the last of its containers started. Zero where the pod was listed without that.
    pub started: Millis,
    pub pending: PendingEdits,
    /// Sidecars included. Empty where the pod was listed without them.
    pub containers: Vec<Container<'a>>,
    pub asks_to_be_next: bool,
    /// When the API server accepted its eviction.
    pub evicted_at: Option<Millis>,
    /// Preemption, taint eviction or pod garbage collection has announced its deletion.
    pub is_disruption_target: bool,
    /// It has a scheduling gate, or the scheduler has found no node for it.
    pub is_unschedulable: bool,
    /// When its grace period began.
    pub terminating_since: Option<Millis>,
    /// It is the leader of a LeaderWorkerSet's group that has more pods than that.
    pub leads_workers: bool,
}

/// What one budget adds to a pod's own state. The default adds nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Circumstances {
    /// The budget protects `RESIZE`.
    pub any_resize_counts: bool,
    /// The budget's own controller has given the pod up.
    pub recorded: bool,
    pub owner_is_deleted: bool,
    /// The end of the budget's warm-up, if that is still to come.
    pub warm_at: Option<Millis>,
}

impl PodFacts<'_> {
    pub fn availability(&self, circumstances: Circumstances) -> Availability {
        use Availability::{Down, GoingDown, Up};
        let PendingEdits { update, resize, deadline } = self.pending;
        let resize = resize.filter(|resize| resize.restarts || circumstances.any_resize_counts);
        match (self.life, update, circumstances.warm_at, resize) {
            (Life::Terminating, ..) => Down(Reason::Terminating),
            (Life::NotReady | Life::Finished, ..) => Down(Reason::NotReady),
            _ if circumstances.owner_is_deleted => Down(Reason::OwnerDeleted),
            (_, Some(Update::OutOfService), ..) => Down(Reason::Updating),
            // Whatever the evidence, a Ready pod may still be serving.
            (_, Some(Update::Certain | Update::Possible), ..) => GoingDown(Reason::Updating),
            _ if self.is_disruption_target => GoingDown(Reason::DisruptionTarget),
            _ if circumstances.recorded => GoingDown(Reason::Recorded),
            (.., Some(until), _) => GoingDown(Reason::WarmingUp { until }),
            (.., Some(Resize { is_waiting: false, .. })) => GoingDown(Reason::Resizing),
            (.., Some(Resize { is_waiting: true, .. })) => GoingDown(Reason::ResizeWaiting),
            (_, Some(Update::Overdue), ..) => GoingDown(Reason::UpdateOverdue),
            _ if deadline => GoingDown(Reason::DeadlineSet),
            _ => Up,
        }
    }

    /// `None` once it is over. A container may restart without its pod ever turning unready.
    pub fn end_of_warm_up(&self, span: Millis, now: Millis) -> Option<Millis> {
        Some(self.since.max(self.started).saturating_add(span)).filter(|end| span > 0 && now < *end)
    }

    /// Its owner counts it, and so has made no replacement.
    pub fn is_live(&self) -> bool {
        matches!(self.life, Life::Ready | Life::NotReady)
    }

    pub fn node(&self) -> Option<&str> {
        self.node.as_deref()
    }

    pub fn revision(&self) -> Option<&str> {
        REVISION_LABELS.iter().find_map(|label| self.labels.value(label)).map(short_revision)
    }

    /// Its number in a StatefulSet.
    pub fn ordinal(&self) -> Option<usize> {
        self.name.rsplit('-').next()?.parse().ok()
    }
}

/// `<name>-<hash>` and `<hash>` are one revision.
pub fn short_revision(revision: &str) -> &str {
    revision.rsplit('-').next().unwrap_or(revision)
}
