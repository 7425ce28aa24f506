//! Findings in, a response and a log line out. All wording is here.

mod budgets;
mod codes;
mod faults;
pub mod judgement;
mod manifests;
mod overrides;
mod queues;
pub mod status;
mod words;

use std::collections::HashMap;

use kubewarden_policy_sdk::response::ValidationResponse;

use crate::admission::Request;
use crate::host::Event;
use crate::model::fault::FieldError;
use crate::model::finding::{Finding, Issue};
use crate::model::time::Millis;
use crate::model::verdict::Findings;
use words::Wording;
pub use words::plural;

const MOST_WARNINGS: usize = 16;
const MAX_DETAIL_BYTES: usize = 768;

/// Never 404 or 409: Karpenter reads both as "the pod is gone".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Code {
    BadRequest = 400,
    /// Drain tools retry it.
    NotNow = 429,
    /// For the audit scanner alone, which reports it as an error and not as the object's fault.
    Failed = 500,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Refusal {
    code: Code,
    message: String,
}

pub struct Verdict<'f> {
    findings: &'f Findings,
    request: Option<&'f Request<'f>>,
    refusal: Option<Refusal>,
    warnings: Vec<String>,
}

impl<'f> Verdict<'f> {
    /// The first finding that refuses stands. Those that don't refuse become warnings.
    pub fn of(findings: &'f Findings, request: Option<&'f Request<'f>>) -> Self {
        let mut verdict = Self { findings, request, refusal: None, warnings: Vec::new() };
        let (refusing, warning): (Vec<_>, Vec<_>) = findings.all.iter().partition(|found| findings.mode.refuses(found));
        let is_void_override = |finding: &&Finding| matches!(finding.issue, Issue::OverrideVoid { .. });
        verdict.refusal = refusing.first().map(|first| {
            // An audit's report has no warnings, so its one message lists all.
            let listed = refusing.iter().copied().take(if findings.mode.is_audit { MOST_WARNINGS } else { 1 });
            let parts = listed.chain(warning.iter().copied().filter(is_void_override));
            let message = parts.map(|finding| verdict.message(finding)).collect::<Vec<_>>().join(" ");
            Refusal { code: code(&first.issue, findings.mode.is_audit), message }
        });
        for finding in warning.into_iter().filter(|finding| refusing.is_empty() || !is_void_override(finding)) {
            let message = (verdict.warnings.len() < MOST_WARNINGS).then(|| verdict.message(finding));
            verdict.warnings.extend(message.filter(|message| !verdict.warnings.contains(message)));
        }
        verdict
    }

    fn message(&self, finding: &Finding) -> String {
        let (namespace, kind) = self.request.map_or(("", ""), |request| (&request.namespace, &request.kind.kind));
        let mode = self.findings.mode;
        Wording { mode, namespace, kind, refuses: mode.refuses(finding) }.of(&finding.issue)
    }

    /// `None` for a request that passes without a word, and for an audit, which has its report.
    pub fn event(&self, waited: impl FnOnce() -> Millis) -> Option<Event> {
        let Findings { mode, all, .. } = self.findings;
        let weight = |finding: &&Finding| match finding.issue {
            _ if mode.refuses(finding) => 0,
            Issue::Override { .. } | Issue::OverrideWritten { .. } => 1,
            Issue::OverrideVoid { .. } | Issue::SizeCounted(..) | Issue::MissingDomainLabel { .. } => 3,
            _ => 2,
        };
        let finding = all.iter().min_by_key(weight).filter(|_| !mode.is_audit)?;
        let (outcome, detail) = match (&self.refusal, override_reason(finding)) {
            (Some(refusal), _) => ("refused", refusal.message.clone()),
            (_, Some(reason)) => ("overridden", reason.to_owned()),
            _ => ("warned", self.message(finding)),
        };
        let field =
            |read: fn(&Request) -> String, limit| truncate_json(&self.request.map(read).unwrap_or_default(), limit);
        // The limits keep a line below 2 KB, and cut no valid name.
        Some(Event {
            outcome,
            reason: codes::reason(&finding.issue),
            budget: truncate_json(&codes::budget(&finding.issue), 256),
            waited: waited(),
            detail: truncate_json(&detail, MAX_DETAIL_BYTES),
            operation: field(|request| format!("{:?}", request.operation).to_uppercase(), 16),
            kind: field(|request| request.kind.kind.to_string(), 64),
            namespace: field(|request| request.namespace.to_string(), 64),
            name: field(|request| request.object_name().to_string(), 256),
            user: field(|request| request.user.name().to_owned(), 256),
        })
    }
}

