//! Where a budget's floor comes from.

use crate::support::*;

#[test]
fn percentages_round_up() {
    for (limit, allowed) in
        [("maxUnavailable: 30%", 3), ("maxUnavailable: 1%", 1), ("minAvailable: 30%", 4), ("minAvailable: 50%", 3)]
    {
        let scene = Scene::of(DEPLOYMENT, 7).native_budget(limit);
        let others = ["web-1", "web-2", "web-3", "web-4"];
        scene.unready(&others[..allowed - 1]).delete("web-0").passes();
        scene.unready(&others[..allowed]).delete("web-0").not_now(&format!("needs {} of 7", 7 - allowed));
    }
}

#[test]
fn every_built_in_owner_declares_a_size() {
    for kind in [DEPLOYMENT, REPLICA_SET, STATEFUL_SET, DAEMON_SET, REPLICATION_CONTROLLER] {
        let scene = Scene::of(kind, 4).native_budget("maxUnavailable: 25%");
        scene.delete("web-0").passes();
        scene
            .without(&["web-3"])
            .delete("web-0")
            .not_now("needs 3 of 4")
            .says(&format!("1 missing from {} web", kind.1));
    }
}

#[test]
fn a_deployment_counts_once_however_many_replica_sets_it_has() {
    let surging = Scene::of(DEPLOYMENT, 3).revision("Deployment/web", "bbb", 3..5).native_budget("maxUnavailable: 1");
    surging.unready(&["web-3", "web-4"]).delete("web-0").passes();
    surging.unready(&["web-2", "web-3", "web-4"]).delete("web-0").not_now("needs 2 of 3");
}

#[test]
fn the_sizes_of_several_owners_add_up() {
    let scene =
        Scene::of(DEPLOYMENT, 3).running(STATEFUL_SET, "db", 2).native_budget("{maxUnavailable: 1, selector: {}}");
    scene.delete("web-0").passes();
    scene.without(&["db-1"]).delete("web-0").not_now("needs 4 of 5").says("1 missing from StatefulSet db");
}

#[test]
fn a_selector_that_splits_an_owner_counts_its_selected_and_missing_pods() {
    let scene = Scene::of(STATEFUL_SET, 5).edit_each(&["web-0", "web-1", "web-2"], labelled("role", "replica"));
    let scene = scene.native_budget("{maxUnavailable: 1, selector: {matchLabels: {role: replica}}}");
    scene.delete("web-0").passes();
    scene.edit("web-4", labelled("role", "primary")).unready(&["web-4"]).delete("web-0").passes();
    scene.without(&["web-2"]).delete("web-0").not_now("needs 2 of 3");
}

#[test]
fn only_a_replica_set_is_climbed_from() {
    let database = workload(DATABASE, "db", 9);
    let scene = Scene::of(STATEFUL_SET, 3).edit("StatefulSet/web", owned_by(&database)).grant(DATABASE);
    let scene = scene.with([database, definition(DATABASE, Some(".spec.replicas"))]).native_budget("maxUnavailable: 1");
    scene.delete("web-0").passes();
}

#[test]
fn an_owner_that_was_recreated_under_the_same_name_gives_no_size() {
    let scene = Scene::of(STATEFUL_SET, 3).edit("StatefulSet/web", "{metadata: {uid: new}, spec: {replicas: 9}}");
    scene.native_budget("maxUnavailable: 1").delete("web-0").warns("StatefulSet web, is gone");
}

#[test]
fn a_whole_min_available_needs_no_size() {
    for scene in [Scene::bare_pods(3), Scene::of(JOB, 3)] {
        scene.native_budget("minAvailable: 2").delete("web-0").passes();
        scene.native_budget("minAvailable: 2").without(&["web-2"]).delete("web-0").not_now("needs 2");
    }
}

#[test]
fn an_owner_without_a_scale_subresource_may_use_spec_replicas_for_anything() {
    for replicas in ["replicas: {min: 3}", "replicas: three"] {
        let scene = Scene::of(DATABASE, 3).with([definition(DATABASE, None)]).grant(DATABASE);
        scene.edit("Database/web", spec(replicas)).native_budget("minAvailable: 2").delete("web-0").passes();
    }
}

#[test]
fn with_no_size_a_budget_object_goes_by_the_pods_that_exist_and_a_settings_entry_refuses() {
    let custom = Scene::of(DATABASE, 3).with([definition(DATABASE, None)]);
    for (scene, why) in
        [(Scene::bare_pods(3), "they have no owner"), (Scene::of(JOB, 3), "Job web"), (custom, "Database web")]
    {
        for scene in [scene.native_budget("maxUnavailable: 1"), scene.kruise_budget(KRUISE_BUDGET, "maxUnavailable: 1")]
        {
            scene.delete("web-0").warns("missing pods are not counted").says(why);
            scene.unready(&["web-2"]).delete("web-0").not_now("needs 2 of 3");
            scene.edit("web-2", TERMINATING).delete("web-0").not_now("needs 2 of 3");
        }
        scene.pod_budget("maxUnavailable: 1").delete("web-0").not_now("Set expectedPods").says(why);
    }
}

