//! The bytes of one slot: `[header][script] … [TRIED][GOOD][FAILED]`.
//!
//! The header and each mark is one block, programmed once after an erase. So the format suits any
//! flash whose write unit divides a block, error-correcting flash included.

use serde::{Deserialize, Serialize};

use crate::{CRC, Reason, checksum};

/// The unit of every read and write.
pub(crate) const BLOCK: u32 = 32;
/// The bytes that the marks take at a slot's end.
pub(crate) const MARKS: u32 = 3 * BLOCK;

pub(crate) type Block = [u8; BLOCK as usize];

pub(crate) const ERASED: Block = [0xFF; BLOCK as usize];

/// A script that is whole in its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// One more than that of the script before it. It wraps.
    pub sequence: u32,
    /// The script's bytes, signature included.
    pub length: u32,
    /// The CRC-32 of the script, then the sequence and the length.
    pub crc: u32,
    /// How far it has come.
    pub state: State,
}

/// How far a stored script has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// It has never been started.
    New,
    /// It has been started, and its trial has no outcome yet.
    Tried,
    /// It passed its trial.
    Good,
    /// It will never be started again.
    Failed(Reason),
}

impl Entry {
    /// A new entry, from a digest that has been fed the script.
    pub(crate) fn new(sequence: u32, length: u32, mut digest: crc::Digest<'_, u32>) -> Self {
        digest.update(&sequence.to_le_bytes());
        digest.update(&length.to_le_bytes());
        Self { sequence, length, crc: digest.finalize(), state: State::New }
    }

    /// Whether this entry was written after `other`.
    pub fn is_newer_than(&self, other: &Self) -> bool {
        self.sequence.wrapping_sub(other.sequence).cast_signed() > 0
    }

    /// Whether `script` is what this entry holds, going by its length and CRC.
    pub fn holds(&self, script: &[u8]) -> bool {
        let mut digest = CRC.digest();
        digest.update(script);
        script.len() == self.length as usize
            && Self::new(self.sequence, self.length, digest).crc == self.crc
    }

    pub(crate) fn header(&self) -> Block {
        block(&[self.sequence, self.length, self.crc])
    }

    /// Which of the three marks records `state`, and its bytes.
    pub(crate) fn mark(&self, state: State) -> (u32, Block) {
        match state {
            State::New | State::Tried => (0, block(&[])),
            State::Good => (1, self.good_mark()),
            State::Failed(reason) => (2, failed_mark(reason)),
        }
    }

    /// The CRC and its complement, which neither erased nor zeroed flash can imitate.
    fn good_mark(&self) -> Block {
        block(&[self.crc, !self.crc])
    }

    /// What the marks say. Any trace of TRIED or FAILED counts, but only a whole GOOD does, so a
    /// torn mark always speaks against the script.
    pub(crate) fn state_of(&self, [tried, good, failed]: &[Block; 3]) -> State {
        if *failed != ERASED {
            State::Failed(reason_in(failed))
        } else if *good == self.good_mark() {
            State::Good
        } else if *tried != ERASED {
            State::Tried
        } else {
            State::New
        }
    }
}

fn failed_mark(reason: Reason) -> Block {
    let [code, kind, offset] = match reason {
        Reason::Reset => [0, 0, 0],
        Reason::Fault { kind, offset } => [1, kind.into(), offset],
        Reason::NotLoaded => [2, 0, 0],
        Reason::NotTrusted => [3, 0, 0],
    };
    block(&[code, kind, offset, checksum(&block(&[code, kind, offset])[..12])])
}

fn reason_in(mark: &Block) -> Reason {
    let [code, kind, offset, ..] = words(mark);
    let reason = match code {
        1 => Reason::Fault { kind: kind as u8, offset },
        2 => Reason::NotLoaded,
        3 => Reason::NotTrusted,
        _ => Reason::Reset,
    };
    // Only a loss of power tears a mark.
    if failed_mark(reason) == *mark { reason } else { Reason::Reset }
}

/// Up to eight little-endian words, padded with zeros.
pub(crate) const fn block(words: &[u32]) -> Block {
    let mut block = [0; BLOCK as usize];
    let mut index = 0;
    while index < words.len() {
        block.as_chunks_mut().0[index] = words[index].to_le_bytes();
        index += 1;
    }
    block
}

pub(crate) fn words(block: &Block) -> [u32; 8] {
    core::array::from_fn(|index| u32::from_le_bytes(block.as_chunks().0[index]))
}
