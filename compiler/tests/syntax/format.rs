//! The formatter's style, and what it must preserve.

use proptest::prelude::*;
use puce_compiler::format::format;
use puce_compiler::source::FileId;
use puce_compiler::syntax::{Dialect, lex, parse_text};

use crate::grammar::{EVERYTHING, TANK};
use crate::seeded;

#[track_caller]
fn assert_formats(before: &str, after: &str) {
    assert_eq!(format("a.puce", before).unwrap(), after);
    assert_eq!(format("a.puce", after).unwrap(), after);
}

#[test]
fn the_style_is_left_alone() {
    assert_formats(EVERYTHING, EVERYTHING);
    assert_formats(" \n\n", "");
}

#[test]
fn spacing_and_separators_have_one_style() {
    assert_formats("a=1;b  =-a*( 2+c [ 1 .. ] );;", "a = 1\nb = -a * (2 + c[1..])\n");
    assert_formats("var l:list <string< 4 >,2>=f( 1,2, )", "var l: list<string<4>, 2> = f(1, 2)\n");
    assert_formats("if a{b();c();}else{ }", "if a { b(); c() } else {}\n");
    assert_formats("match x{1 .. =>{a}_=>- -b,}", "match x { 1.. => { a }, _ => - -b }\n");
}

#[test]
fn a_semicolon_before_a_sign_is_the_authors() {
    assert_formats("f() ;\n-a;(b)\n;[c]", "f();\n-a;\n(b);\n[c]\n");
    assert_formats("{ if a { f() } - 1 }", "{ if a { f() } -1 }\n");
}

#[test]
fn braces_with_a_line_break_open_fully() {
    assert_formats(
        "fn f()\n{\n\n\ta(); b()\n\n\n\tc() }\n\n\n",
        "fn f() {\n    a()\n    b()\n\n    c()\n}\n",
    );
    assert_formats("if a {\nb\n}\nelse\nif c {\n}", "if a {\n    b\n} else if c {}\n");
    assert_formats("enum E { A, B\nC }", "enum E {\n    A,\n    B,\n    C,\n}\n");
    assert_formats(
        "match x {\n1 => {\na\n},\n_ => P {}\n}",
        "match x {\n    1 => {\n        a\n    }\n    _ => P {},\n}\n",
    );
}

#[test]
fn rows_and_continued_lines_stay_as_chosen() {
    assert_formats("const T = [1, 2,\n3, 4]", "const T = [\n    1, 2,\n    3, 4,\n]\n");
    assert_formats("if a &&\nb {\nc = 1 +\n2\n}", "if a &&\n    b {\n    c = 1 +\n        2\n}\n");
    assert_formats("if a &&\nb {} else if c {\nd\n}", "if a &&\n    b {} else if c {\n    d\n}\n");
    assert_formats("f(P {\nx: (1\n+ 2)})", "f(P {\n    x: (1\n        + 2),\n})\n");
}

#[test]
fn comments_stay_where_they_are() {
    assert_formats(
        "f(a/*1*/,/*2*/b)//3  \n\n\n/*4*/ x\n//5",
        "f(a /*1*/, /*2*/ b) //3\n\n/*4*/ x\n//5\n",
    );
    assert_formats("loop { // a\n// b\nx\n// c\n}", "loop { // a\n    // b\n    x\n    // c\n}\n");
    assert_formats(
        "if a {}\n// b\nelse {}\nf(\n1 // c\n)",
        "if a {}\n// b\nelse {}\nf(\n    1, // c\n)\n",
    );
}

#[test]
fn a_type_may_follow_a_comment_of_several_lines() {
    assert_formats(
        "fn f() /* a\n b */ -> /* c\n d */ int { 1 }",
        "fn f() /* a\n b */\n    -> /* c\n d */\n    int { 1 }\n",
    );
}

#[test]
fn line_ends_and_the_byte_order_mark_are_kept() {
    assert_formats("\u{feff}a=1 /* b\r\n c */\r\nd", "\u{feff}a = 1 /* b\r\n c */\r\nd\r\n");
}

