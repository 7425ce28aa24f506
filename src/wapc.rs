//! Kubewarden's side of the [`Host`] traits, and the module's entry points.

use kubewarden_policy_sdk::logging::KubewardenDrain;
use kubewarden_policy_sdk::protocol_version_guest;
use slog::{Drain, Logger, o};
use wapc_guest::{CallResult, host_call, register_function};

use crate::{Clock, Event, Host, Lookup, Lookups, Millis};

const NANOS_PER_MILLI: u64 = 1_000_000;

#[expect(unsafe_code, reason = "waPC finds the entry point by name")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", |payload| respond(&crate::validate(payload, &Kubewarden)));
    register_function("validate_settings", |payload| {
        respond(&crate::validate_settings(payload, &|event| Kubewarden.log(event)))
    });
    register_function("protocol_version", protocol_version_guest);
}

fn respond(response: &impl serde::Serialize) -> CallResult {
    Ok(serde_json::to_vec(response)?)
}

struct Kubewarden;

impl Lookups for Kubewarden {
    // The SDK's helpers would decode whole objects, which costs several times the decision.
    fn look_up(&self, lookup: &Lookup) -> Result<Vec<u8>, String> {
        let (operation, request) = lookup.encode();
        let request = request.map_err(|error| error.to_string())?;
        host_call("kubewarden", "kubernetes", operation, &request).map_err(|error| error.to_string())
    }
}

#[expect(unsafe_code, reason = "WASI's clock has no safe binding on wasm32-unknown-unknown")]
impl Clock for Kubewarden {
    fn now(&self) -> Millis {
        // SAFETY: takes no pointers. The real-time clock is always there.
        let nanos = unsafe { wasip1::clock_time_get(wasip1::CLOCKID_REALTIME, NANOS_PER_MILLI) }.unwrap_or_default();
        (nanos / NANOS_PER_MILLI).cast_signed()
    }

    fn sleep_until(&self, instant: Millis) {
        while let Ok(left @ 1..) = u64::try_from(instant - self.now()) {
            let clock = wasip1::SubscriptionClock {
                id: wasip1::CLOCKID_MONOTONIC,
                timeout: left.saturating_mul(NANOS_PER_MILLI),
                precision: 0,
                flags: 0,
            };
            let event =
                wasip1::SubscriptionU { tag: wasip1::EVENTTYPE_CLOCK.raw(), u: wasip1::SubscriptionUU { clock } };
            let mut fired = std::mem::MaybeUninit::uninit();
            // SAFETY: one subscription goes in, and there is room for its one event. If the call
            // fails, the loop still ends when the time comes.
            let _ =
                unsafe { wasip1::poll_oneoff(&wasip1::Subscription { userdata: 0, u: event }, fired.as_mut_ptr(), 1) };
        }
    }
}

impl Host for Kubewarden {
    fn log(&self, event: &Event) {
        // The SDK's own constructor panics when the host refuses a line.
        let logger = Logger::root(KubewardenDrain::default().ignore_res(), o!("policy" => "disruption-guard"));
        // A server at the level `warn` leaves out the spans in which Kubewarden repeats all the settings.
        slog::warn!(logger, "{}", event.outcome;
            "reason" => event.reason,
            "budget" => &event.budget,
            "waitedMs" => event.waited,
            "operation" => &event.operation,
            "kind" => &event.kind,
            "namespace" => &event.namespace,
            "name" => &event.name,
            "user" => &event.user,
            "detail" => &event.detail,
        );
    }
}
