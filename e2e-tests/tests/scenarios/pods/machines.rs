//! Whom a native budget holds, when software deletes or updates a pod.

use crate::support::*;

const NEVER_OPENS: &str = "leaves no room even at full health, so a service account would wait for ever";

fn every_right() -> [Value; 2] {
    role("everything", "*", "*", "*")
}

/// A StatefulSet of three with one pod down, under a budget that has room at full health.
fn one_down() -> Scene {
    Scene::of(STATEFUL_SET, 3).native_budget("maxUnavailable: 1").unready(&["web-2"])
}

fn with_database_over(scene: &Scene, id: &str) -> Scene {
    scene.with([definition(DATABASE, None)]).edit(id, owned_by(&object(DATABASE, "db")))
}

#[test]
fn a_budget_that_never_opens_refuses_a_person_and_warns_a_machine() {
    for scene in [
        Scene::of(STATEFUL_SET, 1).native_budget("minAvailable: 1"),
        Scene::of(DEPLOYMENT, 3).native_budget("maxUnavailable: 0"),
        Scene::of(JOB, 2).native_budget("minAvailable: 100%"),
        Scene::bare_pods(1).native_budget("minAvailable: 1"),
    ] {
        scene.delete("web-0").not_now("no room even at full health");
        for machine in [OPERATOR, "eks:node-manager"] {
            scene.delete_as(machine, "web-0").warns(NEVER_OPENS);
            scene.ask(&scene.change("web-0", NEW_IMAGE).by(machine, &[])).warns(NEVER_OPENS);
            scene.ask(&Request::evict(NAMESPACE, "web-0").by(machine, &[])).not_now("evicting pod web-0");
        }
    }
}

#[test]
fn a_budget_that_waiting_would_open_holds_a_machine() {
    one_down().delete_as(OPERATOR, "web-0").not_now("Retry when more are available");
    let scene = Scene::of(STATEFUL_SET, 1).running(DEPLOYMENT, "api", 1).without(&["api-0"]);
    scene
        .native_budget("{minAvailable: 1, selector: {}}")
        .delete_as(OPERATOR, "web-0")
        .not_now("1 missing from Deployment api");
}

#[test]
fn budgets_that_were_written_for_deletes_hold_every_machine() {
    let scene = Scene::of(STATEFUL_SET, 1).with(every_right());
    scene.pod_budget("minAvailable: 1").delete_as(OPERATOR, "web-0").not_now("podBudgets entry own");
    scene.kruise_budget(KRUISE_BUDGET, "minAvailable: 1").delete_as(OPERATOR, "web-0").not_now("PodUnavailableBudget");
}

#[test]
fn an_operators_lock_holds_other_machines() {
    let closed = Scene::of(STATEFUL_SET, 3).native_budget("maxUnavailable: 0");
    let locked = with_database_over(&closed, "PodDisruptionBudget/web");
    locked.delete("web-0").not_now("Its owner, Database db, keeps it closed");
    locked.delete_as(OPERATOR, "web-0").not_now("keeps it closed");
    locked.with(operator_role(DATABASE)).delete_as(OPERATOR, "web-0").passes();
    locked.with(every_right()).delete_as(OPERATOR, "web-0").warns("an account with every right may be that operator");
}

#[test]
fn a_budget_that_a_pod_owns_is_no_lock() {
    let scene = Scene::bare_pods(1).native_budget("minAvailable: 1");
    let scene = scene.edit("PodDisruptionBudget/web", owned_by(&scene.get("web-0")));
    scene.delete_as(OPERATOR, "web-0").warns(NEVER_OPENS);
}

#[test]
fn an_account_with_every_right_is_nobodys_controller() {
    let outdated = one_down()
        .edit("StatefulSet/web", "{spec: {updateStrategy: {type: OnDelete}}, status: {updateRevision: web-bbb}}");
    for scene in [
        with_database_over(&one_down(), "PodDisruptionBudget/web"),
        with_database_over(&one_down(), "StatefulSet/web"),
        Scene::of(CLONE_SET, 3).native_budget("maxUnavailable: 1").unready(&["web-2"]),
        outdated,
    ] {
        scene.with(every_right()).delete_as(OPERATOR, "web-0").not_now("needs 2 of 3");
    }
}

