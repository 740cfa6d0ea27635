//! The two user LEDs of the FPGA.

use core::convert::Infallible;

use embedded_hal::digital::{ErrorType, OutputPin};

const LEDS: *mut u32 = 0x4002_8000 as _;

/// LED 0 or 1.
pub struct Led(pub u8);

impl Led {
    fn light(&mut self, on: bool) -> Result<(), Infallible> {
        // SAFETY: this is the LEDs' register, which no interrupt touches.
        unsafe {
            LEDS.write_volatile(LEDS.read_volatile() & !(1 << self.0) | u32::from(on) << self.0)
        };
        Ok(())
    }
}

impl ErrorType for Led {
    type Error = Infallible;
}

impl OutputPin for Led {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.light(false)
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.light(true)
    }
}
