//! The `pwm` module: outputs with a duty cycle.

use embedded_hal::pwm::SetDutyCycle;
use puce_vm::FaultKind;

use crate::numbered;

/// Any embedded-hal PWM output. To give scripts outputs of several types, use `&mut dyn Duty`.
pub trait Duty {
    /// Sets the nearest duty cycle that the hardware has to `duty`, which is from 0.0 to 1.0.
    fn set_duty(&mut self, duty: f32) -> Result<(), FaultKind>;
}

impl<P: SetDutyCycle> Duty for P {
    fn set_duty(&mut self, duty: f32) -> Result<(), FaultKind> {
        let full = self.max_duty_cycle();
        let nearest = (duty * f32::from(full) + 0.5) as u16;
        self.set_duty_cycle(nearest.min(full)).map_err(|_| FaultKind::Bus)
    }
}

impl Duty for &mut dyn Duty {
    fn set_duty(&mut self, duty: f32) -> Result<(), FaultKind> {
        (**self).set_duty(duty)
    }
}

/// A PWM output that the board hands to scripts.
pub struct Channel<P> {
    output: P,
    safe: f32,
    driven: bool,
}

impl<P: Duty> Channel<P> {
    /// The output goes back to the duty cycle `safe` when a script that set it stops.
    pub fn new(output: P, safe: f32) -> Self {
        Self { output, safe, driven: false }
    }
}

/// The `pwm` module over `N` channels, numbered from 0.
pub struct Pwm<P, const N: usize> {
    channels: [Channel<P>; N],
}

impl<P: Duty, const N: usize> Pwm<P, N> {
    /// Hands these channels to scripts.
    pub fn new(channels: [Channel<P>; N]) -> Self {
        Self { channels }
    }
}

#[puce_vm::module(name = "pwm")]
impl<P: Duty, const N: usize> Pwm<P, N> {
    /// Sets the share of the time for which a channel is high, from 0.0 to 1.0.
    pub fn set(&mut self, channel: i32, duty: f32) -> Result<(), FaultKind> {
        let channel = numbered(&mut self.channels, channel)?;
        if !(0.0..=1.0).contains(&duty) {
            return Err(FaultKind::BadArgument);
        }
        channel.driven = true;
        channel.output.set_duty(duty)
    }

    #[on_stop]
    fn release(&mut self) {
        for channel in self.channels.iter_mut().filter(|channel| channel.driven) {
            // One channel that fails must not keep the others from their safe states.
            let _ = channel.output.set_duty(channel.safe);
            channel.driven = false;
        }
    }
}
