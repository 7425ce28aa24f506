//! The admission endpoint of policy-server: `POST /validate/<id>`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::{self, DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::{Json, Router, routing};
use k8s_openapi::ByteString;
use kubectl_guard::{Granted, Kind, Lookups, Policy as _, Response, files};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::Module;

/// Room for an old and a new object of the largest size that the API server takes.
const MAX_REVIEW_BYTES: usize = 8 << 20;

/// An entry of `policies.yml`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    module: String,
    settings: Option<Value>,
    context_aware_resources: Option<Vec<Kind>>,
    allowed_to_mutate: Option<bool>,
}

struct Policy {
    module: Module,
    settings: Value,
    lookups: Arc<dyn Lookups>,
    allowed_to_mutate: bool,
}

struct Server {
    policies: BTreeMap<String, Arc<Policy>>,
    workers: Arc<Semaphore>,
}

#[derive(Deserialize)]
struct Review {
    request: serde_json::Map<String, Value>,
}

/// Loads the policies and checks their settings. This blocks.
pub fn router(policies_file: &Path, cluster: Arc<dyn Lookups>, workers: u16) -> Result<Router> {
    let entries: BTreeMap<String, Entry> = serde_path_to_error::deserialize(files::read_mapping(policies_file)?)
        .with_context(|| policies_file.display().to_string())?;
    let mut policies = BTreeMap::new();
    for (id, entry) in entries {
        let policy = Policy::load(entry, cluster.clone()).with_context(|| format!("policy {id}"))?;
        policies.insert(id, Arc::new(policy));
    }
    let workers = Arc::new(Semaphore::new(workers.into()));
    Ok(Router::new()
        .route("/validate/{id}", routing::post(validate))
        .layer(DefaultBodyLimit::max(MAX_REVIEW_BYTES))
        .with_state(Arc::new(Server { policies, workers })))
}

impl Policy {
    fn load(entry: Entry, cluster: Arc<dyn Lookups>) -> Result<Self> {
        let path = entry.module.strip_prefix("file://").context("module must start with file://")?;
        let module = Module::load(path)?;
        let settings = entry.settings.unwrap_or_else(|| json!({}));
        module.require_valid(&settings)?;
        let grants = entry.context_aware_resources.unwrap_or_default();
        let allowed_to_mutate = entry.allowed_to_mutate.unwrap_or_default();
        Ok(Self { module, settings, lookups: Arc::new(Granted::new(grants, cluster)), allowed_to_mutate })
    }

    /// As in policy-server, a module that fails refuses the request with code 500.
    fn judge(&self, review: &Review) -> Response {
        match self.module.validate(&review.request, &self.settings, self.lookups.clone()) {
            Ok(evaluation) if evaluation.response.mutated_object.is_some() && !self.allowed_to_mutate => {
                Response { message: Some("the policy is not allowed to mutate".to_owned()), ..Response::default() }
            }
            Ok(evaluation) => {
                for line in &evaluation.logs {
                    eprintln!("{} policy_log: {} data={}", line.level, line.message, json!(line.fields));
                }
                evaluation.response
            }
            Err(error) => {
                eprintln!("evaluation failed: {error:#}");
                Response { code: Some(500), message: Some(format!("{error:#}")), ..Response::default() }
            }
        }
    }
}

async fn validate(
    State(server): State<Arc<Server>>,
    extract::Path(id): extract::Path<String>,
    Json(review): Json<Review>,
) -> Result<Json<Value>, StatusCode> {
    let policy = server.policies.get(&id).ok_or(StatusCode::NOT_FOUND)?.clone();
    let uid = review.request.get("uid").cloned();
    let worker = server.workers.clone().acquire_owned().await;
    let judged = tokio::task::spawn_blocking(move || {
        let _held_until_the_answer = worker;
        (policy.judge(&review), review)
    });
    let (response, review) = judged.await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    let patch = review.request.get("object").zip(response.mutated_object.as_ref());
    let patch = patch.map(|(old, new)| ByteString(json!(json_patch::diff(old, new)).to_string().into()));
    let status = (!response.accepted).then(|| json!({"code": response.code, "message": response.message}));
    Ok(Json(json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "response": {
            "uid": uid,
            "allowed": response.accepted,
            "status": status,
            "patchType": patch.as_ref().map(|_| "JSONPatch"),
            "patch": patch,
            "warnings": response.warnings,
            "auditAnnotations": response.audit_annotations,
        },
    })))
}
