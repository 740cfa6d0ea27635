//! TIMER0 of the nRF51, the only one of its timers with 32 bits.

use super::{Alarm, Register};
use crate::Timer;

const TASKS_START: Register = Register(0x4000_8000);
const TASKS_CAPTURE_0: Register = Register(0x4000_8040);
const EVENTS_COMPARE_1: Register = Register(0x4000_8144);
const INTENSET: Register = Register(0x4000_8304);
const BITMODE: Register = Register(0x4000_8508);
const PRESCALER: Register = Register(0x4000_8510);
const CC_0: Register = Register(0x4000_8540);
const CC_1: Register = Register(0x4000_8544);
const ALARM: Alarm = Alarm(8);

const BITS_32: u32 = 3;
const COMPARE_1: u32 = 1 << 17;

/// The alarm matches on equality, so one that is set too close could be missed for a whole turn.
const SHORTEST_NAP: u32 = 128;

/// TIMER0 at 8 MHz, with capture register 0 for reading and 1 for the alarm.
#[non_exhaustive]
pub struct Nrf51Timer;

impl Nrf51Timer {
    /// Starts the counter.
    pub fn start() -> Self {
        BITMODE.write(BITS_32);
        PRESCALER.write(1);
        INTENSET.write(COMPARE_1);
        TASKS_START.write(1);
        Self
    }
}

impl Timer for Nrf51Timer {
    const TICKS_PER_MICROSECOND: u32 = 8;

    fn ticks(&mut self) -> u32 {
        TASKS_CAPTURE_0.write(1);
        CC_0.read()
    }

    fn nap(&mut self, ticks: u32) {
        if ticks < SHORTEST_NAP {
            return;
        }
        let disarm = || EVENTS_COMPARE_1.write(0);
        let arm = || {
            CC_1.write(self.ticks().wrapping_add(ticks));
            disarm();
        };
        ALARM.wait(arm, disarm);
    }
}
