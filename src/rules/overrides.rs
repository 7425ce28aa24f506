//! Who may write the override annotation, and whether one counts.

use super::Context;
use crate::admission::Subject;
use crate::model::budget::Action;
use crate::model::finding::{Issue, Target};
use crate::model::overrides::Override;
use crate::model::verdict::{Denied, Findings};
use crate::objects::object::Object;
use crate::objects::workload::template_override;

pub fn judge_write(context: &Context, findings: &mut Findings) -> Result<(), Denied> {
    let Context { request, settings, .. } = context;
    match request.written_override().filter(|_| settings.mode.allow_override) {
        None => Ok(()),
        Some(_) if !settings.override_writers.include(request.user.name(), request.user.groups()) => {
            findings.add(Action::Deny, Issue::OverrideForbidden)
        }
        // A manifest is judged as it is written, so the record of the use will do.
        Some(_) if matches!(request.subject(), Subject::Manifest | Subject::Policy) => Ok(()),
        Some(reason) => findings.add(Action::Warn, Issue::OverrideWritten { reason }),
    }
}

/// Records that the override on `holder` is used, or why it is not.
pub fn accept(context: &Context, found: Option<Override>, holder: Target, findings: &mut Findings) -> bool {
    let mode = context.settings.mode;
    let Some(found) = found.filter(|_| mode.allow_override) else {
        return false;
    };
    let void = found.void(mode.override_lifetime, context.arrived);
    findings.warn(match (void, holder) {
        (Some(why), holder) => Issue::OverrideVoid { holder, why },
        (None, Target::Node(node)) => Issue::Override { reason: found.reason, node: Some(node) },
        (None, Target::Pod(..)) => Issue::Override { reason: found.reason, node: None },
    });
    void.is_none()
}

pub fn judge_template(new: &Object, old: Option<&Object>, findings: &mut Findings) {
    let is_unchanged = old.is_some_and(|old| old.has_template_of(new));
    if template_override(new).is_some() && new.metadata.controller().is_none() && !is_unchanged {
        findings.warn(Issue::OverrideInTemplate);
    }
}
