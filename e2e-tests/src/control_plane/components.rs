//! Starts etcd, the API server, the controller manager and the scheduler.

use std::fs;
use std::iter::repeat_with;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::process::{Process, free_ports};
use super::services::Services;
use super::tls::Certificate;
use super::{ApiClient, GUEST_NODE, programs};

const ADMIN: &str = "admin";
const AUDIT_LOG: &str = "audit.log";
const CONTROLLER_MANAGER: &str = "system:kube-controller-manager";
const SCHEDULER: &str = "system:kube-scheduler";

/// Those that create, count or delete pods, and the one that fills the role `view`. The rest would only slow the start.
const CONTROLLERS: &str = "clusterrole-aggregation,daemonset,deployment,disruption,garbagecollector,job,namespace,\
    nodelifecycle,podgc,replicaset,replicationcontroller,serviceaccount,statefulset,\
    taint-eviction-controller";

pub struct ControlPlane {
    /// A cluster administrator.
    pub api: ApiClient,
    pub(super) url: String,
    pub(super) certificate: Certificate,
    pub(super) services: Services,
    secret: String,
    etcd_url: String,
    pub(super) api_port: u16,
    files_made: AtomicUsize,
    /// For reads and for writes. `None` throttles nothing.
    in_flight_limits: Option<[usize; 2]>,
    // Declared before the folder, so that they stop before it is removed.
    api_server: Option<Process>,
    processes: Vec<Process>,
    folder: TempDir,
}

impl ControlPlane {
    pub async fn start() -> Result<Self> {
        let mut plane = Self::start_api_server().await?;
        let scheduler = plane.spawn_component("kube-scheduler", SCHEDULER, &[])?;
        let mut manager = plane.spawn_component(
            "kube-controller-manager",
            CONTROLLER_MANAGER,
            &["--use-service-account-credentials", &format!("--controllers={CONTROLLERS}")],
        )?;
        let made_by_manager = "/api/v1/namespaces/default/serviceaccounts/default";
        manager.wait_until_ready(async || plane.api.get(made_by_manager).await?.success().map(drop)).await?;
        plane.processes.extend([scheduler, manager]);
        Ok(plane)
    }

    /// Only etcd and the API server: objects stay exactly as they are written.
    pub async fn start_api_server() -> Result<Self> {
        let folder = TempDir::with_prefix("disruption-guard-")?;
        let certificate = Certificate::generate(folder.path())?;
        let [etcd_port, peer_port, api_port] = free_ports()?;
        // Given an IP address, Kubewarden checks the certificate against an in-cluster name.
        let url = format!("https://localhost:{api_port}");
        let secret: String = repeat_with(fastrand::alphanumeric).take(32).collect();
        let mut plane = Self {
            api: ApiClient::new(&url, &certificate, Some(&token(&secret, ADMIN)))?,
            url,
            certificate,
            services: Services::start()?,
            secret,
            etcd_url: format!("http://127.0.0.1:{etcd_port}"),
            api_port,
            files_made: AtomicUsize::new(0),
            in_flight_limits: None,
            api_server: None,
            processes: Vec::new(),
            folder,
        };

        let mut etcd = plane.spawn_etcd(peer_port)?;
        let health = ApiClient::new(&plane.etcd_url, &plane.certificate, None)?;
        etcd.wait_until_ready(async || health.get("/health").await?.success().map(drop)).await?;
        plane.processes.push(etcd);
        plane.run_api_server().await?;
        Ok(plane)
    }

    /// Kills the API server, and starts it again after a while. Everything else keeps running.
    pub async fn api_server_outage(&mut self, lasts: Duration) -> Result<()> {
        self.api_server = None;
        tokio::time::sleep(lasts).await;
        self.run_api_server().await
    }

    /// Restarts the API server with priority and fairness, and these limits on reads and writes in flight.
    pub async fn enable_flow_control(&mut self, in_flight_limits: [usize; 2]) -> Result<()> {
        self.in_flight_limits = Some(in_flight_limits);
        self.api_server_outage(Duration::ZERO).await
    }

    async fn run_api_server(&mut self) -> Result<()> {
        let mut api_server = self.spawn_api_server()?;
        api_server.wait_until_ready(async || self.api.get("/readyz").await?.success().map(drop)).await?;
        self.api_server = Some(api_server);
        Ok(())
    }

