//! Virtual time: when a scenario acts, what polling takes, and where `--for` ends a run.

use crate::{Folder, assert_has};

/// What a script prints beside a scenario, which neither the fuel nor the back end changes.
#[track_caller]
fn beside(script: &str, scenario: &str) -> String {
    let folder = Folder::new(script).with("s.puce", scenario);
    let run = |more| folder.puce(&format!("run main.puce --scenario s.puce --for 1h{more}"));
    let out = run("").exits(0).to_owned();
    assert_eq!(run(" --fuel 3").exits(0), out);
    if cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        assert_eq!(run(" --native").exits(0), out);
    }
    out
}

#[test]
fn a_polled_register_is_ready_within_one_transfer() {
    let script = "var status: [u8; 1]
        while status[0] == 0 { i2c.write_read(0, 0x48, [0], status) }
        print(now())";
    let scenario =
        "sim.i2c_registers(0, 0x48, 0, [0]); sleep(5ms); sim.i2c_registers(0, 0x48, 0, [1])";
    assert_eq!(beside(script, scenario), "5.07ms\n");
}

#[test]
fn an_edge_keeps_its_time_during_any_transfer() {
    let scenario =
        "sim.i2c_registers(0, 0x3C, 0, [0]); sleep(1ms); sim.set_pin(2, false); print(now())";
    for (transfer, end) in [
        ("i2c.write(0, 0x3C, page)", "92.27ms"),
        ("i2c.read(0, 0x3C, page)", "92.27ms"),
        ("spi.transfer(0, page)", "16.386ms"),
        ("uart.open(0, 100000, Parity.None); uart.write(0, page)", "102.4ms"),
    ] {
        let script = format!(
            "gpio.input(2, Pull.Up); var page: [u8; 1024]
            {transfer}
            print(now(), gpio.wait_edge(2, Edge.Falling, 1s))"
        );
        assert_eq!(beside(&script, scenario), format!("1ms\n{end} 1ms\n"));
    }
}

#[test]
fn a_scenario_takes_part_in_a_transfer_and_sees_none_of_its_future() {
    let script = "var data: [u8; 4] = [1, 2, 3, 4]
        spi.transfer(0, data)
        print(data)
        try { i2c.write(0, 9, [0; 50]) } catch error { print(error.kind) }";
    let scenario = "var bytes: [u8; 4]
        sim.i2c_registers(0, 9, 0, [5])
        sleep(20us)
        print(sim.spi_received(0, bytes))
        sim.spi_reply(0, [7])
        sleep(1ms)
        sim.i2c_peek(0, 9, 0, bytes)
        print(bytes[0])
        sim.i2c_remove(0, 9)";
    assert_eq!(beside(script, scenario), "1\n[255, 255, 7, 255]\n5\nNoAnswer\n");
}

#[test]
fn a_polling_loop_sees_a_short_pulse_when_it_comes() {
    let scenario = "sleep(1234567us); sim.set_pin(2, true); sim.set_adc(0, 1.0)
        sleep(3us); sim.set_pin(2, false); sim.set_adc(0, 0.0)";
    for high in [
        "gpio.read(2)",
        "(adc.read(0) > 0.5)",
        "(now() > 2s || gpio.read(2))",
        "(gpio.read(3) || gpio.read(2))",
    ] {
        let script = format!(
            "gpio.input(2, Pull.Down); gpio.input(3, Pull.Down)
            while !{high} {{ }}
            let start = now()
            while {high} {{ }}
            print(start, now() - start)"
        );
        assert_eq!(beside(&script, scenario), "1.234567s 3us\n", "{high}");
    }
}

#[test]
fn polling_with_no_timeout_moves_the_clock() {
    let scenario = "sleep(500ms); sim.set_pin(2, true); sim.uart_send(0, [1])";
    for (poll, end) in [
        ("gpio.wait_edge(2, Edge.Any, 0s) < 0s", "500ms\n"),
        ("uart.read(0, byte, 0s) == 0", "501.001ms\n"),
    ] {
        let script = format!(
            "gpio.input(2, Pull.Down); uart.open(0, 10000, Parity.None); var byte: [u8; 1]
            while {poll} {{ }}
            print(now())"
        );
        assert_eq!(beside(&script, scenario), end);
    }
}

#[test]
fn no_scenario_changes_how_long_a_script_takes() {
    let script = "gpio.output(1)
        var noise = 1
        for length in [480us, 70us, 6us, 3us, 9ms] {
            let start = now()
            gpio.toggle(1)
            while now() < start + length { }
            let took = now() - start
            assert(took <= length + length / 500 + 2us)
            for _ in 0..15000 { noise = noise ^ noise >> 3 ^ random.below(2) }
            print(took, now(), noise)
        }";
    let alone = beside(script, "");
    for scenario in [
        "loop { sleep(1us) }",
        "loop { }",
        "loop { yield }",
        "while now() < 1h { }",
        "loop { sim.set_pin(2, !sim.pin(2)); sleep(70us) }",
    ] {
        let folder = Folder::new(script).with("s.puce", scenario);
        assert_eq!(folder.puce("run main.puce --scenario s.puce").exits(0), alone, "{scenario}");
    }
}

