//! Counting a budget: facts in, a group out. No lookup, clock or wording happens here.
//!
//! [`holding`] says whether the budget holds the request at all, [`membership`] which pods make up
//! the target's group, [`size`] how many there should be, and [`units`] which of them serve together.

mod census;
mod evictions;
pub mod flaws;
mod forced_drain;
pub mod holding;
pub mod membership;
mod rollouts;
mod share;
mod size;
#[cfg(test)]
mod tests;
mod units;

use crate::model::amount::Limit;
use crate::model::budget::{Budget, Source, VersionGate};
use crate::model::facts::Facts;
use crate::model::finding::{Issue, Undecidable, Waiver};
use crate::model::group::{Group, GroupKey, Missing, Tightening};
use crate::model::id::Id;
use crate::model::image::version_of_image;
use crate::model::pod::{Container, Life, PodFacts};
use census::Census;
use membership::Membership;
use units::Units;

#[derive(Debug)]
pub enum Counted {
    /// With the warnings about how it was counted.
    Group(Box<Group>, Vec<Issue>),
    Waived(Waiver),
    Undecidable(Undecidable),
}

/// The group that `target` belongs to under `budget`, which must cover it.
pub fn count(budget: &Budget, target: &PodFacts, facts: &Facts) -> Counted {
    let request = &facts.request;
    if let Some(waiver) = holding::waiver(budget, target, request) {
        return Counted::Waived(waiver);
    }
    let membership = Membership::new(budget, target, request.lineage.as_ref(), &facts.nodes);
    if !membership.selects(target) {
        return Counted::Waived(if facts.nodes.is_empty() { Waiver::NoNodes } else { Waiver::NoMember });
    }
    let measured = Census::take(&membership, facts).and_then(|mut census| {
        let measure = size::measure(&membership, &mut census, facts)?;
        Ok((census, measure))
    });
    let (census, measure) = match measured {
        Ok(measured) => measured,
        Err(why) => return Counted::Undecidable(why),
    };
    let mut warnings = Vec::from_iter(measure.unread_owner.map(|it| Issue::SizeEstimated(GroupKey::whole(budget), it)));
    match measure.no_size {
        Some(why) if holding::passes_without_size(budget, request) => return Counted::Waived(Waiver::NoSize(why)),
        // A `podBudgets` entry can be given a size, so it insists on one.
        Some(why) if budget.source == Source::Settings => return Counted::Undecidable(Undecidable::NoSize(why)),
        why => warnings.extend(why.map(|why| Issue::SizeCounted(GroupKey::whole(budget), why))),
    }
    warnings.extend(find_missing_domain_label(budget, &census));
    let units = budget.unit.as_ref().map(|key| Units::of(key, &budget.size, &census, measure.missing.clone()));
    let size = units.as_ref().map_or(measure.size, |units| units.size);
    if let Some(waiver) = holding::waiver_if_closed(budget, request, size, measure.is_a_count) {
        return Counted::Waived(waiver);
    }
    let may_force = forced_drain::may_force(budget, &census, &measure.missing, facts);
    let mut group = Group {
        operator: budget.operator().cloned(),
        listed: facts.listed,
        unseen: census.unseen(facts),
        domain_key: budget.one_domain_at_a_time.clone(),
        unit_key: budget.unit.clone(),
        tightening: budget.parallel_from_version.as_ref().and_then(|gate| tightening(gate, &census)),
        rollouts: rollouts::under_way(budget, &census, facts),
        own_rollout: rollouts::own(request),
        evictions: evictions::classify(budget, &census, facts, measure.size),
        ..Group::new(membership.key(), Vec::new(), size, 0)
    };
    let doubtful = units.as_ref().map_or(0, |units| units.doubtful);
    (group.members, group.missing, group.gap) = match units {
        Some(Units { members, missing, gap, .. }) => (members, missing, gap),
        None => (census.into_members(), measure.missing, None),
    };
    (group.size, group.floor) = size_and_floor(budget.limit, &group, doubtful, target.id);
    if group.tightening.is_some() && group.floor.saturating_add(1) < group.size {
        group.floor = group.size - 1;
    } else {
        group.tightening = None;
    }
    // Simultaneous forced deletes still take turns, so that the later ones find a member recovering.
    group.is_forced_drain = may_force && group.shortage(target.id).is_some();
    if group.is_forced_drain {
        group.floor = group.available_without(target.id);
        warnings.push(Issue::Waived(GroupKey::whole(budget), Waiver::ForcedDrain));
    }
    Counted::Group(Box::new(group), warnings)
}

/// Only Ready members are checked, because the node of any other may have left the cluster.
fn find_missing_domain_label(budget: &Budget, census: &Census) -> Option<Issue> {
    let label = budget.one_domain_at_a_time.clone()?;
    let ready = census.entries.iter().filter(|entry| entry.pod.life == Life::Ready);
    let unlabelled = ready.filter_map(|entry| entry.member.domain.as_ref()).filter(|domain| domain.is_unlabelled_node);
    let node = unlabelled.map(|domain| &domain.name).min()?.to_string();
    Some(Issue::MissingDomainLabel { budget: GroupKey::whole(budget), label, node })
}

/// The limit is of the members that are sure to exist, and each `doubtful` one takes up room of its own.
fn size_and_floor(limit: Limit, group: &Group, doubtful: usize, target: Id) -> (usize, usize) {
    let Limit::PercentOfDomain(_) = limit else {
        let floor = limit.floor(group.size.saturating_sub(doubtful));
        return (group.size, if floor == 0 { limit.floor(group.size) } else { floor.saturating_add(doubtful) });
    };
    let home = group.domain_of(target);
    let members = group.members.iter().filter(|member| member.replacement.is_none());
    let (at_home, away): (Vec<_>, Vec<_>) = members.partition(|member| member.domain.as_ref() == home);
    let missing = group.missing.iter().filter(|missing| missing.domain.as_ref() == home);
    let domain_size = Missing::total(missing).saturating_add(at_home.len());
    // Surge pods in another domain are no reason to take more from this one.
    let up_away = away.iter().filter(|member| member.is_up()).count();
    let size = group.size.max(domain_size.saturating_add(up_away));
    (size, size.saturating_sub(limit.room(domain_size.saturating_sub(doubtful).max(1))))
}

/// A missing pod will come back from its owner's template, so that counts as its version.
fn tightening(gate: &VersionGate, census: &Census) -> Option<Tightening> {
    let is_older = |containers: &[Container]| {
        let container = containers.iter().find(|container| *container.name == *gate.container);
        container.and_then(|container| version_of_image(&container.image)).is_none_or(|version| version < gate.version)
    };
    let pods = census.entries.iter().map(|entry| entry.pod).filter(|pod| is_older(&pod.containers));
    let older = pods.map(|pod| &*pod.name).min().or_else(|| {
        let short = census.shares.iter().filter(|share| share.live_members(&census.entries) < share.wanted);
        let owners = short.filter_map(|share| share.workload.as_ref().ok());
        let mut with_template = owners.filter(|owner| !owner.template_containers.is_empty());
        with_template.find(|owner| is_older(&owner.template_containers)).map(|owner| &*owner.reference.name)
    })?;
    Some(Tightening { gate: gate.clone(), older: older.to_owned() })
}
