//! The documented size limits, from just below and just above, under Kubewarden's controller and server.

use anyhow::Result;
use disruption_guard_e2e::control_plane::{Chart, Cluster, Disruption, Kubewarden, eventually, objects};
use serde_json::{Value, json};

use crate::kubewarden::{start, wait_for_delete};
use crate::support::{APP, assert_refused, native_budget, pod_budget, policy_definition};

const KIB: usize = 1024;

/// Settings of at most so many bytes as JSON, whose last entry closes the tests' namespaces.
fn settings_of(bytes: usize, filler: impl Fn(String) -> Value) -> Value {
    let mut settings = json!({"podBudgets": [pod_budget(&["shop", "below", "above"], 0)]});
    let entry = |n: usize| filler(format!("app-{n:04}"));
    let count = (bytes - settings.to_string().len()) / (entry(0).to_string().len() + 1);
    settings["podBudgets"] = (0..count).map(entry).chain([settings["podBudgets"][0].take()]).collect();
    settings
}

fn everywhere(name: String) -> Value {
    json!({"name": name, "selector": objects::selector(&name), "maxUnavailable": 1})
}

/// With none but these, the chart installs `…-evictions`.
fn in_a_namespace(name: String) -> Value {
    json!({"name": name, "namespaces": [name], "selector": objects::selector(APP), "maxUnavailable": 1})
}

#[tokio::test(flavor = "multi_thread")]
async fn the_largest_settings_and_requests_are_judged_and_larger_ones_are_not() -> Result<()> {
    let Some((cluster, charts)) = start(1).await? else { return Ok(()) };
    let mut kubewarden = Kubewarden::install(&cluster.plane, &charts).await?;
    for (limit, filler) in [(165_000, everywhere as fn(String) -> Value), (125_000, in_a_namespace)] {
        let apply = async |bytes| kubewarden.apply_chart(&json!({"settings": settings_of(bytes, filler)})).await;
        let refused = apply(limit + 4000).await.unwrap_err();
        assert!(format!("{refused:#}").contains("Kubewarden's ConfigMap"), "{refused:#}");
        eventually("the controller's webhooks", async || apply(limit - 1000).await).await?;
        kubewarden.start_server().await?;
        wait_for_delete(&cluster, 429).await?;
        // The chart does not refuse much that would fit.
        let stored = json!(kubewarden.policies_file().await?).to_string().len();
        assert!(stored > 950 * KIB, "{stored}");
    }
    a_selector_may_have_256_requirements(&cluster).await?;
    a_request_over_2_mib_is_treated_as_if_the_server_were_down(&cluster).await
}

async fn a_selector_may_have_256_requirements(cluster: &Cluster) -> Result<()> {
    for count in [256, 257] {
        let absent = (0..count).map(|n| json!({"key": format!("key-{n}"), "operator": "DoesNotExist"}));
        let mut budget = native_budget("shop", 0);
        budget["spec"]["selector"] = json!({"matchExpressions": absent.collect::<Value>()});
        let printed = cluster.plane.apply(&budget, "--dry-run=server").await?;
        assert!(printed.contains(if count == 256 { "no room" } else { "more than 256 requirements" }), "{printed}");
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn kubectl_applies_a_policy_over_256_kib_only_on_the_server_side() -> Result<()> {
    let cluster = Cluster::start(0).await?;
    let plane = &cluster.plane;
    plane.api.create(&policy_definition()).await?;
    // Later versions store each policy twice, so the chart refuses settings of this size for them.
    let server = json!({"image": "registry.example.org/policy-server:v1.37.1"});
    let policy_with = |bytes| {
        Chart::render(plane, &json!({"settings": settings_of(bytes, everywhere), "policyServer": server}))?
            .manifest_of("pods")
    };
    let without_settings = cluster.chart(json!({}))?.manifest_of("pods")?.to_string().len();
    let (below, above) = (policy_with(254 * KIB - without_settings)?, policy_with(257 * KIB - without_settings)?);
    eventually("the kind to be served", async || plane.api.create_dry_run(&below).await?.success()).await?;
    plane.apply(&below, "--server-side=false").await?;
    let refused = plane.apply(&above, "--server-side=false").await.unwrap_err();
    assert!(format!("{refused:#}").contains("Too long"), "{refused:#}");
    plane.api.remove(&below).await?;
    plane.apply(&above, "--server-side").await.map(drop)
}

async fn a_request_over_2_mib_is_treated_as_if_the_server_were_down(cluster: &Cluster) -> Result<()> {
    // An update carries its object twice.
    for (namespace, padding, is_judged) in [("below", 1016 * KIB, true), ("above", 1024 * KIB, false)] {
        let mut set = objects::daemon_set(namespace, APP);
        set["spec"]["template"]["spec"]["containers"][0]["args"] = json!(["x".repeat(padding)]);
        cluster.deploy(&set, 1).await?;
        let pod = cluster.any_pod(namespace).await?;
        assert_refused(&Disruption::Delete.send(&cluster.api, &pod).await?);
        let update = Disruption::ChangeImage.send(&cluster.api, &pod).await?;
        if is_judged {
            assert_refused(&update);
        } else {
            assert!(update.code == 500 && update.message().contains("failed calling webhook"), "{}", update.message());
        }
        assert_eq!(is_warned_of_on_delete(cluster, namespace).await?, is_judged);
    }
    Ok(())
}

/// Either way the edit is admitted.
async fn is_warned_of_on_delete(cluster: &Cluster, namespace: &str) -> Result<bool> {
    let patch = json!({"spec": {"updateStrategy": {"type": "OnDelete"}}});
    let printed = cluster.plane.kubectl_line(&format!("patch -n {namespace} daemonset {APP} -p {patch}")).await?;
    Ok(printed.contains("OnDelete"))
}
