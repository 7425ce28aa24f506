//! Budgets and workloads that would wedge a drain.

use kubectl_guard::Resource;

use crate::support::*;

const AUTOSCALER: Kind = ("autoscaling/v2", "HorizontalPodAutoscaler");

fn strict(scene: Scene) -> Scene {
    scene.settings("{budgetChecks: deny, updateStrategies: []}")
}

fn native(fields: &str) -> Value {
    budget(NATIVE_BUDGET, "web", fields)
}

pub fn autoscaler(minimum: usize) -> Value {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    patched(
        object(AUTOSCALER, "web"),
        spec(json!({"minReplicas": minimum, "maxReplicas": 9, "scaleTargetRef": target})),
    )
}

pub fn scale((api_version, kind): Kind, from: usize, to: usize) -> Request {
    // The API server leaves a zero out.
    let scale = |size| {
        patched(
            object(("autoscaling/v1", "Scale"), "web"),
            spec(if size == 0 { json!({}) } else { json!({"replicas": size}) }),
        )
    };
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let resource =
        Resource { group: group.into(), version: version.into(), resource: format!("{}s", kind.to_lowercase()) };
    Request { resource, ..Request::update(&scale(from), &scale(to)) }.on_subresource("scale")
}

#[test]
fn no_room_at_three_replicas_is_found_whichever_is_applied_first() {
    for (limit, has_room) in [
        ("minAvailable: 3", false),
        ("minAvailable: 4", false),
        ("minAvailable: 100%", false),
        ("minAvailable: 67%", false),
        ("maxUnavailable: 0%", false),
        ("maxUnavailable: 0", false),
        ("minAvailable: 2", true),
        ("minAvailable: 66%", true),
        ("maxUnavailable: 1%", true),
        ("{minAvailable: null, maxUnavailable: 1}", true),
        ("{minAvailable: 1, maxUnavailable: null}", true),
        ("{}", true),
    ] {
        for kind in [DEPLOYMENT, STATEFUL_SET, REPLICA_SET, REPLICATION_CONTROLLER, ROLLOUT, CLONE_SET] {
            let workload_second =
                strict(Scene::of(kind, 3)).native_budget(limit).ask(&Request::create(&workload(kind, "web", 3)));
            for answer in [strict(Scene::of(kind, 3)).ask(&Request::create(&native(limit))), workload_second] {
                let complaint = format!("leaves no room with 3 replicas of {} web", kind.1);
                _ = if has_room { answer.passes() } else { answer.bad_request(&complaint) };
            }
        }
    }
}

#[test]
fn zero_replicas_and_a_workload_that_does_not_exist_yet_are_fine() {
    strict(Scene::of(DEPLOYMENT, 0)).apply(&native("minAvailable: 3")).passes();
    strict(Scene::empty()).native_budget("minAvailable: 3").apply(&workload(DEPLOYMENT, "web", 0)).passes();
    for limit in ["minAvailable: 3", "minAvailable: 67%"] {
        strict(Scene::empty()).apply(&native(limit)).passes();
    }
}

#[test]
fn a_budget_that_no_size_could_open_is_flagged_with_no_workload() {
    for limit in ["maxUnavailable: 0", "maxUnavailable: 0%", "minAvailable: 100%"] {
        strict(Scene::empty()).apply(&native(limit)).bad_request("leaves no room at any size");
    }
}

#[test]
fn the_checks_warn_by_default_and_can_be_ignored() {
    let (scene, closed) = (Scene::of(DEPLOYMENT, 3), native("minAvailable: 3"));
    scene.apply(&closed).warns("PodDisruptionBudget shop/web (minAvailable: 3) leaves no room");
    scene.settings("budgetChecks: ignore").apply(&closed).passes().without_lookups();
    strict(scene).apply(&patched(closed, OVERRIDDEN)).warns("INC-42");
}

#[test]
fn a_budget_over_several_workloads_has_the_room_of_all() {
    let shared = "{minAvailable: 3, selector: {}}";
    let scene = strict(Scene::of(DEPLOYMENT, 2).running(STATEFUL_SET, "db", 2));
    scene.apply(&native(shared)).passes();
    scene.native_budget(shared).ask(&Request::create(&workload(DEPLOYMENT, "web", 2))).passes();
    scene
        .native_budget(shared)
        .apply(&workload(DEPLOYMENT, "web", 1))
        .bad_request("3 replicas of Deployment web, StatefulSet db");
}

#[test]
fn a_scale_is_checked_but_an_autoscaler_is_never_refused() {
    for kind in [DEPLOYMENT, STATEFUL_SET, REPLICATION_CONTROLLER, CLONE_SET] {
        let scene = strict(Scene::of(kind, 3)).native_budget("minAvailable: 2");
        scene.ask(&scale(kind, 3, 2)).bad_request("leaves no room with 2 replicas");
        scene.ask(&scale(kind, 3, 0)).passes();
        scene.ask(&scale(kind, 1, 2)).passes();
        scene.ask(&scale(kind, 0, 1)).passes();
        scene.ask(&scale(kind, 3, 2).by(&system_account("horizontal-pod-autoscaler"), &[])).warns("leaves no room");
    }
}

