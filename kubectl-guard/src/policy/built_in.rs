//! The policy that is compiled into this program.

use std::cell::OnceCell;

use anyhow::{Result, anyhow, bail};
use disruption_guard::inspect::Judgement;
use disruption_guard::{Clock, Millis};
use serde_json::Value;

use super::clock::SkippingClock;
use super::{Event, Host, Payload, Policy, serve};
use crate::AdmissionRequest;
use crate::cluster::lookup::{LookupError, Lookups};

pub struct BuiltIn;

impl Policy for BuiltIn {
    fn call(&self, function: &str, payload: &[u8], host: Host) -> Result<Vec<u8>> {
        Ok(match function {
            "validate" => serde_json::to_vec(&disruption_guard::validate(payload, &Adapter::for_kubewarden(&host)))?,
            "validate_settings" => serde_json::to_vec(&disruption_guard::validate_settings(payload, &|_| ()))?,
            _ => bail!("the built-in policy has no such function"),
        })
    }
}

/// Lends `look` a host for the policy's own functions. A fatal lookup is an `Err`, whatever `look` made of it.
pub fn inspect<T>(lookups: &dyn Lookups, look: impl FnOnce(&dyn disruption_guard::Host) -> T) -> Result<T> {
    let fatal = OnceCell::new();
    let seen = look(&Adapter::new(&|capability, payload| {
        let reply = match (fatal.get(), serve(lookups, capability, payload)) {
            (Some(why), _) => Err(LookupError::Fatal(String::clone(why))),
            (_, Ok(Event::Call(call))) => call.reply,
            (_, Ok(Event::Log(_))) => Ok(Vec::new()),
            (_, Err(error)) => Err(LookupError::Fatal(error.to_string())),
        };
        if let Err(LookupError::Fatal(why)) = &reply {
            fatal.get_or_init(|| why.clone());
        }
        reply.map_err(|error| error.to_string())
    }));
    fatal.into_inner().map_or(Ok(seen), |why| Err(anyhow!(why)))
}

pub fn judge(request: &AdmissionRequest, settings: &Value, lookups: &dyn Lookups) -> Result<Judgement> {
    let payload = serde_json::to_vec(&Payload { request, settings })?;
    inspect(lookups, |host| disruption_guard::inspect::judge(&payload, host))
}

type HostCall<'h> = &'h dyn Fn([&str; 3], &[u8]) -> Result<Vec<u8>, String>;

struct Adapter<'h> {
    host: HostCall<'h>,
    clock: SkippingClock,
    keeps_watches: bool,
}

impl<'h> Adapter<'h> {
    fn new(host: HostCall<'h>) -> Self {
        Self { host, clock: SkippingClock::start(), keeps_watches: false }
    }

    /// The policy then makes the same lookups as the module, so kwctl can replay them.
    fn for_kubewarden(host: HostCall<'h>) -> Self {
        Self { keeps_watches: true, ..Self::new(host) }
    }
}

impl disruption_guard::Lookups for Adapter<'_> {
    fn look_up(&self, lookup: &disruption_guard::Lookup) -> Result<Vec<u8>, String> {
        let (operation, payload) = lookup.encode();
        (self.host)(["kubewarden", "kubernetes", operation], &payload.map_err(|error| error.to_string())?)
    }

    fn keeps_watches(&self) -> bool {
        self.keeps_watches
    }
}

impl Clock for Adapter<'_> {
    fn now(&self) -> Millis {
        self.clock.now()
    }

    fn sleep_until(&self, instant: Millis) {
        self.clock.sleep_until(instant);
    }
}

impl disruption_guard::Host for Adapter<'_> {
    /// A log line only repeats the answer.
    fn log(&self, _: &disruption_guard::Event) {}
}
