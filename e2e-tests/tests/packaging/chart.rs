//! What the chart's values do, and that the module takes the settings they render.

use std::fs;
use std::sync::Arc;

use anyhow::Result;
use disruption_guard_e2e::control_plane::objects;
use kubectl_guard::{AdmissionRequest, Policy, Response, Snapshot};
use serde_json::{Value, json};

use crate::helm::{EVERY_VALUE, Rendered, render_valid};
use crate::support::{MODULE, assert_lists, in_repository, yaml};

const STRATEGY_RESOURCE: &str = "strategyResources: \
    [{apiVersion: example.org/v1, kind: Agent, resource: agents, strategyPath: spec.rollout}]\n";

const TIMETABLE: &str = "disruption-guard/timetable";

/// The `turns.server` that names the pods of the chart's PolicyServer.
fn get_server(chart: &Rendered) -> serde_json::Value {
    let server = chart.only("PolicyServer");
    let selector = json!({"matchLabels": {"kubewarden/policy-server": server["metadata"]["name"]}});
    json!({"namespace": "kubewarden", "selector": selector, "timetable": server["spec"]["annotations"][TIMETABLE]})
}

#[test]
fn the_timetable_changes_with_the_delay_and_the_module_and_nothing_else() -> Result<()> {
    let get_timetable = |values| anyhow::Ok(get_server(&render_valid(values)?)["timetable"].take());
    assert_ne!(get_timetable("settings: {turns: {propagationDelay: 200ms}}")?, get_timetable("")?);
    assert_ne!(get_timetable("module: {tag: v9.9.9}")?, get_timetable("")?);
    assert_eq!(get_timetable("settings: {turns: {maxWait: 8s}, warnOnly: true}")?, get_timetable("")?);
    Ok(())
}

#[test]
fn the_defaults_fail_closed_for_pods_only_and_turn_the_probe_off() -> Result<()> {
    for values in ["", "settings: null", "settings: {probeAccess: null}"] {
        let chart = render_valid(values)?;
        assert_eq!(
            chart.settings(),
            &json!({"probeAccess": false, "turns": {"maxWait": "10s", "server": get_server(&chart)}}),
            "{values}"
        );
        assert_eq!(chart.policy("pods")["failurePolicy"], "Fail");
        assert_eq!(chart.policies().filter(|policy| policy["spec"]["failurePolicy"] == "Ignore").count(), 5);
        assert_eq!(chart.policies().count(), 6);
    }
    Ok(())
}

#[test]
fn one_policy_mutates_and_it_gets_only_the_settings_that_it_needs() -> Result<()> {
    let chart = render_valid("settings: {maintenanceTaints: [example.org/reboot], nodeBudgets: [{name: a}]}")?;
    let mutating: Vec<_> = chart.policies().filter(|policy| policy["spec"]["mutating"] == true).collect();
    assert_eq!(mutating.len(), 1);
    assert_eq!(mutating[0]["spec"]["failurePolicy"], "Ignore");
    assert_eq!(
        mutating[0]["spec"]["settings"],
        json!({"phase": "mutating", "maintenanceTaints": ["example.org/reboot"]})
    );
    assert!(render_valid("records: {enabled: false}")?.policies().all(|policy| policy["spec"]["mutating"] == false));
    let refusal = Rendered::with("settings: {phase: mutating}").map(drop).expect_err("every check would be off");
    assert!(refusal.to_string().contains("settings.phase"), "{refusal}");
    Ok(())
}

#[test]
fn evictions_fail_open_only_where_no_other_kind_of_budget_can_apply() -> Result<()> {
    for (settings, policies) in [
        ("podBudgets: [{name: a, namespaces: [db-*], selector: {}, minAvailable: 1}]", 1),
        ("podBudgets: [{name: a, namespaces: ['*'], selector: {}, minAvailable: 1}]", 0),
        ("podBudgets: [{name: a, selector: {}, minAvailable: 1}]", 0),
        ("nodeBudgets: [{name: a}]", 0),
        ("podDisruptionBudgets: {warmUp: 0s}", 1),
        ("podDisruptionBudgets: {warmUp: 30s}", 0),
        ("podDisruptionBudgets: {warmUp: minReadySeconds}", 0),
        ("podUnavailableBudgets: {enabled: true}", 0),
    ] {
        let chart = render_valid(&format!("settings: {{{settings}}}"))?;
        let for_evictions = |policy: &&Value| policy["metadata"]["name"].as_str().unwrap().ends_with("-evictions");
        assert_eq!(chart.policies().filter(for_evictions).count(), policies, "{settings}");
    }
    Ok(())
}

