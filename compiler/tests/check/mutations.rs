//! Scripts with a few words changed at random. Each gets a message or an image that loads.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use puce_compiler::diagnostic::render_all;
use puce_compiler::{Compiled, compile};
use puce_vm::{LoadError, Vm};

use crate::messages::MISTAKES;
use crate::{Console, load, options};

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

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
