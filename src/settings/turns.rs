//! The `turns` setting.

use serde::Deserialize;

use super::values::Span;
use crate::json::Mapping;
use crate::model::selector::Selector;
use crate::model::time::{MAX_WAIT_LIMIT, Timing};

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(into = "TurnsSpec"))]
#[serde(try_from = "TurnsSpec")]
pub(super) struct Turns {
    pub timing: Timing,
    pub server: Option<Server>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct TurnsSpec {
    propagation_delay: Option<Span>,
    max_wait: Option<Span>,
    server: Option<Mapping<Server>>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Server {
    pub namespace: String,
    pub selector: Selector,
    pub timetable: String,
}

impl TryFrom<TurnsSpec> for Turns {
    type Error = &'static str;

    fn try_from(spec: TurnsSpec) -> Result<Self, Self::Error> {
        let default = spec.propagation_delay.map_or_else(Timing::default, |span| Timing::with_delay(span.0));
        let propagation_delay = default.propagation_delay;
        let max_wait = spec.max_wait.map_or(default.max_wait, |span| span.0);
        if max_wait > MAX_WAIT_LIMIT {
            Err("maxWait must be at most 28s: the API server gives a webhook 30s")
        } else if max_wait / 3 < propagation_delay {
            Err(
                "maxWait must be at least 3 times propagationDelay, or no turn fits; raise it, or set propagationDelay to 0s to take no turns",
            )
        } else {
            Ok(Self { timing: Timing { propagation_delay, max_wait }, server: spec.server.map(|server| server.0) })
        }
    }
}
