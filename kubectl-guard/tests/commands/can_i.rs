//! `can-i`: exit statuses, and files as people really save them.

use std::fs;

use kubectl_guard::files::read_objects;
use serde_json::{Value, json};

use crate::support::{Outcome, guard, root};

const DELETE: &str = "delete web-7d4b9c6f5-b2xkq -n shop";

/// Runs in the folder of the native budget example. `FILE` stands for a file of these bytes.
fn can_i(arguments: &str, file: impl AsRef<[u8]>) -> Outcome {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("saved.yaml");
    fs::write(&path, file).unwrap();
    let arguments = arguments.split(' ').map(|word| if word == "FILE" { path.as_os_str() } else { word.as_ref() });
    Outcome::of(guard(&root().join("examples/native-budget"), "can-i").args(arguments))
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn every_way_to_save_a_cluster_gives_the_same_refusal() {
    let path = root().join("examples/native-budget/one-down.yaml");
    let (yaml, objects) = (fs::read_to_string(&path).unwrap(), read_objects(&path).unwrap());
    let list = json!({"apiVersion": "v1", "kind": "List", "metadata": null, "items": objects});
    let as_the_api_lists_it = |object: &Value| {
        let mut item = object.as_object().unwrap().clone();
        let kind = format!("{}List", item.remove("kind").unwrap().as_str().unwrap());
        json!({"apiVersion": item.remove("apiVersion"), "kind": kind, "items": [item]}).to_string()
    };

    let arguments = format!("{DELETE} --cluster cluster.yaml FILE");
    let clean = can_i(&arguments, &yaml);
    assert_eq!(clean.status, Some(1), "{clean:?}");
    for (form, bytes) in [
        ("CRLF", yaml.replace('\n', "\r\n").into_bytes()),
        ("byte-order mark", format!("\u{feff}{yaml}").into()),
        ("UTF-16", utf16(&yaml)),
        ("empty documents", format!("---\n---\n{yaml}---\n# end\n---\n").into()),
        ("nulls", yaml.replace("\nspec:\n", "\n  deletionTimestamp: null\nspec:\n  paused: ~\n").into()),
        ("YAML list", serde_yaml::to_string(&list).unwrap().into()),
        ("JSON list", format!("{list:#}").into()),
        ("JSON array", json!(objects).to_string().into()),
        ("appended typed lists", objects.iter().map(as_the_api_lists_it).collect::<String>().into()),
    ] {
        assert_eq!(can_i(&arguments, bytes), clean, "{form}");
    }
}

#[test]
fn every_way_to_save_settings_gives_the_same_verdict() {
    let arguments = format!("{DELETE} --cluster cluster.yaml one-down.yaml --settings FILE");
    let warn = "---\r\npodDisruptionBudgets:\r\n  action: warn\r\nexempt:\r\n---\r\n";
    for bytes in [warn.into(), utf16(warn), br#"{"podDisruptionBudgets": {"action": "warn"}}"#.into()] {
        let outcome = can_i(&arguments, bytes);
        assert_eq!(outcome.status, Some(0), "{outcome:?}");
        assert!(outcome.stdout.starts_with("allowed\nwarning: "), "{outcome:?}");
    }
    for empty in ["", "# nothing yet\n", "null"] {
        assert_eq!(can_i(&arguments, empty).status, Some(1), "{empty:?}");
    }
}

#[test]
fn one_refusal_in_a_manifest_refuses_it_all() {
    let example = root().join("examples/daemonset-strategy");
    let read = |file| fs::read_to_string(example.join(file)).unwrap();
    let outcome = can_i(
        "apply FILE --cluster ../daemonset-strategy/cluster.yaml --settings ../daemonset-strategy/settings.yaml",
        ["a-quarter.yaml", "on-delete.yaml"].map(read).join("---\n"),
    );
    assert_eq!(outcome.status, Some(1));
    let verdicts = "DaemonSet log-agent: allowed\nDaemonSet log-agent: refused (400)\n";
    assert!(outcome.stdout.starts_with(verdicts), "{outcome:?}");
}

fn assert_bad_input(arguments: &str, file: impl AsRef<[u8]>, cause: &str) {
    let outcome = can_i(arguments, file);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(2), ""), "{outcome:?}");
    assert!(outcome.stderr.contains(cause), "no {cause:?} in {outcome:?}");
}

