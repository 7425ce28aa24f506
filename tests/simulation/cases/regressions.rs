//! Faults that random schedules found in the policy.

use super::{KINDS, disrupt_each, holds, one_group, try_once, with_a_late_replica};
use crate::model::{How, Life, Mark, Pod, Request, clients};
use crate::plan::{Budget, Delay, Kind, Limit, Plan, Source, Workload};
use crate::report::Sign;

/// A pod that is deleted stays missing for seconds.
fn with_slow_controllers(mut plan: Plan) -> Plan {
    plan.delays.kubelet = Delay::Exactly(10);
    plan.delays.controller_lag = Delay::Exactly(5000);
    plan
}

#[test]
fn a_workload_whose_pods_are_all_missing_still_counts() {
    for kind in KINDS {
        let one = Limit::MaxUnavailable(1);
        for (source, limit) in [(Source::Native, one), (Source::Kruise, one), (Source::Settings, Limit::Quorum)] {
            let workloads = vec![Workload::new(kind, 1), Workload::new(Kind::Deployment, 3)];
            let plan = with_slow_controllers(Plan::new(workloads, vec![Budget::new(source, [0, 1], limit)]));
            holds(&plan, 5, |world| {
                world.after(0, |task| try_once(task, 0, How::Delete));
                disrupt_each(world, 2000, [1], How::Delete);
            });
        }
    }
}

#[test]
fn a_missing_workload_does_not_free_the_rollout_of_another() {
    let workloads = vec![Workload::new(Kind::StatefulSet, 1), Workload::new(Kind::DaemonSet, 3)];
    let budget = Budget::new(Source::Settings, [0, 1], Limit::MinAvailable(3));
    holds(&with_slow_controllers(Plan::new(workloads, vec![budget])), 5, |world| {
        world.after(0, |task| clients::start_rollout(task, 1));
        world.after(3000, |task| try_once(task, 0, How::Delete));
    });
}

#[test]
fn a_zone_whose_pods_are_all_missing_is_not_taken_for_the_other_zone() {
    let budget = Budget { one_zone_at_a_time: true, ..Budget::new(Source::Settings, [0], Limit::MaxUnavailable(3)) };
    let plan = Plan { zones: 2, ..Plan::new(vec![Workload::new(Kind::StatefulSet, 4)], vec![budget]) };
    holds(&with_slow_controllers(plan), 5, |world| {
        disrupt_each(world, 0, [1, 3], How::Delete);
        disrupt_each(world, 2500, [0], How::Delete);
    });
}

#[test]
fn an_image_change_in_the_second_of_a_pods_creation_counts_without_generations() {
    let mut plan = Plan { pod_generations: false, ..one_group(Source::Settings, Kind::Deployment, 2, 1) };
    plan.delays.kubelet = Delay::UpTo(3000);
    holds(&plan, 100, |world| {
        world.after(0, |task| {
            try_once(task, 0, How::Delete);
            task.sleep(20);
            try_once(task, 2, How::SetImage);
            clients::disrupt(task, 1, How::Delete, Delay::Exactly(100));
        });
    });
}

#[test]
fn an_eviction_does_not_take_its_old_nodes_lane_to_the_replacement() {
    let mut plan = one_group(Source::Settings, Kind::StatefulSet, 3, 1);
    plan.delays.kubelet = Delay::Exactly(0);
    plan.delays.controller_lag = Delay::Exactly(0);
    plan.delays.oversleep = Delay::UpTo(150);
    let total = holds(&plan, 200, |world| {
        world.after(0, |task| {
            clients::mark(task, 0, Mark::Cordon, None);
            disrupt_each(task, 0, [0], How::Evict);
            task.sleep(20);
            clients::fail(task, 0, 100);
            Request::by_admin(How::Delete).send(task, 0);
            disrupt_each(task, 20, 1..3, How::Delete);
        });
    });
    assert!(total.count(Sign::RaceForLastRoom) > 100);
}

