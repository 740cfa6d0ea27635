//! Each opcode on edge values: in the fused interpreter, step by step, and as machine code.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::iproduct;
use puce_runner::native::Native;
use puce_support::sketch::{Sketch, depths};
use puce_vm::arith::{Binary, Unary};
use puce_vm::image::{ExportRow, HandlerRow, ImportRow};
use puce_vm::isa::Source::{Global, Local, Pop, Top};
use puce_vm::isa::Step::*;
use puce_vm::isa::{self, Operand, ROWS, Reach, Service, Step};
use puce_vm::print::Printed;
use puce_vm::{Function, Host, Status, Vm};

/// The limits of each integer type, shift counts, references, and floats at the integers' limits.
#[rustfmt::skip]
const EDGES: [u32; 32] = [
    0, 1, 2, 7, 31, 32, 63, 64, 127, 128, 255, 256, 0x7FFF, 0x8000, 0x1_0000,
    0x7FFF_FFFF, 0x8000_0000, 0x8000_0005, 0xFFFF_7FFF, 0xFFFF_FF80, 0xFFFF_FFFF,
    0x3F80_0000, 0xBF7F_FFFF, 0xBF80_0000, 0x4EFF_FFFF, 0x4F00_0000, 0xCF00_0000, 0x4F80_0000,
    0x5F00_0000, 0xDF00_0000, 0x7F80_0000, 0xFF80_0000,
];

/// A trial's arguments, which are its locals. The first goes to `top`.
const LOCALS: u32 = 4;
/// How many sets of operands each opcode is tried with.
const VARIANTS: usize = 6;

struct Board;

impl Host for Board {
    fn now(&mut self) -> u64 {
        0x1_0000_0002
    }

