//! How the model's small types are spelled in JSON.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Pairs, Scalar};
use crate::model::amount::Amount;
use crate::model::budget::{Action, Disruption};
use crate::model::reference::Reference;
use crate::model::selector::{LabelKey, LabelValue, Labels};
use crate::model::text::Text;

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(transparent)]
        struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

        Borrowed::deserialize(deserializer).map(|text| Self(text.0))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Labels<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Pairs(pairs) = Pairs::<Option<Text>>::deserialize(deserializer)?;
        Ok(Self(pairs.into_iter().map(|(key, value)| (key, value.unwrap_or_default())).collect()))
    }
}

impl<'de> Deserialize<'de> for LabelKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.try_into().map_err(Error::custom)
    }
}

impl<'de> Deserialize<'de> for LabelValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Scalar::deserialize(deserializer)?.0.try_into().map_err(Error::custom)
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Scalar::deserialize(deserializer)?.0.parse().map_err(Error::custom)
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(remote = "Disruption", variant_identifier, rename_all = "UPPERCASE")]
#[serde(expecting = "one of `DELETE`, `EVICT`, `UPDATE`, `RESIZE`")]
pub(crate) enum WrittenDisruption {
    Delete,
    Evict,
    Update,
    Resize,
}

impl<'de> Deserialize<'de> for Disruption {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        WrittenDisruption::deserialize(deserializer)
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(remote = "Action", variant_identifier, rename_all = "lowercase", expecting = "`deny` or `warn`")]
pub(crate) enum WrittenAction {
    Deny,
    Warn,
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        WrittenAction::deserialize(deserializer)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Reference<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(remote = "Reference", rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
        struct Written<'a> {
            api_version: Text<'a>,
            kind: Text<'a>,
            name: Text<'a>,
            uid: Option<Text<'a>>,
        }

        Written::deserialize(deserializer)
    }
}
