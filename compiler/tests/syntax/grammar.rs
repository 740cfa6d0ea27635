//! What correct programs parse to.

use puce_compiler::syntax::tree::Item;
use puce_compiler::syntax::{Prompt, parse, view};
use serde_json::Value;

use crate::one_file;

pub const EVERYTHING: &str = include_str!("everything.puce");

pub const TANK: &str = "PROGRAM cuve Var niveau, print : Entier; var débit : reel; debut
    si non(niveau = 0) ou (niveau + 1) * 2 <> 3 et niveau < 2 alors débit := -1.5; // commentaire
    Sinon print := 1; FIN SI Fin";

/// The statements of a correct program, in brackets.
fn shape(text: &str) -> String {
    fn brackets(node: &Value) -> String {
        let head = node.get("value").unwrap_or(&node["kind"]).as_str().unwrap();
        match node["children"].as_array() {
            Some(children) => {
                format!("({head} {})", children.iter().map(brackets).collect::<Vec<_>>().join(" "))
            }
            None => head.into(),
        }
    }
    let (sources, file) = one_file("a.puce", text);
    let (json, diagnostics) = view::tree(&sources, file, true);
    assert_eq!(diagnostics, [], "in {text}");
    let root: Value = serde_json::from_str(&json).unwrap();
    root["children"].as_array().into_iter().flatten().map(brackets).collect::<Vec<_>>().join("; ")
}

#[test]
fn trees_and_tokens_are_drawn() {
    for (name, text) in [("everything.puce", EVERYTHING), ("tank.algo", TANK)] {
        let (sources, file) = one_file(name, text);
        let (drawing, diagnostics) = view::tree(&sources, file, false);
        assert_eq!(diagnostics, []);
        insta::assert_snapshot!(name, drawing);
    }
    let (sources, file) =
        one_file("a.puce", "\tlet é = 0x10 ) // note\n1.5s 0.1 'A' \"a\\n\" \"{x}\" >>= $");
    let [(text, errors), (json, _)] = [false, true].map(|json| view::tokens(&sources, file, json));
    assert_eq!(errors.len(), 1);
    insta::assert_snapshot!("tokens", text + &json);
}

#[test]
fn precedence_is_rusts() {
    assert_eq!(
        shape("a || b && c == d | e ^ f & g << h + i * -j as T"),
        "(|| a (&& b (== c (| d (^ e (& f (<< g (+ h (* i (as (- j) T))))))))))"
    );
    assert_eq!(
        shape("20 - 10 - 7; a--b; -a.b(c)[d]"),
        "(- (- 20 10) 7); (- a (- b)); (- (index (call (b a) c) d))"
    );
    assert_eq!(
        shape("x as int < 3 && y as u8 << 1 > z"),
        "(&& (< (as x int) 3) (> (<< (as y u8) 1) z))"
    );
}

#[test]
fn line_ends_end_statements_unless_the_line_goes_on() {
    assert_eq!(shape("a\n-b"), "a; (- b)");
    assert_eq!(shape("a -\nb"), "(- a b)");
    assert_eq!(shape("f\n(a)\n[b]"), "f; a; (array b)");
    assert_eq!(shape("f(a\n- b,\n)"), "(call f (- a b))");
    assert_eq!(shape("return\nx"), "return; x");
    assert_eq!(shape("a /*\n*/ -b /* /* */ */ - c"), "a; (- (- b) c)");
    assert_eq!(shape("if a {}\nelse {} b"), "(if a block else); b");
    assert_eq!(shape("try {}\n\ncatch {}"), "(try block catch)");
    assert_eq!(shape("f({\na\n-b\n})"), "(call f (block a (- b)))");
    assert_eq!(shape("var s: string<8>\nx"), "(s (string type 8)); x");
    assert_eq!(shape("var s: string<8>= t"), "(s (string type 8) t)");
    assert_eq!(
        shape("match a {\n1 => b\n-1 => c\n}"),
        "(match a (arm (pattern 1) b) (arm (pattern (- 1)) c))"
    );
}

