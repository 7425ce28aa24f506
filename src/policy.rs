//! The two questions that Kubewarden asks.

use kubewarden_policy_sdk::response::ValidationResponse;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use serde_json::Value;

use crate::admission::Envelope;
use crate::host::{Event, Host};
use crate::json::utf8;
use crate::model::time::Millis;
use crate::model::verdict::Findings;
use crate::report::{self, Verdict};
use crate::settings::Settings;
use crate::{mutation, rules};

pub fn validate(payload: &[u8], host: &dyn Host) -> ValidationResponse {
    let arrived = host.now();
    evaluate_request(payload, host, arrived, |verdict, mutated_object| {
        if let Some(event) = verdict.event(|| host.now() - arrived) {
            host.log(&event);
        }
        ValidationResponse { mutated_object, ..verdict.into() }
    })
}

/// `read` gets the verdict, and the changed object if the mutating phase has changed it.
pub(crate) fn evaluate_request<T>(
    payload: &[u8],
    host: &dyn Host,
    arrived: Millis,
    read: impl FnOnce(Verdict, Option<Value>) -> T,
) -> T {
    let envelope = Envelope::parse(payload);
    let result = match &envelope {
        Ok(envelope) if Settings::is_mutating(&envelope.settings) => {
            mutation::mutate_object(payload, envelope, arrived).map(|object| (Findings::default(), object))
        }
        Ok(envelope) => rules::judge(envelope, host, arrived).map(|findings| (findings, None)),
        Err(error) => Err(error.clone()),
    };
    let (findings, mutated_object) =
        result.unwrap_or_else(|error| (rules::reject(error, &Envelope::settings_alone(payload)), None));
    let request = envelope.as_ref().ok().map(|envelope| &envelope.request);
    read(Verdict::of(&findings, request), mutated_object)
}

/// What loads and guards nothing goes to `log`.
pub fn validate_settings(payload: &[u8], log: &dyn Fn(&Event)) -> SettingsValidationResponse {
    let idle = utf8("settings", payload).and_then(|text| Settings::validate(text, &|_| false));
    idle.iter().flat_map(|(_, parts)| parts).for_each(|part| log(&report::guards_nothing(part)));
    SettingsValidationResponse { valid: idle.is_ok(), message: idle.err().map(|error| error.to_string()) }
}
