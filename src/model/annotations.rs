//! The policy's annotations.

pub const OVERRIDE: &str = "disruption-guard/override";
pub const NEXT: &str = "disruption-guard/next";

/// Written by the mutating phase: the containers of a pod that an image change restarts.
pub const RESTARTS: &str = "disruption-guard/restarts";

/// Written by the mutating phase: when a node got a maintenance taint that carries no date.
pub const TAINTED_AT: &str = "disruption-guard/tainted-at";

/// On the policy server's pods. It differs between pods that can't share a budget safely.
pub const TIMETABLE: &str = "disruption-guard/timetable";
