//! Boards that users describe themselves.

use std::fs;

use puce_boards::Board;
use puce_firmware::stock;

use crate::{Folder, Ran};

const SIZES: &str = "target = \"thumbv7em-none-eabihf\"\n[script]\nram = 2048\nflash = 1000\n";
const PINS: &str = "[gpio]\npins = [4, 63]\nedges = [4]\n[adc]\nchannels = 2\n";

/// A folder with `a.puce`, and this description as `carte,é/board.toml`.
fn described(script: &str, description: &str) -> Folder {
    let folder = Folder::with_script(script);
    folder.write("carte,é/board.toml", description);
    folder
}

#[test]
fn the_simulator_and_the_compiler_keep_to_a_description() {
    let windows = format!("\u{feff}{SIZES}{PINS}").replace('\n', "\r\n");
    let folder = described("gpio.output(63)\nprint(adc.read(1))\ngpio.output(5)", &windows);
    for board in ["carte,é", "carte,é/board.toml"] {
        folder.puce(&format!("run a.puce --board {board}")).says(3, &["a.puce:3"]);
    }
    folder.write("b.puce", "var big: [int; 600]\nbig[random.below(9)] = 1\nprint(big)");
    folder.puce("check b.puce --board carte,é").says(1, &["bytes of RAM", "carte,é"]);
    folder.write("c.puce", format!("print(\"{}\")", "long ".repeat(300)));
    folder.puce("check c.puce --board carte,é").says(1, &["carte,é has room for 1000"]);
    folder.puce("run a.puce --qemu carte,é").says(1, &["board.toml names no QEMU machine"]);

    let listing = folder.puce("boards carte,é").succeeds();
    let sizes = "carte,é\n  a script has 2 KiB of RAM and 1000 bytes of flash\n";
    assert!(listing.starts_with(&format!("{sizes}  gpio: 4, 63\n  edges: 4\n  adc: 0, 1\n\n")));
}

#[test]
fn a_description_holds_for_the_firmware_that_it_names() {
    let description = format!("firmware = \"mine.puce\"\n{SIZES}{PINS}");
    let folder = described("gpio.output(4)\ngpio.output(5)", &description);
    let run = || folder.puce("run a.puce --board carte,é");
    run().says(1, &["board.toml: `firmware`: cannot read", "mine.puce"]);
    folder.write("carte,é/mine.puce", "extern fn gpio.output(pin: int)\nextern fn beep()");
    run().says(3, &["a.puce:2"]);
    folder.write("a.puce", "beep()");
    folder.puce("check a.puce --board carte,é").says(0, &[]);
    run().says(1, &["`beep()`, which the simulator lacks"]);
    folder.write("a.puce", "gpio.toggle(4)");
    run().says(1, &["toggle"]);
}

#[test]
fn a_project_finds_its_description_from_any_folder() {
    let folder = described("", &format!("{SIZES}{PINS}"));
    folder.puce("new own --board carte,é --with-firmware").says(1, &["carte,é has none"]);
    folder.puce("new own --board carte,é").says(0, &[]);
    let choices = folder.read("own/puce.toml");
    assert!(choices.contains("board = \"../carte,é/board.toml\""), "{choices}");
    folder.write("own/main.puce", "gpio.output(4)\ngpio.output(5)");
    folder.puce("run own/main.puce").says(3, &["main.puce:2"]);
    let below = folder.command("run").current_dir(folder.path("own/.github")).output().unwrap();
    Ran::from(below).says(3, &["main.puce:2"]);

    folder.write("carte,é/board.toml", format!("chips = 1\n{SIZES}"));
    folder.puce("run own/main.puce").says(1, &["puce.toml: `board`", "board.toml:1", "`chips`"]);
}

#[test]
fn mistakes_in_a_description_name_their_key_and_cause() {
    let folder = described("print(1)", "");
    let refuses = |text: &str, parts: &[&str]| {
        folder.write("bad.toml", text);
        folder.puce("run a.puce --board bad.toml").says(1, &[&["bad.toml"], parts].concat());
    };
    let qemu = "[qemu]\nprogram = \"qemu-system-arm\"\n";
    for (tables, parts) in [
        ("[gpio]\npins = [\n1,\n64,\n]", ["`gpio.pins`", "64 is outside the range 0 to 63"]),
        ("[gpio]\npins = [-1]", [":6:", "-1 is outside"]),
        ("[gpio]\npins = [1]\nedges = [2]", ["`gpio.edges`", "pin 2"]),
        ("[gpio]\npin = [1]", ["`gpio`", "unknown field `pin`"]),
        ("[i2c]\nbuses = 5", ["`i2c.buses`", "range 0 to 4"]),
        ("[uart]\nports = \"two\"", ["`uart.ports`", "expected a whole number"]),
        ("[uart]\nports = 1\nbauds = 9600", ["`uart.bauds`", "a list of speeds"]),
        ("[uart]\nports = 1\nbauds = { from = 2, to = 1 }", ["`uart.bauds`", "is empty"]),
        ("[uart]\nports = 1\nparities = [\"mark\"]", ["`uart.parities`", "`mark`"]),
        (qemu, ["`qemu`", "missing field `machine`"]),
        (&format!("{qemu}machine = \"virt,dumpdtb=x\""), ["`qemu.machine`", "is not a name"]),
        ("[gpio", [":5:", "expected `]`"]),
    ] {
        refuses(&format!("{SIZES}{tables}"), &parts);
    }
    refuses(&SIZES.replace("thumb", "--config="), &["`target`", "is not a name"]);
    refuses(&SIZES.replace("2048", "0"), &["`script.ram`", "0 is outside"]);
    refuses("", &["missing field `target`"]);
    folder.puce("run a.puce --board gone.toml").says(1, &["cannot read gone.toml"]);
    folder.puce("run a.puce --board .").says(1, &["cannot read ./board.toml"]);
}

#[test]
fn a_description_chooses_the_machine_and_its_words_reach_qemu_whole() {
    // This machine has no stock board, but the same memory and timers as one that has.
    let machine = "[qemu]\nprogram = \"qemu-system-arm\"\nmachine = \"mps2-an500\"\n\
                   arguments = [\"-D\", \"-log, $(date); é\", \"-d\", \"unimp\"]";
    let folder = described("sleep(1s)\nprint(now() / 1s)", &format!("{SIZES}{machine}"));
    folder.puce("run a.puce --qemu carte,é").says(1, &["board.toml names no firmware"]);

    let elf = stock::firmware(Board::named("mps2-an386").unwrap()).unwrap();
    fs::copy(elf, folder.path("carte,é/-my firmware.elf")).unwrap();
    let description = format!("firmware = \"-my firmware.elf\"\n{SIZES}{machine}");
    folder.write("carte,é/board.toml", description);
    let ran = folder.puce("run a.puce --qemu carte,é --board ./carte,é/board.toml");
    assert_eq!(ran.succeeds(), "1\n");
    assert!(folder.path("-log, $(date); é").exists());
    folder.puce("run a.puce --qemu carte,é --board microbit").says(2, &["different boards"]);
}
