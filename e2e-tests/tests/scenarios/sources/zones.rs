//! `oneDomainAtATime`.

use crate::support::*;

fn by_zone(scene: &Scene, limit: &str) -> Scene {
    let zoned = ["a", "b", "c"].iter().enumerate().fold(scene.nodes(9), |scene, (zone, name)| {
        scene.edit_each(&[0, 1, 2].map(|index| format!("node-{}", 3 * zone + index)), labelled(ZONE_LABEL, name))
    });
    zoned.pod_budget(patched(limit.value(), json!({"selector": {}, "oneDomainAtATime": ZONE_LABEL})))
}

/// `web-0` to `web-2` in zone a, and so on.
fn one_workload(limit: &str) -> Scene {
    by_zone(&Scene::of(DEPLOYMENT, 9), limit)
}

/// StatefulSet `a` in zone a, and so on.
fn workload_per_zone(limit: &str) -> Scene {
    let mut scene = Scene::empty();
    for (zone, name) in ["a", "b", "c"].into_iter().enumerate() {
        scene = (0..3).fold(scene.running(STATEFUL_SET, name, 3), |scene, index| {
            scene.edit(&format!("{name}-{index}"), spec(format!("nodeName: node-{}", 3 * zone + index)))
        });
    }
    by_zone(&scene, limit)
}

#[test]
fn many_pods_may_be_down_in_one_zone_and_none_in_another() {
    let scene = one_workload("maxUnavailable: 100%").unready(&["web-0"]).edit("web-1", TERMINATING);
    scene.evict("web-2").passes();
    let answer = scene.evict("web-3");
    answer.not_now("pods may be down in one topology.kubernetes.io/zone at a time, and this one is in b");
    answer.says("web-0 (not ready in a), web-1 (terminating in a)");
}

#[test]
fn the_limit_still_holds_inside_the_zone() {
    let scene = one_workload("maxUnavailable: 2").unready(&["web-0"]);
    scene.evict("web-2").passes();
    scene.unready(&["web-1"]).evict("web-2").not_now("needs 7 of 9");
    scene.unready(&["web-1"]).evict("web-3").not_now("Retry when those are back");
}

#[test]
fn with_pods_down_in_two_zones_only_those_may_go() {
    let scene = one_workload("maxUnavailable: 100%").unready(&["web-0", "web-3"]);
    scene.evict("web-1").not_now("web-3 (not ready in b)");
    scene.evict("web-0").passes();
}

#[test]
fn a_zone_with_a_missing_pod_is_not_taken_for_healthy() {
    for limit in ["maxUnavailable: 100%", "minAvailable: 0"] {
        let scene = workload_per_zone(limit).without(&["a-0"]);
        scene.evict("a-1").passes();
        scene.evict("b-0").not_now("1 missing from StatefulSet a in a");
        scene.without(&["a-1", "a-2"]).evict("b-0").not_now("3 missing from StatefulSet a");
    }
}

#[test]
fn an_unscheduled_pod_is_placed_like_a_missing_one() {
    let pending = patched(UNREADY.value(), spec("nodeName: null"));
    let scene = workload_per_zone("maxUnavailable: 100%").edit("a-0", pending.clone());
    scene.evict("a-1").passes();
    scene.evict("b-0").not_now("a-0 (not ready in a)");
    one_workload("maxUnavailable: 100%").edit("web-0", pending).evict("web-1").not_now("web-0 (not ready");
}

#[test]
fn a_missing_pod_that_cannot_be_placed_closes_every_zone() {
    let scene = one_workload("maxUnavailable: 100%").without(&["web-0"]);
    for pod in ["web-1", "web-3"] {
        scene.evict(pod).not_now("1 missing from Deployment web");
    }
}

#[test]
fn a_pod_that_has_been_replaced_no_longer_holds_its_zone() {
    let scene = one_workload("maxUnavailable: 100%").edit("web-0", TERMINATING);
    let replacement = patched(scene.get("web-1"), "metadata: {name: web-9, uid: new}");
    scene.with([replacement]).evict("web-3").passes();
}

#[test]
fn each_node_without_the_label_is_a_domain_of_its_own() {
    let scene = one_workload("maxUnavailable: 100%").with([node("node-0"), node("node-1")]).unready(&["web-0"]);
    for pod in ["web-1", "web-2"] {
        scene.evict(pod).not_now("web-0 (not ready on unlabelled node node-0)");
    }
    scene.edit("web-1", spec("nodeName: node-0")).evict("web-1").warns("node node-0 lacks the label");
}

#[test]
fn a_label_that_no_node_has_fails_safe_and_is_reported() {
    for size in [9, 50] {
        let scene = by_zone(&Scene::of(DAEMON_SET, size), "maxUnavailable: 3")
            .pod_budget("{selector: {}, oneDomainAtATime: zones}");
        let answer = scene.evict("web-3");
        assert_eq!(answer.warns("node node-0 lacks the label zones").0.logs[0].fields["reason"], "MissingDomainLabel");
        scene.unready(&["web-0"]).evict("web-3").not_now("may be down in one zones at a time");
    }
}

#[test]
fn a_group_on_many_nodes_is_placed_alike() {
    let others: Vec<_> = (9..50).map(|index| format!("node-{index}")).collect();
    let scene = by_zone(&Scene::of(DAEMON_SET, 50), "maxUnavailable: 10").unready(&["web-0"]);
    let scene = scene.edit_each(&others, labelled(ZONE_LABEL, "d"));
    scene.evict("web-1").passes();
    scene.evict("web-3").not_now("web-0 (not ready in a)");
}

#[test]
fn a_percentage_of_a_domain_rounds_down_to_at_least_one() {
    let shapes =
        [(one_workload as fn(&str) -> Scene, ["web-0", "web-1", "web-2"]), (workload_per_zone, ["a-0", "a-1", "a-2"])];
    for (scene, pods) in shapes {
        for (percent, room) in [(0, 0), (1, 1), (50, 1), (67, 2)] {
            let scene = scene(&format!("{{maxUnavailable: {percent}%, percentOf: domain}}"));
            scene.unready(&pods[..room]).evict(pods[2]).not_now(&format!("needs {} of 9", 9 - room));
            if room > 0 {
                scene.unready(&pods[..room - 1]).evict(pods[2]).passes();
            }
        }
    }
    workload_per_zone("maxUnavailable: 50%").unready(&["a-0", "a-1"]).evict("a-2").passes();
}

#[test]
fn each_domain_has_the_share_of_its_own_declared_size() {
    let scene =
        workload_per_zone("{maxUnavailable: 50%, percentOf: domain}").edit("StatefulSet/a", spec("replicas: 4"));
    scene.evict("a-0").passes();
    scene.unready(&["a-1"]).evict("a-0").not_now("needs 8 of 10").says("1 missing from StatefulSet a in a");
    let smaller = scene.edit("StatefulSet/a", spec("replicas: 3")).unready(&["b-0"]);
    smaller.evict("b-1").not_now("needs 8 of 9");
}

#[test]
fn spare_pods_in_another_domain_do_not_widen_a_domains_share() {
    let scene =
        workload_per_zone("{maxUnavailable: 50%, percentOf: domain}").edit("StatefulSet/b", spec("replicas: 1"));
    scene.evict("a-0").passes();
    scene.unready(&["a-1"]).evict("a-0").not_now("needs 8 of 9");
}
