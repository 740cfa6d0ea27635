//! The hardware modules: from scripts on the simulator, and over bare embedded-hal devices.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::task::Poll;

use embedded_hal::{digital, i2c, pwm};
use puce_hal::gpio::{Gpio, Line};
use puce_hal::i2c::{Bus, I2c};
use puce_hal::pin::{Captured, EdgeCapture, Input, Mode, Output, Pin, Pull};
use puce_hal::pwm::{Channel, Pwm};
use puce_hal::queue::Overrun;
use puce_hal::sampler::{Probe, Sampler};
use puce_hal::uart::{Buffered, Parity, Port, Serial, Uart};
use puce_vm::embed::Module;
use puce_vm::{FaultKind, Wait};

use crate::{Folder, ROOT, assert_has, puce_in};

#[test]
fn scripts_see_what_the_manual_says() {
    let ran = puce_in(ROOT.as_ref(), &["test", "tests/hardware/modules.puce"]);
    assert_has(ran.exits(0), "ok. 17 passed");
}

#[test]
fn tasks_share_pins_and_ports() {
    let ran = puce_in(ROOT.as_ref(), &["test", "tests/hardware/watchers.puce"]);
    assert_has(ran.exits(0), "ok. 10 passed");
}

#[test]
fn a_full_store_of_settings_still_changes_its_keys() {
    let folder = Folder::new(
        r#"settings.set_int("fan_min", 10)
        var old = 0
        try {
            loop {
                settings.set_int("a_key_that_was_left_behind_{old}", old)
                old += 1
            }
        } catch error { print(error.kind) }
        try { for i in 0..10 { settings.set_int("{i}", i) } } catch error { print(error.kind) }
        for speed in 11..=60 { settings.set_int("fan_min", speed) }
        print(settings.get_int("fan_min", -1))
        for i in 0..old { assert(settings.get_int("a_key_that_was_left_behind_{i}", -1) == i) }"#,
    );
    for command in ["run main.puce", "run main.puce --qemu microbit"] {
        assert_eq!(folder.puce(command).exits(0), "Storage\nStorage\n60\n");
    }
}

/// An output that logs what it is set to.
struct Logged<'a>(&'a RefCell<Vec<u16>>);

impl digital::ErrorType for Logged<'_> {
    type Error = Infallible;
}

impl digital::OutputPin for Logged<'_> {
    fn set_low(&mut self) -> Result<(), Infallible> {
        pwm::SetDutyCycle::set_duty_cycle(self, 0)
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        pwm::SetDutyCycle::set_duty_cycle(self, 1)
    }
}

impl digital::InputPin for Logged<'_> {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(true)
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(false)
    }
}

impl pwm::ErrorType for Logged<'_> {
    type Error = Infallible;
}

impl pwm::SetDutyCycle for Logged<'_> {
    fn max_duty_cycle(&self) -> u16 {
        1000
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), Infallible> {
        self.0.borrow_mut().push(duty);
        Ok(())
    }
}

#[test]
fn only_the_pins_that_a_script_drove_go_to_their_safe_states() {
    let [relay, unused, button] = [(); 3].map(|()| RefCell::default());
    let (mut a, mut b) = (Output(Logged(&relay)), Output(Logged(&unused)));
    let mut c = Input(Logged(&button), Pull::Up);
    let mut gpio = Gpio::<&mut dyn Pin, 3>::new([
        Line::new(7, &mut a, Mode::Output(true)),
        Line::new(0, &mut b, Mode::Output(false)),
        Line::new(9, &mut c, Mode::Input(Pull::Up)),
    ]);
    assert_eq!(gpio.output(7).and(gpio.write(7, false)), Ok(()));
    let time = &mut Wait::new(0, None);
    assert_eq!(gpio.input(time, 9, Pull::Down), Err(FaultKind::BadArgument));
    assert_eq!(gpio.input(time, 9, Pull::Up).and(gpio.read(9)), Ok(true));
    assert_eq!(
        (gpio.output(9), gpio.output(1)),
        (Err(FaultKind::BadArgument), Err(FaultKind::NoDevice))
    );
    gpio.stop();
    assert_eq!(gpio.write(7, false), Err(FaultKind::NotConfigured));
    // An active-low relay must not click when its pin is set up.
    assert_eq!((relay.take(), unused.take()), (vec![1, 0, 1], vec![]));
}

