//! Workloads that no budget guards: one that misses their pods, or none at all.

use super::survey::{Checked, Survey};
use crate::count::flaws;
use crate::model::budget::Budget;
use crate::model::finding::Issue;
use crate::model::selector::Selector;
use crate::model::workload::Workload;
use crate::objects::pod::Pod;

impl Survey<'_> {
    /// `before` is the workload as it was, which is what its pods were made from.
    pub fn budgets_that_miss(&mut self, workload: &Workload, before: Option<&Workload>) -> Checked {
        let is_in_template =
            |key, value| workload.template_labels.as_ref().is_none_or(|it| it.value(key) == Some(value));
        if workload.labels.0.iter().all(|(key, value)| is_in_template(key, &**value)) {
            return Ok(Vec::new());
        }
        let (native, kruise) = (self.native_budgets()?, self.kruise_budgets()?);
        let entries = self.context.settings.pod_budgets.over(self.namespace, Some(&workload.labels))?;
        let mut found = Vec::new();
        for budget in native.iter().chain(&*kruise).chain(&entries).filter(|budget| budget.owner.is_none()) {
            if let Some(flaw) = flaws::misses_pods(budget, workload)
                && !self.guards_anything(budget, workload, before)?
            {
                found.push(flaw);
            }
        }
        Ok(found)
    }

    /// Under `requireBudget`. A drain leaves a DaemonSet's pods alone, so it needs none.
    pub fn lack_of_budget(&mut self, workload: &Workload, before: Option<&Workload>) -> Checked<Option<Issue>> {
        let required = self.context.settings.budget_required_from(self.namespace);
        let Some(from) = required.filter(|_| workload.size > 0 && workload.placement.is_none()) else {
            return Ok(None);
        };
        let sources = [self.native_budgets()?, self.kruise_budgets()?, self.entries()?];
        let budgets: Vec<&Budget> = sources.iter().flat_map(|source| &**source).collect();
        if budgets.iter().any(|budget| budget.covers(workload)) {
            return Ok(None);
        }
        // A manifest that leaves `replicas` to an autoscaler arrives with 1.
        let autoscalers = self.autoscalers()?;
        let own = autoscalers.iter().find(|scaler| scaler.target.names_same_object(&workload.reference));
        let size = own.map_or(workload.size, |scaler| scaler.min_replicas.max(workload.size));
        let lacks_one = size >= from && !self.selects_late_labels(&budgets, workload, before)?;
        Ok(lacks_one.then(|| Issue::NoBudget(workload.reference.clone(), size)))
    }

    /// Every workload of the namespace that lacks one.
    pub fn lacks_of_budget(&mut self) -> Checked<Vec<Issue>> {
        let mut workloads = self.owners.list_usual(|_, _| true)?;
        let reply = self.context.cluster.list_pods(self.namespace, &Selector::default())?;
        self.add_owners_of(&reply.items()?, &mut workloads)?;
        workloads.retain(|workload| workload.override_reason.is_none() || !self.context.settings.mode.allow_override);
        workloads.iter().filter_map(|workload| self.lack_of_budget(workload, None).transpose()).collect()
    }

    /// Whether one of `budgets` selects a pod of the workload by a label that came after the template's.
    fn selects_late_labels(
        &self,
        budgets: &[&Budget],
        workload: &Workload,
        before: Option<&Workload>,
    ) -> Checked<bool> {
        let new_to_it = budgets.iter().filter(|budget| !before.is_some_and(|before| budget.covers(before)));
        let selectors: Vec<&Selector> = new_to_it.filter_map(|budget| budget.selector()).collect();
        if selectors.is_empty() {
            return Ok(false);
        }
        let reply = self
            .context
            .cluster
            .list_pods(self.namespace, &workload.selector_of_all_revisions().unwrap_or_default())?;
        let pods: Vec<Pod> = reply.items()?;
        let mut own = pods.iter().filter(|pod| is_of(workload, pod));
        Ok(own.any(|pod| selectors.iter().any(|selector| selector.matches(&pod.metadata.labels))))
    }

    /// Whether `budget` selects another workload, or any pod but those that `workload` is about to replace.
    fn guards_anything(&self, budget: &Budget, workload: &Workload, before: Option<&Workload>) -> Checked<bool> {
        let Some(selector) = budget.selector() else { return Ok(true) };
        let was_covered = before.is_some_and(|before| budget.covers(before));
        let reply = self.context.cluster.list_pods(self.namespace, selector)?;
        if reply.items::<Pod>()?.iter().any(|pod| !(was_covered && is_of(workload, pod))) {
            return Ok(true);
        }
        let selected = self.owners.list_usual(|_, template| selector.matches(template))?;
        Ok(selected.iter().any(|other| !other.reference.names_same_object(&workload.reference)))
    }
}

fn is_of(Workload { reference, .. }: &Workload, pod: &Pod) -> bool {
    let owner = pod.metadata.controller();
    owner.is_some_and(|owner| owner.names_same_object(reference) || owner.is_named_as_replica_set_of(reference))
}
