//! What a firmware says: a stream of defmt frames, read back as events.
//!
//! `firmware/runtime/src/report.rs` writes the lines that are parsed here.

use defmt_decoder::{DecodeError, Encoding, Table};
use puce_base::run::Fault;
use puce_base::{Context, Error, Result};
use puce_vm::FaultKind;
use puce_vm::print::{Format, Printed};

/// One thing that a firmware said.
#[derive(Debug, PartialEq)]
pub enum Event {
    /// The firmware has started, and found its job.
    Started,
    /// A piece of the script's output, as text. Line ends are part of it.
    Printed(String),
    /// The image was refused, for this reason.
    Refused(String),
    /// The script or the call has ended, with these result cells.
    Finished(Vec<u32>),
    /// The time allowed has passed.
    TimeUp,
    /// The script has stopped on a fault.
    Faulted(Fault),
    /// The nanoseconds for which the processor was awake in the script or the call.
    Busy(u64),
    /// Any other line.
    Log(String),
}

/// Turns a firmware's bytes into events, however they are cut up on the way.
pub struct Decoder {
    table: Table,
    /// The bytes of a frame that has not ended yet.
    pending: Vec<u8>,
    /// The calls reported so far for the fault that follows them.
    backtrace: Vec<u32>,
    /// The parts so far of a text that was too long for one frame.
    parts: Vec<u8>,
}

impl Decoder {
    /// A decoder for the firmware in this ELF file.
    pub fn new(elf: &[u8]) -> Result<Self> {
        let table = Table::parse(elf).context("cannot read the firmware's defmt table")?;
        let table =
            table.filter(|table| table.encoding() == Encoding::Rzcobs).ok_or_else(|| {
                Error::refused("the firmware does not log through defmt in its default encoding")
                    .with_remedy(
                        "link it with `-Tdefmt.x`, and without defmt's `encoding-raw` feature",
                    )
            })?;
        Ok(Self { table, pending: Vec::new(), backtrace: Vec::new(), parts: Vec::new() })
    }

    /// The events that these bytes complete.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Event> {
        let Some(last_end) = bytes.iter().rposition(|&byte| byte == 0) else {
            self.pending.extend(bytes);
            return Vec::new();
        };
        let mut stream = self.table.new_stream_decoder();
        stream.received(&self.pending);
        stream.received(&bytes[..=last_end]);
        self.pending = bytes[last_end + 1..].to_vec();
        let lines = std::iter::from_fn(|| match stream.decode() {
            Ok(frame) => Some(frame.display_message().to_string()),
            Err(DecodeError::Malformed) => Some("(a damaged log frame was skipped)".into()),
            Err(DecodeError::UnexpectedEof) => None,
        });
        lines.filter_map(|line| parse(line, &mut self.backtrace, &mut self.parts)).collect()
    }
}

/// The event that a line stands for, or none if it only adds to `backtrace` or `parts`.
fn parse(line: String, backtrace: &mut Vec<u32>, parts: &mut Vec<u8>) -> Option<Event> {
    let (tag, rest) = line.split_once(' ').unwrap_or((&line, ""));
    let words = rest.split(|c: char| !c.is_ascii_digit());
    let numbers: Vec<u64> = words.filter_map(|word| word.parse().ok()).collect();
    let bytes = |numbers: &[u64]| numbers.iter().map(|&byte| byte as u8).collect::<Vec<_>>();
    Some(match (tag, &numbers[..]) {
        ("puce.started", []) => Event::Started,
        ("puce.number", &[format, bits]) => {
            Event::Printed(Printed::Number { bits, format: Format(format as u32) }.to_string())
        }
        ("puce.part", text) => {
            parts.extend(bytes(text));
            return None;
        }
        ("puce.text", [format, text @ ..]) => {
            let bytes = &[std::mem::take(parts), bytes(text)].concat();
            Event::Printed(Printed::Text { bytes, format: Format(*format as u32) }.to_string())
        }
        ("puce.script", _) => {
            // An update may have stopped the script before in the middle of a text.
            parts.clear();
            Event::Log(line)
        }
        ("puce.refused", _) => Event::Refused(rest.into()),
        ("puce.finished", cells) => Event::Finished(cells.iter().map(|&c| c as u32).collect()),
        ("puce.time-up", []) => Event::TimeUp,
        ("puce.at", &[offset]) => {
            backtrace.push(offset as u32);
            return None;
        }
        ("puce.fault", [kind, message @ ..]) => match FaultKind::from_number(*kind as u32) {
            Some(kind) => {
                Event::Faulted(Fault::new(kind, &bytes(message), std::mem::take(backtrace)))
            }
            None => Event::Log(line),
        },
        ("puce.busy", &[nanoseconds]) => Event::Busy(nanoseconds),
        _ => Event::Log(line),
    })
}
