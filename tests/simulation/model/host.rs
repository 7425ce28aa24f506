//! One policy-server replica as one request sees it: a skewed clock, lagging watches, true gets.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use disruption_guard::{Clock, Event, Host, Lookup, Lookups, Millis};
use kubewarden_policy_sdk::host_capabilities::kubernetes::GetResourceRequest;
use serde_json::json;

use super::Task;
use super::api_server::KRUISE;
use super::objects::stamp;
use super::store::{Object, Table, Version};
use crate::plan::{Delay, PROPAGATION, Source, app};
use crate::report::{Answer, Sign, StaleLists};

const CLONE_SET_DEFINITION: &str = r#"{"items":[{"metadata":{"name":"clonesets.apps.kruise.io"},"spec":{
    "names":{"kind":"CloneSet","plural":"clonesets"},
    "versions":[{"name":"v1beta1","subresources":{"status":{},"scale":{"specReplicasPath":".spec.replicas"}}}]}}]}"#;

/// Each distinct list has its own on each replica.
pub struct Watch {
    replica: usize,
    query: (String, Option<String>),
    lag: Delay,
    /// A watch never goes back.
    seen: Millis,
}

struct ListRecord {
    kind: String,
    has_selector: bool,
    time: Millis,
    /// The instant that it showed, if its watch was faulty.
    stale_since: Option<Millis>,
}

struct Evaluation<'a> {
    task: &'a Task<'a>,
    replica: usize,
    slept: Cell<bool>,
    pods_seen: Cell<Millis>,
    lists: RefCell<Vec<ListRecord>>,
    first_get: Cell<Option<(Millis, bool)>>,
    calls: RefCell<Vec<String>>,
}

