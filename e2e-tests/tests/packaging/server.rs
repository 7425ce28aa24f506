//! What the policy server needs in order to start.

use anyhow::Result;
use disruption_guard_e2e::control_plane::objects;
use serde_json::{Value, json};

use crate::helm::{EVERY_VALUE, Rendered};
use crate::support::{items, yaml};

#[test]
fn the_server_has_requests_that_fit_its_limits_and_a_priority() -> Result<()> {
    for (values, requests) in [
        ("", "{cpu: 250m, memory: 256Mi}"),
        ("policyServer: {limits: {cpu: 100m}}", "{memory: 256Mi}"),
        ("policyServer: {requests: {memory: 1Gi}}", "{cpu: 250m, memory: 1Gi}"),
    ] {
        let chart = Rendered::with(values)?;
        let server = &chart.only("PolicyServer")["spec"];
        assert_eq!(server["requests"], yaml(requests));
        assert_eq!(server["priorityClassName"], chart.only("PriorityClass")["metadata"]["name"]);
    }
    assert_eq!(Rendered::with(EVERY_VALUE)?.all("PriorityClass").count(), 0);
    Ok(())
}

#[test]
fn the_server_has_one_thread_for_its_connections_unless_the_values_say_otherwise() -> Result<()> {
    for (values, threads) in [("", "1"), ("policyServer: {env: [{name: TOKIO_WORKER_THREADS, value: '4'}]}", "4")] {
        let chart = Rendered::with(values)?;
        let variables = items(&chart.only("PolicyServer")["spec"]["env"]).iter();
        let found = variables.filter(|each| each["name"] == "TOKIO_WORKER_THREADS").map(|each| &each["value"]);
        assert_eq!(Vec::from_iter(found), [threads]);
    }
    Ok(())
}

#[test]
fn with_no_cluster_and_no_image_rendering_fails_and_names_the_value() {
    let error = Rendered::with("policyServer: {image: ''}").unwrap_err().to_string();
    assert!(error.contains("set policyServer.image"), "{error}");
}

#[test]
fn flow_control_covers_the_servers_account_unless_it_is_disabled() -> Result<()> {
    let chart = Rendered::with("kubewardenNamespace: policies")?;
    let (schema, account) = (&chart.only("FlowSchema")["spec"], &chart.only("ServiceAccount")["metadata"]);
    let expected = json!({"name": account["name"], "namespace": "policies"});
    assert_eq!(schema["rules"][0]["subjects"][0]["serviceAccount"], expected);
    assert_eq!(
        schema["priorityLevelConfiguration"]["name"],
        chart.only("PriorityLevelConfiguration")["metadata"]["name"]
    );
    let disabled = Rendered::with("flowControl: {enabled: false}")?;
    assert_eq!(disabled.all("FlowSchema").chain(disabled.all("PriorityLevelConfiguration")).count(), 0);
    Ok(())
}

#[test]
fn settings_too_large_for_kubewardens_config_map_are_refused() -> Result<()> {
    let render = |count: usize, version: &str| {
        let entry = |n| json!({"name": format!("app-{n}"), "selector": objects::selector(&format!("app-{n}")), "maxUnavailable": 1});
        let settings = json!({"podBudgets": (0..count).map(entry).collect::<Value>()});
        let image = format!("registry.example.org:5000/policy-server:{version}");
        Rendered::with(&json!({"settings": settings, "policyServer": {"image": image}}).to_string())
    };
    for (version, copy_count) in [("v1.37.1", 1), ("v1.39.0-rc.2", 2)] {
        let chart = render(3500 / copy_count, version)?;
        let stored: usize = chart.policies().map(|policy| policy["spec"]["settings"].to_string().len()).sum();
        assert!((800_000..1_000_000).contains(&(copy_count * stored)), "{stored}");
        assert!(render(4500 / copy_count, version).unwrap_err().to_string().contains("ConfigMap"));
    }
    Ok(())
}
