//! The stock firmwares, with their devices watched and driven from outside QEMU.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Duration;

use object::{Object, ObjectSection, SectionFlags};
use puce_base::run::Request;
use puce_boards::Board;
use puce_firmware::events::Event;
use puce_firmware::interface::Interface;
use puce_firmware::qemu::{self, Emulator, Pace, Qemu};
use puce_firmware::stock;
use puce_script::Target;

use crate::{Folder, ROOT, assert_has, compile};

/// Only a broken board takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A script on an emulated board. QEMU's arguments name files in its folder as `@NAME`.
struct Bench {
    emulator: Emulator,
    folder: Folder,
}

impl Bench {
    fn start(board: &str, folder: Folder, realtime: bool, arguments: &str) -> Self {
        let board = Board::named(board).unwrap();
        let image = compile(&folder.read("main.puce"), Target::stock(Some(board))).image;
        let place = folder.path("").display().to_string();
        // Inside one of QEMU's options a comma is written twice.
        let place = |word: &str| place.replace(',', if word.starts_with('@') { "," } else { ",," });
        let arguments =
            arguments.split_whitespace().map(|word| word.replace('@', &place(word)).into());
        let options = qemu::Options { realtime, arguments: arguments.collect() };
        let request = Request { limit: Some(PATIENCE), ..Default::default() };
        let (elf, machine) = (stock::firmware(board).unwrap(), board.emulated().unwrap());
        Self {
            emulator: Emulator::start(&elf, machine, &image, &request, &options).unwrap(),
            folder,
        }
    }

    /// The next line that the script prints.
    fn line(&mut self) -> String {
        let mut line = String::new();
        while !line.ends_with('\n') {
            match self.emulator.next_event().unwrap() {
                Event::Started => {}
                Event::Printed(text) => line += &text,
                other => panic!("{other:?} after {line:?}"),
            }
        }
        line.trim_end().to_owned()
    }

