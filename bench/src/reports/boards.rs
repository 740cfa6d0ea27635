//! Other boards and other builds, each in multiples of native code's instructions on that board.

use puce_base::Result;
use puce_compiler::Level;

use crate::engines::{Engine, Platform};
use crate::figures::{by_workload, ratio};
use crate::firmware::{Build, Firmware};
use crate::{M4F, Options, workloads};

const SETUPS: [(&str, &str, Build, Level); 5] = [
    ("Cortex-M0", "microbit", Build::Ordinary, Level::Speed),
    ("RISC-V", "riscv32-virt", Build::Ordinary, Level::Speed),
    ("M4F, script -Os", M4F, Build::Ordinary, Level::Size),
    ("M4F, VM at \"s\"", M4F, Build::OptimisedForSize, Level::Speed),
    ("M4F, `small` VM", M4F, Build::Small, Level::Speed),
];

pub fn report(options: &Options) -> Result<String> {
    let mut setups = Vec::new();
    for (_, board, build, level) in SETUPS {
        setups.push((Platform::board(board)?, Firmware::new(board, build)?, level));
    }
    by_workload(&workloads::selected(options)?, &SETUPS.map(|(title, ..)| (title, 1)), |workload| {
        let multiple = |(platform, firmware, level): &(Platform, Firmware, Level)| {
            let native = Engine::Native.build(platform)?.time(workload)?;
            Ok(ratio(Some(firmware.run(workload, *level)?["run"]), native))
        };
        setups.iter().map(multiple).collect()
    })
}
