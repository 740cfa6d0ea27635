//! The loader, the verifier and the interpreter, on bytecode that no compiler wrote.
//!
//! The image and the RAM are allocations of exactly their size, so AddressSanitizer guards both.
//! Whatever loads runs twice: at full speed, and an instruction at a time with the machine's
//! invariants and the bound on a slice checked before each.
#![no_main]

mod firmware;
mod recipe;

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use firmware::{Board, FUNCTIONS};
use puce_vm::engine::Machine;
use puce_vm::fuel::{INSTRUCTIONS_PER_FUEL, WORK_PER_FUEL};
use puce_vm::image::{Body, ExportRow, HEADER_BYTES};
use puce_vm::isa::Instruction;
use puce_vm::{Image, Status, Vm};

const MAX_RAM_BYTES: usize = 1 << 14;
const FUELS: [u32; 8] = [1, 7, 0, 30, 1, 2, 30, 30];

/// Counts the inputs that are tried, that pass the header, and that pass the verifier.
fn reach(stage: usize) {
    static COUNTS: [AtomicU64; 3] = [const { AtomicU64::new(0) }; 3];
    if COUNTS[stage].fetch_add(1, Relaxed) % 10_000 == 9_999 && stage == 0 {
        eprintln!("tried, past the header, past the verifier: {COUNTS:?}");
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let image: Box<[u8]> = match input {
        [0, bytes @ ..] => bytes.into(),
        // A compiled image is such an input: it starts with a `P`.
        [b'P', ..] => {
            puce_support::sketch::sealed(input.get(HEADER_BYTES..).unwrap_or_default()).into()
        }
        _ => recipe::cook(input).into(),
    };
    reach(0);
    let Ok(Image { body, .. }) = Image::parse(&image) else { return };
    reach(1);
    let cells = body.ram_bytes().unwrap_or(0).min(MAX_RAM_BYTES) / 4 + input.len() % 2 * 40;
    let mut ram = vec![u32::MAX; cells];
    let Ok(vm) = Vm::load(&image, &mut ram, FUNCTIONS) else { return };
    reach(2);
    drive(vm, &body, |vm, board, fuel| vm.run(board, fuel));

    let mut starts = vec![false; body.code.len()];
    let mut offset = 0;
    while let Some(instruction) = Instruction::decode(body.code, offset) {
        (starts[offset], offset) = (true, instruction.end);
    }
    let overrun = body.overrun();
    let vm = Vm::load(&image, &mut ram, FUNCTIONS).expect("it loaded before");
    drive(vm, &body, |vm, board, fuel| {
        // Each instruction is at least one byte, and so at least one of work.
        // A desktop also keeps what jumps back have paid ahead.
        let overrun = overrun * WORK_PER_FUEL / INSTRUCTIONS_PER_FUEL + body.code.len() as u32;
        let mut allowed = fuel * WORK_PER_FUEL + overrun;
        let mut engine = |machine: &mut Machine| loop {
            assert!(starts[machine.next_offset() as usize]);
            allowed = allowed.checked_sub(1).expect("a slice is bounded by its fuel");
            check_registers(machine, &body);
            // SAFETY: the first stop ends the loop.
            if let Err(stop) = unsafe { machine.step() } {
                break stop;
            }
        };
        // SAFETY: the engine is the interpreter.
        unsafe { vm.run_with(board, fuel, &mut engine) }
    });
});

/// AddressSanitizer cannot see the borders inside the lent RAM, so these stand in for it.
fn check_registers(machine: &mut Machine, body: &Body) {
    let (registers, bounds) = machine.raw_parts();
    // SAFETY: they are the machine's own, and it is not running.
    let registers = unsafe { *registers };
    let stacks = bounds.data.cast::<u32>().wrapping_add(body.global_cells as usize);
    assert!(stacks <= registers.fp && registers.fp <= registers.sp);
    assert!(registers.sp <= bounds.stack_limit.wrapping_add(body.operand_cells as usize));
    assert!(registers.rp <= bounds.return_limit && bounds.return_limit.cast() <= bounds.data);
}

/// Does all that a firmware may do with a loaded script.
fn drive(
    mut vm: Vm<Board>,
    body: &Body,
    mut run: impl FnMut(&mut Vm<Board>, &mut Board, u32) -> Status,
) {
    let mut board = Board::default();
    let mut exports = ExportRow::table(body.exports).iter().map(ExportRow::read).cycle();
    for (round, fuel) in FUELS.into_iter().enumerate() {
        match run(&mut vm, &mut board, fuel) {
            Status::Asleep { until } | Status::Waiting { until: Some(until) } => {
                board.now = board.now.max(until);
            }
            _ => {}
        }
        if let Some(export) = exports.next() {
            let _ = vm.start(export.hash, &[4, 8, u32::MAX][..round % 4]);
        }
        black_box((vm.result(), vm.backtrace().last(), vm.fault_message().to_vec()));
        black_box(vm.globals().to_vec());
    }
}
