//! Holds each stock firmware to its `board.toml`.

use std::collections::BTreeSet;
use std::fs;

use itertools::{Itertools, iproduct};
use object::{Object, ObjectSection, ObjectSymbol};
use puce_boards::{Board, Parity};
use puce_firmware::stock;
use puce_script::Target;
use puce_update::Config;

use crate::{Folder, ROOT};

/// Each call with whether the description says that its device is there.
fn probes(board: &'static Board) -> Vec<(String, bool)> {
    let (wiring, limits) = (&board.wiring, &board.limits);
    let mut probes = Vec::new();
    for pin in 0..64 {
        let wait =
            format!("gpio.input({pin}, Pull.Up); let _ = gpio.wait_edge({pin}, Edge.Any, 1ms)");
        probes.push((format!("gpio.output({pin})"), wiring.pin_numbers().contains(&pin)));
        probes.push((wait, wiring.edge_numbers().contains(&pin)));
    }
    for number in 0..4 {
        probes.push((format!("i2c.write({number}, 0x50, [0])"), number < wiring.i2c));
        probes.push((format!("uart.open({number}, 9600, Parity.None)"), number < wiring.uart));
    }
    let bauds = [300, 1200, 2400, 4800, 9600, 14_400, 19_200, 38_400, 57_600, 115_200, 921_600];
    for (baud, parity) in iproduct!(bauds, [Parity::None, Parity::Even, Parity::Odd]) {
        let opens = limits.bauds.as_ref().is_none_or(|bauds| bauds.contains(baud))
            && limits.parities.as_ref().is_none_or(|parities| parities.contains(&parity));
        probes.push((format!("uart.open(0, {baud}, Parity.{parity:?})"), opens));
    }
    probes.retain(|(call, _)| offers(board, call.split('.').next().unwrap()));
    probes
}

fn offers(board: &'static Board, module: &str) -> bool {
    Target::stock(Some(board)).interface.contains(&format!(" fn {module}."))
}

#[test]
fn an_emulated_firmware_has_the_devices_and_speeds_that_are_described() {
    for board in Board::stock_emulated() {
        let probes = probes(board);
        // A bus with nothing on it is still there.
        let attempt = |(call, _): &(String, bool)| {
            format!("print(try {{ {call}; true }} catch e {{ e.kind == ErrorKind.NoAnswer }})\n")
        };
        let folder = Folder::new(&probes.iter().map(attempt).join(""));
        let ran = folder.puce(&format!("run main.puce --qemu {}", board.name));
        for ((call, described), found) in probes.iter().zip_eq(ran.exits(0).lines()) {
            assert_eq!(found, described.to_string(), "{call} on {}", board.name);
        }
    }
}

/// Nothing runs these, so the test reads the pin lists that their sources have.
#[test]
fn a_firmware_that_is_only_compiled_lists_the_pins_that_are_described() {
    for board in Board::stock().iter().filter(|board| board.machine.is_none()) {
        let between = |file: &str, start: &str, end: &str| {
            let path = format!("{ROOT}/firmware/boards/{}/src/{file}", board.name);
            let text = fs::read_to_string(path).unwrap();
            text.split_once(start).unwrap().1.split_once(end).unwrap().0.replace("PIN_", "")
        };
        let pins = numbers(&between("main.rs", "Pins::new(pins!(", ")"));
        assert_eq!(pins, board.wiring.pin_numbers().collect(), "{}", board.name);
        let edges = numbers(&between("devices.rs", "), [", "]"));
        assert_eq!(edges, board.wiring.edge_numbers().collect(), "{}", board.name);
    }
}

