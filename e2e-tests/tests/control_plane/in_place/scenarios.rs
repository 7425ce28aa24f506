//! Sequences of edits, each in a namespace of its own.

use anyhow::{Context, Result, ensure};
use disruption_guard_e2e::control_plane::objects::{self, image_patch};
use disruption_guard_e2e::control_plane::{Disruption, eventually, is_ready, parse_quantity};
use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::{Node, Pod};
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::fixture::{Environment, Fixture, PEER, TARGET, find_condition, render_resize};
use crate::support::{assert_refused, native_budget};

/// The guest has one emulated processor.
const CONCURRENT_SCENARIOS: usize = 3;

pub async fn run_all(environment: &Environment<'_>) -> Result<()> {
    let probe = json!({"readinessProbe": {"exec": {"command": ["true"]}, "periodSeconds": 3, "timeoutSeconds": 30}});
    let scenarios: [(&str, LocalBoxFuture<Result<()>>); _] = [
        ("other tags", relabel_after_alias(environment).boxed_local()),
        ("deferred resizes", begin_one_deferred_resize(environment).boxed_local()),
        ("own digest", change_to_digest_and_back(environment).boxed_local()),
        ("full name", change_to_full_name(environment).boxed_local()),
        ("second image", edit_during_pre_stop(environment, "second-image", "app:3", json!({})).boxed_local()),
        ("undone image", edit_during_pre_stop(environment, "undone-image", "app:1", probe).boxed_local()),
        ("edit during creation", edit_during_creation(environment).boxed_local()),
        ("undone resize", undo_resize_during_pre_stop(environment).boxed_local()),
        ("infeasible resize", correct_infeasible_resize(environment).boxed_local()),
    ];
    let runs = stream::iter(scenarios).map(async |(name, scenario)| scenario.await.context(name));
    runs.buffer_unordered(CONCURRENT_SCENARIOS).try_collect().await
}

async fn change_to_digest_and_back(environment: &Environment<'_>) -> Result<()> {
    let fixture = Fixture::start(environment, "own-digest", json!({})).await?;
    let pod = json!(fixture.get_pod(TARGET).await?);
    fixture.set_image(pod["status"]["containerStatuses"][0]["imageID"].as_str().context("no imageID")?).await?;
    fixture.assert_unhealthy_until_restarted(TARGET, PEER, 1).await?;
    // As the manager that created the pod.
    fixture.patch(TARGET, "?fieldManager=kube-controller-manager", &image_patch("app:1")).await?;
    fixture.assert_unhealthy_until_restarted(TARGET, PEER, 2).await
}

async fn change_to_full_name(environment: &Environment<'_>) -> Result<()> {
    let fixture = Fixture::start(environment, "full-name", json!({})).await?;
    fixture.set_image("docker.io/library/app:1").await?;
    fixture.assert_unhealthy_until_restarted(TARGET, PEER, 1).await
}

async fn edit_during_pre_stop(
    environment: &Environment<'_>,
    namespace: &str,
    image: &str,
    container: Value,
) -> Result<()> {
    let fixture = Fixture::start(environment, namespace, container).await?;
    fixture.set_image("app:2").await?;
    fixture.wait_for_pre_stop().await?;
    // With a peer down, the pod is not free to delete, but its edit passes.
    fixture.set_peer_ready(false).await?;
    assert_refused(&fixture.dry_run(Disruption::Delete, TARGET).await?);
    environment.cluster.api.patch(&fixture.get_path(TARGET), &image_patch(image)).await?.success()?;
    fixture.set_peer_ready(true).await?;
    fixture.assert_unhealthy_until_restarted(TARGET, PEER, 2).await
}

async fn edit_during_creation(environment: &Environment<'_>) -> Result<()> {
    let fixture = Fixture::create(environment, "being-created", 1).await?;
    fixture.create_targets(1, json!({})).await?;
    fixture.wait_for_pod(TARGET, |pod| find_condition(pod, "Ready").is_some()).await?;
    fixture.set_image("app:2").await?;
    fixture.assert_unhealthy_until_restarted(TARGET, PEER, 1).await
}

async fn undo_resize_during_pre_stop(environment: &Environment<'_>) -> Result<()> {
    let fixture = Fixture::start(environment, "undone-resize", json!({})).await?;
    fixture.resize(TARGET, json!({"memory": "16Mi"})).await?;
    fixture.wait_for_pre_stop().await?;
    fixture.resize(TARGET, json!({"memory": "8Mi"})).await?;
    fixture.assert_unhealthy_until_restarted(TARGET, PEER, 2).await
}

fn has_pending_resize(reason: &str) -> impl Fn(&Pod) -> bool {
    move |pod| {
        find_condition(pod, "PodResizePending").as_deref() == Some(reason)
            && find_condition(pod, "PodResizeInProgress").is_none()
            && pod.status.as_ref().and_then(|status| status.observed_generation) == pod.metadata.generation
    }
}

async fn correct_infeasible_resize(environment: &Environment<'_>) -> Result<()> {
    let fixture = Fixture::start(environment, "infeasible", json!({})).await?;
    fixture.resize(TARGET, json!({"cpu": "1000", "memory": "16Mi"})).await?;
    fixture.wait_for_pod(TARGET, has_pending_resize("Infeasible")).await?;
    fixture.wait_until_peer_may_go().await?;
    fixture.set_peer_ready(false).await?;
    let path = fixture.get_path(TARGET) + "/resize";
    assert_refused(&environment.cluster.api.patch(&path, &render_resize(json!({"cpu": "10m"}))).await?);
    fixture.set_peer_ready(true).await?;
    fixture.resize(TARGET, json!({"cpu": "10m"})).await?;
    fixture.assert_unhealthy_until_restarted(TARGET, PEER, 1).await
}

