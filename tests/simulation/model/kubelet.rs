//! What happens to a pod on its node.

use disruption_guard::Millis;

use super::Task;
use super::objects::{Life, Pod};
use crate::plan::Delay;

/// From an edit until the kubelet begins to sync it.
const NOTICE: Delay = Delay::UpTo(300);

fn take_time(task: &Task) {
    task.sleep(1 + task.draw(task.plan.delays.kubelet));
}

pub fn set_ready(task: &Task, id: usize, ready: bool) {
    let (pod, now) = (task.pods.get(id), task.now());
    let broken = task.plan.workloads[pod.workload].broken_seat == Some(pod.seat);
    if pod.is_running() && pod.ready != ready && !broken {
        task.update_pod(id, |pod| (pod.ready, pod.ready_changed) = (ready, now));
    }
}

pub fn start(task: &Task, id: usize) {
    take_time(task);
    set_ready(task, id, true);
}

/// The pod stays Ready until it is gone.
pub fn stop(task: &Task, id: usize) {
    take_time(task);
    task.update_pod(id, |pod| pod.life = Life::Gone);
}

/// Works through the pod's edits. A sync writes the status and then acts on the spec that it began with,
/// so the pod stays Ready on the old container meanwhile, and a further edit restarts it again.
pub fn sync(task: &Task, id: usize) {
    if !task.syncing_pods.borrow_mut().insert(id) {
        return;
    }
    task.sleep(task.draw(NOTICE));
    if task.pods.get(id).is_running() {
        task.update_pod(id, begin_sync);
    }
    loop {
        let begun = task.pods.get(id);
        if !begun.is_running() || !begun.is_restarting {
            break;
        }
        take_time(task);
        // A further tag of the running image needs no pull.
        if begun.image.div_ceil(2) > begun.running_image.div_ceil(2) {
            task.sleep(task.draw(task.plan.delays.pull));
        }
        if !task.pods.get(id).is_running() {
            break;
        }
        // Without a readiness probe, a restart never shows as unready.
        let (now, has_probe) = (task.now(), !task.one_in(4));
        task.update_pod(id, |pod| {
            (pod.running_image, pod.running_memory, pod.started) = (begun.image, begun.memory, now);
            pod.restart_count += 1;
            if has_probe && pod.ready {
                (pod.ready, pod.ready_changed) = (false, now);
            }
            begin_sync(pod);
        });
        if has_probe {
            task.after(0, move |task| start(task, id));
        }
    }
    task.syncing_pods.borrow_mut().remove(&id);
}

fn begin_sync(pod: &mut Pod) {
    pod.observed_generation = pod.generation;
    pod.resize_in_progress = pod.memory != pod.running_memory;
    pod.is_restarting = pod.resize_in_progress || pod.image != pod.running_image;
}

/// The pod fails by itself, and recovers later.
pub fn fail(task: &Task, id: usize, lasts: Millis) {
    let pod = task.pods.get(id);
    if pod.is_available() {
        task.oracle.borrow_mut().pod_failed(task, &pod);
        set_ready(task, id, false);
        task.after(lasts, move |task| set_ready(task, id, true));
    }
}
