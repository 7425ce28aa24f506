//! The chart's matchConditions never drop a request that the policy would refuse.
//!
//! A real API server evaluates the CEL. Each case is one dry run past a webhook with no conditions
//! and one with each configuration's. What only the first saw was dropped, and the module judges it.

mod cases;
mod cluster;
mod pod_level;
mod recorder;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use disruption_guard_e2e::control_plane::{ControlPlane, eventually};
use futures::{StreamExt, TryStreamExt, stream};
use kubectl_guard::{Policy as _, Snapshot};
use serde_json::{Value, json};

use crate::helm::Rendered;
use crate::support::{MODULE, yaml};
use cases::{ODD_USER, cases};
use recorder::{Recorder, Sighting};

const UNCONDITIONAL: &str = "unconditional";
const MUTATING_POLICY: &str = "records";
const CASES_IN_FLIGHT: usize = 4;

/// Settings, by the name of the webhook that carries their conditions.
const CONFIGURATIONS: &str = r#"
default: {}
strict:
  allowOverride: "false"
  budgetChecks: deny
  podDisruptionBudgets: {protect: [DELETE, EVICT, UPDATE, RESIZE], applyToRollouts: "true"}
  nodeBudgets: [{name: all, maxUnavailable: 1, refuseCordon: true}]
  maintenanceTaints: [example.org/reboot]
listed:
  overrides: {users: [on-call]}
  exempt: [{users: [ann], from: [nodeBudgets, podBudgets]}]
  nodeBudgets: [{name: all}]
kruise:
  podUnavailableBudgets: {enabled: true}
labels:
  podBudgets:
    - {name: data, namespaces: ["db-?"], selector: {matchLabels: {tier: data}}, minAvailable: 50, expectedPods: 100, applyToRollouts: null}
    - {name: free, selector: {}, minAvailable: 50, applyToRollouts: "false"}
    - {name: canary, selector: {}, per: revision, minAvailable: 50}
expressions:
  podBudgets:
    - name: cache
      minAvailable: 50
      expectedPods: 100
      selector:
        matchExpressions:
          - {key: app, operator: In, values: [web, api]}
          - {key: tier, operator: NotIn, values: [data]}
          - {key: absent, operator: NotIn, values: [x]}
          - {key: tier, operator: Exists}
          - {key: absent, operator: DoesNotExist}
    - {name: target, namespaces: [shop], targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}, minAvailable: 50}
exempt:
  podDisruptionBudgets: {protect: [DELETE, EVICT, UPDATE, RESIZE]}
  exempt:
    - {users: ["system:serviceaccount:ops:*"], operations: [DELETE]}
    - {users: ["bot.?"], operations: [UPDATE, EVICT]}
    - {users: [botx1], operations: [RESIZE]}
    - {users: [bot.12], operations: [UPDATE, RESIZE]}
    - {groups: ["sre-*"], namespaces: ["db-*"], operations: ["*"]}
"#;

/// What must keep working while the server is down, by configuration.
const MUST_DROP: &str = r#"
default:
  - "ann: delete on unready"
  - "ann: delete on unreported"
  - "ann: delete on succeeded"
  - "ann: delete on terminating"
  - "ann: delete on mirror"
  - "ann: delete on kruise-label"
  - "ann: image on in-place-gate-closed"
  - "ann: delete on preempted"
  - "ann: resize/cpu on reported-resources"
  - "ann: relabel on healthy"
  - "ann: resize/cpu on healthy"
  - "ann: status/unready on healthy"
  - "ann: relabel on overridden"
  - "ann: shrink on managed"
  - "system:node:worker: status/in-place-gate on healthy"
  - "system:node:worker: delete on healthy"
  - "system:kube-scheduler: delete on healthy"
  - "system:kube-controller-manager: delete on healthy"
  - "generic-garbage-collector: delete on healthy"
  - "namespace-controller: delete on healthy"
  - "pod-garbage-collector: delete on healthy"
  - "node-controller: delete on healthy"
  - "device-taint-eviction-controller: delete on healthy"
  - "replicaset-controller: delete on replicaset-shop-data-0"
  - "statefulset-controller: delete on statefulset-shop-data-0"
  - "daemon-set-controller: delete on daemonset-shop-data-0"
