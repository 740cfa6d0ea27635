//! The `adc` module: analogue inputs.

use puce_vm::FaultKind;

/// An analogue-to-digital converter, for which embedded-hal has no trait.
pub trait Converter {
    /// The reading at full scale: 4095 for 12 bits.
    const FULL_SCALE: u16;

    /// Takes one reading. A channel that scripts may not use gives [`FaultKind::NoDevice`].
    fn sample(&mut self, channel: usize) -> Result<u16, FaultKind>;
}

/// The `adc` module over one converter.
pub struct Adc<C> {
    converter: C,
}

impl<C: Converter> Adc<C> {
    /// Hands this converter to scripts.
    pub fn new(converter: C) -> Self {
        Self { converter }
    }
}

#[puce_vm::module(name = "adc")]
impl<C: Converter> Adc<C> {
    /// Reads a channel, from 0.0 to 1.0 of full scale.
    pub fn read(&mut self, channel: i32) -> Result<f32, FaultKind> {
        let channel = usize::try_from(channel).map_err(|_| FaultKind::NoDevice)?;
        let sample = self.converter.sample(channel)?.min(C::FULL_SCALE);
        Ok(f32::from(sample) / f32::from(C::FULL_SCALE))
    }
}
