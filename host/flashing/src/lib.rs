//! Putting scripts on a real board and following them, through a debug probe or a serial line.

mod connect;
mod elf;
mod follow;
pub mod keys;
#[cfg(feature = "probe")]
mod probe;
mod progress;
mod serial;
mod terms;
mod watch;

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use puce_base::{Error, Result};
use puce_script::Script;
use puce_update::Entry;

use self::connect::connect;
use self::follow::Follower;
use self::keys::Key;
#[cfg(feature = "probe")]
pub use self::probe::Probes;
use self::watch::Watcher;

/// The remedy for a board that went away in the middle of something.
const RECONNECT: &str = "check the cable and run the command again: whenever an update is cut \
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

/// What `puce monitor` is asked.
#[derive(Clone, Debug, clap::Args)]
pub struct Monitor {
    /// The script, and the board or firmware.
    #[command(flatten)]
    pub script: puce_script::Options,
    /// Stop following the board after this long, such as 30s. The script goes on
    #[arg(long = "for", value_name = "TIME", value_parser = puce_script::time)]
    pub limit: Option<Duration>,
    /// The way to the board.
    #[command(flatten)]
    pub link: Link,
}

/// What `puce flash` is asked.
#[derive(Clone, Debug, clap::Args)]
pub struct Flash {
    /// Flash again whenever the script, or a file that it imports, is saved
    #[arg(long, conflicts_with = "detach")]
    pub watch: bool,
    /// Leave as soon as the script has passed its trial
    #[arg(long)]
    pub detach: bool,
    /// Sign the script with this private key. A stock firmware that is installed now trusts it
    #[arg(long, value_name = "FILE", env = "PUCE_KEY", hide_env_values = true)]
    pub key: Option<PathBuf>,
    /// Overwrite whatever other firmware is on the chip
    #[arg(long)]
    pub replace_firmware: bool,
    /// What it shares with `puce monitor`.
    #[command(flatten)]
    pub monitor: Monitor,
}

/// What flashing uses of the machine that it runs on.
pub struct Desktop<'a> {
    /// Takes what the script prints.
    pub out: &'a mut dyn Write,
    /// Takes everything else.
    pub notes: &'a mut dyn Write,
    /// Set to leave at the next moment when that harms nothing.
    pub interrupt: &'a AtomicBool,
    /// The debug probes.
    #[cfg(feature = "probe")]
    pub probes: &'a Probes,
}

impl Desktop<'_> {
    fn note(&mut self, line: impl Display) {
        // That nobody reads the notes is no reason to leave an update half done.
        let _ = writeln!(self.notes, "{line}");
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }
}

/// A board that takes scripts, however it is reached.
trait Device {
    /// Stores a script and starts it. `usable` says whether the firmware can run one that is
    /// stored already, for a device that cannot ask the firmware.
    fn install(&mut self, script: &[u8], usable: &dyn Fn(&[u8]) -> bool) -> Result<Entry>;

    /// What the slots hold.
    fn entries(&mut self) -> Result<[Option<Entry>; 2]>;

    /// The next bytes of the firmware's log, if there are any.
    fn output(&mut self) -> Result<Vec<u8>>;
}

impl Flash {
    /// Flashes the script, and follows it until it ends.
    pub fn run(&self, desktop: &mut Desktop<'_>) -> Result {
        let options = &self.monitor.script;
        let key = self.key.as_deref().map(Key::read).transpose()?;
        let mut watcher = self.watch.then(|| Watcher::new(options)).transpose()?;
        // A script that does not compile is no reason to touch the board.
        let first = match &mut watcher {
            Some(watcher) => watcher.load(desktop),
            None => Some(options.load()?),
        };
        let target = first.as_ref().map_or_else(|| options.target(), |s| Ok(s.target.clone()))?;
        let needs = connect::Needs {
            key: key.as_ref().map(Key::public),
            write_if_blank: true,
            replace: self.replace_firmware,
            output: !self.detach,
        };
        let mut follower = Follower::new(connect(&self.monitor.link, &target, &needs, desktop)?);
        let mut next = first;
        let deadline = self.monitor.deadline();
        while !desktop.is_interrupted() {
            let step = match next.take() {
                Some(script) => follower.flash(script, key.as_ref(), desktop),
                None if is_past(deadline) && !follower.is_on_trial() => break,
                None => follower.step(desktop),
            };
            let Some(watcher) = &mut watcher else {
                step??;
                if follower.is_over() {
                    break;
                }
                continue;
            };
            if let Err(error) = step? {
                desktop.note(error.report().trim_end());
            }
            if watcher.has_changed() {
                next = watcher.load(desktop);
            }
        }
        Ok(())
    }
}

impl Monitor {
    /// Follows the script that is on the board, without disturbing it.
    pub fn run(&self, desktop: &mut Desktop<'_>) -> Result {
        let script = self.known_script()?;
        let needs =
            connect::Needs { key: None, write_if_blank: false, replace: false, output: true };
        let mut follower =
            Follower::new(connect(&self.link, &self.script.target()?, &needs, desktop)?);
        follower.join(script, desktop)?;
        let deadline = self.deadline();
        while !desktop.is_interrupted() && !is_past(deadline) {
            if let Err(error) = follower.step(desktop)? {
                desktop.note(error.report().trim_end());
            }
        }
        Ok(())
    }

    /// The script whose lines a fault may be in. The project's own need not compile just now.
    fn known_script(&self) -> Result<Option<Script>> {
        match self.script.file {
            Some(_) => self.script.load().map(Some),
            None => Ok(self.script.load().ok()),
        }
    }

    fn deadline(&self) -> Option<Instant> {
        Instant::now().checked_add(self.limit?)
    }
}

/// The names of the debug probes that are plugged in, if any are.
#[cfg(feature = "probe")]
pub fn probes() -> Result<String> {
    let names: Vec<_> = Probes::new().list_all().iter().map(ToString::to_string).collect();
    if names.is_empty() { Err(probe::none_connected()) } else { Ok(names.join("; ")) }
}

/// Says that this build has no support for debug probes.
#[cfg(not(feature = "probe"))]
pub fn probes<T>() -> Result<T> {
    Err(Error::refused("this `puce` was built without support for debug probes")
        .with_remedy("install it with its default features, or flash with --port DEVICE"))
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// A board's refusal of an update, with what to do about it.
fn refusal(error: puce_update::Error) -> Error {
    use puce_update::Error::*;
    Error::refused(error).with_remedy(match error {
        TooLarge { .. } => "try -Os, or give the firmware larger slots",
        Unsigned | BadSignature => "give --key the private key that the firmware was built for",
        Flash | Mismatch => "try again; if it keeps failing, the flash is protected or worn out",
        Layout => "mend the firmware's `Config`",
        NotBegun | Busy => "check that the board is not being reset, and try again",
    })
}
