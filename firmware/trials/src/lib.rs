//! One trial of an image, the same on the desktop and on an emulated board.

#![no_std]

use core::task::Poll;

use puce_vm::print::Printed;
use puce_vm::{Duration, Firmware, Host, LoadError, Status, Vm, Wait};
use serde::{Deserialize, Serialize};

/// The most bytes in an encoded [`Trial`], and the most cells of RAM that one may ask for.
pub const MAX_TRIAL_BYTES: usize = 100 * 1024;
/// See [`MAX_TRIAL_BYTES`].
pub const MAX_CELLS: usize = 32 * 1024;
/// The cells on each side of the lent RAM, which must not change.
pub const GUARD_CELLS: usize = 16;

/// An image, and how to run it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Trial<'a> {
    /// The image starts after `skip` of these bytes, so that any alignment can be tried.
    pub bytes: &'a [u8],
    /// See `bytes`.
    pub skip: usize,
    /// The RAM to lend.
    pub cells: usize,
    /// The fuel in each slice.
    pub fuel: u32,
    /// The most slices to run.
    pub slices: u32,
}

/// What came of a [`Trial`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The last slice's status, or why the image was refused.
    pub status: Result<Status, LoadError>,
    /// How many slices ran.
    pub slices: u32,
    /// The instructions in the longest one.
    pub longest: u64,
    /// Whether the RAM on both sides of what was lent is as it was.
    pub are_guards_whole: bool,
}

/// A firmware whose clock moves only when the script rests, and whose functions do next to nothing.
pub struct Board {
    now: u64,
    print: fn(Printed<'_>),
}

#[puce_vm::firmware]
impl Board {
    fn transfer(&mut self, from: &[u8], to: &mut [u8]) {
        if let (Some(to), Some(from)) = (to.last_mut(), from.last()) {
            *to = *from;
        }
    }

    fn add(&mut self, a: i32, b: i32) -> i32 {
        a.wrapping_add(b)
    }

    fn nothing(&mut self) {}

    fn pause(&mut self, wait: &mut Wait, time: Duration) -> Poll<()> {
        wait.timeout(time)
    }
}

impl Host for Board {
    fn now(&mut self) -> u64 {
        self.now
    }

    fn print(&mut self, item: Printed<'_>) {
        (self.print)(item);
    }
}

impl Trial<'_> {
    /// Runs it in `memory`, which has room for its cells and both guards. `count` gives the
    /// instructions executed so far.
    pub fn run(
        &self,
        memory: &mut [u32],
        print: fn(Printed<'_>),
        mut count: impl FnMut() -> u64,
    ) -> Verdict {
        const PAINT: u32 = 0xA5A5_A5A5;
        let memory = &mut memory[..self.cells + 2 * GUARD_CELLS];
        memory.fill(PAINT);
        let ram = &mut memory[GUARD_CELLS..][..self.cells];
        let (mut board, mut slices, mut longest) = (Board { now: 0, print }, 0, 0);
        let status = Vm::load(&self.bytes[self.skip..], ram, Board::FUNCTIONS).map(|mut vm| {
            loop {
                let start = count();
                let status = vm.run(&mut board, self.fuel);
                (slices, longest) = (slices + 1, longest.max(count() - start));
                match status {
                    _ if slices == self.slices => break status,
                    Status::OutOfFuel => {}
                    Status::Asleep { until } | Status::Waiting { until: Some(until) } => {
                        board.now = board.now.max(until);
                    }
                    _ => break status,
                }
            }
        });
        let mut guards = memory[..GUARD_CELLS].iter().chain(&memory[GUARD_CELLS + self.cells..]);
        Verdict { status, slices, longest, are_guards_whole: guards.all(|&cell| cell == PAINT) }
    }
}
