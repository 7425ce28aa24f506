//! Resizes: how a pod's desired resources differ from those that its containers run with.

use serde_json::value::RawValue;

use super::pod::{Container, Pod};
use super::resources::{EffectiveResources, find_changes};
use crate::model::fault::FieldError;
use crate::model::pod::Resize;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ResizeState {
    InProgress,
    /// Deferred, or failed and being retried. It can continue at any time.
    Waiting,
    Infeasible,
}

impl Pod<'_> {
    /// Only its containers' resources can show whether it is being resized, and whether that will
    /// restart it.
    fn may_be_resizing(&self) -> bool {
        self.announces_resize()
            || !self.kubelet_reports_generation() && self.resize_state() != Some(ResizeState::Infeasible)
    }

    fn has_restarting_resources(&self) -> bool {
        self.lasting_containers().any(|container| container.restarts_for().next().is_some())
    }

    pub(super) fn pending_resize(&self) -> Option<Resize> {
        if !self.may_be_resizing() {
            return None;
        }
        let (state, is_announced) = (self.resize_state(), self.announces_resize());
        // A resize that is undone while its container stops leaves the spec and the status equal.
        let is_active = self.kubelet_is_behind() || state == Some(ResizeState::InProgress);
        let (mut restarts, mut differs) = (is_active && self.has_restarting_resources(), false);
        for (spec, status) in self.running_containers() {
            let running_pod = self.status.resources.or(self.spec.resources.filter(|_| !is_announced));
            let running =
                status.resources.map(|container| EffectiveResources { container: Some(container), pod: running_pod });
            match running.and_then(|running| find_changes(running, self.desired_resources(spec)).ok()) {
                Some(changed) => {
                    restarts |= spec.restarts_for_any(&changed);
                    differs |= changed.iter().any(|name| name == "cpu" || name == "memory");
                }
                None => restarts |= is_announced && spec.restarts_for().next().is_some(),
            }
        }
        let is_waiting = !is_active && state == Some(ResizeState::Waiting);
        (restarts || differs || is_announced).then_some(Resize { restarts, is_waiting })
    }

    /// What the edit of this pod into `new` asks of the kubelet. `None` if it changes no resources, or
    /// returns to those that are running.
    ///
    /// The old spec only stands in for a status without resources: the kubelet may never have applied it.
    pub fn classify_resize(&self, new: &Self) -> Result<Option<Resize>, FieldError> {
        let containers = || self.lasting_containers().zip(new.lasting_containers());
        let find_pod_changes = |old, new| {
            find_changes(EffectiveResources::without_pod_limits(old), EffectiveResources::without_pod_limits(new))
                .map_err(|error| error.under("request.object.spec"))
        };
        let find_container_changes =
            |old, new| find_changes(old, new).map_err(|error| error.under("request.object.spec.containers[]"));
        let mut is_edited = !find_pod_changes(self.spec.resources, new.spec.resources)?.is_empty();
        for (before, after) in containers() {
            is_edited |= !find_container_changes(
                EffectiveResources::without_pod_limits(before.resources),
                EffectiveResources::without_pod_limits(after.resources),
            )?
            .is_empty();
        }
        if !is_edited {
            return Ok(None);
        }
        let running_pod = self.status.resources.or(self.spec.resources);
        let pod_differs =
            new.spec.resources.is_some() && !find_pod_changes(running_pod, new.spec.resources)?.is_empty();
        let (mut restarts, mut differs) = (false, pod_differs);
        for (before, after) in containers() {
            let reported: Option<&RawValue> = self.container_status(&before.name).and_then(|status| status.resources);
            let running = EffectiveResources { container: reported.or(before.resources), pod: running_pod };
            let changed = find_container_changes(running, new.desired_resources(after))?;
            restarts |= after.restarts_for_any(&changed);
            differs |= !changed.is_empty();
        }
        Ok(differs.then_some(Resize { restarts, is_waiting: false }))
    }

    fn desired_resources<'p>(&'p self, container: &Container<'p>) -> EffectiveResources<'p> {
        EffectiveResources { container: container.resources, pod: self.spec.resources }
    }

    /// An edit that the kubelet has yet to see may be one.
    pub(super) fn announces_resize(&self) -> bool {
        self.kubelet_is_behind() || self.resize_state().is_some_and(|state| state != ResizeState::Infeasible)
    }

    fn resize_state(&self) -> Option<ResizeState> {
        let conditions = &self.status.conditions;
        let pending = conditions.reason_if_true("PodResizePending").or(self.status.resize.as_deref());
        match (conditions.reason_if_true("PodResizeInProgress"), pending) {
            (Some("Error"), _) | (None, Some("Deferred")) => Some(ResizeState::Waiting),
            (None, Some("Infeasible")) => Some(ResizeState::Infeasible),
            (None, None | Some("")) => None,
            _ => Some(ResizeState::InProgress),
        }
    }
}
