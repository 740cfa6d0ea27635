//! `puce flash` and `puce monitor` on a thread, where they can be handed the probe.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use clap::{CommandFactory, FromArgMatches};
use puce_flashing::{Desktop, Flash, Monitor, Probes};

const PATIENCE: Duration = Duration::from_secs(120);

#[derive(clap::Parser)]
enum Command {
    Flash(Flash),
    Monitor(Monitor),
}

#[derive(Clone, Default)]
struct Text(Arc<Mutex<Vec<u8>>>);

impl Text {
    fn get(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap()).into_owned()
    }
}

impl Write for Text {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A command that is under way.
pub struct Running {
    out: Text,
    notes: Text,
    interrupt: Arc<AtomicBool>,
    thread: JoinHandle<u8>,
}

#[derive(Debug)]
pub struct Ended {
    pub status: u8,
    pub out: String,
    pub notes: String,
}

impl Running {
    /// Starts the command in `words`, on a machine with these probes.
    pub fn start(words: &[String], probes: impl FnOnce() -> Probes + Send + 'static) -> Self {
        // The developer's own PUCE_PORT must not lead a test to a real board.
        let parser = Command::command().no_binary_name(true);
        let parser = parser.mut_subcommands(|command| command.mut_args(|arg| arg.env(None)));
        let command =
            Command::from_arg_matches(&parser.try_get_matches_from(words).unwrap()).unwrap();
        let (out, notes, interrupt) =
            (Text::default(), Text::default(), Arc::<AtomicBool>::default());
        let mut theirs = (out.clone(), notes.clone(), interrupt.clone());
        let thread = thread::spawn(move || {
            let (out, notes, interrupt) = &mut theirs;
            let desktop = &mut Desktop { out, notes, interrupt, probes: &probes() };
            let ended = match command {
                Command::Flash(flash) => flash.run(desktop),
                Command::Monitor(monitor) => monitor.run(desktop),
            };
            ended.err().map_or(0, |error| {
                notes.write_all(error.report().as_bytes()).unwrap();
                error.exit_status()
            })
        });
        Self { out, notes, interrupt, thread }
    }

    /// Waits until the script prints this, or a note says it.
    #[track_caller]
    pub fn until(&self, text: &str) -> &Self {
        let began = Instant::now();
        loop {
            let is_over = self.thread.is_finished() || began.elapsed() > PATIENCE;
            let (out, notes) = (self.out.get(), self.notes());
            if out.contains(text) || notes.contains(text) {
                return self;
            }
            assert!(!is_over, "`{text}` never came:\n{out}\n{notes}");
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// What the command has noted so far.
    pub fn notes(&self) -> String {
        self.notes.get()
    }

    /// Forgets what has been printed and noted so far.
    pub fn clear(&self) -> &Self {
        [&self.out, &self.notes].iter().for_each(|text| text.0.lock().unwrap().clear());
        self
    }

    /// Waits for the command to end by itself.
    pub fn end(self) -> Ended {
        let status = self.thread.join().unwrap();
        Ended { status, out: self.out.get(), notes: self.notes.get() }
    }

    /// Waits for this text, and presses Ctrl-C.
    #[track_caller]
    pub fn stop_at(self, text: &str) -> Ended {
        self.until(text).interrupt.store(true, Relaxed);
        self.end().says(0, &[])
    }
}

impl Ended {
    /// Checks the exit status, and that the notes hold each of these.
    #[track_caller]
    pub fn says(self, status: u8, texts: &[&str]) -> Self {
        let said = texts.iter().all(|text| self.notes.contains(text));
        assert!(
            self.status == status && said,
            "wanted {status} and {texts:?}, got {}:\n{}",
            self.status,
            self.notes
        );
        self
    }
}
