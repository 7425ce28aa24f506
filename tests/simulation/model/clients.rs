//! What people and tools do to the cluster.

use disruption_guard::Millis;

use super::api_server::{mark_node, unmark_node};
pub use super::controllers::start_rollout;
pub use super::kubelet::fail;
use super::{How, Mark, Request, Task};
use crate::plan::Delay;

/// How often `kubectl drain` tries again.
pub const DRAIN_RETRY: Delay = Delay::Exactly(5000);

/// Tries until it gets through.
pub fn disrupt(task: &Task, pod: usize, how: How, retry: Delay) {
    while !Request::by_admin(how).send(task, pod) {
        task.sleep(50 + task.draw_backoff(retry));
    }
}

/// Marks the node, evicts all its pods at once, and puts it back after `maintenance`.
pub fn drain(task: &Task, node: usize, mark: Mark, retry: Delay, maintenance: Millis) {
    while !mark_node(task, node, mark) {
        task.sleep(50 + task.draw_backoff(retry));
    }
    task.sleep(1);
    let pods = task.pods.current().iter().filter(|pod| pod.node == node).map(|pod| pod.id).collect();
    task.in_parallel(pods, move |task, pod| disrupt(task, pod, How::Evict, retry));
    task.sleep(maintenance);
    unmark_node(task, node);
}

/// False if the policy denied it.
pub fn try_cordon(task: &Task, node: usize) -> bool {
    mark_node(task, node, Mark::Cordon)
}

/// A mark with no drain. `None` forgets to take it off.
pub fn mark(task: &Task, node: usize, mark: Mark, lasts: Option<Millis>) {
    if let (true, Some(lasts)) = (mark_node(task, node, mark), lasts) {
        task.sleep(lasts);
        unmark_node(task, node);
    }
}

/// Sets `disruption-guard/next`. `None` forgets to take it off.
pub fn move_up(task: &Task, pod: usize, lasts: Option<Millis>) {
    let annotate = |next| {
        if task.pods.get(pod).is_running() {
            task.update_pod(pod, |pod| pod.next = next);
        }
    };
    annotate(true);
    if let Some(lasts) = lasts {
        task.sleep(lasts);
        annotate(false);
    }
}

/// The node has been NotReady for a while, and comes back after `lasts`. Call it first.
pub fn await_node(task: &Task, id: usize, lasts: Millis) {
    task.nodes.update(task.nodes.get(id).written, id, |node| node.ready = false);
    task.sleep(lasts);
    let now = task.now();
    task.nodes.update(now, id, |node| (node.ready, node.ready_changed) = (true, now));
}

/// The delete is free, and the pod is up again before it lands.
pub fn delete_as_it_recovers(task: &Task, pod: usize, lasts: Millis) {
    fail(task, pod, lasts);
    task.sleep(lasts - 1);
    Request::by_admin(How::Delete).send(task, pod);
}

/// Changes the image, and deletes the pod about when the kubelet restarts it.
pub fn delete_as_it_restarts(task: &Task, pod: usize) {
    if Request::by_admin(How::SetImage).send(task, pod) {
        task.sleep(task.draw(task.plan.delays.kubelet));
        Request::by_admin(How::Delete).send(task, pod);
    }
}

/// Edits the pod, and edits it again or undoes that at some point of the restart.
pub fn edit_twice(task: &Task, pod: usize) {
    let (first, second) = (task.below(How::EDITS.len()), task.below(How::EDITS.len()));
    if Request::by_admin(How::EDITS[first]).send(task, pod) {
        task.sleep(task.draw(task.plan.delays.kubelet));
        Request::by_admin(How::EDITS[second]).send(task, pod);
    }
}
