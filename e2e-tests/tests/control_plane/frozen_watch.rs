//! A cache that has stopped following the cluster does not open a budget.

use anyhow::Result;
use disruption_guard_e2e::control_plane::{Availability, Cluster, Disruption, Webhook, eventually, objects};
use futures::future::try_join_all;
use serde_json::json;

use crate::support::{APP, native_budget, pod_budget};

const SIZE: usize = 4;

#[tokio::test(flavor = "multi_thread")]
async fn a_frozen_watch_does_not_open_the_budget() -> Result<()> {
    let cluster = Cluster::start(2).await?;
    let chart = cluster.chart(json!({"podBudgets": [pod_budget(&["own-*"], 1)]}))?;
    let (webhook, proxy) = Webhook::install_behind_proxy(&cluster.plane, &chart).await?;
    let mut cases = Vec::new();
    for (budget, kind) in [("own", "Deployment"), ("native", "Deployment"), ("own", "StatefulSet")] {
        for disruption in Disruption::ALL {
            let namespace = format!("{budget}-{kind}-{disruption:?}").to_lowercase();
            cases.push(Case { namespace, kind, disruption });
        }
    }
    let watchers = try_join_all(cases.iter().map(|case| case.deploy(&cluster, &webhook))).await?;

    proxy.freeze();
    let mut outcomes = Vec::new();
    for (case, availability) in cases.iter().zip(&watchers) {
        cluster.kubelet.stall_starts(&case.namespace);
        let pods = cluster.api.pods(&case.namespace).await?;
        try_join_all(pods.iter().map(|pod| case.disruption.send(&cluster.api, pod))).await?;
        outcomes.push((&case.namespace, availability.lowest().await?));
    }
    assert!(outcomes.iter().all(|(_, lowest)| *lowest == SIZE - 1), "fewest pods available: {outcomes:?}");

    proxy.thaw();
    try_join_all(cases.iter().map(|case| case.recover(&cluster))).await?;
    Ok(())
}

/// A burst of one kind of request over a whole group, which has room for one.
struct Case {
    namespace: String,
    kind: &'static str,
    disruption: Disruption,
}

impl Case {
    async fn deploy(&self, cluster: &Cluster, webhook: &Webhook) -> Result<Availability> {
        let availability = cluster.deploy(&objects::workload(self.kind, &self.namespace, APP, SIZE), SIZE).await?;
        if self.namespace.starts_with("native") {
            cluster.add_native_budget(&native_budget(&self.namespace, 1), SIZE).await?;
        }
        webhook.warm_up(&cluster.any_pod(&self.namespace).await?).await?;
        Ok(availability)
    }

    /// Once the watch runs again, so does the budget.
    async fn recover(&self, cluster: &Cluster) -> Result<()> {
        cluster.kubelet.resume_starts(&self.namespace);
        let pods = cluster.api.healthy_pods(&self.namespace, SIZE).await?;
        eventually("the budget to have room again", async || {
            self.disruption.dry_run(&cluster.api, &pods[0]).await?.success().map(drop)
        })
        .await
    }
}
