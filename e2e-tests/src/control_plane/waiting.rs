//! Waiting for the cluster, and tasks that run beside a test.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::task::JoinHandle;

/// Long enough that only something stuck reaches it, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(180);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Repeats `attempt` until it succeeds. On giving up, reports its last error.
pub async fn eventually<T>(goal: &str, mut attempt: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let began = Instant::now();
        match attempt().await {
            Ok(value) => return Ok(value),
            Err(error) if Instant::now() > deadline => {
                return Err(error.context(format!("waited {PATIENCE:?} for {goal}")));
            }
            // Listing a thousand pods without a pause would starve the controllers that start them.
            Err(_) => tokio::time::sleep(POLL_INTERVAL.max(4 * began.elapsed())).await,
        }
    }
}

/// A task that ends when it is dropped.
pub(super) struct Background(JoinHandle<()>);

impl Background {
    pub fn spawn(name: &'static str, task: impl Future<Output = Result<()>> + Send + 'static) -> Self {
        Self(tokio::spawn(async move {
            if let Err(error) = task.await {
                eprintln!("{name} failed: {error:#}");
            }
        }))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.abort();
    }
}
