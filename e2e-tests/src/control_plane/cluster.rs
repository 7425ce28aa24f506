//! The usual assembly: a full control plane, a kubelet, and the chart.

use std::time::Duration;

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetStatus};
use serde_json::{Value, json};
use tokio::sync::{Mutex, MutexGuard};

use super::{ApiClient, Availability, Chart, ControlPlane, Kubelet, Webhook, eventually, objects};

/// Turns rest on `propagationDelay`, which several control planes on a few cores would not keep.
static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

pub struct Cluster {
    pub api: ApiClient,
    pub kubelet: Kubelet,
    pub plane: ControlPlane,
    _turn: MutexGuard<'static, ()>,
}

impl Cluster {
    /// Starts with `node-0`, `node-1` and so on, once any other `Cluster` has stopped.
    pub async fn start(nodes: usize) -> Result<Self> {
        Self::start_with_ready_delay(nodes, Duration::from_millis(300)).await
    }

    pub async fn start_with_ready_delay(nodes: usize, ready_delay: Duration) -> Result<Self> {
        let turn = ONE_AT_A_TIME.lock().await;
        let plane = ControlPlane::start().await?;
        let mut kubelet = Kubelet::start(&plane.api, ready_delay);
        kubelet.add_nodes(nodes).await?;
        Ok(Self { api: plane.api.clone(), kubelet, plane, _turn: turn })
    }

    /// An API server with no controllers and no kubelet. No `Cluster` runs until the guard is dropped.
    pub async fn start_api_server() -> Result<(ControlPlane, MutexGuard<'static, ()>)> {
        let turn = ONE_AT_A_TIME.lock().await;
        Ok((ControlPlane::start_api_server().await?, turn))
    }

    pub fn chart(&self, settings: Value) -> Result<Chart> {
        Chart::render(&self.plane, &json!({"settings": settings}))
    }

    pub async fn guard(&self, settings: Value) -> Result<Webhook> {
        Webhook::install(&self.plane, &self.chart(settings)?).await
    }

    /// Creates a workload in a namespace of its own, and watches it once `size` pods are up.
    pub async fn deploy(&self, workload: &Value, size: usize) -> Result<Availability> {
        let namespace = workload["metadata"]["namespace"].as_str().unwrap_or_default();
        self.api.create(&objects::namespace(namespace)).await?;
        self.api.create(workload).await?;
        Availability::watch(&self.api, namespace, size).await
    }

    pub async fn any_pod(&self, namespace: &str) -> Result<Pod> {
        let mut pods = self.api.pods(namespace).await?;
        ensure!(!pods.is_empty(), "{namespace} has no pods");
        Ok(pods.swap_remove(0))
    }

    pub async fn cordon(&self, node: &str, cordoned: bool) -> Result<()> {
        self.api.edit(&objects::node(node), &objects::cordon_patch(cordoned)).await
    }

    /// Creates a native budget, and waits until its controller counts `healthy` pods.
    pub async fn add_native_budget(&self, budget: &Value, healthy: usize) -> Result<PodDisruptionBudgetStatus> {
        self.api.create(budget).await?;
        self.budget_status(budget, healthy).await
    }

    /// Waits until Kubernetes' own controller counts `healthy` pods under a native budget.
    pub async fn budget_status(&self, budget: &Value, healthy: usize) -> Result<PodDisruptionBudgetStatus> {
        eventually("a native budget's status", async || {
            let stored: PodDisruptionBudget = self.api.read(budget).await?;
            let status = stored.status.unwrap_or_default();
            ensure!(
                status.observed_generation == stored.metadata.generation
                    && usize::try_from(status.current_healthy) == Ok(healthy),
                "expected {healthy} healthy in {status:?}"
            );
            Ok(status)
        })
        .await
    }
}
