use serde_json::{Value, json};

use crate::support::Folder;
use crate::support::yaml::{budget, node, running};

fn status(cluster: &str, settings: &str, flags: &str) -> crate::support::Outcome {
    let folder = Folder::with(&[("cluster.yaml", cluster), ("settings.yaml", settings)]);
    folder.run(&format!("status {flags} --settings settings.yaml --cluster cluster.yaml"))
}

fn columns(rows: &Value, names: &[&str]) -> Value {
    rows.as_array().unwrap().iter().map(|row| Value::from_iter(names.iter().map(|name| row[name].clone()))).collect()
}

#[test]
fn every_source_and_every_group_has_a_row() {
    let kruise = "---\n{apiVersion: policy.kruise.io/v1alpha1, kind: PodUnavailableBudget, metadata: {name: db, namespace: shop}, spec: {targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}, minAvailable: 1}}";
    let cluster = [
        running("StatefulSet", "web", &["a"; 4]).replacen("'True'", "'False'", 1),
        running("StatefulSet", "db", &["a"; 2]).replace("replicas: 2", "replicas: 3"),
        budget("web", "web", "maxUnavailable: 50%"),
        kruise.to_owned(),
    ];
    let settings = "podBudgets: [{name: each, selector: {}, per: workload, minAvailable: quorum}]";
    let found = status(&cluster.concat(), settings, "-A -o json").json();
    assert_eq!(
        columns(&found["budgets"], &["source", "group", "enforced", "size", "floor", "available", "room"]),
        json!([
            ["podDisruptionBudgets", null, true, 4, 2, 3, 1],
            ["podUnavailableBudgets", null, false, 3, 1, 2, 1],
            ["podBudgets", "StatefulSet db", true, 3, 2, 2, 0],
            ["podBudgets", "StatefulSet web", true, 4, 3, 3, 0],
        ])
    );
    assert_eq!(found["budgets"][0]["down"], json!([{"name": "web-0", "state": "not ready"}]));
    assert_eq!(found["budgets"][1]["missing"], json!(["1 missing from StatefulSet db"]));
    assert_eq!(found["problems"], json!([]));
    status(&cluster.concat(), settings, "-n other").assert_says(0, "No budgets found in other namespace.");
}

#[test]
fn broken_budgets_are_reported() {
    let cluster = [
        running("StatefulSet", "web", &["a"; 2]),
        running("DaemonSet", "agent", &["a"; 2]) + &node("a", ""),
        budget("closed", "web", "minAvailable: 2"),
        budget("twice", "web", "maxUnavailable: 1"),
        budget("idle", "wbe", "maxUnavailable: 1"),
        budget("agent", "agent", "maxUnavailable: 1"),
        budget("limitless", "web", ""),
    ];
    let settings = "{podBudgets: [{name: none, namespaces: [gone], selector: {}, minAvailable: 1}], nodeBudgets: [{name: gpu, selector: {matchLabels: {gpu: 'yes'}}}]}";
    assert_eq!(
        columns(&status(&cluster.concat(), settings, "-A -o json").json()["problems"], &["reason", "budget"]),
        json!([
            ["Closed", "podDisruptionBudgets/closed"],
            ["NoLimit", "podDisruptionBudgets/limitless"],
            ["NoSize", "podDisruptionBudgets/agent"],
            ["MatchesNothing", "podDisruptionBudgets/idle"],
            ["Overlaps", "podDisruptionBudgets/twice"],
            ["MatchesNothing", "podBudgets/none"],
            ["MatchesNothing", "nodeBudgets/gpu"],
        ])
    );
}

#[test]
fn overrides_are_listed_with_whether_they_count() {
    let annotation = "annotations: {disruption-guard/override: \"why\\tnot\"}";
    let written = "managedFields: [{time: '2025-01-01T00:00:00Z', fieldsV1: {'f:metadata': {'f:annotations': {'f:disruption-guard/override': {}}}}}]";
    let cluster = [
        running("StatefulSet", "web", &["a"]).replace("name: web-0,", &format!("name: web-0, {annotation},")),
        running("StatefulSet", "db", &["a"])
            .replace("name: db-0,", &format!("name: db-0, {annotation},"))
            .replace("template: {metadata: {", &format!("template: {{metadata: {{{annotation}, ")),
        node("a", "").replace("name: a,", &format!("name: a, {annotation}, {written},")),
    ];
    assert_eq!(
        columns(&status(&cluster.concat(), "", "-A -o json").json()["overrides"], &["kind", "name", "counts"]),
        json!([["Node", "a", false], ["Pod", "db-0", false], ["Pod", "web-0", true], ["StatefulSet", "db", false]])
    );
    status(&cluster.concat(), "", "-A").assert_says(0, "counts until removed           why not\n");
}

