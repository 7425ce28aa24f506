//! Prometheus' own tool checks the chart's alert rules, and runs them on `alerts.yaml`.

use std::fs;
use std::process::Command;

use anyhow::Result;
use disruption_guard_e2e::control_plane::ID_PREFIXES;
use tempfile::TempDir;

use crate::helm::Rendered;
use crate::support::{installed, run};

#[test]
fn each_alert_fires_when_it_should_and_not_before() -> Result<()> {
    assert_eq!(Rendered::with("")?.all("PrometheusRule").count(), 0);
    let chart = Rendered::with("alerts: {enabled: true, labels: {release: monitoring}}")?;
    let rule = chart.only("PrometheusRule");
    assert_eq!(rule["metadata"]["labels"]["release"], "monitoring");
    if !installed(&["promtool"]) {
        return Ok(());
    }
    let folder = TempDir::new()?;
    fs::write(folder.path().join("rules.yaml"), serde_yaml::to_string(&rule["spec"])?)?;
    run(Command::new("promtool").current_dir(&folder).args(["check", "rules", "rules.yaml"]))?;
    for prefix in ID_PREFIXES {
        fs::write(folder.path().join("tests.yaml"), include_str!("alerts.yaml").replace("PREFIX", prefix))?;
        run(Command::new("promtool").current_dir(&folder).args(["test", "rules", "tests.yaml"]))?;
    }
    Ok(())
}
