//! The scripts in examples/ pass their tests, and run as their first lines say.

use std::fs;

use crate::{Folder, ROOT, assert_has, puce_in};

#[test]
fn every_example_passes_its_tests_at_every_level() {
    for level in [&[][..], &["-O0"], &["-Os"]] {
        let ran = puce_in(ROOT.as_ref(), &[&["test", "examples"], level].concat());
        assert_eq!(ran.exits(0).matches("test result: ok").count(), 8);
        assert!(!ran.err.contains("warning"), "{}", ran.err);
    }
}

#[test]
fn every_example_runs_by_the_command_in_its_header() {
    for (name, expected) in [
        ("blink", "low, 6 changes"),
        ("thermostat", "target 22.0, heater"),
        ("weather", "25.08 °C, 1006.53 hPa, 45 %\nsensor: the device does not answer\n"),
        ("nmea", "48.8583, 2.2945 at 35.0 m, 9 satellites\n"),
        ("infrared", "address 0x04, command 0x08, repeats 2\n"),
        ("modbus", "01 83 02 C0 F1"),
        ("leds", "5 transfers"),
    ] {
        let text = fs::read_to_string(format!("{ROOT}/examples/{name}.puce")).unwrap();
        let command = text.lines().find_map(|line| line.strip_prefix("//     puce ")).unwrap();
        let words = command.split(' ').map(|word| match word.starts_with("examples/") {
            true => format!("{ROOT}/{word}"),
            false => word.to_owned(),
        });
        let words: Vec<_> = words.collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let folder = Folder::new("");
        let ran = puce_in(&folder.path(""), &words);
        assert_has(&[ran.exits(0), &ran.err].concat(), expected);
        if name == "thermostat" {
            let in_the_manual = fs::read_to_string(format!("{ROOT}/docs/images/thermostat.svg"));
            assert!(
                folder.read("room.svg") == in_the_manual.unwrap(),
                "the manual's plot is stale"
            );
        }
    }
}
