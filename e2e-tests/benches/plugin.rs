//! `kubectl guard`, start to exit: `status` beside kubectl's own list, and `check` on a repository.
//!
//! Each application is a Deployment of five pods with a budget. The argument `check` or `status` picks one command.
//! `large` adds a cluster of 50,000 pods, which takes 20 minutes and 20 GiB.

use std::fs;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{ApiClient, ControlPlane, Kubectl, objects};
use disruption_guard_e2e::realistic;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;

const PODS_EACH: usize = 5;
const RUNS: usize = 3;

#[tokio::main]
async fn main() -> Result<()> {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with("--"));
    if wanted.as_deref() != Some("status") {
        check().await?;
    }
    if wanted.as_deref() != Some("check") {
        status(wanted.as_deref() == Some("large")).await?;
    }
    Ok(())
}

/// The median time, and the last output.
async fn time(kubectl: &Kubectl, arguments: &str) -> Result<(f64, String)> {
    let (mut times, mut output) = (Vec::<Duration>::new(), String::new());
    for _ in 0..RUNS {
        let started = Instant::now();
        let ran = kubectl.run(arguments).await?;
        times.push(started.elapsed());
        ensure!(ran.status == Some(0), "{arguments}: {}", ran.stderr);
        output = ran.stdout;
    }
    times.sort();
    Ok((times[RUNS / 2].as_secs_f64(), output))
}

/// Every tenth application has a flaw, so that lines are looked up too.
async fn check() -> Result<()> {
    println!("| Files | Namespaces | `check` |\n|--:|--:|--:|");
    for (files, namespaces) in [(1000, 50), (1000, 1), (10_000, 500), (10_000, 1)] {
        let folder = tempfile::tempdir()?;
        for number in 0..files / 2 {
            let (namespace, app) = (format!("team-{}", number % namespaces), format!("app-{number}"));
            let deployment = realistic::deployment(&namespace, &app, if number % 10 == 0 { 1 } else { PODS_EACH });
            let budget = objects::native_budget(&namespace, &app, json!({"minAvailable": 1}));
            for (name, manifest) in [("deployment", deployment), ("budget", budget)] {
                fs::write(folder.path().join(format!("{app}-{name}.yaml")), serde_yaml::to_string(&manifest)?)?;
            }
        }
        let kubectl = Kubectl { kubeconfig: folder.path().join("absent"), folder: folder.path().to_owned() };
        let (took, output) = time(&kubectl, "guard check .").await?;
        ensure!(output.ends_with(&format!(" {} warnings.\n", files / 10)), "{output}");
        println!("| {files} | {namespaces} | {took:.2} s |");
    }
    Ok(())
}

/// Half of the applications share one namespace, and the rest have one for each ten.
async fn status(is_large: bool) -> Result<()> {
    let plane = ControlPlane::start_api_server().await?;
    let (kubectl, mut created) = (plane.admin()?, 0);
    plane.api.create(&objects::namespace(realistic::NAMESPACE)).await?;
    println!("| Pods | Budgets | `kubectl get pods,pdb -A -o json` | `status -A` | Ratio |\n|--:|--:|--:|--:|--:|");
    for applications in [10, 1000].into_iter().chain(is_large.then_some(10_000)) {
        add(&plane.api, created..applications).await?;
        created = applications;
        let (listing, _) = time(&kubectl, "get pods,pdb -A -o json").await?;
        let (took, output) = time(&kubectl, "guard status -A").await?;
        ensure!(output.lines().filter(|row| row.ends_with("<none>")).count() == applications, "{output}");
        let pods = applications * PODS_EACH;
        println!("| {pods} | {applications} | {listing:.2} s | {took:.2} s | {:.2} |", took / listing);
    }
    Ok(())
}

async fn add(api: &ApiClient, applications: Range<usize>) -> Result<()> {
    let team = |number: usize| format!("team-{}", number / 20);
    api.create_all(
        applications.clone().filter(|number| number % 20 == 0).map(|number| objects::namespace(&team(number))),
    )
    .await?;
    let add_one = async |number: usize| {
        let namespace = if number.is_multiple_of(2) { realistic::NAMESPACE.to_owned() } else { team(number) };
        let app = format!("app-{number}");
        let deployment = api.create(&realistic::deployment(&namespace, &app, PODS_EACH)).await?;
        let set = api.create(&realistic::replica_set(&app, &deployment)).await?;
        let pods = (0..PODS_EACH).map(|pod| realistic::pod(&app, &set, pod));
        api.create_all(pods.chain([realistic::native_budget(&namespace, &app)])).await
    };
    stream::iter(applications).map(add_one).buffer_unordered(4).try_collect().await
}
