//! Somebody else's validating webhook on pod deletes, which admits everything after a while.

use std::time::Duration;

use anyhow::Result;
use axum::{Json, Router};
use k8s_openapi::ByteString;
use serde_json::{Value, json};

use super::ControlPlane;
use super::waiting::Background;

pub struct SlowWebhook {
    _server: Background,
}

impl SlowWebhook {
    pub async fn install(plane: &ControlPlane, name: &str, takes: Duration) -> Result<Self> {
        let admit = async move |Json(review): Json<Value>| {
            tokio::time::sleep(takes).await;
            let response = json!({"uid": review["request"]["uid"], "allowed": true});
            Json(json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}))
        };
        let (url, server) = plane.certificate.serve("a slow webhook", Router::new().fallback(admit)).await?;
        let configuration = json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": name},
            "webhooks": [{
                "name": name,
                "clientConfig": {"url": url, "caBundle": ByteString(plane.certificate.pem.clone().into())},
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
                "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["DELETE"]}],
            }],
        });
        plane.api.create(&configuration).await?;
        Ok(Self { _server: server })
    }
}