    fn print(&mut self, _: Printed<'_>) {}
}

const FUNCTIONS: &[Function<Board>] =
    &[Function::new::<2>(0, 1, |_, call| Ok(call.args()[0].wrapping_sub(call.args()[1])))];

fn operand(random: &mut Rng, operand: Operand, back: u32) -> u32 {
    match operand {
        Operand::Local | Operand::FarLocal => random.choice([0, 1, 1, 1, 2, 3]).unwrap(),
        Operand::Global => 20 + random.u32(..4),
        Operand::Count => random.choice([0, 1, 7, 16, 31]).unwrap(),
        Operand::Divisor => random.choice([1, 2, 3, 7, 128, 255]).unwrap(),
        Operand::FarDivisor => {
            random.choice([1, 2, 3, 7, 1 << 30, (1 << 30) + 1, 0x7FFF_FFFF]).unwrap()
        }
        Operand::Ahead | Operand::Cases => 2,
        Operand::Back => back,
        Operand::Far => back.wrapping_neg(),
        Operand::Function | Operand::FarFunction => 1,
        Operand::Service => Service::Now as u32,
        Operand::None | Operand::Import | Operand::Arity => 0,
        Operand::Byte | Operand::Half | Operand::Word => random.choice(EDGES).unwrap(),
    }
}

/// Adds an entry point that runs one instruction, and leaves in the globals all that it did: where
/// it went, `top`, the stack, the locals and its fault. Gives the instruction's offset.
fn add_trial(image: &mut Sketch, opcode: usize, random: &mut Rng) -> u32 {
    let row = ROWS[opcode];
    let call = match row[row.len() - 1] {
        CallValue | Firmware => (1, 0),
        Serve => (0, 1),
        _ => (0, 0),
    };
    let (needs, leaves) = depths(row, call);
    let gives = row.contains(&ReturnPair);
    let function = image.functions.len() as u16;
    image.exports.push(ExportRow { hash: function.into(), function });
    image.function(LOCALS as u16, LOCALS as u8 - 1, gives.into());
    let report = |image: &mut Sketch| {
        for local in 0..LOCALS {
            image.step(Load(Local), local).step(Set(Global), local);
        }
        image.step(Finish, 0);
    };

    let start = image.here();
    image.step(Jump(Reach::Ahead), 0);
    let handler = image.here();
    image.step(Serve, Service::CaughtKind as u32).step(Set(Global), 4);
    let behind = image.here();
    image.step(Set(Global), 5);
    report(image);
    image.code[start as usize + 1] = (image.here() - handler) as u8;

    for local in (1..=needs as u32).rev() {
        image.step(Load(Local), local).step(Push(Top), 0);
    }
    let offset = image.step(Load(Local), 0).here();
    let back = offset + 1 + isa::operand_bytes(row) as u32 - behind;
    let values = row.iter().map(|step| step.operands().map(|it| operand(random, it, back)));
    isa::encode(opcode as u8, &Vec::from_iter(values), &mut image.code);
    if row.contains(&Switch) {
        image.code.extend([2, 0, 4, 0]);
    }
    let (end, frame) = (image.here(), LOCALS as u16);
    image.handlers.push(HandlerRow { start: offset, end, target: handler, frame });
    image.step(Set(Global), 6).step(Set(Global), 7).step(Set(Global), 8);
    for cell in 0..leaves as u32 {
        image.step(Load(Pop), 0).step(Set(Global), 9 + cell);
    }
    report(image);
    offset
}

/// Which NaN an operation gives is up to the processor, and no script can tell.
fn makes_nan(step: &Step) -> bool {
    use Binary::*;
    matches!(
        step,
        Op(FAdd | FSub | FMul | FDiv, _)
            | Reverse(FAdd | FSub | FMul | FDiv, _)
            | Apply(Unary::Sqrt)
    )
}

/// The status after each unit of fuel, and the globals and result at the end.
fn observe(
    vm: &mut Vm<Board>,
    (hash, args): (u32, [u32; 4]),
    mut run: impl FnMut(&mut Vm<Board>) -> Status,
) -> (Vec<Status>, Vec<u32>) {
    let pattern = |cell: u32| cell.wrapping_mul(0x9E37_79B9);
    (0..).zip(&mut vm.globals()[..80]).for_each(|(nth, cell)| *cell = pattern(nth));
    vm.start(hash, &args).unwrap();
    let mut statuses = vec![run(vm)];
    while statuses.last() == Some(&Status::OutOfFuel) {
        statuses.push(run(vm));
    }
    (statuses, [vm.result().unwrap().as_slice(), vm.globals()].concat())
}

#[test]
fn every_opcode_does_the_same_on_every_engine() {
    let mut random = Rng::with_seed(1);
    let mut sketch = Sketch::new(1);
    // No edge value, nor a sum of two, is a reference into the stacks, whose scratch cells differ.
    (sketch.global_cells, sketch.constants) = (400, (250..=255).chain(1..7).collect());
    sketch.imports.push(ImportRow { hash: 0 });
    sketch
        .step(Return, 0)
        .function(1, 0, 0)
        .step(Load(Local), 0)
        .step(Set(Global), 12)
        .step(Return, 0);
    let opcodes = iproduct!(0..ROWS.len(), 0..VARIANTS).map(|(opcode, _)| opcode);
    let trials = Vec::from_iter(opcodes.map(|it| (it, add_trial(&mut sketch, it, &mut random))));
    let image = sketch.bytes();
    let native = Native::build(&image).unwrap();

    let mut rams = [[0; 4000]; 3];
    let mut vms = rams.each_mut().map(|ram| Vm::load(&image, ram, FUNCTIONS).unwrap());
    assert_eq!(vms.each_mut().map(|vm| vm.run(&mut Board, 9)), [Status::Finished; 3]);
    let [fused, stepwise, compiled] = &mut vms;
    let mut never_run = BTreeSet::from_iter(0..ROWS.len());
    for (nth, (&(opcode, offset), export)) in trials.iter().zip(&sketch.exports).enumerate() {
        let row = ROWS[opcode];
        let is_thorough = nth % VARIANTS == 0 || matches!(row, [.., Long(_)]);
        for (nth, (top, next)) in iproduct!(EDGES, EDGES).enumerate() {
            if !is_thorough && nth % 31 != 0 {
                continue;
            }
            let mut other = || random.choice([0, u32::MAX, 1 << 31, top, next]).unwrap();
            let call = (export.hash, [top, next, other(), other()]);
            let mut trace = |at| _ = at == offset && never_run.remove(&opcode);
            let mut seen = [
                observe(fused, call, |vm| vm.run(&mut Board, 1)),
                observe(stepwise, call, |vm| vm.run_traced(&mut Board, 1, &mut trace)),
                observe(compiled, call, |vm| native.run(vm, &mut Board, 1)),
            ];
            if row.iter().any(makes_nan) {
                let cells = seen.iter_mut().flat_map(|(_, cells)| &mut cells[..16]);
                cells.filter(|cell| f32::from_bits(**cell).is_nan()).for_each(|cell| *cell = !0);
            }
            let [fused, stepwise, native] = seen;
            assert!(fused == stepwise, "{row:?} at {offset} differs stepwise on {call:x?}");
            assert!(fused == native, "{row:?} at {offset} differs natively on {call:x?}");
        }
    }
    assert!(never_run.is_empty(), "these opcodes were never run: {never_run:?}");
}
