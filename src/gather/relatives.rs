//! What the members of a group don't lead to: owners with no member left, and the pods that owners
//! have outside the group.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Gatherer;
use super::cluster::Replies;
use crate::count::membership::Membership;
use crate::model::amount::Limit;
use crate::model::budget::{Per, Size};
use crate::model::fault::LookupError;
use crate::model::id::Id;
use crate::model::kinds::BuiltIn;
use crate::model::pod::{Life, PodFacts};
use crate::model::reference::Reference;
use crate::model::selector::{Labels, Selector};
use crate::model::text::Text;
use crate::model::workload::{Lineage, Sizeless, Workload};

pub type Lineages = BTreeMap<Id, Lineage>;

impl Gatherer<'_> {
    /// Adds to `lineages`, which are the members' own, and returns the pods to add to those `listed`.
    pub(super) fn relatives<'r>(
        &mut self,
        membership: &Membership,
        listed: &[PodFacts],
        listed_by: &Selector,
        lineages: &mut Lineages,
        replies: &'r Replies,
    ) -> Result<Vec<PodFacts<'r>>, LookupError> {
        let outsiders: Vec<&PodFacts> = listed.iter().filter(|pod| pod.is_live() && !membership.selects(pod)).collect();
        let searches = self.may_miss_owners(membership, listed, lineages);
        if searches {
            self.add_absent_owners(membership, lineages)?;
        }
        for owner in attribute(&outsiders, lineages) {
            if searches && owner.is_custom() {
                lineages.insert(owner.id(), self.owners.lineage(owner));
            }
        }
        let mut siblings = Vec::new();
        if matches!(membership.budget.size, Size::Owners { .. }) {
            let mut names = BTreeSet::new();
            for selector in selectors_of_unlisted_pods(listed, listed_by, lineages) {
                let found = self.pods.list(&selector, membership.budget, replies)?.pods.into_iter();
                siblings.extend(found.filter(|pod| !listed_by.matches(&pod.labels) && names.insert(pod.id)));
            }
            // A pod that is being relabelled may be in both lists.
            let known: BTreeSet<Id> = listed.iter().filter(|pod| names.contains(&pod.id)).map(|pod| pod.id).collect();
            siblings.retain(|pod| !known.contains(&pod.id));
            attribute(&Vec::from_iter(&siblings), lineages);
        }
        Ok(siblings)
    }

    fn may_miss_owners(&self, membership: &Membership, listed: &[PodFacts], lineages: &Lineages) -> bool {
        let budget = membership.budget;
        // A budget that looks closed lets machines pass, so that must be true.
        let looks_closed = || {
            let members = listed.iter().filter(|pod| pod.life == Life::Ready && membership.selects(pod));
            // Surge pods are Ready, and add nothing to the declared size.
            let owners = lineages.values().filter_map(|it| Some((&it.top_reference, it.top.as_ref().ok()?.size)));
            let declared = owners.collect::<BTreeMap<_, _>>().into_values().reduce(usize::saturating_add);
            self.user.is_machine() && budget.limit.is_closed_at(members.count().min(declared.unwrap_or(usize::MAX)))
        };
        // Pods whose owner can't be read may be those of the very workload that seems to have none.
        let is_unknown = |lineage: &Lineage| matches!(lineage.top, Err(Sizeless::Gone | Sizeless::Unreadable(_)));
        membership.workload().is_none()
            && !matches!(budget.per, Some(Per::Workload | Per::Revision))
            && matches!(budget.size, Size::Owners { .. })
            && !lineages.values().any(is_unknown)
            && (budget.depends_on_missing_pods() || looks_closed())
    }

    fn add_absent_owners(&mut self, membership: &Membership, lineages: &mut Lineages) -> Result<(), LookupError> {
        use BuiltIn::{DaemonSet, Deployment, ReplicaSet, ReplicationController, StatefulSet};
        let references = lineages.values().flat_map(|lineage| [&lineage.owner, &lineage.top_reference]);
        let known: BTreeSet<(String, String)> =
            references.map(|known| (known.kind.to_string(), known.name.to_string())).collect();
        let is_absent_member = |kind: BuiltIn, name: &str, template: &Labels| {
            membership.may_come_to_select(template) && !known.contains(&(kind.kind().name.to_owned(), name.to_owned()))
        };
        let sole = sole_workload(membership, lineages).zip(membership.budget.selector());
        let found = match sole.map(|(own, selector)| (own.top_reference.built_in(), own.owner.built_in(), selector)) {
            Some((Some(kind @ (StatefulSet | DaemonSet | ReplicationController)), _, selector)) => self
                .owners
                .find(kind, |name, template| selector.matches(template) && is_absent_member(kind, name, template))?,
            Some((_, Some(ReplicaSet), selector)) => {
                let mut found = self.owners.list(ReplicaSet, |own, template| {
                    selector.matches(template) && is_absent_member(ReplicaSet, &own.name, template)
                })?;
                let deployments = self.owners.find(Deployment, |name, template| {
                    let template = add_template_hash(template);
                    selector.matches(&template) && is_absent_member(Deployment, name, &template)
                })?;
                for mut deployment in deployments {
                    deployment.template_labels = deployment.template_labels.as_ref().map(add_template_hash);
                    found.push(deployment);
                }
                found
            }
            // A custom kind can't be listed: the role may forbid it, and a forbidden list never returns.
            Some(_) => Vec::new(),
            None => {
                let list = |kind| self.owners.list(kind, |own, template| is_absent_member(kind, &own.name, template));
                let kinds = [StatefulSet, Deployment, DaemonSet, ReplicaSet, ReplicationController].into_iter();
                kinds.map(list).collect::<Result<Vec<_>, _>>()?.concat()
            }
        };
        for workload in found.into_iter().filter(|workload| workload.size > 0) {
            let lineage = match workload.controller {
                Some(_) if workload.is(ReplicaSet) => self.owners.lineage(&workload.reference),
                _ => Lineage::ending_at(workload.reference.clone(), Ok(Rc::new(workload))),
            };
            if let Err(Sizeless::Unreadable(error)) = lineage.direct {
                return Err(error);
            }
            if membership.may_get_members_from(&lineage) {
                lineages.insert(lineage.owner.id(), lineage);
            }
        }
        Ok(())
    }
}

