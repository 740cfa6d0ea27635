//! Cuts the power at every erase and write of a board's life, in every way that the model can tear
//! one, and again at every erase and write of the boot that follows.

use puce_hal::settings::Settings;
use puce_update::{Error, Reason, Updater};

use crate::format::good_slot;
use crate::nor::{Nor, Tear, each_cut};
use crate::{CONFIG, SLOT, script, settings, start};

const FIRST: u8 = 0;
/// Scripts from this seed on fault as soon as they start.
const FAULTY: u8 = 100;

#[derive(Clone, Copy)]
enum Step {
    /// Sends the script with this seed, and starts it.
    Update(u8),
    /// Lets the running script pass its trial.
    Wait,
    Reset,
    /// Changes a setting so many times.
    Set(i32),
}

use Step::{Reset, Set, Update, Wait};

const LIFE: &[Step] = &[
    Update(1),
    Wait,
    Set(3),
    Update(2),
    Wait,
    Update(FAULTY),
    Update(3),
    Update(4), // during 3's trial
    Set(30),
    Wait,
    Update(5),
    Reset, // during 5's trial
    Update(FAULTY + 1),
    Update(6),
    Wait,
    Reset,
];

/// Some scripts end in the slot's first sector, away from the marks, and some beside them.
fn image(seed: u8) -> Vec<u8> {
    script(seed, [33, 384, 200, 64][usize::from(seed % 4)])
}

/// What the board's owner may count on.
#[derive(Clone, Debug, Default)]
struct Promise {
    /// The last script that passed its trial.
    old: Option<u8>,
    /// The scripts since then that are on their way or on trial.
    new: Vec<u8>,
    /// Every script that has begun a trial. None gets a second.
    tried: Vec<u8>,
    /// The setting's last value, and the one being written.
    setting: [i32; 2],
}

struct Board<const UNIT: usize> {
    flash: Nor<UNIT>,
    updater: Updater<Nor<UNIT>>,
    running: Option<u8>,
    promise: Promise,
}

impl<const UNIT: usize> Board<UNIT> {
    fn boot(flash: Nor<UNIT>, promise: Promise) -> Self {
        let updater = Updater::open(flash.clone(), &CONFIG).unwrap();
        let mut board = Self { flash, updater, running: None, promise };
        board.restart();
        board
    }

    /// Switches on a copy of this board.
    fn reboot(&self, cut: Option<(usize, Tear)>) -> Self {
        let flash = self.flash.fork();
        flash.power_on(cut);
        Self::boot(flash, self.promise.clone())
    }

    fn restart(&mut self) {
        let started = start(&mut self.updater, &self.flash);
        if !self.flash.powered() {
            return;
        }
        self.running = started.as_ref().map(|image| image[0]);
        assert_eq!(started, self.running.map(image), "a damaged script runs");
        if self.running == self.promise.old {
            return;
        }
        let seed = self.running.expect("the board has lost its script");
        assert!(self.promise.new.contains(&seed), "{seed} runs, against {:?}", self.promise);
        if self.updater.tick(0).is_none() {
            // Its GOOD mark was whole when the power went.
            (self.promise.old, self.promise.new) = (Some(seed), Vec::new());
            return;
        }
        assert!(!self.promise.tried.contains(&seed), "{seed} has a second trial");
        self.promise.tried.push(seed);
        if seed >= FAULTY {
            assert!(self.updater.fail(Reason::Fault { kind: 1, offset: 2 }));
            self.restart();
        }
    }

    fn settings(&self) -> Settings<Nor<UNIT>> {
        settings::open(&self.flash, if UNIT < 32 { 2 } else { 4 })
    }

    fn live(&mut self, steps: &[Step]) {
        for &step in steps {
            if self.flash.powered() {
                self.step(step);
            }
        }
    }

    fn step(&mut self, step: Step) {
        match step {
            Update(seed) => {
                self.promise.new.push(seed);
                let mut installed = self.updater.install(&image(seed));
                if installed == Err(Error::Busy) {
                    self.restart();
                    installed = self.updater.install(&image(seed));
                }
                assert!(installed.is_ok() || !self.flash.powered(), "{installed:?}");
                self.restart();
            }
            Wait => {
                assert_eq!(self.updater.tick(u64::MAX), None);
                if self.flash.powered() {
                    (self.promise.old, self.promise.new) = (self.running, Vec::new());
                }
            }
            Reset => *self = Self::boot(self.flash.clone(), self.promise.clone()),
            Set(times) => {
                for _ in 0..times {
                    let value = self.promise.setting[1] + 1;
                    self.promise.setting[1] = value;
                    if self.settings().set_int("level", value).is_err() {
                        return assert!(!self.flash.powered());
                    }
                    self.promise.setting[0] = value;
                }
            }
        }
    }

    /// The settings are there, and the board takes another update and another setting.
    fn check_alive(mut self) {
        assert_eq!(self.settings().get_int("serial", 0), Ok(1234));
        let level = self.settings().get_int("level", 0).unwrap();
        assert!(self.promise.setting.contains(&level), "{level} against {:?}", self.promise);
        self.live(&[Update(7), Set(1), Wait, Reset]);
        assert_eq!(self.running, Some(7));
    }
}

/// Gives the number of cuts tried on a board that starts blank, or with a script of this sequence.
fn cut_everywhere<const UNIT: usize>(flash: Nor<UNIT>, sequence: Option<u32>) -> usize {
    if let Some(sequence) = sequence {
        flash.poke(SLOT, &good_slot(sequence, &image(FIRST)));
    }
    let promise = Promise { old: sequence.map(|_| FIRST), ..Promise::default() };
    let new = Board::boot(flash, promise);
    new.settings().set_int("serial", 1234).unwrap();
    let mut second_cuts = 0;
    let first_cuts = each_cut(|cut| {
        let mut board = new.reboot(Some(cut));
        board.live(LIFE);
        if board.flash.powered() {
            assert_eq!(board.running, Some(6));
            return false;
        }
        second_cuts += each_cut(|cut| {
            let recovering = board.reboot(Some(cut));
            let was_cut = !recovering.flash.powered();
            if was_cut {
                recovering.reboot(None).check_alive();
            }
            was_cut
        });
        board.reboot(None).check_alive();
        true
    });
    first_cuts + second_cuts
}

#[test]
fn a_board_comes_back_from_every_cut_with_the_old_script_or_the_new() {
    let mut cuts = 0;
    // The last three wrap at different updates.
    for sequence in [None, Some(1), Some(u32::MAX), Some(u32::MAX - 2), Some(i32::MAX as u32)] {
        cuts += cut_everywhere(Nor::<1>::blank(), sequence);
        cuts += cut_everywhere(Nor::<4>::blank(), sequence);
        cuts += cut_everywhere(Nor::<32>::blank().with_error_correction(), sequence);
    }
    println!("{cuts} cuts");
    assert!(cuts > 110_000, "only {cuts} cuts were tried");
}