    /// The API server's audit events, for patches and deletes of pods.
    pub fn audit_log(&self) -> Result<Vec<Value>> {
        let log = fs::read_to_string(self.folder().join(AUDIT_LOG))?;
        Ok(log.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
    }

    pub fn admin_kubeconfig(&self) -> Result<PathBuf> {
        self.kubeconfig(&self.url, &token(&self.secret, ADMIN))
    }

    pub(super) fn guest_token(&self) -> String {
        token(&self.secret, &format!("system:node:{GUEST_NODE}"))
    }

    pub(super) fn kubeconfig(&self, url: &str, token: &str) -> Result<PathBuf> {
        let cluster = json!({"server": url, "certificate-authority": self.certificate.file});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        });
        self.write("kubeconfig", config.to_string())
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn new_path(&self, name: &str) -> PathBuf {
        let number = self.files_made.fetch_add(1, Ordering::Relaxed);
        self.folder().join(format!("{number}-{name}"))
    }

    pub(super) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.new_path(name);
        fs::write(&path, content)?;
        Ok(path)
    }

    fn spawn_etcd(&self, peer_port: u16) -> Result<Process> {
        let (url, peer_url) = (self.etcd_url.as_str(), format!("http://127.0.0.1:{peer_port}"));
        let mut command = Process::command(&programs::find("etcd")?);
        command
            .arg("--data-dir")
            .arg(self.new_path("etcd"))
            .args(["--listen-client-urls", url, "--advertise-client-urls", url])
            .args(["--listen-peer-urls", &peer_url])
            .args(["--initial-advertise-peer-urls", &peer_url])
            .arg(format!("--initial-cluster=default={peer_url}"))
            // A shared disk can stall a commit for longer than `propagationDelay`.
            .arg("--unsafe-no-fsync");
        Process::spawn(&mut command, self.new_path("etcd.log"))
    }

    fn spawn_api_server(&self) -> Result<Process> {
        let users = [
            (ADMIN, "system:masters"),
            (CONTROLLER_MANAGER, "system:authenticated"),
            (SCHEDULER, "system:authenticated"),
            (&format!("system:node:{GUEST_NODE}"), "system:nodes"),
        ];
        let tokens = users.map(|(user, group)| format!("{},{user},{user},{group}\n", token(&self.secret, user)));
        let audit_policy = json!({
            "apiVersion": "audit.k8s.io/v1",
            "kind": "Policy",
            "omitStages": ["RequestReceived"],
            "rules": [{"level": "Metadata", "verbs": ["patch", "delete"], "resources": [{"resources": ["pods"]}]}],
        });
        let Certificate { file, key_file, .. } = &self.certificate;
        let mut command = Process::command(&programs::find("kube-apiserver")?);
        for (flag, path) in [
            ("--token-auth-file", &self.write("tokens.csv", tokens.concat())?),
            ("--audit-policy-file", &self.write("audit-policy.json", audit_policy.to_string())?),
            ("--audit-log-path", &self.folder().join(AUDIT_LOG)),
            ("--tls-cert-file", file),
            ("--tls-private-key-file", key_file),
            ("--service-account-key-file", file),
            ("--service-account-signing-key-file", key_file),
        ] {
            command.arg(flag).arg(path);
        }
        command.env("HTTPS_PROXY", &self.services.url).env("NO_PROXY", "localhost");
        // The stand-in kubelet starts a thousand pods at once, and does not retry when throttled.
        let [read_limit, write_limit] = self.in_flight_limits.unwrap_or([10_000; 2]);
        command
            .arg(format!("--max-requests-inflight={read_limit}"))
            .arg(format!("--max-mutating-requests-inflight={write_limit}"))
            // Without it, every 429 comes from a budget.
            .arg(format!("--enable-priority-and-fairness={}", self.in_flight_limits.is_some()))
            .arg(format!("--etcd-servers={}", self.etcd_url))
            .arg(format!("--secure-port={}", self.api_port))
            .arg(format!("--service-account-issuer={}", self.url))
            .args([
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--authorization-mode=Node,RBAC",
                "--enable-admission-plugins=NodeRestriction",
                // Both wait for a controller, and there may be none.
                "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            ]);
        Process::spawn(&mut command, self.new_path("kube-apiserver.log"))
    }

    fn spawn_component(&self, program: &str, user: &str, flags: &[&str]) -> Result<Process> {
        let mut command = Process::command(&programs::find(program)?);
        command
            .arg("--kubeconfig")
            .arg(self.kubeconfig(&self.url, &token(&self.secret, user))?)
            .args(["--leader-elect=false", "--secure-port=0"])
            .args(["--kube-api-qps=200", "--kube-api-burst=200"])
            .args(flags);
        Process::spawn(&mut command, self.new_path(&format!("{program}.log")))
    }
}

fn token(secret: &str, user: &str) -> String {
    format!("{secret}-{user}")
}
