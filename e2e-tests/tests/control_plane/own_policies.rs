//! The running policy checks edits to its own ClusterAdmissionPolicies.

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Cluster, eventually};
use serde_json::{Value, json};

use crate::support::policy_definition;

#[tokio::test(flavor = "multi_thread")]
async fn settings_that_would_stop_the_server_are_refused_and_no_way_out_is() -> Result<()> {
    let cluster = Cluster::start(0).await?;
    cluster.api.create(&policy_definition()).await?;
    let webhook = cluster.guard(json!({})).await?;
    let good = cluster.chart(json!({}))?.manifest_of("pods")?;
    let with = |settings: Value| {
        let mut policy = good.clone();
        policy["spec"]["settings"] = settings;
        policy
    };
    let mut bad = with(json!({"podBudgets": [{"name": "a", "selector": {}, "minAvaliable": "quorum"}]}));
    let is_refused = async |policy: &Value| {
        let outcome = format!("{:?}", cluster.plane.apply(policy, "--dry-run=server").await);
        ensure!(outcome.starts_with("Err") && outcome.contains("podBudgets[0].minAvaliable"), "{outcome}");
        Ok(())
    };
    eventually("a new policy to be checked", async || is_refused(&bad).await).await?;
    cluster.plane.apply(&good, "--dry-run=none").await?;
    is_refused(&bad).await?;

    let target = json!({"apiVersion": "apps/v1", "kind": "Daemonset", "name": "dns"});
    let idle = with(
        json!({"podBudgets": [{"name": "a", "namespaces": ["kube-system"], "targetRef": target, "minAvailable": 1}]}),
    );
    let warned = cluster.plane.apply(&idle, "--dry-run=none").await?;
    assert!(warned.contains("is not spelt DaemonSet") && warned.contains("guards nothing"), "{warned}");

    bad["spec"]["module"] = json!("registry://registry.example.org/disruption-guard:v9");
    cluster.plane.apply(&bad, "--dry-run=none").await?;
    cluster.plane.apply(&good, "--dry-run=none").await?;
    drop(webhook);
    cluster.plane.apply(&with(json!({"warnOnly": true})), "--dry-run=none").await?;
    cluster.api.remove(&good).await
}
