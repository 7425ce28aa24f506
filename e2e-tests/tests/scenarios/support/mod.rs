//! A [`Scene`] is a cluster with settings. A request to it gives an [`Answer`] to assert on.

mod answer;
mod objects;
mod patch;
mod scene;

pub use answer::Answer;
pub use disruption_guard_e2e::control_plane::objects::ZONE_LABEL;
pub use kubectl_guard::AdmissionRequest as Request;
pub use objects::*;
pub use patch::{Document, patched};
pub use scene::{MODULE, Scene};
pub use serde_json::{Value, json};
