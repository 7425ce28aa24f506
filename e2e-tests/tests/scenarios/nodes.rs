//! Node budgets.

use crate::support::*;

const CORDON: &str = "spec: {unschedulable: true}";

fn with_budget(scene: &Scene, fields: &str) -> Scene {
    scene.settings(json!({"nodeBudgets": [patched(fields.value(), "name: workers")]}))
}

/// Six nodes of which two may be out. `node-3`, `node-1` and `node-2` were cordoned in that order.
fn queue() -> Scene {
    let scene = with_budget(&Scene::of(DEPLOYMENT, 6), "maxUnavailable: 2");
    scene.edit("node-3", cordoned(300)).edit("node-1", cordoned(200)).edit("node-2", cordoned(100))
}

fn tainted(key: &str) -> Value {
    spec(json!({"taints": [{"key": key, "effect": "NoSchedule"}]}))
}

#[test]
fn only_the_first_marked_nodes_may_lose_pods() {
    queue().evict("web-3").passes();
    queue().evict("web-1").passes();
    queue().delete("web-2").not_now("deleting pod web-2");
    assert_eq!(
        queue().evict("web-2").not_now("").text(),
        "nodeBudgets entry workers does not allow evicting pod web-2 now: node node-2 is number 3 in the queue, \
         and 2 nodes may be out at once. Out now: node-3, node-1. Retry when one of those is back in service, \
         or override: kubectl annotate node node-2 disruption-guard/override=\"<reason>\""
    );
}

#[test]
fn a_refusal_says_which_of_the_nodes_ahead_are_already_empty() {
    let scene = queue().running(DAEMON_SET, "agent", 6).edit("web-3", "status: {phase: Succeeded}");
    scene.evict("web-2").not_now("Out now: node-3 (already empty: uncordon or delete it), node-1. Retry");
    scene.delete_as(OPERATOR, "web-2").not_now("Out now: node-3, node-1");
    scene.edit("node-3", cordoned(900)).delete_as(OPERATOR, "web-2").not_now("node-3 (already empty");
}

#[test]
fn a_node_leaves_the_queue_when_it_is_unmarked_deleted_or_overridden() {
    queue().with([node("node-3")]).evict("web-2").passes();
    queue().without(&["node-3"]).evict("web-2").passes();
    queue().edit("node-3", OVERRIDDEN).evict("web-2").passes();
    queue().edit("node-3", OVERRIDDEN).settings("allowOverride: false").evict("web-2").not_now("number 3");
}

#[test]
fn an_override_on_a_waiting_node_lets_its_pods_go_on_the_record() {
    let answer = queue().edit("node-2", OVERRIDDEN).evict("web-2");
    assert_eq!(answer.warns("INC-42").0.response.audit_annotations["override"], "INC-42");
    let held = queue().edit("node-2", OVERRIDDEN).native_budget("maxUnavailable: 0");
    held.evict("web-2").not_now("PodDisruptionBudget shop/web");
}

#[test]
fn the_order_is_not_ready_then_time_then_name_then_undated() {
    queue().unready(&["node-5"]).evict("web-1").not_now("Out now: node-5 (not ready), node-3");
    queue().edit_each(&["node-1", "node-2", "node-3"], cordoned(60)).evict("web-3").not_now("Out now: node-1, node-2");
    queue().edit("node-0", CORDON).evict("web-0").not_now("number 4");
}

#[test]
fn a_node_that_karpenter_drains_is_not_overtaken_by_one_that_it_taints_later() {
    let scene = with_budget(&Scene::of(DEPLOYMENT, 3), "maxUnavailable: 1");
    let deleted = |seconds| json!({"metadata": {"deletionTimestamp": ago(seconds)}});
    let scene = scene.edit_each(&["node-0", "node-2"], tainted("karpenter.sh/disrupted")).edit("node-2", deleted(60));
    for scene in [scene.edit("node-0", deleted(30)), scene] {
        scene.evict("web-2").passes();
        scene.evict("web-0").not_now("Out now: node-2");
    }
}

#[test]
fn the_queue_binds_neither_unmarked_nodes_nor_controllers_nor_updates_nor_pods_that_are_down() {
    queue().evict("web-0").passes();
    queue().delete_as(&system_account("replicaset-controller"), "web-2").passes();
    queue().update("web-2", NEW_IMAGE).passes();
    queue().unready(&["web-2"]).evict("web-2").passes();
    queue().unready(&["node-0", "node-1", "node-2"]).evict("web-2").passes();
    queue().settings("exempt: [{users: [kubernetes-admin]}]").evict("web-2").passes();
}

#[test]
fn the_queue_does_not_bind_a_daemon_sets_pod_which_no_drain_removes() {
    let scene = queue().running(DAEMON_SET, "agent", 3);
    scene.delete("web-2").not_now("in the queue");
    scene.delete("agent-2").passes();
    scene.evict("agent-2").passes();
}

#[test]
fn the_limit_is_ten_by_default_or_a_share_of_the_pool() {
    let names: Vec<_> = (10..22).map(|index| format!("node-{index}")).collect();
    let scene = Scene::of(DEPLOYMENT, 30).edit_each(&names, cordoned(60));
    for (fields, limit) in [("{}", 10), ("maxUnavailable: 5%", 2)] {
        let scene = with_budget(&scene, fields);
        scene.evict(&format!("web-{}", 9 + limit)).passes();
        scene.evict(&format!("web-{}", 10 + limit)).not_now(&format!("{limit} nodes may be out at once"));
    }
}

