//! Time, counting and QEMU's own life.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use puce_boards::Board;

use crate::{Folder, Ran};

#[test]
fn the_clock_outlasts_many_turns_of_its_timer() {
    // The boards' timers wrap after three to nine minutes.
    let folder = Folder::with_script(
        "var beats = 0\nevery 7min { beats += 1; if beats == 20 { break } }\n\
         sleep(24h)\nprint(now() / 1ms)",
    );
    for Board { name: board, .. } in Board::stock_emulated() {
        let out = folder.puce(&format!("run a.puce --qemu {board}")).succeeds();
        assert_eq!(out, format!("{}\n", (19 * 7 + 24 * 60) * 60_000), "{board}");
    }
}

#[test]
fn a_limit_of_time_stops_sleepers_and_spinners() {
    let folder = Folder::with_script("every 1s { print(now() / 1s) }");
    folder.write("spin.puce", "print(\"on\")\nloop {}");
    let emulated = Board::stock_emulated().map(|board| format!("--qemu {}", board.name));
    for place in emulated.chain(["-O0".into()]) {
        assert_eq!(folder.puce(&format!("run a.puce --for 3s {place}")).succeeds(), "0\n1\n2\n");
        assert_eq!(folder.puce(&format!("run spin.puce --for 5ms {place}")).succeeds(), "on\n");
    }
}

#[test]
fn the_count_is_of_the_call_alone_and_repeats() {
    let folder = Folder::with_script(
        "fn work(n: int) -> int { var x = 1; for i in 0..n { x = (x * 5 + i) & 0xFFF }; x }\n\
         print(work(50_000))\npub fn run(n: int) -> int { sleep(10s); work(n) }",
    );
    for Board { name: board, .. } in Board::stock_emulated() {
        let count = |n: u32| -> f64 {
            let ran = folder.puce(&format!("run a.puce --qemu {board} --count --call run {n}"));
            ran.err
                .lines()
                .find_map(|line| line.strip_prefix("instructions: "))
                .unwrap()
                .parse()
                .unwrap()
        };
        let (small, large) = (count(5000), count(10_000));
        assert_eq!(small, count(5000), "{board}");
        assert!((1.9..2.01).contains(&(large / small)), "{board}: {small} and {large}");
    }
}

#[test]
fn missing_tools_come_with_their_remedies() {
    let folder = Folder::with_script("print(1)");
    assert_eq!(folder.puce("run a.puce --qemu microbit").succeeds(), "1\n");
    let without_tools = |arguments| {
        let mut command = folder.command(arguments);
        command.env("PATH", "/nowhere");
        command
    };
    let run = || without_tools("run a.puce --qemu microbit");
    Ran::from(run().output().unwrap()).says(1, &["qemu-system-arm is not installed", " install "]);
    let cold = run().env("PUCE_CACHE", folder.path("cache")).output().unwrap();
    Ran::from(cold).says(1, &["rustup.rs"]);

    let doctor = Ran::from(without_tools("doctor").output().unwrap());
    assert!(doctor.out.contains("missing  qemu-system-riscv32"), "{doctor:?}");
    doctor.says(1, &[]);
    assert!(folder.puce("doctor").succeeds().contains("ok       QEMU"));
}

#[test]
#[cfg(target_os = "linux")]
fn qemu_ends_with_puce_whatever_the_signal() {
    // A shell's background job ignores Ctrl-C, and so would its children, unless it has a handler.
    let always = std::sync::Arc::new(true.into());
    signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, always).unwrap();
    let folder = Folder::with_script("print(\"up\")\nloop {}");
    for signal in ["-INT", "-KILL"] {
        let mut command = folder.command("run a.puce --qemu mps2-an386");
        let mut puce = command.stdout(Stdio::piped()).spawn().unwrap();
        puce.stdout.as_mut().unwrap().read_exact(&mut [0; 3]).unwrap();
        // QEMU is the one process with the path of its job, in this folder, on its command line.
        let name = folder.path("").display().to_string().replace(',', ",,");
        let is_running = || {
            let lines = std::fs::read_dir("/proc").unwrap().flatten();
            let mut lines = lines.flat_map(|entry| std::fs::read(entry.path().join("cmdline")));
            lines.any(|line| String::from_utf8_lossy(&line).contains(&name))
        };
        assert!(is_running());
        let kill = format!("kill {signal} {}", puce.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let deadline = Instant::now() + Duration::from_secs(60);
        while is_running() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        let outlived = is_running();
        let _ = puce.kill().and_then(|()| puce.wait());
        assert!(!outlived, "QEMU outlived {signal}");
        assert_eq!(folder.path("").read_dir().unwrap().count(), 1, "a temporary file was left");
    }
}
