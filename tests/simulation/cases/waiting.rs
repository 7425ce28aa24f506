//! Who waits, and for how long.

use disruption_guard::Millis;

use super::{KINDS, holds, one_group, try_once};
use crate::model::{How, Mark, Request, Task, clients};
use crate::plan::{Delay, Kind, NodeBudget, Plan, Source};
use crate::report::{Answer, Report};

const WAYS: [How; 3] = [How::Delete, How::Evict, How::SetImage];

/// Everything that could make a request sleep: a native budget, and a node queue.
fn guarded_group() -> Plan {
    let node_budgets = vec![NodeBudget { max_unavailable: 1, per_zone: false, refuse_cordon: false }];
    Plan { node_budgets, ..one_group(Source::Native, Kind::Deployment, 5, 1) }
}

/// Asks about pod 0, whose node has only just been cordoned.
#[track_caller]
fn assert_answered_at_once(request: Request, admitted: bool, prepare: fn(&Task)) {
    holds(&guarded_group(), 12, |world| {
        world.after(0, move |task| {
            prepare(task);
            clients::mark(task, 0, Mark::Cordon, None);
            let answer = request.ask(task, 0);
            assert_eq!((answer.refusal.is_none(), answer.slept), (admitted, false), "{request:?}: {answer:?}");
        });
    });
}

#[test]
fn a_refusal_for_lack_of_room_never_sleeps() {
    for how in WAYS {
        assert_answered_at_once(Request::by_admin(how), false, |task| clients::fail(task, 1, 5000));
    }
}

#[test]
fn a_dry_run_never_sleeps() {
    let in_query = WAYS.map(|how| Request { dry_run_in_query: true, ..Request::by_admin(how) });
    let in_body = Request { dry_run_in_body: true, ..Request::by_admin(How::Evict) };
    for request in in_query.into_iter().chain([in_body]) {
        assert_answered_at_once(request, true, |_| {});
        assert_answered_at_once(request, false, |task| clients::fail(task, 1, 5000));
    }
}

#[test]
fn a_pod_that_is_already_down_passes_without_sleep() {
    for request in WAYS.map(Request::by_admin) {
        assert_answered_at_once(request, true, |task| (0..2).for_each(|pod| clients::fail(task, pod, 5000)));
        assert_answered_at_once(request, true, |task| try_once(task, 0, How::Delete));
    }
    assert_answered_at_once(Request::by_admin(How::SetImage), true, |task| try_once(task, 0, How::SetImage));
}

#[test]
fn recovery_and_teardown_pass_without_sleep() {
    for user in [
        "system:node:node0",
        "system:kube-scheduler",
        "system:kube-controller-manager",
        "system:serviceaccount:kube-system:generic-garbage-collector",
        "system:serviceaccount:kube-system:namespace-controller",
        "system:serviceaccount:kube-system:pod-garbage-collector",
        "system:serviceaccount:kube-system:node-controller",
    ] {
        let request = Request { user, ..Request::by_admin(How::Delete) };
        assert_answered_at_once(request, true, |task| clients::fail(task, 1, 5000));
    }
}

#[test]
fn a_lone_delete_in_a_healthy_group_is_never_refused_up_to_40_pods_for_each_unit_of_room() {
    let larger = [(41, 2), (80, 2), (119, 3), (120, 3), (400, 10), (1000, 25)];
    for (size, room) in (2..=40).map(|size| (size, 1)).chain(larger) {
        for source in [Source::Native, Source::Settings] {
            let total = holds(&one_group(source, KINDS[size % 3], size, room), 60, |world| {
                world.after(0, move |task| try_once(task, task.below(size), How::Delete));
            });
            assert_eq!(total.refusals().next(), None, "{size} pods");
        }
    }
}

#[test]
fn a_lone_delete_right_after_a_replacement_became_ready_is_never_refused() {
    for size in [2, 3, 10, 11, 22, 30] {
        for kind in KINDS {
            let mut plan = one_group(Source::Native, kind, size, 1);
            plan.delays.kubelet = Delay::UpTo(1500);
            let total = holds(&plan, 40, |world| {
                world.after(0, move |task| {
                    try_once(task, 0, How::Delete);
                    let replacement = size;
                    while task.pods.next_id() == replacement || !task.pods.get(replacement).ready {
                        task.sleep(5);
                    }
                    try_once(task, if task.one_in(2) { replacement } else { 1 + task.below(size - 1) }, How::Delete);
                });
            });
            assert_eq!(total.refusals().next(), None, "{size} pods of a {kind:?}");
        }
    }
}

fn get_mean_wait(total: &Report) -> Millis {
    assert_eq!(total.refusals().next(), None);
    total.answers.iter().map(|answer| answer.waited).sum::<Millis>() / total.answers.len() as Millis
}

fn median_wait(total: &Report) -> Millis {
    assert_eq!(total.refusals().next(), None);
    let mut waits: Vec<Millis> = total.answers.iter().map(|answer| answer.waited).collect();
    waits.sort_unstable();
    waits[waits.len() / 2]
}

#[test]
fn a_lone_delete_waits_a_median_of_490_ms_at_3_pods_and_1350_ms_at_10() {
    for (size, most) in [(3, 490), (10, 1350)] {
        let total = holds(&one_group(Source::Native, Kind::Deployment, size, 1), 400, |world| {
            world.after(0, move |task| try_once(task, task.below(size), How::Delete));
        });
        let median = median_wait(&total);
        println!("a lone delete at {size} pods waits a median of {median} ms");
        assert!(median <= most);
    }
}

