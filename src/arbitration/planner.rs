//! Predicts which slot will admit a request if nothing changes, and which settings would if none does.

use std::collections::BTreeSet;

use super::cache_check::ReadPlan;
use super::evictions::{count_retried_evictions, may_race_evictions};
use super::observations::{Reads, Snapshot, Timed};
use super::ranking::{Doubts, SnapshotPair};
use super::ring::MAX_BLOCKS;
use super::slot::{CYCLE, Slot};
use crate::model::finding::DenyReason;
use crate::model::id::Id;
use crate::model::time::{MAX_WAIT_LIMIT, Millis, SECOND, Timing};

/// How long the lookups of this request take.
#[derive(Debug, Clone, Copy, Default)]
pub struct Latency {
    /// One uncached read.
    pub read: Millis,
    /// A snapshot that refreshes no owner.
    pub list: Millis,
}

pub struct Forecast<'a> {
    pub pairs: Vec<SnapshotPair<'a>>,
    snapshot: &'a Timed<Snapshot>,
    reads: &'a Reads,
}

impl<'a> Forecast<'a> {
    /// `None` if no rank could admit `target`.
    pub fn new(snapshot: &'a Timed<Snapshot>, target: Id, reads: &'a Reads) -> Option<Self> {
        let pairs = snapshot.value.constrained_groups().map(|group| SnapshotPair::new(snapshot, group, target, reads));
        Some(Self { pairs: pairs.collect::<Option<_>>()?, snapshot, reads })
    }

    /// The time that the cache check needs before the window.
    pub fn get_lead_time(&self, latency: Latency) -> Millis {
        self.pairs.iter().map(ReadPlan::count_reads).sum::<usize>() as Millis * latency.read
    }

    /// The first of `slots` that admits the target by rank, if the reads take `lead` before its window and `latency` in it.
    pub fn find_slot(
        &self,
        slots: impl Iterator<Item = Slot>,
        now: Millis,
        lead: Latency,
        latency: Latency,
    ) -> Option<Slot> {
        let (earliest_window, last_pdb_write) =
            (now + self.get_lead_time(lead), self.reads.get_last_pdb_write(self.snapshot));
        let admits = |slot: Slot, doubts: &Doubts| {
            self.pairs.iter().all(|pair| {
                !may_race_evictions(slot, pair)
                    && pair.admits(slot, doubts, count_retried_evictions(slot, pair, self.reads, last_pdb_write))
            })
        };
        let mut reachable = slots.filter(|slot| slot.start() > now && slot.window() > earliest_window);
        reachable.find(|slot| {
            admits(*slot, &Doubts::default())
                && self.predict_doubts(*slot, latency).is_some_and(|it| admits(*slot, &it))
        })
    }

    /// What remains in doubt after the reads that fit in the window. `None` if a required one does not fit.
    fn predict_doubts(&self, slot: Slot, latency: Latency) -> Option<Doubts> {
        let mut plan = ReadPlan::new(slot, slot.start());
        plan.update(&self.pairs);
        // One slow list says little about the next, so it costs at most half of the window.
        let window = self.snapshot.value.read_deadline(slot)? - slot.window();
        let capacity = (window - latency.list.min(window / 2) - 1) / latency.read.max(1);
        let reads_node = self.reads.find_listed_mark(slot).is_some_and(|mark| Some(mark.kind) == slot.mark_kind());
        let capacity = usize::try_from(capacity - Millis::from(reads_node)).ok()?;
        let in_window = plan.list_reads().into_iter().filter(|read| read.due >= slot.window() && !read.is_optional);
        let omitted: BTreeSet<Id> = in_window.skip(capacity).map(|read| read.name.id()).collect();
        let mut rollouts = self.pairs.iter().flat_map(|pair| &pair.before.rollouts);
        Some(Doubts {
            unverified_pods: plan
                .find_unverified_pods(self.pairs.first()?, |id, due| due < slot.window() || !omitted.contains(&id))?,
            is_node_unverified: false,
            are_owners_unverified: rollouts.any(|rollout| omitted.contains(&rollout.owner.id())),
        })
    }

    /// For a request that no slot within `maxWait` admits.
    pub fn explain_wait(&self, timing: Timing, latency: Latency) -> DenyReason {
        let (for_next, for_ring) = self.get_max_waits(timing.propagation_delay, latency);
        let is_longer = |wait: &Millis| *wait > timing.max_wait;
        DenyReason::NotItsTurn {
            max_wait_for_next: Some(for_next).filter(is_longer),
            max_wait: for_ring.filter(is_longer),
        }
    }

    /// The window that a request needs. Some slots of the ring take two uncached reads, and a claim takes one.
    pub fn get_window_time(&self, latency: Latency) -> Millis {
        let is_bounded = self.pairs.iter().all(|pair| count_ring_steps(pair).is_some());
        latency.list + latency.read * if is_bounded { 2 } else { 1 }
    }

    /// Settings whose window fits the snapshot and two uncached reads, with a margin.
    pub fn advise_timing(&self, current: Timing, latency: Latency) -> Timing {
        let delay = ((latency.list + 2 * latency.read) * 9 / 4).max(current.propagation_delay * 2) / 50 * 50 + 50;
        let (for_next, for_ring) = self.get_max_waits(delay, latency);
        Timing { propagation_delay: delay, max_wait: for_ring.unwrap_or(for_next).max(current.max_wait) }
    }

    /// The `maxWait` that suffices with the `next` annotation, and the one that does without, if any does.
    fn get_max_waits(&self, delay: Millis, latency: Latency) -> (Millis, Option<Millis>) {
        let lead_time = self.get_lead_time(latency) * 5 / 4 + SECOND / 2;
        let step_count = self.pairs.iter().map(count_ring_steps).try_fold(0, |most, count| Some(count?.max(most)));
        // A step takes 32 / 23 slots on average.
        let for_ring = step_count.map(|count| lead_time + count * delay * 21 / 10);
        ((lead_time + (CYCLE + 2) * delay * 3 / 2).min(MAX_WAIT_LIMIT), for_ring.filter(|wait| *wait <= MAX_WAIT_LIMIT))
    }
}

/// The most steps until the ring admits a given member. `None` if its rank within a block matters too.
fn count_ring_steps(pair: &SnapshotPair) -> Option<Millis> {
    let (member_count, allowed_count) = (pair.after.members.len(), pair.surplus + 1);
    // The stride leaves no gap wider than about 2.5 times the mean.
    let step_count = member_count.min(MAX_BLOCKS).min((5 * member_count).div_ceil(2 * allowed_count));
    (member_count <= MAX_BLOCKS * allowed_count).then_some(step_count as Millis + 2)
}
