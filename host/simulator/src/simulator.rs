//! The chip on which `puce` runs scripts, their tests and their scenarios.

use puce_vm::Firmware;
use puce_vm::embed::{Declaration, Module, Text};

use crate::controls::Controls;

crate::chip! {
    /// A chip with the hardware modules and the `sim` module.
    pub struct Simulator { sim: Controls }
}

crate::chip! {
    /// What a script sees of the simulator outside its tests.
    struct Hardware {}
}

impl Simulator {
    /// A chip whose `sim` module is these same controls.
    pub fn with(controls: &Controls) -> Self {
        Self::new(controls, controls.clone())
    }

    /// The declarations of every hardware module: what a script has when no board is named.
    pub fn interface() -> String {
        Hardware::INTERFACE.into()
    }

    /// The declarations of the `sim` module, which only tests and scenarios have.
    pub fn test_interface() -> String {
        const SIM: &[&[Declaration]] = &[Controls::DECLARATIONS];
        const TEXT: Text<{ Text::<0>::interface(SIM, None).length }> = Text::interface(SIM, None);
        TEXT.as_str().into()
    }
}
