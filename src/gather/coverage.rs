//! Which budgets cover a pod, from every source.

use super::Gatherer;
use super::budgets::BudgetList;
use crate::model::budget::{Action, Budget, Per, Scope, Size, Source};
use crate::model::evictions::PdbVersion;
use crate::model::fault::{Cause, LookupError};
use crate::model::finding::{Finding, Issue};
use crate::model::kinds::BuiltIn;
use crate::model::selector::Selector;
use crate::model::workload::Sizeless;

#[derive(Default)]
pub struct Coverage {
    pub budgets: Vec<Budget>,
    /// The selector and `resourceVersion` of every native budget in the namespace.
    pub native_versions: Vec<(Selector, PdbVersion)>,
    /// What could not be read, each with the action of the budgets that it may hide.
    pub problems: Vec<Finding>,
}

impl Coverage {
    fn note<T>(&mut self, action: Action, result: Result<T, LookupError>) -> Option<T> {
        result.map_err(|error| self.problems.push(Finding { action, issue: error.into() })).ok()
    }
}

impl Gatherer<'_> {
    /// `own` are the `podBudgets` entries that may cover the pod.
    pub fn coverage(&mut self, own: &[Budget]) -> Coverage {
        let Self { cluster, settings, change, .. } = *self;
        let mut coverage = Coverage::default();
        self.add_covering(&mut coverage, own.iter().cloned());
        let mut other_actions: Vec<Action> = coverage.budgets.iter().map(|budget| budget.action).collect();
        if let Some(action) = settings.kruise {
            match cluster.kruise_budgets(change.namespace, settings) {
                Err(error) if error.cause == Cause::NoSuchKind => {
                    coverage.problems.push(Finding { action: Action::Warn, issue: Issue::NoKruise(error) });
                }
                listed => {
                    other_actions.extend(listed.as_ref().is_ok_and(|it| !it.budgets.is_empty()).then_some(action));
                    self.add_listed(&mut coverage, action, listed);
                }
            }
        }
        // Native budgets matter to the others too, for the evictions that they may delay.
        let own_action = settings.native.protect.contains(&change.disruption).then_some(settings.native.action);
        let get_other_action = || Action::strictest(other_actions.into_iter()).filter(|_| settings.native.are_read);
        if let Some(action) = own_action.or_else(get_other_action) {
            self.add_listed(&mut coverage, action, cluster.native_budgets(change.namespace, settings));
        }
        coverage
    }

    fn add_listed(&mut self, coverage: &mut Coverage, action: Action, listed: Result<BudgetList, LookupError>) {
        let Some(BudgetList { budgets, broken, .. }) = coverage.note(action, listed) else { return };
        for broken in broken {
            let action = match &broken.scope {
                Some(scope) if coverage.note(action, self.is_in(scope)) != Some(true) => continue,
                Some(_) => action,
                None => Action::Warn,
            };
            coverage.problems.push(Finding { action, issue: broken.error.into() });
        }
        let versions = budgets.iter().filter_map(|budget| {
            let version = budget.native_status.as_ref()?.version;
            Some((budget.selector()?.clone(), PdbVersion { name: budget.name.clone(), version }))
        });
        coverage.native_versions.extend(versions);
        self.add_covering(coverage, budgets.into_iter());
    }

    fn add_covering(&mut self, coverage: &mut Coverage, budgets: impl Iterator<Item = Budget>) {
        for budget in budgets {
            if coverage.note(budget.action, self.is_covered_by(&budget)) == Some(true) {
                coverage.budgets.push(budget);
            }
        }
    }

    pub fn is_covered_by(&mut self, budget: &Budget) -> Result<bool, LookupError> {
        Ok(!self.is_passed_over_by(budget) && self.is_in(&budget.scope)?)
    }

    fn is_passed_over_by(&self, budget: &Budget) -> bool {
        let pod = &self.change.pod;
        // One entry for every workload should not hang each drain on a Job, which has no size.
        let is_unsized_job = budget.per == Some(Per::Workload)
            && budget.limit.needs_size()
            && matches!(budget.size, Size::Owners { .. })
            && pod.owner.as_ref().is_some_and(|owner| owner.built_in() == Some(BuiltIn::Job));
        is_unsized_job
            || !budget.protects.contains(&self.change.disruption)
            || budget.ignored.as_ref().is_some_and(|ignored| ignored.matches(&pod.labels))
            || budget.source == Source::Kruise && self.change.opts_out_of_kruise
    }

    fn is_in(&mut self, scope: &Scope) -> Result<bool, LookupError> {
        match (scope, &self.change.pod.owner) {
            (Scope::Selector(selector), _) => Ok(selector.matches(&self.change.pod.labels)),
            (Scope::Workload(workload), Some(owner)) if owner.names_same_object(workload) => Ok(true),
            (Scope::Workload(workload), Some(owner)) if owner.built_in() == Some(BuiltIn::ReplicaSet) => {
                let lineage = self.owners.lineage(owner);
                match lineage.direct {
                    Err(Sizeless::Unreadable(error)) => Err(error),
                    _ => Ok(lineage.includes(workload)),
                }
            }
            (Scope::Workload(_), _) => Ok(false),
        }
    }
}
