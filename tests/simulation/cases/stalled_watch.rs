//! After an outage of the API server, the policy's watches and the controllers' stay behind together.
//! That breaks the policy's assumption. The budget has to hold all the same.

use std::rc::Rc;

use disruption_guard::Millis;

use super::{KINDS, one_group, try_once};
use crate::model::{How, Life, Mark, Stall, World, clients};
use crate::plan::{Budget, Delay, Kind, Limit, NodeBudget, Plan, Source, Unit, WatchFault, Workload};
use crate::report::{Report, Sign};

/// Longer than any of these scripts.
const STALL: Millis = 600_000;

const BURST: Millis = 0;
const TRICKLE: Millis = 700;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Check {
    Works,
    /// And one replica's watches have caught up, so the two rank differently.
    WorksOnOneStaleReplica,
    TakenOut,
}

fn stalled(mut plan: Plan, seed: u64, check: Check, script: impl Fn(&Rc<World>)) -> Report {
    plan.delays.kubelet = Delay::Exactly(STALL);
    let world = World::new(plan, seed);
    let (watches_at, reads_too) = (world.now(), check == Check::TakenOut);
    let spared_replica = (check == Check::WorksOnOneStaleReplica).then_some(0);
    world.stall.set(Some(Stall { watches_at, spared_replica, controllers_until: watches_at + STALL, reads_too }));
    script(&world);
    world.run_for(STALL)
}

/// One try for each pod, `pause` apart, by each of the ways in turn.
fn ask_for_all(world: &Rc<World>, pause: Millis, ways: &[How]) {
    for (pod, &how) in (0..world.pods.next_id()).zip(ways.iter().cycle()) {
        world.after(1 + pause * pod as Millis, move |task| try_once(task, pod, how));
    }
}

/// How many pods went in each of a few runs.
fn losses(size: usize, room: usize, pause: Millis, check: Check) -> Vec<usize> {
    let run = |seed: usize| {
        let plan = one_group([Source::Native, Source::Settings][seed % 2], KINDS[seed % 3], size, room);
        stalled(plan, seed as u64, check, |world| ask_for_all(world, pause, &[How::Delete, How::SetImage]))
            .count(Sign::Disruption)
    };
    (0..if size > 200 { 2 } else { 12 }).map(run).collect()
}

#[test]
fn neither_a_burst_nor_a_trickle_overshoots_a_group_of_up_to_128() {
    for (size, room) in [(3, 1), (10, 2), (40, 2), (40, 10), (100, 2), (100, 10), (128, 1)] {
        for pause in [BURST, 20, 150, TRICKLE] {
            let lost = losses(size, room, pause, Check::Works);
            assert!(lost.iter().all(|lost| (1..=room).contains(lost)), "{size} pods, {pause} ms apart: {lost:?}");
        }
    }
}

#[test]
fn a_burst_breaks_no_second_unit() {
    for (size, pause) in [(2, BURST), (4, BURST), (4, 150), (16, TRICKLE)] {
        let budget =
            Budget { unit: Some(Unit::Workload), ..Budget::new(Source::Settings, 0..4, Limit::MaxUnavailable(1)) };
        let plan = Plan::new(vec![Workload::new(Kind::StatefulSet, size); 4], vec![budget]);
        for seed in 0..20 {
            let report = stalled(plan.clone(), seed, Check::Works, |world| ask_for_all(world, pause, &[How::Delete]));
            assert!(report.overshoots.is_empty() && report.count(Sign::Disruption) > 0, "units of {size}, seed {seed}");
        }
    }
}