/// Puts an admission request to any one replica.
pub fn ask_policy(task: &Task, request: &str) -> Answer {
    let host = Evaluation::on_any_replica(task);
    let (arrived, payload) =
        (task.now(), format!(r#"{{"request":{request},"settings":{}}}"#, task.settings[host.replica]));
    let response = disruption_guard::validate(payload.as_bytes(), &host);
    assert!(response.accepted || response.code == Some(429), "no client retries {response:?}");
    let unchecked = response.warnings.iter().flatten().find(|warning| warning.contains("not checked"));
    assert_eq!(unchecked, None, "the policy passed over a budget");
    let refusal = response.message.filter(|_| !response.accepted);
    let says_what_to_do = |text: &String| text.to_lowercase().contains("retry") || text.contains("loosen the budget");
    assert!(refusal.iter().all(says_what_to_do), "{refusal:?}");
    task.count(Sign::Request);
    if refusal.is_some() {
        task.count(Sign::Refusal);
    }
    let answer = Answer {
        refusal,
        waited: task.now() - arrived,
        slept: host.slept.get(),
        pods_seen: host.pods_seen.get(),
        stale: host.find_stale_lists(),
        read_unready: host.first_get.get().filter(|(_, is_unready)| *is_unready).map(|(time, _)| time),
        was_ranked: host.has_just_listed_cordons(),
        host_calls: host.calls.take(),
    };
    task.note(|| format!("replica {} answers after {} ms", host.replica, answer.waited));
    task.report.borrow_mut().answers.push(answer.clone());
    answer
}

/// Puts an update to the mutating phase. Returns the JSON of the annotation `key`, if that phase wrote one.
pub fn record_annotation(task: &Task, request: &str, key: &str) -> Option<Rc<str>> {
    let payload = format!(r#"{{"request":{request},"settings":{{"phase":"mutating"}}}}"#);
    let response = disruption_guard::validate(payload.as_bytes(), &Evaluation::on_any_replica(task));
    assert!(response.accepted && response.warnings.is_none(), "{response:?}");
    Some(response.mutated_object?["metadata"]["annotations"][key].to_string().into())
}

impl<'a> Evaluation<'a> {
    fn on_any_replica(task: &'a Task<'a>) -> Self {
        let has_old_stopped = task.plan.server_rollout.is_some_and(|it| task.now() >= task.started + it.old_stops);
        let first = usize::from(has_old_stopped);
        let replica = first + task.below(task.plan.delays.replicas.len() - first);
        Self {
            task,
            replica,
            slept: Cell::new(false),
            pods_seen: Cell::new(Millis::MAX),
            lists: RefCell::default(),
            first_get: Cell::new(None),
            calls: RefCell::default(),
        }
    }
}

impl Host for Evaluation<'_> {
    fn log(&self, _: &Event) {}
}

impl Clock for Evaluation<'_> {
    fn now(&self) -> Millis {
        self.task.now() + self.task.plan.delays.replicas[self.replica].skew
    }

    fn sleep_until(&self, instant: Millis) {
        self.slept.set(true);
        self.pods_seen.set(Millis::MAX);
        let (task, delays) = (self.task, &self.task.plan.delays);
        let early = if task.one_in(4) { task.draw(delays.undersleep) } else { 0 };
        task.sleep(instant - self.now() + task.draw(delays.oversleep) - early);
    }
}

impl Lookups for Evaluation<'_> {
    fn look_up(&self, lookup: &Lookup) -> Result<Vec<u8>, String> {
        if self.task.traced.get() {
            self.calls.borrow_mut().push(format!("{lookup:?}"));
        }
        self.task.sleep(self.task.draw(self.task.plan.delays.host_call));
        match lookup {
            Lookup::Get(get) => {
                let delays = &self.task.plan.delays;
                let is_slow = self.task.now() - self.task.started < delays.get_lasts;
                let round_trip = if is_slow { self.task.draw(delays.get) } else { 0 };
                let outbound = round_trip - self.task.draw(Delay::UpTo(round_trip.min(delays.max_get_return)));
                self.task.sleep(outbound);
                let is_unready = || self.task.pods.named(&get.name, self.task.now()).is_some_and(|pod| !pod.ready);
                self.first_get.update(|first| first.or_else(|| Some((self.task.now(), is_unready()))));
                let reply = self.get(get);
                self.task.sleep(round_trip - outbound);
                reply
            }
            Lookup::ListInNamespace(list) if list.namespace == "kubewarden" => Ok(self.list_servers()),
            Lookup::ListInNamespace(list) => Ok(self.list(&list.kind, list.label_selector.as_deref())),
            Lookup::ListAll(list) => Ok(self.list(
                &list.kind,
                list.field_selector.as_deref().or(list.label_selector.as_deref().filter(|_| list.kind != "Node")),
            )),
            Lookup::CanI(question) => {
                self.task.count(Sign::AccessReview);
                let review = &question.subject_access_review;
                let allowed = review.user == KRUISE && review.resource_attributes.resource == "clonesets";
                Ok(format!(r#"{{"allowed":{allowed}}}"#).into_bytes())
            }
        }
    }
}

impl Evaluation<'_> {
    fn get(&self, get: &GetResourceRequest) -> Result<Vec<u8>, String> {
        fn find<T: Object>(table: &Table<T>, name: &str, instant: Millis) -> Option<Vec<u8>> {
            table.named(name, instant).map(|found| found.json(false).into())
        }
        let (task, GetResourceRequest { api_version, kind, name, .. }) = (self.task, get);
        assert!(get.disable_cache, "one hung miss in the host's cache would stall every request");
        let instant = task.stall.get().filter(|stall| stall.reads_too).map_or(task.now(), |stall| stall.watches_at);
        let found = match kind.as_str() {
            "Pod" => find(&task.pods, name, instant),
            "Node" => find(&task.nodes, name, instant),
            "PodDisruptionBudget" => find(&task.budgets, name, instant),
            _ if api_version.starts_with("apps") => find(&task.owners, name, instant),
            _ => panic!("the model has no {kind}"),
        };
        found.ok_or_else(|| format!("Cannot find {api_version}/{kind} named '{name}'"))
    }

    fn list(&self, kind: &str, selector: Option<&str>) -> Vec<u8> {
        let (task, seen) = (self.task, self.advance_watch(kind, selector));
        let reply = match kind {
            "Pod" => {
                self.pods_seen.set(self.pods_seen.get().min(seen));
                let (selected, by_role) =
                    (self.selected_workloads(selector), selector.is_some_and(|it| it.contains("role")));
                self.items(&task.pods, seen, |pod| {
                    selected[pod.workload] && (!by_role || pod.role() == Some("replica"))
                })
            }
            "Node" => self.items(&task.nodes, seen, |node| selector.is_none() || node.is_cordoned()),
            "PodDisruptionBudget" => self.items(&task.budgets, seen, |budget| budget.source == Source::Native),
            "PodUnavailableBudget" => self.items(&task.budgets, seen, |budget| budget.source == Source::Kruise),
            "CustomResourceDefinition" => CLONE_SET_DEFINITION.into(),
            _ => {
                let selected = self.selected_workloads(selector);
                self.items(&task.owners, seen, |owner| selected[owner.workload] && format!("{:?}", owner.kind) == kind)
            }
        };
        if let Some((_, extra)) = task.plan.delays.slow_list.filter(|(odds, _)| task.one_in(*odds)) {
            task.sleep(task.draw(extra));
        }
        if let Some(extra) = task.plan.delays.pod_list.filter(|_| kind == "Pod") {
            task.sleep(task.draw(extra));
        }
        reply
    }

    /// An admission by rank follows a list of the cordoned nodes that is at most D older than its slot.
    fn has_just_listed_cordons(&self) -> bool {
        let earliest = self.task.now() - 5 * PROPAGATION / 2;
        self.lists.borrow().iter().any(|list| list.kind == "Node" && list.has_selector && list.time >= earliest)
    }

    fn find_stale_lists(&self) -> StaleLists {
        // An opening snapshot starts up to 5 D before its slot, which lasts 1.5 D.
        let (lists, slot_opened) = (self.lists.borrow(), self.task.now() - 13 * PROPAGATION / 2);
        let find_oldest = |kind| {
            lists
                .iter()
                .filter(|list| list.time >= slot_opened && list.kind == kind)
                .filter_map(|list| list.stale_since)
                .min()
        };
        let pool =
            lists.iter().rfind(|list| list.kind == "Node" && !list.has_selector).and_then(|list| list.stale_since);
        StaleLists { pods: find_oldest("Pod"), cordoned_nodes: find_oldest("Node"), pool }
    }

    /// The old pod terminates for longer than a request can wait.
    fn list_servers(&self) -> Vec<u8> {
        let rollout = self.task.plan.server_rollout.expect("only the settings of a server rollout name the servers");
        let (started, stops) = (self.task.started, self.task.started + rollout.old_stops);
        let render = |timetable: &str, created: Millis, deleted: Option<Millis>| {
            let metadata = json!({
                "name": timetable,
                "creationTimestamp": stamp(created).to_string(),
                "deletionTimestamp": deleted.map(|time| stamp(time).to_string()),
                "annotations": {"disruption-guard/timetable": timetable},
            });
            json!({"metadata": metadata, "status": {"phase": "Running"}})
        };
        let old = render("old", started - 60_000, (self.task.now() >= stops).then_some(stops + 12_000));
        json!({"items": [render("new", started, None), old]}).to_string().into_bytes()
    }

    /// A selector here that matches anything has `app=a` or `app in (a,b)`.
    fn selected_workloads(&self, selector: Option<&str>) -> Vec<bool> {
        let names =
            |workload| selector.is_none_or(|text| text.split(['=', '(', ',', ')']).any(|it| it == app(workload)));
        (0..self.task.plan.workloads.len()).map(names).collect()
    }

    fn items<T: Object>(&self, table: &Table<T>, seen: Millis, selects: impl Fn(&T) -> bool) -> Vec<u8> {
        if table.changed_since(seen) {
            self.task.count(Sign::StaleList);
        }
        let mut items: Vec<Rc<Version<T>>> = table.as_of(seen);
        items.retain(|item| selects(item));
        self.task.shuffle(&mut items);
        let items: Vec<&str> = items.iter().map(|item| item.json(true)).collect();
        [r#"{"items":["#, &items.join(","), "]}"].concat().into_bytes()
    }

    fn advance_watch(&self, kind: &str, selector: Option<&str>) -> Millis {
        let (task, replica) = (self.task, self.replica);
        let mut watches = task.watches.borrow_mut();
        let is_open =
            |watch: &Watch| watch.replica == replica && watch.query.0 == kind && watch.query.1.as_deref() == selector;
        let index = watches.iter().position(is_open).unwrap_or_else(|| {
            // Most watches keep one lag, and the rest are erratic.
            let bound = task.plan.delays.replicas[replica].lag;
            let lag = if task.one_in(3) { bound } else { Delay::Exactly(task.draw(bound)) };
            watches.push(Watch { replica, query: (kind.to_owned(), selector.map(str::to_owned)), lag, seen: 0 });
            watches.len() - 1
        });
        let watch = &mut watches[index];
        let faults = task.plan.delays.watch_faults.iter();
        let faults = faults.filter(|fault| fault.replica == replica && fault.kind.is_none_or(|it| it == kind));
        let extra_lag = faults.map(|fault| fault.get_lag(task.now() - task.started)).max().unwrap_or(0);
        let on_time = task.now() - task.draw(watch.lag);
        watch.seen = watch.seen.max(on_time - extra_lag);
        let stale_since = Some(watch.seen).filter(|seen| extra_lag > 0 && *seen < on_time);
        task.report.borrow_mut().add(Sign::FaultyWatch, usize::from(stale_since.is_some()));
        self.lists.borrow_mut().push(ListRecord {
            kind: kind.to_owned(),
            has_selector: selector.is_some(),
            time: task.now(),
            stale_since,
        });
        let stall = task.stall.get().filter(|stall| stall.spared_replica != Some(replica));
        stall.map_or(watch.seen, |stall| watch.seen.min(stall.watches_at))
    }
}
