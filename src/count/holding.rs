//! Whom a budget holds.
//!
//! A person can read a refusal and override it. A machine can only retry, so it is held only where
//! waiting can help.

use crate::model::budget::{Budget, Disruption, Source};
use crate::model::facts::{RequestFacts, Role};
use crate::model::finding::Waiver;
use crate::model::kinds::BuiltIn;
use crate::model::pod::PodFacts;
use crate::model::workload::{Lineage, Replacing, Sizeless};

/// People write a PodDisruptionBudget for evictions, and much software counts on a delete or an
/// update going past it. The other sources were written for those too.
pub fn was_written_for_evictions(budget: &Budget, disruption: Disruption) -> bool {
    budget.source == Source::Native && disruption != Disruption::Evict
}

/// The requester's role, if this budget recognises it.
fn role(budget: &Budget, request: &RequestFacts) -> Option<Role> {
    let counts = |role: &Role| *role == Role::Controller || was_written_for_evictions(budget, request.disruption);
    request.requester.role.filter(counts)
}

/// A reason to pass that does not depend on the other pods.
pub fn waiver(budget: &Budget, target: &PodFacts, request: &RequestFacts) -> Option<Waiver> {
    let lineage = request.lineage.as_ref();
    if lineage.is_some_and(Lineage::is_being_deleted) {
        return Some(Waiver::Teardown);
    }
    // Storage and database operators close a budget, then delete pods themselves. One that also has a
    // role in the workload is subject to `applyToRollouts`.
    if budget.source == Source::Native && request.requester.controls_budget && role(budget, request).is_none() {
        return Some(Waiver::Controller);
    }
    if budget.source == Source::Native && request.requester.writes_pod_status {
        return Some(Waiver::WritesPodStatus);
    }
    // After a container's restart, every pod of the failed unit may be Ready.
    if request.requester.restarts_unit {
        return Some(Waiver::Controller);
    }
    let (role, lineage) = role(budget, request).zip(lineage)?;
    let is_held = budget.holds_rollouts && (role == Role::Operator || will_be_replaced(target, lineage, request));
    (!is_held).then_some(Waiver::Controller)
}

/// A reason to pass if the budget leaves no room even with all of `size` available.
pub fn waiver_if_closed(budget: &Budget, request: &RequestFacts, size: usize, is_a_count: bool) -> Option<Waiver> {
    if !budget.limit.is_closed_at(size) {
        return None;
    }
    if role(budget, request).is_some() {
        let may_have_room = is_a_count && !budget.limit.is_always_closed();
        return Some(if may_have_room { Waiver::SizeIsACount } else { Waiver::Controller });
    }
    if !request.requester.is_machine || !was_written_for_evictions(budget, request.disruption) {
        return None;
    }
    match budget.operator() {
        None => Some(Waiver::NeverOpens),
        // An operator's lock: it opens when the operator has finished.
        Some(_) => request.requester.has_every_right.then_some(Waiver::EveryRight),
    }
}

/// Waiting would not bring a size, and the pod's controller may be scaling down.
pub fn passes_without_size(budget: &Budget, request: &RequestFacts) -> bool {
    role(budget, request).is_some()
}

/// False for a scale-down, `Recreate`, and a DaemonSet leaving a node.
fn will_be_replaced(pod: &PodFacts, lineage: &Lineage, request: &RequestFacts) -> bool {
    let (direct, top) = match (&lineage.direct, &lineage.top) {
        _ if request.disruption != Disruption::Delete => return true,
        (Ok(direct), Ok(top)) => (direct, top),
        (Err(Sizeless::Gone), _) => return false,
        (Ok(set), Err(_)) => return set.size > 0,
        _ => return true,
    };
    if top.placement.is_some() {
        return !request.leaves_node;
    }
    // With `Recreate`, no pod is created until all the old ones have gone.
    let recreates = top.strategy.replacing == Replacing::AllAtOnce && &*top.reference.kind == "StatefulSet";
    if top.size == 0 || recreates {
        return false;
    }
    let outdated = top.has_outgrown(pod);
    match top.reference.built_in() {
        Some(BuiltIn::Deployment) => {
            let numbers = direct.revision_number.as_ref().zip(top.revision_number.as_ref());
            top.strategy.replacing == Replacing::Rolling && numbers.map_or(top.rolling, |(own, newest)| own != newest)
        }
        Some(BuiltIn::StatefulSet) => pod.ordinal().is_some_and(|ordinal| top.ordinals().contains(&ordinal)),
        Some(_) => false,
        // An abort moves pods back to an older revision. Only a scale-down leaves one ReplicaSet with them all.
        None if direct.is(BuiltIn::ReplicaSet) => direct.size < top.size || outdated.unwrap_or(top.rolling),
        None => outdated == Some(true) || top.present.is_none_or(|present| present <= top.size),
    }
}
