//! The workloads and budgets of each family of schedules.

use fastrand::Rng;

use super::{Family, pick};
use crate::plan::{Budget, Kind, Limit, NodeBudget, Per, Plan, Source, Unit, Workload};

fn workload(rng: &mut Rng, size: usize) -> Workload {
    let kind = pick(rng, &[Kind::Deployment, Kind::Deployment, Kind::StatefulSet, Kind::DaemonSet, Kind::CloneSet]);
    let max_surge = if kind == Kind::Deployment { rng.usize(0..=2) } else { 0 };
    let max_unavailable = rng.usize(usize::from(max_surge == 0)..=3.min(size));
    let outdated = (rng.u8(..8) == 0).then(|| rng.usize(1..=size.min(4)));
    Workload { max_unavailable, max_surge, outdated, ..Workload::new(kind, size) }
}

fn workloads(rng: &mut Rng, count: usize, smallest: usize, largest: usize) -> Vec<Workload> {
    let sizes: Vec<usize> = (0..count).map(|_| rng.usize(smallest..=largest)).collect();
    // A custom workload that has no pod left can't be found, so it shares no budget here.
    let findable = |workload: Workload| match workload.kind {
        Kind::CloneSet if count > 1 => Workload { kind: Kind::StatefulSet, ..workload },
        _ => workload,
    };
    sizes.into_iter().map(|size| findable(workload(rng, size))).collect()
}

/// Always leaves room, and usually little.
fn budget(rng: &mut Rng, source: Source, all: &[Workload], over: std::ops::Range<usize>) -> Budget {
    let size: usize = all[over.clone()].iter().map(|workload| workload.size).sum();
    let room = pick(rng, &[1, 1, 2, 2, 3]).min(size - 1);
    let limits = [
        Limit::MinAvailable(size - room),
        Limit::MaxUnavailable(room),
        Limit::MaxUnavailablePercent(100 * room / size),
    ];
    // Kubernetes can't size a DaemonSet.
    let sizeless = source == Source::Native && all[over.clone()].iter().any(|it| it.kind == Kind::DaemonSet);
    Budget::new(source, over, if sizeless { limits[0] } else { pick(rng, &limits) })
}

