//! Simultaneous deletes, evictions and image changes never exceed a budget.
//!
//! `BURSTS=200` runs the long series.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::time::Duration;

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Availability, Cluster, Disruption, Webhook, objects};
use fastrand::Rng;
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::support::{APP, native_budget, pod_budget};

const SHORT_SERIES: usize = 20;
const SIZE: usize = 10;
const ROOM: usize = 2;

/// A workload that takes its share of the bursts, while the others take theirs.
struct Group {
    namespace: &'static str,
    native_budget: bool,
    pod_budget: bool,
}

const GROUPS: [Group; 5] = [
    Group::new("native-a", true, false),
    Group::new("native-b", true, false),
    Group::new("own-a", false, true),
    Group::new("own-b", false, true),
    Group::new("both", true, true),
];

#[derive(Debug)]
struct Burst {
    namespace: &'static str,
    whole_group: bool,
    admitted: Vec<Disruption>,
    lowest: usize,
    refusals: Vec<String>,
}

#[tokio::test(flavor = "multi_thread")]
async fn bursts_never_exceed_the_budget_and_use_all_of_its_room() -> Result<()> {
    let length = env::var("BURSTS").map_or(Ok(SHORT_SERIES), |length| length.parse())?;
    let bursts = run_series(json!({}), length).await?;

    let over: Vec<_> = bursts.iter().filter(|burst| burst.overshot()).collect();
    assert!(over.is_empty(), "over budget: {over:#?}");
    let wasteful = |burst: &&Burst| burst.whole_group && burst.admitted.len() != ROOM;
    let wasteful: Vec<_> = bursts.iter().filter(wasteful).collect();
    assert!(wasteful.is_empty(), "room left unused: {wasteful:#?}");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn without_turns_the_same_bursts_overshoot() -> Result<()> {
    let bursts = run_series(json!({"propagationDelay": "0s"}), SHORT_SERIES).await?;
    assert!(bursts.iter().any(Burst::overshot), "{bursts:#?}");
    Ok(())
}

async fn run_series(turns: Value, length: usize) -> Result<Vec<Burst>> {
    let cluster = Cluster::start(3).await?;
    let covered = GROUPS.iter().filter(|group| group.pod_budget);
    let covered: Vec<_> = covered.map(|group| group.namespace).collect();
    let settings = json!({"podBudgets": [pod_budget(&covered, ROOM)], "turns": turns});
    let webhook = cluster.guard(settings).await?;
    try_join_all(GROUPS.iter().map(|group| group.deploy(&cluster, &webhook))).await?;

    let series = GROUPS.iter().zip(0..).map(async |(group, seed)| {
        let mut rng = Rng::with_seed(seed);
        let mut bursts = Vec::new();
        for number in 0..length.div_ceil(GROUPS.len()) {
            bursts.push(group.burst(&cluster, &mut rng, number % 2 == 0).await?);
        }
        anyhow::Ok(bursts)
    });
    let bursts: Vec<_> = try_join_all(series).await?.into_iter().flatten().collect();

    let admitting = webhook.exchanges().await.into_iter().filter(|call| call.verdict.allowed);
    let replicas: BTreeSet<_> = admitting.map(|call| call.replica).collect();
    ensure!(replicas.len() == 2, "the calls reached only {replicas:?}");
    report(&bursts);
    Ok(bursts)
}

impl Group {
    const fn new(namespace: &'static str, native_budget: bool, pod_budget: bool) -> Self {
        Self { namespace, native_budget, pod_budget }
    }

    async fn deploy(&self, cluster: &Cluster, webhook: &Webhook) -> Result<()> {
        cluster.deploy(&objects::deployment(self.namespace, APP, SIZE), SIZE).await?;
        if self.native_budget {
            cluster.api.create(&native_budget(self.namespace, ROOM)).await?;
        }
        self.recover(cluster).await?;
        webhook.warm_up(&cluster.any_pod(self.namespace).await?).await
    }

    /// Over the whole group, nothing recovers until the last answer, so the room can be counted.
    /// Over a part of it, pods come back and make new room while others still wait.
    async fn burst(&self, cluster: &Cluster, rng: &mut Rng, whole_group: bool) -> Result<Burst> {
        // Bursts should begin at every point of a slot.
        tokio::time::sleep(Duration::from_millis(rng.u64(200..1000))).await;
        let availability = Availability::watch(&cluster.api, self.namespace, SIZE).await?;
        let mut pods = cluster.api.pods(self.namespace).await?;
        rng.shuffle(&mut pods);
        if whole_group {
            cluster.kubelet.stall_starts(self.namespace);
        } else {
            pods.truncate(rng.usize(ROOM + 1..SIZE));
        }
        let kinds: Vec<_> = pods.iter().map(|_| Disruption::ALL[rng.usize(..3)]).collect();
        let requests = kinds.iter().zip(&pods).map(|(kind, pod)| kind.send(&cluster.api, pod));
        let replies = try_join_all(requests).await?;
        cluster.kubelet.resume_starts(self.namespace);
        self.recover(cluster).await?;

        let (mut admitted, mut refusals) = (Vec::new(), Vec::new());
        for (kind, reply) in kinds.into_iter().zip(replies) {
            if reply.succeeded() {
                admitted.push(kind);
            } else {
                ensure!(reply.code == 429, "{kind:?}: {} {}", reply.code, reply.message());
                refusals.push(format!("{kind:?}: {}", reply.message()));
            }
        }
        Ok(Burst { namespace: self.namespace, whole_group, admitted, lowest: availability.lowest().await?, refusals })
    }

    async fn recover(&self, cluster: &Cluster) -> Result<()> {
        cluster.api.healthy_pods(self.namespace, SIZE).await?;
        if self.native_budget {
            cluster.budget_status(&native_budget(self.namespace, ROOM), SIZE).await?;
        }
        Ok(())
    }
}

impl Burst {
    fn overshot(&self) -> bool {
        self.lowest < SIZE - ROOM
    }
}

fn report(bursts: &[Burst]) {
    for group in &GROUPS {
        let bursts = bursts.iter().filter(|burst| burst.namespace == group.namespace);
        let mut admitted = BTreeMap::new();
        for kind in bursts.clone().flat_map(|burst| &burst.admitted) {
            *admitted.entry(kind).or_insert(0) += 1;
        }
        println!(
            "{}: {} bursts, {} over budget, at worst {} of {SIZE} up, admitted {admitted:?}, {} refused",
            group.namespace,
            bursts.clone().count(),
            bursts.clone().filter(|burst| burst.overshot()).count(),
            bursts.clone().map(|burst| burst.lowest).min().unwrap_or(SIZE),
            bursts.map(|burst| burst.refusals.len()).sum::<usize>(),
        );
    }
}
