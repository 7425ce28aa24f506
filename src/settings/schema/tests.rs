use std::{env, fs};

use serde_json::{Value, json};

use super::of_settings;
use crate::settings::Settings;

#[test]
fn the_charts_schema_comes_from_these_types() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/chart/values.schema.json");
    let stored: Value = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    let mut expected = stored.clone();
    expected["properties"]["settings"] = of_settings();
    if env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(path, format!("{expected:#}\n")).unwrap();
    } else {
        assert!(stored == expected, "run `make generate`");
    }
}

/// Has every key.
fn full_settings() -> Value {
    let selector =
        json!({"matchLabels": {"app": "db"}, "matchExpressions": [{"key": "a/b", "operator": "In", "values": ["c"]}]});
    json!({
        "podDisruptionBudgets": {"protect": ["DELETE"], "applyToRollouts": true, "warmUp": "minReadySeconds", "action": "deny"},
        "podUnavailableBudgets": {"enabled": true, "action": "warn"},
        "podBudgets": [
            {
                "name": "a", "namespaces": ["db-*"], "selector": selector, "minAvailable": "quorum", "per": "node",
                "expectedPods": {"nodes": selector}, "oneDomainAtATime": "zone", "protect": ["EVICT"], "action": "warn",
                "parallelFromVersion": {"container": "db", "version": "3.1.2"}, "applyToRollouts": false,
            },
            {
                "name": "b", "targetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
                "maxUnavailable": "10%", "per": {"label": "shard"}, "expectedPods": 3,
                "unit": {"label": "replica"}, "warmUp": "2m", "oneDomainAtATime": "zone", "percentOf": "domain",
            },
        ],
        "nodeBudgets": [
            {"name": "a", "selector": selector, "per": {"label": "pool"}, "maxUnavailable": 2, "refuseCordon": true, "action": "deny"},
        ],
        "updateStrategies": [{
            "name": "a", "namespaces": ["*"], "selector": selector, "minParallel": "10%", "maxParallel": 50,
            "allowOnDelete": true, "action": "deny",
            "resources": [{"group": "example.org", "kind": "Agent", "strategyPath": "spec.a", "nodeSelectorPath": "spec.b"}],
        }],
        "budgetChecks": "deny",
        "requireBudget": {"minReplicas": 2, "namespaces": ["prod-*"]},
        "exempt": [{"users": ["a"], "groups": ["b"], "namespaces": ["c"], "operations": ["*"], "from": ["nodeBudgets"]}],
        "maintenanceTaints": ["example.org/reboot"],
        "warnOnly": false,
        "allowOverride": true,
        "overrides": {"expireAfter": "4h", "users": ["a"], "groups": ["b"]},
        "onLookupError": "allow",
        "probeAccess": true,
        "turns": {"propagationDelay": "100ms", "maxWait": "8s", "server": {"namespace": "kubewarden", "selector": {}, "timetable": "a"}},
    })
}

/// The JSON pointer of every part.
fn parts(value: &Value, at: String) -> Vec<String> {
    let inner: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => Vec::new(),
    };
    let below: Vec<_> = inner.into_iter().flat_map(|(key, value)| parts(value, format!("{at}/{key}"))).collect();
    [vec![at], below].concat()
}

type Edit<'a> = &'a dyn Fn(&mut Value);

/// Whether the policy loads the full settings after this edit, and whether the schema accepts them.
fn judge() -> impl Fn(&str, Edit) -> (bool, bool) {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:settings", of_settings()).unwrap();
    let schema = compiler.compile("urn:settings", &mut schemas).unwrap();
    move |pointer, edit| {
        let mut settings = full_settings();
        edit(settings.pointer_mut(pointer).unwrap());
        (Settings::validate(&settings.to_string(), &|_| false).is_ok(), schemas.validate(&settings, schema).is_ok())
    }
}

#[test]
fn whatever_loads_passes_the_schema() {
    let spellings = json!([
        null,
        true,
        "true",
        "false",
        0,
        1,
        7,
        -1,
        "",
        "7",
        " 7 ",
        "+7",
        "0%",
        "100%",
        " 25 % ",
        "007%",
        "quorum",
        "never",
        "0",
        "0s",
        "1s 500ms",
        "1.5s",
        "50 ms",
        "1second",
        " 2s ",
        "1 0ms",
        "200µs",
        "v3",
        "3.1",
        "v3.1.2-rc.1",
        "a b",
        "é",
        "A",
        "a.b/c",
        ".spec.a-b",
        "v1",
        "example.org/v1beta1",
        "workload",
        [],
        {},
        ["a", "a"],
        [1, true],
    ]);
    let judge = judge();
    assert_eq!(judge("", &|_| {}), (true, true));
    for pointer in parts(&full_settings(), String::new()) {
        for spelling in spellings.as_array().unwrap() {
            assert_ne!(judge(&pointer, &|part| *part = spelling.clone()), (true, false), "{pointer}: {spelling}");
        }
    }
}

#[test]
fn what_is_misspelt_fails_the_schema_too() {
    let (judge, full) = (judge(), full_settings());
    for pointer in parts(&full, String::new()) {
        let (loads, passes) = judge(&pointer, &|part| match part {
            Value::Object(fields) => drop(fields.insert("minAvaliable".to_owned(), json!(1))),
            _ => *part = json!("mis spelt"),
        });
        assert_eq!(loads, passes, "{pointer}");
    }
    for (key, value) in [("maxUnavailable", json!(1)), ("minAvailable", json!(null)), ("minAvailable", json!("101%"))] {
        assert_eq!(judge("/podBudgets/0", &|entry| entry[key] = value.clone()), (false, false), "{key}");
    }
    assert_eq!(judge("/podBudgets/1", &|entry| entry["selector"] = json!({})), (false, false));
}
