//! The floors that a plan's budgets set.

use std::collections::BTreeMap;
use std::ops::Range;

use disruption_guard::Millis;

use crate::model::{Pass, Pod};
use crate::plan::{Budget, Limit, PROPAGATION, Per, Plan, Source, Unit};

/// Pods that share a floor.
pub struct Group {
    pub workloads: Vec<usize>,
    zone: Option<usize>,
    node: Option<usize>,
    seats: Range<usize>,
    pub floor: usize,
    pub size: usize,
    pub is_native: bool,
    unit: Option<Unit>,
    warm_up: Millis,
    pub one_zone_at_a_time: bool,
    /// The disruptions that needed room, and when each was written.
    pub charges: Vec<(Pass, Millis)>,
}

impl Group {
    pub fn all_of(budget: &Budget, plan: &Plan) -> Vec<Self> {
        let group = |workloads: &[usize], zone, node, size| Self {
            workloads: workloads.to_vec(),
            zone,
            node,
            seats: 0..usize::MAX,
            floor: budget.limit.floor(size),
            size,
            is_native: budget.source == Source::Native,
            unit: budget.unit,
            warm_up: budget.warm_up,
            one_zone_at_a_time: budget.one_zone_at_a_time,
            charges: Vec::new(),
        };
        let all = &budget.workloads;
        let of_seats = |seats: Range<usize>| {
            let size = all.iter().map(|workload| plan.workloads[*workload].size.min(seats.end) - seats.start).sum();
            Self { seats, ..group(all, None, None, size) }
        };
        let first = &plan.workloads[all[0]];
        let by_zone = || {
            let size = |zone| all.iter().map(|workload| seats_in(plan, *workload, zone)).sum();
            (0..plan.zones)
                .map(move |zone| Self { one_zone_at_a_time: false, ..group(all, Some(zone), None, size(zone)) })
        };
        match budget.per {
            None if budget.unit == Some(Unit::Workload) => vec![group(all, None, None, all.len())],
            None if budget.unit == Some(Unit::Ordinal) => vec![group(all, None, None, first.size)],
            None if matches!(budget.limit, Limit::PercentOfZone(_)) => {
                by_zone().chain([group(all, None, None, 1)]).collect()
            }
            None if budget.replicas_only => vec![of_seats(1..usize::MAX)],
            Some(Per::Ordinal) => (0..first.size).map(|seat| of_seats(seat..seat + 1)).collect(),
            Some(Per::Revision) => {
                let old = first.outdated.unwrap_or(first.size);
                vec![of_seats(0..old), of_seats(old..first.size)]
            }
            None => vec![group(all, None, None, plan.size_of(all))],
            Some(Per::Workload) => all.chunks(1).map(|one| group(one, None, None, plan.size_of(one))).collect(),
            Some(Per::Zone) => by_zone().collect(),
            Some(Per::Node) => (0..plan.nodes).map(|node| group(all, None, Some(node), all.len())).collect(),
        }
    }

    pub fn has(&self, pod: &Pod) -> bool {
        self.workloads.contains(&pod.workload)
            && self.seats.contains(&pod.seat)
            && self.zone.is_none_or(|zone| zone == pod.zone)
            && self.node.is_none_or(|node| node == pod.node)
    }

    /// By the dates on the pod, which are cut to the second, and on the fastest clock that a replica may have.
    pub fn is_warm(&self, pod: &Pod, now: Millis) -> bool {
        self.warm_up == 0
            || (pod.ready_changed.max(pod.started) + pod.clock_skew) / 1000 * 1000 + self.warm_up <= now + PROPAGATION
    }

    /// How many members these pods make: whole units, or else pods.
    pub fn members_in<'p>(&self, plan: &Plan, pods: impl Iterator<Item = &'p Pod>) -> usize {
        let Some(unit) = self.unit else { return pods.count() };
        let mut lacking = BTreeMap::new();
        for pod in pods {
            let size = if unit == Unit::Workload { plan.workloads[pod.workload].size } else { self.workloads.len() };
            let lack = lacking.entry(self.unit_of(pod)).or_insert(size);
            *lack = lack.saturating_sub(1);
        }
        lacking.into_values().filter(|lack| *lack == 0).count()
    }

    pub fn unit_of(&self, pod: &Pod) -> Option<usize> {
        self.unit.map(|unit| if unit == Unit::Workload { pod.workload } else { pod.seat })
    }

    /// A pod that failed by itself after this is not held against the policy: the lists behind one of
    /// the overlapping admissions could not show it.
    ///
    /// `None` if there is nothing to judge. A pod that is down may always go, and that breaks a
    /// budget only if another went on the strength of its recovery.
    pub fn blind_from(&self, pass: Pass) -> Option<Millis> {
        let written_since = |instant: Millis| self.charges.iter().filter(move |(_, written)| *written >= instant);
        written_since(pass.answered).next()?;
        // However stale the lists are, the uncached reads must show a failure from before the request.
        let get_blind_from = |charge: &Pass| charge.pods_seen.max(charge.arrived - PROPAGATION);
        written_since(pass.answered - 2 * PROPAGATION).map(|(charge, _)| get_blind_from(charge)).min()
    }

    pub fn zones_with_pods_down(&self, plan: &Plan, up: &[&Pod]) -> Vec<usize> {
        let is_short = |workload: usize, zone: usize| {
            up.iter().filter(|pod| (pod.workload, pod.zone) == (workload, zone)).count()
                < seats_in(plan, workload, zone)
        };
        (0..plan.zones).filter(|zone| self.workloads.iter().any(|workload| is_short(*workload, *zone))).collect()
    }
}

fn seats_in(plan: &Plan, workload: usize, zone: usize) -> usize {
    (0..plan.workloads[workload].size).filter(|seat| plan.zone_of_seat(workload, *seat) == zone).count()
}
