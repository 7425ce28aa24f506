//! What a budget counts: a pod, a unit of pods, or for `refuseCordon` a node.

use std::rc::Rc;
use std::slice;

use super::id::{Id, ResourceVersion};
use super::pod::{Availability, Reason};
use super::selector::{LabelKey, Labels};
use super::time::Millis;

/// A value of the node label that `oneDomainAtATime` names, or a node that lacks the label.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Domain {
    pub id: Id,
    pub name: Rc<str>,
    pub is_unlabelled_node: bool,
}

impl Domain {
    /// A node without the label could be in any domain, so it shares one with no other node.
    pub fn from_node(node_name: &str, node_labels: &Labels, key: &LabelKey) -> Self {
        match node_labels.value(key.as_str()) {
            Some(value) => Self { id: Id::of(value), name: value.into(), is_unlabelled_node: false },
            None => Self { id: Id::of(node_name).and("node"), name: node_name.into(), is_unlabelled_node: true },
        }
    }
}

/// A unit's ids and times change whenever one of its pods' do.
#[derive(Debug, Clone, Default)]
pub struct Member {
    pub name: String,
    /// Of the name: that is what an eviction addresses.
    pub id: Id,
    pub uid: Id,
    pub version: ResourceVersion,
    /// Of its containers' images.
    pub images: Id,
    pub node: Id,
    pub created: Millis,
    pub availability: Availability,
    /// When it last became ready or unready.
    pub since: Millis,
    pub asked_to_be_next: bool,
    pub evicted_at: Option<Millis>,
    pub domain: Option<Domain>,
    /// For a member that is down, and that its owner has another pod for.
    pub replacement: Option<Replacement>,
    /// Empty unless it is a unit.
    pub unit_pods: Vec<Member>,
}

impl Member {
    pub fn is_up(&self) -> bool {
        self.availability.is_up()
    }

    /// A unit's pods, or else the member itself.
    pub fn pods(&self) -> &[Self] {
        if self.unit_pods.is_empty() { slice::from_ref(self) } else { &self.unit_pods }
    }

    pub fn is_terminating(&self) -> bool {
        self.availability == Availability::Down(Reason::Terminating)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Replacement {
    /// The owner is at full strength.
    Up,
    /// The two are one pod down, not two.
    Down,
}
