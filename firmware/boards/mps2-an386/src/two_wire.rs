//! I2C on the second shield header, whose controller is two bits that software moves.

use embedded_hal::i2c::{ErrorKind, ErrorType, I2c, NoAcknowledgeSource, Operation};

/// Reads both lines. Writing releases those whose bits are set.
const RELEASE: *mut u32 = 0x4002_a000 as _;
/// Writing pulls low the lines whose bits are set.
const PULL: *mut u32 = 0x4002_a004 as _;
const SCL: u32 = 1;
const SDA: u32 = 2;

/// A third of a bit at 100 kHz, on a 25 MHz core.
const PAUSE_CYCLES: u32 = 84;
/// The pauses for which a device may hold the clock low: about 25 ms.
const LONGEST_STRETCH: u32 = 7500;

/// The only controller on its bus.
pub struct TwoWire(());

fn set(line: u32, high: bool) {
    // SAFETY: these are the controller's registers.
    unsafe { if high { RELEASE } else { PULL }.write_volatile(line) };
    cortex_m::asm::delay(PAUSE_CYCLES);
}

fn is_high(line: u32) -> bool {
    // SAFETY: as in `set`.
    unsafe { RELEASE.read_volatile() & line != 0 }
}

fn raise_clock() -> Result<(), ErrorKind> {
    let has_risen = |_| {
        set(SCL, true);
        is_high(SCL)
    };
    (0..LONGEST_STRETCH).any(has_risen).then_some(()).ok_or(ErrorKind::Bus)
}

/// Moves the data line while the clock is high: down for a start, up for a stop.
fn condition(stop: bool) -> Result<(), ErrorKind> {
    set(SDA, !stop);
    raise_clock()?;
    set(SDA, stop);
    set(SCL, stop);
    Ok(())
}

/// Sends one bit, and gives the one on the line. To receive, send a 1.
fn exchange(bit: bool) -> Result<bool, ErrorKind> {
    set(SDA, bit);
    raise_clock()?;
    let seen = is_high(SDA);
    set(SCL, false);
    Ok(seen)
}

fn send(byte: u8, source: NoAcknowledgeSource) -> Result<(), ErrorKind> {
    for bit in (0..8).rev() {
        exchange(byte >> bit & 1 == 1)?;
    }
    if exchange(true)? { Err(ErrorKind::NoAcknowledge(source)) } else { Ok(()) }
}

fn receive(is_last: bool) -> Result<u8, ErrorKind> {
    let byte = (0..8).try_fold(0, |byte, _| exchange(true).map(|bit| byte << 1 | u8::from(bit)))?;
    exchange(is_last)?;
    Ok(byte)
}

fn transfer(address: u8, operations: &mut [Operation]) -> Result<(), ErrorKind> {
    let is_read = |operation: &Operation| matches!(operation, Operation::Read(_));
    // Neighbours that go the same way share one start.
    for phase in operations.chunk_by_mut(|a, b| is_read(a) == is_read(b)) {
        condition(false)?;
        send(address << 1 | u8::from(phase.iter().any(is_read)), NoAcknowledgeSource::Address)?;
        let mut parts = phase.iter_mut().peekable();
        while let Some(part) = parts.next() {
            match part {
                Operation::Write(bytes) => {
                    bytes.iter().try_for_each(|&byte| send(byte, NoAcknowledgeSource::Data))?;
                }
                Operation::Read(bytes) => {
                    for (left, byte) in (0..bytes.len()).rev().zip(bytes.iter_mut()) {
                        *byte = receive(left == 0 && parts.peek().is_none())?;
                    }
                }
            }
        }
    }
    Ok(())
}

impl TwoWire {
    /// Releases both lines.
    pub fn new() -> Self {
        set(SCL, true);
        set(SDA, true);
        Self(())
    }
}

impl ErrorType for TwoWire {
    type Error = ErrorKind;
}

impl I2c for TwoWire {
    fn transaction(&mut self, address: u8, operations: &mut [Operation]) -> Result<(), ErrorKind> {
        let outcome = transfer(address, operations);
        outcome.and(condition(true))
    }
}
