//! Runs a compiled script on the simulator.

use std::io::Write;

use puce_vm::{Firmware, Vm};

use super::{Ending, Engine, Options, Simulator, Wiring};
use crate::run::{Outcome, Request};
use crate::script::Script;
use crate::Result;

/// The bytes of RAM that a script gets beyond its needs when no board sets a limit.
const SPARE_RAM: usize = 1 << 20;

/// Runs a script as asked, with `engine` in place of the interpreter if there is one.
pub fn run<'a>(
    script: &Script,
    request: &Request,
    options: &Options,
    engine: Option<Engine<'a>>,
    out: &mut dyn Write,
) -> Result<Outcome> {
    let bytes = script.target.ram.map_or(script.ram()? + SPARE_RAM, |bytes| bytes as usize);
    let mut ram = vec![0; bytes / 4];
    let vm = Vm::load(&script.image, &mut ram, Simulator::FUNCTIONS);
    let mut vm = vm.map_err(|error| script.load_error(error))?;
    let mut session = options.session(script.target.board.map_or(&Wiring::ALL, |b| &b.wiring));
    session.engine = engine;
    let ending = session.play(&mut vm, None, request, out)?;
    out.flush()?;
    options.finish(&session, "")?;
    Ok(match ending {
        Ending::Script(outcome) => outcome,
        _ => Outcome::TimeUp,
    })
}