strict:
  - "replication-controller: delete on replicationcontroller-shop-data-0"
  - "job-controller: delete on job-shop-data-0"
  - "ann: uncordon on cordoned"
  - "ann: other-taint on worker"
labels:
  - "statefulset-controller: delete on statefulset-shop-data-0"
  - "statefulset-controller: delete on statefulset-db-1-cache-0"
expressions:
  - "statefulset-controller: delete on statefulset-db-1-data-0"
exempt:
  - "system:serviceaccount:ops:rebooter: delete on healthy"
  - "bot.1: eviction/create on healthy"
  - "bot.1: image on healthy"
  - "bot.12: resize/memory on healthy"
  - "on-call: delete on job-db-1-data-0"
"#;

/// Conditions and settings that don't belong together, and a refusal that this would lose.
const MISMATCHES: [(&str, &str, &str); 9] = [
    ("strict", "listed", "ann: override on healthy"),
    ("default", "strict", "ann: maintenance-taint on worker"),
    ("default", "strict", "replicaset-controller: delete on replicaset-shop-data-0"),
    ("default", "strict", "ann: resize/cpu on healthy"),
    ("default", "kruise", "statefulset-controller: delete on statefulset-shop-data-0"),
    ("expressions", "labels", "daemon-set-controller: delete on daemonset-db-1-data-0"),
    ("labels", "expressions", "statefulset-controller: delete on statefulset-db-1-cache-0"),
    ("labels", "expressions", "statefulset-controller: delete on statefulset-shop-data-0"),
    ("exempt", "default", "bot.1: image on healthy"),
];

struct Observed {
    charts: BTreeMap<String, Rendered>,
    sightings: BTreeMap<String, Sighting>,
    cluster: Arc<Snapshot>,
}

impl Observed {
    async fn on_a_real_api_server() -> Result<Self> {
        let charts = render_configurations()?;
        let plane = ControlPlane::start_api_server().await?;
        let targets = cluster::create_targets(&plane.api).await?;
        let binding = ["create", "clusterrolebinding", "everyone", "--clusterrole=cluster-admin"];
        plane.kubectl(&[&binding[..], &["--group=system:authenticated"]].concat()).await?;
        let recorder = Recorder::start().await?;
        plane.api.create(&webhooks(&recorder, &charts)).await?;

        let cases = cases(&targets);
        eventually("the API server to call the webhooks", async || {
            cases[0].dry_run(&plane.api, "first").await?.success()?;
            recorder.take("first").context("it has not")
        })
        .await?;
        let runs = stream::iter(cases.iter().enumerate()).map(async |(number, case)| {
            let reply = case.dry_run(&plane.api, &number.to_string()).await?;
            let sighting = recorder.take(&number.to_string());
            // Kubernetes itself forbids a few of the combinations.
            let is_cel_error = reply.message().contains("expression");
            let forbidden = reply.code == 403 && case.is_by_kubelet() && !is_cel_error;
            let invalid = reply.code == 422 && case.to_string().ends_with("mirror");
            let judged = reply.succeeded() && sighting.is_some();
            ensure!(judged || forbidden || invalid, "{case}: {}", reply.message());
            Ok(sighting.map(|sighting| (case.to_string(), sighting)))
        });
        let sightings: Vec<_> = runs.buffer_unordered(CASES_IN_FLIGHT).try_collect().await?;
        let objects = targets.into_iter().chain(cluster::surroundings());
        Ok(Self {
            charts,
            sightings: sightings.into_iter().flatten().collect(),
            cluster: Arc::new(Snapshot::from_objects(objects)?),
        })
    }

    /// The validating policies of this configuration that are sent the case.
    fn policies(&self, conditions: &str, case: &str) -> Vec<&str> {
        self.list_recipients(conditions, case).into_iter().filter(|policy| *policy != MUTATING_POLICY).collect()
    }

    fn list_recipients(&self, conditions: &str, case: &str) -> Vec<&str> {
        let sighting = self.sightings.get(case).unwrap_or_else(|| panic!("no case {case}"));
        sighting.seen_by.iter().filter_map(|seen| seen.strip_prefix(conditions)?.strip_prefix('.')).collect()
    }

