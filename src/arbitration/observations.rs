//! What a request has read, each item with its start and end time.

use std::collections::{BTreeMap, BTreeSet};

use super::checks::Check;
use super::slot::Slot;
use crate::model::evictions::PdbVersion;
use crate::model::group::Group;
use crate::model::id::{Id, ResourceVersion, StoredObject};
use crate::model::node::MarkKind;
use crate::model::reference::Reference;
use crate::model::time::{Millis, STAMP_RESOLUTION};

#[derive(Debug, Clone, Default)]
pub struct Timed<T> {
    pub value: T,
    pub started: Millis,
    pub ended: Millis,
}

/// What a snapshot reads again. Each level includes those before it, and the rest is as in the previous snapshot.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Refresh {
    /// A namespace's PDBs can be a far longer list than one group.
    Members,
    #[default]
    Budgets,
    /// Each costs an uncached read. The policy server's pods are listed too.
    Owners,
}

/// Every budget that applies to the request, as the cache shows it.
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    pub groups: Vec<Group>,
    pub refresh: Refresh,
    pub older_server: Option<String>,
}

impl Snapshot {
    pub fn constrained_groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| !group.is_unconstrained())
    }

    pub fn blocking_server(&self) -> Option<&String> {
        self.older_server.as_ref().filter(|_| !Check::OneTimetable.passes(false))
    }

    /// No member has come, gone or been written since `earlier`.
    pub fn has_members_of(&self, earlier: &Self) -> bool {
        let [own, earlier] = [self, earlier].map(|snapshot| {
            let members = snapshot.groups.iter().flat_map(|group| &group.members);
            members.map(|member| (member.uid, member.version, member.availability))
        });
        own.eq(earlier)
    }

    pub fn pdbs(&self) -> impl Iterator<Item = &PdbVersion> {
        self.groups.iter().flat_map(|group| &group.evictions.pdbs)
    }

    /// When the reads should end, to leave time for the check.
    pub fn read_deadline(&self, slot: Slot) -> Option<Millis> {
        Some(self.deadline(slot)? - slot.delay / 20)
    }

    /// `None` if a group skips `slot`.
    pub fn deadline(&self, slot: Slot) -> Option<Millis> {
        self.groups.iter().try_fold(Millis::MAX, |end, group| Some(end.min(slot.end_for(group.listed)?)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NodeMark {
    pub kind: MarkKind,
    pub node: Id,
    pub version: ResourceVersion,
}

/// Two uncached reads of the target's node that found one `resourceVersion`.
#[derive(Debug, Clone, Copy)]
pub struct NodeObservation {
    pub mark: NodeMark,
    pub first_read_ended: Millis,
    pub last_read_started: Millis,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ObjectName {
    Member(String),
    Pdb(String),
    Owner(Reference<'static>),
}

impl ObjectName {
    pub fn id(&self) -> Id {
        match self {
            Self::Member(name) => Id::of(name),
            Self::Pdb(name) => Id::of(name).and("PodDisruptionBudget"),
            Self::Owner(owner) => owner.id(),
        }
    }
}

/// Everything but the snapshots.
#[derive(Debug, Clone, Default)]
pub struct Reads {
    pub cordoned_nodes: Timed<BTreeSet<Id>>,
    /// Listed only for a target that may claim by a taint.
    pub tainted_nodes: Option<Timed<BTreeSet<Id>>>,
    pub node: Option<NodeObservation>,
    /// The latest uncached read of each object, by [`ObjectName::id`]. The value is `None` for NotFound.
    pub uncached: BTreeMap<Id, Timed<Option<StoredObject>>>,
    /// The PDB versions of the latest snapshot, and the times of the first snapshot that had them.
    pub pdb_versions: Timed<Vec<PdbVersion>>,
}

impl Reads {
    pub fn marked_nodes(&self, kind: MarkKind) -> Option<&Timed<BTreeSet<Id>>> {
        if kind == MarkKind::Cordon { Some(&self.cordoned_nodes) } else { self.tainted_nodes.as_ref() }
    }

    /// The mark of the target's node, if it was read early enough to be in every list for `slot`.
    pub fn find_listed_mark(&self, slot: Slot) -> Option<NodeMark> {
        let node = self.node.filter(|node| self.marked_nodes(node.mark.kind).is_some())?;
        (node.first_read_ended < slot.mark_cutoff(node.mark.kind)).then_some(node.mark)
    }

    pub fn find_read_since(&self, id: Id, instant: Millis) -> Option<&Option<StoredObject>> {
        self.uncached.get(&id).filter(|read| read.started >= instant).map(|read| &read.value)
    }

    /// No PDB of `snapshot` was written between the result and `snapshot`.
    pub fn get_last_pdb_write(&self, snapshot: &Timed<Snapshot>) -> Millis {
        let is_unchanged = snapshot.value.pdbs().eq(&self.pdb_versions.value);
        let observed = if is_unchanged { self.pdb_versions.ended } else { snapshot.ended };
        let get_write_time = |pdb: &PdbVersion| {
            let stored = self.uncached.get(&ObjectName::Pdb(pdb.name.clone()).id())?.value?;
            stored.last_write.filter(|_| stored.version == pdb.version).map(|time| time + STAMP_RESOLUTION)
        };
        snapshot.value.pdbs().map(|pdb| get_write_time(pdb).unwrap_or(observed).min(observed)).max().unwrap_or(0)
    }
}
