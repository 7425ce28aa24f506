//! In-place updates on 3 pods under `maxUnavailable: 1`, checked against the containers' own log.
//!
//! The same scenarios run on a real kubelet and on the stand-in, which keeps the stand-in faithful.

mod fixture;
mod scenarios;

use std::time::Duration;

use anyhow::Result;
use disruption_guard_e2e::control_plane::{Cluster, GUEST_NODE, VirtualMachine};
use disruption_guard_e2e::skipped;
use fixture::Environment;
use serde_json::json;

#[tokio::test(flavor = "multi_thread")]
async fn verdicts_match_the_containers_of_a_real_kubelet() -> Result<()> {
    if !VirtualMachine::is_supported() {
        skipped("the kubelet's virtual machine is built from Debian's packages, for x86-64");
        return Ok(());
    }
    let cluster = Cluster::start(1).await?;
    let _webhook = cluster.guard(json!({})).await?;
    let guest = VirtualMachine::start(&cluster.plane).await?;
    scenarios::run_all(&Environment { cluster: &cluster, node: GUEST_NODE, read_log: &|| guest.read_container_log() })
        .await
}

#[tokio::test(flavor = "multi_thread")]
async fn verdicts_match_the_containers_of_the_stand_in_kubelet() -> Result<()> {
    let cluster = Cluster::start_with_ready_delay(2, Duration::from_secs(2)).await?;
    let _webhook = cluster.guard(json!({})).await?;
    let environment =
        Environment { cluster: &cluster, node: "node-1", read_log: &|| cluster.kubelet.read_container_log() };
    scenarios::run_all(&environment).await?;
    scenarios::outlast_pull_timeout(&environment).await
}
