//! A namespace with three pods under one PodDisruptionBudget, and the checks that scenarios share.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use disruption_guard_e2e::control_plane::objects::{self, CONTAINER};
use disruption_guard_e2e::control_plane::{Cluster, Disruption, Reply, eventually, is_ready};
use k8s_openapi::api::core::v1::Pod;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::support::{APP, assert_refused, native_budget};

/// The first pod on the kubelet under test.
pub const TARGET: &str = "web-0";
/// A pod on the stand-in kubelet, unless all three are on the kubelet under test.
pub const PEER: &str = "peer-0";

const PRE_STOP_SECONDS: &str = "6";
const PROBE_INTERVAL: Duration = Duration::from_millis(200);
/// From a container's start until the policy must count it. Far below the pods' grace period, and
/// enough for a kubelet under software emulation to report it.
const RECOVERY_TIMEOUT: Duration = Duration::from_secs(30);
/// A container's first line may reach the log after the status that shows the container.
const LOG_DELAY: Duration = Duration::from_millis(700);

pub struct Environment<'a> {
    pub cluster: &'a Cluster,
    /// The node of the kubelet under test.
    pub node: &'a str,
    pub read_log: &'a dyn Fn() -> String,
}

pub struct Fixture<'a> {
    pub environment: &'a Environment<'a>,
    pub namespace: &'a str,
}

impl<'a> Fixture<'a> {
    /// Creates the budget, and the peers that leave `target_count` of the three pods to [`Self::create_targets`].
    pub async fn create(environment: &'a Environment<'a>, namespace: &'a str, target_count: usize) -> Result<Self> {
        let (cluster, peer_count) = (environment.cluster, 3 - target_count);
        let mut peers = objects::workload("StatefulSet", namespace, APP, peer_count);
        peers["metadata"]["name"] = json!("peer");
        peers["spec"]["template"]["spec"]["nodeName"] = json!("node-0");
        cluster.deploy(&peers, peer_count).await?;
        cluster.api.create(&native_budget(namespace, 1)).await?;
        Ok(Self { environment, namespace })
    }

    /// One target and two peers, all Ready. `container` has further fields of the target's container.
    pub async fn start(environment: &'a Environment<'a>, namespace: &'a str, container: Value) -> Result<Self> {
        let fixture = Self::create(environment, namespace, 1).await?;
        fixture.create_targets(1, container).await?;
        fixture.wait_until_peer_may_go().await?;
        Ok(fixture)
    }

    pub async fn create_targets(&self, count: usize, container: Value) -> Result<()> {
        let mut set = objects::workload("StatefulSet", self.namespace, APP, count);
        set["spec"]["template"]["spec"] = self.render_pod_spec(container);
        self.environment.cluster.api.create(&set).await.map(drop)
    }

