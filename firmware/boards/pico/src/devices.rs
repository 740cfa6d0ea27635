//! Fits embassy-rp's drivers to the hardware modules, where no embedded-hal trait does.

use embassy_rp::gpio::{self, AnyPin, Pin as _};
use embassy_rp::uart::BufferedUart;
use embassy_rp::{Peri, adc, pac};
use puce_embassy::{DEPTH, Port};
use puce_hal::adc::Converter;
use puce_hal::gpio::{Gpio, Line};
use puce_hal::pin::{Flex, Mode, Pull, WithEdges};
use puce_hal::sampler::{Sampled, Sampler};
use puce_hal::uart::Parity;
use puce_vm::FaultKind;

pub static EDGES: Sampler<Port, 6, DEPTH> =
    Sampler::new(Port(|| pac::SIO.gpio_in(0).read()), [2, 3, 6, 7, 8, 9]);

type Pin = WithEdges<Flex<gpio::Flex<'static>>, Sampled<'static, Port, 6, DEPTH>>;
pub type Pins = Gpio<Pin, 14, 1024>;

pub fn line(pin: Peri<'static, AnyPin>) -> Line<Pin> {
    let number = pin.pin();
    let pin = Flex(gpio::Flex::new(pin), |pin, mode| {
        pin.set_pull(match mode {
            Mode::Input(Pull::Up) => gpio::Pull::Up,
            Mode::Input(Pull::Down) => gpio::Pull::Down,
            _ => gpio::Pull::None,
        });
        if let Mode::Output(_) = mode { pin.set_as_output() } else { pin.set_as_input() }
    });
    // As the chip leaves its pins at reset.
    Line::new(number, WithEdges(pin, EDGES.capture(number)), Mode::Input(Pull::Down))
}

pub fn configure(uart: &mut BufferedUart, baud: u32, parity: Parity) -> bool {
    if !(300..=921_600).contains(&baud) {
        return false;
    }
    uart.set_baudrate(baud);
    // The format must not change while the UART is on.
    pac::UART0.uartcr().modify(|control| control.set_uarten(false));
    pac::UART0.uartlcr_h().modify(|format| {
        format.set_pen(parity != Parity::None);
        format.set_eps(parity == Parity::Even);
    });
    pac::UART0.uartcr().modify(|control| control.set_uarten(true));
    true
}

pub struct Analogue(pub adc::Adc<'static, adc::Blocking>, pub [adc::Channel<'static>; 3]);

impl Converter for Analogue {
    const FULL_SCALE: u16 = 4095;

    fn sample(&mut self, channel: usize) -> Result<u16, FaultKind> {
        let channel = self.1.get_mut(channel).ok_or(FaultKind::NoDevice)?;
        self.0.blocking_read(channel).map_err(|_| FaultKind::Bus)
    }
}
