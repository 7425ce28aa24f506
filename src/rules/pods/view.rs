//! The cluster as one pod request sees it: each snapshot gathers facts, and counts the pod's budgets.

use std::collections::BTreeSet;

use crate::admission::Change;
use crate::arbitration::{ClusterView, NodeMark, ObjectName, Refresh};
use crate::count::{Counted, count, holding};
use crate::gather::Gatherer;
use crate::gather::cluster::Replies;
use crate::gather::coverage::Coverage;
use crate::model::budget::{Action, Budget, Disruption};
use crate::model::facts::Role;
use crate::model::finding::{Finding, Issue, Undecidable};
use crate::model::group::{Group, GroupKey};
use crate::model::id::{Id, StoredObject};
use crate::model::kinds;
use crate::model::node::MarkKind;
use crate::model::overrides::Override;
use crate::model::verdict::{Denied, Findings};
use crate::model::workload::Lineage;
use crate::rules::{Context, ViewError};

pub struct PodView<'a> {
    context: &'a Context<'a>,
    change: &'a Change<'a>,
    /// The `podBudgets` that may cover the pod.
    own_budgets: &'a [Budget],
    pub findings: &'a mut Findings,
    gatherer: Gatherer<'a>,
    /// Snapshots take in only the budgets with this action.
    pub action: Action,
    /// The request is going to wait for its turn.
    pub in_turn: bool,
    /// Of the previous snapshot, with the action that it was for.
    coverage: Option<(Action, Coverage)>,
    has_counted: bool,
    /// `None` until the node has been read.
    node_is_being_deleted: Option<bool>,
}

impl<'a> PodView<'a> {
    pub fn new(
        context: &'a Context<'a>,
        change: &'a Change<'a>,
        own_budgets: &'a [Budget],
        findings: &'a mut Findings,
    ) -> Self {
        Self {
            context,
            change,
            own_budgets,
            findings,
            gatherer: Gatherer::new(context.cluster, context.clock, context.settings, &context.request.user, change),
            action: Action::Deny,
            in_turn: false,
            coverage: None,
            has_counted: false,
            node_is_being_deleted: None,
        }
    }

    pub fn own_override(&mut self) -> Option<Override> {
        self.context.settings.mode.allow_override.then(|| self.gatherer.pod_override())?
    }

    /// A delete on a node that is being deleted is teardown. If the node can't be read, it is not.
    pub fn goes_with_its_node(&mut self) -> bool {
        if self.change.disruption == Disruption::Delete && self.node_is_being_deleted.is_none() {
            self.read_node();
        }
        self.change.disruption == Disruption::Delete && self.node_is_being_deleted == Some(true)
    }

    /// Teardown and the pod's own controller are no part of a drain.
    pub fn is_held_by_node_queue(&mut self, action: Action) -> Result<bool, Denied> {
        let facts = self.findings.attempt(action, self.gatherer.request_facts(None))?;
        Ok(facts.is_some_and(|facts| {
            facts.requester.role != Some(Role::Controller)
                && !facts.lineage.as_ref().is_some_and(Lineage::is_being_deleted)
        }))
    }

    /// A node that can't be read only loses its claim.
    fn read_node(&mut self) -> Option<NodeMark> {
        let Context { cluster, settings, .. } = self.context;
        let read = self.change.pod.node().and_then(|name| {
            let read = cluster.read_node(name, |node| {
                let mark = |kind| NodeMark { kind, node: Id::of(name), version: node.version };
                (node.mark(&settings.maintenance_taints).map(mark), node.deleted.is_some())
            });
            read.ok()?
        });
        let (mark, is_being_deleted) = read.unwrap_or_default();
        self.node_is_being_deleted = Some(is_being_deleted);
        mark
    }

    fn count(&mut self, budget: &Budget, coverage: &Coverage) -> Result<Counted, Undecidable> {
        let (pod, request) = (&self.change.pod, self.gatherer.request_facts(Some(budget))?);
        // Counting would say the same, after a list of the pods.
        if let Some(waiver) = holding::waiver(budget, pod, &request) {
            return Ok(Counted::Waived(waiver));
        }
        self.has_counted = true;
        let replies = Replies::new();
        let facts = self.gatherer.facts(budget, request, coverage, &replies)?;
        Ok(count(budget, pod, &facts))
    }

