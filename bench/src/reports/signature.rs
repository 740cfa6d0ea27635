//! What a key costs the micro:bit's firmware: flash, stack, and instructions at boot.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use object::{Object, ObjectSection, ObjectSymbol, SectionKind};
use puce_base::{Context, Error, Result, files};
use puce_boards::Board;
use puce_firmware::qemu::{Pace, Process, Qemu};
use puce_firmware::stock;
use puce_flashing::keys::Key;
use puce_script::{MessageFormat, Source, Target};
use puce_update::{Config, RamFlash, Slots, State};
use serde_json::{Value, json};

use crate::Options;
use crate::table::Table;

pub fn report(_: &Options) -> Result<String> {
    let board = Board::named("microbit")?;
    // The same key each time, so that the figures repeat.
    let key = Key::from_seed([1; 32]);
    let source = Source::new(
        "a.puce".as_ref(),
        "print(1)".into(),
        Target::stock(Some(board)),
        Default::default(),
    );
    let mut script = source.compile(MessageFormat::Human)?;
    script.signature = Some(key.sign(&script.image));

    let plain = measure(board, None, &script.stored())?;
    let signed = measure(board, Some(key.public()), &script.stored())?;
    let mut table = Table::new(["microbit", "no key", "with a key", "cost"]);
    let names = ["flash, bytes", "deepest stack, bytes", "instructions to boot and run `print(1)`"];
    for (name, (plain, signed)) in names.into_iter().zip(plain.into_iter().zip(signed)) {
        table.row([
            name.into(),
            plain.to_string(),
            signed.to_string(),
            (signed - plain).to_string(),
        ]);
    }
    Ok(table.to_string())
}

fn measure(board: &Board, key: Option<[u8; 32]>, script: &[u8]) -> Result<[u64; 3]> {
    let path = stock::firmware_trusting(board, key)?;
    let bytes = files::read(&path)?;
    let elf = object::File::parse(&*bytes).context("the firmware")?;
    let missing = || Error::refused("the firmware lacks a symbol");
    let address =
        |name| elf.symbol_by_name(name).map(|symbol| symbol.address()).ok_or_else(missing);
    let in_flash = [
        SectionKind::Text,
        SectionKind::ReadOnlyData,
        SectionKind::ReadOnlyString,
        SectionKind::Data,
    ];
    let sections = || elf.sections().filter(|section| in_flash.contains(&section.kind()));
    let record = address(Config::SYMBOL)?;
    let record = sections().find_map(|s| s.data_range(record, Config::RECORD_SIZE as u64).ok()?);
    let config = record.and_then(Config::from_record).ok_or_else(missing)?;

    let folder = tempfile::tempdir()?;
    let mut slots = vec![0xFF; (config.starts[1] + config.size) as usize];
    Slots::open(RamFlash(&mut slots), &config)
        .map_err(Error::refused)?
        .install(script)
        .map_err(Error::refused)?;
    files::write(&folder.path().join("slots"), &slots)?;
    let mut qemu = Qemu::new(board.emulated()?, Some(&path), Pace::Counted)
        .with_file("slots".as_ref(), config.base.into());
    qemu.command.args(["-serial", "null", "-qmp", "stdio"]).current_dir(&folder);
    qemu.command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut qemu = Monitor(qemu.start()?);
    let memory = |qemu: &mut Monitor, start: u64, size: u64| {
        qemu.ask("memsave", json!({ "val": start, "size": size, "filename": "memory" }))?;
        files::read(&folder.path().join("memory"))
    };

    // Once the script is good and has ended the processor sleeps, and the count stands still.
    qemu.ask("qmp_capabilities", json!({}))?;
    let mut counts = [None; 3];
    loop {
        std::thread::sleep(Duration::from_millis(200));
        let mut slots = memory(&mut qemu, config.base.into(), slots.len() as u64)?;
        match Slots::open(RamFlash(&mut slots), &config).map_err(Error::refused)?.entries()[0]
            .map(|entry| entry.state)
        {
            Some(State::Good) => {}
            Some(State::New | State::Tried) => continue,
            state => return Err(Error::refused(format!("the script's state is {state:?}"))),
        }
        counts = [counts[1], counts[2], qemu.ask("query-replay", json!({}))?["icount"].as_u64()];
        if let [Some(a), Some(b), Some(instructions)] = counts
            && a == b
            && b == instructions
        {
            // QEMU's RAM starts as zeros. The script's own RAM is on the stack too.
            let bottom = address("_stack_end")?;
            let stack = memory(&mut qemu, bottom, address("_stack_start")? - bottom)?;
            let depth = stack.iter().skip_while(|&&byte| byte == 0).count() as u64;
            let flash = sections().map(|section| section.size()).sum();
            return Ok([flash, depth - u64::from(config.script_ram), instructions]);
        }
    }
}

/// A QEMU whose standard streams carry its machine protocol, QMP.
struct Monitor(Process);

impl Monitor {
    fn ask(&mut self, command: &str, arguments: Value) -> Result<Value> {
        let qemu = &mut *self.0;
        let (Some(input), Some(output)) = (&mut qemu.stdin, &mut qemu.stdout) else {
            unreachable!("both are pipes");
        };
        writeln!(input, "{}", json!({ "execute": command, "arguments": arguments }))?;
        // Nothing follows a reply, so this reader takes nothing from the next.
        for line in BufReader::new(output).lines() {
            let mut message: Value = serde_json::from_str(&line?).context("QEMU's reply")?;
            if message.get("error").is_some() {
                return Err(Error::refused(message));
            } else if let Some(reply) = message.get_mut("return") {
                return Ok(reply.take());
            }
        }
        Err(Error::refused("QEMU has ended"))
    }
}