pub fn cluster(rng: &mut Rng, family: Family) -> Plan {
    let any_source = pick(rng, &[Source::Native, Source::Kruise, Source::Settings]);
    let one_budget = |rng: &mut Rng, source, workloads: Vec<Workload>| {
        let budget = budget(rng, source, &workloads, 0..workloads.len());
        Plan::new(workloads, vec![budget])
    };
    let small = |rng: &mut Rng| if rng.u8(..4) == 0 { workloads(rng, 2, 2, 4) } else { workloads(rng, 1, 2, 7) };
    let mut plan = match family {
        Family::Native | Family::Kruise | Family::Settings | Family::NodeQueue | Family::RefuseCordon => {
            let source = match family {
                Family::Native => Source::Native,
                Family::Kruise => Source::Kruise,
                _ => Source::Settings,
            };
            let workloads = small(rng);
            one_budget(rng, source, workloads)
        }
        Family::Conflicts => {
            let size = rng.usize(3..=6);
            let limit = Limit::MinAvailable(size - rng.usize(2..=3.min(size - 1)));
            let sources = &[Source::Native, Source::Settings][..rng.usize(1..=2)];
            Plan::new(
                vec![workload(rng, size)],
                sources.iter().map(|source| Budget::new(*source, [0], limit)).collect(),
            )
        }
        Family::Large => {
            let workloads = workloads(rng, 1, 38, 46);
            one_budget(rng, any_source, workloads)
        }
        Family::Overlapping => {
            let workloads = workloads(rng, 3, 1, 3);
            let (second_source, second) = (pick(rng, &[Source::Kruise, Source::Settings]), rng.usize(0..=1)..3);
            let budgets =
                vec![budget(rng, any_source, &workloads, 0..2), budget(rng, second_source, &workloads, second)];
            Plan::new(workloads, budgets)
        }
        Family::Quorum => {
            let workloads = if rng.bool() { workloads(rng, 1, 3, 7) } else { workloads(rng, 3, 1, 2) };
            let budget = Budget::new(Source::Settings, 0..workloads.len(), Limit::Quorum);
            Plan::new(workloads, vec![budget])
        }
        Family::Zones => {
            let plan = zoned(rng);
            let limit = Limit::MaxUnavailable(rng.usize(1..=4));
            let budget =
                Budget { one_zone_at_a_time: true, ..Budget::new(Source::Settings, 0..plan.workloads.len(), limit) };
            Plan { budgets: vec![budget], ..plan }
        }
        Family::ZoneShares => {
            let sizes: Vec<usize> = (0..rng.usize(2..=3)).map(|_| rng.usize(2..=6)).collect();
            let pinned =
                |(zone, size): (usize, &usize)| Workload { zone: Some(zone), ..seated(rng, Kind::StatefulSet, *size) };
            let workloads = sizes.iter().enumerate().map(pinned).collect();
            let limit = Limit::PercentOfZone(pick(rng, &[10, 50, 75]));
            let budget = Budget { one_zone_at_a_time: true, ..Budget::new(Source::Settings, 0..sizes.len(), limit) };
            Plan { zones: sizes.len(), ..Plan::new(workloads, vec![budget]) }
        }
        Family::WarmUp => {
            let (source, workloads) = (pick(rng, &[Source::Native, Source::Native, Source::Settings]), small(rng));
            let mut plan = one_budget(rng, source, workloads);
            plan.budgets[0].warm_up = pick(rng, &[1500, 3000]);
            plan
        }
        Family::Units => {
            let (unit, count, size) = (pick(rng, &[Unit::Workload, Unit::Ordinal]), rng.usize(2..=4), rng.usize(2..=3));
            let workloads = match unit {
                Unit::Workload => workloads(rng, count, 1, 3),
                Unit::Ordinal => vec![seated(rng, Kind::StatefulSet, count); size],
            };
            let room = rng.usize(1..count).min(2);
            let limit = pick(rng, &[Limit::MaxUnavailable(room), Limit::MinAvailable(count - room)]);
            let budget = Budget { unit: Some(unit), ..Budget::new(Source::Settings, 0..workloads.len(), limit) };
            Plan::new(workloads, vec![budget])
        }
        Family::PerGroup => per_group(rng),
        Family::Roles => {
            let (kind, size) = (pick(rng, &[Kind::StatefulSet, Kind::CloneSet]), rng.usize(3..=5));
            let count = if kind == Kind::CloneSet { 1 } else { rng.usize(1..=2) };
            let source = pick(rng, &[Source::Kruise, Source::Settings]);
            let budget = Budget { replicas_only: true, ..Budget::new(source, 0..count, Limit::MaxUnavailable(1)) };
            Plan::new(vec![seated(rng, kind, size); count], vec![budget])
        }
    };
    if matches!(family, Family::NodeQueue | Family::RefuseCordon) {
        let (max_unavailable, refuse_cordon) = (rng.usize(1..=2), family == Family::RefuseCordon);
        plan.node_budgets = vec![NodeBudget { max_unavailable, per_zone: false, refuse_cordon }];
        if rng.bool() {
            plan = zoned(rng);
            plan.node_budgets = vec![NodeBudget { max_unavailable: 1, per_zone: true, refuse_cordon }];
        } else if rng.bool() {
            plan.budgets.clear();
        }
        if rng.bool() {
            let refuse_cordon = refuse_cordon && rng.bool();
            plan.node_budgets.push(NodeBudget { max_unavailable: 2, per_zone: false, refuse_cordon });
        }
    } else if plan.zones == 1 && plan.workloads.iter().all(|workload| workload.kind != Kind::DaemonSet) {
        // With several pods to a node, one mark concerns several requests.
        plan.nodes = plan.nodes.div_ceil(rng.usize(1..=3)).max(2);
    }
    plan
}

/// A workload in each zone, or one that spans them. No budget yet.
fn zoned(rng: &mut Rng) -> Plan {
    let (zones, per_zone) = (rng.usize(2..=3), rng.usize(2..=3));
    let workloads = if rng.bool() {
        let pinned = |(zone, workload): (usize, Workload)| {
            let kind = if workload.kind == Kind::DaemonSet { Kind::StatefulSet } else { workload.kind };
            Workload { kind, zone: Some(zone), ..workload }
        };
        workloads(rng, zones, per_zone, per_zone).into_iter().enumerate().map(pinned).collect()
    } else {
        let kind = pick(rng, &[Kind::StatefulSet, Kind::DaemonSet]);
        vec![seated(rng, kind, zones * per_zone)]
    };
    Plan { zones, ..Plan::new(workloads, Vec::new()) }
}

fn seated(rng: &mut Rng, kind: Kind, size: usize) -> Workload {
    Workload { max_unavailable: rng.usize(1..=3), ..Workload::new(kind, size) }
}

fn per_group(rng: &mut Rng) -> Plan {
    let per = pick(rng, &[Per::Workload, Per::Zone, Per::Node, Per::Ordinal, Per::Revision]);
    let plan = match per {
        Per::Workload => Plan::new(workloads(rng, 2, 2, 4), Vec::new()),
        Per::Zone => zoned(rng),
        Per::Ordinal => Plan::new(vec![seated(rng, Kind::StatefulSet, 2); 3], Vec::new()),
        Per::Revision => {
            let canary =
                Workload { outdated: Some(rng.usize(2..=3)), paused: true, ..Workload::new(Kind::StatefulSet, 5) };
            Plan::new(vec![canary], Vec::new())
        }
        Per::Node => {
            Plan { nodes: 3, ..Plan::new((0..3).map(|_| seated(rng, Kind::DaemonSet, 3)).collect(), Vec::new()) }
        }
    };
    let budget = Budget::new(Source::Settings, 0..plan.workloads.len(), Limit::MaxUnavailable(1));
    Plan { budgets: vec![Budget { per: Some(per), ..budget }], ..plan }
}
