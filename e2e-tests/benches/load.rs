//! Many requests through the API server, on a bare cluster and then with the policy installed.
//! Arguments pick the cases whose titles contain them. `--guarded-only` leaves out the bare cluster.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Cluster, Disruption, Reply, Webhook, is_available, objects};
use futures::future::{LocalBoxFuture, try_join_all};
use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

const APP: &str = "web";
const NODES: usize = 10;
const ROUNDS: u32 = 3;
/// Pods that were created a moment ago wait behind the others.
const SETTLING_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
enum Budgets {
    Native,
    /// The bare cluster has native ones all the same.
    PodBudgets,
}

type Case = fn(bool) -> LocalBoxFuture<'static, Result<String>>;

#[tokio::main]
async fn main() -> Result<()> {
    let cases: [(&str, Case); 13] = [
        ("Draining a cordoned pool, one pod at a time", |guarded| drain_pool(guarded, 1).boxed_local()),
        ("Draining a cordoned pool, ten pods at a time", |guarded| drain_pool(guarded, 10).boxed_local()),
        ("110 evictions at once, in 110 namespaces", |guarded| {
            evict_in_each(guarded, 110, Budgets::Native).boxed_local()
        }),
        ("110 evictions at once, in one namespace", |guarded| evict_in_each(guarded, 1, Budgets::Native).boxed_local()),
        ("110 evictions at once, in one namespace, under `podBudgets`", |guarded| {
            evict_in_each(guarded, 1, Budgets::PodBudgets).boxed_local()
        }),
        ("8 deletes in a row, of 10 pods with room for 8", |guarded| {
            disrupt_in_a_row(guarded, Disruption::Delete, 10, 8).boxed_local()
        }),
        ("5 deletes in a row, of 10 pods with room for 5", |guarded| {
            disrupt_in_a_row(guarded, Disruption::Delete, 10, 5).boxed_local()
        }),
        ("10 evictions in a row, of 40 pods with room for 10", |guarded| {
            disrupt_in_a_row(guarded, Disruption::Evict, 40, 10).boxed_local()
        }),
        ("The rollout of a StatefulSet, one pod at a time", |guarded| {
            roll_out(guarded, "StatefulSet", 1).boxed_local()
        }),
        ("The rollout of a Deployment, two pods at a time", |guarded| roll_out(guarded, "Deployment", 2).boxed_local()),
        ("The rollout of a DaemonSet, two pods at a time", |guarded| roll_out(guarded, "DaemonSet", 2).boxed_local()),
        ("200 deletes at once, with room for 20", |guarded| delete_at_once(guarded).boxed_local()),
        ("The first 4 evictions in each of 300 namespaces", |guarded| evict_cold(guarded).boxed_local()),
    ];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let is_guarded_only = std::env::args().any(|word| word == "--guarded-only");
    println!("| Case | Bare cluster | With the policy |\n|---|---|---|");
    for (title, case) in cases {
        if wanted.is_empty() || wanted.iter().any(|word| title.contains(word)) {
            let bare = if is_guarded_only { "not run".to_owned() } else { case(false).await? };
            println!("| {title} | {bare} | {} |", case(true).await?);
        }
    }
    Ok(())
}

async fn one_group(cluster: &Cluster, size: usize, room: usize) -> Result<Vec<Pod>> {
    cluster.deploy(&objects::deployment("shop", APP, size), size).await?;
    cluster.add_native_budget(&objects::native_budget("shop", APP, json!({"maxUnavailable": room})), size).await?;
    cluster.api.pods("shop").await
}

/// The servers have then opened the watches for these pods.
async fn guard_if(guarded: bool, cluster: &Cluster, settings: Value, pods: &[Pod]) -> Result<Option<Webhook>> {
    let webhook = if guarded { Some(cluster.guard(settings).await?) } else { None };
    for (webhook, pod) in webhook.iter().cycle().zip(pods) {
        webhook.warm_up(pod).await?;
    }
    sleep(SETTLING_TIME).await;
    Ok(webhook)
}