#[test]
fn the_operator_above_a_workload_passes_a_native_budget() {
    for kind in [STATEFUL_SET, DEPLOYMENT, DAEMON_SET] {
        let scene = Scene::of(kind, 3).native_budget("minAvailable: 2").unready(&["web-2"]);
        let scene = with_database_over(&scene, &format!("{}/web", kind.1));
        scene.delete_as(OPERATOR, "web-0").not_now("needs 2 of 3");
        let scene = scene.with(operator_role(DATABASE));
        scene.delete_as(OPERATOR, "web-0").passes();
        scene
            .settings("podDisruptionBudgets: {applyToRollouts: true}")
            .delete_as(OPERATOR, "web-0")
            .not_now("needs 2 of 3");
        scene
            .pod_budget("{minAvailable: 2, applyToRollouts: false}")
            .delete_as(OPERATOR, "web-0")
            .not_now("podBudgets");
    }
}

#[test]
fn apply_to_rollouts_applies_to_an_operator_under_its_own_open_budget() {
    let scene = with_database_over(&one_down(), "StatefulSet/web").with(operator_role(DATABASE));
    let scene = with_database_over(&scene, "PodDisruptionBudget/web");
    scene.delete_as(OPERATOR, "web-0").passes();
    let scene = scene.settings("podDisruptionBudgets: {applyToRollouts: true}");
    scene.delete_as(OPERATOR, "web-0").not_now("needs 2 of 3");
    scene.edit("PodDisruptionBudget/web", spec("maxUnavailable: 0")).delete_as(OPERATOR, "web-0").passes();
}

#[test]
fn without_a_status_subresource_the_controller_is_whoever_may_update_the_object() {
    let scene = Scene::of(DATABASE, 3).grant(DATABASE).native_budget("maxUnavailable: 1").unready(&["web-2"]);
    let scene = scene.with(role("edit", "update", "example.com", "databases"));
    scene.delete_as(OPERATOR, "web-0").not_now("needs 2 of 3");
    let no_status = spec("versions: [{name: v1, subresources: {status: null}}]");
    scene.edit("CustomResourceDefinition/databases.example.com", no_status).delete_as(OPERATOR, "web-0").passes();
}

#[test]
fn whoever_rolls_out_an_on_delete_workload_may_delete_its_outdated_pods() {
    let on_delete = spec("updateStrategy: {type: OnDelete}");
    let stateful = one_down().edit("StatefulSet/web", "status: {updateRevision: web-bbb}");
    let daemons = Scene::of(DAEMON_SET, 3).native_budget("minAvailable: 2").unready(&["web-2"]);
    let daemons = daemons.edit("DaemonSet/web", annotated("deprecated.daemonset.template.generation", "2"));
    let daemons = daemons.edit("web-0", labelled("pod-template-generation", "1"));
    for (rolling, id, plural, current) in [
        (stateful, "StatefulSet/web", "statefulsets", labelled("controller-revision-hash", "web-bbb")),
        (daemons, "DaemonSet/web", "daemonsets", labelled("pod-template-generation", "2")),
    ] {
        let scene = rolling.edit(id, on_delete.clone());
        scene.with(role("read", "get", "apps", plural)).delete_as(OPERATOR, "web-0").not_now("needs 2 of 3");
        for verb in ["update", "patch"] {
            let right = role("roll", verb, "apps", plural);
            scene.with(right.clone()).delete_as(OPERATOR, "web-0").passes();
            scene
                .with(right.clone())
                .edit("web-0", current.clone())
                .delete_as(OPERATOR, "web-0")
                .not_now("needs 2 of 3");
            rolling.with(right).delete_as(OPERATOR, "web-0").not_now("needs 2 of 3");
        }
    }
}
