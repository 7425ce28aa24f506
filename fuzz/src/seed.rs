//! Writes the examples' requests, settings and replies as each target's first corpus.

use std::path::Path;
use std::{fs, io};

use disruption_guard_fuzz::CASES;

fn main() -> io::Result<()> {
    for (number, case) in (0..=u8::MAX).zip(CASES.iter()) {
        write("request", [number, 0], &case.request)?;
        write("settings", [number, 0], &case.settings)?;
        for (index, exchange) in (0..=u8::MAX).zip(&case.exchanges) {
            write("reply", [number, index], exchange.response.payload.as_deref().unwrap_or_default().as_bytes())?;
        }
    }
    Ok(())
}

fn write(target: &str, choice: [u8; 2], content: &[u8]) -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(format!("example-{}-{}", choice[0], choice[1])), [&choice, content].concat())
}
