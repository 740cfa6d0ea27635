//! Native code and the peers, each built into a C harness for a board or for the desktop.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use puce_base::{Context, Error, Result, files, tools};
use puce_boards::Board;
use puce_compiler::Level;
use puce_firmware::qemu::{Pace, Qemu};

use crate::workloads::Workload;
use crate::{INSTALL, ROOT, cargo, path};

/// Something that runs workloads.
#[derive(Clone, Copy, Debug)]
pub enum Engine {
    Native,
    Lua,
    Wasm3,
    Wasmi,
    /// For the desktop. On a board Puce runs in a firmware of its own.
    Puce,
}

/// Where an engine runs.
pub struct Platform {
    /// None for the desktop.
    pub board: Option<&'static Board>,
    compiler: &'static str,
    flags: &'static str,
    /// The addresses of flash, of the program, of RAM and of the top of the stack.
    memory: [u64; 4],
}

pub const DESKTOP: Platform = Platform { board: None, compiler: "cc", flags: "", memory: [0; 4] };

impl Platform {
    /// An emulated board.
    pub fn board(name: &str) -> Result<Self> {
        let (compiler, flags, memory) = match name {
            "mps2-an386" => (
                "arm-none-eabi-gcc",
                "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 --specs=nosys.specs",
                [0, 0x30_0000, 0x2000_0000, 0x2040_0000],
            ),
            "microbit" => (
                "arm-none-eabi-gcc",
                "-mcpu=cortex-m0 --specs=nosys.specs",
                [0, 0x3_0000, 0x2000_0000, 0x2000_4000],
            ),
            _ => (
                "riscv64-unknown-elf-gcc",
                "-march=rv32imac -mabi=ilp32 --specs=picolibc.specs --picolibc-buildtype=release",
                [0x8000_0000, 0x8030_0000, 0x8040_0000, 0x8080_0000],
            ),
        };
        Ok(Self { board: Some(Board::named(name)?), compiler, flags, memory })
    }

    /// Builds the harness around these sources and libraries.
    fn link(&self, inputs: &[PathBuf], flags: &[String]) -> Result<PathBuf> {
        let harness = |name| path("engines/harness").join(name);
        let mut cc = Command::new(self.compiler);
        // Puce never fuses a multiplication with an addition, so the twins may not either.
        cc.args(["-O2", "-ffp-contract=off", "-ffunction-sections", "-Wl,--gc-sections"]);
        cc.args(self.flags.split_whitespace()).args(flags);
        let main = if self.board.is_some() {
            cc.arg("-nostartfiles").arg("-T").arg(harness("board.ld"));
            for (name, at) in ["flash", "payload", "ram", "stack_top"].iter().zip(self.memory) {
                cc.arg(format!("-Wl,--defsym={name}={at:#x}"));
            }
            "board.c"
        } else {
            "desktop.c"
        };
        cc.args([harness(main), harness("pins.c")]).args(inputs).arg("-lm");
        compile(cc)
    }

    /// Runs a harness, and returns the result of `run(n)` and its nanoseconds.
    fn run(&self, harness: &Path, program: &[u8], n: i32) -> Result<(i32, f64)> {
        let file = tempfile::NamedTempFile::new()?;
        let output = if let Some(board) = self.board {
            let size = program.len() as u32;
            std::fs::write(&file, [&n.to_le_bytes(), &size.to_le_bytes(), program].concat())?;
            let qemu = Qemu::new(board.emulated()?, Some(harness), Pace::Repeatable);
            qemu.with_semihosting().with_file(file.path(), self.memory[1]).output()?
        } else {
            std::fs::write(&file, program)?;
            tools::run(Command::new(harness).arg(file.path()).arg(n.to_string()), INSTALL)?
        };
        let figures = output.trim().split_once(' ');
        let figures = figures.and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
        figures.ok_or_else(|| Error::refused(format!("the harness printed {output:?}")))
    }
}

/// An engine that is ready to run on a platform.
pub struct Built<'a> {
    engine: Engine,
    platform: &'a Platform,
    /// None for native code, where each workload is linked into a harness of its own.
    harness: Option<PathBuf>,
}

