//! Every syntax message. The files in `mistakes/` hold small programs between `---` lines, each
//! with exactly one mistake, so a second message about it is noise.

use puce_compiler::diagnostic::{MAX_SHOWN, render_all};
use puce_compiler::syntax::parse;

use crate::one_file;

pub const MISTAKES: [(&str, &str); 5] = [
    ("lexical.puce", include_str!("mistakes/lexical.txt")),
    ("grammar.puce", include_str!("mistakes/grammar.txt")),
    ("habits.puce", include_str!("mistakes/habits.txt")),
    ("unfinished.puce", include_str!("mistakes/unfinished.txt")),
    ("dialect.algo", include_str!("mistakes/dialect.txt")),
];

fn rendered(name: &str, text: &str) -> (usize, String) {
    let (sources, file) = one_file(name, text);
    let diagnostics = parse(&sources, file).diagnostics;
    (diagnostics.len(), render_all(&diagnostics, &sources, false))
}

#[test]
fn each_mistake_gets_one_message() {
    let mut wrong = String::new();
    for (name, programs) in MISTAKES {
        let mut messages = String::new();
        for program in programs.split("---\n") {
            let (count, text) = rendered(name, program);
            if count != 1 {
                wrong += &format!("{count} messages for:\n{program}{text}");
            }
            messages += &text;
        }
        insta::assert_snapshot!(name, messages);
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn one_run_reports_independent_mistakes() {
    let text = "let a = 1 +* 2\nfn f(x) {\n    x++\n    print(1 2)\n}\nlet s = \"open\n\
                if a = 1 { b = ; c = ) } elif a and b { }\nlet mut z = 0x\n";
    insta::assert_snapshot!(rendered("a.puce", text).1);
}

#[test]
fn unprintable_mistakes() {
    let programs =
        ["x = 1\ry = 2\rz = 3", "x = \0\0 1", "x\u{a0}=\u{a0}1", "x\u{200b} = 1", "x =\u{2003}1"];
    insta::assert_snapshot!(programs.map(|text| rendered("a.puce", text).1).concat());
}

#[test]
fn columns_are_right_after_accents_tabs_and_a_byte_order_mark() {
    let text = "\u{feff}x = 1\r\n\tlet été = \"🙂\" )\r\n";
    assert!(rendered("a.puce", text).1.contains("a.puce:2:16\n"));
    let (sources, file) = one_file("a.puce", text);
    let json = parse(&sources, file).diagnostics[0].to_json(&sources);
    assert_eq!([&json["line"], &json["column"], &json["end_column"]], [2, 16, 17]);
    assert_eq!([&json["file"], &json["severity"]], ["a.puce", "error"]);
}

#[test]
fn colour_is_only_on_request() {
    let (sources, file) = one_file("a.puce", "x++");
    let error = &parse(&sources, file).diagnostics[0];
    assert!(error.render(&sources, true).contains('\x1b'));
    assert!(!error.render(&sources, false).contains('\x1b'));
}

#[test]
fn a_flood_is_counted_and_not_shown() {
    let (count, text) = rendered("a.puce", &"x++\n".repeat(MAX_SHOWN + 7));
    assert_eq!((count, text.matches("error:").count()), (MAX_SHOWN + 7, MAX_SHOWN));
    assert!(text.ends_with("7 more messages are not shown\n"));
}

#[test]
fn a_place_far_away_has_its_own_excerpt() {
    insta::assert_snapshot!(
        rendered("a.puce", &format!("fn f() {{\n{}    end()", "    g()\n".repeat(500))).1
    );
}

#[test]
fn the_checker_speaks_the_french_dialect() {
    let text = "Program p\nVar a : entier;\nVar r : réel;\nDébut\nr := a / 2;\nb := 1;\na := r;\na := 9999999999;\n\
                a := 3000000000;\nr := r * 1ms;\nr := 1e99;\na := 99999999999999999999;\nFin";
    let checked =
        puce_compiler::check("a.algo", text, &Default::default(), &mut puce_compiler::no_imports);
    insta::assert_snapshot!(render_all(&checked.diagnostics, &checked.sources, false));
}
