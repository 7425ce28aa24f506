//! Takes pods down until the first refusal, and compares with `disruptionsAllowed`.

use anyhow::{Context, Result, ensure};
use disruption_guard_e2e::control_plane::{Cluster, Disruption, Webhook, is_available, objects};
use fastrand::Rng;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::{number_after, pick};
use crate::support::{APP, assert_refused};

const CASES: u64 = 40;
const HAVE: &str = "and has ";
const NEED: &str = "it needs ";

#[tokio::test(flavor = "multi_thread")]
async fn random_native_budgets_allow_what_the_disruption_controller_allows() -> Result<()> {
    let cluster = Cluster::start(2).await?;
    let webhook = cluster.guard(json!({})).await?;
    let allowances: Vec<_> = stream::iter(0..CASES)
        .map(async |seed| {
            let case = Case::random(seed);
            let compared = case.compare(&cluster, &webhook).await;
            compared.with_context(|| format!("{case:#?}"))
        })
        .buffered(4)
        .try_collect()
        .await?;

    println!("disruptions allowed: {allowances:?}");
    assert!(allowances.contains(&0) && allowances.iter().any(|allowed| *allowed > 2));
    Ok(())
}

#[derive(Debug)]
struct Case {
    namespace: String,
    workloads: Vec<Value>,
    budget: Value,
    pods: usize,
    unready: usize,
}

impl Case {
    fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let namespace = format!("case-{seed}");
        let sizes: Vec<_> = (0..rng.usize(1..=2)).map(|_| rng.usize(1..=7)).collect();
        let pods = sizes.iter().sum();
        let workloads = sizes.into_iter().enumerate().map(|(number, replicas)| {
            let kind = pick(rng, &["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"]);
            workload(kind, &namespace, &format!("part-{number}"), replicas)
        });
        let workloads = workloads.collect();
        let amount = match rng.bool() {
            true => json!(rng.usize(0..=pods)),
            false => json!(format!("{}%", rng.usize(0..=100))),
        };
        let limit = json!({pick(rng, &["minAvailable", "maxUnavailable"]): amount});
        let mut budget = objects::native_budget(&namespace, APP, limit);
        budget["spec"]["selector"] = pick(
            rng,
            &[
                json!({}),
                json!({"matchLabels": {"tier": APP}}),
                json!({"matchExpressions": [{"key": "tier", "operator": "In", "values": [APP, "other"]}]}),
                json!({"matchExpressions": [{"key": "tier", "operator": "Exists"}]}),
                json!({"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["other"]}]}),
            ],
        );
        let unready = rng.usize(..pods.min(3));
        Self { namespace, workloads, budget, pods, unready }
    }

    /// Returns the allowance that both sides agree on.
    async fn compare(&self, cluster: &Cluster, webhook: &Webhook) -> Result<i32> {
        let api = &cluster.api;
        api.create(&objects::namespace(&self.namespace)).await?;
        api.create_all(self.workloads.clone()).await?;
        for pod in &api.healthy_pods(&self.namespace, self.pods).await?[..self.unready] {
            cluster.kubelet.set_ready(pod, false).await?;
        }
        let mut healthy = self.pods - self.unready;
        let pods = api.settled_pods(&self.namespace, self.pods, healthy).await?;
        let theirs = cluster.add_native_budget(&self.budget, healthy).await?;
        webhook.warm_up(&pods[0]).await?;

        let mut ours = 0;
        for pod in pods.iter().filter(|pod| is_available(pod)) {
            let reply = Disruption::Delete.dry_run(api, pod).await?;
            if !reply.succeeded() {
                assert_refused(&reply);
                let message = reply.message();
                let figures = (number_after(&message, HAVE)?, number_after(&message, NEED)?);
                ensure!(figures == (healthy.try_into()?, theirs.desired_healthy), "{message}\n{theirs:?}");
                break;
            }
            cluster.kubelet.set_ready(pod, false).await?;
            (ours, healthy) = (ours + 1, healthy - 1);
            cluster.budget_status(&self.budget, healthy).await?;
        }
        ensure!(ours == theirs.disruptions_allowed, "we allowed {ours}: {theirs:?}");
        Ok(ours)
    }
}

fn workload(kind: &str, namespace: &str, name: &str, replicas: usize) -> Value {
    let mut workload = objects::workload(kind, namespace, name, replicas);
    workload["spec"]["template"]["metadata"]["labels"]["tier"] = json!(APP);
    if kind == "ReplicationController" {
        workload["apiVersion"] = json!("v1");
        workload["spec"]["selector"] = workload["spec"]["selector"]["matchLabels"].take();
    }
    workload
}
