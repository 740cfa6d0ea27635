//! A board at the end of a serial line: the host's side of [`puce_update::protocol`].

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use puce_base::{Error, Result};
use puce_update::protocol::{self, CHUNK, Description, Frame, MAX_FRAME, Receiver, Reply, Request};
use puce_update::{Entry, Error as Refusal, checksum, signature};
use serialport::{ClearBuffer, SerialPort};

use crate::device::{Device, RECONNECT, refusal};
use crate::progress;

/// How long a board may be silent. Checking a signature or erasing a slot can take seconds.
const PATIENCE: Duration = Duration::from_secs(15);
/// How often an update starts over because the board was reset or had a script to stop.
const ATTEMPTS: usize = 20;
/// More functions than any firmware has.
const MAX_FUNCTIONS: usize = 1 << 16;

/// A board at the end of a serial line.
pub struct Serial {
    port: Box<dyn SerialPort>,
    name: String,
    receiver: Receiver,
    id: u8,
    /// How long to wait for a reply before asking again.
    round_trip: Duration,
    /// The end of the output received so far.
    received: Option<u32>,
}

impl Serial {
    /// Opens a port.
    pub fn open(name: &str, baud: u32) -> Result<Self> {
        let port = serialport::new(name, baud).timeout(Duration::from_millis(20)).open();
        let port = port.map_err(|error| cannot_open(name, &error))?;
        // Replies to an earlier host could pass for ours. Not every driver can drop them.
        let _ = port.clear(ClearBuffer::Input);
        let on_the_wire = Duration::from_secs(2 * 10 * MAX_FRAME as u64) / baud.max(1);
        let round_trip = Duration::from_millis(100) + on_the_wire;
        let (name, receiver) = (name.into(), Receiver::default());
        Ok(Self { port, name, receiver, id: 0, round_trip, received: None })
    }

    /// Asks the firmware for its capabilities and the signature hashes of its functions.
    pub fn describe(&mut self) -> Result<(Description, Vec<u32>)> {
        let description = self
            .ask(&Request::Describe, |reply| match reply {
                Reply::Description(description) => Some(description),
                _ => None,
            })?
            .map_err(refusal)?;
        if description.version != protocol::VERSION {
            let (theirs, ours) = (description.version, protocol::VERSION);
            return Err(Error::refused(format_args!(
                "the board speaks version {theirs} of the update protocol, and this puce {ours}"
            ))
            .with_remedy("use the release of puce that the firmware was built with"));
        }
        let mut functions = Vec::new();
        while functions.len() < MAX_FUNCTIONS {
            let request = Request::Functions { from: functions.len() as u32 };
            let page = self
                .ask(&request, |reply| match reply {
                    Reply::Functions(bytes) => Some(bytes.as_chunks().0.to_vec()),
                    _ => None,
                })?
                .map_err(refusal)?;
            if page.is_empty() {
                break;
            }
            functions.extend(page.into_iter().map(u32::from_le_bytes));
        }
        Ok((description, functions))
    }

    /// One attempt at an update. The inner error is the board's.
    fn send(&mut self, script: &[u8]) -> Result<Result<Entry, Refusal>> {
        let (length, proof) = (script.len() as u32, signature::proof(script));
        let proof = proof.as_ref().map_or(&[][..], |proof| proof);
        let bar = progress::bar("sending the script", length.into());
        bar.tick();
        let begin = Request::Begin { length, crc: checksum(script), proof };
        let sequence = match self.ask(&begin, |reply| match reply {
            Reply::Begun { sequence } => Some(sequence),
            _ => None,
        })? {
            Ok(sequence) => sequence,
            Err(refusal) => return Ok(Err(refusal)),
        };
        for (offset, bytes) in (0..).step_by(CHUNK).zip(script.chunks(CHUNK)) {
            let end = offset + bytes.len() as u32;
            let written = self.ask(&Request::Write { offset, bytes }, |reply| match reply {
                Reply::Written { next } => Some(next),
                _ => None,
            })?;
            if written != Ok(end) {
                return Ok(Err(written.err().unwrap_or(Refusal::NotBegun)));
            }
            bar.set_position(end.into());
        }
        self.ask(&Request::Finish { sequence }, |reply| match reply {
            Reply::Stored(entry) => Some(entry),
            _ => None,
        })
    }

