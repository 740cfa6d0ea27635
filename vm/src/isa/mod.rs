//! The instruction set.

mod step;

pub use step::{CONSTANT_BIT, Reach, Service, Source, Step, Width, beneath};