#[test]
fn no_policy_waits_for_longer_than_its_timeouts_allow() -> Result<()> {
    for (values, policy, expected) in [
        ("", "evictions", json!([null, 6, "4s"])),
        ("timeoutEvalSeconds: 10", "pods", json!([10, 15, "8s"])),
        ("settings: {turns: {maxWait: 9s}}", "evictions", json!([null, 12, "9s"])),
    ] {
        let chart = Rendered::with(values)?;
        let spec = chart.policy(policy);
        assert_eq!(
            json!([spec["timeoutEvalSeconds"], spec["timeoutSeconds"], spec["settings"]["turns"]["maxWait"]]),
            expected
        );
    }
    Ok(())
}

#[test]
fn warn_only_is_passed_on_and_fails_open() -> Result<()> {
    let mut expected = render_valid(EVERY_VALUE)?.settings().clone();
    expected["warnOnly"] = json!(true);
    for values in [format!("warnOnly: true\n{EVERY_VALUE}"), format!("{EVERY_VALUE}  warnOnly: true")] {
        let chart = render_valid(&values)?;
        assert_eq!(chart.settings(), &expected);
        for policy in chart.policies() {
            assert_eq!(policy["spec"]["failurePolicy"], "Ignore");
        }
    }
    Ok(())
}

/// The module's answer to a manifest in a cluster of 100 nodes.
fn judge(chart: &Rendered, manifest: &Value) -> Result<Response> {
    let nodes = (0..100).map(|n| objects::node(&format!("node-{n}")));
    let cluster = Arc::new(Snapshot::from_objects(nodes)?);
    let request = AdmissionRequest::create(manifest);
    let evaluation = MODULE.validate(&request, chart.settings(), cluster)?;
    Ok(evaluation.response)
}

#[test]
fn a_strategy_resource_joins_the_default_kinds_under_every_rule() -> Result<()> {
    let one_at_a_time = yaml("{type: RollingUpdate, rollingUpdate: {maxUnavailable: 1}}");
    let mut agent = yaml("{apiVersion: example.org/v1, kind: Agent, metadata: {namespace: a, name: b}}");
    agent["spec"]["rollout"] = one_at_a_time.clone();
    let mut daemon_set = objects::daemon_set("a", "b");
    daemon_set["spec"]["updateStrategy"] = one_at_a_time;

    let default_rule = render_valid(STRATEGY_RESOURCE)?;
    assert_lists(
        &default_rule.policy("manifests")["rules"],
        "{apiGroups: [example.org], apiVersions: [v1], resources: [agents], operations: [CREATE, UPDATE]}",
    );
    let written = "settings: {updateStrategies: [{name: fast, minParallel: 5}]}";
    let written_rule = render_valid(&format!("{STRATEGY_RESOURCE}{written}"))?;
    for manifest in [&agent, &daemon_set] {
        let response = judge(&default_rule, manifest)?;
        assert!(response.accepted && !response.warnings.is_empty(), "{response:?}");
        assert_eq!(judge(&written_rule, manifest)?.code, Some(400));
    }
    // The chart has to spell out the module's default rule, and must get it right.
    let plain = render_valid("")?;
    assert_eq!(judge(&default_rule, &daemon_set)?, judge(&plain, &daemon_set)?);

    let no_rules = format!("{STRATEGY_RESOURCE}settings: {{updateStrategies: []}}");
    assert_eq!(render_valid(&no_rules)?.settings()["updateStrategies"], json!([]));
    Ok(())
}

#[test]
fn a_null_setting_is_an_absent_one() -> Result<()> {
    let mut settings = yaml(EVERY_VALUE)["settings"].take();
    for setting in settings.as_object_mut().unwrap().values_mut() {
        setting.take();
    }
    for warn_only in [false, true] {
        let nulls = render_valid(&json!({"warnOnly": warn_only, "settings": settings}).to_string())?;
        let absent = render_valid(&json!({"warnOnly": warn_only}).to_string())?;
        for key in ["matchConditions", "contextAwareResources"] {
            assert_eq!(nulls.policy("pods")[key], absent.policy("pods")[key]);
        }
    }
    Ok(())
}

