//! Messages about the override annotation.

use super::words::{Wording, noun, spell};
use crate::model::annotations::OVERRIDE;
use crate::model::finding::Target;
use crate::model::overrides::Void;

impl Wording<'_> {
    pub(super) fn override_written(&self, reason: &str) -> String {
        let until = self.mode.override_lifetime.map_or_else(
            || "until the annotation is removed".to_owned(),
            |lifetime| format!("for the next {}", spell(lifetime)),
        );
        format!("{OVERRIDE} waives this {}'s budgets {until}: {reason}", self.kind.to_lowercase())
    }
}

pub fn used(reason: &str, node: Option<&str>) -> String {
    let what =
        node.map_or_else(|| "not checked".to_owned(), |node| format!("node budgets not checked for node {node}"));
    format!("{what}, because of the annotation {OVERRIDE}: {reason}")
}

pub fn void(holder: &Target, why: Void) -> String {
    let why = match why {
        Void::Expired { ago } => format!("it expired {} ago", spell(ago)),
        Void::Templated => "it comes from the pod's owner or its template".to_owned(),
    };
    format!(
        "The override on {} {} does not count, because {why}. To replace it, annotate with --overwrite and a new reason.",
        noun(holder),
        holder.name()
    )
}

pub fn forbidden() -> String {
    format!(
        "only the users and groups in the policy's overrides setting may write {OVERRIDE}, or renew it, as any `kubectl annotate` on its object does. Ask one of them, or remove it."
    )
}

pub fn in_template() -> String {
    format!(
        "{OVERRIDE} does not count in a pod template. Remove it, and annotate a pod when it has to go, or add an exempt entry."
    )
}
