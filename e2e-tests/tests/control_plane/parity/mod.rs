//! On seeded random input, the policy counts as Kubernetes' own controllers do.

mod daemon_sets;
mod native_budgets;

use anyhow::{Context, Result};
use fastrand::Rng;

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// The number that a message gives right after these words.
fn number_after(message: &str, words: &str) -> Result<i32> {
    let numbers = message.split(words).skip(1).filter_map(|rest| {
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok()
    });
    numbers.into_iter().next().with_context(|| format!("no number after {words:?} in: {message}"))
}
