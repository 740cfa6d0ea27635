//! Deep, long and damaged input.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use puce_compiler::diagnostic::render_all;
use puce_compiler::syntax::token::KEYWORDS;
use puce_compiler::syntax::{
    MAX_DEPTH, MAX_NESTING, MAX_SOURCE_BYTES, MAX_TOKENS, parse, view, with_deep_stack,
};

use crate::grammar::EVERYTHING;
use crate::messages::MISTAKES;
use crate::{one_file, seeded};

fn titles(name: &str, text: &str) -> Vec<String> {
    let (sources, file) = one_file(name, text);
    parse(&sources, file).diagnostics.into_iter().map(|diagnostic| diagnostic.title).collect()
}

#[test]
fn nesting_is_limited() {
    let forms = [
        ("(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("f(", ")"),
        ("!", ""),
        ("if a { ", "}"),
        ("if ", " {}"),
        ("\"{", "}\""),
    ];
    for (open, close) in forms {
        let nest =
            |levels| titles("a.puce", &format!("{}1{}", open.repeat(levels), close.repeat(levels)));
        assert_eq!(nest(MAX_NESTING as usize), [""; 0], "{open}");
        for levels in [MAX_NESTING as usize + 1, 10_000] {
            assert_eq!(nest(levels), ["this is past the nesting limit of 256 levels"], "{open}");
        }
    }
    let algo = format!("Program p Début x := {}", "(".repeat(100_000));
    assert_eq!(titles("a.algo", &algo), ["this is past the nesting limit of 256 levels"]);
    let ty = format!("var x: {}", "list<".repeat(10_000));
    assert_eq!(titles("a.puce", &ty), ["this is past the nesting limit of 256 levels"]);
}

#[test]
fn chains_are_limited() {
    let refusal = ["this expression is past the limit of 2000 chained operations"];
    for link in [" + 1", ".a", " as int", " && a"] {
        let chain = |links| titles("a.puce", &format!("x = a{}", link.repeat(links)));
        assert_eq!(chain(MAX_DEPTH as usize), [""; 0], "{link}");
        assert_eq!(chain(MAX_DEPTH as usize + 1), refusal, "{link}");
    }
    assert_eq!(titles("a.puce", &"1 + ".repeat(100_000)), refusal);
    let chains_of_chains =
        format!("{}1{}", "(".repeat(3), format!("{})", "+1".repeat(900)).repeat(3));
    assert_eq!(titles("a.puce", &chains_of_chains), refusal);
}

#[test]
fn long_flat_constructs_are_not_limited() {
    for text in [
        format!("if a {{}}{}", " else if a + 1 > 2 {}".repeat(5_000)),
        format!("x = [{}]", "-1 + 2, ".repeat(5_000)),
        format!("loop {{ {} }}", "x += f(1)\n".repeat(5_000)),
        format!("match x {{ {} }}", "1 | 2 => 3,".repeat(5_000)),
    ] {
        assert_eq!(titles("a.puce", &text), [""; 0]);
    }
}

#[test]
fn files_are_limited() {
    let text = " ".repeat(MAX_SOURCE_BYTES + 1);
    let lexed =
        puce_compiler::syntax::lex(&text, Default::default(), puce_compiler::syntax::Dialect::Puce);
    assert_eq!(lexed.diagnostics[0].title, "this file is past the limit of 16 MiB");
    let too_many = ["this file is past the limit of 2000000 tokens"];
    assert_eq!(titles("a.puce", &";".repeat(MAX_TOKENS + 1)), too_many);
    assert_eq!(titles("a.puce", &("/**/".repeat(MAX_TOKENS - 3) + "\"{a}\"")), too_many);
}

/// Recovery must move on whatever it meets, wherever it meets it.
#[test]
fn any_two_tokens_in_any_place_end() {
    let others = "( ) [ ] { } , ; : . .. = => -> ! ? - & * | < >= ++ x 1 \"{x}\" $ self int def elif Si Fin \n";
    let tokens: Vec<_> = KEYWORDS.iter().map(|(word, _)| *word).chain(others.split(' ')).collect();
    let places = [
        "@",
        "f(@)",
        "x = [1 @]",
        "fn f(a: int @) {}",
        "fn f @",
        "var x: fn(@)",
        "struct P { @ }",
        "P { @ }",
        "impl P { @ }",
        "match x {\n@\n}",
        "if x\n    @",
        "for @",
        "\"{@}\"",
        "Program p Var @",
        "Program p Début Si @",
    ];
    with_deep_stack(|| {
        for (place, first) in
            places.iter().flat_map(|place| tokens.iter().map(move |it| (place, it)))
        {
            let name = if place.starts_with("Program") { "a.algo" } else { "a.puce" };
            for second in &tokens {
                let text = place.replace('@', &format!("{first} {second}"));
                assert!(titles(name, &text).len() <= 5, "{text}");
            }
        }
    });
}

proptest! {
    #![proptest_config(seeded(1500))]

    /// Pieces of right and wrong programs, cut anywhere and joined.
    #[test]
    fn damaged_text_gives_a_tree_and_messages(
        name in select(&["a.puce", "a.puce", "a.algo"][..]),
        cuts in prop::collection::vec((0..=MISTAKES.len(), any::<Index>(), 1..40usize), 1..8),
    ) {
        let piece = |&(which, start, length): &(usize, Index, usize)| {
            let text = MISTAKES.get(which).map_or(EVERYTHING, |file| file.1);
            text.chars().skip(start.index(text.len())).take(length).collect::<String>().replace("---\n", "")
        };
        let (sources, file) = one_file(name, &cuts.iter().map(piece).collect::<String>());
        let (drawing, diagnostics) = view::tree(&sources, file, false);
        prop_assert!(drawing.starts_with("file"));
        prop_assert!(!diagnostics.is_empty() || !drawing.contains("─ error  @"), "an unreported error:\n{drawing}");
        prop_assert_eq!(render_all(&diagnostics, &sources, false).is_empty(), diagnostics.is_empty());
        view::tokens(&sources, file, false);
    }
}