#[test]
fn the_echo_of_a_cordon_seldom_costs_a_drain_its_turn() {
    let total = holds(&one_group(Source::Settings, Kind::Deployment, 30, 1), 200, |world| {
        world.after(0, |task| clients::drain(task, 0, Mark::Cordon, clients::DRAIN_RETRY, 0));
    });
    // The notice, the wait for the lane and half a slot come to 700 ms at most.
    let second_tries = total.answers.iter().filter(|answer| answer.waited > 720).count();
    assert!(second_tries < 60, "{second_tries} of 200");
}

#[test]
fn a_pod_that_restarted_without_turning_unready_is_no_witness() {
    let mut plan = one_group(Source::Settings, Kind::Deployment, 3, 1);
    plan.delays.commit = Delay::UpTo(100);
    plan.delays.kubelet = Delay::UpTo(100);
    holds(&plan, 1500, |world| {
        world.after(0, |task| clients::delete_as_it_restarts(task, 0));
        disrupt_each(world, 0, 1..3, How::Delete);
    });
}

/// The replacement of the first pod to go makes the group look healthy while a retry is pending.
#[test]
fn a_delete_waits_for_a_retried_eviction_in_a_group_that_has_just_healed() {
    let mut plan = one_group(Source::Native, Kind::Deployment, 4, 2);
    plan.delays.commit = Delay::UpTo(100);
    plan.delays.kubelet = Delay::Exactly(50);
    plan.delays.disruption_controller_lag = Delay::UpTo(50);
    let total = holds(&plan, 1000, |world| {
        disrupt_each(world, 0, 0..2, How::Evict);
        disrupt_each(world, world.draw(Delay::UpTo(1000)), 2..4, How::Delete);
    });
    assert!(total.count(Sign::LateEviction) > 20);
}

#[test]
fn a_group_too_large_to_read_in_one_slot_is_still_drained_within_its_budget() {
    let mut plan = with_a_late_replica(one_group(Source::Settings, Kind::Deployment, 2100, 1));
    plan.delays.pod_list = Some(Delay::Exactly(400));
    plan.delays.kubelet = Delay::Exactly(300);
    let total = holds(&plan, 4, |world| {
        for node in 0..3 {
            world.after(0, move |task| clients::drain(task, node, Mark::Cordon, Delay::UpTo(300), 0));
        }
    });
    assert!(total.count(Sign::Disruption) >= 4 * 3);
}

#[test]
fn evictions_do_not_count_on_a_pod_that_was_edited_while_unready() {
    let mut plan = one_group(Source::Native, Kind::StatefulSet, 5, 2);
    (plan.delays.kubelet, plan.delays.commit) = (Delay::Exactly(3000), Delay::UpTo(90));
    plan.delays.disruption_controller_lag = Delay::Exactly(1);
    holds(&plan, 600, |world| {
        world.after(0, |task| {
            clients::fail(task, 0, 400);
            task.sleep(10);
            try_once(task, 0, How::SetImage);
        });
        (1..5).for_each(|pod| world.after(150, move |task| try_once(task, pod, How::Evict)));
    });
}

#[test]
fn a_surge_pod_does_not_hide_a_workload_whose_pods_are_all_missing() {
    let surging = Workload { max_unavailable: 0, max_surge: 1, ..Workload::new(Kind::Deployment, 3) };
    let budget = Budget::new(Source::Native, [0, 1], Limit::MinAvailable(3));
    let plan = Plan::new(vec![surging, Workload::new(Kind::StatefulSet, 1)], vec![budget]);
    let total = holds(&plan, 3, |world| {
        world.after(0, |task| {
            // No controller hears of these writes.
            task.pods.update(task.now(), 3, |pod| pod.life = Life::Gone);
            let surge_pod = Pod { id: 4, name: "surge".into(), ..task.pods.get(0).object.clone() };
            task.pods.create(task.now(), surge_pod);
            task.pods.update(task.now(), 1, |pod| pod.memory += 1);
            task.pods.update(task.now(), 1, |pod| pod.generation += 1);
            Request { user: "system:serviceaccount:ops:script", ..Request::by_admin(How::Delete) }.ask(task, 0);
        });
    });
    assert_eq!(total.refusals().count(), 3);
}