    pub fn render_pod_spec(&self, fields: Value) -> Value {
        let from_field = |name, path| json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}});
        let mut container = json!({
            "name": CONTAINER,
            "image": "app:1",
            "imagePullPolicy": "Never",
            "env": [from_field("NAME", "metadata.name"), {"name": "POD", "value": format!("{}/$(NAME)", self.namespace)}],
            "volumeMounts": [{"name": "events", "mountPath": "/events"}],
            "lifecycle": {"preStop": {"exec": {"command": ["/container", PRE_STOP_SECONDS]}}},
            "resources": {"requests": {"cpu": "10m", "memory": "8Mi"}},
            "resizePolicy": [{"resourceName": "memory", "restartPolicy": "RestartContainer"}],
        });
        fields.as_object().into_iter().flatten().for_each(|(key, value)| container[key] = value.clone());
        json!({
            "nodeName": self.environment.node,
            "hostNetwork": true,
            "terminationGracePeriodSeconds": 120,
            "volumes": [{"name": "events", "hostPath": {"path": "/run/events"}}],
            "containers": [container],
        })
    }

    pub fn get_path(&self, pod: &str) -> String {
        format!("/api/v1/namespaces/{}/pods/{pod}", self.namespace)
    }

    pub async fn get_pod(&self, pod: &str) -> Result<Pod> {
        self.environment.cluster.api.get(&self.get_path(pod)).await?.success()?.json()
    }

    /// Retries until the edit is admitted. `suffix` is a subresource or a query.
    pub async fn patch(&self, pod: &str, suffix: &str, patch: &Value) -> Result<()> {
        let (api, path) = (&self.environment.cluster.api, self.get_path(pod) + suffix);
        eventually("an edit to be admitted", async || api.patch(&path, patch).await?.success().map(drop)).await
    }

    pub async fn set_image(&self, image: &str) -> Result<()> {
        self.patch(TARGET, "", &objects::image_patch(image)).await
    }

    pub async fn resize(&self, pod: &str, requests: Value) -> Result<()> {
        self.patch(pod, "/resize", &render_resize(requests)).await
    }

    pub async fn set_peer_ready(&self, ready: bool) -> Result<()> {
        self.environment.cluster.kubelet.set_ready(&self.get_pod("peer-1").await?, ready).await?;
        self.wait_for_pod("peer-1", |pod| is_ready(pod) == ready).await
    }

    /// Also leaves time for the policy servers' watches.
    pub async fn wait_for_pod(&self, pod: &str, is_expected: impl Fn(&Pod) -> bool) -> Result<()> {
        eventually(&format!("the state of {pod}"), async || {
            let pod = self.get_pod(pod).await?;
            ensure!(is_expected(&pod), "it is {:?}", pod.status);
            Ok(())
        })
        .await?;
        sleep(PROBE_INTERVAL).await;
        Ok(())
    }

    pub async fn dry_run(&self, disruption: Disruption, pod: &str) -> Result<Reply> {
        disruption.dry_run(&self.environment.cluster.api, &self.get_pod(pod).await?).await
    }

    pub fn list_events(&self, pod: &str) -> Vec<String> {
        let prefix = format!("{}/{pod} ", self.namespace);
        (self.environment.read_log)().lines().filter_map(|line| Some(line.strip_prefix(&prefix)?.to_owned())).collect()
    }

    pub async fn wait_until_peer_may_go(&self) -> Result<()> {
        self.environment.cluster.budget_status(&native_budget(self.namespace, 1), 3).await?;
        eventually("a peer's delete to pass", async || {
            self.dry_run(Disruption::Delete, PEER).await?.success().map(drop)
        })
        .await
    }

    /// No peer may go meanwhile.
    pub async fn wait_for_pre_stop(&self) -> Result<()> {
        eventually("preStop", async || {
            sleep(PROBE_INTERVAL).await;
            assert_refused(&self.dry_run(Disruption::Delete, PEER).await?);
            self.list_events(TARGET).last().filter(|event| *event == "preStop").map(drop).context("it has not begun")
        })
        .await
    }

    /// Checks that `peer` may not go until `pod` has logged `restart_count` restarts in all, and may soon after.
    pub async fn assert_unhealthy_until_restarted(&self, pod: &str, peer: &str, restart_count: usize) -> Result<()> {
        let expected = [vec!["start"], ["preStop", "exit", "start"].repeat(restart_count)].concat();
        let mut restarted_at = None;
        eventually("the last restart", async || {
            sleep(PROBE_INTERVAL).await;
            let reply = self.dry_run(Disruption::Delete, peer).await?;
            if !reply.succeeded() {
                assert_refused(&reply);
                restarted_at = restarted_at.or((self.list_events(pod) == expected).then(Instant::now));
                let is_overdue = restarted_at.is_some_and(|instant| instant.elapsed() > RECOVERY_TIMEOUT);
                assert!(!is_overdue, "{}: a finished update is unhealthy: {}", self.namespace, reply.message());
            }
            reply.success().map(drop)
        })
        .await?;
        sleep(LOG_DELAY).await;
        ensure!(self.list_events(pod) == expected, "{peer} may go after only {:?}", self.list_events(pod));
        // A further restart would begin at once.
        sleep(Duration::from_secs(3)).await;
        ensure!(self.list_events(pod) == expected, "{peer} could go before the end of {:?}", self.list_events(pod));
        Ok(())
    }
}

pub fn render_resize(requests: Value) -> Value {
    json!({"spec": {"containers": [{"name": CONTAINER, "resources": {"requests": requests}}]}})
}

/// The reason of the pod's condition, if it has that condition.
pub fn find_condition(pod: &Pod, kind: &str) -> Option<String> {
    let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
    conditions.find(|condition| condition.type_ == kind).map(|found| found.reason.clone().unwrap_or_default())
}
