//! Reading nodes, and placing them in failure domains.

use std::collections::{BTreeMap, BTreeSet};

use super::cluster::{Cluster, Filter, Reply};
use crate::model::fault::LookupError;
use crate::model::id::Id;
use crate::model::kinds;
use crate::model::member::Domain;
use crate::model::node::{MaintenanceTaints, MarkKind, NodeFacts};
use crate::model::placement::Placement;
use crate::model::selector::{LabelKey, Labels, Selector};
use crate::objects::node::Node;

const MASKS: &[&str] = &[
    "spec.taints",
    "spec.unschedulable",
    "status.conditions.lastTransitionTime",
    "status.conditions.status",
    "status.conditions.type",
];

/// Up to this many nodes are read one by one, so that a small group in a large cluster stays cheap.
const MOST_GETS: usize = 32;

impl Cluster<'_> {
    pub fn list_nodes(&self, selector: &Selector) -> Result<Reply<'static>, LookupError> {
        self.list(kinds::NODE, Filter { labels: Some(selector), ..Filter::default() }, MASKS)
    }

    pub fn get_node(&self, name: &str) -> Result<Option<Reply<'static>>, LookupError> {
        self.get(kinds::NODE, None, name, MASKS)
    }

    /// `None` if the node has left the cluster.
    pub fn read_node<T>(&self, name: &str, read: impl FnOnce(NodeFacts) -> T) -> Result<Option<T>, LookupError> {
        self.get_node(name)?.map(|reply| reply.node_named(name).map(read)).transpose()
    }

    /// The ids of their names. Nodes with a maintenance taint include the cordoned ones.
    pub fn marked_nodes(&self, kind: MarkKind, maintenance: &MaintenanceTaints) -> Result<BTreeSet<Id>, LookupError> {
        let reply = match kind {
            MarkKind::Cordon => {
                self.list(kinds::NODE, Filter { fields: Some("spec.unschedulable=true"), ..Filter::default() }, &[])?
            }
            MarkKind::Taint => self.list_all_nodes()?,
        };
        let marked = reply.nodes()?.filter(|node| kind == MarkKind::Cordon || node.mark(maintenance).is_some());
        Ok(marked.map(|node| Id::of(&node.name)).collect())
    }

    pub fn count_eligible(&self, placement: &Placement) -> Result<usize, LookupError> {
        Ok(self.list_all_nodes()?.nodes()?.filter(|node| placement.is_eligible(node)).count())
    }

    /// Labels and taints, without conditions.
    fn list_all_nodes(&self) -> Result<Reply<'static>, LookupError> {
        self.list(kinds::NODE, Filter::default(), &["spec.taints"])
    }

    /// Adds the domains of these nodes to those that are `known`, by the ids of their names.
    pub(super) fn learn_domains<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
        key: &LabelKey,
        known: &mut BTreeMap<Id, Domain>,
    ) -> Result<(), LookupError> {
        let mut unknown: BTreeMap<Id, &str> =
            names.map(|name| (Id::of(name), name)).filter(|(id, _)| !known.contains_key(id)).collect();
        // A node that has left the cluster has no labels.
        let create_unlabelled_domain = |name| Domain::from_node(name, &Labels::default(), key);
        if unknown.len() > MOST_GETS {
            for Node { metadata, .. } in self.list_all_nodes()?.items::<Node>()? {
                let id = Id::of(&metadata.name);
                known.extend(unknown.remove(&id).map(|name| (id, Domain::from_node(name, &metadata.labels, key))));
            }
            known.extend(unknown.into_iter().map(|(id, name)| (id, create_unlabelled_domain(name))));
            return Ok(());
        }
        for (id, name) in unknown {
            let domain = self.read_node(name, |node| Domain::from_node(name, &node.labels, key))?;
            known.insert(id, domain.unwrap_or_else(|| create_unlabelled_domain(name)));
        }
        Ok(())
    }
}

impl Reply<'_> {
    pub fn nodes(&self) -> Result<impl Iterator<Item = NodeFacts<'_>>, LookupError> {
        Ok(self.items::<Node>()?.into_iter().map(NodeFacts::from))
    }

    /// The answer to a get. An unmarked node is not queued, so an empty answer must not pass for one.
    pub fn node_named(&self, name: &str) -> Result<NodeFacts<'_>, LookupError> {
        let node: Node = self.object()?;
        self.check_name(&node.metadata, name).map(|()| node.into())
    }
}
