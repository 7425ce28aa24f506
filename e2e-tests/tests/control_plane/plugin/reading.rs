//! `can-i` and `check` on a live cluster, kubectl's flags, and accounts that may read only so much.

use anyhow::{Result, ensure};
use disruption_guard_e2e::control_plane::{Cluster, Disruption, eventually, is_available, objects};
use kube::ResourceExt;
use serde_json::json;

use super::install;
use crate::support::{APP, native_budget};

#[tokio::test(flavor = "multi_thread")]
async fn answers_are_the_api_servers_and_need_no_right_to_write() -> Result<()> {
    let cluster = Cluster::start(2).await?;
    let (api, admin) = (&cluster.api, cluster.plane.admin()?);
    cluster.deploy(&objects::deployment("shop", APP, 3), 3).await?;
    cluster.add_native_budget(&native_budget("shop", 1), 3).await?;
    let before = admin.run("guard status -n shop").await?;
    before.says(0, "web    pdb      3      2       3           1      <none>")?;
    before.says(0, "is not installed")?;

    let settings = json!({
        "budgetChecks": "deny",
        "exempt": [{"users": ["upgrader"]}],
        "nodeBudgets": [{"name": "all", "maxUnavailable": 0, "refuseCordon": true}],
    });
    let _webhook = install(&cluster, json!({"settings": settings})).await?;
    cluster.kubelet.set_ready(&cluster.any_pod("shop").await?, false).await?;
    let pod = api.settled_pods("shop", 3, 2).await?.into_iter().find(is_available).unwrap();
    for command in [
        "create serviceaccount reader -n kubewarden",
        "create clusterrole reader --verb list --resource pods,nodes,pdb,deploy,rs,sts,ds,hpa,clusteradmissionpolicies",
        "create clusterrolebinding reader --clusterrole reader --serviceaccount kubewarden:reader",
    ] {
        cluster.plane.kubectl_line(command).await?;
    }
    let (reader, name) = (cluster.plane.account("reader").await?, pod.name_any());
    eventually("the role to apply", async || reader.run("guard status -A").await?.says(0, "(not ready)")).await?;

    for (disruption, action) in
        Disruption::ALL.into_iter().zip(["delete POD", "evict pod/POD", "set-image POD app=nginx:2"])
    {
        let ask = format!("guard can-i {} -n shop", action.replace("POD", &name));
        let answer = reader.run(&ask).await?;
        answer.says(1, "refused (429)")?;
        let real = disruption.send(api, &pod).await?.message();
        ensure!(answer.stdout.lines().nth(1).is_some_and(|line| real.ends_with(line)), "{real}\n{answer:#?}");
        reader.run(&format!("{ask} --as upgrader")).await?.says(0, "allowed")?;
    }
    reader.run("guard can-i cordon node-0").await?.says(1, "does not allow marking node node-0")?;
    reader.run("guard can-i drain node-0").await?.says(1, "The drain can't finish")?;

    reader.write("tight.json", objects::native_budget("shop", APP, json!({"minAvailable": 3})))?;
    reader.run("guard can-i apply tight.json").await?.says(1, "leaves no room with 3 replicas")?;
    admin.run("replace -f tight.json").await?.says(1, "leaves no room with 3 replicas")?;
    reader.run("guard check tight.json").await?.says(0, "0 refusals")?;
    reader.run("guard check tight.json --context test").await?.says(1, "tight.json:1: refusal")?;
    reader.write("more.json", objects::deployment("shop", APP, 4))?;
    reader.run("guard check tight.json more.json --context test").await?.says(0, "0 refusals")?;

    reader.run("guard status").await?.says(0, "No budgets found in default namespace")?;
    reader.run("config set-context test --namespace shop").await?.says(0, "modified")?;
    reader.run("guard status").await?.says(0, "(not ready)")?;
    reader.run("guard doctor").await?.says(1, "cannot get path \"/metrics\"")?;

    cluster.plane.kubectl_line("delete clusterrolebinding reader").await?;
    eventually("the role to go", async || reader.run("guard status").await?.says(2, "pass --settings or --values"))
        .await?;
    reader.write("settings.yaml", "{}")?;
    let refused = reader.run(&format!("guard can-i delete {name} --settings settings.yaml")).await?;
    refused.says(
        2,
        "you lack a permission: pods is forbidden: User \"system:serviceaccount:kubewarden:reader\" cannot list",
    )?;

    cluster
        .plane
        .kubectl_line("create rolebinding view -n shop --clusterrole view --serviceaccount kubewarden:reader")
        .await?;
    let status = async || reader.run("guard status --settings settings.yaml").await?.says(0, "(not ready)");
    eventually("the role to apply", status).await
}
