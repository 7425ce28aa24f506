//! Label selectors as manifests write them.

use std::collections::BTreeSet;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::Mapping;
use crate::model::selector::{LabelKey, LabelValue, MatchLabels, Selector, Test};
use crate::model::text::excerpt;

// Not `k8s-openapi`'s type: that drops unknown keys, so `selector: {app: web}` would select everything.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Written {
    match_labels: Option<MatchLabels>,
    match_expressions: Option<Vec<Expression>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Expression {
    key: LabelKey,
    operator: Operator,
    values: Option<Vec<LabelValue>>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(variant_identifier, expecting = "an operator such as `In`")]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl<'de> Deserialize<'de> for Selector {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Mapping(Written { match_labels, match_expressions }) = Mapping::deserialize(deserializer)?;
        let requirements: Result<_, _> = match_expressions.into_iter().flatten().map(requirement).collect();
        requirements
            .and_then(|requirements| Self::from(match_labels.unwrap_or_default()).and(requirements))
            .map_err(Error::custom)
    }
}

fn requirement(Expression { key, operator, values }: Expression) -> Result<(LabelKey, Test), String> {
    let values = BTreeSet::from_iter(values.into_iter().flatten());
    let test = match (operator, values.is_empty()) {
        (Operator::In, false) => Test::In(values),
        (Operator::NotIn, false) => Test::NotIn(values),
        (Operator::Exists, true) => Test::Exists,
        (Operator::DoesNotExist, true) => Test::DoesNotExist,
        _ => {
            let key = excerpt(key.as_str());
            return Err(format!(
                "in the expression on {key}, In and NotIn need values, and Exists and DoesNotExist take none"
            ));
        }
    };
    Ok((key, test))
}
