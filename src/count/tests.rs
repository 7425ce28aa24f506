//! Tables for counting. A pod is written as `name state label=value…`, and belongs to the
//! StatefulSet that its name starts with.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Counted, count};
use crate::model::amount::{Amount, Limit};
use crate::model::budget::{Budget, Disruption, NativeStatus, Per, Scope, Size, Source, VersionGate};
use crate::model::evictions::{EvictionSlots, RetriedEvictions};
use crate::model::facts::{Facts, RequestFacts, Requester, Role};
use crate::model::finding::{Undecidable, Waiver};
use crate::model::group::Group;
use crate::model::id::Id;
use crate::model::pod::{Availability, Circumstances, Container, Life, PodFacts, Reason, Resize, Update};
use crate::model::reference::Reference;
use crate::model::selector::Labels;
use crate::model::text::Text;
use crate::model::workload::{Lineage, Sizeless, Strategy, Workload};

const ONE_DOWN: Limit = Limit::MaxUnavailable(Amount::Count(1));
const CLOSED: Limit = Limit::MaxUnavailable(Amount::Count(0));

fn stateful_set(name: &str) -> Reference<'static> {
    Reference::to("apps/v1", "StatefulSet", name)
}

fn running(image: &str) -> Vec<Container<'static>> {
    vec![Container { name: Text::owned("db"), image: Text::owned(image) }]
}

fn pod(line: &str) -> PodFacts<'static> {
    let mut words = line.split(' ');
    let name = words.next().unwrap();
    let (owner, ordinal) = name.split_once('-').unwrap();
    let mut pod =
        PodFacts { name: Text::owned(name), id: Id::of(name), owner: Some(stateful_set(owner)), ..PodFacts::default() };
    pod.labels.0.push((Text::owned("apps.kubernetes.io/pod-index"), Text::owned(ordinal)));
    pod.containers = running("db:2.0");
    for word in words {
        match word.split_once('=') {
            Some((key, value)) => pod.labels.0.push((Text::owned(key), Text::owned(value))),
            None if word == "unready" => pod.life = Life::NotReady,
            None if word == "terminating" => pod.life = Life::Terminating,
            None if word == "finished" => pod.life = Life::Finished,
            None if word == "restarting" => pod.pending.resize = Some(Resize { restarts: true, is_waiting: false }),
            None if word == "deferred" => pod.pending.resize = Some(Resize { restarts: true, is_waiting: true }),
            None if word == "resizing" => pod.pending.resize = Some(Resize { restarts: false, is_waiting: false }),
            None if word == "updating" => pod.pending.update = Some(Update::Certain),
            None if word == "out-of-service" => pod.pending.update = Some(Update::OutOfService),
            None if word == "suspect" => pod.pending.update = Some(Update::Possible),
            None if word == "evicted" => (pod.life, pod.evicted_at) = (Life::Terminating, Some(0)),
            None if word == "recovered" => pod.since = 59_000,
            None if word == "deadline" => pod.pending.deadline = true,
            None => panic!("no such state: {word}"),
        }
    }
    pod
}

fn owner(name: &str, size: usize) -> Lineage {
    let workload = Workload {
        reference: stateful_set(name),
        controller: None,
        operator: None,
        override_reason: None,
        template_override: None,
        generation: 1,
        size,
        present: None,
        ready: None,
        rolling: false,
        labels: Labels::default(),
        template_labels: Some(Labels::default()),
        template_containers: running("db:1.0"),
        selector: None,
        strategy: Strategy::default(),
        runs_standby_pods: false,
        revision_number: None,
        update_revision: None,
        first_ordinal: 0,
        min_ready: 0,
        placement: None,
    };
    Lineage::ending_at(stateful_set(name), Ok(Rc::new(workload)))
}

fn sizeless(name: &str, why: Sizeless) -> Lineage {
    Lineage::ending_at(stateful_set(name), Err(why))
}

fn budget(source: Source, limit: Limit, selector: &str) -> Budget {
    Budget::new(source, "test".to_owned(), Scope::Selector(serde_json::from_str(selector).unwrap()), limit)
}

/// Of the first pod, which the first owner owns.
fn delete(budget: &Budget, requester: Requester, owners: &[Lineage], pods: &str) -> Counted {
    disrupt(Disruption::Delete, budget, requester, owners, pods)
}

fn disrupt(disruption: Disruption, budget: &Budget, requester: Requester, owners: &[Lineage], pods: &str) -> Counted {
    let pods: Vec<PodFacts> = pods.split(", ").map(pod).collect();
    let facts = Facts {
        now: 60_000,
        request: RequestFacts { disruption, requester, lineage: owners.first().cloned(), leaves_node: false },
        listed: pods.len(),
        pods,
        lineages: owners.iter().map(|lineage| (lineage.owner.id(), lineage.clone())).collect(),
        nodes: Vec::new(),
        domains: &BTreeMap::new(),
        native_versions: &[],
    };
    count(budget, &facts.pods[0], &facts)
}

