//! PodDisruptionBudgets and Kruise's PodUnavailableBudgets, each read into a [`Budget`].

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::value::{Error as ValueError, StrDeserializer};

use super::object::Object;
use crate::json::{Pairs, Stamp};
use crate::model::amount::Limit;
use crate::model::budget::{Budget, Disruption, LedgerEntry, NativeStatus, Scope, Size, Source};
use crate::model::fault::FieldError;
use crate::model::id::ResourceVersion;
use crate::model::reference::Reference;
use crate::model::selector::Selector;
use crate::model::text::excerpt;
use crate::model::time::{Millis, SECOND};
use crate::settings::Settings;

pub const NATIVE_MASKS: &[&str] = &[
    "spec",
    "status.conditions.lastTransitionTime",
    "status.disruptedPods",
    "status.disruptionsAllowed",
    "status.expectedPods",
];
pub const KRUISE_MASKS: &[&str] = &["spec", "status.disruptedPods", "status.totalReplicas", "status.unavailablePods"];

/// `None` for a budget that selects nothing or sets no limit.
pub fn read(object: &Object, source: Source, settings: &Settings) -> Result<Option<Budget>, FieldError> {
    let Some(scope) = scope(object, source)? else {
        return Ok(None);
    };
    let limit = match (object.field("spec.maxUnavailable")?, object.field("spec.minAvailable")?) {
        (Some(amount), _) => Limit::MaxUnavailable(amount),
        (None, Some(amount)) => Limit::MinAvailable(amount),
        (None, None) => return Ok(None),
    };
    let budget = Budget {
        owner: object.metadata.any_owner().as_ref().map(Reference::to_static),
        ..Budget::new(source, excerpt(&object.metadata.name), scope, limit)
    };
    if source == Source::Kruise { kruise(object, budget, settings) } else { native(object, budget, settings) }.map(Some)
}

pub fn scope(object: &Object, source: Source) -> Result<Option<Scope>, FieldError> {
    if source == Source::Kruise
        && let Some(target) = object.field::<Reference>("spec.targetRef")?
    {
        return Ok(Some(Scope::Workload(target.to_static())));
    }
    Ok(object.field("spec.selector")?.map(Scope::Selector))
}

fn native(object: &Object, budget: Budget, settings: &Settings) -> Result<Budget, FieldError> {
    /// Its only condition is `DisruptionAllowed`.
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Condition {
        last_transition_time: Option<Stamp>,
    }
    let conditions: Vec<Condition> = object.field("status.conditions")?.unwrap_or_default();
    Ok(Budget {
        action: settings.native.action,
        size: Size::Owners { reported: reported(object, "status.expectedPods")? },
        protects: settings.native.protect.clone(),
        holds_rollouts: settings.native.apply_to_rollouts,
        warm_up: settings.native.warm_up,
        ledger: ledger(object, &[("status.disruptedPods", 120 * SECOND)])?,
        native_status: Some(NativeStatus {
            version: ResourceVersion::parse(&object.metadata.resource_version),
            allowed: reported(object, "status.disruptionsAllowed")?.unwrap_or_default(),
            condition_changed: conditions
                .iter()
                .filter_map(|it| it.last_transition_time)
                .map(|it| it.0)
                .max()
                .unwrap_or(0),
        }),
        ..budget
    })
}

fn kruise(object: &Object, budget: Budget, settings: &Settings) -> Result<Budget, FieldError> {
    const OPERATIONS: &str = "kruise.io/pub-protect-operations";
    const TOTAL: &str = "pub.kruise.io/protect-total-replicas";
    let annotations = &object.metadata.annotations;
    let bad_annotation = |key, problem| FieldError::new(key, problem).under("metadata.annotations");

    let listed = object.field::<Vec<Disruption>>("spec.protectOperations")?.filter(|listed| !listed.is_empty());
    let protects = match (listed, annotations.text(OPERATIONS).filter(|text| !text.trim().is_empty())) {
        (Some(listed), _) => listed,
        (None, Some(text)) => {
            let words = text.split(',').map(str::trim).filter(|word| !word.is_empty());
            let parsed = words
                .map(|word| Disruption::deserialize(StrDeserializer::<ValueError>::new(&word.to_ascii_uppercase())));
            parsed
                .collect::<Result<_, _>>()
                .map_err(|_| bad_annotation(OPERATIONS, "must list DELETE, EVICT, UPDATE or RESIZE"))?
        }
        (None, None) => budget.protects,
    };
    let annotated_total =
        || annotations.text(TOTAL).map(|total| total.trim().parse::<u32>().map(|total| total as usize)).transpose();
    let total = match object.count("spec.protectTotalReplicas")? {
        None => annotated_total().map_err(|_| bad_annotation(TOTAL, "must be a whole number"))?,
        total => total,
    };
    Ok(Budget {
        action: settings.kruise.unwrap_or_default(),
        size: match total {
            Some(total @ 1..) => Size::Fixed(total),
            _ => Size::Owners { reported: reported(object, "status.totalReplicas")? },
        },
        protects,
        ignored: object.field("spec.ignoredPodSelector")?.filter(|ignored: &Selector| !ignored.selects_everything()),
        ledger: ledger(object, &[("status.disruptedPods", 20 * SECOND), ("status.unavailablePods", 10 * SECOND)])?,
        ..budget
    })
}

/// A status of zero or less is one that no controller has filled in.
fn reported(object: &Object, path: &str) -> Result<Option<usize>, FieldError> {
    let count = object.field::<i64>(path)?.and_then(|count| u32::try_from(count).ok()).filter(|count| *count > 0);
    Ok(count.map(|count| count as usize))
}

fn ledger(object: &Object, maps: &[(&str, Millis)]) -> Result<BTreeMap<String, LedgerEntry>, FieldError> {
    let mut ledger = BTreeMap::<String, LedgerEntry>::new();
    for (path, lifetime) in maps {
        for (pod, Stamp(recorded)) in object.field::<Pairs<Stamp>>(path)?.unwrap_or_default().0 {
            let new = LedgerEntry { recorded, expires: recorded + lifetime };
            let entry = ledger.entry(pod.to_string()).or_insert(new);
            *entry = LedgerEntry { recorded: entry.recorded.max(recorded), expires: entry.expires.max(new.expires) };
        }
    }
    Ok(ledger)
}
