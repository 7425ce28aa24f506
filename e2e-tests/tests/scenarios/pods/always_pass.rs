//! Recovery and teardown pass a closed budget, before any list.

use crate::support::*;

/// Closed by every source.
fn closed() -> Scene {
    let scene = Scene::without_room().kruise_budget(KRUISE_BUDGET, "minAvailable: 3").pod_budget("minAvailable: 3");
    scene.settings("nodeBudgets: [{name: all, maxUnavailable: 1}]").default_turns()
}

#[test]
fn a_pod_that_is_already_out_may_go() {
    for state in [
        UNREADY.value(),
        TERMINATING.value(),
        "status: {phase: Pending, conditions: null, containerStatuses: null}".value(),
        "status: null".value(),
        "status: {phase: Succeeded}".value(),
        "status: {phase: Failed}".value(),
        annotated("kubernetes.io/config.mirror", "abc"),
        labelled("unavailable-pod.kruise.io/hot-upgrade", "true"),
    ] {
        let scene = closed().edit("web-0", state);
        scene.delete("web-0").passes().without_lookups();
        scene.update("web-0", "spec: {containers: [{name: app, image: 'nginx:2'}]}").passes().without_lookups();
        scene.evict("web-0").passes().without_lists();
    }
}

#[test]
fn evicting_a_pod_that_is_gone_is_left_to_the_api_server() {
    closed().evict("web-9").passes().without_lists();
}

#[test]
fn kubernetes_own_recovery_and_teardown_pass() {
    let scene = closed();
    let accounts = ["generic-garbage-collector", "namespace-controller", "pod-garbage-collector", "node-controller"];
    let accounts = accounts.into_iter().chain(["device-taint-eviction-controller"]).map(system_account);
    for user in accounts.chain(["system:kube-scheduler", "system:kube-controller-manager"].map(String::from)) {
        scene.delete_as(&user, "web-0").passes().without_lookups();
    }
    scene.ask(&scene.deletion("web-0").by("system:node:node-0", &["system:nodes"])).passes().without_lookups();
}

#[test]
fn lookalikes_of_those_identities_are_held() {
    for (user, groups) in [
        ("system:serviceaccount:shop:generic-garbage-collector", &[][..]),
        ("system:serviceaccount:kube-system:generic-garbage-collector-2", &[]),
        ("system:serviceaccount:kube-system:default", &[]),
        ("generic-garbage-collector", &[]),
        ("system:node:node-0", &[]),
        ("mallory", &["system:nodes"]),
        ("admin", &["system:masters"]),
    ] {
        let scene = Scene::without_room();
        scene.ask(&scene.deletion("web-0").by(user, groups)).not_now("deleting pod web-0");
    }
}

#[test]
fn a_delete_on_a_node_that_is_being_deleted_passes() {
    let scene = closed().edit("node-0", TERMINATING);
    scene.delete("web-0").passes();
    scene.forbid(NATIVE_BUDGET).delete("web-0").passes();
    let with_room = Scene::of(DEPLOYMENT, 3).native_budget("maxUnavailable: 1").edit("node-0", TERMINATING);
    let answer = with_room.settings("turns: {propagationDelay: 9s, maxWait: 28s}").delete("web-0");
    assert!(answer.passes().0.elapsed.as_secs() < 9, "it must not wait for a turn");
    scene.evict("web-0").not_now("evicting pod web-0");
    scene.delete("web-1").not_now("deleting pod web-1");
}

#[test]
fn a_workload_that_is_being_deleted_has_no_floor() {
    let queued = "nodeBudgets: [{name: all, maxUnavailable: 0}]";
    for kind in [DEPLOYMENT, STATEFUL_SET, CLONE_SET] {
        let scene = Scene::of(kind, 3).native_budget("minAvailable: 3").pod_budget("minAvailable: 3");
        let (scene, id) = (scene.settings(queued).edit("node-0", cordoned(60)), format!("{}/web", kind.1));
        let deleted = scene.edit(&id, TERMINATING);
        deleted.delete("web-0").passes();
        deleted.evict("web-0").passes();
        // With `--cascade=orphan`, the pods are meant to stay.
        deleted.edit(&id, "metadata: {finalizers: [orphan]}").delete("web-1").not_now("needs 3 of 3");
    }
}

#[test]
fn pods_of_a_workload_that_is_being_deleted_neither_count_nor_are_missed() {
    let scene = Scene::of(DEPLOYMENT, 2).running(STATEFUL_SET, "old", 3).edit("StatefulSet/old", TERMINATING);
    scene.native_budget("{maxUnavailable: 1, selector: {}}").without(&["old-2"]).delete("web-0").passes();
    scene
        .native_budget("{minAvailable: 2, selector: {}}")
        .delete("web-0")
        .not_now("needs 2 of 2 pods available and has 2");
}
