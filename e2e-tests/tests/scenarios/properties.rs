//! What must hold in any cluster, tried on seeded random ones under every kind of budget.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::*;

const SEEDS: u64 = 1500;
const INDEX: &str = "apps.kubernetes.io/pod-index";

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// A healthy cluster under one budget.
struct Case {
    scene: Scene,
    /// The pods that the budget selects.
    pods: Vec<String>,
    /// The source and the grouping, to show that all of them are tried.
    variety: (&'static str, &'static str),
}

/// `limits` are the budget's choices.
fn healthy(rng: &mut Rng, limits: &[&str]) -> Case {
    let source = pick(rng, &["native", "kruise", "settings", "settings", "settings", "settings"]);
    let groupings = ["none", "workload", "revision", "node", "shard", "index", "domain"];
    let grouping = if source == "settings" { pick(rng, &groupings) } else { "none" };
    // No two workloads share a revision.
    let (count, by_role) = (if grouping == "revision" { 1 } else { rng.usize(1..=3) }, rng.bool());
    // A custom kind is found only through its pods or its ReplicaSets, so it stands alone here.
    let kinds = [DEPLOYMENT, STATEFUL_SET, STATEFUL_SET, REPLICA_SET, DAEMON_SET, ROLLOUT, CLONE_SET];
    let kinds = if grouping == "index" { &kinds[1..3] } else { &kinds[..if count == 1 { 7 } else { 6 }] };
    let common_kind = pick(rng, kinds);
    let (mut scene, mut pods) = (Scene::empty(), Vec::new());
    for (number, name) in ["a", "b", "c"].into_iter().enumerate().take(count) {
        // Only workloads of one kind are expected to share late labels.
        let (kind, size) = (if by_role { common_kind } else { pick(rng, kinds) }, rng.usize(1..=4));
        scene = scene.running(kind, name, size);
        let template = patched(labelled("tier", "db"), spec(json!({"template": labelled("tier", "db")})));
        scene = scene.edit(&format!("{}/{name}", kind.1), template.clone());
        if [DEPLOYMENT, ROLLOUT].contains(&kind) {
            scene = scene.edit(&format!("ReplicaSet/{name}-{FIRST_REVISION}"), template);
        }
        for ordinal in 0..size {
            let (pod, role) = (format!("{name}-{ordinal}"), if ordinal == 1 { "primary" } else { "replica" });
            let labels =
                json!({"tier": "db", "role": role, "shard": pick(rng, &["x", "y"]), INDEX: ordinal.to_string()});
            scene = scene.edit(&pod, json!({"metadata": {"labels": labels}}));
            if grouping == "domain" {
                // One workload that spans the zones, or one in each.
                let (node, zone) = (format!("node-{pod}"), if count == 1 { ordinal % 2 } else { number });
                scene = scene.with([patched(self::node(&node), labelled(ZONE_LABEL, &format!("z{zone}")))]);
                scene = scene.edit(&pod, spec(json!({"nodeName": node})));
            }
            pods.extend((!by_role || role == "replica").then_some(pod));
        }
    }
    let labels = if by_role { json!({"tier": "db", "role": "replica"}) } else { json!({"tier": "db"}) };
    let limit = pick(rng, limits);
    let limit = if source != "settings" && limit.contains("quorum") { "minAvailable: 51%" } else { limit };
    let fields = patched(limit.value(), json!({"selector": {"matchLabels": labels}}));
    let grouped = match grouping {
        "none" => json!({}),
        "shard" => json!({"per": {"label": "shard"}}),
        "index" => json!({"per": {"label": INDEX}}),
        "domain" => json!({"oneDomainAtATime": ZONE_LABEL}),
        per => json!({"per": per}),
    };
    let scene = match source {
        "native" => scene.native_budget(fields),
        "kruise" => scene.kruise_budget(KRUISE_BUDGET, fields),
        _ => scene.pod_budget(patched(fields, grouped)),
    };
    Case { scene, pods, variety: (source, grouping) }
}

const HARMS: [&str; 6] = ["remove", "terminate", "fail", "unlabel", "replace", "replace, unscheduled"];

