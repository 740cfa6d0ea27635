//! The bytes of slots and records, as docs/updates.md gives them.

use puce_update::{Config, Error, RamFlash, Reason, Slots, State, checksum};

use crate::nor::Nor;
use crate::{CONFIG, SLOT, boot, script};

fn block(words: &[u32]) -> Vec<u8> {
    let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    bytes.resize(32, 0);
    bytes
}

/// A slot with a good script, made without the crate's writer.
pub fn good_slot(sequence: u32, script: &[u8]) -> Vec<u8> {
    let length = script.len() as u32;
    let crc = checksum(&[script, &sequence.to_le_bytes(), &length.to_le_bytes()].concat());
    let mut slot = [&block(&[sequence, length, crc]), script].concat();
    slot.resize(SLOT as usize - 96, 0xFF);
    [slot, block(&[]), block(&[crc, !crc]), vec![0xFF; 32]].concat()
}

#[test]
fn a_good_slot_and_a_failed_one() {
    let (flash, mut updater) = crate::running(b"abc", &CONFIG);
    assert_eq!(flash.bytes()[..12], [1, 0, 0, 0, 3, 0, 0, 0, 0x48, 0x3E, 0x3E, 0x94]);
    assert_eq!(flash.bytes()[..SLOT as usize], good_slot(1, b"abc"));

    updater.install(b"defg").unwrap();
    updater.next_script().unwrap();
    updater.fail(Reason::Fault { kind: 5, offset: 0x123 });
    let second = &flash.bytes()[SLOT as usize..][..SLOT as usize];
    let (body, marks) = second.split_at(SLOT as usize - 96);
    assert_eq!(body, &good_slot(2, b"defg")[..body.len()]);
    assert_eq!(marks, [block(&[]), vec![0xFF; 32], block(&[1, 5, 0x123, 0x1BD5_EE83])].concat());
}

#[test]
fn the_record() {
    let config =
        Config::new([0x30000, 0x34000], 0x4000).mapped_at(0x1000_0000).script_ram(8192).trial_ms(9);
    let head =
        |signed| block(&[0x0153_5550, 0x1000_0000, 0x30000, 0x34000, 0x4000, 8192, 9, signed]);
    assert_eq!(config.record()[..], [head(0), vec![0; 32]].concat());
    assert_eq!(config.signed_by([7; 32]).record()[..], [head(1), vec![7; 32]].concat());
    for config in [config, config.signed_by([7; 32])] {
        assert_eq!(Config::from_record(&config.record()), Some(config));
        assert_eq!(Config::from_record(&config.record()[..63]), None);
    }
    assert_eq!(Config::from_record(&[0; 64]), None);
}

#[test]
fn erased_and_zeroed_flash_are_both_empty() {
    for byte in [0x00, 0xFF] {
        let mut memory = vec![byte; 2 * SLOT as usize];
        assert_eq!(Slots::open(RamFlash(&mut memory), &CONFIG).unwrap().entries(), [None; 2]);
    }
}

#[test]
fn any_flipped_bit_of_the_header_or_script_empties_the_slot() {
    let whole = good_slot(9, &script(1, 40));
    let entry = |slot: &[u8]| {
        let flash = Nor::<4>::blank();
        flash.poke(0, slot);
        boot(&flash, &CONFIG).entries()[0]
    };
    assert_eq!(entry(&whole).unwrap().state, State::Good);
    for bit in (0..12 * 8).chain(32 * 8..72 * 8) {
        let mut slot = whole.clone();
        slot[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(entry(&slot), None, "bit {bit}");
    }
}

#[test]
fn slots_must_be_whole_separate_sectors_of_the_flash() {
    let wrong = [([0, 256], 512), ([0, 640], 512), ([0, 512], 384), ([0, 1792], 512), ([0, 0], 0)];
    for (starts, size) in wrong.into_iter().chain([([0, 0xFFFF_FF00], 512)]) {
        let opened = Slots::open(Nor::<4>::blank(), &Config::new(starts, size));
        assert_eq!(opened.err(), Some(Error::Layout), "{starts:?} {size}");
    }
}
