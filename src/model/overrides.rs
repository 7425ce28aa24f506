//! The annotation that waives budgets on a pod or a node, and when it does not count.

use super::time::{Millis, SECOND};

/// Long enough for an incident, and too short to outlive it by much.
pub const DEFAULT_LIFETIME: Millis = 4 * 3600 * SECOND;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Override {
    pub reason: String,
    /// From `managedFields`, which lists and most saved files lack.
    pub written: Option<Millis>,
    /// The pod's owner put it there, as it does on every pod.
    pub is_templated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Void {
    Expired { ago: Millis },
    Templated,
}

impl Override {
    /// With no `lifetime`, overrides never expire.
    pub fn expiry(&self, lifetime: Option<Millis>) -> Option<Millis> {
        self.written.zip(lifetime).map(|(written, lifetime)| written.saturating_add(lifetime))
    }

    /// `None` if it counts.
    pub fn void(&self, lifetime: Option<Millis>, now: Millis) -> Option<Void> {
        let expiry = self.expiry(lifetime).filter(|expiry| *expiry <= now);
        let expired = expiry.map(|expiry| Void::Expired { ago: now - expiry });
        if self.is_templated { Some(Void::Templated) } else { expired }
    }
}
