//! The invariants of in-place updates, under seeded sequences of edits to one pod of three.

use std::cell::Cell;
use std::rc::Rc;

use disruption_guard::Millis;
use fastrand::Rng;

use super::one_group;
use crate::model::{How, Request, Task, World, clients};
use crate::plan::{Delay, Kind, Plan, Source};
use crate::random::pick;

const EDITED_POD: usize = 0;
const PEER: usize = 1;
const OTHER_PEER: usize = 2;
const SEED_COUNT: u64 = 1500;
const MINUTE: Millis = 60_000;

/// The model's pods have no grace period, so these are the policy's own timeouts, and a second for rounding.
const START_TIMEOUT: Millis = 11_000;
const PULL_TIMEOUT: Millis = 10 * MINUTE + 1000;

/// Has no watch lag, so that a dry run shows the policy's verdict on the true state.
fn draw_plan(rng: &mut Rng) -> Plan {
    let mut plan = one_group(pick(rng, &[Source::Native, Source::Settings]), Kind::StatefulSet, 3, 1);
    plan.delays.host_call = Delay::Exactly(0);
    plan.delays.kubelet = Delay::UpTo(pick(rng, &[100, 3000]));
    plan.delays.pull = Delay::UpTo(pick(rng, &[0, 5000]));
    Plan { pod_generations: rng.bool(), ..plan }
}

fn may_delete(task: &Task, pod: usize) -> bool {
    Request { dry_run_in_query: true, ..Request::by_admin(How::Delete) }.ask(task, pod).refusal.is_none()
}

/// Sends each edit after its pause, and returns a flag that is set after the last.
fn send_edits(world: &Rc<World>, edits: Vec<(Millis, How)>) -> Rc<Cell<bool>> {
    let are_sent = Rc::new(Cell::new(false));
    let flag = Rc::clone(&are_sent);
    world.after(0, move |task| {
        for (pause, how) in edits {
            task.sleep(pause);
            clients::disrupt(task, EDITED_POD, how, Delay::UpTo(200));
        }
        flag.set(true);
    });
    are_sent
}

fn draw_edits(rng: &mut Rng, count: usize) -> Vec<(Millis, How)> {
    (0..count).map(|_| (pick(rng, &[0, 100, 400, 1500, 4000, 12_000]), pick(rng, &How::EDITS))).collect()
}

/// Fails if a peer may go while the pod is unavailable. Returns how long the pod counted as unhealthy after that.
fn measure_recovery(plan: Plan, seed: u64, edits: Vec<(Millis, How)>) -> Millis {
    let description = format!("seed {seed}, {edits:?}, generations: {}", plan.pod_generations);
    let world = World::new(plan, seed);
    let (are_sent, delay) = (send_edits(&world, edits), Rc::new(Cell::new(None)));
    let (result, context) = (Rc::clone(&delay), description.clone());
    world.after(0, move |task| {
        let (started, mut last_unavailable) = (task.now(), task.now());
        loop {
            let (is_available, peer_may_go) = (task.pods.get(EDITED_POD).is_available(), may_delete(task, PEER));
            assert!(is_available || !peer_may_go, "{context}: a peer may go during a restart");
            if !is_available || !are_sent.get() {
                last_unavailable = task.now();
            } else if peer_may_go {
                return result.set(Some(task.now() - last_unavailable));
            }
            task.sleep(if task.now() - started < MINUTE { 100 } else { 5000 });
        }
    });
    assert_eq!(world.run().fault(), None, "{description}");
    delay.get().expect("the run has finished")
}

#[test]
fn a_pod_is_unhealthy_for_its_peers_from_the_first_edit_until_the_last_restart() {
    let mut delays = Vec::new();
    for seed in 0..SEED_COUNT {
        let rng = &mut Rng::with_seed(seed);
        let (plan, edit_count) = (draw_plan(rng), rng.usize(2..=4));
        delays.push(measure_recovery(plan, seed, draw_edits(rng, edit_count)));
    }
    let count_over = |limit: Millis| delays.iter().filter(|delay| **delay > limit).count();
    println!("of {SEED_COUNT}: {} over 1 s, {} over {START_TIMEOUT} ms", count_over(1000), count_over(START_TIMEOUT));
    // docs/in-place-updates.md lists the overlapping edits whose end no status shows.
    assert_eq!(count_over(PULL_TIMEOUT + 5000), 0);
    assert!(count_over(START_TIMEOUT) * 10 < delays.len(), "most overlapping edits must end within seconds");
}

#[test]
fn a_finished_update_is_healthy_at_once() {
    for seed in 0..SEED_COUNT / 5 {
        let rng = &mut Rng::with_seed(seed);
        // Each edit comes after the restart for the one before.
        let edits = (0..rng.usize(1..=3)).map(|_| (15_000, pick(rng, &How::EDITS))).collect();
        let delay = measure_recovery(draw_plan(rng), seed, edits);
        assert!(delay <= 100, "seed {seed}: healthy only after {delay} ms");
    }
}

#[test]
fn a_pull_of_14_minutes_keeps_the_pod_unhealthy() {
    for seed in 0..20 {
        let mut plan = one_group(Source::Native, Kind::StatefulSet, 3, 1);
        (plan.delays.host_call, plan.delays.pull) = (Delay::Exactly(0), Delay::Exactly(14 * MINUTE));
        for second_edit in [None, Some(How::SetImage), Some(How::Undo)] {
            let edits = [(0, How::SetImage)].into_iter().chain(second_edit.map(|how| (1000, how)));
            assert!(measure_recovery(plan.clone(), seed, edits.collect()) <= 5000, "seed {seed}, {second_edit:?}");
        }
        let before_generations = Plan { pod_generations: false, ..plan };
        assert!(measure_recovery(before_generations, seed, vec![(0, How::SetImage)]) <= 5000, "seed {seed}");
    }
}

#[test]
fn a_ready_pod_is_never_free_to_delete_because_it_is_being_updated() {
    let check_count = Rc::new(Cell::new(0));
    for seed in 0..SEED_COUNT {
        let rng = &mut Rng::with_seed(seed);
        let (world, edit_count) = (World::new(draw_plan(rng), seed), rng.usize(1..=3));
        let (are_sent, check_count) = (send_edits(&world, draw_edits(rng, edit_count)), Rc::clone(&check_count));
        world.after(0, move |task| {
            while !are_sent.get() {
                task.sleep(10);
            }
            clients::fail(task, OTHER_PEER, MINUTE);
            for _ in 0..20 {
                let pod = task.pods.get(EDITED_POD);
                assert!(
                    !pod.ready || !may_delete(task, EDITED_POD),
                    "seed {seed}: a Ready pod may go with a peer down"
                );
                check_count.set(check_count.get() + usize::from(pod.ready && pod.awaits_restart()));
                task.sleep(400);
            }
        });
        assert_eq!(world.run().fault(), None, "seed {seed}");
    }
    assert!(check_count.get() > 2000, "only {} checks met a restarting pod", check_count.get());
}
