//! How long a lone request waits for its turn, in a healthy group under a native budget.
//!
//! Reviews are posted straight to the two replicas in turn, so every pod stays in place and each
//! request is as good as alone. They arrive at even intervals, and go round the pods. The time is
//! the whole HTTPS call. A refusal is counted, and not timed. The bare cluster's time, to which that
//! adds, is of the same call to the API server as a dry run, before the webhook is installed.
//! A proxy between the servers and the API server adds the round-trip time. Arguments pick rows by their number of pods.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Cluster, Disruption, Webhook, objects};
use futures::TryStreamExt;
use futures::stream::FuturesUnordered;
use k8s_openapi::api::core::v1::Pod;
use serde_json::json;

const APP: &str = "web";
const SAMPLES: u32 = 100;
/// A prime number of milliseconds, so that arrivals fall on every part of every slot.
const INTERVAL: Duration = Duration::from_millis(157);
/// With `--sparse`. A large group's requests wait for seconds, so at the other interval dozens share the servers.
const SPARSE_INTERVAL: Duration = Duration::from_millis(757);
/// Pods that were created a moment ago wait behind the others.
const SETTLING_TIME: Duration = Duration::from_secs(3);
const NODES: usize = 10;

/// The request, the pods, the room, how many nodes are cordoned, and the round-trip time in milliseconds.
const ROWS: [(Disruption, usize, usize, usize, u64); 14] = [
    (Disruption::Delete, 3, 1, 0, 0),
    (Disruption::Delete, 10, 1, 0, 0),
    (Disruption::Delete, 40, 1, 0, 0),
    (Disruption::Delete, 120, 3, 0, 0),
    (Disruption::Delete, 3, 1, 0, 20),
    (Disruption::Delete, 5, 1, 0, 20),
    (Disruption::Delete, 10, 1, 0, 20),
    (Disruption::Delete, 40, 1, 0, 20),
    (Disruption::Delete, 40, 4, 0, 20),
    (Disruption::Delete, 100, 10, 0, 20),
    (Disruption::Evict, 3, 1, 0, 0),
    (Disruption::Evict, 3, 1, 0, 20),
    (Disruption::Evict, 120, 1, 1, 0),
    (Disruption::Evict, 1000, 1, NODES, 0),
];

#[tokio::main]
async fn main() -> Result<()> {
    let cluster = Cluster::start(NODES).await?;
    let sizes: Vec<usize> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    let rows: Vec<_> = ROWS.into_iter().filter(|(_, size, ..)| sizes.is_empty() || sizes.contains(size)).collect();
    let mut groups = Vec::new();
    for &(disruption, size, room, ..) in &rows {
        let pods = deploy(&cluster, size, room).await?;
        groups.push((bare_median(&cluster, disruption, &pods).await?, pods));
    }
    let (webhook, proxy) = Webhook::install_behind_proxy(&cluster.plane, &cluster.chart(json!({}))?).await?;
    println!(
        "| Request | Pods | Room | Nodes cordoned | Round trip | Bare | Refused of {SAMPLES} | Median | 95th percentile | Longest |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for ((disruption, size, room, cordoned, round_trip), (bare, pods)) in rows.into_iter().zip(groups) {
        for number in 0..NODES {
            cluster.cordon(&format!("node-{number}"), number < cordoned).await?;
        }
        proxy.set_round_trip(Duration::from_millis(round_trip));
        let waits = measure(&webhook, disruption, &pods).await?;
        let bare = bare.as_secs_f64();
        print_row(&format!("{disruption:?} | {size} | {room} | {cordoned} | {round_trip} ms | {bare:.3} s"), waits);
    }
    Ok(())
}

/// Rows of one size and room share their group.
async fn deploy(cluster: &Cluster, size: usize, room: usize) -> Result<Vec<Pod>> {
    let namespace = format!("room-{room}-of-{size}");
    if cluster.api.pods(&namespace).await?.is_empty() {
        cluster.deploy(&objects::deployment(&namespace, APP, size), size).await?;
        cluster
            .add_native_budget(&objects::native_budget(&namespace, APP, json!({"maxUnavailable": room})), size)
            .await?;
    }
    cluster.api.pods(&namespace).await
}

async fn bare_median(cluster: &Cluster, disruption: Disruption, pods: &[Pod]) -> Result<Duration> {
    let mut times = Vec::new();
    for pod in pods.iter().cycle().take(SAMPLES as usize) {
        let sent = Instant::now();
        disruption.dry_run(&cluster.api, pod).await?.success()?;
        times.push(sent.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2])
}

/// The waits of the requests that were admitted.
async fn measure(webhook: &Webhook, disruption: Disruption, pods: &[Pod]) -> Result<Vec<Duration>> {
    webhook.warm_up(&pods[0]).await?;
    tokio::time::sleep(SETTLING_TIME).await;
    let interval = if std::env::args().any(|word| word == "--sparse") { SPARSE_INTERVAL } else { INTERVAL };
    let targets = (0..SAMPLES).zip(pods.iter().cycle()).enumerate();
    let samples = targets.map(|(replica, (sample, pod))| {
        let review = disruption.review(pod);
        async move {
            tokio::time::sleep(interval * (sample + 1)).await;
            let sent = Instant::now();
            let verdict = webhook.validate(replica, &review).await?;
            ensure!(verdict.allowed || verdict.must_wait(), "{verdict:?}");
            if !verdict.allowed {
                eprintln!("After {:.1?}: {}", sent.elapsed(), verdict.message());
            }
            Ok(verdict.allowed.then(|| sent.elapsed()))
        }
    });
    let waits: Vec<_> = samples.collect::<FuturesUnordered<_>>().try_collect().await?;
    Ok(waits.into_iter().flatten().collect())
}

fn print_row(setting: &str, mut waits: Vec<Duration>) {
    waits.sort();
    let [median, p95, longest] = [50, 95, 100].map(|percent| {
        let wait = waits.get(waits.len().saturating_sub(1) * percent / 100);
        wait.map_or("-".to_owned(), |wait| format!("{:.2} s", wait.as_secs_f64()))
    });
    let refused = SAMPLES as usize - waits.len();
    println!("| {setting} | {refused} | {median} | {p95} | {longest} |");
}
