//! The override annotation: who may write it, and when it counts.

use crate::manifests::strategies::{agent, on_nodes};
use crate::support::*;

const HOUR: i64 = 60 * 60;
const IN_TEMPLATE: &str = "spec: {template: {metadata: {annotations: {disruption-guard/override: INC-42}}}}";

/// An override as `kubectl annotate` leaves it.
fn written(seconds_ago: i64) -> Value {
    let fields = json!({"f:metadata": {"f:annotations": {"f:disruption-guard/override": {}}}});
    patched(json!({"metadata": {"managedFields": [{"time": ago(seconds_ago), "fieldsV1": fields}]}}), OVERRIDDEN)
}

#[track_caller]
fn assert_logged(answer: &Answer, outcome: &str, reason: &str) {
    let [line] = &answer.0.logs[..] else { panic!("{:?}", answer.0.logs) };
    assert_eq!((&*line.message, &line.fields["reason"]), (outcome, &json!(reason)));
}

#[test]
fn an_override_passes_with_a_warning_an_audit_annotation_and_a_log_line() {
    let scene = Scene::without_room();
    for answer in [
        scene.edit("web-0", OVERRIDDEN).delete("web-0"),
        scene.edit("web-0", OVERRIDDEN).evict("web-0"),
        scene.update("web-0", patched(NEW_IMAGE.value(), OVERRIDDEN)),
        on_nodes(30, "minParallel: 10%").apply(&patched(agent("{}"), OVERRIDDEN)),
    ] {
        answer.warns("because of the annotation disruption-guard/override: INC-42").without_lists();
        assert_eq!(answer.0.response.audit_annotations["override"], "INC-42");
        let [line] = &answer.0.logs[..] else { panic!("{:?}", answer.0.logs) };
        assert_eq!((&*line.message, &line.fields["detail"]), ("overridden", &json!("INC-42")));
    }
}

#[test]
fn an_override_needs_a_reason_and_the_setting_and_waives_one_pod() {
    let scene = Scene::without_room();
    scene.edit("web-0", annotated("disruption-guard/override", " ")).delete("web-0").not_now("needs 2 of 3");
    scene.edit("web-1", OVERRIDDEN).delete("web-0").not_now("needs 2 of 3");
    scene
        .edit("web-0", OVERRIDDEN)
        .settings("allowOverride: false")
        .delete("web-0")
        .not_now("needs 2 of 3")
        .never_says("override");
}

#[test]
fn writing_one_is_logged_once_and_removing_one_is_free() {
    let (scene, new_pod) = (Scene::without_room(), patched(pod("web", "web-9", "node-0"), OVERRIDDEN));
    for answer in
        [scene.update("web-0", OVERRIDDEN), scene.update("node-0", OVERRIDDEN), scene.ask(&Request::create(&new_pod))]
    {
        assert_logged(
            answer.warns("budgets for the next 4h: INC-42").without_lookups(),
            "overridden",
            "OverrideWritten",
        );
    }
    let listed = scene.edit("web-0", OVERRIDDEN).settings("overrides: {users: [ann]}");
    listed.update("web-0", labelled("team", "a")).passes();
    listed.update("web-0", "metadata: {annotations: null}").passes();
}

#[test]
fn only_the_listed_may_write_one_whoever_is_exempt() {
    let scene =
        Scene::without_room().settings("{overrides: {users: ['ann@*'], groups: [sre]}, exempt: [{users: [bob]}]}");
    let owned = patched(patched(pod("web", "web-9", "node-0"), OVERRIDDEN), owned_by(&scene.get("Deployment/web")));
    for request in [
        scene.change("web-0", OVERRIDDEN),
        scene.change("web-0", patched(NEW_IMAGE.value(), OVERRIDDEN)),
        scene.change("node-0", OVERRIDDEN),
        scene.change("Deployment/web", OVERRIDDEN),
        scene.change("ReplicaSet/web-aaa", OVERRIDDEN),
        Request::create(&patched(pod("web", "web-9", "node-0"), OVERRIDDEN)),
    ] {
        scene.ask(&request.clone().by("ann@example.org", &[])).warns("INC-42");
        scene.ask(&request.clone().by("bob", &["sre"])).warns("");
        assert_logged(scene.ask(&request.by("bob", &["dev"])).bad_request("may write"), "refused", "OverrideForbidden");
    }
    scene
        .ask(&scene.change("ReplicaSet/web-aaa", OVERRIDDEN).by(&system_account("deployment-controller"), &[]))
        .warns("INC-42");
    scene.ask(&Request::create(&owned).by(&system_account("replicaset-controller"), &[])).passes();
}

