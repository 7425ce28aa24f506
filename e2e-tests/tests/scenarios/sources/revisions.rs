//! `per: revision`.

use crate::support::*;

/// Three stable pods, and `web-3` and `web-4` as a canary.
fn canary(kind: Kind, limit: &str) -> Scene {
    let id = format!("{}/web", kind.1);
    let scene = Scene::of(kind, 3).revision(&id, "bbb", 3..5).edit(&id, spec("replicas: 5"));
    scene.pod_budget(patched(limit.value(), "per: revision"))
}

#[test]
fn a_canary_and_its_stable_set_are_each_kept_alive() {
    for kind in [DEPLOYMENT, ROLLOUT, CLONE_SET, STATEFUL_SET] {
        for limit in ["minAvailable: 1", "maxUnavailable: 1"] {
            canary(kind, limit).delete("web-3").passes();
            canary(kind, limit).unready(&["web-4"]).delete("web-0").passes();
            for state in [UNREADY, TERMINATING] {
                canary(kind, limit).edit("web-4", state).delete("web-3").not_now("(revision bbb)").says("needs 1 of 2");
            }
            canary(kind, limit).without(&["web-4"]).delete("web-3").not_now("(revision bbb)");
        }
    }
}

#[test]
fn the_long_and_the_short_hash_are_one_revision() {
    let scene = canary(CLONE_SET, "minAvailable: 1");
    scene.edit("web-4", labelled("controller-revision-hash", "bbb")).delete("web-3").passes();
    scene.edit("web-4", labelled("pod-template-hash", "bbb")).delete("web-3").passes();
    scene.edit("web-4", labelled("controller-revision-hash", "ccc")).delete("web-3").not_now("(revision bbb)");
}

#[test]
fn the_back_fill_of_pod_template_hash_is_free() {
    let scene = canary(CLONE_SET, "minAvailable: 2").kruise_budget(KRUISE_BUDGET, "maxUnavailable: 0");
    scene.update("web-3", labelled("pod-template-hash", "bbb")).passes().without_lookups();
}

#[test]
fn an_in_place_update_is_charged_to_the_revision_that_the_pod_leaves() {
    let update = patched(NEW_IMAGE.value(), labelled("controller-revision-hash", "web-bbb"));
    let scene = canary(CLONE_SET, "minAvailable: 2");
    scene.update("web-0", update.clone()).passes();
    scene.unready(&["web-1"]).update("web-0", update).not_now("(revision aaa)");
}

#[test]
fn a_rollout_may_empty_its_old_revision() {
    let scene = canary(STATEFUL_SET, "minAvailable: 1").unready(&["web-1", "web-2"]);
    scene.delete("web-0").not_now("(revision aaa)");
    scene.delete_as(&system_account("statefulset-controller"), "web-0").passes();
}
