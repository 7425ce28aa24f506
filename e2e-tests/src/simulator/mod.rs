//! A stand-in for Kubewarden's policy-server: the same wasm runtime, lookups and endpoint.

mod live;
mod module;
mod serve;
mod webhook;

pub use module::Module;
pub use serve::Serve;
