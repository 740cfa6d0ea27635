//! Printed text that is too long for the log. It goes out in parts while the script is held still.

use core::cell::Cell;

use critical_section::Mutex;
use defmt::println;
use puce_vm::print::{Format, Printed};
use puce_vm::{Host, Vm};

use super::ring;
use crate::report;

/// The most text in one frame. That much always fits a log that is not congested.
const PART: usize = 256;

/// The part of a text that has yet to be sent.
#[derive(Clone, Copy)]
struct Rest {
    address: usize,
    length: usize,
    format: Format,
}

static REST: Mutex<Cell<Option<Rest>>> = Mutex::new(Cell::new(None));

fn replace(rest: Option<Rest>) -> Option<Rest> {
    critical_section::with(|token| REST.borrow(token).replace(rest))
}

/// Takes on a text if it needs parts. [`is_pending`] then ends the script's slice.
pub fn defer(bytes: &[u8], format: Format) -> bool {
    let is_ours = bytes.len() > PART && ring::is_in_script();
    if is_ours {
        replace(Some(Rest { address: bytes.as_ptr().addr(), length: bytes.len(), format }));
    }
    is_ours
}

pub fn is_pending() -> bool {
    critical_section::with(|token| REST.borrow(token).get().is_some())
}

pub fn forget() {
    replace(None);
}

/// Sends the next part. The script has not run since, so the text is still in its image or its RAM.
pub fn send_part<H: Host>(vm: &Vm<'_, H>, image: &[u8]) {
    let Some(Rest { address, length, format }) = replace(None) else { return };
    let offset_in = |region: &[u8]| address.checked_sub(region.as_ptr().addr());
    let in_image = offset_in(image).and_then(|offset| image.get(offset..)?.get(..length));
    let in_ram = || vm.bytes(offset_in(vm.bytes(0, 0)?)? as u32, length as u32);
    let Some(bytes) = in_image.or_else(in_ram) else { return };
    if length > PART {
        println!("puce.part {=[u8]}", bytes[..PART]);
        replace(Some(Rest { address: address + PART, length: length - PART, format }));
    } else {
        report::print(Printed::Text { bytes, format });
    }
}
