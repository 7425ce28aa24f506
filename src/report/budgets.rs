//! Refusals for someone on call: the budget, have and need, who is down, and the way out.

use super::words::{Wording, few, noun, object, spell};
use crate::model::annotations::NEXT;
use crate::model::budget::{Disruption, Source};
use crate::model::finding::{DenyReason, Target};
use crate::model::group::{Group, Missing, Origin, Shortage, Tightening};
use crate::model::id::Id;
use crate::model::member::{Domain, Member};
use crate::model::pod::Reason;
use crate::model::text::excerpt;
use crate::model::time::{Millis, SECOND, Timing, format_timestamp};

impl Wording<'_> {
    pub(super) fn held(&self, target: &Target, groups: &[Group], reason: &DenyReason) -> String {
        let id = Id::of(target.name());
        let (title, why) = match Group::tightest(groups, id) {
            Some((group, shortage)) => (
                self.title(&group.key),
                lack_of_room(group.unit_key.as_ref().map_or(noun(target), |_| "unit"), group, shortage, id),
            ),
            None => {
                (few(groups.iter().map(|group| self.title(&group.key))), self.explain_timing(target, groups, reason))
            }
        };
        // An override waives the policy, and not the API server's own check.
        let kubernetes_agrees = matches!(target, Target::Pod(_, Disruption::Evict))
            && groups.iter().any(|group| group.key.source == Source::Native && group.shortage(id).is_some());
        let way_out = self.or_override(target, if kubernetes_agrees { " and delete it" } else { "" });
        format!("{title} {}: {why}{way_out}", self.forbids(target))
    }

    fn explain_timing(&self, target: &Target, groups: &[Group], reason: &DenyReason) -> String {
        let current = self.mode.turns;
        let advise = |Timing { propagation_delay, max_wait }: &Timing| {
            let wait = (*max_wait > current.max_wait).then(|| format!(" and turns.maxWait to {}", spell(*max_wait)));
            format!("turns.propagationDelay to {propagation_delay}ms{}", wait.unwrap_or_default())
        };
        match reason {
            DenyReason::SlotTooShort { took, allowed, advised } => format!(
                "the reads of one time slot take {took}ms, and turns.propagationDelay={}ms allows {allowed}ms. Set {}, then retry",
                current.propagation_delay,
                advise(advised)
            ),
            DenyReason::Busy { advised } => format!(
                "there is room, but the policy server or the API server is too busy to read the cluster within a time slot. \
                 Retry. If this persists, set {}",
                advise(advised)
            ),
            DenyReason::CacheBehind => {
                "the policy server's cache is behind the API server, so the room can't be confirmed. Retry shortly"
                    .to_owned()
            }
            DenyReason::OlderServer { pod } => format!(
                "the policy servers are being replaced, and pod {} still runs with other timing. Retry when it has stopped",
                excerpt(pod)
            ),
            DenyReason::RetriedEvictions { are_seen: true } => {
                "there is room, but others are being evicted, so more evictions may be in flight. Retry shortly"
                    .to_owned()
            }
            DenyReason::RetriedEvictions { are_seen: false } => {
                "there is room, but a PodDisruptionBudget over these pods keeps changing. Retry when they have settled"
                    .to_owned()
            }
            DenyReason::NotItsTurn { max_wait_for_next, max_wait } => {
                let annotate = self.annotate(target, &format!("{NEXT}=true --overwrite"));
                // A chart checks the timeouts itself. Without one, Kubewarden's default of 2 s would cut the wait short.
                let spell = |wait: Millis| match current.max_wait < SECOND {
                    true => format!(
                        "{} and the policy's timeoutEvalSeconds to {}",
                        spell(wait),
                        (wait + SECOND - 1) / SECOND + 2
                    ),
                    false => spell(wait),
                };
                let advice = match (max_wait_for_next, max_wait) {
                    _ if groups.iter().any(|group| group.own_rollout.is_some()) => {
                        format!("Narrow the rollout's maxUnavailable to fit the budget, or run `{annotate}`")
                    }
                    (None, None) => format!("Run `{annotate}`"),
                    (None, Some(wait)) => format!("Run `{annotate}`, or set turns.maxWait to {}", spell(*wait)),
                    (Some(_), Some(wait)) => format!("Set turns.maxWait to {}", spell(*wait)),
                    (Some(wait), None) => format!("Set turns.maxWait to {} and run `{annotate}`", spell(*wait)),
                };
                format!("there is room, but {}s take turns. {advice}, then retry", noun(target))
            }
            DenyReason::NoRoom => "there is no room. Retry later".to_owned(),
        }
    }
}

