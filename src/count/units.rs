//! Pods that serve only together, counted as one member.
//!
//! An owner whose template has the label is that unit's *own*, as a LeaderWorkerSet's workers are, and
//! says when the unit lacks a pod. A pod that any other owner lacks could be from any unit.

use std::collections::{BTreeMap, BTreeSet};

use super::census::{Census, Entry, shared_domain};
use super::membership::INDEX_LABEL;
use super::share::Share;
use crate::model::budget::Size;
use crate::model::group::{Gap, Missing, Origin};
use crate::model::id::Id;
use crate::model::kinds::BuiltIn;
use crate::model::member::{Domain, Member, Replacement};
use crate::model::pod::{Availability, Life, Reason};
use crate::model::selector::LabelKey;
use crate::model::workload::Workload;

/// Under these labels, a shared owner has one pod in each unit.
const ONE_POD_EACH: [&str; 3] =
    [INDEX_LABEL, "leaderworkerset.sigs.k8s.io/group-index", "leaderworkerset.sigs.k8s.io/group-key"];

pub struct Units {
    /// Sorted by id. A pod without the label is a member by itself.
    pub members: Vec<Member>,
    pub missing: Vec<Missing>,
    pub size: usize,
    /// How many of `size` may be no member, but a pod that a seemingly whole unit lacks.
    pub doubtful: usize,
    pub gap: Option<Gap>,
}

#[derive(Default)]
struct Unit<'c> {
    entries: Vec<&'c Entry<'c>>,
    own: Vec<&'c Share<'c>>,
    /// How many of its live pods have no owner that declares a size.
    undeclared: usize,
    /// It lacks a pod, or may.
    is_short: bool,
}

/// For each pod whose owner declares a size, that owner.
type SizedOwners<'c> = BTreeMap<Id, &'c Workload>;

impl Units {
    /// `absent` are the pods that the group lacks.
    pub fn of(key: &LabelKey, sized_by: &Size, census: &Census, mut absent: Vec<Missing>) -> Self {
        let (key, owners) = (key.as_str(), sized_owners(census));
        let (mut units, mut members, mut yet_to_be_labelled) = (BTreeMap::<&str, Unit>::new(), Vec::new(), 0);
        for entry in &census.entries {
            if let Some(value) = entry.pod.labels.value(key) {
                let unit = units.entry(value).or_default();
                unit.entries.push(entry);
                unit.undeclared += usize::from(entry.pod.is_live() && !owners.contains_key(&entry.member.id));
            } else {
                yet_to_be_labelled +=
                    usize::from(entry.pod.life == Life::NotReady && entry.member.replacement.is_none());
                members.push(entry.member.clone());
            }
        }
        let mut adopted = BTreeSet::new();
        for (share, value) in census.shares.iter().filter_map(|share| Some((share, unit_of(share, key, census)?))) {
            units.entry(value).or_default().own.push(share);
            adopted.insert(share.reference);
        }
        absent.retain(|missing| !matches!(&missing.origin, Origin::Owner(owner) if adopted.contains(owner)));
        let doubts =
            absent.iter().map(|missing| missing.count.min(units_that_may_lack(missing, key, units.len(), census)));
        let doubtful = doubts.fold(yet_to_be_labelled, usize::saturating_add).min(units.len());

        let largest =
            units.values().map(|unit| unit.undeclared).max().filter(|_| matches!(sized_by, Size::Owners { .. }));
        let (mut missing, mut gap) = (absent, None);
        for (value, mut unit) in units {
            if let Some(own) = unit.own.first().filter(|_| unit.entries.is_empty()) {
                missing.push(Missing { origin: Origin::Owner(own.reference.clone()), count: 1, domain: None });
                continue;
            }
            // If no unit has an owner of its own, the budget may select no workers at all.
            let lone_leader = unit.lone_leader().filter(|_| !adopted.is_empty());
            unit.is_short = lone_leader.is_some()
                || unit.own.iter().any(|share| share.filled < share.wanted)
                || unit.undeclared < largest.unwrap_or(0);
            if unit.entries.iter().any(|entry| entry.member.id == census.target) {
                gap = unit.gap(census, &owners).or(lone_leader);
            }
            members.push(unit.into_member(format!("{key}={value}"), census));
        }
        members.sort_unstable_by_key(|member| member.id);
        let present = members.iter().filter(|member| member.replacement.is_none()).count();
        Self { size: Missing::total(&missing).saturating_add(present), members, missing, doubtful, gap }
    }
}

fn sized_owners<'c>(census: &'c Census) -> SizedOwners<'c> {
    let sized = census.shares.iter().filter_map(|share| Some((share, share.workload.as_deref().ok()?)));
    sized.flat_map(|(share, owner)| share.entries(&census.entries).map(move |entry| (entry.member.id, owner))).collect()
}