    /// Repeats a request until the board refuses it, or gives a reply that `expected` takes.
    fn ask<T>(
        &mut self,
        request: &Request<'_>,
        expected: fn(Reply<'_>) -> Option<T>,
    ) -> Result<Result<T, Refusal>> {
        self.id = self.id.wrapping_add(1);
        let frame = Frame::new(self.id, request).expect("requests carry at most a chunk");
        let (asked, mut ask_again) = (Instant::now(), Instant::now());
        let mut bytes = [0; MAX_FRAME];
        while asked.elapsed() < PATIENCE + self.round_trip {
            if Instant::now() >= ask_again {
                let sent = self.port.write_all(frame.bytes());
                self.unless_late(sent)?;
                ask_again = Instant::now() + self.round_trip;
            }
            let read = self.port.read(&mut bytes);
            for &byte in &bytes[..self.unless_late(read)?] {
                let answer = match self.receiver.push(byte) {
                    Some((id, _)) if id != self.id => None,
                    Some((_, Reply::Refused(refusal))) => Some(Err(refusal)),
                    Some((_, reply)) => expected(reply).map(Ok),
                    None => None,
                };
                if let Some(answer) = answer {
                    return Ok(answer);
                }
            }
        }
        Err(Error::refused(format_args!("no Puce firmware answers on {}", self.name)).with_remedy(
            "check the cable, the power and --baud; a blank board needs a probe the first time",
        ))
    }

    /// A timeout is nothing yet; any other failure is a lost port.
    fn unless_late<T: Default>(&self, result: std::io::Result<T>) -> Result<T> {
        result.or_else(|error| match error.kind() {
            ErrorKind::TimedOut | ErrorKind::Interrupted => Ok(T::default()),
            _ => {
                Err(Error::refused(format_args!("lost {}: {error}", self.name))
                    .with_remedy(RECONNECT))
            }
        })
    }
}

impl Device for Serial {
    fn install(&mut self, script: &[u8], _: &dyn Fn(&[u8]) -> bool) -> Result<Entry> {
        for _ in 1..ATTEMPTS {
            match self.send(script)? {
                Err(Refusal::Busy | Refusal::NotBegun) => {}
                outcome => return outcome.map_err(refusal),
            }
        }
        self.send(script)?.map_err(refusal)
    }

    fn entries(&mut self) -> Result<[Option<Entry>; 2]> {
        self.ask(&Request::Slots, |reply| match reply {
            Reply::Slots(entries) => Some(entries),
            _ => None,
        })?
        .map_err(refusal)
    }

    fn output(&mut self) -> Result<Vec<u8>> {
        let request = Request::Output { received: self.received };
        let (end, bytes) = self
            .ask(&request, |reply| match reply {
                Reply::Output { end, bytes } => Some((end, bytes.to_vec())),
                _ => None,
            })?
            .map_err(refusal)?;
        self.received = Some(end);
        Ok(bytes)
    }
}

fn cannot_open(name: &str, error: &serialport::Error) -> Error {
    let remedy: String = match error.kind() {
        serialport::ErrorKind::Io(ErrorKind::PermissionDenied) => {
            "join the group that owns the device (`sudo usermod -aG dialout $USER`) and log in again"
                .into()
        }
        serialport::ErrorKind::NoDevice => "close any other program that has the port open".into(),
        _ => {
            let ports = serialport::available_ports().unwrap_or_default();
            let names: Vec<_> = ports.into_iter().map(|port| port.port_name).collect();
            if names.is_empty() {
                "plug the board in: this machine has no serial port".into()
            } else {
                format!("plug the board in, or choose among {}", names.join(", "))
            }
        }
    };
    Error::refused(format_args!("cannot open {name}: {error}")).with_remedy(remedy)
}
