//! Medians from interleaved rounds, so that a drifting machine slows every case alike.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::cases::Case;

const ROUNDS: usize = 15;
/// In each round a case runs for at least this long.
const TIME_A_ROUND: Duration = Duration::from_millis(25);
const WAITING_SAMPLES: u32 = 12;

pub trait Runner {
    /// Whether the request was allowed, and the message if not.
    async fn judge(&self, case: &Case) -> Result<(bool, String)>;

    /// The process that runs the module.
    fn process_id(&self) -> u32;
}

pub async fn measure(runner: &impl Runner, cases: &[Case]) -> Result<Vec<Duration>> {
    let run = async |case: &Case| {
        let started = Instant::now();
        let (allowed, message) = runner.judge(case).await?;
        ensure!(allowed == case.allowed, "{}: wrong verdict: {message}", case.title);
        Ok(started.elapsed())
    };
    // The first use of a list fills its cache.
    for case in cases {
        runner.judge(case).await?;
    }
    let mut samples = vec![Vec::new(); cases.len()];
    for _ in 0..ROUNDS {
        for (case, samples) in cases.iter().zip(&mut samples).filter(|(case, _)| !case.waits) {
            let started = Instant::now();
            while started.elapsed() < TIME_A_ROUND {
                samples.push(run(case).await?);
            }
        }
    }
    for (case, samples) in cases.iter().zip(&mut samples).filter(|(case, _)| case.waits) {
        let before = processor_time(runner.process_id())?;
        for _ in 0..WAITING_SAMPLES {
            run(case).await?;
        }
        samples.push(processor_time(runner.process_id())?.saturating_sub(before) / WAITING_SAMPLES);
    }
    Ok(samples.into_iter().map(median).collect())
}

pub fn median(mut samples: Vec<Duration>) -> Duration {
    samples.sort();
    samples.get(samples.len() / 2).copied().unwrap_or_default()
}

/// From Linux, which counts it in hundredths of a second.
fn processor_time(process: u32) -> Result<Duration> {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).context("this benchmark needs Linux")?;
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    let user_and_system = after_name.split_whitespace().skip(11).take(2).map(str::parse::<u64>);
    Ok(Duration::from_millis(user_and_system.sum::<Result<u64, _>>()? * 10))
}
