//! When a pod's own controller is held.

use crate::support::*;

const HOLD_ROLLOUTS: &str = "podDisruptionBudgets: {applyToRollouts: true}";

fn revision_number(number: &str) -> Value {
    annotated("deployment.kubernetes.io/revision", number)
}

/// Three pods of which one is down, under a native budget that holds rollouts.
fn held(kind: Kind) -> Scene {
    Scene::of(kind, 3).native_budget("maxUnavailable: 1").unready(&["web-2"]).settings(HOLD_ROLLOUTS)
}

fn rolling_deployment() -> Scene {
    let scene = held(DEPLOYMENT).revision("Deployment/web", "bbb", 3..4).unready(&["web-3"]);
    let scene = scene.edit_each(&["Deployment/web", "ReplicaSet/web-bbb"], revision_number("2"));
    scene.edit("ReplicaSet/web-aaa", revision_number("1")).edit("ReplicaSet/web-aaa", spec("replicas: 1"))
}

fn rollouts() -> [(Scene, String); 3] {
    [
        (rolling_deployment(), system_account("replicaset-controller")),
        (
            held(STATEFUL_SET).edit("StatefulSet/web", "status: {updateRevision: web-bbb}"),
            system_account("statefulset-controller"),
        ),
        (
            held(DAEMON_SET).edit("DaemonSet/web", "status: {updatedNumberScheduled: 1}"),
            system_account("daemon-set-controller"),
        ),
    ]
}

#[test]
fn a_rollout_is_held_only_by_apply_to_rollouts() {
    for (scene, controller) in rollouts() {
        scene.delete_as(&controller, "web-0").not_now("needs 2 of 3");
        scene
            .edit("web-2", "status: {conditions: [{type: Ready, status: 'True'}]}")
            .delete_as(&controller, "web-0")
            .passes();
        scene.settings("podDisruptionBudgets: null").delete_as(&controller, "web-0").passes().without_lookups();
    }
}

#[test]
fn the_shared_controller_manager_identity_is_never_held() {
    rolling_deployment().delete_as("system:kube-controller-manager", "web-0").passes().without_lookups();
}

#[test]
fn the_controller_of_another_kind_is_held_like_anyone() {
    Scene::without_room().delete_as(&system_account("statefulset-controller"), "web-0").not_now("needs 2 of 3");
}

#[test]
fn a_scale_down_is_never_held() {
    let by_set = system_account("replicaset-controller");
    let at_least_two =
        |kind| Scene::of(kind, 3).native_budget("minAvailable: 2").unready(&["web-0"]).settings(HOLD_ROLLOUTS);
    for replicas in [0, 1] {
        let size = spec(json!({"replicas": replicas}));
        let deployment = at_least_two(DEPLOYMENT).edit_each(&["Deployment/web", "ReplicaSet/web-aaa"], size.clone());
        deployment.delete_as(&by_set, "web-2").passes();
        at_least_two(REPLICA_SET).edit("ReplicaSet/web", size.clone()).delete_as(&by_set, "web-2").passes();
        let stateful = at_least_two(STATEFUL_SET).edit("StatefulSet/web", size);
        stateful.delete_as(&system_account("statefulset-controller"), "web-2").passes();
    }
    // With room at full health, only the ordinal tells a scale-down from an update.
    let shrunk = Scene::of(STATEFUL_SET, 4).edit("StatefulSet/web", spec("replicas: 3")).unready(&["web-0", "web-1"]);
    let shrunk = shrunk.pod_budget("maxUnavailable: 1");
    shrunk.delete_as(&system_account("statefulset-controller"), "web-3").passes();
    shrunk.delete_as(&system_account("statefulset-controller"), "web-2").not_now("needs 2 of 3");
    held(JOB).delete_as(&system_account("job-controller"), "web-0").passes();
    held(REPLICATION_CONTROLLER).delete_as(&system_account("replication-controller"), "web-0").passes();
}

#[test]
fn recreate_is_never_held() {
    let scene = rolling_deployment().edit("Deployment/web", spec("strategy: {type: Recreate}"));
    scene.delete_as(&system_account("replicaset-controller"), "web-0").passes();

    let controller = system_account("statefulset-controller");
    let scene = Scene::of(STATEFUL_SET, 3).pod_budget("maxUnavailable: 1").without(&["web-2"]);
    scene.delete_as(&controller, "web-1").not_now("needs 2 of 3");
    scene.edit("StatefulSet/web", spec("updateStrategy: {type: Recreate}")).delete_as(&controller, "web-1").passes();
}

#[test]
fn a_daemon_set_that_leaves_a_node_is_never_held() {
    let [.., (scene, controller)] = rollouts();
    let narrowed = scene.edit("DaemonSet/web", spec("template: {spec: {nodeSelector: {pool: a}}}"));
    narrowed.delete_as(&controller, "web-0").passes();
    narrowed.edit("node-0", labelled("pool", "a")).delete_as(&controller, "web-0").not_now("needs 2 of 3");
    scene.edit("node-0", spec("taints: [{key: gone, effect: NoExecute}]")).delete_as(&controller, "web-0").passes();
    scene.without(&["node-0"]).delete_as(&controller, "web-0").passes();
}

#[test]
fn a_budget_with_no_room_at_full_health_holds_no_rollout() {
    for (scene, controller) in rollouts() {
        scene.edit("PodDisruptionBudget/web", spec("maxUnavailable: 0")).delete_as(&controller, "web-0").passes();
    }
}

#[test]
fn a_custom_kinds_controller_is_the_account_that_may_update_its_status() {
    let scene = Scene::of(CLONE_SET, 3).native_budget("maxUnavailable: 1").unready(&["web-2"]);
    scene.delete_as(OPERATOR, "web-0").not_now("needs 2 of 3");
    let scene = scene.with(operator_role(CLONE_SET));
    scene.delete_as(OPERATOR, "web-0").passes();
    scene.settings(HOLD_ROLLOUTS).delete_as(OPERATOR, "web-0").not_now("needs 2 of 3");
    scene.settings(HOLD_ROLLOUTS).edit("CloneSet/web", spec("replicas: 0")).delete_as(OPERATOR, "web-0").passes();
}

#[test]
fn a_person_who_may_update_the_status_is_no_controller() {
    let scene = Scene::of(CLONE_SET, 3).native_budget("maxUnavailable: 1").unready(&["web-2"]);
    let scene = scene
        .with(operator_role(CLONE_SET))
        .edit("ClusterRoleBinding/clonesets", "subjects: [{kind: User, name: alice}]");
    scene.delete_as("alice", "web-0").not_now("needs 2 of 3");
}

#[test]
fn a_native_budget_never_holds_the_controller_of_its_owner() {
    let scene = held(STATEFUL_SET).with([definition(DATABASE, None)]).with(operator_role(DATABASE));
    scene.delete_as(OPERATOR, "web-0").not_now("needs 2 of 3");
    let scene = scene.edit("PodDisruptionBudget/web", owned_by(&object(DATABASE, "db")));
    scene.delete_as(OPERATOR, "web-0").passes();
    scene.delete_as("system:serviceaccount:operators:other", "web-0").not_now("needs 2 of 3");
    scene.pod_budget("maxUnavailable: 1").delete_as(OPERATOR, "web-0").not_now("podBudgets entry own");
}
