//! The `podBudgets` list. Settings are parsed for every request, so only the entries that can
//! matter to one are read in full.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::pod_budget::PodBudget;
use super::values::glob_matches;
use crate::json::{Pairs, decode};
use crate::model::budget::Budget;
use crate::model::fault::FieldError;
use crate::model::selector::Labels;
use crate::model::text::Text;

#[derive(Debug)]
pub struct PodBudgets<'a>(pub(super) &'a str);

impl PodBudgets<'_> {
    pub fn all(&self) -> Result<Vec<PodBudget>, FieldError> {
        self.read_where(|_| true)
    }

    /// The entries for `namespace`, less those whose selector rules out `labels`.
    pub fn over(&self, namespace: &str, labels: Option<&Labels>) -> Result<Vec<Budget>, FieldError> {
        let reaches: Option<Vec<Reach>> = serde_json::from_str(self.0).ok();
        let reached: Option<Vec<bool>> =
            reaches.map(|all| all.iter().map(|reach| reach.may_include(namespace, labels)).collect());
        if reached.as_ref().is_some_and(|reached| !reached.contains(&true)) {
            return Ok(Vec::new());
        }
        let entries =
            self.read_where(|index| reached.as_ref().and_then(|reached| reached.get(index)) != Some(&false))?;
        let entries = entries.into_iter().filter(|entry| entry.namespaces.matches(namespace));
        let selects =
            |budget: &Budget| budget.selector().zip(labels).is_none_or(|(selector, labels)| selector.matches(labels));
        Ok(entries.map(|entry| entry.budget).filter(selects).collect())
    }

    fn read_where(&self, wanted: impl Fn(usize) -> bool) -> Result<Vec<PodBudget>, FieldError> {
        const PATH: &str = "settings.podBudgets";
        let entries = decode::<Option<Vec<&RawValue>>>(PATH, self.0)?.into_iter().flatten().enumerate();
        entries
            .filter(|(index, _)| wanted(*index))
            .map(|(index, entry)| decode(&format!("{PATH}[{index}]"), entry.get()))
            .collect()
    }
}

/// Enough of an entry to rule it out.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Reach<'a> {
    namespaces: Option<Vec<Text<'a>>>,
    selector: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct RequiredLabels<'a> {
    match_labels: Pairs<'a, Text<'a>>,
}

impl Reach<'_> {
    /// True for whatever is not written the usual way, which the full reading then judges.
    fn may_include(&self, namespace: &str, labels: Option<&Labels>) -> bool {
        let required = || self.selector.and_then(|raw| serde_json::from_str::<RequiredLabels>(raw.get()).ok());
        let has_all = |labels: &Labels, required: RequiredLabels| {
            required.match_labels.0.iter().all(|(key, value)| labels.value(key) == Some(&**value))
        };
        self.namespaces
            .as_ref()
            .is_none_or(|globs| globs.is_empty() || globs.iter().any(|glob| glob_matches(glob, namespace)))
            && labels.is_none_or(|labels| required().is_none_or(|required| has_all(labels, required)))
    }
}
