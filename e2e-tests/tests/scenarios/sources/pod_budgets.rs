//! The policy's own `podBudgets`.

use crate::support::*;

#[test]
fn an_entry_protects_deletes_evictions_and_updates_unless_it_says_otherwise() {
    let scene = Scene::of(DEPLOYMENT, 3).unready(&["web-2"]).pod_budget("maxUnavailable: 1");
    scene.delete("web-0").not_now("podBudgets entry own does not allow deleting pod web-0 now: it needs 2 of 3");
    scene.evict("web-0").not_now("evicting");
    scene.update("web-0", NEW_IMAGE).not_now("updating");
    scene.resize("web-0", "cpu: '2'").passes();

    let scene = scene.pod_budget("protect: [EVICT, RESIZE]");
    scene.delete("web-0").passes();
    scene.update("web-0", NEW_IMAGE).passes();
    scene.evict("web-0").not_now("evicting");
    scene.resize("web-0", "cpu: '2'").not_now("resizing");
}

#[test]
fn namespaces_are_names_or_globs() {
    let scene = Scene::of(DEPLOYMENT, 3).pod_budget("minAvailable: 3");
    for covering in ["[shop]", "['sh*']", "[db, '*']"] {
        scene.pod_budget(format!("namespaces: {covering}")).delete("web-0").not_now("podBudgets entry own");
    }
    for other in ["[sho]", "['shop-*']"] {
        scene.pod_budget(format!("namespaces: {other}")).delete("web-0").passes();
    }
}

#[test]
fn a_target_ref_covers_the_pods_that_the_workload_owns() {
    for (api_version, kind) in [DEPLOYMENT, REPLICA_SET, STATEFUL_SET, DAEMON_SET, REPLICATION_CONTROLLER] {
        let target = json!({"apiVersion": api_version, "kind": kind, "name": "web"});
        let scene = Scene::of((api_version, kind), 3).running((api_version, kind), "api", 3);
        let scene =
            scene.with([pod("web", "stray", "node-0")]).pod_budget(json!({"maxUnavailable": 1, "targetRef": target}));
        scene.unready(&["api-2"]).delete("web-0").passes();
        let scene = scene.unready(&["web-2"]);
        scene.delete("web-0").not_now("needs 2 of 3 pods available and has 2");
        scene.delete("api-0").passes();
        scene.delete("stray").passes();
    }
}

#[test]
fn a_target_ref_spans_a_deployments_replica_sets() {
    let scene =
        Scene::of(DEPLOYMENT, 2).revision("Deployment/web", "bbb", 2..4).edit("Deployment/web", spec("replicas: 4"));
    let scene = scene.pod_budget("{maxUnavailable: 1, targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}");
    scene.delete("web-0").passes();
    scene.unready(&["web-3"]).delete("web-0").not_now("needs 3 of 4");
}

#[test]
fn percentages_work_on_daemon_sets() {
    let scene = Scene::of(DAEMON_SET, 20).pod_budget("maxUnavailable: 10%").unready(&["web-1"]);
    scene.evict("web-0").passes();
    scene.without(&["web-2"]).evict("web-0").not_now("needs 18 of 20");
}

#[test]
fn per_workload_gives_each_its_own_room() {
    let scene = Scene::of(DEPLOYMENT, 3).running(STATEFUL_SET, "db", 3).unready(&["db-2"]);
    let scene = scene.pod_budget("{maxUnavailable: 1, selector: {}}");
    scene.delete("web-0").not_now("needs 5 of 6");
    let scene = scene.pod_budget("{per: workload, selector: {}}");
    scene.delete("web-0").passes();
    scene.delete("db-0").not_now("(StatefulSet db)").says("needs 2 of 3");
}

#[test]
fn per_node_keeps_a_pod_on_each_node() {
    let scene =
        Scene::of(DEPLOYMENT, 4).edit("web-1", spec("nodeName: node-0")).pod_budget("{minAvailable: 1, per: node}");
    scene.delete("web-0").passes();
    scene.unready(&["web-1"]).delete("web-0").not_now("(node node-0)");
    scene.delete("web-2").not_now("(node node-2)");
}

#[test]
fn per_label_gives_each_shard_its_own_room() {
    let scene = Scene::of(STATEFUL_SET, 4).edit_each(&["web-0", "web-1"], labelled("shard", "a"));
    let scene = scene
        .edit_each(&["web-2", "web-3"], labelled("shard", "b"))
        .pod_budget("{maxUnavailable: 1, per: {label: shard}}");
    scene.unready(&["web-3"]).delete("web-0").passes();
    scene.unready(&["web-3"]).delete("web-2").not_now("(shard=b)").says("needs 1 of 2");
    scene.without(&["web-3"]).delete("web-2").not_now("(shard=b)");
    // Nothing says which shard a missing pod was in, unless the entry gives each shard's size.
    scene.without(&["web-3"]).delete("web-0").not_now("1 missing from StatefulSet web");
    scene.pod_budget("expectedPods: 2").without(&["web-3"]).delete("web-0").passes();
}

#[test]
fn a_workload_whose_only_pod_is_missing_still_counts() {
    let scene =
        Scene::of(STATEFUL_SET, 2).running(DEPLOYMENT, "api", 1).pod_budget("{maxUnavailable: 1, selector: {}}");
    scene.delete("web-0").passes();
    scene.without(&["api-0"]).delete("web-0").not_now("1 missing from Deployment api");
}

#[test]
fn a_workload_at_zero_gives_no_size_to_pods_that_are_not_its_own() {
    let scene = Scene::bare_pods(3).with([workload(DEPLOYMENT, "web", 0)]);
    scene.pod_budget("minAvailable: quorum").delete("web-0").not_now("Set expectedPods");
}

#[test]
fn expected_pods_sizes_a_group_whatever_its_owners_say() {
    for scene in [Scene::bare_pods(4), Scene::of(DEPLOYMENT, 4)] {
        scene.pod_budget("{maxUnavailable: 1, expectedPods: 4}").delete("web-0").passes();
        scene
            .pod_budget("{maxUnavailable: 1, expectedPods: 5}")
            .delete("web-0")
            .not_now("needs 4 of 5")
            .says("1 missing");
    }
}

#[test]
fn an_entry_holds_rollouts_unless_it_says_otherwise() {
    let scene = Scene::of(STATEFUL_SET, 3).unready(&["web-2"]).pod_budget("maxUnavailable: 1");
    let controller = system_account("statefulset-controller");
    scene.delete_as(&controller, "web-0").not_now("podBudgets entry own");
    scene.pod_budget("applyToRollouts: false").delete_as(&controller, "web-0").passes();
}
