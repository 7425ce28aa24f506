//! Quorum and parallel upgrades, as a storage cluster needs them.

use crate::support::*;

const MEMBERS: [&str; 5] = ["web-0", "web-1", "web-2", "web-3", "web-4"];

fn at_version(tag: &str) -> Value {
    let container = json!([{"name": "app", "image": format!("registry.example.com:5000/portworx/oci-monitor{tag}")}]);
    json!({"spec": {"containers": container}, "status": {"containerStatuses": container}})
}

/// Five members on labelled nodes, whose owner has no size.
fn storage_cluster() -> Scene {
    let scene = Scene::of(DATABASE, 5).with([definition(DATABASE, None)]).with(operator_role(DATABASE));
    let scene = scene.edit_each(&["node-0", "node-1", "node-2", "node-3", "node-4"], labelled("storage", "true"));
    scene.edit_each(&MEMBERS, at_version(":3.1.2")).pod_budget(
        "minAvailable: quorum
expectedPods: {nodes: {matchLabels: {storage: 'true'}}}
parallelFromVersion: {container: app, version: 3.1.2}",
    )
}

#[test]
fn quorum_is_a_strict_majority() {
    for (size, floor) in [(1, 1), (2, 2), (3, 2), (4, 3), (5, 3)] {
        let scene = Scene::of(STATEFUL_SET, size).pod_budget("minAvailable: quorum");
        scene.unready(&MEMBERS[floor..size]).delete("web-0").not_now(&format!("needs {floor} of {size}"));
        if floor < size {
            scene.unready(&MEMBERS[floor + 1..size]).delete("web-0").passes();
        }
    }
}

#[test]
fn a_five_member_quorum_with_three_pods_left_loses_no_more() {
    let fixed = Scene::bare_pods(5).pod_budget("{minAvailable: quorum, expectedPods: 5}");
    for scene in [Scene::of(STATEFUL_SET, 5).pod_budget("minAvailable: quorum"), fixed, storage_cluster()] {
        scene.without(&["web-4"]).evict("web-0").passes();
        scene.without(&["web-3", "web-4"]).evict("web-0").not_now("needs 3 of 5 pods available and has 3");
    }
}

#[test]
fn members_with_a_workload_each_count_while_their_pod_is_missing() {
    let names = ["a", "b", "c", "d", "e"];
    let scene = names.iter().fold(Scene::empty(), |scene, name| scene.running(STATEFUL_SET, name, 1));
    let scene = scene.pod_budget("{minAvailable: quorum, selector: {}}");
    scene.without(&["e-0"]).delete("a-0").passes();
    scene.without(&["d-0", "e-0"]).delete("a-0").not_now("needs 3 of 5").says("1 missing from StatefulSet d");
}

#[test]
fn a_stateful_set_update_spares_the_last_majority_and_may_replace_the_sick_member() {
    let scene =
        Scene::of(STATEFUL_SET, 3).edit("StatefulSet/web", "status: {updateRevision: web-bbb, updatedReplicas: 0}");
    let scene = scene.pod_budget("minAvailable: quorum").unready(&["web-0"]);
    let controller = system_account("statefulset-controller");
    scene.delete_as(&controller, "web-2").not_now("needs 2 of 3").says("web-0 (not ready)");
    scene.delete_as(&controller, "web-0").passes();
}

#[test]
fn only_members_on_nodes_that_are_still_in_the_cluster_count() {
    storage_cluster().without(&["web-3", "web-4"]).evict("web-0").not_now("1 missing from node node-3");
    let shrunk = storage_cluster().without(&["node-3", "node-4"]);
    shrunk.without(&["web-3", "web-4"]).evict("web-0").passes();
    shrunk.unready(&["web-2"]).evict("web-0").not_now("needs 2 of 3 pods available and has 2");
    shrunk.unready(&["web-2"]).evict("web-4").passes();
}

#[test]
fn a_pod_on_a_node_without_storage_is_no_member() {
    let scene = storage_cluster().nodes(6).with([pod("web", "web-5", "node-5")]).unready(&["web-3", "web-4"]);
    scene.evict("web-0").not_now("has 3");
    scene.evict("web-5").passes();
}

#[test]
fn one_goes_at_a_time_while_any_member_is_older() {
    let with_one_at = |tag| storage_cluster().edit("web-3", at_version(tag));
    for older in [":3.1.1", ":2.13.10", ":3.1", ":3.1.2-rc1", ":latest", ":20240101", "", "@sha256:0123"] {
        with_one_at(older).evict("web-0").passes();
        let answer = with_one_at(older).unready(&["web-4"]).evict("web-0");
        answer.not_now("needs 4 of 5").says("one at a time until app in web-3 is at least 3.1.2");
    }
    for newer in
        [":3.1.2", ":v3.1.2", ":3.1.10", ":3.2", ":3.1.2.1", ":10.0.0", &format!(":3.2.0@sha256:{}", "01".repeat(32))]
    {
        with_one_at(newer).unready(&["web-4"]).evict("web-0").passes();
    }
}

#[test]
fn per_node_budgets_are_honoured_and_their_operator_is_not_locked_out() {
    let per_node = budget(NATIVE_BUDGET, "px-node-0", "{minAvailable: 1, selector: {matchLabels: {node: node-0}}}");
    let scene = storage_cluster().edit("web-0", labelled("node", "node-0"));
    let scene = scene.with([patched(per_node, owned_by(&scene.get("Database/web")))]);
    scene.delete("web-0").not_now("PodDisruptionBudget shop/px-node-0");
    scene.delete("web-1").passes();
    scene.delete_as(OPERATOR, "web-0").passes();
    scene.unready(&["web-3", "web-4"]).delete_as(OPERATOR, "web-0").not_now("podBudgets entry own");
}
