//! Every lookup that the policy makes. For a pod's budget, they end in [`Facts`].

pub mod budgets;
pub mod cluster;
pub mod coverage;
mod error;
mod nodes;
pub mod owners;
mod pods;
mod relatives;
mod requester;
mod servers;
mod shared_lists;

use std::collections::BTreeMap;

use crate::admission::{Change, User};
use crate::count::membership::Membership;
use crate::host::Clock;
use crate::model::budget::{Budget, Per, Size};
use crate::model::facts::{Facts, RequestFacts};
use crate::model::finding::Undecidable;
use crate::model::id::Id;
use crate::model::kinds::BuiltIn;
use crate::model::member::Domain;
use crate::model::node::NodeFacts;
use crate::model::pod::{Life, PodFacts};
use crate::model::reference::Reference;
use crate::model::selector::{LabelKey, Selector};
use crate::model::workload::Lineage;
use crate::settings::Settings;
use cluster::{Cluster, Replies};
use coverage::Coverage;
use owners::Owners;
use pods::PodReader;
use relatives::Lineages;
use requester::Right;

/// Each costs a get or two.
const MOST_OWNERS: usize = 2000;

/// Reads the cluster for one request about a pod, look after look.
pub struct Gatherer<'a> {
    cluster: &'a Cluster<'a>,
    clock: &'a dyn Clock,
    settings: &'a Settings<'a>,
    user: &'a User<'a>,
    change: &'a Change<'a>,
    owners: Owners<'a>,
    pods: PodReader<'a>,
    /// The answers to access reviews.
    rights: BTreeMap<Right, bool>,
    /// Whether the pod's node is cordoned or tainted for a drain. `None` until it has been read.
    node_is_draining: Option<bool>,
    /// Each node's domain under each label, kept for the whole request: nodes don't move.
    domains: BTreeMap<Option<LabelKey>, BTreeMap<Id, Domain>>,
}

impl<'a> Gatherer<'a> {
    pub fn new(
        cluster: &'a Cluster<'a>,
        clock: &'a dyn Clock,
        settings: &'a Settings<'a>,
        user: &'a User<'a>,
        change: &'a Change<'a>,
    ) -> Self {
        Self {
            cluster,
            clock,
            settings,
            user,
            change,
            owners: Owners::new(cluster, change.namespace),
            pods: PodReader::new(cluster, clock, change.namespace),
            rights: BTreeMap::new(),
            node_is_draining: None,
            domains: BTreeMap::new(),
        }
    }

    pub fn forget_owners(&mut self) {
        self.owners.forget_if_few();
        self.cluster.shared_lists.clear();
    }

    /// Uncached. `None` if the owner can't be read.
    pub fn read_generation(&mut self, owner: &Reference<'static>) -> Option<i64> {
        self.owners.read_workload(owner).ok().map(|workload| workload.generation)
    }

    /// Asks the API server, whatever an earlier look has read.
    pub fn needs_every_pod(&mut self, owner: &Reference<'static>, size: usize) -> bool {
        self.owners.read_workload(owner).is_ok_and(|workload| workload.size == size && !workload.may_have_spare_pods())
    }

    pub fn facts<'r>(
        &'r mut self,
        budget: &Budget,
        request: RequestFacts,
        coverage: &'r Coverage,
        replies: &'r Replies,
    ) -> Result<Facts<'r>, Undecidable> {
        let target = &self.change.pod;
        let mut nodes: Vec<NodeFacts> = match &budget.size {
            Size::Nodes(selector) => replies.alloc(self.cluster.list_nodes(selector)?).nodes()?.collect(),
            _ => Vec::new(),
        };
        let membership = Membership::new(budget, target, request.lineage.as_ref(), &nodes);
        let listed_by = selector_to_list(budget, target, &request);
        let workload = request.lineage.as_ref().and_then(|lineage| lineage.top.as_ref().ok());
        let reported_size = if let Size::Owners { reported } = budget.size { reported } else { None };
        self.pods.group_size = workload.map(|workload| workload.size).max(reported_size).unwrap_or(0);
        let mut list = self.pods.list(&listed_by, budget, replies)?;
        let mut lineages = self.owners_of_members(&membership, &list.pods)?;
        let is_peer = |pod: &PodFacts| pod.id != target.id && membership.selects(pod);
        self.pods.resolve_mismatches(&mut list, is_peer)?;
        let mut pods = list.pods;
        let listed = pods.len();
        let siblings = self.relatives(&membership, &pods, &listed_by, &mut lineages, replies)?;
        // An owner that is being deleted, or has been scaled up, can turn an admission into a denial.
        lineages.values().try_for_each(Lineage::check_readable)?;

        let domains = self.domains.entry(budget.one_domain_at_a_time.clone()).or_default();
        if let Some(key) = &budget.one_domain_at_a_time {
            let members = pods.iter().chain([target]).filter(|pod| membership.selects(pod));
            self.cluster.learn_domains(members.filter_map(PodFacts::node), key, domains)?;
        }
        pods.extend(siblings);
        // Whether a DaemonSet should have a pod on the node depends on the node.
        let has_daemon_set = || lineages.values().any(|lineage| lineage.owner.is_daemon_set());
        if let Some(name) =
            target.node().filter(|_| budget.per == Some(Per::Node) && nodes.is_empty() && has_daemon_set())
            && let Some(reply) = self.cluster.get_node(name)?
        {
            nodes.push(replies.alloc(reply).node_named(name)?);
        }
        Ok(Facts {
            now: self.clock.now(),
            request,
            pods,
            listed,
            lineages,
            nodes,
            domains,
            native_versions: &coverage.native_versions,
        })
    }

    fn owners_of_members(&mut self, membership: &Membership, pods: &[PodFacts]) -> Result<Lineages, Undecidable> {
        // Only a ReplicaSet can belong to a workload that is not itself.
        let may_be_within = |owner: &Reference| {
            membership.workload().is_none_or(|workload| {
                owner.names_same_object(workload) || owner.built_in() == Some(BuiltIn::ReplicaSet)
            })
        };
        let members = pods.iter().filter(|pod| pod.life != Life::Finished && membership.selects(pod));
        let mut owners = BTreeMap::new();
        for owner in members.chain([membership.target]).filter_map(|pod| pod.owner.as_ref()) {
            owners.insert(owner.id(), owner);
        }
        owners.retain(|_, owner| may_be_within(owner));
        if owners.len() > MOST_OWNERS {
            return Err(Undecidable::MoreOwnersThan(MOST_OWNERS));
        }
        Ok(owners.into_iter().map(|(id, owner)| (id, self.owners.lineage(owner))).collect())
    }
}

/// A group within one workload is listed by that workload's selector, whatever its revision.
fn selector_to_list(budget: &Budget, target: &PodFacts, request: &RequestFacts) -> Selector {
    let in_one_workload = budget.selector().is_none() || budget.per == Some(Per::Workload);
    let of_workload = request.lineage.as_ref().filter(|_| in_one_workload).and_then(|lineage| {
        let selector = [&lineage.top, &lineage.direct]
            .into_iter()
            .find_map(|workload| workload.as_ref().ok()?.selector_of_all_revisions());
        selector.filter(|selector| selector.matches(&target.labels))
    });
    of_workload.or_else(|| budget.selector().cloned()).unwrap_or_default()
}
