//! Reaching a board, and finding out which firmware it runs.

use std::path::Path;

use puce_base::{Error, Result, files};
use puce_firmware::events::Decoder;
use puce_firmware::stock;
use puce_script::Target;

use crate::capabilities::Capabilities;
use crate::desktop::Desktop;
use crate::device::{Device, Link};
use crate::elf::Elf;
use crate::serial::Serial;

/// What a command needs of a board's firmware.
#[cfg_attr(not(feature = "probe"), expect(dead_code, reason = "only a probe writes firmware"))]
pub struct Needs {
    /// The public key that a stock firmware written now should trust.
    pub key: Option<[u8; 32]>,
    pub write_if_blank: bool,
    pub replace: bool,
    /// Whether its log is to be read.
    pub output: bool,
}

/// A board, and what is known of its firmware.
pub struct Connection {
    pub device: Box<dyn Device>,
    pub capabilities: Capabilities,
    /// Reads its log. That takes the very ELF file that it was flashed from.
    pub decoder: Option<Decoder>,
}

/// Reaches the board at the end of `link`.
pub fn connect(
    link: &Link,
    target: &Target,
    needs: &Needs,
    desktop: &mut Desktop<'_>,
) -> Result<Connection> {
    if let Some(board) = target.described().filter(|board| board.is_stock() && board.chip.is_none())
    {
        return Err(Error::refused(format_args!(
            "the stock firmware of {} has no slots",
            board.name
        ))
        .with_remedy(format_args!("it is for `puce run --qemu {}` alone", board.name)));
    }
    let connection = match &link.port {
        Some(_) if needs.replace => {
            return Err(Error::Usage("--replace-firmware needs a probe, not --port".into()));
        }
        Some(port) => by_serial(port, link.baud, target, needs, desktop)?,
        None => by_probe(link, target, needs, desktop)?,
    };
    if needs.key.is_some() && connection.capabilities.description.key.is_none() {
        desktop
            .note("warning: the firmware on the board has no key, and runs unsigned scripts too");
    }
    Ok(connection)
}

/// The user's own firmware, or else the board's stock one with this key.
fn firmware(target: &Target, key: Option<[u8; 32]>) -> Result<Elf> {
    match (&target.firmware, target.board) {
        (Some(path), _) => Elf::read(path),
        (None, Some(board)) => Elf::read(&stock::firmware_trusting(board, key)?),
        (None, None) => Err(no_firmware()),
    }
}

fn no_firmware() -> Error {
    Error::Usage("say what the board runs with --board or --firmware; see `puce boards`".into())
}

fn is_elf(path: &Path) -> bool {
    files::read(path).is_ok_and(|bytes| bytes.starts_with(&object::elf::ELFMAG))
}

fn by_serial(
    port: &str,
    baud: u32,
    target: &Target,
    needs: &Needs,
    desktop: &mut Desktop<'_>,
) -> Result<Connection> {
    let mut serial = Serial::open(port, baud)?;
    let (description, functions) = serial.describe()?;
    let decoder = || {
        if target.firmware.as_deref().is_some_and(|path| !is_elf(path)) {
            return Err(Error::refused("--firmware is not an ELF file"));
        }
        let elf = firmware(target, description.key)?;
        if description.build.is_some_and(|build| Some(build) != elf.build) {
            return Err(Error::refused(format_args!(
                "the firmware on the board is another build than {}: give --firmware its ELF file",
                elf.path.display()
            )));
        }
        Decoder::new(&elf.bytes)
    };
    let decoder = needs.output.then(decoder).and_then(|decoder| or_warn(decoder, desktop));
    Ok(Connection {
        device: Box::new(serial),
        capabilities: Capabilities { description, functions },
        decoder,
    })
}

/// An update needs no log, so the lack of one stops nothing.
fn or_warn(decoder: Result<Decoder>, desktop: &mut Desktop<'_>) -> Option<Decoder> {
    decoder.map_err(|why| desktop.note(format_args!("warning: output cannot be shown: {why}"))).ok()
}

#[cfg(feature = "probe")]
fn by_probe(
    link: &Link,
    target: &Target,
    needs: &Needs,
    desktop: &mut Desktop<'_>,
) -> Result<Connection> {
    use crate::probe::{Chip, Installed};

    if target.board.is_none() && target.firmware.is_none() {
        return Err(no_firmware());
    }
    let mut chip = Chip::attach(link, target.board.and_then(|board| board.chip), desktop.probes)?;
    let mut elf = firmware(target, needs.key)?;
    let mut installed = chip.compare(&elf)?;
    if installed == Installed::Other && !needs.replace && target.firmware.is_none() {
        // It may be the stock firmware with another key, or with none.
        if let Some(found) = chip.find_record(&elf)?.filter(|found| found.key() != needs.key) {
            let other = firmware(target, found.key())?;
            if chip.compare(&other)? == Installed::Same {
                (elf, installed) = (other, Installed::Same);
            }
        }
    }
    let name = match target.firmware {
        Some(_) => target.name(),
        None => format!("the stock firmware of {}", target.name()),
    };
    match installed {
        Installed::Same => {}
        Installed::Nothing if !needs.write_if_blank => {
            return Err(Error::refused("the chip is blank").with_remedy("run `puce flash` first"));
        }
        Installed::Other if !needs.replace => {
            return Err(Error::refused(format_args!(
                "the chip holds a firmware other than {name}"
            ))
            .with_remedy(
                "if it is a Puce firmware, give --firmware its ELF file; \
                     to overwrite it, run `puce flash --replace-firmware`",
            ));
        }
        Installed::Nothing | Installed::Other => {
            desktop.note(format_args!("installing {name}"));
            chip.write_firmware(&elf)?;
        }
    }
    let device = chip.running(&elf);
    let description = device.description();
    // The chip holds the target's firmware byte for byte, so it has the target's functions.
    let capabilities = Capabilities { description, functions: target.functions() };
    let decoder = needs.output.then(|| match elf.rtt {
        Some(_) => Decoder::new(&elf.bytes),
        None => Err(Error::refused("the firmware does not log through RTT")),
    });
    Ok(Connection {
        device: Box::new(device),
        capabilities,
        decoder: decoder.and_then(|d| or_warn(d, desktop)),
    })
}

#[cfg(not(feature = "probe"))]
fn by_probe(_: &Link, _: &Target, _: &Needs, _: &mut Desktop<'_>) -> Result<Connection> {
    probes()
}

/// The names of the debug probes that are plugged in, if any are.
#[cfg(feature = "probe")]
pub fn probes() -> Result<String> {
    use crate::probe::{Probes, none_connected};

    let names: Vec<_> = Probes::new().list_all().iter().map(ToString::to_string).collect();
    if names.is_empty() { Err(none_connected()) } else { Ok(names.join("; ")) }
}

/// Says that this build has no support for debug probes.
#[cfg(not(feature = "probe"))]
pub fn probes<T>() -> Result<T> {
    Err(Error::refused("this `puce` was built without support for debug probes")
        .with_remedy("install it with its default features, or flash with --port DEVICE"))
}
