//! The nodes that share a budget, as a queue or as a group.

use std::cell::Cell;
use std::collections::BTreeSet;

use crate::arbitration::{ClusterView, NodeMark, ObjectName, Refresh};
use crate::model::budget::Source;
use crate::model::fault::LookupError;
use crate::model::finding::QueuePlace;
use crate::model::group::{Group, GroupKey, Part};
use crate::model::id::{Id, StoredObject};
use crate::model::kinds;
use crate::model::member::Member;
use crate::model::node::{MarkKind, NodeFacts};
use crate::model::pod::{Availability, Reason};
use crate::model::queue::{Queue, Ticket};
use crate::model::verdict::Findings;
use crate::rules::{Context, ViewError};
use crate::settings::NodeBudget;

/// The nodes that share a budget with `node`.
pub struct Pool<'a> {
    pub context: &'a Context<'a>,
    pub budget: &'a NodeBudget,
    pub node: &'a NodeFacts<'a>,
}

impl<'a> Pool<'a> {
    pub fn all_of(context: &'a Context<'a>, node: &'a NodeFacts<'a>) -> impl Iterator<Item = Self> {
        let budgets = context.settings.node_budgets.iter().filter(|budget| budget.selector.matches(&node.labels));
        budgets.map(move |budget| Self { context, budget, node })
    }

    pub fn value_of<'n>(&self, node: &'n NodeFacts) -> Option<&'n str> {
        node.labels.value(self.budget.per.as_ref()?.as_str())
    }

    fn key(&self) -> GroupKey {
        let label = self.budget.per.clone().zip(self.value_of(self.node));
        let part = label.map(|(key, value)| Part::Label(key, value.to_owned()));
        GroupKey { source: Source::Nodes, name: self.budget.name.clone(), part }
    }

    /// `None` for a node that is in service, or overridden.
    pub fn ticket(&self, node: &NodeFacts) -> Result<Option<Ticket>, LookupError> {
        let Context { settings, cluster, arrived, .. } = self.context;
        let ticket = node.ticket(&settings.maintenance_taints);
        if ticket.is_none() || node.overridden.is_none() || !settings.mode.allow_override {
            return Ok(ticket);
        }
        // A list has no dates.
        let dated = cluster.read_node(&node.name, |node| node.overridden)?.flatten();
        Ok(ticket.filter(|_| dated.is_none_or(|found| found.void(settings.mode.override_lifetime, *arrived).is_some())))
    }

    /// Reads every node of the pool. `node` comes as the cache has it, if it does, and `read` is told which.
    fn map<T>(&self, read: impl Fn(&NodeFacts, bool) -> Result<T, LookupError>) -> Result<Vec<T>, LookupError> {
        let reply = self.context.cluster.list_nodes(&self.budget.selector)?;
        let (mut pool, mut is_cached) = (Vec::new(), false);
        for node in reply.nodes()?.filter(|node| self.value_of(node) == self.value_of(self.node)) {
            is_cached |= node.name == self.node.name;
            pool.push(read(&node, true)?);
        }
        pool.extend((!is_cached).then(|| read(self.node, false)).transpose()?);
        Ok(pool)
    }

    /// With no ticket, the node stands at the end.
    pub fn place(&self, own: Option<Ticket>) -> Result<QueuePlace, LookupError> {
        let mark_is_cached = Cell::new(false);
        let queued = self.map(|node, is_cached| {
            if is_cached && node.name == self.node.name {
                let cached = node.ticket(&self.context.settings.maintenance_taints);
                // A lagging watch may be replaying an earlier mark of the same node.
                mark_is_cached.set(cached.is_some() && node.version.includes(self.node.version));
            }
            let ticket = if node.name == self.node.name { own } else { self.ticket(node)? };
            Ok(ticket.map(|ticket| (ticket, node.name.to_string())))
        })?;
        let limit = self.budget.max_unavailable.rounded_up(queued.len());
        let queue = Queue::new(limit, queued.len(), queued.into_iter().flatten().collect());
        Ok(QueuePlace {
            pool: self.key(),
            node: self.node.name.to_string(),
            queue,
            mark_is_cached: mark_is_cached.get(),
            drained: Vec::new(),
        })
    }

    fn group(&self) -> Result<Group, LookupError> {
        let members = self.map(|node, _| {
            Ok(Member {
                name: node.name.to_string(),
                id: Id::of(&node.name),
                uid: node.uid,
                version: node.version,
                created: node.created,
                availability: match self.ticket(node)? {
                    None => Availability::Up,
                    Some(Ticket::NotReady) => Availability::Down(Reason::NotReady),
                    Some(_) => Availability::Down(Reason::Marked),
                },
                since: node.since,
                asked_to_be_next: node.asks_to_be_next,
                ..Member::default()
            })
        })?;
        let size = members.len();
        Ok(Group::new(self.key(), members, size, size.saturating_sub(self.budget.max_unavailable.rounded_up(size))))
    }
}

/// With `refuseCordon`, simultaneous marks take turns as pods do.
pub struct Pools<'a> {
    pub context: &'a Context<'a>,
    pub pools: Vec<Pool<'a>>,
    pub findings: &'a mut Findings,
}

impl ClusterView for Pools<'_> {
    type Error = ViewError;

    fn list_groups(&mut self, _: Refresh) -> Result<Vec<Group>, ViewError> {
        let groups =
            self.pools.iter().filter_map(|pool| self.findings.attempt(pool.budget.action, pool.group()).transpose());
        Ok(groups.collect::<Result<_, _>>()?)
    }

    fn find_older_server(&mut self) -> Result<Option<String>, ViewError> {
        self.context.find_older_server()
    }

    /// A marked node is no healthy member, so marks give no claim here.
    fn list_marked_nodes(&mut self, _: MarkKind) -> Result<BTreeSet<Id>, ViewError> {
        Ok(BTreeSet::new())
    }

    fn read_node_mark(&mut self) -> Option<NodeMark> {
        None
    }

    fn read_object(&mut self, name: &ObjectName) -> Result<Option<StoredObject>, ViewError> {
        let ObjectName::Member(name) = name else { return Ok(None) };
        self.context.cluster.read_stored(kinds::NODE, None, name).map_err(ViewError::Lookup)
    }
}
