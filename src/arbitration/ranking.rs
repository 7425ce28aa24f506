//! The admission rule for one group: enough stable peers must rank behind the target.
//!
//! Doubt always counts against the target. It has the worst rank that it can prove, and each peer the
//! best rank that it may have.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::checks::Check;
use super::observations::{Reads, Snapshot, Timed};
use super::ring::{HashRank, Rank, Ring};
use super::slot::{Slot, SlotKind};
use crate::model::evictions::EvictionSlots;
use crate::model::group::{Group, Rollout};
use crate::model::id::Id;
use crate::model::member::Member;
use crate::model::time::{Millis, SECOND};

/// A kubelet dates a Ready transition by its own clock, which may be behind by this much.
const MAX_KUBELET_SKEW: Millis = 300 * SECOND;

/// Rollouts count as active for this long after a member of the group was created.
const ACTIVE_ROLLOUT_AGE: Millis = 30 * SECOND;

/// A member that is healthy in both snapshots, and was never unhealthy between them.
struct StablePeer<'a> {
    member: &'a Member,
    /// It is annotated in either snapshot, or was written between them.
    may_be_next: bool,
}

/// One group, before a slot and in its window.
pub struct SnapshotPair<'a> {
    pub before: &'a Group,
    pub after: &'a Group,
    pub target: &'a Member,
    reads: &'a Reads,
    is_next: bool,
    peers: Vec<StablePeer<'a>>,
    /// The number of stable peers beyond the desired number of healthy members.
    pub surplus: usize,
    last_creation: Millis,
    /// The ring of every slot whose cutoff is after `last_creation`.
    full_ring: OnceCell<Option<Ring>>,
}

/// What the uncached reads leave open for one slot.
#[derive(Default)]
pub struct Doubts {
    /// Pods that an earlier slot may have admitted without the cache showing it.
    pub unverified_pods: BTreeSet<Id>,
    /// The target's node may have changed during the slot.
    pub is_node_unverified: bool,
    /// A rollout may have begun since the opening snapshot.
    pub are_owners_unverified: bool,
}

impl<'a> SnapshotPair<'a> {
    /// `after` is a group of the closing snapshot. `None` if no rank could admit `target`.
    pub fn new(opening: &'a Timed<Snapshot>, after: &'a Group, target: Id, reads: &'a Reads) -> Option<Self> {
        let before = opening.value.groups.iter().find(|before| before.key == after.key)?;
        let target = after.member(after.holder_of(target))?;
        let old_target = before.member(target.id).filter(|old| old.uid == target.uid)?;
        let mut peers = Vec::with_capacity(after.members.len());
        // Those just before the target in the ring come first, since they are the likeliest to be ahead.
        let (lower, higher) = after.members.split_at(after.members.partition_point(|member| member.id < target.id));
        for member in higher.iter().chain(lower).rev().filter(|member| member.is_up() && member.id != target.id) {
            let old = before.member(member.id);
            if Check::StablePeers.passes(old.is_some_and(|old| is_stable(old, member, opening.started))) {
                let was_changed = old.is_none_or(|old| old.asked_to_be_next || old.version != member.version);
                peers.push(StablePeer { member, may_be_next: member.asked_to_be_next || was_changed });
            } else if member.domain != target.domain {
                return None;
            }
        }
        let was_next = old_target.asked_to_be_next && old_target.version == target.version;
        Some(Self {
            before,
            after,
            target,
            reads,
            is_next: target.asked_to_be_next && Check::OwnClaim.passes(was_next),
            surplus: peers.len().checked_sub(before.floor.max(after.floor))?,
            peers,
            last_creation: before.members.iter().chain(&after.members).map(|member| member.created).max()?,
            full_ring: OnceCell::new(),
        })
    }

