//! What lets one firmware build for any emulated board. A feature names the board, and the
//! firmware links with `-Tharness.x`.

#![no_std]

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(feature = "riscv32-virt")]
pub use puce_runtime::timers::ClintTimer as Timer;
#[cfg(feature = "mps2-an386")]
pub use puce_runtime::timers::CmsdkTimer as Timer;
#[cfg(feature = "microbit")]
pub use puce_runtime::timers::Nrf51Timer as Timer;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;