/// Both resizes wait for a filler pod to go, and then only one of them fits.
async fn begin_one_deferred_resize(environment: &Environment<'_>) -> Result<()> {
    let (api, pods) = (&environment.cluster.api, [TARGET, "web-1"]);
    let node: Node = api.read(&objects::node(environment.node)).await?;
    let memory =
        parse_quantity(&node.status.and_then(|status| status.allocatable).context("no allocatable")?["memory"]);
    let large = json!({"memory": format!("{:.0}Mi", 0.55 * memory / f64::from(1 << 20))});

    let fixture = Fixture::create(environment, "deferred", 2).await?;
    fixture.create_targets(2, json!({})).await?;
    let filler = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"namespace": fixture.namespace, "name": "filler"},
        "spec": fixture.render_pod_spec(json!({"resources": {"requests": large}, "lifecycle": null})),
    });
    api.create(&filler).await?;
    fixture.wait_for_pod("filler", is_ready).await?;
    fixture.wait_until_peer_may_go().await?;
    // The budget would not admit the second resize.
    api.remove(&native_budget(fixture.namespace, 1)).await?;
    for pod in pods {
        fixture.resize(pod, large.clone()).await?;
        fixture.wait_for_pod(pod, has_pending_resize("Deferred")).await?;
    }
    environment.cluster.add_native_budget(&native_budget(fixture.namespace, 1), 3).await?;
    assert_refused(&fixture.dry_run(Disruption::Delete, PEER).await?);
    for pod in pods {
        let status = json!(fixture.get_pod(pod).await?.status);
        fixture.dry_run(Disruption::Delete, pod).await?.success().with_context(|| status.to_string())?;
    }

    api.remove(&filler).await?;
    let find_begun = async || pods.iter().position(|pod| fixture.list_events(pod).len() > 1).context("neither has");
    let index = eventually("a resize to begin", find_begun).await?;
    fixture.wait_for_pod(pods[index], |pod| find_condition(pod, "PodResizeInProgress").is_some()).await?;
    fixture.assert_unhealthy_until_restarted(pods[index], pods[1 - index], 1).await
}

/// The runtime reports `app:stable` as `app:2`, and the label renews the date of the image's manager.
async fn relabel_after_alias(environment: &Environment<'_>) -> Result<()> {
    let (cluster, pods) = (environment.cluster, [TARGET, "web-1", "web-2"]);
    let fixture = Fixture::create(environment, "other-tag", 3).await?;
    fixture.create_targets(3, json!({})).await?;
    cluster.budget_status(&native_budget(fixture.namespace, 1), 3).await?;
    for (index, pod) in pods.into_iter().enumerate() {
        fixture.patch(pod, "?fieldManager=deployer", &image_patch("app:stable")).await?;
        fixture.assert_unhealthy_until_restarted(pod, pods[(index + 1) % 3], 1).await?;
    }
    for pod in pods {
        fixture.patch(pod, "?fieldManager=deployer", &json!({"metadata": {"labels": {"release": "stable"}}})).await?;
    }
    for pod in pods {
        fixture.dry_run(Disruption::Evict, pod).await?.success()?;
    }
    let command = format!("delete pod --namespace {} --wait=false {}", fixture.namespace, pods.join(" "));
    // A timing refusal of all three would leave nothing to check.
    eventually("a pod to be deleted", async || {
        let output = cluster.plane.kubectl_line(&command).await.unwrap_or_else(|error| format!("{error:#}"));
        let deleted_count = output.matches("\" deleted").count();
        assert!(deleted_count <= 1, "{output}");
        ensure!(deleted_count == 1, "{output}");
        Ok(())
    })
    .await
}

/// For the stand-in alone, whose pull can be stalled. The pod's dates are moved back by 14 minutes.
pub async fn outlast_pull_timeout(environment: &Environment<'_>) -> Result<()> {
    const RECORD: &str = "disruption-guard/restarts";
    let fixture = Fixture::start(environment, "long-pull", json!({})).await?;
    environment.cluster.kubelet.stall_starts(fixture.namespace);
    fixture.set_image("app:2").await?;
    eventually("the pull", async || fixture.list_events(TARGET).get(2).map(drop).context("it has not begun")).await?;

    let earlier = Timestamp::now() - SignedDuration::from_mins(14);
    let mut metadata = json!(fixture.get_pod(TARGET).await?.metadata);
    let mut record: Value = serde_json::from_str(metadata["annotations"][RECORD].as_str().context("no record")?)?;
    record["containers"][objects::CONTAINER]["time"] = json!(earlier.as_second());
    for write in metadata["managedFields"].as_array_mut().context("no managedFields")? {
        write["time"] = json!(earlier.strftime("%FT%TZ").to_string());
    }
    let backdated = json!({"annotations": {RECORD: record.to_string()}, "managedFields": metadata["managedFields"]});
    fixture.patch(TARGET, "", &json!({"metadata": backdated})).await?;
    fixture.wait_for_pod(TARGET, is_ready).await?;
    assert_refused(&fixture.dry_run(Disruption::Delete, PEER).await?);

    environment.cluster.kubelet.resume_starts(fixture.namespace);
    fixture.assert_unhealthy_until_restarted(TARGET, PEER, 1).await
}
