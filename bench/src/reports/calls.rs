//! The instructions in a call of the firmware, a call of the script, and a task switch.

use puce_base::{Error, Result};
use puce_compiler::Level;

use crate::firmware::{Build, Firmware, compile};
use crate::table::Table;
use crate::{M4F, Options, path};

const ROUNDS: i32 = 10_000;

pub fn report(_: &Options) -> Result<String> {
    let firmware = Firmware::new(M4F, Build::Ordinary)?;
    let each = |file: &str, name: &str, n: i32, repeats: i32| {
        let script = compile(&path(file), Level::Speed)?;
        match firmware.call(&script, name, n, repeats as u32)? {
            (result, costs) if result == n => Ok(costs["run"] / f64::from(ROUNDS)),
            (result, _) => Err(Error::refused(format!("{name}({n}) gave {result}"))),
        }
    };
    let calls = |name, n, repeats| each("calls/calls.puce", name, n, repeats);
    let rows = [
        (
            "firmware call, with two arguments and its body",
            calls("twice", ROUNDS, 1)? - calls("once", ROUNDS, 1)?,
        ),
        ("`pub fn` call: `start`, `run` and `result`", calls("nothing", 1, ROUNDS)?),
        ("task switch, with its round of a loop", each("calls/tasks.puce", "run", ROUNDS / 2, 1)?),
    ];
    let mut table = Table::new(["on the Cortex-M4F", "instructions"]);
    for (name, instructions) in rows {
        table.row([name.to_owned(), format!("{instructions:.0}")]);
    }
    Ok(table.to_string())
}