#[test]
fn a_budget_that_is_closed_at_every_size_needs_none() {
    for scene in [Scene::bare_pods(3), Scene::of(JOB, 3), Scene::of(STATEFUL_SET, 3).forbid(STATEFUL_SET)] {
        for limit in ["maxUnavailable: 0", "maxUnavailable: 0%", "minAvailable: 100%"] {
            for scene in
                [scene.native_budget(limit), scene.kruise_budget(KRUISE_BUDGET, limit), scene.pod_budget(limit)]
            {
                scene.delete("web-0").not_now("no room even at full health").never_says("expectedPods");
            }
        }
    }
}

#[test]
fn a_terminating_pod_and_its_replacement_are_one_pod_down() {
    let scene = Scene::of(DEPLOYMENT, 6).revision("Deployment/web", "bbb", 6..7).native_budget("maxUnavailable: 1");
    let answer = scene.edit("web-5", TERMINATING).unready(&["web-6"]).delete("web-0");
    answer.not_now("needs 5 of 6 pods available and has 5").says("Down: web-6 (not ready).");
}

#[test]
fn the_budgets_status_gives_the_size_of_an_owner_that_cannot_be_read() {
    let scene = Scene::of(STATEFUL_SET, 3).native_budget("maxUnavailable: 1").forbid(STATEFUL_SET);
    let scene = scene.edit("PodDisruptionBudget/web", "status: {expectedPods: 3}");
    scene.delete("web-0").warns("statefulsets.apps");
    scene.without(&["web-2"]).delete("web-0").not_now("needs 2 of 3");
}

#[test]
fn a_budget_made_before_its_pods_still_protects_them() {
    let native = "status: {currentHealthy: 0, desiredHealthy: 0, disruptionsAllowed: 0, expectedPods: 0}";
    let kruise = "status: {currentAvailable: 0, desiredAvailable: 0, unavailableAllowed: 0, totalReplicas: 0}";
    let healthy = Scene::of(DEPLOYMENT, 3);
    for scene in [
        healthy.native_budget("maxUnavailable: 1").edit("PodDisruptionBudget/web", native),
        healthy.kruise_budget(KRUISE_BUDGET, "maxUnavailable: 1").edit("PodUnavailableBudget/web", kruise),
    ] {
        scene.delete("web-0").passes();
        scene.unready(&["web-2"]).delete("web-0").not_now("needs 2 of 3");
    }
}

/// As its controller reports a DaemonSet that has pods on nodes with an untolerated taint.
fn with_tainted_nodes(size: usize, tainted: usize) -> Scene {
    let counted = size - tainted;
    let status = json!({"desiredNumberScheduled": counted, "numberReady": counted, "numberMisscheduled": tainted});
    Scene::of(DAEMON_SET, size).edit("DaemonSet/web", json!({"status": status}))
}

#[test]
fn a_daemon_set_keeps_its_size_as_its_nodes_fail() {
    let scene = with_tainted_nodes(5, 2).unready(&["web-3", "web-4"]);
    scene.pod_budget("minAvailable: quorum").delete("web-0").not_now("needs 3 of 5");
    scene.native_budget("maxUnavailable: 1").delete("web-0").not_now("needs 4 of 5");
}

#[test]
fn a_healthy_daemon_set_pod_on_a_tainted_node_is_not_taken_for_a_stalled_watch() {
    with_tainted_nodes(20, 1).native_budget("minAvailable: 19").evict("web-19").passes();
}

#[test]
fn one_entry_for_every_workload_leaves_jobs_alone() {
    Scene::of(JOB, 2).pod_budget("{selector: {}, per: workload, maxUnavailable: 1}").evict("web-0").passes();
    Scene::of(JOB, 2).pod_budget("{selector: {}, per: workload, minAvailable: 2}").evict("web-0").not_now("needs 2");
}

#[test]
fn the_largest_floor_does_not_wrap_around() {
    let entry = "{minAvailable: 4294967295, parallelFromVersion: {container: app, version: 9.0.0}}";
    Scene::of(STATEFUL_SET, 3).pod_budget(entry).delete("web-0").not_now("needs 4294967295 of 3");
}

#[test]
fn a_pod_with_no_owner_does_not_open_a_closed_budget() {
    let scene = Scene::of(STATEFUL_SET, 2).with([pod("web", "stray", "node-0")]);
    for scene in [scene.native_budget("maxUnavailable: 0"), scene.pod_budget("minAvailable: 100%")] {
        scene.delete("stray").not_now("needs 3 of 3");
        scene.evict("web-0").not_now("needs 3 of 3");
    }
}

#[test]
fn a_twin_with_no_pods_counts_whichever_of_deployment_and_replica_set_each_is() {
    let selector = "{matchLabels: {app: web}, matchExpressions: [{key: pod-template-hash, operator: Exists}]}";
    for (own_kind, twin_kind, selector) in [
        (DEPLOYMENT, DEPLOYMENT, selector),
        (DEPLOYMENT, REPLICA_SET, "{matchLabels: {app: web}}"),
        (REPLICA_SET, DEPLOYMENT, "{matchLabels: {app: web}}"),
        (REPLICA_SET, REPLICA_SET, "{matchLabels: {app: web}}"),
    ] {
        let scene = Scene::of(own_kind, 3).native_budget(format!("{{maxUnavailable: 1, selector: {selector}}}"));
        scene.delete("web-0").passes();
        let twin = patched(workload(twin_kind, "web", 1), "metadata: {name: canary, uid: canary}");
        scene.with([twin]).delete("web-0").not_now("needs 3 of 4");
    }
}
