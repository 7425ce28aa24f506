//! Kubewarden itself on the test control plane: its charts, controller, policy server and audit scanner.
//!
//! The stand-in kubelet runs no containers. So each program runs here as a process, with the account,
//! certificate and configuration that its pod would get.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::Api;
use serde_json::Value;

use super::chart::{ID_PREFIXES, NAMESPACE, RELEASE, for_a_process, number_in};
use super::process::{Process, free_ports};
use super::{ControlPlane, PolicyServer, ServerOptions, ServerProgram, built_module, eventually, objects, programs};
use crate::in_repository;

const CONTROLLER: &str = "kubewarden-controller";
/// What the chart calls the controller's account and Deployment, in a release `kubewarden`.
const CONTROLLER_NAME: &str = "kubewarden-admission-controller";
const SCANNER: &str = "audit-scanner";

pub struct Kubewarden<'p> {
    plane: &'p ControlPlane,
    controller: Option<Process>,
    server: Option<PolicyServer>,
}

impl<'p> Kubewarden<'p> {
    /// The folder of Kubewarden's charts. Fails with what is missing, if its programs can't be run.
    pub fn find_charts() -> Result<PathBuf> {
        for program in [CONTROLLER, SCANNER, "policy-server", "kwctl"] {
            programs::find(program).ok().with_context(|| format!("{program} is not on PATH"))?;
        }
        env::var_os("KUBEWARDEN_CHARTS")
            .map(PathBuf::from)
            .context("KUBEWARDEN_CHARTS does not name Kubewarden's charts")
    }

    pub async fn install(plane: &'p ControlPlane, charts: &Path) -> Result<Self> {
        plane.api.create(&objects::namespace(NAMESPACE)).await?;
        let chart = charts.join("admission-controller");
        plane
            .helm(&[
                "install",
                "kubewarden",
                &chart.to_string_lossy(),
                "--no-hooks",
                "--set=policyServer.enabled=false",
            ])
            .await?;
        let mut kubewarden = Self { plane, controller: None, server: None };
        kubewarden.start_controller().await?;
        Ok(kubewarden)
    }

    pub async fn start_controller(&mut self) -> Result<()> {
        let (plane, [port]) = (self.plane, free_ports()?);
        let home = plane.new_path("controller");
        self.mount("kubewarden-webhook-server-cert", &home.join("k8s-webhook-server/serving-certs")).await?;
        let service = format!("{CONTROLLER_NAME}-webhook-service");
        let mut command = Process::command(&programs::find(CONTROLLER)?);
        command
            .env("KUBECONFIG", plane.account_kubeconfig(&plane.url, CONTROLLER_NAME).await?)
            .env("TMPDIR", home)
            .args(["--metrics-bind-address=0", "--health-probe-bind-address=0"])
            .arg(format!("--webhook-service-name={service}"))
            .args([format!("--deployments-namespace={NAMESPACE}"), format!("--webhook-server-port={port}")]);
        let mut controller = Process::spawn(&mut command, plane.new_path("kubewarden-controller.log"))?;
        controller
            .wait_until_ready(async || Ok(tokio::net::TcpStream::connect(("127.0.0.1", port)).await.map(drop)?))
            .await?;
        plane.services.route(&service, port).await;
        self.controller = Some(controller);
        Ok(())
    }

    pub fn stop_controller(&mut self) {
        self.controller = None;
    }

    /// Installs or upgrades this project's chart, and returns what Helm prints.
    pub async fn apply_chart(&self, values: &Value) -> Result<String> {
        let (chart, values) = (in_repository("chart"), self.plane.write("values.yaml", values.to_string())?);
        let (chart, values) = (chart.to_string_lossy(), values.to_string_lossy());
        self.plane.helm(&["upgrade", "--install", RELEASE, &chart, "--reset-values", "--values", &values]).await
    }

