//! A malformed request gets a message that names the field, never a trap, and never an echo.

use crate::manifests::strategies::agent;
use crate::settings::assert_invalid;
use crate::support::*;
use kubectl_guard::Policy;

const SECRET: &str = "hunter2";

fn scene() -> Scene {
    let secret_env = json!({"containers": [{"name": "app", "env": [{"name": "PASSWORD", "value": SECRET}]}]});
    let scene = Scene::without_room().edit("web-0", spec(secret_env));
    scene.settings("{budgetChecks: deny, nodeBudgets: [{name: all}], updateStrategies: [{name: pace, minParallel: 2}]}")
}

fn ask_bytes(scene: &Scene, payload: &[u8]) -> Answer {
    Answer(MODULE.validate_bytes(payload, scene.cluster()).unwrap())
}

fn ask_json(scene: &Scene, request: &Value) -> Answer {
    ask_bytes(scene, json!({"request": request, "settings": scene.settings}).to_string().as_bytes())
}

#[test]
fn a_payload_that_is_no_request_is_refused() {
    let nested = format!(r#"{{"request": {{"kind": {}"#, "[".repeat(100_000));
    for (payload, message) in [
        (&b""[..], "payload: is not valid JSON"),
        (b"hunter2", "payload: is not valid JSON"),
        (b"\xff\xfe", "payload: is not UTF-8"),
        (b"\"hunter2\"", "payload: must be an object"),
        (b"{}", "request: is missing"),
        (b"{\"request\": null}", "request: must be an object"),
        (b"{\"request\": {\"oldObject\": {\"hunter2\": 1", "payload: is not valid JSON"),
        (nested.as_bytes(), "request.kind"),
    ] {
        ask_bytes(&scene(), payload).bad_request(message).never_says(SECRET).without_lookups();
    }
}

#[test]
fn a_malformed_field_is_named() {
    let scene = scene();
    let (delete, evict) = (scene.deletion("web-0"), Request::evict(NAMESPACE, "web-0"));
    let (update, cordon) = (scene.change("web-0", NEW_IMAGE), Request::cordon(&scene.get("node-0")));
    let (daemon_set, budget) = (Request::create(&agent("{}")), Request::create(&scene.get("PodDisruptionBudget/web")));
    let deployment = Request::create(&workload(DEPLOYMENT, "web", 3));
    for (request, damage, message) in [
        (&delete, "operation: null", "request.operation: is missing"),
        (&delete, "operation: hunter2", "request.operation: must be one of"),
        (&delete, "kind: hunter2", "request.kind: must be an object"),
        (&delete, "namespace: null", "request.namespace: is missing"),
        (&delete, "userInfo: {groups: hunter2}", "request.userInfo.groups: must be a list"),
        (&delete, "oldObject: null", "request.oldObject: is missing"),
        (&delete, "oldObject: hunter2", "request.oldObject: must be an object"),
        (&delete, "oldObject: {spec: null}", "request.oldObject.spec: is missing"),
        (&delete, "oldObject: {metadata: {name: null}}", "request.oldObject.metadata.name: is missing"),
        (
            &delete,
            "oldObject: {metadata: {labels: {app: [hunter2]}}}",
            "request.oldObject.metadata.labels.app: must be a string",
        ),
        (&delete, "oldObject: {metadata: {deletionTimestamp: hunter2}}", "deletionTimestamp: must be a UTC timestamp"),
        (&delete, "oldObject: {status: {conditions: hunter2}}", "request.oldObject.status.conditions: must be a list"),
        (&evict, "object: null", "request.object: is missing"),
        (&evict, "object: {deleteOptions: {dryRun: hunter2}}", "request.object.deleteOptions.dryRun: must be a list"),
        (
            &update,
            "object: {spec: {activeDeadlineSeconds: hunter2}}",
            "request.object.spec.activeDeadlineSeconds: must be a whole number",
        ),
        (
            &update,
            "object: {spec: {containers: [{name: app, image: 'nginx:1.27', resources: {limits: {cpu: hunter2}}}]}}",
            "request.object.spec.containers[].resources.limits.cpu",
        ),
        (&cordon, "object: {spec: {unschedulable: hunter2}}", "request.object.spec.unschedulable: must be a boolean"),
        (
            &daemon_set,
            "object: {spec: {updateStrategy: {type: hunter2}}}",
            "request.object.spec.updateStrategy.type: must be RollingUpdate or OnDelete",
        ),
        (
            &daemon_set,
            "object: {spec: {updateStrategy: {rollingUpdate: {maxSurge: hunter2}}}}",
            "rollingUpdate.maxSurge: must be a whole number",
        ),
        (
            &daemon_set,
            "object: {spec: {template: {spec: {tolerations: hunter2}}}}",
            "spec.template.spec.tolerations: must be a list",
        ),
        (
            &budget,
            "object: {spec: {maxUnavailable: hunter2}}",
            "request.object.spec.maxUnavailable: must be a whole number",
        ),
        (&deployment, "object: {spec: {replicas: -1}}", "request.object.spec.replicas: must be a whole number"),
    ] {
        ask_json(&scene, &patched(json!(request), damage)).bad_request(message).never_says(SECRET);
    }
}

/// The document with each of its values in turn replaced by each of several wrong ones.
fn mutations(document: &Value) -> Vec<Value> {
    let wrong =
        [json!(null), json!(-1), json!(1e99), json!([{"key": SECRET}]), json!([]), json!({"key": SECRET}), json!("")];
    let nested: Vec<Value> = match document {
        Value::Object(fields) => fields.keys().flat_map(|key| mutations_at(document, key.as_str())).collect(),
        Value::Array(items) => (0..items.len()).flat_map(|index| mutations_at(document, index)).collect(),
        _ => Vec::new(),
    };
    wrong.into_iter().chain(nested).collect()
}

fn mutations_at(document: &Value, index: impl serde_json::value::Index + Copy) -> Vec<Value> {
    let replace = |mutation| {
        let mut mutated = document.clone();
        mutated[index] = mutation;
        mutated
    };
    mutations(&document[index]).into_iter().map(replace).collect()
}

#[test]
fn no_wrong_value_anywhere_in_a_request_traps_or_is_echoed() {
    let scene = scene();
    let cluster = scene.cluster();
    for request in [
        scene.change("web-0", NEW_IMAGE),
        Request::evict(NAMESPACE, "web-0"),
        Request::cordon(&scene.get("node-0")),
        Request::create(&agent("updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}")),
        scene.change("PodDisruptionBudget/web", spec("maxUnavailable: 0")),
    ] {
        for mutated in mutations(&json!(request)) {
            let answer = Answer(MODULE.validate(&mutated, &scene.settings, cluster.clone()).unwrap());
            let code = answer.never_says(SECRET).never_says("not valid JSON").0.response.code;
            assert!([None, Some(400), Some(429)].contains(&code), "{mutated}");
        }
    }
}

#[test]
fn no_wrong_value_anywhere_in_the_settings_traps_or_is_echoed() {
    for mutated in mutations(&include_str!("../every-setting.yaml").value()) {
        if !MODULE.validate_settings(&mutated).unwrap().valid {
            let message = assert_invalid(&mutated, "settings");
            assert!(!message.contains(SECRET) && !message.contains("not valid JSON"), "{message}");
        }
    }
}

#[test]
fn requests_that_no_rule_is_about_pass() {
    let scene = scene();
    let config_map = patched(object(("v1", "ConfigMap"), "web"), "data: {spec: text}");
    for request in [Request::create(&config_map), Request::delete(&config_map), scene.deletion("Deployment/web")] {
        scene.ask(&request).passes().without_lookups();
    }
    ask_json(&scene, &patched(json!(scene.deletion("web-0")), "{operation: CONNECT, subResource: exec}")).passes();
}
