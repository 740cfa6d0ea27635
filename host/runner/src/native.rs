//! Runs a script as x86-64 machine code, which the system's `cc` assembles.
#![allow(unsafe_code)]

use std::io::Write;
use std::process::Command;

use libloading::Library;
use puce_base::run::{Outcome, Request};
use puce_base::{Context, Error, Result, tools};
use puce_compiler::native::{ENTRY, Exit, translate};
use puce_script::Script;
use puce_simulator::Simulator;
use puce_vm::engine::{Bounds, Machine, Registers};
use puce_vm::{Host, Image, Status, Vm};

use crate::simulation;

const INSTALL_CC: &str = "install a C toolchain, such as gcc or clang, or leave out --native";

type Entry = unsafe extern "C" fn(*mut Registers, *const Bounds) -> Exit;

/// An image's code, assembled and loaded.
pub struct Native<'a> {
    image: &'a [u8],
    entry: Entry,
    /// Holds the code that `entry` points to.
    _library: Library,
}

impl<'a> Native<'a> {
    /// Translates an image, assembles it and loads the result.
    pub fn build(image: &'a [u8]) -> Result<Self> {
        if !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
            let (processor, system) = (std::env::consts::ARCH, std::env::consts::OS);
            let message = format!("--native needs x86-64 Linux, and this is {processor} {system}");
            return Err(Error::refused(message).with_remedy("leave it out, to use the interpreter"));
        }
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let (source, object) = (folder.path().join("script.s"), folder.path().join("script.so"));
        let assembly = translate(&Image::parse(image).map_err(Error::refused)?, None);
        std::fs::write(&source, assembly).context("cannot write the assembly")?;
        let mut cc = Command::new("cc");
        tools::run(cc.args(["-shared", "-nostdlib", "-o"]).arg(&object).arg(&source), INSTALL_CC)?;
        // SAFETY: the object has no initialisers, and defines this function with this type.
        let (entry, library) = unsafe {
            let library = Library::new(&object).context("cannot load the machine code")?;
            (
                *library.get::<Entry>(ENTRY.as_bytes()).context("cannot find the machine code")?,
                library,
            )
        };
        Ok(Self { image, entry, _library: library })
    }

    /// Like [`Vm::run`], with this code for the interpreter's inner loop.
    ///
    /// # Panics
    /// Unless `vm` was loaded from the very bytes that this was built from.
    pub fn run<H: Host>(&self, vm: &mut Vm<'_, H>, host: &mut H, fuel: u32) -> Status {
        let is_same = vm.is_loaded_from(self.image);
        assert!(is_same, "machine code runs only on a VM that has verified its image");
        let mut engine = |machine: &mut Machine| loop {
            let (registers, bounds) = machine.raw_parts();
            // SAFETY: the code is that of the image which the machine has verified.
            let exit = unsafe { (self.entry)(registers, bounds) };
            // SAFETY: the code leaves for a firmware call when only that is left of its instruction.
            let call = |import| unsafe { machine.call_import(import) }.err();
            if let Some(stop) = exit.stop().map_or_else(call, Some) {
                break stop;
            }
        };
        // SAFETY: each template does what the interpreter does for its step.
        unsafe { vm.run_with(host, fuel, &mut engine) }
    }
}

/// A script with its machine code.
pub struct Assembled<'a> {
    script: &'a Script,
    native: Native<'a>,
}

impl<'a> Assembled<'a> {
    /// Assembles a script, unless the simulator refuses its image.
    pub fn new(script: &'a Script) -> Result<Self> {
        simulation::load(script, &mut Vec::new())?;
        Ok(Self { script, native: Native::build(&script.image)? })
    }

    /// Like [`simulation::run`].
    pub fn run(
        &self,
        request: &Request,
        options: &simulation::Options,
        out: &mut dyn Write,
    ) -> Result<Outcome> {
        simulation::run(self.script, request, options, Some(&mut self.engine()), out)
    }

    /// Runs the slices of a machine that has loaded this script.
    pub(crate) fn engine(
        &self,
    ) -> impl FnMut(&mut Vm<'_, Simulator>, &mut Simulator, u32) -> Status {
        |vm, simulator, fuel| self.native.run(vm, simulator, fuel)
    }
}
