//! `can-i drain`, and then the real `kubectl drain`, on one node for each way that a drain can go.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use disruption_guard_e2e::control_plane::objects::{self, HOSTNAME_LABEL};
use disruption_guard_e2e::control_plane::{Cluster, Kubectl, eventually, node_of};
use futures::FutureExt;
use futures::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{install, items};
use crate::support::APP;

/// Its namespace and its node have its name.
struct Case {
    name: &'static str,
    workload: Value,
    pods: usize,
    unready: usize,
    budgets: Vec<Value>,
    /// How many pods go at once, wait, and never go.
    expected: [usize; 3],
}

fn case(name: &'static str, pods: usize, budgets: &[Value], expected: [usize; 3]) -> Case {
    Case { name, workload: objects::deployment(name, APP, pods), pods, unready: 0, budgets: budgets.to_vec(), expected }
}

fn cases() -> Vec<Case> {
    let one = || json!({"maxUnavailable": 1});
    let mut pinned = case("pinned", 2, &[one()], [1, 0, 1]);
    pinned.workload["spec"]["template"]["spec"]["nodeSelector"] = json!({HOSTNAME_LABEL: "pinned"});
    let mut job = case("job", 1, &[one()], [0, 0, 1]);
    let mut template = job.workload["spec"]["template"].take();
    template["spec"]["restartPolicy"] = json!("Never");
    let metadata = |namespace| json!({"namespace": namespace, "name": APP, "labels": {"app": APP}});
    job.workload =
        json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata("job"), "spec": {"template": template}});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata("unmanaged"), "spec": template["spec"]});
    let unready = |name, policy, expected| Case {
        unready: 1,
        ..case(name, 1, &[json!({"minAvailable": 1, "unhealthyPodEvictionPolicy": policy})], expected)
    };
    vec![
        case("free", 2, &[], [2, 0, 0]),
        case("waits", 3, &[json!({"maxUnavailable": 2})], [2, 1, 0]),
        case("closed", 2, &[json!({"minAvailable": 2})], [0, 0, 2]),
        case("twice", 2, &[one(), one()], [0, 0, 2]),
        case("quorum", 2, &[], [0, 0, 2]),
        unready("kept", "IfHealthyBudget", [0, 0, 1]),
        unready("let-go", "AlwaysAllow", [1, 0, 0]),
        Case { workload: pod, ..case("unmanaged", 1, &[], [0, 0, 1]) },
        case("limitless", 1, &[json!({})], [0, 0, 1]),
        pinned,
        job,
    ]
}

impl Case {
    /// Every other node is cordoned meanwhile.
    async fn create(&self, cluster: &mut Cluster) -> Result<()> {
        cluster.kubelet.add_node(&objects::node(self.name)).await?;
        cluster.deploy(&self.workload, self.pods).await?;
        cluster.cordon(self.name, true).await?;
        let pods = cluster.api.pods(self.name).await?;
        ensure!(pods.iter().all(|pod| node_of(pod) == self.name), "{} is not on its own node", self.name);
        for pod in &pods[..self.unready] {
            cluster.kubelet.set_ready(pod, false).await?;
        }
        cluster.api.settled_pods(self.name, self.pods, self.pods - self.unready).await?;
        for (number, limit) in self.budgets.iter().enumerate() {
            let mut budget = objects::native_budget(self.name, APP, limit.clone());
            budget["metadata"]["name"] = json!(format!("budget-{number}"));
            cluster.api.create(&budget).await?;
            eventually("the budget's status", async || {
                cluster.api.read::<Value>(&budget).await?["status"].get("conditions").map(drop).context("it has none")
            })
            .await?;
        }
        Ok(())
    }

    async fn drain(&self, cluster: &Cluster, kubectl: &Kubectl) -> Result<()> {
        let foretold = kubectl.run(&format!("guard can-i drain {} -o json", self.name)).await?;
        let steps = foretold.json()?["steps"].take();
        let count = |outlook| items(&steps).iter().filter(|step| step["outlook"] == outlook).count();
        let [_, waits, never] = ["goes", "waits", "never"].map(count);
        ensure!(["goes", "waits", "never"].map(count) == self.expected && count("stays") == 1, "{steps:#}");

        // Replacements start late, so that kubectl has to retry whatever waits for them.
        cluster.kubelet.stall_starts(self.name);
        let resume = sleep(Duration::from_secs(3)).map(|()| cluster.kubelet.resume_starts(self.name));
        // Told by the API server to retry later, kubectl would do so for 100 s, whatever --timeout says.
        let drain = format!("drain {} --ignore-daemonsets --timeout 18s --request-timeout 15s", self.name);
        let real = tokio::join!(kubectl.run(&drain), resume).0?;
        ensure!(real.status == foretold.status, "{foretold:#?}\n{real:#?}");
        let again = kubectl.run(&format!("guard can-i drain {}", self.name)).await?;
        again.says(real.status.unwrap_or_default(), &format!("0 pods at once, 0 later, {never} never"))?;
        let left = cluster.api.pods(self.name).await?.into_iter().filter(|pod| node_of(pod) == self.name).count();
        ensure!(left == never, "{left} pods are left: {real:#?}");
        let retried =
            real.stderr.lines().filter(|line| line.contains("will retry")).filter_map(|line| line.split('"').nth(1));
        ensure!(never > 0 || BTreeSet::from_iter(retried).len() == waits, "{real:#?}");
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_drain_goes_as_foretold() -> Result<()> {
    let (mut cluster, cases) = (Cluster::start(0).await?, cases());
    for case in &cases {
        case.create(&mut cluster).await?;
    }
    cluster.kubelet.add_nodes(1).await?;
    cluster.deploy(&objects::daemon_set("agents", APP), cases.len() + 1).await?;
    let entry = json!({"name": "quorum", "namespaces": ["quorum"], "selector": {}, "minAvailable": "quorum"});
    let _webhook = install(&cluster, json!({"settings": {"podBudgets": [entry]}})).await?;
    let kubectl = cluster.plane.admin()?;
    try_join_all(cases.iter().map(async |case| case.drain(&cluster, &kubectl).await.context(case.name))).await.map(drop)
}
