//! Which objects to read uncached, and what those reads prove about the cache.
//!
//! Kubewarden has no uncached list. One would replace this file.

use std::collections::{BTreeMap, BTreeSet};

use super::observations::{ObjectName, Reads, Snapshot};
use super::ranking::{Doubts, SnapshotPair};
use super::slot::{Slot, SlotKind};
use crate::model::id::Id;
use crate::model::member::Member;
use crate::model::time::Millis;

/// Up to this many peer pods are all read. Of a larger group, a sample of at most this size is.
const MAX_SAMPLE_SIZE: usize = 128;

/// A sample is sized to contain this many of the pods that would exhaust the budget. It then misses all
/// of them once in 3,000 times.
const EXPECTED_SAMPLE_HITS: usize = 8;

/// Maximum number of pods that are read for each past slot. If it had more candidates, two reads stand for all.
const MAX_READS_PER_SLOT: usize = 4;

#[derive(Debug, Clone)]
pub struct PlannedRead {
    pub name: ObjectName,
    /// An earlier read does not prove what this one is for.
    pub due: Millis,
    pub is_optional: bool,
}

/// The pods that an earlier slot may have admitted, and from when a read would show that.
#[derive(Debug, Clone)]
struct PastSlot {
    visible_at: Millis,
    candidates: Vec<Id>,
}

/// The uncached reads for one slot. Reads that started before `since` don't count.
#[derive(Debug, Clone)]
pub struct ReadPlan {
    pub slot: Slot,
    pub since: Millis,
    /// Without one of these reads there is no admission. The values are their due times.
    required: BTreeMap<Id, (ObjectName, Millis)>,
    /// Without one of these, something is in doubt. They are in order of priority.
    recent: Vec<PlannedRead>,
    past_slots: Vec<PastSlot>,
}

impl ReadPlan {
    pub fn new(slot: Slot, since: Millis) -> Self {
        Self { slot, since, required: BTreeMap::new(), recent: Vec::new(), past_slots: Vec::new() }
    }

    /// An estimate of the number of reads before the window.
    pub fn count_reads(pair: &SnapshotPair) -> usize {
        get_sample_size(pair).min(2 * MAX_SAMPLE_SIZE)
    }

    /// Where the sample is too small, requires the first candidates of as many past slots as it has pods.
    /// By default that is 19 s, which is longer than a burst of requests.
    pub fn add_history(&mut self, pairs: &[SnapshotPair]) {
        for pair in pairs.iter().filter(|pair| get_sample_size(pair) > MAX_SAMPLE_SIZE) {
            let (kind, has_claim) = (self.slot.kind(), pair.has_claim(self.slot, &Doubts::default()));
            let current = self.slot;
            let slots = (1..=MAX_SAMPLE_SIZE as i64).map(|age| current.plus(-age));
            // The other requests of a drain have the same claim.
            for slot in slots.filter(|slot| !has_claim || slot.kind() == kind) {
                let pods = list_peer_pods(pair, pair.list_candidates(slot));
                pods.take(MAX_READS_PER_SLOT / 2).for_each(|pod| self.require(get_name(pod), self.since));
            }
        }
    }

    /// Plans for the groups as a new snapshot shows them. Reads that were required stay so.
    pub fn update(&mut self, pairs: &[SnapshotPair]) {
        (self.recent, self.past_slots) = Default::default();
        pairs.iter().for_each(|pair| self.add_group(pair));
    }

    fn add_group(&mut self, pair: &SnapshotPair) {
        let (slot, since) = (self.slot, self.since);
        let mut pods: Vec<_> = list_peer_pods(pair, &pair.after.members).collect();
        // The same order for every request, so that one sampled pod that has gone stops them all.
        pods.sort_by_cached_key(|pod| pod.id.shuffled(-1));
        let sample = pods.iter().take(get_sample_size(pair).min(MAX_SAMPLE_SIZE));
        sample.for_each(|pod| self.require(get_name(pod), since));
        if pair.needs_owners(slot) && !pair.has_claim(slot, &Doubts::default()) {
            let owners = pair.before.rollouts.iter().map(|rollout| ObjectName::Owner(rollout.owner.clone()));
            self.recent.extend(owners.map(|name| PlannedRead { name, due: slot.window(), is_optional: false }));
        }
        let concurrent: BTreeSet<Id> = list_peer_pods(pair, pair.list_candidates(slot)).map(|pod| pod.id).collect();
        let past_slots = (1..).map(|age| slot.plus(-age));
        let past_slots = past_slots.filter_map(|past| Some((past, past.end_for(pair.after.listed)? + slot.delay)));
        for (past, visible_at) in past_slots.take_while(|(_, visible_at)| *visible_at > since) {
            // Rationed evictions follow no order, but each of them writes the PDB.
            let pdbs = pair.after.evictions.pdbs.iter().filter(|_| past.kind() == SlotKind::Eviction);
            pdbs.take(MAX_READS_PER_SLOT).for_each(|pdb| self.require(ObjectName::Pdb(pdb.name.clone()), visible_at));

            let mut candidates: Vec<_> = list_peer_pods(pair, pair.list_candidates(past)).collect();
            // Each request reads its own choice, and last those that this slot may be admitting meanwhile.
            candidates.sort_by_cached_key(|pod| (concurrent.contains(&pod.id), pod.id.and_id(pair.target.id)));
            let is_sampled = candidates.len() > MAX_READS_PER_SLOT;
            for (index, pod) in candidates.iter().take(MAX_READS_PER_SLOT).enumerate() {
                let due = if is_sampled && index == 1 { get_early_due(slot, visible_at) } else { visible_at };
                self.recent.push(PlannedRead { name: get_name(pod), due, is_optional: is_sampled && index > 1 });
            }
            self.past_slots.push(PastSlot { visible_at, candidates: candidates.iter().map(|pod| pod.id).collect() });
        }
        // In a small group, these also show an admission by a claim that the cache lacks.
        let others = pods.iter().filter(|pod| pods.len() <= MAX_READS_PER_SLOT && !concurrent.contains(&pod.id));
        self.recent.extend(others.map(|pod| PlannedRead {
            name: get_name(pod),
            due: slot.window(),
            is_optional: true,
        }));
    }

