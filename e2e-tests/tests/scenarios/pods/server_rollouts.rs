//! While the policy servers roll, only replicas with the oldest running pod's timetable admit requests.

use crate::support::*;

const SETTINGS: &str = "turns: {propagationDelay: 100ms, maxWait: 10s, \
    server: {namespace: shop, selector: {matchLabels: {app: server}}, timetable: new}}";

fn create_server(name: &str, timetable: Option<&str>, age_seconds: i64) -> Value {
    let annotations = timetable.map(|timetable| json!({"disruption-guard/timetable": timetable}));
    let metadata = json!({
        "name": name,
        "namespace": NAMESPACE,
        "creationTimestamp": ago(age_seconds),
        "labels": {"app": "server"},
        "annotations": annotations,
    });
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {}, "status": {"phase": "Running"}})
}

fn create_scene(servers: [(Option<&str>, i64); 2]) -> Scene {
    let servers = servers.into_iter().enumerate();
    let servers = servers.map(|(index, (timetable, age))| create_server(&format!("server-{index}"), timetable, age));
    let settings = SETTINGS.replace("shop", NAMESPACE);
    Scene::of(DEPLOYMENT, 3).native_budget("maxUnavailable: 1").with(servers.collect::<Vec<_>>()).settings(&*settings)
}

#[test]
fn a_replica_says_retry_while_an_older_pod_with_another_timetable_runs() {
    for timetable in [Some("old"), None] {
        let scene = create_scene([(timetable, 900), (Some("new"), 10)]);
        scene.delete("web-0").not_now("pod server-0 still runs");
        scene.evict("web-0").not_now("pod server-0 still runs");
        scene
            .edit("server-0", json!({"metadata": {"deletionTimestamp": ago(-20)}}))
            .delete("web-0")
            .not_now("server-0");
        scene.unready(&["web-0"]).delete("web-0").passes();
    }
}

#[test]
fn no_pod_blocks_the_replicas_for_ever() {
    let scene = create_scene([(Some("old"), 900), (Some("new"), 10)]);
    scene.edit("server-0", json!({"metadata": {"deletionTimestamp": ago(1)}})).delete("web-0").passes();
    scene.edit("server-0", "status: {phase: Failed}").delete("web-0").passes();
    create_scene([(Some("new"), 900), (Some("newer"), 10)]).delete("web-0").passes();
    create_scene([(None, 900), (None, 10)]).delete("web-0").passes();
}