#[track_caller]
fn group(budget: &Budget, owners: &[Lineage], pods: &str) -> Group {
    match delete(budget, Requester::default(), owners, pods) {
        Counted::Group(group, _) => *group,
        other => panic!("{pods}: {other:?}"),
    }
}

/// The group's size, and how many are available besides the first pod.
#[track_caller]
fn tally(budget: &Budget, owners: &[Lineage], pods: &str) -> (usize, usize) {
    let group = group(budget, owners, pods);
    (group.size, group.available_without(pod(pods.split(", ").next().unwrap()).id))
}

#[test]
fn a_pod_is_up_going_down_or_down() {
    use Availability::{Down, GoingDown, Up};
    let plain = Circumstances::default();
    for (line, circumstances, expected) in [
        ("a-0", plain, Up),
        ("a-0 unready", plain, Down(Reason::NotReady)),
        ("a-0 finished", plain, Down(Reason::NotReady)),
        ("a-0 terminating restarting", plain, Down(Reason::Terminating)),
        ("a-0 out-of-service", plain, Down(Reason::Updating)),
        ("a-0 updating", plain, GoingDown(Reason::Updating)),
        ("a-0 deferred", plain, GoingDown(Reason::ResizeWaiting)),
        ("a-0 suspect", plain, GoingDown(Reason::Updating)),
        ("a-0 restarting", plain, GoingDown(Reason::Resizing)),
        ("a-0 deadline", plain, GoingDown(Reason::DeadlineSet)),
        ("a-0 resizing", plain, Up),
        ("a-0 resizing", Circumstances { any_resize_counts: true, ..plain }, GoingDown(Reason::Resizing)),
        ("a-0 restarting", Circumstances { recorded: true, ..plain }, GoingDown(Reason::Recorded)),
        ("a-0", Circumstances { owner_is_deleted: true, ..plain }, Down(Reason::OwnerDeleted)),
    ] {
        assert_eq!(pod(line).availability(circumstances), expected, "{line} under {circumstances:?}");
    }
}

#[test]
fn a_whole_workload_has_its_declared_size() {
    let budget = budget(Source::Native, ONE_DOWN, "{}");
    for (pods, expected) in [
        ("a-0, a-1, a-2", (3, 2)),
        ("a-0, a-1", (3, 1)),
        ("a-0, a-1, a-2 finished", (3, 1)),
        ("a-0, a-1, a-2, a-3", (3, 3)),
        ("a-0, a-1 restarting, a-2 deadline", (3, 0)),
        ("a-0 deadline, a-1 deferred, a-2 suspect", (3, 1)),
        ("a-0 deferred, a-1 restarting, a-2", (3, 1)),
    ] {
        assert_eq!(tally(&budget, &[owner("a", 3)], pods), expected, "{pods}");
    }
}

