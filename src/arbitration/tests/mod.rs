//! Each precondition of the proof, violated in turn.

mod fixture;

use super::observations::{NodeMark, NodeObservation, Refresh};
use super::safety::RetryReason::{self, CacheBehind, OtherTimetable, Outranked, PdbStatusBehind, Timing};
use super::safety::{Observations, check_admission};
use super::slot::SlotKind;
use crate::model::evictions::EvictionSlots;
use crate::model::id::Id;
use crate::model::member::Member;
use crate::model::node::MarkKind;
use crate::model::pod::{Availability, Reason};
use fixture::{DELAY, Fixture, create_owner, get_pdb_id, parse_version};

type Violation = (&'static str, fn(&mut Fixture), RetryReason);

#[track_caller]
fn assert_each_is_needed(valid: &Fixture, violations: &[Violation]) {
    assert_eq!(valid.check(), Ok(()));
    for (description, violate, expected) in violations {
        let mut fixture = valid.clone();
        violate(&mut fixture);
        assert_eq!(fixture.check(), Err(*expected), "{description}");
    }
}

#[test]
fn an_admission_by_the_ring() {
    let violations: &[Violation] = &[
        ("1: an older server runs", |it| it.before.value.older_server = Some("old".to_owned()), OtherTimetable),
        ("3: the budgets were not listed again", |it| it.after.value.refresh = Refresh::Members, Outranked),
        ("2: the closing snapshot is early", |it| it.after.started -= 1, Timing),
        (
            "2: a peer is unhealthy",
            |it| it.edit_after(it.find_peer(), |pod| pod.availability = Availability::Down(Reason::NotReady)),
            Outranked,
        ),
        ("2: a large group skips the slot", skip_slot, Outranked),
        ("4: the opening snapshot is late", |it| it.before.ended += 1, Timing),
        ("4: the opening snapshot is old", |it| it.before.started = it.slot.opening_start() - 1, Timing),
        ("4: the node list is late", |it| it.reads.cordoned_nodes.ended += 1, Timing),
        ("4: the node list is old", |it| it.reads.cordoned_nodes.started -= DELAY, Timing),
        (
            "5: a peer has just recovered",
            |it| it.edit_before(it.find_peer(), |pod| pod.availability = Availability::Down(Reason::NotReady)),
            Outranked,
        ),
        ("5: a peer was replaced", |it| it.edit_after(it.find_peer(), |pod| pod.uid = Id::of("new")), Outranked),
        ("5: a peer has a new image", |it| it.edit_after(it.find_peer(), |pod| pod.images = Id::of("new")), Outranked),
        ("5: a peer has a new transition", |it| it.edit_after(it.find_peer(), |pod| pod.since += 1000), Outranked),
        (
            "5: a peer was written, and its kubelet may be in the second of its transition",
            |it| {
                let since = it.slot.start() - 60_000;
                it.edit_both(it.find_peer(), |pod| pod.since = since);
                it.edit_after(it.find_peer(), |pod| pod.version = parse_version(11));
            },
            Outranked,
        ),
        ("5: the target was replaced", |it| it.edit_after(it.target, |pod| pod.uid = Id::of("new")), Outranked),
        ("5: the budget is new", |it| it.before.value.groups.clear(), Outranked),
        ("6: a peer is gone", |it| it.edit_read(it.find_peer(), |read| read.value = None), CacheBehind),
        (
            "6: a peer's cached version has moved, but not as far as the stored one",
            |it| {
                it.edit_after(it.find_peer(), |pod| pod.version = parse_version(11));
                it.edit_stored(it.find_peer(), |stored| stored.version = parse_version(12));
            },
            CacheBehind,
        ),
        (
            "6: a read has no version",
            |it| it.edit_stored(it.previous, |it| it.version = Default::default()),
            CacheBehind,
        ),
        ("6: the PDB is newer", |it| it.edit_stored(get_pdb_id(), |it| it.version = parse_version(11)), CacheBehind),
        ("6: a peer was not read", |it| it.edit_read(it.find_peer(), |read| read.started = 0), Timing),
        ("6: the PDB was not read", |it| _ = it.reads.uncached.remove(&get_pdb_id()), Timing),
        ("6: the previous candidate was read early", |it| it.edit_read(it.previous, |read| read.started -= 1), Timing),
        ("7: the PDB was written recently", |it| it.reads.pdb_versions.ended += 1, RetryReason::RetriedEvictions),
        ("7: the PDB has changed", |it| it.reads.pdb_versions.value.clear(), RetryReason::RetriedEvictions),
        ("8: a peer is ahead", |it| it.target = it.find_peer(), Outranked),
        ("8: the ring has grown", add_pod_after, Outranked),
        ("9: the slot has ended", |it| it.now += 1, Timing),
    ];
    assert_each_is_needed(&Fixture::new(2, SlotKind::Open), violations);
}

fn skip_slot(fixture: &mut Fixture) {
    assert_ne!(fixture.slot.number % 5, 0);
    fixture.edit_groups(|group| group.listed = 1200);
}

fn add_pod_after(fixture: &mut Fixture) {
    for group in &mut fixture.after.value.groups {
        group.members.push(Member { id: Id::of("late"), ..Member::default() });
        group.members.sort_unstable_by_key(|member| member.id);
    }
}

#[test]
fn the_date_of_a_pdbs_last_write_replaces_the_wait() {
    let mut fixture = Fixture::new(2, SlotKind::Open);
    let last_write = fixture.slot.start() - 1600;
    fixture.reads.pdb_versions.ended = fixture.before.ended;
    fixture.edit_stored(get_pdb_id(), |stored| stored.last_write = Some(last_write));
    let violations: &[Violation] = &[
        (
            "7: the write may be too recent",
            |it| it.edit_stored(get_pdb_id(), |stored| stored.last_write = stored.last_write.map(|time| time + 1)),
            RetryReason::RetriedEvictions,
        ),
        (
            "7: the date is of an older version",
            |it| it.edit_stored(get_pdb_id(), |stored| stored.version = parse_version(9)),
            RetryReason::RetriedEvictions,
        ),
    ];
    assert_each_is_needed(&fixture, violations);
}

#[test]
fn a_request_without_a_claim_yields_to_any_possible_claim() {
    let cordon: Violation =
        ("8: a peer's node is cordoned", |it| it.reads.cordoned_nodes.value = [it.find_peer()].into(), Outranked);
    let eviction: Violation = ("7: a member was just evicted", |it| it.add_evicted_pod(1999), Outranked);
    let active_rollout: Violation = (
        "8: a rollout has recently created a pod",
        |it| {
            let created = it.slot.start() - 29_000;
            it.set_width(1);
            it.edit_both(it.find_peer(), |pod| pod.created = created);
        },
        Outranked,
    );
    let vanished: Violation = (
        "7: a terminating member has vanished, and may have been evicted meanwhile",
        |it| {
            let after = it.after.clone();
            it.add_evicted_pod(60_000);
            it.after = after;
        },
        RetryReason::RetriedEvictions,
    );
    let mut beside_stuck_rollout = Fixture::new(3, SlotKind::Cordon);
    beside_stuck_rollout.set_width(1);
    assert_each_is_needed(&beside_stuck_rollout, &[cordon, eviction, vanished, active_rollout]);
    let next: &[Violation] = &[
        ("8: a peer was annotated", |it| it.edit_before(it.find_peer(), |pod| pod.asked_to_be_next = true), Outranked),
        ("8: a peer was written", |it| it.edit_after(it.find_peer(), |pod| pod.version = parse_version(11)), Outranked),
    ];
    assert_each_is_needed(&Fixture::new(7, SlotKind::Next), next);
    let rollouts: &[Violation] = &[
        ("8: a rollout is in progress", |it| it.set_width(1), Outranked),
        (
            "8: an owner has changed",
            |it| it.edit_stored(create_owner().id(), |stored| stored.generation = 2),
            Outranked,
        ),
        ("8: an owner was read early", |it| it.edit_read(create_owner().id(), |read| read.started -= 1), Outranked),
        ("6: the PDB was read early", |it| it.edit_read(get_pdb_id(), |read| read.started -= 1), Timing),
    ];
    assert_each_is_needed(&Fixture::new(5, SlotKind::Rollout), rollouts);
}

#[test]
fn a_claim_by_a_cordon() {
    let mut fixture = Fixture::new(3, SlotKind::Cordon);
    fixture.target = fixture.find_peer();
    fixture.reads.cordoned_nodes.value = [fixture.target].into();
    fixture.reads.node = Some(NodeObservation {
        mark: NodeMark { kind: MarkKind::Cordon, node: fixture.target, version: parse_version(1) },
        first_read_ended: fixture.slot.start() - 2 * DELAY - 1,
        last_read_started: fixture.slot.window(),
    });
    let violations: &[Violation] = &[
        ("8: the first read is late", |it| it.edit_node(|node| node.first_read_ended += 1), Outranked),
        ("8: the last read is early", |it| it.edit_node(|node| node.last_read_started -= 1), Outranked),
        ("8: the pod is on another node", |it| it.edit_both(it.target, |pod| pod.node = Id::of("other")), Outranked),
        ("6: the list lacks the node", |it| it.reads.cordoned_nodes.value.clear(), CacheBehind),
    ];
    assert_each_is_needed(&fixture, violations);
}

#[test]
fn a_claim_by_the_annotation() {
    let mut fixture = Fixture::new(7, SlotKind::Next);
    fixture.target = fixture.find_peer();
    fixture.edit_both(fixture.target, |pod| pod.asked_to_be_next = true);
    let violations: &[Violation] = &[
        ("8: the annotation is new", |it| it.edit_before(it.target, |pod| pod.asked_to_be_next = false), Outranked),
        ("8: the pod was written", |it| it.edit_after(it.target, |pod| pod.version = parse_version(11)), Outranked),
    ];
    assert_each_is_needed(&fixture, violations);
}

#[test]
fn a_claim_by_a_rollout() {
    let mut fixture = Fixture::new(5, SlotKind::Rollout);
    fixture.target = fixture.find_peer();
    fixture.set_width(1);
    fixture.edit_groups(|group| group.own_rollout = Some(create_owner().id()));
    let violations: &[Violation] = &[
        ("8: it is wider than the budget", |it| it.set_width(2), Outranked),
        ("8: it has ended", |it| it.set_width(0), Outranked),
        (
            "8: its owner has changed",
            |it| it.edit_stored(create_owner().id(), |stored| stored.generation = 2),
            Outranked,
        ),
    ];
    assert_each_is_needed(&fixture, violations);
}

#[test]
fn a_rationed_eviction() {
    let create_fixture = |index, kind| {
        let mut fixture = Fixture::new(index, kind);
        fixture.target = fixture.find_peer();
        fixture.edit_groups(|group| group.evictions.slots = EvictionSlots::Open);
        fixture
    };
    let violations: &[Violation] = &[
        ("2: the closing snapshot is early", |it| it.after.started -= 1, Timing),
        (
            "3: a member was written, and the PDB was not listed again",
            |it| {
                it.after.value.refresh = Refresh::Members;
                it.edit_after(it.previous, |pod| pod.version = parse_version(11));
            },
            PdbStatusBehind,
        ),
        ("3: it is a delete", |it| it.edit_groups(|group| group.evictions.slots = EvictionSlots::Shut), Outranked),
        (
            "3: the PDB is not enough",
            |it| it.edit_groups(|group| group.evictions.slots = EvictionSlots::ByRank),
            Outranked,
        ),
        ("9: the slot has ended", |it| it.now += 1, Timing),
    ];
    let mut fixture = create_fixture(4, SlotKind::Eviction);
    assert_each_is_needed(&fixture, violations);
    fixture.edit_groups(|group| group.evictions.slots = EvictionSlots::AwaitingStatus);
    let Fixture { slot, target, before, after, reads, now, .. } = &fixture;
    let observations = Observations { before, after, reads, read_plan: None };
    assert_eq!(check_admission(*slot, *target, observations, || *now), Err(PdbStatusBehind));

    let mut by_claim = create_fixture(3, SlotKind::Cordon);
    by_claim.add_evicted_pod(1999);
    let violations: &[Violation] = &[
        ("3: the opening snapshot is late", |it| it.before.ended += 1, Timing),
        ("3: the eviction is new", |it| it.edit_before(Id::of("evicted"), |pod| pod.evicted_at = None), Outranked),
        ("3: the evicted pod is gone", |it| it.edit_after(Id::of("evicted"), |pod| pod.uid = Id::of("new")), Outranked),
        ("3: the eviction is old", |it| it.edit_both(Id::of("evicted"), |pod| pod.evicted_at = Some(0)), Outranked),
    ];
    assert_each_is_needed(&by_claim, violations);
}
