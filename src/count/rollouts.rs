//! How many pods each controller that a budget holds may be asking for at once.

use super::census::{Census, Entry, shared_domain};
use crate::model::budget::Budget;
use crate::model::facts::{Facts, RequestFacts, Role};
use crate::model::group::Rollout;
use crate::model::id::Id;
use crate::model::kinds::BuiltIn;
use crate::model::pod::Life;
use crate::model::time::{Millis, SECOND};
use crate::model::workload::Workload;

/// A controller has seen a pod that is down for this long, however its requests were queued.
const LONG_DOWN: Millis = 30 * SECOND;

/// The rollout whose controller sent the request.
pub fn own(request: &RequestFacts) -> Option<Id> {
    let lineage = request.lineage.as_ref().filter(|_| request.requester.role == Some(Role::Controller))?;
    Some(lineage.owner.id())
}

/// One entry for each owner, in an order that does not change between looks.
pub fn under_way(budget: &Budget, census: &Census, facts: &Facts) -> Vec<Rollout> {
    if !budget.holds_rollouts {
        return Vec::new();
    }
    let rollout = |(id, pods): (Id, Vec<&Entry>)| {
        let lineage = facts.lineages.get(&id)?;
        let direct = lineage.direct.as_ref().ok()?;
        let live = pods.iter().filter(|entry| !entry.member.is_terminating());
        let long_down =
            live.clone().filter(|entry| entry.pod.life == Life::NotReady && entry.pod.since + LONG_DOWN <= facts.now);
        let width = width(direct, live.count(), long_down.count());
        Some(Rollout {
            owner: lineage.owner.clone(),
            generation: direct.generation,
            width,
            domain: shared_domain(pods),
        })
    };
    census.by_owner().into_iter().filter_map(rollout).collect()
}

fn width(owner: &Workload, live: usize, long_down: usize) -> usize {
    if owner.is(BuiltIn::ReplicaSet) {
        // Its status dates from before the deletes that it is waiting on.
        return live.max(owner.present.unwrap_or(0)).saturating_sub(owner.size);
    }
    let surge = owner.strategy.max_surge.map_or(0, |surge| surge.rounded_up(owner.size));
    let unavailable = owner.max_unavailable(owner.size).filter(|_| owner.rolling);
    unavailable.map_or(0, |unavailable| unavailable.saturating_add(surge).saturating_sub(long_down).max(1))
}
