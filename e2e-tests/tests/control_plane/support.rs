//! What several topics share.

use anyhow::{Context, Result, ensure};
use disruption_guard_e2e::control_plane::{ApiClient, Cluster, Reply, Webhook, eventually, objects};
use disruption_guard_e2e::realistic;
use futures::future::try_join_all;
use k8s_openapi::api::core::v1::Pod;
use serde_json::{Value, json};

/// Every test workload has this name, and a namespace of its own.
pub const APP: &str = "web";
pub const NEW_IMAGE: &str = "nginx:1.28";
pub const OVERRIDE: &str = "disruption-guard/override";

pub const REMOVE_WEBHOOKS: &str = "kubectl delete validatingwebhookconfiguration \
    kw.cap.disruption-guard-pods clusterwide-disruption-guard-pods --ignore-not-found";

/// Runs a kubectl command that the page on outages gives, with any further flags.
pub async fn run_documented(cluster: &Cluster, command: &str) -> Result<String> {
    let documented = command.split(" --").next().unwrap_or_default();
    assert!(include_str!("../../../docs/outages.md").contains(documented), "the docs lack: {documented}");
    cluster.plane.kubectl_line(command.trim_start_matches("kubectl")).await
}

/// The fields of the servers' log line with this reason about this object.
pub async fn logged(webhook: &Webhook, reason: &str, name: &str) -> Result<Value> {
    eventually(&format!("{reason} to be logged for {name}"), async || {
        webhook
            .policy_log()
            .into_iter()
            .find(|line| line["reason"] == reason && line["name"] == name)
            .context("it is not")
    })
    .await
}

/// A `podBudgets` entry for the workloads in these namespaces.
pub fn pod_budget(namespaces: &[&str], max_unavailable: usize) -> Value {
    json!({
        "name": "web-budget",
        "namespaces": namespaces,
        "selector": objects::selector(APP),
        "maxUnavailable": max_unavailable,
    })
}

pub fn native_budget(namespace: &str, max_unavailable: usize) -> Value {
    objects::native_budget(namespace, APP, json!({"maxUnavailable": max_unavailable}))
}

pub fn policy_definition() -> Value {
    let mut definition =
        objects::definition("policies.kubewarden.io/v1", "ClusterAdmissionPolicy", "clusteradmissionpolicies");
    definition["spec"]["scope"] = json!("Cluster");
    definition
}

/// The policy's "not now", as opposed to the API server's own, a failed call or a failed lookup.
#[track_caller]
pub fn assert_refused(reply: &Reply) {
    let message = reply.message();
    assert!(reply.code == 429 && message.contains("does not allow"), "{}: {message}", reply.code);
}

/// Whether the policy has told anyone to wait in this namespace.
pub async fn has_held(webhook: &Webhook, namespace: &str) -> bool {
    let exchanges = webhook.exchanges().await;
    exchanges.iter().any(|call| call.namespace.as_deref() == Some(namespace) && call.verdict.must_wait())
}

pub async fn wait_for_rollout(cluster: &Cluster, kind: &str, namespace: &str, size: usize) -> Result<()> {
    let workload = format!("{kind}/{APP}");
    let status = ["rollout", "status", &workload, "--namespace", namespace];
    cluster.plane.kubectl(&status).await?;
    for pod in cluster.api.healthy_pods(namespace, size).await? {
        let image = &json!(pod)["spec"]["containers"][0]["image"];
        ensure!(image == NEW_IMAGE, "a pod of {workload} still runs {image}");
    }
    Ok(())
}

/// Deletes the namespace's Deployment, and waits for the garbage collector to take its pods.
pub async fn delete_deployment(cluster: &Cluster, namespace: &str) -> Result<()> {
    cluster.api.remove(&objects::deployment(namespace, APP, 0)).await?;
    cluster.api.healthy_pods(namespace, 0).await.map(drop)
}

pub async fn delete_namespace(cluster: &Cluster, namespace: &str) -> Result<()> {
    cluster.api.remove(&objects::namespace(namespace)).await?;
    wait_until_gone(cluster, &format!("/api/v1/namespaces/{namespace}")).await
}

pub async fn wait_until_gone(cluster: &Cluster, path: &str) -> Result<()> {
    eventually(&format!("{path} to go"), async || {
        let reply = cluster.api.get(path).await?;
        ensure!(reply.code == 404, "it is still there");
        Ok(())
    })
    .await
}

/// Stores a Deployment with `size` Ready pods on the nodes of [`realistic`], and a PDB that allows one disruption.
/// No controller need run.
pub async fn store_group(api: &ApiClient, namespace: &str, app: &str, size: usize) -> Result<Vec<Pod>> {
    let deployment = api.create(&realistic::deployment(namespace, app, size)).await?;
    let replica_set = api.create(&realistic::replica_set(app, &deployment)).await?;
    api.create(&realistic::native_budget(namespace, app)).await?;
    let store_pod =
        async |index| Ok(serde_json::from_value(api.create(&realistic::pod(app, &replica_set, index)).await?)?);
    try_join_all((0..size).map(store_pod)).await
}
