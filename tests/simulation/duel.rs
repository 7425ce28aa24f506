//! A short schedule from a seed: a few requests, and changes aimed at the edges of one slot.
//!
//! Some races need several events within milliseconds of a look, which a storm seldom brings.

use std::rc::Rc;

use disruption_guard::Millis;
use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::{How, Mark, Request, Task, World, clients};
use crate::plan::{
    Budget, Delay, Kind, Limit, PROPAGATION, Plan, Replica, ServerRollout, Source, WatchFault, Workload,
};
use crate::random::pick;

/// The policy's timetable, which only sharpens the aim.
const SLOT: Millis = 3 * PROPAGATION / 2;
const CYCLE: Millis = 16 * SLOT;
const CORDONED_LANE: Millis = 6 * SLOT;
const NEXT_LANE: Millis = 7 * SLOT;
/// A claim must have been seen this long before its slot.
const NOTICE: Millis = 2 * PROPAGATION;

fn namespace_offset() -> Millis {
    (xxh3_64(&xxh3_64(b"shop").to_le_bytes()) % CYCLE as u64) as Millis
}

const SCRIPT_COUNT: u64 = 13;

/// Acts on pod 0 and its node. The last argument is how far off the slot is.
type Script = fn(&mut Rng, &Rc<World>, Millis);

pub fn duel(seed: u64, propagation_delay: Millis) -> Rc<World> {
    let rng = &mut Rng::with_seed(seed);
    let any_lane = rng.i64(0..CYCLE / SLOT) * SLOT;
    let (script, lane, room, zones, adjust): (Script, _, _, _, fn(&mut Plan)) = match seed % SCRIPT_COUNT {
        0 => (flicker_mark, CORDONED_LANE, 1, 1, |_| {}),
        1 => (flicker_annotation, NEXT_LANE, 1, 1, |_| {}),
        2 => (flap, any_lane, 1, 1, |_| {}),
        3 => (flap, any_lane, 2, 2, |_| {}),
        4 | 5 => (lose_a_member, any_lane, 2, 1, |_| {}),
        6 => (delete_with_the_others, any_lane, 1, 1, freeze_watches),
        7 => (delete_with_the_others, any_lane, 1, 1, roll_servers),
        8 => (evict_twice, any_lane, 2, 1, use_pdb),
        9 => (evict_with_a_conflict, any_lane, 2, 1, add_loose_pdb),
        10 => (evict_with_the_deletes, any_lane, 1, 1, use_pdb),
        11 => (roll_out, any_lane, 1, 1, |_| {}),
        _ => (flap_as_the_slot_starts, any_lane, 1, 1, wake_late),
    };
    let mut plan = Plan { propagation_delay, ..cluster(rng, room, zones) };
    adjust(&mut plan);
    let world = World::new(plan, rng.u64(..));
    let slot_starts = 2 * CYCLE - (world.now() - namespace_offset()) % CYCLE + lane;
    script(rng, &world, slot_starts);
    // Too late for the slot before.
    for rival in 1..world.pods.next_id() {
        world.after(slot_starts - rng.i64(PROPAGATION / 4..SLOT), move |task| delete(task, rival));
    }
    world
}

/// Two replicas as far apart as the policy's assumption lets them be.
/// A commit always takes some time, or the later of two requests would see the earlier.
fn cluster(rng: &mut Rng, room: usize, zones: usize) -> Plan {
    let size = (room + rng.usize(1..=2)).next_multiple_of(zones);
    let budget = Budget {
        one_zone_at_a_time: zones > 1,
        ..Budget::new(Source::Settings, [0], Limit::MinAvailable(size - room))
    };
    let mut plan = Plan { zones, ..Plan::new(vec![Workload::new(Kind::StatefulSet, size)], vec![budget]) };
    let (commit, lag, skew) = pick(rng, &[(100, 0, 0), (10, 90, 0), (10, 90, 0), (50, 50, 0), (10, 0, 90)]);
    plan.delays.replicas =
        vec![Replica { skew, lag: Delay::Exactly(0) }, Replica { skew: 0, lag: Delay::Exactly(lag) }];
    plan.delays.commit = Delay::Exactly(commit);
    plan.delays.host_call = Delay::Exactly(0);
    plan.delays.oversleep = Delay::UpTo(pick(rng, &[0, 0, 49, 49, 200]));
    plan.delays.undersleep = Delay::UpTo(pick(rng, &[0, 0, PROPAGATION]));
    plan
}

fn delete(task: &Task, pod: usize) {
    Request::by_admin(How::Delete).send(task, pod);
}

/// A claim, a gap, and a claim that ends near the closing looks. A request comes with each.
fn flicker(rng: &mut Rng, world: &Rc<World>, slot_starts: Millis, claim: fn(&Task, Millis)) {
    let gap_starts = slot_starts - rng.i64(NOTICE..NOTICE + PROPAGATION);
    let second = slot_starts + rng.i64(-NOTICE..PROPAGATION);
    let first = gap_starts - rng.i64(1..PROPAGATION);
    let ends = slot_starts + rng.i64(PROPAGATION..SLOT);
    for (starts, lasts) in [(first, gap_starts - first), (second, ends - second)].into_iter().skip(rng.usize(..2)) {
        world.after(starts, move |task| claim(task, lasts));
        world.after(starts + 1, |task| delete(task, 0));
    }
}

