//! The slot reader, on flash that holds anything.
#![no_main]

mod flash;

use flash::{BYTES, CONFIG, SLOT, boot};
use puce_update::{RamFlash, Updater, checksum};

/// Makes a slot's checksum right for whatever length it states, and perhaps marks it good.
fn repair(slot: &mut [u8], is_good: bool) {
    let length = u32::from_le_bytes(slot.as_chunks().0[1]) as usize;
    let Some(script) = slot[32..].get(..length) else { return };
    let crc = checksum(&[script, &slot[..8]].concat());
    slot[8..12].copy_from_slice(&crc.to_le_bytes());
    slot[12..32].fill(0);
    if is_good {
        let mark = &mut slot[SLOT as usize - 64..][..32];
        mark.fill(0);
        mark[..8].copy_from_slice([crc, !crc].map(u32::to_le_bytes).as_flattened());
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&repairs, input)) = input.split_first() else { return };
    let mut flash = [0xFF; BYTES];
    for (nth, slot) in flash.chunks_mut(SLOT as usize).enumerate() {
        // The slots take the bytes in turn, so that a short input reaches both.
        slot.iter_mut().zip(input.iter().skip(nth).step_by(2)).for_each(|(to, from)| *to = *from);
        if repairs >> nth & 1 != 0 {
            repair(slot, repairs >> nth & 4 != 0);
        }
    }
    boot(&mut flash);

    // No content stops an update, and the update is what runs next.
    let mut updater = Updater::open(RamFlash(&mut flash), &CONFIG).expect("RAM does not fail");
    updater.install(b"the update").expect("it fits");
    assert_eq!(boot(&mut flash).as_deref(), Some(&b"the update"[..]));
});
