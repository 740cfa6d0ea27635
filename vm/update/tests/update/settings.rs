//! Settings: their stored bytes, and power cuts while they change and while they recover from one.

use puce_hal::settings::Settings;

use crate::SLOT;
use crate::nor::{Nor, SECTOR, each_cut};

/// Settings come after the slots.
const START: u32 = 2 * SLOT;

pub fn open<const UNIT: usize>(flash: &Nor<UNIT>, sectors: usize) -> Settings<Nor<UNIT>> {
    Settings::new(flash.clone(), START..START + (sectors * SECTOR) as u32).unwrap()
}

#[test]
fn the_stored_bytes_never_change() {
    let flash = Nor::<4>::blank();
    let mut settings = open(&flash, 2);
    settings.set_int("n", -2).unwrap();
    settings.set_float("é", 1.5).unwrap();
    settings.set_bool("on", true).unwrap();
    // The sector's opening mark; then a CRC, a length and its CRC, a key and a value, three times.
    let mut sector = [
        &[0; 4][..],
        b"\xE9\x8B\x4A\xB4\x08\0\x50\xFD\x01\0n\x01\xFE\xFF\xFF\xFF",
        b"\x34\x36\x7F\xFA\x09\0\x08\xEF\x02\0\xC3\xA9\x02\0\0\xC0\x3F\0\0\0",
        b"\x13\x1F\xB2\xC2\x09\0\x08\xEF\x02\0on\x03\x01\0\0\0\0\0\0",
    ]
    .concat();
    sector.resize(SECTOR - 8, 0xFF);
    sector.extend([[0x5A; 4], [0xFF; 4]].concat());
    assert_eq!(flash.bytes()[START as usize..][..SECTOR], sector);
}

/// Counts a setting up until the power goes. Gives its last value that was stored for certain.
fn count_up<const UNIT: usize>(flash: &Nor<UNIT>, sectors: usize, from: i32, times: i32) -> i32 {
    let mut settings = open(flash, sectors);
    let values = from + 1..=from + times;
    let stored = values.take_while(|&value| settings.set_int("level", value).is_ok()).last();
    assert!(stored == Some(from + times) || !flash.powered());
    stored.unwrap_or(from)
}

/// Switches on a copy of the board, which must have that value or the next. Gives which.
fn recover<const UNIT: usize>(flash: &Nor<UNIT>, sectors: usize, certain: i32) -> i32 {
    let flash = flash.fork();
    flash.power_on(None);
    let level = open(&flash, sectors).get_int("level", 0).unwrap();
    assert!(level == certain || level == certain + 1, "{level} after {certain}");
    count_up(&flash, sectors, level, 2);
    assert_eq!(open(&flash, sectors).get_int("level", 0), Ok(level + 2));
    assert_eq!(open(&flash, sectors).get_int("serial", 0), Ok(1234));
    level
}

/// Gives the number of cuts tried. `changes` is enough to come round to the first sector again.
fn cut_twice<const UNIT: usize>(blank: Nor<UNIT>, sectors: usize, changes: i32) -> usize {
    open(&blank, sectors).set_int("serial", 1234).unwrap();
    let mut second_cuts = 0;
    let first_cuts = each_cut(|cut| {
        let flash = blank.fork();
        flash.power_on(Some(cut));
        let certain = count_up(&flash, sectors, 0, changes);
        let level = recover(&flash, sectors, certain);
        second_cuts += each_cut(|cut| {
            let flash = flash.fork();
            flash.power_on(Some(cut));
            recover(&flash, sectors, count_up(&flash, sectors, level, 1));
            !flash.powered()
        });
        !flash.powered()
    });
    first_cuts + second_cuts
}

#[test]
fn a_setting_is_old_or_new_after_any_two_cuts() {
    let cuts = cut_twice(Nor::<4>::blank(), 2, 22)
        + cut_twice(Nor::<4>::blank().with_error_correction(), 2, 22)
        + cut_twice(Nor::<8>::blank().with_error_correction(), 3, 27)
        + cut_twice(Nor::<32>::blank().with_error_correction(), 4, 10);
    println!("{cuts} cuts");
    assert!(cuts > 70_000, "docs/updates.md promises more than {cuts} cuts");
}

#[test]
fn a_flash_that_stops_answering_for_a_while_loses_nothing() {
    let flash = Nor::<8>::blank().with_error_correction();
    open(&flash, 2).set_int("serial", 1234).unwrap();
    for level in 0..10 {
        for length in [1, 2, 3, 4, 5, 50] {
            for first in 0.. {
                let flash = flash.fork();
                flash.fail_reads(first..first + length);
                let stored = open(&flash, 2).set_int("level", level + 1).is_ok();
                if !flash.has_failed_a_read() {
                    break;
                }
                flash.fail_reads(0..0);
                assert!(recover(&flash, 2, level) > level || !stored);
            }
        }
        count_up(&flash, 2, level, 1);
    }
}
