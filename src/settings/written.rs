//! The top level of the settings as users write them, with the defaults.

use serde::Deserialize;

use super::overrides::WrittenOverrides;
use super::required_budget::Requirement;
use super::turns::Turns;
use super::values::{Flag, WrittenWarmUp};
use super::{Exemption, NativeBudgets, NodeBudget, PodBudgets, Settings, StrategyRule};
use crate::json::Mapping;
use crate::model::budget::{Action, Disruption};
use crate::model::node::MaintenanceTaints;
use crate::model::selector::LabelKey;
use crate::model::verdict::Mode;

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Written {
    pod_disruption_budgets: Option<Mapping<WrittenNative>>,
    pod_unavailable_budgets: Option<Mapping<WrittenKruise>>,
    /// Here so that the key is known.
    #[serde(rename = "podBudgets")]
    #[cfg_attr(test, schemars(with = "Option<Vec<super::pod_budget::PodBudget>>"))]
    _pod_budgets: (),
    node_budgets: Option<Vec<NodeBudget>>,
    update_strategies: Option<Vec<StrategyRule>>,
    budget_checks: Option<Checks>,
    require_budget: Option<Requirement>,
    exempt: Option<Vec<Exemption>>,
    maintenance_taints: Option<Vec<MaintenanceTaint>>,
    warn_only: Option<Flag>,
    allow_override: Option<Flag>,
    overrides: Option<Mapping<WrittenOverrides>>,
    on_lookup_error: Option<OnLookupError>,
    probe_access: Option<Flag>,
    turns: Option<Turns>,
    /// Here so that the key is known. It is read before the rest.
    #[serde(rename = "phase")]
    _phase: Option<Phase>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct WrittenNative {
    protect: Option<Vec<Disruption>>,
    apply_to_rollouts: Option<Flag>,
    warm_up: Option<WrittenWarmUp>,
    action: Option<Action>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct WrittenKruise {
    enabled: Option<Flag>,
    action: Option<Action>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(variant_identifier, rename_all = "lowercase", expecting = "one of `deny`, `warn`, `ignore`")]
enum Checks {
    Deny,
    Warn,
    Ignore,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(variant_identifier, rename_all = "lowercase", expecting = "`deny` or `allow`")]
enum OnLookupError {
    Deny,
    Allow,
}

/// The admission phase that the policy is registered for.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(variant_identifier, rename_all = "lowercase", expecting = "`validating` or `mutating`")]
pub(super) enum Phase {
    Validating,
    Mutating,
}

impl Written {
    pub(super) fn with(self, pod_budgets: PodBudgets) -> Settings {
        let Mapping(native) = self.pod_disruption_budgets.unwrap_or_default();
        let Mapping(kruise) = self.pod_unavailable_budgets.unwrap_or_default();
        let Mapping(overrides) = self.overrides.unwrap_or_default();
        let turns = self.turns.unwrap_or_default();
        Settings {
            native: NativeBudgets {
                are_read: native.protect.as_ref().is_none_or(|protect| !protect.is_empty()),
                protect: native.protect.unwrap_or_else(|| Disruption::PROTECTED_BY_DEFAULT.to_vec()),
                apply_to_rollouts: Flag::or(native.apply_to_rollouts, false),
                warm_up: WrittenWarmUp::or_none(native.warm_up),
                action: native.action.unwrap_or_default(),
            },
            kruise: Flag::or(kruise.enabled, false).then_some(kruise.action.unwrap_or_default()),
            pod_budgets,
            node_budgets: self.node_budgets.unwrap_or_default(),
            update_strategies: self.update_strategies.unwrap_or_else(|| vec![StrategyRule::default()]),
            budget_checks: match self.budget_checks {
                Some(Checks::Deny) => Some(Action::Deny),
                Some(Checks::Warn) | None => Some(Action::Warn),
                Some(Checks::Ignore) => None,
            },
            required_budget: self.require_budget.and_then(|requirement| requirement.0),
            exempt: self.exempt.unwrap_or_default(),
            maintenance_taints: MaintenanceTaints(
                self.maintenance_taints.into_iter().flatten().map(|taint| taint.0).collect(),
            ),
            probe_access: Flag::or(self.probe_access, true),
            mode: Mode {
                warn_only: Flag::or(self.warn_only, false),
                on_lookup_error: match self.on_lookup_error {
                    Some(OnLookupError::Deny) | None => Action::Deny,
                    Some(OnLookupError::Allow) => Action::Warn,
                },
                allow_override: Flag::or(self.allow_override, true),
                override_lifetime: overrides.lifetime(),
                is_audit: false,
                turns: turns.timing,
            },
            override_writers: overrides.writers(),
            server: turns.server,
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "LabelKey")]
struct MaintenanceTaint(LabelKey);

impl TryFrom<LabelKey> for MaintenanceTaint {
    type Error = &'static str;

    fn try_from(key: LabelKey) -> Result<Self, Self::Error> {
        match key.as_str().split_once('/') {
            Some(("node.kubernetes.io" | "node.cloudprovider.kubernetes.io", _)) => {
                Err("is set by Kubernetes itself and announces no maintenance; remove it (cordons always count)")
            }
            _ => Ok(Self(key)),
        }
    }
}
