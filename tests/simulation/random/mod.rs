//! A schedule from a seed: a cluster, delays that use up the policy's whole assumption, and a storm.

mod clusters;

use std::rc::Rc;

use disruption_guard::Millis;
use fastrand::Rng;

use crate::model::{How, Mark, Task, World, clients};
use crate::plan::{Delay, Delays, PROPAGATION, Plan, Replica, ServerRollout, WatchFault};
use clusters::cluster;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Native,
    /// A native budget with room for several, and evictions that collide on it.
    Conflicts,
    Kruise,
    Settings,
    Overlapping,
    /// Around and above the size at which several members share a step of the rotation.
    Large,
    Quorum,
    Zones,
    /// A percentage of each zone, and zones of different sizes.
    ZoneShares,
    WarmUp,
    Units,
    PerGroup,
    /// A budget on a label that comes and goes with readiness.
    Roles,
    NodeQueue,
    RefuseCordon,
}

impl Family {
    pub fn of(seed: u64) -> Self {
        use Family::*;
        const MIX: [Family; 23] = [
            Native,
            Native,
            Conflicts,
            Conflicts,
            Kruise,
            Settings,
            Settings,
            Overlapping,
            Overlapping,
            Large,
            Quorum,
            Zones,
            Zones,
            ZoneShares,
            WarmUp,
            WarmUp,
            Units,
            Units,
            PerGroup,
            PerGroup,
            Roles,
            NodeQueue,
            RefuseCordon,
        ];
        MIX[seed as usize % MIX.len()]
    }
}

