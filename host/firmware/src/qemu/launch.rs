//! Starting QEMU. The command, the tests and the benchmark all do it here.

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use puce_base::{Result, tools};
use puce_boards::Machine;

/// How the machine's clock relates to its instructions and to the wall clock.
#[derive(Clone, Copy)]
pub enum Pace {
    /// The clock is the wall's, and instructions run as fast as they can.
    RealTime,
    /// An instruction takes one nanosecond and sleep takes no time, so that runs are quick and
    /// repeat exactly.
    Repeatable,
    /// An instruction takes one nanosecond, but sleep lasts as long as on the wall clock.
    Counted,
    /// An instruction takes 64 nanoseconds of the wall clock, about as on a 16 MHz chip.
    Chip,
}

/// A QEMU that has not started yet. It has no window and no devices but the machine's own.
pub struct Qemu {
    /// For more arguments, and for the standard streams. The input is closed unless it is set here.
    pub command: Command,
    remedy: String,
}

impl Qemu {
    /// The machine, with the ELF file `firmware` in its flash or else blank.
    pub fn new(machine: &Machine, firmware: Option<&Path>, pace: Pace) -> Self {
        let mut command = Command::new(machine.program);
        command.args(machine.arguments).args(["-nodefaults", "-display", "none"]);
        match pace {
            Pace::RealTime => &mut command,
            Pace::Repeatable => command.args(["-icount", "shift=0,sleep=off"]),
            Pace::Counted => command.args(["-icount", "shift=0"]),
            Pace::Chip => command.args(["-icount", "shift=6,align=on"]),
        };
        command.args(firmware.iter().flat_map(|elf| [Path::new("-kernel"), elf]));
        end_with_us(command.stdin(Stdio::null()));
        Self { command, remedy: machine.remedy() }
    }

    /// Lets the firmware use QEMU's standard streams, and end it.
    pub fn with_semihosting(mut self) -> Self {
        self.command.args(["-semihosting-config", "enable=on,target=native"]);
        self
    }

    /// Puts a file's bytes in the machine's memory.
    pub fn with_file(mut self, file: &Path, address: u64) -> Self {
        // In QEMU's options a comma is written twice.
        let file = file.to_string_lossy().replace(',', ",,");
        self.command
            .arg("-device")
            .arg(format!("loader,file={file},addr={address:#x},force-raw=on"));
        self
    }

    /// Starts it.
    pub fn start(mut self) -> Result<Process> {
        let child = self.command.spawn();
        child.map(Process).map_err(|error| tools::cannot_start(&self.command, &error, &self.remedy))
    }

    /// Runs it until the firmware exits with success, and returns its standard output.
    pub fn output(mut self) -> Result<String> {
        tools::run(&mut self.command, &self.remedy)
    }
}

/// A running QEMU. It ends when this is dropped, or when the thread that started it dies.
pub struct Process(Child);

impl Deref for Process {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.0
    }
}

impl DerefMut for Process {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.0
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Ctrl-C reaches QEMU by itself. This covers a signal that is sent to `puce` alone.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn end_with_us(command: &mut Command) {
    use rustix::process::{Signal, set_parent_process_death_signal};
    use std::os::unix::process::CommandExt;
    // SAFETY: between fork and exec this makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
}

#[cfg(not(target_os = "linux"))]
fn end_with_us(_: &mut Command) {}
