//! Images that pass the verifier, and then try to leave their memory or keep the processor.

use puce_support::sketch::Sketch;
use puce_vm::FaultKind::{BadArgument, BadReference, StackFull};
use puce_vm::Status::{self, Faulted, Finished, OutOfFuel};
use puce_vm::image::{HandlerRow, ImportRow, TaskRow};
use puce_vm::isa::Source::{Pop, U8};
use puce_vm::isa::Step::{self, *};
use puce_vm::isa::{CONSTANT_BIT, Reach, Service, Width};

use crate::{TRANSFER, run};

const CONSTANT_BYTES: u32 = 8;

fn outcome(cells: &[u32], step: Step, operand: u32) -> Status {
    let mut image = Sketch::new(1);
    image.constants = vec![1; CONSTANT_BYTES as usize];
    image.imports.push(ImportRow { hash: TRANSFER });
    run(&image.cells(cells).step(step, operand).step(Return, 0).bytes()).unwrap()
}

/// The size of the data, found by reading it.
fn data_bytes() -> u32 {
    let reads =
        |bytes: &u32| outcome(&[0, *bytes, 0], Serve, Service::PrintText as u32) == Finished;
    (0..4096).step_by(4).take_while(reads).last().unwrap()
}

#[test]
fn an_element_must_lie_in_the_data_or_the_constants() {
    let last = data_bytes() - 4;
    let read = |reference| outcome(&[reference, 0], Read(Width::Word, Pop), 0);
    let write = |reference| outcome(&[reference, 0, 9], Write(Width::Word, Pop, Pop), 0);
    assert_eq!([read(last), write(last), read(CONSTANT_BIT + 4)], [Finished; 3]);
    for outside in [last + 1, CONSTANT_BIT - 1, CONSTANT_BIT + 5, u32::MAX - 3, u32::MAX] {
        assert_eq!([read(outside), write(outside)], [Faulted(BadReference); 2], "{outside:#x}");
    }
    assert_eq!(write(CONSTANT_BIT), Faulted(BadReference));
}

#[test]
fn a_run_of_bytes_must_lie_there_as_a_whole() {
    let size = data_bytes();
    let serve = |service, cells: [u32; 3]| outcome(&cells, Serve, service as u32);
    assert_eq!(serve(Service::Fill, [0, u32::MAX, size]), Finished);
    assert_eq!(serve(Service::Copy, [0, CONSTANT_BIT, CONSTANT_BYTES]), Finished);
    for (at, bytes) in [(1, size), (size, 1), (4, u32::MAX), (u32::MAX, 2), (CONSTANT_BIT + 1, 8)] {
        let outcomes = [
            serve(Service::Fill, [at, 0, bytes]),
            serve(Service::Copy, [at, 0, bytes]),
            serve(Service::Copy, [0, at, bytes]),
            serve(Service::Equal, [0, at, bytes]),
            serve(Service::PrintText, [at, bytes, 0]),
            outcome(&[at, bytes, 0, 0], Firmware, 0),
            outcome(&[0, 0, at, bytes], Firmware, 0),
        ];
        assert_eq!(outcomes, [Faulted(BadReference); 7], "{bytes} bytes at {at:#x}");
    }
}

#[test]
fn the_firmware_writes_only_to_ram_that_it_is_not_reading() {
    assert_eq!(outcome(&[0, 4, 4, 4], Firmware, 0), Finished);
    assert_eq!(outcome(&[0, 5, 4, 4], Firmware, 0), Faulted(BadArgument));
    assert_eq!(outcome(&[0, 4, CONSTANT_BIT, 4], Firmware, 0), Faulted(BadReference));
}

#[test]
fn a_function_value_must_exist_and_have_the_arity_of_its_call() {
    let call = |index| {
        let mut image = Sketch::new(1);
        image.cells(&[0, index]).step(CallValue, 0).step(Return, 0);
        image.function(1, 0, 0).step(Return, 0).function(2, 1, 0).step(Return, 0);
        run(&image.function(1, 0, 1).step(Finish, 0).bytes()).unwrap()
    };
    assert_eq!(call(1), Finished);
    assert_eq!([2, 3, 4, u32::MAX].map(call), [Faulted(BadReference); 4]);
}

#[test]
fn a_recursion_ends_at_either_stack_and_cannot_catch_that() {
    for (frame, calls) in [(1, 2), (30, 100), (1, TaskRow::RECURSIVE | 1)] {
        let mut image = Sketch::new(frame);
        image.tasks[0].calls = calls;
        image.handlers.push(HandlerRow { start: 1, end: 3, target: 3, frame });
        assert_eq!(run(&image.step(Call(U8), 0).step(Return, 0).bytes()), Ok(Faulted(StackFull)));
    }
}

#[test]
fn whatever_repeats_runs_out_of_fuel() {
    let [mut near, mut far, mut catching, mut spawning] = [(); 4].map(|()| Sketch::new(1));
    near.step(Jump(Reach::Back), 2);
    far.step(Jump(Reach::Far), -5i32 as u32);
    catching.cells(&[u32::MAX, 0]).step(Read(Width::Word, Pop), 0).step(Return, 0);
    catching.handlers.push(HandlerRow { start: 1, end: catching.here(), target: 1, frame: 1 });
    spawning.tasks.push(spawning.tasks[0]);
    spawning.cells(&[0, 0, 2]).step(Serve, Service::Spawn as u32).step(Return, 0);
    for image in [near, far, catching, spawning] {
        assert_eq!(run(&image.bytes()), Ok(OutOfFuel));
    }
}
