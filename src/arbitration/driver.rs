//! The loop: choose a slot, read, sleep, read, call [`check_admission`], and know when to give up.

use super::cache_check::ReadPlan;
use super::collection::{get_opening_time, observe_ranked_slot, observe_rationed_slot};
use super::evictions::is_rationed_slot;
use super::observations::{ObjectName, Refresh, Snapshot, Timed};
use super::planner::{Forecast, Latency};
use super::reader::Reader;
use super::ring::MAX_BLOCKS;
use super::safety::{Observations, RetryReason, check_admission};
use super::slot::{Slot, get_jitter};
use super::{ClusterView, Decision, Request};
use crate::host::Clock;
use crate::model::evictions::EvictionSlots;
use crate::model::finding::DenyReason;
use crate::model::group::Group;
use crate::model::node::MarkKind;
use crate::model::time::Millis;

/// The number of failures of one kind from which a request stops expecting a better result.
const MAX_FAILURES: usize = 3;

/// A waiting request occupies a worker. So it takes a snapshot about once in this many slots, and leaves
/// if the budget no longer allows it.
const POLL_SLOTS: i64 = 6;

/// Waits for the target's slot and decides in it. The propagation delay must be positive.
pub fn arbitrate<V: ClusterView>(view: &mut V, clock: &dyn Clock, request: Request) -> Result<Decision, V::Error> {
    let mut driver = Driver {
        reader: Reader::new(view, clock),
        request,
        failures: Vec::new(),
        has_read_node: false,
        has_been_late: false,
    };
    let mut latest = driver.reader.take_snapshot(Refresh::Owners)?;
    let reason = loop {
        if Group::tightest(&latest.value.groups, request.target).is_some() {
            break DenyReason::NoRoom;
        } else if latest.value.constrained_groups().next().is_none() {
            // The budgets allow all their members to go, so there is nothing to share.
            return Ok(Decision::Admitted);
        } else if let Some(pod) = latest.value.blocking_server().cloned() {
            break DenyReason::OlderServer { pod };
        }
        let (slot, plan) = match driver.choose_step(&latest)? {
            Step::Try(slot, plan) => (slot, plan),
            Step::Deny(reason) => break reason,
            Step::Poll => {
                driver.sleep_with_jitter(POLL_SLOTS / 2);
                latest = driver.reader.take_snapshot(Refresh::Budgets)?;
                continue;
            }
        };
        let (before, after, plan) = match plan {
            Some(plan) => observe_ranked_slot(&mut driver.reader, request.target, plan, latest)?,
            None => observe_rationed_slot(&mut driver.reader, slot, latest)?,
        };
        let observations =
            Observations { before: &before, after: &after, reads: &driver.reader.reads, read_plan: plan.as_ref() };
        let Err(failure) = check_admission(slot, request.target, observations, || clock.now()) else {
            return Ok(Decision::Admitted);
        };
        latest = driver.recover_from(failure, after, plan.is_some())?;
    };
    Ok(Decision::Denied(latest.value.groups, reason))
}

enum Step {
    /// A rationed eviction needs no read plan.
    Try(Slot, Option<ReadPlan>),
    Poll,
    Deny(DenyReason),
}

struct Driver<'d, V> {
    reader: Reader<'d, V>,
    request: Request<'d>,
    failures: Vec<RetryReason>,
    has_read_node: bool,
    /// An attempt has failed on timing, and not only a forecast.
    has_been_late: bool,
}

