//! Which requests disrupt a pod, and what a refusal says.

use crate::support::*;

const SIDECAR: &str =
    "spec: {initContainers: [{name: setup, image: 'a:1'}, {name: proxy, image: 'a:1', restartPolicy: Always}]}";
const RESTART_FOR_MEMORY: &str =
    "spec: {containers: [{name: app, resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]}]}";

#[test]
fn a_refusal_gives_the_budget_the_count_who_is_down_and_the_way_out() {
    assert_eq!(
        Scene::without_room().delete("web-0").not_now("").text(),
        "PodDisruptionBudget shop/web does not allow deleting pod web-0 now: it needs 2 of 3 pods available and has 2, \
         so 1 would be left. Down: web-2 (not ready). Retry when more are available, \
         or override: kubectl annotate pod -n shop web-0 disruption-guard/override=\"<reason>\""
    );
}

#[test]
fn a_refusal_names_a_few_pods_and_counts_the_rest() {
    let scene = Scene::of(DEPLOYMENT, 9).native_budget("maxUnavailable: 1");
    let scene = scene.unready(&["web-1", "web-2", "web-3", "web-4", "web-5"]);
    scene.delete("web-0").not_now("Down: web-1 (not ready), web-2 (not ready), web-3 (not ready) and 2 more.");
}

#[test]
fn a_budget_that_is_closed_for_good_does_not_advise_waiting() {
    let scene = Scene::of(DEPLOYMENT, 3).native_budget("minAvailable: 3");
    scene.delete("web-0").not_now("no room even at full health").never_says("Retry");
    scene.unready(&["web-2"]).delete("web-0").not_now("no room even at full health").never_says("Retry");
}

#[test]
fn every_disruption_passes_while_there_is_room() {
    let scene = Scene::of(DEPLOYMENT, 3).native_budget("maxUnavailable: 1");
    scene.delete("web-0").passes();
    scene.evict("web-0").passes();
    scene.update("web-0", NEW_IMAGE).passes();
}

#[test]
fn deletecollection_is_judged_although_it_names_no_pod() {
    let scene = Scene::without_room();
    for name in [None, Some(String::new())] {
        scene.ask(&Request { name, ..scene.deletion("web-0") }).not_now("deleting pod web-0");
    }
}

#[test]
fn both_versions_of_eviction_are_judged() {
    for version in ["v1", "v1beta1"] {
        let mut request = Request::evict(NAMESPACE, "web-0");
        request.kind.version = version.to_owned();
        request.object = request.object.map(|body| patched(body, format!("apiVersion: policy/{version}")));
        Scene::without_room().ask(&request).not_now("evicting pod web-0");
    }
}

#[test]
fn edits_that_restart_or_end_a_container_are_updates() {
    let scene = Scene::without_room().edit("web-0", SIDECAR);
    for edit in [
        NEW_IMAGE,
        "spec: {initContainers: [{name: proxy, image: 'a:2'}]}",
        "spec: {activeDeadlineSeconds: 30}",
        "metadata: {labels: {unavailable-pod.kruise.io/hot-upgrade: 'true'}}",
    ] {
        scene.update("web-0", edit).not_now("updating pod web-0");
    }
    let with_deadline = scene.edit("web-0", "spec: {activeDeadlineSeconds: 600}");
    with_deadline.update("web-0", "spec: {activeDeadlineSeconds: 30}").not_now("updating pod web-0");
    with_deadline.update("web-0", labelled("team", "a")).passes().without_lookups();
}

#[test]
fn every_other_edit_is_free() {
    let scene = Scene::without_room().edit("web-0", SIDECAR);
    for (subresource, edit) in [
        ("", "metadata: {annotations: {note: hello}, finalizers: [example.com/hold]}"),
        ("", "metadata: {labels: {app: null}}"),
        ("", "spec: {initContainers: [{name: setup, image: 'a:2'}]}"),
        ("", "spec: {tolerations: [{operator: Exists}]}"),
        ("ephemeralcontainers", "spec: {ephemeralContainers: [{name: debug, image: busybox}]}"),
        ("status", UNREADY),
        ("status", "status: {conditions: [{type: DisruptionTarget, status: 'True'}]}"),
    ] {
        scene.ask(&scene.change("web-0", edit).on_subresource(subresource)).passes().without_lookups();
    }
    scene.ask(&Request::create(&scene.get("web-0"))).passes().without_lookups();
}

