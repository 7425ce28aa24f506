use std::time::Duration;

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Cluster, Disruption, ID_PREFIXES, SlowWebhook, eventually, objects};
use serde_json::json;

use super::{install, install_chart, items};
use crate::support::APP;

/// Far above what etcd takes on a machine that is busy with other tests.
const DELAY: &str = "500ms";

#[tokio::test(flavor = "multi_thread")]
async fn the_webhooks_of_kubewarden_before_1_37_2_are_recognized_and_each_workload_counts_against_capacity()
-> Result<()> {
    let cluster = Cluster::start(1).await?;
    cluster.deploy(&objects::deployment("shop", APP, 1), 1).await?;
    cluster.api.create(&objects::deployment("shop", "cart", 1)).await?;
    cluster.api.healthy_pods("shop", 2).await?;
    let entry = json!({"name": "all", "namespaces": ["shop"], "selector": {}, "per": "workload", "maxUnavailable": 1});
    let mut chart = cluster.chart(json!({"podBudgets": [entry]}))?;
    chart.id_prefix = ID_PREFIXES[1];
    let _webhook = install_chart(&cluster, &chart).await?;
    let report = cluster.plane.admin()?.run("guard doctor").await?.stdout;
    ensure!(report.contains("All 6 are active") && !report.contains("also sees pods"), "{report}");
    ensure!(report.contains("Groups of pods: 2. With 1024 open files"), "{report}");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn each_fault_is_found_as_it_is_made() -> Result<()> {
    let cluster = Cluster::start(1).await?;
    let (api, kubectl) = (&cluster.api, cluster.plane.admin()?);
    let finds = async |status, text: &str| {
        eventually(text, async || kubectl.run("guard doctor").await?.says(status, text)).await
    };
    assert!(kubectl.run("guard doctor").await?.stdout.contains("is not installed"));

    let _webhook = install(&cluster, json!({"settings": {"turns": {"propagationDelay": DELAY}}})).await?;
    finds(1, "There is no Deployment policy-server-disruption-guard").await?;
    let mut server = objects::deployment("kubewarden", "policy-server-disruption-guard", 2);
    server["spec"]["template"]["spec"]["serviceAccountName"] = json!("disruption-guard");
    api.create(&server).await?;
    finds(0, "2 of 2 replicas").await?;
    let checks = kubectl.run("guard doctor -o json").await?.json()?["checks"].take();
    ensure!(items(&checks).iter().all(|check| check["result"] == "ok"), "{checks:#}");

    cluster.kubelet.stall_starts("kubewarden");
    api.edit(&server, &objects::rollout_patch("nginx:1.28")).await?;
    finds(0, "keep the old settings").await?;
    cluster.kubelet.resume_starts("kubewarden");

    let _slow = SlowWebhook::install(&cluster.plane, "slow.example.org", Duration::from_millis(600)).await?;
    finds(0, "slow.example.org also sees pods, and this API server has yet to time it").await?;
    cluster.deploy(&objects::deployment("shop", APP, 1), 1).await?;
    let pod = cluster.any_pod("shop").await?;
    eventually("the slow webhook to be found", async || {
        Disruption::Delete.dry_run(api, &pod).await?.success()?;
        kubectl.run("guard doctor").await?.says(1, "slow.example.org also sees pods, and takes 6")
    })
    .await?;
    let report = kubectl.run("guard doctor").await?.stdout;
    let advised = report.split("propagationDelay of ").nth(1).and_then(|rest| rest.split("ms").next()?.parse().ok());
    ensure!(matches!(advised, Some(700..1200)), "{report}");
    kubectl.write("raised.yaml", "turns: {propagationDelay: 1200ms}")?;
    kubectl.run("guard doctor --settings raised.yaml").await?.says(0, "and it is 1200ms.")?;

    api.create(&objects::scalable(objects::definition("example.org/v1", "Rollout", "rollouts"), ".spec.replicas"))
        .await?;
    let rollout =
        json!({"apiVersion": "example.org/v1", "kind": "Rollout", "metadata": {"namespace": "shop", "name": "canary"}});
    let uid = eventually("Rollouts to be served", async || api.create(&rollout).await).await?["metadata"]["uid"].take();
    let mut owned = objects::workload("ReplicaSet", "shop", "canary", 0);
    owned["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "example.org/v1", "kind": "Rollout", "name": "canary", "uid": uid, "controller": true}]);
    api.create(&owned).await?;
    finds(1, "Add {apiVersion: example.org/v1, kind: Rollout, resource: rollouts} to customWorkloads").await?;

    let mut controller = objects::deployment("kubewarden", "controller", 0);
    controller["metadata"]["labels"] = json!({"app.kubernetes.io/part-of": "kubewarden"});
    controller["spec"]["template"]["spec"]["containers"][0]["image"] = json!("example.org/kubewarden-controller:v9");
    api.create(&controller).await?;
    finds(1, "and Kubewarden's controller v9").await?;
    for (fault, text) in [
        (
            r#"patch clusterrole disruption-guard --type json -p [{"op":"remove","path":"/rules/0/verbs/2"}]"#,
            "may not watch pods.",
        ),
        ("delete validatingwebhookconfiguration kw.cap.disruption-guard-pods", "disruption-guard-pods has no webhook"),
        (
            r#"patch clusteradmissionpolicy disruption-guard-manifests --type merge -p {"status":{"policyStatus":"pending"}}"#,
            "is pending",
        ),
    ] {
        cluster.plane.kubectl_line(fault).await?;
        finds(1, text).await?;
    }
    Ok(())
}
