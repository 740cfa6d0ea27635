//! The pins of port 0, and the capture of their edges.

use core::cell::Cell;

use cortex_m::peripheral::NVIC;
use critical_section::Mutex;
use embedded_hal::digital::{InputPin, OutputPin};
use nrf51_hal::gpio::{self, Disconnected, Floating, Input, Output, PullDown, PullUp, PushPull};
use nrf51_hal::pac::{GPIO, Interrupt, TIMER1, interrupt};
use puce_hal::gpio::{Gpio, Line};
use puce_hal::pin::{Mode, Pin, Pull, WithEdges};
use puce_hal::sampler::{Probe, Sampled, Sampler};
use puce_vm::FaultKind;

/// The three large pads and the two buttons.
const SAMPLED: [u8; 5] = [1, 2, 3, 17, 26];
const DEPTH: usize = 16;
/// The microseconds between two samples. QEMU has no GPIOTE, which could do without them.
const PERIOD: u16 = 200;

static EDGES: Sampler<Port, { SAMPLED.len() }, DEPTH> = Sampler::new(Port, SAMPLED);

pub type Pins = Gpio<WithEdges<AnyWay, Sampled<'static, Port, { SAMPLED.len() }, DEPTH>>, 26, 128>;

/// Hands these pins to scripts, under their numbers in the port. Each is safe when it floats.
pub fn new(pins: [gpio::Pin<Disconnected>; 26], timer: TIMER1) -> Pins {
    // SAFETY: 16 MHz divided by 2 to the power of 4 is a rate that the timer has.
    timer.prescaler.write(|w| unsafe { w.prescaler().bits(4) });
    timer.intenset.write(|w| w.compare0().set());
    // SAFETY: no critical section relies on this interrupt being masked.
    unsafe { NVIC::unmask(Interrupt::TIMER1) };
    Gpio::new(pins.map(|pin| {
        let number = pin.pin();
        let pin = WithEdges(AnyWay(Some(State::Unused(pin))), EDGES.capture(number));
        Line::new(number, pin, Mode::Input(Pull::None))
    }))
}

/// nrf51-hal gives a pin a type for each mode.
enum State {
    Unused(gpio::Pin<Disconnected>),
    Floating(gpio::Pin<Input<Floating>>),
    PulledUp(gpio::Pin<Input<PullUp>>),
    PulledDown(gpio::Pin<Input<PullDown>>),
    Driven(gpio::Pin<Output<PushPull>>),
}

impl State {
    fn of<M>(pin: gpio::Pin<M>, mode: Mode) -> Self {
        match mode {
            Mode::Input(Pull::None) => Self::Floating(pin.into_floating_input()),
            Mode::Input(Pull::Up) => Self::PulledUp(pin.into_pullup_input()),
            Mode::Input(Pull::Down) => Self::PulledDown(pin.into_pulldown_input()),
            Mode::Output(high) => {
                let level = if high { gpio::Level::High } else { gpio::Level::Low };
                Self::Driven(pin.into_push_pull_output(level))
            }
        }
    }
}

/// A pin in any mode. It is `None` only in the middle of a change.
pub struct AnyWay(Option<State>);

impl Pin for AnyWay {
    fn set_mode(&mut self, mode: Mode) -> Result<(), FaultKind> {
        self.0 = self.0.take().map(|state| match state {
            State::Unused(pin) => State::of(pin, mode),
            State::Floating(pin) => State::of(pin, mode),
            State::PulledUp(pin) => State::of(pin, mode),
            State::PulledDown(pin) => State::of(pin, mode),
            State::Driven(pin) => State::of(pin, mode),
        });
        Ok(())
    }

    fn write(&mut self, high: bool) -> Result<(), FaultKind> {
        let Some(State::Driven(pin)) = &mut self.0 else { return Err(FaultKind::NotConfigured) };
        let Ok(()) = pin.set_state(high.into());
        Ok(())
    }

    fn read(&mut self) -> Result<bool, FaultKind> {
        let Ok(high) = match &mut self.0 {
            Some(State::Floating(pin)) => pin.is_high(),
            Some(State::PulledUp(pin)) => pin.is_high(),
            Some(State::PulledDown(pin)) => pin.is_high(),
            _ => return Err(FaultKind::NotConfigured),
        };
        Ok(high)
    }
}

/// Port 0, timed by TIMER1, which counts microseconds in 16 bits.
pub struct Port;

fn timer() -> &'static nrf51_hal::pac::timer0::RegisterBlock {
    // SAFETY: `new` took the timer for this module.
    unsafe { &*TIMER1::ptr() }
}

fn ticks() -> u16 {
    // SAFETY: 1 triggers a task.
    timer().tasks_capture[1].write(|w| unsafe { w.bits(1) });
    timer().cc[1].read().bits() as u16
}

fn arm() {
    // SAFETY: a compare register takes any count.
    timer().cc[0].write(|w| unsafe { w.bits(ticks().wrapping_add(PERIOD).into()) });
    timer().events_compare[0].reset();
}

impl Probe for Port {
    fn levels(&self) -> u32 {
        // SAFETY: reading the inputs disturbs no pin's owner.
        unsafe { &*GPIO::ptr() }.in_.read().bits()
    }

    fn micros(&self) -> u64 {
        static MICROS: Mutex<Cell<u64>> = Mutex::new(Cell::new(0));
        critical_section::with(|section| {
            let micros = MICROS.borrow(section);
            micros.update(|last| last + u64::from(ticks().wrapping_sub(last as u16)));
            micros.get()
        })
    }

    fn start(&self) {
        // SAFETY: 1 triggers a task.
        timer().tasks_start.write(|w| unsafe { w.bits(1) });
        arm();
    }
}

#[interrupt]
fn TIMER1() {
    arm();
    if !EDGES.sample() {
        // SAFETY: 1 triggers a task.
        timer().tasks_stop.write(|w| unsafe { w.bits(1) });
    }
}
