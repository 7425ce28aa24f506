//! Records the servers' real counters, and has promtool run the chart's alert rules on them.
//!
//! Only the clock is made up: each scrape counts as two minutes.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::collector::Counters;
use super::{Chart, Collector, ControlPlane, programs};

const MINUTES_A_SCRAPE: usize = 2;

pub struct Monitor<'p> {
    plane: &'p ControlPlane,
    /// `None` once the policy server is down.
    pub collector: Option<Collector>,
    scrapes: Vec<Counters>,
    /// The minute up to which `expectations` reach.
    covered: usize,
    expectations: Vec<Value>,
}

impl<'p> Monitor<'p> {
    pub fn find_promtool() -> Result<()> {
        programs::find("promtool").map(drop)
    }

    /// Whatever has been counted so far is long past.
    pub async fn start(plane: &'p ControlPlane, collector: Collector) -> Result<Self> {
        let mut monitor =
            Self { plane, collector: Some(collector), scrapes: Vec::new(), covered: 0, expectations: Vec::new() };
        monitor.pass(12).await?;
        monitor.covered = monitor.now();
        Ok(monitor)
    }

    /// Scrapes the policy server and the API server, and lets minutes pass in which nothing more happens.
    pub async fn pass(&mut self, minutes: usize) -> Result<()> {
        let mut counters = match &self.collector {
            Some(collector) => collector.counters().await?,
            None => Counters::new(),
        };
        let page = self.plane.api.get("/metrics").await?.success()?.body;
        let lines = str::from_utf8(&page)?.lines().filter(|line| line.starts_with("apiserver_admission_webhook_"));
        // Seconds have fractions, and no rule reads them.
        let counts = lines.filter(|line| !line.contains("_seconds")).filter_map(|line| line.rsplit_once(' '));
        for (series, count) in counts {
            counters.insert(series.to_owned(), count.parse()?);
        }
        self.scrapes.extend(vec![counters; minutes.div_ceil(MINUTES_A_SCRAPE)]);
        Ok(())
    }

    /// Since the last call, these alerts and no others must have fired. Each is its labels, severity apart.
    pub fn expect(&mut self, alerts: &[&str]) {
        let (since, now) = (self.covered, self.now());
        // Half a minute less, because Prometheus 2 and 3 differ on whether a range includes its start.
        let fired = format!(r#"last_over_time(ALERTS{{alertstate="firing"}}[{}s])"#, (now - since) * 60 - 30);
        let samples: Value =
            alerts.iter().map(|labels| json!({"labels": format!("{{{labels}}}"), "value": 1})).collect();
        self.expectations.push(json!({
            "expr": format!("count without (alertstate, severity) ({fired})"),
            "eval_time": format!("{now}m"),
            "exp_samples": samples,
        }));
        self.covered = now;
    }

    /// Fails unless the rules meet every expectation.
    pub async fn check_rules(self) -> Result<()> {
        let chart = Chart::render(self.plane, &json!({"alerts": {"enabled": true}}))?;
        let rule = chart.access.iter().find(|object| object["kind"] == "PrometheusRule").context("no rules")?;
        let rules = self.plane.write("rules.json", rule["spec"].to_string())?;
        let names: BTreeSet<_> = self.scrapes.iter().flat_map(Counters::keys).collect();
        let series = names.iter().map(|name| {
            let values = self.scrapes.iter().map(|scrape| scrape.get(*name).map_or("_".to_owned(), u64::to_string));
            json!({"series": name, "values": values.collect::<Vec<_>>().join(" ")})
        });
        let test = json!({
            "interval": format!("{MINUTES_A_SCRAPE}m"),
            "input_series": series.collect::<Value>(),
            "promql_expr_test": self.expectations,
        });
        let tests = self.plane.write("tests.json", json!({"rule_files": [rules], "tests": [test]}).to_string())?;
        let outcome = self.plane.run_client("promtool", &["test", "rules", &tests.to_string_lossy()]).await;
        outcome.map(drop).with_context(|| format!("on these series: {names:#?}"))
    }

    fn now(&self) -> usize {
        (self.scrapes.len() - 1) * MINUTES_A_SCRAPE
    }
}
