//! What the mutating phase records about an image change, and what the validating phase makes of it.

use crate::support::*;

const RECORD: &str = "disruption-guard/restarts";
const UPDATING: &str = "web-2 (being updated in place)";

fn create_scene() -> Scene {
    let scene = Scene::of(STATEFUL_SET, 3).native_budget("maxUnavailable: 1");
    report_container(&scene.edit("web-2", spec("terminationGracePeriodSeconds: 30")), 0, "nginx:1.27", DAY)
}

/// Stores the edit of `web-2` as the API server would, with whatever the mutating phase adds.
fn set_image(scene: &Scene, image: &str) -> Scene {
    let patch = spec(json!({"containers": [{"name": "app", "image": image}]}));
    let stored = scene.mutate(&scene.change("web-2", patch.clone())).unwrap_or(patch);
    let generation = scene.get("web-2")["metadata"]["generation"].as_i64().map(|generation| generation + 1);
    scene.edit("web-2", stored).edit("web-2", json!({"metadata": {"generation": generation}}))
}

fn observe_edit(scene: &Scene) -> Scene {
    scene.edit("web-2", json!({"status": {"observedGeneration": scene.get("web-2")["metadata"]["generation"]}}))
}

fn report_container(scene: &Scene, restart_count: u32, image: &str, started_seconds_ago: i64) -> Scene {
    let status = json!({
        "name": "app",
        "containerID": format!("containerd://{restart_count}"),
        "restartCount": restart_count,
        "image": image,
        "state": {"running": {"startedAt": ago(started_seconds_ago)}, "waiting": null},
    });
    let ready = json!({"type": "Ready", "status": "True"});
    observe_edit(&scene.edit("web-2", json!({"status": {"conditions": [ready], "containerStatuses": [status]}})))
}

#[test]
fn the_mutating_phase_adds_one_annotation_and_reads_nothing() {
    let scene = create_scene().unready(&["web-1"]).edit("web-2", annotated("note", "kept"));
    let request = scene.change("web-2", NEW_IMAGE);
    let answer = scene.settings("phase: mutating").ask(&request);
    let mut mutated = answer.passes().without_lookups().0.response.mutated_object.clone().unwrap();
    let record = mutated["metadata"]["annotations"].as_object_mut().unwrap().remove(RECORD).unwrap();
    assert_eq!(Some(mutated), request.object);
    let mut record: Value = serde_json::from_str(record.as_str().unwrap()).unwrap();
    for key in ["time", "generation"] {
        assert!(record["containers"]["app"].as_object_mut().unwrap().remove(key).unwrap().is_i64());
    }
    let change = json!({"containerID": "containerd://0", "from": "nginx:1.27", "to": "nginx:1.28"});
    assert_eq!(record, json!({"uid": "uid-Pod-web-2", "containers": {"app": change}}));
}

#[test]
fn nothing_else_is_mutated_and_the_mutating_phase_never_denies() {
    let scene = create_scene().unready(&["web-1"]);
    assert_eq!(create_scene().update("web-2", NEW_IMAGE).passes().0.response.mutated_object, None);
    for request in [
        scene.deletion("web-2"),
        scene.change("web-2", labelled("team", "a")),
        scene.edit("web-2", spec("nodeName: null")).change("web-2", NEW_IMAGE),
        scene.edit("web-2", annotated("kubernetes.io/config.mirror", "abc")).change("web-2", NEW_IMAGE),
    ] {
        assert_eq!(scene.mutate(&request), None);
    }
    scene.settings("phase: mutating").update("web-2", spec("containers: 7")).warns("request.object.spec.containers");
}

#[test]
fn a_restart_is_over_when_the_container_has_changed_whatever_its_image_is_called() {
    for image in ["nginx:1.28", "docker.io/library/nginx:1.27", "nginx@sha256:0123"] {
        let edited = set_image(&create_scene(), image);
        for scene in [edited.clone(), observe_edit(&edited), observe_edit(&edited).edit("web-2", image_written(DAY))] {
            scene.delete("web-0").not_now(UPDATING);
        }
        for reported in ["nginx:1.27", "nginx:stable", "sha256:4567"] {
            let restarted = report_container(&edited, 1, reported, 1);
            restarted.edit("web-2", image_written(0)).delete("web-0").passes();
        }
    }
}

#[test]
fn a_restarting_pod_needs_room_to_be_deleted_and_none_to_be_edited() {
    let scene = observe_edit(&set_image(&create_scene(), "nginx:1.28"));
    scene.delete("web-2").passes();
    let scene = scene.unready(&["web-1"]);
    scene.delete("web-2").not_now("has 1 besides this one");
    scene.evict("web-2").not_now("has 1 besides this one");
    scene.update("web-2", "spec: {containers: [{name: app, image: 'nginx:1.27'}]}").passes().without_lookups();
}

#[test]
fn an_edit_during_a_restart_counts_until_the_second_restart() {
    let begun = observe_edit(&set_image(&create_scene(), "nginx:1.28"));
    for image in ["nginx:1.29", "nginx:1.27"] {
        let edited = set_image(&begun, image);
        edited.delete("web-0").not_now(UPDATING);
        report_container(&edited, 1, "nginx:1.28", 3600).delete("web-0").not_now(UPDATING);
        report_container(&edited, 2, "nginx:stable", 0).delete("web-0").passes();
        // It may be the first image under the name of the second, which would be replaced within the grace period.
        report_container(&edited, 1, image, 30).delete("web-0").not_now(UPDATING);
        report_container(&edited, 1, image, 45).delete("web-0").passes();
    }
}

