//! Writes the kwctl files of every example's cases under the folder that it is given.

use std::path::absolute;

use anyhow::{Context, Result};
use disruption_guard_e2e::examples::Example;

fn main() -> Result<()> {
    let root = absolute(std::env::args_os().nth(1).context("give a folder")?)?;
    for example in Example::all()? {
        let folder = root.join(example.folder.file_name().context("an example has no name")?);
        example.cases.iter().try_for_each(|case| example.run(case, &folder.join(&case.name)).map(drop))?;
    }
    Ok(())
}
