//! Keeping the evictions that a PDB rations apart from the requests that its lock does not see.

use super::checks::Check;
use super::observations::Reads;
use super::ranking::SnapshotPair;
use super::slot::{Slot, SlotKind};
use crate::model::evictions::{EvictionSlots, RetriedEvictions};
use crate::model::group::Group;
use crate::model::member::Member;
use crate::model::time::{Millis, SECOND};

/// After a conflict on a PDB, the API server retries an admitted eviction 500 to 550 ms later.
const EVICTION_RETRY: Millis = 600;

/// An evicted member gives further evictions a claim until its timestamp is this old.
const EVICTION_CLAIM_AGE: Millis = 2 * SECOND;

/// Members reserved for retried evictions that have left no trace. Tools that evict without a cordon do
/// so one pod at a time.
const UNTRACED_EVICTIONS: usize = 2;

/// Whether rationed evictions may use `slot`. `before` is the group in a snapshot that ended before the slot.
pub fn is_rationed_slot(slot: Slot, before: Option<&Group>, after: &Group) -> bool {
    let proves_claim = |old: &Member| {
        is_recently_evicted(slot, old)
            && old.created <= slot.creation_cutoff()
            && after.member(old.id).is_some_and(|new| new.uid == old.uid && new.evicted_at == old.evicted_at)
    };
    Check::EvictionSlots.passes(slot.kind() == SlotKind::Eviction)
        || allows_claims(slot) && before.is_some_and(|before| before.members.iter().any(proves_claim))
}

/// Whether the request bypasses the PDB's lock in a slot that rationed evictions may be using.
pub fn may_race_evictions(slot: Slot, SnapshotPair { before, after, .. }: &SnapshotPair) -> bool {
    let may_be_claimed = || {
        before.members.iter().chain(&after.members).any(|member| is_recently_evicted(slot, member))
            || list_vanished(before, after).any(|member| !member.is_terminating())
    };
    after.evictions.slots == EvictionSlots::Shut
        && (slot.kind() == SlotKind::Eviction
            || allows_claims(slot) && !Check::EvictionClaims.passes(!may_be_claimed()))
}

/// The number of members that retried evictions may take during `slot`. A conflict needs a PDB write.
pub fn count_retried_evictions(slot: Slot, pair: &SnapshotPair, reads: &Reads, last_pdb_write: Millis) -> usize {
    // An eviction of a terminating member writes no PDB, and may give a claim all the same.
    let may_hide_claim = allows_claims(slot) && list_vanished(pair.before, pair.after).next().is_some();
    let is_quiet = slot.start() - last_pdb_write >= EVICTION_RETRY && !may_hide_claim;
    match pair.after.evictions.retried {
        _ if Check::RetriedEvictions.passes(is_quiet) => 0,
        RetriedEvictions::Harmless => 0,
        RetriedEvictions::Untraced => {
            UNTRACED_EVICTIONS
                + pair.stable_peers().filter(|peer| reads.cordoned_nodes.value.contains(&peer.node)).count()
        }
        RetriedEvictions::Unbounded => usize::MAX,
    }
}

/// Each of them may have been evicted just after the opening snapshot.
fn list_vanished<'g>(before: &'g Group, after: &Group) -> impl Iterator<Item = &'g Member> {
    before.members.iter().filter(|old| after.member(old.id).is_none_or(|new| new.uid != old.uid))
}

fn allows_claims(slot: Slot) -> bool {
    !matches!(slot.kind(), SlotKind::Open | SlotKind::Shuffle)
}

fn is_recently_evicted(slot: Slot, member: &Member) -> bool {
    member.evicted_at.is_some_and(|time| (slot.start() - time).abs() < EVICTION_CLAIM_AGE)
}
