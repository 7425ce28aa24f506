//! Edits to this module's own ClusterAdmissionPolicies. Settings that don't load make the server exit.

use super::Context;
use crate::model::budget::Action;
use crate::model::finding::Issue;
use crate::model::selector::Selector;
use crate::model::verdict::{Denied, Findings};
use crate::objects::object::Object;
use crate::settings::Settings;

/// Other modules' policies may be sent too, and their settings are none of this one's business.
const OWN_LABEL: (&str, &str) = ("app.kubernetes.io/name", "disruption-guard");

pub fn judge(context: &Context, findings: &mut Findings) -> Result<(), Denied> {
    let new: Object = findings.require(context.request.object())?;
    let old: Option<Object> = findings.require(context.request.replaced_object())?;
    let is_own = new.metadata.labels.value(OWN_LABEL.0) == Some(OWN_LABEL.1);
    if !is_own || old.as_ref().is_some_and(|old| settings_of(old) == settings_of(&new)) {
        return Ok(());
    }
    let namespaces: Selector = new.field("spec.namespaceSelector").ok().flatten().unwrap_or_default();
    let is_left_out = |namespace: &str| namespaces.excludes("kubernetes.io/metadata.name", namespace);
    match Settings::validate(settings_of(&new), &is_left_out) {
        Ok((_, idle)) => idle.into_iter().for_each(|part| findings.warn(Issue::GuardsNothing(part))),
        Err(_) if findings.accept_override(new.metadata.override_reason()) => {}
        Err(error) => {
            // Another version may know more settings, and what is broken already must stay open to repair.
            let must_pass = old.is_some_and(|old| {
                old.raw("spec.module").ok() != new.raw("spec.module").ok()
                    || Settings::validate(settings_of(&old), &|_| false).is_err()
            });
            findings.record(if must_pass { Action::Warn } else { Action::Deny }, Issue::BadSettings(error));
        }
    }
    Ok(())
}

fn settings_of<'a>(policy: &Object<'a>) -> &'a str {
    policy.raw("spec.settings").ok().flatten().unwrap_or("{}")
}
