//! Which of a pod's neighbours count as available.

use std::sync::Arc;

use kubectl_guard::Lookup;

use crate::support::*;

const SEEN_BY_KUBELET: &str = "status: {observedGeneration: 2}";
/// Before Kubernetes 1.33, pods had no generation.
const NO_GENERATION: &str = "{metadata: {generation: null}, status: {observedGeneration: null}}";

fn room_for_one() -> Scene {
    Scene::of(DEPLOYMENT, 3).native_budget("maxUnavailable: 1")
}

/// The `managedFields` of a pod whose creator last wrote to it at this time.
fn written_by_creator(seconds_ago: i64) -> Value {
    let mut written = image_written(seconds_ago);
    written["metadata"]["managedFields"][0]["fieldsV1"]["f:spec"]["f:containers"][r#"k:{"name":"app"}"#]["f:name"] =
        json!({});
    written
}

fn reported_as(image: &str) -> Value {
    json!({"status": {"containerStatuses": [{"name": "app", "image": image}]}})
}

#[test]
fn a_missing_pod_counts_as_down() {
    room_for_one().without(&["web-2"]).delete("web-0").not_now("has 2").says("1 missing from Deployment web");
}

#[test]
fn unready_terminating_and_finished_pods_count_as_down() {
    for (state, words) in [
        (UNREADY, "web-2 (not ready)"),
        ("status: {conditions: [{type: Ready, status: Unknown}]}", "web-2 (not ready)"),
        (TERMINATING, "web-2 (terminating)"),
        ("status: {phase: Failed}", "1 missing"),
        ("{metadata: {generation: 2}, spec: {activeDeadlineSeconds: 5}}", "web-2 (given a deadline)"),
    ] {
        room_for_one().edit("web-2", state).delete("web-0").not_now(words);
    }
}

#[test]
fn an_image_change_counts_before_the_kubelet_notices() {
    let changed = room_for_one().edit("web-2", image_just_changed());
    for scene in [
        changed.clone(),
        changed.edit("web-2", SEEN_BY_KUBELET),
        changed.edit("web-2", NO_GENERATION),
        changed.edit("web-2", "metadata: {managedFields: null}"),
        changed.edit("web-2", NO_GENERATION).edit("web-2", "metadata: {managedFields: null}"),
        changed.edit("web-2", reported_as("sha256:0123")),
        changed.edit("web-2", "spec: {containers: [{name: app, image: 'mirror.example.com/nginx:1.27'}]}"),
    ] {
        scene.delete("web-0").not_now("web-2 (being updated in place)");
    }
}

#[test]
fn an_updated_pod_is_up_again_once_it_runs_the_new_image() {
    let updated =
        room_for_one().edit("web-2", NEW_IMAGE).edit("web-2", image_written(20)).edit("web-2", SEEN_BY_KUBELET);
    let restarted =
        json!({"status": {"containerStatuses": [{"name": "app", "state": {"running": {"startedAt": ago(10)}}}]}});
    for image in ["docker.io/library/nginx:1.28", "docker.io/library/nginx:stable"] {
        updated.edit("web-2", restarted.clone()).edit("web-2", reported_as(image)).delete("web-0").passes();
    }
}

#[test]
fn a_healthy_pod_whose_status_spells_its_image_differently_is_up() {
    let pods = ["web-0", "web-1", "web-2"];
    for image in [
        "docker.io/library/nginx:1.27",
        "mirror.example.com:5000/hub/nginx:1.27",
        "docker.io/library/nginx:stable",
        "docker.io/library/nginx@sha256:0123",
        "sha256:0123",
    ] {
        let fresh = room_for_one().edit_each(&pods, reported_as(image));
        let edited = fresh.edit_each(&pods, image_written(DAY)).edit_each(&pods, SEEN_BY_KUBELET);
        let old = fresh.edit_each(&pods, written_by_creator(DAY)).edit_each(&pods, NO_GENERATION);
        for scene in [edited.edit_each(&pods, NO_GENERATION), fresh, edited, old] {
            scene.delete("web-0").passes();
            scene.unready(&["web-2"]).delete("web-0").not_now("Down: web-2 (not ready).");
        }
    }
}

#[test]
fn one_image_change_stands_out_among_many_respelled_images() {
    let pods: Vec<_> = (0..40).map(|index| format!("web-{index}")).collect();
    for image in ["mirror.example.com/nginx:1.27", "docker.io/library/nginx:stable", "sha256:0123"] {
        let scene = Scene::of(STATEFUL_SET, 40).native_budget("maxUnavailable: 1").edit_each(&pods, reported_as(image));
        let scene = scene.edit_each(&pods, written_by_creator(DAY)).edit_each(&pods, NO_GENERATION);
        scene.delete("web-0").passes();
        let changed = scene.edit("web-2", image_just_changed()).edit("web-2", NO_GENERATION);
        changed.delete("web-0").not_now("Down: web-2 (being updated in place).");
    }
}

#[test]
fn a_pod_whose_resize_restarts_it_is_down_meanwhile() {
    let resized = room_for_one().edit("web-2", "metadata: {generation: 2}");
    resized.delete("web-0").passes();
    let policy =
        "spec: {containers: [{name: app, resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]}]}";
    let restarting = resized.edit("web-2", policy);
    restarting.delete("web-0").not_now("web-2 (being resized)");
    restarting.edit("web-2", SEEN_BY_KUBELET).delete("web-0").passes();
}

fn recorded(pod: &str, seconds_ago: i64) -> Scene {
    room_for_one().edit("PodDisruptionBudget/web", json!({"status": {"disruptedPods": {pod: ago(seconds_ago)}}}))
}

#[test]
fn a_ledger_entry_counts_while_it_is_unexpired_and_newer_than_the_pod() {
    recorded("web-2", 60).delete("web-0").not_now("web-2 (already disrupted");
    recorded("web-2", 130).delete("web-0").passes();
    recorded("web-2", 60).edit("web-2", json!({"metadata": {"creationTimestamp": ago(30)}})).delete("web-0").passes();
}

#[test]
fn a_ledger_entry_never_charges_the_target_twice() {
    recorded("web-0", 5).delete("web-0").passes();
    recorded("web-2", 5)
        .unready(&["web-2"])
        .edit("PodDisruptionBudget/web", spec("maxUnavailable: 2"))
        .delete("web-0")
        .passes();
}

#[test]
fn a_ledger_entry_counts_for_its_own_budget_alone() {
    let scene = recorded("web-2", 5).edit("PodDisruptionBudget/web", spec("maxUnavailable: 2"));
    scene.pod_budget("maxUnavailable: 1").delete("web-0").passes();
}

#[test]
fn a_stalled_watch_does_not_open_the_budget() {
    for (kind, replicas) in [(DEPLOYMENT, 3), (STATEFUL_SET, 40)] {
        let before = Scene::of(kind, replicas).native_budget("maxUnavailable: 1");
        let before = before.edit("web-0", annotated("disruption-guard/next", "true")).default_turns();
        let failed = before.unready(&["web-2"]).edit("web-2", "metadata: {resourceVersion: '2'}");
        for after in [failed, before.without(&["web-2"])] {
            let (cache, live) = (before.cluster(), after.cluster());
            let stalled =
                move |lookup: &Lookup| if matches!(lookup, Lookup::List(_)) { &cache } else { &live }.answer(lookup);
            after.ask_through(&after.deletion("web-0"), Arc::new(stalled)).not_now("cache is behind");
        }
    }
}

#[test]
fn without_a_record_a_later_write_by_the_pods_creator_counts_only_beside_another_tag() {
    let pods = ["web-0", "web-1", "web-2"];
    let write =
        |seconds_ago| room_for_one().edit_each(&pods, written_by_creator(seconds_ago)).edit_each(&pods, NO_GENERATION);
    write(60).edit_each(&pods, reported_as("mirror.example.com/nginx:1.27")).delete("web-0").passes();
    write(60).edit("web-2", NEW_IMAGE).delete("web-0").not_now("web-2 (being updated in place)");
    write(700).edit_each(&pods, reported_as("nginx:stable")).delete("web-0").passes();
    write(60)
        .edit_each(&pods, reported_as("nginx:stable"))
        .edit_each(&pods, "metadata: {generation: 1}")
        .delete("web-0")
        .passes();
}

#[test]
fn a_ready_pod_is_not_free_to_go_because_its_image_seems_to_have_changed() {
    let scene = room_for_one().edit_each(&["web-0", "web-1", "web-2"], image_just_changed());
    scene.delete("web-0").not_now("has 0 besides this one");
    scene.evict("web-0").not_now("has 0 besides this one");
    scene.update("web-0", "spec: {containers: [{name: app, image: 'nginx:2'}]}").not_now("has 0 besides this one");
}

#[test]
fn a_deferred_restart_counts_and_an_infeasible_one_does_not() {
    let policy =
        "spec: {containers: [{name: app, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]}";
    let pending = |reason| {
        let condition = json!({"type": "PodResizePending", "status": "True", "reason": reason});
        let resized =
            json!({"metadata": {"generation": 2}, "status": {"observedGeneration": 2, "conditions": [condition]}});
        room_for_one().edit("web-2", policy).edit("web-2", resized)
    };
    pending("Deferred").delete("web-0").not_now("web-2 (waiting to be resized)");
    pending("Infeasible").delete("web-0").passes();
}

#[test]
fn a_batch_pod_is_not_down_for_the_deadline_it_was_created_with() {
    let edited = "{metadata: {generation: 2}, spec: {activeDeadlineSeconds: 600}, status: {observedGeneration: 2}}";
    let scene = Scene::bare_pods(2).native_budget("minAvailable: 1").edit("web-1", edited);
    scene.delete("web-0").not_now("web-1 (given a deadline)");
    scene.edit("web-1", spec("restartPolicy: Never")).delete("web-0").passes();
}
