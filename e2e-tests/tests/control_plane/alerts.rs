//! The chart's alert rules, on the metrics that Kubewarden's policy server and the API server really export.

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Collector, Disruption, Kubewarden, Monitor, eventually, objects};
use disruption_guard_e2e::skipped;
use kube::ResourceExt;
use serde_json::json;

use crate::kubewarden::{start, wait_for_delete};
use crate::support::{APP, OVERRIDE, assert_refused, native_budget, pod_budget};

/// Longer than any rule looks back.
const QUIET_MINUTES: usize = 14;
const OVERRIDDEN: &str = r#"alertname="DisruptionGuardOverridden", resource_namespace="shop""#;

#[tokio::test(flavor = "multi_thread")]
async fn each_alert_fires_on_its_own_event_and_none_on_ordinary_requests() -> Result<()> {
    if let Err(missing) = Monitor::find_promtool() {
        skipped(&missing.to_string());
        return Ok(());
    }
    let Some((cluster, charts)) = start(2).await? else { return Ok(()) };
    let (api, kubectl) = (&cluster.api, async |words: &str| cluster.plane.kubectl_line(words).await);
    for namespace in ["free", "calico-system"] {
        cluster.deploy(&objects::deployment(namespace, APP, 2), 2).await?;
    }
    let (mut kubewarden, collector) = (Kubewarden::install(&cluster.plane, &charts).await?, Collector::start()?);
    let settings =
        json!({"podBudgets": [pod_budget(&["shop"], 0)], "nodeBudgets": [{"name": "all"}], "probeAccess": true});
    let values = json!({"settings": settings, "policyServer": {"env": collector.variables()}});
    eventually("the controller's webhooks", async || kubewarden.apply_chart(&values).await).await?;
    kubewarden.start_server().await?;
    wait_for_delete(&cluster, 429).await?;
    let pods = api.pods("shop").await?;
    let mut monitor = Monitor::start(&cluster.plane, collector).await?;

    // Requests that pass, one that is refused, and an audit with findings.
    for namespace in ["free", "calico-system"] {
        for way in Disruption::ALL {
            way.dry_run(api, &cluster.any_pod(namespace).await?).await?.success()?;
        }
    }
    kubectl("annotate pods --all -n shop unrelated=note").await?;
    kubectl("cordon node-0 --dry-run=server").await?;
    api.create(&native_budget("free", 0)).await?;
    assert_refused(&Disruption::Delete.send(api, &pods[0]).await?);
    assert!(kubewarden.scan().await?.iter().any(|report| report["summary"]["fail"] == 1));
    monitor.pass(40).await?;
    monitor.expect(&[]);

    // As `kubectl drain` retries.
    for minute in (2..=36).step_by(2) {
        assert_refused(&Disruption::Evict.send(api, &pods[0]).await?);
        monitor.pass(2).await?;
        if minute == 28 {
            monitor.expect(&[]);
        }
    }
    monitor.pass(QUIET_MINUTES).await?;
    monitor.expect(&[r#"alertname="DisruptionGuardRefusalsLast", resource_namespace="shop""#]);

    // The first write starts a series, and the second raises it.
    for pod in &pods[..2] {
        kubectl(&format!("annotate pod -n shop {} {OVERRIDE}=INC-1", pod.name_any())).await?;
        monitor.pass(QUIET_MINUTES).await?;
        monitor.expect(&[OVERRIDDEN]);
    }
    Disruption::Delete.send(api, &pods[0]).await?.success()?;
    monitor.pass(QUIET_MINUTES).await?;
    monitor.expect(&[OVERRIDDEN]);
    kubectl(&format!("annotate node node-1 {OVERRIDE}=INC-2")).await?;
    monitor.pass(QUIET_MINUTES).await?;
    monitor.expect(&[r#"alertname="DisruptionGuardOverridden""#]);

    // The metrics can't tell these from other accepted requests, as the docs say.
    Disruption::Evict.dry_run(api, &pods[1]).await?.success()?;
    kubectl(&format!("annotate pdb -n free {APP} {OVERRIDE}=INC-3")).await?;
    kubectl(&format!("annotate pdb -n free {APP} {OVERRIDE}-")).await?;
    monitor.pass(QUIET_MINUTES).await?;
    monitor.expect(&[]);

    // At admission a failed lookup is a refusal like any other. It takes an audit to raise the alert.
    kubectl("delete clusterrolebinding disruption-guard").await?;
    eventually("a lookup to fail", async || {
        let reply = Disruption::Delete.dry_run(api, &pods[2]).await?;
        ensure!(reply.code == 429 && reply.message().contains("cannot read"), "{}", reply.message());
        Ok(())
    })
    .await?;
    monitor.pass(QUIET_MINUTES).await?;
    monitor.expect(&[]);
    assert!(kubewarden.scan().await?.iter().any(|report| report["summary"]["error"] == 1));
    monitor.pass(QUIET_MINUTES).await?;
    monitor.expect(&[r#"alertname="DisruptionGuardLookupsFail", policy_name="kw.cap.disruption-guard-manifests""#]);

    kubewarden.stop_server();
    monitor.collector = None;
    assert_eq!(Disruption::Delete.send(api, &pods[2]).await?.code, 500);
    Disruption::Delete.send(api, &pods[1]).await?.success()?;
    monitor.pass(QUIET_MINUTES).await?;
    let fails = |policy| {
        format!(
            r#"alertname="DisruptionGuardWebhookFails", name="kw.cap.disruption-guard-{policy}.kubewarden.admission""#
        )
    };
    monitor.expect(&[&fails("pods"), &fails("fail-open")]);
    monitor.check_rules().await
}
