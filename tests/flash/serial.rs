//! `puce flash --port` and `puce monitor --port`, against QEMU's UART.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::Relaxed;

use object::{Object, ObjectSymbol};
use puce_flashing::keys::Key;
use puce_support::command::{self, Folder};
use puce_support::rig::{Rig, firmware};
use puce_vm::image::{HEADER_BYTES, Image, header};

use crate::keys::{puce, test_key};
use crate::{FAULTY, flood, ticker};

const PORT: &str = "--port PORT";

fn rig() -> Rig {
    Rig::with(&firmware(None))
}

/// A script of many frames, and what it prints.
fn long_script() -> (String, String) {
    let lines: Vec<_> =
        (0..40).map(|line| format!("line {line}: {}", "abcdefghij".repeat(5))).collect();
    (lines.iter().map(|line| format!("print(\"{line}\")\n")).collect(), lines.join("\n") + "\n")
}

#[test]
fn a_script_in_an_endless_loop_is_monitored_and_replaced() {
    let rig = rig();
    rig.send("print(\"spinning\")\nloop {}", PORT).stop_at("passed its trial");
    rig.puce("monitor --port PORT --for 50ms").end().says(0, &["script 1", "passed its trial"]);
    let replaced = rig.send("print(now() < 2s)", PORT).end().says(0, &["script 2"]);
    assert_eq!(replaced.out, "true\n", "the clock starts again with each script");
    assert_eq!(rig.chip().resets, 0);
}

#[test]
fn dropped_and_damaged_bytes_change_nothing() {
    let (rig, (script, printed)) = (rig(), long_script());
    rig.send("loop {}", PORT).stop_at("flashed");
    rig.line.noise.period.store(500, Relaxed);
    assert_eq!(rig.send(&script, PORT).end().says(0, &["passed its trial"]).out, printed);
    assert!(rig.line.noise.dropped.load(Relaxed) > 0 && rig.line.noise.damaged.load(Relaxed) > 0);
}

#[test]
fn no_output_is_lost_however_fast_it_comes() {
    let (script, printed) = flood();
    assert_eq!(rig().send(&script, PORT).end().says(0, &[]).out, printed);
}

#[test]
fn a_script_that_nobody_reads_goes_on_and_the_gap_is_told() {
    let rig = rig();
    rig.send("for i in 0..5000 { print(i) }", "--port PORT --detach").end().says(0, &["passed"]);
    rig.send("var n = 0\nloop { n += 1; print(n) }", PORT).stop_at("passed its trial");
    // Having waited a second for the host, the script runs on alone.
    let tells_of_a_gap = |_| {
        std::thread::sleep(std::time::Duration::from_secs(2));
        rig.puce("monitor --port PORT --for 500ms").end().notes.contains("output was lost")
    };
    assert!((0..30).any(tells_of_a_gap));
    assert_eq!(rig.send("print(\"next\")", PORT).end().says(0, &[]).out, "next\n");
}

#[test]
fn a_fault_shows_its_line_with_or_without_the_log() {
    let rig = rig();
    rig.send(FAULTY, PORT).end().says(3, &["main.puce:4", "main.puce:7", "no earlier script"]);
    rig.send("print(\"old\")", PORT).end().says(0, &[]);
    rig.send(FAULTY, "--port PORT --detach").end().says(3, &["main.puce:4", "script 2 runs again"]);
}

#[test]
fn the_script_is_checked_against_the_firmware_on_the_board() {
    let rig = rig();
    rig.save("other.puce", "// ram: 65536\nextern fn beep(times: int)");
    let flash = |script| rig.send(script, "--port PORT --firmware ./other.puce").end();
    flash("beep(2)").says(1, &["the firmware on the board lacks `beep(int)`"]);
    flash("var a: [int; 4000]\nfor i in 0..4000 { a[i] = i }\nfor x in a { print(x) }")
        .says(1, &["RAM", "lends"]);
    flash("print(1)").says(0, &["output cannot be shown", "passed its trial"]);
}

#[test]
fn an_image_that_fails_the_boards_verifier_is_rolled_back() {
    let rig = rig();
    rig.send("print(\"old\")", PORT).end().says(0, &[]);
    assert_eq!(puce(&rig.path(""), "build main.puce").0, 0);
    let mut image = fs::read(rig.path("main.pbc")).unwrap();
    let code = Image::parse(&image).unwrap().body.code.as_ptr().addr() - image.as_ptr().addr();
    image[code] ^= 1;
    let body = &image[HEADER_BYTES..];
    rig.save("bad.pbc", [&header(body), body].concat());
    rig.puce("flash ./bad.pbc --port PORT").end().says(1, &["verify", "script 1 runs again"]);
}

