//! `puce flash` and `puce monitor`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use puce_base::Result;
use puce_script::Script;

use crate::connect::{Needs, connect};
use crate::desktop::Desktop;
use crate::device::Link;
use crate::follow::Follower;
use crate::keys::Key;
use crate::watch::Watcher;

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
        let needs = Needs {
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
        let needs = Needs { key: None, write_if_blank: false, replace: false, output: true };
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

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}
