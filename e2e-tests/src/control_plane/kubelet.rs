//! A stand-in for the kubelets of every node. It runs no containers, but makes the same writes.
//!
//! `tests/control_plane/in_place` runs the same scenarios on it and on a real kubelet.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, Time};
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use kube::runtime::WatchStreamExt;
use kube::runtime::watcher::{self, Event, watcher};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::api::{path_of, pod_path};
use super::pod_worker::{PodWorker, Shared, UNREADY_ANNOTATION};
use super::waiting::Background;
use super::{ApiClient, GUEST_NODE, Reply, objects};

const LEASE_RENEWAL: Duration = Duration::from_secs(10);

pub struct Kubelet {
    api: ApiClient,
    stalled_namespaces: watch::Sender<BTreeSet<String>>,
    shared: Arc<Shared>,
    heartbeats: Vec<Background>,
    _pods: Background,
}

impl Kubelet {
    /// A container takes `ready_delay` to be pulled and started.
    pub fn start(api: &ApiClient, ready_delay: Duration) -> Self {
        let (stalled_namespaces, stalled) = watch::channel(BTreeSet::new());
        let shared = Arc::new(Shared::new(ready_delay, stalled));
        Self {
            api: api.clone(),
            stalled_namespaces,
            heartbeats: Vec::new(),
            _pods: Background::spawn("the kubelet", run_pods(api.clone(), shared.clone())),
            shared,
        }
    }

    /// Registers a node and keeps it alive.
    pub async fn add_node(&mut self, node: &Value) -> Result<()> {
        // Created by the administrator, because a kubelet may not give itself every label.
        self.api.create(node).await?;
        let name = node["metadata"]["name"].as_str().unwrap_or_default();
        let heartbeat = renew_lease(self.api.as_kubelet_of(name), name.to_owned());
        self.heartbeats.push(Background::spawn("a node's heartbeat", heartbeat));
        Ok(())
    }

    /// Adds `node-0`, `node-1` and so on, and returns their names.
    pub async fn add_nodes(&mut self, count: usize) -> Result<Vec<String>> {
        let first = self.heartbeats.len();
        let names: Vec<_> = (first..first + count).map(|n| format!("node-{n}")).collect();
        for name in &names {
            self.add_node(&objects::node(name)).await?;
        }
        Ok(names)
    }

    /// The status write that a kubelet makes every few minutes.
    pub async fn post_node_status(&self, node: &str) -> Result<()> {
        let ready = json!({"type": "Ready", "lastHeartbeatTime": Time(Timestamp::now())});
        let patch = json!({"status": {"conditions": [ready]}});
        let path = format!("/api/v1/nodes/{node}/status");
        self.api.as_kubelet_of(node).patch(&path, &patch).await?.success()?;
        Ok(())
    }

    /// Until `resume_starts`, no image pull in the namespace ends, so no container starts or restarts.
    pub fn stall_starts(&self, namespace: &str) {
        self.stalled_namespaces.send_modify(|stalled| {
            stalled.insert(namespace.to_owned());
        });
    }

    pub fn resume_starts(&self, namespace: &str) {
        self.stalled_namespaces.send_modify(|stalled| {
            stalled.remove(namespace);
        });
    }

    /// In the format of [`VirtualMachine::read_container_log`](super::VirtualMachine::read_container_log).
    pub fn read_container_log(&self) -> String {
        self.shared.container_log.borrow().clone()
    }

    /// Makes a pod fail or pass its readiness probe.
    pub async fn set_ready(&self, pod: &Pod, ready: bool) -> Result<()> {
        let mark = (!ready).then_some("true");
        let patch = json!({"metadata": {"annotations": {UNREADY_ANNOTATION: mark}}});
        self.api.patch(&pod_path(pod), &patch).await?.success()?;
        Ok(())
    }
}

async fn renew_lease(api: ApiClient, node: String) -> Result<()> {
    let lease = json!({
        "apiVersion": "coordination.k8s.io/v1",
        "kind": "Lease",
        "metadata": {"namespace": "kube-node-lease", "name": node},
        "spec": {"holderIdentity": node, "leaseDurationSeconds": 40},
    });
    api.create(&lease).await?;
    loop {
        let renewal = json!({"spec": {"renewTime": MicroTime(Timestamp::now())}});
        if let Err(error) = api.patch(&path_of(&lease)?, &renewal).await.and_then(Reply::success) {
            eprintln!("a lease's renewal will be retried: {error}");
        }
        tokio::time::sleep(LEASE_RENEWAL).await;
    }
}

/// Gives each scheduled pod a worker, and passes it the pod's changes.
async fn run_pods(api: ApiClient, shared: Arc<Shared>) -> Result<()> {
    let scheduled = watcher::Config::default().fields(&format!("spec.nodeName!=,spec.nodeName!={GUEST_NODE}"));
    let mut events = watcher(kube::Api::<Pod>::all(api.kube()), scheduled).default_backoff().boxed();
    let mut workers: HashMap<_, (watch::Sender<Pod>, Background)> = HashMap::new();
    while let Some(event) = events.next().await {
        match event {
            Ok(Event::Apply(pod) | Event::InitApply(pod)) => match workers.get(&pod.uid()) {
                Some((changes, _)) => drop(changes.send_replace(pod)),
                None => {
                    let uid = pod.uid();
                    let (changes, pod) = watch::channel(pod);
                    let worker = PodWorker::new(&api, pod, shared.clone());
                    workers.insert(uid, (changes, Background::spawn("a pod worker", worker.run())));
                }
            },
            Ok(Event::Delete(pod)) => drop(workers.remove(&pod.uid())),
            Ok(Event::Init | Event::InitDone) => {}
            Err(error) => eprintln!("the kubelet's watch will be retried: {error}"),
        }
    }
    Ok(())
}
