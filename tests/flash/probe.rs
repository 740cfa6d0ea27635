//! `puce flash` and `puce monitor` through a probe.

use std::fs;

use puce_support::rig::{FLASH_SIZE, Rig, SLOTS, firmware};
use puce_update::{Config, RamFlash, Slots};

use crate::{FAULTY, flood, ticker};

/// Prints its name and ends, which also ends its trial.
fn greeter(name: &str) -> String {
    format!("print(\"{name}\")")
}

fn with_good_script() -> Rig {
    let rig = Rig::with(&firmware(None));
    rig.send(&greeter("old"), "").end().says(0, &["script 1 passed its trial"]);
    rig
}

#[test]
fn a_blank_chip_gets_the_firmware_and_an_update_changes_one_slot() {
    let rig = Rig::blank();
    rig.puce("monitor").end().says(1, &["blank", "puce flash"]);
    let first = rig.send("print(\"é\", 6 * 7, 0.5)", "").end();
    assert_eq!(
        first.says(0, &["installing the stock firmware", "passed its trial"]).out,
        "é 42 0.5\n"
    );

    for (slot, name) in [(1, "second"), (0, "third")] {
        let before = rig.flash();
        let update = rig.send(&greeter(name), "").end().says(0, &[]);
        assert_eq!(update.out, format!("{name}\n"));
        assert!(!update.notes.contains("installing"));
        let after = rig.flash();
        let changed: Vec<_> = (0..after.len()).filter(|&at| before[at] != after[at]).collect();
        assert!(!changed.is_empty() && changed.iter().all(|at| SLOTS[slot].contains(at)));
    }
}

#[test]
fn another_firmware_stays_unless_the_user_says_otherwise() {
    let rig = Rig::blank();
    // A stack pointer, a reset vector and an endless loop.
    rig.chip().plant(0, &[0, 0x40, 0, 0x20, 9, 0, 0, 0, 0xFE, 0xE7]).unwrap();
    rig.chip().power_cycle().unwrap();
    let before = rig.flash();
    rig.send(&greeter("new"), "").end().says(1, &["other than", "--replace-firmware"]);
    assert!(rig.flash() == before && rig.chip().resets == 0);
    assert_eq!(rig.send(&greeter("new"), "--replace-firmware").end().says(0, &[]).out, "new\n");
}

#[test]
fn flash_that_reads_as_zeros_may_be_protected_and_is_not_taken_for_blank() {
    let rig = Rig::blank();
    rig.chip().plant(0, &vec![0; FLASH_SIZE]).unwrap();
    rig.send(&greeter("new"), "").end().says(1, &["other than", "--replace-firmware"]);
}

#[test]
fn a_firmware_of_ones_own_gives_the_slots() {
    let rig = Rig::blank();
    fs::copy(firmware(None), rig.path("app.elf")).unwrap();
    let flashed = rig.send(&greeter("mine"), "--firmware ./app.elf --chip nRF51822_xxAA").end();
    assert_eq!(flashed.says(0, &["installing app.elf"]).out, "mine\n");
}

#[test]
fn a_fault_shows_its_line_and_brings_the_old_script_back() {
    let rig = with_good_script();
    let lines = ["division by zero", "return total / parts", "main.puce:4", "main.puce:7"];
    let failed = rig.send(FAULTY, "").end().says(3, &lines);
    assert_eq!(
        failed.says(3, &["script 2 was rolled back", "script 1 runs again"]).out,
        "sharing\n"
    );

    rig.chip().power_cycle().unwrap();
    rig.puce("monitor").stop_at("old").says(0, &["script 2", "faulted during its trial (division"]);
}

#[test]
fn a_reset_during_the_trial_brings_the_old_script_back() {
    let rig = with_good_script();
    let flashing = rig.send(&ticker("new"), "");
    flashing.until("new\n");
    rig.chip().power_cycle().unwrap();
    flashing.end().says(3, &["rolled back", "reset or lost power", "script 1 runs again"]);
}

#[test]
fn the_monitor_resets_nothing_and_shows_a_late_fault() {
    let rig = Rig::with(&firmware(None));
    let script = "var beats = 0\nevery 10ms {\n    beats += 1\n    assert(beats < 400)\n}";
    rig.send(script, "--detach").end().says(0, &["passed its trial"]);
    let resets = rig.chip().resets;
    rig.puce("monitor ./main.puce").stop_at("main.puce:4").says(0, &["passed its trial"]);
    assert_eq!(rig.chip().resets, resets);
}

