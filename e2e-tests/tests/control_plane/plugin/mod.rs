//! `kubectl guard`, run by the real kubectl, against what the cluster then really does.

mod doctor;
mod drain;
mod reading;
mod status;

use anyhow::Result;
use disruption_guard_e2e::control_plane::{Chart, Cluster, Webhook, eventually};
use disruption_guard_e2e::items;
use serde_json::{Value, json};

use crate::support::policy_definition;

/// Enforces the chart, and stores its policies as Kubewarden would have them.
async fn install(cluster: &Cluster, values: Value) -> Result<Webhook> {
    install_chart(cluster, &Chart::render(&cluster.plane, &values)?).await
}

async fn install_chart(cluster: &Cluster, chart: &Chart) -> Result<Webhook> {
    cluster.api.create(&policy_definition()).await?;
    for mut policy in chart.policy_manifests() {
        policy["status"] = json!({"policyStatus": "active"});
        eventually("policies to be served", async || cluster.plane.apply(&policy, "--server-side").await).await?;
    }
    Webhook::install(&cluster.plane, chart).await
}
