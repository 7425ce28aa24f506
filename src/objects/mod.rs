//! Lean views of Kubernetes objects, each reduced to the model's facts.

pub mod budgets;
pub mod definitions;
pub mod node;
pub mod object;
pub mod pod;
mod pod_edits;
mod resize;
pub mod resources;
pub mod restart;
pub mod restart_record;
pub mod strategy;
pub mod workload;
mod writes;
