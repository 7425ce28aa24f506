//! What each rule costs, in the simulator and in Kubewarden's policy-server if that is on PATH,
//! beside a policy that accepts at once and one that decides from typed, unmasked lists.
//! Arguments pick the cases whose titles contain them.

mod cases;
mod timing;
mod world;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cases::{Case, Policy, Program};
use disruption_guard_e2e::control_plane::{ControlPlane, PolicyServer, ServerOptions, ServerProgram};
use disruption_guard_e2e::in_repository;
use disruption_guard_e2e::simulator::Module;
use kubectl_guard::{Evaluation, HostCall, Policy as _, Snapshot};
use serde_json::{Value, json};
use timing::Runner;
use tokio::task::block_in_place;
use world::World;

const SIZES: [usize; 4] = [10, 100, 1000, 5000];

#[tokio::main]
async fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let plane = ControlPlane::start_api_server().await?;
    let mut world = World::new(&plane.api).await?;
    let policies = cases::policies();
    let server = Server::start(&plane, &policies).await?;
    let modules = [Program::Guard, Program::AcceptAtOnce, Program::Plain]
        .map(|program| Ok((program, Module::load(path_of(program))?)));
    let modules = modules.into_iter().collect::<Result<BTreeMap<_, _>>>()?;

    let mut tables = Tables::default();
    for size in SIZES {
        eprintln!("measuring at {size}");
        world.grow_to(size).await?;
        let mut cases = cases::cases(&world)?;
        cases.retain(|case| wanted.is_empty() || wanted.iter().any(|word| case.title.contains(word)));
        let simulator = Simulator {
            modules: &modules,
            policies: &policies,
            cluster: Arc::new(Snapshot::from_objects(world.stored.clone())?),
        };
        if let Some(server) = &server {
            tables.add_times("Milliseconds in policy-server", &cases, timing::measure(server, &cases).await?);
        }
        tables.add_times("Milliseconds in the simulator", &cases, timing::measure(&simulator, &cases).await?);
        for case in &cases {
            tables.add(
                "Host calls, KiB across the boundary, and MiB of guest memory",
                case.title,
                simulator.resources(case)?,
            );
        }
        tables.add(
            "Milliseconds in the simulator",
            "Settings validation: that many budgets",
            milliseconds(time_validation(&modules[&Program::Guard], size)?),
        );
    }
    tables.print();
    println!("The module is {} KiB.", std::fs::metadata(path_of(Program::Guard))?.len() / 1024);
    Ok(())
}

fn path_of(program: Program) -> PathBuf {
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| in_repository("target"), PathBuf::from);
    let reference = |name| target.join("wasm32-unknown-unknown/release/examples").join(name);
    match program {
        Program::Guard => in_repository("policy.wasm"),
        Program::AcceptAtOnce => reference("accept.wasm"),
        Program::Plain => reference("plain.wasm"),
    }
}

fn time_validation(module: &Module, budgets: usize) -> Result<Duration> {
    let settings = serde_json::value::to_raw_value(&cases::many_budgets(budgets))?;
    let once = |_| {
        let started = Instant::now();
        block_in_place(|| module.require_valid(&settings)).map(|()| started.elapsed())
    };
    Ok(timing::median((0..15).map(once).collect::<Result<_>>()?))
}

struct Simulator<'a> {
    modules: &'a BTreeMap<Program, Module>,
    policies: &'a [Policy],
    cluster: Arc<Snapshot>,
}

