//! Turns bus traffic into the levels on its wires, which a logic analyser's decoders expect.

use puce_hal::uart::Parity;

use crate::signal::{Event, I2C_BIT, Phase, SPI_BIT, Signal, Value};

/// What a wire carries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    Bit(bool),
    Real(f32),
}

/// From `at` on, the signal's wire number `wire` is at `level`.
pub struct Change {
    pub at: u64,
    pub wire: usize,
    pub level: Level,
}

/// The name of each wire of a signal, and its level before anything happens, if that is known.
pub fn wires(signal: Signal) -> Vec<(String, Option<Level>)> {
    let bus = |name: String, wires: &[(&str, bool)]| {
        let wire = |&(wire, idle)| (format!("{name}_{wire}"), Some(Level::Bit(idle)));
        wires.iter().map(wire).collect()
    };
    match signal {
        Signal::Pin(n) => vec![(format!("pin{n}"), None)],
        Signal::Pwm(n) => vec![(format!("pwm{n}"), Some(Level::Real(0.0)))],
        Signal::Adc(n) => vec![(format!("adc{n}"), Some(Level::Real(0.0)))],
        Signal::UartRx(n) => bus(format!("uart{n}"), &[("rx", true)]),
        Signal::UartTx(n) => bus(format!("uart{n}"), &[("tx", true)]),
        Signal::I2c(n) => bus(format!("i2c{n}"), &[("scl", true), ("sda", true)]),
        Signal::Spi(n) => {
            bus(format!("spi{n}"), &[("cs", true), ("sck", false), ("mosi", false), ("miso", true)])
        }
    }
}

/// The changes that an event makes, in order of time.
pub fn changes(event: &Event) -> Vec<Change> {
    let mut drawing = Drawing { at: event.at, changes: Vec::new() };
    match &event.value {
        Value::Level(high) => drawing.set(0, 0, *high),
        Value::Fraction(value) => {
            drawing.changes.push(Change { at: event.at, wire: 0, level: Level::Real(*value) });
        }
        Value::Serial { bytes, baud, parity } => drawing.serial(bytes, *baud, *parity),
        Value::I2c { address, answered, phases } => drawing.i2c(*address, *answered, phases),
        Value::Spi { sent, received } => drawing.spi(sent, received),
    }
    drawing.changes
}

struct Drawing {
    at: u64,
    changes: Vec<Change>,
}

fn lowest_first(byte: u8) -> impl DoubleEndedIterator<Item = bool> {
    (0..8).map(move |bit| byte >> bit & 1 == 1)
}

impl Drawing {
    fn set(&mut self, after: u64, wire: usize, high: bool) {
        self.changes.push(Change { at: self.at + after, wire, level: Level::Bit(high) });
    }

    fn serial(&mut self, bytes: &[u8], baud: u32, parity: Parity) {
        let bits = bytes.iter().flat_map(|&byte| {
            let odd = byte.count_ones() % 2 == 1;
            let check = (parity != Parity::None).then_some(odd == (parity == Parity::Even));
            [false].into_iter().chain(lowest_first(byte)).chain(check).chain([true])
        });
        for (index, high) in (0..).zip(bits) {
            // Rounded up, and never 0: a decoder must see the line idle before a start bit.
            self.set(index * 1_000_000 / u64::from(baud) + 1, 0, high);
        }
    }

    fn i2c(&mut self, address: u8, answered: bool, phases: &[Phase]) {
        for Phase { read, bytes } in phases {
            self.i2c_bit(true, Some(false));
            self.i2c_byte(address << 1 | u8::from(*read), answered);
            for (count, &byte) in (1..).zip(bytes) {
                // The controller ends a read by not acknowledging its last byte.
                self.i2c_byte(byte, !(*read && count == bytes.len()));
            }
        }
        self.i2c_bit(false, Some(true));
    }

    fn i2c_byte(&mut self, byte: u8, acknowledged: bool) {
        lowest_first(byte).rev().chain([!acknowledged]).for_each(|bit| self.i2c_bit(bit, None));
    }

    /// One clock pulse. Data that moves while the clock is high makes a start or a stop.
    fn i2c_bit(&mut self, data: bool, condition: Option<bool>) {
        const SCL: usize = 0;
        const SDA: usize = 1;
        self.set(2, SDA, data);
        self.set(I2C_BIT / 2, SCL, true);
        if let Some(data) = condition {
            self.set(I2C_BIT - 2, SDA, data);
        }
        if condition != Some(true) {
            self.set(I2C_BIT, SCL, false);
        }
        self.at += I2C_BIT;
    }

    /// Mode 0, highest bit first.
    fn spi(&mut self, sent: &[u8], received: &[u8]) {
        const CS: usize = 0;
        const SCK: usize = 1;
        const MOSI: usize = 2;
        const MISO: usize = 3;
        self.at += SPI_BIT / 2;
        self.set(0, CS, false);
        for (&out, &back) in sent.iter().zip(received) {
            for (out, back) in lowest_first(out).rev().zip(lowest_first(back).rev()) {
                self.set(0, MOSI, out);
                self.set(0, MISO, back);
                self.set(SPI_BIT / 2, SCK, true);
                self.set(SPI_BIT, SCK, false);
                self.at += SPI_BIT;
            }
        }
        self.set(SPI_BIT / 2, CS, true);
    }
}