#[test]
fn soft_keywords_and_foreign_words_are_ordinary_names() {
    let soft = ["step", "until", "wait", "test", "task", "every"];
    let foreign = [
        "and", "not", "def", "elif", "end", "then", "do", "byte", "switch", "type", "f", "is", "s",
        "case", "void",
    ];
    for name in soft.into_iter().chain(foreign) {
        let program = "var X = 1\nif X {}\nX = X + 1\nif X {}\nX(X)\nX[0] += X.X\nX - 1\nX * a\nX\nevery X { (X) }\n\
                       for X in X..X step X { f(X, X) }\nwait until X\nmatch X { X => X, }\nfn X(X: int) {}\nX as int";
        assert_eq!(shape(&program.replace('X', name)), shape(program).replace('X', name));
    }
    assert_eq!(shape("every (a + b) / 2 {}"), "(every (/ (+ a b) 2) block)");
}

#[test]
fn literals_have_exact_values() {
    assert_eq!(
        shape("010; 1_000; 0xfF; 0b1010; 0x1e-3; '\\''; '\"'; '\\xff'"),
        "10; 1000; 255; 10; (- 30 3); 39; 34; 255"
    );
    assert_eq!(shape("1e-3; 1.5; 2E2; 1.abs"), "0.001; 1.5; 200.0; (abs 1)");
    assert_eq!(
        shape("0.1s; 5min; 1h; 1e3ms; 2.000001s"),
        "100000us; 300000000us; 3600000000us; 1000000us; 2000001us"
    );
    assert_eq!(shape(r#""\x41\u{e9}{{}}"; """#), r#""Aé{}"; """#);
    assert_eq!(
        shape(r#""{'}'}{ P { x: 1 }.x :#x}""#),
        "(interpolation (value 125) (:#x (x (P (x 1)))))"
    );
}

#[test]
fn names_are_compared_in_nfc() {
    assert_eq!(shape("tempe\u{301}rature; iné; 温度"), "température; iné; 温度");
}

#[test]
fn files_as_people_save_them_give_the_same_tree() {
    let saved =
        format!("\u{feff}{}", EVERYTHING.trim_end().replace('\n', "\r\n").replace("    ", "\t"));
    assert_eq!(shape(&saved), shape(EVERYTHING));
    assert_eq!(shape(""), "");
}

#[test]
fn doc_comments_belong_to_what_follows() {
    let (sources, file) =
        one_file("a.puce", "x = 1 /// no\n/// One.\r\n///\n///  Two.\n//// no\npub fn f() {}");
    let Item::Function(function) = &parse(&sources, file).file.items[1] else { panic!() };
    assert_eq!(function.doc, "One.\n\n Two.");
}

#[test]
fn unfinished_code_keeps_the_declarations_around_it() {
    let (sources, file) =
        one_file("a.puce", "fn f() {\n    let a = pid.\n    g(a,\n\nfn g() {}\nstruct P {}");
    insta::assert_snapshot!(view::tree(&sources, file, false).0);
}

#[test]
fn a_prompt_asks_for_more_only_when_more_could_help() {
    let is_incomplete = |text: &str| {
        let mut prompt = Prompt::default();
        text.split_inclusive('\n').fold(false, |_, line| prompt.wants_more_after(line))
    };
    for text in ["fn f() {\n  print(\"a)", "if c == 'ab' {", "/* {\n*/ f(\n/* ) */"] {
        assert!(is_incomplete(text), "{text}");
    }
    for text in ["fn f() {\n  print(\"a)\n}", "if a { print(\"a) }", "/* {\n{ */"] {
        assert!(!is_incomplete(text), "{text}");
    }
    for text in ["fn f() {", "fn f() {\n  a\nb", "f(1,", "x = 1 +", "try { }", "/* a", "let x ="] {
        assert!(is_incomplete(text), "{text}");
    }
    for text in ["", "x = 1", "var s: string<8>", "i++", "f(\"a", "let x", "f())", "if a { }"] {
        assert!(!is_incomplete(text), "{text}");
    }
}
