//! The index, and the symbols view that is drawn from it.

use puce_compiler::symbols::Symbols;

use crate::check;

const SCRIPT: &str = r#"import sensor
const LIMIT = 10
const STEPS: [u8; 3] = [1, 2, 4]
enum Mode { Off, Heat = 4 }
struct Reading { valid: bool, at: duration, raw: u16 }
impl Reading {
    fn scaled(self, gain: i64, name: string) -> int { self.raw * gain + name.len() }
}
var last: Reading
var mode = Mode.Off
for step in STEPS {
    let mode = step * LIMIT
    if mode > 0 { var line: string<6> = "{mode}"; print(line) }
}
print(last.scaled(sensor.read(), "x"), mode)
"#;

#[test]
fn scopes_nest_with_types_and_places() {
    let symbols = Symbols::new(&check(SCRIPT));
    insta::assert_snapshot!(symbols);
    let json = serde_json::json!(symbols);
    let mode = &json[0]["children"][6];
    assert_eq!(
        [&mode["name"], &mode["type"], &mode["place"]["region"]],
        ["mode", "Mode", "globals"]
    );
    assert_eq!([&mode["place"]["offset"], &mode["place"]["size"], &mode["line"]], [0, 4, 10]);
}

#[test]
fn a_use_refers_to_the_innermost_declaration() {
    let checked = check(SCRIPT);
    let line = |span| checked.sources.position(span).line;
    let uses = checked.index.references.iter().filter(|(_, id)| checked.index[*id].name == "mode");
    let mut lines: Vec<_> =
        uses.map(|(span, id)| (line(*span), checked.index[*id].span.map(line))).collect();
    lines.sort();
    assert_eq!(lines, [(13, Some(12)), (13, Some(12)), (15, Some(10))]);
}

#[test]
fn a_struct_literal_offers_fields_between_its_values() {
    let at = |literal: &str| {
        let text = format!("{SCRIPT}let r = {literal}");
        let (cursor, index) = (text.find('@').unwrap(), check(&text.replace('@', "")).index);
        let here = index
            .members
            .iter()
            .filter(|member| member.span.file.0 == 0 && member.span.touches(cursor as u32));
        let names =
            here.flat_map(|member| index.candidates(member)).map(|id| index[id].name.as_str());
        names.collect::<Vec<_>>().join(" ")
    };
    for literal in ["Reading { @ }", "Reading { raw: 1, @}", "Reading { va@, raw: 1 }"] {
        assert_eq!(at(literal), "valid at raw", "{literal}");
    }
    for literal in ["Reading { raw: LIM@ }", "Reading { raw: 1 }@", "Reading@ { raw: 1 }"] {
        assert_eq!(at(literal), "", "{literal}");
    }
}

#[test]
fn constants_and_variants_show_their_values() {
    let index =
        check("const A = 1 << 31\nconst B = 2s / 8\nconst C = 1 / 4.0\nenum M { D = 3, E }").index;
    let values: Vec<_> = index
        .definitions
        .iter()
        .filter(|it| it.span.is_some_and(|span| span.file.0 == 0))
        .filter_map(|it| it.value.as_deref())
        .collect();
    assert_eq!(values, ["2147483648", "250ms", "0.25", "3", "4"]);
}

#[test]
fn an_unfinished_member_has_candidates() {
    let after = |target: &str| {
        let index = check(&format!("{SCRIPT}{target}.")).index;
        let member =
            index.members.iter().find(|member| member.span.start == member.span.end).unwrap();
        index.candidates(member).map(|id| index[id].name.as_str()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(after("last"), "scaled valid at raw");
    assert_eq!(after("Mode"), "Off Heat");
    assert_eq!(after("gpio"), "write input");
    assert_eq!(after("sensor"), "read");
}
