//! Runs a firmware, and a script on it, under QEMU.

mod launch;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use object::{Object, ObjectSymbol};
use puce_base::run::{Outcome, Request};
use puce_base::{Context, Error, Result, files, note};
use puce_boards::Machine;
use puce_messages::job;
use tempfile::NamedTempFile;

pub use self::launch::{Pace, Process, Qemu};
use crate::events::{Decoder, Event};

/// A firmware for another machine says nothing at all. Starting takes a tenth of a second.
const PATIENCE: Duration = Duration::from_secs(20);

/// A line that is longer than this many bytes is passed on in parts.
const LONGEST_LINE: usize = 1 << 16;

/// How to emulate.
#[derive(Default)]
pub struct Options {
    /// Keeps to the wall clock. Otherwise an instruction takes one nanosecond and sleep takes no
    /// time, so that runs are quick and repeat exactly.
    pub realtime: bool,
    /// More arguments for QEMU, such as devices. The first serial port is `-serial`'s to take.
    pub arguments: Vec<OsString>,
}

/// How a run under QEMU ended.
pub struct Report {
    /// What became of the script.
    pub outcome: Outcome,
    /// The instructions executed in the call, or else in the whole script, to within one tick of
    /// the board's timer. Meaningless in real time.
    pub instructions: u64,
}

/// Runs `image` on the firmware in the ELF file `firmware`, and writes what it prints to `out`.
pub fn run(
    firmware: &Path,
    machine: &Machine,
    image: &[u8],
    request: &Request,
    options: &Options,
    out: &mut dyn Write,
) -> Result<Report> {
    let mut emulator = Emulator::start(firmware, machine, image, request, options)?;
    let mut instructions = 0;
    // A line waits for its end, since the limit of time may come first.
    let mut line = String::new();
    let outcome = loop {
        match emulator.next_event()? {
            Event::Started | Event::Script { .. } | Event::Lost => {}
            Event::Printed(text) => {
                line += &text;
                if line.ends_with('\n') || line.len() > LONGEST_LINE {
                    out.write_all(std::mem::take(&mut line).as_bytes())?;
                }
            }
            Event::Log(line) => note(format_args!("firmware: {line}")),
            Event::Busy(nanoseconds) => instructions = nanoseconds,
            Event::Refused(why) => {
                return Err(Error::refused(format!("the firmware refused the image: {why}")));
            }
            Event::Finished(cells) => break Outcome::Finished(cells),
            Event::TimeUp => break Outcome::TimeUp,
            Event::Faulted(fault) => break Outcome::Faulted(fault),
        }
    };
    if outcome != Outcome::TimeUp {
        out.write_all(line.as_bytes())?;
    }
    Ok(Report { outcome, instructions })
}

/// A firmware that is doing a job under QEMU. It ends as its [`Process`] does.
pub struct Emulator {
    process: Process,
    output: Receiver<Vec<u8>>,
    errors: File,
    decoder: Decoder,
    events: VecDeque<Event>,
    /// The job, until the firmware's first word shows that QEMU has read it.
    job: Option<NamedTempFile>,
}

impl Emulator {
    /// Starts the firmware with a job in its flash.
    pub fn start(
        firmware: &Path,
        machine: &Machine,
        image: &[u8],
        request: &Request,
        options: &Options,
    ) -> Result<Self> {
        let elf = files::read(firmware)?;
        let job = encode_job(image, request)?;
        let address = job_address(firmware, &elf, job.len())?;
        let decoder = Decoder::new(&elf)?;
        let temporary = || -> io::Result<_> {
            let mut file = NamedTempFile::new()?;
            file.write_all(&job)?;
            Ok((file, tempfile::tempfile()?))
        };
        let (job, errors) = temporary().context("cannot write a temporary file")?;

        let pace = if options.realtime { Pace::RealTime } else { Pace::Repeatable };
        let mut qemu = Qemu::new(machine, Some(firmware), pace)
            .with_semihosting()
            .with_file(job.path(), address);
        qemu.command.args(&options.arguments).stdout(Stdio::piped()).stderr(errors.try_clone()?);
        let mut process = qemu.start()?;
        let output = read_in_background(process.stdout.take().expect("it is piped"));
        Ok(Self { process, output, errors, decoder, events: VecDeque::new(), job: Some(job) })
    }

    /// Waits for what the firmware says next. It is an error if QEMU ends first.
    pub fn next_event(&mut self) -> Result<Event> {
        loop {
            if let Some(event) = self.events.pop_front() {
                return Ok(event);
            }
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => {
                    self.job = None;
                    self.events.extend(self.decoder.feed(&bytes));
                }
                Err(RecvTimeoutError::Timeout) if self.job.is_none() => {}
                Err(RecvTimeoutError::Timeout) => {
                    return Err(Error::refused("the firmware does not start under QEMU")
                        .with_remedy("check that it was built for this board"));
                }
                Err(RecvTimeoutError::Disconnected) => return Err(self.ended_early()),
            }
        }
    }

    fn ended_early(&mut self) -> Error {
        let mut log = String::new();
        let _ = self.errors.rewind().and_then(|()| self.errors.read_to_string(&mut log));
        let status =
            self.process.wait().map_or_else(|e| e.to_string(), |status| status.to_string());
        Error::refused(format!("QEMU ended before the script did ({status})\n{log}").trim_end())
    }
}

fn read_in_background(mut pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    // Bounded, so that a slow reader holds the script back instead of filling the memory.
    let (sender, receiver) = mpsc::sync_channel(16);
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = pipe.read(&mut buffer)
            && sender.send(buffer[..length].to_vec()).is_ok()
        {}
    });
    receiver
}

fn encode_job(image: &[u8], request: &Request) -> Result<Vec<u8>> {
    let call = request.call.as_ref().map(|call| {
        let cells = job::Arguments::from_slice(&call.cells);
        cells.map(|cells| (call.hash, cells)).context("the call has too many arguments for QEMU")
    });
    let limit = request.limit.and_then(|limit| limit.as_micros().try_into().ok());
    let limit = limit.unwrap_or(u64::MAX);
    let job = job::Job { image, fuel: request.fuel, limit, call: call.transpose()? };
    postcard::to_extend(&job, job::MAGIC.to_vec()).context("cannot encode the job")
}

/// Where the firmware looks for a job, if it has room for one of this size.
fn job_address(path: &Path, elf: &[u8], size: usize) -> Result<u64> {
    let path = path.display();
    let elf = object::File::parse(elf).context(format_args!("{path} is not an ELF file"))?;
    let address = |name| {
        let symbol = elf.symbol_by_name(name).map(|symbol| symbol.address());
        symbol.ok_or_else(|| {
            Error::refused(format!("{path} is not built on puce-runtime, which `--qemu` needs"))
                .with_remedy("start QEMU yourself, or begin with `puce new NAME --with-firmware`")
        })
    };
    let start = address("_puce_scripts_start")?;
    let room = address("_puce_scripts_end")?.saturating_sub(start);
    if size as u64 > room {
        return Err(Error::refused(format!("the script needs {size} bytes of flash, of {room}")));
    }
    Ok(start)
}
