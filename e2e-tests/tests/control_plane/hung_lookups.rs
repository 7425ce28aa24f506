//! A lookup that is never answered costs the request that made it, and no other.

use anyhow::Result;
use disruption_guard_e2e::control_plane::{Cluster, Disruption, Webhook, objects, pod_path};
use serde_json::json;

use crate::support::{APP, native_budget};

const SIZE: usize = 3;

#[tokio::test(flavor = "multi_thread")]
async fn a_lookup_that_never_answers_costs_only_its_own_request() -> Result<()> {
    let cluster = Cluster::start(1).await?;
    let chart = cluster.chart(json!({"probeAccess": true}))?;
    let (webhook, proxy) = Webhook::install_behind_proxy(&cluster.plane, &chart).await?;
    cluster.deploy(&objects::deployment("shop", APP, SIZE), SIZE).await?;
    cluster.add_native_budget(&native_budget("shop", 1), SIZE).await?;
    let pod = cluster.any_pod("shop").await?;
    let review = Disruption::Delete.review(&pod);

    for path in [
        "/apis/policy/v1/namespaces/default/poddisruptionbudgets/disruption-guard-access-probe",
        "/apis/apps/v1/namespaces/shop/deployments/web",
        "/api/v1/nodes/node-0",
    ] {
        let lost = proxy.lose_next_get(path);
        tokio::select! {
            answer = webhook.validate(0, &review) => panic!("it was answered without {path}: {answer:?}"),
            next = async { lost.await?; webhook.validate(0, &review).await } => assert!(next?.allowed),
        }
    }

    // The API server gives up on the policy, and charges the eviction to the budget itself.
    let (lost, evicted) =
        tokio::join!(proxy.lose_next_get(&pod_path(&pod)), Disruption::Evict.send(&cluster.api, &pod));
    lost.and(evicted?.success().map(drop))
}
