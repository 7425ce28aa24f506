//! A distant API server, a slow policy server, and whether the advice in a denial for timing works.

use disruption_guard::Millis;

use super::{KINDS, holds, one_group, try_once};
use crate::model::{How, Request, clients};
use crate::plan::{Delay, Kind, NodeBudget, Plan, Source};
use crate::report::Report;

fn with_round_trip(mut plan: Plan, round_trip: Millis) -> Plan {
    (plan.delays.get, plan.delays.max_get_return) = (Delay::Exactly(round_trip), round_trip / 2);
    plan
}

fn run_lone_requests(plan: &Plan, how: How, count: u64) -> Report {
    let size = plan.workloads[0].size;
    holds(plan, count, |world| world.after(0, move |task| try_once(task, task.below(size), how)))
}

/// The value that `refusal` advises for `setting`.
fn find_advised_value(refusal: &str, setting: &str) -> Option<Millis> {
    let value = refusal.split_once(&format!("turns.{setting} to "))?.1.split([' ', ',']).next()?;
    Some(humantime::parse_duration(value).expect(refusal).as_millis() as Millis)
}

#[test]
fn lone_deletes_pass_with_20_ms_of_round_trip_time() {
    for (size, room) in [(3, 1), (5, 1), (10, 1), (40, 1), (40, 4), (100, 10)] {
        // With the API server's own time, only one read fits in a window.
        for (source, round_trip) in [(Source::Native, 20), (Source::Settings, 20), (Source::Settings, 23)] {
            let mut plan = with_round_trip(one_group(source, KINDS[size % 3], size, room), round_trip);
            // Each of these pods then needs a get to show that it is not being updated.
            plan.pod_generations = size != 5;
            let total = run_lone_requests(&plan, How::Delete, 100);
            assert_eq!(total.refusals().next(), None, "{size} pods, {room} allowed, {source:?}, {round_trip} ms");
        }
    }
}

#[test]
fn where_latency_rules_a_delete_out_the_advised_settings_work() {
    let create_group = |size, room| one_group(Source::Native, Kind::Deployment, size, room);
    let mut slow_list = create_group(3, 1);
    slow_list.delays.pod_list = Some(Delay::Exactly(60));
    let distant = [(3, 1, 60), (10, 1, 100), (100, 10, 60), (40, 1, 40)];
    let distant = distant.map(|(size, room, round_trip)| with_round_trip(create_group(size, room), round_trip));
    for plan in distant.into_iter().chain([slow_list]) {
        let total = run_lone_requests(&plan, How::Delete, 30);
        assert!(total.refusals().count() > 0, "{plan:?}");
        for refusal in total.refusals().take(3) {
            let [delay, wait] = ["propagationDelay", "maxWait"].map(|setting| find_advised_value(refusal, setting));
            assert!(delay.or(wait).is_some(), "{refusal}\n{plan:?}");
            let (propagation_delay, max_wait) =
                (delay.unwrap_or(plan.propagation_delay), wait.unwrap_or(plan.max_wait));
            let advised = Plan { propagation_delay, max_wait, ..plan.clone() };
            assert_eq!(run_lone_requests(&advised, How::Delete, 15).refusals().next(), None, "after: {refusal}");
        }
    }
}

#[test]
fn a_server_that_wakes_late_says_that_it_is_busy() {
    let mut plan = one_group(Source::Native, Kind::Deployment, 3, 1);
    plan.delays.oversleep = Delay::Exactly(60);
    for how in [How::Delete, How::Evict] {
        let total = run_lone_requests(&plan, how, 20);
        assert!(total.refusals().count() >= 15);
        for refusal in total.refusals() {
            assert!(
                refusal.contains("too busy") && find_advised_value(refusal, "propagationDelay") > Some(120),
                "{refusal}"
            );
        }
    }
}

const COMMAND: &str = "take turns. Run `kubectl annotate";

#[test]
fn the_advised_annotation_gets_a_delete_through_however_late_the_retry_is() {
    for round_trip in [0, 20] {
        let plan = with_round_trip(one_group(Source::Native, Kind::Deployment, 120, 1), round_trip);
        let total = holds(&plan, 30, |world| {
            world.after(0, |task| {
                let Some(refusal) = Request::by_admin(How::Delete).ask(task, 0).refusal else { return };
                assert!(refusal.contains(COMMAND), "{refusal}");
                clients::move_up(task, 0, None);
                task.sleep(task.draw(Delay::UpTo(5000)));
                assert_eq!(Request::by_admin(How::Delete).ask(task, 0).refusal, None);
            });
        });
        assert!(total.refusals().count() >= 10);
    }
}

#[test]
fn the_advised_annotation_gets_a_cordon_through_among_1000_nodes() {
    let node_budgets = vec![NodeBudget { max_unavailable: 3, per_zone: false, refuse_cordon: true }];
    let plan = Plan { node_budgets, nodes: 1000, ..one_group(Source::Settings, Kind::Deployment, 2, 1) };
    let total = holds(&plan, 6, |world| {
        world.after(0, |task| {
            if !clients::try_cordon(task, 7) {
                task.nodes.update(task.now(), 7, |node| node.next = true);
                task.sleep(task.draw(Delay::UpTo(5000)));
                assert!(clients::try_cordon(task, 7));
            }
        });
    });
    assert!(total.refusals().count() > 0 && total.refusals().all(|refusal| refusal.contains(COMMAND)));
}