#[test]
fn an_operators_failover_relabel_passes() {
    let scene = Scene::of(STATEFUL_SET, 2).edit("web-0", labelled("role", "primary"));
    let scene = scene.native_budget("{minAvailable: 1, selector: {matchLabels: {role: primary}}}");
    scene.delete("web-0").not_now("needs 1 of 1");
    scene.ask(&scene.change("web-0", labelled("role", "replica")).by(OPERATOR, &[])).passes().without_lookups();
}

#[test]
fn a_resize_is_an_update_only_if_it_restarts_a_container() {
    let scene = Scene::without_room().edit("web-0", RESTART_FOR_MEMORY);
    scene.resize("web-0", "memory: 2Gi").not_now("updating pod web-0");
    scene.resize("web-0", "memory: null").not_now("updating pod web-0");
    scene.resize("web-0", "cpu: '2'").passes().without_lookups();
}

#[test]
fn the_same_quantity_in_another_spelling_is_no_resize() {
    let scene = Scene::without_room().edit("web-0", RESTART_FOR_MEMORY);
    let scene = scene.settings("podDisruptionBudgets: {protect: [UPDATE, RESIZE]}");
    for same in ["memory: '1073741824'", "memory: 1024Mi", "memory: '1.073741824e9'", "cpu: 1000m", "cpu: '1.0'"] {
        scene.resize("web-0", same).passes().without_lookups();
    }
    scene.resize("web-0", "memory: 1G").not_now("updating pod web-0");
    scene.resize("web-0", "cpu: 1001m").not_now("resizing pod web-0");
}

#[test]
fn protect_chooses_the_operations() {
    let scene = Scene::without_room().settings("podDisruptionBudgets: {protect: [UPDATE]}");
    scene.update("web-0", NEW_IMAGE).not_now("updating");
    scene.delete("web-0").passes().without_lookups();
    scene.evict("web-0").passes().without_lookups();
    scene.settings("podDisruptionBudgets: {protect: []}").update("web-0", NEW_IMAGE).passes().without_lookups();
}

#[test]
fn selectors_have_their_full_meaning() {
    let scene = Scene::of(DEPLOYMENT, 3);
    for (selector, selects) in [
        ("{}", true),
        ("null", false),
        ("{matchLabels: {app: api}}", false),
        ("{matchExpressions: [{key: app, operator: In, values: [api, web]}]}", true),
        ("{matchExpressions: [{key: app, operator: NotIn, values: [api, web]}]}", false),
        ("{matchExpressions: [{key: tier, operator: NotIn, values: [db]}]}", true),
        ("{matchExpressions: [{key: app, operator: Exists}]}", true),
        ("{matchExpressions: [{key: app, operator: DoesNotExist}]}", false),
        ("{matchLabels: {app: web}, matchExpressions: [{key: tier, operator: Exists}]}", false),
        ("{matchLabels: {app: web}, matchExpressions: [{key: tier, operator: DoesNotExist}]}", true),
        ("{matchLabels: {tier: ''}}", false),
    ] {
        let answer = scene.native_budget(format!("{{minAvailable: 3, selector: {selector}}}")).delete("web-0");
        _ = if selects { answer.not_now("needs 3 of 3 pods available and has 3") } else { answer.passes() };
    }
}

#[test]
fn budgets_and_pods_in_other_namespaces_do_not_count() {
    let elsewhere = |object| patched(object, "metadata: {namespace: other}");
    Scene::of(DEPLOYMENT, 3)
        .with([elsewhere(budget(NATIVE_BUDGET, "web", "minAvailable: 3"))])
        .delete("web-0")
        .passes();
    Scene::without_room().with([elsewhere(pod("web", "web-9", "node-0"))]).delete("web-0").not_now("has 2");
}

#[test]
fn every_budget_over_a_pod_must_agree() {
    let scene = Scene::of(DEPLOYMENT, 4).unready(&["web-3"]);
    let with_limits = |native: u32, kruise: u32, own: u32| {
        let limit = |count| json!({"maxUnavailable": count});
        scene.native_budget(limit(native)).kruise_budget(KRUISE_BUDGET, limit(kruise)).pod_budget(limit(own))
    };
    with_limits(2, 2, 2).delete("web-0").passes();
    with_limits(1, 2, 2).delete("web-0").not_now("PodDisruptionBudget shop/web");
    with_limits(2, 1, 2).delete("web-0").not_now("PodUnavailableBudget shop/web");
    with_limits(2, 2, 1).delete("web-0").not_now("podBudgets entry own");
}
