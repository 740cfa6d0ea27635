//! The state of everything around the simulated chip.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use puce_hal::pin::{Captured, Mode, Pull};
use puce_hal::queue::Queue;
use puce_hal::uart::Parity;
use puce_vm::FaultKind;

use super::clock::Clock;
use super::signal::{Event, Signal, Value};

/// The most pins that a simulated board has.
pub const PINS: usize = 64;
/// The most ADC or PWM channels.
pub const CHANNELS: usize = 16;
/// The most buses or ports of one kind.
pub const BUSES: usize = 4;

/// The devices that a board hands to scripts. The others are faults, in the simulator too.
#[derive(Debug)]
pub struct Wiring {
    /// Bit n is set if scripts may use pin n.
    pub pins: u64,
    /// Likewise for the pins whose edges can be waited for.
    pub edges: u64,
    /// The number of ADC channels.
    pub adc: u8,
    /// The number of PWM channels.
    pub pwm: u8,
    /// The number of serial ports.
    pub uart: u8,
    /// The number of I2C buses.
    pub i2c: u8,
    /// The number of SPI devices.
    pub spi: u8,
}

impl Wiring {
    /// No devices at all.
    pub const NONE: Self = Self { pins: 0, edges: 0, adc: 0, pwm: 0, uart: 0, i2c: 0, spi: 0 };

    /// All that the simulator has.
    pub const ALL: Self = Self {
        pins: u64::MAX,
        edges: u64::MAX,
        adc: CHANNELS as u8,
        pwm: CHANNELS as u8,
        uart: BUSES as u8,
        i2c: BUSES as u8,
        spi: BUSES as u8,
    };

    /// The mask with these pins' bits set.
    pub const fn mask(pins: &[u8]) -> u64 {
        match pins {
            [] => 0,
            [pin, rest @ ..] => 1 << *pin | Self::mask(rest),
        }
    }

    fn has(&self, signal: Signal) -> bool {
        match signal {
            Signal::Pin(n) => usize::from(n) < PINS && self.pins >> n & 1 == 1,
            Signal::Pwm(n) => n < self.pwm,
            Signal::Adc(n) => n < self.adc,
            Signal::UartRx(n) | Signal::UartTx(n) => n < self.uart,
            Signal::I2c(n) => n < self.i2c,
            Signal::Spi(n) => n < self.spi,
        }
    }
}

#[derive(Default)]
pub struct PinState {
    /// What the script made of the pin.
    pub mode: Option<Mode>,
    /// The level that a test or a scenario holds it at.
    pub held: Option<bool>,
    shown: Option<bool>,
    pub edges: Queue<Captured, 128>,
}

impl PinState {
    pub fn level(&self) -> bool {
        match self.mode {
            Some(Mode::Output(high)) => high,
            mode => self.held.unwrap_or(mode == Some(Mode::Input(Pull::Up))),
        }
    }
}

/// What the script sent and no test has taken yet, each byte with the time when it had left.
#[derive(Default)]
pub struct Outbox {
    bytes: VecDeque<(u64, u8)>,
    overrun: bool,
}

impl Outbox {
    /// Nobody may ever look, so it cannot grow without end.
    const CAPACITY: usize = 1 << 16;

    pub fn push(&mut self, at: u64, byte: u8) {
        self.overrun |= self.bytes.len() == Self::CAPACITY;
        if !self.overrun {
            self.bytes.push_back((at, byte));
        }
    }

    /// Moves the bytes that have left by `now` into a buffer, and counts them.
    pub fn take(&mut self, now: u64, into: &mut [u8]) -> Result<i32, FaultKind> {
        if self.overrun {
            *self = Self::default();
            return Err(FaultKind::Overrun);
        }
        let count = self.bytes.partition_point(|&(at, _)| at <= now).min(into.len());
        for (place, (_, byte)) in into.iter_mut().zip(self.bytes.drain(..count)) {
            *place = byte;
        }
        Ok(count as i32)
    }
}

#[derive(Default)]
pub struct UartState {
    pub format: Option<(u32, Parity)>,
    pub inbox: Queue<u8, 256>,
    pub outbox: Outbox,
}

#[derive(Default)]
pub struct SpiState {
    pub replies: VecDeque<u8>,
    pub outbox: Outbox,
}

/// An I2C device with 256 registers. The first byte written picks one, and each byte after it,
/// written or read, moves on to the next.
pub struct Registers {
    pub bytes: [u8; 256],
    pub pointer: u8,
}

impl Registers {
    pub fn next(&mut self) -> &mut u8 {
        let at = self.pointer;
        self.pointer = at.wrapping_add(1);
        &mut self.bytes[usize::from(at)]
    }
}

/// Something that a script printed or did.
pub enum Output {
    Text(String),
    Event(Event),
}

/// Both the script's devices and the `sim` module hold the world.
pub type Shared = Rc<RefCell<World>>;

pub struct World {
    pub wiring: &'static Wiring,
    pub clock: Clock,
    pub pins: Vec<PinState>,
    pub adc: [Option<f32>; CHANNELS],
    pub pwm: [Option<f32>; CHANNELS],
    pub uarts: [UartState; BUSES],
    pub spi: [SpiState; BUSES],
    /// By bus and address.
    pub i2c: BTreeMap<(u8, u8), Registers>,
    /// What has happened since the run loop last looked.
    pub log: Vec<Output>,
    /// Whether an input has changed since then, so that a wait may be over.
    pub stirred: bool,
}

impl World {
    pub fn new(wiring: &'static Wiring) -> Shared {
        Rc::new(RefCell::new(Self {
            wiring,
            clock: Clock::default(),
            pins: (0..PINS).map(|_| PinState::default()).collect(),
            adc: Default::default(),
            pwm: Default::default(),
            uarts: Default::default(),
            spi: Default::default(),
            i2c: BTreeMap::new(),
            log: Vec::new(),
            stirred: false,
        }))
    }

    /// Checks that the board has the device of this kind and number.
    pub fn wired(&self, kind: fn(u8) -> Signal, number: impl TryInto<u8>) -> Result<u8, FaultKind> {
        number.try_into().ok().filter(|&n| self.wiring.has(kind(n))).ok_or(FaultKind::NoDevice)
    }

    pub fn record(&mut self, signal: Signal, value: Value) {
        self.clock.note_activity();
        self.log.push(Output::Event(Event { at: self.clock.now(), signal, value }));
    }

    /// Records a transfer that keeps the processor until it is over.
    pub fn transfer(&mut self, signal: Signal, value: Value) {
        let duration = value.duration();
        self.record(signal, value);
        self.clock.spend(duration);
    }

    /// Changes what drives a pin, and records the edge if that makes one.
    pub fn change_pin(&mut self, number: u8, change: impl FnOnce(&mut PinState)) {
        let pin = &mut self.pins[usize::from(number)];
        change(pin);
        let high = pin.level();
        if pin.shown.replace(high) == Some(high) {
            return;
        }
        if let Some(Mode::Input(_)) = pin.mode {
            pin.edges.push(Captured::new(self.clock.now(), high));
            self.stirred = true;
        }
        self.record(Signal::Pin(number), Value::Level(high));
    }
}
