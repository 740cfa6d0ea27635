//! The log: a ring of defmt frames that a probe reads as RTT channel 0, and a serial host by asking.
//!
//! Writing never waits. A frame that does not fit is dropped whole, and counted.

use core::cell::Cell;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU8, AtomicUsize};

use critical_section::Mutex;

const SIZE: usize = 1024;
/// Room that a script's output may not take, so that the report of its end always has some.
const RESERVE: usize = 256;
/// The unread bytes at which a script should wait for the host. Below that, the longest item that
/// the VM prints still fits.
const CONGESTED: usize = 224;

/// SEGGER's control block, with one channel to the host.
#[repr(C)]
struct ControlBlock {
    id: [AtomicU8; 16],
    up_channels: u32,
    down_channels: u32,
    name: &'static [u8; 6],
    buffer: &'static [AtomicU8; SIZE],
    size: usize,
    write: AtomicUsize,
    /// The host moves this.
    read: AtomicUsize,
    /// A host may ask here for writes that block. None does: a pulled cable would hang the board.
    flags: AtomicUsize,
}

static BUFFER: [AtomicU8; SIZE] = [const { AtomicU8::new(0) }; SIZE];

#[unsafe(export_name = "_SEGGER_RTT")]
static RTT: ControlBlock = ControlBlock {
    id: [const { AtomicU8::new(0) }; 16],
    up_channels: 1,
    down_channels: 0,
    name: b"defmt\0",
    buffer: &BUFFER,
    size: SIZE,
    write: AtomicUsize::new(0),
    read: AtomicUsize::new(0),
    flags: AtomicUsize::new(0),
};

#[derive(Clone, Copy)]
struct Writer {
    /// The bytes so far of the frame being written, which the host cannot see yet.
    staged: usize,
    overflowed: bool,
    in_script: bool,
    lost: u32,
}

static WRITER: Mutex<Cell<Writer>> =
    Mutex::new(Cell::new(Writer { staged: 0, overflowed: false, in_script: false, lost: 0 }));

fn with_writer<T>(change: impl FnOnce(&mut Writer) -> T) -> T {
    critical_section::with(|token| {
        let mut writer = WRITER.borrow(token).get();
        let result = change(&mut writer);
        WRITER.borrow(token).set(writer);
        result
    })
}

/// Shows the ring to a probe. The name goes in last, so that one never finds it half set up.
pub fn open() {
    for (place, &byte) in RTT.id.iter().zip(b"SEGGER RTT") {
        place.store(byte, Release);
    }
}

/// Adds encoded bytes. A zero ends a frame.
pub fn write(bytes: &[u8]) {
    with_writer(|writer| {
        let limit = match (writer.in_script, writer.lost) {
            (false, _) => SIZE - 1,
            (true, 0) => SIZE - RESERVE,
            // Output with holes in it would mislead: it resumes once the loss has been told.
            (true, _) => 0,
        };
        for &byte in bytes {
            let at = RTT.write.load(Relaxed) + writer.staged;
            writer.overflowed |= unread() + writer.staged >= limit;
            if !writer.overflowed {
                BUFFER[at % SIZE].store(byte, Relaxed);
                writer.staged += 1;
            }
            if byte == 0 {
                if writer.overflowed {
                    writer.lost = writer.lost.saturating_add(1);
                } else {
                    RTT.write.store((at + 1) % SIZE, Release);
                }
                (writer.staged, writer.overflowed) = (0, false);
            }
        }
    });
}

/// Runs a slice of a script, whose frames are kept out of the reserve.
pub fn in_script<T>(slice: impl FnOnce() -> T) -> T {
    with_writer(|writer| writer.in_script = true);
    let result = slice();
    with_writer(|writer| writer.in_script = false);
    result
}

/// The number of frames dropped since the last call, once the host has caught up.
pub fn take_lost() -> u32 {
    with_writer(|writer| if is_congested() { 0 } else { core::mem::take(&mut writer.lost) })
}

pub fn has_lost() -> bool {
    with_writer(|writer| writer.lost > 0)
}

/// Gives a probe a moment to read the last words of a firmware that is about to reset.
pub fn linger() {
    for _ in (0..100_000).take_while(|_| unread() > 0) {
        core::hint::spin_loop();
    }
}

/// Whether the host is far enough behind that more output risks being lost.
pub fn is_congested() -> bool {
    unread() >= CONGESTED
}

/// Where the host has read to. It moves only if there is a host.
pub fn read_position() -> usize {
    RTT.read.load(Acquire) % SIZE
}

fn unread() -> usize {
    (RTT.write.load(Acquire) + SIZE - read_position()) % SIZE
}

/// Copies out the oldest unread bytes, whole frames if any fits, and says how many.
pub fn peek(into: &mut [u8]) -> usize {
    let count = unread().min(into.len());
    for (place, at) in into[..count].iter_mut().zip(read_position()..) {
        *place = BUFFER[at % SIZE].load(Relaxed);
    }
    into[..count].iter().rposition(|&byte| byte == 0).map_or(count, |last| last + 1)
}

/// Forgets the oldest unread bytes.
pub fn consume(count: usize) {
    RTT.read.store((read_position() + count.min(unread())) % SIZE, Release);
}
