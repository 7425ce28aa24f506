//! The chart under Kubewarden's own controller, policy server and audit scanner.

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Cluster, Disruption, Kubewarden, eventually, objects};
use disruption_guard_e2e::skipped;
use serde_json::{Value, json};

use crate::support::{APP, REMOVE_WEBHOOKS, assert_refused, native_budget, pod_budget, run_documented};

const SIZE: usize = 3;
const REMOVE_POLICIES: &str = "kubectl delete clusteradmissionpolicies -l app.kubernetes.io/instance=disruption-guard";

/// `None` if Kubewarden is not installed on this machine.
pub async fn start(nodes: usize) -> Result<Option<(Cluster, std::path::PathBuf)>> {
    let Ok(charts) = Kubewarden::find_charts().inspect_err(|missing| skipped(&missing.to_string())) else {
        return Ok(None);
    };
    let cluster = Cluster::start(nodes).await?;
    cluster.deploy(&objects::deployment("shop", APP, SIZE), SIZE).await?;
    Ok(Some((cluster, charts)))
}

/// A webhook reaches the API server through a watch, and its old connections take a moment to end.
pub async fn wait_for_delete(cluster: &Cluster, code: u16) -> Result<()> {
    let pod = cluster.any_pod("shop").await?;
    eventually(&format!("a delete to get {code}"), async || {
        let reply = Disruption::Delete.dry_run(&cluster.api, &pod).await?;
        ensure!(reply.code == code && !reply.message().contains("cannot read"), "{}: {}", reply.code, reply.message());
        Ok(())
    })
    .await
}

fn with_room(room: usize) -> Value {
    json!({"podBudgets": [pod_budget(&["shop"], room)], "nodeBudgets": [{"name": "all"}]})
}

