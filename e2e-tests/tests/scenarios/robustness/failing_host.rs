//! A fault at each host call in turn never turns a denial into a pass, and under
//! `onLookupError: allow` never into a silent one.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kubectl_guard::{Lookup, LookupError, Lookups, Reply};

use crate::manifests::strategies::{agent, on_nodes};
use crate::support::*;

const SECRET: &str = "hunter2";

type Fault = fn(Reply) -> Reply;

const FAULTS: [(&str, Fault); 9] = [
    ("a failure", |_| Err(LookupError::Failed("connection reset".to_owned()))),
    ("no bytes", |_| Ok(Vec::new())),
    ("null", |_| Ok(b"null".to_vec())),
    ("an empty object", |_| Ok(b"{}".to_vec())),
    ("half a reply", |reply| reply.map(|bytes| bytes[..bytes.len() / 2].to_vec())),
    ("items that are text", |reply| spoil_items(reply, |_| json!(SECRET))),
    ("empty items", |reply| spoil_items(reply, |_| json!({}))),
    ("items whose labels are text", |reply| {
        spoil_items(reply, |item| patched(item, json!({"metadata": {"labels": SECRET}})))
    }),
    ("items whose spec is text", |reply| spoil_items(reply, |item| patched(item, spec(json!(SECRET))))),
];

/// The answer to a get is one item.
fn spoil_items(reply: Reply, spoil: fn(Value) -> Value) -> Reply {
    let mut body: Value = serde_json::from_slice(&reply?).unwrap();
    match body.get_mut("items").and_then(Value::as_array_mut) {
        Some(items) => items.iter_mut().for_each(|item| *item = spoil(item.take())),
        None => body = spoil(body),
    }
    Ok(body.to_string().into_bytes())
}

/// The answer for each fault at each of the request's lookups, with a description.
fn inject_faults(scene: &Scene, request: &Request, cluster: &Arc<dyn Lookups>) -> Vec<(String, Answer)> {
    let sound = scene.ask_through(request, cluster.clone());
    assert!(!sound.text().is_empty() && !sound.lookups().is_empty(), "the case must object to begin with");
    let mut answers = Vec::new();
    for (position, lookup) in sound.lookups().into_iter().enumerate() {
        for (name, fault) in FAULTS {
            let (cluster, calls) = (cluster.clone(), AtomicUsize::new(0));
            let faulty = move |lookup: &Lookup| {
                let reply = cluster.answer(lookup);
                if calls.fetch_add(1, Ordering::Relaxed) == position { fault(reply) } else { reply }
            };
            let answer = scene.ask_through(request, Arc::new(faulty));
            let code = answer.never_says(SECRET).0.response.code;
            assert!([None, Some(429), sound.0.response.code].contains(&code), "{name} is not the request's fault");
            answers.push((format!("{name} for call {position}, {lookup:?}"), answer));
        }
    }
    answers
}

#[track_caller]
fn assert_always_denied(scene: &Scene, request: &Request) {
    assert!(!scene.ask(request).0.response.accepted, "the case must be denied to begin with");
    let answers = inject_faults(scene, request, &scene.cluster());
    let passes: Vec<_> =
        answers.iter().filter(|(_, answer)| answer.0.response.accepted).map(|(fault, _)| fault).collect();
    assert!(passes.is_empty(), "passed under {} after {passes:#?}", scene.settings);
}

#[track_caller]
fn assert_never_silent(scene: &Scene, request: &Request) {
    for scene in [scene.clone(), scene.settings("onLookupError: allow")] {
        let answers = inject_faults(&scene, request, &scene.cluster());
        let silent: Vec<_> =
            answers.iter().filter(|(_, answer)| answer.text().is_empty()).map(|(fault, _)| fault).collect();
        assert!(silent.is_empty(), "passed silently after {silent:#?}");
    }
}

#[track_caller]
fn assert_fails_safe(scene: &Scene, request: &Request) {
    assert_always_denied(scene, request);
    assert_never_silent(scene, request);
}

fn eviction(pod: &str) -> Request {
    Request::evict(NAMESPACE, pod)
}

#[test]
fn under_a_native_budget() {
    let scene = Scene::of(DEPLOYMENT, 3).native_budget("maxUnavailable: 1");
    assert_fails_safe(&scene.without(&["web-2"]), &scene.deletion("web-0"));
    assert_fails_safe(&scene.unready(&["web-2"]), &eviction("web-0"));
    assert_fails_safe(&scene.edit("web-2", image_just_changed()), &scene.change("web-0", NEW_IMAGE));
}

