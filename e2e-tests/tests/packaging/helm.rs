//! Renders a chart with the real helm.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use kubectl_guard::Policy;
use kubectl_guard::files::read_objects;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{MODULE, in_repository, run};

pub const EVERY_VALUE: &str = include_str!("every-value.yaml");

#[derive(Debug, PartialEq)]
pub struct Rendered(pub Vec<Value>);

impl Rendered {
    /// `values` is YAML text, so that helm sees quotes and nulls as they are written.
    pub fn with(values: &str) -> Result<Self> {
        Self::of(&in_repository("chart"), values)
    }

    pub fn of(chart: &Path, values: &str) -> Result<Self> {
        let folder = TempDir::new()?;
        fs::write(folder.path().join("values.yaml"), values)?;
        fs::write(folder.path().join("image.yaml"), "policyServer: {image: POLICY_SERVER_IMAGE}")?;
        Self::run_helm(&folder, chart, &["--values", "image.yaml", "--values", "values.yaml"])
    }

    /// With its default values.
    pub fn of_foreign_chart(chart: &Path) -> Result<Self> {
        Self::run_helm(&TempDir::new()?, chart, &[])
    }

    fn run_helm(folder: &TempDir, chart: &Path, flags: &[&str]) -> Result<Self> {
        let output = run(Command::new("helm")
            .current_dir(folder)
            .args(["template", "disruption-guard"])
            .arg(chart)
            .args(flags))?;
        let rendered = folder.path().join("rendered.yaml");
        fs::write(&rendered, output.stdout)?;
        read_objects(&rendered).map(Self)
    }

    pub fn all(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |object| object["kind"] == kind)
    }

    pub fn only(&self, kind: &str) -> &Value {
        let found: Vec<_> = self.all(kind).collect();
        assert_eq!(found.len(), 1, "objects of kind {kind}");
        found[0]
    }

    pub fn policies(&self) -> impl Iterator<Item = &Value> {
        self.all("ClusterAdmissionPolicy")
    }

    /// The spec of the policy on `pods`, `nodes` or `manifests`.
    pub fn policy(&self, subject: &str) -> &Value {
        let name = format!("disruption-guard-{subject}");
        let mut policies = self.policies();
        let policy = policies.find(|policy| policy["metadata"]["name"] == name);
        &policy.unwrap_or_else(|| panic!("no policy {name}"))["spec"]
    }

    pub fn settings(&self) -> &Value {
        &self.policy("pods")["settings"]
    }
}

/// Also checks that the module takes the settings of every policy.
pub fn render_valid(values: &str) -> Result<Rendered> {
    let chart = Rendered::with(values)?;
    MODULE.require_valid(chart.settings())?;
    for policy in chart.policies() {
        let settings = &policy["spec"]["settings"];
        MODULE.require_valid(settings)?;
        // The policy for evictions waits less, and the others leave out what they never read.
        let name = policy["metadata"]["name"].as_str().unwrap().trim_start_matches("disruption-guard-");
        for (key, value) in chart.settings().as_object().unwrap() {
            let differs = matches!((name, key.as_str()), ("evictions", "turns") | ("nodes" | "settings", "podBudgets"))
                || name == "records" && key != "maintenanceTaints";
            assert!(differs || settings[key] == *value, "{name}: {key}");
        }
    }
    Ok(chart)
}
