//! Script slots, keys and settings sectors still open, and can still be changed.

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use puce_hal::settings::Settings;
use puce_update::{Config, RamFlash, Reason, State, Updater};

const SLOTS: Config = Config::new([0, 512], 512);

/// Flash that writes whole words and has sectors of 256 bytes.
struct WordFlash<'a>(RamFlash<'a>);

impl ErrorType for WordFlash<'_> {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for WordFlash<'_> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.0.read(offset, bytes)
    }

    fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

impl NorFlash for WordFlash<'_> {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 256;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.0.erase(from, to)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.0.write(offset, bytes)
    }
}

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(crate::path("stores").join(name)).unwrap()
}

fn trusting_the_key() -> Config {
    SLOTS.signed_by(stored("test.pub").try_into().unwrap())
}

/// Boots from these slots. Gives their states at that point, and what the chosen script prints.
fn boot(memory: &mut [u8], config: &Config) -> ([State; 2], String) {
    let mut updater = Updater::open(WordFlash(RamFlash(memory)), config).unwrap();
    let image = updater.next_script().expect("a script is chosen");
    let states = updater.entries().map(|entry| entry.expect("both slots are whole").state);
    let file = tempfile::Builder::new().suffix(".pbc").tempfile().unwrap();
    std::fs::write(&file, &memory[image.start as usize..image.end as usize]).unwrap();
    (states, String::from_utf8(crate::run(file.path(), &[]).stdout).unwrap())
}

#[test]
fn slots_in_each_state_boot_the_right_script() {
    let cases = [
        ("new", State::Tried, "second\n"),
        ("tried", State::Failed(Reason::Reset), "first\n"),
        ("good", State::Good, "second\n"),
        ("failed", State::Failed(Reason::Fault { kind: 3, offset: 9 }), "first\n"),
    ];
    for (name, second, printed) in cases {
        let booted = boot(&mut stored(&format!("slots-{name}.bin")), &SLOTS);
        assert_eq!(booted, ([State::Good, second], printed.into()), "{name}");
    }
}

#[test]
fn a_signed_slot_boots_only_under_its_key() {
    let mut memory = stored("slots-signed.bin");
    assert_eq!(boot(&mut memory, &trusting_the_key()), ([State::Good; 2], "second\n".into()));
    let mut stranger = Updater::open(RamFlash(&mut memory), &SLOTS.signed_by([7; 32])).unwrap();
    assert_eq!(stranger.next_script(), None);
}

#[test]
fn the_private_key_still_signs_updates_for_that_board() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("third.puce"), "print(\"third\")").unwrap();
    let mut build = crate::puce();
    build.current_dir(&folder).args(["build", "third.puce", "--key"]);
    assert!(build.arg(crate::path("stores/test.key")).output().unwrap().status.success());
    let script = std::fs::read(folder.path().join("third.pbc")).unwrap();

    let (mut memory, config) = (stored("slots-signed.bin"), trusting_the_key());
    Updater::open(WordFlash(RamFlash(&mut memory)), &config).unwrap().install(&script).unwrap();
    assert_eq!(boot(&mut memory, &config), ([State::Tried, State::Good], "third\n".into()));
}

/// The store holds the common values, and the squares of the first `squares` numbers.
fn check_settings(flash: impl NorFlash, squares: i32) {
    let end = flash.capacity() as u32;
    let mut settings = Settings::new(flash, 0..end).unwrap();
    for boots in 100..140 {
        assert_eq!(settings.get_int("boots", 0), Ok(boots));
        assert_eq!(settings.get_float("gain", 0.0), Ok(-1.5));
        assert_eq!(settings.get_bool("armé", false), Ok(true));
        assert_eq!(settings.get_int("a key of exactly thirty-two byte", 0), Ok(i32::MIN));
        for number in 0..squares {
            assert_eq!(settings.get_int(&format!("key {number}"), -1), Ok(number * number));
        }
        settings.set_int("boots", boots + 1).unwrap();
    }
}

#[test]
fn settings_keep_their_values_and_take_new_ones() {
    check_settings(RamFlash(&mut stored("settings-bytes.bin")), 0);
    check_settings(WordFlash(RamFlash(&mut stored("settings-words.bin"))), 0);
    check_settings(WordFlash(RamFlash(&mut stored("settings-full.bin"))), 16);
}
