//! The request, settings and replay files with which `kwctl run` repeats an evaluation.

use anyhow::Result;
use kubewarden_policy_sdk::host_capabilities::kubernetes::SubjectAccessReview;
use serde::Serialize;
use serde_json::Value;

use crate::cluster::lookup::{GetQuery, ListQuery, Lookup, LookupError};
use crate::policy::HostCall;
use crate::request::AdmissionRequest;

pub const REQUEST_FILE: &str = "request.json";
pub const SETTINGS_FILE: &str = "settings.json";
pub const REPLAY_FILE: &str = "replay.yaml";

/// The name and the text of each file.
pub fn files(
    request: &AdmissionRequest,
    settings: &Value,
    host_calls: &[HostCall],
) -> Result<[(&'static str, String); 3]> {
    Ok([
        (REQUEST_FILE, serde_json::to_string_pretty(request)? + "\n"),
        (SETTINGS_FILE, serde_json::to_string_pretty(settings)? + "\n"),
        (REPLAY_FILE, replay(host_calls)?),
    ])
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct Exchange {
    /// YAML within YAML: a tagged [`Call`].
    request: String,
    response: Outcome,
}

#[derive(Serialize)]
enum Call<'a> {
    #[serde(rename = "KubernetesListResourceNamespace")]
    ListInNamespace(&'a ListQuery),
    #[serde(rename = "KubernetesListResourceAll")]
    ListAll(&'a ListQuery),
    #[serde(rename = "KubernetesGetResource")]
    Get(&'a GetQuery),
    #[serde(rename = "KubernetesCanI")]
    CanI { request: &'a SubjectAccessReview, disable_cache: bool },
}

#[derive(Serialize)]
#[serde(tag = "type")]
enum Outcome {
    Success { payload: String },
    Error { message: String },
}

fn replay(host_calls: &[HostCall]) -> Result<String> {
    let mut exchanges = Vec::new();
    for HostCall { lookup, reply, .. } in host_calls {
        let response = match reply.clone() {
            Ok(json) => Outcome::Success { payload: String::from_utf8(json)? },
            Err(LookupError::Failed(message) | LookupError::Fatal(message)) => Outcome::Error { message },
            // kwctl refuses these itself, before it turns to the file.
            Err(LookupError::NotGranted(_)) => continue,
        };
        let call = match lookup {
            Lookup::List(query) if query.namespace.is_some() => Call::ListInNamespace(query),
            Lookup::List(query) => Call::ListAll(query),
            Lookup::Get(query) => Call::Get(query),
            Lookup::CanI(query) => {
                Call::CanI { request: &query.subject_access_review, disable_cache: query.disable_cache }
            }
        };
        exchanges.push(Exchange { request: serde_yaml::to_string(&call)?, response });
    }
    Ok(serde_yaml::to_string(&exchanges)?)
}
