//! With `applyToRollouts`, a rollout that would go too fast is held to the budget, and finishes.

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Availability, Cluster, Webhook, eventually, objects};
use serde_json::{Value, json};

use crate::support::{APP, NEW_IMAGE, has_held, native_budget, pod_budget, wait_for_rollout};

const SIZE: usize = 5;

#[tokio::test(flavor = "multi_thread")]
async fn rollouts_finish_with_the_floor_held() -> Result<()> {
    let cluster = Cluster::start(SIZE).await?;
    let settings = json!({
        "podDisruptionBudgets": {"applyToRollouts": true},
        "podBudgets": [pod_budget(&["own-*"], 1)],
    });
    let webhook = cluster.guard(settings).await?;
    let rollouts = Rollouts { cluster: &cluster, webhook: &webhook };
    tokio::try_join!(
        rollouts.wide_deployment("own-deployment"),
        rollouts.wide_deployment("native-deployment"),
        rollouts.wide_daemon_set("own-daemon-set"),
        rollouts.stateful_set_with_a_sick_member("own-stateful-set"),
    )?;
    Ok(())
}

struct Rollouts<'a> {
    cluster: &'a Cluster,
    webhook: &'a Webhook,
}

impl Rollouts<'_> {
    async fn wide_deployment(&self, namespace: &str) -> Result<()> {
        let mut deployment = objects::deployment(namespace, APP, SIZE);
        deployment["spec"]["strategy"] = json!({"rollingUpdate": {"maxUnavailable": 3, "maxSurge": 0}});
        self.roll_out_wide(&deployment, "deployment", namespace).await
    }

    async fn wide_daemon_set(&self, namespace: &str) -> Result<()> {
        let mut daemon_set = objects::daemon_set(namespace, APP);
        daemon_set["spec"]["updateStrategy"] = json!({"rollingUpdate": {"maxUnavailable": 3}});
        self.roll_out_wide(&daemon_set, "daemonset", namespace).await
    }

    /// New pods stay unready until the budget has bitten, since quick ones would hide a breach.
    async fn roll_out_wide(&self, workload: &Value, kind: &str, namespace: &str) -> Result<()> {
        let availability = self.deploy(workload, namespace).await?;
        self.cluster.kubelet.stall_starts(namespace);
        self.start_rollout(workload).await?;
        self.wait_until_held(namespace).await?;
        self.cluster.kubelet.resume_starts(namespace);
        self.finish(kind, namespace, &availability).await
    }

    /// The controller starts from the highest ordinal, whatever the state of the lowest.
    async fn stateful_set_with_a_sick_member(&self, namespace: &str) -> Result<()> {
        let Cluster { api, kubelet, .. } = self.cluster;
        let stateful_set = objects::workload("StatefulSet", namespace, APP, SIZE);
        let availability = self.deploy(&stateful_set, namespace).await?;
        let lowest_ordinal = api.pods(namespace).await?.remove(0);
        kubelet.set_ready(&lowest_ordinal, false).await?;
        api.settled_pods(namespace, SIZE, SIZE - 1).await?;

        self.start_rollout(&stateful_set).await?;
        self.wait_until_held(namespace).await?;
        kubelet.set_ready(&lowest_ordinal, true).await?;
        self.finish("statefulset", namespace, &availability).await
    }

    async fn deploy(&self, workload: &Value, namespace: &str) -> Result<Availability> {
        let availability = self.cluster.deploy(workload, SIZE).await?;
        if namespace.starts_with("native") {
            let budget = native_budget(namespace, 1);
            self.cluster.add_native_budget(&budget, SIZE).await?;
        }
        self.webhook.warm_up(&self.cluster.any_pod(namespace).await?).await?;
        Ok(availability)
    }

    async fn start_rollout(&self, workload: &Value) -> Result<()> {
        self.cluster.api.edit(workload, &objects::rollout_patch(NEW_IMAGE)).await
    }

    async fn wait_until_held(&self, namespace: &str) -> Result<()> {
        eventually(&format!("the rollout in {namespace} to be held"), async || {
            ensure!(has_held(self.webhook, namespace).await, "no delete was refused");
            Ok(())
        })
        .await
    }

    async fn finish(&self, kind: &str, namespace: &str, availability: &Availability) -> Result<()> {
        wait_for_rollout(self.cluster, kind, namespace, SIZE).await?;
        assert_eq!(availability.lowest().await?, SIZE - 1, "in {namespace}");
        Ok(())
    }
}