#[test]
fn settings_and_server_values_arrive_unchanged() -> Result<()> {
    let mut values = yaml(EVERY_VALUE);
    values["strategyResources"] = json!([]);
    values["settings"]["exempt"][0]["users"] = json!([r#"a"b'c\d: {{ e }} #f"#, "null", "1e3"]);
    values["settings"]["podBudgets"][1]["maxUnavailable"] = json!(1_000_000);
    let chart = render_valid(&values.to_string())?;
    values["settings"]["turns"]["server"] = get_server(&chart);
    values["settings"]["turns"]["server"]["namespace"] = values["kubewardenNamespace"].clone();
    values["policyServer"]["annotations"][TIMETABLE] = get_server(&chart)["timetable"].take();
    assert_eq!(chart.settings(), &values["settings"]);

    let server = &chart.only("PolicyServer")["spec"];
    for (key, value) in values["policyServer"].as_object().unwrap() {
        match key.as_str() {
            "workers" => assert_lists(&server["env"], "{name: KUBEWARDEN_WORKERS, value: '32'}"),
            "env" => assert_eq!(server["env"][1], value[0]),
            _ => assert_eq!(&server[key], value, "{key}"),
        }
    }
    Ok(())
}

#[test]
fn namespaces_are_selected_by_expressions_which_kubewarden_keeps() -> Result<()> {
    let expected = yaml(
        "matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [monitoring, policies]}
        - {key: guarded, operator: In, values: ['true']}
        - {key: sandbox, operator: DoesNotExist}",
    );
    let chart = render_valid(EVERY_VALUE)?;
    assert_eq!(chart.policy("pods")["namespaceSelector"], expected);
    Ok(())
}

#[test]
fn bad_values_are_refused_by_name() {
    for (values, named) in [
        ("warnonly: true", "warnonly"),
        ("warnOnly: 'false'", "warnOnly"),
        ("settings: {podBudget: []}", "podBudget"),
        ("settings: {podBudgets: [{name: a, selector: {}, minAvaliable: quorum}]}", "minAvaliable"),
        ("settings: {podBudgets: [{name: a, selector: {}, minAvailable: qourum}]}", "minAvailable"),
        ("settings: {podBudgets: [{name: a, selector: {}, minAvailable: 1, maxUnavailable: 1}]}", "podBudgets/0"),
        ("settings: {podDisruptionBudgets: {protect: [delete]}}", "protect"),
        ("settings: {overrides: {expireAfter: 4}}", "expireAfter"),
        ("settings: {allowOverride: never}", "allowOverride"),
        ("settings: {exempt: [{users: [], groups: [ops]}]}", "users"),
        ("settings: {exempt: [{user: [ann], groups: [ops]}]}", "user"),
        ("customWorkloads: [{apiVersion: a.io/v1, kind: A}]", "resource"),
        ("module: {repository: 'registry://a.example.org/b'}", "repository"),
        ("policyServer: {workers: 101}", "workers"),
        ("timeoutEvalSeconds: 16", "must not exceed timeoutSeconds"),
        ("settings: {turns: {maxWait: 11s}}", "settings.turns.maxWait"),
        (
            "settings: {updateStrategies: [{name: a, resources: [{group: a.io, kind: A}]}]}",
            "add it to strategyResources",
        ),
    ] {
        let error = Rendered::with(values).expect_err(values).to_string();
        assert!(error.contains(named), "{values}: {error}");
    }
}

#[test]
fn the_values_in_the_docs_render_to_valid_settings() -> Result<()> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(in_repository(""))?.chain(fs::read_dir(in_repository("docs"))?) {
        pages.push(entry?.path());
    }
    let mut blocks = 0;
    for page in pages.iter().filter(|page| page.extension() == Some("md".as_ref())) {
        for block in fs::read_to_string(page)?.split("```yaml\n# values").skip(1) {
            let values = format!("#{}", block.split("```").next().unwrap());
            render_valid(&values).map_err(|error| error.context(page.display().to_string()))?;
            blocks += 1;
        }
    }
    assert!(blocks > 0, "no block of values was found");
    Ok(())
}
