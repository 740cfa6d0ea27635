//! Following a board: its script's output, the outcome of a trial, and faults.

use std::collections::VecDeque;
use std::thread;
use std::time::{Duration, Instant};

use puce_base::run::Fault;
use puce_base::{Error, Result};
use puce_firmware::events::Event;
use puce_script::Script;
use puce_update::{Entry, Reason, State, checksum};
use puce_vm::FaultKind;

use crate::connect::Connection;
use crate::desktop::Desktop;
use crate::keys::Key;

/// The pause after finding nothing in the log.
const IDLE: Duration = Duration::from_millis(10);
/// The time between two looks at a trial.
const TRIAL_POLL: Duration = Duration::from_millis(200);
/// How long past its trial time a script may stay unjudged before the board counts as stuck.
const GRACE: Duration = Duration::from_secs(60);
/// More reads than it takes to empty any log, unless a script refills it.
const MOST_READS: usize = 64;

/// What became of a step. The outer error is a lost board; the inner one is the script's, after
/// which following can go on.
pub type StepResult = Result<Result>;

/// A board, and what has been seen of its script.
pub struct Follower {
    connection: Connection,
    events: VecDeque<Event>,
    /// The scripts whose lines are known: the last one flashed, and the last one that was good.
    scripts: Vec<Script>,
    /// The checksum of the image that the log speaks of.
    logged_image: Option<u32>,
    trial: Option<Trial>,
    has_finished: bool,
}

struct Trial {
    sequence: u32,
    /// Until the log says so, what it holds is from the script before.
    has_started: bool,
    /// What the log says went wrong, kept until the slot shows the rollback.
    failure: Option<Error>,
    next_look: Instant,
    deadline: Instant,
}

impl Follower {
    pub fn new(connection: Connection) -> Self {
        let (events, scripts) = (VecDeque::new(), Vec::new());
        Self { connection, events, scripts, logged_image: None, trial: None, has_finished: false }
    }

    /// Says what the slots hold. `script` is used for the lines of faults, if it proves to be theirs.
    pub fn join(&mut self, script: Option<Script>, desktop: &mut Desktop<'_>) -> Result {
        self.scripts.extend(script);
        let mut entries: Vec<_> = self.connection.device.entries()?.into_iter().flatten().collect();
        if matches!(&entries[..], [first, second] if first.is_newer_than(second)) {
            entries.reverse();
        }
        for Entry { sequence, length, state, .. } in &entries {
            let state = match state {
                State::New => "has not started yet".into(),
                State::Tried => "is on trial".into(),
                State::Good => "passed its trial".into(),
                State::Failed(reason) => format!("was rolled back: {}", explain(*reason)),
            };
            desktop.note(format_args!("script {sequence} ({length} bytes) {state}"));
        }
        if entries.iter().all(|entry| matches!(entry.state, State::Failed(_))) {
            desktop.note("the board has no script to run");
        }
        match self.connection.decoder {
            Some(_) => Ok(()),
            None => Err(Error::Reported),
        }
    }

    /// Checks a script against the board, and starts its trial there.
    pub fn flash(
        &mut self,
        mut script: Script,
        key: Option<&Key>,
        desktop: &mut Desktop<'_>,
    ) -> StepResult {
        let began = Instant::now();
        script.signature = key.map(|key| key.sign(&script.image)).or(script.signature);
        let bytes = script.stored();
        let imports = script.debug.as_ref().map_or(&[][..], |debug| &debug.imports);
        if let Err(refusal) = self.connection.capabilities.check(&bytes, imports) {
            return Ok(Err(refusal));
        }
        // A log full of old lines would have no room for the new script's first.
        self.read_log()?;
        self.events.clear();
        let Connection { device, capabilities, .. } = &mut self.connection;
        let Entry { sequence, length, .. } =
            device.install(&bytes, &|stored| capabilities.check(stored, &[]).is_ok())?;
        let signed = if script.signature.is_some() { ", signed" } else { "" };
        let time = began.elapsed().as_millis();
        desktop
            .note(format_args!("flashed script {sequence} ({length} bytes{signed}) in {time} ms"));

        if self.trial.is_some() {
            self.scripts.pop();
        }
        self.scripts.drain(..self.scripts.len().saturating_sub(1));
        self.scripts.push(script);
        let (now, trial) =
            (Instant::now(), Duration::from_millis(capabilities.description.trial_ms.into()));
        let (next_look, deadline) = (now + TRIAL_POLL, now + trial + GRACE);
        self.trial =
            Some(Trial { sequence, has_started: false, failure: None, next_look, deadline });
        self.has_finished = false;
        Ok(Ok(()))
    }

    /// Shows what the board has said since the last step, or waits a moment.
    pub fn step(&mut self, desktop: &mut Desktop<'_>) -> StepResult {
        if self.events.is_empty() && !self.read_once()? {
            desktop.out.flush()?;
            thread::sleep(IDLE);
        }
        if let Err(error) = self.show_events(desktop)? {
            return Ok(Err(error));
        }
        match &self.trial {
            Some(trial) if Instant::now() >= trial.next_look => self.judge(desktop),
            _ => Ok(Ok(())),
        }
    }

    pub fn is_on_trial(&self) -> bool {
        self.trial.is_some()
    }

    /// Whether the last script flashed has passed its trial, and there is no more of it to show.
    pub fn is_over(&self) -> bool {
        self.trial.is_none() && (self.has_finished || self.connection.decoder.is_none())
    }

