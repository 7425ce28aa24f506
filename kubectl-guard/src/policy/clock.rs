use std::cell::Cell;
use std::time::{SystemTime, UNIX_EPOCH};

use disruption_guard::{Clock, Millis};

/// Moves only when the policy sleeps. The cluster that a what-if sees stands still, so nobody need
/// wait for a turn, and slow reading can't change the verdict.
pub struct SkippingClock(Cell<Millis>);

impl SkippingClock {
    pub fn start() -> Self {
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self(Cell::new(Millis::try_from(since_epoch.as_millis()).unwrap_or_default()))
    }
}

impl Clock for SkippingClock {
    fn now(&self) -> Millis {
        self.0.get()
    }

    fn sleep_until(&self, instant: Millis) {
        self.0.set(instant.max(self.now()));
    }
}