#[test]
fn a_role_takes_in_every_pod_that_is_not_known_to_have_another() {
    let budget = budget(Source::Native, ONE_DOWN, r#"{"matchLabels": {"role": "r"}}"#);
    for (pods, expected) in [
        ("a-0 role=r, a-1 role=r, a-2 role=p", (2, 1)),
        ("a-0 role=r, a-1 role=r, a-2 role=p unready", (2, 1)),
        ("a-0 role=r, a-1 role=r, a-2", (2, 1)),
        ("a-0 role=r, a-1 role=r, a-2 unready", (3, 1)),
        ("a-0 role=r, a-1 role=r, a-2 role=p terminating", (3, 1)),
        ("a-0 role=r, a-2 role=p", (2, 0)),
        ("a-0 role=r, a-2 role=p, a-3 role=p", (2, 0)),
    ] {
        assert_eq!(tally(&budget, &[owner("a", 3)], pods), expected, "{pods}");
    }
}

#[test]
fn a_shard_has_a_pod_of_each_owner_that_has_its_number() {
    let per = Some(Per::Label("apps.kubernetes.io/pod-index".to_owned().try_into().unwrap()));
    let budget = Budget { per, ..budget(Source::Settings, ONE_DOWN, "{}") };
    let owners = [owner("a", 2), owner("b", 2), owner("c", 1)];
    for (pods, expected) in [
        ("a-0, a-1, b-0, b-1, c-0", (3, 2)),
        ("a-1, a-0, b-0, b-1, c-0", (2, 1)),
        ("a-0, b-0, c-0", (3, 2)),
        ("a-0, a-1, b-1", (3, 0)),
        ("a-1", (2, 0)),
    ] {
        assert_eq!(tally(&budget, &owners, pods), expected, "{pods}");
    }
}

#[test]
fn owners_that_give_no_size() {
    let (native, own) = (budget(Source::Native, ONE_DOWN, "{}"), budget(Source::Settings, ONE_DOWN, "{}"));
    let (person, job) = (Requester::default(), || sizeless("j", Sizeless::NotScalable));
    assert_eq!(tally(&native, &[owner("a", 2), job()], "a-0, j-0, j-1"), (4, 2));
    assert_eq!(tally(&native, &[owner("a", 2), sizeless("d", Sizeless::Deleted)], "a-0, a-1, d-0"), (2, 1));
    assert_eq!(tally(&Budget { size: Size::Owners { reported: Some(5) }, ..native.clone() }, &[job()], "j-0"), (5, 0));
    assert_eq!(tally(&Budget { limit: CLOSED, ..own.clone() }, &[job()], "j-0, j-1"), (2, 1));
    assert_eq!(tally(&native, &[job()], "j-0, j-1 unready, j-2"), (3, 1));
    let controller = Requester { role: Some(Role::Controller), ..person };
    assert!(matches!(delete(&native, controller, &[job()], "j-0"), Counted::Waived(Waiver::NoSize(_))));
    assert!(matches!(delete(&own, person, &[job()], "j-0"), Counted::Undecidable(Undecidable::NoSize(_))));
    let deleted = [sizeless("d", Sizeless::Deleted)];
    assert!(matches!(delete(&own, person, &deleted, "d-0"), Counted::Waived(Waiver::Teardown)));
}

#[test]
fn a_missing_pod_has_the_version_of_its_owners_template() {
    let gate = VersionGate { container: "db".to_owned(), version: semver::Version::new(2, 0, 0) };
    let budget = Budget {
        parallel_from_version: Some(gate),
        ..budget(Source::Settings, Limit::MinAvailable(Amount::Count(1)), "{}")
    };
    assert_eq!(group(&budget, &[owner("a", 3)], "a-0, a-1, a-2 unready").floor, 1);
    assert_eq!(group(&budget, &[owner("a", 3)], "a-0, a-1").floor, 2);
}

#[test]
fn when_the_api_servers_lock_can_be_relied_on() {
    use Disruption::{Delete, Evict};
    use EvictionSlots::{AwaitingStatus, ByRank, Open, Shut};
    use RetriedEvictions::{Harmless, Unbounded, Untraced};
    for (disruption, allowed, pods, expected) in [
        (Evict, 2, "a-0, a-1, a-2", (Open, Harmless)),
        (Evict, 1, "a-0, a-1, a-2 unready", (Open, Harmless)),
        (Evict, 2, "a-0, a-1, a-2 terminating", (AwaitingStatus, Harmless)),
        (Evict, 2, "a-0, a-1, a-2 updating", (ByRank, Unbounded)),
        (Delete, 2, "a-0, a-1, a-2", (Shut, Untraced)),
        (Delete, 1, "a-0, a-1", (Shut, Untraced)),
        (Delete, 1, "a-0, a-1, a-2 evicted", (Shut, Unbounded)),
        (Disruption::Update, 2, "a-0, a-1, a-2", (Shut, Unbounded)),
    ] {
        let native_status = Some(NativeStatus { version: Default::default(), allowed, condition_changed: 0 });
        let budget = Budget { native_status, ..budget(Source::Native, Limit::MaxUnavailable(Amount::Count(2)), "{}") };
        let Counted::Group(group, _) = disrupt(disruption, &budget, Requester::default(), &[owner("a", 3)], pods)
        else {
            panic!("{pods} are not held");
        };
        assert_eq!((group.evictions.slots, group.evictions.retried), expected, "{disruption:?} of {pods}");
    }
}

#[test]
fn who_is_held() {
    let (person, machine) = (Requester::default(), Requester { is_machine: true, ..Requester::default() });
    let requesters = [
        person,
        machine,
        Requester { has_every_right: true, ..machine },
        Requester { role: Some(Role::Operator), ..machine },
        Requester { role: Some(Role::Controller), ..machine },
        Requester { controls_budget: true, ..machine },
    ];
    let native = |limit| Budget { holds_rollouts: false, ..budget(Source::Native, limit, "{}") };
    let owned_by = |api_version, kind| Budget { owner: Some(Reference::to(api_version, kind, "x")), ..native(CLOSED) };
    for (budget, expected) in [
        (native(ONE_DOWN), "held held held passes passes passes"),
        (Budget { holds_rollouts: true, ..native(ONE_DOWN) }, "held held held held held passes"),
        (native(CLOSED), "held warned warned passes passes passes"),
        (
            Budget { holds_rollouts: true, ..native(Limit::MinAvailable(Amount::Count(2))) },
            "held warned warned passes passes passes",
        ),
        (owned_by("example.com/v1", "Database"), "held held warned passes passes passes"),
        (owned_by("v1", "Pod"), "held warned warned passes passes passes"),
        (budget(Source::Kruise, ONE_DOWN, "{}"), "held held held held held held"),
        (budget(Source::Settings, CLOSED, "{}"), "held held held held passes held"),
    ] {
        let outcomes = requesters.map(|requester| match delete(&budget, requester, &[owner("a", 2)], "a-0, a-1") {
            Counted::Group(..) => "held",
            Counted::Waived(waiver) if waiver.is_an_exception() => "warned",
            Counted::Waived(_) => "passes",
            Counted::Undecidable(_) => "undecidable",
        });
        assert_eq!(outcomes.join(" "), expected, "{budget:?}");
    }
}
