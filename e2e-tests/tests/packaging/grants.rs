//! What the chart lets the policy, its server and the audit scanner read.

use anyhow::Result;
use serde_json::{Value, json};

use crate::helm::{EVERY_VALUE, render_valid};
use crate::support::{assert_lists, items};

const CUSTOM_WORKLOAD: &str =
    "customWorkloads: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, resource: rollouts}]\n";

#[test]
fn the_role_writes_nothing() -> Result<()> {
    let chart = render_valid(EVERY_VALUE)?;
    for rule in chart.all("ClusterRole").flat_map(|role| items(&role["rules"])) {
        let allowed = match rule["resources"] == json!(["subjectaccessreviews"]) {
            true => json!(["create"]),
            false => json!(["get", "list", "watch"]),
        };
        let mut verbs = items(&rule["verbs"]).iter();
        assert!(verbs.all(|verb| items(&allowed).contains(verb)), "{rule}");
    }
    Ok(())
}

#[test]
fn a_custom_workload_is_granted_readable_and_judged() -> Result<()> {
    let chart = render_valid(CUSTOM_WORKLOAD)?;
    for policy in chart.policies().filter(|policy| policy["spec"]["mutating"] != true) {
        let grants = &policy["spec"]["contextAwareResources"];
        assert_lists(grants, "{apiVersion: argoproj.io/v1alpha1, kind: Rollout}");
    }
    for (role, verbs) in chart.all("ClusterRole").zip(["[get]", "[get, list]"]) {
        assert_lists(&role["rules"], &format!("{{apiGroups: [argoproj.io], resources: [rollouts], verbs: {verbs}}}"));
    }
    assert_eq!(chart.all("ClusterRoleBinding").last().unwrap()["subjects"][0]["name"], "audit-scanner");
    for rule in
        ["resources: [rollouts], operations: [CREATE, UPDATE]", "resources: [rollouts/scale], operations: [UPDATE]"]
    {
        let rule = format!("{{apiGroups: [argoproj.io], apiVersions: [v1alpha1], {rule}}}");
        assert_lists(&chart.policy("manifests")["rules"], &rule);
    }
    Ok(())
}

#[test]
fn kruise_budgets_are_granted_only_when_enabled_however_that_is_written() -> Result<()> {
    for (enabled, grants) in [("true", 2), ("'true'", 2), ("false", 0), ("'false'", 0), ("null", 0)] {
        let values = format!("settings: {{podUnavailableBudgets: {{enabled: {enabled}}}}}");
        let chart = render_valid(&values)?;
        let granted = items(&chart.policy("pods")["contextAwareResources"]).iter();
        let granted = granted.filter(|grant| grant["kind"] == "PodUnavailableBudget");
        assert_eq!(granted.count(), grants, "{enabled}");
    }
    Ok(())
}

#[test]
fn kruises_budgets_bring_the_right_to_read_the_workloads_that_size_them() -> Result<()> {
    let chart = render_valid("settings: {podUnavailableBudgets: {enabled: true}}")?;
    let rules = Value::from_iter(chart.all("ClusterRole").flat_map(|role| items(&role["rules"])).cloned());
    for (group, version, kind) in [
        ("apps.kruise.io", "v1beta1", "DaemonSet"),
        ("apps.kruise.io", "v1alpha1", "CloneSet"),
        ("argoproj.io", "v1alpha1", "Rollout"),
    ] {
        assert_lists(
            &chart.policy("pods")["contextAwareResources"],
            &format!("{{apiVersion: {group}/{version}, kind: {kind}}}"),
        );
        assert_lists(&rules, &format!("{{apiGroups: [{group}], resources: [{}s], verbs: [get]}}", kind.to_lowercase()));
    }
    Ok(())
}
