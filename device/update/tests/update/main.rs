//! The slots, the trial, signatures, the protocol and settings, on a strict model of NOR flash.

mod format;
mod nor;
mod power_cuts;
mod protocol;
mod settings;
mod signed;
mod trial;

use puce_update::{Config, Updater};

use nor::Nor;

const SLOT: u32 = 2 * nor::SECTOR as u32;
const CONFIG: Config = Config::new([0, SLOT], SLOT).trial_ms(1);

/// A stand-in for an image, different for each seed.
fn script(seed: u8, length: usize) -> Vec<u8> {
    (0..length).map(|index| seed.wrapping_add((index * 7) as u8)).collect()
}

/// A board that has just been switched on.
fn boot(flash: &Nor<4>, config: &Config) -> Updater<Nor<4>> {
    Updater::open(flash.clone(), config).unwrap()
}

/// Starts the next script and gives its image.
fn start<const UNIT: usize>(
    updater: &mut Updater<Nor<UNIT>>,
    flash: &Nor<UNIT>,
) -> Option<Vec<u8>> {
    updater
        .next_script()
        .map(|image| flash.bytes()[image.start as usize..image.end as usize].into())
}

/// A board that runs `script`, which has passed its trial.
fn running(script: &[u8], config: &Config) -> (Nor<4>, Updater<Nor<4>>) {
    let flash = Nor::blank();
    let mut updater = boot(&flash, config);
    updater.install(script).unwrap();
    updater.next_script().unwrap();
    updater.confirm();
    (flash, updater)
}
