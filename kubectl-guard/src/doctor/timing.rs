//! The guarantee's assumption: that an admitted change is visible within `turns.propagationDelay`.

use disruption_guard::inspect;
use k8s_openapi::api::admissionregistration::v1::{RuleWithOperations, ValidatingWebhook};

use super::metrics::Latency;
use super::state::is_webhook_of;
use super::{Doctor, Found, Health};

const WEBHOOK_TIME: &str = "apiserver_admission_webhook_admission_duration_seconds";
const ETCD_TIME: &str = "etcd_request_duration_seconds";

/// In milliseconds, for the watch and the clocks, which no metric shows. Advice is rounded up to it too.
const ALLOWANCE: u64 = 50;

/// Each operation that disrupts a pod, with the resources in a rule that would match it.
const DISRUPTIONS: [(&str, &[&str]); 3] = [
    ("DELETE", &["pods", "pods/*", "*", "*/*"]),
    ("UPDATE", &["pods", "pods/*", "pods/resize", "*", "*/*", "*/resize"]),
    ("CREATE", &["pods/eviction", "pods/*", "*/*", "*/eviction"]),
];

impl Doctor<'_> {
    pub(super) fn timing(&self) -> Found {
        let (metrics, mut found, mut slowest) = (self.api.metrics()?, Vec::new(), 0);
        let mut others = self.webhook_configurations()?;
        others.retain(|configuration| !self.known_policies().iter().any(|policy| is_webhook_of(configuration, policy)));
        for webhook in others.iter().flat_map(|configuration| configuration.webhooks.iter().flatten()) {
            let (name, operations) = (webhook.name.as_str(), disruptions_sent_to(webhook));
            let series = [("name", &[name][..]), ("type", &["validating"]), ("operation", &operations)];
            let latency = Latency::of(&metrics, WEBHOOK_TIME, &series);
            slowest = slowest.max(latency.slow_call().unwrap_or(0));
            found.extend((!operations.is_empty()).then(|| match latency.slow_call() {
                Some(took) => (
                    Health::Ok,
                    format!("The webhook {name} also sees pods, and takes {took}ms (calls: {}).", latency.count),
                ),
                None => (
                    Health::Warning,
                    format!("The webhook {name} also sees pods, and this API server has yet to time it."),
                ),
            }));
        }
        let Some(write) =
            Latency::of(&metrics, ETCD_TIME, &[("operation", &["create", "update", "delete"])]).slow_call()
        else {
            found.push((Health::Unknown, format!("The API server's metrics lack {ETCD_TIME}.")));
            return Ok(found);
        };
        found.push((Health::Ok, format!("A write to etcd takes {write}ms.")));
        if let Ok(report) = inspect::review_settings(&self.installation.settings.to_string(), &|_| false) {
            found.push(advice(report.propagation_delay.unsigned_abs(), slowest.saturating_add(write)));
        }
        Ok(found)
    }
}

fn advice(delay: u64, measured: u64) -> (Health, String) {
    let needed = (measured.div_ceil(ALLOWANCE) + 1).saturating_mul(ALLOWANCE);
    if delay >= needed {
        return (Health::Ok, format!("These call for a turns.propagationDelay of {needed}ms, and it is {delay}ms."));
    }
    let fix = "Raise it, and turns.maxWait and the chart's timeouts with it.";
    let risk = "so simultaneous requests can overshoot a budget";
    (
        Health::Problem,
        format!("These call for a turns.propagationDelay of {needed}ms, and it is {delay}ms, {risk}. {fix}"),
    )
}

/// The API server waits for all validating webhooks before it writes.
fn disruptions_sent_to(webhook: &ValidatingWebhook) -> Vec<&'static str> {
    let has =
        |list: &Option<Vec<String>>, wanted: &[&str]| list.iter().flatten().any(|each| wanted.contains(&each.as_str()));
    let is_sent = |(operation, resources): &&(&str, &[&str])| {
        webhook.rules.iter().flatten().any(|rule: &RuleWithOperations| {
            has(&rule.api_groups, &["", "*"])
                && has(&rule.operations, &[operation, "*"])
                && has(&rule.resources, resources)
        })
    };
    DISRUPTIONS.iter().filter(is_sent).map(|(operation, _)| *operation).collect()
}