/// Its owner still wants the pod afterwards.
fn harm(scene: &Scene, pod: &str, how: &str, rng: &mut Rng) -> Scene {
    // A new pod has none of the labels that an operator adds.
    let new =
        patched(UNREADY.value(), "metadata: {uid: new, deletionTimestamp: null, labels: {role: null, shard: null}}");
    match how {
        "remove" => scene.without(&[pod]),
        "terminate" => scene.edit(pod, TERMINATING),
        "fail" => scene.unready(&[pod]),
        "unlabel" => scene.edit(pod, json!({"metadata": {"labels": {pick(rng, &["tier", "role", "shard"]): null}}})),
        "replace" => scene.edit(pod, new),
        _ => scene.edit(pod, new).edit(pod, spec("nodeName: null")),
    }
}

#[test]
fn harming_another_pod_never_turns_a_refusal_into_a_pass() {
    let limits = [
        "maxUnavailable: 0",
        "maxUnavailable: 1",
        "maxUnavailable: 1",
        "maxUnavailable: 2",
        "maxUnavailable: 30%",
        "minAvailable: 1",
        "minAvailable: 2",
        "minAvailable: 60%",
        "minAvailable: quorum",
    ];
    let mut tried = BTreeSet::new();
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let Case { mut scene, mut pods, variety } = healthy(rng, &limits);
        let target = pods.swap_remove(rng.usize(..pods.len()));
        let user = pick(rng, &["alice", OPERATOR]);
        let (mut refusal, mut history) = (scene.delete_as(user, &target).0.response.message, Vec::new());
        for _ in 0..6 {
            if pods.is_empty() {
                break;
            }
            let (index, how) = (rng.usize(..pods.len()), pick(rng, &HARMS));
            // To give such a pod a replacement on a node would be to start its recovery.
            let is_last_harm = matches!(how, "remove" | "terminate" | "replace, unscheduled");
            let pod = if is_last_harm { pods.swap_remove(index) } else { pods[index].clone() };
            scene = harm(&scene, &pod, how, rng);
            history.push(format!("{how} {pod}"));
            let answer = scene.delete_as(user, &target);
            // A Ready pod that has lost its role looks like one that never had it, and may leave a
            // budget too few members ever to open. Such a budget holds no machine.
            let never_opens = how == "unlabel" && answer.text().contains("would wait for ever");
            let next = answer.0.response.message;
            if let Some(refusal) = refusal {
                assert!(
                    next.is_some() || never_opens,
                    "seed {seed}, {variety:?}: {target} passes after {history:?}, and before that: {refusal}"
                );
                tried.insert((variety, how));
            }
            refusal = next;
        }
    }
    assert_eq!(tried.len(), 9 * HARMS.len(), "some kind of budget never refused before some harm");
}

#[test]
fn when_all_pods_are_ready_and_there_is_room_at_full_health_one_may_leave() {
    let restarts =
        "spec: {containers: [{name: app, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]}";
    let deferred =
        "status: {observedGeneration: 2, conditions: [{type: PodResizePending, status: 'True', reason: Deferred}]}";
    let lasting_edits = [
        deferred.value(),
        patched(deferred.value(), restarts),
        "spec: {activeDeadlineSeconds: 864000}".value(),
        json!({}),
    ];
    let mut tried = BTreeSet::new();
    for seed in 0..SEEDS / 3 {
        let rng = &mut Rng::with_seed(seed);
        // Each of these leaves room in a group of any size.
        let Case { mut scene, pods, variety } =
            healthy(rng, &["maxUnavailable: 1", "maxUnavailable: 30%", "maxUnavailable: 2"]);
        for pod in &pods {
            scene = scene.edit(pod, patched(pick(rng, &lasting_edits), "metadata: {generation: 2}"));
        }
        assert!(
            pods.iter().any(|pod| scene.evict(pod).0.response.accepted),
            "seed {seed}, {variety:?}: no pod may leave"
        );
        tried.insert(variety);
    }
    assert_eq!(tried.len(), 9);
}
