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
    let folder = Folder::new(
        r#"extern fn motor.go()
        pub fn on_tick() { motor.go() }
        test "loud" { on_tick() }
        test "quiet" { assert(1 + 1 == 2) }
        test "skips it" { if false { motor.go() } }"#,
    );
    let native = cfg!(all(target_arch = "x86_64", target_os = "linux")).then_some("test --native");
    for command in ["test", "test --qemu microbit"].into_iter().chain(native) {
        let ran = folder.puce(command);
        assert_has(ran.exits(1), "test loud ... not run, it needs `motor.go()`, which ");
        assert_has(&ran.out, "test quiet ... ok\ntest skips it ... ok\n");
        assert_has(&ran.out, "INCOMPLETE. 2 passed; 0 failed; 1 not run;");
        assert_has(&ran.err, "1 test did not run: it needs `motor.go()`");
    }
    assert_has(folder.puce("test . quiet").exits(0), "1 passed");
}

#[test]
fn a_test_that_prints_for_ever_fails_with_both_ends_of_its_output() {
    let line = "a forgotten loop writes this. ".repeat(30);
    let script = format!("test \"t\" {{ print(\"first\"); loop {{ print(\"{line}\") }} }}");
    let folder = Folder::new(&script);
    for command in ["test", "test --qemu microbit"] {
        let ran = folder.puce(command);
        for text in ["stdout ----\nfirst\n", " bytes are left out]\n", "the test did not end"] {
            assert_has(ran.exits(3), text);
        }
        assert!(ran.out.len() < 70_000);
    }
}

#[test]
fn each_test_has_its_own_limit_of_tasks() {
    let test = |name: usize, spawns| {
        format!(
            "test \"{name}\" {{ {} sleep(1s); assert(n == {spawns}) }}\n",
            "spawn[64] t(); ".repeat(spawns)
        )
    };
    let tests: String = (0..9).map(|name| test(name, if name == 4 { 4 } else { 3 })).collect();
    let ran = Folder::new(&format!("var n = 0\ntask t() {{ n += 1 }}\n{tests}")).puce("test");
    assert_has(ran.exits(1), "test 4 ... not run, it has too many tasks\ntest 5 ... ok");
    assert_has(&ran.out, "8 passed");
}

#[test]
fn every_test_sees_what_the_initialisers_did() {
    let globals = r#"var count = 1
        var log: list<int, 4>
        fn bump() -> int { count += 1; count }
        fn note(mut into: list<int, 4>) -> int { into.push(7); 0 }
        fn light() -> bool { gpio.output(1); gpio.write(1, true); true }
        fn later() -> int { early * 10 }
        let early = count
        let _bumped = bump()
        let _noted = note(log)
        let _lit = light()
        let late = count + early
        let call = later
        "#;
    let checks = ["count == 2", "late == 3", "log.len() == 1", "sim.pin(1)", "call() == 10"];
    let test = |check| format!("test \"{check}\" {{ assert({check}) }}\n");
    for check in checks {
        assert_has(Folder::new(&(test(check) + globals)).puce("test").exits(0), "1 passed");
    }
    let ran = Folder::new("var zero = 0\nlet _unseen = 1 / zero\ntest \"t\" {}").puce("test");
    assert_has(ran.exits(3), "division by zero");
}

#[test]
fn many_tests_keep_their_order() {
    let test = |n| format!("var g{n} = {n}\ntest \"{n}\" {{ assert(g{n} != 299) }}\n");
    let ran = Folder::new(&(0..600).map(test).collect::<String>()).puce("test");
    let line = |n| format!("test {n} ... {}\n", if n == 299 { "FAILED" } else { "ok" });
    assert_has(ran.exits(3), &(0..600).map(line).collect::<String>());
}
