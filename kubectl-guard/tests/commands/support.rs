use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_kubectl-guard");

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let run = command.output().unwrap();
        let [stdout, stderr] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: run.status.code(), stdout, stderr }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn assert_says(&self, status: i32, text: &str) {
        let says = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(self.status == Some(status) && says, "expected {status} and {text:?} in {self:#?}");
    }
}

pub fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// Whoever runs the tests may have a cluster configured. It must stay out of them.
pub fn guard(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.current_dir(folder).args(arguments.split(' ')).env_clear().env("KUBECONFIG", "absent");
    command
}

pub struct Folder(pub TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, text) in files {
            let path = folder.0.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        folder
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut guard(self.0.path(), arguments))
    }
}

/// YAML for objects in the namespace `shop`. The last argument of each holds further fields.
pub mod yaml {
    pub fn node(name: &str, spec: &str) -> String {
        format!(
            "---\n{{apiVersion: v1, kind: Node, metadata: {{name: {name}, labels: {{host: {name}}}}}, spec: {{{spec}}}}}\n"
        )
    }

    pub fn workload(kind: &str, app: &str, spec: &str) -> String {
        format!(
            "---\napiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: {app}, namespace: shop}}\nspec: {{selector: {{matchLabels: {{app: {app}}}}}, template: {{metadata: {{labels: {{app: {app}}}}}}}, {spec}}}\n"
        )
    }

    pub fn budget(name: &str, app: &str, spec: &str) -> String {
        format!(
            "---\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {{name: {name}, namespace: shop}}\nspec: {{selector: {{matchLabels: {{app: {app}}}}}, {spec}}}\n"
        )
    }

    /// With a Ready pod on each of `nodes`.
    pub fn running(kind: &str, app: &str, nodes: &[&str]) -> String {
        let owner = format!("{{apiVersion: apps/v1, kind: {kind}, name: {app}, uid: {app}, controller: true}}");
        let pods = nodes.iter().enumerate().map(|(number, node)| {
            format!(
                "---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {app}-{number}, namespace: shop, labels: {{app: {app}}}, ownerReferences: [{owner}]}}\nspec: {{nodeName: {node}}}\nstatus: {{phase: Running, conditions: [{{type: Ready, status: 'True'}}]}}\n"
            )
        });
        let replicas = if kind == "DaemonSet" { String::new() } else { format!("replicas: {}", nodes.len()) };
        workload(kind, app, &replicas) + &pods.collect::<String>()
    }
}