impl Simulator<'_> {
    fn policy(&self, case: &Case) -> Result<(&Module, &Value)> {
        let policy = self.policies.iter().find(|policy| policy.id == case.policy).context("no such policy")?;
        Ok((&self.modules[&policy.program], &policy.settings))
    }

    fn evaluate(&self, case: &Case) -> Result<Evaluation> {
        let (module, settings) = self.policy(case)?;
        block_in_place(|| module.validate(&case.request, settings, self.cluster.clone()))
    }

    fn resources(&self, case: &Case) -> Result<String> {
        let (module, settings) = self.policy(case)?;
        let calls = self.evaluate(case)?.host_calls;
        let bytes: usize = calls.iter().map(|call: &HostCall| call.request_bytes + call.reply_bytes()).sum();
        let memory = block_in_place(|| module.peak_memory(&case.request, settings, self.cluster.clone()))?;
        Ok(format!("{}, {}, {:.1}", calls.len(), bytes.div_ceil(1024), memory as f64 / f64::from(1 << 20)))
    }
}

impl Runner for Simulator<'_> {
    async fn judge(&self, case: &Case) -> Result<(bool, String)> {
        let response = self.evaluate(case)?.response;
        Ok((response.accepted, response.message.unwrap_or_default()))
    }

    fn process_id(&self) -> u32 {
        std::process::id()
    }
}

struct Server(PolicyServer);

impl Server {
    async fn start(plane: &ControlPlane, policies: &[Policy]) -> Result<Option<Self>> {
        let program @ ServerProgram::Kubewarden(_) = ServerProgram::detect()? else {
            eprintln!("SKIPPED: policy-server is not on PATH, so only the simulator is measured");
            return Ok(None);
        };
        let metadata: Value = serde_yaml::from_str(include_str!("../../../policy-metadata.yml"))?;
        let mut entries = serde_json::Map::new();
        for policy in policies {
            let entry = json!({
                "module": program.module_url(plane, &path_of(policy.program))?,
                "settings": policy.settings,
                "contextAwareResources": metadata["contextAwareResources"],
                "hostCapabilities": ["*"],
                "timeoutEvalSeconds": 30,
            });
            entries.insert(policy.id.to_owned(), entry);
        }
        let options = ServerOptions {
            program,
            policies: entries.into(),
            kubeconfig: plane.admin_kubeconfig()?,
            workers: Some(64),
            timeout_seconds: Some(30),
            open_file_limit: None,
            // As the chart sets it.
            variables: vec![("TOKIO_WORKER_THREADS".to_owned(), "1".to_owned())],
        };
        Ok(Some(Self(PolicyServer::start(plane, &options).await?)))
    }
}

impl Runner for Server {
    async fn judge(&self, case: &Case) -> Result<(bool, String)> {
        let verdict = self.0.validate(case.policy, &case.review).await?;
        Ok((verdict.allowed, verdict.message().to_owned()))
    }

    fn process_id(&self) -> u32 {
        self.0.process_id()
    }
}

fn milliseconds(time: Duration) -> String {
    let time = time.as_secs_f64() * 1000.0;
    format!("{time:.*}", if time < 10.0 { 2 } else { 1 })
}

/// By heading: rows in the order of their first cell, with a cell for each size.
#[derive(Default)]
struct Tables(BTreeMap<&'static str, Vec<(&'static str, Vec<String>)>>);

impl Tables {
    fn add(&mut self, heading: &'static str, title: &'static str, cell: String) {
        let rows = self.0.entry(heading).or_default();
        match rows.iter_mut().find(|(known, _)| *known == title) {
            Some((_, cells)) => cells.push(cell),
            None => rows.push((title, vec![cell])),
        }
    }

    fn add_times(&mut self, heading: &'static str, cases: &[Case], times: Vec<Duration>) {
        for (case, time) in cases.iter().zip(times) {
            self.add(heading, case.title, milliseconds(time));
        }
    }

    fn print(&self) {
        for (heading, rows) in self.0.iter().rev() {
            println!("| {heading} | {} |", SIZES.map(|size| size.to_string()).join(" | "));
            println!("|---|{}", "--:|".repeat(SIZES.len()));
            rows.iter().for_each(|(title, cells)| println!("| {title} | {} |", cells.join(" | ")));
            println!();
        }
    }
}