#[test]
fn settings_outlive_an_update_and_a_script_can_share_the_line() {
    let rig = rig();
    let listener = "settings.set_int(\"level\", 7)
        uart.open(0, 115200, Parity.None)
        var heard: [u8; 16]
        every 10ms { uart.write(0, \"noise\"); print(uart.read(0, heard, 1ms)) }";
    let heard = rig.send(listener, PORT).stop_at("passed its trial").out;
    // A host that a busy machine holds up for a second lets one frame through.
    let heard: Vec<usize> = heard.lines().map(|count| count.parse().unwrap()).collect();
    let sent = rig.line.noise.sent.load(Relaxed);
    assert!(heard.len() > 1 && heard.iter().sum::<usize>() < sent / 10, "{heard:?} of {sent}");
    let next = rig.send("print(settings.get_int(\"level\", 0))", PORT).end();
    assert_eq!(next.says(0, &[]).out, "7\n");
}

#[test]
fn the_command_itself_flashes_and_leaves_at_ctrl_c() {
    let rig = rig();
    rig.save("main.puce", ticker("tick"));
    rig.save("puce.toml", "script = \"main.puce\"\nboard = \"microbit\"");
    let mut puce = command::puce();
    puce.arg("flash").env("PUCE_PORT", &rig.line.port);
    let mut puce = puce.current_dir(rig.path("")).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(puce.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "tick");
    Command::new("kill").args(["-INT", &puce.id().to_string()]).status().unwrap();
    assert_eq!(puce.wait().unwrap().code(), Some(0));
    rig.puce("monitor --port PORT").stop_at("tick\n");
}

#[test]
fn watching_flashes_each_save_and_skips_a_broken_one() {
    let rig = rig();
    rig.save("name.puce", "pub const NAME = \"one\"");
    let watching = rig.send("import name\nevery 20ms { print(name.NAME) }", "--port PORT --watch");
    watching.until("one\n");
    rig.save("name.puce", "pub const NAME = \"two\"");
    watching.until("two\n").until("script 2 passed");

    rig.save("main.puce", "import later\nprint(later.NAME)");
    watching.until("the board keeps its script").clear().until("two\n");
    rig.save("later.puce", "pub const NAME = \"three\"");
    watching.until("three\n").until("script 3 passed");

    rig.save("main.puce", FAULTY);
    watching.clear().until("main.puce:4").until("script 3 runs again").until("three\n");
    // As editors do: write another file, and rename it.
    rig.save("main.tmp", ticker("four"));
    fs::rename(rig.path("main.tmp"), rig.path("main.puce")).unwrap();
    watching.stop_at("four\n");
}

#[test]
fn a_cable_pulled_midway_leaves_the_script_running() {
    let mut rig = rig();
    rig.send(&ticker("old"), PORT).stop_at("passed its trial");
    rig.line.noise.pulled_at.store(rig.line.noise.sent.load(Relaxed) + 1000, Relaxed);
    rig.send(&long_script().0, PORT).end().says(1, &["lost /dev/", "check the cable"]);
    rig.new_line();
    assert!(!rig.puce("monitor --port PORT").stop_at("old\n").notes.contains("script 2"));
    assert_eq!(rig.send("print(\"new\")", PORT).end().says(0, &[]).out, "new\n");
}

#[test]
fn a_silent_or_missing_port_gets_its_remedy() {
    let rig = Rig::blank();
    rig.puce("monitor --port ./nothing").end().says(1, &["cannot open", "plug the board in"]);
    rig.send("print(1)", "--port PORT --replace-firmware").end().says(2, &["needs a probe"]);
    rig.puce("monitor --port PORT").end().says(1, &["no Puce firmware answers", "--baud"]);
}

#[test]
fn a_firmware_with_a_key_takes_only_what_it_signed() {
    let keys = Folder::empty();
    let firmware = firmware(Some(test_key(keys.root()).public()));
    let rig = Rig::with(&firmware);
    test_key(&rig.path(""));
    Key::create(&rig.path("wrong.key")).unwrap();
    rig.send("print(\"one\")", "--port PORT --key ./right.key").end().says(0, &["signed"]);

    let before = rig.flash();
    rig.send("print(\"two\")", PORT).end().says(1, &["only signed scripts", "--key"]);
    rig.send("print(\"two\")", "--port PORT --key ./wrong.key")
        .end()
        .says(1, &["not signed by the key"]);
    assert!(rig.flash() == before);

    // QEMU's RAM starts as zeros, and the stack must have left some of them above the statics.
    let elf = fs::read(&firmware).unwrap();
    let statics_end =
        object::File::parse(&*elf).unwrap().symbol_by_name("_stack_end").unwrap().address();
    assert_eq!(rig.chip().read(statics_end as u32, 1024).unwrap(), [0; 1024]);

    // Whoever flashes an image that was signed elsewhere needs no key.
    assert_eq!(puce(&rig.path(""), "build main.puce --key right.key").0, 0);
    assert_eq!(rig.puce("flash ./main.pbc --port PORT").end().says(0, &[]).out, "two\n");
}
