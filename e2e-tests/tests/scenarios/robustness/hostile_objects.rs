//! Objects that whoever owns a namespace can write. The simulator fails any lookup whose path or
//! selector would not survive the real host.

use crate::support::*;

const HOSTILE: [&str; 9] = ["../secrets/db", "..", "a/b", "a?watch=1", "a#b", "a%2Fb", "a,b=c", "a) or (b", "a\nb"];

#[track_caller]
fn assert_not_looked_up(answer: &Answer, text: &str) {
    // An access review is a JSON body, in which any name is harmless.
    let reads: Vec<_> = answer.lookups().into_iter().filter(|lookup| lookup.kind().is_some()).collect();
    let (lookups, escaped) = (format!("{reads:?}"), text.escape_debug().to_string());
    assert!(!lookups.contains(&escaped), "{text:?} reached the host: {lookups}");
    assert!(!answer.text().contains('\n') || answer.0.response.warnings.len() > 1, "{text:?} broke a message's line");
}

#[test]
fn a_hostile_name_in_a_request_is_refused_before_any_lookup() {
    let scene = Scene::without_room();
    for text in HOSTILE {
        scene.evict(text).bad_request("request.name: is not a valid name").without_lookups();
        scene
            .ask(&Request::evict(text, "web-0"))
            .bad_request("request.namespace: is not a valid name")
            .without_lookups();
        for field in ["name", "namespace"] {
            let pod = patched(scene.get("web-0"), json!({"metadata": {field: text}}));
            scene.ask(&Request::delete(&pod)).bad_request(&format!("{field}: is not a valid name")).without_lookups();
        }
    }
}

#[test]
fn a_hostile_owner_reference_reaches_no_lookup_and_waives_no_budget() {
    let scene = Scene::of(CLONE_SET, 3)
        .running(DEPLOYMENT, "api", 3)
        .unready(&["web-2", "api-2"])
        .with(operator_role(CLONE_SET));
    let scene = scene.pod_budget("{maxUnavailable: 1, expectedPods: 6, selector: {}}");
    for text in HOSTILE {
        for (owned, target) in
            [("web-0", "web-0"), ("web-1", "web-0"), ("api-0", "api-0"), ("ReplicaSet/api-aaa", "api-0")]
        {
            let versioned = format!("apps.kruise.io/{text}");
            for (field, value) in [("name", text), ("kind", text), ("apiVersion", text), ("apiVersion", &versioned)] {
                let mut object = scene.get(owned);
                object["metadata"]["ownerReferences"][0][field] = json!(value);
                let answer = scene.with([object]).delete_as("system:serviceaccount:shop:ci", target);
                assert_not_looked_up(answer.not_now(""), text);
            }
        }
    }
}

#[test]
fn hostile_label_values_and_node_names_reach_no_lookup() {
    for text in HOSTILE {
        let labels = json!({"metadata": {"labels": {"shard": text, "pod-template-hash": text}}});
        let scene = Scene::of(DEPLOYMENT, 3).edit("web-0", labels);
        for per in ["workload", "revision", "node", "{label: shard}"] {
            let scene = scene.pod_budget(format!("{{minAvailable: 3, per: {per}}}"));
            assert_not_looked_up(scene.delete("web-0").not_now("podBudgets entry own"), text);
            let scene = scene.edit("web-0", spec(json!({"nodeName": text}))).settings("nodeBudgets: [{name: all}]");
            assert_not_looked_up(scene.delete("web-0").not_now(""), text);
        }
    }
}

#[test]
fn hostile_selectors_and_targets_reach_no_lookup() {
    for text in HOSTILE {
        let scene = Scene::of(STATEFUL_SET, 3).unready(&["web-2"]);
        let selector =
            json!({"selector": {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web", text]}]}});
        let in_budget = scene.native_budget(patched(selector.clone(), "minAvailable: 2"));
        assert_not_looked_up(in_budget.delete("web-0").warns("is not a label value"), text);
        let in_owner = scene.edit("StatefulSet/web", spec(selector)).pod_budget("{minAvailable: 2, per: workload}");
        assert_not_looked_up(in_owner.delete("web-0").not_now(""), text);
        let target =
            json!({"minAvailable": 1, "targetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": text}});
        assert_not_looked_up(scene.apply(&budget(KRUISE_BUDGET, "web", target)).warns("not a valid name"), text);
    }
}

#[test]
fn owner_cycles_end() {
    let scene = Scene::without_room();
    let set = owned_by(&scene.get("ReplicaSet/web-aaa"));
    scene.edit("Deployment/web", set.clone()).delete("web-0").not_now("needs 2 of 3");
    let mut own_owner = scene.get("ReplicaSet/web-aaa");
    own_owner["metadata"]["ownerReferences"] = set["metadata"]["ownerReferences"].clone();
    // That leaves the Deployment with none of its pods.
    scene.with([own_owner]).delete("web-0").not_now("needs 5 of 6");
    let bare = Scene::bare_pods(2).native_budget("minAvailable: 2");
    bare.edit("web-0", owned_by(&bare.get("web-0"))).delete("web-0").not_now("needs 2");
}

#[test]
fn one_malformed_budget_blocks_its_own_pods_and_no_others() {
    let scene = Scene::of(DEPLOYMENT, 3).running(DEPLOYMENT, "api", 3);
    for (kind, damage, field) in [
        (NATIVE_BUDGET, spec("maxUnavailable: lots"), "api.spec.maxUnavailable"),
        (NATIVE_BUDGET, "status: {disruptedPods: {api-1: yesterday}}".value(), "api.status.disruptedPods"),
        (KRUISE_BUDGET, annotated("kruise.io/pub-protect-operations", "DRAIN"), "pub-protect-operations"),
        (OLD_KRUISE_BUDGET, annotated("pub.kruise.io/protect-total-replicas", "many"), "protect-total-replicas"),
    ] {
        let scene = scene.with([patched(budget(kind, "api", "maxUnavailable: 1"), damage)]);
        let scene = scene.settings(json!({"podUnavailableBudgets": {"enabled": kind != NATIVE_BUDGET}}));
        scene.delete("api-0").not_now(field);
        scene.delete("web-0").passes();
        scene.native_budget("minAvailable: 3").delete("web-0").not_now("PodDisruptionBudget shop/web");
    }
}

#[test]
fn a_budget_whose_selector_is_malformed_blocks_nobody_and_is_warned_of() {
    let broken =
        budget(NATIVE_BUDGET, "api", "{minAvailable: 9, selector: {matchExpressions: [{key: app, operator: Near}]}}");
    Scene::of(DEPLOYMENT, 3).with([broken]).delete("web-0").warns("api.spec.selector.matchExpressions[0].operator");
}

#[test]
fn the_largest_numbers_overflow_nothing() {
    let huge = Scene::of(DEPLOYMENT, 3).running(STATEFUL_SET, "a", 1).running(STATEFUL_SET, "b", 1);
    let huge =
        huge.edit_each(&["Deployment/web", "StatefulSet/a", "StatefulSet/b"], spec(json!({"replicas": i32::MAX})));
    for limit in [json!({"minAvailable": "99%"}), json!({"maxUnavailable": 1}), json!({"minAvailable": i32::MAX})] {
        huge.native_budget(patched(limit, "selector: {}")).delete("web-0").not_now("and has 5");
    }
    Scene::of(DEPLOYMENT, 3).native_budget(json!({"maxUnavailable": i32::MAX})).delete("web-0").passes();
}
