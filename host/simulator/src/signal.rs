//! What can be seen from outside the simulated chip.

use std::fmt::{self, Display};

use puce_boards::{PINS, Wiring};
use puce_hal::uart::Parity;

/// The microseconds of one I2C bit: 100 kHz.
pub const I2C_BIT: u64 = 10;

/// The microseconds of a byte and its acknowledge.
pub const I2C_BYTE: u64 = 9 * I2C_BIT;

/// The microseconds of a start condition and an address.
pub const I2C_ADDRESS: u64 = I2C_BIT + I2C_BYTE;

/// The microseconds of one SPI bit: 500 kHz.
pub const SPI_BIT: u64 = 2;

/// A pin, a channel or a bus, by its number in scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    Pin(u8),
    Pwm(u8),
    Adc(u8),
    UartRx(u8),
    UartTx(u8),
    I2c(u8),
    Spi(u8),
}

impl Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match self {
            Self::Pin(n) => format!("pin {n}"),
            Self::Pwm(n) => format!("pwm {n}"),
            Self::Adc(n) => format!("adc {n}"),
            Self::UartRx(n) => format!("uart {n} rx"),
            Self::UartTx(n) => format!("uart {n} tx"),
            Self::I2c(n) => format!("i2c {n}"),
            Self::Spi(n) => format!("spi {n}"),
        })
    }
}

/// The bytes that follow one start condition on an I2C bus.
#[derive(Clone, Debug)]
pub struct Phase {
    pub read: bool,
    pub bytes: Vec<u8>,
}

/// A signal's new level, or traffic on it.
#[derive(Clone, Debug)]
pub enum Value {
    Level(bool),
    /// From 0.0 to 1.0.
    Fraction(f32),
    Serial {
        bytes: Vec<u8>,
        baud: u32,
        parity: Parity,
    },
    I2c {
        address: u8,
        answered: bool,
        phases: Vec<Phase>,
    },
    Spi {
        sent: Vec<u8>,
        received: Vec<u8>,
    },
}

impl Value {
    /// The height of a level, from 0.0 to 1.0. Traffic has none.
    pub fn height(&self) -> Option<f32> {
        match *self {
            Self::Level(high) => Some(u8::from(high).into()),
            Self::Fraction(fraction) => Some(fraction),
            _ => None,
        }
    }

    /// The microseconds for which traffic holds its bus.
    pub fn duration(&self) -> u64 {
        match self {
            Self::Level(_) | Self::Fraction(_) => 0,
            Self::Serial { bytes, baud, parity } => parity.wire_time(*baud, bytes.len()),
            Self::I2c { phases, .. } => {
                // The last bit is the stop condition.
                phases.len() as u64 * I2C_ADDRESS + self.size() as u64 * I2C_BYTE + I2C_BIT
            }
            Self::Spi { sent, .. } => (8 * sent.len() as u64 + 1) * SPI_BIT,
        }
    }

    /// Drops the bytes of traffic that do not begin within this many microseconds.
    pub fn truncate(&mut self, micros: u64) {
        if self.duration() <= micros {
            return;
        }
        match self {
            Self::Level(_) | Self::Fraction(_) => {}
            Self::Serial { bytes, baud, parity } => {
                let begun = (0..bytes.len()).take_while(|&n| parity.wire_time(*baud, n) < micros);
                bytes.truncate(begun.count());
            }
            Self::I2c { phases, .. } => {
                let mut left = micros;
                phases.retain_mut(|phase| {
                    let has_begun = left > 0;
                    left = left.saturating_sub(I2C_ADDRESS);
                    phase.bytes.truncate(left.div_ceil(I2C_BYTE) as usize);
                    left = left.saturating_sub(I2C_BYTE * phase.bytes.len() as u64);
                    has_begun
                });
            }
            Self::Spi { sent, received } => {
                let begun = micros.saturating_sub(SPI_BIT / 2).div_ceil(8 * SPI_BIT) as usize;
                sent.truncate(begun);
                received.truncate(begun);
            }
        }
    }

    /// The bytes of data in it.
    pub fn size(&self) -> usize {
        match self {
            Self::Level(_) | Self::Fraction(_) => 0,
            Self::Serial { bytes, .. } | Self::Spi { sent: bytes, .. } => bytes.len(),
            Self::I2c { phases, .. } => phases.iter().map(|phase| phase.bytes.len()).sum(),
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Level(high) => f.write_str(if *high { "high" } else { "low" }),
            Self::Fraction(fraction) => write!(f, "{fraction:.3}"),
            Self::Serial { bytes, .. } => match str::from_utf8(bytes) {
                Ok(text) if text.chars().all(|c| !c.is_control() || "\t\r\n".contains(c)) => {
                    write!(f, "{text:?}")
                }
                _ => f.write_str(&hex(bytes)),
            },
            Self::I2c { address, answered: false, .. } => write!(f, "{address:#04x} no answer"),
            Self::I2c { address, phases, .. } => {
                write!(f, "{address:#04x}")?;
                phases.iter().try_for_each(|Phase { read, bytes }| {
                    write!(f, " {} {}", if *read { "read" } else { "write" }, hex(bytes))
                })
            }
            Self::Spi { sent, received } => write!(f, "out {} in {}", hex(sent), hex(received)),
        }
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
}

/// Something that happened to a signal.
#[derive(Clone, Debug)]
pub struct Event {
    /// When it began, in microseconds.
    pub at: u64,
    pub signal: Signal,
    pub value: Value,
}

/// `text`, cut to `width` characters with an ellipsis if it is longer.
pub fn shorten(text: &str, width: usize) -> String {
    if text.chars().count() <= width {
        return text.to_owned();
    }
    text.chars().take(width.saturating_sub(1)).chain(['…']).collect()
}

impl Signal {
    /// Whether a board with these devices has it.
    pub fn is_in(self, wiring: &Wiring) -> bool {
        match self {
            Self::Pin(n) => usize::from(n) < PINS && wiring.pins >> n & 1 == 1,
            Self::Pwm(n) => n < wiring.pwm,
            Self::Adc(n) => n < wiring.adc,
            Self::UartRx(n) | Self::UartTx(n) => n < wiring.uart,
            Self::I2c(n) => n < wiring.i2c,
            Self::Spi(n) => n < wiring.spi,
        }
    }
}
