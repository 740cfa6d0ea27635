//! `puce new`.

use std::path::{Path, PathBuf};

use puce_base::{Context, Error, Result, files, note};
use puce_boards::Board;
use puce_firmware::stock;
use puce_script::project;
use toml::{Table, Value};

/// Start a project: a script with a test, and its puce.toml
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce new heater --board microbit
  puce new heater --with-firmware")]
pub struct Args {
    /// The folder to create
    name: PathBuf,
    /// The board that the project is for; see `puce boards`
    #[arg(long, value_parser = puce_script::board_parser(), default_value = "mps2-an386")]
    board: &'static Board,
    /// Also make a Rust firmware crate, which gives the script a function of its own
    #[arg(long)]
    with_firmware: bool,
}

const MANIFEST: &str = r#"[package]
name = "firmware"
version = "0.1.0"
edition = "2024"

[[bin]]
name = "firmware"
path = "src/main.rs"
test = false
bench = false

# Without these, a debug build would not fit a small chip.
[profile.dev]
opt-level = "s"
package."*" = { debug-assertions = false, overflow-checks = false }

# Puce's own crates, as the `puce` that made this project had them.
[workspace]
exclude = ["puce"]
"#;

/// The function that a new firmware has and the stock one lacks.
const OWN_FUNCTION: &str = "
    /// Counts the bits that are set. Add your own functions beside this one.
    fn count_ones(&mut self, bits: u32) -> i32 {
        bits.count_ones() as i32
    }
";

const OWN_CALL: &str = "\
// `count_ones` is written in Rust, in firmware/src/main.rs.
print(\"0xF0F0 has {count_ones(0xF0F0)} bits set\")

";

impl Args {
    pub fn run(self) -> Result {
        let Self { name: folder, board, with_firmware } = self;
        if folder.read_dir().map_or(folder.exists(), |mut entries| entries.next().is_some()) {
            return Err(Error::refused(format!("{} exists already", folder.display()))
                .with_remedy("name a new or an empty folder"));
        }
        let mut script = include_str!("../templates/main.puce").to_owned();
        let mut choices = format!("script = \"main.puce\"\nboard = \"{}\"\n", board.name);
        if with_firmware {
            write_firmware(&folder.join("firmware"), board)?;
            script.insert_str(0, OWN_CALL);
            choices += "firmware = \"firmware\"\n";
            if board.machine.is_some() {
                choices += "# The simulator lacks this firmware's own functions.\nqemu = true\n";
            }
        }
        write(&folder.join("main.puce"), script)?;
        write(&folder.join(project::FILE_NAME), choices)?;
        write(&folder.join(".gitignore"), "*.key\n*.pbc\n*.pbc.map\ntarget/\n")?;
        write(&folder.join(".github/workflows/scripts.yml"), workflow(board))?;
        note(format_args!("created {}; in it, try `puce run` and `puce test`", folder.display()));
        Ok(())
    }
}

/// The example workflow, without its run under QEMU if the board is not emulated.
fn workflow(board: &Board) -> String {
    let is_possible = |line: &&str| board.machine.is_some() || !line.contains("test --qemu");
    include_str!("../templates/ci.yml").split_inclusive('\n').filter(is_possible).collect()
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result {
    files::create_folder(path.parent().unwrap_or(path))?;
    files::write(path, content.as_ref())
}

/// Writes a copy of the board's stock firmware as a crate of its own, with Puce's crates in `puce/`.
fn write_firmware(folder: &Path, board: &Board) -> Result {
    let own = format!("firmware/boards/{}/", board.name);
    stock::unpack(&folder.join("puce"), |path| {
        let programs =
            ["firmware/boards/", "firmware/examples/", "firmware/footprint/", "firmware/trials/"];
        !programs.iter().any(|start| path.starts_with(start))
    })?;
    for (path, bytes) in stock::SOURCES {
        let Some(name) = path.strip_prefix(&own) else { continue };
        let text = str::from_utf8(bytes).context(path)?;
        match name {
            "interface.puce" | puce_boards::FILE_NAME => {}
            "Cargo.toml" => write(&folder.join(name), manifest(text)?)?,
            "src/main.rs" => write(&folder.join(name), with_own_function(text)?)?,
            _ => write(&folder.join(name), text)?,
        }
    }
    write(&folder.join(".cargo/config.toml"), format!("[build]\ntarget = \"{}\"\n", board.target))?;
    write(&folder.join("rustfmt.toml"), carried("rustfmt.toml")?)?;
    write(&folder.join("Cargo.lock"), carried("firmware/Cargo.lock")?)
}

fn carried(path: &str) -> Result<&'static str> {
    let file = stock::SOURCES.iter().find(|(name, _)| *name == path);
    str::from_utf8(file.ok_or_else(|| Error::refused(format!("{path} is not carried")))?.1)
        .context(path)
}

/// The board's manifest, with what it inherited from its workspace written out.
fn manifest(board: &str) -> Result<String> {
    let board: Table = board.parse().context("the board's manifest")?;
    let root: Table = carried("firmware/Cargo.toml")?.parse().context("firmware/Cargo.toml")?;
    let mut text = MANIFEST.to_owned();
    for section in ["features", "dependencies", "build-dependencies"] {
        let Some(Value::Table(items)) = board.get(section) else { continue };
        text += &format!("\n[{section}]\n");
        for (name, item) in items {
            let mut item = item.clone();
            if let Value::Table(own) = &mut item {
                if own.remove("workspace").is_some() {
                    inherit(own, &root["workspace"]["dependencies"][name]);
                }
                if let Some(Value::String(path)) = own.get_mut("path") {
                    *path = carried_at(path);
                }
            }
            text += &format!("{name} = {item}\n");
        }
    }
    Ok(text)
}

/// Adds a workspace's entry for a dependency to a member's, as cargo does.
fn inherit(own: &mut Table, shared: &Value) {
    let Value::Table(shared) = shared else {
        return own.extend([("version".into(), shared.clone())]);
    };
    for (key, value) in shared {
        match (own.get_mut(key), value) {
            (Some(Value::Array(features)), Value::Array(more)) => features.extend(more.clone()),
            _ => own.extend([(key.clone(), value.clone())]),
        }
    }
}

/// Where a project has the crate that a board, or the workspace in `firmware/`, finds at `path`.
fn carried_at(path: &str) -> String {
    let path = path.strip_prefix("../../").unwrap_or(path);
    path.strip_prefix("../").map_or(format!("puce/firmware/{path}"), |path| format!("puce/{path}"))
}

/// Adds [`OWN_FUNCTION`] to the block that has the `firmware` attribute.
fn with_own_function(main: &str) -> Result<String> {
    let body = || {
        let attribute = main.find("#[puce_vm::firmware")?;
        let block = attribute + main[attribute..].find("\nimpl ")?;
        Some(block + main[block..].find('{')? + 1)
    };
    let body =
        body().ok_or_else(|| Error::refused("this board's firmware cannot be a template"))?;
    Ok([&main[..body], OWN_FUNCTION, &main[body..]].concat())
}