#[test]
fn a_limit_of_zero_does_not_advise_waiting() {
    let frozen = with_budget(&queue(), "maxUnavailable: 0");
    frozen.evict("web-3").not_now("Raise its maxUnavailable").never_says("one of those");
    frozen.update("node-0", CORDON).warns("Raise its maxUnavailable").never_says("one of those");
}

#[test]
fn each_pool_has_its_own_queue() {
    let scene = queue().edit_each(&["node-1", "node-2"], labelled("pool", "a")).edit("node-3", labelled("pool", "b"));
    let per_pool = with_budget(&scene, "{maxUnavailable: 1, per: {label: pool}}");
    per_pool.evict("web-1").passes();
    per_pool.evict("web-3").passes();
    per_pool.evict("web-2").not_now("nodeBudgets entry workers (pool=a)").says("Out now: node-1.");
    with_budget(&scene, "selector: {matchLabels: {pool: a}}").evict("web-2").passes();
    with_budget(&scene, "{maxUnavailable: 0, selector: {matchLabels: {pool: b}}}").evict("web-2").passes();
}

#[test]
fn maintenance_taints_mark_a_node_and_others_do_not() {
    let scene = queue().settings("maintenanceTaints: [example.com/reboot]");
    for key in ["ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "example.com/reboot"] {
        scene.edit("node-0", tainted(key)).evict("web-0").not_now("node node-0 is number 4");
    }
    for key in ["dedicated", "node.kubernetes.io/memory-pressure"] {
        scene.edit("node-0", tainted(key)).evict("web-0").passes();
    }
}

#[test]
fn a_cordon_passes_with_its_place_in_the_queue() {
    queue().update("node-0", CORDON).warns("node node-0 is number 4 in the queue").says("node-3, node-1");
    with_budget(&queue(), "maxUnavailable: 4").update("node-0", CORDON).warns("behind 3 nodes").never_says("number 4");
    with_budget(&queue(), "maxUnavailable: 6").update("node-0", CORDON).warns("so node node-0 can be drained");
}

#[test]
fn refuse_cordon_also_refuses_the_mark() {
    let scene = with_budget(&queue(), "{maxUnavailable: 3, refuseCordon: true}");
    for mark in [CORDON.value(), tainted("karpenter.sh/disrupted")] {
        scene.update("node-0", mark.clone()).not_now("marking node node-0").says("node-1 (marked for maintenance)");
        with_budget(&scene, "maxUnavailable: 4").update("node-0", mark).passes();
    }
    scene.update("node-0", patched(CORDON.value(), OVERRIDDEN)).warns("INC-42");
    with_budget(&scene, "action: warn").update("node-0", CORDON).warns("marking node node-0");
}

#[test]
fn uncordoning_involuntary_taints_and_anything_on_a_not_ready_node_pass() {
    let scene = with_budget(&queue(), "refuseCordon: true");
    scene.update("node-2", spec("{unschedulable: null, taints: null}")).passes().without_lookups();
    scene.update("node-2", labelled("team", "a")).passes().without_lookups();
    for key in ["node.kubernetes.io/unreachable", "node.kubernetes.io/out-of-service"] {
        scene.update("node-0", tainted(key)).passes().without_lookups();
    }
    scene.unready(&["node-0"]).update("node-0", CORDON).passes().without_lookups();
    scene.ask(&scene.deletion("node-0")).passes().without_lookups();
}

#[test]
fn a_fresh_mark_waits_until_its_place_is_firm() {
    let scene = with_budget(&Scene::of(DEPLOYMENT, 3), "maxUnavailable: 1").default_turns();
    let marked = std::time::Instant::now();
    // A stamp is cut to the second, so the mark is a second old at least a second after this.
    scene.edit("node-0", cordoned(-1)).evict("web-0").passes();
    assert!(marked.elapsed().as_millis() >= 1000);
}

#[test]
fn a_node_budget_can_warn_instead() {
    with_budget(&queue(), "action: warn").evict("web-2").warns("number 3 in the queue");
}

#[test]
fn the_mutating_phase_dates_a_taint_so_that_a_later_one_cannot_overtake_it() {
    const DATE: &str = "disruption-guard/tainted-at";
    let taint = spec("taints: [{key: example.org/reboot, effect: NoSchedule}]");
    let settings = "{nodeBudgets: [{name: all, maxUnavailable: 1}], maintenanceTaints: [example.org/reboot]}";
    let scene =
        Scene::of(DEPLOYMENT, 3).settings(settings).edit("node-2", patched(taint.clone(), annotated(DATE, &ago(60))));
    let scene = scene.edit("node-1", scene.mutate(&scene.change("node-1", taint)).unwrap());
    scene.evict("web-2").passes();
    scene.evict("web-1").not_now("number 2 in the queue");

    let untainted = scene.mutate(&scene.change("node-2", spec("taints: null"))).unwrap();
    assert_eq!(untainted["metadata"]["annotations"], json!({}));
    assert_eq!(scene.mutate(&scene.change("node-2", labelled("pool", "a"))), None);
    assert_eq!(scene.mutate(&scene.change("node-0", cordoned(0))), None);
}