/// For settings as they are loaded.
pub fn guards_nothing(part: &FieldError) -> Event {
    let detail = truncate_json(&part.to_string(), MAX_DETAIL_BYTES);
    Event { outcome: "warned", reason: codes::GUARDS_NOTHING, detail, ..Event::default() }
}

/// One line that takes at most `max_bytes` in a JSON string, and 3 more if it was cut.
fn truncate_json(text: &str, max_bytes: usize) -> String {
    let (mut line, mut byte_count) = (String::new(), 0);
    for character in text.chars().map(|character| if character.is_control() { ' ' } else { character }) {
        byte_count += character.len_utf8() + usize::from(matches!(character, '"' | '\\'));
        if byte_count > max_bytes {
            return line + "...";
        }
        line.push(character);
    }
    line
}

fn override_reason(finding: &Finding) -> Option<&str> {
    match &finding.issue {
        Issue::Override { reason, .. } | Issue::OverrideWritten { reason } => Some(reason),
        _ => None,
    }
}

fn code(issue: &Issue, is_audit: bool) -> Code {
    match issue.is_in_request() {
        true => Code::BadRequest,
        false if is_audit => Code::Failed,
        false => Code::NotNow,
    }
}

impl Wording<'_> {
    fn of(&self, issue: &Issue) -> String {
        match issue {
            Issue::BadInput(error) => self.bad_input(error),
            Issue::Lookup(error) => self.failed_lookup(error),
            Issue::NoKruise(error) => format!("podUnavailableBudgets is enabled, but {}", faults::cannot_read(error)),
            Issue::Undecidable(budget, why) => self.undecidable(budget, why),
            Issue::Waived(budget, waiver) => self.waived(budget, waiver),
            Issue::SizeEstimated(budget, error) => {
                format!("the size of {} is an estimate: {}", self.title(budget), faults::cannot_read(error))
            }
            Issue::SizeCounted(budget, why) => self.format_counted_size(budget, why),
            Issue::MissingDomainLabel { budget, label, node } => self.format_missing_label(budget, label, node),
            Issue::Held { target, groups, reason } => self.held(target, groups, reason),
            Issue::Queued { target, place } => self.queued(target, place),
            Issue::JustMarked { target, place, wait } => self.just_marked(target, place, *wait),
            Issue::QueueBehind { target, place } => self.queue_behind(target, place),
            Issue::JoinsQueue(place) => self.joins_queue(place),
            Issue::Strategy(breach) => self.strategy(breach),
            Issue::Stalled(daemon_set, stall) => manifests::stalled(daemon_set, *stall),
            Issue::Flaw(flaw) => self.flaw(flaw),
            Issue::NoBudget(workload, size) => manifests::no_budget(workload, *size),
            Issue::Override { reason, node } => overrides::used(reason, node.as_deref()),
            Issue::OverrideWritten { reason } => self.override_written(reason),
            Issue::OverrideForbidden => overrides::forbidden(),
            Issue::OverrideVoid { holder, why } => overrides::void(holder, *why),
            Issue::OverrideInTemplate => overrides::in_template(),
            Issue::BadSettings(error) => self.bad_settings(error),
            Issue::GuardsNothing(part) => part.to_string(),
        }
    }
}

impl From<Verdict<'_>> for ValidationResponse {
    fn from(Verdict { findings, refusal, warnings, .. }: Verdict) -> Self {
        let overridden = findings.all.iter().find_map(override_reason).map(str::to_owned);
        Self {
            accepted: refusal.is_none(),
            code: refusal.as_ref().map(|refusal| refusal.code as u16),
            message: refusal.map(|refusal| refusal.message),
            mutated_object: None,
            audit_annotations: overridden.map(|reason| HashMap::from([("override".to_owned(), reason)])),
            warnings: Some(warnings).filter(|warnings| !warnings.is_empty()),
        }
    }
}