/// 120 pods with room for one, and a client that retries twice a second.
async fn drain_pool(guarded: bool, at_once: usize) -> Result<String> {
    const EVICTED: usize = 40;
    let mut cluster = Cluster::start(NODES).await?;
    let pods = one_group(&cluster, 120, 1).await?;
    cluster.kubelet.add_nodes(1).await?;
    for number in 0..NODES {
        cluster.cordon(&format!("node-{number}"), true).await?;
    }
    let _webhook = guard_if(guarded, &cluster, json!({}), &pods[..1]).await?;
    let evict = async |pod| {
        while !Disruption::Evict.send(&cluster.api, pod).await?.succeeded() {
            sleep(Duration::from_millis(500)).await;
        }
        anyhow::Ok(())
    };
    let started = Instant::now();
    stream::iter(&pods).map(evict).buffer_unordered(at_once).take(EVICTED).try_collect::<()>().await?;
    Ok(format!("{:.2} pods a second", EVICTED as f64 / started.elapsed().as_secs_f64()))
}

/// One pod of each of 110 healthy groups of 3, as when a full node is drained.
async fn evict_in_each(guarded: bool, namespaces: usize, budgets: Budgets) -> Result<String> {
    const GROUPS: usize = 110;
    let cluster = Cluster::start(NODES).await?;
    let namespace = |group: usize| format!("team-{}", group % namespaces);
    cluster.api.create_all((0..namespaces).map(|group| objects::namespace(&namespace(group)))).await?;
    cluster
        .api
        .create_all((0..GROUPS).map(|group| objects::deployment(&namespace(group), &format!("app-{group}"), 3)))
        .await?;
    let one_of_each = async || {
        let mut targets = BTreeMap::new();
        for group in 0..namespaces {
            let pods = cluster.api.healthy_pods(&namespace(group), 3 * GROUPS / namespaces).await?;
            targets.extend(pods.into_iter().map(|pod| (pod.labels()["app"].clone(), pod)));
        }
        anyhow::Ok(targets.into_values().collect::<Vec<Pod>>())
    };
    let targets = one_of_each().await?;
    for group in (0..GROUPS).filter(|_| budgets == Budgets::Native || !guarded) {
        let budget = objects::native_budget(&namespace(group), &format!("app-{group}"), json!({"maxUnavailable": 1}));
        cluster.add_native_budget(&budget, 3).await?;
    }
    let entry = json!({"name": "each", "selector": {}, "per": "workload", "maxUnavailable": 1});
    let settings = if budgets == Budgets::Native { json!({}) } else { json!({"podBudgets": [entry]}) };
    let webhook = guard_if(guarded, &cluster, settings, &targets).await?;
    let (mut replies, mut times) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let targets = one_of_each().await?;
        sleep(SETTLING_TIME).await;
        let (round, took) = send_all(&cluster, Disruption::Evict, &targets).await?;
        replies.extend(round);
        times.push(took);
    }
    if let Some(webhook) = webhook {
        let judged = webhook.exchanges().await.into_iter().filter(|call| call.namespace.as_deref() != Some("default"));
        ensure!(judged.count() == replies.len(), "some evictions passed only because the policy fails open");
    }
    times.sort();
    Ok(format!("{}, at worst {:.2} s", summary(&replies, times[times.len() / 2]), times[times.len() - 1].as_secs_f64()))
}

async fn disrupt_in_a_row(guarded: bool, disruption: Disruption, size: usize, room: usize) -> Result<String> {
    let cluster = Cluster::start(NODES).await?;
    let pods = one_group(&cluster, size, room).await?;
    let _webhook = guard_if(guarded, &cluster, json!({}), &pods[..1]).await?;
    let mut took = Duration::ZERO;
    for _ in 0..ROUNDS {
        let (pods, started) = (cluster.api.healthy_pods("shop", size).await?, Instant::now());
        for pod in &pods[..room] {
            disruption.send(&cluster.api, pod).await?.success()?;
        }
        took += started.elapsed();
        sleep(SETTLING_TIME).await;
    }
    Ok(format!("{:.2} s each", (took / ROUNDS).as_secs_f64() / room as f64))
}

