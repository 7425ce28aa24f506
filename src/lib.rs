//! A Kubewarden policy that keeps workloads available while clusters change.
//!
//! A request is parsed at the edge (`admission`, `settings`). The `rules` then `gather` facts from
//! the cluster, `count` them, and pass `arbitration`. What they find is data, which `report` words.

#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing, clippy::string_slice)]

mod admission;
mod arbitration;
mod count;
mod gather;
mod host;
pub mod inspect;
mod json;
mod model;
mod mutation;
mod objects;
mod policy;
#[cfg(test)]
mod properties;
mod report;
mod rules;
mod settings;
#[cfg(target_arch = "wasm32")]
mod wapc;

#[cfg(debug_assertions)]
#[doc(hidden)]
pub use arbitration::Check;
pub use host::{Clock, Event, Host, Lookup, Lookups};
pub use model::time::Millis;
pub use policy::{validate, validate_settings};
