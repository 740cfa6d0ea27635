//! Images that no compiler wrote.

mod fence;
mod header;
mod rules;
mod sketch;

use puce_vm::print::Printed;
use puce_vm::{Call, Function, Host, LoadError, Reply, Status, Vm};

struct Board;

impl Host for Board {
    fn now(&mut self) -> u64 {
        0
    }

    fn print(&mut self, _: Printed<'_>) {}
}

/// The hash of the firmware's one function, which reads one slice and writes another.
const TRANSFER: u32 = 0x1234_5678;

fn transfer(_: &mut Board, mut call: Call<4>) -> Reply {
    let [from, from_bytes, to, to_bytes] = call.args();
    let ([from], [to]) = call.slices([(from, from_bytes)], [(to, to_bytes)])?;
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
    Ok(0)
}

/// Loads an image into `cells` of RAM and runs it for one slice. Nothing around them may change.
fn run_in(image: &[u8], cells: usize, fuel: u32) -> Result<Status, LoadError> {
    const GUARD: [u32; 16] = [0xA5A5_A5A5; 16];
    let mut memory = [&GUARD[..], &vec![u32::MAX; cells], &GUARD].concat();
    let functions = [Function::new(TRANSFER, 0, transfer)];
    let ram = &mut memory[GUARD.len()..][..cells];
    let status = Vm::load(image, ram, &functions).map(|mut vm| vm.run(&mut Board, fuel));
    assert!(memory.starts_with(&GUARD) && memory.ends_with(&GUARD));
    status
}

fn run(image: &[u8]) -> Result<Status, LoadError> {
    run_in(image, 1024, 1000)
}
