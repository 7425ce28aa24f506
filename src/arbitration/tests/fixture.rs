//! Observations that meet every precondition of the proof, and ways to change them.

use std::collections::BTreeSet;

use super::super::cache_check::ReadPlan;
use super::super::observations::{NodeObservation, ObjectName, Reads, Snapshot, Timed};
use super::super::ranking::SnapshotPair;
use super::super::safety::{Observations, RetryReason, check_admission};
use super::super::slot::{Slot, SlotKind};
use crate::model::budget::Source;
use crate::model::evictions::{EvictionSlots, Evictions, PdbVersion, RetriedEvictions};
use crate::model::group::{Group, GroupKey, Rollout};
use crate::model::id::{Id, ResourceVersion, StoredObject};
use crate::model::member::Member;
use crate::model::pod::{Availability, Reason};
use crate::model::reference::Reference;
use crate::model::time::Millis;

pub const DELAY: Millis = 100;
const POD_COUNT: usize = 6;

/// Observations that meet every precondition, of a healthy group that allows one disruption.
#[derive(Clone)]
pub struct Fixture {
    pub slot: Slot,
    pub target: Id,
    /// The pod that the previous slot would have admitted.
    pub previous: Id,
    pub before: Timed<Snapshot>,
    pub after: Timed<Snapshot>,
    pub reads: Reads,
    pub now: Millis,
}

pub fn parse_version(number: u32) -> ResourceVersion {
    ResourceVersion::parse(&number.to_string())
}

pub fn create_owner() -> Reference<'static> {
    Reference::to("apps/v1", "StatefulSet", "web")
}

pub fn get_pdb_id() -> Id {
    ObjectName::Pdb("web".to_owned()).id()
}

fn create_timed<T>(value: T, instant: Millis) -> Timed<T> {
    Timed { value, started: instant, ended: instant }
}

impl Fixture {
    /// In the slot with this index in the cycle. The target is first in the ring.
    pub fn new(index: i64, kind: SlotKind) -> Self {
        let any = Slot::containing(1_800_000_000_000, "shop", DELAY);
        let slot = any.plus(index - any.number % 160);
        assert_eq!(slot.kind(), kind);
        let members = (0..POD_COUNT).map(|index| {
            let name = format!("web-{index}");
            let id = Id::of(&name);
            Member { name, id, uid: id, node: id, version: parse_version(10), ..Member::default() }
        });
        let key = GroupKey { source: Source::Native, name: "web".to_owned(), part: None };
        let pdbs = vec![PdbVersion { name: "web".to_owned(), version: parse_version(10) }];
        let group = Group {
            evictions: Evictions {
                pdbs: pdbs.clone(),
                slots: EvictionSlots::Shut,
                retried: RetriedEvictions::Untraced,
                are_seen: false,
            },
            rollouts: vec![Rollout { owner: create_owner(), generation: 1, width: 0, domain: None }],
            ..Group::new(key, members.collect(), POD_COUNT, POD_COUNT - 1)
        };
        let stored = StoredObject { version: parse_version(10), generation: 1, last_write: None };
        let ids = group.members.iter().map(|member| member.id).chain([get_pdb_id(), create_owner().id()]);
        let reads = Reads {
            cordoned_nodes: create_timed(BTreeSet::new(), slot.start() - 1),
            uncached: ids.map(|id| (id, create_timed(Some(stored), slot.window()))).collect(),
            pdb_versions: create_timed(pdbs, slot.start() - 600),
            ..Reads::default()
        };
        let snapshot = Snapshot { groups: vec![group.clone()], ..Snapshot::default() };
        let (before, after) = (create_timed(snapshot.clone(), slot.start() - 1), create_timed(snapshot, slot.window()));
        let any_target = group.members.first().map(|member| member.id).unwrap_or_default();
        let pair = SnapshotPair::new(&before, &group, any_target, &reads);
        let [target, previous] = [slot, slot.plus(-1)].map(|slot| {
            pair.iter().flat_map(|pair| pair.list_candidates(slot)).next().map_or(any_target, |member| member.id)
        });
        Self { slot, target, previous, before, after, reads, now: slot.plus(1).start() - 1 }
    }

    pub fn check(&self) -> Result<(), RetryReason> {
        let Self { slot, target, before, after, reads, .. } = self;
        let pairs = before.value.groups.iter().filter_map(|group| SnapshotPair::new(before, group, *target, reads));
        let mut plan = ReadPlan::new(*slot, slot.start() - DELAY);
        plan.update(&pairs.collect::<Vec<_>>());
        check_admission(*slot, *target, Observations { before, after, reads, read_plan: Some(&plan) }, || self.now)
    }

    /// A pod that is first in neither this slot nor the previous one.
    pub fn find_peer(&self) -> Id {
        let ids = self.before.value.groups.iter().flat_map(|group| &group.members).map(|member| member.id);
        ids.filter(|id| ![self.target, self.previous].contains(id)).min().unwrap_or_default()
    }

    pub fn edit_groups(&mut self, edit: impl Fn(&mut Group)) {
        self.before.value.groups.iter_mut().chain(&mut self.after.value.groups).for_each(edit);
    }

    pub fn edit_before(&mut self, id: Id, edit: impl Fn(&mut Member)) {
        edit_member(&mut self.before, id, edit);
    }

    pub fn edit_after(&mut self, id: Id, edit: impl Fn(&mut Member)) {
        edit_member(&mut self.after, id, edit);
    }

    pub fn edit_both(&mut self, id: Id, edit: impl Fn(&mut Member) + Copy) {
        self.edit_before(id, edit);
        self.edit_after(id, edit);
    }

    pub fn edit_read(&mut self, id: Id, edit: impl Fn(&mut Timed<Option<StoredObject>>)) {
        self.reads.uncached.get_mut(&id).into_iter().for_each(edit);
    }

    pub fn edit_stored(&mut self, id: Id, edit: impl Fn(&mut StoredObject)) {
        self.edit_read(id, |read| read.value.iter_mut().for_each(&edit));
    }

    pub fn edit_node(&mut self, edit: impl Fn(&mut NodeObservation)) {
        self.reads.node.iter_mut().for_each(edit);
    }

    pub fn set_width(&mut self, width: usize) {
        self.edit_groups(|group| group.rollouts.iter_mut().for_each(|rollout| rollout.width = width));
    }

    /// Adds a terminating member that was evicted `age` before the slot.
    pub fn add_evicted_pod(&mut self, age: Millis) {
        let (availability, evicted_at) = (Availability::Down(Reason::Terminating), Some(self.slot.start() - age));
        self.edit_groups(|group| {
            group.members.push(Member { id: Id::of("evicted"), availability, evicted_at, ..Member::default() });
            group.members.sort_unstable_by_key(|member| member.id);
        });
    }
}

fn edit_member(snapshot: &mut Timed<Snapshot>, id: Id, edit: impl Fn(&mut Member)) {
    snapshot
        .value
        .groups
        .iter_mut()
        .flat_map(|group| &mut group.members)
        .filter(|member| member.id == id)
        .for_each(edit);
}
