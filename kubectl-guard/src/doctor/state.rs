//! Whether the policies are in force, and their server is fit.

use anyhow::Result;
use disruption_guard::inspect;
use k8s_openapi::api::admissionregistration::v1::ValidatingWebhook;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::PodSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;

use super::{Doctor, Found, Health, problems_or};
use crate::Kind;
use crate::cluster::{Selection, kinds};
use crate::policy::{Installed, Requests};

/// A validating or a mutating one. Their webhooks share every field that is read here.
#[derive(Deserialize)]
pub struct WebhookConfiguration {
    metadata: ObjectMeta,
    pub webhooks: Option<Vec<ValidatingWebhook>>,
}

impl Doctor<'_> {
    pub(super) fn policy_states(&self) -> Found {
        let policies = match self.policies.as_deref() {
            Err(error) => {
                return Ok(vec![(Health::Unknown, format!("{error:#}. The rest assumes none is installed."))]);
            }
            Ok([]) => return Ok(vec![(Health::Warning, "disruption-guard is not installed.".to_owned())]),
            Ok(policies) => policies,
        };
        let mut configurations = self.webhook_configurations()?;
        if policies.iter().any(|policy| policy.spec.mutating) {
            configurations.extend(self.list_webhook_configurations("MutatingWebhookConfiguration")?);
        }
        let problems = policies.iter().filter_map(|policy| {
            let (name, state) = (policy.name(), policy.status.get("policyStatus").and_then(|state| state.as_str()));
            match state {
                Some("active") if configurations.iter().any(|each| is_webhook_of(each, policy)) => None,
                Some("active") => {
                    Some(format!("{name} has no webhook, so it is sent nothing. Is Kubewarden's controller running?"))
                }
                _ => Some(format!(
                    "{name} is {}, not active. See: kubectl describe clusteradmissionpolicy {name}",
                    state.unwrap_or("new")
                )),
            }
        });
        Ok(problems_or(problems.collect(), format!("All {} are active.", policies.len())))
    }

    pub(super) fn settings(&self) -> Found {
        let Self { installation, cluster, .. } = self;
        let is_left_out =
            |namespace: &str| matches!(installation.is_sent(Requests::AboutPods, namespace, cluster), Ok(false));
        let report = match inspect::review_settings(&installation.settings.to_string(), &is_left_out) {
            Ok(report) => report,
            Err(error) => return Ok(vec![(Health::Problem, format!("The policy server exits on them: {error}"))]),
        };
        let warn_only = report.warn_only.then(|| "The policy only warns, and refuses nothing.".to_owned());
        let warnings = report.idle.iter().map(ToString::to_string).chain(warn_only);
        Ok([(Health::Ok, "They load.".to_owned())]
            .into_iter()
            .chain(warnings.map(|it| (Health::Warning, it)))
            .collect())
    }

    pub(super) fn server(&self) -> Found {
        let Some(name) = self.server_name() else { return Ok(Vec::new()) };
        let Some(server) = self.server_deployment()? else {
            return Ok(vec![(
                Health::Problem,
                format!("There is no Deployment {name}. Is Kubewarden's controller running?"),
            )]);
        };
        let wanted = server.spec.as_ref().and_then(|spec| spec.replicas).unwrap_or(1);
        let ready = server.status.as_ref().and_then(|status| status.ready_replicas).unwrap_or(0);
        let health = match ready {
            0 => Health::Problem,
            _ if ready < wanted.max(2) => Health::Warning,
            _ => Health::Ok,
        };
        let risk = if health == Health::Ok { "" } else { " Pod deletes fail while none is." };
        let mut found = vec![(health, format!("{ready} of {wanted} replicas of {name} are ready.{risk}"))];
        if ready > 0 && is_rolling_out(&server) {
            let text = "The servers are being replaced, and the old ones keep the old settings until they have gone.";
            found.push((Health::Warning, text.to_owned()));
        }

        let labels = Some("app.kubernetes.io/part-of=kubewarden".to_owned());
        let beside =
            Selection { labels, ..Selection::of(&kinds::apps("Deployment"), server.metadata.namespace.as_deref()) };
        let beside: Vec<Deployment> = self.api.list(beside)?.iter().map(|each| each.read()).collect::<Result<_>>()?;
        let controller = beside.iter().filter_map(image).find(|(program, _)| program.ends_with("controller"));
        if let Some(((_, own), (_, controllers))) = image(&server).zip(controller).filter(|((_, a), (_, b))| a != b) {
            let advice = "Run `helm upgrade`, or set policyServer.image.";
            found.push((
                Health::Warning,
                format!("The server is {own}, and Kubewarden's controller {controllers}. {advice}"),
            ));
        }
        Ok(found)
    }

    fn server_name(&self) -> Option<String> {
        let server = Installed::main(self.known_policies())?.spec.policy_server.as_deref();
        Some(format!("policy-server-{}", server.unwrap_or("default")))
    }

    pub(super) fn server_deployment(&self) -> Result<Option<Deployment>> {
        let Some(name) = self.server_name() else { return Ok(None) };
        self.api
            .list(Selection::for_get(&kinds::apps("Deployment"), None, &name))?
            .first()
            .map(|it| it.read())
            .transpose()
    }

    pub(super) fn webhook_configurations(&self) -> Result<Vec<WebhookConfiguration>> {
        self.list_webhook_configurations("ValidatingWebhookConfiguration")
    }

    fn list_webhook_configurations(&self, kind: &str) -> Result<Vec<WebhookConfiguration>> {
        let kind = Kind::new("admissionregistration.k8s.io/v1", kind);
        self.cluster.list(&kind, None)?.iter().map(|each| each.read()).collect()
    }
}

/// Kubewarden's prefix is `kw.cap.` from 1.37.2 on, and `clusterwide-` before.
pub fn is_webhook_of(configuration: &WebhookConfiguration, policy: &Installed) -> bool {
    let prefix = configuration.metadata.name.as_deref().and_then(|name| name.strip_suffix(policy.name()));
    matches!(prefix, Some("kw.cap." | "clusterwide-"))
}

pub fn pod_spec(deployment: &Deployment) -> Option<&PodSpec> {
    deployment.spec.as_ref()?.template.spec.as_ref()
}

/// The last part of its name, and its tag.
fn image(deployment: &Deployment) -> Option<(&str, &str)> {
    let reference = pod_spec(deployment)?.containers.first()?.image.as_deref()?;
    reference.split('@').next()?.rsplit('/').next()?.split_once(':')
}

fn is_rolling_out(Deployment { metadata, status, .. }: &Deployment) -> bool {
    status.as_ref().is_some_and(|status| {
        status.observed_generation < metadata.generation || status.updated_replicas < status.replicas
    })
}
