use serde::Deserialize;

use super::values::{Name, Span, glob_matches};
use crate::json::Scalar;
use crate::model::overrides::DEFAULT_LIFETIME;
use crate::model::time::{Millis, STAMP_RESOLUTION};

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct WrittenOverrides {
    expire_after: Option<Lifetime>,
    users: Option<Vec<Name>>,
    groups: Option<Vec<Name>>,
}

impl WrittenOverrides {
    /// `None` for never.
    pub fn lifetime(&self) -> Option<Millis> {
        self.expire_after.map_or(Some(DEFAULT_LIFETIME), |lifetime| lifetime.0)
    }

    pub fn writers(self) -> OverrideWriters {
        OverrideWriters { users: self.users.unwrap_or_default(), groups: self.groups.unwrap_or_default() }
    }
}

/// Names or globs. With neither, whoever may edit the object.
#[derive(Debug)]
pub struct OverrideWriters {
    users: Vec<Name>,
    groups: Vec<Name>,
}

impl OverrideWriters {
    pub fn include<'a>(&self, user: &str, mut groups: impl Iterator<Item = &'a str>) -> bool {
        let matches = |globs: &[Name], text| globs.iter().any(|glob| glob_matches(&glob.0, text));
        self.users.is_empty() && self.groups.is_empty()
            || matches(&self.users, user)
            || groups.any(|group| matches(&self.groups, group))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Scalar")]
pub(super) struct Lifetime(Option<Millis>);

impl TryFrom<Scalar> for Lifetime {
    type Error = &'static str;

    fn try_from(text: Scalar) -> Result<Self, Self::Error> {
        if text.0 == "never" {
            return Ok(Self(None));
        }
        match Span::try_from(text) {
            Ok(Span(span)) if span >= STAMP_RESOLUTION => Ok(Self(Some(span))),
            _ => Err("must be never, or a duration of a second or more, such as 4h"),
        }
    }
}
