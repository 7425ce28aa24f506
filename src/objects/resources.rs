//! Resource requests and limits, compared by value.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use kube_quantity::ParsedQuantity;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::{Nullable, decode};
use crate::model::fault::FieldError;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "&RawValue")]
pub struct Quantity(f64);

impl Quantity {
    pub fn parse(text: &str) -> Option<Self> {
        ParsedQuantity::try_from(text).ok()?.to_bytes_f64().map(Self)
    }
}

impl PartialEq for Quantity {
    /// `100m` and `0.1` may differ in their last bits.
    fn eq(&self, other: &Self) -> bool {
        (self.0 - other.0).abs() <= 4.0 * f64::EPSILON * self.0.abs()
    }
}

impl TryFrom<&RawValue> for Quantity {
    type Error = &'static str;

    fn try_from(raw: &RawValue) -> Result<Self, Self::Error> {
        Self::parse(raw.get().trim_matches('"')).ok_or("must be a quantity such as 500m or 1Gi")
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    #[serde(with = "Nullable")]
    limits: BTreeMap<String, Quantity>,
    #[serde(with = "Nullable")]
    requests: BTreeMap<String, Quantity>,
}

/// The `resources` field of a container, and that of its pod.
#[derive(Clone, Copy)]
pub struct EffectiveResources<'a> {
    pub container: Option<&'a RawValue>,
    pub pod: Option<&'a RawValue>,
}

impl<'a> EffectiveResources<'a> {
    /// One `resources` field, which inherits nothing.
    pub fn without_pod_limits(resources: Option<&'a RawValue>) -> Self {
        Self { container: resources, pod: None }
    }
}

/// The resources whose request or limit differs. A container with no limit of its own has the pod's.
pub fn find_changes(old: EffectiveResources, new: EffectiveResources) -> Result<Vec<String>, FieldError> {
    fn get_text(raw: Option<&RawValue>) -> &str {
        raw.map_or("{}", RawValue::get)
    }
    if new.pod.is_none() && get_text(old.container) == get_text(new.container) {
        return Ok(Vec::new());
    }
    let parse = |raw| decode::<Resources>("resources", get_text(raw));
    let (old_pod, new_pod) = (parse(old.pod)?, parse(new.pod)?);
    let (mut old, mut new) = (parse(old.container)?, parse(new.container)?);
    for (name, limit) in new_pod.limits {
        if let Entry::Vacant(entry) = new.limits.entry(name.clone()) {
            entry.insert(limit);
            old.limits.remove(&name);
            old.limits.extend(old_pod.limits.get(&name).map(|limit| (name, *limit)));
        }
    }
    let lists = [(&old.limits, &new.limits), (&old.requests, &new.requests)];
    Ok(lists
        .into_iter()
        .flat_map(|(old, new)| old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name)))
        .cloned()
        .collect())
}
