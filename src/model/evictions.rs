//! What the API server's own handling of evictions means for one request in one group.
//!
//! It charges each admitted eviction to the pod's native budget, under an optimistic lock. After a
//! conflict it tries again half a second later, and asks no webhook.

use super::id::ResourceVersion;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Evictions {
    /// The PDBs over the group's members.
    pub pdbs: Vec<PdbVersion>,
    pub slots: EvictionSlots,
    pub retried: RetriedEvictions,
    /// A member has been evicted and is not yet gone.
    pub are_seen: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PdbVersion {
    pub name: String,
    pub version: ResourceVersion,
}

/// Whether the request may use the slots in which the lock does the rationing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum EvictionSlots {
    /// An eviction, and the budget's status allows no more than the policy's own count.
    Open,
    /// The same, but the status allows more for now.
    AwaitingStatus,
    /// The lock does not keep this group's floor, so only ranks can.
    #[default]
    ByRank,
    /// The lock would not see this request, and evictions may be relying on it.
    Shut,
}

/// The harm that retried evictions could do together with this request, if a PDB was written recently.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RetriedEvictions {
    /// There can be none, or a retry will count this request.
    #[default]
    Harmless,
    /// No eviction shows, but one may have conflicted with a write by the disruption controller.
    Untraced,
    /// Evictions are in progress, or a retry would not count this request at all.
    Unbounded,
}
