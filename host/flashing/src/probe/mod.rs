//! A board behind a debug probe, through probe-rs.

mod attach;
mod staged;

use std::ops::Range;
use std::time::Duration;

use embedded_storage::nor_flash::ReadNorFlash;
use indicatif::ProgressBar;
use probe_rs::config::FlashProperties;
use probe_rs::flashing::{self, DownloadOptions, FlashError, FlashProgress, ProgressEvent};
pub use probe_rs::probe::list::Lister as Probes;
use probe_rs::rtt::{self, Rtt};
use probe_rs::{MemoryInterface, Session};
use puce_base::{Error, Result};
use puce_update::protocol::Description;
use puce_update::{Config, Entry, Slots, State};

pub use self::attach::none_connected;
use self::attach::{failure, lost, wrong_chip};
use self::staged::{Pages, Plan, Staged};
use crate::device::{Device, Link, RECONNECT, refusal};
use crate::elf::Elf;
use crate::progress;

/// The bytes read from a chip between two steps of a progress bar.
const STRIDE: usize = 4096;
const TO_HALT: Duration = Duration::from_millis(500);

/// What a chip's flash holds, compared with a firmware.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Installed {
    /// That firmware, byte for byte.
    Same,
    /// Nothing else: it is blank, or writing that firmware was cut short.
    Nothing,
    /// Something that is not ours to overwrite.
    Other,
}

/// An attached chip, whose firmware is not known yet.
pub struct Chip(Session);

impl Chip {
    /// Attaches to the chip that `link` or else the board names, without resetting it.
    pub fn attach(link: &Link, board_chip: Option<&str>, probes: &Probes) -> Result<Self> {
        attach::attach(link, board_chip, probes).map(Self)
    }

    /// Compares the chip's flash with a firmware.
    pub fn compare(&mut self, elf: &Elf) -> Result<Installed> {
        self.check_room(elf)?;
        let total = elf.contents.iter().map(|(_, bytes)| bytes.len() as u64).sum();
        let bar = progress::bar("checking the firmware", total);
        let mut holds = Installed::Same;
        for (address, bytes) in &elf.contents {
            let erased = self.flash_at(*address).map_or(0xFF, |flash| flash.erased_byte_value);
            for (at, wanted) in (*address..).step_by(STRIDE).zip(bytes.chunks(STRIDE)) {
                holds = holds.max(compare(&self.read(at, wanted.len())?, wanted, erased));
                if holds == Installed::Other {
                    return Ok(holds);
                }
                bar.inc(wanted.len() as u64);
            }
        }
        Ok(holds)
    }

    /// Looks below the slots of `like` for the record of some other Puce firmware.
    pub fn find_record(&mut self, like: &Elf) -> Result<Option<Config>> {
        let start = like.contents.iter().map(|(address, _)| *address).min().unwrap_or_default();
        let end = slot_addresses(&like.config, 0).start;
        let bar = progress::bar("reading the firmware", end.saturating_sub(start));
        for at in (start..end).step_by(STRIDE) {
            let bytes = self.read(at, STRIDE + Config::RECORD_SIZE)?;
            if let Some(config) = bytes.windows(Config::RECORD_SIZE).find_map(Config::from_record) {
                return Ok(Some(config));
            }
            bar.inc(STRIDE as u64);
        }
        Ok(None)
    }

    /// Writes a firmware, erasing only the sectors that it takes, and starts it.
    pub fn write_firmware(&mut self, elf: &Elf) -> Result {
        self.check_room(elf)?;
        let total: u64 = elf.contents.iter().map(|(_, bytes)| bytes.len() as u64).sum();
        // It is erased, programmed and verified.
        let bar = progress::bar("writing the firmware", 3 * total);
        self.program(&elf.contents, false, &bar).map_err(|error| {
            failure("writing the firmware failed", &error)
                .with_remedy("check the cable, --board and --chip, and run the same command again")
        })?;
        self.restart(elf.rtt).map_err(lost)
    }

    /// The chip as a board that runs this firmware.
    pub fn running(self, elf: &Elf) -> Probed {
        Probed {
            chip: self,
            config: elf.config,
            record: elf.record,
            control_block: elf.rtt,
            rtt: None,
            entries: [None; 2],
            pages: Pages::default(),
        }
    }

