//! A seeded simulation of a cluster around the real decision code, on virtual time.
//!
//! `model` is the cluster, `oracle` judges what happens in it, `random` and `duel` make schedules
//! from seeds, and `cases` holds the tests. For a long run, or to replay one seed:
//!
//! ```sh
//! SIMULATION_SCHEDULES=100000 SIMULATION_FIRST_SEED=0 \
//!     cargo test -p disruption-guard --test simulation neither_overshoot_nor_starve -- --nocapture
//! ```

mod cases;
mod duel;
mod model;
mod oracle;
mod plan;
mod random;
mod report;