#[test]
fn under_a_kruise_budget_on_a_custom_workload() {
    for kind in [CLONE_SET, ROLLOUT] {
        let target = json!({"maxUnavailable": 1, "targetRef": {"apiVersion": kind.0, "kind": kind.1, "name": "web"}});
        let scene =
            Scene::of(kind, 3).kruise_budget(OLD_KRUISE_BUDGET, target).with(operator_role(kind)).without(&["web-2"]);
        assert_fails_safe(&scene, &scene.deletion("web-0"));
        assert_fails_safe(&scene, &scene.change("web-0", NEW_IMAGE).by(OPERATOR, &[]));
    }
}

#[test]
fn for_a_held_rollout() {
    for (kind, account) in [(STATEFUL_SET, "statefulset-controller"), (DAEMON_SET, "daemon-set-controller")] {
        let scene = Scene::of(kind, 3).pod_budget("maxUnavailable: 1").unready(&["web-2"]);
        let scene = scene.edit(&format!("{}/web", kind.1), spec("template: {spec: {nodeSelector: {pool: a}}}"));
        let scene = scene.edit("node-0", labelled("pool", "a"));
        assert_fails_safe(&scene, &scene.deletion("web-0").by(&system_account(account), &[]));
    }
}

#[test]
fn under_a_quorum() {
    let scene = Scene::of(STATEFUL_SET, 2).running(STATEFUL_SET, "other", 1).without(&["other-0"]).nodes(3);
    assert_fails_safe(&scene.pod_budget("{minAvailable: quorum, selector: {}}"), &eviction("web-0"));
    assert_fails_safe(&scene.pod_budget("{minAvailable: quorum, expectedPods: {nodes: {}}}"), &eviction("web-0"));
}

#[test]
fn under_one_domain_at_a_time() {
    for size in [2, 40] {
        let scene = Scene::of(DEPLOYMENT, size).edit("node-0", labelled(ZONE_LABEL, "a")).unready(&["web-1"]);
        let scene = scene.pod_budget(json!({"maxUnavailable": 2, "oneDomainAtATime": ZONE_LABEL}));
        assert_fails_safe(&scene, &eviction("web-0"));
    }
}

#[test]
fn under_a_node_budget() {
    let scene = Scene::of(DEPLOYMENT, 3).edit_each(&["node-0", "node-1"], cordoned(60));
    let scene = scene.settings("nodeBudgets: [{name: all, maxUnavailable: 1}]");
    assert_fails_safe(&scene, &eviction("web-1"));
    let cordon = Request::cordon(&scene.get("node-2"));
    assert_never_silent(&scene, &cordon);
    assert_fails_safe(&scene.settings("nodeBudgets: [{name: all, refuseCordon: true}]"), &cordon);
}

#[test]
fn under_an_update_strategy_rule() {
    assert_fails_safe(&on_nodes(11, "minParallel: 10%"), &Request::create(&agent("{}")));
}

#[test]
fn in_the_budget_checks() {
    for kind in [DEPLOYMENT, CLONE_SET] {
        let scene = Scene::of(kind, 3).native_budget("minAvailable: 3").settings("budgetChecks: deny");
        assert_fails_safe(&scene, &Request::create(&scene.get("PodDisruptionBudget/web")));
        assert_fails_safe(&scene, &Request::create(&workload(kind, "web", 3)));
    }
}

#[test]
fn where_only_an_owner_shows_the_lack_of_room() {
    let scaled_up =
        Scene::of(STATEFUL_SET, 3).native_budget("maxUnavailable: 1").edit("StatefulSet/web", spec("replicas: 4"));
    let scaled_up = scaled_up.edit("PodDisruptionBudget/web", "status: {expectedPods: 3}");
    let deleted = Scene::of(DEPLOYMENT, 2).running(STATEFUL_SET, "old", 3).edit("StatefulSet/old", TERMINATING);
    let templated = Scene::of(STATEFUL_SET, 3).native_budget("maxUnavailable: 0").edit("web-0", OVERRIDDEN);
    let templated = templated.edit("StatefulSet/web", spec(json!({"template": OVERRIDDEN.value()})));
    for scene in [scaled_up, deleted.native_budget("{minAvailable: 2, selector: {}}"), templated] {
        assert_fails_safe(&scene, &scene.deletion("web-0"));
    }
}

#[test]
fn for_software_whose_permissions_are_reviewed() {
    let scene = Scene::without_room().with(role("everything", "*", "*", "*"));
    let recovering =
        scene.edit("node-0", cordoned(60)).edit("web-2", json!({"metadata": {"creationTimestamp": ago(5)}}));
    for scene in [scene, recovering] {
        assert_fails_safe(&scene, &scene.deletion("web-0").by(OPERATOR, &[]));
    }
}