/// Ten pods that take 1 s to become Ready, under a `podBudgets` entry that is as wide as the rollout.
async fn roll_out(guarded: bool, kind: &str, width: usize) -> Result<String> {
    let cluster = Cluster::start_with_ready_delay(NODES, Duration::from_secs(1)).await?;
    let mut workload = if kind == "DaemonSet" {
        objects::daemon_set("shop", APP)
    } else {
        objects::workload(kind, "shop", APP, NODES)
    };
    match kind {
        "Deployment" => {
            workload["spec"]["strategy"] = json!({"rollingUpdate": {"maxUnavailable": width, "maxSurge": 0}})
        }
        "DaemonSet" => workload["spec"]["updateStrategy"] = json!({"rollingUpdate": {"maxUnavailable": width}}),
        _ => {}
    }
    cluster.deploy(&workload, NODES).await?;
    let settings = json!({"podBudgets": [{"name": APP, "selector": objects::selector(APP), "maxUnavailable": width}]});
    let _webhook = guard_if(guarded, &cluster, settings, &[cluster.any_pod("shop").await?]).await?;
    let started = Instant::now();
    cluster.api.edit(&workload, &json!({"spec": {"template": {"metadata": {"labels": {"updated": "true"}}}}})).await?;
    let is_updated = |pod: &&Pod| pod.labels().contains_key("updated") && is_available(pod);
    while cluster.api.pods("shop").await?.iter().filter(is_updated).count() < NODES {
        ensure!(started.elapsed() < Duration::from_secs(120), "the rollout of the {kind} did not finish");
        sleep(Duration::from_millis(50)).await;
    }
    Ok(format!("{:.1} s", started.elapsed().as_secs_f64()))
}

/// A delete that no budget covers follows the others after a moment.
async fn delete_at_once(guarded: bool) -> Result<String> {
    let cluster = Cluster::start(NODES).await?;
    let pods = one_group(&cluster, 200, 20).await?;
    cluster.deploy(&objects::deployment("free", APP, 1), 1).await?;
    let free = [cluster.any_pod("free").await?];
    let _webhook = guard_if(guarded, &cluster, json!({}), &[pods[0].clone(), free[0].clone()]).await?;
    let latecomer = async {
        sleep(Duration::from_millis(300)).await;
        send_all(&cluster, Disruption::Delete, &free).await
    };
    let (burst, latecomer) = tokio::try_join!(send_all(&cluster, Disruption::Delete, &pods), latecomer)?;
    Ok(format!("{}; the uncovered one: {}", summary(&burst.0, burst.1), summary(&latecomer.0, latecomer.1)))
}

async fn send_all(cluster: &Cluster, way: Disruption, pods: &[Pod]) -> Result<(Vec<Reply>, Duration)> {
    let started = Instant::now();
    Ok((try_join_all(pods.iter().map(|pod| way.send(&cluster.api, pod))).await?, started.elapsed()))
}

fn summary(replies: &[Reply], took: Duration) -> String {
    let count = |is_such: fn(&Reply) -> bool| replies.iter().filter(|reply| is_such(reply)).count();
    let (passed, refused) = (count(Reply::succeeded), count(|reply| reply.code == 429));
    let failed = replies.len() - passed - refused;
    let counts =
        [(passed, "passed"), (refused, "refused"), (failed, "failed")].into_iter().filter(|(count, _)| *count > 0);
    let counts: Vec<String> = counts.map(|(count, outcome)| format!("{count} {outcome}")).collect();
    format!("{} in {:.2} s", counts.join(", "), took.as_secs_f64())
}

/// As dry runs. Each namespace makes the servers open new watches, which is when a lookup can hang.
async fn evict_cold(guarded: bool) -> Result<String> {
    let cluster = Cluster::start(2 * NODES).await?;
    let mut groups = Vec::new();
    for namespace in (0..300).map(|number| format!("cold-{number}")) {
        cluster.api.create_all([objects::namespace(&namespace), objects::deployment(&namespace, APP, 4)]).await?;
        groups.push(namespace);
    }
    let groups = stream::iter(&groups).then(|namespace| cluster.api.healthy_pods(namespace, 4));
    let groups: Vec<Vec<Pod>> = groups.try_collect().await?;
    let settings = json!({"podBudgets": [{"name": APP, "selector": objects::selector(APP), "maxUnavailable": 2}]});
    let _webhook = guard_if(guarded, &cluster, settings, &[]).await?;
    let requests = (0..).zip(&groups).flat_map(|(number, pods)| pods.iter().map(move |pod| (number, pod)));
    let answered = futures::future::join_all(requests.map(async |(number, pod)| {
        sleep(Duration::from_millis(100) * number).await;
        timeout(Duration::from_secs(4), Disruption::Evict.dry_run(&cluster.api, pod)).await.is_ok()
    }));
    Ok(format!("{} unanswered after 4 s", answered.await.into_iter().filter(|is| !is).count()))
}
