//! What the chart makes of its values, for people who have no Helm at hand. A test holds this to
//! `helm template`.

use anyhow::{Result, bail};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Installation;
use super::installation::{NAMESPACE_NAME, to_requirements};
use crate::Kind;
use crate::cluster::kinds;
use crate::files::defaults::{add_missing, drop_nulls};

const DEFAULTS: &str = include_str!("../../../chart/values.yaml");

/// The chart's default for `turns.maxWait`, which is longer than the module's.
pub(super) const CHART_WAIT_SECONDS: i64 = 10;

pub(super) fn set_default_wait(settings: &mut Value, seconds: i64) {
    if let Some(sections) = settings.as_object_mut() {
        sections.retain(|key, section| key != "turns" || !section.is_null());
        sections.get_mut("turns").map(drop_nulls);
    }
    add_missing(settings, json!({"turns": {"maxWait": format!("{seconds}s")}}));
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Values {
    settings: Map<String, Value>,
    warn_only: bool,
    custom_workloads: Vec<Kind>,
    strategy_resources: Vec<StrategyResource>,
    kubewarden_namespace: String,
    excluded_namespaces: Vec<String>,
    namespace_selector: LabelSelector,
    timeout_eval_seconds: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StrategyResource {
    #[serde(flatten)]
    kind: Kind,
    strategy_path: Option<String>,
    node_selector_path: Option<String>,
}

impl Installation {
    pub fn from_values(mut written: Value) -> Result<Self> {
        let defaults: Value = serde_yaml::from_str(DEFAULTS)?;
        let mut keys = written.as_object().into_iter().flat_map(Map::keys);
        if let Some(unknown) = keys.find(|key| *key != "global" && defaults.get(key).is_none()) {
            bail!("the chart has no value {unknown:?}. The policy's settings go under `settings`, or into --settings");
        }
        add_missing(&mut written, defaults);
        drop_nulls(&mut written);
        let values: Values = serde_path_to_error::deserialize(written)?;
        let settings = values.settings();
        let reads_kruise = [json!(true), json!("true")].contains(&settings["podUnavailableBudgets"]["enabled"]);
        let kruise = kinds::kruise_budgets().into_iter().chain(kinds::well_known_workloads()).filter(|_| reads_kruise);
        Ok(Self {
            grants: Some(kinds::always_granted().chain(kruise).chain(values.custom_workloads.clone()).collect()),
            pod_namespaces: values.namespaces_besides(&values.excluded_namespaces),
            manifest_namespaces: values.namespaces_besides(&[]),
            settings,
        })
    }
}

impl Values {
    fn settings(&self) -> Value {
        let mut settings = Value::Object(self.settings.clone());
        add_missing(&mut settings, json!({"probeAccess": false}));
        set_default_wait(&mut settings, self.timeout_eval_seconds.saturating_sub(2).clamp(1, CHART_WAIT_SECONDS));
        if self.warn_only {
            settings["warnOnly"] = json!(true);
        }
        if !self.strategy_resources.is_empty() {
            let default = json!([{"name": "default", "minParallel": "10%", "action": "warn"}]);
            add_missing(&mut settings, json!({"updateStrategies": default}));
            if let Some(rules) = settings["updateStrategies"].as_array_mut() {
                rules.extend(Vec::from_iter(rules.iter().filter_map(|rule| self.twin_of(rule))));
            }
        }
        settings
    }

    /// The same rule for the strategy resources, unless it names resources of its own.
    fn twin_of(&self, rule: &Value) -> Option<Value> {
        let name = rule.get("name").filter(|_| rule.get("resources").is_none())?;
        let name = name.as_str().map_or_else(|| name.to_string(), str::to_owned);
        let mut resources = Vec::new();
        for StrategyResource { kind, strategy_path, node_selector_path } in &self.strategy_resources {
            let resource = json!({
                "group": kind.gvk().group,
                "kind": kind.kind,
                "strategyPath": strategy_path,
                "nodeSelectorPath": node_selector_path,
            });
            resources.extend((!resources.contains(&resource)).then_some(resource));
        }
        let mut twin = json!({"name": format!("{name}-custom"), "resources": resources});
        drop_nulls(&mut twin);
        add_missing(&mut twin, rule.clone());
        Some(twin)
    }

    fn namespaces_besides(&self, excluded: &[String]) -> Vec<LabelSelectorRequirement> {
        let values = Some(excluded.iter().chain([&self.kubewarden_namespace]).cloned().collect());
        let not_excluded =
            LabelSelectorRequirement { key: NAMESPACE_NAME.to_owned(), operator: "NotIn".to_owned(), values };
        [not_excluded].into_iter().chain(to_requirements(self.namespace_selector.clone())).collect()
    }
}
