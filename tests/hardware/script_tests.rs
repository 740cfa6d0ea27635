//! `puce test`.

use crate::{Folder, assert_has};

const MIXED: &str = r#"var count = 1
print("not in tests")
test "passes" { count += 1; print("quiet"); assert(count == 2) }
test "fails" { print("noted"); assert(count + 1 == 3) }
test "simulated" { sim.set_pin(1, true); assert(sim.pin(1)) }
"#;

#[test]
fn a_failure_shows_its_output_both_sides_and_its_line() {
    let ran = Folder::new(MIXED).puce("test main.puce");
    let out = ran.exits(3);
    assert_has(
        out,
        "running 3 tests\ntest passes ... ok\ntest fails ... FAILED\ntest simulated ... ok\n",
    );
    assert_has(out, "---- fails stdout ----\nnoted\n  left: 2\n right: 3\n");
    assert_has(out, "main.puce:4:");
    assert_has(out, "test result: FAILED. 2 passed; 1 failed; 0 ignored; 0 filtered out;");
    assert!(!out.contains("quiet") && !out.contains("not in tests"), "{out}");
}

#[test]
fn a_filter_picks_tests_by_name() {
    let ran = Folder::new(MIXED).puce("test main.puce pass");
    assert_has(ran.exits(0), "ok. 1 passed; 0 failed; 0 ignored; 2 filtered out;");
}

#[test]
fn a_folder_runs_each_test_once_and_goes_on_after_a_bad_file() {
    let folder = Folder::new("import parts.one\ntest \"outer\" { assert(one.value() == 1) }")
        .with(
            "parts/one.puce",
            "pub fn value() -> int { 1 }\ntest \"inner\" { assert(value() == 1) }",
        )
        .with("scenario.puce", "sim.set_pin(1, true)");
    assert_eq!(folder.puce("test").exits(0).matches("... ok").count(), 2);
    let ran = folder.with("bad.puce", "test \"broken\" { assert(1 +) }").puce("test");
    assert_eq!(ran.exits(1).matches("... ok").count(), 2);
    assert_has(&ran.err, "bad.puce:1:");
}

#[test]
fn a_test_ends_its_tasks_and_waits_for_initialisers() {
    let folder = Folder::new(
        r#"fn slowly() -> int { sleep(1s); 7 }
        var value = slowly()
        task doomed() { fail("too late") }
        test "ends first" { assert(value == 7); spawn doomed() }"#,
    );
    assert_has(folder.puce("test").exits(0), "1 passed");
}

#[test]
fn a_test_that_does_not_end_fails() {
    let folder =
        Folder::new("test \"stuck\" { gpio.input(1, Pull.Down); wait until gpio.read(1) }");
    assert_has(folder.puce("test --for 2s").exits(3), "the test did not end");
}

#[test]
fn under_qemu_tests_that_need_the_simulator_are_ignored() {
    let ran = Folder::new(MIXED).puce("test --qemu microbit");
    assert_has(ran.exits(3), "  left: 2\n right: 3\n");
    assert_has(&ran.out, "main.puce:4:");
    assert_has(&ran.out, "1 passed; 1 failed; 1 ignored;");
}

#[test]
fn a_function_of_the_firmware_stops_only_the_tests_that_need_it() {
    let script =
        "extern fn beep()\ntest \"quiet\" { assert(!sim.pin(1)) }\ntest \"loud\" { beep() }";
    let ran = Folder::new(script).puce("test");
    assert_has(ran.exits(1), "test quiet ... ok");
    assert_has(&ran.err, "`beep()`");
}
