//! Latency histograms in the API server's metrics.

use std::collections::BTreeMap;

/// The sum of some series of one histogram, in milliseconds.
#[derive(Default)]
pub struct Latency {
    pub count: f64,
    sum: f64,
    /// How many took at most this long.
    buckets: BTreeMap<u64, f64>,
}

impl Latency {
    /// Of the series whose labels are all among those `wanted`.
    pub fn of(metrics: &str, histogram: &str, wanted: &[(&str, &[&str])]) -> Self {
        let mut latency = Self::default();
        for (suffix, labels, value) in metrics.lines().filter_map(|line| sample(line.strip_prefix(histogram)?)) {
            let label = |key: &str| {
                labels.split(',').find_map(|pair| pair.strip_prefix(key)?.strip_prefix("=\"")?.strip_suffix('"'))
            };
            if !wanted.iter().all(|(key, values)| label(key).is_some_and(|value| values.contains(&value))) {
                continue;
            }
            match (suffix, label("le").and_then(|bound| bound.parse::<f64>().ok())) {
                ("_count", _) => latency.count += value,
                ("_sum", _) => latency.sum += 1000.0 * value,
                ("_bucket", Some(bound)) => *latency.buckets.entry((1000.0 * bound) as u64).or_default() += value,
                _ => {}
            }
        }
        latency
    }

    /// What a slow call takes at least: the mean, or a time that over 1% of calls exceeded. The buckets
    /// are too wide for a true percentile. `None` if there has been no call.
    pub fn slow_call(&self) -> Option<u64> {
        let exceeded = self.buckets.iter().filter(|(_, within)| **within < 0.99 * self.count).map(|(bound, _)| *bound);
        (self.count > 0.0).then(|| exceeded.max().unwrap_or(0).max((self.sum / self.count).ceil() as u64))
    }
}

fn sample(line: &str) -> Option<(&str, &str, f64)> {
    let (suffix, rest) = line.split_once('{')?;
    let (labels, value) = rest.rsplit_once("} ")?;
    Some((suffix, labels, value.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    const METRICS: &str = r#"# TYPE wait_seconds histogram
wait_seconds_bucket{name="steady",le="0.5"} 0
wait_seconds_bucket{name="steady",le="1"} 4
wait_seconds_bucket{name="steady",le="+Inf"} 4
wait_seconds_sum{name="steady"} 2.5
wait_seconds_count{name="steady"} 4
wait_seconds_bucket{name="spiky",le="0.005"} 95
wait_seconds_bucket{name="spiky",le="0.1"} 95
wait_seconds_bucket{name="spiky",le="0.5"} 100
wait_seconds_bucket{name="spiky",le="+Inf"} 100
wait_seconds_sum{name="spiky"} 1.2
wait_seconds_count{name="spiky"} 100
"#;

    #[test]
    fn a_slow_call_is_the_mean_or_the_tail_whichever_is_longer() {
        let slow_call = |name| Latency::of(METRICS, "wait_seconds", &[("name", &[name])]).slow_call();
        assert_eq!(["steady", "spiky", "absent"].map(slow_call), [Some(625), Some(100), None]);
    }
}
