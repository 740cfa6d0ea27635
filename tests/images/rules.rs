//! For each of the verifier's rules, images that break it alone, each beside a twin that loads.

use itertools::iproduct;
use puce_support::sketch::{Sketch, depths};
use puce_trials::Trial;
use puce_vm::image::{HandlerRow, ImportRow, TaskRow};
use puce_vm::isa::Source::{Pop, Top};
use puce_vm::isa::Step::*;
use puce_vm::isa::{self, Operand, ROWS, Reach, Service, Source};
use puce_vm::{Image, LoadError, Rule, Status};

use crate::{TRANSFER, everywhere, run, trial};

const FRAME: u16 = 3;

/// Writes an image twice, with 0 and then 1 as `off`. The first must load, the second break `rule`.
#[track_caller]
fn twins(rule: Rule, write: impl Fn(&mut Sketch, u32)) {
    let [sound, broken] = [0, 1].map(|off| {
        let mut image = Sketch::new(FRAME);
        write(&mut image, off);
        run(&image.bytes())
    });
    assert!(sound.is_ok(), "the twin of {rule:?} gives {sound:?}");
    assert!(matches!(broken, Err(LoadError::Invalid(it, _)) if it == rule), "{rule:?}: {broken:?}");
}

/// A function that is any one row, with `extra` more cells beneath it than it needs. `choose`
/// may give an operand its value.
fn only(image: &mut Sketch, opcode: usize, extra: isize, choose: impl Fn(Operand) -> Option<u32>) {
    let row = ROWS[opcode];
    let call = match row[row.len() - 1] {
        CallValue => (1, 0),
        Firmware => (3, 0),
        Serve => (Service::ALL[0].cells().0 - 1, 0),
        _ => (0, 0),
    };
    let harmless = |operand| matches!(operand, Operand::Divisor | Operand::FarDivisor).into();
    let value = |operand| choose(operand).unwrap_or_else(|| harmless(operand));
    let (needs, leaves) = depths(row, call);
    image.imports.push(ImportRow { hash: TRANSFER });
    image.step(Return, 0).function(FRAME, 0, row.contains(&ReturnPair).into());
    image.repeat(Push(Top), needs.saturating_add_signed(extra));
    let values = Vec::from_iter(row.iter().map(|step| step.operands().map(value)));
    isa::encode(opcode as u8, &values, &mut image.code);
    image.repeat(Load(Pop), leaves).step(Finish, 0);
}

/// Tries these operands of every row with the last value that they may have, and the next.
#[track_caller]
fn operand_limit(rule: Rule, operands: &[Operand], values: [u32; 2]) {
    for (opcode, row) in ROWS.iter().enumerate() {
        for &operand in operands {
            if row.iter().any(|step| step.operands().contains(&operand)) {
                twins(rule, |image, off| {
                    only(image, opcode, 0, |it| (it == operand).then_some(values[off as usize]));
                });
            }
        }
    }
}

fn tiling() {
    twins(Rule::Tiling, |image, off| image.step(Return, 0).code[0] += off as u8);
    twins(Rule::Tiling, |image, off| image.repeat(Return, 2).functions[0].start += off);
    twins(Rule::Tiling, |image, off| {
        image.step(Return, 0).function(1, 0, 0).step(Return, 0).functions[1].start += 2 * off;
    });
    twins(Rule::Tiling, |image, off| image.step(Return, 0).functions.truncate(1 - off as usize));
}

fn frame() {
    twins(Rule::Frame, |image, off| image.step(Return, 0).function(2, 1 + off as u8, 0).end());
    twins(Rule::Frame, |image, off| {
        image.step(Return, 0).function(2, 0, 1 + off as u8).step(Finish, 0);
    });
}

fn opcode() {
    // Every byte is an opcode, so only a service can be unknown.
    const { assert!(ROWS.len() == 256) };
    for unknown in Service::ALL.len()..256 {
        operand_limit(Rule::Opcode, &[Operand::Service], [0, unknown as u32]);
    }
}

