//! The tests, and what the scripted ones share.

#[cfg(debug_assertions)]
mod disabled_checks;
mod failure_table;
mod in_place;
mod latency;
mod regressions;
mod schedules;
mod stalled_watch;
mod waiting;

use std::rc::Rc;

use disruption_guard::Millis;

use crate::model::{How, Request, Task, World, clients};
use crate::plan::{Budget, Delay, Kind, Limit, Plan, Replica, Source, Workload};
use crate::report::Report;

const KINDS: [Kind; 3] = [Kind::Deployment, Kind::StatefulSet, Kind::DaemonSet];

/// One workload under one budget. Pod `n` is on node `n`.
fn one_group(source: Source, kind: Kind, size: usize, room: usize) -> Plan {
    Plan::new(vec![Workload::new(kind, size)], vec![Budget::new(source, [0], Limit::MinAvailable(size - room))])
}

/// One replica hears at once and the other 90 ms late, which with the commit is all that is allowed.
fn with_a_late_replica(mut plan: Plan) -> Plan {
    plan.delays.replicas.push(Replica { skew: 0, lag: Delay::Exactly(90) });
    plan.delays.commit = Delay::Exactly(10);
    plan
}

/// Plays the script from `count` points of the timetable. None may overshoot or starve.
#[track_caller]
fn holds(plan: &Plan, count: u64, script: impl Fn(&Rc<World>)) -> Report {
    let mut total = Report::default();
    for seed in 0..count {
        let world = World::new(plan.clone(), seed);
        script(&world);
        let report = world.run();
        assert_eq!(report.fault(), None, "seed {seed} of {plan:?}");
        total.absorb(report);
    }
    total
}

/// A client for each pod, which retries until it gets through.
fn disrupt_each(world: &Rc<World>, after: Millis, pods: impl IntoIterator<Item = usize>, how: How) {
    for pod in pods {
        world.after(after, move |task| clients::disrupt(task, pod, how, Delay::UpTo(1000)));
    }
}

/// One try, by an administrator.
fn try_once(task: &Task, pod: usize, how: How) {
    Request::by_admin(how).send(task, pod);
}
