//! Budgets and workloads that would wedge a drain or a rollout.

use std::rc::Rc;

use super::survey::{Checked, Survey};
use crate::count::flaws::{self, is_checkable, kubernetes_must_size};
use crate::model::budget::{Budget, Scope, Source};
use crate::model::flaw::{BudgetFlaw, Flaw};
use crate::model::group::GroupKey;
use crate::model::pod::Life;
use crate::model::selector::Selector;
use crate::model::verdict::RuleName;
use crate::model::workload::Workload;
use crate::objects::pod::Pod;
use crate::rules::Context;

impl Survey<'_> {
    pub fn check_workload(&mut self, workload: &Workload) -> Checked {
        let Context { settings, cluster, .. } = self.context;
        if workload.size == 0 && workload.placement.is_none() {
            return Ok(Vec::new());
        }
        let (native, kruise) = (self.native_budgets()?, self.kruise_budgets()?);
        let covers = |budget: &&Budget| budget.covers(workload);
        let mut all_found = Vec::new();
        let native: Vec<&Budget> = native.iter().filter(covers).collect();
        if let Some(budget) = native.iter().find(|budget| budget.owner.is_none()) {
            let others = native.iter().filter(|other| other.name != budget.name);
            all_found.extend(others.map(|other| overlap(budget, other)));
        }
        let own = settings.pod_budgets.over(self.namespace, workload.template_labels.as_ref())?;
        let others = kruise.iter().chain(&own).filter(covers);
        for budget in native.into_iter().chain(others).filter(|budget| budget.owner.is_none() && is_checkable(budget)) {
            if workload.placement.is_some() && kubernetes_must_size(budget) {
                all_found.push(flaws::of(budget, Flaw::Unsizable(Some(workload.reference.clone()))));
                continue;
            }
            // A new DaemonSet has no status yet to give its size.
            let eligible = workload.placement.as_ref().filter(|_| workload.size == 0);
            let eligible = eligible.map(|placement| cluster.count_eligible(placement)).transpose()?;
            self.findings.counted_nodes_for.extend(eligible.map(|_| RuleName::Budget(GroupKey::whole(budget))));
            let sized = eligible.map(|size| Workload { size, ..workload.clone() });
            let workload = sized.as_ref().unwrap_or(workload);
            // More pods only add room, so the rest are listed only if this one alone falls short.
            let mut found = self.weigh(budget, &[workload], &[workload])?;
            if let Some(selector) = budget.selector().filter(|_| !found.is_empty() && budget.per.is_none()) {
                let mut siblings = self.owners.list_usual(|_, template| selector.matches(template))?;
                siblings.retain(|sibling| !sibling.reference.names_same_object(&workload.reference));
                found = self.weigh(budget, &[workload], &Vec::from_iter([workload].into_iter().chain(&siblings)))?;
            }
            all_found.extend(found);
        }
        Ok(all_found)
    }

    pub fn check_budget(&mut self, budget: &Budget) -> Checked {
        let selector = match &budget.scope {
            Scope::Selector(selector) => selector,
            Scope::Workload(target) => {
                let workload = self.workload(target)?;
                let workloads = Vec::from_iter(&workload);
                return self.weigh(budget, &workloads, &workloads);
            }
        };
        let listed =
            self.owners.list_usual(|own, template| selector.matches(template) || selector.matches(&own.labels))?;
        let (mut workloads, by_own_labels): (Vec<_>, Vec<_>) = listed.into_iter().partition(|it| budget.covers(it));
        let reply = self.context.cluster.list_pods(self.namespace, selector)?;
        let mut pods: Vec<Pod> = reply.items()?;
        // Kubernetes sizes the owners of finished pods too, and fails on one such as a Job.
        let unsizable = self.add_owners_of(&pods, &mut workloads)?;
        pods.retain(|pod| pod.life() != Life::Finished);
        // Helm gives a chart's workloads the same labels, so a budget that guards one says nothing of the rest.
        let missed = by_own_labels.iter().filter(|_| workloads.is_empty() && pods.is_empty());
        let mut all_found: Vec<_> = missed.filter_map(|workload| flaws::misses_pods(budget, workload)).collect();
        let only_ownerless =
            workloads.is_empty() && !pods.is_empty() && pods.iter().all(|pod| pod.metadata.controller().is_none());
        let daemon_set = workloads.iter().find(|workload| workload.placement.is_some());
        let unsizable = daemon_set.map(|workload| workload.reference.clone()).or(unsizable);

        if budget.source == Source::Native {
            let labels = || {
                workloads
                    .iter()
                    .filter_map(|workload| workload.template_labels.as_ref())
                    .chain(pods.iter().map(|pod| &pod.metadata.labels))
            };
            let shares_pods = |other: &Selector| {
                other == selector || labels().any(|labels| other.matches(labels) && selector.matches(labels))
            };
            let native = self.native_budgets()?;
            let others =
                native.iter().filter(|other| other.name != budget.name && other.selector().is_some_and(shares_pods));
            all_found.extend(others.map(|other| overlap(budget, other)));
        }
        let workloads = Vec::from_iter(&workloads);
        if (unsizable.is_some() || only_ownerless) && kubernetes_must_size(budget) {
            all_found.push(flaws::of(budget, Flaw::Unsizable(unsizable)));
        } else {
            all_found.extend(self.weigh(budget, &workloads, &workloads)?);
        }
        Ok(all_found)
    }

    /// The room that `all` leave, and the rollouts of `judged`.
    fn weigh(&mut self, budget: &Budget, judged: &[&Workload], all: &[&Workload]) -> Checked {
        let autoscalers = if all.is_empty() || budget.limit.room(1) > 0 { Rc::from([]) } else { self.autoscalers()? };
        Ok(flaws::weigh(budget, judged, all, &autoscalers))
    }
}

fn overlap(budget: &Budget, other: &Budget) -> BudgetFlaw {
    flaws::of(budget, Flaw::Overlaps(GroupKey::whole(other)))
}
