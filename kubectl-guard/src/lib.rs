//! `kubectl guard`: the policy's own code, asked about a live cluster or saved files.
//!
//! A [`Policy`] judges an [`AdmissionRequest`], and reads the cluster through [`Lookups`], as it does
//! in Kubewarden. Those are answered from a [`Snapshot`]. [`cli`] is the command on top.

#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::string_slice)]

mod check;
pub mod cli;
pub mod cluster;
mod doctor;
mod drain;
pub mod files;
pub mod kwctl;
pub mod policy;
mod request;
mod status;

pub use cluster::lookup::{AccessQuery, GetQuery, Granted, Kind, ListQuery, Lookup, LookupError, Lookups, Reply};
pub use cluster::snapshot::Snapshot;
pub use policy::{Evaluation, HostCall, LogLine, Policy, Response};
pub use request::{AdmissionRequest, Operation, Resource};
