//! The two APB timers of Arm's MPS2.

use super::{Alarm, Register};
use crate::Timer;

const COUNTER_CONTROL: Register = Register(0x4000_0000);
const COUNTER_VALUE: Register = Register(0x4000_0004);
const COUNTER_RELOAD: Register = Register(0x4000_0008);
const ALARM_CONTROL: Register = Register(0x4000_1000);
const ALARM_VALUE: Register = Register(0x4000_1004);
const ALARM_RELOAD: Register = Register(0x4000_1008);
const ALARM_CLEAR: Register = Register(0x4000_100c);
const ALARM: Alarm = Alarm(9);

const ENABLE: u32 = 1;
const INTERRUPT: u32 = 1 << 3;

/// TIMER0 as the counter and TIMER1 as its alarm. Both count down.
#[non_exhaustive]
pub struct CmsdkTimer;

impl CmsdkTimer {
    /// Starts the counter.
    pub fn start() -> Self {
        COUNTER_RELOAD.write(u32::MAX);
        COUNTER_CONTROL.write(ENABLE);
        Self
    }
}

impl Timer for CmsdkTimer {
    const TICKS_PER_MICROSECOND: u32 = 25;

    fn ticks(&mut self) -> u32 {
        !COUNTER_VALUE.read()
    }

    fn nap(&mut self, ticks: u32) {
        let arm = || {
            // With no reload it rings once. If it reloaded, QEMU would skip on to its second ring.
            ALARM_RELOAD.write(0);
            ALARM_VALUE.write(ticks);
            ALARM_CONTROL.write(ENABLE | INTERRUPT);
        };
        ALARM.wait(arm, || {
            ALARM_CONTROL.write(0);
            ALARM_CLEAR.write(1);
        });
    }
}
