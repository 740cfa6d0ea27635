//! A firmware with a key runs only what that key signed.

use ed25519_compact::{KeyPair, Seed};
use puce_update::{Config, Error, Reason, Slots, State, checksum, signature};

use crate::{CONFIG, boot, running, start};

fn keys(seed: u8) -> KeyPair {
    KeyPair::from_seed(Seed::new([seed; 32]))
}

fn signed(seed: u8, image: &[u8]) -> Vec<u8> {
    [&signature::MAGIC[..], &signature::sign(&keys(seed).sk, image), image].concat()
}

fn trusting() -> Config {
    CONFIG.signed_by(*keys(1).pk)
}

fn untrusted() -> [(Vec<u8>, Error); 4] {
    let mut altered = signed(1, b"new");
    *altered.last_mut().unwrap() ^= 1;
    [
        (b"new".to_vec(), Error::Unsigned),
        (signed(1, b"")[..67].to_vec(), Error::Unsigned),
        (signed(2, b"new"), Error::BadSignature),
        (altered, Error::BadSignature),
    ]
}

#[test]
fn a_signed_script_runs_without_its_prefix_with_or_without_a_key() {
    for config in [trusting(), CONFIG] {
        let (flash, _) = running(&signed(1, b"image"), &config);
        assert_eq!(start(&mut boot(&flash, &config), &flash).unwrap(), b"image");
    }
}

#[test]
fn a_refused_update_leaves_even_a_script_on_trial_alone() {
    let (flash, mut updater) = running(&signed(1, b"old"), &trusting());
    updater.install(&signed(1, b"on trial")).unwrap();
    updater.next_script().unwrap();
    let before = flash.bytes();
    for (script, error) in untrusted() {
        assert_eq!(updater.install(&script), Err(error));
        assert!(!updater.must_stop() && flash.bytes() == before);
    }
}

#[test]
fn the_proof_of_another_script_does_not_get_one_in() {
    let (_, mut updater) = running(&signed(1, b"old"), &trusting());
    let proof = signature::proof(&signed(1, b"new"));
    for (script, error) in untrusted() {
        let sequence =
            updater.begin(script.len() as u32, checksum(&script), proof.as_ref()).unwrap();
        updater.write(0, &script).unwrap();
        assert_eq!(updater.finish(sequence), Err(error));
        assert!(!updater.must_stop() && updater.entries()[1].is_none());
    }
}

#[test]
fn a_script_put_straight_into_flash_is_checked_at_boot() {
    for (script, _) in untrusted() {
        let (flash, _) = running(&signed(1, b"old"), &trusting());
        Slots::open(flash.clone(), &CONFIG).unwrap().install(&script).unwrap();
        let marked_good = flash.fork();
        let mut updater = boot(&flash, &trusting());
        assert_eq!(start(&mut updater, &flash).unwrap(), b"old");
        assert_eq!(updater.entries()[1].unwrap().state, State::Failed(Reason::NotTrusted));

        let mut keyless = boot(&marked_good, &CONFIG);
        keyless.next_script().unwrap();
        keyless.confirm();
        assert_eq!(start(&mut boot(&marked_good, &trusting()), &marked_good).unwrap(), b"old");
    }
}