    fn check_room(&self, elf: &Elf) -> Result {
        let target = self.0.target();
        let in_flash = |address| {
            let mut regions = target.memory_map.iter().filter_map(|region| region.as_nvm_region());
            regions.any(|region| region.range.contains(&address))
        };
        let sections = elf.contents.iter().map(|(at, bytes)| *at..at + bytes.len() as u64);
        let slots = [0, 1].map(|slot| slot_addresses(&elf.config, slot));
        let mut ends = sections.chain(slots).flat_map(|range| [range.start, range.end.max(1) - 1]);
        match ends.find(|&address| !in_flash(address)) {
            Some(address) => Err(wrong_chip(format_args!(
                "the firmware needs flash at {address:#x}, where {} has none",
                target.name
            ))),
            None => Ok(()),
        }
    }

    fn read(&mut self, address: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.0.core(0).and_then(|mut core| core.read(address, &mut bytes)).map_err(lost)?;
        Ok(bytes)
    }

    fn program(
        &mut self,
        contents: &[(u64, Vec<u8>)],
        is_slot: bool,
        bar: &ProgressBar,
    ) -> Result<(), FlashError> {
        let mut loader = self.0.target().flash_loader();
        contents.iter().try_for_each(|(address, bytes)| loader.add_data(*address, bytes))?;
        let mut options = DownloadOptions::new();
        // A slot is erased whole before, and read back by the slot code after.
        (options.skip_erase, options.verify) = (is_slot, !is_slot);
        options.progress = advancing(bar);
        loader.commit(&mut self.0, options)
    }

    /// How probe-rs programs at this address. If it has a choice, the way with the largest pages.
    fn flash_at(&self, address: u64) -> Option<&FlashProperties> {
        let algorithms = self.0.target().flash_algorithms.iter();
        algorithms
            .map(|algorithm| &algorithm.flash_properties)
            .filter(|flash| flash.address_range.contains(&address))
            .max_by_key(|flash| flash.page_size)
    }

    fn restart(&mut self, control_block: Option<u64>) -> Result<(), probe_rs::Error> {
        let mut core = self.0.core(0)?;
        core.reset_and_halt(TO_HALT)?;
        if let Some(address) = control_block {
            // RAM outlives a reset, and the old control block must not pass for the new one.
            core.write_word_32(address, 0)?;
        }
        core.run()
    }
}

/// A chip whose firmware is known.
pub struct Probed {
    chip: Chip,
    config: Config,
    /// The address of the firmware's record.
    record: u64,
    control_block: Option<u64>,
    rtt: Option<Rtt>,
    /// What the slots held at the last look, and the pages read for it.
    entries: [Option<Entry>; 2],
    pages: Pages,
}

impl Probed {
    /// The firmware's limits. The page that holds a slot's marks is never programmed from here.
    pub fn description(&self) -> Description {
        let page = self
            .chip
            .flash_at(slot_addresses(&self.config, 0).start)
            .map_or(1, |flash| flash.page_size);
        Description { capacity: self.config.capacity_in_pages(page), ..self.config.into() }
    }