    /// The `policies.yml` that the controller has written.
    pub async fn policies_file(&self) -> Result<BTreeMap<String, Value>> {
        let stored: ConfigMap = Api::namespaced(self.plane.api.kube(), NAMESPACE).get(&server_name()).await?;
        Ok(serde_json::from_str(stored.data.unwrap_or_default().get("policies.yml").context("no policies.yml")?)?)
    }

    pub async fn server_deployment(&self) -> Result<Deployment> {
        Ok(Api::namespaced(self.plane.api.kube(), NAMESPACE).get(&server_name()).await?)
    }

    /// Waits until the controller has caught up with every policy, then runs a server on what it wrote.
    /// Only the module's address is changed.
    pub async fn start_server(&mut self) -> Result<()> {
        let plane = self.plane;
        let mut policies = eventually("the controller to write every policy's settings", async || {
            let listed: Value = plane.api.get(objects::POLICIES_PATH).await?.success()?.json()?;
            let written = self.policies_file().await?;
            for policy in listed["items"].as_array().into_iter().flatten() {
                let id = [ID_PREFIXES[0], policy["metadata"]["name"].as_str().unwrap_or_default()].concat();
                let is_written = written.get(&id).is_some_and(|entry| entry["settings"] == policy["spec"]["settings"]);
                ensure!(is_written && policy["status"]["policyStatus"] == "active", "{id}: {}", policy["status"]);
            }
            Ok(written)
        })
        .await?;
        let program = ServerProgram::detect()?;
        let module = program.module_url(plane, &built_module()?)?;
        policies.values_mut().for_each(|entry| entry["module"] = module.clone().into());
        let pod =
            self.server_deployment().await?.spec.and_then(|spec| spec.template.spec).context("no pod template")?;
        let variables = pod.containers[0].env.as_deref().unwrap_or_default();
        let certificates = plane.new_path("pki");
        self.mount(&server_name(), &certificates).await?;
        let options = ServerOptions {
            program,
            policies: serde_json::to_value(policies)?,
            kubeconfig: plane.account_kubeconfig(&plane.url, &pod.service_account_name.unwrap_or_default()).await?,
            workers: number_in(variables, "KUBEWARDEN_WORKERS")?,
            timeout_seconds: number_in(variables, "KUBEWARDEN_POLICY_TIMEOUT")?,
            variables: for_a_process(variables),
            open_file_limit: None,
        };
        let server = PolicyServer::start_with_certificate_in(plane, &options, &certificates).await?;
        plane.services.route(&server_name(), server.port).await;
        self.server = Some(server);
        Ok(())
    }

    pub fn stop_server(&mut self) {
        self.server = None;
    }

    /// Runs the audit scanner once over everything, and returns the reports that it stored.
    pub async fn scan(&self) -> Result<Vec<Value>> {
        let (plane, port) = (self.plane, self.server.as_ref().context("the server is down")?.port);
        let mut command = Process::command(&programs::find(SCANNER)?);
        command
            .env("KUBECONFIG", plane.account_kubeconfig(&plane.url, SCANNER).await?)
            .args([
                "--kubewarden-namespace",
                NAMESPACE,
                "--report-kind",
                "openreports",
                "--loglevel=error",
                "--insecure-ssl",
            ])
            .arg(format!("--policy-server-url=https://127.0.0.1:{port}"));
        Process::spawn(&mut command, plane.new_path("audit-scanner.log"))?.finish().await?;
        let kinds = "reports.openreports.io,clusterreports.openreports.io";
        let mut reports: Value = serde_json::from_str(&plane.kubectl(&["get", kinds, "-A", "-o", "json"]).await?)?;
        Ok(serde_json::from_value(reports["items"].take())?)
    }

    async fn mount(&self, secret: &str, folder: &Path) -> Result<()> {
        let secret: Secret = Api::namespaced(self.plane.api.kube(), NAMESPACE).get(secret).await?;
        fs::create_dir_all(folder)?;
        Ok(secret.data.into_iter().flatten().try_for_each(|(name, content)| fs::write(folder.join(name), content.0))?)
    }
}

fn server_name() -> String {
    format!("policy-server-{RELEASE}")
}
