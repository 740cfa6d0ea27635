//! Fits embassy-nrf's drivers to the hardware modules, where no embedded-hal trait does.

use embassy_nrf::buffered_uarte::{Baudrate, BufferedUarte};
use embassy_nrf::gpio::{self, AnyPin, OutputDrive};
use embassy_nrf::pac::uarte::vals::ConfigParity;
use embassy_nrf::pwm::{DutyCycle, SimplePwm};
use embassy_nrf::saadc::Saadc;
use embassy_nrf::{Peri, pac};
use puce_embassy::{DEPTH, Port};
use puce_hal::gpio::{Gpio, Line};
use puce_hal::pin::{Flex, Mode, Pull, WithEdges};
use puce_hal::sampler::{Sampled, Sampler};
use puce_hal::uart::Parity;
use puce_hal::{adc, pwm};
use puce_vm::FaultKind;

/// Pad 1, edge pin 12 and the two buttons.
pub static EDGES: Sampler<Port, 4, DEPTH> =
    Sampler::new(Port(|| pac::P0.in_().read().0), [3, 12, 14, 23]);

type Pin = WithEdges<Flex<gpio::Flex<'static>>, Sampled<'static, Port, 4, DEPTH>>;
pub type Pins = Gpio<Pin, 14, 1024>;

pub fn line(number: u8, pin: Peri<'static, AnyPin>) -> Line<Pin> {
    let pin = Flex(gpio::Flex::new(pin), |pin, mode| match mode {
        Mode::Output(_) => pin.set_as_output(OutputDrive::Standard),
        Mode::Input(Pull::None) => pin.set_as_input(gpio::Pull::None),
        Mode::Input(Pull::Up) => pin.set_as_input(gpio::Pull::Up),
        Mode::Input(Pull::Down) => pin.set_as_input(gpio::Pull::Down),
    });
    Line::new(number, WithEdges(pin, EDGES.capture(number)), Mode::Input(Pull::None))
}

pub fn configure(uart: &mut BufferedUarte<'static>, baud: u32, parity: Parity) -> bool {
    let speed = match baud {
        1200 => Baudrate::Baud1200,
        2400 => Baudrate::Baud2400,
        4800 => Baudrate::Baud4800,
        9600 => Baudrate::Baud9600,
        19_200 => Baudrate::Baud19200,
        38_400 => Baudrate::Baud38400,
        57_600 => Baudrate::Baud57600,
        115_200 => Baudrate::Baud115200,
        _ => return false,
    };
    let parity = match parity {
        Parity::None => ConfigParity::Excluded,
        Parity::Even => ConfigParity::Included,
        Parity::Odd => return false,
    };
    uart.set_baudrate(speed);
    pac::UARTE0.config().modify(|config| config.set_parity(parity));
    true
}

pub struct Analogue(pub Saadc<'static, 1>);

impl adc::Converter for Analogue {
    const FULL_SCALE: u16 = 4095;

    fn sample(&mut self, channel: usize) -> Result<u16, FaultKind> {
        if channel != 0 {
            return Err(FaultKind::NoDevice);
        }
        let mut sample = [0];
        embassy_futures::block_on(self.0.sample(&mut sample));
        // Noise takes a reading of ground a little below zero.
        Ok(sample[0].max(0).cast_unsigned())
    }
}

pub struct Pulses(pub SimplePwm<'static>);

impl pwm::Duty for Pulses {
    fn set_duty(&mut self, duty: f32) -> Result<(), FaultKind> {
        let high_for = (duty * f32::from(self.0.max_duty()) + 0.5) as u16;
        self.0.set_duty(0, DutyCycle::inverted(high_for));
        Ok(())
    }
}
