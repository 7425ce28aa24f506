//! One pod's life, as a kubelet reports it.
//!
//! A sync writes the status, and then acts on the spec that it began with. So the status stays Ready
//! and on the old container through preStop and the pull, and an edit meanwhile causes a second restart.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::http::Method;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use serde_json::{Value, json};
use tokio::sync::{Mutex, watch};
use tokio::time::{sleep, timeout};

use super::allocation::find_pending_reason;
use super::api::pod_path;
use super::container::{Container, list_containers};
use super::{ApiClient, Reply};

pub(super) const UNREADY_ANNOTATION: &str = "stand-in-kubelet/unready";

/// From an edit of the spec until `observedGeneration` shows it.
const NOTICE_DELAY: Duration = Duration::from_millis(200);
const SHUTDOWN_TIME: Duration = Duration::from_millis(200);
/// How often a deferred resize or a deadline is checked.
const RESYNC_PERIOD: Duration = Duration::from_millis(300);

/// What all pod workers share.
pub(super) struct Shared {
    start_time: Duration,
    stalled_namespaces: watch::Receiver<BTreeSet<String>>,
    /// Held from the check of a node's free resources until the status has the new allocation.
    allocation_lock: Mutex<()>,
    pub container_log: watch::Sender<String>,
}

impl Shared {
    pub fn new(start_time: Duration, stalled_namespaces: watch::Receiver<BTreeSet<String>>) -> Self {
        Self {
            start_time,
            stalled_namespaces,
            allocation_lock: Mutex::new(()),
            container_log: watch::Sender::default(),
        }
    }
}

pub(super) struct PodWorker {
    api: ApiClient,
    shared: Arc<Shared>,
    latest: watch::Receiver<Pod>,
    /// The pod as the current sync began with it.
    pod: Pod,
    created: Instant,
    phase: &'static str,
    containers: Vec<Container>,
    /// The reason of `PodResizePending`.
    resize_pending: Option<&'static str>,
    ready: bool,
    ready_changed_at: Time,
    /// The status as it was last written.
    reported: Value,
}

impl PodWorker {
    pub fn new(api: &ApiClient, latest: watch::Receiver<Pod>, shared: Arc<Shared>) -> Self {
        let pod = latest.borrow().clone();
        Self {
            api: api.as_kubelet_of(node_of(&pod)),
            shared,
            latest,
            containers: list_containers(&pod).map(Container::new).collect(),
            pod,
            created: Instant::now(),
            phase: "Pending",
            resize_pending: None,
            ready: false,
            ready_changed_at: now(),
            reported: Value::Null,
        }
    }

    pub async fn run(self) -> Result<()> {
        // A closed channel only means that the pod is gone, or that the kubelet is stopping.
        self.run_until_terminated().await.or_else(|error| error.downcast::<watch::error::RecvError>().map(drop))
    }

    async fn run_until_terminated(mut self) -> Result<()> {
        let mut latest = self.latest.clone();
        let mut wait_for_deletion =
            async || latest.wait_for(|pod| pod.metadata.deletion_timestamp.is_some()).await.map(drop);
        tokio::select! {
            finished = self.keep_running() => finished?,
            seen = wait_for_deletion() => seen?,
        }
        wait_for_deletion().await?;
        self.log_event("preStop");
        sleep(SHUTDOWN_TIME).await;
        self.log_event("exit");
        self.report(false).await?;
        let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": self.pod.uid()}});
        let options = serde_json::to_vec(&options)?;
        done_or_gone(self.api.send(Method::DELETE, &pod_path(&self.pod), options).await?)
    }

    /// Returns when the pod's deadline has passed.
    async fn keep_running(&mut self) -> Result<()> {
        self.report(false).await?;
        self.start_containers(&Vec::from_iter(0..self.containers.len())).await?;
        self.phase = "Running";
        let mut is_unprobed = true;
        loop {
            self.pod = self.latest.borrow_and_update().clone();
            let deadline = self.pod.spec.as_ref().and_then(|spec| spec.active_deadline_seconds);
            if deadline.is_some_and(|seconds| self.created.elapsed().as_secs() >= seconds.unsigned_abs()) {
                self.phase = "Failed";
                return self.report(false).await;
            }
            self.allocate_and_report(std::mem::take(&mut is_unprobed)).await?;
            if self.restart_changed_containers().await? {
                is_unprobed = true;
            } else if self.is_resizing() {
                self.containers.iter_mut().for_each(|container| container.spec.resources = container.allocated.clone());
            } else {
                self.wait_for_change(deadline.is_some() || self.resize_pending == Some("Deferred")).await?;
            }
        }
    }

