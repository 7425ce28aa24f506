//! The built module, judging requests against saved clusters.

mod audits;
mod manifests;
mod nodes;
mod overrides;
mod pods;
mod properties;
mod robustness;
mod settings;
mod sources;
mod support;
mod waivers;
