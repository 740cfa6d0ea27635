//! On a micro:bit at its real speed, no script keeps the next one out for long.

use puce_support::rig::{Rig, firmware};

/// The most microseconds of the board's own time that replacing a script may take.
const PATIENCE: u32 = 3_000_000;

fn worst_scripts() -> Vec<String> {
    let endless = |before: &str, line: &str, lines| {
        format!("{before}\nloop {{\n{}}}", format!("{line}\n").repeat(lines))
    };
    let full_store = "try { for n in 0..500 { settings.set_int(\"key {n}\", n) } } catch _ {}";
    let open = "uart.open(0, 115200, Parity.None); var into: [u8; 1]";
    let edges = "for pin in [1, 2, 3, 17, 26] { gpio.input(pin, Pull.Up) }";
    vec![
        endless("var x = (now() / 1s) as float + 1.1", "x = math.sqrt(x) + 1.5", 1500),
        endless("var c: i64 = now() / 1us", "c = (0x7123456789abcdef - c) / 3", 500),
        endless("var a: [u8; 7001]", "a[1..].copy_from(a[..7000])", 100),
        endless(full_store, "_ = settings.get_int(\"missing\", 0)", 100),
        endless("var n = 0", "n += 1; settings.set_int(\"n\", n)", 100),
        endless(&format!("var text = [65 as u8; 7000]; {edges}"), "print(text)", 10),
        endless(open, "uart.write(0, \"noise\\0 on the line\"); _ = uart.read(0, into, 0s)", 10),
        endless(
            &format!(
                "{edges}\ntask t() {{ loop {{ _ = gpio.wait_edge(1, Edge.Any, 1ms) }} }}
                 for _ in 0..25 {{ spawn[25] t() }}"
            ),
            "yield",
            1,
        ),
    ]
}

#[test]
fn the_worst_scripts_are_replaced_within_three_seconds() {
    let rig = Rig::paced(&firmware(None));
    for script in worst_scripts() {
        rig.send(&script, "--port PORT").stop_at("passed its trial");
        let start = rig.microseconds();
        let replacing = rig.send("print(\"replaced\")", "--port PORT");
        replacing.until("replaced\n");
        let taken = rig.microseconds() - start;
        replacing.end().says(0, &[]);
        let name = script.lines().rev().nth(1).unwrap();
        println!("{taken} µs for {name}");
        assert!(taken < PATIENCE, "{taken} µs for {name}");
    }
}
