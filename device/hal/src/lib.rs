//! The hardware modules of Puce scripts, written once over the embedded-hal and embedded-io traits.
//!
//! Each module sits behind the feature of its name. A firmware keeps one in a field, and lists
//! that field in [`puce_vm::firmware`]; scripts then reach exactly the devices that it was given.
//! [`puce_vm::Firmware::stop`] returns every output that a script drove to its safe state.

#![no_std]

#[cfg(feature = "adc")]
pub mod adc;
#[cfg(feature = "gpio")]
pub mod gpio;
#[cfg(feature = "i2c")]
pub mod i2c;
#[cfg(feature = "settings")]
mod packed;
#[cfg(feature = "gpio")]
pub mod pin;
#[cfg(feature = "pwm")]
pub mod pwm;
#[cfg(any(feature = "gpio", feature = "uart"))]
pub mod queue;
#[cfg(feature = "random")]
pub mod random;
#[cfg(feature = "gpio")]
pub mod sampler;
#[cfg(feature = "settings")]
mod sealed;
#[cfg(feature = "settings")]
pub mod settings;
#[cfg(feature = "spi")]
pub mod spi;
#[cfg(feature = "uart")]
pub mod uart;
#[cfg(feature = "gpio")]
mod watchers;

/// The device that a script means by `number`.
#[cfg(any(feature = "i2c", feature = "pwm", feature = "spi", feature = "uart"))]
fn numbered<D>(devices: &mut [D], number: i32) -> Result<&mut D, puce_vm::FaultKind> {
    let index = usize::try_from(number).ok();
    index.and_then(|index| devices.get_mut(index)).ok_or(puce_vm::FaultKind::NoDevice)
}
