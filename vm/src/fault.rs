//! What can go wrong while a script runs.

macro_rules! fault_kinds {
    ($($name:ident = $number:literal => $message:literal,)*) => {
        crate::numbered! {
            /// The cause of a fault. Scripts see it as `error.kind`.
            #[derive(serde::Serialize, serde::Deserialize, defmt::Format)]
            FaultKind { $(#[doc = $message] $name = $number,)* }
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

// Stored images and script slots hold these numbers. A new kind takes the next one.
fault_kinds! {
    Failed = 0 => "the script failed",
    Assertion = 1 => "assertion failed",
    Overflow = 2 => "integer overflow",
    DivideByZero = 3 => "division by zero",
    IndexOutOfRange = 4 => "index out of range",
    ValueOutOfRange = 5 => "value out of range",
    ShiftOutOfRange = 6 => "shift count out of range",
    Full = 7 => "the list or buffer is full",
    Empty = 8 => "the list is empty",
    Parse = 9 => "the text does not parse",
    TaskRunning = 10 => "the task is still running",
    BadArgument = 11 => "the firmware refused an argument",
    NoDevice = 12 => "the board gives scripts no such pin, bus or channel",
    NotConfigured = 13 => "the pin or port has not been set up for that",
    NoAnswer = 14 => "the device does not answer",
    Bus = 15 => "the bus reported an error",
    Storage = 16 => "the settings could not be read or stored",
    Firmware = 17 => "the firmware reported an error",
    Overrun = 18 => "input arrived faster than it was read",
    BadReference = 19 => "reference outside the script's memory",
    StackFull = 20 => "the stack is full",
}

impl core::fmt::Display for FaultKind {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(self.message())
    }
}

impl core::error::Error for FaultKind {}
