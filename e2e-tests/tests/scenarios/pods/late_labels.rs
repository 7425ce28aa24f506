//! Groups that are drawn by labels which a missing or unready pod does not show.

use crate::support::*;

const INDEX: &str = "apps.kubernetes.io/pod-index";

/// `web-0` is the primary, and the other three are replicas of which one may be down.
fn primary_and_replicas() -> Scene {
    let scene = Scene::of(STATEFUL_SET, 4).edit("web-0", labelled("role", "primary"));
    let scene = scene.edit_each(&["web-1", "web-2", "web-3"], labelled("role", "replica"));
    scene.native_budget("{maxUnavailable: 1, selector: {matchLabels: {role: replica}}}")
}

/// StatefulSets `a`, `b` and `c`, whose pods of one number hold copies of one shard.
fn shards(size: usize) -> Scene {
    let mut scene = Scene::empty();
    for name in ["a", "b", "c"] {
        scene = scene.running(STATEFUL_SET, name, size);
        for ordinal in 0..size {
            scene = scene.edit(&format!("{name}-{ordinal}"), labelled(INDEX, &ordinal.to_string()));
        }
    }
    scene.pod_budget(json!({"maxUnavailable": 1, "selector": {}, "per": {"label": INDEX}}))
}

#[test]
fn an_unready_pod_that_has_no_role_yet_counts_as_down() {
    let replaced = primary_and_replicas().edit("web-1", "metadata: {labels: {role: null}}");
    replaced
        .unready(&["web-1"])
        .delete("web-2")
        .not_now("needs 2 of 3")
        .says("web-1 (unavailable, and may belong here");
    // Once it is Ready and still has no role, it is no replica.
    replaced.delete("web-2").passes();
    primary_and_replicas().unready(&["web-0"]).delete("web-2").passes();
}

#[test]
fn the_role_in_the_template_is_no_role_yet() {
    let scene =
        primary_and_replicas().edit("StatefulSet/web", spec("template: {metadata: {labels: {role: starting}}}"));
    scene.edit("web-1", labelled("role", "starting")).unready(&["web-1"]).delete("web-2").not_now("needs 2 of 3");
}

#[test]
fn a_pod_that_has_left_the_role_in_its_template_is_not_missing() {
    let scene = primary_and_replicas().edit("StatefulSet/web", spec("template: {metadata: {labels: {role: replica}}}"));
    scene.evict("web-2").passes();
    scene.without(&["web-1"]).evict("web-2").not_now("needs 2 of 3");
}

#[test]
fn a_workload_of_the_same_program_may_get_a_role_and_another_may_not() {
    let scene = primary_and_replicas().running(STATEFUL_SET, "more", 1).without(&["more-0"]);
    scene.delete("web-2").not_now("1 missing from StatefulSet more");
    scene
        .edit("StatefulSet/more", spec(json!({"template": NEW_IMAGE.replace("nginx", "redis").value()})))
        .delete("web-2")
        .passes();
}

#[test]
fn a_stateful_sets_numbers_say_which_shard_a_missing_pod_is_in() {
    shards(3).without(&["b-0", "c-0"]).evict("a-0").not_now("needs 2 of 3 pods available and has 1");
    shards(3).without(&["b-0"]).evict("a-0").not_now("1 missing from StatefulSet b");
    shards(1).without(&["b-0"]).evict("a-0").not_now("1 missing from StatefulSet b");
    shards(3).without(&["a-1", "b-2"]).evict("a-0").passes();
    shards(3).without(&["b-2"]).edit("StatefulSet/b", spec("replicas: 2")).evict("a-2").passes();
}

#[test]
fn where_nothing_says_where_a_missing_pod_belongs_it_counts_against_the_asker() {
    let scene = Scene::of(DEPLOYMENT, 2).running(DEPLOYMENT, "api", 2);
    let scene = scene
        .edit_each(&["web-0", "api-0"], labelled("shard", "a"))
        .edit_each(&["web-1", "api-1"], labelled("shard", "b"));
    for per in ["{label: shard}", "node"] {
        let scene = scene.pod_budget(format!("{{maxUnavailable: 1, selector: {{}}, per: {per}}}"));
        scene.unready(&["api-1"]).evict("web-0").passes();
        scene.without(&["api-0"]).evict("web-0").not_now("1 missing from Deployment api");
        scene.without(&["api-1"]).evict("web-0").not_now("1 missing from Deployment api");
    }
}

#[test]
fn a_daemon_set_is_missed_only_on_nodes_that_it_should_run_on() {
    let scene = Scene::of(DAEMON_SET, 2).running(DAEMON_SET, "agent", 2).without(&["agent-0"]);
    let scene = scene.pod_budget("{maxUnavailable: 1, selector: {}, per: node}");
    scene.delete("web-0").not_now("1 missing from DaemonSet agent");
    scene.delete("web-1").passes();
    scene.edit("DaemonSet/agent", spec("template: {spec: {nodeSelector: {gpu: 'yes'}}}")).delete("web-0").passes();
}

#[test]
fn every_built_in_kind_and_a_rollout_is_found_with_no_pod_left() {
    for kind in [DEPLOYMENT, REPLICA_SET, STATEFUL_SET, DAEMON_SET, REPLICATION_CONTROLLER, ROLLOUT] {
        let scene = Scene::of(STATEFUL_SET, 2).running(kind, "api", 1).without(&["api-0"]);
        let scene = scene.native_budget("{maxUnavailable: 1, selector: {}}");
        scene.delete("web-0").not_now(&format!("1 missing from {} api", kind.1));
    }
}

#[test]
fn a_canary_with_no_pod_left_is_found_under_its_stable_twins_selector() {
    let canary = patched(workload(STATEFUL_SET, "web", 1), object(STATEFUL_SET, "canary"));
    let scene = Scene::of(STATEFUL_SET, 3).with([patched(canary, labelled("app", "web"))]);
    scene.native_budget("maxUnavailable: 1").delete("web-0").not_now("1 missing from StatefulSet canary");
}
