//! The order of a group's members in a slot.

use super::slot::{CYCLE, Slot};
use crate::model::group::Group;
use crate::model::id::Id;
use crate::model::member::Member;
use crate::model::time::Millis;

/// A ring of this many blocks rotates once in 84 × D, which is within the default `maxWait`.
pub const MAX_BLOCKS: usize = 40;

/// Lower goes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Claim(HashRank),
    Rollout,
    /// With the number of blocks ahead of the member's.
    Ring(u64, HashRank),
}

/// Needs no agreement between replicas. Whole domains rank together, so that all pods of one can go at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct HashRank {
    domain: u64,
    member: u64,
}

impl HashRank {
    pub fn new(slot: Slot, member: &Member) -> Self {
        let domain = member.domain.as_ref().map_or(0, |domain| domain.id.shuffled(slot.number));
        Self { domain, member: member.id.shuffled(slot.number) }
    }
}

/// The domain, the name and the UID.
type RingKey = (Option<Id>, Id, Id);

/// A group's members in a circle of blocks. Each step puts another block first.
///
/// A ring has only the members that every opening snapshot shows, so it can only shrink. The ring at the
/// start of a slot, on which all replicas must agree, therefore lies between those of the two snapshots.
#[derive(Clone)]
pub struct Ring {
    before: Vec<RingKey>,
    after: Vec<RingKey>,
    block_count: u64,
    stride: u64,
}

impl Ring {
    /// `None` if the two snapshots don't determine the number of blocks.
    pub fn new(before: &Group, after: &Group, slot: Slot) -> Option<Self> {
        let [before, after] = [before, after].map(|group| list_keys(group, slot.creation_cutoff()));
        let block_count = after.len().min(MAX_BLOCKS);
        let only_shrank = after.iter().all(|key| before.binary_search(key).is_ok());
        (only_shrank && block_count == before.len().min(MAX_BLOCKS)).then(|| {
            // A count that is coprime with the timetable's period puts every block first in every slot kind.
            let period = slot.plus(2 * CYCLE).ring_step() - slot.ring_step();
            let block_count = block_count as u64 + u64::from(block_count as i64 % period == 0);
            Self { before, after, block_count, stride: choose_stride(block_count) }
        })
    }

    /// The lowest and the highest number of blocks that may be ahead of `member`.
    pub fn count_blocks_ahead(&self, slot: Slot, member: &Member) -> (u64, u64) {
        let (key, count) = (get_key(member), self.block_count);
        let (Ok(lowest), Ok(highest)) = (self.after.binary_search(&key), self.before.binary_search(&key)) else {
            return (u64::MAX, u64::MAX);
        };
        let first = lowest as u64 * count / self.before.len() as u64;
        let last = (highest as u64 * count / self.after.len() as u64).min(count - 1);
        let front = slot.ring_step().rem_euclid(count.cast_signed()).cast_unsigned() * self.stride % count;
        let get_distance = |block| (block + count - front) % count;
        if first < front && front <= last { (0, count - 1) } else { (get_distance(first), get_distance(last)) }
    }
}

fn get_key(member: &Member) -> RingKey {
    (member.domain.as_ref().map(|domain| domain.id), member.id, member.uid)
}

fn list_keys(group: &Group, cutoff: Millis) -> Vec<RingKey> {
    let members = group.members.iter().filter(|member| member.created <= cutoff && !member.is_terminating());
    let mut keys: Vec<RingKey> = members.map(get_key).collect();
    keys.sort_unstable();
    keys
}

/// A stride that visits every block. Near the golden section it also spreads any few steps evenly, so
/// that twice the allowed disruptions mean half the wait.
fn choose_stride(block_count: u64) -> u64 {
    let visits_all = |stride: &u64| (1..block_count).all(|step| !(step * stride).is_multiple_of(block_count));
    (1..block_count).filter(visits_all).min_by_key(|stride| (1000 * stride).abs_diff(382 * block_count)).unwrap_or(1)
}
