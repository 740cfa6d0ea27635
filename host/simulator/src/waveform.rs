//! Writes a trace as a value change dump, for GTKWave or PulseView.

use std::io::{self, Write};

use itertools::Itertools;
use vcd::{IdCode, SimulationCommand, TimescaleUnit, VarType, Writer};

use crate::trace::Trace;
use crate::wires::{Level, changes, wires};

/// Writes what happened before the time `end`, and at that time if it is `inclusive`.
pub fn write(trace: &Trace, end: u64, inclusive: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut vcd = Writer::new(out);
    vcd.timescale(1, TimescaleUnit::US)?;
    vcd.add_module("puce")?;
    let mut variables: Vec<(IdCode, Option<Level>)> = Vec::new();
    let mut lanes = Vec::new();
    for (&signal, events) in &trace.lanes {
        let first = variables.len();
        for (name, idle) in wires(signal) {
            let code = match idle {
                Some(Level::Real(_)) => vcd.add_var(VarType::Real, 64, &name, None)?,
                _ => vcd.add_wire(1, &name)?,
            };
            variables.push((code, idle));
        }
        let changes = events.iter().flat_map(changes);
        lanes.push(changes.map(move |change| (change.at, first + change.wire, change.level)));
    }
    vcd.upscope()?;
    vcd.enddefinitions()?;

    vcd.timestamp(0)?;
    vcd.begin(SimulationCommand::Dumpvars)?;
    variables.iter().try_for_each(|&(code, level)| set(&mut vcd, code, level))?;
    vcd.end()?;
    let mut now = 0;
    for (at, variable, level) in lanes.into_iter().kmerge_by(|a, b| a.0 < b.0) {
        let (code, current) = &mut variables[variable];
        if at >= end + u64::from(inclusive) || current.replace(level) == Some(level) {
            continue;
        }
        if at > now {
            now = at;
            vcd.timestamp(now)?;
        }
        set(&mut vcd, *code, Some(level))?;
    }
    // Viewers show nothing of a change at the very last time.
    vcd.timestamp(end.max(now + 1))
}

fn set(vcd: &mut Writer<&mut dyn Write>, code: IdCode, level: Option<Level>) -> io::Result<()> {
    match level {
        None => vcd.change_scalar(code, vcd::Value::Z),
        Some(Level::Bit(high)) => vcd.change_scalar(code, high),
        Some(Level::Real(value)) => vcd.change_real(code, (f64::from(value) * 1e6).round() / 1e6),
    }
}