    /// `None` if the budget does not hold this request after all.
    fn group(&mut self, budget: &Budget, coverage: &Coverage) -> Result<Option<Group>, Denied> {
        match self.count(budget, coverage).unwrap_or_else(Counted::Undecidable) {
            Counted::Group(group, warnings) => {
                warnings.into_iter().for_each(|warning| self.findings.warn(warning));
                return Ok(Some(*group));
            }
            Counted::Waived(waiver) if waiver.is_an_exception() => {
                self.findings.warn(Issue::Waived(GroupKey::whole(budget), waiver));
            }
            Counted::Waived(_) => {}
            Counted::Undecidable(why) => {
                self.findings.add(budget.action, Issue::Undecidable(GroupKey::whole(budget), why))?
            }
        }
        Ok(None)
    }
}

impl ClusterView for PodView<'_> {
    type Error = ViewError;

    fn list_groups(&mut self, refresh: Refresh) -> Result<Vec<Group>, ViewError> {
        if self.has_counted && refresh == Refresh::Owners {
            self.gatherer.forget_owners();
        }
        // A snapshot for the budgets that only warn comes just before the next. A new PDB can be left to the
        // API server, but nothing else would enforce a new budget of Kruise's.
        let keeps_budgets = refresh == Refresh::Members && self.context.settings.kruise.is_none();
        let kept = self.coverage.take().filter(|(action, _)| *action == Action::Warn || keeps_budgets);
        let mut coverage = kept.map_or_else(|| self.gatherer.coverage(self.own_budgets), |(_, coverage)| coverage);
        for Finding { action, issue } in std::mem::take(&mut coverage.problems) {
            self.findings.add(action, issue)?;
        }
        let (action, mut groups) = (self.action, Vec::new());
        for budget in coverage.budgets.iter().filter(|budget| budget.action == action) {
            groups.extend(self.group(budget, &coverage)?);
        }
        self.coverage = Some((action, coverage));
        // Teardown does not wait for a slot.
        if self.in_turn && groups.iter().any(|group| !group.is_unconstrained()) && self.goes_with_its_node() {
            return Ok(Vec::new());
        }
        // The rest of a broken unit may go. But the cache may lack its recovery, which others count on.
        // The pod is read last, since it can turn Ready at any moment.
        for group in &mut groups {
            if let Some(gap) = &group.gap
                && gap.owner.as_ref().is_none_or(|(owner, size)| self.gatherer.needs_every_pod(owner, *size))
            {
                let stored = self.context.cluster.read_stored(kinds::POD, Some(self.change.namespace), &gap.pod);
                let version = stored.map(|stored| stored.map(|stored| stored.version));
                if self.findings.attempt(action, version)? == Some(gap.version) {
                    group.release();
                }
            }
        }
        Ok(groups)
    }

    fn find_older_server(&mut self) -> Result<Option<String>, ViewError> {
        self.context.find_older_server()
    }

    fn list_marked_nodes(&mut self, kind: MarkKind) -> Result<BTreeSet<Id>, ViewError> {
        self.context.cluster.marked_nodes(kind, &self.context.settings.maintenance_taints).map_err(ViewError::Lookup)
    }

    fn read_node_mark(&mut self) -> Option<NodeMark> {
        self.read_node()
    }

    fn read_object(&mut self, name: &ObjectName) -> Result<Option<StoredObject>, ViewError> {
        let (kind, name) = match name {
            ObjectName::Member(name) => (kinds::POD, name),
            ObjectName::Pdb(name) => (kinds::NATIVE_BUDGET, name),
            ObjectName::Owner(owner) => {
                let generation = self.gatherer.read_generation(owner);
                return Ok(generation.map(|generation| StoredObject { generation, ..StoredObject::default() }));
            }
        };
        self.context.cluster.read_stored(kind, Some(self.change.namespace), name).map_err(ViewError::Lookup)
    }
}
