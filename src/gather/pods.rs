//! Reading pods, with no more of each than is needed: the host copies every field of every item.

use std::collections::{BTreeMap, BTreeSet};

use super::cluster::{Cluster, Filter, Replies, Reply};
use crate::host::Clock;
use crate::model::budget::Budget;
use crate::model::fault::LookupError;
use crate::model::id::{Id, ResourceVersion};
use crate::model::kinds;
use crate::model::pod::{Life, PodFacts};
use crate::model::selector::Selector;
use crate::objects::pod::Pod;
use crate::objects::restart::UndatedMismatch;

/// All that matters of a pod whose spec has never been edited.
const STATE_MASKS: &[&str] = &[
    "spec.nodeName",
    "status.conditions.lastTransitionTime",
    "status.conditions.reason",
    "status.conditions.status",
    "status.conditions.type",
    "status.observedGeneration",
    "status.phase",
];

/// What shows an edit that has yet to take effect.
const EDIT_MASKS: &[&str] = &[
    "spec.activeDeadlineSeconds",
    "spec.containers.image",
    "spec.containers.name",
    "spec.containers.resizePolicy",
    "spec.initContainers.image",
    "spec.initContainers.name",
    "spec.initContainers.resizePolicy",
    "spec.initContainers.restartPolicy",
    "spec.restartPolicy",
    "spec.terminationGracePeriodSeconds",
    "status.containerStatuses.containerID",
    "status.containerStatuses.image",
    "status.containerStatuses.imageID",
    "status.containerStatuses.name",
    "status.containerStatuses.restartCount",
    "status.containerStatuses.state.running",
    "status.initContainerStatuses.containerID",
    "status.initContainerStatuses.image",
    "status.initContainerStatuses.imageID",
    "status.initContainerStatuses.name",
    "status.initContainerStatuses.restartCount",
    "status.initContainerStatuses.state.running",
    "status.resize",
    "spec.containers.resources",
    "spec.initContainers.resources",
    "spec.resources",
    "status.containerStatuses.resources",
    "status.initContainerStatuses.resources",
    "status.resources",
];

/// If a list leaves more pods than this unclear, a fuller list is quicker than a get for each.
const MOST_UNCLEAR: usize = 8;

/// Gets for the dates of image changes in one look. More would not fit in a slot.
const MAX_DATE_LOOKUPS: usize = 16;

/// The pods of a group of up to this many are always listed whole, so that it needs only one watch.
const MAX_SMALL_GROUP: usize = 100;

/// How much of each pod is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    State,
    Whole,
}

impl Detail {
    fn masks(self) -> Vec<&'static str> {
        if self == Self::State { STATE_MASKS.to_vec() } else { [STATE_MASKS, EDIT_MASKS].concat() }
    }

    /// This much of `pod` does not show whether it is available.
    fn leaves_unclear(self, pod: &Pod) -> bool {
        match (self, pod.life()) {
            (Self::State, Life::Ready) => !pod.was_never_edited(),
            (Self::State, Life::NotReady) => pod.has_restart_record(),
            _ => false,
        }
    }
}

impl Cluster<'_> {
    /// For their labels, owners and state. It shares the watch of a small group with this selector.
    pub fn list_pods(&self, namespace: &str, selector: &Selector) -> Result<Reply<'static>, LookupError> {
        self.list_pods_in(if self.keeps_watches() { Detail::Whole } else { Detail::State }, namespace, selector)
    }

    /// Whether a drain would find nothing to remove. Each node that is asked about costs a watch.
    pub fn is_drained(&self, node: &str) -> Result<bool, LookupError> {
        let on_node = format!("spec.nodeName={node}");
        let reply = self.list(kinds::POD, Filter { fields: Some(&on_node), ..Filter::default() }, STATE_MASKS)?;
        let stays = |pod: &Pod| {
            let is_daemon = pod.metadata.controller().is_some_and(|owner| owner.is_daemon_set());
            is_daemon || pod.is_mirror() || pod.life() == Life::Finished
        };
        Ok(reply.items()?.iter().all(stays))
    }

    pub fn get_pod(&self, namespace: &str, name: &str) -> Result<Option<Reply<'static>>, LookupError> {
        self.get(kinds::POD, Some(namespace), name, &Detail::Whole.masks())
    }

    fn list_pods_in(
        &self,
        detail: Detail,
        namespace: &str,
        selector: &Selector,
    ) -> Result<Reply<'static>, LookupError> {
        self.list(kinds::POD, Filter { labels: Some(selector), ..Filter::namespace(namespace) }, &detail.masks())
    }
}

impl Reply<'_> {
    /// The answer to a get. An unready pod goes for free, so an empty answer must not pass for one.
    pub fn pod_named(&self, name: &str) -> Result<Pod<'_>, LookupError> {
        let pod: Pod = self.object()?;
        self.check_name(&pod.metadata, name).map(|()| pod)
    }
}

#[derive(Default)]
pub struct PodList<'r> {
    pub pods: Vec<PodFacts<'r>>,
    /// Each with the index of its pod.
    mismatches: Vec<(usize, UndatedMismatch)>,
}