fn lack_of_room(noun: &str, group: &Group, shortage: Shortage, id: Id) -> String {
    let down = who_is_down(group, id);
    if let (Shortage::DownInAnotherDomain, Some(key)) = (shortage, &group.domain_key) {
        let key = key.as_str();
        let home = place(group.domain_of(id));
        return format!(
            "{noun}s may be down in one {key} at a time, and this one is{home}.{down} Retry when those are back"
        );
    }
    let (left, floor) = (group.available_without(id), group.floor);
    let tightened = group
        .tightening
        .as_ref()
        .map(|Tightening { gate, older }| {
            format!(" (one at a time until {} in {} is at least {})", gate.container, excerpt(older), gate.version)
        })
        .unwrap_or_default();
    let advice = match group.operator.as_ref().map(object) {
        _ if !group.is_closed() => "Retry when more are available".to_owned(),
        Some(owner) => format!("Its owner, {owner}, keeps it closed: retry when that has opened it"),
        None => "It leaves no room even at full health: loosen the budget or add replicas".to_owned(),
    };
    let has = match group.member(group.holder_of(id)).is_some_and(|target| !target.is_up()) {
        true => format!("{left} besides this one"),
        false => format!("{}, so {left} would be left", left + 1),
    };
    format!("it needs {floor} of {} {noun}s available{tightened} and has {has}.{down} {advice}", group.size)
}

fn who_is_down(group: &Group, target: Id) -> String {
    let mut down: Vec<_> = group.down_besides(target).filter(|member| member.replacement.is_none()).collect();
    let home = group.domain_of(target);
    down.sort_unstable_by_key(|member| (member.domain.as_ref() == home, &member.name));
    let down = down.into_iter().filter_map(|member| Some(format!("{} ({})", excerpt(&member.name), state(member)?)));
    let missing = group.missing.iter().map(absent);
    let parts: Vec<String> = [few(down), few(missing)].into_iter().filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { String::new() } else { format!(" Down: {}.", parts.join("; ")) }
}

pub(super) fn absent(Missing { origin, count, domain }: &Missing) -> String {
    let place = place(domain.as_ref());
    match origin {
        Origin::Owner(owner) => format!("{count} missing from {}{place}", object(owner)),
        Origin::Node(node) => format!("{count} missing from node {}{place}", excerpt(node)),
        Origin::Undecided(pod) => format!("{} (unavailable, and may belong here once it is back{place})", excerpt(pod)),
        Origin::Unknown => format!("{count} missing{place}"),
    }
}

fn place(domain: Option<&Domain>) -> String {
    match domain {
        None => String::new(),
        Some(Domain { name, is_unlabelled_node: true, .. }) => format!(" on unlabelled node {}", excerpt(name)),
        Some(Domain { name, .. }) => format!(" in {}", excerpt(name)),
    }
}

/// `None` for a member that is up.
pub(super) fn state(member: &Member) -> Option<String> {
    let reason = member.availability.reason()?;
    let culprit = member.unit_pods.iter().find(|pod| pod.availability.reason() == Some(reason));
    let culprit = culprit.map(|pod| format!("{}: ", excerpt(&pod.name))).unwrap_or_default();
    let state = match reason {
        Reason::NotReady => "not ready",
        Reason::Terminating => "terminating",
        Reason::Updating => "being updated in place",
        Reason::Resizing => "being resized",
        Reason::UpdateOverdue => "overdue for an in-place update",
        Reason::ResizeWaiting => "waiting to be resized",
        Reason::DisruptionTarget => "about to be deleted by Kubernetes",
        Reason::DeadlineSet => "given a deadline",
        Reason::WarmingUp { until } => &format!("warming up until {}", format_timestamp(until)),
        Reason::Incomplete => "may be missing a pod",
        Reason::Recorded => "already disrupted, by the budget's status",
        Reason::OwnerDeleted => "its owner is being deleted",
        Reason::Marked => "marked for maintenance",
    };
    Some(format!("{culprit}{state}{}", place(member.domain.as_ref())))
}