/// A Deployment's pods have this label, and its template has not. The value equals no real hash.
fn add_template_hash(template: &Labels) -> Labels<'static> {
    let mut labels = template.to_static();
    labels.0.push((Text::owned("pod-template-hash"), Text::owned("-")));
    labels
}

/// The usual budget repeats the selector of its one workload. Then only a twin of that workload
/// should match, such as a canary, and a search of that one kind will do. Members
/// of a quorum or of zones often do share a selector.
fn sole_workload<'l>(membership: &Membership, lineages: &'l Lineages) -> Option<&'l Lineage> {
    let (budget, first) = (membership.budget, lineages.values().next()?);
    let (selector, workload) = (budget.selector()?, first.top.as_ref().ok()?);
    let is_usual = budget.limit != Limit::Quorum
        && budget.one_domain_at_a_time.is_none()
        && budget.per.is_none()
        && budget.unit.is_none()
        && lineages.values().all(|lineage| lineage.top_reference == workload.reference)
        && first.template_labels().is_none_or(|labels| selector.matches(labels))
        && workload.selector.as_ref().is_none_or(|own| selector.is_at_least_as_narrow_as(own));
    is_usual.then_some(first)
}

/// Gives these pods' owners a lineage wherever their names show a workload that is known, which
/// saves reading them. Returns the others.
fn attribute<'p>(pods: &[&'p PodFacts], lineages: &mut Lineages) -> Vec<&'p Reference<'p>> {
    let owners = pods.iter().filter_map(|pod| pod.owner.as_ref()).map(|owner| (owner.id(), owner));
    let unknown: BTreeMap<Id, &Reference> = owners.filter(|(id, _)| !lineages.contains_key(id)).collect();
    if unknown.is_empty() {
        return Vec::new();
    }
    let mut by_name = BTreeMap::<String, Vec<Lineage>>::new();
    for lineage in lineages.values().filter(|lineage| lineage.top.is_ok()) {
        by_name.entry(lineage.top_reference.name.to_string()).or_default().push(lineage.clone());
    }
    let mut strangers = Vec::new();
    for (id, owner) in unknown {
        let names = [&*owner.name, owner.name.rsplit_once('-').unwrap_or_default().0];
        let is_its_workload = |known: &&Lineage| {
            let makes_sets = known.owner != known.top_reference || known.owner.built_in() == Some(BuiltIn::Deployment);
            owner.names_same_object(&known.top_reference)
                || makes_sets && owner.is_named_as_replica_set_of(&known.top_reference)
        };
        match names.into_iter().filter_map(|name| by_name.get(name)).flatten().find(is_its_workload) {
            Some(known) => drop(
                lineages.insert(id, Lineage { owner: owner.to_static(), direct: known.top.clone(), ..known.clone() }),
            ),
            None => strangers.push(owner),
        }
    }
    strangers
}

/// The selectors of workloads that seem short of pods, and may have some that `listed_by` misses.
fn selectors_of_unlisted_pods(listed: &[PodFacts], listed_by: &Selector, lineages: &Lineages) -> Vec<Selector> {
    // Even if its template matches: an operator may have relabelled a pod since.
    let may_have_unlisted = |workload: &Rc<Workload>| {
        !listed_by.selects_everything()
            && workload.selector.as_ref().is_none_or(|own| !own.is_at_least_as_narrow_as(listed_by))
    };
    let workload_of = |lineage: &Lineage| lineage.top.clone().ok().filter(may_have_unlisted);
    let mut split: BTreeMap<&Reference, (Rc<Workload>, usize)> =
        lineages.values().filter_map(|lineage| Some((&lineage.top_reference, (workload_of(lineage)?, 0)))).collect();
    if split.is_empty() {
        return Vec::new();
    }
    for lineage in listed.iter().filter(|pod| pod.is_live()).filter_map(|pod| lineages.get(&pod.owner.as_ref()?.id())) {
        split.entry(&lineage.top_reference).and_modify(|(_, live)| *live += 1);
    }
    let short = split.into_values().filter(|(workload, live)| *live < workload.size);
    let mut selectors: Vec<Selector> =
        short.map(|(workload, _)| workload.selector_of_all_revisions().unwrap_or_default()).collect();
    selectors.sort_by_cached_key(Selector::to_string);
    selectors.dedup();
    selectors
}
