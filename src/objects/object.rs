//! What all objects share, and a view of any object that decodes fields on demand.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::{Fields, Nullable, Stamp, decode};
use crate::model::annotations::{NEXT, OVERRIDE, RESTARTS, TAINTED_AT};
use crate::model::fault::FieldError;
use crate::model::reference::Reference;
use crate::model::selector::Labels;
use crate::model::text::{Text, excerpt};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Meta<'a> {
    #[serde(with = "Nullable")]
    pub name: Text<'a>,
    #[serde(with = "Nullable")]
    pub uid: Text<'a>,
    #[serde(with = "Nullable")]
    pub resource_version: Text<'a>,
    pub generation: Option<i64>,
    #[serde(with = "Nullable")]
    pub creation_timestamp: Stamp,
    pub deletion_timestamp: Option<Stamp>,
    pub deletion_grace_period_seconds: Option<i64>,
    pub labels: Labels<'a>,
    pub annotations: Fields<'a>,
    #[serde(with = "Nullable")]
    owner_references: Vec<OwnerReference<'a>>,
    #[serde(with = "Nullable")]
    finalizers: Vec<Text<'a>>,
    /// Only requests and gets carry it.
    pub managed_fields: Option<&'a RawValue>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct OwnerReference<'a> {
    api_version: Text<'a>,
    kind: Text<'a>,
    name: Text<'a>,
    uid: Option<Text<'a>>,
    controller: Option<bool>,
}

impl<'a> From<OwnerReference<'a>> for Reference<'a> {
    fn from(OwnerReference { api_version, kind, name, uid, .. }: OwnerReference<'a>) -> Self {
        Self { api_version, kind, name, uid }
    }
}

impl<'a> Meta<'a> {
    pub fn controller(&self) -> Option<Reference<'a>> {
        self.owner_references.iter().find(|owner| owner.controller == Some(true)).cloned().map(Reference::from)
    }

    /// Operators often leave out `controller` on what they make.
    pub fn any_owner(&self) -> Option<Reference<'a>> {
        self.controller().or_else(|| self.owner_references.first().cloned().map(Reference::from))
    }

    /// It is being deleted, and what it owns goes with it.
    pub fn is_being_torn_down(&self) -> bool {
        self.deletion_timestamp.is_some() && !self.finalizers.iter().any(|finalizer| &**finalizer == "orphan")
    }

    pub fn override_reason(&self) -> Option<String> {
        override_reason(&self.annotations)
    }

    /// Those that the mutating phase writes are not compared.
    pub fn has_annotations_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|meta| {
            let annotations = meta.annotations.0.iter().map(|(key, value)| (&**key, value.get()));
            annotations.filter(|(key, _)| ![RESTARTS, TAINTED_AT].contains(key))
        });
        own.eq(others)
    }

    pub fn asks_to_be_next(&self) -> bool {
        self.annotations.text(NEXT).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }
}

pub fn override_reason(annotations: &Fields) -> Option<String> {
    annotations.text(OVERRIDE).map(|reason| excerpt(reason.trim())).filter(|reason| !reason.is_empty())
}

/// An object in a request. Half of a pod is `metadata`, which is decoded as the request is; the
/// rest waits until a rule knows the kind and needs it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Body<'a> {
    pub metadata: Option<Meta<'a>>,
    pub spec: Option<&'a RawValue>,
    pub status: Option<&'a RawValue>,
    /// An Eviction's.
    pub delete_options: Option<&'a RawValue>,
}

pub trait FromBody<'a>: Sized {
    fn from_body(body: &Body<'a>) -> Result<Self, FieldError>;
}

impl<'a> FromBody<'a> for Meta<'a> {
    fn from_body(body: &Body<'a>) -> Result<Self, FieldError> {
        body.metadata.clone().ok_or_else(|| FieldError::missing("metadata"))
    }
}

/// A part of a [`Body`], or its default.
pub fn part<'a, T: Deserialize<'a> + Default>(name: &str, raw: Option<&'a RawValue>) -> Result<T, FieldError> {
    raw.map_or_else(|| Ok(T::default()), |raw| decode(name, raw.get()))
}

impl<'a> FromBody<'a> for Object<'a> {
    fn from_body(body: &Body<'a>) -> Result<Self, FieldError> {
        Ok(Self {
            metadata: Meta::from_body(body)?,
            spec: part("spec", body.spec)?,
            status: part("status", body.status)?,
        })
    }
}

#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Object<'a> {
    pub metadata: Meta<'a>,
    #[serde(default)]
    spec: Fields<'a>,
    #[serde(default)]
    status: Fields<'a>,
}

impl<'a> Object<'a> {
    /// The value at a dotted path under `spec` or `status`.
    pub fn field<T: Deserialize<'a>>(&self, path: &str) -> Result<Option<T>, FieldError> {
        self.raw(path)?.map(|raw| decode(path, raw)).transpose()
    }

    pub fn raw(&self, path: &str) -> Result<Option<&'a str>, FieldError> {
        match path.split_once('.') {
            Some(("spec", rest)) => self.spec.raw_at(rest).map_err(|error| error.under("spec")),
            Some(("status", rest)) => self.status.raw_at(rest).map_err(|error| error.under("status")),
            _ => Ok(None),
        }
    }

    pub fn has_template_of(&self, other: &Self) -> bool {
        self.raw("spec.template").ok() == other.raw("spec.template").ok()
    }

    pub fn count(&self, path: &str) -> Result<Option<usize>, FieldError> {
        Ok(self.field::<u32>(path)?.map(|count| count as usize))
    }
}
