//! Ready pods that wait for a resize, a deadline or an image, on new clusters and on old ones.

use crate::support::*;

const ALL: [&str; 3] = ["web-0", "web-1", "web-2"];
const DEFERRED: &str = "{metadata: {generation: 2}, status: {observedGeneration: 2, conditions: [{type: PodResizePending, status: 'True', reason: Deferred}]}}";
const IN_PROGRESS: &str = "status: {conditions: [{type: PodResizeInProgress, status: 'True'}]}";

/// Memory restarts a container, and CPU does not.
fn resizable(size: usize) -> Scene {
    let state =
        "{spec: {containers: [{name: app, resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]}]},
        status: {containerStatuses: [{name: app, resources: {requests: {cpu: 1000m, memory: 1Gi}}}]}}";
    let pods: Vec<_> = (0..size).map(|index| format!("web-{index}")).collect();
    Scene::of(STATEFUL_SET, size).native_budget("maxUnavailable: 1").edit_each(&pods, state)
}

fn asking_for(requests: &str) -> String {
    format!("spec: {{containers: [{{name: app, resources: {{requests: {{{requests}}}}}}}]}}")
}

#[test]
fn a_resize_that_restarts_nothing_is_no_outage() {
    let scene = resizable(3).edit_each(&ALL[..2], DEFERRED).edit_each(&ALL[..2], asking_for("cpu: '2'"));
    for pod in ALL {
        scene.evict(pod).passes();
    }
    scene
        .settings("podDisruptionBudgets: {protect: [EVICT, RESIZE]}")
        .evict("web-2")
        .not_now("web-0 (waiting to be resized)");
}

#[test]
fn pods_that_wait_for_a_restart_may_leave_one_at_a_time() {
    let scene = resizable(3).edit_each(&ALL[..2], DEFERRED).edit_each(&ALL[..2], asking_for("memory: 2Gi"));
    scene.evict("web-2").not_now("web-0 (waiting to be resized)");
    scene.evict("web-0").passes();
    scene.edit("web-0", TERMINATING).evict("web-1").not_now("needs 2 of 3");
}

#[test]
fn a_waiting_pod_does_not_count_on_a_peer_whose_resize_has_begun() {
    let scene = resizable(3).edit_each(&ALL[..2], DEFERRED).edit_each(&ALL[..2], asking_for("memory: 2Gi"));
    for begun in [IN_PROGRESS, "metadata: {generation: 3}"] {
        scene.edit("web-1", begun).evict("web-0").not_now("web-1 (being resized)");
    }
}

#[test]
fn a_resize_that_is_undone_while_its_container_stops_still_counts() {
    let undone = resizable(3).edit("web-2", IN_PROGRESS).edit("web-2", "metadata: {generation: 3}");
    for observed in ["2", "null"] {
        let scene = undone.edit("web-2", format!("status: {{observedGeneration: {observed}}}"));
        scene.delete("web-0").not_now("web-2 (being resized)");
    }
}

#[test]
fn a_resize_is_compared_with_the_running_resources() {
    let infeasible = patched(DEFERRED.value(), "status: {conditions: [{type: PodResizePending, reason: Infeasible}]}");
    let scene = resizable(3).unready(&["web-2"]).edit("web-0", infeasible);
    let scene = scene.edit("web-0", asking_for("cpu: '900', memory: 2Gi"));
    scene.resize("web-0", "cpu: '1'").not_now("updating pod web-0");
    scene.resize("web-0", "memory: 1Gi").passes().without_lookups();
    scene.update("web-0", labelled("team", "a")).passes().without_lookups();
}

#[test]
fn a_container_without_a_limit_restarts_for_the_pods() {
    let pod_level = |resources: &str| spec(format!("resources: {resources}"));
    let running = "{limits: {cpu: '2', memory: 2Gi}, requests: {memory: 1Gi}}";
    let scene =
        resizable(3).edit("web-0", pod_level(running)).edit("web-0", format!("status: {{resources: {running}}}"));
    let resize = |scene: &Scene, resources| {
        scene.unready(&["web-2"]).ask(&scene.change("web-0", pod_level(resources)).on_subresource("resize"))
    };
    resize(&scene, "{limits: {memory: 3Gi}}").not_now("updating pod web-0");
    resize(&scene, "{limits: {cpu: '3'}}").passes().without_lookups();
    resize(&scene, "{requests: {memory: 2Gi}}").passes().without_lookups();
    let own_limit = "{name: app, resources: {limits: {memory: 1Gi}}}";
    let limited = format!("{{spec: {{containers: [{own_limit}]}}, status: {{containerStatuses: [{own_limit}]}}}}");
    resize(&scene.edit("web-0", limited), "{limits: {memory: 3Gi}}").passes().without_lookups();

    let deferred = scene.edit("web-0", DEFERRED);
    deferred
        .edit("web-0", pod_level("{limits: {memory: 3Gi}}"))
        .delete("web-1")
        .not_now("web-0 (waiting to be resized)");
    deferred.edit("web-0", pod_level("{limits: {cpu: '3'}}")).delete("web-1").passes();
}

#[test]
fn ownerless_pods_with_deadlines_may_leave_one_at_a_time() {
    let edited = "{metadata: {generation: 2}, spec: {activeDeadlineSeconds: 600}, status: {observedGeneration: 2}}";
    let scene = Scene::bare_pods(3).native_budget("minAvailable: 2").edit_each(&ALL, edited);
    scene.evict("web-0").passes();
    scene.without(&["web-0"]).evict("web-1").not_now("needs 2");

    let write = json!({"time": ago(2 * DAY), "fieldsV1": {"f:spec": {"f:activeDeadlineSeconds": {}}}});
    let scene = Scene::bare_pods(3).native_budget("minAvailable: 2").edit("web-1", edited);
    scene.evict("web-0").not_now("web-1 (given a deadline)");
    scene.edit("web-1", json!({"metadata": {"managedFields": [write]}})).evict("web-0").passes();
}

#[test]
fn a_restarting_resize_shows_where_the_kubelet_reports_no_generation() {
    for (size, generation) in [(3, "2"), (3, "null"), (40, "2"), (40, "null")] {
        let pods: Vec<_> = (0..size).map(|index| format!("web-{index}")).collect();
        let old = format!("{{metadata: {{generation: {generation}}}, status: {{observedGeneration: null}}}}");
        let scene = resizable(size).edit_each(&pods, old);
        scene.delete("web-0").passes();
        scene.edit("web-2", asking_for("cpu: '2'")).delete("web-0").passes();
        let resized = scene.edit("web-2", asking_for("memory: 2Gi"));
        resized.delete("web-0").not_now("web-2 (being resized)");
        resized.edit("web-2", "status: {resize: Infeasible}").delete("web-0").passes();
    }
}

#[test]
fn the_first_image_change_of_a_pod_that_is_older_than_generations_counts() {
    let first_edit = "{metadata: {generation: 1}, status: {observedGeneration: null}}";
    for size in [3, 200] {
        let scene = Scene::of(STATEFUL_SET, size).native_budget("maxUnavailable: 1");
        let scene = scene.edit("web-2", image_just_changed()).edit("web-2", first_edit);
        scene.delete("web-0").not_now("web-2 (being updated in place)");
    }
}