/// Reads the pods of one namespace, and remembers what makes a later look quicker.
pub struct PodReader<'a> {
    cluster: &'a Cluster<'a>,
    clock: &'a dyn Clock,
    namespace: &'a str,
    /// The level that an earlier look had to go to.
    detail: Detail,
    /// The size of the target's workload, or the one that the budget reports if that is larger. Zero if neither is known.
    pub group_size: usize,
    /// Images that the runtime only spells differently.
    settled: BTreeSet<String>,
    /// The latest get of each pod, by name, with its version. A slot's window has no time to repeat them.
    read_pods: BTreeMap<String, (ResourceVersion, Reply<'static>)>,
}

impl<'a> PodReader<'a> {
    pub fn new(cluster: &'a Cluster<'a>, clock: &'a dyn Clock, namespace: &'a str) -> Self {
        Self {
            cluster,
            clock,
            namespace,
            detail: Detail::State,
            group_size: 0,
            settled: BTreeSet::new(),
            read_pods: BTreeMap::new(),
        }
    }

    pub fn list<'r>(
        &mut self,
        selector: &Selector,
        budget: &Budget,
        replies: &'r Replies,
    ) -> Result<PodList<'r>, LookupError> {
        let is_small = self.group_size <= MAX_SMALL_GROUP && self.cluster.keeps_watches();
        let mut detail = if is_small || budget.parallel_from_version.is_some() { Detail::Whole } else { self.detail };
        loop {
            let listed: Vec<Pod> =
                replies.alloc(self.cluster.list_pods_in(detail, self.namespace, selector)?).items()?;
            if listed.iter().filter(|pod| detail.leaves_unclear(pod)).nth(MOST_UNCLEAR).is_some() {
                (detail, self.detail) = (Detail::Whole, Detail::Whole);
                continue;
            }
            let (mut list, mut unclear) = (PodList::default(), BTreeMap::new());
            list.pods.reserve(listed.len());
            let now = self.clock.now();
            for pod in listed {
                if detail.leaves_unclear(&pod) {
                    unclear.insert(pod.metadata.name, ResourceVersion::parse(&pod.metadata.resource_version));
                } else {
                    list.mismatches.extend(pod.find_undated_mismatch(now).map(|found| (list.pods.len(), found)));
                    list.pods.push(pod.into_facts(now));
                }
            }
            for (name, version) in unclear {
                if let Some(reply) = self.read_pod(&name, version)? {
                    list.pods.push(replies.alloc(reply).pod_named(&name)?.into_facts(now));
                }
            }
            return Ok(list);
        }
    }

    /// Reads the `managedFields` of the pods that `matter` and have an [`UndatedMismatch`].
    pub fn resolve_mismatches(
        &mut self,
        list: &mut PodList,
        matters: impl Fn(&PodFacts) -> bool,
    ) -> Result<(), LookupError> {
        let mut mismatches = std::mem::take(&mut list.mismatches);
        mismatches.sort_by_key(|(index, _)| list.pods.get(*index).map(|pod| (pod.pending.update.is_none(), pod.id)));
        let mut lookup_count = 0;
        for (index, UndatedMismatch { image_names }) in mismatches {
            let Some(pod) = list.pods.get_mut(index).filter(|pod| matters(pod)) else { continue };
            if image_names.as_ref().is_some_and(|names| self.settled.contains(names)) {
                pod.pending.update = None;
            } else if lookup_count < MAX_DATE_LOOKUPS {
                lookup_count += 1;
                let version = pod.version;
                if self.read_again(pod)? == Some(version) && pod.pending.update.is_none() {
                    self.settled.extend(image_names);
                }
            }
        }
        Ok(())
    }

    /// All of a pod, at `listed_version` or a later one.
    fn read_pod(&mut self, name: &str, listed_version: ResourceVersion) -> Result<Option<Reply<'static>>, LookupError> {
        if let Some((_, reply)) = self.read_pods.get(name).filter(|(version, _)| version.includes(listed_version)) {
            return Ok(Some(reply.clone()));
        }
        let Some(reply) = self.cluster.get_pod(self.namespace, name)? else { return Ok(None) };
        let version = ResourceVersion::parse(&reply.pod_named(name)?.metadata.resource_version);
        self.read_pods.insert(name.to_owned(), (version, reply.clone()));
        Ok(Some(reply))
    }

    /// Corrects the state of a listed pod from an uncached read, and returns its version there.
    fn read_again(&mut self, pod: &mut PodFacts) -> Result<Option<ResourceVersion>, LookupError> {
        let reply = self.read_pod(&pod.name, pod.version)?;
        let fresh = reply.as_ref().map(|reply| reply.pod_named(&pod.name)).transpose()?;
        let Some(fresh) = fresh.filter(|fresh| Id::of(&fresh.metadata.uid) == pod.uid) else {
            (pod.life, pod.terminating_since) = (Life::Terminating, Some(self.clock.now()));
            return Ok(None);
        };
        let fresh = fresh.into_facts(self.clock.now());
        (pod.life, pod.since, pod.started, pod.pending) = (fresh.life, fresh.since, fresh.started, fresh.pending);
        pod.terminating_since = fresh.terminating_since;
        Ok(Some(fresh.version))
    }
}