#[tokio::test(flavor = "multi_thread")]
async fn the_chart_installs_enforces_changes_settings_and_uninstalls() -> Result<()> {
    let Some((cluster, charts)) = start(2).await? else { return Ok(()) };
    let mut kubewarden = Kubewarden::install(&cluster.plane, &charts).await?;
    let image = "registry.example.org/policy-server:as-installed";
    let default_server = json!({
        "apiVersion": "policies.kubewarden.io/v1", "kind": "PolicyServer", "metadata": {"name": "default"},
        "spec": {"image": image, "replicas": 1},
    });
    eventually("the controller's webhooks", async || cluster.api.create(&default_server).await).await?;
    let elsewhere = kubewarden.apply_chart(&json!({"kubewardenNamespace": "default"})).await.unwrap_err();
    assert!(format!("{elsewhere:#}").contains("set kubewardenNamespace"), "{elsewhere:#}");

    kubewarden.apply_chart(&json!({"settings": with_room(0)})).await?;
    kubewarden.start_server().await?;
    let pod = json!(kubewarden.server_deployment().await?)["spec"]["template"]["spec"].take();
    assert_eq!(
        (&pod["containers"][0]["image"], &pod["priorityClassName"]),
        (&json!(image), &json!("disruption-guard"))
    );
    assert_eq!(pod["containers"][0]["resources"]["requests"], json!({"cpu": "250m", "memory": "256Mi"}));
    wait_for_delete(&cluster, 429).await?;
    for way in Disruption::ALL {
        assert_refused(&way.send(&cluster.api, &cluster.any_pod("shop").await?).await?);
    }
    cluster.chart(with_room(0))?.assert_imitates(&cluster.api, &kubewarden.policies_file().await?).await?;

    let stored = kubewarden.policies_file().await?;
    for (budgets, complaint) in [
        (json!([{"name": "a", "selector": {}, "minAvaliable": "quorum"}]), "minAvaliable"),
        (json!([{"name": "a", "selector": {}, "minAvailable": "qourum"}]), "/podBudgets/0/minAvailable"),
        (json!([{"name": "a", "selector": {}, "minAvailable": 1, "maxUnavailable": 1}]), "/podBudgets/0"),
        // No schema can say that names must differ.
        (json!([pod_budget(&["shop"], 1), pod_budget(&["db"], 1)]), "would exit on these settings"),
    ] {
        let refused = kubewarden.apply_chart(&json!({"settings": {"podBudgets": budgets}})).await.unwrap_err();
        assert!(format!("{refused:#}").contains(complaint), "{refused:#}");
    }
    for (id, entry) in kubewarden.policies_file().await?.iter().filter(|(id, _)| !id.ends_with("-settings")) {
        assert_eq!(Some(entry), stored.get(id), "{id}");
    }

    let mut settings = with_room(1);
    settings["podBudgets"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "dns", "namespaces": ["kube-system"], "selector": {}, "minAvailable": 1}));
    let notes = kubewarden.apply_chart(&json!({"settings": settings})).await?;
    assert!(notes.contains("podBudgets entry dns guards nothing"), "{notes}");
    kubewarden.start_server().await?;
    wait_for_delete(&cluster, 200).await?;

    cluster.plane.helm(&["uninstall", "disruption-guard", "--wait"]).await?;
    eventually("everything to be removed", async || {
        let kinds =
            "validatingwebhookconfigurations,clusteradmissionpolicies,policyservers,deployments,priorityclasses";
        let left = cluster.plane.kubectl(&["get", kinds, "-A", "-o", "name"]).await?;
        ensure!(!left.contains("disruption-guard"), "{left}");
        Ok(())
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
async fn the_scanner_reports_what_admission_only_warns_of() -> Result<()> {
    let Some((cluster, charts)) = start(20).await? else { return Ok(()) };
    let mut kubewarden = Kubewarden::install(&cluster.plane, &charts).await?;
    eventually("the controller's webhooks", async || kubewarden.apply_chart(&json!({})).await).await?;
    kubewarden.start_server().await?;
    let image_of = async |name| {
        cluster.plane.kubectl_line(&format!("get -n kubewarden deploy {name} -o jsonpath={{..image}}")).await
    };
    let (controller, server) =
        (image_of("kubewarden-admission-controller").await?, image_of("policy-server-disruption-guard").await?);
    assert_eq!(
        server,
        format!("{}/policy-server:{}", controller.rsplit_once('/').unwrap().0, controller.rsplit_once(':').unwrap().1)
    );
    for (manifest, warning) in
        [(objects::daemon_set("shop", "agent"), "in 20 waves"), (native_budget("shop", 0), "no room")]
    {
        eventually("a warning at admission", async || {
            let printed = cluster.plane.apply(&manifest, "--dry-run=server").await?;
            ensure!(printed.contains("Warning:") && printed.contains(warning), "{printed}");
            Ok(())
        })
        .await?;
        cluster.api.create(&manifest).await?;
    }

    let reports = kubewarden.scan().await?;
    let mut failed = Vec::new();
    for report in &reports {
        assert_eq!(report["summary"]["error"], 0, "{report:#}");
        failed.extend((report["summary"]["fail"] != 0).then(|| report["scope"]["kind"].as_str().unwrap_or_default()));
    }
    failed.sort_unstable();
    assert_eq!(failed, ["DaemonSet", "Deployment", "PodDisruptionBudget"]);
    assert!(reports.len() > failed.len(), "nothing passed");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn there_is_a_way_out_with_the_server_down_and_with_the_controller_down_too() -> Result<()> {
    let Some((cluster, charts)) = start(2).await? else { return Ok(()) };
    let mut kubewarden = Kubewarden::install(&cluster.plane, &charts).await?;
    eventually("the controller's webhooks", async || kubewarden.apply_chart(&json!({})).await).await?;
    wait_for_delete(&cluster, 500).await?;

    run_documented(&cluster, REMOVE_POLICIES).await?;
    wait_for_delete(&cluster, 200).await?;

    kubewarden.apply_chart(&json!({})).await?;
    wait_for_delete(&cluster, 500).await?;
    // New servers never become Ready, so the webhook keeps failing closed whatever the values say.
    cluster.kubelet.stall_starts("kubewarden");
    kubewarden.apply_chart(&json!({"warnOnly": true})).await?;
    tokio::time::sleep(std::time::Duration::from_secs(5)).await;
    wait_for_delete(&cluster, 500).await?;

    kubewarden.stop_controller();
    assert!(run_documented(&cluster, &format!("{REMOVE_POLICIES} --timeout=3s")).await.is_err());
    run_documented(&cluster, REMOVE_WEBHOOKS).await?;
    wait_for_delete(&cluster, 200).await?;

    kubewarden.start_controller().await?;
    cluster.kubelet.resume_starts("kubewarden");
    run_documented(&cluster, REMOVE_POLICIES).await?;
    cluster.api.create(&native_budget("shop", 0)).await?;
    kubewarden.apply_chart(&json!({})).await?;
    kubewarden.start_server().await?;
    wait_for_delete(&cluster, 429).await
}