    /// `reserved_count` further members may be lost to requests that the ranks don't order.
    pub fn admits(&self, slot: Slot, doubts: &Doubts, reserved_count: usize) -> bool {
        let ring = self.get_ring(slot);
        let admits_at = |rank: Rank, rollout_count: usize| {
            let is_lost = |peer: &&StablePeer| {
                !Check::Rank.passes(self.get_best_rank(slot, ring.as_deref(), peer) > rank)
                    || peer.member.pods().iter().any(|pod| doubts.unverified_pods.contains(&pod.id))
            };
            self.surplus.checked_sub(reserved_count.saturating_add(rollout_count)).is_some_and(|surplus| {
                let mut lost = self.peers.iter().filter(is_lost).enumerate();
                lost.all(|(index, peer)| index < surplus && peer.member.domain == self.target.domain)
            })
        };
        if self.has_claim(slot, doubts) {
            return admits_at(Rank::Claim(HashRank::new(slot, self.target)), 0);
        }
        let Some(rollouts) = self.list_rollouts(slot, doubts).filter(|_| slot.kind() != SlotKind::Eviction) else {
            return false;
        };
        let own = rollouts.iter().find(|rollout| Some(rollout.owner.id()) == self.after.own_rollout);
        let get_order = |rollout: &Rollout| rollout.owner.id().shuffled(slot.number);
        // A controller picks its own pods, so any of them may go if all that it can have in flight could.
        let admits_as_rollout = |own: &Rollout| {
            let ahead = rollouts.iter().filter(|other| other.owner != own.owner && get_order(other) <= get_order(own));
            (own.width == 1 || own.domain == self.target.domain)
                && self.is_rollout_slot(slot, self.after)
                && admits_at(Rank::Rollout, self.sum_widths(ahead).saturating_add(own.width - 1))
        };
        // A request that its own rollout's claim admits has already reserved this one.
        let others = rollouts.iter().filter(|other| own.is_none_or(|own| own.owner != other.owner));
        own.is_some_and(admits_as_rollout)
            || admits_at(get_ring_ranks(slot, ring.as_deref(), self.target).1, self.sum_widths(others))
    }

    /// Whether the target has proved a claim that every other request of `slot` yields to.
    pub fn has_claim(&self, slot: Slot, doubts: &Doubts) -> bool {
        let is_proved = !doubts.is_node_unverified && self.reads.find_listed_mark(slot).is_some();
        let mark = self.reads.node.map(|node| node.mark).filter(|_| Check::OwnClaim.passes(is_proved));
        // A pod that was replaced under its name may be on another node than the one that was read.
        let has_mark = mark.is_some_and(|mark| {
            Some(mark.kind) == slot.mark_kind() && self.target.pods().iter().any(|pod| pod.node == mark.node)
        });
        has_mark || slot.kind() == SlotKind::Next && self.is_next
    }

