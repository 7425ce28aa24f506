//! Names and versions as numbers, to compare and shuffle them cheaply.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::time::Millis;

/// A name or UID, hashed alike on every replica.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(u64);

impl Id {
    pub fn of(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()))
    }

    pub fn and(self, text: &str) -> Self {
        Self(xxh3_64_with_seed(text.as_bytes(), self.0))
    }

    pub fn and_id(self, other: Self) -> Self {
        Self(xxh3_64_with_seed(&other.0.to_le_bytes(), self.0))
    }

    /// A place in an order that is new for every `seed`.
    pub fn shuffled(self, seed: i64) -> u64 {
        xxh3_64_with_seed(&self.0.to_le_bytes(), seed.cast_unsigned())
    }
}

/// Kubernetes orders the versions of one resource type as integers. `None` if the object has no such version.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ResourceVersion(Option<u64>);

impl ResourceVersion {
    pub fn parse(text: &str) -> Self {
        Self(text.parse().ok())
    }

    /// Whether an object at this version shows every write up to `other`.
    pub fn includes(self, other: Self) -> bool {
        self >= other && self.0.is_some() == other.0.is_some()
    }
}

/// What an uncached read says about an object's version.
#[derive(Debug, Clone, Copy, Default)]
pub struct StoredObject {
    pub version: ResourceVersion,
    pub generation: i64,
    /// The latest timestamp in its `managedFields`.
    pub last_write: Option<Millis>,
}
