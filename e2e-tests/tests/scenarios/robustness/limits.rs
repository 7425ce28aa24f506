//! Input past a stated limit is refused, and says which.

use kubectl_guard::Policy;
use std::sync::Arc;

use kubectl_guard::Lookup;

use crate::settings::assert_invalid;
use crate::support::*;

const MIB: usize = 1 << 20;

#[test]
fn a_request_may_have_16_mib() {
    let padded = |size| Scene::without_room().edit("web-0", annotated("padding", &"x".repeat(size))).deletion("web-0");
    Scene::without_room().ask(&padded(15 * MIB)).not_now("needs 2 of 3");
    Scene::without_room().ask(&padded(16 * MIB)).bad_request("larger than the limit of 16 MiB").without_lookups();
}

#[test]
fn settings_may_have_1_mib() {
    let users = |count| json!({"exempt": [{"users": vec!["x".repeat(253); count]}]});
    MODULE.require_valid(&users(4000)).unwrap();
    assert_invalid(&users(4100), "larger than the limit of 1 MiB");
}

#[test]
fn a_reply_may_have_128_mib() {
    let scene = Scene::without_room().settings("probeAccess: false");
    let cluster = scene.cluster();
    let bloated = move |lookup: &Lookup| match lookup {
        Lookup::List(_) => Ok(vec![b' '; 128 * MIB + 1]),
        _ => cluster.answer(lookup),
    };
    scene.ask_through(&scene.deletion("web-0"), Arc::new(bloated)).not_now("larger than the limit of 128 MiB");
}

#[test]
fn a_selector_may_have_256_requirements() {
    let selecting = |count| {
        let absent = (0..count).map(|index| json!({"key": format!("key-{index}"), "operator": "DoesNotExist"}));
        json!({"minAvailable": 3, "selector": {"matchExpressions": Vec::from_iter(absent)}})
    };
    let scene = Scene::of(DEPLOYMENT, 3);
    scene.pod_budget(selecting(256)).delete("web-0").not_now("needs 3 of 3");
    assert_invalid(&scene.pod_budget(selecting(257)).settings, "selector: has more than 256 requirements");
    scene.native_budget(selecting(257)).delete("web-0").warns("has more than 256 requirements");
}

#[test]
fn a_budget_may_span_2000_owners() {
    let with_owners = |count| {
        let pod = |name: String| patched(pod("web", &name, "node-0"), owned_by(&object(JOB, &name)));
        Scene::empty().with((0..count).map(|index| pod(format!("web-{index}")))).native_budget("minAvailable: 1")
    };
    with_owners(2000).delete("web-0").passes();
    with_owners(2001)
        .delete("web-0")
        .not_now("more than the limit of 2000 owners")
        .says("PodDisruptionBudget shop/web");
}

#[test]
fn long_text_is_cut_before_it_reaches_a_message() {
    let reason = annotated("disruption-guard/override", &"because ".repeat(10_000));
    let answer = Scene::without_room().edit("web-0", reason).delete("web-0");
    assert!(answer.warns("because").text().len() < 400);
}

#[test]
fn the_module_is_under_two_mebibytes() {
    let size = disruption_guard_e2e::control_plane::built_module().unwrap().metadata().unwrap().len();
    assert!(size < 2 << 20, "policy.wasm has {size} bytes");
}
