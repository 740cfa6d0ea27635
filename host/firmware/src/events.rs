//! What a firmware says: a stream of defmt frames, read back as events.
//!
//! [`puce_messages::log`] defines the frames that are read as data. defmt renders all others.

use std::collections::HashMap;
use std::mem::take;

use defmt_decoder::{Encoding, Table};
use object::{Object, ObjectSection, ObjectSymbol};
use puce_base::run::Fault;
use puce_base::{Context, Error, Result};
use puce_messages::log::{Message, REFUSAL};
use puce_vm::FaultKind;
use puce_vm::print::{Format, Printed};

/// One thing that a firmware said.
#[derive(Debug, PartialEq)]
pub enum Event {
    /// The firmware has started, and found its job.
    Started,
    /// What follows comes from the script in a slot.
    Script {
        /// The number of the update that brought it.
        sequence: u32,
        /// The checksum of its image.
        checksum: u32,
    },
    /// A piece of the script's output, as text. Line ends are part of it.
    Printed(String),
    /// Output was dropped here, since nobody read it.
    Lost,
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
    /// The format string of each `println!`, by the index with which its frames start.
    formats: HashMap<u16, String>,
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
        const UNREADABLE: &str = "cannot read the firmware's defmt table";
        let table = Table::parse(elf).context(UNREADABLE)?;
        let table =
            table.filter(|table| table.encoding() == Encoding::Rzcobs).ok_or_else(|| {
                Error::refused("the firmware does not log through defmt in its default encoding")
                    .with_remedy(
                        "link it with `-Tdefmt.x`, and without defmt's `encoding-raw` feature",
                    )
            })?;
        let formats = formats(&object::File::parse(elf).context(UNREADABLE)?);
        Ok(Self { table, formats, pending: Vec::new(), backtrace: Vec::new(), parts: Vec::new() })
    }

    /// The events that these bytes complete.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == 0) {
            self.pending.extend(piece);
            if self.pending.pop_if(|byte| *byte == 0).is_some() && !self.pending.is_empty() {
                let frame = rzcobs::decode(&take(&mut self.pending)).unwrap_or_default();
                events.extend(self.event(&frame));
            }
        }
        events
    }

    /// The event that a frame stands for, or none if it is only a part of one.
    fn event(&mut self, frame: &[u8]) -> Option<Event> {
        let Some(message) = self.message(frame) else { return Some(self.rendered(frame)) };
        Some(match message {
            Message::Started => Event::Started,
            Message::Script { sequence, checksum } => {
                // An update may have stopped the script before in the middle of a text.
                self.parts.clear();
                Event::Script { sequence, checksum }
            }
            Message::Number { format, bits } => {
                Event::Printed(Printed::Number { bits, format: Format(format) }.to_string())
            }
            Message::Text { format, bytes } => {
                let bytes = &[&take(&mut self.parts), bytes].concat();
                Event::Printed(Printed::Text { bytes, format: Format(format) }.to_string())
            }
            Message::Part { bytes } => {
                self.parts.extend(bytes);
                return None;
            }
            Message::Lost { .. } => Event::Lost,
            Message::At { offset } => {
                self.backtrace.push(offset);
                return None;
            }
            Message::Fault { kind, message } => match FaultKind::from_number(kind) {
                Some(kind) => Event::Faulted(Fault::new(kind, message, take(&mut self.backtrace))),
                None => self.rendered(frame),
            },
            Message::Busy { nanoseconds } => Event::Busy(nanoseconds),
            Message::Finished { low, high } => Event::Finished(vec![low, high]),
            Message::TimeUp => Event::TimeUp,
        })
    }

    /// A frame is its index, the firmware's timestamp if it has one, and its arguments.
    fn message<'a>(&self, frame: &'a [u8]) -> Option<Message<'a>> {
        let (index, rest) = frame.split_first_chunk()?;
        let format = self.formats.get(&u16::from_le_bytes(*index))?;
        Message::read(format, &mut rest.get(self.timestamp_size(rest)?..)?)
    }

    /// The size of the timestamp with which `bytes` start. defmt tells only that of a whole frame,
    /// so this has it decode one whose arguments have a known size.
    fn timestamp_size(&self, bytes: &[u8]) -> Option<usize> {
        if !self.table.has_timestamp() {
            return Some(0);
        }
        let mut formats = self.formats.iter();
        let (index, size) =
            formats.find_map(|(index, format)| Some((index, Message::fixed_size(format)?)))?;
        let frame = [&index.to_le_bytes(), bytes, &vec![0; size]].concat();
        let (_, whole) = self.table.decode(&frame).ok()?;
        whole.checked_sub(size_of_val(index) + size)
    }

    /// A frame that is meant for people.
    fn rendered(&self, frame: &[u8]) -> Event {
        let Ok((frame, _)) = self.table.decode(frame) else {
            return Event::Log("(a damaged log frame was skipped)".into());
        };
        match self.formats.get(&(frame.index() as u16)) {
            Some(format) if format == REFUSAL => {
                Event::Refused(frame.display_fragments().last().unwrap_or_default())
            }
            _ => Event::Log(frame.display_message().to_string()),
        }
    }
}

