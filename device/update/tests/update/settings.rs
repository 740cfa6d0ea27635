//! Settings: their stored bytes, and power cuts while they change and while they recover from one.

use puce_hal::settings::Settings;

use crate::SLOT;
use crate::nor::{Nor, SECTOR, Tear, each_cut};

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
    assert!(cuts > 70_000, "only {cuts} cuts were tried");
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

/// Adds keys of this length or a little more until none fits. Each one's value is its index.
fn fill<const UNIT: usize>(flash: &Nor<UNIT>, sectors: usize, length: usize) -> Vec<String> {
    let mut settings = open(flash, sectors);
    let keys = (0..).map(|index| (format!("{index:0length$}"), index));
    keys.map_while(|(key, index)| settings.set_int(&key, index).ok().map(|()| key)).collect()
}

fn change_every_key<const UNIT: usize>(sectors: usize, length: usize) {
    let flash = Nor::<UNIT>::blank();
    let keys = fill(&flash, sectors, length);
    let mut settings = open(&flash, sectors);
    for (index, key) in (0..).zip(&keys) {
        assert_eq!(settings.get_int(key, -1), Ok(index));
        settings.set_bool(key, true).unwrap();
        assert_eq!(open(&flash, sectors).get_bool(key, false), Ok(true));
        open(&flash, sectors).set_float(key, 0.5).unwrap();
        assert_eq!(settings.get_float(key, 0.0), Ok(0.5));
        // Some of these have checksums that start with 0 or 0xFF.
        (0..20).for_each(|round| settings.set_int(key, 20 * index + round).unwrap());
        assert!(settings.set_int(&"x".repeat(32), 0).is_err());
    }
    for (index, key) in (0..).zip(&keys) {
        assert_eq!(open(&flash, sectors).get_int(key, -1), Ok(20 * index + 19));
    }
}

#[test]
fn a_full_store_can_change_each_of_its_keys() {
    for (sectors, length) in [(2, 1), (2, 32), (3, 5), (4, 1), (4, 18)] {
        change_every_key::<1>(sectors, length);
        change_every_key::<4>(sectors, length);
        change_every_key::<8>(sectors, length);
        change_every_key::<32>(sectors, length);
    }
}

/// Gives the number of cuts tried while "level" changes twice in a store that is full.
fn cut_twice_when_full<const UNIT: usize>(full: Nor<UNIT>, sectors: usize) -> usize {
    open(&full, sectors).set_int("serial", 1234).unwrap();
    open(&full, sectors).set_int("level", 0).unwrap();
    let keys = [fill(&full, sectors, 32), fill(&full, sectors, 1)];
    let recover_all = |flash: &Nor<UNIT>, certain| {
        let level = recover(flash, sectors, certain);
        let flash = flash.fork();
        flash.power_on(None);
        // A value that has been read stays, whatever the next change repairs.
        let mut settings = open(&flash, sectors);
        assert_eq!(settings.get_int("level", -1), Ok(level));
        settings.set_int("serial", 5).unwrap();
        assert_eq!(settings.get_int("level", -1), Ok(level));
        for (index, key) in keys.iter().flat_map(|keys| (0..).zip(keys)) {
            assert_eq!(settings.get_int(key, -1), Ok(index));
        }
        level
    };
    let mut second_cuts = 0;
    let first_cuts = each_cut(|cut| {
        let flash = full.fork();
        flash.power_on(Some(cut));
        let level = recover_all(&flash, count_up(&flash, sectors, 0, 2));
        // Every pair of cuts would take too long, so the second follows only a few of the first.
        if matches!(cut, (3 | 50, Tear::FirstHalf)) {
            second_cuts += each_cut(|cut| {
                let flash = flash.fork();
                flash.power_on(Some(cut));
                recover_all(&flash, count_up(&flash, sectors, level, 1));
                !flash.powered()
            });
        }
        !flash.powered()
    });
    first_cuts + second_cuts
}

#[test]
fn a_full_store_loses_nothing_in_a_cut() {
    let cuts = cut_twice_when_full(Nor::<4>::blank(), 2)
        + cut_twice_when_full(Nor::<4>::blank().with_error_correction(), 3)
        + cut_twice_when_full(Nor::<32>::blank().with_error_correction(), 4);
    println!("{cuts} cuts");
    assert!(cuts > 5_000, "only {cuts} cuts were tried");
}

#[test]
fn a_full_store_whose_flash_stops_answering_loses_nothing() {
    let full = Nor::<8>::blank().with_error_correction();
    open(&full, 3).set_int("serial", 1234).unwrap();
    open(&full, 3).set_int("level", 0).unwrap();
    let keys = fill(&full, 3, 6);
    for first in 0.. {
        let flash = full.fork();
        let mut settings = open(&flash, 3);
        settings.set_int("level", 1).unwrap();
        flash.fail_reads(first..first + 50);
        let stored = settings.set_int("level", 2).is_ok();
        if !flash.has_failed_a_read() {
            break;
        }
        flash.fail_reads(0..0);
        assert!(recover(&flash, 3, 1) == 2 || !stored);
        settings.set_int("level", 3).unwrap();
        assert!((0..).zip(&keys).all(|(index, key)| settings.get_int(key, -1) == Ok(index)));
    }
}
