//! Every step of the proof is needed: with any one of them disabled, some schedule overshoots.

use disruption_guard::Check;

use crate::duel::duel;
use crate::plan::PROPAGATION;
use crate::random::schedule;

const MAX_SEEDS: u64 = 20_000;

/// The schedules are those that `schedules.rs` runs without an overshoot. Excused overshoots don't count.
#[track_caller]
fn assert_overshoots_without(check: Check) {
    let overshoots = |seed: &u64| {
        let random = seed.is_multiple_of(50).then(|| schedule(seed / 50, PROPAGATION));
        random.into_iter().chain([duel(*seed, PROPAGATION)]).any(|world| !world.run_for(20_000).overshoots.is_empty())
    };
    Check::disable(Some(check));
    let seed = (0..MAX_SEEDS).find(overshoots);
    Check::disable(None);
    println!("without {check:?}, the first overshoot is at seed {seed:?}");
    assert!(seed.is_some(), "no schedule needs {check:?}");
}

macro_rules! define_tests {
    ($($name:ident: $check:ident,)*) => {
        $(#[test]
        fn $name() {
            // A new variant fails to compile until it has a test.
            assert_overshoots_without(require_listed(Check::$check));
        })*

        fn require_listed(check: Check) -> Check {
            match check {
                $(Check::$check)|* => check,
            }
        }
    };
}

define_tests! {
    one_timetable_is_needed: OneTimetable,
    the_wait_for_visibility_is_needed: Visibility,
    eviction_slots_are_needed: EvictionSlots,
    yielding_to_a_recent_eviction_is_needed: EvictionClaims,
    the_wait_for_retried_evictions_is_needed: RetriedEvictions,
    timely_opening_reads_are_needed: OpeningReads,
    stable_peers_are_needed: StablePeers,
    ranks_are_needed: Rank,
    proof_of_a_claim_is_needed: OwnClaim,
    yielding_to_claims_is_needed: PeerClaims,
    the_reserve_for_rollouts_is_needed: Rollouts,
    the_comparison_with_the_cache_is_needed: CacheContradiction,
    discounting_unverified_peers_is_needed: UnverifiedPeers,
    the_deadline_is_needed: Deadline,
}
