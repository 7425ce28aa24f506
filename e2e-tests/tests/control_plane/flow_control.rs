//! Requests that wait in the webhook hold the API server's seats. The policy's reads must not need one of those.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use disruption_guard_e2e::control_plane::{Chart, Cluster, Disruption, Webhook, objects, pod_path};
use disruption_guard_e2e::realistic;
use futures::future::try_join_all;
use serde_json::json;

use crate::support::store_group;

const GROUP_COUNT: usize = 100;
const NAMESPACE_COUNT: usize = 10;
const GROUP_SIZE: usize = 3;

#[tokio::test(flavor = "multi_thread")]
async fn a_delete_in_each_of_100_groups_passes_under_low_in_flight_limits() -> Result<()> {
    let (mut plane, _turn) = Cluster::start_api_server().await?;
    let get_namespace = |index| format!("team-{}", index % NAMESPACE_COUNT);
    plane.api.create_all((0..NAMESPACE_COUNT).map(|index| objects::namespace(&get_namespace(index)))).await?;
    plane.api.create_all((0..GROUP_SIZE).map(realistic::node)).await?;
    let mut pods = Vec::new();
    for index in 0..GROUP_COUNT {
        pods.push(store_group(&plane.api, &get_namespace(index), &format!("app-{index}"), GROUP_SIZE).await?.remove(0));
    }
    plane
        .kubectl_line("create clusterrolebinding ops --clusterrole=cluster-admin --group=system:serviceaccounts:ops")
        .await?;
    plane.enable_flow_control([80, 40]).await?;
    let _webhook = Webhook::install(&plane, &Chart::render(&plane, &json!({}))?).await?;
    let [script, bystander] =
        ["script", "bystander"].map(|name| plane.api.as_user(&format!("system:serviceaccount:ops:{name}")));

    let (started, mut slowest_get) = (Instant::now(), Duration::ZERO);
    let get_repeatedly = async {
        loop {
            let sent = Instant::now();
            bystander.get(&pod_path(&pods[0])).await?.success()?;
            slowest_get = slowest_get.max(sent.elapsed());
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    let replies = tokio::select! {
        replies = try_join_all(pods.iter().map(|pod| Disruption::Delete.send(&script, pod))) => replies?,
        failure = get_repeatedly => return failure,
    };
    println!("The deletes took {:?}, and the bystander's slowest GET {slowest_get:?}", started.elapsed());
    let failures = replies.iter().filter(|reply| !reply.succeeded()).map(|reply| (reply.code, reply.message()));
    assert_eq!(BTreeMap::from_iter(failures), BTreeMap::new());

    let metrics = plane.kubectl_line("get --raw /metrics").await?;
    let series = r#"apiserver_flowcontrol_dispatched_requests_total{flow_schema="disruption-guard",priority_level="disruption-guard"}"#;
    assert!(metrics.contains(series), "no {series}");
    Ok(())
}
