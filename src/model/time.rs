//! Wall-clock time in whole milliseconds.

use std::time::{Duration, UNIX_EPOCH};

/// An instant since the Unix epoch, or a span.
pub type Millis = i64;

pub const SECOND: Millis = 1000;

/// Kubernetes cuts its timestamps to whole seconds, so the event may be this much later.
pub const STAMP_RESOLUTION: Millis = SECOND;

/// RFC 3339, truncated to the second as Kubernetes does.
pub fn format_timestamp(instant: Millis) -> String {
    const END_OF_9999: Millis = 253_402_300_799 * SECOND;
    let since_epoch = Duration::from_millis(instant.clamp(0, END_OF_9999).cast_unsigned());
    humantime::format_rfc3339_seconds(UNIX_EPOCH + since_epoch).to_string()
}

/// The API server gives a webhook 30 s.
pub const MAX_WAIT_LIMIT: Millis = 28 * SECOND;

/// The `turns` setting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Timing {
    pub propagation_delay: Millis,
    pub max_wait: Millis,
}

impl Default for Timing {
    fn default() -> Self {
        Self::with_delay(100)
    }
}

impl Timing {
    /// Kubewarden's default timeout of 2 s counts ticks of a second, so it may interrupt an evaluation after one.
    const DEFAULT_MAX_WAIT: Millis = 800;

    /// With the default `maxWait`, which grows with a longer `propagation_delay`.
    pub fn with_delay(propagation_delay: Millis) -> Self {
        Self {
            propagation_delay,
            max_wait: propagation_delay.saturating_mul(8).clamp(Self::DEFAULT_MAX_WAIT, 10 * SECOND),
        }
    }
}
