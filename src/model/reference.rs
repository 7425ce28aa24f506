//! How one object names another.

use super::id::Id;
use super::kinds::{self, BuiltIn};
use super::text::Text;

/// An object in the pod's namespace, as an owner reference or a `targetRef` names it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference<'a> {
    pub api_version: Text<'a>,
    pub kind: Text<'a>,
    pub name: Text<'a>,
    pub uid: Option<Text<'a>>,
}

impl Reference<'_> {
    pub fn to(api_version: &str, kind: &str, name: &str) -> Reference<'static> {
        Reference { api_version: Text::owned(api_version), kind: Text::owned(kind), name: Text::owned(name), uid: None }
    }

    pub fn to_static(&self) -> Reference<'static> {
        let uid = self.uid.as_ref().map(Text::to_static);
        Reference { uid, ..Reference::to(&self.api_version, &self.kind, &self.name) }
    }

    /// Differs for an object that was made again under the same name.
    pub fn id(&self) -> Id {
        self.uid.as_deref().map_or_else(|| Id::of(&self.name).and(&self.kind), Id::of)
    }

    pub fn group(&self) -> &str {
        kinds::group_of(&self.api_version)
    }

    pub fn built_in(&self) -> Option<BuiltIn> {
        BuiltIn::named(self.group(), &self.kind)
    }

    /// Of a kind that a CustomResourceDefinition adds. Only such a group must have a dot.
    pub fn is_custom(&self) -> bool {
        self.group().contains('.')
    }

    pub fn is_daemon_set(&self) -> bool {
        kinds::is_daemon_set(self.group(), &self.kind)
    }

    /// Versions and UIDs aside, as Kruise and autoscalers compare targets.
    pub fn names_same_object(&self, other: &Reference) -> bool {
        *self.name == *other.name && *self.kind == *other.kind && self.group() == other.group()
    }

    /// A Deployment or Rollout names its ReplicaSets `<name>-<hash>`.
    pub fn is_named_as_replica_set_of(&self, workload: &Reference) -> bool {
        self.built_in() == Some(BuiltIn::ReplicaSet)
            && self.name.rsplit_once('-').is_some_and(|(name, _)| name == &*workload.name)
    }
}
