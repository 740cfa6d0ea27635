//! What can go wrong while a script runs.

macro_rules! fault_kinds {
    ($($name:ident => $message:literal,)*) => {
        crate::numbered! {
            /// The cause of a fault. Scripts see it as `error.kind`.
            #[derive(serde::Serialize, serde::Deserialize, defmt::Format)]
            FaultKind { $(#[doc = $message] $name,)* }
        }

        impl FaultKind {
            /// The kind's name in scripts.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name),)* }
            }

            /// What to tell a person when the fault carries no message of its own.
            pub const fn message(self) -> &'static str {
                match self { $(Self::$name => $message,)* }
            }
        }
    };
}

// Images hold these numbers: add new kinds at the end.
fault_kinds! {
    Failed => "the script failed",
    Assertion => "assertion failed",
    Overflow => "integer overflow",
    DivideByZero => "division by zero",
    IndexOutOfRange => "index out of range",
    ValueOutOfRange => "value out of range",
    ShiftOutOfRange => "shift count out of range",
    Full => "the list or buffer is full",
    Empty => "the list is empty",
    Parse => "the text does not parse",
    TaskRunning => "the task is still running",
    BadArgument => "the firmware refused an argument",
    NoDevice => "the board gives scripts no such pin, bus or channel",
    NotConfigured => "the pin or port has not been set up for that",
    NoAnswer => "the device does not answer",
    Bus => "the bus reported an error",
    Storage => "the settings could not be read or stored",
    Firmware => "the firmware reported an error",
    Overrun => "input arrived faster than it was read",
    BadReference => "reference outside the script's memory",
    StackFull => "the stack is full",
}

impl core::fmt::Display for FaultKind {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(self.message())
    }
}

impl core::error::Error for FaultKind {}
