//! What the desktop knows of an image and the board does not: names, sources and lines.

use itertools::Itertools;
use puce_base::run::Fault;
use puce_base::{Context, Error, Result};
use puce_compiler::diagnostic::Diagnostic;
use puce_compiler::select::{DebugMap, Frame};
use puce_compiler::source::Sources;
use puce_vm::image::crc32;
use serde::{Deserialize, Serialize};

use crate::colour;

/// Leads a `.map` file. Its last byte is the version of the encoding.
const MAGIC: &[u8] = b"PUCEMAP\x01";

/// A longer chain of calls is cut here.
const MOST_CALLS_SHOWN: usize = 16;

/// An image's debug map. `puce build` saves it beside the image.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DebugInfo {
    /// The sources as they were compiled.
    #[serde(with = "as_texts")]
    pub sources: Sources,
    /// From code offsets to functions and places.
    pub map: DebugMap,
    /// The canonical signatures of the `pub fn`s.
    pub entries: Vec<String>,
    /// The canonical signatures of the firmware's functions that were declared.
    pub imports: Vec<String>,
}

impl DebugInfo {
    /// Whether these bytes are a `.map` file of this kind, be it damaged or of another version.
    pub fn is_map(bytes: &[u8]) -> bool {
        let version = bytes.strip_prefix(&MAGIC[..MAGIC.len() - 1]).and_then(<[u8]>::first);
        version.is_some_and(|&version| version < b'\t')
    }

    /// The bytes of its `.map` file.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let body = postcard::to_stdvec(self).context("cannot encode the debug map")?;
        Ok([MAGIC, &crc32(&body).to_le_bytes(), &body].concat())
    }

    /// Reads a `.map` file, which must describe the image with this checksum.
    pub fn decode(bytes: &[u8], checksum: u32) -> Result<Self> {
        let sound = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
        let sound = sound.filter(|(crc, body)| u32::from_le_bytes(**crc) == crc32(body));
        match sound.and_then(|(_, body)| postcard::from_bytes::<Self>(body).ok()) {
            Some(debug) if debug.map.checksum == checksum => Ok(debug),
            Some(_) => Err(Error::refused("it belongs to another image")),
            None => Err(Error::refused("it is damaged, or from another version of puce")),
        }
    }

    /// The innermost of these calls that is outside the library: the one that the user can change.
    pub fn own_frame<'a>(&self, frames: &[Frame<'a>]) -> Option<Frame<'a>> {
        own_frame(frames, &self.sources)
    }
}

fn own_frame<'a>(frames: &[Frame<'a>], sources: &Sources) -> Option<Frame<'a>> {
    let is_own = |frame: &&Frame<'_>| !sources.file(frame.span.file).name().starts_with('<');
    frames.iter().find(is_own).or(frames.first()).copied()
}

/// The error that shows a fault's source line and the calls that led there.
pub fn explain(fault: &Fault, map: &DebugMap, sources: &Sources) -> Error {
    let frames = map.call_chain(&fault.backtrace, fault.kind);
    let mut text = match own_frame(&frames, sources) {
        Some(frame) => Diagnostic::error(&fault.message, frame.span).render(sources, colour()),
        None => format!("error: {}", fault.message),
    };
    text.truncate(text.trim_end().len());
    let calls = frames.iter().map(|frame| (&frame.function, sources.location(frame.span)));
    for (index, (count, (function, place))) in calls.dedup_with_count().enumerate() {
        if index == MOST_CALLS_SHOWN {
            text += "\n  and from more calls";
            break;
        }
        let how = if index == 0 { "in" } else { "called from" };
        let again = if count > 1 { ", again and again" } else { "" };
        text += &format!("\n  {how} {function} at {place}{again}");
    }
    Error::Faulted(text + "\n")
}

mod as_texts {
    use super::{Deserialize, Sources};

    pub fn serialize<S: serde::Serializer>(sources: &Sources, out: S) -> Result<S::Ok, S::Error> {
        let texts: Vec<_> = sources.files().map(|(_, file)| (file.name(), file.text())).collect();
        out.collect_seq(texts)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Sources, D::Error> {
        let mut sources = Sources::new();
        for (name, text) in Vec::<(String, String)>::deserialize(input)? {
            sources.add(name, text);
        }
        Ok(sources)
    }
}
