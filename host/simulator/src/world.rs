//! The state of everything around the simulated chip.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use puce_base::run::Fault;
use puce_boards::{BUSES, CHANNELS, PINS, Wiring};
use puce_hal::pin::{Captured, Mode, Pull};
use puce_hal::queue::Queue;
use puce_hal::uart::Parity;
use puce_vm::FaultKind;
use rand_pcg::Pcg32;

use crate::clock::ReadingCost;
use crate::signal::{Event, Signal, Value};

/// How bytes are sent to a port that the script has not opened yet.
const DEFAULT_FORMAT: (u32, Parity) = (115_200, Parity::None);

#[derive(Default)]
pub struct PinState {
    /// What the script made of the pin.
    pub mode: Option<Mode>,
    /// The level that a test or a scenario holds it at.
    pub held: Option<bool>,
    shown: Option<bool>,
    /// Made when the script starts to record them.
    pub edges: Option<Box<Queue<Captured, 128>>>,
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
    /// The bytes on their way to the inbox, each with the time when it arrives.
    pub incoming: VecDeque<(u64, u8)>,
    /// When the last byte from outside has arrived, or will.
    pub incoming_until: u64,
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

/// A scenario, as the world sees it: something that acts on the chip at times of its own.
pub trait Actor {
    /// When it next has something to do.
    fn wake(&self) -> u64;

    /// Lets it see at once what the script has just done, unless it sleeps.
    fn alert(&mut self);

    /// Lets it act while the clock stands still.
    fn take_turn(&mut self);

    /// The fault that has stopped it, if one has.
    fn fault(&self) -> Option<Fault>;
}

/// Both the script's devices and the `sim` module hold the world.
pub type Shared = Rc<RefCell<World>>;

pub struct World {
    pub wiring: &'static Wiring,
    /// Microseconds since the start.
    pub now: u64,
    /// The time at which the run ends. The clock stops there, and nothing more is recorded.
    pub limit: u64,
    /// Taken out during its turns.
    pub scenario: Option<Box<dyn Actor>>,
    pub in_scenario: bool,
    pub script_readings: ReadingCost,
    pub scenario_readings: ReadingCost,
    pub pins: Vec<PinState>,
    pub adc: [Option<f32>; CHANNELS],
    pub pwm: [Option<f32>; CHANNELS],
    pub uarts: [UartState; BUSES],
    pub spi: [SpiState; BUSES],
    /// By bus and address.
    pub i2c: BTreeMap<(u8, u8), Registers>,
    pub random: Pcg32,
    /// The bytes of the settings' flash. Empty until its first use.
    pub flash: Vec<u8>,
    /// What has happened since the run loop last looked.
    pub log: Vec<Output>,
    /// Whether an input has changed since the script's slice began, so that a wait may be over.
    pub input_changed: bool,
    /// The inputs that the script has read since it last waited.
    pub polled: Vec<Signal>,
    pub polled_input_changed: bool,
}

impl World {
    pub fn new(wiring: &'static Wiring) -> Shared {
        Rc::new(RefCell::new(Self {
            wiring,
            now: 0,
            limit: u64::MAX,
            scenario: None,
            in_scenario: false,
            script_readings: ReadingCost::default(),
            scenario_readings: ReadingCost::default(),
            pins: (0..PINS).map(|_| PinState::default()).collect(),
            adc: Default::default(),
            pwm: Default::default(),
            uarts: Default::default(),
            spi: Default::default(),
            i2c: BTreeMap::new(),
            // Always the same seed, so that runs repeat.
            random: Pcg32::new(1, 1),
            flash: Vec::new(),
            log: Vec::new(),
            input_changed: false,
            polled: Vec::new(),
            polled_input_changed: false,
        }))
    }

    pub fn is_over(&self) -> bool {
        self.now >= self.limit
    }

    /// The readings of whichever script is running.
    pub fn readings(&mut self) -> &mut ReadingCost {
        if self.in_scenario { &mut self.scenario_readings } else { &mut self.script_readings }
    }

    /// When the scenario wakes or a byte arrives, whichever is first.
    pub fn next_outside(&self) -> u64 {
        let mut next = self.scenario.as_ref().map_or(u64::MAX, |scenario| scenario.wake());
        for uart in &self.uarts {
            next = uart.incoming.front().map_or(next, |&(at, _)| at.min(next));
        }
        next
    }

    /// Sends bytes to a port at its speed, from `start` on or after those that are on their way.
    /// Gives the time at which the last one arrives.
    pub fn send_to_port(&mut self, port: u8, start: u64, data: &[u8]) -> u64 {
        let uart = &mut self.uarts[usize::from(port)];
        let (baud, parity) = uart.format.unwrap_or(DEFAULT_FORMAT);
        let start = start.max(uart.incoming_until);
        let arrival = |count| start.saturating_add(parity.wire_time(baud, count));
        uart.incoming.extend((1..).map(arrival).zip(data.iter().copied()));
        uart.incoming_until = arrival(data.len());
        let value = Value::Serial { bytes: data.into(), baud, parity };
        self.record_at(start, Signal::UartRx(port), value);
        self.deliver_bytes();
        arrival(data.len())
    }

    /// Puts the bytes that have arrived in their ports.
    pub fn deliver_bytes(&mut self) {
        for port in 0..BUSES {
            let now = self.now;
            while let Some((_, byte)) = self.uarts[port].incoming.pop_front_if(|it| it.0 <= now) {
                self.uarts[port].inbox.push(byte);
                self.note_changed(Signal::UartRx(port as u8));
            }
        }
    }

    pub fn note_polled(&mut self, input: Signal) {
        if !self.in_scenario && !self.polled.contains(&input) {
            self.polled.push(input);
        }
    }

    pub fn note_changed(&mut self, input: Signal) {
        self.input_changed = true;
        self.polled_input_changed |= self.polled.contains(&input);
    }

    /// Checks that the board has the device of this kind and number.
    pub fn wired(&self, kind: fn(u8) -> Signal, number: impl TryInto<u8>) -> Result<u8, FaultKind> {
        number.try_into().ok().filter(|&n| kind(n).is_in(self.wiring)).ok_or(FaultKind::NoDevice)
    }

    pub fn record(&mut self, signal: Signal, value: Value) {
        self.record_at(self.now, signal, value);
    }

    /// Gives the event's place in the log.
    pub fn record_at(&mut self, at: u64, signal: Signal, value: Value) -> usize {
        let now = self.now;
        self.readings().note_activity(now);
        self.scenario_readings.note_activity(now);
        self.scenario.iter_mut().for_each(|scenario| scenario.alert());
        let place = self.log.len();
        if at < self.limit && !self.is_over() {
            self.log.push(Output::Event(Event { at, signal, value }));
        }
        place
    }

    pub fn print(&mut self, text: &str) {
        let now = self.now;
        self.readings().note_activity(now);
        match self.log.last_mut() {
            _ if now >= self.limit => {}
            Some(Output::Text(earlier)) => earlier.push_str(text),
            _ => self.log.push(Output::Text(text.to_owned())),
        }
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
            pin.edges.iter().for_each(|edges| edges.push(Captured::new(self.now, high)));
            self.note_changed(Signal::Pin(number));
        }
        self.record(Signal::Pin(number), Value::Level(high));
    }
}