    /// Reads the log. Over a serial line, that also acknowledges what was read before.
    fn read_once(&mut self) -> Result<bool> {
        let bytes = self.connection.device.output()?;
        if let Some(decoder) = &mut self.connection.decoder {
            self.events.extend(decoder.feed(&bytes));
        }
        Ok(!bytes.is_empty())
    }

    fn read_log(&mut self) -> Result {
        for _ in 0..MOST_READS {
            if !self.read_once()? {
                break;
            }
        }
        Ok(())
    }

    /// Shows events up to a failure. Those after it are of the script that took over.
    fn show_events(&mut self, desktop: &mut Desktop<'_>) -> StepResult {
        while self.trial.as_ref().is_none_or(|trial| trial.failure.is_none()) {
            let Some(event) = self.events.pop_front() else { break };
            let failure = match event {
                Event::Log(line) => {
                    desktop.note(format_args!("firmware: {line}"));
                    continue;
                }
                Event::Script { sequence, checksum } => {
                    self.note_script(sequence, checksum);
                    continue;
                }
                _ if self.trial.as_ref().is_some_and(|trial| !trial.has_started) => continue,
                Event::Printed(text) => {
                    desktop.out.write_all(text.as_bytes())?;
                    // A board that waits for a slow link to take its output is not stuck.
                    if let Some(trial) = &mut self.trial {
                        trial.deadline = trial.deadline.max(Instant::now() + GRACE);
                    }
                    continue;
                }
                Event::Lost => {
                    desktop.note("(output was lost here, while nobody read it)");
                    continue;
                }
                Event::Finished(_) => {
                    desktop.out.flush()?;
                    desktop.note("the script has ended");
                    self.has_finished = true;
                    None
                }
                Event::Faulted(fault) => Some(self.fault_error(&fault)),
                Event::Refused(why) => Some(Error::refused(why)),
                Event::Started | Event::TimeUp | Event::Busy(_) => continue,
            };
            match (&mut self.trial, failure) {
                (Some(trial), failure) => {
                    (trial.failure, trial.next_look) = (failure, Instant::now())
                }
                (None, Some(failure)) => return Ok(Err(failure)),
                (None, None) => {}
            }
        }
        Ok(Ok(()))
    }

    /// Notes which script the log speaks of from here on.
    fn note_script(&mut self, sequence: u32, checksum: u32) {
        self.logged_image = Some(checksum);
        if let Some(trial) = &mut self.trial {
            trial.has_started |= trial.sequence == sequence;
            if trial.has_started && trial.sequence != sequence {
                trial.failure = Some(Error::Reported);
            }
        }
    }

    fn fault_error(&self, fault: &Fault) -> Error {
        let is_logged = |script: &&Script| Some(checksum(&script.image)) == self.logged_image;
        match self.scripts.iter().find(is_logged) {
            Some(script) => script.fault_error(fault),
            None => Error::Faulted(format!(
                "error: {}\n help: to see where, give `puce monitor` the script as it was flashed",
                fault.message
            )),
        }
    }

    /// Looks at the slot of the script on trial, which has the last word on it.
    fn judge(&mut self, desktop: &mut Desktop<'_>) -> StepResult {
        let entries = self.connection.device.entries()?;
        let Some(trial) = &mut self.trial else { return Ok(Ok(())) };
        let sequence = trial.sequence;
        let ours = entries.iter().flatten().find(|entry| entry.sequence == sequence);
        let reason = match ours.map(|entry| entry.state) {
            // Flash that is being written can read as empty through a probe.
            Some(State::New | State::Tried) | None if Instant::now() < trial.deadline => {
                trial.next_look = Instant::now() + TRIAL_POLL;
                return Ok(Ok(()));
            }
            Some(State::New | State::Tried) | None => {
                return Err(Error::refused(format_args!(
                    "script {sequence} never ended its trial"
                ))
                .with_remedy("reset the board, which then runs its last good script"));
            }
            Some(State::Good) => None,
            Some(State::Failed(reason)) => Some(reason),
        };
        // The log was written before the slot, so it holds the rest of the story by now.
        self.read_log()?;
        self.show_events(desktop)??;
        let logged = self.trial.take().and_then(|trial| trial.failure);
        let Some(reason) = reason else {
            desktop.note(format_args!("script {sequence} passed its trial and stays"));
            return Ok(logged.map_or(Ok(()), Err));
        };
        let script = self.scripts.pop();
        let cause = match (logged, reason, script) {
            (Some(error @ (Error::Faulted(_) | Error::Refused { .. })), ..) => error.report(),
            (_, Reason::Fault { kind, offset }, Some(script)) => {
                FaultKind::from_number(kind.into())
                    .map(|kind| script.fault_error(&Fault::new(kind, &[], vec![offset])).report())
                    .unwrap_or_default()
            }
            _ => String::new(),
        };
        let now = match entries.iter().flatten().find(|entry| entry.state == State::Good) {
            Some(entry) => format!("script {} runs again", entry.sequence),
            None => "the board has no earlier script to run".into(),
        };
        let verdict = format!("script {sequence} was rolled back: {reason}; {now}");
        Ok(Err(match reason {
            Reason::Fault { .. } | Reason::Reset => Error::Faulted(cause + &verdict),
            Reason::NotLoaded | Reason::NotTrusted => {
                let _ = desktop.notes.write_all(cause.as_bytes());
                Error::refused(verdict)
            }
        }))
    }
}

fn explain(reason: Reason) -> String {
    match reason {
        Reason::Fault { kind, .. } if let Some(kind) = FaultKind::from_number(kind.into()) => {
            format!("{reason} ({})", kind.message())
        }
        _ => reason.to_string(),
    }
}
