//! A built module, run by an interpreter: the waPC protocol, and the two WASI calls that it makes.

use std::path::Path;

use anyhow::{Context, Result, bail};
use disruption_guard::Clock;
use wasmi::{Caller, Engine, Error, Extern, Linker, Memory, Module, Store};

use super::clock::SkippingClock;
use super::{Host, Policy};

const WASI: &str = "wasi_snapshot_preview1";
const NANOS_PER_MILLI: u64 = 1_000_000;
/// Where a WASI subscription to a clock keeps its timeout.
const TIMEOUT_OFFSET: u32 = 24;

pub struct Interpreted(Module);

/// One call, as it stands.
struct Call {
    function: String,
    payload: Vec<u8>,
    answer: Vec<u8>,
    host: Host,
    host_reply: Result<Vec<u8>, String>,
    clock: SkippingClock,
}

type Guest<'g> = Caller<'g, Call>;

impl Interpreted {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read the module {}", path.display()))?;
        let module = Module::new(&Engine::default(), bytes);
        module.map(Self).with_context(|| format!("{} is not a policy module", path.display()))
    }
}

impl Policy for Interpreted {
    fn call(&self, function: &str, payload: &[u8], host: Host) -> Result<Vec<u8>> {
        let (engine, lengths) = (self.0.engine(), (u32::try_from(function.len())?, u32::try_from(payload.len())?));
        let call = Call {
            function: function.to_owned(),
            payload: payload.to_vec(),
            answer: Vec::new(),
            host,
            host_reply: Ok(Vec::new()),
            clock: SkippingClock::start(),
        };
        let mut store = Store::new(engine, call);
        let instance = imports(engine)?.instantiate_and_start(&mut store, &self.0)?;
        instance.get_typed_func::<(), ()>(&store, "wapc_init")?.call(&mut store, ())?;
        let succeeded = instance.get_typed_func::<_, u32>(&store, "__guest_call")?.call(&mut store, lengths)? == 1;
        let answer = store.into_data().answer;
        if !succeeded {
            bail!("{}", String::from_utf8_lossy(&answer));
        }
        Ok(answer)
    }
}

fn imports(engine: &Engine) -> Result<Linker<Call>> {
    let mut linker = Linker::new(engine);
    linker.func_wrap("wapc", "__guest_request", |mut guest: Guest, function: u32, payload: u32| {
        write(&mut guest, function, |call| call.function.clone().into())?;
        write(&mut guest, payload, |call| call.payload.clone())
    })?;
    for name in ["__guest_response", "__guest_error"] {
        linker.func_wrap("wapc", name, |mut guest: Guest, at: u32, length: u32| {
            read(&guest, at, length).map(|answer| guest.data_mut().answer = answer)
        })?;
    }
    linker.func_wrap("wapc", "__host_call", host_call)?;
    let response = |call: &Call| call.host_reply.clone().unwrap_or_default();
    let error = |call: &Call| call.host_reply.as_ref().err().cloned().unwrap_or_default().into_bytes();
    for (name, part) in [("__host_response", response as fn(&Call) -> Vec<u8>), ("__host_error", error)] {
        linker.func_wrap("wapc", name, move |mut guest: Guest, at: u32| write(&mut guest, at, part))?;
        linker.func_wrap("wapc", &format!("{name}_len"), move |guest: Guest| part(guest.data()).len() as u32)?;
    }
    linker.func_wrap("wapc", "__console_log", |_: u32, _: u32| ())?;
    linker.func_wrap(WASI, "clock_time_get", |mut guest: Guest, _clock: u32, _precision: u64, at: u32| {
        let nanos = |call: &Call| call.clock.now().unsigned_abs().saturating_mul(NANOS_PER_MILLI).to_le_bytes().into();
        write(&mut guest, at, nanos).map(|()| 0_u32)
    })?;
    linker.func_wrap(WASI, "poll_oneoff", |guest: Guest, subscription: u32, _: u32, _: u32, _: u32| {
        let timeout = read(&guest, subscription.saturating_add(TIMEOUT_OFFSET), 8)?;
        let nanos = u64::from_le_bytes(timeout.try_into().unwrap_or_default());
        let clock = &guest.data().clock;
        clock.sleep_until(clock.now().saturating_add_unsigned(nanos.div_ceil(NANOS_PER_MILLI)));
        Ok(0_u32)
    })?;
    Ok(linker)
}

#[expect(clippy::too_many_arguments, reason = "waPC passes each of four strings as an address and a length")]
fn host_call(
    mut guest: Guest,
    binding: u32,
    binding_length: u32,
    namespace: u32,
    namespace_length: u32,
    operation: u32,
    operation_length: u32,
    payload: u32,
    payload_length: u32,
) -> Result<u32, Error> {
    let text = |at, length| read(&guest, at, length).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let capability =
        [text(binding, binding_length)?, text(namespace, namespace_length)?, text(operation, operation_length)?];
    let reply = (guest.data().host)(capability.each_ref().map(String::as_str), &read(&guest, payload, payload_length)?);
    let succeeded = reply.is_ok();
    guest.data_mut().host_reply = reply;
    Ok(succeeded.into())
}

fn memory(guest: &Guest) -> Result<Memory, Error> {
    guest.get_export("memory").and_then(Extern::into_memory).ok_or_else(|| Error::new("the module exports no memory"))
}

fn read(guest: &Guest, at: u32, length: u32) -> Result<Vec<u8>, Error> {
    let bytes = memory(guest)?.data(guest).get(at as usize..).and_then(|rest| rest.get(..length as usize));
    bytes.map(<[u8]>::to_vec).ok_or_else(|| Error::new("the module points outside its memory"))
}

fn write(guest: &mut Guest, at: u32, bytes: impl Fn(&Call) -> Vec<u8>) -> Result<(), Error> {
    let bytes = bytes(guest.data());
    Ok(memory(guest)?.write(guest, at as usize, &bytes)?)
}
