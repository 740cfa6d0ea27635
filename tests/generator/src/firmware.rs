//! The firmware that generated scripts run on: virtual time, and three functions.

use std::fmt::Write;

use puce_vm::fuel::OVERRUN;
use puce_vm::print::Printed;
use puce_vm::{Call, FaultKind, Function, Host, Reply, Status, Vm, signature_hash};

use crate::Transcript;

/// What scripts see of it.
pub(crate) const INTERFACE: &str = "
extern fn probe.mix(a: int, b: int) -> int
extern fn probe.sum(data: [u8]) -> int
extern fn probe.scramble(mut data: [u8])
";

/// Each entry point is called with each of these, and its result is printed.
pub(crate) const ENTRY_ARGUMENTS: [i32; 2] = [3, -1];

/// The RAM that a recursion gets, beyond what the image asks for.
const SPARE_CELLS: usize = 1 << 14;

/// More fuel than any script that the oracle can finish needs.
const MAX_FUEL: u32 = 20_000_000;

const FUNCTIONS: &[Function<Probe>] = &[
    Function::new(signature_hash("probe.mix(int,int)->int"), 1, Probe::mix),
    Function::new(signature_hash("probe.sum([u8])->int"), 1, Probe::sum),
    Function::new(signature_hash("probe.scramble(mut[u8])"), 0, Probe::scramble),
];

pub(crate) fn mix(a: i32, b: i32) -> Result<i32, FaultKind> {
    if b == 3 { Err(FaultKind::NoAnswer) } else { Ok(a.wrapping_mul(3).wrapping_sub(b)) }
}

pub(crate) fn sum(data: &[u8]) -> i32 {
    data.iter().zip(1..).map(|(&byte, weight)| i32::from(byte) * weight).sum()
}

pub(crate) fn scramble(data: &mut [u8]) {
    data.reverse();
    data.iter_mut().for_each(|byte| *byte ^= 5);
}

/// The firmware's state.
#[derive(Default)]
pub struct Probe {
    now: u64,
    output: String,
}

impl Probe {
    fn mix(&mut self, call: Call<2>) -> Reply {
        let [a, b] = call.args();
        Ok(mix(a as i32, b as i32)? as u32)
    }

    fn sum(&mut self, mut call: Call<2>) -> Reply {
        let ([data], []) = call.slices([call.args().into()], [])?;
        Ok(sum(data) as u32)
    }

    fn scramble(&mut self, mut call: Call<2>) -> Reply {
        let ([], [data]) = call.slices([], [call.args().into()])?;
        scramble(data);
        Ok(0)
    }
}

impl Host for Probe {
    fn now(&mut self) -> u64 {
        self.now
    }

    fn print(&mut self, item: Printed<'_>) {
        write!(self.output, "{item}").expect("a string takes any text");
    }
}

/// Runs an image in slices of at most `fuel`, then each of the entry points with these hashes.
/// `run` is [`Vm::run`] or another engine.
pub fn execute(
    image: &[u8],
    entries: &[u32],
    fuel: u32,
    mut run: impl FnMut(&mut Vm<Probe>, &mut Probe, u32) -> Status,
) -> Result<Transcript, String> {
    let needed = puce_vm::Image::parse(image).and_then(|image| image.body.ram_bytes());
    let refused = |error| format!("the VM refused the image: {error}");
    let mut ram = vec![0xDEAD_BEEF; needed.map_err(refused)? / 4 + SPARE_CELLS];
    let mut vm = Vm::load_bounded(image, &mut ram, FUNCTIONS, OVERRUN).map_err(refused)?;
    let mut calls = entries.iter().flat_map(|&hash| ENTRY_ARGUMENTS.map(|it| (hash, it as u32)));
    let (mut probe, mut is_in_entry) = (Probe::default(), false);
    let (fuel, mut spent) = (fuel.min(MAX_FUEL), 0);
    let fault = loop {
        match run(&mut vm, &mut probe, fuel) {
            Status::OutOfFuel if spent < MAX_FUEL => spent += fuel,
            Status::Asleep { until } if spent < MAX_FUEL => (probe.now, spent) = (until, spent + 1),
            Status::OutOfFuel | Status::Asleep { .. } => return Err("it does not end".into()),
            Status::Waiting { .. } => return Err("it waits on the firmware".into()),
            Status::Faulted(kind) => {
                break Some((kind, String::from_utf8_lossy(vm.fault_message()).into()));
            }
            Status::Finished => {
                if let Some([result, _]) = vm.result().filter(|_| is_in_entry) {
                    probe.output += &format!("{}\n", result as i32);
                }
                let Some((hash, argument)) = calls.next() else { break None };
                vm.start(hash, &[argument]).map_err(|error| format!("an entry point: {error}"))?;
                is_in_entry = true;
            }
        }
    };
    Ok(Transcript { output: probe.output, fault })
}