#[test]
fn text_that_does_not_parse_is_refused() {
    assert_eq!(format("a.puce", "x = (").unwrap_err().len(), 1);
}

#[test]
fn the_french_dialect_has_a_style_too() {
    let formatted = format("a.algo", TANK).unwrap();
    assert_eq!(format("a.algo", &formatted).unwrap(), formatted);
    insta::assert_snapshot!(formatted);
}

proptest! {
    #![proptest_config(seeded(400))]

    /// Comments and line ends between any two tokens, wherever the result still parses.
    #[test]
    fn any_layout_settles_in_one_pass(
        (name, text) in prop::sample::select(&[("a.puce", EVERYTHING), ("a.puce", EVERYTHING), ("a.algo", TANK)][..]),
        insertions in prop::collection::vec(
            (any::<prop::sample::Index>(), prop::sample::select(&["\n", "\n\n", " /* a */ ", " // b\n", "\n// c\n", "\n/* d */ ", " /* e\n*/ ", ";", ","][..])),
            1..8,
        ),
    ) {
        let parses = |text: &str| !parse_text(text, FileId(0), Dialect::of(name)).has_errors();
        let mut text = text.to_owned();
        for (place, insertion) in insertions {
            let at = place.get(&lex(&text, FileId(0), Dialect::of(name)).tokens).span.start as usize;
            let changed = [&text[..at], insertion, &text[at..]].concat();
            if parses(&changed) {
                text = changed;
            }
        }
        let formatted = format(name, &text).unwrap();
        let again = format(name, &formatted).unwrap();
        let difference = formatted.lines().zip(again.lines()).find(|(a, b)| a != b);
        prop_assert!(again == formatted, "{difference:?} in\n{text}");
    }
}

/// Comments of every kind in many gaps at once, wherever a line end in them still parses.
#[test]
fn comments_may_stand_between_any_tokens() {
    const COMMENTS: [&str; 7] =
        ["/* a */", " /* b\n c */ ", "// d\n", "\n// e\n", "\n/* f */", "/* g */\n", "/// h\n"];
    const CRAMPED: &str = "fn f(a: int,) -> int { if a > 1 { g(); } else { -a } -1 }\n\
        struct P { x: int, y: [u8; 2] = [1, 2,] }\nlet l: list<string<2>, 2> = (P { x })\n\
        match a { 1 | 2 => { b } 3.. => c, _ => try { d() } catch { e }, }; x += a +\nb;\n";
    let mut random = fastrand::Rng::with_seed(1);
    for (name, text) in [("a.puce", EVERYTHING), ("a.puce", CRAMPED), ("a.algo", TANK)] {
        let parses = |text: &str| !parse_text(text, FileId(0), Dialect::of(name)).has_errors();
        assert!(parses(text));
        // The gaps from last to first, so that an insertion moves none of those still to come.
        let tokens = lex(text, FileId(0), Dialect::of(name)).tokens;
        let edges = tokens.iter().rev().flat_map(|token| [token.span.end, token.span.start]);
        let gaps: Vec<usize> = edges.map(|at| at as usize).collect();
        for round in 0..40 {
            let mut commented = text.to_owned();
            for &at in &gaps {
                if random.usize(..2 + round) > 0 {
                    continue;
                }
                let comment = random.choice(COMMENTS).unwrap();
                let space = if commented[..at].ends_with('/') { " " } else { "" };
                let changed = [&commented[..at], space, comment, &commented[at..]].concat();
                if !comment.contains('\n') || parses(&changed) {
                    commented = changed;
                }
            }
            let formatted = format(name, &commented).unwrap_or_else(|_| panic!("{commented}"));
            let again = format(name, &formatted).unwrap();
            let difference = formatted.lines().zip(again.lines()).find(|(a, b)| a != b);
            assert!(again == formatted, "{difference:?} in\n{commented}");
        }
    }
}
