//! Images that are refused before their code is looked at.

use puce_support::sketch::{Sketch, sealed};
use puce_trials::Trial;
use puce_vm::image::{FORMAT_VERSION, HEADER_BYTES, ImportRow, MAGIC, TaskRow};
use puce_vm::isa::Step;
use puce_vm::{Image, LoadError, MAX_TASKS, Status};

use crate::{everywhere, run, trial};

fn smallest() -> Sketch {
    Sketch::new(1).step(Step::Return, 0).clone()
}

#[test]
fn an_image_runs_whatever_follows_it_and_at_any_alignment() {
    for before in 0..4 {
        let slot = [&vec![0; before], &smallest().bytes(), &[0xFF; 40][..]].concat();
        assert_eq!(everywhere(Trial { skip: before, ..trial(&slot) }), Ok(Status::Finished));
    }
}

#[test]
fn blank_flash_and_other_files_are_told_apart() {
    for blank in [&[][..], &[0xFF; 64], &[0; 64]] {
        assert_eq!(run(blank), Err(LoadError::Empty));
    }
    assert_eq!(run(b"print(\"a script, not its image\")"), Err(LoadError::NotAnImage));
}

#[test]
fn an_image_cut_off_anywhere_is_refused() {
    let image = smallest().bytes();
    for length in 1..image.len() {
        assert_eq!(run(&image[..length]), Err(LoadError::CutOff), "{length} bytes");
    }
}

#[test]
fn every_flipped_bit_is_noticed() {
    let image = smallest().bytes();
    for (at, bit) in (0..image.len()).flat_map(|at| (0..8).map(move |bit| (at, 1 << bit))) {
        let mut damaged = image.clone();
        damaged[at] ^= bit;
        let is_in_length = (MAGIC.len() + 1..MAGIC.len() + 4).contains(&at);
        let expected = match at {
            _ if at < MAGIC.len() => LoadError::NotAnImage,
            _ if at == MAGIC.len() => LoadError::Version(FORMAT_VERSION ^ bit),
            _ if is_in_length && damaged[at] > image[at] => LoadError::CutOff,
            _ => LoadError::Damaged,
        };
        assert_eq!(run(&damaged), Err(expected), "byte {at}");
    }
}

#[test]
fn a_body_that_is_short_or_long_is_refused_although_its_checksum_is_right() {
    let body = &smallest().bytes()[HEADER_BYTES..];
    for length in 0..body.len() {
        assert_eq!(run(&sealed(&body[..length])), Err(LoadError::Malformed));
    }
    assert_eq!(run(&sealed(&[body, &[0]].concat())), Err(LoadError::Malformed));
}

#[test]
fn impossible_tables_are_refused() {
    const TASK: TaskRow = TaskRow { cells: 1, calls: 1 };
    let mistakes: [fn(&mut Sketch); 10] = [
        |image| image.tasks.clear(),
        |image| image.tasks = vec![TASK; MAX_TASKS + 1],
        |image| image.tasks = vec![TaskRow { calls: TaskRow::RECURSIVE - 1, ..TASK }; 3],
        |image| image.tasks[0].calls = 0,
        |image| image.tasks[0].cells = 0,
        |image| image.tasks[0].cells = u32::MAX,
        |image| image.entry_task = 1,
        |image| image.global_cells = u32::MAX,
        |image| image.operand_cells = u32::MAX,
        |image| (image.code, image.functions) = (image.code[..1].into(), Vec::new()),
    ];
    for (nth, mistake) in mistakes.into_iter().enumerate() {
        let mut image = smallest();
        mistake(&mut image);
        assert_eq!(run(&image.bytes()), Err(LoadError::Malformed), "mistake {nth}");
    }
}

#[test]
fn a_missing_firmware_function_is_named() {
    let image = Sketch { imports: vec![ImportRow { hash: 7 }], ..smallest() };
    assert_eq!(run(&image.bytes()), Err(LoadError::MissingFunction(7)));
}

#[test]
fn the_stated_ram_is_enough_and_a_cell_less_is_not() {
    let image = smallest().bytes();
    let bytes = Image::parse(&image).unwrap().body.ram_bytes().unwrap();
    let run_in = |cells| everywhere(Trial { cells, ..trial(&image) });
    assert_eq!(run_in(bytes / 4), Ok(Status::Finished));
    assert_eq!(run_in(bytes / 4 - 1), Err(LoadError::NeedsRam(bytes as u32)));
}