#[test]
fn a_stale_replica_and_a_fresh_one_do_not_share_out_the_same_room() {
    for (size, room) in [(5, 2), (10, 2), (10, 4), (12, 8)] {
        for seed in 0..300 {
            let mut plan = one_group(Source::Native, Kind::Deployment, size, room);
            plan.delays.replicas.resize(2, plan.delays.replicas[0]);
            let report = stalled(plan, seed, Check::WorksOnOneStaleReplica, |world| {
                world.after(1, move |task| {
                    try_once(task, 0, How::Delete);
                    (1..size).for_each(|pod| {
                        task.after(task.below(900) as Millis, move |task| try_once(task, pod, How::Delete))
                    });
                });
            });
            assert!(report.count(Sign::Disruption) <= room, "{size} pods with room for {room}, seed {seed}");
        }
    }
}

#[test]
fn a_burst_does_not_overshoot_a_group_of_1000() {
    for room in [2, 100] {
        let lost = losses(1000, room, BURST, Check::Works);
        assert!(lost.iter().all(|lost| (1..=room).contains(lost)), "room for {room}: {lost:?}");
    }
}

#[test]
fn without_the_check_they_overshoot() {
    for (size, pause) in [(10, BURST), (10, TRICKLE), (100, BURST), (100, TRICKLE)] {
        let lost = losses(size, 2, pause, Check::TakenOut);
        assert!(lost.iter().all(|lost| *lost > 2), "{size} pods, {pause} ms apart: {lost:?}");
    }
}

/// Each pod that goes is in the sample with a chance of 128 in 1,000, so 8 go on average.
#[test]
fn a_trickle_in_a_group_of_1000_ends_when_a_sampled_pod_has_gone() {
    let run = |seed| {
        let script = |world: &Rc<World>| {
            for turn in 0..80 {
                let pod = world.below(1000);
                world.after(1 + turn * TRICKLE, move |task| try_once(task, pod, How::Delete));
            }
        };
        stalled(one_group(Source::Native, Kind::Deployment, 1000, 8), seed, Check::Works, script)
    };
    let lost: Vec<usize> = (0..20).map(|seed| run(seed).count(Sign::Disruption)).collect();
    println!("pods lost in each stall: {lost:?}");
    assert!(!lost.contains(&0) && lost.iter().sum::<usize>() <= 20 * 11, "{lost:?}");
}

#[test]
fn an_eviction_shows_a_stale_cache_to_the_delete_after_it() {
    for seed in 0..200 {
        let report = stalled(one_group(Source::Native, Kind::Deployment, 10, 1), seed, Check::Works, |world| {
            world.after(1, |task| {
                try_once(task, 0, How::Evict);
                (1..10).for_each(|pod| task.after(0, move |task| try_once(task, pod, How::Delete)));
            });
        });
        assert_eq!(report.count(Sign::Disruption), 1, "seed {seed}");
    }
}

#[test]
fn a_cordon_that_the_cache_lacks_claims_no_lane_and_no_place_in_the_queue() {
    let in_lane = one_group(Source::Settings, Kind::Deployment, 10, 1);
    let node_budgets = vec![NodeBudget { max_unavailable: 1, per_zone: false, refuse_cordon: false }];
    for plan in [in_lane.clone(), Plan { node_budgets, budgets: Vec::new(), ..in_lane }] {
        for seed in 0..20 {
            let report = stalled(plan.clone(), seed, Check::Works, |world| {
                for pod in 0..5 {
                    world.after(1, move |task| {
                        clients::mark(task, pod, Mark::Cordon, None);
                        task.sleep(200);
                        try_once(task, pod, How::Evict);
                    });
                }
            });
            assert!(report.count(Sign::Disruption) <= 1, "seed {seed} of {plan:?}");
        }
    }
}

#[test]
fn the_refusal_names_the_cache() {
    let plan = one_group(Source::Native, Kind::Deployment, 10, 1);
    let report = stalled(plan, 0, Check::Works, |world| ask_for_all(world, 3000, &[How::Delete]));
    assert_eq!(report.refusals().filter(|refusal| refusal.contains("cache is behind")).count(), 9);
}

