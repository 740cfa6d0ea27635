//! A simulated chip: the real hardware modules over simulated devices, and any others beside them.

use puce_vm::{Firmware, Host};

use crate::parts::Core;

/// A firmware that runs in virtual time. [`chip!`](crate::chip!) implements it.
pub trait Chip: Host + Firmware {
    #[doc(hidden)]
    fn core(&mut self) -> &mut Core;
}

/// Defines a simulated chip that has every hardware module, and also the functions of its fields.
///
/// The type of a field is one with a `#[puce_vm::module]` or a `#[puce_vm::firmware]` block. Of a
/// firmware, the chip takes the block's own functions, and neither its `modules(…)` nor its `Host`.
/// The struct gets the function `new`, which takes the chip's [`Controls`](crate::Controls) and
/// then each field. [The crate's page](crate) has an example.
#[macro_export]
macro_rules! chip {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $module:ty),* $(,)?
        }
    ) => {
        $crate::chip! {
            @with [gpio: Gpio, i2c: I2c, spi: Spi, uart: Uart, adc: Adc, pwm: Pwm, random: Random,
                settings: Settings]
            $(#[$attribute])*
            $visibility struct $name {
                $($(#[$field_attribute])* $field_visibility $field: $module),*
            }
        }
    };
    (
        @with [$($part:ident: $part_type:ident),*]
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $module:ty),*
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            puce_core: $crate::parts::Core,
            $($part: $crate::parts::$part_type,)*
            $($(#[$field_attribute])* $field_visibility $field: $module,)*
        }

        #[::puce_vm::firmware(modules($($part: $crate::parts::$part_type,)* $($field: $module,)*))]
        impl $name {}

        impl $name {
            /// A chip with these modules, on the pins and buses that `controls` reaches.
            #[allow(dead_code, reason = "a chip may be defined for its interface alone")]
            pub fn new(controls: &$crate::Controls, $($field: $module),*) -> Self {
                let core = $crate::parts::Core::new(controls);
                Self { $($part: core.$part(),)* $($field,)* puce_core: core }
            }
        }

        impl ::puce_vm::Host for $name {
            fn now(&mut self) -> u64 {
                self.puce_core.now()
            }

            fn print(&mut self, item: ::puce_vm::print::Printed<'_>) {
                self.puce_core.print(item);
            }
        }

        impl $crate::Chip for $name {
            fn core(&mut self) -> &mut $crate::parts::Core {
                &mut self.puce_core
            }
        }
    };
}
