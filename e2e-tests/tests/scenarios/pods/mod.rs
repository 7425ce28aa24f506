//! Pods under a native budget.

mod always_pass;
mod availability;
mod controllers;
mod disruptions;
mod evidence;
mod late_labels;
mod machines;
mod pending_edits;
mod restart_records;
mod server_rollouts;
mod sizes;
mod turns;
mod warm_up;
