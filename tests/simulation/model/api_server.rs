//! A write on its way: admission, the commit delay, and the write itself.
//!
//! A real API server asks the policy again when the pod changes under a delete or an update. This
//! one does so for updates, and for deletes under a native budget, whose evictions rely on it.
//! Elsewhere it has more races.

use std::rc::Rc;

use disruption_guard::Millis;

use super::host::{ask_policy, record_annotation};
use super::native_budget::{self, LONGEST_WRITE};
use super::objects::Life;
use super::store::{Object, Version};
use super::{Mark, Node, Pod, Task, kubelet};
use crate::plan::{Delay, Kind};
use crate::report::{Answer, Sign, StaleLists};

pub const KRUISE: &str = "system:serviceaccount:kruise-system:kruise-manager";

/// How long the node controller may take to echo a cordon, or its removal, as a taint.
const ECHO: Delay = Delay::UpTo(100);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum How {
    Delete,
    Evict,
    SetImage,
    /// To another tag of the same image.
    SetAlias,
    Resize,
    /// Back to the image and the memory that the status shows.
    Undo,
}

impl How {
    pub const EDITS: [Self; 4] = [Self::SetImage, Self::SetAlias, Self::Resize, Self::Undo];

    fn edit(self, pod: &mut Pod, now: Millis) {
        let before = (pod.image, pod.memory);
        match self {
            Self::SetImage => pod.image += 1 + pod.image % 2,
            Self::SetAlias => pod.image = if pod.image % 2 == 1 { pod.image + 1 } else { pod.image - 1 },
            Self::Resize => pod.memory += 1,
            // One request can't change both, since a resize has a subresource of its own.
            Self::Undo if pod.image != pod.running_image => pod.image = pod.running_image,
            Self::Undo => pod.memory = pod.running_memory,
            Self::Delete | Self::Evict => (pod.life, pod.evicted) = (Life::Terminating(now), self == Self::Evict),
        }
        pod.generation += usize::from((pod.image, pod.memory) != before);
        if pod.image != before.0 {
            pod.image_written = now;
        }
    }

