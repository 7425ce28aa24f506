//! Several `kubectl drain` commands at once.

use std::collections::{BTreeSet, VecDeque};

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Cluster, eventually, node_of, objects};
use futures::TryStreamExt;
use futures::future::try_join_all;
use futures::stream::FuturesUnordered;
use serde_json::{Value, json};

use crate::support::{APP, has_held, native_budget, pod_budget};

/// A Deployment that starts out on every node.
fn spread_deployment(namespace: &str, replicas: usize) -> Value {
    objects::spread_over(objects::HOSTNAME_LABEL, objects::deployment(namespace, APP, replicas))
}

async fn occupied_nodes(cluster: &Cluster, namespace: &str, size: usize) -> Result<BTreeSet<String>> {
    let pods = cluster.api.healthy_pods(namespace, size).await?;
    Ok(pods.iter().map(|pod| node_of(pod).to_owned()).collect())
}

#[tokio::test(flavor = "multi_thread")]
async fn three_drains_at_once_finish_with_the_floor_held() -> Result<()> {
    const SIZE: usize = 6;
    const ROOM: usize = 2;
    let mut cluster = Cluster::start(3).await?;
    let webhook = cluster.guard(json!({"podBudgets": [pod_budget(&["own", "both"], ROOM)]})).await?;
    let mut groups = Vec::new();
    for namespace in ["native", "own", "both"] {
        let availability = cluster.deploy(&spread_deployment(namespace, SIZE), SIZE).await?;
        if namespace != "own" {
            cluster.add_native_budget(&native_budget(namespace, ROOM), SIZE).await?;
        }
        webhook.warm_up(&cluster.any_pod(namespace).await?).await?;
        groups.push((namespace, availability));
    }
    let drained = occupied_nodes(&cluster, "own", SIZE).await?;
    assert_eq!(drained.len(), 3);
    cluster.kubelet.add_nodes(2).await?;

    try_join_all(drained.iter().map(|node| cluster.plane.drain(node))).await?;

    for (namespace, availability) in groups {
        assert!(occupied_nodes(&cluster, namespace, SIZE).await?.is_disjoint(&drained));
        let lowest = availability.lowest().await?;
        assert!(lowest >= SIZE - ROOM, "{namespace} fell to {lowest} of {SIZE}");
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn with_empty_settings_a_drain_finishes_while_the_servers_are_killed_or_down() -> Result<()> {
    const SIZE: usize = 4;
    let mut cluster = Cluster::start(2).await?;
    let webhook = cluster.guard(json!({})).await?;
    let availability = cluster.deploy(&spread_deployment("shop", SIZE), SIZE).await?;
    cluster.add_native_budget(&native_budget("shop", 1), SIZE).await?;
    cluster.kubelet.add_nodes(1).await?;

    let kill_after_the_first_answer = async {
        eventually("the drain to reach the policy", async || {
            let exchanges = webhook.exchanges().await;
            ensure!(exchanges.iter().any(|call| call.namespace.as_deref() == Some("shop")), "it has not");
            Ok(())
        })
        .await
        .map(|()| drop(webhook))
    };
    tokio::try_join!(cluster.plane.drain("node-0"), kill_after_the_first_answer)?;
    cluster.plane.drain("node-1").await?;

    assert_eq!(occupied_nodes(&cluster, "shop", SIZE).await?, BTreeSet::from(["node-2".to_owned()]));
    assert_eq!(availability.lowest().await?, SIZE - 1);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn five_drains_take_out_two_nodes_at_a_time() -> Result<()> {
    const SIZE: usize = 10;
    const NODE_BUDGET: usize = 2;
    let mut cluster = Cluster::start(5).await?;
    let budget = json!({"name": "workers", "selector": {}, "maxUnavailable": NODE_BUDGET});
    let webhook = cluster.guard(json!({"nodeBudgets": [budget]})).await?;
    let availability = cluster.deploy(&spread_deployment("shop", SIZE), SIZE).await?;
    webhook.warm_up(&cluster.any_pod("shop").await?).await?;
    let nodes = occupied_nodes(&cluster, "shop", SIZE).await?;
    assert_eq!(nodes.len(), 5);
    cluster.kubelet.add_nodes(1).await?;

    let mut drains: FuturesUnordered<_> =
        nodes.iter().map(async |node| cluster.plane.drain(node).await.map(|_| node)).collect();
    // No node returns until the budget is full, so a policy that admits too few fails as well.
    let mut in_maintenance = VecDeque::new();
    while let Some(drained) = drains.try_next().await? {
        in_maintenance.push_back(drained);
        if in_maintenance.len() == NODE_BUDGET
            && let Some(repaired) = in_maintenance.pop_front()
        {
            availability.node_returns(repaired).await?;
            cluster.plane.kubectl(&["uncordon", repaired]).await?;
        }
    }

    assert_eq!(availability.most_nodes_out().await?, NODE_BUDGET);
    assert!(has_held(&webhook, "shop").await);
    Ok(())
}
