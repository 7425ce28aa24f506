//! Messages for what could not be read or counted, and for budgets that let a request past.

use super::words::{Wording, object};
use crate::model::annotations::OVERRIDE;
use crate::model::budget::Source;
use crate::model::fault::{Cause, FieldError, LookupError};
use crate::model::finding::{NoSize, Undecidable, Waiver};
use crate::model::group::GroupKey;
use crate::model::kinds::{ACCESS_REVIEW, group_of};
use crate::model::selector::LabelKey;
use crate::model::text::excerpt;
use crate::model::workload::Sizeless;

impl Wording<'_> {
    pub(super) fn bad_input(&self, error: &FieldError) -> String {
        format!("{}disruption-guard cannot read {error}", if self.refuses { "" } else { "not checked: " })
    }

    pub(super) fn bad_settings(&self, error: &FieldError) -> String {
        let outcome = if self.refuses { "would" } else { "will, if it runs this version of disruption-guard," };
        format!("the policy server {outcome} exit on these settings: {error}")
    }

    pub(super) fn failed_lookup(&self, error: &LookupError) -> String {
        if !self.refuses {
            return format!("not checked: {}", cannot_read(error));
        }
        let way_out = self.mode.allow_override.then(|| format!(" or annotate the object with {OVERRIDE}=\"<reason>\""));
        format!(
            "{}. To go ahead unchecked, set onLookupError: allow{}.",
            cannot_read(error),
            way_out.unwrap_or_default()
        )
    }

    pub(super) fn undecidable(&self, budget: &GroupKey, why: &Undecidable) -> String {
        match why {
            Undecidable::Unreadable(error) => self.failed_lookup(error),
            Undecidable::MoreOwnersThan(limit) => {
                format!("{} spans more than the limit of {limit} owners: split it.", self.title(budget))
            }
            Undecidable::NoSize(why) => self.no_size(budget, why),
        }
    }

    pub(super) fn waived(&self, budget: &GroupKey, waiver: &Waiver) -> String {
        let title = self.title(budget);
        let why = match waiver {
            Waiver::Teardown => format!("the pod's owner is being deleted, so {title} does not hold it"),
            Waiver::Controller => format!("{title} does not hold this controller"),
            Waiver::NoMember => format!("the pod is on none of the nodes of {title}"),
            Waiver::NoNodes => format!("expectedPods.nodes of {title} selects no node"),
            Waiver::NeverOpens => format!(
                "{title} leaves no room even at full health, so a service account would wait for ever. To hold it anyway, add a podBudgets entry."
            ),
            Waiver::EveryRight => format!(
                "{title} is kept closed by its operator, and an account with every right may be that operator. To hold it anyway, add a podBudgets entry."
            ),
            Waiver::WritesPodStatus => format!(
                "{title} does not apply to a delete by a service account that may write pods/status. To apply it anyway, add a podBudgets entry."
            ),
            Waiver::ForcedDrain => format!(
                "{title} does not apply to software that deletes a pod from a draining node while no pod is recovering. To apply it anyway, add a podBudgets entry."
            ),
            Waiver::SizeIsACount => {
                format!("with no size declared, {title} can't tell a missing pod from a scale-down")
            }
            Waiver::NoSize(why) => self.no_size(budget, why),
        };
        format!("not checked: {why}")
    }

    pub(super) fn format_counted_size(&self, budget: &GroupKey, why: &NoSize) -> String {
        format!("missing pods are not counted: {}", self.no_size(budget, why))
    }

    pub(super) fn format_missing_label(&self, budget: &GroupKey, label: &LabelKey, node: &str) -> String {
        format!(
            "node {} lacks the label {} that oneDomainAtATime names in {}, so each such node counts as a domain of its own. Correct the setting, or label the nodes.",
            excerpt(node),
            label.as_str(),
            self.title(budget)
        )
    }

    fn no_size(&self, budget: &GroupKey, NoSize { limit, owner }: &NoSize) -> String {
        let why = match owner {
            None => "they have no owner".to_owned(),
            Some((_, Sizeless::Unreadable(error))) => cannot_read(error),
            Some((owner, Sizeless::Deleted | Sizeless::Gone)) => format!("their owner, {}, is gone", object(owner)),
            Some((owner, Sizeless::NotScalable)) => format!("their owner, {}, has no scale subresource", object(owner)),
        };
        let fix = match budget.source {
            Source::Settings => "Set expectedPods in that entry",
            _ => "A whole number for minAvailable would need no size",
        };
        format!("{} ({limit}) needs to know how many pods there should be, but {why}. {fix}.", self.title(budget))
    }
}

pub fn cannot_read(LookupError { api_version, kind, cause }: &LookupError) -> String {
    let why = match cause {
        Cause::NoSuchObject => "the object does not exist".to_owned(),
        Cause::NoSuchKind => "the cluster has no such kind".to_owned(),
        Cause::NotGranted => {
            format!(
                "add {{apiVersion: {api_version}, kind: {kind}}} to the policy's contextAwareResources (with the chart, to customWorkloads)"
            )
        }
        Cause::Forbidden { plural } => {
            let verbs = if kind == ACCESS_REVIEW.name { "create" } else { "get, list and watch" };
            let group = group_of(api_version);
            let dot = if group.is_empty() { "" } else { "." };
            format!("the policy server's service account needs {verbs} on {plural}{dot}{group}")
        }
        Cause::BadName(name) => format!("{name:?} is not a valid name"),
        Cause::Malformed(error) => error.to_string(),
        Cause::Failed(text) => text.clone(),
    };
    format!("disruption-guard cannot read {api_version}/{kind}: {why}")
}
