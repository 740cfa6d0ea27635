//! `puce run` on the simulator.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Folder, assert_has};

const BLINK: &str = "gpio.output(13)\nevery 500ms { gpio.toggle(13) }";

/// The changes of each variable of a value change dump, as `TIME=VALUE`.
fn changes(dump: &str, name: &str) -> String {
    let mut parser = vcd::Parser::new(dump.as_bytes());
    let code = parser.parse_header().unwrap().find_var(&["puce", name]).unwrap().code;
    let mut now = 0;
    let mut changes = Vec::new();
    for command in parser {
        match command.unwrap() {
            vcd::Command::Timestamp(time) => {
                assert!(time >= now);
                now = time;
            }
            vcd::Command::ChangeScalar(id, value) if id == code => {
                changes.push(format!("{now}={value}"))
            }
            vcd::Command::ChangeReal(id, value) if id == code => {
                changes.push(format!("{now}={value}"))
            }
            _ => {}
        }
    }
    changes.join(" ")
}

#[test]
fn pins_show_on_standard_error_in_bounded_space() {
    let ran = Folder::new(BLINK).puce("run main.puce --for 1h");
    assert_eq!(ran.exits(0), "");
    assert_has(&ran.err, "0.500000 s  pin 13     low\n");
    assert_has(&ran.err, "low, 7200 changes\n");
    assert!(ran.err.lines().count() < 25, "{}", ran.err);
}

#[test]
fn a_script_without_hardware_shows_nothing_more() {
    let ran = Folder::new("sleep(24h)\nprint(now() / 1h)").puce("run main.puce");
    assert_eq!((ran.exits(0), &*ran.err), ("24\n", ""));
}

#[test]
fn runs_repeat_exactly_whatever_the_fuel() {
    let folder = Folder::new(
        "var spins = 0\nwhile now() < 3ms { spins += 1 }\nprint(spins, now(), random.below(1000000))",
    );
    let first = folder.puce("run main.puce");
    assert_eq!(first.exits(0), folder.puce("run main.puce").exits(0));
    assert_eq!(first.exits(0), folder.puce("run main.puce --fuel 7").exits(0));
}

#[test]
fn busy_waits_end_on_time() {
    let folder = Folder::new(
        "for length in [10us, 1ms, 10s] {
            let start = now()
            while now() - start < length { }
            print(now() - start <= length + length / 1000 + 3us)
        }",
    );
    assert_eq!(folder.puce("run main.puce").exits(0), "true\ntrue\ntrue\n");
}

#[test]
fn the_limit_stops_a_script_that_never_waits() {
    for script in ["loop { }", "loop { yield }", "gpio.output(1)\nloop { gpio.toggle(1) }"] {
        assert_eq!(Folder::new(script).puce("run main.puce --for 50ms").exits(0), "");
    }
}

#[test]
fn a_polling_script_sees_its_scenario_at_the_exact_time() {
    let folder =
        Folder::new("gpio.input(2, Pull.Down)\nwhile !gpio.read(2) { }\nprint(now(), adc.read(0))");
    let folder = folder.with(
        "s.puce",
        "sim.set_adc(0, 0.5)\nsleep(25001us)\nsim.set_pin(2, true)\nloop { sleep(1s) }",
    );
    assert_eq!(folder.puce("run main.puce --scenario s.puce").exits(0), "25.001ms 0.5\n");
}

#[test]
fn a_fault_in_a_scenario_shows_its_own_line() {
    let folder = Folder::new(BLINK).with("s.puce", "sleep(700ms)\nassert(sim.pin(13))");
    let ran = folder.puce("run main.puce --scenario s.puce");
    ran.exits(3);
    assert_has(&ran.err, "s.puce:2:");
}

#[test]
fn only_tests_and_scenarios_have_the_sim_module() {
    Folder::new("sim.set_pin(1, true)").puce("run main.puce").exits(1);
}

#[test]
fn a_board_limits_functions_pins_and_ram() {
    for (script, status, cause) in [
        ("adc.read(0)", 1, "adc"),
        ("gpio.output(24)", 3, "no such pin"),
        ("gpio.input(4, Pull.Up)\ngpio.wait_edge(4, Edge.Any, 1s)", 3, "no such pin"),
        ("var big: [u8; 9000]\nbig[random.below(9000)] = 1\nprint(big[7])", 1, "RAM"),
    ] {
        let folder = Folder::new(script);
        folder.puce("run main.puce").exits(0);
        let ran = folder.puce("run main.puce --board microbit");
        ran.exits(status);
        assert_has(&ran.err, cause);
    }
}

#[test]
fn a_trace_has_every_wire_and_ends_in_the_safe_states() {
    let folder = Folder::new(
        r#"gpio.output(4)
        uart.open(0, 10000, Parity.Even)
        sleep(1ms)
        gpio.write(4, true)
        pwm.set(1, 0.3)
        uart.write(0, [0x07])
        spi.write(0, [0x80])
        i2c.write(0, 0x40, [])"#,
    );
    folder.puce("run main.puce --trace t.vcd").exits(3);
    let dump = folder.read("t.vcd");
    assert_eq!(changes(&dump, "pin4"), "0=z 0=0 1000=1 2228=0");
    assert_eq!(changes(&dump, "pwm1"), "0=0 1000=0.3 2228=0");
    // Start, three ones, five zeros, then the parity bit and the stop bit.
    assert_eq!(changes(&dump, "uart0_tx"), "0=1 1001=0 1101=1 1401=0 1901=1");
    assert_eq!(changes(&dump, "spi0_mosi"), "0=0 2101=1 2103=0");
    // Start, the address 1000000 and a write, no acknowledge, stop.
    assert_eq!(changes(&dump, "i2c0_sda"), "0=1 2126=0 2130=1 2140=0 2210=1 2220=0 2226=1");
}

#[test]
fn a_plot_keeps_text_as_text_and_stays_small() {
    let script = format!("uart.open(0, 9600, Parity.None)\nuart.write(0, \"<b>&\")\n{BLINK}");
    let folder = Folder::new("").with("a&b.puce", &script);
    folder.puce("run a&b.puce --for 10h --plot p.svg").exits(0);
    let plot = folder.read("p.svg");
    assert_has(&plot, ">a&amp;b.puce<");
    assert_has(&plot, "\"&lt;b&gt;&amp;\"");
    assert_has(&plot, ">10 h<");
    assert!(plot.len() < 100_000, "{} bytes", plot.len());
}

#[test]
fn real_time_is_not_skipped() {
    let start = Instant::now();
    Folder::new("sleep(1h)").puce("run main.puce --realtime --for 300ms").exits(0);
    assert!(start.elapsed() >= Duration::from_millis(300));
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_keeps_its_trace() {
    let folder = Folder::new(BLINK);
    let mut child = Command::new(env!("CARGO_BIN_EXE_puce"))
        .args(["run", "main.puce", "--realtime", "--trace", "t.vcd"])
        .current_dir(folder.path(""))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("high")));
    Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert!(!child.wait().unwrap().success());
    assert!(changes(&folder.read("t.vcd"), "pin13").starts_with("0=z 0=0 0=1"));
}
