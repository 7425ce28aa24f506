//! The few fields of a node that say whether it is in service.

use serde::Deserialize;

use super::object::{Body, FromBody, Meta, part};
use super::pod::Conditions;
use crate::json::{Nullable, Stamp};
use crate::model::annotations::TAINTED_AT;
use crate::model::fault::FieldError;
use crate::model::id::{Id, ResourceVersion};
use crate::model::node::{self as model, NodeFacts};
use crate::model::text::Text;

#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Node<'a> {
    pub metadata: Meta<'a>,
    #[serde(default, with = "Nullable")]
    spec: NodeSpec<'a>,
    #[serde(default, with = "Nullable")]
    status: NodeStatus<'a>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct NodeSpec<'a> {
    #[serde(with = "Nullable")]
    unschedulable: bool,
    #[serde(with = "Nullable")]
    taints: Vec<Taint<'a>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Taint<'a> {
    key: Text<'a>,
    #[serde(with = "Nullable")]
    value: Text<'a>,
    effect: Text<'a>,
    time_added: Option<Stamp>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct NodeStatus<'a> {
    conditions: Conditions<'a>,
}

impl<'a> FromBody<'a> for Node<'a> {
    fn from_body(body: &Body<'a>) -> Result<Self, FieldError> {
        Ok(Self {
            metadata: Meta::from_body(body)?,
            spec: part("spec", body.spec)?,
            status: part("status", body.status)?,
        })
    }
}

impl<'a> From<Node<'a>> for NodeFacts<'a> {
    fn from(Node { metadata, spec, status }: Node<'a>) -> Self {
        let taint = |Taint { key, value, effect, time_added }| model::Taint {
            key,
            value,
            effect,
            added: time_added.map(|added| added.0),
        };
        Self {
            uid: Id::of(&metadata.uid),
            version: ResourceVersion::parse(&metadata.resource_version),
            created: metadata.creation_timestamp.0,
            deleted: metadata.deletion_timestamp.map(|deleted| deleted.0),
            is_cordoned: spec.unschedulable,
            taints: spec.taints.into_iter().map(taint).collect(),
            tainted_at: metadata.annotations.text(TAINTED_AT).and_then(|text| Stamp::parse(&text)).map(|stamp| stamp.0),
            is_not_ready: status.conditions.status("Ready").is_some_and(|status| status != "True"),
            since: status.conditions.ready_changed().unwrap_or_default(),
            asks_to_be_next: metadata.asks_to_be_next(),
            overridden: metadata.dated_override(),
            name: metadata.name,
            labels: metadata.labels,
        }
    }
}
