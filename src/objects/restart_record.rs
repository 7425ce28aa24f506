//! The annotation in which the mutating phase records which containers an image change must restart.
//!
//! A kubelet reports a pod as Ready, on its old container, until the new container runs. It does not
//! merge edits either: it starts the image of the edit that it began, and then restarts the container
//! again. Image names prove neither, because a runtime reports an image by any of its names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::pod::{Container, ContainerStatus, Pod};
use crate::model::annotations::RESTARTS;
use crate::model::image::Likeness;
use crate::model::pod::Life;
use crate::model::time::{Millis, SECOND};

/// Time for a kubelet to replace a container, beyond the grace period, if the image is on the node.
const START_TIMEOUT: Millis = 10 * SECOND;

/// The same, if the image may have to be pulled. It applies only where no evidence ends the wait.
pub(super) const PULL_TIMEOUT: Millis = 600 * SECOND;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RestartRecord {
    /// The pod's UID. Backup tools and `kubectl debug` copy annotations to other pods.
    uid: String,
    /// The latest image change of each container, by container name.
    containers: BTreeMap<String, ImageChange>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ImageChange {
    /// The container that has to be replaced. Empty if none had started.
    #[serde(rename = "containerID")]
    container_id: String,
    /// The spec's image for which that container was started, if that is known.
    from: Option<String>,
    /// The spec's image after the edit.
    to: String,
    /// When the edit was admitted, in seconds since the Unix epoch.
    time: i64,
    /// The pod's `metadata.generation` up to which no edit can have gone unrecorded.
    generation: i64,
    /// Present if the kubelet may have been starting an earlier image when the edit was admitted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    overlap: Option<Overlap>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Overlap {
    /// A container with this `restartCount` or a higher one was started for the latest image.
    final_restart_count: u32,
    /// The earlier image, if the kubelet had failed to start it and was waiting to retry.
    failed_image: Option<String>,
    /// The container that the kubelet had begun to restart for an earlier image.
    begun: Option<BegunRestart>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct BegunRestart {
    image: String,
    restart_count: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    /// The recorded container has not been replaced, and it has to be.
    NotRestarted,
    /// The same, for longer than the grace period and `PULL_TIMEOUT`.
    Overdue,
    /// The kubelet may be stopping the container that the status shows.
    MayRestart,
    Finished,
}

impl RestartRecord {
    /// Empty if the annotation is absent, malformed, or from another pod.
    pub(super) fn from_pod(pod: &Pod) -> Self {
        let text = pod.metadata.annotations.text(RESTARTS);
        let record = text.and_then(|text| serde_json::from_str::<Self>(&text).ok());
        record.filter(|record| record.uid == *pod.metadata.uid).unwrap_or_default()
    }

    /// The record for the edit from `old` to `new`. `None` if the edit changes no image that a kubelet runs.
    pub fn from_edit(old: &Pod, new: &Pod, now: Millis) -> Option<Self> {
        // The API server allows no change to the number or order of containers.
        let pairs = old.lasting_containers().zip(new.lasting_containers());
        let changed: Vec<_> = pairs.filter(|(old, new)| old.image != new.image).collect();
        if changed.is_empty() || old.is_mirror() || old.spec.node_name.is_empty() {
            return None;
        }
        let (no_status, mut record) = (ContainerStatus::default(), Self::from_pod(old));
        let resize_restarts = old.pending_resize().is_some_and(|resize| resize.restarts);
        for (before, after) in changed {
            let status = old.container_status(&before.name).unwrap_or(&no_status);
            let is_current = old.find_pending_restart(&record, before, status, now).is_none();
            let is_idle = is_current && status.started_at().is_some() && !resize_restarts;
            let earlier = record.containers.get(&*before.name).filter(|it| it.container_id == *status.container_id);
            let change = ImageChange {
                container_id: status.container_id.to_string(),
                from: earlier
                    .map_or_else(|| is_current.then(|| before.image.to_string()), |earlier| earlier.from.clone()),
                to: after.image.to_string(),
                time: now / SECOND,
                generation: old.metadata.generation.unwrap_or(0).saturating_add(1),
                overlap: (!is_idle).then(|| Overlap::new(old, before, status, earlier)),
            };
            record.containers.insert(before.name.to_string(), change);
        }
        // This edit is accounted for, so the other containers' records stay current.
        let generation = old.metadata.generation.unwrap_or(0);
        for change in record.containers.values_mut().filter(|change| change.generation == generation) {
            change.generation = generation.saturating_add(1);
        }
        Some(Self { uid: old.metadata.uid.to_string(), ..record })
    }

    /// `None` if the latest change of this container's image was not recorded.
    pub(super) fn get_progress(
        &self,
        pod: &Pod,
        spec: &Container,
        status: &ContainerStatus,
        now: Millis,
    ) -> Option<Progress> {
        // Some virtual kubelets run containers without IDs.
        let has_id = !status.container_id.is_empty() || status.started_at().is_none() && pod.life() != Life::Ready;
        let change = self.containers.get(&*spec.name).filter(|_| has_id)?;
        let is_same_container = change.container_id == *status.container_id;
        let is_within = |start: Millis, timeout: Millis| now < pod.restart_deadline(start, timeout);
        let is_recent = is_within(change.time.saturating_mul(SECOND), PULL_TIMEOUT);
        // Checked before `to`, because a later mutating webhook may have rewritten the new image.
        if is_same_container && change.was_started_for_other_than(&spec.image) {
            return Some(if is_recent { Progress::NotRestarted } else { Progress::Overdue });
        }
        if change.to != *spec.image {
            return None;
        }
        let may_restart = match &change.overlap {
            _ if pod.kubelet_is_behind() => true,
            // The edit was undone. A kubelet that has seen that, and still runs the container, will keep it.
            _ if is_same_container => is_recent && (change.from.is_none() || !pod.kubelet_reports_generation()),
            // The new container was started for the latest image, or for one that has been superseded.
            Some(overlap) if status.restart_count < overlap.final_restart_count => {
                let started = status.started_at().unwrap_or(now);
                let is_named = |image: &str| status.compare_image(image) == Likeness::Same;
                let is_corrected =
                    |failed: &String| is_named(&spec.image) || status.compare_image(failed) == Likeness::Different;
                if overlap.failed_image.as_ref().is_some_and(is_corrected) {
                    false
                } else if is_named(&spec.image) {
                    is_within(started, START_TIMEOUT)
                } else {
                    let is_superseded =
                        |it: &BegunRestart| it.restart_count == status.restart_count && is_named(&it.image);
                    overlap.begun.as_ref().is_some_and(is_superseded) || is_within(started, PULL_TIMEOUT)
                }
            }
            _ => false,
        };
        if may_restart {
            return Some(Progress::MayRestart);
        }
        // Later edits without a record may have changed the image, and changed it back.
        (pod.metadata.generation <= Some(change.generation)).then_some(Progress::Finished)
    }
}

impl ImageChange {
    fn was_started_for_other_than(&self, image: &str) -> bool {
        self.from.as_ref().is_some_and(|from| from != image)
    }
}

impl Overlap {
    /// For an edit that supersedes `spec`. `earlier` is the change that found the same container, if one did.
    fn new(pod: &Pod, spec: &Container, status: &ContainerStatus, earlier: Option<&ImageChange>) -> Self {
        let next_restart_count =
            if status.container_id.is_empty() { 0 } else { status.restart_count.saturating_add(1) };
        let has_begun = earlier.is_some_and(|earlier| earlier.was_started_for_other_than(&spec.image))
            && status.started_at().is_some()
            && pod.kubelet_reports_generation()
            && !pod.kubelet_is_behind();
        let begun =
            has_begun.then(|| BegunRestart { image: spec.image.to_string(), restart_count: next_restart_count });
        // Each edit that the kubelet has not been seen to skip can start one container.
        let earlier = earlier.and_then(|earlier| earlier.overlap.as_ref()).filter(|_| !has_begun);
        Self {
            final_restart_count: earlier.map_or(next_restart_count, |it| it.final_restart_count).saturating_add(1),
            failed_image: status.has_failed_to_start().then(|| spec.image.to_string()),
            begun: begun.or_else(|| earlier?.begun.clone()),
        }
    }
}
