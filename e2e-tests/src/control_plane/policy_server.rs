//! One server process that runs the policies of a `policies.yml`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::process::{Process, free_ports};
use super::{ApiClient, ControlPlane, Reply, ServerProgram};

pub struct ServerOptions {
    pub program: ServerProgram,
    /// The content of `policies.yml`.
    pub policies: Value,
    pub kubeconfig: PathBuf,
    /// `None` leaves the server's default.
    pub workers: Option<usize>,
    /// For the policies that set none. `None` leaves the server's default.
    pub timeout_seconds: Option<usize>,
    pub open_file_limit: Option<usize>,
    /// Further variables of its environment, if it is Kubewarden's.
    pub variables: Vec<(String, String)>,
}

pub struct PolicyServer {
    pub(super) client: ApiClient,
    pub(super) port: u16,
    process: Process,
}

/// The `response` of an AdmissionReview.
#[derive(Clone, Debug, Deserialize)]
pub struct Verdict {
    pub allowed: bool,
    status: Option<Status>,
}

#[derive(Clone, Debug, Deserialize)]
struct Status {
    code: Option<u16>,
    message: Option<String>,
}

impl Verdict {
    /// Refused for now, as opposed to admitted or failed.
    pub fn must_wait(&self) -> bool {
        !self.allowed && self.status.as_ref().is_some_and(|status| status.code == Some(429))
    }

    pub fn message(&self) -> &str {
        self.status.as_ref().and_then(|status| status.message.as_deref()).unwrap_or_default()
    }

    pub(super) fn from_reply(reply: &Reply) -> Result<Self> {
        #[derive(Deserialize)]
        struct Review {
            response: Verdict,
        }
        Ok(reply.json::<Review>()?.response)
    }
}

impl PolicyServer {
    pub async fn start(plane: &ControlPlane, options: &ServerOptions) -> Result<Self> {
        Self::start_with_certificate_in(plane, options, plane.folder()).await
    }

    /// The folder has `tls.crt` and `tls.key`.
    pub(super) async fn start_with_certificate_in(
        plane: &ControlPlane,
        options: &ServerOptions,
        folder: &Path,
    ) -> Result<Self> {
        let [port, probe_port] = free_ports()?;
        let (ServerProgram::Simulator(program) | ServerProgram::Kubewarden(program)) = &options.program;
        let set_limit = options.open_file_limit.map(|limit| format!("ulimit -n {limit} && ")).unwrap_or_default();
        let mut command = Process::command(Path::new("sh"));
        command.args(["-c", &format!(r#"{set_limit}exec "$@""#), "sh"]).arg(program);
        if let ServerProgram::Kubewarden(_) = options.program {
            // Without a local trust file, it calls Sigstore as it starts.
            command.arg("--sigstore-trust-config").arg(plane.write("trust.json", "{}")?);
            command.args(options.timeout_seconds.map(|seconds| format!("--policy-timeout={seconds}")));
            command.envs(options.variables.iter().cloned());
        }
        let policies = plane.write("policies.yml", serde_yaml::to_string(&options.policies)?)?;
        command
            .current_dir(plane.folder())
            .env("KUBECONFIG", &options.kubeconfig)
            .args(["--addr", "127.0.0.1", "--port", &port.to_string()])
            .args(["--readiness-probe-port", &probe_port.to_string()])
            .args(options.workers.map(|count| format!("--workers={count}")))
            .arg("--policies")
            .arg(policies)
            .arg("--cert-file")
            .arg(folder.join("tls.crt"))
            .arg("--key-file")
            .arg(folder.join("tls.key"));
        let mut process = Process::spawn(&mut command, plane.new_path("policy-server.log"))?;

        let connect = |url: String| ApiClient::new(&url, &plane.certificate, None);
        let probe = connect(format!("http://127.0.0.1:{probe_port}"))?;
        process.wait_until_ready(async || probe.get("/readiness").await?.success().map(drop)).await?;
        let client = connect(format!("https://127.0.0.1:{port}"))?;
        Ok(Self { client, port, process })
    }

    /// Posts an AdmissionReview to the policy with this id in `policies.yml`.
    pub async fn validate(&self, policy: &str, review: &Value) -> Result<Verdict> {
        let reply = self.client.post(&format!("/validate/{policy}"), review).await?;
        Verdict::from_reply(&reply.success()?)
    }

    /// The fields of each line that the module has logged.
    pub(super) fn policy_log(&self) -> Vec<Value> {
        let parse_fields = |line: &str| serde_json::from_str(line.split_once(" data=")?.1).ok();
        self.get_output().lines().filter_map(parse_fields).collect()
    }

    pub(super) fn get_output(&self) -> String {
        self.process.output()
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }
}