    fn connect(&self, name: &str) -> Socket {
        let stream = UnixStream::connect(self.folder.path(name)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Socket(BufReader::new(stream))
    }

    /// Gives QEMU's machine protocol one command.
    fn command(&self, json: &str) {
        let mut socket = self.connect("qmp");
        socket.ask(r#"{"execute": "qmp_capabilities"}"#, r#"{"return"#);
        socket.ask(json, r#"{"return"#);
    }
}

struct Socket(BufReader<UnixStream>);

impl Socket {
    /// Sends a line, and gives the first line back that starts with `start`.
    fn ask(&mut self, line: &str, start: &str) -> String {
        self.0.get_mut().write_all(format!("{line}\n").as_bytes()).unwrap();
        (&mut self.0).lines().map(Result::unwrap).find(|line| line.starts_with(start)).unwrap()
    }
}

const QMP: &str = "-qmp unix:@qmp,server=on,wait=off";

#[test]
fn the_microbit_blinks_and_lets_go_of_the_pin_on_a_fault() {
    let folder = Folder::new(
        "gpio.output(13)\nfor _ in 0..3 { sleep(100ms); gpio.toggle(13) }\nfail(\"stop\")",
    );
    let mut bench =
        Bench::start("microbit", folder, false, "-trace nrf51_gpio_update_output_irq -D @log");
    while !matches!(bench.emulator.next_event().unwrap(), Event::Faulted(_)) {}
    // The log is whole once QEMU has ended.
    assert!(bench.emulator.next_event().is_err());
    let log = bench.folder.read("log");
    let levels: Vec<_> =
        log.lines().filter_map(|line| line.split("line 13 value ").nth(1)).collect();
    assert_eq!(levels, ["0", "1", "0", "1", "-1"], "{log}");
}

#[test]
fn the_microbit_reacts_to_its_button() {
    let folder = Folder::new(
        r#"gpio.input(17, Pull.Up)
        for edge in [Edge.Falling, Edge.Rising] {
            print("ready")
            let at = gpio.wait_edge(17, edge, 1min)
            print(gpio.read(17), at >= 0s && at <= now())
        }"#,
    );
    let arguments = "-accel tcg -qtest unix:@qtest,server=on,wait=off";
    let mut bench = Bench::start("microbit", folder, true, arguments);
    let mut socket = None;
    for (level, expected) in [(0, "false true"), (1, "true true")] {
        assert_eq!(bench.line(), "ready");
        let socket = socket.get_or_insert_with(|| bench.connect("qtest"));
        socket.ask(&format!("set_irq_in /machine/nrf51 unnamed-gpio-in 17 {level}"), "OK");
        assert_eq!(bench.line(), expected);
    }
}

#[test]
fn two_tasks_on_the_microbit_each_see_its_button() {
    let folder = Folder::new(
        r#"gpio.input(17, Pull.Up)
        var seen = 0
        task count() { loop { if gpio.wait_edge(17, Edge.Any, 1min) >= 0s { seen += 1 } } }
        spawn count()
        spawn count()
        for edges in 1..=3 {
            sleep(1ms)
            print(seen)
            wait until seen == 2 * edges
        }"#,
    );
    let arguments = "-accel tcg -qtest unix:@qtest,server=on,wait=off";
    let mut bench = Bench::start("microbit", folder, true, arguments);
    assert_eq!(bench.line(), "0");
    let mut socket = bench.connect("qtest");
    for (level, seen) in [(0, "2"), (1, "4")] {
        socket.ask(&format!("set_irq_in /machine/nrf51 unnamed-gpio-in 17 {level}"), "OK");
        assert_eq!(bench.line(), seen);
    }
}

#[test]
fn the_microbit_answers_on_its_uart() {
    let folder = Folder::new(
        r#"uart.open(0, 115200, Parity.None)
        print("ready")
        var line: string<32>
        var byte: [u8; 1]
        while uart.read(0, byte, 1min) == 1 {
            if byte[0] != '\n' { line.push(byte[0]); continue }
            uart.write(0, "twice {line} is {2 * line.parse_int()}\n")
            line.clear()
        }"#,
    );
    let mut bench = Bench::start("microbit", folder, true, "-serial unix:@uart,server=on,wait=off");
    assert_eq!(bench.line(), "ready");
    let mut uart = bench.connect("uart");
    assert_eq!(uart.ask("21", ""), "twice 21 is 42");
    assert_eq!(uart.ask("-123456789", ""), "twice -123456789 is -246913578");
}

#[test]
fn the_microbit_keeps_a_setting_over_a_reset() {
    let folder = Folder::new(
        r#"let boots = settings.get_int("boots", 0) + 1
        settings.set_int("boots", boots)
        // Enough to go round all the pages.
        for i in 0..300 { settings.set_int("wear", i) }
        print("boot", boots)
        sleep(1h)"#,
    );
    let mut bench = Bench::start("microbit", folder, true, QMP);
    for boot in 1..=3 {
        assert_eq!(bench.line(), format!("boot {boot}"));
        bench.command(r#"{"execute": "system_reset"}"#);
    }
}

#[test]
fn a_driver_on_the_mps2_reads_a_tmp105_and_writes_an_eeprom() {
    let folder = Folder::new(
        r#"fn celsius() -> float {
            var raw: [u8; 2]
            i2c.write_read(0, 0x48, [0], raw)
            bytes.i16_be(raw, 0) / 256.0
        }

        // Twelve bits of resolution.
        i2c.write(0, 0x48, [1, 0x60])
        try { i2c.write(0, 0x33, [0]) } catch error { print(error.kind) }
        wait until celsius() != 0.0
        var record: [u8; 6] = [0x01, 0x10, 0, 0, 0, 0]
        bytes.set_f32_be(record, 2, celsius())
        i2c.write(0, 0x50, record)
        var back: [u8; 4]
        i2c.write_read(0, 0x50, record[0..2], back)
        print(bytes.f32_be(back, 0))"#,
    );
    let folder = folder.with("eeprom", "\0".repeat(512));
    let arguments = format!(
        "{QMP} -device tmp105,id=t,bus=i2c,address=0x48 -drive if=none,id=e,format=raw,file=@eeprom \
         -device at24c-eeprom,bus=i2c,address=0x50,rom-size=512,drive=e"
    );
    let mut bench = Bench::start("mps2-an386", folder, true, &arguments);
    assert_eq!(bench.line(), "NoAnswer");
    bench.command(
        r#"{"execute": "qom-set", "arguments": {"path": "/machine/peripheral/t", "property": "temperature", "value": 21625}}"#,
    );
    assert_eq!(bench.line(), "21.625");
    assert_eq!(
        fs::read(bench.folder.path("eeprom")).unwrap()[0x110..0x114],
        21.625f32.to_be_bytes()
    );
}

/// It also builds the boards that nothing emulates.
#[test]
fn each_stock_interface_is_fresh_and_takes_no_flash() {
    for board in Board::stock() {
        let elf = stock::firmware(board).unwrap();
        let built = Interface::read(&elf).unwrap();
        let remedy =
            format!("puce interface {elf:?} > firmware/boards/{}/interface.puce", board.name);
        let carried = Target::stock(Some(board)).interface;
        assert_eq!(built.text.trim_end(), carried.trim_end(), "run {remedy}");
        assert_eq!(built.ram, Some(board.script_ram), "{}", board.name);

        let bytes = fs::read(&elf).unwrap();
        let file = object::File::parse(&*bytes).unwrap();
        let flags = file.section_by_name(puce_vm::embed::SECTION).unwrap().flags();
        let allocated = u64::from(object::elf::SHF_ALLOC);
        assert!(matches!(flags, SectionFlags::Elf { sh_flags } if sh_flags & allocated == 0));
    }
}

#[test]
fn the_embedding_examples_build_and_the_bare_loop_runs() {
    let target = "thumbv7em-none-eabihf";
    let built = |name: &str, script: &str| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(format!("{ROOT}/firmware")).env_remove("CARGO_TARGET_DIR");
        cargo.args(["build", "--quiet", "--release", "--target", target]);
        assert!(cargo.arg(format!("--package=example-{name}")).status().unwrap().success());
        let script = fs::read_to_string(format!("{ROOT}/firmware/examples/{name}/{script}"));
        let folder = Folder::new(&script.unwrap());
        let elf = format!("{ROOT}/firmware/target/{target}/release/example-{name}");
        fs::copy(elf, folder.path("fw.elf")).unwrap();
        folder.puce("build main.puce --firmware fw.elf -o main.pbc").exits(0);
        folder
    };
    built("embassy", "flash.puce");

    let folder = built("bare-loop", "fan.puce");
    let machine = Board::named("mps2-an386").unwrap().emulated().unwrap();
    let qemu = Qemu::new(machine, Some(&folder.path("fw.elf")), Pace::Repeatable);
    let out =
        qemu.with_semihosting().with_file(&folder.path("main.pbc"), 0x40000).output().unwrap();
    assert_has(&out, "fan policy loaded\n25 C: fan at 0%\n40 C: fan at 25%\n");
    assert_has(&out, "80 C: fan at 100%, alarm\n");
}
