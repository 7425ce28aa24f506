//! OpenKruise's PodUnavailableBudgets, and its in-place updates.

use crate::support::*;

const BUDGET: &str = "PodUnavailableBudget/web";
const TARGET: &str = "{maxUnavailable: 1, targetRef: {apiVersion: apps.kruise.io/v1beta1, kind: CloneSet, name: web}}";
const GATE_CLOSED: &str =
    "status: {conditions: [{type: InPlaceUpdateReady, status: 'False', reason: StartInPlaceUpdate}]}";
const STATE: &str = "apps.kruise.io/inplace-update-state";

fn room_for_one(version: Kind) -> Scene {
    Scene::of(CLONE_SET, 3).kruise_budget(version, "maxUnavailable: 1").with(operator_role(CLONE_SET))
}

fn no_room(version: Kind) -> Scene {
    room_for_one(version).unready(&["web-2"])
}

#[test]
fn both_versions_are_computed_from_spec_and_live_pods() {
    for version in [KRUISE_BUDGET, OLD_KRUISE_BUDGET] {
        for fields in ["maxUnavailable: 1", "minAvailable: 60%", TARGET] {
            let scene = Scene::of(CLONE_SET, 3).kruise_budget(version, fields);
            scene.delete("web-0").passes();
            let stale = scene.edit(BUDGET, "status: {unavailableAllowed: 1, totalReplicas: 2}").without(&["web-2"]);
            stale.delete("web-0").not_now("PodUnavailableBudget shop/web").says("needs 2 of 3");
        }
    }
}

#[test]
fn they_are_read_only_when_enabled() {
    no_room(KRUISE_BUDGET).settings("podUnavailableBudgets: null").delete("web-0").passes();
}

#[test]
fn enabling_them_without_kruise_warns_and_leaves_other_budgets_working() {
    let enabled = "podUnavailableBudgets: {enabled: true}";
    Scene::of(DEPLOYMENT, 3).settings(enabled).delete("web-0").warns("the cluster has no such kind");
    Scene::without_room().settings(enabled).delete("web-0").not_now("PodDisruptionBudget shop/web");
}

#[test]
fn target_ref_wins_over_selector_and_max_unavailable_over_min_available() {
    let scene = Scene::of(CLONE_SET, 3).kruise_budget(KRUISE_BUDGET, TARGET);
    let scene = scene.edit(BUDGET, spec("{minAvailable: 3, selector: {matchLabels: {app: other}}}"));
    scene.delete("web-0").passes();
    scene.unready(&["web-2"]).delete("web-0").not_now("needs 2 of 3");
}

#[test]
fn each_budget_chooses_its_operations() {
    let listed = |operations| annotated("kruise.io/pub-protect-operations", operations);
    let (old, new) = (no_room(OLD_KRUISE_BUDGET), no_room(KRUISE_BUDGET));
    for (scene, expected) in [
        (old.clone(), [true, true, true, false]),
        (old.edit(BUDGET, listed("DELETE,UPDATE")), [true, false, true, false]),
        (new.edit(BUDGET, listed("EVICT, RESIZE")), [false, true, false, true]),
        (
            new.edit(BUDGET, listed("DELETE")).edit(BUDGET, spec("protectOperations: [EVICT]")),
            [false, true, false, false],
        ),
    ] {
        let answers = [
            scene.delete("web-0"),
            scene.evict("web-0"),
            scene.update("web-0", NEW_IMAGE),
            scene.resize("web-0", "cpu: '2'"),
        ];
        for (answer, held) in answers.iter().zip(expected) {
            _ = if held { answer.not_now("PodUnavailableBudget shop/web") } else { answer.passes() };
        }
    }
}

#[test]
fn the_total_can_be_overridden() {
    let total = annotated("pub.kruise.io/protect-total-replicas", "4");
    room_for_one(OLD_KRUISE_BUDGET).edit(BUDGET, total).delete("web-0").not_now("needs 3 of 4");
    room_for_one(KRUISE_BUDGET).edit(BUDGET, spec("protectTotalReplicas: 4")).delete("web-0").not_now("needs 3 of 4");
}