/// No script can ask for these, so the test reads them from the declarations in the sources.
#[test]
fn a_firmware_declares_the_limits_that_are_described() {
    for board in Board::stock().iter().filter(|board| board.limits.edge_queue.is_some()) {
        let read = |folder: &str| {
            let files = fs::read_dir(format!("{ROOT}/firmware/{folder}/src")).unwrap();
            files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).join("")
        };
        let mut source = read(&format!("boards/{}", board.name));
        if source.contains("puce_embassy") {
            source += &read("embassy");
        }
        // The numbers that follow `name` on the first line that holds it.
        let declared = |name: &str| {
            let line = source.split_once(name).unwrap().1.lines().next().unwrap().replace('_', "");
            let words = line.split(|c: char| !c.is_ascii_alphanumeric());
            let number = |word: &str| match word.strip_prefix("0x") {
                Some(digits) => u32::from_str_radix(digits, 16).ok(),
                None => word.parse().ok(),
            };
            words.filter_map(number).collect_vec()
        };
        let limits = &board.limits;
        for (name, described) in [
            ("const DEPTH:", limits.edge_queue),
            ("PERIOD:", limits.edge_period),
            ("type Pins = Gpio<", limits.watchers),
            ("Queue<u8,", limits.receive_queue),
        ] {
            assert_eq!(declared(name).last().copied(), described, "{name} on {}", board.name);
        }
        let name = if source.contains("SETTINGS:") { "SETTINGS:" } else { "Settings::new(" };
        let ([start, end], (sectors, bytes)) =
            (<[u32; 2]>::try_from(declared(name)).unwrap(), limits.settings_sectors.unwrap());
        assert_eq!(end - start, sectors * bytes, "the settings of {}", board.name);
    }
}

#[test]
fn a_board_offers_and_lists_what_is_described() {
    for board in Board::stock() {
        let (wiring, words) = (&board.wiring, board.peripherals.join("; "));
        let others =
            [("gpio", wiring.pins != 0), ("settings", board.limits.settings_sectors.is_some())];
        for (module, is_there) in
            wiring.counts().map(|(name, n)| (name, n > 0)).into_iter().chain(others)
        {
            assert_eq!(offers(board, module), is_there, "{module} on {}", board.name);
            assert_eq!(words.contains(module), is_there, "{module} on {}", board.name);
        }
        let gpio = || board.peripherals.iter().filter(|line| line.starts_with("gpio:"));
        let edges = gpio().filter_map(|line| Some(line.split_once("edges on")?.1)).join(" ");
        assert_eq!(numbers(&gpio().join(" ")), wiring.pin_numbers().collect(), "{}", board.name);
        assert_eq!(numbers(&edges), wiring.edge_numbers().collect(), "{}", board.name);
    }
}

#[test]
fn the_largest_image_fits_in_a_slot() {
    for board in Board::stock() {
        let bytes = fs::read(stock::firmware(board).unwrap()).unwrap();
        let elf = object::File::parse(&*bytes).unwrap();
        let address = |name| elf.symbol_by_name(name).unwrap().address();
        let config = elf.symbol_by_name(Config::SYMBOL).map(|symbol| {
            let section = elf.section_by_index(symbol.section_index().unwrap()).unwrap();
            let record = section.data_range(symbol.address(), Config::RECORD_SIZE as u64);
            Config::from_record(record.unwrap().unwrap()).unwrap()
        });
        assert_eq!(config.is_some(), board.chip.is_some(), "{}", board.name);
        let region = address("_puce_scripts_end") - address("_puce_scripts_start");
        let room = config.map_or(region, |config| config.capacity().into());
        assert!(u64::from(board.script_flash) <= room, "{} has {room} bytes", board.name);
    }
}

/// The numbers that stand alone in a text, where `2 to 4` is three of them.
fn numbers(text: &str) -> BTreeSet<u8> {
    let words = text.split([' ', ',', ';', '\n']).collect_vec();
    let ranges = words.windows(3).filter(|words| words[1] == "to");
    let ranges = ranges.filter_map(|words| Some(words[0].parse().ok()?..=words[2].parse().ok()?));
    words.iter().flat_map(|word| word.parse()).chain(ranges.flatten()).collect()
}
