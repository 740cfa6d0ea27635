//! The command line. Each subcommand is one file, with its `Args` and their `run`.

mod boards;
mod build;
mod check;
mod completions;
mod doctor;
mod flash;
mod fmt;
mod inspect;
mod interface;
mod keygen;
mod lsp;
mod new;
mod repl;
mod run;
mod test;

use std::error::Error as _;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use puce_base::{Error, Result};

/// Statically typed scripts for microcontrollers.
#[derive(Parser)]
#[command(
    name = "puce",
    version,
    after_help = "Examples:
  puce new heater --board microbit
  puce run blink.puce --for 3s
  puce run blink.puce --for 3s --qemu microbit
  puce flash blink.puce --board microbit"
)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(new::Args),
    Run(run::Args),
    Build(build::Args),
    Check(check::Args),
    Test(test::Args),
    Repl(repl::Args),
    Inspect(inspect::Args),
    Fmt(fmt::Args),
    Lsp(lsp::Args),
    Flash(flash::Args),
    Doctor(doctor::Args),
    Monitor(flash::MonitorArgs),
    Keygen(keygen::Args),
    Boards(boards::Args),
    Interface(interface::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> Result {
        match self {
            Self::New(args) => args.run(),
            Self::Run(args) => args.run(),
            Self::Build(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Test(args) => args.run(),
            Self::Repl(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Fmt(args) => args.run(),
            Self::Lsp(args) => args.run(),
            Self::Flash(args) => args.run(),
            Self::Monitor(args) => args.run(),
            Self::Keygen(args) => args.run(),
            Self::Boards(args) => args.run(),
            Self::Interface(args) => args.run(),
            Self::Doctor(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

/// Runs the command that this process was given.
pub fn main() -> ExitCode {
    let fail = |error: &Error| {
        error.show();
        ExitCode::from(error.exit_status())
    };
    match CommandLine::try_parse() {
        Ok(line) => line.command.run().map_or_else(|error| fail(&error), |()| ExitCode::SUCCESS),
        Err(wrong) => match wrong.source().and_then(|cause| cause.downcast_ref()) {
            // A mistake in a board's description is no mistake in the command line.
            Some(error @ Error::Refused { .. }) => fail(error),
            _ => wrong.exit(),
        },
    }
}
