//! A Cortex-M's memory as a debugger sees it. QEMU models no debug registers, so they are here.

use std::io;

use super::gdb::{Gdb, LR, PC, XPSR};

const RAM: u32 = 0x2000_0000;
const CPUID: u32 = 0xE000_ED00;
const AIRCR: u32 = 0xE000_ED0C;
const DFSR: u32 = 0xE000_ED30;
const DHCSR: u32 = 0xE000_EDF0;
const DCRSR: u32 = 0xE000_EDF4;
const DCRDR: u32 = 0xE000_EDF8;
const DEMCR: u32 = 0xE000_EDFC;

/// Why the core halted, as bits of DFSR.
const BY_REQUEST: u32 = 1;
const AT_BREAKPOINT: u32 = 2;
const AT_RESET: u32 = 8;

#[derive(Debug)]
pub struct CortexM {
    gdb: Gdb,
    /// What the debugger is told. QEMU is also paused for each access.
    halted: bool,
    was_reset: bool,
    control: u32,
    data: u32,
    catch: u32,
    causes: u32,
    /// How many more flash routines may run before the cable is pulled.
    pub routines_left: Option<usize>,
    pub resets: usize,
    /// The bytes of flash that have been read.
    pub flash_read: usize,
}

impl CortexM {
    pub fn new(gdb: Gdb) -> Self {
        Self {
            gdb,
            halted: true,
            was_reset: false,
            control: 0,
            data: 0,
            catch: 0,
            causes: 0,
            routines_left: None,
            resets: 0,
            flash_read: 0,
        }
    }

    pub fn read(&mut self, address: u32, length: usize) -> io::Result<Vec<u8>> {
        self.flash_read += if address < RAM { length } else { 0 };
        self.paused(|core| {
            if !is_debug_register(address) {
                return core.gdb.read(address, length);
            }
            let words = (address..).step_by(4).map(|at| core.read_register(at));
            Ok(words.flat_map(u32::to_le_bytes).take(length).collect())
        })
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> io::Result<()> {
        self.paused(|core| match bytes.try_into() {
            Ok(word) if is_debug_register(address) => {
                core.write_register(address, u32::from_le_bytes(word))
            }
            _ if address < RAM => Err(io::Error::other("only its controller can change flash")),
            _ => core.gdb.write(address, bytes),
        })
    }

    /// Changes flash behind its controller's back, as an earlier owner of the board might have.
    pub fn plant(&mut self, address: u32, bytes: &[u8]) -> io::Result<()> {
        let mut pieces = (address..).step_by(1024).zip(bytes.chunks(1024));
        self.paused(|core| pieces.try_for_each(|(at, piece)| core.gdb.write(at, piece)))
    }

    /// Unplugs the board and plugs it in again.
    pub fn power_cycle(&mut self) -> io::Result<()> {
        (self.routines_left, self.halted, self.catch) = (None, false, 0);
        self.paused(|core| core.gdb.reset())
    }

    fn paused<T>(&mut self, access: impl FnOnce(&mut Self) -> io::Result<T>) -> io::Result<T> {
        if self.routines_left == Some(0) {
            return Err(io::ErrorKind::NotConnected.into());
        }
        self.gdb.pause()?;
        let result = access(self);
        if !self.halted && self.can_run()? {
            self.gdb.resume()?;
        }
        result
    }

    /// With no vector table a real core locks up, which QEMU takes for a reason to abort.
    fn can_run(&mut self) -> io::Result<bool> {
        Ok(!matches!(self.gdb.register(PC)?, 0 | 0xFFFF_FFFE))
    }

    fn read_register(&mut self, address: u32) -> u32 {
        match address {
            DHCSR => {
                let was_reset = std::mem::take(&mut self.was_reset);
                self.control | 1 << 16 | u32::from(self.halted) << 17 | u32::from(was_reset) << 25
            }
            DCRDR => self.data,
            DEMCR => self.catch,
            DFSR => self.causes,
            // Among others, the units for breakpoints and watchpoints: there are none.
            _ => 0,
        }
    }

    fn write_register(&mut self, address: u32, value: u32) -> io::Result<()> {
        match address {
            DHCSR if value >> 16 == 0xA05F => self.set_control(value & 0xF)?,
            DCRSR => self.transfer(value & 0x7F, value >> 16 & 1 == 1)?,
            DCRDR => self.data = value,
            DEMCR => self.catch = value,
            DFSR => self.causes &= !value,
            AIRCR if value >> 16 == 0x05FA && value & 4 != 0 => {
                self.gdb.reset()?;
                self.resets += 1;
                (self.was_reset, self.halted) = (true, false);
                if self.catch & 1 == 1 {
                    self.halt(AT_RESET);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn set_control(&mut self, control: u32) -> io::Result<()> {
        const HALT: u32 = 0b011;
        const STEP: u32 = 0b101;
        self.control = control;
        if control & HALT == HALT {
            self.halt(if self.halted { 0 } else { BY_REQUEST });
        } else if self.halted && control & STEP == STEP {
            if self.can_run()? {
                self.gdb.step()?;
            }
            self.halt(BY_REQUEST);
        } else if std::mem::take(&mut self.halted) && self.gdb.register(PC)? >= RAM {
            // A flash routine returns to a BKPT, which QEMU would turn into a HardFault. Waiting
            // for it here also keeps a loaded machine from running into probe-rs's time limits.
            let end = self.gdb.register(LR)? & !1;
            self.gdb.run_to(end)?;
            self.halt(AT_BREAKPOINT);
            self.routines_left = self.routines_left.map(|left| left - 1);
        }
        Ok(())
    }

    fn halt(&mut self, cause: u32) {
        self.halted = true;
        self.causes |= cause;
    }

    /// Moves a core register to or from DCRDR.
    fn transfer(&mut self, selector: u32, write: bool) -> io::Result<()> {
        let number = match selector {
            0..=15 => selector,
            16 => XPSR,
            17 => 13,
            _ => {
                self.data = 0;
                return Ok(());
            }
        };
        if write {
            return self.gdb.set_register(number, self.data & !u32::from(number == PC));
        }
        self.data = self.gdb.register(number)?;
        Ok(())
    }
}

fn is_debug_register(address: u32) -> bool {
    address >> 20 == 0xE00 && address != CPUID
}
