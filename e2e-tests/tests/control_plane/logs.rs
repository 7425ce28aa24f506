//! What the servers print, under the chart's log level.

use std::process::Stdio;

use anyhow::{Context, Result};
use disruption_guard_e2e::control_plane::{Cluster, Disruption, objects};
use kube::ResourceExt;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::support::{APP, logged, pod_budget};

#[tokio::test(flavor = "multi_thread")]
async fn lines_are_short_under_305_budgets_and_the_documented_command_summarizes_them() -> Result<()> {
    let cluster = Cluster::start(1).await?;
    let make_entry = |index| json!({"name": format!("app-{index}"), "selector": objects::selector(&format!("app-{index}")), "maxUnavailable": 1});
    let budgets = Vec::from_iter((0..304).map(make_entry).chain([pod_budget(&["shop"], 0)]));
    let webhook = cluster.guard(json!({"podBudgets": budgets, "warnOnly": true})).await?;
    cluster.deploy(&objects::deployment("shop", APP, 3), 3).await?;
    for pod in cluster.api.pods("shop").await? {
        Disruption::Delete.send(&cluster.api, &pod).await?.success()?;
        logged(&webhook, "NoRoom", &pod.name_any()).await?;
    }

    let output = webhook.get_output();
    let longest = output.lines().max_by_key(|line| line.len()).context("the servers printed nothing")?;
    assert!(longest.len() < 2000, "{longest}");
    let summary = run_shell(find_documented_pipeline()?, &output).await?;
    let rows = Vec::from_iter(summary.lines().map(str::trim));
    assert_eq!(rows, ["3 admin\tpodBudgets/web-budget\tNoRoom", "1 admin\tpodBudgets/web-budget\tBudgetCheck"]);
    println!("The longest line has {} bytes", longest.len());
    Ok(())
}

/// What follows `kubectl logs` in the command that summarizes the warnings.
fn find_documented_pipeline() -> Result<&'static str> {
    let mut lines = include_str!("../../../docs/monitoring.md").lines();
    lines.find(|line| line.contains("uniq -c")).context("the docs have no such command")
}

async fn run_shell(script: &str, input: &str) -> Result<String> {
    let mut shell = Command::new("sh").args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    shell.stdin.take().context("no standard input")?.write_all(input.as_bytes()).await?;
    Ok(shell.wait_with_output().await?.stdout.try_into()?)
}
