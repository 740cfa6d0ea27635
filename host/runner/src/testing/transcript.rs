//! What a test prints, in bounded memory.

use std::collections::VecDeque;
use std::io::{self, Write};

/// The bytes that are kept of each end.
const KEPT: usize = 32 << 10;

/// The start and the end of what is written. Writing fails once there has been too much.
#[derive(Default)]
pub struct Transcript {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    written: u64,
    most: Option<u64>,
}

impl Transcript {
    pub fn new(most: Option<u64>) -> Self {
        Self { most, ..Self::default() }
    }

    pub fn seems_endless(&self) -> bool {
        self.most.is_some_and(|most| self.written > most)
    }

    /// Whole lines, one of which tells of any gap.
    pub fn into_text(self) -> String {
        let Self { head: mut bytes, tail, written, .. } = self;
        let left_out = written - (bytes.len() + tail.len()) as u64;
        if left_out > 0 {
            bytes.extend(format!("\n[{left_out} bytes are left out]\n").bytes());
        }
        bytes.extend(tail);
        bytes.extend(bytes.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Write for Transcript {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.seems_endless() {
            return Err(io::Error::other("the test has printed too much"));
        }
        let (head, tail) = bytes.split_at(bytes.len().min(KEPT - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT));
        self.written += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
