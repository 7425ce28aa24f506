//! The one function that admits a request. Its steps are those of the proof in `docs/turns.md`.

use super::cache_check::{ReadPlan, count_unseen_disruptions};
use super::checks::Check;
use super::evictions::{count_retried_evictions, is_rationed_slot, may_race_evictions};
use super::observations::{Reads, Refresh, Snapshot, Timed};
use super::ranking::{Doubts, SnapshotPair};
use super::slot::Slot;
use crate::model::evictions::EvictionSlots;
use crate::model::group::{Group, Rollout};
use crate::model::id::Id;
use crate::model::node::MarkKind;
use crate::model::time::Millis;

#[derive(Clone, Copy)]
pub struct Observations<'a> {
    /// The opening snapshot.
    pub before: &'a Timed<Snapshot>,
    /// The closing snapshot.
    pub after: &'a Timed<Snapshot>,
    pub reads: &'a Reads,
    /// `None` if the request has made no cache check, and so can pass only as a rationed eviction.
    pub read_plan: Option<&'a ReadPlan>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RetryReason {
    OtherTimetable,
    /// A read started or ended outside its part of the slot, or is missing.
    Timing,
    /// The slot is not the target's.
    Outranked,
    /// The PDB's status does not yet count every unhealthy member.
    PdbStatusBehind,
    RetriedEvictions,
    CacheBehind,
}

/// `read_clock` is called last, so that the time of this function counts toward the deadline.
pub fn check_admission(
    slot: Slot,
    target: Id,
    observations: Observations,
    read_clock: impl FnOnce() -> Millis,
) -> Result<(), RetryReason> {
    let Observations { before, after, .. } = observations;
    // Step 1: all replicas that admit anything use one timetable. An older server never comes back.
    if before.value.blocking_server().is_some() {
        return Err(RetryReason::OtherTimetable);
    }
    // Step 2: the closing snapshot shows every answer of earlier slots, and allows the disruption.
    require(Check::Visibility, after.started >= slot.window(), RetryReason::Timing)?;
    let deadline = after.value.deadline(slot).filter(|_| Group::tightest(&after.value.groups, target).is_none());
    let deadline = deadline.ok_or(RetryReason::Outranked)?;
    for group in after.value.constrained_groups() {
        // Step 3: in its slots, a PDB's lock keeps evictions within the budget.
        let mut opening_groups = before.value.groups.iter().filter(|_| before.ended < slot.start());
        let is_rationed = is_rationed_slot(slot, opening_groups.find(|old| old.key == group.key), group);
        let has_fresh_budgets = after.value.refresh != Refresh::Members;
        match (group.evictions.slots, observations.read_plan.filter(|_| has_fresh_budgets)) {
            // While the members stay the same, an earlier PDB status has no reason to exceed the count.
            (EvictionSlots::Open, _) if !has_fresh_budgets && !after.value.has_members_of(&before.value) => {
                return Err(RetryReason::PdbStatusBehind);
            }
            (EvictionSlots::Open, _) if is_rationed => {}
            (_, Some(plan)) if plan.slot == slot => check_rank(slot, target, group, observations, plan)?,
            (EvictionSlots::AwaitingStatus, _) => return Err(RetryReason::PdbStatusBehind),
            _ => return Err(RetryReason::Outranked),
        }
    }
    // Step 9: the answer is given within the slot.
    require(Check::Deadline, read_clock() < deadline, RetryReason::Timing)
}

fn check_rank(
    slot: Slot,
    target: Id,
    group: &Group,
    observations: Observations,
    plan: &ReadPlan,
) -> Result<(), RetryReason> {
    let Observations { before, after, reads, .. } = observations;
    // Step 4: the opening reads end before the slot, and are recent enough to show every claim and ring member.
    let is_timely = |kind| {
        reads
            .marked_nodes(kind)
            .is_none_or(|list| list.started >= slot.node_list_start(kind) && list.ended < slot.start())
    };
    let has_opened = before.started >= slot.opening_start() && before.ended < slot.start();
    require(
        Check::OpeningReads,
        has_opened && is_timely(MarkKind::Cordon) && is_timely(MarkKind::Taint),
        RetryReason::Timing,
    )?;
    // Step 5: only stable peers count.
    let pair = SnapshotPair::new(before, group, target, reads).ok_or(RetryReason::Outranked)?;
    // Step 6: uncached reads confirm the cache, and a peer that they don't confirm does not count.
    require(Check::CacheContradiction, !plan.is_contradicted(&after.value, reads), RetryReason::CacheBehind)?;
    let was_read_since = |id, due: Millis| Check::UnverifiedPeers.passes(reads.find_read_since(id, due).is_some());
    let is_unchanged = |rollout: &Rollout| {
        let stored = reads.find_read_since(rollout.owner.id(), slot.window()).copied().flatten();
        stored.is_some_and(|stored| stored.generation == rollout.generation)
    };
    let doubts = Doubts {
        unverified_pods: plan.find_unverified_pods(&pair, was_read_since).ok_or(RetryReason::Timing)?,
        is_node_unverified: reads.node.is_none_or(|node| node.last_read_started < slot.window()),
        are_owners_unverified: !pair.before.rollouts.iter().all(is_unchanged),
    };
    // Step 7: no eviction passes beside the request without being counted.
    if may_race_evictions(slot, &pair) {
        return Err(RetryReason::Outranked);
    }
    let retried_count = count_retried_evictions(slot, &pair, reads, reads.get_last_pdb_write(after));
    // Step 8: enough of the remaining peers rank behind the target.
    if pair.admits(slot, &doubts, retried_count.saturating_add(count_unseen_disruptions(&pair))) {
        return Ok(());
    }
    // The rest only names the cause.
    Err(match (pair.admits(slot, &doubts, retried_count), pair.admits(slot, &doubts, 0)) {
        (true, _) => RetryReason::CacheBehind,
        (_, true) => RetryReason::RetriedEvictions,
        _ if pair.admits(slot, &Doubts { unverified_pods: [].into(), ..doubts }, 0) => RetryReason::Timing,
        _ => RetryReason::Outranked,
    })
}

fn require(check: Check, condition: bool, reason: RetryReason) -> Result<(), RetryReason> {
    if check.passes(condition) { Ok(()) } else { Err(reason) }
}
