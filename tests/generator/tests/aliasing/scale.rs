//! Large programs stay within the analysis's budget, and a tangle past it is refused by name.

use puce_compiler::{Options, check, no_imports};

const MANY: usize = 1500;

fn lines(line: impl Fn(usize) -> String) -> String {
    (0..MANY).map(|number| line(number) + "\n").collect()
}

fn errors(source: &str) -> Vec<String> {
    let checked = check("a.puce", source, &Options::default(), &mut no_imports);
    checked.diagnostics.into_iter().filter(|it| it.is_error()).map(|it| it.title).collect()
}

fn globals() -> String {
    lines(|n| format!("var g{n}: list<int, 2>"))
}

#[test]
fn many_globals_go_down_a_long_chain_of_calls() {
    let chain = lines(|n| format!("fn f{n}(v: [int]) {{ f{}(v); print(v) }}", n + 1));
    let calls = lines(|n| format!("g{n}.clear(); f0(g{n})"));
    let source = format!("{}{chain}fn f{MANY}(_v: [int]) {{}}\n{calls}", globals());
    assert_eq!(errors(&source), [""; 0]);
}

#[test]
fn many_globals_go_to_one_of_many_function_values() {
    let functions = lines(|n| format!("fn f{n}(v: [int]) {{ g{n}.clear(); print(v) }}"));
    let calls = lines(|n| format!("chosen = f{n}; chosen(g{n})"));
    assert_eq!(errors(&format!("{}{functions}var chosen = f0\n{calls}", globals())), [""; 0]);
}

#[test]
fn one_view_of_any_of_many_globals_is_written_in_many_places() {
    let writes = lines(|n| format!("if other {{ view = g{n}[..] }}\nview[0] = 1"));
    let source = format!("{}pub fn f(other: bool) {{\nvar view = g0[..]\n{writes}}}", globals());
    assert_eq!(errors(&source), ["the script's references may lead to too many places to check"]);
}
