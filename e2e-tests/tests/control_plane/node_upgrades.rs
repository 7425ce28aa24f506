//! Tools that mark a whole pool up front, and what the node queue tells people.

use anyhow::Result;
use disruption_guard_e2e::control_plane::{Cluster, Disruption, node_of, objects};
use serde_json::json;

use crate::support::{APP, assert_refused, logged, native_budget};

#[tokio::test(flavor = "multi_thread")]
async fn an_upgrader_skips_the_node_queue_and_obeys_pod_budgets() -> Result<()> {
    let mut cluster = Cluster::start(1).await?;
    let exempt = json!([{"users": ["upgrader"], "from": ["nodeBudgets"]}]);
    let webhook =
        cluster.guard(json!({"nodeBudgets": [{"name": "all", "maxUnavailable": 1}], "exempt": exempt})).await?;
    for (namespace, room) in [("open", 1), ("closed", 0)] {
        cluster.deploy(&objects::deployment(namespace, APP, 2), 2).await?;
        cluster.add_native_budget(&native_budget(namespace, room), 2).await?;
    }
    let (open, closed) = (cluster.any_pod("open").await?, cluster.any_pod("closed").await?);
    cluster
        .plane
        .kubectl_line("create clusterrolebinding all --clusterrole=cluster-admin --group=system:authenticated")
        .await?;

    // It sorts first, and has no pods.
    cluster.kubelet.add_node(&objects::node("empty")).await?;
    // A dry run is never stored, so like simultaneous cordons, neither of these sees the other.
    for node in [&format!("{} --dry-run=server", node_of(&open)), "empty"] {
        let cordoned = cluster.plane.kubectl_line(&format!("cordon {node}")).await?;
        assert!(
            cordoned.contains("behind 0 nodes") && cordoned.contains("unless others that are marked"),
            "{cordoned}"
        );
    }
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    cluster.cordon(node_of(&open), true).await?;

    let queued = Disruption::Evict.send(&cluster.api, &open).await?;
    assert_refused(&queued);
    assert!(queued.message().contains("Out now: empty (already empty"), "{}", queued.message());
    let line = logged(&webhook, "NodeQueued", open.metadata.name.as_deref().unwrap_or_default()).await?;
    assert!(line["budget"] == "nodeBudgets/all" && line["waitedMs"].is_u64(), "{line}");

    for user in ["upgrader", "eks:node-manager"] {
        let api = cluster.api.as_user(user);
        Disruption::Evict.dry_run(&api, &open).await?.success()?;
        let held = Disruption::Evict.send(&api, &closed).await?;
        assert_refused(&held);
        assert!(held.message().contains("PodDisruptionBudget closed/web does not allow"), "{}", held.message());
    }
    Ok(())
}
