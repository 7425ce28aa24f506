//! Stands in for an OpenTelemetry collector: takes a policy server's counters over OTLP and gRPC.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use axum::Router;
use axum::body::Bytes;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::process::loopback_listener;
use super::waiting::{Background, eventually};

/// Values by series, each named as in Prometheus: `name{label="value"}`.
pub(super) type Counters = BTreeMap<String, u64>;

/// A gRPC message begins with a flag for compression and its length. Zeroes alone are an empty one.
const FRAME: [u8; 5] = [0; 5];

pub struct Collector {
    url: String,
    /// How many exports have come, and the last of them.
    exports: watch::Receiver<(usize, Bytes)>,
    _server: Background,
}

impl Collector {
    pub fn start() -> Result<Self> {
        let (listener, (sender, exports)) = (loopback_listener()?, watch::channel((0, Bytes::new())));
        let url = format!("http://{}", listener.local_addr()?);
        let app = Router::new().fallback(async move |export: Bytes| {
            sender.send_modify(|last| *last = (last.0 + 1, export));
            ([("content-type", "application/grpc"), ("grpc-status", "0")], FRAME)
        });
        let server = axum_server::from_tcp(listener)?.serve(app.into_make_service());
        Ok(Self { url, exports, _server: Background::spawn("the collector", async { Ok(server.await?) }) })
    }

    /// For the chart's `policyServer.env`.
    pub fn variables(&self) -> Value {
        json!([
            {"name": "KUBEWARDEN_ENABLE_METRICS", "value": "true"},
            {"name": "OTEL_EXPORTER_OTLP_ENDPOINT", "value": self.url},
            {"name": "OTEL_METRIC_EXPORT_INTERVAL", "value": "30"},
        ])
    }

    /// They include every request that has been answered.
    pub(super) async fn counters(&self) -> Result<Counters> {
        // The next export may have been put together already.
        let fresh = self.exports.borrow().0 + 2;
        let export = eventually("the server's metrics", async || {
            let (count, export) = self.exports.borrow().clone();
            ensure!(count >= fresh, "{count} exports have come");
            Ok(export)
        })
        .await?;
        counters_in(export.get(FRAME.len()..).context("an export is empty")?)
    }
}

/// The numbers are those of the fields in OpenTelemetry's `metrics.proto`.
fn counters_in(export: &[u8]) -> Result<Counters> {
    let mut counters = Counters::new();
    for metric in fields(export, &[1, 2, 2])? {
        let name = str::from_utf8(only(metric, &[1])?)?;
        for point in fields(metric, &[7, 1])? {
            let is_cumulative = only(metric, &[7, 2])? == [2];
            let has_unit = !fields(metric, &[3])?.is_empty();
            ensure!(is_cumulative && !has_unit && name.ends_with("_total"), "a collector would convert {name}");
            let mut labels = fields(point, &[7])?.into_iter().map(label).collect::<Result<Vec<_>>>()?;
            labels.sort();
            let value = u64::from_le_bytes(only(point, &[6])?.try_into()?);
            counters.insert(format!("{name}{{{}}}", labels.join(",")), value);
        }
    }
    Ok(counters)
}

fn label(attribute: &[u8]) -> Result<String> {
    let value = match next_field(&mut only(attribute, &[2])?)? {
        (1, text) => str::from_utf8(text)?.to_owned(),
        (2, flag) => (flag != [0]).to_string(),
        (3, mut integer) => varint(&mut integer)?.to_string(),
        (other, _) => bail!("a label is of type {other}"),
    };
    Ok(format!("{}={value:?}", str::from_utf8(only(attribute, &[1])?)?))
}

/// Every value at a path of field numbers in a protobuf message.
fn fields<'m>(mut message: &'m [u8], path: &[usize]) -> Result<Vec<&'m [u8]>> {
    let Some((wanted, rest)) = path.split_first() else { return Ok(vec![message]) };
    let mut found = Vec::new();
    while !message.is_empty() {
        let (number, value) = next_field(&mut message)?;
        if number == *wanted {
            found.extend(fields(value, rest)?);
        }
    }
    Ok(found)
}

fn only<'m>(message: &'m [u8], path: &[usize]) -> Result<&'m [u8]> {
    fields(message, path)?.pop().with_context(|| format!("no field {path:?}"))
}

fn next_field<'m>(message: &mut &'m [u8]) -> Result<(usize, &'m [u8])> {
    let tag = varint(message)?;
    let length = match tag & 7 {
        0 => varint_length(message),
        1 => 8,
        2 => varint(message)?,
        5 => 4,
        other => bail!("a field is of wire type {other}"),
    };
    Ok((tag >> 3, message.split_off(..length).context("a field is cut short")?))
}

fn varint_length(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| **byte >= 0x80).count() + 1
}

fn varint(bytes: &mut &[u8]) -> Result<usize> {
    let digits = bytes.split_off(..varint_length(bytes)).context("a number is cut short")?;
    Ok(digits.iter().rev().fold(0, |number, digit| number << 7 | usize::from(digit & 0x7f)))
}
