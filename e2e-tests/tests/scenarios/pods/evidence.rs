//! Deletes that pass a PodDisruptionBudget by what the cluster shows, whoever sends them.

use crate::support::*;

const NEEDS_TWO: &str = "needs 2 of 3";
const FORCED: &str = "deletes a pod from a draining node while no pod is recovering";

fn render_condition(kind: &str, status: &str, reason: &str) -> Value {
    json!({"status": {"conditions": [{"type": kind, "status": status, "reason": reason}]}})
}

#[test]
fn a_delete_that_kubernetes_has_announced_always_passes() {
    let scene = Scene::without_room().pod_budget("maxUnavailable: 0");
    for reason in ["PreemptionByScheduler", "DeletionByTaintManager", "DeletionByDeviceTaintManager", "DeletionByPodGC"]
    {
        let announced = scene.edit("web-0", render_condition("DisruptionTarget", "True", reason));
        announced.delete_as(&system_account("kube-scheduler"), "web-0").passes().without_lookups();
        announced.evict("web-0").not_now("evicting");
        announced.delete("web-1").not_now("web-0 (about to be deleted by Kubernetes)");
        scene.edit("web-0", render_condition("DisruptionTarget", "False", reason)).delete("web-0").not_now("deleting");
    }
    let evicted = scene.edit("web-0", render_condition("DisruptionTarget", "True", "EvictionByEvictionAPI"));
    evicted.delete("web-0").not_now("deleting");
}

#[test]
fn a_service_account_that_may_write_pod_status_passes_a_pdb_alone() {
    for verb in ["patch", "update"] {
        let scene = Scene::without_room().with(role("status", verb, "", "pods/status"));
        scene.delete_as(OPERATOR, "web-0").warns("may write pods/status");
        scene.ask(&scene.change("web-0", NEW_IMAGE).by(OPERATOR, &[])).not_now(NEEDS_TWO);
        scene.ask(&Request::evict(NAMESPACE, "web-0").by(OPERATOR, &[])).not_now(NEEDS_TWO);
        scene.with(role("everything", "*", "*", "*")).delete_as(OPERATOR, "web-0").not_now(NEEDS_TWO);
        scene.pod_budget("maxUnavailable: 1").delete_as(OPERATOR, "web-0").not_now("podBudgets entry");
        scene.kruise_budget(KRUISE_BUDGET, "maxUnavailable: 1").delete_as(OPERATOR, "web-0").not_now("Unavailable");
    }
    Scene::without_room().with(role("pods", "patch", "", "pods")).delete_as(OPERATOR, "web-0").not_now(NEEDS_TWO);
}

/// `web-0` is on a cordoned node, and `web-2` has been unready for a day.
fn create_stuck_drain() -> Scene {
    Scene::without_room().edit("node-0", cordoned(900))
}

#[test]
fn software_may_force_a_drain_that_waiting_would_not_help() {
    let tainted =
        Scene::without_room().edit("node-0", spec("taints: [{key: karpenter.sh/disrupted, effect: NoSchedule}]"));
    for scene in [create_stuck_drain(), tainted, create_stuck_drain().without(&["web-2"])] {
        for user in [OPERATOR, "eks:node-manager"] {
            scene.delete_as(user, "web-0").warns(FORCED);
            scene.delete_as(user, "web-1").not_now(NEEDS_TWO);
        }
        scene.delete("web-0").not_now(NEEDS_TWO);
        scene.ask(&Request::evict(NAMESPACE, "web-0").by(OPERATOR, &[])).not_now(NEEDS_TWO);
        scene.pod_budget("maxUnavailable: 1").delete_as(OPERATOR, "web-0").not_now("podBudgets entry");
        scene.kruise_budget(KRUISE_BUDGET, "maxUnavailable: 1").delete_as(OPERATOR, "web-0").not_now("Unavailable");
    }
    create_stuck_drain().default_turns().delete_as(OPERATOR, "web-0").warns(FORCED);
    let with_room = Scene::of(DEPLOYMENT, 3).native_budget("maxUnavailable: 1").edit("node-0", cordoned(900));
    with_room.delete_as(OPERATOR, "web-0").passes();
}

