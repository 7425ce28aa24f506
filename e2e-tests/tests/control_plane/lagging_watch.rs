//! A cache that replays the past does not open a budget, and a distant API server does not close one.

use std::time::Duration;

use anyhow::Result;
use disruption_guard_e2e::control_plane::{Cluster, Disruption, Webhook, objects, pod_path};
use futures::future::try_join_all;
use serde_json::json;
use tokio::time::sleep;

use crate::support::{APP, native_budget};

const SIZE: usize = 3;
const TRIAL_COUNT: usize = 5;

#[tokio::test(flavor = "multi_thread")]
async fn a_watch_that_replays_edits_of_a_deleted_pod_admits_no_second_delete() -> Result<()> {
    let cluster = Cluster::start(2).await?;
    let (webhook, proxy) = Webhook::install_behind_proxy(&cluster.plane, &cluster.chart(json!({}))?).await?;
    let namespaces: Vec<String> = (0..TRIAL_COUNT).map(|trial| format!("trial-{trial}")).collect();
    for namespace in &namespaces {
        cluster.deploy(&objects::deployment(namespace, APP, SIZE), SIZE).await?;
        cluster.add_native_budget(&native_budget(namespace, 1), SIZE).await?;
        webhook.warm_up(&cluster.any_pod(namespace).await?).await?;
        cluster.kubelet.stall_starts(namespace);
    }
    sleep(Duration::from_secs(2)).await;
    proxy.set_watch_lag(Duration::from_secs(4));
    let run_trial = async |namespace: &String| {
        let pods = cluster.api.pods(namespace).await?;
        for count in 0..100 {
            let patch = json!({"metadata": {"annotations": {"heartbeat": count.to_string()}}});
            cluster.api.patch(&pod_path(&pods[0]), &patch).await?.success()?;
            sleep(Duration::from_millis(40)).await;
        }
        // The garbage collector always passes, so the first delete does not depend on the cache.
        let collector = cluster.api.as_user("system:serviceaccount:kube-system:generic-garbage-collector");
        Disruption::Delete.send(&collector, &pods[0]).await?.success()?;
        Disruption::Delete.send(&cluster.api, &pods[1]).await
    };
    for reply in try_join_all(namespaces.iter().map(run_trial)).await? {
        assert_eq!(reply.code, 429, "{}", reply.message());
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lone_delete_passes_with_20_ms_of_round_trip_time() -> Result<()> {
    let cluster = Cluster::start(2).await?;
    let (webhook, proxy) = Webhook::install_behind_proxy(&cluster.plane, &cluster.chart(json!({}))?).await?;
    cluster.deploy(&objects::deployment("shop", APP, 5), 5).await?;
    cluster.add_native_budget(&native_budget("shop", 1), 5).await?;
    let pod = cluster.any_pod("shop").await?;
    webhook.warm_up(&pod).await?;
    proxy.set_round_trip(Duration::from_millis(20));
    Disruption::Delete.send(&cluster.api, &pod).await?.success().map(drop)
}