/// Beyond the sample, the owner's count of ready pods shows what the cache lacks.
#[test]
fn a_working_controller_shows_a_stale_cache_in_a_group_of_any_size() {
    for seed in 0..3 {
        let mut plan = one_group(Source::Settings, Kind::Deployment, 1000, 2);
        plan.delays.kubelet = Delay::Exactly(STALL);
        let world = World::new(plan, seed);
        let stall = Stall { watches_at: world.now(), spared_replica: None, controllers_until: 0, reads_too: false };
        world.stall.set(Some(stall));
        ask_for_all(&world, TRICKLE, &[How::Delete]);
        assert!((1..=2).contains(&world.run_for(STALL / 4).count(Sign::Disruption)));
    }
}

/// The stall hides the pod that has made a unit whole again, and the one that it replaced is still terminating.
#[test]
fn a_terminating_pod_of_a_deployment_does_not_let_the_rest_of_its_unit_go() {
    let workloads = vec![Workload::new(Kind::Deployment, 2), Workload::new(Kind::StatefulSet, 1)];
    let budget = Budget { unit: Some(Unit::Workload), ..Budget::new(Source::Settings, 0..2, Limit::MinAvailable(1)) };
    let mut plan = Plan::new(workloads, vec![budget]);
    plan.delays.kubelet = Delay::UpTo(30_000);
    for seed in 0..40 {
        let world = World::new(plan.clone(), seed);
        world.after(0, |task| {
            clients::fail(task, 2, STALL);
            clients::fail(task, 0, STALL);
            try_once(task, 0, How::Delete);
            let now = task.now();
            task.stall.set(Some(Stall {
                watches_at: now,
                spared_replica: None,
                controllers_until: now,
                reads_too: false,
            }));
            task.sleep(10_000);
            try_once(task, 1, How::Delete);
        });
        let report = world.run_for(STALL);
        assert_eq!((report.count(Sign::Disruption), report.count(Sign::Refusal)), (0, 1), "seed {seed}");
    }
}

/// The cached version of the deleted pod keeps moving, although the cache is seconds behind.
#[test]
fn a_lagging_watch_that_replays_edits_of_a_deleted_pod_admits_no_second_delete() {
    let mut plan = one_group(Source::Native, Kind::Deployment, 3, 1);
    let fault = WatchFault { replica: 0, kind: None, starts: 0, lasts: STALL, max_lag: 4000, recovery_speed: 2 };
    (plan.delays.watch_faults, plan.delays.kubelet) = (vec![fault], Delay::Exactly(STALL));
    for seed in 0..50 {
        let world = World::new(plan.clone(), seed);
        world.after(0, |task| {
            for _ in 0..100 {
                task.pods.update(task.now(), 0, |_| {});
                task.sleep(50);
            }
            task.pods.update(task.now(), 0, |pod| pod.life = Life::Terminating(task.now()));
            try_once(task, 1, How::Delete);
        });
        let report = world.run_for(STALL);
        assert_eq!((report.count(Sign::Disruption), report.count(Sign::Refusal)), (0, 1), "seed {seed}");
    }
}

#[test]
fn an_earlier_cordon_that_the_cache_still_shows_gives_no_queue_position() {
    let node_budgets = vec![NodeBudget { max_unavailable: 1, per_zone: false, refuse_cordon: false }];
    let mut plan = Plan { node_budgets, budgets: Vec::new(), ..one_group(Source::Settings, Kind::Deployment, 4, 1) };
    let fault = WatchFault { replica: 0, kind: None, starts: 500, lasts: STALL, max_lag: STALL, recovery_speed: 2 };
    plan.delays.watch_faults = vec![fault];
    let world = World::new(plan, 0);
    world.after(0, |task| {
        clients::mark(task, 1, Mark::Cordon, Some(2000));
        for node in [0, 1] {
            clients::mark(task, node, Mark::Cordon, None);
            task.sleep(2000);
        }
        try_once(task, 1, How::Evict);
    });
    let report = world.run_for(STALL);
    assert_eq!((report.count(Sign::Disruption), report.count(Sign::Refusal)), (0, 1));
}
