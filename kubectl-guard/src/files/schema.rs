//! Refuses objects that no API server would have stored, such as one with `replicas: "3"`.
//!
//! The module would take such an object for a fault of the cluster, and the verdict would mislead.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::outline;
use crate::cluster::kinds;
use crate::cluster::lookup::Kind;

/// The kind of an object that has one, and a name.
pub fn identify(object: &Value) -> Result<Kind> {
    ensure!(object.is_object(), "not a Kubernetes object: save it with `kubectl get -o yaml` or `-o json`");
    let kind = Kind::deserialize(object).context("not a Kubernetes object")?;
    let name = object.pointer("/metadata/name").and_then(Value::as_str);
    ensure!(name.is_some_and(|name| !name.is_empty()), "this {} needs a string in metadata.name", kind.kind);
    Ok(kind)
}

pub fn check(object: &Value) -> Result<()> {
    unknown_fields(object).map(drop)
}

/// A misspelt field would be judged as if it had been left out.
pub fn check_manifest(object: &Value) -> Result<()> {
    let limits = ["minAvailable", "maxUnavailable"].map(|limit| object["spec"].get(limit));
    ensure!(
        object["kind"] != "PodDisruptionBudget" || limits.contains(&None),
        "{}: minAvailable and maxUnavailable cannot both be set",
        title(object)
    );
    match unknown_fields(object)?.first() {
        Some(path) => bail!("{}: unknown field {path:?}", title(object)),
        None => Ok(()),
    }
}

fn unknown_fields(object: &Value) -> Result<Vec<String>> {
    let kind = identify(object)?;
    if let Some(meant) = meant_by(&kind) {
        bail!(
            "Kubernetes has no kind {:?} in {:?}: write `apiVersion: {}` and `kind: {}`",
            kind.kind,
            kind.api_version,
            meant.api_version,
            meant.kind
        );
    }
    outline::unknown_fields(&kind, object).with_context(|| title(object))
}

/// The kind that was meant by a misspelt one, or by one in a version that has been removed. No rule
/// would be applied to either.
fn meant_by(written: &Kind) -> Option<Kind> {
    let group = written.gvk().group;
    let read = || kinds::always_granted().filter(|kind| !kind.api_version.contains('.'));
    let (candidates, most_slips): (Vec<Kind>, _) = match group.as_str() {
        _ if kinds::built_in(written).is_some() => return None,
        // These have no other kinds that a manifest could mean.
        "apps" | "autoscaling" | "policy" => (read().filter(|kind| kind.gvk().group == group).collect(), usize::MAX),
        "apps.kruise.io" => (vec![Kind::new(&written.api_version, "DaemonSet")], 2),
        "policy.kruise.io" => (vec![Kind::new(&written.api_version, "PodUnavailableBudget")], 2),
        "apps.k8s.io" | "autoscaling.k8s.io" | "policy.k8s.io" => (read().collect(), 2),
        // Only a group with a dot can have kinds that Kubernetes does not bring.
        _ if group.contains('.') => return None,
        _ => (read().collect(), 2),
    };
    let slips = |kind: &Kind| strsim::damerau_levenshtein(&kind.kind.to_lowercase(), &written.kind.to_lowercase());
    candidates.into_iter().min_by_key(slips).filter(|nearest| slips(nearest) <= most_slips && nearest != written)
}

pub fn title(object: &Value) -> String {
    format!("{} {}", object["kind"].as_str().unwrap_or_default(), object["metadata"]["name"])
}