#[test]
fn units_and_shares_of_a_domain_show_their_own_room() {
    let cluster = [
        running("StatefulSet", "a", &["a"; 2]),
        running("StatefulSet", "b", &["b"; 6]),
        node("a", "") + &node("b", ""),
    ]
    .concat();
    let settings = "podBudgets:
      - {name: units, selector: {}, maxUnavailable: 1, unit: {label: app}}
      - {name: shares, selector: {}, maxUnavailable: 50%, percentOf: domain, oneDomainAtATime: host}";
    let figures =
        |cluster: &str| columns(&status(cluster, settings, "-A -o json").json()["budgets"], &["size", "floor", "room"]);
    assert_eq!(figures(&cluster), json!([[2, 1, 1], [8, 5, 3]]));
    let one_down = cluster.replacen("'True'", "'False'", 1);
    assert_eq!(figures(&one_down), json!([[2, 1, 0], [8, 7, 0]]));
    status(&one_down, settings, "-A").assert_says(0, "units (in units)");
    status(&one_down, settings, "-A").assert_says(0, "app=a (a-0: not ready)");
}

#[test]
fn workloads_that_nothing_guards_and_stalled_daemon_sets_are_reported() {
    let dead = node("b", "").replace("spec: {}", "status: {conditions: [{type: Ready, status: Unknown}]}");
    let cluster = [
        running("StatefulSet", "web", &["a"; 2]).replacen("name: web,", "name: web, labels: {app: site},", 1),
        running("StatefulSet", "db", &["a"; 2]) + &budget("db", "db", "maxUnavailable: 1"),
        running("DaemonSet", "agent", &["a", "b"]) + &node("a", "") + &dead,
        budget("site", "site", "maxUnavailable: 1"),
    ];
    for flags in ["-A -o json", "-n shop -o json"] {
        let found = status(&cluster.concat(), "requireBudget: true", flags).json();
        assert_eq!(
            columns(&found["problems"], &["reason"]),
            json!([["MatchesNothing"], ["NoBudget"], ["RolloutStalled"]])
        );
        for (problem, words) in
            (0..).zip(["labels of StatefulSet web but not", "StatefulSet web has 2", "DaemonSet agent can't"])
        {
            assert!(found["problems"][problem]["message"].as_str().unwrap().contains(words), "{found:#}");
        }
    }
}

#[test]
fn a_pod_that_waits_for_a_resize_is_shown_although_it_is_the_first() {
    let deferred = "'True'}, {type: PodResizePending, status: 'True', reason: Deferred}";
    let pods = running("StatefulSet", "web", &["a"; 3]).replacen("'True'}", deferred, 1);
    let settings = "podDisruptionBudgets: {protect: [EVICT, RESIZE]}";
    let found = status(&(pods + &budget("web", "web", "maxUnavailable: 1")), settings, "-A -o json").json();
    let expected = json!([[2, 0, [{"name": "web-0", "state": "waiting to be resized"}]]]);
    assert_eq!(columns(&found["budgets"], &["available", "room", "down"]), expected);
}

#[test]
fn a_domain_label_that_no_node_has_is_reported() {
    let cluster = [running("StatefulSet", "web", &["a", "b"]), node("a", ""), node("b", "")].concat();
    let settings = "podBudgets: [{name: zones, selector: {}, maxUnavailable: 2, oneDomainAtATime: zone}]";
    let found = status(&cluster, settings, "-A -o json").json();
    assert_eq!(columns(&found["problems"], &["budget", "reason"]), json!([["podBudgets/zones", "MissingDomainLabel"]]));
    assert_eq!(found["budgets"][0]["room"], 1);
}