#[test]
fn one_on_a_pod_expires_unless_it_is_undated() {
    let scene = Scene::without_room();
    scene.edit("web-0", written(4 * HOUR - 60)).delete("web-0").warns("INC-42");
    scene.edit("web-0", OVERRIDDEN).delete("web-0").warns("INC-42");
    let old = scene.edit("web-0", written(9 * HOUR - 60));
    for answer in [old.delete("web-0"), old.evict("web-0"), old.update("web-0", NEW_IMAGE)] {
        answer.not_now("needs 2 of 3").says("The override on pod web-0 does not count, because it expired 5h ago");
        assert_logged(&answer, "refused", "NoRoom");
        assert!(answer.0.response.audit_annotations.is_empty());
    }
    for lifetime in ["never", "10h"] {
        old.settings(format!("overrides: {{expireAfter: {lifetime}}}")).delete("web-0").warns("INC-42");
    }
    assert_logged(&old.settings("warnOnly: true").delete("web-0"), "warned", "NoRoom");
    assert_logged(
        Scene::of(DEPLOYMENT, 3).edit("web-0", written(DAY)).delete("web-0").warns("expired"),
        "warned",
        "OverrideExpired",
    );
    on_nodes(30, "minParallel: 10%").apply(&patched(agent("{}"), written(DAY))).warns("INC-42");
}

#[test]
fn a_node_whose_override_has_expired_is_back_in_the_queue() {
    let scene = Scene::of(DEPLOYMENT, 3).settings("nodeBudgets: [{name: all, maxUnavailable: 1}]");
    let scene = scene.edit("node-0", cordoned(200)).edit("node-1", cordoned(100));
    scene.edit("node-1", written(HOUR)).evict("web-1").warns("INC-42");
    scene
        .edit("node-1", written(DAY))
        .evict("web-1")
        .not_now("number 2")
        .says("override on node node-1 does not count");
    scene.edit("node-0", written(HOUR)).evict("web-1").passes();
    scene.edit("node-0", written(DAY)).evict("web-1").not_now("Out now: node-0");
}

#[test]
fn one_from_the_owners_template_does_not_count() {
    for (kind, owner) in
        [(DEPLOYMENT, "ReplicaSet/web-aaa"), (STATEFUL_SET, "StatefulSet/web"), (CLONE_SET, "CloneSet/web")]
    {
        let scene =
            Scene::of(kind, 3).native_budget("minAvailable: 3").edit(owner, IN_TEMPLATE).edit("web-0", OVERRIDDEN);
        for answer in [scene.delete("web-0"), scene.evict("web-0")] {
            answer.not_now("it comes from the pod's owner");
        }
        scene.edit("web-0", annotated("disruption-guard/override", "INC-43")).delete("web-0").warns("INC-43");
    }
    Scene::without_room().edit("web-0", OVERRIDDEN).forbid(REPLICA_SET).delete("web-0").warns("INC-42");
}

#[test]
fn one_that_the_owner_wrote_does_not_count_whatever_it_wrote_since() {
    let mut by_owner = written(60);
    by_owner["metadata"]["managedFields"][0]["fieldsV1"]["f:metadata"]["f:ownerReferences"] = json!({});
    let scene = Scene::without_room().settings("overrides: {users: [ann]}");
    scene.edit("web-0", by_owner.clone()).delete("web-0").not_now("it comes from the pod's owner");
    scene.update("web-0", by_owner).passes();
}

#[test]
fn renewing_one_is_writing_it() {
    let scene = Scene::without_room().edit("web-0", written(DAY));
    let mut renewal = scene.change("web-0", annotated("disruption-guard/next", "true"));
    scene.ask(&renewal).passes();
    renewal.object.as_mut().unwrap()["metadata"]["managedFields"][0]["time"] = json!(ago(0));
    assert_logged(&scene.ask(&renewal), "overridden", "OverrideWritten");
    scene.settings("overrides: {users: [ann]}").ask(&renewal).bad_request("or renew it");
}

#[test]
fn applying_such_a_template_warns() {
    let scene = Scene::of(DEPLOYMENT, 3);
    assert_logged(
        scene.update("Deployment/web", IN_TEMPLATE).warns("does not count in a pod template"),
        "warned",
        "OverrideInTemplate",
    );
    scene.update("Deployment/web", patched(IN_TEMPLATE.value(), OVERRIDDEN)).warns("does not count in a pod template");
    scene.edit("Deployment/web", IN_TEMPLATE).update("Deployment/web", labelled("team", "a")).passes();
}
