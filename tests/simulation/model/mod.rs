//! A cluster on virtual time. Every actor is a coroutine, and one seed fixes all that they do.

mod api_server;
pub mod clients;
mod controllers;
mod host;
mod kubelet;
mod native_budget;
mod objects;
mod store;
mod tasks;
mod world;

pub use api_server::{How, Pass, Request};
pub use objects::{Life, Mark, Node, Pod};
pub use store::Version;
pub use tasks::Task;
pub use world::{Stall, World};
