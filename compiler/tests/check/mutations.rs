//! Scripts with a few words changed or deleted.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use puce_compiler::diagnostic::render_all;
use puce_compiler::syntax::{Dialect, lex};
use puce_compiler::{Compiled, Options, check, compile, no_imports};
use puce_vm::{LoadError, Vm};

use crate::messages::MISTAKES;
use crate::{Console, load, options};

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Each gets a message, or an image that loads.
    #[test]
    fn no_mutation_panics(program: Index, changes in prop::collection::vec(any::<(Index, Index)>(), 1..3)) {
        let programs = MISTAKES.iter().filter(|(name, _)| *name != "constants").flat_map(|(_, text)| text.split("---\n"));
        let program = *program.get(&programs.collect::<Vec<_>>());
        let mut words: Vec<&[u8]> = program.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric()).collect();
        for (to, from) in changes {
            let word = *from.get(&words);
            *to.get_mut(&mut words) = word;
        }
        let text = String::from_utf8_lossy(&words.concat()).into_owned();
        let Compiled { sources, diagnostics, output } = compile("main.puce", &text, &options(), &mut load);
        let messages = render_all(&diagnostics, &sources, false);
        prop_assert_eq!(output.is_none(), messages.starts_with("error"), "{}", text);
        if let Some(output) = output {
            let error = Vm::<Console>::load(&output.image, &mut vec![0; output.ram as usize / 4], &[]).err();
            prop_assert!(matches!(error, None | Some(LoadError::MissingFunction(_))), "{}", text);
        }
    }
}

/// `PUCE_EXHAUSTIVE=1` deletes every token in turn, and `--nocapture` shows the noise.
#[test]
fn a_deleted_token_seldom_gets_a_second_message() {
    let read = |path: &str| {
        std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let interface = read("firmware/boards/pico/interface.puce");
    let options = Options { interface, may_be_module: true, ..Options::default() };
    let stride = if std::env::var_os("PUCE_EXHAUSTIVE").is_some() { 1 } else { 13 };
    let (mut tried, mut noisy) = (0, 0);
    for name in ["bme280", "leds", "modbus", "nmea", "thermostat"] {
        let text = read(&format!("examples/{name}.puce"));
        let errors = |text: &str| {
            let mut checked = check(name, text, &options, &mut no_imports);
            checked.diagnostics.retain(|diagnostic| diagnostic.is_error());
            checked
        };
        assert_eq!(errors(&text).diagnostics, []);
        for token in lex(&text, Default::default(), Dialect::Puce).tokens.iter().step_by(stride) {
            let mut damaged = text.clone();
            damaged.replace_range(token.span.range(), "");
            let checked = errors(&damaged);
            tried += 1;
            if checked.diagnostics.len() > 1 {
                noisy += 1;
                let place = checked.sources.location(token.span.at_start());
                println!("without `{}` at {place}:", &text[token.span.range()]);
                println!("{}", render_all(&checked.diagnostics, &checked.sources, false));
            }
        }
    }
    println!("{noisy} of {tried} deletions get more than one message");
    assert!(noisy * 50 <= tried, "more than 2%");
}