    /// The part of an admission request that has the old and the new pod.
    fn render_update(self, pod: &Version<Pod>, now: Millis) -> String {
        let mut new = pod.object.clone();
        self.edit(&mut new, now);
        let (old, new) = (pod.json(false), new.render(pod.number, false));
        format!(r#""kind":{{"kind":"Pod"}},"operation":"UPDATE","oldObject":{old},"object":{new}"#)
    }

    fn removes_pod(self) -> bool {
        matches!(self, Self::Delete | Self::Evict)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Request {
    pub how: How,
    pub user: &'static str,
    pub dry_run_in_query: bool,
    pub dry_run_in_body: bool,
}

/// An admission, as the oracle needs to know it.
#[derive(Debug, Clone, Copy)]
pub struct Pass {
    pub arrived: Millis,
    pub answered: Millis,
    pub pods_seen: Millis,
    pub pod_was_down: bool,
    pub stale: StaleLists,
    pub is_eviction: bool,
    pub was_ranked: bool,
    pub is_rollout: bool,
}

impl Request {
    pub fn by_admin(how: How) -> Self {
        Self { how, user: "admin", dry_run_in_query: false, dry_run_in_body: false }
    }

    pub fn by_controller(kind: Kind) -> Self {
        let user = match kind {
            Kind::StatefulSet => "system:serviceaccount:kube-system:statefulset-controller",
            Kind::DaemonSet => "system:serviceaccount:kube-system:daemon-set-controller",
            Kind::CloneSet => KRUISE,
            Kind::Deployment | Kind::ReplicaSet => "system:serviceaccount:kube-system:replicaset-controller",
        };
        Self { user, ..Self::by_admin(How::Delete) }
    }

    /// Admission alone: nothing is written.
    pub fn ask(self, task: &Task, id: usize) -> Answer {
        let pod = task.pods.get(id);
        let (old, name) = (pod.json(false), &pod.name);
        let change = match self.how {
            How::Delete => format!(r#""kind":{{"kind":"Pod"}},"operation":"DELETE","oldObject":{old}"#),
            How::SetImage | How::SetAlias | How::Resize | How::Undo => self.how.render_update(&pod, task.now()),
            How::Evict => {
                let options = if self.dry_run_in_body { r#","deleteOptions":{"dryRun":["All"]}"# } else { "" };
                format!(
                    r#""kind":{{"group":"policy","kind":"Eviction"}},"operation":"CREATE","subResource":"eviction","object":{{"metadata":{{"name":"{name}"}}{options}}}"#
                )
            }
        };
        let Self { how, user, dry_run_in_query, .. } = self;
        let groups = if user.starts_with("system:node:") { r#""system:nodes""# } else { "" };
        let request = format!(
            r#"{{"name":"{name}","namespace":"shop","userInfo":{{"username":"{user}","groups":[{groups}]}},"dryRun":{dry_run_in_query},{change}}}"#
        );
        task.note(|| format!("{how:?} {name} by {user}"));
        task.awaiting_answer.borrow_mut().push(id);
        let answer = ask_policy(task, &request);
        let mut awaiting = task.awaiting_answer.borrow_mut();
        let own = awaiting.iter().position(|other| *other == id).expect("it was added above");
        awaiting.swap_remove(own);
        task.note(|| format!("{how:?} {name}: {}", answer.refusal.as_deref().unwrap_or("ADMITTED")));
        answer
    }

    /// False if the client should try again.
    pub fn send(self, task: &Task, id: usize) -> bool {
        let (arrived, pod) = (task.now(), task.pods.get(id));
        if !pod.is_running() || self.how == How::Undo && !pod.awaits_restart() {
            return true;
        }
        let update = (!self.how.removes_pod()).then(|| format!("{{{}}}", self.how.render_update(&pod, arrived)));
        let record = update.and_then(|update| record_annotation(task, &update, "disruption-guard/restarts"));
        let Answer { refusal, pods_seen, stale, read_unready, was_ranked, .. } = self.ask(task, id);
        if refusal.is_some() {
            return false;
        }
        // An eviction names its pod, so it may hit a StatefulSet's replacement.
        let addressed = || match self.how {
            How::Evict => task.pods.named(&pod.name, task.now()),
            _ => Some(task.pods.get(id)),
        };
        // A pod may recover while the reply that shows it unready is on its way.
        let is_in_flight = |read: Millis| task.now() - read <= task.plan.delays.max_get_return;
        let was_read_unready = self.how == How::Evict && read_unready.is_some_and(is_in_flight);
        let pod_was_down = was_read_unready || addressed().is_none_or(|pod| !pod.is_available());
        let is_rollout = self.user == Self::by_controller(pod.owner_reference.0).user;
        let is_eviction = self.how == How::Evict;
        let pass =
            Pass { arrived, answered: task.now(), pods_seen, pod_was_down, stale, is_eviction, was_ranked, is_rollout };
        let commit = task.draw(task.plan.delays.commit);
        if self.how == How::Evict {
            let write_takes = commit.min(LONGEST_WRITE);
            task.sleep(commit - write_takes);
            let Some(pod) = addressed() else { return true };
            if !native_budget::charge_eviction(task, &pod, write_takes) {
                return false;
            }
        } else {
            task.sleep(commit);
            let is_native = task.budgets.current().iter().any(|budget| budget.is_native_over(&pod));
            if (is_native || !self.how.removes_pod()) && task.pods.get(id).number != pod.number {
                return self.send(task, id);
            }
        }
        if let Some(victim) = addressed().filter(|pod| pod.is_running()) {
            self.write(task, &victim, record, pass);
        }
        true
    }

    fn write(self, task: &Task, victim: &Pod, record: Option<Rc<str>>, pass: Pass) {
        let (id, now) = (victim.id, task.now());
        task.update_pod(id, |pod| {
            self.how.edit(pod, now);
            pod.restart_record = record.or(pod.restart_record.take());
        });
        task.after(
            0,
            move |task| if self.how.removes_pod() { kubelet::stop(task, id) } else { kubelet::sync(task, id) },
        );
        if !victim.is_available() {
            return;
        }
        let mut oracle = task.oracle.borrow_mut();
        oracle.pod_disrupted(task, victim, pass);
        if self.how == How::Resize {
            task.count(Sign::Resize);
        }
        if pass.is_rollout {
            task.count(Sign::RolloutDisruption);
        } else if self.how.removes_pod() {
            oracle.pod_drained(task, victim, pass);
        }
    }
}

/// False if the policy refused. A node that has a mark keeps that one.
pub fn mark_node(task: &Task, id: usize, mark: Mark) -> bool {
    let old = task.nodes.get(id);
    let mut tainted_at = None;
    if old.mark.is_none() && !task.plan.node_budgets.is_empty() {
        let new = Node { mark: Some((mark, task.now())), ..old.object.clone() }.render(old.number, false);
        let request = format!(
            r#"{{"kind":{{"kind":"Node"}},"name":"{}","operation":"UPDATE","oldObject":{},"object":{new}}}"#,
            old.name,
            old.json(false)
        );
        tainted_at = record_annotation(task, &request, "disruption-guard/tainted-at");
        if ask_policy(task, &request).refusal.is_some() {
            return false;
        }
        task.sleep(task.draw(task.plan.delays.commit));
    }
    if task.nodes.get(id).mark.is_none() {
        write_mark(task, id, Some((mark, task.now())), tainted_at);
        task.oracle.borrow().node_marked(task, &task.nodes.get(id));
    }
    true
}

pub fn unmark_node(task: &Task, id: usize) {
    write_mark(task, id, None, None);
}

fn write_mark(task: &Task, id: usize, mark: Option<(Mark, Millis)>, tainted_at: Option<Rc<str>>) {
    task.note(|| format!("node{id}: {mark:?}"));
    task.nodes.update(task.now(), id, |node| (node.mark, node.tainted_at) = (mark, tainted_at));
    task.after(task.draw(ECHO), move |task| {
        let (node, now) = (task.nodes.get(id), task.now());
        if node.is_cordoned() != node.cordon_echoed.is_some() {
            task.nodes.update(now, id, |node| node.cordon_echoed = node.is_cordoned().then_some(now));
        }
    });
}
