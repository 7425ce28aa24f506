//! The overshoots that `docs/guarantee.md` lists, and how often each may occur.

use disruption_guard::Millis;

use super::group::Group;
use crate::model::{Pass, World};
use crate::plan::PROPAGATION;
use crate::report::Sign;

/// Each excuse, and its maximum count in 100,000 random schedules.
pub const CAPS: [(Sign, usize); 5] = [
    (Sign::FailureUnseen, 1000),
    (Sign::EvictionMisled, 20),
    (Sign::StaleEviction, 50),
    (Sign::StaleOrder, 60),
    (Sign::StaleQueue, 10),
];

/// For an overshoot at the write of `pass`. It needs an overlapping admission that read a faulty watch.
pub fn find_for_group(world: &World, group: &Group, pass: Pass) -> Option<Sign> {
    let mut overlapping =
        group.charges.iter().enumerate().filter(|(_, (_, at))| *at >= pass.answered - 2 * PROPAGATION);
    overlapping.find_map(|(index, (own, _))| {
        let others = || group.charges.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, other)| other);
        let hidden = || others().filter(|(_, at)| own.stale.pods.is_some_and(|since| *at > since));
        // A rationed eviction makes no uncached reads, and the PDB's lock sees only other evictions at once.
        let is_rationed = own.is_eviction && !own.was_ranked && group.is_native;
        let hides_edit = || own.stale.pods.is_some_and(|since| hides_pending_restart(world, group, since));
        if is_rationed && (hidden().any(|(other, _)| !other.is_eviction) || hides_edit()) {
            return Some(Sign::StaleEviction);
        }
        // The uncached reads must show every disruption from before the request. They must also show a later
        // one, unless the replicas ranked differently or the reads were a sample.
        let has_other_ring =
            group.size > group.floor + 1 && hidden().any(|(_, at)| (own.arrived..=own.answered).contains(at));
        let may_differ = has_other_ring
            || hidden().any(|(other, _)| other.is_rollout)
            || own.stale.cordoned_nodes.is_some_and(|since| world.nodes.changed_since(since))
            || own.stale.pods.is_some_and(|since| hides_claim_or_new_pod(world, group, since));
        (may_differ && others().any(|(_, at)| *at >= own.arrived)).then_some(Sign::StaleOrder)
    })
}

/// The lock counts a pod that is Ready and awaits a restart, and the list did not show that it does.
fn hides_pending_restart(world: &World, group: &Group, since: Millis) -> bool {
    let listed = world.pods.as_of(since);
    let was_listed_so = |id| listed.iter().any(|old| old.id == id && old.is_healthy() && old.awaits_restart());
    let pods = world.pods.current();
    pods.iter().any(|pod| group.has(pod) && pod.is_healthy() && pod.awaits_restart() && !was_listed_so(pod.id))
}

fn hides_claim_or_new_pod(world: &World, group: &Group, since: Millis) -> bool {
    let hidden_pods = world.pods.list_writes_since(since);
    hidden_pods.iter().any(|pod| group.has(pod) && (pod.next || pod.evicted || pod.created > since))
        || world.pods.as_of(since).iter().any(|pod| group.has(pod) && pod.next && !world.pods.get(pod.id).next)
}

/// A faulty watch showed one node's mark, and hid a later one that has the same timestamp or an earlier one.
/// `excess_count` nodes are out beyond the limit.
pub fn find_for_queue(drains: &[&(usize, Millis, Pass)], excess_count: usize) -> Option<Sign> {
    // A taint's date is rounded up, and a cordon's is that of its echo.
    const DATE_ERROR: Millis = 2000;
    let hides_other_mark = |(_, marked, pass): &&&(usize, Millis, Pass)| {
        let is_hidden = |at: Millis| pass.stale.pool.is_some_and(|since| *marked <= since && since < at);
        drains.iter().any(|(_, at, _)| is_hidden(*at) && *at < marked + DATE_ERROR)
    };
    (drains.iter().filter(hides_other_mark).count() >= excess_count).then_some(Sign::StaleQueue)
}
