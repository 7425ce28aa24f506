//! The module without the chart, on a server with Kubewarden's default role, timeout and workers.

use std::process::Command;

use anyhow::{Context, Result};
use disruption_guard_e2e::control_plane::{
    Chart, Cluster, Disruption, ServerProgram, Webhook, built_module, eventually, objects, pod_path,
};
use disruption_guard_e2e::skipped;
use futures::future::try_join_all;
use kube::ResourceExt;
use serde_json::json;

use crate::support::{APP, assert_refused, native_budget, wait_until_gone};

const USAGE: &str = include_str!("../../../policy-usage.md");

const DEFAULT_SERVER: &str = "
{apiVersion: v1, kind: ServiceAccount, metadata: {name: policy-server, namespace: kubewarden}}
---
{kind: PolicyServer, spec: {replicas: 1, serviceAccountName: policy-server}}
";

/// The role with its binding, and the policy.
fn split_usage_manifest() -> Result<(&'static str, &'static str)> {
    let manifest = USAGE.split("```").nth(1).and_then(|block| block.strip_prefix("yaml\n"));
    manifest.and_then(|manifest| manifest.rsplit_once("---\n")).context("the usage text has no manifest")
}

#[tokio::test(flavor = "multi_thread")]
async fn the_usage_texts_policy_keeps_budgets_and_its_outage_blocks_only_disruptions() -> Result<()> {
    let cluster = Cluster::start(1).await?;
    check_policy(&cluster, split_usage_manifest()?.1).await?;

    // The server is down.
    let add_on = cluster.any_pod("kube-system").await?;
    Disruption::Delete.send(&cluster.api, &add_on).await?.success()?;
    let pod = cluster.api.healthy_pods("small", 4).await?.remove(0);
    cluster.plane.kubectl_line(&format!("label pod -n small {} note=added", pod.name_any())).await?;
    cluster.plane.kubectl_line("scale deployment web -n small --replicas=1").await?;
    cluster.api.healthy_pods("small", 1).await?;

    let command =
        USAGE.lines().find_map(|line| line.strip_prefix("kubectl delete validating")).context("no command")?;
    cluster.plane.kubectl_line(&format!("delete validating{command}")).await?;
    let pod = cluster.any_pod("small").await?;
    eventually("the webhook to go", async || Disruption::Delete.send(&cluster.api, &pod).await?.success())
        .await
        .map(drop)
}

#[tokio::test(flavor = "multi_thread")]
async fn the_scaffolded_policy_keeps_budgets_and_its_outage_leaves_nodes_status_and_scaling_alone() -> Result<()> {
    let program @ ServerProgram::Kubewarden(_) = ServerProgram::detect()? else {
        skipped("policy-server is not on PATH");
        return Ok(());
    };
    let cluster = Cluster::start(1).await?;
    let (module, home) = (program.module_url(&cluster.plane, &built_module()?)?, tempfile::tempdir()?);
    let trust_file = home.path().join("trust.json");
    std::fs::write(&trust_file, "{}")?;
    let mut scaffold = Command::new("kwctl");
    scaffold.args(["scaffold", "manifest", "--type=ClusterAdmissionPolicy", "--allow-context-aware", &module]);
    let output = scaffold.arg("--sigstore-trust-config").arg(trust_file).env("XDG_CACHE_HOME", home.path()).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    check_policy(&cluster, &String::from_utf8(output.stdout)?).await
}

/// Leaves the policy installed, and its server stopped.
async fn check_policy(cluster: &Cluster, policy: &str) -> Result<()> {
    let api = &cluster.api;
    api.create(&objects::deployment("kube-system", APP, 1)).await?;
    let mut groups = Vec::new();
    for (namespace, size, max_unavailable) in [("small", 3, 1), ("large", 20, 2)] {
        groups.push((
            namespace,
            size,
            max_unavailable,
            cluster.deploy(&objects::deployment(namespace, APP, size), size).await?,
        ));
        cluster.add_native_budget(&native_budget(namespace, max_unavailable), size).await?;
    }
    let manifests = [DEFAULT_SERVER, split_usage_manifest()?.0, policy].join("---\n");
    let webhook = Webhook::install(&cluster.plane, &Chart::from_manifests(manifests.as_bytes())?).await?;

    let add_on = api.healthy_pods("kube-system", 1).await?.remove(0);
    Disruption::Delete.send(api, &add_on).await?.success()?;
    wait_until_gone(cluster, &pod_path(&add_on)).await?;

    for (namespace, size, max_unavailable, availability) in groups {
        cluster.kubelet.stall_starts(namespace);
        let (pods, mut deleted) = (api.pods(namespace).await?, Vec::new());
        // A request whose slot is further away than the default wait is denied, so the client retries.
        eventually("the budget to be used up", async || {
            let remaining = Vec::from_iter(pods.iter().filter(|pod| !deleted.contains(pod)));
            let replies = try_join_all(remaining.iter().map(|pod| Disruption::Delete.send(api, pod))).await?;
            for (pod, reply) in remaining.into_iter().zip(replies) {
                assert!(reply.succeeded() || reply.code == 429, "{}: {}", reply.code, reply.message());
                deleted.extend(reply.succeeded().then_some(pod));
            }
            (deleted.len() >= max_unavailable).then_some(()).context("it is not")
        })
        .await?;
        let survivor = pods.iter().find(|pod| !deleted.contains(pod)).context("every pod was deleted")?;
        assert_refused(&Disruption::Delete.send(api, survivor).await?);
        assert_eq!(deleted.len(), max_unavailable);
        assert_eq!(availability.lowest().await?, size - max_unavailable);
        cluster.kubelet.resume_starts(namespace);
        api.healthy_pods(namespace, size).await?;
    }
    let output = webhook.get_output();
    assert!(!output.contains("interrupted"), "{output}");

    drop(webhook);
    let pod = cluster.any_pod("small").await?;
    assert_eq!(Disruption::Delete.send(api, &pod).await?.code, 500);
    for cordoned in [true, false] {
        cluster.cordon("node-0", cordoned).await?;
    }
    api.patch(&format!("{}/status", pod_path(&pod)), &json!({"status": {"message": "edited"}})).await?.success()?;
    cluster.plane.kubectl_line("scale deployment web -n small --replicas=4").await?;
    api.healthy_pods("small", 4).await.map(drop)
}
