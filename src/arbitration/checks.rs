//! The steps of the proof in `docs/turns.md`. In a debug build the simulation can disable each of
//! them, to show that it then finds an overshoot.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check {
    OneTimetable,
    Visibility,
    EvictionSlots,
    EvictionClaims,
    RetriedEvictions,
    OpeningReads,
    StablePeers,
    Rank,
    OwnClaim,
    PeerClaims,
    Rollouts,
    CacheContradiction,
    UnverifiedPeers,
    Deadline,
}

#[cfg(debug_assertions)]
thread_local! {
    static DISABLED_CHECK: std::cell::Cell<Option<Check>> = const { std::cell::Cell::new(None) };
}

impl Check {
    /// Applies to the current thread. `None` enables all checks again.
    #[cfg(debug_assertions)]
    pub fn disable(check: Option<Self>) {
        DISABLED_CHECK.set(check);
    }

    /// Returns `condition`, unless this check is disabled.
    pub(super) fn passes(self, condition: bool) -> bool {
        #[cfg(debug_assertions)]
        if DISABLED_CHECK.get() == Some(self) {
            return true;
        }
        condition
    }
}
