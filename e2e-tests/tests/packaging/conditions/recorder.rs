//! Webhooks that admit everything, and note which of them the API server called for each case.

use std::collections::{BTreeMap, BTreeSet};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use axum::extract::{Path, State};
use axum::routing::post;
use axum::{Json, Router};
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use k8s_openapi::ByteString;
use serde_json::{Value, json};

/// One request to the API server, as its webhooks saw it.
#[derive(Default)]
pub struct Sighting {
    pub request: Value,
    /// Each is a configuration and a policy, such as `default.pods`.
    pub seen_by: BTreeSet<String>,
}

type Sightings = Arc<Mutex<BTreeMap<String, Sighting>>>;

pub struct Recorder {
    url: String,
    certificate: String,
    sightings: Sightings,
}

impl Recorder {
    /// Serves until the test's runtime ends.
    pub async fn start() -> Result<Self> {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
        let (certificate, key) = (identity.cert.pem(), identity.signing_key.serialize_pem());
        let tls = RustlsConfig::from_pem(certificate.clone().into(), key.into()).await?;
        let listener = TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;
        let url = format!("https://{}", listener.local_addr()?);

        let sightings = Sightings::default();
        let app = Router::new().route("/{observer}", post(record));
        let server =
            axum_server::from_tcp(listener)?.acceptor(RustlsAcceptor::new(tls).acceptor(NoDelayAcceptor::new()));
        tokio::spawn(server.serve(app.with_state(sightings.clone()).into_make_service()));
        Ok(Self { url, certificate, sightings })
    }

    /// A webhook with a policy's rules and conditions. A CEL error fails the request.
    pub fn webhook(&self, observer: &str, policy: &Value) -> Value {
        let name = policy["metadata"]["name"].as_str().unwrap();
        json!({
            "name": format!("{name}.{observer}.example.org"),
            "clientConfig": {
                "url": format!("{}/{observer}.{}", self.url, name.trim_start_matches("disruption-guard-")),
                "caBundle": ByteString(self.certificate.clone().into()),
            },
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "failurePolicy": "Fail",
            "timeoutSeconds": 30,
            "rules": policy["spec"]["rules"],
            "matchConditions": policy["spec"]["matchConditions"],
        })
    }

    /// Cases are told apart by the UID that they give their user.
    pub fn take(&self, user_uid: &str) -> Option<Sighting> {
        self.sightings.lock().unwrap().remove(user_uid)
    }
}

async fn record(
    State(sightings): State<Sightings>,
    Path(observer): Path<String>,
    Json(mut review): Json<Value>,
) -> Json<Value> {
    let request = review["request"].take();
    review["response"] = json!({"uid": request["uid"], "allowed": true});
    let user_uid = request["userInfo"]["uid"].as_str().unwrap_or_default();
    let mut sightings = sightings.lock().unwrap();
    let sighting = sightings.entry(user_uid.to_owned()).or_default();
    sighting.request = request;
    sighting.seen_by.insert(observer);
    Json(review)
}
