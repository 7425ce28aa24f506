//! What the policy knows of a node, and whether it is in service.

use super::id::{Id, ResourceVersion};
use super::overrides::Override;
use super::queue::Ticket;
use super::selector::{LabelKey, Labels};
use super::text::Text;
use super::time::{Millis, SECOND};

const AUTOSCALER_TAINT: &str = "ToBeDeletedByClusterAutoscaler";
const KARPENTER_TAINT: &str = "karpenter.sh/disrupted";

/// Kubernetes echoes a cordon as this taint, which gives it a date.
const CORDON_TAINT: &str = "node.kubernetes.io/unschedulable";

/// The taints that announce a drain: these, and those of the common autoscalers.
#[derive(Debug, Default)]
pub struct MaintenanceTaints(pub Vec<LabelKey>);

impl MaintenanceTaints {
    fn include(&self, taint: &Taint) -> bool {
        matches!(&*taint.key, AUTOSCALER_TAINT | KARPENTER_TAINT)
            || self.0.iter().any(|key| key.as_str() == &*taint.key)
    }
}

/// How a node is marked for maintenance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MarkKind {
    Cordon,
    Taint,
}

#[derive(Debug, Clone, Default)]
pub struct Taint<'a> {
    pub key: Text<'a>,
    pub value: Text<'a>,
    pub effect: Text<'a>,
    pub added: Option<Millis>,
}

impl Taint<'_> {
    fn date(&self) -> Option<Millis> {
        // The cluster autoscaler dates its taint in the value.
        let in_value = || self.value.parse::<u32>().ok().filter(|_| &*self.key == AUTOSCALER_TAINT);
        self.added.or_else(|| Some(Millis::from(in_value()?) * SECOND))
    }
}

#[derive(Debug, Clone, Default)]
pub struct NodeFacts<'a> {
    pub name: Text<'a>,
    pub uid: Id,
    pub version: ResourceVersion,
    pub labels: Labels<'a>,
    pub created: Millis,
    pub deleted: Option<Millis>,
    pub is_cordoned: bool,
    pub taints: Vec<Taint<'a>>,
    /// The date that the mutating phase gave to a taint that has none.
    pub tainted_at: Option<Millis>,
    pub is_not_ready: bool,
    /// When it last became ready or unready.
    pub since: Millis,
    pub asks_to_be_next: bool,
    pub overridden: Option<Override>,
}

impl NodeFacts<'_> {
    pub fn mark(&self, maintenance: &MaintenanceTaints) -> Option<MarkKind> {
        if self.is_cordoned {
            Some(MarkKind::Cordon)
        } else {
            self.taints.iter().any(|taint| maintenance.include(taint)).then_some(MarkKind::Taint)
        }
    }

    pub fn has_undated_taint(&self, maintenance: &MaintenanceTaints) -> bool {
        self.taints.iter().any(|taint| maintenance.include(taint) && taint.date().is_none())
    }

    /// `None` for a node in service.
    pub fn ticket(&self, maintenance: &MaintenanceTaints) -> Option<Ticket> {
        if self.is_not_ready {
            return Some(Ticket::NotReady);
        }
        self.mark(maintenance)?;
        let is_mark = |taint: &&Taint| maintenance.include(taint) || &*taint.key == CORDON_TAINT && self.is_cordoned;
        // Karpenter's taint has no date, but it deletes a node before it drains it.
        let dates = self.taints.iter().filter(is_mark).filter_map(Taint::date).chain(self.deleted);
        let dates = dates.chain(self.tainted_at.filter(|_| self.has_undated_taint(maintenance)));
        Some(dates.min().map_or(Ticket::Undated, Ticket::MarkedAt))
    }
}
