//! The members of the target's group, sorted by the workloads that own them.

use std::collections::BTreeMap;

use super::membership::Membership;
use super::share::Share;
use crate::model::budget::{Budget, Disruption, Per};
use crate::model::facts::Facts;
use crate::model::finding::Undecidable;
use crate::model::id::Id;
use crate::model::member::{Domain, Member};
use crate::model::pod::{Availability, Circumstances, Life, PodFacts};
use crate::model::time::Millis;
use crate::model::workload::{Lineage, Sizeless};

pub struct Entry<'f> {
    pub pod: &'f PodFacts<'f>,
    /// The key of its lineage in the facts.
    pub owner: Option<Id>,
    pub member: Member,
}

pub struct Census<'f> {
    pub target: Id,
    /// Sorted by the members' ids.
    pub entries: Vec<Entry<'f>>,
    pub shares: Vec<Share<'f>>,
}

impl<'f> Census<'f> {
    pub fn take(membership: &Membership<'f>, facts: &'f Facts) -> Result<Self, Undecidable> {
        let Membership { budget, target, .. } = *membership;
        let (mut shares, share_of) = shares(membership, facts)?;
        let lineage_of = |owner: Option<Id>| facts.lineages.get(&owner?);
        let (mut members, mut has_target) = (Vec::with_capacity(facts.pods.len()), false);
        for pod in facts.pods.iter().filter(|pod| pod.life != Life::Finished) {
            let owner = pod.owner.as_ref().map(|owner| owner.id());
            let share = owner.and_then(|owner| share_of.get(&owner).copied());
            let belongs = if owner.is_some() { share.is_some() } else { membership.takes_in(None) };
            if belongs && membership.selects(pod) {
                has_target |= pod.id == target.id;
                members.push((pod, owner));
            } else if let Some(share) = share.and_then(|share| shares.get_mut(share)).filter(|_| pod.id != target.id) {
                share.others.push((pod, availability(pod, budget, lineage_of(owner), facts.now)));
            }
        }
        // The cache may not have the target yet.
        members.extend((!has_target).then(|| (target, target.owner.as_ref().map(|owner| owner.id()))));
        members.sort_unstable_by_key(|(pod, _)| pod.id);

        let mut entries = Vec::with_capacity(members.len());
        for (index, (pod, owner)) in members.into_iter().enumerate() {
            if let Some(share) = owner.and_then(|owner| shares.get_mut(*share_of.get(&owner)?)) {
                share.members.push(index);
            }
            let lineage = lineage_of(owner);
            entries.push(Entry {
                pod,
                owner,
                member: member(pod, availability(pod, budget, lineage, facts.now), facts),
            });
        }
        shares.retain(|share| {
            !share.members.is_empty() || share.lineages.iter().any(|lineage| membership.may_get_members_from(lineage))
        });
        let mut census = Self { target: target.id, entries, shares };
        if availability(target, budget, None, facts.now).lingers() {
            census.count_on_lingering_peers();
        }
        Ok(census)
    }

    /// A lingering target took its room when its edit was admitted. It only has to leave a floor of
    /// pods that are serving, or several such pods would hold each other for good.
    fn count_on_lingering_peers(&mut self) {
        let lingers = |entry: &Entry| entry.member.availability.lingers();
        if self.entries.iter().any(|entry| entry.member.id == self.target && lingers(entry)) {
            for entry in self.entries.iter_mut().filter(|entry| lingers(entry)) {
                entry.member.availability = Availability::Up;
            }
        }
    }

