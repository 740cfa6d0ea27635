//! The simulator: the real VM and hardware modules, over simulated devices and virtual time.
//!
//! A firmware's own tests can run a script on it, together with the firmware's own functions.
//! [`chip!`] puts those beside the hardware modules, [`Controls`] sets the chip's inputs and reads
//! its outputs, and a [`Rig`] moves time on.
//!
//! ```
//! use std::time::Duration;
//!
//! use puce_simulator::{Controls, Rig, Wiring};
//! use puce_vm::Firmware;
//!
//! // The firmware's own module.
//! struct Fan { percent: u8 }
//!
//! #[puce_vm::module(name = "fan")]
//! impl Fan {
//!     fn set(&mut self, percent: u8) { self.percent = percent }
//! }
//!
//! puce_simulator::chip! {
//!     struct FanChip { fan: Fan }
//! }
//!
//! // The image could also come from `puce build`, or from `puce-build`.
//! let script = r#"
//!     gpio.input(2, Pull.Down)
//!     gpio.output(13)
//!     let pressed = gpio.wait_edge(2, Edge.Rising, 1h)
//!     fan.set(80)
//!     gpio.write(13, true)
//!     print("pressed after {pressed / 1s} s")
//! "#;
//! let options = puce_compiler::Options { interface: FanChip::INTERFACE.into(), ..Default::default() };
//! let compiled = puce_compiler::compile("fan.puce", script, &options, &mut puce_compiler::no_imports);
//! let image = compiled.output.unwrap().image;
//!
//! let (sim, mut ram) = (Controls::new(&Wiring::ALL), [0; 256]);
//! let mut rig = Rig::load(FanChip::new(&sim, Fan { percent: 0 }), &image, &mut ram).unwrap();
//! rig.run_for(Duration::from_secs(60)).unwrap();
//! assert_eq!(rig.chip().fan.percent, 0);
//!
//! sim.set_pin(2, true).unwrap();
//! rig.run_for(Duration::from_millis(1)).unwrap();
//! assert_eq!((rig.chip().fan.percent, sim.pin(13)), (80, Ok(true)));
//! assert_eq!(rig.take_output(), "pressed after 60 s\n");
//! ```
//!
//! The `puce` command uses a [`Session`] instead, which adds scenarios, traces and real time.

mod buses;
mod chip;
mod clock;
mod controls;
mod devices;
#[doc(hidden)]
pub mod parts;
mod plot;
mod rig;
mod scenario;
mod session;
mod signal;
mod simulator;
mod timeline;
mod trace;
mod view;
mod waveform;
mod wires;
mod world;

pub use puce_base::run::Fault;
pub use puce_boards::{Board, Wiring};

pub use chip::Chip;
pub use controls::Controls;
pub use rig::Rig;
pub use scenario::Scenario;
pub use session::{Ending, Engine, Session};
pub use simulator::Simulator;
