//! The time from saving a script to its first output on QEMU's micro:bit.

use puce_base::Result;

use crate::Options;

/// probe-rs takes minutes to build, so only this report asks for it.
#[cfg(not(feature = "probe"))]
pub fn report(_: &Options) -> Result<String> {
    let mut cargo = std::process::Command::new("cargo");
    cargo.current_dir(crate::path("")).args(["run", "--features=probe", "--", "update"]);
    let output = puce_base::tools::run(&mut cargo, crate::INSTALL)?;
    Ok(format!("{}\n", output.trim_start_matches("## update").trim()))
}

#[cfg(feature = "probe")]
pub fn report(_: &Options) -> Result<String> {
    use std::sync::atomic::Ordering::Relaxed;
    use std::time::Instant;

    use puce_support::rig;

    const SAVES: usize = 9;
    let milliseconds = |since: Instant| since.elapsed().as_secs_f64() * 1e3;
    let mut table = crate::table::Table::new([
        "milliseconds",
        "bytes",
        "notice and compile",
        "write and verify",
        "start",
        "save to running",
        "sent, bytes",
    ]);
    for (link, arguments) in [("probe", "--watch"), ("serial line", "--watch --port PORT")] {
        for padding in [0, 12_000] {
            // The padding is never printed, but the compiler cannot know.
            let script = |save| {
                let padding = "x".repeat(padding);
                format!("print(\"save {save}\")\nif now() > 1h {{ print(\"{padding}\") }}")
            };
            let rig = rig::Rig::with(&rig::firmware(None));
            let watching = rig.send(&script(0), arguments);
            let mut saves: Vec<[f64; 6]> = Vec::new();
            for save in 1..=SAVES {
                watching.until("passed its trial").clear();
                let (saved, sent) = (Instant::now(), rig.line.noise.sent.load(Relaxed));
                rig.save("main.puce", script(save));
                let note = watching.until("ms\n").notes();
                let (flashed, sent) =
                    (milliseconds(saved), rig.line.noise.sent.load(Relaxed) - sent);
                watching.until(&format!("save {save}\n"));
                let running = milliseconds(saved);
                // `flashed script 2 (96 bytes) in 80 ms`
                let figures: Vec<f64> =
                    note.split([' ', '(']).filter_map(|word| word.parse().ok()).collect();
                let (bytes, writing) = (figures[1], figures[2]);
                saves.push([
                    bytes,
                    flashed - writing,
                    writing,
                    running - flashed,
                    running,
                    sent as f64,
                ]);
            }
            watching.stop_at("passed its trial");
            saves.sort_by(|a, b| a[4].total_cmp(&b[4]));
            let median = saves[SAVES / 2]
                .map(|figure| if figure > 0.0 { format!("{figure:.0}") } else { String::new() });
            table.row([link.into()].into_iter().chain(median));
        }
    }

    let rig = rig::Rig::blank();
    let whole = ["on a blank chip", "the next time"].map(|when| {
        let began = Instant::now();
        rig.send("print(1)", "").end().says(0, &["passed its trial"]);
        format!("{:.0} ms {when}", milliseconds(began))
    });
    Ok(format!("{table}\nA whole `puce flash` through the probe: {}.\n", whole.join(", and ")))
}
