//! Compares the eligible nodes that a strategy refusal states with `desiredNumberScheduled`.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use disruption_guard_e2e::control_plane::{Cluster, eventually, objects};
use fastrand::Rng;
use k8s_openapi::api::apps::v1::DaemonSet;
use k8s_openapi::api::core::v1::Node;
use serde_json::{Value, json};

use super::{number_after, pick};

const NODES: usize = 30;
const CASES: u64 = 60;
const ELIGIBLE: &str = " of ";

const LABELS: [&str; 2] = ["pool", "disk"];
const VALUES: [&str; 3] = ["a", "b", "c"];
const TAINTS: [&str; 2] = ["dedicated", "gpu"];
const EFFECTS: [&str; 3] = ["NoSchedule", "NoExecute", "PreferNoSchedule"];

#[tokio::test(flavor = "multi_thread")]
async fn random_daemon_sets_are_eligible_where_the_controller_says() -> Result<()> {
    let mut cluster = Cluster::start(0).await?;
    add_random_nodes(&mut cluster).await?;
    // This refuses the default strategy on any two nodes or more, and says how many there are.
    let rule = json!({"name": "all-at-once", "namespaces": ["judged"], "minParallel": "100%"});
    let _webhook = cluster.guard(json!({"updateStrategies": [rule]})).await?;
    cluster.api.create_all(["judged", "free"].map(objects::namespace)).await?;

    let mut counts = BTreeSet::new();
    for seed in 0..CASES {
        let daemon_set = random_daemon_set(seed);
        let count = compare(&cluster, daemon_set.clone()).await;
        counts.insert(count.with_context(|| format!("{daemon_set:#}"))?);
    }
    println!("eligible node counts: {counts:?}");
    assert!(counts.len() >= 10, "the cases are too alike: {counts:?}");
    Ok(())
}

async fn compare(cluster: &Cluster, mut daemon_set: Value) -> Result<i32> {
    let reply = cluster.api.create_dry_run(&daemon_set).await?;
    daemon_set["metadata"]["namespace"] = json!("free");
    cluster.api.create(&daemon_set).await?;
    let theirs = eventually("the DaemonSet's status", async || {
        let status = cluster.api.read::<DaemonSet>(&daemon_set).await?.status;
        let status = status.filter(|status| status.observed_generation.is_some());
        Ok(status.context("it has none")?.desired_number_scheduled)
    })
    .await?;

    if reply.succeeded() {
        ensure!(theirs <= 1, "admitted, with {theirs} eligible nodes");
    } else {
        let message = reply.message();
        ensure!(reply.code == 400, "{message}");
        ensure!(number_after(&message, ELIGIBLE)? == theirs, "not {theirs}: {message}");
    }
    Ok(theirs)
}

/// Some are cordoned, NotReady or under pressure, and get their taints from the node controller.
async fn add_random_nodes(cluster: &mut Cluster) -> Result<()> {
    let rng = &mut Rng::with_seed(0);
    for number in 0..NODES {
        let mut node = objects::node(&format!("node-{number}"));
        for label in LABELS {
            if rng.u8(..4) > 0 {
                node["metadata"]["labels"][label] = json!(pick(rng, &VALUES));
            }
        }
        node["metadata"]["labels"]["cores"] = json!(rng.u8(1..16).to_string());
        if rng.u8(..3) == 0 {
            let (key, value) = (pick(rng, &TAINTS), pick(rng, &VALUES));
            node["spec"]["taints"] = json!([{"key": key, "value": value, "effect": pick(rng, &EFFECTS)}]);
        }
        let ready = json!({"type": "Ready", "status": "True"});
        let beside_ready = |condition| json!([ready, {"type": condition, "status": "True"}]);
        let (conditions, taint) = match number % 10 {
            0 => (json!([{"type": "Ready", "status": "False"}]), Some("not-ready")),
            1 => (beside_ready("DiskPressure"), Some("disk-pressure")),
            2 => (beside_ready("NetworkUnavailable"), Some("network-unavailable")),
            3 => {
                node["spec"]["unschedulable"] = json!(true);
                (json!([ready]), Some("unschedulable"))
            }
            _ => (json!([ready]), None),
        };
        node["status"]["conditions"] = conditions;
        cluster.kubelet.add_node(&node).await?;
        if let Some(taint) = taint {
            wait_for_taint(cluster, &node, &format!("node.kubernetes.io/{taint}")).await?;
        }
    }
    Ok(())
}

async fn wait_for_taint(cluster: &Cluster, node: &Value, key: &str) -> Result<()> {
    eventually(key, async || {
        let spec = cluster.api.read::<Node>(node).await?.spec.unwrap_or_default();
        ensure!(spec.taints.iter().flatten().any(|taint| taint.key == key), "{spec:?}");
        Ok(())
    })
    .await
}

fn random_daemon_set(seed: u64) -> Value {
    let rng = &mut Rng::with_seed(seed);
    let mut daemon_set = objects::daemon_set("judged", &format!("agent-{seed}"));
    let spec = &mut daemon_set["spec"]["template"]["spec"];
    // Only the count matters, so the pods need not run.
    spec["schedulerName"] = json!("none");
    spec["hostNetwork"] = json!(rng.u8(..3) == 0);
    spec["tolerations"] = (0..rng.u8(..3)).map(|_| random_toleration(rng)).collect();
    if rng.u8(..4) == 0 {
        spec["nodeSelector"] = json!({pick(rng, &LABELS): pick(rng, &VALUES)});
    }
    if rng.bool() {
        let terms: Value = (0..rng.u8(1..=2)).map(|_| random_term(rng)).collect();
        spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] =
            json!({"nodeSelectorTerms": terms});
    }
    daemon_set
}

fn random_toleration(rng: &mut Rng) -> Value {
    let (key, value, effect) = (pick(rng, &TAINTS), pick(rng, &VALUES), pick(rng, &EFFECTS));
    pick(
        rng,
        &[
            json!({"operator": "Exists"}),
            json!({"operator": "Exists", "effect": effect}),
            json!({"operator": "Exists", "key": key}),
            json!({"key": key, "value": value}),
            json!({"operator": "Equal", "key": key, "value": value, "effect": effect}),
        ],
    )
}

fn random_term(rng: &mut Rng) -> Value {
    let expressions: Value = (0..rng.u8(..3)).map(|_| random_expression(rng)).collect();
    let mut term = json!({"matchExpressions": expressions});
    if rng.u8(..4) == 0 {
        let (operator, node) = (pick(rng, &["In", "NotIn"]), format!("node-{}", rng.usize(..NODES)));
        term["matchFields"] = json!([{"key": "metadata.name", "operator": operator, "values": [node]}]);
    }
    term
}

fn random_expression(rng: &mut Rng) -> Value {
    let key = pick(rng, &LABELS);
    match pick(rng, &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]) {
        operator @ ("In" | "NotIn") => {
            json!({"key": key, "operator": operator, "values": &VALUES[rng.usize(1..3)..]})
        }
        operator @ ("Gt" | "Lt") => {
            json!({"key": "cores", "operator": operator, "values": [rng.u8(1..16).to_string()]})
        }
        operator => json!({"key": key, "operator": operator}),
    }
}
