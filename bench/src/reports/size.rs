//! What a script costs to store, to load and to hold, on the Cortex-M4F.

use puce_base::Result;
use puce_compiler::Level;

use crate::figures::by_workload;
use crate::firmware::{Build, Firmware, compile};
use crate::{M4F, Options, workloads};

const COLUMNS: [(&str, usize); 6] = [
    ("image", 0),
    ("with -Os", 0),
    (".mpy, recorded", 0),
    (".wasm, recorded", 0),
    ("instructions to load", 0),
    ("RAM lent", 0),
];

pub fn report(options: &Options) -> Result<String> {
    let firmware = Firmware::new(M4F, Build::Ordinary)?;
    let (mut vm, mut load_stack, mut run_stack) = (0.0, 0.0, 0.0);
    let table = by_workload(&workloads::selected(options)?, &COLUMNS, |workload| {
        let fast = compile(&workload.source("puce"), Level::Speed)?;
        let small = compile(&workload.source("puce"), Level::Size)?;
        let costs = firmware.run(workload, Level::Speed)?;
        vm = costs["vm"];
        load_stack = costs["load-stack"].max(load_stack);
        run_stack = costs["run-stack"].max(run_stack);
        Ok(vec![
            Some(fast.image.len() as f64),
            Some(small.image.len() as f64),
            workload.recorded("mpy_bytes"),
            workload.recorded("wasm_bytes"),
            Some(costs["load"]),
            Some(fast.ram()? as f64),
        ])
    })?;
    Ok(format!(
        "{table}\nBeside the RAM lent, a `Vm` is {vm} bytes. It takes at most {run_stack} bytes of native \
         stack to run, and {load_stack} to load.\n"
    ))
}