    /// Runs the slot code on the chip's flash, and gives the changes that it would make.
    fn stage<T>(&mut self, work: impl FnOnce(&mut Staged<'_>) -> Result<T>) -> Result<(T, Plan)> {
        let core = self.chip.0.core(0).map_err(lost)?;
        let mut flash = Staged::new(core, self.config.base, std::mem::take(&mut self.pages));
        let done = work(&mut flash);
        let (plan, pages) = flash.finish()?;
        self.pages = pages;
        Ok((done?, plan))
    }

    fn plan(&mut self, script: &[u8], usable: &dyn Fn(&[u8]) -> bool) -> Result<(Entry, Plan)> {
        // Which slot to erase is decided on a fresh reading.
        self.pages = Pages::default();
        let (config, entries) = (self.config, self.entries()?);
        self.stage(|flash| {
            let unusable = [0, 1].map(|slot| {
                entries[slot].filter(|entry| entry.state == State::Good).is_some_and(|entry| {
                    let mut stored = vec![0; entry.length as usize];
                    let read = flash.read(config.script(slot, entry.length).start, &mut stored);
                    read.is_ok() && !usable(&stored)
                })
            });
            let mut slots = Slots::open(flash, &config).map_err(refusal)?;
            (0..2).filter(|&slot| unusable[slot]).for_each(|slot| slots.pass_over(slot));
            slots.install(script).map_err(refusal)
        })
    }

    /// Halts the chip at a moment when its flash can be read. An RP2040's cannot be just after a
    /// reset or during a write, and both slots would seem empty.
    fn halt(&mut self) -> Result {
        for _ in 0..100 {
            self.chip.0.core(0).and_then(|mut core| core.halt(TO_HALT)).map_err(lost)?;
            if self.chip.read(self.record, Config::RECORD_SIZE)? == self.config.record() {
                return Ok(());
            }
            self.chip.0.core(0).and_then(|mut core| core.run()).map_err(lost)?;
            std::thread::sleep(Duration::from_millis(10));
        }
        Err(Error::refused("the firmware is no longer on the chip").with_remedy(RECONNECT))
    }
}

impl Device for Probed {
    fn install(&mut self, script: &[u8], usable: &dyn Fn(&[u8]) -> bool) -> Result<Entry> {
        // A trial that ended between reading the slots and erasing one would spoil the choice.
        self.halt()?;
        let written = self.plan(script, usable).and_then(|(entry, Plan { erase, bytes })| {
            let bar = progress::bar("writing the script", erase.end - erase.start);
            flashing::erase(&mut self.chip.0, &mut advancing(&bar), erase.start, erase.end, false)
                .and_then(|()| self.chip.program(&[(erase.start, bytes)], true, &bar))
                .map_err(|error| {
                    failure("writing the script failed", &error).with_remedy(RECONNECT)
                })?;
            if !self.entries()?.contains(&Some(entry)) {
                return Err(refusal(puce_update::Error::Mismatch));
            }
            Ok(entry)
        });
        // Whatever happened, the board gets to run what it has.
        self.rtt = None;
        let restarted = self.chip.restart(self.control_block).map_err(lost);
        written.and_then(|entry| restarted.map(|()| entry))
    }

    fn entries(&mut self) -> Result<[Option<Entry>; 2]> {
        let config = self.config;
        // Headers and marks change, but a script that was whole stays until its header is erased.
        let scripts = self.entries.iter().enumerate();
        let scripts: Vec<_> = scripts
            .filter_map(|(slot, entry)| Some(config.script(slot, (*entry)?.length)))
            .collect();
        self.pages.retain(|page| {
            scripts.iter().any(|script| script.start <= page.start && page.end <= script.end)
        });
        (self.entries, _) =
            self.stage(|flash| Ok(Slots::open(flash, &config).map_err(refusal)?.entries()))?;
        Ok(self.entries)
    }

    fn output(&mut self) -> Result<Vec<u8>> {
        let Some(address) = self.control_block else { return Ok(Vec::new()) };
        let mut core = self.chip.0.core(0).map_err(lost)?;
        let mut bytes = vec![0; STRIDE];
        let attached = self.rtt.take().map_or_else(|| Rtt::attach_at(&mut core, address), Ok);
        let read = attached.and_then(|mut rtt| {
            let channel = rtt.up_channel(0).ok_or(rtt::Error::ControlBlockNotFound)?;
            let count = channel.read(&mut core, &mut bytes)?;
            self.rtt = Some(rtt);
            Ok(count)
        });
        match read {
            Ok(count) => bytes.truncate(count),
            Err(rtt::Error::Probe(error)) => return Err(lost(error)),
            // The firmware is starting, or starting again. The next call attaches afresh.
            Err(_) => bytes.clear(),
        }
        Ok(bytes)
    }
}

fn slot_addresses(config: &Config, slot: usize) -> Range<u64> {
    let start = u64::from(config.base) + u64::from(config.starts[slot]);
    start..start + u64::from(config.size)
}

fn advancing(bar: &ProgressBar) -> FlashProgress<'_> {
    FlashProgress::new(|event| {
        if let ProgressEvent::Progress { size, .. } = event {
            bar.inc(size);
        }
    })
}

/// Flash is programmed from low addresses up, so a write cut short leaves a true beginning and a
/// blank rest. Zeros are not blank unless erasing makes them: protected flash can read as zeros.
fn compare(found: &[u8], wanted: &[u8], erased: u8) -> Installed {
    let same = found.iter().zip(wanted).take_while(|(found, wanted)| found == wanted).count();
    let rest = &found[same..];
    if rest.is_empty() {
        Installed::Same
    } else if rest.iter().all(|&byte| byte == erased) {
        Installed::Nothing
    } else {
        Installed::Other
    }
}