fn past_end() {
    twins(Rule::PastEnd, |image, off| {
        image.step(Load(Source::U8), 0).repeat(Return, 1 - off as usize).function(1, 0, 0).end();
    });
    twins(Rule::PastEnd, |image, off| {
        image.step(Return, 0).step(Jump(Reach::Far), -5i32 as u32);
        image.code.truncate(image.code.len() - off as usize);
    });
    twins(Rule::PastEnd, |image, off| image.step(Switch, off).end());
    twins(Rule::PastEnd, |image, off| {
        image.step(Return, 0).function(1, 0, 0).repeat(Return, 1 - off as usize);
    });
}

fn immediate() {
    operand_limit(Rule::Immediate, &[Operand::Count], [31, 32]);
    operand_limit(Rule::Immediate, &[Operand::Divisor, Operand::FarDivisor], [1, 0]);
    operand_limit(Rule::Immediate, &[Operand::FarDivisor], [i32::MAX as u32, 1 << 31]);
}

fn callee() {
    operand_limit(Rule::Callee, &[Operand::Function, Operand::FarFunction], [1, 2]);
    operand_limit(Rule::Callee, &[Operand::Import], [0, 1]);
}

fn underflow() {
    for opcode in (0..ROWS.len()).filter(|&opcode| depths(ROWS[opcode], (0, 0)).0 > 0) {
        twins(Rule::Underflow, |image, off| only(image, opcode, -(off as isize), |_| None));
    }
    for (number, service) in Service::ALL.iter().enumerate().filter(|it| it.1.cells().0 > 1) {
        twins(Rule::Underflow, |image, off| {
            let pushed = service.cells().0 - 1 - off as usize;
            image.repeat(Push(Top), pushed).step(Serve, number as u32).end();
        });
    }
    twins(Rule::Underflow, |image, off| {
        image.imports.push(ImportRow { hash: TRANSFER });
        image.repeat(Push(Top), 3 - off as usize).step(Firmware, 0).end();
    });
    twins(Rule::Underflow, |image, off| {
        image.step(Push(Top), 0).step(Call(Source::U8), 1).step(Return, 0);
        image.function(FRAME, 1 + off as u8, 0).end();
    });
    twins(Rule::Underflow, |image, off| image.step(Push(Top), 0).step(CallValue, off).end());
}

fn overflow() {
    twins(Rule::Overflow, |image, off| {
        let depth = (image.operand_cells + off) as usize;
        image.repeat(Push(Top), depth).repeat(Load(Pop), depth).end();
    });
}

fn leftover() {
    for (opcode, row) in ROWS.iter().enumerate() {
        if let [.., Branch(..) | Loop(..) | Jump(_) | Return | ReturnPair | Finish] = row {
            twins(Rule::Leftover, |image, off| only(image, opcode, off as isize, |_| None));
        }
    }
    twins(Rule::Leftover, |image, off| {
        image.repeat(Push(Top), off as usize).step(Switch, 1).code.extend([0, 0]);
        image.repeat(Load(Pop), off as usize).end();
    });
}

fn target() {
    let ahead = Jump(Reach::Ahead);
    // Into an instruction, forwards and backwards.
    twins(Rule::Target, |image, off| image.step(ahead, off).step(Load(Source::U8), 0).end());
    twins(Rule::Target, |image, off| {
        image.step(Load(Source::U8), 0).step(Jump(Reach::Back), 4 - off);
    });
    // To where the stack is not empty, forwards and backwards.
    twins(Rule::Target, |image, off| {
        image.step(ahead, off).step(Push(Top), 0).step(Load(Pop), 0).end()
    });
    twins(Rule::Target, |image, off| {
        image.step(Push(Top), 0).step(Load(Pop), 0).step(Jump(Reach::Back), 4 - off);
    });
    // Into the next function, the one before, and far outside the code.
    twins(Rule::Target, |image, off| {
        image.step(ahead, off).step(Return, 0).function(1, 0, 0).end()
    });
    twins(Rule::Target, |image, off| {
        image.step(Return, 0).function(1, 0, 0).step(Jump(Reach::Back), 2 + off);
    });
    operand_limit(Rule::Target, &[Operand::Far], [0, 1 << 31]);
    operand_limit(Rule::Target, &[Operand::Ahead, Operand::Back], [0, 255]);
    // From a switch's table, and from a handler.
    twins(Rule::Target, |image, off| {
        image.step(Switch, 2).code.extend([0, 0, off as u8, 0]);
        image.step(Load(Source::U8), 0).end();
    });
    twins(Rule::Target, |image, off| {
        image.handlers.push(HandlerRow { start: 1, end: 3, target: 1 + off, frame: FRAME });
        image.step(Load(Source::U8), 0).end();
    });
}

