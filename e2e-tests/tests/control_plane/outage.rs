//! What the chart's `matchConditions` and role do when the server is down or under-privileged.

use anyhow::Result;
use disruption_guard_e2e::control_plane::{Cluster, Disruption, ID_PREFIXES, Webhook, eventually, objects, pod_path};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::json;

use crate::support::{
    APP, NEW_IMAGE, REMOVE_WEBHOOKS, assert_refused, delete_deployment, delete_namespace, native_budget, pod_budget,
    run_documented, wait_for_rollout, wait_until_gone,
};

const SIZE: usize = 3;

#[tokio::test(flavor = "multi_thread")]
async fn recovery_and_break_glass_work_with_the_webhook_stopped() -> Result<()> {
    let mut cluster = Cluster::start(1).await?;
    let held = ["shop", "collected", "removed"];
    let webhook = cluster.guard(json!({"podBudgets": [pod_budget(&held, 1)]})).await?;
    for namespace in held.into_iter().chain(["rolled"]) {
        cluster.deploy(&objects::deployment(namespace, APP, SIZE), SIZE).await?;
    }
    cluster.api.create(&native_budget("rolled", 1)).await?;
    drop(webhook);

    let pods = cluster.api.pods("shop").await?;
    for disruption in Disruption::ALL {
        let reply = disruption.send(&cluster.api, &pods[0]).await?;
        let message = reply.message();
        assert!(message.contains("failed calling webhook"), "{disruption:?}: {message}");
    }

    cluster.kubelet.add_nodes(1).await?;
    cluster.kubelet.set_ready(&pods[0], false).await?;
    cluster.api.settled_pods("shop", SIZE, SIZE - 1).await?;
    delete_and_see_it_go(&cluster, &pods[0]).await?;

    let (name, reason) = (pods[1].name_any(), "disruption-guard/override=the server is down");
    cluster.plane.kubectl(&["annotate", "pod", &name, reason, "--namespace=shop"]).await?;
    delete_and_see_it_go(&cluster, &pods[1]).await?;
    cluster.api.healthy_pods("shop", SIZE).await?;

    let rolled = objects::deployment("rolled", APP, SIZE);
    cluster.api.edit(&rolled, &objects::rollout_patch(NEW_IMAGE)).await?;
    tokio::try_join!(
        wait_for_rollout(&cluster, "deployment", "rolled", SIZE),
        delete_deployment(&cluster, "collected"),
        delete_namespace(&cluster, "removed"),
    )?;
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn add_ons_are_guarded_only_while_the_server_is_up_and_removing_the_webhook_frees_the_rest() -> Result<()> {
    for id_prefix in ID_PREFIXES {
        check_add_ons_and_webhook_removal(id_prefix).await?;
    }
    Ok(())
}

async fn check_add_ons_and_webhook_removal(id_prefix: &'static str) -> Result<()> {
    let cluster = Cluster::start(1).await?;
    let mut chart = cluster.chart(json!({"podBudgets": [pod_budget(&["shop", "calico-system"], 0)]}))?;
    chart.id_prefix = id_prefix;
    let webhook = Webhook::install(&cluster.plane, &chart).await?;
    for namespace in ["shop", "calico-system"] {
        cluster.deploy(&objects::deployment(namespace, APP, SIZE), SIZE).await?;
    }
    let (workload, add_on) = (cluster.any_pod("shop").await?, cluster.any_pod("calico-system").await?);
    for way in Disruption::ALL {
        assert_refused(&way.dry_run(&cluster.api, &add_on).await?);
    }
    drop(webhook);
    for way in Disruption::ALL {
        way.dry_run(&cluster.api, &add_on).await?.success()?;
        assert_eq!(way.dry_run(&cluster.api, &workload).await?.code, 500);
    }

    // The chart's alert on a failing webhook rests on these.
    let metrics = cluster.plane.kubectl_line("get --raw /metrics").await?;
    for (series, subject) in [
        (r#"apiserver_admission_webhook_rejection_count{error_type="calling_webhook_error","#, "pods"),
        ("apiserver_admission_webhook_fail_open_count{", "fail-open"),
    ] {
        let series = format!(r#"{series}name="{id_prefix}disruption-guard-{subject}.kubewarden.admission""#);
        assert!(metrics.contains(&series), "no {series}");
    }

    run_documented(&cluster, REMOVE_WEBHOOKS).await?;
    eventually("the webhook to go", async || {
        Disruption::Delete.send(&cluster.api, &workload).await?.success().map(drop)
    })
    .await
}

/// The pod goes only once its kubelet has written its status and deleted it again.
async fn delete_and_see_it_go(cluster: &Cluster, pod: &Pod) -> Result<()> {
    Disruption::Delete.send(&cluster.api, pod).await?.success()?;
    wait_until_gone(cluster, &pod_path(pod)).await
}

#[tokio::test(flavor = "multi_thread")]
async fn kubelet_writes_never_reach_the_policy() -> Result<()> {
    let mut cluster = Cluster::start(0).await?;
    let node_budget = json!({"name": "workers", "selector": {}});
    let settings = json!({"podBudgets": [pod_budget(&["shop"], SIZE)], "nodeBudgets": [node_budget]});
    let webhook = cluster.guard(settings).await?;
    let node = cluster.kubelet.add_nodes(1).await?.remove(0);
    cluster.deploy(&objects::deployment("shop", APP, SIZE), SIZE).await?;
    let pods = cluster.api.pods("shop").await?;
    webhook.warm_up(&pods[0]).await?;
    let calls_before = webhook.exchanges().await.len();

    cluster.kubelet.post_node_status(&node).await?;
    cluster.kubelet.set_ready(&pods[0], false).await?;
    cluster.api.settled_pods("shop", SIZE, SIZE - 1).await?;
    cluster.kubelet.set_ready(&pods[0], true).await?;
    Disruption::ChangeImage.send(&cluster.api, &pods[1]).await?.success()?;
    delete_and_see_it_go(&cluster, &pods[2]).await?;
    cluster.api.healthy_pods("shop", SIZE).await?;

    let callers: Vec<_> = webhook.exchanges().await.into_iter().map(|call| call.user).collect();
    assert!(!callers.iter().any(|user| user.starts_with("system:node:")), "{callers:?}");
    let disruptions = callers[calls_before..].iter().filter(|user| *user == "admin");
    assert_eq!(disruptions.count(), 3, "the edit in both phases, and the delete: {callers:?}");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn under_the_stock_role_the_refusal_names_the_missing_permission() -> Result<()> {
    let cluster = Cluster::start(1).await?;
    cluster.deploy(&objects::deployment("shop", APP, SIZE), SIZE).await?;
    let mut chart = cluster.chart(json!({"probeAccess": true}))?;
    let read = ["get", "list", "watch"];
    for role in chart.access.iter_mut().filter(|object| object["kind"] == "ClusterRole") {
        role["rules"] = json!([
            {"apiGroups": [""], "resources": ["namespaces", "pods", "services"], "verbs": read},
            {"apiGroups": ["networking.k8s.io"], "resources": ["ingresses"], "verbs": read},
            {"apiGroups": ["authorization.k8s.io"], "resources": ["subjectaccessreviews"], "verbs": ["create"]},
        ]);
    }
    let _webhook = Webhook::install(&cluster.plane, &chart).await?;

    // A forbidden list would hang, and the API server would give up with a 500.
    let pod = cluster.any_pod("shop").await?;
    for disruption in Disruption::ALL {
        let reply = disruption.send(&cluster.api, &pod).await?;
        assert_eq!(reply.code, 429, "{}", reply.message());
        let message = reply.message();
        println!("{message}");
        assert!(message.contains("poddisruptionbudgets") && message.contains("list"), "{message}");
    }
    Ok(())
}