#[test]
fn no_output_is_lost_however_fast_it_comes() {
    let (script, printed) = flood();
    assert_eq!(Rig::with(&firmware(None)).send(&script, "").end().says(0, &[]).out, printed);
}

#[test]
fn a_script_that_cannot_run_there_leaves_the_board_alone() {
    let rig = with_good_script();
    let (before, resets) = (rig.flash(), rig.chip().resets);
    rig.send("print(", "").end().says(1, &[]);
    let large = format!("print(\"{}\")", "x".repeat(16_000));
    rig.send(&large, "").end().says(1, &["the script takes 160", "holds 15328", "-Os"]);
    assert!(rig.flash() == before && rig.chip().resets == resets);
}

#[test]
fn a_cable_pulled_at_any_step_of_an_update_loses_nothing() {
    let rig = with_good_script();
    // A script of two pages, so that one pull falls between them.
    let script = format!("fail(\"{}\")", "x".repeat(1200));
    // There are 18 routines to erase the slot, one to start programming, and one for each page.
    for routines in [1, 2, 9, 17, 19, 20] {
        rig.chip().routines_left = Some(routines);
        rig.send(&script, "").end().says(1, &["check the cable", "last good script"]);
        rig.chip().power_cycle().unwrap();
        assert_eq!(rig.puce("monitor").stop_at("has ended").out, "old\n", "{routines}");
    }
    assert_eq!(rig.send(&greeter("new"), "").end().says(0, &[]).out, "new\n");
}

#[test]
fn a_firmware_cut_short_is_finished_without_a_flag() {
    let rig = Rig::blank();
    // Enough to erase all of its sectors, and to program some of them.
    rig.chip().routines_left = Some(110);
    rig.send(&greeter("new"), "").end().says(1, &["writing the firmware failed", "cable"]);
    rig.chip().routines_left = None;
    assert_ne!(rig.flash()[..8], [0xFF; 8]);
    assert_eq!(rig.send(&greeter("new"), "").end().says(0, &["installing"]).out, "new\n");
}

#[test]
fn a_board_set_up_with_a_key_runs_only_what_it_signed() {
    let rig = Rig::blank();
    rig.save("right.key", crate::keys::TEST_KEY);
    let signed = rig.send(&greeter("signed"), "--key ./right.key").end();
    assert_eq!(signed.says(0, &["installing", "signed"]).out, "signed\n");

    let (mut flash, resets) = (rig.flash(), rig.chip().resets);
    rig.send(&greeter("intruder"), "").end().says(1, &["only signed scripts", "--key"]);
    assert!(rig.flash() == flash && rig.chip().resets == resets);

    // The same script again, put into the spare slot without its signature.
    let config = Config::new(SLOTS.map(|slot| slot.start as u32), SLOTS[0].len() as u32);
    let length = Slots::open(RamFlash(&mut flash), &config).unwrap().entries()[0].unwrap().length;
    let stored = config.script(0, length);
    let image = flash[stored.start as usize + 68..stored.end as usize].to_vec();
    Slots::open(RamFlash(&mut flash), &config).unwrap().install(&image).unwrap();
    rig.chip().plant(SLOTS[1].start as u32, &flash[SLOTS[1].clone()]).unwrap();
    rig.chip().power_cycle().unwrap();
    rig.puce("monitor").stop_at("signed\n");
    rig.puce("monitor").stop_at("script 2").says(0, &["rolled back: it is not signed"]);
}

#[test]
fn an_update_reads_each_stored_script_once() {
    let rig = Rig::with(&firmware(None));
    let read_by = |script: &str| {
        rig.chip().flash_read = 0;
        rig.send(script, "--detach").end().says(0, &["passed its trial"]);
        rig.chip().flash_read
    };
    let large = format!("if now() > 1h {{ print(\"{}\") }}", "x".repeat(12_000));
    let (small, _, two_large) = (read_by("print(1)"), read_by(&large), read_by(&large));
    assert!(two_large < small + 3 * 12_000, "{two_large} bytes, against {small}");
}
