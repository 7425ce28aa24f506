//! The condition on resizes, for the pod-level resizes of Kubernetes 1.36.
//!
//! The test API server refuses such a resize of a pod. So it evaluates the condition on a custom kind
//! of the same shape, as an admission policy that denies whatever the condition would send.

use anyhow::{Context, Result, ensure};
use axum::http::Method;
use disruption_guard_e2e::control_plane::{ControlPlane, eventually, objects};
use serde_json::{Value, json};

use crate::helm::Rendered;
use crate::support::{items, yaml};

const PATH: &str = "/apis/example.org/v1/namespaces/default/shapes";

fn render_shape(name: &str, restart_policy: &str) -> Value {
    yaml(&format!(
        "
        apiVersion: example.org/v1
        kind: Shape
        metadata: {{namespace: default, name: {name}}}
        spec:
          resources: {{limits: {{cpu: '1', memory: 1Gi}}}}
          containers: [{{name: app, resizePolicy: [{{resourceName: memory, restartPolicy: {restart_policy}}}]}}]"
    ))
}

#[tokio::test]
async fn a_pod_level_resize_reaches_the_policy_if_a_container_may_restart() -> Result<()> {
    let chart = Rendered::with("")?;
    let conditions = items(&chart.policy("pods")["matchConditions"]);
    let condition =
        conditions.iter().find(|condition| condition["name"] == "not-a-free-resize").context("it is gone")?;
    let is_sent = condition["expression"].as_str().unwrap().replace("request.?subResource.orValue('')", "'resize'");

    let plane = ControlPlane::start_api_server().await?;
    plane.api.create(&objects::definition("example.org/v1", "Shape", "shapes")).await?;
    let rule =
        json!({"apiGroups": ["example.org"], "apiVersions": ["v1"], "resources": ["shapes"], "operations": ["UPDATE"]});
    let validations = json!([{"expression": format!("!({is_sent})"), "message": "is sent"}]);
    for (kind, spec) in [
        ("Policy", json!({"matchConstraints": {"resourceRules": [rule]}, "validations": validations})),
        ("PolicyBinding", json!({"policyName": "resizes", "validationActions": ["Deny"]})),
    ] {
        let (kind, metadata) = (format!("ValidatingAdmission{kind}"), json!({"name": "resizes"}));
        let object =
            json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": metadata, "spec": spec});
        plane.api.create(&object).await?;
    }
    let resize = async |name: &str, restart_policy: &str| {
        let mut stored = eventually("the kind to be served", async || {
            let shape = render_shape(name, restart_policy);
            plane.api.post(PATH, &shape).await?;
            plane.api.read::<Value>(&shape).await
        })
        .await?;
        stored["spec"]["resources"]["limits"]["memory"] = json!("2Gi");
        plane.api.send(Method::PUT, &format!("{PATH}/{name}?dryRun=All"), stored.to_string().into()).await
    };
    eventually("the restarting resize to be sent", async || {
        let message = resize("restarting", "RestartContainer").await?.message();
        ensure!(message.ends_with("is sent"), "{message}");
        Ok(())
    })
    .await?;
    resize("free", "NotRequired").await?.success().map(drop)
}
