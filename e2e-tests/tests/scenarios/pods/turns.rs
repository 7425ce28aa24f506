//! What a single request sees of taking turns.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use kubectl_guard::Lookup;

use crate::support::*;

/// So long that a request which slept at all can't be mistaken for a slow one.
const SLOW_TURNS: &str = "turns: {propagationDelay: 9s, maxWait: 28s}";

#[test]
fn with_empty_settings_a_lone_request_gets_its_turn() {
    let scene = Scene::of(DEPLOYMENT, 3).native_budget("maxUnavailable: 2").default_turns();
    for answer in [scene.delete("web-0"), scene.edit("node-0", cordoned(60)).evict("web-0")] {
        assert!(answer.passes().0.elapsed >= Duration::from_millis(100), "it must wait out the propagation delay");
    }
    Scene::without_room().default_turns().update("web-0", NEW_IMAGE).not_now("needs 2 of 3");
}

#[test]
fn refusals_for_lack_of_room_and_dry_runs_never_sleep() {
    let scene = Scene::of(DEPLOYMENT, 3).native_budget("maxUnavailable: 1").settings(SLOW_TURNS);
    let mut dry_in_body = Request::evict(NAMESPACE, "web-0");
    dry_in_body.object = dry_in_body.object.map(|body| patched(body, "deleteOptions: {dryRun: [All]}"));
    let full = scene.unready(&["web-2"]);
    for answer in [
        scene.ask(&scene.deletion("web-0").dry_run()).passes(),
        scene.ask(&dry_in_body).passes(),
        full.ask(&dry_in_body).not_now("needs 2 of 3"),
        full.delete("web-0").not_now("needs 2 of 3"),
        Scene::of(DEPLOYMENT, 3).settings(SLOW_TURNS).delete("web-0").passes(),
    ] {
        assert!(answer.0.elapsed < Duration::from_secs(9));
    }
}

#[test]
fn an_unchanged_cluster_gets_the_same_host_calls() {
    let scene = Scene::of(STATEFUL_SET, 5).native_budget("maxUnavailable: 1").pod_budget("minAvailable: quorum");
    assert_eq!(scene.delete("web-0").passes().lookups(), scene.delete("web-0").lookups());
}

#[test]
fn no_list_depends_on_the_pod_its_node_or_its_revision() {
    let scene =
        Scene::of(DEPLOYMENT, 3).revision("Deployment/web", "bbb", 3..6).edit_each(&["node-0", "node-5"], cordoned(60));
    let scene = scene.settings("nodeBudgets: [{name: all, per: {label: kubernetes.io/hostname}}]");
    for per in ["workload", "revision", "node", "{label: pod-template-hash}"] {
        let scene = scene.pod_budget(format!("{{minAvailable: 0, per: {per}}}"));
        assert_eq!(scene.delete("web-0").passes().lists(), scene.delete("web-5").passes().lists());
    }
}

#[test]
fn advice_to_raise_the_default_wait_names_the_evaluation_timeout_too() {
    let scene = Scene::of(DEPLOYMENT, 40).native_budget("maxUnavailable: 1").settings("turns: null");
    let answers = (0..40).map(|index| scene.delete(&format!("web-{index}")));
    let denial =
        answers.into_iter().find(|answer| answer.text().contains("take turns")).expect("no request was denied");
    denial.not_now("and the policy's timeoutEvalSeconds to");
}

#[test]
fn a_namespaces_first_budget_counts_if_it_is_created_during_the_wait() {
    let scene = Scene::of(STATEFUL_SET, 3).pod_budget("maxUnavailable: 1").default_turns();
    for (after, budget) in [
        (scene.native_budget("maxUnavailable: 0"), "PodDisruptionBudget/web"),
        (scene.kruise_budget(KRUISE_BUDGET, "maxUnavailable: 0"), "PodUnavailableBudget/web"),
    ] {
        let (earlier, later, has_listed_pods) =
            (after.without(&[budget]).cluster(), after.cluster(), AtomicBool::new(false));
        let lookups = move |lookup: &Lookup| {
            let lists_pods = matches!(lookup, Lookup::List(query) if query.kind == "Pod");
            if has_listed_pods.fetch_or(lists_pods, Ordering::Relaxed) { &later } else { &earlier }.answer(lookup)
        };
        after.ask_through(&after.deletion("web-0"), Arc::new(lookups)).not_now("needs 3 of 3");
    }
}
