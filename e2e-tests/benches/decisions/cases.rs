//! What is timed: a module, its settings, and a request with the verdict that it must get.

use anyhow::{Context, Result};
use disruption_guard_e2e::control_plane::objects::ZONE_LABEL;
use kubectl_guard::AdmissionRequest;
use serde_json::{Value, json};

use crate::SIZES;
use crate::world::{Group, UNIT_LABEL, World};
use disruption_guard_e2e::realistic::{self as objects, NAMESPACE};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    Guard,
    AcceptAtOnce,
    Plain,
}

/// A module with its settings, under the id that a server knows it by.
pub struct Policy {
    pub id: &'static str,
    pub program: Program,
    pub settings: Value,
}

pub struct Case {
    pub title: &'static str,
    pub policy: &'static str,
    pub request: AdmissionRequest,
    pub review: Value,
    pub allowed: bool,
    /// It sleeps, so the clock says nothing about its cost.
    pub waits: bool,
}

pub fn many_budgets(count: usize) -> Value {
    let budget = |number| json!({"name": format!("budget-{number}"), "namespaces": [format!("team-{number}")], "selector": {"matchLabels": {"app": format!("app-{number}")}}, "maxUnavailable": 1});
    json!({"podBudgets": (0..count).map(budget).collect::<Value>(), "exempt": [{"users": ["break-glass"]}], "probeAccess": false})
}

pub fn policies() -> Vec<Policy> {
    // The chart's setting, and one look without waiting: the decision that the plain policy makes.
    let guard = |id, mut settings: Value| {
        settings["probeAccess"] = json!(false);
        settings["turns"] = settings.get("turns").cloned().unwrap_or_else(|| json!({"propagationDelay": "0s"}));
        Policy { id, program: Program::Guard, settings }
    };
    let no_native = json!({"protect": []});
    let own = |more: Value| {
        let entry = |size| {
            let mut entry = more.clone();
            entry["name"] = json!(format!("web-{size}"));
            entry["selector"] = json!({"matchLabels": {"app": format!("web-{size}")}});
            entry["maxUnavailable"] = more.get("maxUnavailable").cloned().unwrap_or(json!(1));
            entry
        };
        json!({"podDisruptionBudgets": no_native, "podBudgets": SIZES.map(entry)})
    };
    vec![
        Policy { id: "accept", program: Program::AcceptAtOnce, settings: json!({}) },
        Policy { id: "accept-many", program: Program::AcceptAtOnce, settings: many_budgets(200) },
        Policy { id: "plain", program: Program::Plain, settings: json!({}) },
        guard("native", json!({"budgetChecks": "deny"})),
        guard("many", many_budgets(200)),
        guard("turns", json!({"turns": {"maxWait": "10s"}})),
        guard("kruise", json!({"podDisruptionBudgets": no_native, "podUnavailableBudgets": {"enabled": true}})),
        guard("own", own(json!({}))),
        guard("zones", own(json!({"oneDomainAtATime": ZONE_LABEL}))),
        guard("share", own(json!({"oneDomainAtATime": ZONE_LABEL, "maxUnavailable": "50%", "percentOf": "domain"}))),
        guard("warm", own(json!({"warmUp": "30s"}))),
        guard("units", own(json!({"unit": {"label": UNIT_LABEL}}))),
        guard("required", json!({"budgetChecks": "deny", "requireBudget": true})),
        guard(
            "nodes",
            json!({"podDisruptionBudgets": no_native, "nodeBudgets": [{"name": "workers", "per": {"label": "pool"}, "maxUnavailable": 2}]}),
        ),
        guard(
            "strategy",
            json!({"budgetChecks": "ignore", "updateStrategies": [{"name": "agents", "minParallel": "20%"}]}),
        ),
    ]
}

pub fn cases(world: &World) -> Result<Vec<Case>> {
    let (smallest, group) = world.groups.first().zip(world.groups.last()).context("the cluster is empty")?;
    let delete = || AdmissionRequest::delete(&group.second_pod);
    let drain = |group: &Group| {
        AdmissionRequest::evict(NAMESPACE, group.first_pod["metadata"]["name"].as_str().unwrap_or_default())
    };
    let by_system = |account: &str| delete().by(&format!("system:serviceaccount:kube-system:{account}"), &[]);
    let mut relabelled = group.second_pod.clone();
    relabelled["metadata"]["labels"]["role"] = json!("primary");
    let relabel = || AdmissionRequest::update(&group.second_pod, &relabelled);
    let apply_deployment = || AdmissionRequest::create(&objects::deployment("team-0", "app-3", 3));
    let case = |title, policy, request| {
        let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
        Case { title, policy, request, review, allowed: true, waits: false }
    };
    Ok(vec![
        case("Accept at once: delete", "accept", delete()),
        case("No lookup: garbage collector", "native", by_system("generic-garbage-collector")),
        case("No lookup: scale-down", "native", by_system("replicaset-controller")),
        case("Accept at once: update", "accept", relabel()),
        case("No lookup: relabel", "native", relabel()),
        case("Accept at once: delete, 200 budgets", "accept-many", delete()),
        case("No lookup: garbage collector, 200 budgets", "many", by_system("generic-garbage-collector")),
        case("No lookup: scale-down, 200 budgets", "many", by_system("replicaset-controller")),
        case("No lookup: exempt user, 200 budgets", "many", delete().by("break-glass", &[])),
        case("Plain policy: delete", "plain", delete()),
        case("Native budget: delete", "native", delete()),
        case("Native budget: eviction", "native", drain(group)),
        Case { waits: true, ..case("Native budget: eviction in turn (CPU)", "turns", drain(group)) },
        Case {
            waits: true,
            ..case("Native budget: delete in turn (CPU)", "turns", AdmissionRequest::delete(&group.first_pod))
        },
        case("Native budget: delete in the 10-pod group", "native", AdmissionRequest::delete(&smallest.second_pod)),
        Case {
            waits: true,
            ..case("Native budget: eviction in turn in the 10-pod group (CPU)", "turns", drain(smallest))
        },
        case("Kruise budget: delete", "kruise", delete()),
        case("podBudgets: delete", "own", delete()),
        case("podBudgets with warmUp: delete", "warm", delete()),
        case("podBudgets with unit: delete", "units", delete()),
        case("Zones: delete", "zones", delete()),
        case("Zones with percentOf: delete", "share", delete()),
        case("Node budget: eviction", "nodes", drain(group)),
        Case {
            allowed: false,
            ..case("Update strategy: DaemonSet", "strategy", AdmissionRequest::create(&objects::daemon_set()))
        },
        case("Budget checks: Deployment", "native", apply_deployment()),
        case("Budget checks and requireBudget: Deployment", "required", apply_deployment()),
        case(
            "Budget checks: budget",
            "native",
            AdmissionRequest::create(&objects::native_budget(NAMESPACE, &group.app)),
        ),
    ])
}