    fn drops(&self, conditions: &str, case: &str) -> bool {
        self.policies(conditions, case).is_empty()
    }

    /// The cases that one configuration's conditions drop and another's settings refuse.
    fn lost_refusals(&self, conditions: &str, settings: &str) -> Result<BTreeMap<&str, String>> {
        let settings = self.charts[settings].settings();
        let mut lost = BTreeMap::new();
        for (case, Sighting { request, .. }) in &self.sightings {
            if self.drops(conditions, case) {
                let response = MODULE.validate(request, settings, self.cluster.clone())?.response;
                if !response.accepted {
                    lost.insert(case.as_str(), response.message.unwrap_or_default());
                }
            }
        }
        Ok(lost)
    }
}

fn render_configurations() -> Result<BTreeMap<String, Rendered>> {
    let mut configurations = yaml(CONFIGURATIONS);
    let exempt = configurations["exempt"]["exempt"].as_array_mut().unwrap();
    exempt.push(json!({"users": [ODD_USER]}));
    let configurations = configurations.as_object().unwrap().iter();
    let charts = configurations.map(|(name, settings)| {
        let chart = Rendered::with(&json!({"settings": settings}).to_string())?;
        Ok((name.clone(), chart))
    });
    charts.collect()
}

fn webhooks(recorder: &Recorder, charts: &BTreeMap<String, Rendered>) -> Value {
    let mut webhooks = Vec::new();
    for (name, chart) in charts {
        webhooks.extend(chart.policies().map(|policy| recorder.webhook(name, policy)));
    }
    // These have every rule between them.
    for policy in charts["listed"].policies() {
        let mut webhook = recorder.webhook(UNCONDITIONAL, policy);
        webhook["matchConditions"] = json!([]);
        webhooks.push(webhook);
    }
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "recorder"},
        "webhooks": webhooks,
    })
}

#[tokio::test]
async fn the_conditions_drop_what_must_pass_and_nothing_that_would_be_refused() -> Result<()> {
    let observed = Observed::on_a_real_api_server().await?;
    println!("{} requests reached admission", observed.sightings.len());

    let must_drop: BTreeMap<String, Vec<String>> = serde_yaml::from_str(MUST_DROP)?;
    for (name, cases) in &must_drop {
        for case in cases {
            assert!(observed.drops(name, case), "{name} keeps {case}");
        }
    }
    for case in ["ann: override on healthy", "ann: delete on overridden", "ann: image-with-override on healthy"] {
        assert_eq!(observed.policies("default", case), ["fail-open"], "{case}");
    }
    assert_eq!(observed.policies("strict", "ann: delete on overridden"), ["pods"]);
    assert_eq!(observed.policies("listed", "ann: override on worker"), ["fail-open"]);
    for (name, case) in observed.charts.keys().flat_map(|name| observed.sightings.keys().map(move |case| (name, case)))
    {
        assert!(observed.policies(name, case).len() <= 1, "{name} judges {case} twice");
    }
    assert!(observed.drops("exempt", &format!("{ODD_USER}: delete on healthy")));

    for (name, chart) in &observed.charts {
        MODULE.require_valid(chart.settings())?;
        let lost = observed.lost_refusals(name, name)?;
        assert!(lost.is_empty(), "{name} drops refusals: {lost:#?}");
    }

    // The mutating policy is sent every request that it would change, and none that its conditions can rule out.
    for (case, Sighting { request, .. }) in &observed.sightings {
        let settings = &observed.charts["strict"].policy(MUTATING_POLICY)["settings"];
        let is_mutated =
            MODULE.validate(request, settings, observed.cluster.clone())?.response.mutated_object.is_some();
        let is_sent = observed.list_recipients("strict", case).contains(&MUTATING_POLICY);
        assert!(is_sent || !is_mutated, "{case} gets no record");
        assert!(!is_sent || case.contains("image") || case.contains("taint"), "{case} needs no record");
    }

    for (conditions, settings, case) in MISMATCHES {
        let found = observed.lost_refusals(conditions, settings)?.contains_key(case);
        assert!(found, "{conditions} conditions with {settings} settings should lose {case}");
    }
    Ok(())
}
