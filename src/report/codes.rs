//! What a log line says about a finding, for programs to read. `docs/monitoring.md` lists the codes.

use crate::model::budget::Source;
use crate::model::finding::{DenyReason, Issue, Undecidable, Waiver};
use crate::model::group::{Group, GroupKey, Shortage};
use crate::model::id::Id;
use crate::model::overrides::Void;

pub fn reason(issue: &Issue) -> &'static str {
    match issue {
        Issue::Held { target, groups, reason } => match (Group::tightest(groups, Id::of(target.name())), reason) {
            (Some((_, Shortage::DownInAnotherDomain)), _) => "DownInAnotherDomain",
            (Some(_), _) | (_, DenyReason::NoRoom) => "NoRoom",
            (_, DenyReason::NotItsTurn { .. }) => "NotItsTurn",
            (_, DenyReason::RetriedEvictions { .. } | DenyReason::OlderServer { .. }) => "Unsettled",
            (_, DenyReason::CacheBehind) => "CacheBehind",
            (_, DenyReason::Busy { .. }) => "Busy",
            (_, DenyReason::SlotTooShort { .. }) => "TurnTooShort",
        },
        Issue::Queued { .. } => "NodeQueued",
        Issue::JustMarked { .. } => "NotItsTurn",
        Issue::QueueBehind { .. } => "CacheBehind",
        Issue::JoinsQueue(_) => "JoinsQueue",
        Issue::Lookup(_) | Issue::NoKruise(_) | Issue::SizeEstimated(..) => "LookupFailed",
        Issue::Undecidable(_, Undecidable::Unreadable(_)) => "LookupFailed",
        Issue::Undecidable(..) | Issue::Waived(_, Waiver::NoSize(_)) | Issue::SizeCounted(..) => "NoSize",
        Issue::MissingDomainLabel { .. } => "MissingDomainLabel",
        Issue::Waived(..) => "Waived",
        Issue::Strategy(_) => "UpdateStrategy",
        Issue::Stalled(..) => "RolloutStalled",
        Issue::Flaw(_) => "BudgetCheck",
        Issue::NoBudget(..) => "NoBudget",
        Issue::BadInput(_) => "BadInput",
        Issue::BadSettings(_) => "BadSettings",
        Issue::GuardsNothing(_) => GUARDS_NOTHING,
        Issue::Override { .. } => "OverrideUsed",
        Issue::OverrideWritten { .. } => "OverrideWritten",
        Issue::OverrideForbidden => "OverrideForbidden",
        Issue::OverrideVoid { why: Void::Expired { .. }, .. } => "OverrideExpired",
        Issue::OverrideVoid { why: Void::Templated, .. } | Issue::OverrideInTemplate => "OverrideInTemplate",
    }
}

pub const GUARDS_NOTHING: &str = "GuardsNothing";

/// Such as `podBudgets/etcd`: the setting that it comes under, and its name. Empty if there is none.
pub fn budget(issue: &Issue) -> String {
    let key = match issue {
        Issue::Held { target, groups, .. } => {
            let short = Group::tightest(groups, Id::of(target.name())).map(|(group, _)| group);
            short.or(groups.first()).map(|group| &group.key)
        }
        Issue::Undecidable(key, _)
        | Issue::Waived(key, _)
        | Issue::SizeEstimated(key, _)
        | Issue::SizeCounted(key, _)
        | Issue::MissingDomainLabel { budget: key, .. } => Some(key),
        Issue::Queued { place, .. }
        | Issue::JustMarked { place, .. }
        | Issue::QueueBehind { place, .. }
        | Issue::JoinsQueue(place) => Some(&place.pool),
        Issue::Flaw(flaw) => Some(&flaw.budget),
        Issue::Strategy(breach) => return strategy_rule(&breach.rule),
        _ => None,
    };
    key.map(name_of).unwrap_or_default()
}

pub fn name_of(GroupKey { source, name, .. }: &GroupKey) -> String {
    format!("{}/{name}", setting(*source))
}

pub fn strategy_rule(name: &str) -> String {
    format!("updateStrategies/{name}")
}

pub fn setting(source: Source) -> &'static str {
    match source {
        Source::Native => "podDisruptionBudgets",
        Source::Kruise => "podUnavailableBudgets",
        Source::Settings => "podBudgets",
        Source::Nodes => "nodeBudgets",
    }
}