impl<V: ClusterView> Driver<'_, V> {
    fn choose_step(&mut self, latest: &Timed<Snapshot>) -> Result<Step, V::Error> {
        let rationed_slot = self.find_rationed_slot(latest);
        let is_status_stuck = self.count_failures(RetryReason::PdbStatusBehind) >= MAX_FAILURES
            && latest.value.constrained_groups().any(|group| group.evictions.slots != EvictionSlots::Open);
        if let Some(slot) = rationed_slot.filter(|_| !is_status_stuck) {
            return Ok(Step::Try(slot, None));
        } else if self.failures.ends_with(&[RetryReason::CacheBehind; MAX_FAILURES]) {
            return Ok(Step::Deny(DenyReason::CacheBehind));
        }
        self.read_for_forecast(latest)?;
        let (now, slow_count) = (self.reader.clock.now(), self.count_failures(RetryReason::Timing));
        let (best, usual) = (self.reader.get_best_latency(), self.reader.get_usual_latency());
        let Some(forecast) = Forecast::new(latest, self.request.target, &self.reader.reads) else {
            return Ok(Step::Deny(DenyReason::NotItsTurn { max_wait_for_next: None, max_wait: None }));
        };
        // A slot that is only just within reach is worth a try, until a read has been late. A window that only
        // the fastest reads fit in is the last resort.
        let find_slot = |lead, latency| forecast.find_slot(self.list_slots(), now, lead, latency);
        let slot = find_slot(if slow_count > 0 { usual } else { best }, usual).or_else(|| find_slot(best, best));
        let Some(slot) = slot else {
            let is_too_slow = find_slot(Latency::default(), Latency::default()).is_some();
            return Ok(match rationed_slot {
                Some(slot) => Step::Try(slot, None),
                // A few slow reads may be a passing load.
                None if is_too_slow && slow_count < MAX_FAILURES => {
                    self.failures.push(RetryReason::Timing);
                    Step::Poll
                }
                None => Step::Deny(self.explain_denial(&forecast, &latest.value)),
            });
        };
        let start = get_opening_time(&self.reader, slot, latest) - 3 * forecast.get_lead_time(usual);
        if start - now > (POLL_SLOTS * 3 / 2 + 1) * slot.length() {
            return Ok(Step::Poll);
        }
        // The reads of a late attempt need not be repeated.
        let is_continued = self.failures.last() == Some(&RetryReason::Timing);
        let mut plan = ReadPlan::new(slot, start.max(if is_continued { self.request.arrived } else { now }));
        plan.add_history(&forecast.pairs);
        plan.update(&forecast.pairs);
        Ok(Step::Try(slot, Some(plan)))
    }

    fn read_for_forecast(&mut self, Timed { value: snapshot, .. }: &Timed<Snapshot>) -> Result<(), V::Error> {
        // An unmarked node is read once: to miss a new mark only costs the claim.
        let is_first = !std::mem::replace(&mut self.has_read_node, true);
        if is_first || self.reader.reads.node.is_some() {
            self.reader.read_node()?;
        }
        self.reader.list_marked_nodes(MarkKind::Cordon)?;
        // Taints can't be selected on. Only a large group, whose ring is slow, pays for a list of all nodes.
        if self.reader.reads.node.is_some_and(|node| node.mark.kind == MarkKind::Taint)
            && snapshot.constrained_groups().any(|group| group.members.len() > MAX_BLOCKS)
            && snapshot.constrained_groups().all(|group| group.evictions.slots != EvictionSlots::Shut)
        {
            self.reader.list_marked_nodes(MarkKind::Taint)?;
        }
        // This read measures the latency. That of a PDB also dates its last write.
        if is_first || self.failures.last() == Some(&RetryReason::Timing) {
            let pdb = snapshot.pdbs().next().map(|pdb| ObjectName::Pdb(pdb.name.clone()));
            self.reader.read_object(&pdb.unwrap_or_else(|| ObjectName::Member(self.request.target_name.to_owned())))?;
        }
        Ok(())
    }

    /// Returns the snapshot for the next step.
    fn recover_from(
        &mut self,
        failure: RetryReason,
        after: Timed<Snapshot>,
        was_ranked: bool,
    ) -> Result<Timed<Snapshot>, V::Error> {
        self.failures.push(failure);
        self.has_been_late |= failure == RetryReason::Timing;
        if Group::tightest(&after.value.groups, self.request.target).is_some() {
            return Ok(after);
        }
        match failure {
            // Requests that made each other late must not all come back at once.
            RetryReason::Timing => self.sleep_with_jitter(0),
            _ if !was_ranked => return Ok(after),
            RetryReason::CacheBehind => self.reader.reads.uncached.clear(),
            _ => {}
        }
        self.reader.take_snapshot(if was_ranked { Refresh::Owners } else { Refresh::Budgets })
    }

    /// The next slot in which a PDB may ration the request.
    fn find_rationed_slot(&self, latest: &Timed<Snapshot>) -> Option<Slot> {
        let (now, snapshot) = (self.reader.clock.now(), &latest.value);
        let may_use = |slot: Slot, group: &Group| {
            matches!(group.evictions.slots, EvictionSlots::Open | EvictionSlots::AwaitingStatus)
                && is_rationed_slot(slot, (latest.ended < slot.start()).then_some(group), group)
        };
        // A window that has begun is worth a try, unless it has just failed.
        let has_time = |end| self.failures.is_empty() && now + 2 * (latest.ended - latest.started) < end;
        self.list_slots().find(|slot| {
            snapshot.constrained_groups().all(|group| may_use(*slot, group))
                && snapshot.deadline(*slot).is_some_and(|end| slot.window() > now || has_time(end))
        })
    }

    /// The current slot, and the later ones within `maxWait`.
    fn list_slots(&self) -> impl Iterator<Item = Slot> + use<V> {
        let deadline = self.get_deadline();
        let current = self.get_current_slot();
        (0..).map(move |count| current.plus(count)).take_while(move |slot| slot.window() <= deadline)
    }

    fn get_current_slot(&self) -> Slot {
        Slot::containing(self.reader.clock.now(), self.request.namespace, self.request.timing.propagation_delay)
    }

    fn get_deadline(&self) -> Millis {
        self.request.arrived + self.request.timing.max_wait
    }

    fn explain_denial(&self, forecast: &Forecast, snapshot: &Snapshot) -> DenyReason {
        let (timing, best, usual) =
            (self.request.timing, self.reader.get_best_latency(), self.reader.get_usual_latency());
        let (took, allowed) = (forecast.get_window_time(best), timing.propagation_delay / 2);
        let advised = forecast.advise_timing(timing, usual);
        match self.failures.last() {
            Some(RetryReason::CacheBehind) => DenyReason::CacheBehind,
            Some(RetryReason::RetriedEvictions) => {
                DenyReason::RetriedEvictions { are_seen: snapshot.groups.iter().any(|group| group.evictions.are_seen) }
            }
            _ if took >= allowed => DenyReason::SlotTooShort { took, allowed, advised },
            Some(RetryReason::Timing) if self.has_been_late => DenyReason::Busy { advised },
            _ => forecast.explain_wait(timing, usual),
        }
    }

    /// Sleeps for `min_slot_count` slots, and up to `POLL_SLOTS` more.
    fn sleep_with_jitter(&self, min_slot_count: i64) {
        let (length, now) = (self.get_current_slot().length(), self.reader.clock.now());
        let wake_time = now + min_slot_count * length + get_jitter(self.request.target, now, POLL_SLOTS * length);
        self.reader.clock.sleep_until(wake_time.min(self.get_deadline()));
    }

    fn count_failures(&self, reason: RetryReason) -> usize {
        self.failures.iter().filter(|failure| **failure == reason).count()
    }
}