#[test]
fn duty_cycles_round_and_go_to_their_safe_states() {
    let [fan, unused] = [(); 2].map(|()| RefCell::default());
    let mut pwm = Pwm::new([Channel::new(Logged(&fan), 1.0), Channel::new(Logged(&unused), 0.0)]);
    assert_eq!(pwm.set(0, 0.2496), Ok(()));
    pwm.stop();
    assert_eq!((fan.take(), unused.take()), (vec![250, 1000], vec![]));
}

struct Failing(i2c::ErrorKind);

impl i2c::ErrorType for Failing {
    type Error = i2c::ErrorKind;
}

impl i2c::I2c for Failing {
    fn transaction(&mut self, _: u8, _: &mut [i2c::Operation]) -> Result<(), i2c::ErrorKind> {
        Err(self.0)
    }
}

#[test]
fn bus_errors_become_faults() {
    let mut absent = Failing(i2c::ErrorKind::NoAcknowledge(i2c::NoAcknowledgeSource::Address));
    let mut contended = Failing(i2c::ErrorKind::ArbitrationLoss);
    let mut buses = I2c::<&mut dyn Bus, 2>::new([&mut absent, &mut contended]);
    assert_eq!(buses.write(0, 0x48, &[0]), Err(FaultKind::NoAnswer));
    assert_eq!(buses.write_read(1, 0x48, &[0], &mut [0]), Err(FaultKind::Bus));
}

/// A port with room for one byte at a time.
struct Narrow<'a> {
    room: &'a Cell<bool>,
    sent: &'a RefCell<Vec<u8>>,
}

impl Port for Narrow<'_> {
    fn open(&mut self, _: u32, _: Parity) -> Result<(), FaultKind> {
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<u8>, FaultKind> {
        Ok(None)
    }

    fn send(&mut self, data: &[u8]) -> Result<usize, FaultKind> {
        let count = usize::from(self.room.take());
        self.sent.borrow_mut().extend(&data[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> Result<(), FaultKind> {
        Ok(())
    }
}

#[test]
fn writes_to_a_slow_port_do_not_mix() {
    let (room, sent) = Default::default();
    let mut uart = Uart::new([Narrow { room: &room, sent: &sent }]);
    assert_eq!(uart.open(0, 10_000, Parity::None), Ok(()));
    let mut calls = vec![(&b"first "[..], 0, None), (b"second", 0, None)];
    for now in (0..20_000).step_by(1000) {
        room.set(true);
        calls.retain_mut(|(data, port, deadline)| {
            let mut wait = Wait::new(now, *deadline);
            let outcome = uart.write(&mut wait, port, data);
            *deadline = wait.deadline();
            outcome != Poll::Ready(Ok(()))
        });
        calls.reverse();
    }
    assert_eq!((calls.len(), &sent.take()[..]), (0, &b"first second"[..]));
}

#[test]
fn any_embedded_io_port_plugs_in() {
    let mut wire = [0; 2];
    let configure = |_: &mut _, baud, _| baud == 9600;
    let mut port = Serial { receiver: Buffered(&b"x"[..]), writer: &mut wire[..], configure };
    assert_eq!(port.open(300, Parity::None), Err(FaultKind::BadArgument));
    assert_eq!((port.receive(), port.receive()), (Ok(Some(b'x')), Ok(None)));
    assert_eq!(port.send(b"abc"), Ok(2));
    assert_eq!(&wire, b"ab");
}

/// A port's levels, and the time.
struct Watched<'a>(&'a Cell<(u32, u64)>);

impl Probe for Watched<'_> {
    fn levels(&self) -> u32 {
        self.0.get().0
    }

    fn micros(&self) -> u64 {
        self.0.get().1
    }

    fn start(&self) {}
}

#[test]
fn sampled_edges_are_timed_on_the_scripts_clock() {
    let port = Cell::new((1 << 5, 9_000));
    let sampler = Sampler::<_, 2, 2>::new(Watched(&port), [3, 5]);
    let (mut ignored, mut heard) = (sampler.capture(3).unwrap(), sampler.capture(5).unwrap());
    let sample = |levels, time| {
        port.set((levels, time));
        sampler.sample()
    };
    heard.start(1_000);
    assert!(sample(1 << 5, 9_200) && sample(1 << 3, 9_400) && sample(1 << 5, 9_600));
    assert_eq!(heard.next_edge(), Ok(Some(Captured::new(1_400, false))));
    assert_eq!(ignored.next_edge(), Ok(None));
    assert!(sample(0, 9_800) && sample(1 << 5, 10_000));
    assert_eq!(heard.next_edge(), Err(Overrun));
    heard.stop();
    assert!(!sample(0, 10_200));
}
