//! `managedFields`: who has written which fields of an object, and when.

use serde::Deserialize;

use super::object::Meta;
use crate::json::{Fields, Stamp, decode};
use crate::model::annotations::OVERRIDE;
use crate::model::overrides::Override;
use crate::model::time::Millis;

/// The fields that one client owns, and the time of its latest write to any of them.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Write<'a> {
    time: Option<Stamp>,
    #[serde(default, rename = "fieldsV1")]
    fields: Fields<'a>,
}

impl Write<'_> {
    fn owns(&self, container: &str, field: &str) -> bool {
        let path = |list| format!("f:spec.f:{list}.k:{{\"name\":\"{container}\"}}.f:{field}");
        ["containers", "initContainers"].into_iter().any(|list| self.has(&path(list)))
    }

    fn has(&self, path: &str) -> bool {
        matches!(self.fields.raw_at(path), Ok(Some(_)))
    }
}

/// The latest write by a manager of a container's image.
pub(super) struct ImageWrite {
    pub time: Millis,
    pub is_by_creator: bool,
}

impl<'a> Meta<'a> {
    pub(super) fn find_image_write(&self, container: &str) -> Option<ImageWrite> {
        let writes = self.writes()?.into_iter().filter(|write| write.owns(container, "image"));
        let dated =
            writes.filter_map(|it| Some(ImageWrite { time: it.time?.0, is_by_creator: it.owns(container, "name") }));
        dated.max_by_key(|write| write.time)
    }

    pub fn find_last_write(&self) -> Option<Millis> {
        self.writes()?.into_iter().filter_map(|write| Some(write.time?.0)).max()
    }

    fn writes(&self) -> Option<Vec<Write<'a>>> {
        decode("", self.managed_fields?.get()).ok()
    }

    /// Nobody has written the field at this path of `managedFields` since the object was made.
    pub(super) fn was_created_with(&self, path: &str) -> bool {
        self.writes_to(path).any(|write| write.time.is_some_and(|time| time.0 <= self.creation_timestamp.0))
    }

    pub fn dated_override(&self) -> Option<Override> {
        let reason = self.override_reason()?;
        let writes: Vec<Write> = self.writes_to(&format!("f:metadata.f:annotations.f:{OVERRIDE}")).collect();
        let is_owners = |write: &Write| write.has("f:metadata.f:ownerReferences");
        Some(Override {
            reason,
            written: writes.iter().filter_map(|write| write.time).map(|time| time.0).max(),
            is_templated: self.controller().is_some() && writes.iter().any(is_owners),
        })
    }

    fn writes_to(&self, path: &str) -> impl Iterator<Item = Write<'a>> {
        self.writes().into_iter().flatten().filter(move |write| write.has(path))
    }
}
