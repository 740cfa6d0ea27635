//! Which devices a board has.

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

    /// The pins that scripts may use, in rising order.
    pub fn pin_numbers(&self) -> impl Iterator<Item = u8> {
        set_bits(self.pins)
    }

    /// The pins whose edges can be waited for, in rising order.
    pub fn edge_numbers(&self) -> impl Iterator<Item = u8> {
        set_bits(self.edges)
    }

    /// Each module whose devices are numbered from 0, with how many it has.
    pub fn counts(&self) -> [(&'static str, u8); 5] {
        let Self { adc, pwm, uart, i2c, spi, .. } = *self;
        [("adc", adc), ("pwm", pwm), ("uart", uart), ("i2c", i2c), ("spi", spi)]
    }
}

fn set_bits(mask: u64) -> impl Iterator<Item = u8> {
    (0..PINS as u8).filter(move |pin| mask >> pin & 1 == 1)
}