/// Every kind of budget covers `web-0`. The unit budget lets it go as the rest of a broken unit, which
/// takes lookups of its own, and the others have no room. `is_enforcing` has a bit for each.
fn create_mixed_scene(is_enforcing: u8) -> Scene {
    let [native, kruise, entry, nodes, unit] =
        [0, 1, 2, 3, 4].map(|bit| if is_enforcing >> bit & 1 == 1 { "deny" } else { "warn" });
    let scene =
        Scene::of(STATEFUL_SET, 4).unready(&["web-1"]).edit("node-0", cordoned(60)).edit("node-3", cordoned(90));
    let scene = scene
        .edit_each(&["web-0", "web-1"], labelled("team", "a"))
        .edit_each(&["web-2", "web-3"], labelled("team", "b"));
    let scene = scene.native_budget("maxUnavailable: 1").kruise_budget(KRUISE_BUDGET, "maxUnavailable: 1");
    let scene = scene.edit("web-1", json!({"metadata": {"creationTimestamp": ago(5)}}));
    let restarts = "containers: [{name: app, resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]}]";
    scene.edit("web-0", spec(restarts)).settings(json!({
        "podDisruptionBudgets": {"action": native},
        "podUnavailableBudgets": {"action": kruise},
        "podBudgets": [
            {"name": "units", "selector": {}, "unit": {"label": "team"}, "maxUnavailable": 1, "action": unit},
            {"name": "pods", "selector": {}, "maxUnavailable": 1, "action": entry},
        ],
        "nodeBudgets": [{"name": "nodes", "maxUnavailable": 1, "action": nodes}],
    }))
}

#[test]
fn under_every_mix_of_warning_and_enforcing_pod_budgets() {
    for is_enforcing in 0..32 {
        let scene = create_mixed_scene(is_enforcing);
        let resize = scene.change("web-0", spec("containers: [{name: app, resources: {requests: {memory: 2Gi}}}]"));
        // Node budgets don't apply to edits.
        for (request, denying_budgets) in [
            (scene.deletion("web-0"), 0b1111),
            (scene.deletion("web-0").by(OPERATOR, &[]), 0b1111),
            (eviction("web-0"), 0b1111),
            (scene.change("web-0", NEW_IMAGE), 0b111),
            (resize.on_subresource("resize"), 0b111),
        ] {
            if is_enforcing & denying_budgets != 0 {
                assert_always_denied(&scene, &request);
            }
        }
    }
}

#[test]
fn under_every_mix_of_warning_and_enforcing_node_and_manifest_rules() {
    for [first, second] in [["warn", "deny"], ["deny", "warn"], ["deny", "deny"]] {
        let pool = |name, action| json!({"name": name, "maxUnavailable": 1, "refuseCordon": true, "action": action});
        let scene = Scene::of(DEPLOYMENT, 3).edit("node-0", cordoned(60));
        let scene = scene.settings(json!({"nodeBudgets": [pool("a", first), pool("b", second)]}));
        assert_always_denied(&scene, &Request::cordon(&scene.get("node-2")));

        let scene = Scene::empty().nodes(11).native_budget("maxUnavailable: 1");
        let strategies = json!([{"name": "pace", "minParallel": "10%", "action": first}]);
        let scene = scene.settings(json!({"updateStrategies": strategies, "budgetChecks": second}));
        assert_always_denied(&scene, &Request::create(&workload(DAEMON_SET, "web", 0)));
    }
    let scene = Scene::of(STATEFUL_SET, 3).native_budget("minAvailable: 2").settings("budgetChecks: deny");
    let smaller = patched(workload(STATEFUL_SET, "web", 2), "metadata: {generation: 2}");
    assert_fails_safe(&scene, &Request::update(&scene.get("StatefulSet/web"), &smaller));
}

#[test]
fn while_waiting_for_a_turn_behind_a_stalled_watch() {
    let before =
        Scene::of(STATEFUL_SET, 3).native_budget("maxUnavailable: 1").pod_budget("{maxUnavailable: 1, action: warn}");
    let (cache, live) = (before.cluster(), before.without(&["web-1", "web-2"]).cluster());
    let stalled: Arc<dyn Lookups> =
        Arc::new(move |lookup: &Lookup| if matches!(lookup, Lookup::List(_)) { &cache } else { &live }.answer(lookup));
    let scene = before.settings("turns: {propagationDelay: 8ms, maxWait: 632ms}");
    let answers = inject_faults(&scene, &scene.deletion("web-0"), &stalled);
    assert!(answers.iter().any(|(_, answer)| answer.text().contains("cache is behind")));
    for (fault, answer) in answers {
        assert!(!answer.0.response.accepted, "passed after {fault}");
    }
}

#[test]
fn a_cache_that_holds_no_pods_opens_no_budget() {
    let (scene, cold) = (Scene::without_room(), Scene::empty().cluster());
    let warm = scene.cluster();
    let lookups = move |lookup: &Lookup| match lookup {
        Lookup::List(query) if query.kind == "Pod" => cold.answer(lookup),
        _ => warm.answer(lookup),
    };
    scene.ask_through(&scene.deletion("web-0"), Arc::new(lookups)).not_now("needs 2 of 3");
}
