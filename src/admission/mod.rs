//! The edge: a request comes in, and becomes a typed change.

mod change;
mod pod_edit;
mod request;
mod user;

pub use change::{Change, Eviction};
pub use request::{Envelope, Request, Subject, Verb, api_version, checked_name};
pub use user::User;
