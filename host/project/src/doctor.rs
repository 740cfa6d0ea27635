//! Looks for the tools that the stock boards and `--native` need.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::Command;

use puce_base::{Error, Result, output, tools};
use puce_boards::Board;

/// Writes what is there and what is missing, and fails if a tool is missing. `probes` lists the
/// debug probes, of which there need be none.
pub fn examine(probes: impl FnOnce() -> Result<String>) -> Result {
    let mut machines = BTreeMap::<_, (Vec<_>, _)>::new();
    let mut targets = BTreeMap::<_, Vec<_>>::new();
    for board in Board::stock() {
        targets.entry(board.target).or_default().push(board.name);
        if let Some(machine) = &board.machine {
            machines.entry(machine.program).or_insert((vec![], machine)).0.push(board.name);
        }
    }

    let mut healthy = show("building firmware", version("cargo", tools::INSTALL_RUST))?;
    for (target, boards) in targets {
        let found = tools::require_target(target).map(|()| format!("Rust target {target}"));
        healthy &= show(&boards.join(", "), found)?;
    }
    for (program, (boards, machine)) in machines {
        healthy &=
            show(&format!("--qemu {}", boards.join(", ")), version(program, &machine.remedy()))?;
    }
    let remedy = "run `sudo apt-get install gcc`, or your system's equivalent";
    healthy &= show("--native", version("cc", remedy))?;
    show("flashing", probes())?;
    if healthy { Ok(()) } else { Err(Error::Reported) }
}

/// Writes what was found or what to do, and tells whether it was found.
fn show(purpose: &str, finding: Result<String>) -> io::Result<bool> {
    let mut out = output();
    match &finding {
        Ok(found) => writeln!(out, "ok       {found} (for {purpose})")?,
        Err(error) => writeln!(out, "missing  {error} (for {purpose})")?,
    }
    if let Err(Error::Refused { remedy: Some(remedy), .. }) = &finding {
        writeln!(out, "         {remedy}")?;
    }
    Ok(finding.is_ok())
}

fn version(program: &str, remedy: &str) -> Result<String> {
    let text = tools::run(Command::new(program).arg("--version"), remedy)?;
    Ok(text.lines().next().unwrap_or(program).to_owned())
}
