//! What is read when, to give `check_admission` its observations for one slot, as far as there is time.

use super::ClusterView;
use super::cache_check::{PlannedRead, ReadPlan};
use super::observations::{ObjectName, Refresh, Snapshot, Timed};
use super::planner::{Forecast, Latency};
use super::reader::Reader;
use super::ring::MAX_BLOCKS;
use super::slot::Slot;
use crate::model::evictions::EvictionSlots;
use crate::model::group::Group;
use crate::model::id::Id;
use crate::model::node::MarkKind;
use crate::model::time::Millis;

/// The opening snapshot, the closing snapshot, and the plan that the uncached reads followed.
type Observed = (Timed<Snapshot>, Timed<Snapshot>, Option<ReadPlan>);

pub fn observe_rationed_slot<V: ClusterView>(
    reader: &mut Reader<V>,
    slot: Slot,
    before: Timed<Snapshot>,
) -> Result<Observed, V::Error> {
    reader.clock.sleep_until(slot.window());
    // All evictions of a namespace share this window, so a small group's snapshot is kept short if it can be.
    let is_small_and_open = |group: &Group| group.evictions.slots == EvictionSlots::Open && group.listed <= MAX_BLOCKS;
    let is_short = before.value.constrained_groups().all(is_small_and_open);
    let mut after = reader.take_snapshot(if is_short { Refresh::Members } else { Refresh::Budgets })?;
    if is_short && !after.value.has_members_of(&before.value) {
        after = reader.take_snapshot(Refresh::Budgets)?;
    }
    Ok((before, after, None))
}

/// `before` is the latest snapshot. It serves as the opening one if it is recent enough.
pub fn observe_ranked_slot<V: ClusterView>(
    reader: &mut Reader<V>,
    target: Id,
    mut plan: ReadPlan,
    mut before: Timed<Snapshot>,
) -> Result<Observed, V::Error> {
    let (slot, clock) = (plan.slot, reader.clock);
    let opening_time = get_opening_time(reader, slot, &before);
    let mut reads = plan.list_reads();
    // Any write to the node voids its observation, and Kubernetes follows each cordon with one. So the
    // node is read again as late as the claim allows.
    if let Some(node) = reader.reads.node {
        let time =
            opening_time.min(slot.mark_cutoff(node.mark.kind) - slot.delay / 4 - reader.get_usual_latency().read);
        reader.read_until(&reads, time)?;
        clock.sleep_until(time);
        reader.read_node()?;
    }
    reader.read_until(&reads, opening_time)?;
    clock.sleep_until(opening_time);
    if reader.reads.tainted_nodes.as_ref().is_some_and(|nodes| nodes.started < opening_time) {
        reader.list_marked_nodes(MarkKind::Taint)?;
    }
    if before.started < opening_time {
        before = reader.take_snapshot(Refresh::Owners)?;
        let Some(forecast) = Forecast::new(&before, target, &reader.reads) else {
            return Ok((before.clone(), before, None));
        };
        plan.update(&forecast.pairs);
        reads = plan.list_reads();
    }
    let cordon_list_time = slot.node_list_start(MarkKind::Cordon);
    if reader.reads.cordoned_nodes.started < cordon_list_time {
        reader.read_until(&reads, cordon_list_time)?;
        clock.sleep_until(cordon_list_time);
        reader.list_marked_nodes(MarkKind::Cordon)?;
    }
    reader.read_until(&reads, slot.window())?;
    clock.sleep_until(slot.window());

    // A PDB is read before the snapshot, so that the cache has time to show its latest write. The
    // snapshot precedes the other reads, because this slot's admissions soon change the group.
    let deadline = before.value.read_deadline(slot).unwrap_or_default();
    let is_pdb = |read: &&PlannedRead| matches!(read.name, ObjectName::Pdb(_));
    reader.read_until(reads.iter().filter(is_pdb), deadline)?;
    let after = reader.take_snapshot(Refresh::Budgets)?;
    if reader.reads.node.is_some_and(|node| Some(node.mark.kind) == slot.mark_kind()) {
        reader.read_node()?;
    }
    reader.read_until(&reads, deadline)?;
    Ok((before, after, Some(plan)))
}

/// When to take the opening snapshot. One that is later than this can serve as it.
pub fn get_opening_time<V: ClusterView>(reader: &Reader<V>, slot: Slot, latest: &Timed<Snapshot>) -> Millis {
    let Latency { read, list } = reader.get_usual_latency();
    let duration = (latest.ended - latest.started).max(list + 3 * read);
    let lists_all_nodes = reader.reads.tainted_nodes.is_some();
    let lead_time = if lists_all_nodes { Millis::MAX } else { (4 * duration).max(slot.length()) };
    slot.start().saturating_sub(lead_time).max(slot.opening_start())
}