#[test]
fn ignored_pods_pass_but_still_count() {
    let scene = room_for_one(KRUISE_BUDGET).edit(BUDGET, spec("ignoredPodSelector: {matchLabels: {spot: 'true'}}"));
    let scene = scene.edit("web-1", labelled("spot", "true"));
    scene.delete("web-0").passes();
    scene.unready(&["web-2"]).delete("web-1").passes();
    scene.unready(&["web-1"]).delete("web-0").not_now("web-1 (not ready)");
}

#[test]
fn no_protect_waives_kruise_budgets_alone() {
    let marked = |value| no_room(KRUISE_BUDGET).edit("web-0", annotated("pub.kruise.io/no-protect", value));
    for value in ["1", "t", "T", "true", "True", "TRUE"] {
        marked(value).delete("web-0").passes();
    }
    marked("yes").delete("web-0").not_now("PodUnavailableBudget");
    marked("true").native_budget("maxUnavailable: 1").delete("web-0").not_now("PodDisruptionBudget");
}

#[test]
fn each_ledger_has_its_own_lifetime() {
    for (ledger, live, expired) in [("disruptedPods", 11, 21), ("unavailablePods", 0, 11)] {
        let recorded =
            |pod: &str, age| room_for_one(KRUISE_BUDGET).edit(BUDGET, json!({"status": {ledger: {pod: ago(age)}}}));
        recorded("web-2", live).delete("web-0").not_now("web-2 (already disrupted");
        recorded("web-2", expired).delete("web-0").passes();
        recorded("web-0", live).delete("web-0").passes();
    }
}

#[test]
fn they_hold_the_pods_own_controller_but_not_its_scale_down() {
    no_room(KRUISE_BUDGET).delete_as(OPERATOR, "web-0").not_now("needs 2 of 3");
    let shrunk =
        no_room(KRUISE_BUDGET).edit("CloneSet/web", "{spec: {replicas: 2}, status: {updateRevision: web-aaa}}");
    let shrunk = shrunk.unready(&["web-1"]);
    shrunk.delete_as(OPERATOR, "web-0").passes();
    shrunk.delete("web-0").not_now("needs 1 of 2");
}

#[test]
fn an_in_place_update_is_judged_once_at_its_first_write() {
    let close_gate =
        |scene: &Scene| scene.ask(&scene.change("web-0", GATE_CLOSED).on_subresource("status").by(OPERATOR, &[]));
    close_gate(&room_for_one(KRUISE_BUDGET)).passes();
    close_gate(&no_room(KRUISE_BUDGET)).not_now("updating pod web-0");

    let begun = no_room(KRUISE_BUDGET).edit("web-0", GATE_CLOSED);
    begun.ask(&begun.change("web-0", NEW_IMAGE).by(OPERATOR, &[])).passes().without_lookups();
}

#[test]
fn a_pod_is_down_from_the_start_of_an_in_place_update_until_it_is_consistent() {
    let scene = room_for_one(KRUISE_BUDGET);
    let last_step =
        r#"{"revision":"web-bbb","lastContainerStatuses":{"app":{"imageID":"docker.io/library/nginx@sha256:0123"}}}"#;
    for step in [
        GATE_CLOSED.value(),
        labelled("unavailable-pod.kruise.io/hot-upgrade", "true"),
        annotated("apps.kruise.io/inplace-update-grace", "{}"),
        annotated("inplace-update-grace", "{}"),
        annotated(STATE, r#"{"nextContainerImages":{"app":"nginx:1.28"}}"#),
        patched(image_just_changed(), annotated(STATE, last_step)),
    ] {
        scene.edit("web-2", step).delete("web-0").not_now("web-2 (being updated in place)");
    }
    let finished = "status:
      observedGeneration: 2
      conditions: [{type: InPlaceUpdateReady, status: 'True'}]
      containerStatuses: [{name: app, image: 'nginx:1.28', imageID: 'docker.io/library/nginx@sha256:4567'}]";
    let scene = scene.edit("web-2", image_just_changed()).edit("web-2", annotated(STATE, last_step));
    scene.edit("web-2", finished).delete("web-0").passes();
}
