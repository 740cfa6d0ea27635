//! A plan as source text.

use crate::plan::{Block, CAPACITY, Call, GLOBALS, Items, List, Plan, Statement};

pub fn source(plan: &Plan) -> String {
    let ty = format!("list<int, {CAPACITY}>");
    let mut text = format!(
        "const NONE = [0]
        struct Pair {{ left: {ty} = [1, 2, 3], right: {ty} = [1, 2, 3] }}
        var plain: {ty} = [1, 2, 3]
        var pair: Pair
        var rows: [{ty}; 2] = [[], [1, 2, 3]]\n"
    );
    for (nth, body) in plan.functions.iter().enumerate() {
        text += &format!(
            "fn f{nth}(v0: [int], mut given: {ty}, _last: int) {{\nvar own: {ty} = [1, 2, 3]\n{}}}\n",
            block(body, 1)
        );
    }
    let turns = plan.turns.iter().map(|turn| statement(turn, 0) + "\nyield\n");
    let (last, all) = (plan.functions.len() - 1, GLOBALS.join(", "));
    text + &format!(
        "task other() {{\n{}}}\nspawn other()\nf{last}(plain, pair.left, 0)\nprint({all})\n",
        String::from_iter(turns)
    )
}

fn list(list: List) -> &'static str {
    match list {
        List::Global(nth) => GLOBALS[nth],
        List::Own => "own",
        List::Parameter => "given",
    }
}

fn items(items: Items) -> String {
    match items {
        Items::Of(owner) => list(owner).to_owned(),
        Items::View(nth) => format!("v{nth}"),
    }
}

fn block(block: &Block, mut views: usize) -> String {
    let line = |it: &Statement| {
        let text = statement(it, views) + "\n";
        views += usize::from(matches!(it, Statement::Let(_)));
        text
    };
    block.iter().map(line).collect()
}

fn statement(statement: &Statement, views: usize) -> String {
    let inner = |body: &Block| block(body, views);
    let unless = |owner: &List, length: usize, change: &str| {
        format!("if {0}.len() != {length} {{ {0}{change} }}", list(*owner))
    };
    match statement {
        Statement::Print(of) => format!("print({})", items(*of)),
        Statement::Push(owner, item) => unless(owner, CAPACITY, &format!(".push({item})")),
        Statement::Write(owner, item) => unless(owner, 0, &format!("[0] = {item}")),
        Statement::Pop(owner) => unless(owner, 0, ".pop()"),
        Statement::RemoveFirst(owner) => unless(owner, 0, ".remove(0)"),
        Statement::InsertFirst(owner, item) => {
            unless(owner, CAPACITY, &format!(".insert(0, {item})"))
        }
        Statement::Clear(owner) => format!("{}.clear()", list(*owner)),
        Statement::Assign(owner, item) => format!("{} = [{item}]", list(*owner)),
        // A view that starts as a read-only one may be given any items.
        Statement::Let(of) => format!("var v{views} = NONE[..]\nv{views} = {}", items(*of)),
        Statement::Rebind(view, of) => format!("v{view} = {}", items(*of)),
        Statement::For(of, body, stops) => {
            let end = if *stops { "break\n" } else { "" };
            format!("for item in {} {{\nprint(item)\n{}{end}}}", items(*of), inner(body))
        }
        Statement::If(owner, yes, no) => {
            format!(
                "if {}.len() % 2 == 0 {{\n{}}} else {{\n{}}}",
                list(*owner),
                inner(yes),
                inner(no)
            )
        }
        Statement::Twice(body) => format!("for _round in 0..2 {{\n{}}}", inner(body)),
        Statement::Try(body, handler) => {
            format!("try {{\n{}fail(\"stop\")\n}} catch {{\n{}}}", inner(body), inner(handler))
        }
        Statement::PrintBefore(of, body) => {
            format!("print({}, {{\n{}0 }})", items(*of), inner(body))
        }
        Statement::Call(Call { function, items: of, list: owner, is_by_value, meanwhile }) => {
            let arguments =
                format!("({}, {}, {{\n{}0 }})", items(*of), list(*owner), inner(meanwhile));
            match is_by_value {
                true => format!("if true {{\nvar chosen = f{function}\nchosen{arguments}\n}}"),
                false => format!("f{function}{arguments}"),
            }
        }
        Statement::Yield => "yield".to_owned(),
    }
}