/// How many of the `known` units these pods could be missing from.
fn units_that_may_lack(missing: &Missing, key: &str, known: usize, census: &Census) -> usize {
    let (Origin::Owner(owner), true) = (&missing.origin, ONE_POD_EACH.contains(&key)) else { return known };
    let shares = census.shares.iter().filter(|share| share.reference == owner);
    let served: Vec<&str> = shares
        .flat_map(|share| share.entries(&census.entries))
        .filter_map(|entry| entry.pod.labels.value(key))
        .collect();
    let has_one_each = served.iter().collect::<BTreeSet<_>>().len() == served.len();
    if has_one_each { known.saturating_sub(served.len()) } else { known }
}

/// `None` unless the owner is one unit's own.
fn unit_of<'c>(share: &'c Share, key: &str, census: &Census) -> Option<&'c str> {
    let value = share.workload.as_ref().ok()?.template_labels.as_ref()?.value(key)?;
    let is_kept = share.entries(&census.entries).all(|entry| entry.pod.labels.value(key) == Some(value));
    (is_kept && share.wanted > 0).then_some(value)
}

impl Unit<'_> {
    /// A LeaderWorkerSet makes a leader first, and the owner of its workers only then.
    fn lone_leader(&self) -> Option<Gap> {
        let leader = self.entries.iter().find(|entry| self.own.is_empty() && entry.pod.leads_workers)?;
        Some(Gap { pod: format!("{}-1", &*leader.pod.name), version: None, owner: None })
    }

    /// Only what uncached reads of one pod and its owner can prove. With its replacement on the way, they can't.
    fn gap(&self, census: &Census, owners: &SizedOwners) -> Option<Gap> {
        let pods = || self.entries.iter().map(|entry| &entry.member);
        let wanted_by = |owner: &Workload| (owner.reference.clone(), owner.size);
        let owner_of = |pod: &Member| owners.get(&pod.id).map(|owner| &owner.reference);
        let replacing: BTreeSet<_> = pods().filter(|pod| pod.replacement.is_some()).map(owner_of).collect();
        // Any other owner replaces a terminating pod under a new name, which the cache may lack.
        let keeps_its_name = |pod: &Member| owners.get(&pod.id).is_some_and(|owner| owner.is(BuiltIn::StatefulSet));
        let down = pods()
            .filter(|pod| pod.availability.is_down() && pod.id != census.target && !replacing.contains(&owner_of(pod)))
            .filter(|pod| !pod.is_terminating() || keeps_its_name(pod));
        if let Some(pod) = down.max_by_key(|pod| keeps_its_name(pod)) {
            let owner = owners.get(&pod.id).copied().map(wanted_by);
            return Some(Gap { pod: pod.name.clone(), version: Some(pod.version), owner });
        }
        self.own.iter().filter(|share| share.filled < share.wanted).find_map(|share| {
            let set = share.workload.as_ref().ok().filter(|workload| workload.is(BuiltIn::StatefulSet))?;
            let taken: BTreeSet<_> = share.entries(&census.entries).map(|entry| entry.pod.ordinal()).collect();
            let ordinal = set.ordinals().find(|ordinal| !taken.contains(&Some(*ordinal)))?;
            Some(Gap { pod: format!("{}-{ordinal}", &*set.reference.name), version: None, owner: Some(wanted_by(set)) })
        })
    }

    fn into_member(self, name: String, census: &Census) -> Member {
        let pods: Vec<Member> = self.entries.iter().map(|entry| entry.member.clone()).collect();
        let is_replaced = |pod: &Member| pod.replacement == Some(Replacement::Up);
        // A shared owner's replacement may have gone to another unit.
        let of_own = self.own.iter().flat_map(|share| share.entries(&census.entries));
        let spare: BTreeSet<Id> =
            of_own.map(|entry| &entry.member).filter(|pod| is_replaced(pod)).map(|pod| pod.id).collect();
        let reason = pods.iter().filter(|pod| !spare.contains(&pod.id)).find_map(|pod| pod.availability.reason());
        let fold = |read: fn(&Member) -> Id| pods.iter().fold(Id::default(), |id, pod| id.and_id(read(pod)));
        let oldest = pods.iter().filter(|pod| !pod.is_terminating()).map(|pod| pod.created).min();
        // One that spans domains is a domain by itself, so that no other goes with it.
        let is_placed = pods.iter().any(|pod| pod.domain.is_some());
        Member {
            id: Id::of(&name),
            uid: fold(|pod| pod.uid),
            version: pods.iter().map(|pod| pod.version).max().unwrap_or_default(),
            evicted_at: None,
            images: fold(|pod| pod.images),
            node: Id::default(),
            created: oldest.unwrap_or_default(),
            availability: match (oldest, reason.or(self.is_short.then_some(Reason::Incomplete))) {
                (None, _) => Availability::Down(Reason::Terminating),
                (_, Some(reason)) => Availability::GoingDown(reason),
                (_, None) => Availability::Up,
            },
            since: pods.iter().map(|pod| pod.since).max().unwrap_or_default(),
            asked_to_be_next: pods.iter().any(|pod| pod.asked_to_be_next),
            domain: shared_domain(self.entries).or_else(|| {
                is_placed.then(|| Domain { id: Id::of(&name), name: "several".into(), is_unlabelled_node: false })
            }),
            replacement: pods.iter().all(is_replaced).then_some(Replacement::Up),
            name,
            unit_pods: pods,
        }
    }
}