#[test]
fn a_bad_cluster_file_is_named_with_its_fault() {
    let arguments = format!("{DELETE} --cluster cluster.yaml FILE");
    let deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n";
    for (text, cause) in [
        ("", "saved.yaml is empty"),
        ("a: [1\n", "line 2"),
        ("NAME READY\nweb-0 1/1\n", "kubectl get -o yaml"),
        ("metadata: {name: web}", "missing field `apiVersion`"),
        ("{apiVersion: v1, kind: Pod}", "metadata.name"),
        (&format!("{deployment}spec: {{replicas: '3'}}"), "Deployment \"web\": spec.replicas"),
        (&deployment.repeat(2), "duplicate entry"),
    ] {
        assert_bad_input(&arguments, text, cause);
    }
    assert_bad_input(&arguments, b"# caf\xe9", "saved.yaml is not valid UTF-8");
    assert_bad_input(&format!("{DELETE} --cluster absent.yaml"), "", "cannot read absent.yaml");
}

#[test]
fn bad_settings_stop_the_command() {
    let arguments = format!("{DELETE} --cluster cluster.yaml --settings FILE");
    assert_bad_input(&arguments, "podBudget: []", "podBudget");
    assert_bad_input(&arguments, "a: 1\n---\nb: 2\n", "holds 2 documents");
    assert_bad_input(&arguments, "- a", "must hold a mapping");
}

#[test]
fn an_action_on_nothing_is_bad_input() {
    for (action, cause) in [
        ("evict web-7d4b9c6f5-b2xkq", "in namespace \"default\""),
        ("cordon worker-9", "no node \"worker-9\""),
        ("set-image web-7d4b9c6f5-b2xkq -n shop db=db:2", "no container named \"db\""),
        ("set-image web-7d4b9c6f5-b2xkq -n shop web", "CONTAINER=IMAGE"),
        ("apply FILE", "holds no object"),
        ("cordon worker-1 --module FILE", "is not a policy module"),
    ] {
        assert_bad_input(&format!("{action} --cluster cluster.yaml"), "{kind: List, items: []}", cause);
    }
}

#[test]
fn a_mistyped_kind_is_no_silent_pass() {
    let manifest = fs::read_to_string(root().join("examples/daemonset-strategy/on-delete.yaml")).unwrap();
    let mistyped = manifest.replace("kind: DaemonSet", "kind: DAEMONSET");
    assert_bad_input("apply FILE --cluster", mistyped, "write `apiVersion: apps/v1` and `kind: DaemonSet`");
}

#[test]
fn the_module_takes_its_turn_as_the_built_in_policy_does() {
    for module in ["", " --module ../../policy.wasm"] {
        can_i(&format!("{DELETE}{module} --cluster cluster.yaml"), "").assert_says(0, "allowed");
    }
}

#[test]
fn settings_come_from_a_file_the_charts_values_or_the_installed_policy() {
    let delete =
        |flags: &str, file: &str| can_i(&format!("{DELETE} --cluster cluster.yaml one-down.yaml {flags}"), file);
    let installed = |spec: &str| {
        format!(
            "{{apiVersion: policies.kubewarden.io/v1, kind: ClusterAdmissionPolicy, metadata: {{name: own}}, spec: {{module: 'registry://a/disruption-guard', {spec}}}}}"
        )
    };
    delete("--values FILE", "{}").assert_says(1, "it needs 2 of 3");
    delete("--values FILE", "warnOnly: true").assert_says(0, "warning: PodDisruptionBudget");
    delete("--values FILE", "excludedNamespaces: [shop]").assert_says(0, "leaves out namespace shop");
    delete("--values FILE", "podBudgets: []").assert_says(2, "no value \"podBudgets\"");
    delete("FILE", &installed("settings: {}")).assert_says(1, "contextAwareResources");
    delete("FILE", &installed("settings: {podDisruptionBudgets: {protect: []}}")).assert_says(0, "allowed");
    delete("FILE", &installed("mode: monitor")).assert_says(0, "warning");
}
