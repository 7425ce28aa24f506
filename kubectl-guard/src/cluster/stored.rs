//! One object, kept as text: decoded, a large cluster's pods would take gigabytes.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use kube::core::{DynamicObject, TypeMeta};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::lookup::Kind;
use crate::files::{defaults, schema};

pub struct Stored {
    pub kind: Kind,
    pub namespace: Option<String>,
    pub name: String,
    pub labels: BTreeMap<String, String>,
    /// An item of a list may lack its kind.
    pub json: Box<str>,
}

impl Stored {
    pub fn from_value(mut object: Value) -> Result<Self> {
        defaults::drop_nulls(&mut object);
        Self::from_json(schema::identify(&object)?, object.to_string().into())
    }

    pub fn from_json(kind: Kind, json: Box<str>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            metadata: Identity,
        }
        #[derive(Deserialize)]
        struct Identity {
            name: String,
            namespace: Option<String>,
            labels: Option<BTreeMap<String, String>>,
        }
        let Header { metadata: Identity { name, namespace, labels } } =
            serde_json::from_str(&json).with_context(|| format!("the metadata of a {}", kind.kind))?;
        Ok(Self { kind, namespace, name, labels: labels.unwrap_or_default(), json })
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.json).with_context(|| format!("cannot read {} {}", self.kind.kind, self.name))
    }

    pub fn dynamic(&self) -> Result<DynamicObject> {
        let mut object: DynamicObject = self.read()?;
        object.types = Some(TypeMeta { api_version: self.kind.api_version.clone(), kind: self.kind.kind.clone() });
        object.metadata.namespace.clone_from(&self.namespace);
        Ok(object)
    }

    pub fn value(&self) -> Result<Value> {
        Ok(serde_json::to_value(self.dynamic()?)?)
    }
}
