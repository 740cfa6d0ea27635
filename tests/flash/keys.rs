//! `puce keygen`, and signed images, through the command itself.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use puce_flashing::keys::Key;
use puce_support::command::{self, Folder, puce_in};
use puce_update::signature;

/// The key whose seed is 32 ones. Tests share it so that they share its firmware.
pub const TEST_KEY: &str = "-----BEGIN PRIVATE KEY-----
MC4CAQAwBQYDK2VwBCIEIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB
-----END PRIVATE KEY-----
";

pub fn test_key(folder: &Path) -> Key {
    fs::write(folder.join("right.key"), TEST_KEY).unwrap();
    Key::read(&folder.join("right.key")).unwrap()
}

/// The exit status, and all that was written.
pub fn puce(folder: &Path, command: &str) -> (i32, String) {
    let ran = puce_in(folder, &command.split(' ').collect::<Vec<_>>());
    (ran.status.unwrap(), ran.out + &ran.err)
}

#[test]
fn a_private_key_is_the_owners_alone_and_is_never_shown_or_overwritten() {
    let folder = Folder::empty();
    let (folder, private) = (folder.root(), folder.path("puce.key"));
    let (status, said) = puce(folder, "keygen");
    let pem = fs::read_to_string(&private).unwrap();
    assert!(status == 0 && !said.contains(&pem.lines().nth(1).unwrap()[24..32]), "{said}");
    assert_eq!(fs::metadata(&private).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read(folder.join("puce.pub")).unwrap(), Key::read(&private).unwrap().public());

    for command in ["keygen", "keygen puce.pem"] {
        let (status, said) = puce(folder, command);
        assert!(status == 1 && said.contains("exists already"), "{said}");
    }
    assert_eq!(fs::read_to_string(&private).unwrap(), pem);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
}

#[test]
fn a_signature_is_the_one_that_openssl_makes() {
    let folder = Folder::empty();
    let signed = test_key(folder.root()).sign(b"image");
    let expected = "7fd1c8267e34add721006537489d6df906fce96ff5528b7460158fd5aa3e0741\
        bbb77c7784e3312f478e74b376ea9cafd7e53deb7a2aeb6d5a202034621c5108";
    assert_eq!(signed, hex::decode(expected).unwrap()[..]);
}

#[test]
fn a_key_is_read_however_an_editor_saved_it() {
    let folder = Folder::empty();
    let (public, path) = (test_key(folder.root()).public(), folder.path("clé 2.key"));
    for text in [format!("\u{feff}{}", TEST_KEY.replace('\n', "\r\n")), TEST_KEY.trim_end().into()]
    {
        fs::write(&path, text).unwrap();
        assert_eq!(Key::read(&path).unwrap().public(), public);
    }
    for bytes in [&public[..], &[], &TEST_KEY.as_bytes()[..50]] {
        fs::write(&path, bytes).unwrap();
        assert!(Key::read(&path).err().unwrap().to_string().contains("not an Ed25519 private key"));
    }
}

#[test]
fn a_built_image_can_be_signed_and_still_runs_on_the_desktop() {
    let folder = Folder::empty();
    let folder = folder.root();
    let public = test_key(folder).public();
    fs::write(folder.join("a.puce"), "print(7)").unwrap();
    assert_eq!(puce(folder, "build a.puce --key right.key").0, 0);
    let signed = fs::read(folder.join("a.pbc")).unwrap();
    assert_eq!(signature::verify(&public, signature::proof(&signed).as_ref()), Ok(()));
    assert_eq!(puce(folder, "run a.pbc"), (0, "7\n".into()));
}

#[test]
fn a_private_key_in_the_wrong_place_is_not_shown() {
    let folder = Folder::empty();
    test_key(folder.root());
    fs::write(folder.path("a.puce"), "print(7)").unwrap();
    let mistakes = ["check right.key", "build --key a.puce right.key", "interface right.key"];
    for command in mistakes.into_iter().chain(["build a.puce", "build --help", "flash --help"]) {
        let mut puce = command::puce();
        puce.args(command.split(' ')).env("PUCE_KEY", TEST_KEY).current_dir(folder.root());
        let output = puce.output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.contains("--key") && !said.contains("BAQEB"), "{command}: {said}");
    }
}

#[test]
fn a_firmware_with_a_key_runs_no_unsigned_job() {
    let folder = Folder::empty();
    let folder = folder.root();
    fs::copy(puce_support::rig::firmware(Some(test_key(folder).public())), folder.join("fw.elf"))
        .unwrap();
    fs::write(folder.join("a.puce"), "print(7)").unwrap();
    let (status, said) = puce(folder, "run a.puce --qemu microbit --firmware fw.elf");
    assert!(status == 1 && said.contains("only the signed scripts"), "{said}");
}
