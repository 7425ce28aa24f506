//! The timetable: slots of wall-clock time, and which claims have priority in each. D is `propagationDelay`.

use crate::model::id::Id;
use crate::model::node::MarkKind;
use crate::model::time::{Millis, STAMP_RESOLUTION};

/// The slot kinds repeat after this many slots. The last of two such cycles is the shuffle.
pub const CYCLE: i64 = 16;

/// A list of this many objects takes about half of the default window. Its group may answer until its next slot.
const LONG_SLOT_MIN_OBJECTS: usize = 1500;

/// A large group uses one slot in this many. It is coprime with `CYCLE`, so every slot kind still occurs.
const LONG_SLOT_LENGTH: i64 = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SlotKind {
    /// For evictions that a PDB rations. In a group without those, for pods on a tainted node.
    Eviction,
    /// Pods on a cordoned node rank first, then active rollouts.
    Cordon,
    /// Pods annotated `disruption-guard/next` rank first, then active rollouts.
    Next,
    /// Rollouts rank first.
    Rollout,
    /// No claim counts, so a forgotten one starves nobody.
    Open,
    /// The same, and all groups rank by hash: the one order that overlapping budgets share.
    Shuffle,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub number: i64,
    /// D. Must be positive.
    pub delay: Millis,
    offset: Millis,
}

impl Slot {
    /// Budgets overlap only within a namespace. Each has its own offset, so that the requests of a drain
    /// don't all wake at once.
    pub fn containing(instant: Millis, namespace: &str, delay: Millis) -> Self {
        let first = Self { number: 0, delay, offset: 0 };
        let offset = get_jitter(Id::of(namespace), 0, CYCLE * first.length());
        Self { number: (instant - offset).div_euclid(first.length()), delay, offset }
    }

    pub fn plus(self, slot_count: i64) -> Self {
        Self { number: self.number + slot_count, ..self }
    }

    /// D for earlier answers to become visible, and D / 2 for the window.
    pub fn length(self) -> Millis {
        self.delay + (self.delay + 1) / 2
    }

    pub fn start(self) -> Millis {
        self.offset + self.number * self.length()
    }

    /// From this instant every answer of earlier slots is visible, and this slot's answers may be given.
    pub fn window(self) -> Millis {
        self.start() + self.delay
    }

    /// The deadline of a group whose list has `object_count` objects. `None` if the group skips this slot.
    ///
    /// A group skips slots from 80% of the size that extends its deadline. So two requests whose counts
    /// differ a little never mix short and long slots.
    pub fn end_for(self, object_count: usize) -> Option<Millis> {
        let slot_count = if object_count >= LONG_SLOT_MIN_OBJECTS { LONG_SLOT_LENGTH } else { 1 };
        let is_used = object_count < LONG_SLOT_MIN_OBJECTS / 5 * 4 || self.number % LONG_SLOT_LENGTH == 0;
        is_used.then(|| self.plus(slot_count).start())
    }

    /// The earliest start of the opening snapshot. It leaves time to list a large group.
    pub fn opening_start(self) -> Millis {
        self.start() - 5 * self.delay
    }

    /// A pod with this creation timestamp or an earlier one is in every opening snapshot.
    pub fn creation_cutoff(self) -> Millis {
        self.opening_start() - self.delay - STAMP_RESOLUTION
    }

    /// The earliest start of a list of the nodes with this mark. Taints need a list of all nodes.
    pub fn node_list_start(self, kind: MarkKind) -> Millis {
        if kind == MarkKind::Taint { self.opening_start() } else { self.start() - self.delay }
    }

    /// A mark that was read before this instant is in every such list.
    pub fn mark_cutoff(self, kind: MarkKind) -> Millis {
        self.node_list_start(kind) - self.delay
    }

    pub fn kind(self) -> SlotKind {
        match self.number.rem_euclid(CYCLE) {
            0 | 4 | 8 | 12 => SlotKind::Eviction,
            1 | 3 | 6 | 9 | 11 | 14 => SlotKind::Cordon,
            5 | 13 => SlotKind::Rollout,
            7 => SlotKind::Next,
            _ if self.plus(1).number % (2 * CYCLE) == 0 => SlotKind::Shuffle,
            _ => SlotKind::Open,
        }
    }

    /// The mark that gives a node's pods a claim in this slot.
    pub fn mark_kind(self) -> Option<MarkKind> {
        match self.kind() {
            SlotKind::Cordon => Some(MarkKind::Cordon),
            SlotKind::Eviction => Some(MarkKind::Taint),
            _ => None,
        }
    }

    /// The number of earlier slots that ranked by the ring: 23 of each 32.
    pub fn ring_step(self) -> i64 {
        self.number - self.number.div_euclid(4) - self.number.div_euclid(2 * CYCLE)
    }
}

/// A duration below `limit` that differs with `id` and `seed`.
pub fn get_jitter(id: Id, seed: i64, limit: Millis) -> Millis {
    id.shuffled(seed).checked_rem(limit.unsigned_abs()).unwrap_or_default().cast_signed()
}
