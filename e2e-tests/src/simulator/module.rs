//! Runs the built module on the waPC host crates that Kubewarden uses.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use kubectl_guard::policy::Host;
use kubectl_guard::{Lookups, Policy};
use kubewarden_policy_sdk::metadata::ProtocolVersion;
use serde::Serialize;
use wapc::{HostCallback, WapcHost};
use wasmtime_provider::wasmtime::{self, Cache, CacheConfig, Config, Engine};
use wasmtime_provider::{ResourceLimits, WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};

const WASM_PAGE: usize = 64 * 1024;

#[derive(Clone)]
pub struct Module {
    compiled: wasmtime::Module,
    linked: WasmtimeEngineProviderPre,
}

impl Module {
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path)
            .with_context(|| format!("cannot read the module {} (`make` builds it)", path.display()))?;
        Self::compile(&bytes).with_context(|| format!("{} is not a policy module", path.display()))
    }

    fn compile(bytes: &[u8]) -> Result<Self> {
        let mut config = Config::new();
        // Without a writable cache folder, loading is only slower.
        config.cache(Cache::new(CacheConfig::new()).ok());
        let compiled = Engine::new(&config)
            .and_then(|engine| wasmtime::Module::from_binary(&engine, bytes))
            .map_err(|error| anyhow!("{error}"))?;
        Self::link(compiled, None)
    }

    fn link(compiled: wasmtime::Module, max_memory_size: Option<usize>) -> Result<Self> {
        let linked = WasmtimeEngineProviderBuilder::new()
            .engine(compiled.engine().clone())
            .module(compiled.clone())
            .enable_resource_limits(ResourceLimits { max_memory_size, ..Default::default() })
            .build_pre()?;
        Ok(Self { compiled, linked })
    }

    pub fn protocol_version(&self) -> Result<ProtocolVersion> {
        Ok(serde_json::from_slice(&self.call("protocol_version", b"", Box::new(|_, _| Ok(Vec::new())))?)?)
    }

    /// The least linear memory, in bytes, in which the module can judge this request.
    ///
    /// The provider hides its instance, so this bisects on a limit: expect 10 to 20 evaluations.
    pub fn peak_memory(
        &self,
        request: &impl Serialize,
        settings: &impl Serialize,
        lookups: Arc<dyn Lookups>,
    ) -> Result<usize> {
        self.validate(request, settings, lookups.clone())?;
        let fits = |pages: usize| -> Result<bool> {
            let limited = Self::link(self.compiled.clone(), Some(pages * WASM_PAGE))?;
            Ok(limited.validate(request, settings, lookups.clone()).is_ok())
        };
        let (mut too_few, mut enough) = (0, 32);
        while !fits(enough)? {
            anyhow::ensure!(enough < 1 << 16, "the request fails whatever the memory limit");
            (too_few, enough) = (enough, enough * 2);
        }
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if fits(middle)? { enough = middle } else { too_few = middle }
        }
        Ok(enough * WASM_PAGE)
    }
}

impl Policy for Module {
    fn call(&self, function: &str, payload: &[u8], host: Host) -> Result<Vec<u8>> {
        let callback: Box<HostCallback> = Box::new(move |_, binding, namespace, operation, payload| {
            Ok(host([binding, namespace, operation], payload)?)
        });
        Ok(WapcHost::new(Box::new(self.linked.rehydrate(None)?), Some(callback))?.call(function, payload)?)
    }
}
