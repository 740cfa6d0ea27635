//! Two slots of flash, and what must hold of them whatever they were fed.

use puce_update::{Config, RamFlash, Updater};

pub const SLOT: u32 = 384;
pub const BYTES: usize = 2 * SLOT as usize;
pub const CONFIG: Config = Config::new([0, SLOT], SLOT);

/// Boots, and gives the image that would run. Its script must be whole, and inside one slot.
pub fn boot(flash: &mut [u8; BYTES]) -> Option<Vec<u8>> {
    let mut updater = Updater::open(RamFlash(flash), &CONFIG).expect("RAM does not fail");
    let place = updater.next_script()?;
    let entry = updater.running().expect("the script that was given is running");
    assert!(place.end <= (place.start / SLOT + 1) * SLOT);
    // The image ends the script, which may start with a signature.
    let (start, end) = (place.start as usize, place.end as usize);
    assert!(entry.holds(&flash[end - entry.length as usize..end]));
    Some(flash[start..end].into())
}
