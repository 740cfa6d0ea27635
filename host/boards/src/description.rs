//! The format of `board.toml`. Each value is checked as it is read, so errors know their place.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use puce_base::{Error, Result};
use serde::Deserialize;

use crate::{BUSES, Bauds, Board, CHANNELS, Limits, Machine, Origin, PINS, Parity, Wiring};

/// The simulator allocates all the RAM that a board lends.
const MOST_BYTES: usize = 256 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    #[serde(default)]
    summary: String,
    pub firmware: Option<PathBuf>,
    target: Name,
    chip: Option<String>,
    #[serde(default)]
    peripherals: Vec<String>,
    script: Script,
    qemu: Option<Qemu>,
    #[serde(default)]
    gpio: Gpio,
    adc: Option<Channels>,
    pwm: Option<Channels>,
    #[serde(default)]
    uart: Uart,
    i2c: Option<I2c>,
    spi: Option<Spi>,
    settings: Option<Settings>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Script {
    ram: Size,
    flash: Size,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Qemu {
    program: PathBuf,
    package: Option<Name>,
    machine: Name,
    #[serde(default)]
    arguments: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Gpio {
    pins: Vec<Pin>,
    #[serde(default)]
    edges: Vec<Pin>,
    edge_queue: Option<Size>,
    edge_period_us: Option<Size>,
    watchers: Option<Size>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Channels {
    channels: Within<0, CHANNELS>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Uart {
    ports: Within<0, BUSES>,
    bauds: Option<Bauds>,
    parities: Option<Vec<Parity>>,
    receive_queue: Option<Size>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct I2c {
    buses: Within<0, BUSES>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Spi {
    devices: Within<0, BUSES>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Settings {
    sectors: Size,
    sector_bytes: Size,
}

type Pin = Within<0, { PINS - 1 }>;
type Size = Within<1, MOST_BYTES>;

/// A whole number in a range.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
struct Within<const LEAST: usize, const MOST: usize>(u32);

impl<const LEAST: usize, const MOST: usize> TryFrom<toml::Value> for Within<LEAST, MOST> {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value.as_integer() {
            Some(number) if (LEAST as i64..=MOST as i64).contains(&number) => {
                Ok(Self(number as u32))
            }
            Some(number) => Err(format!("{number} is outside the range {LEAST} to {MOST}")),
            None => Err(format!("expected a whole number, not {value}")),
        }
    }
}

/// A word that no program or shell could take for an option, a list or a path.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Name(String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.chars().all(is_plain) {
            return Ok(Self(text));
        }
        Err(format!("{text:?} is not a name: a letter or digit, then those, `-`, `_` or `.`"))
    }
}

impl Description {
    /// Reads the text of `file`, and makes its paths start where the file is.
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let mut description: Self = toml::from_str(text).map_err(|mut error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = before.split(|&byte| byte == b'\n').count();
            // Without its input the error names the key, which the quoted line might not show.
            error.set_input(None);
            let cause = error.to_string().lines().join(", ");
            Error::refused(format!("{}:{line}: {cause}", file.display()))
        })?;
        description.check().map_err(|why| Error::refused(format!("{}: {why}", file.display())))?;

        let folder = file.parent().unwrap_or(file);
        if let Some(firmware) = &mut description.firmware {
            *firmware = folder.join(&firmware);
        }
        // A bare name is looked up on the PATH.
        if let Some(qemu) = description.qemu.as_mut().filter(|it| it.program.iter().count() > 1) {
            qemu.program = folder.join(&qemu.program);
        }
        Ok(description)
    }

    /// The rules that a value's type does not hold.
    fn check(&self) -> Result<(), String> {
        if let Some(pin) = self.gpio.edges.iter().find(|pin| !self.gpio.pins.contains(pin)) {
            return Err(format!("`gpio.edges` has pin {}, which is not in `gpio.pins`", pin.0));
        }
        let is_blank = |path: &PathBuf| path.as_os_str().is_empty();
        let empty = [
            ("firmware", self.firmware.as_ref().is_some_and(is_blank)),
            ("chip", self.chip.as_ref().is_some_and(String::is_empty)),
            ("qemu.program", self.qemu.as_ref().is_some_and(|qemu| is_blank(&qemu.program))),
            ("uart.bauds", self.uart.bauds.as_ref().is_some_and(Bauds::is_empty)),
            ("uart.parities", self.uart.parities.as_ref().is_some_and(Vec::is_empty)),
        ];
        match empty.into_iter().find(|&(_, is_empty)| is_empty) {
            Some((key, _)) => Err(format!("`{key}` is empty")),
            None => Ok(()),
        }
    }

    /// The board that it describes. Its texts are never freed.
    pub fn into_board(self, name: String, origin: Origin) -> Board {
        let Self { gpio, uart, .. } = self;
        let mask = |pins: &[Pin]| pins.iter().fold(0, |mask, pin| mask | 1 << pin.0);
        let number = |size: Option<Size>| size.map(|size| size.0);
        Board {
            name: name.leak(),
            summary: self.summary.leak(),
            peripherals: leak_all(self.peripherals),
            wiring: Wiring {
                pins: mask(&gpio.pins),
                edges: mask(&gpio.edges),
                adc: self.adc.map_or(0, |adc| adc.channels.0 as u8),
                pwm: self.pwm.map_or(0, |pwm| pwm.channels.0 as u8),
                uart: uart.ports.0 as u8,
                i2c: self.i2c.map_or(0, |i2c| i2c.buses.0 as u8),
                spi: self.spi.map_or(0, |spi| spi.devices.0 as u8),
            },
            limits: Limits {
                edge_queue: number(gpio.edge_queue),
                edge_period: number(gpio.edge_period_us),
                watchers: number(gpio.watchers),
                bauds: uart.bauds,
                parities: uart.parities,
                receive_queue: number(uart.receive_queue),
                settings_sectors: self.settings.map(|it| (it.sectors.0, it.sector_bytes.0)),
            },
            target: self.target.0.leak(),
            chip: self.chip.map(|chip| &*chip.leak()),
            machine: self.qemu.map(Qemu::into_machine),
            script_ram: self.script.ram.0,
            script_flash: self.script.flash.0,
            origin,
        }
    }
}

impl Qemu {
    fn into_machine(self) -> Machine {
        // On Debian, each of QEMU's programs is also the name of a package.
        let package = self.package.or_else(|| self.program.to_str()?.to_owned().try_into().ok());
        Machine {
            package: package.map_or("qemu-system", |package| package.0.leak()),
            program: self.program.display().to_string().leak(),
            arguments: leak_all(["-M".into(), self.machine.0].into_iter().chain(self.arguments)),
        }
    }
}

fn leak_all(texts: impl IntoIterator<Item = String>) -> &'static [&'static str] {
    texts.into_iter().map(|text| &*text.leak()).collect_vec().leak()
}