#[test]
fn deletes_in_a_row_take_350_ms_each_while_there_is_ample_room() {
    let mut plan = one_group(Source::Native, Kind::Deployment, 10, 8);
    plan.delays.kubelet = Delay::Exactly(300);
    let total =
        holds(&plan, 100, |world| world.after(0, |task| (0..8).for_each(|pod| try_once(task, pod, How::Delete))));
    let mean = get_mean_wait(&total);
    println!("deletes in a row wait a mean of {mean} ms");
    assert!(mean <= 350);
    assert!(total.answers.iter().any(|answer| answer.waited < 150), "none made the very next slot");
}

#[test]
fn under_another_kind_of_budget_a_drain_waits_a_median_of_600_ms_at_any_size() {
    for (size, tries) in [(3, 200), (30, 200), (1000, 25)] {
        let total = holds(&one_group(Source::Settings, Kind::Deployment, size, 1), tries, |world| {
            world.after(0, move |task| clients::drain(task, task.below(size), Mark::Cordon, clients::DRAIN_RETRY, 0));
        });
        let median = median_wait(&total);
        println!("an eviction from a cordoned node at {size} pods waits a median of {median} ms");
        assert!(median <= 600);
    }
}

#[test]
fn a_tainted_node_is_drained_without_a_refusal_in_a_large_group() {
    let total = holds(&one_group(Source::Settings, Kind::Deployment, 200, 1), 50, |world| {
        world.after(0, |task| clients::drain(task, task.below(200), Mark::KarpenterTaint, clients::DRAIN_RETRY, 0));
    });
    assert!(median_wait(&total) <= 1200);
}

#[test]
fn an_eviction_under_a_native_budget_alone_takes_two_looks_and_is_never_refused_whatever_is_cordoned() {
    for (size, tries) in [(3, 200), (120, 200), (1000, 60)] {
        for cordoned in [0, 1, size] {
            let total = holds(&one_group(Source::Native, Kind::Deployment, size, 1), tries, |world| {
                world.traced.set(true);
                world.after(0, move |task| {
                    (0..cordoned).for_each(|node| clients::mark(task, node, Mark::Cordon, None));
                    try_once(task, 0, How::Evict);
                });
            });
            assert!(median_wait(&total) <= 350, "{size} pods, {cordoned} cordoned");
            for answer in &total.answers {
                assert_eq!((calls(answer, "List", "Pod"), calls(answer, "Get", "Pod")), (2, 1));
            }
        }
    }
}

fn calls(answer: &Answer, verb: &str, kind: &str) -> usize {
    let kind = format!("kind: {kind:?}");
    answer.host_calls.iter().filter(|call| call.starts_with(verb) && call.contains(&kind)).count()
}

#[test]
fn evictions_in_a_row_take_220_ms_each_while_the_evicted_pods_terminate() {
    let plan = one_group(Source::Native, Kind::Deployment, 30, 20);
    let total =
        holds(&plan, 30, |world| world.after(0, |task| (0..20).for_each(|pod| try_once(task, pod, How::Evict))));
    let mean = get_mean_wait(&total);
    println!("evictions in a row wait a mean of {mean} ms");
    assert!(mean <= 220);
}

#[test]
fn a_rollout_that_fits_its_budget_waits_a_mean_of_330_ms_for_each_pod() {
    for kind in KINDS {
        let total = holds(&one_group(Source::Settings, kind, 20, 1), 5, |world| {
            world.after(0, |task| clients::start_rollout(task, 0));
        });
        let mean = total.answers.iter().map(|answer| answer.waited).sum::<Millis>() / 100;
        println!("the rollout of a {kind:?} waits a mean of {mean} ms");
        assert!(mean <= 330 && total.refusals().next().is_none());
    }
}

#[test]
fn a_waiting_request_leaves_soon_after_the_room_has_gone() {
    let mut plan = one_group(Source::Native, Kind::Deployment, 40, 1);
    plan.delays.kubelet = Delay::Exactly(60_000);
    let total = holds(&plan, 20, |world| {
        (0..40).for_each(|pod| world.after(0, move |task| try_once(task, pod, How::Delete)));
    });
    let longest = total.answers.iter().map(|answer| answer.waited).max();
    assert!(longest < Some(2500), "{longest:?}");
}

#[test]
fn evictions_are_said_to_be_in_flight_only_where_one_was_made() {
    let mut plan = one_group(Source::Native, Kind::Deployment, 12, 4);
    plan.delays.kubelet = Delay::Exactly(30_000);
    for how in [How::Delete, How::Evict] {
        let total = holds(&plan, 10, |world| {
            world.after(0, move |task| {
                try_once(task, 0, how);
                task.after(0, |task| try_once(task, 1, How::SetImage));
                // Each of these writes the budget.
                for _ in 0..40 {
                    clients::fail(task, 2, 200);
                    task.sleep(400);
                }
            });
        });
        let said = total.refusals().filter(|refusal| refusal.contains("evictions may be in flight")).count();
        assert_eq!((total.refusals().count(), said > 0), (10, how == How::Evict));
    }
}