pub fn schedule(seed: u64, propagation_delay: Millis) -> Rc<World> {
    let rng = &mut Rng::with_seed(seed);
    let plan =
        Plan { propagation_delay, delays: delays(rng), pod_generations: rng.bool(), ..cluster(rng, Family::of(seed)) };
    let server_rollout = (propagation_delay > 0 && rng.u8(..8) == 0)
        .then(|| ServerRollout { old_delay: pick(rng, &[110, 200]), old_stops: rng.i64(0..6000) });
    let world = World::new(Plan { server_rollout, ..plan }, rng.u64(..));
    storm(rng, &world);
    if Family::of(seed) == Family::Conflicts || Family::of(seed) == Family::WarmUp && rng.bool() {
        evict_all_at_once(&world);
    }
    world
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Skew, the reply to a get, commit delay and lag add up to exactly `PROPAGATION`. The reply counts because
/// an unready pod's eviction rests on it. In a third of the schedules, watches also fail.
fn delays(rng: &mut Rng) -> Delays {
    let skew = pick(rng, &[0, 0, 0, 10, 40, 90]);
    let latency = pick(rng, &[0, 0, 0, 5, 20, 50]);
    let max_get_return = (latency / 2).min(PROPAGATION - skew);
    let commit = (PROPAGATION - skew - max_get_return) * pick(rng, &[0, 10, 50, 90, 100]) / 100;
    let lag = PROPAGATION - skew - max_get_return - commit;
    let skews = [0, skew, rng.i64(0..=skew)];
    let (replica_count, fault_count) = (rng.usize(2..=3), pick(rng, &[0, 0, 0, 0, 1, 3]));
    Delays {
        replicas: skews[..replica_count].iter().map(|skew| Replica { skew: *skew, lag: Delay::UpTo(lag) }).collect(),
        commit: Delay::UpTo(commit),
        host_call: Delay::UpTo(pick(rng, &[0, 1, 2])),
        get: pick(rng, &[Delay::Exactly(latency), Delay::UpTo(latency)]),
        max_get_return,
        // Some requests can't pass at such a latency, and are told to change the settings.
        get_lasts: 30_000,
        oversleep: Delay::UpTo(pick(rng, &[0, 0, 2, 80])),
        undersleep: Delay::UpTo(pick(rng, &[0, 0, 0, PROPAGATION])),
        pod_list: None,
        slow_list: pick(rng, &[None, Some((6, Delay::UpTo(90))), Some((12, Delay::UpTo(400)))]),
        controller_lag: Delay::UpTo(pick(rng, &[5, 100, 600])),
        disruption_controller_lag: Delay::UpTo(pick(rng, &[5, PROPAGATION / 2])),
        kubelet: Delay::UpTo(pick(rng, &[100, 600, 1500, 3000])),
        pull: Delay::UpTo(pick(rng, &[0, 0, 2000])),
        kubelet_skews: pick(rng, &[[0, 0, 0], [0, -1500, 700], [-3000, 3000, -900]]).to_vec(),
        watch_faults: (0..fault_count).map(|_| draw_watch_fault(rng, replica_count)).collect(),
    }
}

/// A watch that lags, or freezes if `max_lag` is never reached. It recovers slowly or at once.
fn draw_watch_fault(rng: &mut Rng, replica_count: usize) -> WatchFault {
    WatchFault {
        replica: rng.usize(..replica_count),
        kind: pick(rng, &[None, None, Some("Pod"), Some("Node"), Some("PodDisruptionBudget")]),
        starts: rng.i64(0..5000),
        lasts: rng.i64(500..20_000),
        max_lag: pick(rng, &[300, 1500, 4000, Millis::MAX]),
        recovery_speed: pick(rng, &[2, 10, 10_000]),
    }
}

/// Clients that retry until they get through, amid changes that come at any moment.
fn storm(rng: &mut Rng, world: &Rc<World>) {
    let plan = &world.plan;
    let (queued, nodes) = (!plan.node_budgets.is_empty(), plan.nodes);
    let span = pick(rng, &[1, 300, 1500, 4000]);
    let retry = pick(rng, &[Delay::UpTo(400), Delay::UpTo(1000), Delay::UpTo(3000), clients::DRAIN_RETRY]);
    let marks = &[Mark::Cordon, Mark::Cordon, Mark::Cordon, Mark::AutoscalerTaint, Mark::KarpenterTaint];
    if queued && rng.u8(..3) == 0 {
        let (node, lasts) = (rng.usize(..nodes), rng.i64(0..6000));
        world.after(0, move |task| clients::await_node(task, node, lasts));
    }
    for _ in 0..rng.usize(2..=10) {
        let how = pick(rng, &[How::Delete, How::Evict, How::Evict, How::SetImage, How::Resize]);
        world.after(rng.i64(0..span), move |task| on_any_pod(task, |pod| clients::disrupt(task, pod, how, retry)));
    }
    for _ in 0..if queued { rng.usize(2..=5) } else { rng.usize(0..=2) } {
        let (node, mark, maintenance) = (rng.usize(..nodes), pick(rng, marks), rng.i64(0..3000));
        world.after(rng.i64(0..span), move |task| clients::drain(task, node, mark, retry, maintenance));
    }
    for (index, workload) in plan.workloads.iter().enumerate() {
        if workload.outdated.is_none() && workload.size <= 6 && rng.u8(..6) == 0 {
            world.after(rng.i64(0..span + 1000), move |task| clients::start_rollout(task, index));
        }
    }
    for _ in 0..pick(rng, &[0, 4, 12, 24]) {
        let (at, node, mark) = (rng.i64(0..span + 3000), rng.usize(..nodes), pick(rng, marks));
        let longest = pick(rng, &[30, 150, 500, 2000]);
        let lasts = rng.i64(1..longest);
        // A forgotten mark keeps its place in a queue, by design.
        let unless_forgotten = (queued || rng.u8(..10) > 0).then_some(lasts);
        match rng.u8(..10) {
            0..=3 => world.after(at, move |task| clients::mark(task, node, mark, unless_forgotten)),
            4..=5 => world.after(at, move |task| on_any_pod(task, |pod| clients::move_up(task, pod, unless_forgotten))),
            6 => world.after(at, move |task| on_any_pod(task, |pod| clients::fail(task, pod, lasts))),
            7 => world.after(at, |task| on_any_pod(task, |pod| clients::delete_as_it_restarts(task, pod))),
            8 => world.after(at, |task| on_any_pod(task, |pod| clients::edit_twice(task, pod))),
            _ => world.after(at, move |task| on_any_pod(task, |pod| clients::delete_as_it_recovers(task, pod, lasts))),
        }
    }
}

fn evict_all_at_once(world: &Rc<World>) {
    for pod in 0..world.pods.next_id() {
        world.after(0, move |task| clients::disrupt(task, pod, How::Evict, Delay::UpTo(1000)));
    }
}

fn on_any_pod(task: &Task, act: impl FnOnce(usize)) {
    let pods: Vec<usize> = task.pods.current().iter().filter(|pod| pod.is_running()).map(|pod| pod.id).collect();
    if !pods.is_empty() {
        act(pods[task.below(pods.len())]);
    }
}
