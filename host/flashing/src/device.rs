//! What a board behind a probe and one on a serial line have in common.

use puce_base::{Error, Result};
use puce_update::Entry;

/// The remedy for a board that went away in the middle of something.
pub const RECONNECT: &str = "check the cable and run the command again: whenever an update is cut \
    short, the board goes back to its last good script at the next reset";

/// How to reach a board.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct Link {
    /// Use this serial port, and no probe
    #[arg(long, value_name = "DEVICE", env = "PUCE_PORT")]
    pub port: Option<String>,
    /// The serial port's speed
    #[arg(long, default_value_t = 115_200, value_parser = clap::value_parser!(u32).range(1..))]
    pub baud: u32,
    /// The chip, by its name in probe-rs [default: the board's]
    #[arg(long, env = "PROBE_RS_CHIP")]
    pub chip: Option<String>,
    /// Which probe to use, if there are several
    #[arg(long, value_name = "VID:PID[:SERIAL]", env = "PROBE_RS_PROBE")]
    pub probe: Option<String>,
    /// The probe's speed
    #[arg(long, value_name = "KHZ", env = "PROBE_RS_SPEED")]
    pub speed: Option<u32>,
}

/// A board that takes scripts, however it is reached.
pub trait Device {
    /// Stores a script and starts it. `usable` says whether the firmware can run one that is
    /// stored already, for a device that cannot ask the firmware.
    fn install(&mut self, script: &[u8], usable: &dyn Fn(&[u8]) -> bool) -> Result<Entry>;

    /// What the slots hold.
    fn entries(&mut self) -> Result<[Option<Entry>; 2]>;

    /// The next bytes of the firmware's log, if there are any.
    fn output(&mut self) -> Result<Vec<u8>>;
}

/// A board's refusal of an update, with what to do about it.
pub fn refusal(error: puce_update::Error) -> Error {
    use puce_update::Error::*;
    Error::refused(error).with_remedy(match error {
        TooLarge { .. } => "try -Os, or give the firmware larger slots",
        Unsigned | BadSignature => "give --key the private key that the firmware was built for",
        Flash | Mismatch => "try again; if it keeps failing, the flash is protected or worn out",
        Layout => "mend the firmware's `Config`",
        NotBegun | Busy => "check that the board is not being reset, and try again",
    })
}
