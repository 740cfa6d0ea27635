//! Every engine on the Cortex-M4F in one run, in multiples of native code's instructions.

use puce_base::Result;
use puce_compiler::Level;

use crate::engines::{Engine, Platform};
use crate::figures::{by_workload, ratio};
use crate::firmware::{Build, Firmware};
use crate::{M4F, Options, workloads};

const COLUMNS: [(&str, usize); 7] = [
    ("Puce", 1),
    ("wasm3", 1),
    ("wasmi", 1),
    ("Lua", 1),
    ("Pawn, recorded", 1),
    ("WAMR, recorded", 1),
    ("MicroPython, recorded", 1),
];

pub fn report(options: &Options) -> Result<String> {
    let platform = Platform::board(M4F)?;
    let (native, firmware) =
        (Engine::Native.build(&platform)?, Firmware::new(M4F, Build::Ordinary)?);
    let peers = [
        ("wasm3", Engine::Wasm3.build(&platform)?),
        ("wasmi", Engine::Wasmi.build(&platform)?),
        ("lua", Engine::Lua.build(&platform)?),
    ];
    by_workload(&workloads::selected(options)?, &COLUMNS, |workload| {
        let mut counts = vec![Some(firmware.run(workload, Level::Speed)?["run"])];
        for (name, peer) in &peers {
            // The recorded builds were tuned further than these; a peer gets its better count.
            let recorded = workload.recorded(name).unwrap_or(f64::MAX);
            counts.push(peer.time(workload)?.map(|count| count.min(recorded)));
        }
        counts.extend(["pawn", "wamr", "micropython"].map(|name| workload.recorded(name)));
        let native = native.time(workload)?;
        Ok(counts.into_iter().map(|count| ratio(count, native)).collect())
    })
}
