//! Which script runs, with the power on.

use puce_update::{Error, Reason, State, checksum};

use crate::nor::Nor;
use crate::{CONFIG, boot, running, script, start};

const FAULT: Reason = Reason::Fault { kind: 2, offset: 40 };

#[test]
fn a_blank_board_has_no_script() {
    assert_eq!(boot(&Nor::blank(), &CONFIG).next_script(), None);
}

#[test]
fn a_script_is_good_once_it_has_run_for_the_trial_time() {
    let (flash, mut updater) = running(b"old", &CONFIG);
    updater.install(b"new").unwrap();
    updater.next_script().unwrap();
    assert_eq!(updater.tick(5000), Some(6000));
    assert_eq!(updater.tick(5999), Some(6000));
    let early = flash.fork();
    assert_eq!(updater.tick(6000), None);
    assert_eq!(start(&mut boot(&flash, &CONFIG), &flash).unwrap(), b"new");

    let mut reset = boot(&early, &CONFIG);
    assert_eq!(start(&mut reset, &early).unwrap(), b"old");
    assert_eq!(reset.entries()[1].unwrap().state, State::Failed(Reason::Reset));
}

#[test]
fn the_reason_for_a_rollback_outlives_a_reset() {
    for reason in [FAULT, Reason::NotLoaded] {
        let (flash, mut updater) = running(b"old", &CONFIG);
        updater.install(b"new").unwrap();
        updater.next_script().unwrap();
        assert!(updater.fail(reason));
        assert_eq!(start(&mut updater, &flash).unwrap(), b"old");
        assert_eq!(boot(&flash, &CONFIG).entries()[1].unwrap().state, State::Failed(reason));
    }
}

#[test]
fn a_failed_script_keeps_its_number_to_itself() {
    let mut updater = boot(&Nor::blank(), &CONFIG);
    for sequence in 1..=6 {
        assert_eq!(updater.install(b"new").unwrap().sequence, sequence);
        updater.next_script().unwrap();
        if sequence == 3 { updater.confirm() } else { assert!(updater.fail(FAULT)) }
    }
}

#[test]
fn a_good_script_that_faults_runs_again_after_a_reset() {
    let (flash, mut updater) = running(b"old", &CONFIG);
    assert!(!updater.fail(FAULT));
    assert_eq!(start(&mut boot(&flash, &CONFIG), &flash).unwrap(), b"old");
}

#[test]
fn a_good_script_that_a_new_firmware_cannot_load_is_the_one_to_overwrite() {
    let (flash, mut updater) = running(b"older", &CONFIG);
    updater.install(b"newer").unwrap();
    updater.next_script().unwrap();
    updater.confirm();

    let mut updater = boot(&flash, &CONFIG);
    updater.next_script().unwrap();
    assert!(updater.fail(Reason::NotLoaded));
    assert_eq!(start(&mut updater, &flash).unwrap(), b"older");
    assert_eq!(start(&mut boot(&flash, &CONFIG), &flash).unwrap(), b"newer");
    updater.install(b"third").unwrap();
    assert!(updater.entries()[0].unwrap().holds(b"older"));
}

#[test]
fn a_running_script_is_stopped_before_its_slot_is_erased() {
    let (flash, mut updater) = running(b"old", &CONFIG);
    updater.install(b"on trial").unwrap();
    updater.next_script().unwrap();
    let before = flash.bytes();
    assert_eq!(updater.install(b"third"), Err(Error::Busy));
    assert!(updater.must_stop() && flash.bytes() == before);
    assert_eq!(start(&mut updater, &flash).unwrap(), b"old");
    updater.install(b"third").unwrap();
    assert_eq!(start(&mut updater, &flash).unwrap(), b"third");
}

#[test]
fn every_length_up_to_the_capacity_is_stored_and_no_more() {
    let (flash, mut updater) = running(b"old", &CONFIG);
    let capacity = CONFIG.capacity();
    for length in 0..=capacity as usize {
        let script = script(length as u8, length);
        updater.install(&script).unwrap();
        assert_eq!(start(&mut updater, &flash).unwrap(), script);
        updater.confirm();
    }
    let before = flash.bytes();
    assert_eq!(
        updater.install(&script(0, capacity as usize + 1)),
        Err(Error::TooLarge { capacity })
    );
    assert!(!updater.must_stop() && flash.bytes() == before);
}

#[test]
fn a_script_that_is_not_the_one_announced_is_not_stored() {
    let (_, mut updater) = running(b"old", &CONFIG);
    for sent in [&b"abd"[..], b"ab", b"abcd"] {
        let sequence = updater.begin(3, checksum(b"abc"), None).unwrap();
        let stored = updater.write(0, sent).and_then(|_| updater.finish(sequence));
        assert_eq!(stored, Err(Error::Mismatch));
        assert!(!updater.must_stop() && updater.entries()[1].is_none());
    }
}
