//! Property tests, each against a statement of the rule that shares no code with the policy.

mod arithmetic;
mod images;
mod selectors;

use proptest::test_runner::{Config, RngSeed};

/// Seeded, so that a failure in CI can be repeated.
fn config() -> Config {
    Config { cases: 2000, rng_seed: RngSeed::Fixed(20_270_102), failure_persistence: None, ..Config::default() }
}
