//! The scenarios in which simpler rules for turns failed.

use super::{KINDS, disrupt_each, holds, one_group, with_a_late_replica};
use crate::model::{How, Mark, World, clients};
use crate::plan::{Budget, Delay, Kind, Limit, Plan, Source, Workload};
use crate::report::Sign;

#[test]
fn a_cordon_that_one_replica_hears_90_ms_late_does_not_rank_two_pods_first() {
    let mut plan = with_a_late_replica(one_group(Source::Settings, Kind::Deployment, 4, 1));
    plan.delays.kubelet = Delay::Exactly(300);
    let total = holds(&plan, 300, |world| {
        disrupt_each(world, 0, 1..4, How::Delete);
        let cordon_at = world.draw(Delay::UpTo(600));
        world.after(cordon_at, |task| clients::drain(task, 0, Mark::Cordon, Delay::UpTo(300), 0));
    });
    assert!(total.count(Sign::RaceForLastRoom) > 300);
}

#[test]
fn a_look_that_takes_20_ms_and_ends_after_its_slot_admits_nothing() {
    let mut plan = one_group(Source::Settings, Kind::Deployment, 3, 1);
    plan.delays.commit = Delay::Exactly(100);
    // A look has two lists, of budgets and of pods.
    plan.delays.slow_list = Some((1, Delay::Exactly(10)));
    plan.delays.oversleep = Delay::UpTo(65);
    let total = holds(&plan, 200, |world| disrupt_each(world, 0, 0..3, How::Delete));
    assert!(total.count(Sign::RaceForLastRoom) > 200);
}

#[test]
fn a_pod_that_has_just_recovered_is_not_evicted_for_free() {
    let plan = with_a_late_replica(one_group(Source::Settings, Kind::Deployment, 3, 1));
    let total = holds(&plan, 200, |world| {
        world.after(0, |task| clients::fail(task, 0, 1500));
        disrupt_each(world, 1600, [1], How::Delete);
        disrupt_each(world, 1501 + world.draw(Delay::UpTo(1000)), [0], How::Evict);
    });
    assert_eq!(total.count(Sign::Disruption), 2 * 200);
    assert!(total.answers.iter().all(|answer| answer.slept || answer.refusal.is_some()));
}

#[test]
fn a_pod_in_two_overlapping_budgets_gets_its_turn() {
    for size in 1..=4 {
        let budget = |over| Budget::new(Source::Settings, over, Limit::MaxUnavailable(1));
        let plan = Plan::new(vec![Workload::new(Kind::StatefulSet, size); 3], vec![budget([0, 1]), budget([1, 2])]);
        let total = holds(&plan, 20, |world| disrupt_each(world, 0, size..2 * size, How::Delete));
        assert_eq!(total.count(Sign::Disruption), 20 * size);
    }
}

#[test]
fn a_rollout_as_wide_as_its_budget_ends_although_one_pod_stays_broken() {
    for (kind, size) in [(Kind::DaemonSet, 8), (Kind::StatefulSet, 8), (Kind::DaemonSet, 40)] {
        let mut plan = one_group(Source::Settings, kind, size, 2);
        plan.workloads[0] = Workload { max_unavailable: 2, broken_seat: Some(0), ..Workload::new(kind, size) };
        let total = holds(&plan, 3, |world| world.after(0, |task| clients::start_rollout(task, 0)));
        assert_eq!(total.count(Sign::RolloutDisruption), 3 * (size - 1));
    }
}

#[test]
fn evictions_that_the_api_server_retries_do_not_break_an_overlapping_budget() {
    for kind in KINDS {
        let mut plan = one_group(Source::Native, kind, 6, 4);
        plan.budgets.push(Budget::new(Source::Settings, [0], Limit::MaxUnavailable(2)));
        plan.delays.commit = Delay::Exactly(20);
        let total = holds(&plan, 30, |world| disrupt_each(world, 0, 0..6, How::Evict));
        assert!(total.count(Sign::LateEviction) >= 10);
    }
}

#[test]
fn a_1000_pod_daemon_set_wider_than_its_budget_is_told_to_narrow_its_strategy() {
    let mut plan = one_group(Source::Settings, Kind::DaemonSet, 1000, 2);
    plan.workloads[0].max_unavailable = 10;
    let world = World::new(plan, 0);
    world.after(0, |task| clients::start_rollout(task, 0));
    let report = world.run_for(100);
    assert!(report.refusals().count() > 0);
    for refusal in report.refusals() {
        assert!(refusal.contains("Narrow the rollout's maxUnavailable to fit the budget"), "{refusal}");
    }
}