    pub fn others(&self) -> impl Iterator<Item = &Entry<'f>> {
        self.entries.iter().filter(|entry| entry.member.id != self.target)
    }

    /// The members of each direct owner.
    pub fn by_owner(&self) -> BTreeMap<Id, Vec<&Entry<'f>>> {
        let mut owned = BTreeMap::<Id, Vec<&Entry>>::new();
        for (owner, entry) in self.entries.iter().filter_map(|entry| Some((entry.owner?, entry))) {
            owned.entry(owner).or_default().push(entry);
        }
        owned
    }

    /// How many more pods the cache shows as ready than their owners' statuses do.
    pub fn unseen(&self, facts: &Facts) -> usize {
        let mut ready: BTreeMap<Id, usize> = self.by_owner().into_keys().map(|owner| (owner, 0)).collect();
        for owner in facts.pods.iter().filter(|pod| pod.life == Life::Ready).filter_map(|pod| pod.owner.as_ref()) {
            ready.entry(owner.id()).and_modify(|count| *count += 1);
        }
        let excess = |(owner, listed): (Id, usize)| {
            Some(listed.saturating_sub(facts.lineages.get(&owner)?.direct.as_ref().ok()?.ready?))
        };
        ready.into_iter().filter_map(excess).sum()
    }

    pub fn into_members(self) -> Vec<Member> {
        self.entries.into_iter().map(|entry| entry.member).collect()
    }
}

/// The workloads that the group takes in, by kind and name, and which of them each direct owner
/// belongs to.
fn shares<'f>(membership: &Membership, facts: &'f Facts) -> Result<(Vec<Share<'f>>, BTreeMap<Id, usize>), Undecidable> {
    let mut by_name = BTreeMap::<_, (Share, Vec<Id>)>::new();
    let workload = membership.workload();
    for (id, lineage) in &facts.lineages {
        // A ReplicaSet that can't be read may or may not be the workload's.
        if let (Some(workload), Err(Sizeless::Unreadable(error))) = (workload, &lineage.direct)
            && !lineage.owner.names_same_object(workload)
        {
            return Err(error.clone().into());
        }
        if !membership.takes_in(Some(lineage)) {
            continue;
        }
        // One revision is one ReplicaSet, and a `targetRef` to a ReplicaSet does not mean its Deployment.
        let ends_at_owner = membership.budget.per == Some(Per::Revision)
            || workload.is_some_and(|workload| lineage.owner.names_same_object(workload));
        let (reference, reading) =
            if ends_at_owner { (&lineage.owner, &lineage.direct) } else { (&lineage.top_reference, &lineage.top) };
        let key = (&*reference.kind, &*reference.name, reference.group(), reading.is_ok());
        let (share, owners) = by_name.entry(key).or_insert_with(|| (Share::new(reference, reading), Vec::new()));
        share.lineages.push(lineage);
        owners.push(*id);
    }
    let numbered = by_name.values().enumerate();
    let share_of = numbered.flat_map(|(index, (_, owners))| owners.iter().map(move |owner| (*owner, index))).collect();
    Ok((by_name.into_values().map(|(share, _)| share).collect(), share_of))
}

fn availability(pod: &PodFacts, budget: &Budget, lineage: Option<&Lineage>, now: Millis) -> Availability {
    pod.availability(Circumstances {
        any_resize_counts: budget.protects.contains(&Disruption::Resize),
        // An older entry is about an earlier pod of the same name.
        recorded: budget
            .ledger
            .get(&*pod.name)
            .is_some_and(|entry| entry.recorded >= pod.created && now < entry.expires),
        owner_is_deleted: lineage.is_some_and(Lineage::is_being_deleted),
        warm_at: pod.end_of_warm_up(budget.warm_up.under(lineage), now),
    })
}

fn member(pod: &PodFacts, availability: Availability, facts: &Facts) -> Member {
    let node = pod.node().map(Id::of);
    Member {
        name: pod.name.to_string(),
        id: pod.id,
        uid: pod.uid,
        version: pod.version,
        images: pod.containers.iter().fold(Id::default(), |id, container| id.and(&container.image)),
        node: node.unwrap_or_default(),
        created: pod.created,
        availability,
        since: pod.since,
        asked_to_be_next: pod.asks_to_be_next,
        evicted_at: pod.evicted_at,
        domain: node.and_then(|node| facts.domains.get(&node)).cloned(),
        replacement: None,
        unit_pods: Vec::new(),
    }
}

/// The domain of these pods, if those that have one all have the same.
pub fn shared_domain<'e, 'f: 'e>(entries: impl IntoIterator<Item = &'e Entry<'f>>) -> Option<Domain> {
    let mut domains = entries.into_iter().filter_map(|entry| entry.member.domain.as_ref());
    let first = domains.next()?;
    domains.all(|domain| domain == first).then(|| first.clone())
}
