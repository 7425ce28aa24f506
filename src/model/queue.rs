//! The queue of nodes that are out of service or about to be.

use super::time::{Millis, STAMP_RESOLUTION};

/// Why a node is in the queue. Earlier variants go first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ticket {
    NotReady,
    MarkedAt(Millis),
    Undated,
}

#[derive(Debug)]
pub struct Queue {
    /// How many nodes may be out at once.
    pub limit: usize,
    /// How many nodes there are, queued or not.
    pub pool: usize,
    nodes: Vec<(Ticket, String)>,
}

impl Queue {
    pub fn new(limit: usize, pool: usize, mut nodes: Vec<(Ticket, String)>) -> Self {
        nodes.sort_unstable();
        Self { limit, pool, nodes }
    }

    /// Counted from one. A node that is not queued would join at the end.
    pub fn place(&self, node: &str) -> usize {
        self.nodes.iter().take_while(|(_, name)| name != node).count() + 1
    }

    pub fn nodes(&self) -> &[(Ticket, String)] {
        &self.nodes
    }

    /// The nodes that may be out.
    pub fn holders(&self) -> impl ExactSizeIterator<Item = &(Ticket, String)> {
        self.nodes.iter().take(self.limit)
    }
}

impl Ticket {
    /// From when a look shows every node that could sort ahead. An undated mark has to be watched
    /// for that long from `first_seen`; a cordon gets its date meanwhile.
    pub fn firm_at(self, first_seen: Millis, propagation_delay: Millis) -> Millis {
        match self {
            Self::NotReady => Millis::MIN,
            // A date in the future is a clock that runs ahead, not a reason to wait longer.
            Self::MarkedAt(marked) => marked.min(first_seen + STAMP_RESOLUTION) + STAMP_RESOLUTION + propagation_delay,
            Self::Undated => first_seen + STAMP_RESOLUTION + propagation_delay,
        }
    }
}