#[test]
fn computing_takes_no_time_inside_a_busy_wait() {
    let script = "var noise = 1
        for work in 0..400 {
            sleep(1ms)
            for i in 0..30 * work { noise = noise >> 1 ^ i }
            let start = now()
            while now() < start + 6us { }
            assert(now() - start < 10us)
        }
        print(noise != -1)";
    assert_eq!(Folder::new(script).puce("run main.puce").exits(0), "true\n");
}

#[test]
fn a_scenario_can_poll_the_script_and_busy_wait() {
    let script = "gpio.output(1); gpio.input(2, Pull.Down)
        while now() < 20ms { }
        let start = now()
        gpio.write(1, true)
        while !gpio.read(2) { }
        print(now() - start)
        while gpio.read(2) { }
        print(now() - start)";
    let scenario = "while !sim.pin(1) { }
        sleep(100us)
        sim.set_pin(2, true)
        let start = now()
        while now() < start + 58us { }
        sim.set_pin(2, false)";
    assert_eq!(beside(script, scenario), "100us\n158us\n");
}

#[test]
fn a_scenario_shares_the_settings_of_its_script() {
    let script = r#"print(settings.get_int("n", 0))"#;
    assert_eq!(beside(script, r#"settings.set_int("n", 7)"#), "7\n");
}

#[test]
fn a_fault_in_a_scenario_ends_the_run_at_once() {
    let folder = Folder::new("spi.write(0, [0; 600]); print(1)");
    let folder = folder.with("s.puce", "sleep(1ms); fail(\"why\")");
    let ran = folder.puce("run main.puce --scenario s.puce");
    assert_eq!(ran.exits(3), "");
    assert_has(&ran.err, "after 1 ms");
}

#[test]
fn nothing_happens_from_the_limit_on() {
    let frames = "var frame: [u8; 600]\nloop { spi.write(0, frame); print(now()) }";
    for (script, printed) in [
        (frames, "9.602ms\n19.204ms\n"),
        ("print(1); while now() < 20ms { }\nprint(2); sleep(1ms)", "1\n"),
        ("print(1); spi.write(0, [0; 2000]); fail(\"late\")", "1\n"),
        ("print(1); loop { try { spi.write(0, [0; 2000]) } catch _ { }\nprint(2) }", "1\n"),
    ] {
        for fuel in [1, 4_000_000_000_u32] {
            let ran = Folder::new(script).puce(&format!("run main.puce --for 20ms --fuel {fuel}"));
            assert_eq!(ran.exits(0), printed, "{script}");
        }
    }
}

#[test]
fn the_limit_cuts_a_transfer_short() {
    let folder = Folder::new("uart.open(0, 10000, Parity.None)\nuart.write(0, \"abcdef\")");
    let ran = folder.puce("run main.puce --for 2001us --trace t.vcd");
    ran.exits(0);
    assert_has(&ran.err, "\"abc\"\n");
    // The third byte's start bit would be at the limit.
    assert!(folder.read("t.vcd").ends_with("#1901\n1!\n#2001\n"), "{}", folder.read("t.vcd"));
}

#[test]
fn a_test_passes_only_if_it_ends_before_the_limit() {
    let folder = Folder::new(
        r#"task draw() { loop { spi.write(0, [0; 100]); yield } }
        task poll() { loop { yield } }
        test "early beside transfers" { spawn draw(); sleep(5ms) }
        test "early beside polling" { spawn poll(); sleep(9ms) }
        test "late in a transfer" { spi.write(0, [0; 1000]) }
        test "late in a busy-wait" { while now() < 10ms { } }"#,
    );
    assert_has(folder.puce("test main.puce early --for 10ms").exits(0), "2 passed");
    assert_has(folder.puce("test main.puce late --for 10ms").exits(3), "0 passed; 2 failed");
}

#[test]
fn the_limit_holds_under_qemu_whatever_the_fuel() {
    for fuel in [100, 4_000_000_000_u32] {
        let run = |script, more| {
            let command = format!("run main.puce --qemu microbit --for 5ms --fuel {fuel}{more}");
            Folder::new(script).puce(&command)
        };
        let ran = run("loop { print(\"at\", now() / 1us, \"us\") }", "");
        let time = |line: &str| line.strip_prefix("at ")?.strip_suffix(" us")?.parse().ok();
        let times: Vec<u32> = ran.exits(0).lines().map(|line| time(line).unwrap()).collect();
        assert!((4900..5000).contains(times.last().unwrap()), "{times:?}");

        assert_eq!(run("while now() < 5ms { }\nprint(1); fail(\"late\")", "").exits(0), "");

        let ran = run("loop { }", " --count");
        let (_, count) = ran.err.trim_end().rsplit_once(' ').unwrap();
        assert!(count.parse::<u32>().unwrap() < 5_210_000, "{count}");
    }
}
