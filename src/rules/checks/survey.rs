//! Gathering the budgets, workloads and autoscalers that a check compares, each once.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::gather::budgets::BudgetList;
use crate::gather::owners::Owners;
use crate::model::budget::Budget;
use crate::model::fault::{Cause, LookupError};
use crate::model::finding::Issue;
use crate::model::flaw::BudgetFlaw;
use crate::model::reference::Reference;
use crate::model::verdict::Findings;
use crate::model::workload::{Autoscaler, Sizeless, Workload};
use crate::objects::pod::Pod;
use crate::rules::Context;

pub type Checked<T = Vec<BudgetFlaw>> = Result<T, Unchecked>;

/// What kept a check from being made.
pub struct Unchecked(pub Box<Issue>);

impl<T: Into<Issue>> From<T> for Unchecked {
    fn from(issue: T) -> Self {
        Self(Box::new(issue.into()))
    }
}

pub struct Survey<'a> {
    pub context: &'a Context<'a>,
    pub owners: Owners<'a>,
    /// Gets the objects that a check has to do without.
    pub findings: &'a mut Findings,
    pub namespace: &'a str,
    /// Of the namespace's `podBudgets`, all.
    entries: Option<Rc<[Budget]>>,
    kruise: Option<Rc<[Budget]>>,
    native: Option<Rc<[Budget]>>,
    autoscalers: Option<Rc<[Autoscaler]>>,
}

impl<'a> Survey<'a> {
    pub fn new(context: &'a Context<'a>, namespace: &'a str, findings: &'a mut Findings) -> Self {
        let owners = Owners::new(context.cluster, namespace);
        Self { context, owners, findings, namespace, entries: None, kruise: None, native: None, autoscalers: None }
    }

    /// `None` for one that does not exist yet, or has no size.
    pub fn workload(&mut self, reference: &Reference) -> Result<Option<Workload>, LookupError> {
        match self.owners.workload(reference) {
            Ok(workload) => Ok(Some(Workload::clone(&workload))),
            Err(Sizeless::Unreadable(error)) => Err(error),
            Err(Sizeless::Deleted | Sizeless::Gone | Sizeless::NotScalable) => Ok(None),
        }
    }

    pub fn assume_autoscaler(&mut self, autoscaler: Autoscaler) {
        self.autoscalers = Some(Rc::new([autoscaler]));
    }

    /// Adds the owners of `pods` to `workloads`. Returns one that has no size, if any has none.
    pub fn add_owners_of(
        &mut self,
        pods: &[Pod],
        workloads: &mut Vec<Workload>,
    ) -> Checked<Option<Reference<'static>>> {
        let name = |reference: &Reference| (reference.kind.to_string(), reference.name.to_string());
        let mut known: BTreeSet<_> = workloads.iter().map(|workload| name(&workload.reference)).collect();
        let mut unsizable = None;
        for owner in pods.iter().filter_map(|pod| pod.metadata.controller()).collect::<BTreeSet<_>>() {
            let lineage = self.owners.lineage(&owner);
            lineage.check_readable()?;
            match lineage.top {
                _ if !known.insert(name(&lineage.top_reference)) => {}
                Ok(workload) => workloads.push(Workload::clone(&workload)),
                Err(Sizeless::NotScalable) => unsizable = Some(lineage.top_reference),
                Err(Sizeless::Deleted | Sizeless::Gone) => {}
                Err(Sizeless::Unreadable(error)) => self.findings.warn(error),
            }
        }
        Ok(unsizable)
    }

    pub fn entries(&mut self) -> Checked<Rc<[Budget]>> {
        let read = || self.context.settings.pod_budgets.over(self.namespace, None).map(Rc::from);
        let entries = self.entries.take().map_or_else(read, Ok)?;
        Ok(self.entries.insert(entries).clone())
    }

    /// None unless they are enabled, and the cluster has the kind.
    pub fn kruise_budgets(&mut self) -> Result<Rc<[Budget]>, LookupError> {
        let Context { settings, cluster, .. } = self.context;
        let budgets = match self.kruise.take() {
            Some(known) => known,
            None => match settings.kruise.map(|_| cluster.kruise_budgets(self.namespace, settings)) {
                Some(Err(error)) if error.cause == Cause::NoSuchKind => Rc::from([]),
                listed => self.readable(listed.transpose()?.unwrap_or_default()).into(),
            },
        };
        Ok(self.kruise.insert(budgets).clone())
    }

    pub fn native_budgets(&mut self) -> Result<Rc<[Budget]>, LookupError> {
        let budgets = match self.native.take() {
            Some(known) => known,
            None => self.readable(self.context.cluster.native_budgets(self.namespace, self.context.settings)?).into(),
        };
        Ok(self.native.insert(budgets).clone())
    }

    fn readable(&mut self, listed: BudgetList) -> Vec<Budget> {
        listed.broken.into_iter().for_each(|broken| self.findings.warn(broken.error));
        listed.budgets
    }

    pub fn autoscalers(&mut self) -> Result<Rc<[Autoscaler]>, LookupError> {
        let known = self.autoscalers.take();
        let autoscalers = known.map_or_else(|| self.owners.autoscalers().map(Rc::from), Ok)?;
        Ok(self.autoscalers.insert(autoscalers).clone())
    }
}
