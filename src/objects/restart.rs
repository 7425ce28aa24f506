//! Whether an image change has yet to restart a container of a pod.
//!
//! The pod's [`RestartRecord`] decides. Where it has none, image names and `managedFields` give an estimate.

use super::pod::{Container, ContainerStatus, Pod};
use super::restart_record::{PULL_TIMEOUT, Progress, RestartRecord};
use crate::model::image::Likeness;
use crate::model::pod::{Life, Update};
use crate::model::time::{Millis, SECOND};

/// A listed pod whose status names other images than its spec, or whose deadline may have been added. Only a get has
/// the dates that explain that.
#[derive(Debug)]
pub struct UndatedMismatch {
    /// The spec's images and the reported ones. If one pod with these is up to date, all are.
    pub image_names: Option<String>,
}

impl Pod<'_> {
    pub(super) fn pending_image_change(&self, now: Millis) -> Option<Update> {
        let record = RestartRecord::from_pod(self);
        self.running_containers()
            .filter_map(|(spec, status)| self.find_pending_restart(&record, spec, status, now))
            .max()
    }

    pub(super) fn find_pending_restart(
        &self,
        record: &RestartRecord,
        spec: &Container,
        status: &ContainerStatus,
        now: Millis,
    ) -> Option<Update> {
        match record.get_progress(self, spec, status, now) {
            Some(Progress::NotRestarted) => Some(Update::Certain),
            Some(Progress::Overdue) => Some(Update::Overdue),
            Some(Progress::MayRestart) => Some(Update::Possible),
            Some(Progress::Finished) => None,
            None => self.may_run_old_image(spec, status, now).then_some(Update::Possible),
        }
    }

    /// The rule for a container with no record: its status names another image than its spec, and that
    /// field was written after the container started, at most `PULL_TIMEOUT` ago.
    fn may_run_old_image(&self, spec: &Container, status: &ContainerStatus, now: Millis) -> bool {
        let likeness = status.compare_image(&spec.image);
        if likeness == Likeness::Same {
            return false;
        }
        let is_obsolete =
            |written| Some(written) < status.started_at() || self.restart_deadline(written, PULL_TIMEOUT) <= now;
        match self.metadata.find_image_write(&spec.name) {
            Some(write) if is_obsolete(write.time) => false,
            Some(write) if !write.is_by_creator => true,
            // A manager's date is that of its last write to any field, which says little if it created the pod.
            _ => self.kubelet_is_behind() || likeness == Likeness::Different && self.metadata.generation != Some(1),
        }
    }

    pub fn find_undated_mismatch(&self, now: Millis) -> Option<UndatedMismatch> {
        if self.was_never_edited() || self.life() != Life::Ready || self.pending_kruise_update().is_some() {
            return None;
        }
        if self.was_given_a_deadline() && self.metadata.controller().and_then(|owner| owner.built_in()).is_none() {
            return Some(UndatedMismatch { image_names: None });
        }
        let (record, mut has_mismatch) = (RestartRecord::from_pod(self), false);
        for (spec, status) in self.running_containers() {
            match record.get_progress(self, spec, status, now) {
                None => has_mismatch |= status.compare_image(&spec.image) != Likeness::Same,
                Some(Progress::Finished) => {}
                Some(Progress::NotRestarted | Progress::Overdue | Progress::MayRestart) => return None,
            }
        }
        let names = self
            .running_containers()
            .flat_map(|(spec, status)| [&*spec.image, " ", &*status.image, " ", &*status.image_id, " "]);
        has_mismatch.then(|| UndatedMismatch { image_names: (!self.kubelet_is_behind()).then(|| names.collect()) })
    }

    /// When a restart that began at `start` is over, if it takes the grace period and `timeout`.
    pub(super) fn restart_deadline(&self, start: Millis, timeout: Millis) -> Millis {
        let grace_period = self.spec.termination_grace_period_seconds.unwrap_or(0).saturating_mul(SECOND);
        start.saturating_add(grace_period).saturating_add(timeout)
    }

    pub(super) fn last_start(&self) -> Millis {
        self.running_containers().filter_map(|(_, status)| status.started_at()).max().unwrap_or_default()
    }
}