#[test]
fn a_script_that_deletes_a_pod_during_a_drain_is_denied_while_a_member_is_recovering() {
    let created = |seconds| json!({"metadata": {"creationTimestamp": ago(seconds)}});
    let turned_unready =
        |seconds| json!({"status": {"conditions": [{"type": "Ready", "lastTransitionTime": ago(seconds)}]}});
    // The timestamp is the end of the grace period.
    let terminated =
        |seconds| json!({"metadata": {"deletionTimestamp": ago(seconds - 3600), "deletionGracePeriodSeconds": 3600}});
    for state in [&created as &dyn Fn(i64) -> Value, &turned_unready, &terminated] {
        create_stuck_drain().edit("web-2", state(280)).delete_as(OPERATOR, "web-0").not_now(NEEDS_TWO);
        create_stuck_drain().edit("web-2", state(320)).delete_as(OPERATOR, "web-0").warns(FORCED);
    }
    let replaced = create_stuck_drain().edit("web-2", created(5));
    for reason in ["Unschedulable", "SchedulingGated"] {
        let pending = replaced.edit("web-2", render_condition("PodScheduled", "False", reason));
        pending.delete_as(OPERATOR, "web-0").warns(FORCED);
    }
    create_stuck_drain().edit("web-1", image_just_changed()).delete_as(OPERATOR, "web-0").not_now(NEEDS_TWO);
}

#[test]
fn a_member_that_has_just_gone_is_recovering() {
    let deleted = json!({"metadata": {"deletionTimestamp": ago(5)}, "status": {"phase": "Failed"}});
    create_stuck_drain().edit("web-2", deleted).delete_as(OPERATOR, "web-0").not_now(NEEDS_TWO);
    let report = |allowed: u32, seconds| {
        let condition = json!({"type": "DisruptionAllowed", "lastTransitionTime": ago(seconds)});
        let status = json!({"status": {"disruptionsAllowed": allowed, "conditions": [condition]}});
        create_stuck_drain().without(&["web-2"]).edit("PodDisruptionBudget/web", status).delete_as(OPERATOR, "web-0")
    };
    report(1, DAY).not_now(NEEDS_TWO);
    report(0, 280).not_now(NEEDS_TWO);
    report(0, 320).warns(FORCED);
}

#[test]
fn a_forced_drain_is_not_denied_for_lack_of_a_turn() {
    let nodes: Vec<_> = (0..300).map(|index| format!("node-{index}")).collect();
    let scene = Scene::of(DEPLOYMENT, 300).native_budget("maxUnavailable: 1").edit_each(&nodes, cordoned(900));
    let scene = scene.settings("turns: {propagationDelay: 400ms, maxWait: 1200ms}");
    let pods = ["web-0", "web-1", "web-3", "web-4", "web-5", "web-6"];
    for pod in pods {
        scene.unready(&["web-2"]).delete_as(OPERATOR, pod).warns(FORCED);
    }
    // With room there is nothing to force, so only a pod whose turn comes within `maxWait` passes.
    let admitted_count = pods.iter().filter(|pod| scene.delete_as(OPERATOR, pod).0.response.accepted).count();
    assert!(admitted_count < 3, "{admitted_count} of {} were admitted", pods.len());
}

#[test]
fn no_evidence_frees_a_rollout_from_apply_to_rollouts() {
    let scene = Scene::of(CLONE_SET, 3).native_budget("maxUnavailable: 1").unready(&["web-2"]);
    let scene = scene.with(operator_role(CLONE_SET)).with(role("status", "patch", "", "pods/status"));
    let scene = scene.edit("node-0", cordoned(900));
    scene.delete_as(OPERATOR, "web-0").passes();
    scene.settings("podDisruptionBudgets: {applyToRollouts: true}").delete_as(OPERATOR, "web-0").not_now(NEEDS_TWO);
}
