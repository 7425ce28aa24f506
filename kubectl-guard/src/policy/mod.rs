//! Asking the policy as Kubewarden does, whatever runs it.

mod built_in;
mod clock;
mod installation;
mod interpreted;
mod values;

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cluster::lookup::{ListQuery, Lookup, LookupError, Lookups, Reply};
pub use built_in::{BuiltIn, inspect, judge};
pub use installation::{Installation, Installed, Requests};
pub use interpreted::Interpreted;

/// Takes a capability, as binding, namespace and operation, and its payload.
pub type Host = Box<dyn Fn([&str; 3], &[u8]) -> Result<Vec<u8>, String> + Send + Sync>;

/// Everything that one `validate` call did.
#[derive(Clone, Debug)]
pub struct Evaluation {
    pub response: Response,
    pub logs: Vec<LogLine>,
    pub host_calls: Vec<HostCall>,
    /// From instantiation to the answer, with the time that the module slept.
    pub elapsed: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Response {
    pub accepted: bool,
    pub code: Option<u16>,
    pub message: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub warnings: Vec<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub audit_annotations: BTreeMap<String, String>,
    pub mutated_object: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogLine {
    pub level: String,
    pub message: String,
    #[serde(flatten)]
    pub fields: BTreeMap<String, Value>,
}

#[derive(Clone, Debug)]
pub struct HostCall {
    pub lookup: Lookup,
    pub reply: Reply,
    pub request_bytes: usize,
}

impl HostCall {
    pub fn reply_bytes(&self) -> usize {
        self.reply.as_ref().map_or_else(|error| error.to_string().len(), Vec::len)
    }
}

#[derive(Serialize)]
struct Payload<R, S> {
    request: R,
    settings: S,
}

/// Its calls block: from async code, make them in `spawn_blocking`.
pub trait Policy {
    /// Calls one of the policy's waPC functions, in a fresh instance.
    fn call(&self, function: &str, payload: &[u8], host: Host) -> Result<Vec<u8>>;

    /// Judges a request. A trap, a guest error or a fatal lookup is an `Err`, never a verdict.
    fn validate(
        &self,
        request: &impl Serialize,
        settings: &impl Serialize,
        lookups: Arc<dyn Lookups>,
    ) -> Result<Evaluation> {
        self.validate_bytes(&serde_json::to_vec(&Payload { request, settings })?, lookups)
    }

    /// Like [`Self::validate`], for a payload that is already encoded, well or badly.
    fn validate_bytes(&self, payload: &[u8], lookups: Arc<dyn Lookups>) -> Result<Evaluation> {
        let (recorder, events) = mpsc::channel();
        let started = Instant::now();
        let response = ask(self, "validate", payload, host(lookups, recorder));
        let elapsed = started.elapsed();

        let (mut logs, mut host_calls) = (Vec::new(), Vec::new());
        for event in events.try_iter() {
            match event? {
                Event::Log(line) => logs.push(line),
                Event::Call(call) => match call.reply {
                    Err(LookupError::Fatal(why)) => bail!(why),
                    _ => host_calls.push(*call),
                },
            }
        }
        Ok(Evaluation { response: response?, logs, host_calls, elapsed })
    }

    fn validate_settings(&self, settings: &impl Serialize) -> Result<SettingsValidationResponse> {
        ask(self, "validate_settings", &serde_json::to_vec(settings)?, host_without_cluster())
    }

    /// Turns the module's objection to its settings into an error.
    fn require_valid(&self, settings: &impl Serialize) -> Result<()> {
        match self.validate_settings(settings)? {
            SettingsValidationResponse { valid: true, .. } => Ok(()),
            invalid => bail!("invalid settings: {}", invalid.message.unwrap_or_default()),
        }
    }
}

fn ask<T: DeserializeOwned>(policy: &(impl Policy + ?Sized), function: &str, payload: &[u8], host: Host) -> Result<T> {
    let answer = policy.call(function, payload, host).with_context(|| format!("the module failed in {function}"))?;
    serde_json::from_slice(&answer).with_context(|| format!("the module's answer to {function} is malformed"))
}

enum Event {
    Log(LogLine),
    Call(Box<HostCall>),
}

fn host(lookups: Arc<dyn Lookups>, recorder: mpsc::Sender<Result<Event>>) -> Host {
    Box::new(move |capability, payload| {
        let event =
            serve(&*lookups, capability, payload).with_context(|| format!("bad host call {}", capability.join("/")));
        let reply = match &event {
            Ok(Event::Log(_)) => Ok(Vec::new()),
            Ok(Event::Call(call)) => call.reply.clone().map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        // Only `validate` keeps the other end.
        recorder.send(event).ok();
        reply
    })
}

fn host_without_cluster() -> Host {
    let refuse = |_: &Lookup| Err(LookupError::Failed("no cluster is attached".to_owned()));
    host(Arc::new(refuse), mpsc::channel().0)
}

fn serve(lookups: &dyn Lookups, capability: [&str; 3], payload: &[u8]) -> Result<Event> {
    let lookup = match capability {
        ["kubewarden", "tracing", "log"] => {
            return Ok(Event::Log(serde_json::from_slice(payload)?));
        }
        ["kubewarden", "kubernetes", "list_resources_by_namespace"] => {
            let query: ListQuery = serde_json::from_slice(payload)?;
            anyhow::ensure!(query.namespace.is_some(), "missing field `namespace`");
            Lookup::List(query)
        }
        ["kubewarden", "kubernetes", "list_resources_all"] => {
            Lookup::List(ListQuery { namespace: None, ..serde_json::from_slice(payload)? })
        }
        ["kubewarden", "kubernetes", "get_resource"] => Lookup::Get(serde_json::from_slice(payload)?),
        ["kubewarden", "kubernetes", "can_i"] => Lookup::CanI(serde_json::from_slice(payload)?),
        _ => bail!("this host does not offer the capability"),
    };
    let reply = lookups.answer(&lookup);
    Ok(Event::Call(Box::new(HostCall { lookup, reply, request_bytes: payload.len() })))
}

fn null_as_empty<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