#[test]
fn an_edit_that_is_undone_before_the_kubelet_sees_it_restarts_nothing() {
    let undone = set_image(&set_image(&create_scene(), "nginx:1.28"), "nginx:1.27");
    undone.delete("web-0").not_now(UPDATING);
    observe_edit(&undone).delete("web-0").passes();
}

#[test]
fn a_corrected_image_is_healthy_as_soon_as_it_runs() {
    let failed = "status: {containerStatuses: [{name: app, state: {running: null, waiting: {reason: ErrImagePull}}}]}";
    let mistyped = observe_edit(&set_image(&create_scene(), "ngnix:1.28")).edit("web-2", failed).unready(&["web-2"]);
    let corrected = set_image(&mistyped, "nginx:1.28");
    for reported in ["nginx:1.28", "mirror.example/library/nginx:1.28", "nginx:stable"] {
        report_container(&corrected, 1, reported, 0).delete("web-0").passes();
    }
    report_container(&corrected, 1, "ngnix:1.28", 0).delete("web-0").not_now(UPDATING);
}

/// Moves the edit of `web-2` into the past.
fn age_record(scene: &Scene, seconds: i64) -> Scene {
    let text = scene.get("web-2")["metadata"]["annotations"][RECORD].clone();
    let mut record: Value = serde_json::from_str(text.as_str().unwrap()).unwrap();
    let time = &mut record["containers"]["app"]["time"];
    *time = json!(time.as_i64().unwrap() - seconds);
    scene.edit("web-2", annotated(RECORD, &record.to_string()))
}

#[test]
fn an_update_that_never_happens_counts_as_down_and_blocks_neither_a_forced_drain_nor_a_waiting_pod() {
    let edited = observe_edit(&set_image(&create_scene(), "nginx:1.28")).edit("node-0", cordoned(900));
    let (recent, overdue) = (age_record(&edited, 600), age_record(&edited, 660));
    recent.delete_as(OPERATOR, "web-0").not_now(UPDATING);
    overdue.delete("web-0").not_now("web-2 (overdue for an in-place update)");
    overdue.delete_as(OPERATOR, "web-0").warns("draining node");
    let deadline = "{metadata: {generation: 2}, spec: {activeDeadlineSeconds: 999999}}";
    recent.edit("web-1", deadline).delete("web-2").not_now("web-1");
    overdue.edit("web-1", deadline).delete("web-2").passes();
}

#[test]
fn undoing_an_edit_that_had_no_record_counts_until_the_timeout() {
    let undone = observe_edit(&set_image(&create_scene().edit("web-2", image_just_changed()), "nginx:1.27"));
    undone.delete("web-0").not_now(UPDATING);
    age_record(&undone, 660).delete("web-0").passes();
}

#[test]
fn a_finished_record_does_not_hide_later_edits_that_return_to_its_image() {
    let finished = report_container(&set_image(&create_scene(), "nginx:1.28"), 1, "nginx:1.28", 60);
    let returned = finished.edit("web-2", image_written(3)).edit("web-2", "metadata: {generation: 9}");
    report_container(&returned, 2, "nginx:1.29", 30).delete("web-0").not_now(UPDATING);
    report_container(&returned, 3, "nginx:1.28", 0).delete("web-0").passes();
}

#[test]
fn a_record_that_is_not_about_the_current_edit_is_ignored() {
    let recorded = observe_edit(&set_image(&create_scene(), "docker.io/library/nginx:1.27"));
    recorded.edit("web-2", "metadata: {uid: restored}").delete("web-0").passes();
    recorded.edit("web-2", annotated(RECORD, "{")).delete("web-0").passes();
    let finished = report_container(&recorded, 1, "nginx:1.27", 60);
    observe_edit(&finished.edit("web-2", image_just_changed())).delete("web-0").not_now(UPDATING);
}

#[test]
fn a_kubelet_that_reports_no_container_ids_falls_back_on_image_names() {
    let scene = Scene::of(STATEFUL_SET, 3).native_budget("maxUnavailable: 1");
    let edited = observe_edit(&set_image(&scene, "nginx:1.28"));
    edited.delete("web-0").not_now(UPDATING);
    edited.edit("web-2", "status: {containerStatuses: [{name: app, image: 'nginx:1.28'}]}").delete("web-0").passes();
}

#[test]
fn the_first_edit_of_a_pod_that_is_older_than_generations_counts_after_the_kubelet_has_seen_it() {
    let old = create_scene().edit("web-2", "{metadata: {generation: null}, status: {observedGeneration: null}}");
    let edited = set_image(&old, "nginx:1.28").edit("web-2", "metadata: {generation: 1}");
    observe_edit(&edited).delete("web-0").not_now(UPDATING);
}

#[test]
fn a_record_does_not_renew_an_override() {
    let scene = create_scene().edit("web-2", OVERRIDDEN).settings("overrides: {users: [sre]}");
    let write = |seconds_ago| {
        let fields = json!({"f:metadata": {"f:annotations": {"f:disruption-guard/override": {}}}});
        json!({"metadata": {"managedFields": [{"time": ago(seconds_ago), "fieldsV1": fields}]}})
    };
    let scene = scene.edit("web-2", write(60));
    let mutated = scene.mutate(&scene.change("web-2", patched(write(0), NEW_IMAGE))).unwrap();
    scene.update("web-2", mutated).warns("INC-42");
}
