//! End-to-end tests.

pub mod control_plane;
pub mod examples;
pub mod realistic;
pub mod simulator;

use std::io::{Write, stderr};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// None, unless it is a list.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// One of the workspace's own. Tests, benchmarks and Cargo's examples run from somewhere below them.
pub fn built_program(name: &str) -> Result<PathBuf> {
    let path = std::env::current_exe()?.ancestors().map(|folder| folder.join(name)).find(|path| path.is_file());
    path.with_context(|| format!("{name} is not built: run `make test`"))
}

/// For a test that can't run here, and so proves nothing. With `FAIL_ON_SKIP` set, it fails the test.
pub fn skipped(reason: &str) {
    assert!(std::env::var_os("FAIL_ON_SKIP").is_none(), "FAIL_ON_SKIP is set, and this test can't run: {reason}");
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    // Not `eprintln!`, which the test runner would swallow.
    writeln!(stderr(), "SKIPPED {test}: {reason}").ok();
}
