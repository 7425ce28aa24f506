//! The command line: arguments in, text and an exit status out.

mod can_i;
mod check;
mod completion;
mod doctor;
mod drain;
mod options;
mod output;
mod status;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use options::Options;

/// Shows the room in every budget, explains a stuck drain, and checks manifests, with the code of the
/// disruption-guard policy. It never changes a cluster.
///
/// Exits with 0 for yes, 1 for no, and 2 if it could not tell.
#[derive(Parser)]
#[command(name = "kubectl-guard", bin_name = "kubectl guard", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Cluster and settings")]
    options: Options,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show each budget's room and who is down, the node queues, and leftover overrides
    Status(status::Status),
    /// Ask whether an action would be allowed
    #[command(subcommand)]
    CanI(can_i::CanI),
    /// Judge manifests together, as the state that they will leave
    Check(check::Check),
    /// Check that the policy can keep its guarantee in this cluster
    Doctor(doctor::Doctor),
    /// Print the script that completes `kubectl-guard` in a shell
    Completion { shell: clap_complete::Shell },
}

#[derive(Clone, Copy)]
enum Exit {
    Yes = 0,
    No = 1,
    CannotTell = 2,
}

/// What a command prints, and how it ends.
struct Answer {
    text: String,
    exit: Exit,
}

pub fn main() -> ExitCode {
    let printed = completion::for_kubectl().unwrap_or_else(|| run(Arguments::parse())).and_then(|answer| {
        match output::print(&answer.text) {
            // The reader, such as `head`, has seen enough.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(answer.exit),
        }
    });
    ExitCode::from(printed.unwrap_or_else(|error| {
        output::note(&format!("error: {error:#}"));
        Exit::CannotTell
    }) as u8)
}

fn run(Arguments { command, options }: Arguments) -> Result<Answer> {
    match command {
        Command::Status(status) => status.run(&options),
        Command::CanI(can_i) => can_i.run(&options),
        Command::Check(check) => check.run(&options),
        Command::Doctor(doctor) => doctor.run(&options),
        Command::Completion { shell } => completion::script(shell),
    }
}
