//! How many pods a group should have. A missing pod is a down pod, so this is never just a count.

use std::collections::{BTreeMap, BTreeSet};

use super::census::{Census, Entry, shared_domain};
use super::membership::Membership;
use super::share::Share;
use crate::model::budget::{Budget, Per, Size, Source, WarmUp};
use crate::model::facts::Facts;
use crate::model::fault::LookupError;
use crate::model::finding::{NoSize, Undecidable};
use crate::model::group::{Missing, Origin};
use crate::model::id::Id;
use crate::model::member::{Domain, Replacement};
use crate::model::node::NodeFacts;
use crate::model::workload::Sizeless;

#[derive(Default)]
pub struct Measure {
    pub size: usize,
    /// Nothing declares it: it is the number of pods that there are.
    pub is_a_count: bool,
    pub missing: Vec<Missing>,
    pub unread_owner: Option<LookupError>,
    /// Why the size is a count, if the limit needs a declared one.
    pub no_size: Option<Box<NoSize>>,
}

/// Also tells the members what their owners know of them: a domain, or a replacement.
pub fn measure(membership: &Membership, census: &mut Census, facts: &Facts) -> Result<Measure, Undecidable> {
    let (declared, mut missing) = ask_owners(membership, census, facts);
    let mut measure = match membership.budget.size {
        Size::Nodes(_) => return Ok(one_on_each(&facts.nodes, membership, census)),
        Size::Fixed(size) => Measure { size, ..Measure::default() },
        Size::Owners { reported } => from_owners(membership.budget, census, declared, reported)?,
    };
    let filled = if membership.budget.unit.is_some() && matches!(membership.budget.size, Size::Fixed(_)) {
        let bare = census.entries.iter().filter(|entry| entry.owner.is_none() && entry.pod.is_live());
        census.shares.iter().map(|share| share.filled).sum::<usize>() + bare.count()
    } else {
        census.entries.len()
    };
    let vacancies = measure.size.saturating_sub(filled);
    let explained = Missing::total(&missing);
    // An owner's missing pods may be in any of its groups, and a fixed size says that they are not here.
    if explained > vacancies && matches!(membership.budget.size, Size::Fixed(_)) && membership.budget.per.is_some() {
        missing.clear();
    }
    let unexplained = vacancies.saturating_sub(if missing.is_empty() { 0 } else { explained });
    missing.extend((unexplained > 0).then_some(Missing { origin: Origin::Unknown, count: unexplained, domain: None }));
    measure.missing = missing;
    Ok(measure)
}

/// The sum of the sizes that owners give, if any does, and their missing pods.
fn ask_owners(membership: &Membership, census: &mut Census, facts: &Facts) -> (Option<usize>, Vec<Missing>) {
    let (mut declared, mut missing) = (None, Vec::new());
    let domains = own_domains(census, facts);
    for (share, domain) in census.shares.iter_mut().zip(domains) {
        let size = match share.workload {
            Ok(workload) => {
                let size = share.size(workload, share.live_members(&census.entries), membership, facts);
                declared = Some(size.saturating_add(declared.unwrap_or(0)));
                share.wanted = size;
                size
            }
            Err(Sizeless::Deleted) => 0,
            Err(_) => usize::MAX,
        };
        // Any pod stands in for any other, unless they are in units.
        share.filled =
            if membership.budget.unit.is_some() { share.kept_members(&census.entries) } else { share.members.len() };
        missing.extend(vacancies(share, membership, domain.as_ref()));
        mark_replaced(share, size, &mut census.entries);
        for index in share.members.iter().filter(|_| domain.is_some()) {
            if let Some(entry) = census.entries.get_mut(*index) {
                entry.member.domain.clone_from(&domain);
            }
        }
    }
    (declared, missing)
}

/// For each share, the domain that is its alone. Its unscheduled and missing pods will be there.
fn own_domains(census: &Census, facts: &Facts) -> Vec<Option<Domain>> {
    let with_members = census.shares.iter().filter(|share| !share.members.is_empty());
    if facts.domains.is_empty() || with_members.count() < 2 {
        return vec![None; census.shares.len()];
    }
    let mut owners_in = BTreeMap::<Id, usize>::new();
    for share in &census.shares {
        let domains = share.entries(&census.entries).filter_map(|entry| Some(entry.member.domain.as_ref()?.id));
        for domain in domains.collect::<BTreeSet<_>>() {
            *owners_in.entry(domain).or_default() += 1;
        }
    }
    // An owner that spans domains and has lost all but one looks like an owner of that one.
    let is_unshared = |domain: &Domain| owners_in.get(&domain.id) == Some(&1);
    census.shares.iter().map(|share| shared_domain(share.entries(&census.entries)).filter(is_unshared)).collect()
}

