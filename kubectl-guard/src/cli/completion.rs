//! Completion, for the program alone and as a plugin.

use std::env;
use std::path::Path;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Answer, Arguments, Exit};

/// kubectl completes a plugin by running a program of this name, with the words so far.
const COMPLETER: &str = "kubectl_complete-guard";

pub(super) fn script(shell: Shell) -> Result<Answer> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "kubectl-guard", &mut script);
    Ok(Answer { text: String::from_utf8(script)?, exit: Exit::Yes })
}

/// `None` unless this program was started under the completer's name.
pub(super) fn for_kubectl() -> Option<Result<Answer>> {
    let words = Vec::from_iter(env::args_os());
    let last = words
        .len()
        .checked_sub(1)
        .filter(|_| Path::new(&words[0]).file_stem().is_some_and(|name| name == COMPLETER))?;
    let candidates =
        clap_complete::engine::complete(&mut Arguments::command(), words, last, env::current_dir().ok().as_deref());
    let lines = candidates.unwrap_or_default().into_iter().map(|found| format!("{}\n", found.get_value().display()));
    // The last line tells the shell to add no file names of its own.
    Some(Ok(Answer { text: lines.chain([":4\n".to_owned()]).collect(), exit: Exit::Yes }))
}