    /// `is_unprobed` says that a container has just started, and its readiness probe has not run yet.
    async fn allocate_and_report(&mut self, is_unprobed: bool) -> Result<()> {
        let shared = self.shared.clone();
        let is_resized =
            self.containers.iter().zip(list_containers(&self.pod)).any(|(it, spec)| it.allocated != spec.resources);
        let _lock = if is_resized { Some(shared.allocation_lock.lock().await) } else { None };
        self.resize_pending = if is_resized { find_pending_reason(&self.api, &self.pod).await? } else { None };
        if self.resize_pending.is_none() {
            for (container, spec) in self.containers.iter_mut().zip(list_containers(&self.pod)) {
                container.allocated.clone_from(&spec.resources);
            }
        }
        if is_unprobed && list_containers(&self.pod).any(|spec| spec.readiness_probe.is_some()) {
            self.report(false).await?;
            sleep(NOTICE_DELAY).await;
        }
        self.report(!self.pod.annotations().contains_key(UNREADY_ANNOTATION)).await
    }

    /// False if no container has to restart.
    async fn restart_changed_containers(&mut self) -> Result<bool> {
        let pairs = self.containers.iter().zip(list_containers(&self.pod)).enumerate();
        let changed: Vec<usize> =
            pairs.filter(|(_, (it, spec))| it.must_restart_for(spec)).map(|(index, _)| index).collect();
        for index in &changed {
            self.log_event("preStop");
            sleep(self.containers[*index].stop_time()).await;
            self.log_event("exit");
        }
        if !changed.is_empty() {
            self.start_containers(&changed).await?;
        }
        Ok(!changed.is_empty())
    }

    async fn start_containers(&mut self, indices: &[usize]) -> Result<()> {
        sleep(self.shared.start_time).await;
        let namespace = self.pod.namespace().unwrap_or_default();
        self.shared.stalled_namespaces.clone().wait_for(|stalled| !stalled.contains(&namespace)).await?;
        for (index, spec) in list_containers(&self.pod).enumerate().filter(|(index, _)| indices.contains(index)) {
            self.containers[index].start(spec);
            self.log_event("start");
        }
        Ok(())
    }

    async fn wait_for_change(&mut self, needs_resync: bool) -> Result<()> {
        if needs_resync {
            timeout(RESYNC_PERIOD, self.latest.changed()).await.unwrap_or(Ok(()))?;
        } else {
            self.latest.changed().await?;
        }
        // The node controller writes that condition too, and a kubelet puts it right.
        if is_ready(&self.latest.borrow()) != self.ready {
            self.reported = Value::Null;
        }
        if self.latest.borrow().metadata.generation != self.pod.metadata.generation {
            sleep(NOTICE_DELAY).await;
        }
        Ok(())
    }

    fn is_resizing(&self) -> bool {
        self.containers.iter().any(|container| container.allocated != container.spec.resources)
    }

    fn log_event(&self, event: &str) {
        let line = format!("{}/{} {event}\n", self.pod.namespace().unwrap_or_default(), self.pod.name_any());
        self.shared.container_log.send_modify(|log| log.push_str(&line));
    }

    async fn report(&mut self, ready: bool) -> Result<()> {
        if ready != self.ready {
            self.ready = ready;
            self.ready_changed_at = now();
        }
        let (uid, generation) = (self.pod.uid().unwrap_or_default(), self.pod.metadata.generation);
        let readiness = ["ContainersReady", "Ready"].map(|condition| {
            json!({
                "type": condition,
                "status": if ready { "True" } else { "False" },
                "lastTransitionTime": self.ready_changed_at,
                "observedGeneration": generation,
            })
        });
        let resize =
            [("PodResizePending", self.resize_pending), ("PodResizeInProgress", self.is_resizing().then_some(""))];
        let resize = resize.map(|(condition, reason)| match reason {
            Some(reason) => json!({"type": condition, "status": "True", "reason": reason}),
            None => json!({"type": condition, "$patch": "delete"}),
        });
        let render_statuses = |are_sidecars: bool| -> Value {
            let containers = self.containers.iter().filter(|container| container.is_sidecar() == are_sidecars);
            containers.map(|container| container.render_status(&uid, ready)).collect()
        };
        // A directive in a list that the pod does not have yet would be stored as a condition.
        let has_conditions = self.phase != "Pending";
        let status = json!({
            "phase": self.phase,
            "observedGeneration": generation,
            "conditions": readiness.into_iter().chain(resize.into_iter().filter(|_| has_conditions)).collect::<Value>(),
            "containerStatuses": render_statuses(false),
            "initContainerStatuses": render_statuses(true),
        });
        if status == self.reported {
            return Ok(());
        }
        // The UID, because a StatefulSet's next pod has the same name.
        let patch = json!({"metadata": {"uid": uid}, "status": status});
        self.reported = status;
        done_or_gone(self.api.patch(&format!("{}/status", pod_path(&self.pod)), &patch).await?)
    }
}

pub fn is_ready(pod: &Pod) -> bool {
    let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
    conditions.any(|condition| condition.type_ == "Ready" && condition.status == "True")
}

pub fn node_of(pod: &Pod) -> &str {
    let node = pod.spec.as_ref().and_then(|spec| spec.node_name.as_deref());
    node.unwrap_or_default()
}

fn done_or_gone(reply: Reply) -> Result<()> {
    match reply.code {
        404 | 409 => Ok(()),
        _ => reply.success().map(drop),
    }
}

fn now() -> Time {
    Time(Timestamp::now())
}
