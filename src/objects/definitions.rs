//! What a CustomResourceDefinition says about a kind: its plural, and where its size is.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::object::Object;
use crate::json::Nullable;
use crate::model::fault::FieldError;

pub const MASKS: &[&str] =
    &["spec.names.kind", "spec.names.plural", "spec.versions.name", "spec.versions.subresources"];

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scale {
    spec_replicas_path: String,
    status_replicas_path: Option<String>,
}

impl Scale {
    pub fn declared_path(&self) -> &str {
        self.spec_replicas_path.trim_start_matches('.')
    }

    pub fn present_path(&self) -> Option<&str> {
        self.status_replicas_path.as_deref().map(|path| path.trim_start_matches('.'))
    }
}

#[derive(Debug)]
pub struct Definition {
    pub names: Names,
    versions: Vec<Version>,
}

#[derive(Debug, Deserialize)]
pub struct Names {
    pub kind: String,
    pub plural: String,
}

#[derive(Debug, Deserialize)]
struct Version {
    name: String,
    #[serde(default, with = "Nullable")]
    subresources: Subresources,
}

#[derive(Debug, Default, Deserialize)]
struct Subresources {
    scale: Option<Scale>,
    status: Option<IgnoredAny>,
}

impl Definition {
    pub fn scale(&self, api_version: &str) -> Option<&Scale> {
        self.subresources(api_version)?.scale.as_ref()
    }

    pub fn has_status_subresource(&self, api_version: &str) -> bool {
        self.subresources(api_version).is_none_or(|subresources| subresources.status.is_some())
    }

    fn subresources(&self, api_version: &str) -> Option<&Subresources> {
        let version = api_version.rsplit('/').next()?;
        self.versions.iter().find(|served| served.name == version).map(|served| &served.subresources)
    }

    pub fn of(object: &Object) -> Result<Self, FieldError> {
        let names = object.field("spec.names")?.ok_or_else(|| FieldError::missing("spec.names"))?;
        Ok(Self { names, versions: object.field("spec.versions")?.unwrap_or_default() })
    }
}
