//! What an evaluation of the built module records, and when it fails.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use disruption_guard_e2e::simulator::Module;
use kubectl_guard::{AdmissionRequest, Kind, Lookup, Policy, Snapshot};
use kubewarden_policy_sdk::metadata::ProtocolVersion;
use serde_json::{Value, json};

const POD: &str = "web-7d4b9c6f5-b2xkq";

fn module() -> Result<Module> {
    Module::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("../policy.wasm"))
}

fn cluster_without_room() -> Result<Snapshot> {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/native-budget");
    Snapshot::from_files(&["cluster.yaml", "one-down.yaml"].map(|file| example.join(file)))
}

fn guarded_pod(cluster: &Snapshot) -> Value {
    cluster.find(&Kind::new("v1", "Pod"), Some("shop"), POD).unwrap()
}

#[test]
fn the_module_speaks_protocol_v1() -> Result<()> {
    assert_eq!(module()?.protocol_version()?, ProtocolVersion::V1);
    Ok(())
}

#[test]
fn an_evaluation_records_lookups_and_log_lines() -> Result<()> {
    let cluster = cluster_without_room()?;
    let request = AdmissionRequest::delete(&guarded_pod(&cluster));
    let evaluation = module()?.validate(&request, &json!({}), Arc::new(cluster))?;

    assert_eq!(evaluation.response.code, Some(429));
    assert!(json!(evaluation.logs).to_string().contains(POD));
    assert!(evaluation.host_calls.iter().any(|call| {
        matches!(&call.lookup, Lookup::List(query) if query.kind == "Pod") && call.reply_bytes() > call.request_bytes
    }));
    Ok(())
}

#[test]
fn a_list_that_would_hang_gives_no_verdict() -> Result<()> {
    let cluster = cluster_without_room()?.forbid(Kind::new("policy/v1", "PodDisruptionBudget"));
    let request = AdmissionRequest::delete(&guarded_pod(&cluster));
    let settings = json!({"probeAccess": false, "onLookupError": "allow"});
    let error = module()?.validate(&request, &settings, Arc::new(cluster)).unwrap_err();
    assert!(error.to_string().contains("wait for ever"), "{error}");
    Ok(())
}

#[test]
fn peak_memory_grows_with_the_request() -> Result<()> {
    const PADDING: usize = 1 << 20;
    let (module, cluster) = (module()?, Arc::new(cluster_without_room()?));
    let peak = |pod: &Value| module.peak_memory(&AdmissionRequest::delete(pod), &json!({}), cluster.clone());
    let mut pod = guarded_pod(&cluster);
    let small = peak(&pod)?;
    pod["metadata"]["annotations"] = json!({"padding": "x".repeat(PADDING)});
    let growth = peak(&pod)? - small;
    assert!((PADDING / 2..8 * PADDING).contains(&growth), "{growth}");
    Ok(())
}
