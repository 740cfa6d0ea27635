//! Runs each Lua file of `sessions/` in a real Neovim, on the project in `project/`.

use std::process::{Command, Stdio};

use puce_support::command::{Folder, puce_path};

use crate::{ROOT, folder_with};

fn session(name: &str) {
    let folder = folder_with(&[
        ("puce.toml", b"board = \"microbit\"\n"),
        ("main.puce", include_bytes!("project/main.puce")),
        ("other.puce", include_bytes!("project/other.puce")),
        ("drivers/sensor.puce", include_bytes!("project/drivers/sensor.puce")),
    ]);
    let home = Folder::empty();
    let output = Command::new("nvim")
        .args(["--headless", "--clean", "-n", "-c", "lua dofile(vim.env.CLIENT)"])
        .env("CLIENT", format!("{ROOT}/tests/editor/client.lua"))
        .env("SESSION", format!("{ROOT}/tests/editor/sessions/{name}.lua"))
        .env("PUCE", puce_path())
        .envs(["XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"].map(|name| (name, home.root())))
        .current_dir(folder.root())
        .stdin(Stdio::null())
        .output()
        .expect("Neovim is missing: run tools/setup");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(folder.read("finished"), "server exit 0\n");
}

#[test]
fn diagnostics() {
    session("diagnostics");
}

#[test]
fn completion_and_signatures() {
    session("completion");
}

#[test]
fn navigation() {
    session("navigation");
}

#[test]
fn rename_and_formatting() {
    session("edits");
}

#[cfg(unix)]
#[test]
fn links() {
    session("links");
}
