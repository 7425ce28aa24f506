//! Budgets that hold controllers still let a workload go, where waiting could not help.

use anyhow::Result;
use disruption_guard_e2e::control_plane::{Availability, Cluster, Disruption, Webhook, objects};
use serde_json::{Value, json};

use crate::support::{APP, NEW_IMAGE, assert_refused, delete_deployment, delete_namespace, wait_for_rollout};

const SIZE: usize = 4;

#[tokio::test(flavor = "multi_thread")]
async fn teardown_is_never_held() -> Result<()> {
    let cluster = Cluster::start(2).await?;
    // An integer floor, because it doesn't shrink with the workload.
    let budget = json!({"name": "web", "selector": objects::selector(APP), "minAvailable": SIZE - 1});
    let settings = json!({"podDisruptionBudgets": {"applyToRollouts": true}, "podBudgets": [budget]});
    let webhook = cluster.guard(settings).await?;

    let scale_to_zero = async {
        deploy_guarded(&cluster, &webhook, "scaled", json!({})).await?;
        let scale = ["scale", "deployment", APP, "--replicas=0", "--namespace=scaled"];
        cluster.plane.kubectl(&scale).await?;
        cluster.api.healthy_pods("scaled", 0).await
    };
    let recreate = async {
        let strategy = json!({"type": "Recreate"});
        let availability = deploy_guarded(&cluster, &webhook, "recreated", strategy).await?;
        let deployment = objects::deployment("recreated", APP, SIZE);
        cluster.api.edit(&deployment, &objects::rollout_patch(NEW_IMAGE)).await?;
        wait_for_rollout(&cluster, "deployment", "recreated", SIZE).await?;
        assert_eq!(availability.lowest().await?, 0);
        Ok(())
    };
    let deployment_deleted = async {
        deploy_guarded(&cluster, &webhook, "collected", json!({})).await?;
        delete_deployment(&cluster, "collected").await
    };
    let namespace_deleted = async {
        deploy_guarded(&cluster, &webhook, "removed", json!({})).await?;
        delete_namespace(&cluster, "removed").await
    };
    tokio::try_join!(scale_to_zero, recreate, deployment_deleted, namespace_deleted)?;
    Ok(())
}

/// Deploys under both kinds of budget, and shows that they bind before the teardown begins.
async fn deploy_guarded(
    cluster: &Cluster,
    webhook: &Webhook,
    namespace: &str,
    strategy: Value,
) -> Result<Availability> {
    let mut deployment = objects::deployment(namespace, APP, SIZE);
    deployment["spec"]["strategy"] = strategy;
    let availability = cluster.deploy(&deployment, SIZE).await?;
    let budget = objects::native_budget(namespace, APP, json!({"minAvailable": SIZE - 1}));
    cluster.api.create(&budget).await?;
    let pods = cluster.api.pods(namespace).await?;
    webhook.warm_up(&pods[0]).await?;

    cluster.kubelet.set_ready(&pods[0], false).await?;
    cluster.budget_status(&budget, SIZE - 1).await?;
    assert_refused(&Disruption::Delete.dry_run(&cluster.api, &pods[1]).await?);
    Ok(availability)
}