fn results() {
    twins(Rule::Results, |image, off| image.step(Return, 0).function(1, 0, off as u8).end());
    twins(Rule::Results, |image, off| {
        image.step(Return, 0).function(1, 0, 1 - off as u8).step(Push(Top), 0).step(ReturnPair, 0);
    });
}

fn handler() {
    const SOUND: HandlerRow = HandlerRow { start: 2, end: 3, target: 1, frame: FRAME };
    for broken in [
        HandlerRow { frame: FRAME + 1, ..SOUND },
        HandlerRow { end: 2, ..SOUND },
        HandlerRow { end: 4, ..SOUND },
        HandlerRow { start: 1, ..SOUND },
        HandlerRow { start: 4, end: 5, ..SOUND },
    ] {
        twins(Rule::Handler, |image, off| {
            image.handlers =
                vec![HandlerRow { start: 1, end: 2, ..SOUND }, [SOUND, broken][off as usize]];
            image.repeat(Return, 2).function(FRAME, 0, 0).end();
        });
    }
}

/// Makes a test for each rule, and does not compile if one is left out.
macro_rules! rules {
    ($($rule:ident: $test:ident => $cases:expr,)*) => {
        $(#[test] fn $test() { $cases })*
        const _: fn(Rule) = |rule| match rule { $(Rule::$rule => {})* };
    };
}

rules! {
    Tiling: functions_tile_the_code => tiling(),
    Frame: a_frame_holds_its_arguments => frame(),
    Opcode: every_instruction_exists => opcode(),
    PastEnd: nothing_runs_past_an_end => past_end(),
    Local: locals_are_in_the_frame =>
        operand_limit(Rule::Local, &[Operand::Local, Operand::FarLocal], [2, FRAME.into()]),
    Global: globals_exist => operand_limit(Rule::Global, &[Operand::Global], [3, 4]),
    Immediate: counts_and_divisors_cannot_fault => immediate(),
    Callee: callees_exist => callee(),
    Underflow: the_stack_does_not_underflow => underflow(),
    Overflow: the_stack_is_no_deeper_than_stated => overflow(),
    Leftover: the_stack_is_empty_at_jumps_and_returns => leftover(),
    Target: targets_are_instructions_of_the_same_function => target(),
    Results: returns_match_the_results => results(),
    Handler: handlers_fit_their_function => handler(),
}

#[test]
fn a_target_is_checked_in_every_part_of_code_that_takes_several_passes() {
    for (place, far) in iproduct!((0..1500).step_by(97), [false, true]) {
        let [sound, broken] = [0, 1].map(|off| {
            let mut image = Sketch::new(1);
            (image.global_cells, image.operand_cells) = (0, 0);
            image.tasks[0] = TaskRow { cells: 1, calls: 1 };
            // From the start ahead to that place, or from the end back to it.
            let ahead = if far { 2 * place + off } else { 0 };
            image.step(Jump(Reach::Far), ahead).repeat(Load(Source::U8), 1500).step(Return, 0);
            let back = if far { 5 } else { 2 * (1500 - place) + 6 - off };
            let image = image.step(Jump(Reach::Far), back.wrapping_neg()).bytes();
            let cells = Image::parse(&image).unwrap().body.ram_bytes().unwrap() / 4;
            assert!(cells < 20);
            everywhere(Trial { cells, fuel: u32::MAX, ..trial(&image) })
        });
        assert_eq!(sound, Ok(Status::Finished));
        assert!(matches!(broken, Err(LoadError::Invalid(Rule::Target, _))), "{place}: {broken:?}");
    }
}
