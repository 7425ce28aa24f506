//! Any owner of pods, built-in or custom, reduced to one type.

use std::ops::Range;
use std::rc::Rc;

use super::amount::Amount;
use super::fault::LookupError;
use super::kinds::{BuiltIn, KRUISE_APPS};
use super::placement::Placement;
use super::pod::{Container, PodFacts, REVISION_LABELS};
use super::reference::Reference;
use super::selector::{Labels, Selector};
use super::time::Millis;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Replacing {
    #[default]
    Rolling,
    AllAtOnce,
    /// Only when somebody deletes a pod.
    OnDelete,
}

/// How a workload replaces its pods when its template changes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Strategy {
    pub replacing: Replacing,
    pub max_unavailable: Option<Amount>,
    pub max_surge: Option<Amount>,
}

#[derive(Debug, Clone)]
pub struct Workload {
    pub reference: Reference<'static>,
    pub controller: Option<Reference<'static>>,
    /// The custom object that it belongs to.
    pub operator: Option<Reference<'static>>,
    pub override_reason: Option<String>,
    /// The override that its pod template puts on every pod.
    pub template_override: Option<String>,
    pub generation: i64,
    /// The declared number of pods.
    pub size: usize,
    /// From its status, which its controller keeps.
    pub present: Option<usize>,
    /// At most this many of its pods are ready.
    pub ready: Option<usize>,
    /// Its controller has pods left to replace.
    pub rolling: bool,
    pub labels: Labels<'static>,
    pub template_labels: Option<Labels<'static>>,
    pub template_containers: Vec<Container<'static>>,
    pub selector: Option<Selector>,
    pub strategy: Strategy,
    /// A Rollout that runs a second set of pods beside those that serve.
    pub runs_standby_pods: bool,
    /// A Deployment's or ReplicaSet's revision, or the generation of a DaemonSet's template.
    pub revision_number: Option<String>,
    /// The hash that current pods carry.
    pub update_revision: Option<String>,
    pub first_ordinal: usize,
    pub min_ready: Millis,
    /// For DaemonSets.
    pub placement: Option<Placement>,
}

impl Workload {
    pub fn is(&self, kind: BuiltIn) -> bool {
        self.reference.built_in() == Some(kind)
    }

    /// Whether it may have made a pod beside a live one, to take that one's place.
    pub fn may_have_spare_pods(&self) -> bool {
        !self.is(BuiltIn::StatefulSet) && self.present.is_none_or(|present| present > self.size)
    }

    /// Selects its pods of every revision.
    pub fn selector_of_all_revisions(&self) -> Option<Selector> {
        self.selector.as_ref().map(|selector| selector.without(&REVISION_LABELS))
    }

    /// The numbers that a StatefulSet's pods should have.
    pub fn ordinals(&self) -> Range<usize> {
        self.first_ordinal..self.first_ordinal.saturating_add(self.size)
    }

    /// Whether `pod` is from an older template. `None` if nothing says.
    pub fn has_outgrown(&self, pod: &PodFacts) -> Option<bool> {
        let (newest, own) = if self.is(BuiltIn::DaemonSet) {
            self.revision_number.as_deref().zip(pod.labels.value("pod-template-generation"))?
        } else {
            self.update_revision.as_deref().zip(pod.revision())?
        };
        Some(newest != own)
    }

    /// How many of `size` pods its strategy takes down at once. `None` if it has no known one.
    pub fn max_unavailable(&self, size: usize) -> Option<usize> {
        let written = self.strategy.max_unavailable;
        let surges = self.strategy.max_surge.is_some_and(|surge| !surge.is_zero());
        let kruise = self.reference.group() == KRUISE_APPS;
        Some(match &*self.reference.kind {
            _ if self.strategy.replacing != Replacing::Rolling || self.reference.built_in().is_none() && !kruise => {
                return None;
            }
            "Deployment" => written.unwrap_or(Amount::Percent(25)).rounded_down(size),
            "StatefulSet" => written.map_or(1, |amount| amount.rounded_down(size).max(1)),
            "DaemonSet" => written.map_or(usize::from(!surges), |amount| amount.rounded_up(size)),
            "CloneSet" if surges => written.unwrap_or(Amount::Percent(20)).rounded_down(size),
            "CloneSet" => written.unwrap_or(Amount::Percent(20)).rounded_up(size),
            _ => return None,
        })
    }
}

/// Why an owner gives no size.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sizeless {
    /// It is being deleted, and its pods with it.
    Deleted,
    Gone,
    NotScalable,
    Unreadable(LookupError),
}

pub type Reading = Result<Rc<Workload>, Sizeless>;

/// A pod's owner, and the workload that sizes it.
#[derive(Debug, Clone)]
pub struct Lineage {
    pub owner: Reference<'static>,
    pub direct: Reading,
    /// The owner of the pod's ReplicaSet, or else the pod's own.
    pub top_reference: Reference<'static>,
    pub top: Reading,
}

impl Lineage {
    /// For an owner that has none above it.
    pub fn ending_at(owner: Reference<'static>, reading: Reading) -> Self {
        Self { top_reference: owner.clone(), top: reading.clone(), owner, direct: reading }
    }

    pub fn includes(&self, workload: &Reference) -> bool {
        self.owner.names_same_object(workload) || self.top_reference.names_same_object(workload)
    }

    pub fn is_being_deleted(&self) -> bool {
        matches!(self.top, Err(Sizeless::Deleted))
    }

    /// Fails if the lookup of an owner failed, and may succeed the next time.
    pub fn check_readable(&self) -> Result<(), LookupError> {
        match &self.top {
            Err(Sizeless::Unreadable(error)) if error.is_transient() => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// The labels that its pods start with.
    pub fn template_labels(&self) -> Option<&Labels<'static>> {
        self.direct.as_ref().ok()?.template_labels.as_ref()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Autoscaler {
    pub target: Reference<'static>,
    pub min_replicas: usize,
}
