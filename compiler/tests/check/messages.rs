//! Every message of the checker. The files in `mistakes/` hold small programs between `---` lines,
//! each with exactly one mistake, so a second message about it is noise.

use puce_compiler::diagnostic::render_all;
use puce_compiler::{Checked, Options, no_imports};

use crate::{check, options, run};

pub const MISTAKES: [(&str, &str); 6] = [
    ("names", include_str!("mistakes/names.txt")),
    ("types", include_str!("mistakes/types.txt")),
    ("flow", include_str!("mistakes/flow.txt")),
    ("ownership", include_str!("mistakes/ownership.txt")),
    ("constants", include_str!("mistakes/constants.txt")),
    ("warnings", include_str!("mistakes/warnings.txt")),
];

fn rendered(checked: &Checked) -> String {
    render_all(&checked.diagnostics, &checked.sources, false)
}

#[test]
fn each_mistake_gets_one_message() {
    let mut wrong = String::new();
    for (name, programs) in MISTAKES {
        let mut messages = String::new();
        for program in programs.split("---\n") {
            let checked = check(program);
            if checked.diagnostics.len() != 1 || checked.program.is_some() != (name == "warnings") {
                wrong += &format!("for:\n{program}{}", rendered(&checked));
            }
            messages += &rendered(&checked);
        }
        insta::assert_snapshot!(name, messages);
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn one_run_reports_independent_mistakes_of_every_stage() {
    let text = "var speed: flaot = 1.5\nlet n = 1 +* 2\nfn f(a: Unknown) -> int {\n    a.b.c(speed, n)\n    \
                i++\n    return \"x\"\n}\nprint(f(1) + speed * n, nothing)\nlet c: u8 = 0x100\n";
    insta::assert_snapshot!(rendered(&check(text)));
}

#[test]
fn a_missing_name_excuses_only_one_unknown_name() {
    let checked = check("var = 1\nprint(first, first)\nprint(second)");
    let titles: Vec<_> = checked.diagnostics.iter().map(|it| it.title.as_str()).collect();
    assert_eq!(titles, ["expected a variable's name, found `=`", "unknown name `second`"]);
}

#[test]
fn a_syntax_error_hides_no_independent_mistake() {
    let broken = [
        "fn k() { let (a, b) = (1, 2) }",
        "fn k() { var = 1 }",
        "fn k() { print(size extra Shape +) }",
        "fn k(: int) {}",
        "test \"t\" { for in 0..3 {} }",
        "var t: = 1",
        "let (a, b) = (1, 2)",
    ];
    let mistakes = [
        "var l: list<int, 4>\nfn f() -> int { l.size() }",
        "struct P { x: int }\nfn f(p: P) { print(p.size) }",
        "enum E { A }\nprint(E.extra)",
        "fn f() { print(extra) }",
        "var s: Shape",
        "print(math.size)",
    ];
    for (broken, mistake) in broken.into_iter().flat_map(|it| mistakes.map(|other| (it, other))) {
        for text in [format!("{mistake}\n{broken}"), format!("{broken}\n{mistake}")] {
            let checked = check(&text);
            assert_eq!(checked.diagnostics.len(), 2, "{text}\n{}", rendered(&checked));
        }
    }
}

#[test]
fn a_global_for_tests_may_follow_an_endless_loop() {
    let text = "loop { yield }\nvar seen = 3\ntest \"a\" { assert(seen == 3) }";
    assert_eq!(rendered(&check(text)), "");
}

#[test]
fn an_interface_holds_declarations_only() {
    let options = Options { interface: "var x = 1".to_owned(), ..Options::default() };
    insta::assert_snapshot!(rendered(&puce_compiler::check(
        "a.puce",
        "",
        &options,
        &mut no_imports
    )));
}

#[test]
fn a_failed_assertion_in_a_test_shows_both_sides() {
    let text = "fn two() -> int { assert(1 < 2); 2 }\nconst TWO = two()\n\
                var name: string<4> = \"ab\"\n\
                let _a = try { assert(TWO == 3); 0 } catch { 0 }\n\
                let _b = try { assert(name == \"ac\"); 0 } catch { 0 }";
    let shown = run(text, &Options { tests: true, ..options() }).unwrap();
    assert_eq!(shown, "  left: 2\n right: 3\n  left: \"ab\"\n right: \"ac\"\n");
    assert_eq!(run(text, &options()).unwrap(), "");
}

#[test]
fn a_failed_assertion_spells_text_as_a_literal_does() {
    let cases = [
        (r#""AT\r""#, r#""AT""#),
        (r#""a\"b\\'""#, r#""\t\x00\x1b\xff""#),
        (r#""é\u{a0}""#, r#""é\u{200b}""#),
        (r#"["a\", \"b", "\n"]"#, r#"["a", "b"]"#),
        (r#"Line { n: -1, parts: ["\r"] }"#, r#"Line { n: -1, parts: [""] }"#),
    ];
    for (left, right) in cases {
        let text = format!(
            "struct Line {{ n: i8, parts: [string<2>; 1] }}\n\
             let _a = try {{ assert({left} == {right}); 0 }} catch {{ 0 }}"
        );
        let shown = run(&text, &Options { tests: true, ..options() }).unwrap();
        assert_eq!(shown, format!("  left: {left}\n right: {right}\n"));
    }
}