    pub fn stable_peers(&self) -> impl Iterator<Item = &'a Member> {
        self.peers.iter().map(|peer| peer.member)
    }

    /// The members that `slot` would admit by rank if all of them asked, best first.
    pub fn list_candidates(&self, slot: Slot) -> Vec<&'a Member> {
        let (ring, target) = (self.get_ring(slot), StablePeer { member: self.target, may_be_next: self.is_next });
        let peers = self.peers.iter().chain([&target]);
        let mut ranked: Vec<_> =
            peers.map(|peer| (self.get_best_rank(slot, ring.as_deref(), peer), peer.member)).collect();
        if slot.kind() == SlotKind::Eviction {
            ranked.retain(|(rank, _)| *rank < Rank::Rollout && self.after.evictions.slots != EvictionSlots::Shut);
        }
        if ranked.len() > self.surplus + 1 {
            ranked.select_nth_unstable_by_key(self.surplus + 1, |(rank, _)| *rank);
            ranked.truncate(self.surplus + 1);
        }
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        let domain = ranked.first().map(|(_, first)| &first.domain);
        ranked.iter().map(|(_, member)| *member).take_while(|member| Some(&member.domain) == domain).collect()
    }

    /// Whether the verdict in `slot` depends on the owners' generations.
    pub fn needs_owners(&self, slot: Slot) -> bool {
        !self.after.rollouts.is_empty() && self.is_rollout_slot(slot, self.before)
    }

    fn is_rollout_slot(&self, slot: Slot, group: &Group) -> bool {
        let ages = slot.start() - ACTIVE_ROLLOUT_AGE..=slot.creation_cutoff();
        let is_active = || group.members.iter().flat_map(Member::pods).any(|pod| ages.contains(&pod.created));
        slot.kind() == SlotKind::Rollout || matches!(slot.kind(), SlotKind::Cordon | SlotKind::Next) && is_active()
    }

    /// The rollouts that may claim `slot`, each at the wider of its two readings. `None` if they are unknown.
    fn list_rollouts(&self, slot: Slot, doubts: &Doubts) -> Option<Vec<Rollout>> {
        let widen = |new: &Rollout| {
            let old =
                self.before.rollouts.iter().find(|old| old.owner == new.owner && !doubts.are_owners_unverified)?;
            Some(Rollout { width: old.width.max(new.width), ..new.clone() })
        };
        let rollouts = if self.needs_owners(slot) { &self.after.rollouts[..] } else { &[] };
        let rollouts = rollouts.iter().map(widen);
        rollouts.filter(|rollout| rollout.as_ref().is_none_or(|rollout| rollout.width > 0)).collect()
    }

    /// The number of members that `rollouts` may take. It has no bound if some could be in another domain.
    fn sum_widths<'r>(&self, rollouts: impl Iterator<Item = &'r Rollout>) -> usize {
        let get_width = |it: &Rollout| if it.domain == self.target.domain { it.width } else { usize::MAX };
        rollouts.filter(|_| !Check::Rollouts.passes(false)).map(get_width).fold(0, usize::saturating_add)
    }

    fn get_best_rank(&self, slot: Slot, ring: Option<&Ring>, peer: &StablePeer) -> Rank {
        let marked_nodes = slot.mark_kind().and_then(|kind| self.reads.marked_nodes(kind));
        let may_claim = slot.kind() == SlotKind::Next && peer.may_be_next
            || marked_nodes.is_some_and(|nodes| peer.member.pods().iter().any(|pod| nodes.value.contains(&pod.node)));
        if Check::PeerClaims.passes(!may_claim) {
            get_ring_ranks(slot, ring, peer.member).0
        } else {
            Rank::Claim(HashRank::new(slot, peer.member))
        }
    }

    fn get_ring(&self, slot: Slot) -> Option<Cow<'_, Ring>> {
        let create_ring = || Ring::new(self.before, self.after, slot);
        if slot.creation_cutoff() < self.last_creation {
            return create_ring().map(Cow::Owned);
        }
        self.full_ring.get_or_init(create_ring).as_ref().map(Cow::Borrowed)
    }
}

/// The best and the worst rank that `member` may have without a claim.
fn get_ring_ranks(slot: Slot, ring: Option<&Ring>, member: &Member) -> (Rank, Rank) {
    let (best, worst) = match ring {
        _ if slot.kind() == SlotKind::Shuffle => (0, 0),
        Some(ring) => ring.count_blocks_ahead(slot, member),
        None => (0, u64::MAX),
    };
    let hash = HashRank::new(slot, member);
    (Rank::Ring(best, hash), Rank::Ring(worst, hash))
}

fn is_stable(before: &Member, after: &Member, opening_started: Millis) -> bool {
    // A second transition within the same second would leave the timestamp as it is.
    let timestamp_would_change = before.since.saturating_add(MAX_KUBELET_SKEW) <= opening_started;
    before.is_up()
        && before.uid == after.uid
        // A container may restart without the pod ever turning unready.
        && before.images == after.images
        && before.since == after.since
        && (timestamp_would_change || before.version == after.version)
}
