//! How far the API server's lock on a native budget can be relied on, and what its retries may do.

use super::census::{Census, Entry};
use crate::model::budget::{Budget, Disruption, NativeStatus, Size};
use crate::model::evictions::{EvictionSlots, Evictions, PdbVersion, RetriedEvictions};
use crate::model::facts::Facts;
use crate::model::pod::{Life, Reason};
use crate::model::selector::LabelIndex;

pub fn classify(budget: &Budget, census: &Census, facts: &Facts, size: usize) -> Evictions {
    let was_evicted = |entry: &Entry| entry.pod.evicted_at.is_some() || budget.ledger.contains_key(&*entry.pod.name);
    let are_seen = census.entries.iter().any(was_evicted);
    let Some(NativeStatus { version, allowed, .. }) = &budget.native_status else {
        let pdbs = list_pdbs_over(census, facts);
        let retried = if pdbs.is_empty() { RetriedEvictions::Harmless } else { RetriedEvictions::Unbounded };
        return Evictions { pdbs, slots: EvictionSlots::ByRank, retried, are_seen };
    };
    // The lock counts a pod as soon as it is Ready, which may be just before a retry.
    let warms_up = |lineage| budget.warm_up.under(lineage) > 0;
    let has_warm_up = warms_up(None) || facts.lineages.values().map(Some).any(warms_up);
    let (slots, retried) = match facts.request.disruption {
        Disruption::Evict if has_warm_up || census.others().any(passes_for_healthy) => {
            (EvictionSlots::ByRank, RetriedEvictions::Unbounded)
        }
        Disruption::Evict => {
            let floor = budget.limit.floor(size);
            let room = (census.others().filter(|entry| entry.member.is_up()).count() + 1).saturating_sub(floor);
            let keeps_floor = match budget.size {
                Size::Owners { reported: Some(size) } => budget.limit.floor(size) >= floor,
                _ => true,
            };
            let is_open = *allowed <= room && keeps_floor;
            (if is_open { EvictionSlots::Open } else { EvictionSlots::AwaitingStatus }, RetriedEvictions::Harmless)
        }
        Disruption::Delete if !are_seen && !has_warm_up => (EvictionSlots::Shut, RetriedEvictions::Untraced),
        Disruption::Delete | Disruption::Update | Disruption::Resize => {
            (EvictionSlots::Shut, RetriedEvictions::Unbounded)
        }
    };
    Evictions { pdbs: vec![PdbVersion { name: budget.name.clone(), version: *version }], slots, retried, are_seen }
}

fn list_pdbs_over(census: &Census, facts: &Facts) -> Vec<PdbVersion> {
    if facts.native_versions.is_empty() {
        return Vec::new();
    }
    let mut members = LabelIndex::new(census.others().map(|entry| &entry.pod.labels).collect());
    let over_members = facts.native_versions.iter().filter(|(selector, _)| members.may_match(selector));
    let mut pdbs: Vec<_> = over_members.map(|(_, pdb)| pdb.clone()).collect();
    pdbs.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    pdbs
}

/// Kubernetes counts a pod while it is Ready, whatever has been done to it. One that was edited while
/// unready may turn Ready before it restarts.
fn passes_for_healthy(entry: &Entry) -> bool {
    match entry.pod.life {
        Life::Ready => entry.member.availability.reason().is_some_and(|why| why != Reason::Recorded),
        Life::NotReady => entry.pod.pending.update.is_some(),
        Life::Terminating | Life::Finished => false,
    }
}
