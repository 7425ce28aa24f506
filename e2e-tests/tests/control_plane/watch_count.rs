//! Kubewarden never closes a watch, so their number must not grow with the cluster's history.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use disruption_guard_e2e::control_plane::{Chart, Cluster, Disruption, Webhook, is_available, objects};
use disruption_guard_e2e::realistic;
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use crate::support::{APP, native_budget, pod_budget, store_group};

const SIZE: usize = 10;

#[tokio::test(flavor = "multi_thread")]
async fn a_thousand_requests_open_no_watch_beyond_the_first_few() -> Result<()> {
    let mut cluster = Cluster::start(2).await?;
    let mut per_revision = pod_budget(&["shop"], 5);
    per_revision["per"] = json!("revision");
    let mut per_workload = pod_budget(&["shop"], 5);
    per_workload["name"] = json!("per-workload");
    per_workload["per"] = json!("workload");
    let chart = cluster.chart(json!({
        "podBudgets": [per_revision, per_workload],
        "nodeBudgets": [{"name": "workers", "selector": {}}],
        // Long enough to take turns, and short enough for a thousand requests.
        "turns": {"maxWait": "1500ms"},
    }))?;
    let (webhook, proxy) = Webhook::install_behind_proxy(&cluster.plane, &chart).await?;
    let deployment = objects::deployment("shop", APP, SIZE);
    cluster.deploy(&deployment, SIZE).await?;
    cluster.api.create(&native_budget("shop", 5)).await?;

    // Each kind of request once on each replica, one at a time: simultaneous first uses of a list
    // each leave a watch behind.
    let pod = cluster.any_pod("shop").await?;
    for disruption in Disruption::ALL {
        for replica in 0..2 {
            webhook.validate(replica, &disruption.review(&pod)).await?;
        }
    }
    for cordoned in [true, true, false] {
        cluster.cordon("node-0", false).await?;
        cluster.cordon("node-0", cordoned).await?;
    }
    for replicas in [SIZE + 1, SIZE] {
        cluster.api.edit(&deployment, &json!({"spec": {"replicas": replicas}})).await?;
    }
    let first_watches = proxy.watches_opened().await;
    assert!(first_watches.iter().any(|watch| watch.contains("/pods?")), "{first_watches:#?}");

    let mut requests = 0;
    let mut revision = 0;
    while requests < 1000 {
        revision += 1;
        let node = cluster.kubelet.add_nodes(1).await?.remove(0);
        let rollout = objects::rollout_patch(&format!("nginx:3.{revision}"));
        cluster.api.edit(&deployment, &rollout).await?;
        requests += request_every_disruption(&cluster, &webhook).await?;
        cluster.api.healthy_pods("shop", SIZE).await?;
        cluster.cordon(&node, true).await?;
        requests += request_every_disruption(&cluster, &webhook).await?;
        cluster.cordon(&node, false).await?;
    }

    println!("{requests} requests, {revision} revisions, {} watches", first_watches.len());
    assert_eq!(proxy.watches_opened().await, first_watches);
    Ok(())
}

/// As dry runs through the API server, and for real straight to the replicas.
async fn request_every_disruption(cluster: &Cluster, webhook: &Webhook) -> Result<usize> {
    let pods = cluster.api.pods("shop").await?;
    let available = pods.iter().filter(|pod| is_available(pod));
    let cases = available.flat_map(|pod| Disruption::ALL.map(|disruption| (disruption, pod)));
    let requests = cases.enumerate().map(async |(replica, (disruption, pod))| {
        let reply = disruption.dry_run(&cluster.api, pod).await?;
        ensure!(reply.code < 500, "{}", reply.message());
        let verdict = webhook.validate(replica, &disruption.review(pod)).await?;
        ensure!(verdict.allowed || verdict.must_wait(), "{verdict:?}");
        Ok(())
    });
    Ok(2 * try_join_all(requests).await?.len())
}

#[tokio::test(flavor = "multi_thread")]
async fn three_thousand_short_lived_namespaces_fit_in_1024_open_files() -> Result<()> {
    const NAMESPACE_COUNT: usize = 3000;
    const GROUP_SIZE: usize = 2;
    let (plane, _turn) = Cluster::start_api_server().await?;
    let mut chart = Chart::render(&plane, &json!({"policyServer": {"replicas": 1}}))?;
    chart.server.open_file_limit = Some(1024);
    let (_webhook, proxy) = Webhook::install_behind_proxy(&plane, &chart).await?;
    plane.api.create_all((0..GROUP_SIZE).map(realistic::node)).await?;

    let has_budget = |index: usize| index.is_multiple_of(10);
    let use_namespace = async |index| {
        let (api, namespace) = (&plane.api, format!("preview-{index}"));
        api.create(&objects::namespace(&namespace)).await?;
        let pod = if has_budget(index) {
            store_group(api, &namespace, APP, GROUP_SIZE).await?.remove(0)
        } else {
            serde_json::from_value(api.create(&make_ready_pod(&namespace)).await?)?
        };
        Disruption::Delete.send(api, &pod).await?.success().context(namespace.clone())?;
        if has_budget(index) {
            api.remove(&native_budget(&namespace, 1)).await?;
            api.remove(&objects::deployment(&namespace, APP, 0)).await?;
        }
        api.remove(&objects::namespace(&namespace)).await
    };
    // The first opens the watches that all namespaces share.
    use_namespace(0).await?;
    stream::iter(1..NAMESPACE_COUNT).map(use_namespace).buffer_unordered(8).try_collect::<()>().await?;

    // A watch that is renewed repeats its query, but for the resource version.
    let watches = proxy.watches_opened().await;
    let queries = BTreeSet::from_iter(watches.iter().filter_map(|watch| watch.split("resourceVersion=").next()));
    let mut counts = BTreeMap::<Option<usize>, usize>::new();
    for query in queries {
        let index = query.split_once("/preview-").and_then(|(_, rest)| rest.split('/').next()?.parse().ok());
        *counts.entry(index).or_default() += 1;
    }
    let shared_count = counts.remove(&None).unwrap_or_default();
    assert!((1..=12).contains(&shared_count), "{shared_count} cluster-wide watches");
    assert_eq!(counts, (0..NAMESPACE_COUNT).filter(|index| has_budget(*index)).map(|index| (Some(index), 2)).collect());
    Ok(())
}

fn make_ready_pod(namespace: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace, "name": APP},
        "spec": {"nodeName": realistic::node_name(0), "containers": [{"name": objects::CONTAINER, "image": objects::IMAGE}]},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    })
}