#[test]
fn an_autoscalers_minimum_must_leave_room() {
    let scene = strict(Scene::of(DEPLOYMENT, 5));
    scene.with([autoscaler(2)]).apply(&native("minAvailable: 2")).bad_request("at its autoscaler's minimum");
    scene.with([autoscaler(3)]).apply(&native("minAvailable: 2")).passes();
    scene.native_budget("minAvailable: 2").apply(&autoscaler(2)).warns("at its autoscaler's minimum");
    let unsized_manifest = patched(workload(DEPLOYMENT, "web", 0), spec("replicas: null"));
    strict(Scene::empty()).with([autoscaler(3)]).native_budget("minAvailable: 2").apply(&unsized_manifest).passes();
}

#[test]
fn two_native_budgets_on_one_pod_are_found_whichever_is_applied_last() {
    let second = budget(NATIVE_BUDGET, "all", "{maxUnavailable: 1, selector: {}}");
    let scene = strict(Scene::of(DEPLOYMENT, 3)).native_budget("maxUnavailable: 1");
    scene.apply(&second).bad_request("shop/all").says("shop/web also selects");
    scene.apply(&budget(NATIVE_BUDGET, "api", "maxUnavailable: 1")).passes();
    scene.apply(&native("maxUnavailable: 2")).passes();
    scene.with([second]).ask(&Request::create(&workload(DEPLOYMENT, "web", 3))).bad_request("two budgets");
}

#[test]
fn a_native_budget_over_pods_that_kubernetes_cannot_size_is_found() {
    for (scene, pods) in [
        (Scene::of(DAEMON_SET, 3), "pods of DaemonSet web"),
        (Scene::of(JOB, 3), "pods of Job web"),
        (
            Scene::of(DEPLOYMENT, 3)
                .running(JOB, "backup", 1)
                .edit("backup-0", "{metadata: {labels: {app: web}}, status: {phase: Succeeded}}"),
            "pods of Job backup",
        ),
        (Scene::bare_pods(3), "pods with no owner"),
    ] {
        let scene = strict(scene);
        scene.apply(&native("maxUnavailable: 1")).bad_request(pods).says("can't size");
        scene.apply(&native("minAvailable: 50%")).bad_request(pods);
        scene.apply(&native("minAvailable: 1")).passes();
    }
    strict(Scene::empty())
        .native_budget("maxUnavailable: 1")
        .apply(&workload(DAEMON_SET, "web", 0))
        .bad_request("can't size");
}

#[test]
fn a_held_rollout_must_not_be_wider_than_its_budget() {
    let wide = patched(workload(DEPLOYMENT, "web", 20), spec("strategy: {rollingUpdate: {maxUnavailable: 5}}"));
    let scene = strict(Scene::empty());
    let complaint = "holds rollouts to 2 pods at a time, and Deployment web takes 5";
    scene.pod_budget("maxUnavailable: 2").apply(&wide).bad_request(complaint).says("maxUnavailable to 2 or less");
    scene.pod_budget("maxUnavailable: 5").apply(&wide).passes();
    scene.native_budget("maxUnavailable: 2").apply(&wide).passes();
    let holding = scene.settings("podDisruptionBudgets: {applyToRollouts: true}");
    holding.with([wide]).apply(&native("maxUnavailable: 2")).bad_request(complaint);
}

#[test]
fn a_new_daemon_set_is_held_against_its_budget_by_its_eligible_nodes() {
    let wide = patched(workload(DAEMON_SET, "web", 0), spec("updateStrategy: {rollingUpdate: {maxUnavailable: 50%}}"));
    let scene = strict(Scene::empty().nodes(20)).pod_budget("maxUnavailable: 10%");
    scene.apply(&wide).bad_request("holds rollouts to 2 pods at a time, and DaemonSet web takes 10");
}

#[test]
fn kruise_budgets_and_settings_entries_are_checked_too() {
    let scene = strict(Scene::of(DEPLOYMENT, 2));
    let targeted = "{minAvailable: 2, targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}";
    for version in [KRUISE_BUDGET, OLD_KRUISE_BUDGET] {
        scene.apply(&budget(version, "web", targeted)).bad_request("PodUnavailableBudget shop/web");
    }
    let create = Request::create(&workload(DEPLOYMENT, "web", 2));
    scene.kruise_budget(KRUISE_BUDGET, targeted).ask(&create).bad_request("PodUnavailableBudget shop/web");
    scene.pod_budget("minAvailable: quorum").ask(&create).bad_request("podBudgets entry own (minAvailable: quorum)");
}

#[test]
fn a_budget_that_an_operator_owns_passes() {
    let owned = patched(native("maxUnavailable: 0"), owned_by(&object(DATABASE, "db")));
    strict(Scene::of(STATEFUL_SET, 3)).apply(&owned).passes();
    strict(Scene::empty()).with([owned]).apply(&workload(STATEFUL_SET, "web", 3)).passes();
}

#[test]
fn an_update_is_refused_only_for_a_new_or_worse_finding() {
    let scene = strict(Scene::of(DEPLOYMENT, 3)).native_budget("minAvailable: 4");
    scene.update("PodDisruptionBudget/web", labelled("team", "a")).passes().without_lookups();
    scene.update("PodDisruptionBudget/web", spec("minAvailable: 3")).passes();
    scene.update("PodDisruptionBudget/web", spec("minAvailable: 5")).bad_request("leaves no room");
    scene.update("Deployment/web", spec(json!({"template": NEW_IMAGE.value()}))).passes().without_lookups();
    scene.update("Deployment/web", spec("replicas: 4")).passes();
    scene.update("Deployment/web", spec("replicas: 2")).bad_request("leaves no room");
    scene.update("ReplicaSet/web-aaa", spec("replicas: 1")).passes().without_lookups();
}