fn flicker_mark(rng: &mut Rng, world: &Rc<World>, slot_starts: Millis) {
    flicker(rng, world, slot_starts, |task, lasts| clients::mark(task, 0, Mark::Cordon, Some(lasts)));
}

fn flicker_annotation(rng: &mut Rng, world: &Rc<World>, slot_starts: Millis) {
    flicker(rng, world, slot_starts, |task, lasts| clients::move_up(task, 0, Some(lasts)));
}

/// The first failure may give the second nothing to change in the pod's timestamp.
fn flap(rng: &mut Rng, world: &Rc<World>, slot_starts: Millis) {
    if rng.bool() {
        world.after(slot_starts - 3 * SLOT, |task| clients::fail(task, 0, 1));
    }
    let lasts = rng.i64(1..PROPAGATION);
    world.after(slot_starts + rng.i64(-PROPAGATION..PROPAGATION), move |task| {
        clients::delete_as_it_recovers(task, 0, lasts);
    });
}

/// Changes the rotation while requests that were planned on the old one are waiting.
fn lose_a_member(rng: &mut Rng, world: &Rc<World>, slot_starts: Millis) {
    world.after(slot_starts - rng.i64(0..PROPAGATION), |task| clients::fail(task, 0, 10 * SLOT));
    world.after(slot_starts + rng.i64(0..SLOT), |task| delete(task, 0));
}

/// With reads so slow that a late request has no time for them.
fn freeze_watches(plan: &mut Plan) {
    let freeze = |replica| WatchFault {
        replica,
        kind: None,
        starts: 0,
        lasts: 20_000,
        max_lag: Millis::MAX,
        recovery_speed: 10,
    };
    (plan.delays.watch_faults, plan.delays.get) = (vec![freeze(0), freeze(1)], Delay::Exactly(20));
    plan.delays.kubelet = Delay::Exactly(30_000);
}

fn delete_with_the_others(_: &mut Rng, world: &Rc<World>, slot_starts: Millis) {
    world.after(slot_starts - SLOT, |task| delete(task, 0));
}

fn evict(task: &Task, pod: usize) {
    Request::by_admin(How::Evict).send(task, pod);
}

/// The first eviction gives the second a claim, and is too old to be retried.
fn evict_twice(rng: &mut Rng, world: &Rc<World>, slot_starts: Millis) {
    world.after(slot_starts - rng.i64(8 * SLOT..10 * SLOT), |task| evict(task, 0));
    world.after(slot_starts - rng.i64(1..SLOT), |task| evict(task, 1));
}

/// The API server retries one of the two about when the deletes are decided.
fn evict_with_a_conflict(rng: &mut Rng, world: &Rc<World>, slot_starts: Millis) {
    let sent = slot_starts - rng.i64(2 * SLOT..5 * SLOT);
    (0..2).for_each(|pod| world.after(sent, move |task| evict(task, pod)));
}

fn roll_out(rng: &mut Rng, world: &Rc<World>, slot_starts: Millis) {
    world.after(slot_starts - rng.i64(0..2 * SLOT), |task| clients::start_rollout(task, 0));
}

fn use_pdb(plan: &mut Plan) {
    plan.budgets[0].source = Source::Native;
    plan.delays.undersleep = Delay::UpTo(PROPAGATION);
}

fn evict_with_the_deletes(rng: &mut Rng, world: &Rc<World>, slot_starts: Millis) {
    world.after(slot_starts + rng.i64(-SLOT..SLOT), |task| evict(task, 0));
}

fn roll_servers(plan: &mut Plan) {
    plan.server_rollout = Some(ServerRollout { old_delay: 2 * PROPAGATION, old_stops: 20_000 });
}

/// An opening snapshot may then be taken after its slot has started.
fn wake_late(plan: &mut Plan) {
    plan.delays.replicas = vec![Replica { skew: 0, lag: Delay::Exactly(0) }];
    (plan.delays.commit, plan.delays.oversleep) = (Delay::Exactly(PROPAGATION), Delay::UpTo(2 * PROPAGATION));
}

fn flap_as_the_slot_starts(rng: &mut Rng, world: &Rc<World>, slot_starts: Millis) {
    world.after(slot_starts - rng.i64(SLOT..3 * SLOT), |task| delete(task, 1));
    world.after(slot_starts + rng.i64(0..PROPAGATION / 2), |task| clients::delete_as_it_recovers(task, 0, 2));
}

/// A retried eviction is checked against this PDB, and not against the other budget.
fn add_loose_pdb(plan: &mut Plan) {
    plan.budgets.push(Budget::new(Source::Native, [0], Limit::MinAvailable(0)));
}