impl Engine {
    /// Builds it, unless an earlier run has.
    pub fn build(self, platform: &Platform) -> Result<Built<'_>> {
        let harness = match self {
            Self::Native => None,
            Self::Lua => {
                let folder = crate_folder("lua-src")?.join("lua-5.5.1");
                Some(link_c(platform, "lua.c", &folder, "-DLUA_32BITS")?)
            }
            Self::Wasm3 => {
                let folder = crate_folder("wasm3x-sys")?.join("wasm3/source");
                Some(link_c(platform, "wasm3.c", &folder, WASM3_FLAGS)?)
            }
            Self::Wasmi => Some(link_rust(platform, "wasmi", "tuned-engine")?),
            Self::Puce => Some(link_rust(platform, "puce", "engine")?),
        };
        Ok(Built { engine: self, platform, harness })
    }
}

/// What wasm3's own builds use, to keep its handlers' tail calls short.
const WASM3_FLAGS: &str = "-O3 -fomit-frame-pointer -fno-stack-protector -fno-schedule-insns";

impl Built<'_> {
    /// The nanoseconds that the workload takes, which on a board are instructions. None if it
    /// cannot be written for this engine.
    pub fn time(&self, workload: &Workload) -> Result<Option<f64>> {
        let program = match self.engine {
            Engine::Native => Vec::new(),
            Engine::Lua if !workload.source("lua").exists() => return Ok(None),
            Engine::Lua => files::read(&workload.source("lua"))?,
            Engine::Wasm3 | Engine::Wasmi => webassembly(workload)?,
            Engine::Puce => crate::firmware::compile(&workload.source("puce"), Level::Speed)?.image,
        };
        let harness = match &self.harness {
            Some(harness) => harness.clone(),
            None => self.platform.link(&[path("engines/native.c"), workload.source("c")], &[])?,
        };
        let engine = format!("{:?}", self.engine);
        let run = self.platform.run(&harness, &program, workload.n);
        let (result, time) = run.context(format_args!("{} on {engine}", workload.name))?;
        workload.check(&engine, result)?;
        Ok(Some(time))
    }
}

/// The workload's C twin as a WebAssembly module.
fn webassembly(workload: &Workload) -> Result<Vec<u8>> {
    let mut clang = Command::new("clang");
    clang.args(["--target=wasm32", "-O2", "-ffp-contract=off", "-mbulk-memory", "-nostdlib"]);
    clang.arg("-Wl,--no-entry,--export=run,--allow-undefined,--strip-all,-z,stack-size=4096");
    clang.arg(workload.source("c"));
    files::read(&compile(clang)?)
}

fn link_c(platform: &Platform, glue: &str, folder: &Path, flags: &str) -> Result<PathBuf> {
    let entries = std::fs::read_dir(folder).context(folder.display())?;
    let mut sources: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    sources.retain(|file| file.extension().is_some_and(|extension| extension == "c"));
    sources.sort();
    sources.push(path("engines").join(glue));
    let mut flags: Vec<_> = flags.split(' ').map(String::from).collect();
    flags.push(format!("-I{}", folder.display()));
    platform.link(&sources, &flags)
}

fn link_rust(platform: &Platform, name: &str, profile: &str) -> Result<PathBuf> {
    let target = platform.board.map(|board| board.target);
    let folder = cargo(ROOT, &format!("{name}-engine"), target, profile, &[])?;
    platform.link(&[folder.join(format!("lib{name}_engine.a"))], &[])
}

/// Where cargo has unpacked a crate that `engines/wasmi` names.
fn crate_folder(name: &str) -> Result<PathBuf> {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(path(ROOT)).args(["metadata", "--format-version=1"]);
    let metadata: serde_json::Value =
        serde_json::from_str(&tools::run(&mut cargo, INSTALL)?).context("cargo metadata")?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages.find(|p| p["name"] == name).and_then(|p| p["manifest_path"].as_str());
    let folder = manifest.and_then(|manifest| Path::new(manifest).parent());
    folder.map(Path::to_owned).ok_or_else(|| Error::refused(format!("no crate is called {name}")))
}

/// Runs a C compiler, unless the same command has run on the same files. Returns its output file.
fn compile(mut command: Command) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    for argument in command.get_args() {
        (argument, std::fs::read(argument).ok()).hash(&mut hasher);
    }
    let folder = path(ROOT).join("target/harnesses");
    let output = folder.join(format!("{:016x}", hasher.finish()));
    if !output.exists() {
        files::create_folder(&folder)?;
        let partial = output.with_extension("partial");
        tools::run(command.arg("-o").arg(&partial), INSTALL)?;
        std::fs::rename(partial, &output)?;
    }
    Ok(output)
}
