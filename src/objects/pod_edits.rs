//! Edits that a pod has been given, and that have yet to interrupt it.

use serde::Deserialize;

use super::pod::Pod;
use crate::json::{Fields, decode};
use crate::model::annotations::RESTARTS;
use crate::model::kinds::BuiltIn;
use crate::model::pod::{Life, PendingEdits, Update};
use crate::model::time::Millis;

const KRUISE_UNAVAILABLE_PREFIX: &str = "unavailable-pod.kruise.io/";
const KRUISE_GATES: [&str; 2] = ["InPlaceUpdateReady", "KruisePodReady"];

impl Pod<'_> {
    pub(super) fn pending_edits(&self, now: Millis) -> PendingEdits {
        match self.life() {
            Life::Ready => PendingEdits {
                update: self.pending_kruise_update().max(self.pending_image_change(now)),
                resize: self.pending_resize(),
                deadline: self.was_given_a_deadline(),
            },
            // It may turn Ready before it restarts. Without a record it is listed without its containers.
            Life::NotReady => {
                let may_restart =
                    self.announces_resize() || self.has_restart_record() && self.pending_image_change(now).is_some();
                PendingEdits { update: may_restart.then_some(Update::Possible), ..PendingEdits::default() }
            }
            Life::Terminating | Life::Finished => PendingEdits::default(),
        }
    }

    /// Generation 1 alone does not show that: a pod that is older than Kubernetes 1.33 reaches it
    /// with its first edit.
    pub fn was_never_edited(&self) -> bool {
        (self.metadata.generation, self.status.observed_generation) == (Some(1), Some(1)) && !self.has_restart_record()
    }

    pub fn has_restart_record(&self) -> bool {
        self.metadata.annotations.get(RESTARTS).is_some()
    }

    /// Before Kubernetes 1.34, the kubelet does not say which edits it has seen.
    pub(super) fn kubelet_reports_generation(&self) -> bool {
        self.status.observed_generation.is_some_and(|seen| seen > 0)
    }

    /// The kubelet has not yet seen the latest change to the spec.
    pub(super) fn kubelet_is_behind(&self) -> bool {
        matches!((self.metadata.generation, self.status.observed_generation), (Some(written), Some(seen @ 1..)) if seen < written)
    }

    /// Kruise begins an in-place update with one of these, before the pod turns unready.
    pub fn is_marked_by_kruise(&self) -> bool {
        self.metadata.labels.0.iter().any(|(key, _)| key.starts_with(KRUISE_UNAVAILABLE_PREFIX))
            || KRUISE_GATES.iter().any(|gate| self.status.conditions.status(gate) == Some("False"))
    }

    pub(super) fn pending_kruise_update(&self) -> Option<Update> {
        if self.is_marked_by_kruise() {
            Some(Update::OutOfService)
        } else {
            self.kruise_update_is_unfinished().then_some(Update::Possible)
        }
    }

    /// Kruise has steps left to take. A step that it has taken shows as an image change.
    fn kruise_update_is_unfinished(&self) -> bool {
        let annotation = |current, legacy| {
            self.metadata.annotations.text(current).or_else(|| self.metadata.annotations.text(legacy))
        };
        if annotation("apps.kruise.io/inplace-update-grace", "inplace-update-grace").is_some() {
            return true;
        }
        let Some(text) = annotation("apps.kruise.io/inplace-update-state", "inplace-update-state") else {
            return false;
        };
        decode::<KruiseState>("", &text).is_ok_and(|state| {
            let later_steps =
                [&state.next_container_images, &state.next_container_ref_metadata, &state.next_container_resources];
            later_steps.iter().any(|steps| !steps.0.is_empty())
        })
    }

    pub(super) fn was_given_a_deadline(&self) -> bool {
        if self.spec.active_deadline_seconds.is_none() || self.was_never_edited() {
            return false;
        }
        match self.metadata.controller().and_then(|owner| owner.built_in()) {
            Some(BuiltIn::Job) => false,
            // Their templates may not have one.
            Some(_) => true,
            // Batch pods are created with one, and any other edit raises the generation too.
            None => {
                self.metadata.generation > Some(1)
                    && !matches!(&*self.spec.restart_policy, "Never" | "OnFailure")
                    && !self.metadata.was_created_with("f:spec.f:activeDeadlineSeconds")
            }
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct KruiseState<'a> {
    next_container_images: Fields<'a>,
    next_container_ref_metadata: Fields<'a>,
    next_container_resources: Fields<'a>,
}
