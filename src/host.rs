//! Everything that the policy needs from outside: lookups, a clock and a log.

use kubewarden_policy_sdk::host_capabilities::kubernetes::{
    CanIRequest, GetResourceRequest, ListAllResourcesRequest, ListResourcesByNamespaceRequest,
};

use crate::model::time::Millis;

pub trait Host: Lookups + Clock {
    fn log(&self, event: &Event);
}

#[derive(Debug)]
pub enum Lookup {
    ListInNamespace(ListResourcesByNamespaceRequest),
    ListAll(ListAllResourcesRequest),
    Get(GetResourceRequest),
    CanI(CanIRequest),
}

impl Lookup {
    /// The name of Kubewarden's operation, and its payload.
    pub fn encode(&self) -> (&'static str, serde_json::Result<Vec<u8>>) {
        match self {
            Self::ListInNamespace(request) => ("list_resources_by_namespace", serde_json::to_vec(request)),
            Self::ListAll(request) => ("list_resources_all", serde_json::to_vec(request)),
            Self::Get(request) => ("get_resource", serde_json::to_vec(request)),
            Self::CanI(request) => ("can_i", serde_json::to_vec(request)),
        }
    }
}

/// The host's side of a lookup: JSON, or the text of an error.
pub trait Lookups {
    fn look_up(&self, lookup: &Lookup) -> Result<Vec<u8>, String>;

    /// Whether each distinct list costs the host a watch that it never closes, as it does Kubewarden.
    fn keeps_watches(&self) -> bool {
        true
    }
}

pub trait Clock {
    fn now(&self) -> Millis;

    /// Returns at once if `instant` has passed, and never before it.
    fn sleep_until(&self, instant: Millis);
}

/// A log line.
#[derive(Debug, Default)]
pub struct Event {
    /// `refused`, `overridden` or `warned`.
    pub outcome: &'static str,
    pub reason: &'static str,
    pub budget: String,
    pub waited: Millis,
    pub detail: String,
    pub operation: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub user: String,
}
