//! Which script runs: the choice at boot, the trial, and updates while a script runs.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use crate::signature::{Gate, Proof};
use crate::writer::length_of;
use crate::{Config, Entry, Error, Reason, Slots, State, Writer, checksum};

/// A firmware's scripts: picks the one to run, judges its trial and takes updates.
///
/// The slot of the script that [`next_script`](Self::next_script) gave is never erased or
/// rewritten until `next_script` or [`stopped`](Self::stopped) is called, so it can run in place.
pub struct Updater<F> {
    slots: Slots<F>,
    gate: Gate,
    writer: Option<Writer>,
    running: Option<usize>,
    trial: Trial,
    must_stop: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Trial {
    None,
    /// Its clock starts at the first tick, so that loading and checking take none of it.
    Starting,
    Until(u64),
}

impl<F: NorFlash> Updater<F> {
    /// Reads the slots at boot. A script that was on trial when the board went down has failed.
    pub fn open(flash: F, config: &Config) -> Result<Self, Error> {
        let mut slots = Slots::open(flash, config)?;
        while let Some((slot, _)) = slots.newest(|entry| entry.state == State::Tried) {
            // Written or not, the slot is out of the running.
            let _ = slots.mark(slot, State::Failed(Reason::Reset));
        }
        let (gate, trial) = (Gate::default(), Trial::None);
        Ok(Self { slots, gate, writer: None, running: None, trial, must_stop: false })
    }

    /// The configuration that it was opened with.
    pub fn config(&self) -> &Config {
        &self.slots.config
    }

    /// What each slot holds.
    pub fn entries(&self) -> [Option<Entry>; 2] {
        self.slots.entries()
    }

    /// The script that [`next_script`](Self::next_script) gave, until it stops.
    pub fn running(&self) -> Option<Entry> {
        self.slots.entries[self.running?]
    }

    /// Picks the newest script that is good or new and properly signed, and gives the addresses of
    /// its image. A new one's trial begins. Any script given before must have stopped.
    pub fn next_script(&mut self) -> Option<Range<u32>> {
        self.stopped();
        self.must_stop = false;
        loop {
            let (slot, entry) =
                self.slots.newest(|entry| matches!(entry.state, State::Good | State::New))?;
            match self.start(slot, &entry) {
                Ok(image) => {
                    let base = self.slots.config.base;
                    return Some(base + image.start..base + image.end);
                }
                Err(Error::Flash) => self.slots.pass_over(slot),
                Err(_) => self.reject(slot, Reason::NotTrusted),
            }
        }
    }

    fn start(&mut self, slot: usize, entry: &Entry) -> Result<Range<u32>, Error> {
        self.gate.admit_stored(&mut self.slots, slot, entry.length)?;
        let (_, image) = self.slots.split(slot, entry.length)?;
        if entry.state == State::New {
            self.slots.mark(slot, State::Tried)?;
            self.trial = Trial::Starting;
        }
        self.running = Some(slot);
        Ok(image)
    }

    /// Tells the time, in microseconds, between slices of fuel. Gives the time at which the trial
    /// ends, if one goes on: a firmware that sleeps should call again by then.
    pub fn tick(&mut self, now: u64) -> Option<u64> {
        let end = match self.trial {
            Trial::None => return None,
            Trial::Starting => now.saturating_add(u64::from(self.slots.config.trial_ms) * 1000),
            Trial::Until(end) => end,
        };
        if now >= end {
            self.confirm();
            return None;
        }
        self.trial = Trial::Until(end);
        Some(end)
    }

    /// Ends the running script's trial in its favour, as when it has finished.
    pub fn confirm(&mut self) {
        if let Some(slot) = self.running.filter(|_| self.trial != Trial::None) {
            // Without its mark the script goes on, and gives way at the next reset.
            let _ = self.slots.mark(slot, State::Good);
        }
        self.trial = Trial::None;
    }

    /// Says that the running script has faulted or cannot be loaded. True if it gives way to
    /// whatever [`next_script`](Self::next_script) finds. A good script that faults does not: it
    /// stays stopped until the next reset or update.
    pub fn fail(&mut self, reason: Reason) -> bool {
        let gives_way = self.trial != Trial::None || reason == Reason::NotLoaded;
        if let Some(slot) = self.running.filter(|_| gives_way) {
            self.reject(slot, reason);
        }
        self.stopped();
        gives_way
    }

    /// Says that the firmware no longer uses the image that it was given.
    pub fn stopped(&mut self) {
        self.running = None;
        self.trial = Trial::None;
    }

    fn reject(&mut self, slot: usize, reason: Reason) {
        if self.slots.entries[slot].is_some_and(|entry| entry.state != State::Good) {
            let _ = self.slots.mark(slot, State::Failed(reason));
        }
        self.slots.pass_over(slot);
    }

    /// Whether an update needs the firmware to stop its script, if it runs one, and to call
    /// [`next_script`](Self::next_script).
    pub fn must_stop(&self) -> bool {
        self.must_stop
    }

    /// Begins an update with a script of this length and [`checksum`], and gives the sequence
    /// number that it will have. One that is too large or lacks its proof disturbs nothing.
    pub fn begin(&mut self, length: u32, crc: u32, proof: Option<&Proof>) -> Result<u32, Error> {
        self.slots.check_fits(length)?;
        self.gate.admit(self.slots.config.key(), proof)?;
        // A host that tired of waiting for the erase asks again, and must not cause another.
        if let Some(writer) = self.writer.take().filter(|writer| writer.awaits(length, crc)) {
            return Ok(self.writer.insert(writer).sequence());
        }
        if self.running == Some(self.slots.spare()) {
            self.must_stop = true;
            return Err(Error::Busy);
        }
        Ok(self.writer.insert(Writer::begin(&mut self.slots, length, crc)?).sequence())
    }

    /// Takes the bytes at `offset` of the script if they are the next ones, and so ignores a
    /// repeat. Gives the offset that it wants next.
    pub fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<u32, Error> {
        let mut writer = self.writer.take().ok_or(Error::NotBegun)?;
        if offset == writer.received() {
            writer.write(&mut self.slots, bytes)?;
        }
        Ok(self.writer.insert(writer).received())
    }

    /// Commits the update that was given this sequence number. It may be repeated.
    pub fn finish(&mut self, sequence: u32) -> Result<Entry, Error> {
        let Some(writer) = self.writer.take_if(|writer| writer.sequence() == sequence) else {
            let mut stored = self.entries().into_iter().flatten();
            return stored.find(|entry| entry.sequence == sequence).ok_or(Error::NotBegun);
        };
        let entry = writer.finish_if(&mut self.slots, |slots, slot, length| {
            self.gate.admit_stored(slots, slot, length)
        })?;
        self.must_stop = true;
        Ok(entry)
    }

    /// A whole update, for a script that is in memory already.
    pub fn install(&mut self, script: &[u8]) -> Result<Entry, Error> {
        #[cfg(feature = "signed")]
        let proof = crate::signature::proof(script);
        #[cfg(not(feature = "signed"))]
        let proof = None;
        let sequence = self.begin(length_of(script), checksum(script), proof.as_ref())?;
        self.write(0, script)?;
        self.finish(sequence)
    }
}