    fn require(&mut self, name: ObjectName, due: Millis) {
        let (_, latest) = self.required.entry(name.id()).or_insert((name, due));
        *latest = due.max(*latest);
    }

    /// All reads, by due time and then by priority. Each object is read once, unless time is short.
    pub fn list_reads(&self) -> Vec<PlannedRead> {
        let in_good_time = self.recent.iter().filter(|read| read.due < self.slot.start() - self.slot.delay);
        let deferred: BTreeSet<Id> = in_good_time.map(|read| read.name.id()).collect();
        let required = self.required.iter().filter(|(id, _)| !deferred.contains(id));
        let required =
            required.map(|(_, (name, due))| PlannedRead { name: name.clone(), due: *due, is_optional: false });
        let recent = self.recent.iter().map(|read| PlannedRead {
            is_optional: read.is_optional && !deferred.contains(&read.name.id()),
            ..read.clone()
        });
        let mut reads: Vec<_> = required.chain(recent).collect();
        reads.sort_by_key(|read| (read.due, read.is_optional));
        reads
    }

    /// `was_read_since` says whether a read of an object started at an instant or later. `None` if a
    /// required read is missing.
    pub fn find_unverified_pods(
        &self,
        pair: &SnapshotPair,
        was_read_since: impl Fn(Id, Millis) -> bool,
    ) -> Option<BTreeSet<Id>> {
        let list_unread = |past: &PastSlot| {
            let count_reads = |due| past.candidates.iter().filter(|id| was_read_since(**id, due)).count();
            let is_sampled = past.candidates.len() > MAX_READS_PER_SLOT
                && count_reads(past.visible_at) >= 1
                && count_reads(get_early_due(self.slot, past.visible_at)) >= 2;
            let unread = past.candidates.iter().filter(|id| !is_sampled && !was_read_since(**id, past.visible_at));
            unread.copied().collect::<Vec<_>>()
        };
        let is_complete = self.required.iter().all(|(id, (_, due))| was_read_since(*id, *due));
        let are_all_read = count_peer_pods(pair) <= MAX_SAMPLE_SIZE;
        let peers = list_peer_pods(pair, pair.stable_peers()).map(|pod| pod.id);
        let unread_peers = peers.filter(|id| are_all_read && !was_read_since(*id, self.since));
        is_complete.then(|| self.past_slots.iter().flat_map(list_unread).chain(unread_peers).collect())
    }

    /// Whether the API server has shown something newer than the closing snapshot. That the cached version
    /// has moved since the opening snapshot proves nothing: a lagging watch replays the past.
    pub fn is_contradicted(&self, after: &Snapshot, reads: &Reads) -> bool {
        let pods = after.groups.iter().flat_map(|group| &group.members).flat_map(Member::pods);
        let pods = pods.filter(|pod| !pod.is_terminating()).map(|pod| (pod.id, pod.version));
        let pdbs = after.pdbs().map(|pdb| (ObjectName::Pdb(pdb.name.clone()).id(), pdb.version));
        let has_outdated_object = pods.chain(pdbs).any(|(id, cached)| {
            reads
                .find_read_since(id, self.since)
                .is_some_and(|stored| stored.is_none_or(|it| !cached.includes(it.version)))
        });
        // A list that lacks the target's own node may lack its peers' too.
        let lacks_node = reads
            .find_listed_mark(self.slot)
            .is_some_and(|mark| reads.marked_nodes(mark.kind).is_some_and(|nodes| !nodes.value.contains(&mark.node)));
        has_outdated_object || lacks_node
    }
}

/// In a group that is only sampled, the number of members that their owners count as unready and the cache does not.
pub fn count_unseen_disruptions(pair: &SnapshotPair) -> usize {
    // A pod that has just gone or come back shows in only one of the snapshots.
    if count_peer_pods(pair) > MAX_SAMPLE_SIZE { pair.before.unseen.min(pair.after.unseen) } else { 0 }
}

/// It exceeds `MAX_SAMPLE_SIZE` where that many reads are too few.
fn get_sample_size(pair: &SnapshotPair) -> usize {
    let pod_count = count_peer_pods(pair);
    if pod_count <= MAX_SAMPLE_SIZE { pod_count } else { (EXPECTED_SAMPLE_HITS * pod_count).div_ceil(pair.surplus + 1) }
}

/// One of a sample's two reads may come just before the window, where a distant API server has time for only one.
fn get_early_due(slot: Slot, visible_at: Millis) -> Millis {
    visible_at - slot.delay / 2
}

fn count_peer_pods(pair: &SnapshotPair) -> usize {
    list_peer_pods(pair, &pair.after.members).count()
}

fn list_peer_pods<'m, M: IntoIterator<Item = &'m Member>>(
    pair: &SnapshotPair,
    members: M,
) -> impl Iterator<Item = &'m Member> + use<'m, M> {
    let target = pair.target.id;
    members
        .into_iter()
        .filter(move |member| member.id != target)
        .flat_map(Member::pods)
        .filter(|pod| !pod.is_terminating())
}

fn get_name(pod: &Member) -> ObjectName {
    ObjectName::Member(pod.name.clone())
}
