//! Installs a rendered chart: its role, its replicas, and the webhooks that call them.

use std::io::{Write, stderr};
use std::sync::Once;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use k8s_openapi::api::core::v1::Pod;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::balancer::Balancer;
use super::chart::{NAMESPACE, for_a_process, number_in};
use super::{
    ApiClient, Chart, ControlPlane, Disruption, Exchange, PolicyServer, ServerOptions, ServerProgram, Verdict,
    WatchProxy, built_module, eventually, objects,
};

/// Dropping it stops the servers and leaves the webhooks registered, as in an outage.
pub struct Webhook {
    replicas: Vec<PolicyServer>,
    balancer: Balancer,
    pod_policy: String,
}

impl Webhook {
    pub async fn install(plane: &ControlPlane, chart: &Chart) -> Result<Self> {
        Self::install_with_api_at(plane, chart, &plane.url).await
    }

    pub async fn install_behind_proxy(plane: &ControlPlane, chart: &Chart) -> Result<(Self, WatchProxy)> {
        let proxy = WatchProxy::start(&ApiClient::new(&plane.url, &plane.certificate, None)?)?;
        Ok((Self::install_with_api_at(plane, chart, &proxy.url).await?, proxy))
    }

    async fn install_with_api_at(plane: &ControlPlane, chart: &Chart, url: &str) -> Result<Self> {
        plane.api.create(&objects::namespace(NAMESPACE)).await?;
        plane.api.create_all(chart.access.clone()).await?;
        let program = ServerProgram::detect()?;
        let options = ServerOptions {
            policies: chart.policies_file(&program.module_url(plane, &built_module()?)?),
            program,
            kubeconfig: plane.account_kubeconfig(url, &chart.server.service_account_name).await?,
            workers: number_in(&chart.server.env, "KUBEWARDEN_WORKERS")?,
            timeout_seconds: number_in(&chart.server.env, "KUBEWARDEN_POLICY_TIMEOUT")?,
            variables: for_a_process(&chart.server.env),
            open_file_limit: chart.server.open_file_limit,
        };
        announce(&options.program);
        let starts = (0..chart.server.replicas).map(|_| PolicyServer::start(plane, &options));
        let replicas = try_join_all(starts).await?;
        let clients = replicas.iter().map(|replica| replica.client.clone());
        let ids = chart.list_ids();
        let webhook = Self {
            balancer: Balancer::start(&plane.certificate, clients.collect()).await?,
            pod_policy: ids.iter().rfind(|id| !id.ends_with("-evictions")).context("there is no policy")?.clone(),
            replicas,
        };
        // The API server learns of them in order, and the wait is for the one that sees evictions.
        let mut configurations = chart.webhook_configurations(&webhook.balancer.url, &plane.certificate.pem);
        configurations.sort_by_key(|each| ids.iter().position(|id| each["metadata"]["name"] == *id));
        for configuration in configurations {
            plane.api.create(&configuration).await?;
        }
        webhook.wait_until_called(&plane.api).await?;
        Ok(webhook)
    }

    /// Every call that the API server has made so far.
    pub async fn exchanges(&self) -> Vec<Exchange> {
        self.balancer.exchanges().await
    }

    pub fn policy_log(&self) -> Vec<Value> {
        self.replicas.iter().flat_map(PolicyServer::policy_log).collect()
    }

    /// All that the servers have printed.
    pub fn get_output(&self) -> String {
        self.replicas.iter().map(PolicyServer::get_output).collect()
    }

    /// Posts a review of a pod straight to a replica, counted round the replicas.
    pub async fn validate(&self, replica: usize, review: &Value) -> Result<Verdict> {
        let replica = &self.replicas[replica % self.replicas.len()];
        replica.validate(&self.pod_policy, review).await
    }

    /// Has every replica open the watches that a decision on this pod needs.
    pub async fn warm_up(&self, pod: &Pod) -> Result<()> {
        let mut review = Disruption::Evict.review(pod);
        review["request"]["dryRun"] = json!(true);
        // Now and then Kubewarden never answers the first use of a list.
        eventually("the watches to open", async || {
            let answers = try_join_all((0..self.replicas.len()).map(|n| self.validate(n, &review)));
            timeout(Duration::from_secs(5), answers).await?.map(drop)
        })
        .await
    }

    /// The API server learns of a new webhook through a watch of its own.
    async fn wait_until_called(&self, api: &ApiClient) -> Result<()> {
        let absent = json!({"metadata": {"namespace": "default", "name": "absent"}});
        let absent = serde_json::from_value(absent)?;
        eventually("the API server to call the webhook", async || {
            let reply = Disruption::Evict.dry_run(api, &absent).await?;
            ensure!(!self.exchanges().await.is_empty(), "{}", reply.message());
            Ok(())
        })
        .await
    }
}

fn announce(program: &ServerProgram) {
    static ANNOUNCED: Once = Once::new();
    // Not `eprintln!`, which the test runner would swallow.
    ANNOUNCED.call_once(|| drop(writeln!(stderr(), "The module is served by {program}.")));
}