/// defmt's table keeps its format strings to itself. Each is also in the name of a symbol, which is
/// JSON, and whose address is its index.
fn formats(elf: &object::File<'_>) -> HashMap<u16, String> {
    let section = elf.section_by_name(".defmt").map(|section| section.index());
    let symbols = elf.symbols().filter(|symbol| symbol.section_index() == section);
    let formats = symbols.filter_map(|symbol| {
        let name: serde_json::Value = serde_json::from_str(symbol.name().ok()?).ok()?;
        let format = name["data"].as_str().filter(|_| name["tag"] == "defmt_println")?;
        Some((symbol.address().try_into().ok()?, format.to_owned()))
    });
    formats.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The first release's formats, and a line of a firmware's own.
    const FORMATS: [&str; 13] = [
        "puce.started",
        "puce.script {=u32} {=u32}",
        "puce.number {=u32} {=u64}",
        "puce.part {=[u8]}",
        "puce.text {=u32} {=[u8]}",
        "puce.lost {=u32}",
        "puce.at {=u32}",
        "puce.fault {=u32} {=[u8]}",
        "puce.busy {=u64}",
        "puce.finished {=u32} {=u32}",
        "puce.time-up",
        "puce.refused {}",
        "puce.lost {=u8} socks",
    ];

    /// The index of the format by which a `&str` fills a `{}`.
    const STR: u8 = FORMATS.len() as u8;

    fn decoder(timestamp: Option<&str>) -> Decoder {
        let entry = |tag, text| json!({"string": {"tag": tag, "string": text}, "raw_symbol": ""});
        let entries = FORMATS.map(|it| entry("Println", it)).into_iter();
        let entries = entries.chain([entry("Prim", "{=str}")]).enumerate();
        let table = json!({
            "timestamp": timestamp.map(|format| entry("Timestamp", format)),
            "entries": Value::from_iter(entries.map(|(index, it)| (index.to_string(), it))),
            "bitflags": {},
            "encoding": "Rzcobs",
        });
        Decoder {
            table: serde_json::from_value(table).unwrap(),
            formats: (0..).zip(FORMATS.map(String::from)).collect(),
            pending: Vec::new(),
            backtrace: Vec::new(),
            parts: Vec::new(),
        }
    }

    fn slice(bytes: &[u8]) -> Vec<u8> {
        [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
    }

    #[test]
    fn released_frames_are_read_with_any_timestamp_however_they_are_cut() {
        let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes()));
        let frames = [
            (0, vec![]),
            (3, slice(b"cut short")),
            (1, words(&[7, u32::MAX])),
            (2, words(&[0, 42, 0])),
            (3, slice(b"caf\xC3")),
            (4, [words(&[0]), slice(b"\xA9 12\0")].concat()),
            (5, words(&[3])),
            (6, words(&[9])),
            (6, words(&[300])),
            (7, [words(&[FaultKind::Failed as u32]), slice(b"why")].concat()),
            (8, words(&[1, 1])),
            (9, words(&[5, 6])),
            (10, vec![]),
            (11, [vec![STR, 0], slice(b"too large")].concat()),
            (12, vec![2]),
            (4, words(&[0, 1000])),
        ];
        let expected = [
            Event::Started,
            Event::Script { sequence: 7, checksum: u32::MAX },
            Event::Printed("42".into()),
            Event::Printed("café 12\0".into()),
            Event::Lost,
            Event::Faulted(Fault::new(FaultKind::Failed, b"why", vec![9, 300])),
            Event::Busy((1 << 32) + 1),
            Event::Finished(vec![5, 6]),
            Event::TimeUp,
            Event::Refused("too large".into()),
            Event::Log("puce.lost 2 socks".into()),
            Event::Log("(a damaged log frame was skipped)".into()),
        ];
        for (format, timestamp) in
            [(None, vec![]), (Some("{=u32:us}"), words(&[11])), (Some("{=str}"), slice(b"noon"))]
        {
            let mut stream = vec![0];
            for (index, arguments) in &frames {
                stream.extend(rzcobs::encode(&[&[*index, 0], &timestamp[..], arguments].concat()));
                stream.push(0);
            }
            for size in [1, 5, stream.len()] {
                let mut decoder = decoder(format);
                let events = Vec::from_iter(stream.chunks(size).flat_map(|it| decoder.feed(it)));
                assert_eq!(events, expected, "{format:?} in pieces of {size}");
            }
        }
    }
}