fn vacancies(share: &Share, membership: &Membership, domain: Option<&Domain>) -> Vec<Missing> {
    let count = share.wanted.saturating_sub(share.filled);
    let mut undecided: Vec<&str> = share.undecided(membership).map(|pod| &*pod.name).collect();
    undecided.sort_unstable();
    undecided.truncate(count);
    let absent = count - undecided.len();
    let named = undecided.into_iter().map(|name| (Origin::Undecided(name.to_owned()), 1));
    let origins = named.chain((absent > 0).then(|| (Origin::Owner(share.reference.clone()), absent)));
    origins.map(|(origin, count)| Missing { origin, count, domain: domain.cloned() }).collect()
}

/// An owner that is one pod short has one pod down, even while that pod's predecessor terminates.
fn mark_replaced(share: &Share, size: usize, entries: &mut [Entry]) {
    let is_down = |index: &usize| entries.get(*index).is_some_and(|entry| !entry.member.is_up());
    let mut down: Vec<usize> = share.members.iter().copied().filter(is_down).collect();
    down.sort_by_key(|index| entries.get(*index).is_some_and(|entry| entry.member.is_terminating()));
    let shortfall = size.saturating_sub(share.members.len() - down.len());
    for index in down.into_iter().skip(shortfall) {
        if let Some(entry) = entries.get_mut(index) {
            entry.member.replacement = Some(if shortfall == 0 { Replacement::Up } else { Replacement::Down });
        }
    }
}

/// `reported` is the size in the budget's own status, which stands in for owners that give none.
fn from_owners(
    budget: &Budget,
    census: &Census,
    declared: Option<usize>,
    reported: Option<usize>,
) -> Result<Measure, Undecidable> {
    let sizeless = census.shares.iter().filter_map(|share| Some((share, share.workload.as_ref().err()?)));
    let (deleted, sizeless): (Vec<_>, Vec<_>) = sizeless.partition(|(_, why)| **why == Sizeless::Deleted);
    let pods_of = |shares: &[(&Share, &Sizeless)]| shares.iter().map(|(share, _)| share.members.len()).sum::<usize>();
    let counted = declared.map(|size| size.saturating_add(pods_of(&sizeless)));
    let size = if sizeless.is_empty() && counted.is_some() { counted } else { counted.max(reported) };
    let unreadable =
        sizeless.iter().find_map(|(_, why)| if let Sizeless::Unreadable(error) = why { Some(error) } else { None });
    let owner_matters =
        (budget.depends_on_missing_pods() || budget.warm_up == WarmUp::OfOwner) && !budget.limit.is_always_closed();
    let unread_owner = match unreadable.filter(|_| owner_matters) {
        None => None,
        Some(error) if reported.is_none() && budget.source == Source::Settings => {
            return Err(error.clone().into());
        }
        Some(error) => size.map(|_| error.clone()),
    };
    let no_size = (size.is_none() && budget.limit.needs_size()).then(|| {
        let owner = sizeless.first().map(|(share, why)| (share.reference.clone(), (*why).clone()));
        Box::new(NoSize { limit: budget.limit, owner })
    });
    let pods = census.entries.len() - pods_of(&deleted);
    // An always-closed budget must not open for a pod that no size includes.
    let is_estimate = !sizeless.is_empty() || census.entries.iter().any(|entry| entry.owner.is_none());
    let at_least = if is_estimate && budget.limit.is_always_closed() { pods } else { 0 };
    // Such a budget may only look closed, for want of the pods that its owner knows to be missing.
    let looks_closed = size.is_none() && no_size.is_none() && budget.limit.is_closed_at(pods);
    let unread_owner = unread_owner.or(unreadable.filter(|_| looks_closed).cloned());
    Ok(Measure {
        size: size.unwrap_or(pods).max(at_least),
        is_a_count: size.is_none(),
        missing: Vec::new(),
        unread_owner,
        no_size,
    })
}

fn one_on_each(nodes: &[NodeFacts], membership: &Membership, census: &Census) -> Measure {
    let Membership { budget, target, .. } = membership;
    let occupied: BTreeSet<&str> = census.entries.iter().filter_map(|entry| entry.pod.node()).collect();
    let mut expected: Vec<&NodeFacts> =
        nodes.iter().filter(|node| budget.per != Some(Per::Node) || Some(&*node.name) == target.node()).collect();
    let size = expected.len();
    expected.retain(|node| !occupied.contains(&*node.name));
    expected.sort_unstable_by_key(|node| &node.name);
    let missing = expected.into_iter().map(|node| Missing {
        origin: Origin::Node(node.name.to_string()),
        count: 1,
        domain: budget.one_domain_at_a_time.as_ref().map(|key| Domain::from_node(&node.name, &node.labels, key)),
    });
    Measure { size, missing: missing.collect(), ..Measure::default() }
}
