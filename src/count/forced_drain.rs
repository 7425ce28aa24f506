//! Forced drains: tools delete the pods that they have failed to evict.

use super::census::{Census, Entry};
use crate::model::budget::Budget;
use crate::model::facts::Facts;
use crate::model::group::Missing;
use crate::model::pod::{Life, PodFacts, Reason};
use crate::model::time::{Millis, SECOND};

/// A member that has been unhealthy for longer than this is not expected to recover by itself.
const RECOVERY_TIMEOUT: Millis = 300 * SECOND;

/// Whether software is deleting a pod from a draining node, and waiting would not help it past `budget`.
pub fn may_force(budget: &Budget, census: &Census, missing: &[Missing], facts: &Facts) -> bool {
    let Some(status) = budget.native_status.as_ref().filter(|_| facts.request.requester.drains_node) else {
        return false;
    };
    let is_recent = |instant: Millis| facts.now < instant.saturating_add(RECOVERY_TIMEOUT);
    // A member that has finished, or is already gone, is not in the census.
    let is_member = |pod: &&PodFacts| budget.selector().is_some_and(|selector| selector.matches(&pod.labels));
    let mut terminations = facts.pods.iter().filter(is_member).filter_map(|pod| pod.terminating_since);
    let has_just_lost_member = !missing.is_empty() && (status.allowed > 0 || is_recent(status.condition_changed));
    !has_just_lost_member
        && !terminations.any(is_recent)
        && !census.others().any(|entry| is_recovering(entry, is_recent))
}

fn is_recovering(Entry { pod, member, .. }: &Entry, is_recent: impl Fn(Millis) -> bool) -> bool {
    match (pod.life, member.availability.reason()) {
        (Life::NotReady, _) => !pod.is_unschedulable && is_recent(pod.since.max(pod.created)),
        (Life::Terminating | Life::Finished, _) | (Life::Ready, None | Some(Reason::OwnerDeleted)) => false,
        // It is restarting, warming up, or about to terminate.
        (Life::Ready, Some(_)) => !member.availability.lingers(),
    }
}
