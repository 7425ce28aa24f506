//! Phrases that several messages share.

use crate::model::annotations::OVERRIDE;
use crate::model::budget::{Disruption, Source};
use crate::model::finding::Target;
use crate::model::group::{GroupKey, Part};
use crate::model::reference::Reference;
use crate::model::text::excerpt;
use crate::model::time::{Millis, SECOND};
use crate::model::verdict::Mode;

const NAMES_SHOWN: usize = 3;

/// What a message depends on, besides its finding.
pub struct Wording<'a> {
    pub mode: Mode,
    /// The request's.
    pub namespace: &'a str,
    pub kind: &'a str,
    /// The message is the refusal, and not a warning.
    pub refuses: bool,
}

impl Wording<'_> {
    /// A warning must not read like a refusal, since the request goes ahead.
    pub(super) fn forbids(&self, target: &Target) -> String {
        format!("{} not allow {} now", if self.refuses { "does" } else { "only warns, or it would" }, doing(target))
    }

    pub fn title(&self, GroupKey { source, name, part }: &GroupKey) -> String {
        let budget = match source {
            Source::Native => format!("PodDisruptionBudget {}/{name}", self.namespace),
            Source::Kruise => format!("PodUnavailableBudget {}/{name}", self.namespace),
            Source::Settings => format!("podBudgets entry {name}"),
            Source::Nodes => format!("nodeBudgets entry {name}"),
        };
        match part {
            None => budget,
            Some(part) => format!("{budget} ({})", part_name(part)),
        }
    }

    pub fn annotate(&self, target: &Target, annotation: &str) -> String {
        match target {
            Target::Pod(name, _) => format!("kubectl annotate pod -n {} {name} {annotation}", self.namespace),
            Target::Node(name) => format!("kubectl annotate node {name} {annotation}"),
        }
    }

    /// Ends a sentence that says how to wait.
    pub fn or_override(&self, target: &Target, next_step: &str) -> String {
        if self.mode.allow_override {
            format!(", or override{next_step}: {}", self.annotate(target, &format!("{OVERRIDE}=\"<reason>\"")))
        } else {
            ".".to_owned()
        }
    }
}

pub fn part_name(part: &Part) -> String {
    excerpt(&match part {
        Part::Workload(workload) => object(workload),
        Part::Revision(revision) => format!("revision {revision}"),
        Part::Node(node) => format!("node {node}"),
        Part::Label(key, value) => format!("{}={value}", key.as_str()),
    })
}

pub fn noun(target: &Target) -> &'static str {
    match target {
        Target::Pod(..) => "pod",
        Target::Node(_) => "node",
    }
}

/// Such as "deleting pod web-0".
fn doing(target: &Target) -> String {
    let verb = match target {
        Target::Pod(_, Disruption::Delete) => "deleting",
        Target::Pod(_, Disruption::Evict) => "evicting",
        Target::Pod(_, Disruption::Update) => "updating",
        Target::Pod(_, Disruption::Resize) => "resizing",
        Target::Node(_) => "marking",
    };
    format!("{verb} {} {}", noun(target), target.name())
}

pub fn object(reference: &Reference) -> String {
    excerpt(&format!("{} {}", &*reference.kind, &*reference.name))
}

/// A few names, then a count.
pub fn few(mut names: impl Iterator<Item = String>) -> String {
    let shown = names.by_ref().take(NAMES_SHOWN).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A span for people to read, rounded up to the largest unit that keeps it useful.
pub fn spell(span: Millis) -> String {
    const MINUTE: Millis = 60 * SECOND;
    const HOUR: Millis = 60 * MINUTE;
    const DAY: Millis = 24 * HOUR;
    let units = [(3 * DAY, DAY, "d"), (3 * HOUR, HOUR, "h"), (30 * MINUTE, MINUTE, "m"), (SECOND, SECOND, "s")];
    let (_, length, unit) = units.into_iter().find(|(from, ..)| span >= *from).unwrap_or((0, 1, "ms"));
    format!("{}{unit}", (span - 1) / length + 1)
}
