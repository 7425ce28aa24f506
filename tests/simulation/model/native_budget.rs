//! Budget objects, and what Kubernetes does with a native one: the disruption controller and the
//! API server's eviction handler.

use std::rc::Rc;

use disruption_guard::Millis;

use super::controllers::Controller;
use super::objects::stamp;
use super::store::Object;
use super::{Pod, Task};
use crate::plan::{Budget, Delay, Plan, Source};
use crate::report::Sign;

/// The most time between the handler's read of the budget and its write.
pub const LONGEST_WRITE: Millis = 25;

#[derive(Clone)]
pub struct BudgetObject {
    pub id: usize,
    pub source: Source,
    name: Rc<str>,
    spec: Rc<str>,
    workloads: Vec<usize>,
    expected: usize,
    floor: usize,
    allowed: usize,
    /// Evicted pods that the controller has not yet seen go: id, name and time.
    disrupted: Vec<(usize, Rc<str>, Millis)>,
    written: Millis,
}

impl BudgetObject {
    pub fn new(id: usize, budget: &Budget, plan: &Plan, written: Millis) -> Self {
        let expected = plan.size_of(&budget.workloads);
        let floor = budget.limit.floor(expected);
        Self {
            id,
            source: budget.source,
            name: format!("object-{id}").into(),
            spec: budget.spec().to_string().into(),
            workloads: budget.workloads.clone(),
            expected,
            floor,
            allowed: expected.saturating_sub(floor),
            disrupted: Vec::new(),
            written,
        }
    }

    pub fn is_native_over(&self, pod: &Pod) -> bool {
        self.source == Source::Native && self.workloads.contains(&pod.workload)
    }
}

impl Object for BudgetObject {
    fn name(&self) -> &str {
        &self.name
    }

    fn render(&self, version: usize, in_list: bool) -> String {
        let Self { name, spec, expected, allowed, .. } = self;
        let disrupted: Vec<String> =
            self.disrupted.iter().map(|(_, pod, at)| format!(r#""{pod}":"{}""#, stamp(*at))).collect();
        let status = match self.source {
            Source::Native => format!(
                r#""expectedPods":{expected},"disruptionsAllowed":{allowed},"disruptedPods":{{{}}}"#,
                disrupted.join(",")
            ),
            // Kruise's controller is not running.
            _ => r#""totalReplicas":0"#.to_owned(),
        };
        let write = format!(r#","managedFields":[{{"subresource":"status","time":"{}"}}]"#, stamp(self.written));
        let write = if in_list { "" } else { &write };
        format!(
            r#"{{"metadata":{{"name":"{name}","namespace":"shop","resourceVersion":"{version}"{write}}},"spec":{spec},"status":{{{status}}}}}"#
        )
    }
}

fn write(task: &Task, id: usize, allowed: usize, disrupted: Vec<(usize, Rc<str>, Millis)>) {
    task.note(|| format!("the native budget allows {allowed}"));
    let now = task.now();
    task.budgets
        .update(now, id, |budget| (budget.allowed, budget.disrupted, budget.written) = (allowed, disrupted, now));
    task.notify(Controller::Disruption(id));
}

/// The disruption controller. A pod whose image has changed is healthy as long as it is Ready.
pub fn sync(task: &Task, id: usize, seen: Millis) {
    let budget = task.budgets.get(id);
    if budget.written > seen {
        return;
    }
    let pods = task.pods.as_of(seen);
    let mut disrupted = budget.disrupted.clone();
    disrupted.retain(|(id, ..)| pods.iter().any(|pod| pod.id == *id && pod.is_running()));
    let healthy = pods
        .iter()
        .filter(|pod| budget.is_native_over(pod) && pod.is_healthy() && disrupted.iter().all(|(id, ..)| *id != pod.id));
    let allowed = healthy.count().saturating_sub(budget.floor);
    if (allowed, &disrupted) != (budget.allowed, &budget.disrupted) {
        write(task, id, allowed, disrupted);
    }
}

/// The eviction handler, after admission. A conflict is retried without asking the policy again.
pub fn charge_eviction(task: &Task, pod: &Pod, mut write_takes: Millis) -> bool {
    let Some(id) = task.budgets.current().iter().position(|budget| budget.is_native_over(pod)) else {
        task.sleep(write_takes);
        return true;
    };
    // An unready pod goes uncharged, but only at the version at which it was seen unready.
    if !pod.is_healthy() {
        task.sleep(std::mem::take(&mut write_takes));
        if !task.pods.get(pod.id).is_healthy() {
            return true;
        }
    }
    for attempt in 0..20 {
        let read = task.budgets.get(id);
        if read.allowed == 0 {
            break;
        }
        task.sleep(write_takes);
        if task.budgets.get(id).number == read.number {
            let entry = (pod.id, Rc::clone(&pod.name), task.now());
            let others = read.disrupted.iter().filter(|(_, name, _)| *name != pod.name).cloned();
            write(task, id, read.allowed - 1, others.chain([entry]).collect());
            if attempt > 0 {
                task.count(Sign::LateEviction);
            }
            return true;
        }
        task.note(|| format!("the eviction of {} conflicts", pod.name));
        task.count(Sign::EvictionConflict);
        task.sleep(500 + task.draw(Delay::UpTo(50)));
        write_takes = task.draw(Delay::UpTo(write_takes));
    }
    false
}
