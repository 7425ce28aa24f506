//! Overrides, as kubectl writes them and the API server dates them.

use std::time::Duration;

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Cluster, Disruption, eventually, objects};
use kube::ResourceExt;
use serde_json::json;

use crate::support::{APP, OVERRIDE, assert_refused, logged, native_budget};

const SIZE: usize = 3;

#[tokio::test(flavor = "multi_thread")]
async fn an_override_is_on_the_record_is_for_the_listed_alone_and_expires() -> Result<()> {
    let cluster = Cluster::start(2).await?;
    let overrides = json!({"expireAfter": "6s", "groups": ["system:masters"]});
    let webhook =
        cluster.guard(json!({"overrides": overrides, "nodeBudgets": [{"name": "all", "maxUnavailable": 0}]})).await?;
    for namespace in ["shop", "drained"] {
        cluster
            .deploy(&objects::spread_over(objects::HOSTNAME_LABEL, objects::deployment(namespace, APP, SIZE)), SIZE)
            .await?;
    }
    cluster.add_native_budget(&native_budget("shop", 0), SIZE).await?;
    let (pods, kubectl) =
        (cluster.api.pods("shop").await?, async |words: &str| cluster.plane.kubectl_line(words).await);
    let [used, expired] = [0, 1].map(|index| pods[index].name_any());

    kubectl("create clusterrolebinding ann --clusterrole=cluster-admin --user=ann").await?;
    let forbidden = kubectl(&format!("annotate pod -n shop {used} {OVERRIDE}=mine --as=ann")).await.unwrap_err();
    assert!(format!("{forbidden:#}").contains("overrides setting may write"), "{forbidden:#}");

    let drained = cluster.any_pod("drained").await?;
    let node = disruption_guard_e2e::control_plane::node_of(&drained);
    kubectl(&format!("annotate node {node} {OVERRIDE}=INC-0")).await?;
    kubectl(&format!("cordon {node}")).await?;
    Disruption::Evict.dry_run(&cluster.api, &drained).await?.success()?;
    let written = kubectl(&format!("annotate pod -n shop {used} {expired} {OVERRIDE}=INC-1")).await?;
    assert!(written.contains("waives this pod's budgets for the next 6s"), "{written}");
    let deleted = kubectl(&format!("delete pod -n shop {used} --wait=false")).await?;
    assert!(deleted.contains("Warning: not checked") && deleted.contains("INC-1"), "{deleted}");
    for (reason, name) in
        [("OverrideForbidden", &*used), ("OverrideWritten", &used), ("OverrideUsed", &used), ("OverrideWritten", node)]
    {
        logged(&webhook, reason, name).await?;
    }
    assert_eq!(logged(&webhook, "OverrideUsed", &used).await?["user"], "admin");
    for verb in ["patch", "delete"] {
        eventually(&format!("the {verb} to be in the audit log"), async || {
            let mut events = cluster.plane.audit_log()?;
            events.retain(|event| event["verb"] == verb && event["objectRef"]["name"] == used);
            let key = "kw.cap.disruption-guard-fail-open.kubewarden.admission/override";
            ensure!(events.iter().any(|event| event["annotations"][key] == "INC-1"), "{events:?}");
            Ok(())
        })
        .await?;
    }

    tokio::time::sleep(Duration::from_secs(7)).await;
    for (way, pod) in [(Disruption::Delete, &pods[1]), (Disruption::Evict, &drained)] {
        let reply = way.send(&cluster.api, pod).await?;
        assert_refused(&reply);
        assert!(reply.message().contains("because it expired"), "{}", reply.message());
    }
    let renewed = kubectl(&format!("annotate pod -n shop {expired} unrelated=note --as=ann")).await.unwrap_err();
    assert!(format!("{renewed:#}").contains("or renew it"), "{renewed:#}");
    kubectl(&format!("annotate pod -n shop {expired} --overwrite {OVERRIDE}=INC-2")).await?;
    Disruption::Delete.send(&cluster.api, &pods[1]).await?.success().map(drop)
}

#[tokio::test(flavor = "multi_thread")]
async fn an_override_in_a_pod_template_warns_and_opens_no_budget() -> Result<()> {
    let cluster = Cluster::start(1).await?;
    let _webhook = cluster.guard(json!({})).await?;
    let mut set = objects::workload("StatefulSet", "shop", APP, SIZE);
    set["spec"]["updateStrategy"] = json!({"type": "OnDelete"});
    set["spec"]["template"]["metadata"]["annotations"] = json!({OVERRIDE: "always"});
    cluster.deploy(&set, SIZE).await?;
    cluster.add_native_budget(&native_budget("shop", 0), SIZE).await?;
    let pod = cluster.any_pod("shop").await?;

    // The pods keep the annotation when their template loses it.
    for reason in [json!("always"), json!("changed"), json!(null)] {
        let patch = json!({"spec": {"template": {"metadata": {"annotations": {OVERRIDE: reason}}}}}).to_string();
        let patched = cluster.plane.kubectl(&["patch", "-n", "shop", "statefulset", APP, "-p", &patch]).await?;
        assert_eq!(patched.contains("does not count in a pod template"), reason == "changed", "{patched}");
        let reply = Disruption::Delete.send(&cluster.api, &pod).await?;
        assert_refused(&reply);
        assert!(reply.message().contains("comes from the pod's owner"), "{}", reply.message());
    }
    cluster
        .plane
        .kubectl_line(&format!("annotate pod -n shop {} --overwrite {OVERRIDE}=INC-1", pod.name_any()))
        .await?;
    Disruption::Delete.send(&cluster.api, &pod).await?.success().map(drop)
}
