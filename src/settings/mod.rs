//! The policy's settings. Whatever decodes is valid: contradictions fail while parsing.

mod exempt;
mod idle;
mod node_budget;
mod overrides;
mod pod_budget;
mod pod_budgets;
mod required_budget;
#[cfg(test)]
mod schema;
mod strategy;
mod turns;
mod values;
mod written;

use std::collections::BTreeSet;

use serde_json::value::RawValue;

use crate::json::{Fields, decode, decode_sections};
use crate::model::budget::{Action, Disruption, WarmUp};
use crate::model::fault::FieldError;
use crate::model::node::MaintenanceTaints;
use crate::model::verdict::Mode;
pub use exempt::{Exemption, Operation, Section};
pub use node_budget::NodeBudget;
use overrides::OverrideWriters;
pub use pod_budget::PodBudget;
use pod_budgets::PodBudgets;
use required_budget::RequiredBudget;
pub use strategy::{StrategyResource, StrategyRule};
pub use turns::Server;
use values::Flag;
use written::{Phase, Written};

const POD_BUDGETS: &str = "podBudgets";
const MOST_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub struct Settings<'a> {
    pub native: NativeBudgets,
    /// The action, if Kruise's budgets are read.
    pub kruise: Option<Action>,
    pub pod_budgets: PodBudgets<'a>,
    pub node_budgets: Vec<NodeBudget>,
    pub update_strategies: Vec<StrategyRule>,
    /// The action, unless they are ignored.
    pub budget_checks: Option<Action>,
    required_budget: Option<RequiredBudget>,
    exempt: Vec<Exemption>,
    pub override_writers: OverrideWriters,
    pub maintenance_taints: MaintenanceTaints,
    pub probe_access: bool,
    /// The pods that run this policy, if the settings name them.
    pub server: Option<Server>,
    pub mode: Mode,
}

#[derive(Debug)]
pub struct NativeBudgets {
    pub protect: Vec<Disruption>,
    /// Also for a request that is exempt from them: their retried evictions matter to other budgets.
    pub are_read: bool,
    pub apply_to_rollouts: bool,
    pub warm_up: WarmUp,
    pub action: Action,
}

impl<'a> Settings<'a> {
    /// Leaves `podBudgets`, which may be long, to be read as requests need them.
    pub fn parse(written: &Fields<'a>) -> Result<Self, FieldError> {
        if written.0.iter().map(|(key, value)| key.len() + value.get().len()).sum::<usize>() > MOST_BYTES {
            return Err(FieldError::new("settings", "are larger than the limit of 1 MiB"));
        }
        let sections =
            written.0.iter().map(|(key, value)| (&**key, if &**key == POD_BUDGETS { RawValue::NULL } else { *value }));
        let settings: Written = decode_sections("settings", sections)?;
        Ok(settings.with(PodBudgets(written.get(POD_BUDGETS).map_or("null", |list| list.get()))))
    }

    /// Also returns the parts that load and guard nothing. Refusing those would stop a server that runs today.
    pub fn validate(text: &'a str, is_left_out: &dyn Fn(&str) -> bool) -> Result<(Mode, Vec<FieldError>), FieldError> {
        let settings = Self::parse(&decode("settings", text)?)?;
        let pod_budgets = settings.pod_budgets.all()?;
        unique("podBudgets", pod_budgets.iter().map(|entry| entry.budget.name.as_str()))?;
        unique("nodeBudgets", settings.node_budgets.iter().map(|entry| entry.name.as_str()))?;
        unique("updateStrategies", settings.update_strategies.iter().map(|entry| entry.name.as_str()))?;
        Ok((settings.mode, idle::parts(&pod_budgets, &settings.update_strategies, is_left_out)))
    }

    pub fn leave_out_where(&mut self, applies: impl Fn(&Exemption) -> bool) {
        for entry in std::mem::take(&mut self.exempt).into_iter().filter(applies) {
            entry.sections().iter().for_each(|section| self.leave_out(*section));
        }
    }

    pub fn leave_out(&mut self, section: Section) {
        match section {
            Section::PodDisruptionBudgets => self.native.protect.clear(),
            // Without these, nothing can tell that a workload has no budget.
            Section::PodUnavailableBudgets => (self.kruise, self.required_budget) = (None, None),
            Section::PodBudgets => (self.pod_budgets, self.required_budget) = (PodBudgets("[]"), None),
            Section::NodeBudgets => self.node_budgets.clear(),
            Section::UpdateStrategies => self.update_strategies.clear(),
            Section::BudgetChecks => self.budget_checks = None,
            Section::RequireBudget => self.required_budget = None,
        }
    }

    /// From how many replicas a workload must have a budget there, if any must.
    pub fn budget_required_from(&self, namespace: &str) -> Option<usize> {
        let required = self.required_budget.as_ref().filter(|required| required.namespaces.matches(namespace));
        required.map(RequiredBudget::min_replicas)
    }

    pub fn is_mutating(written: &Fields) -> bool {
        matches!(written.get("phase").map(|phase| decode("", phase.get())), Some(Ok(Phase::Mutating)))
    }

    /// For settings or a request that can't be read: `warnOnly` still holds, if it can be.
    pub fn mode_alone(written: &Fields) -> Mode {
        let flag = written.get("warnOnly").and_then(|flag| decode("", flag.get()).ok());
        Mode { warn_only: Flag::or(flag, false), ..Mode::default() }
    }
}

fn unique<'a>(list: &str, mut names: impl Iterator<Item = &'a str>) -> Result<(), FieldError> {
    let mut seen = BTreeSet::new();
    match names.position(|name| !seen.insert(name)) {
        Some(index) => Err(FieldError::new(
            &format!("settings.{list}[{index}].name"),
            "is already used by an earlier entry; choose another",
        )),
        None => Ok(()),
    }
}
