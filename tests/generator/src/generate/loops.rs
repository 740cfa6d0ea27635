//! Loops that end, in the shapes that an optimiser looks for and in shapes that nearly are.

use puce_compiler::typed::{Int, Type};

use super::place::{Use, is_sequence};
use super::{Generator, is_integer, is_narrow};

/// The most times that nested loops may run one statement.
const MAX_ROUNDS: u32 = 80;

impl Generator {
    pub(super) fn repetition(&mut self) -> Option<String> {
        let most = (MAX_ROUNDS / self.context.rounds).min(40);
        if most < 3 {
            return None;
        }
        let rounds = self.pick(&[0, 1, 2, 2, 3, 3, 4, 4, 5, 8, 16, 33]).min(most);
        self.scoped(|this| {
            this.context.exits = &[];
            match this.below(18) {
                0..3 => Some(this.count_up(rounds)),
                3..5 => Some(this.count_any(rounds)),
                5..11 => this.over_indices(most),
                11 | 12 => this.over_items(most),
                13 | 14 => this.near_the_end(rounds, most),
                _ => Some(this.with_counter(rounds)),
            }
        })
    }

    fn round(&mut self, rounds: u32, exits: &'static [&'static str]) -> String {
        self.context.rounds *= rounds.max(1);
        self.context.exits = exits;
        self.statements()
    }

    fn for_loop(&mut self, name: &str, over: &str, rounds: u32) -> String {
        format!("for {name} in {over} {{\n{}}}", self.round(rounds, &["break", "continue"]))
    }

    fn count_up(&mut self, rounds: u32) -> String {
        let name = self.name("i");
        let range = match self.below(6) {
            0 => format!("0..min({}, {rounds})", self.expression(&Type::INT, 1)),
            1 => format!("0..={}", i64::from(rounds) - 1),
            2 => format!("({} & 3)..{rounds}", self.expression(&Type::INT, 1)),
            _ => format!("0..{rounds}"),
        };
        self.declare(&name, &Type::INT, false).limit = Some(rounds);
        self.for_loop(&name, &range, rounds)
    }

    /// A range of any type, direction and step, often at the type's limits.
    fn count_any(&mut self, rounds: u32) -> String {
        let (name, ty) = (self.name("i"), self.any_type(|ty| is_integer(ty) && !is_narrow(ty)));
        let int = if let Type::Int(int) = ty { int } else { Int::I32 };
        let (least, most) = (*int.range().start(), *int.range().end());
        let stride = self.pick(&[1, 1, 2, 3, 1000, 1 << 28]);
        let span = stride * i64::from(rounds) / 2;
        let low = match self.below(4) {
            0 => least,
            1 => most.saturating_sub(span).max(least),
            _ => self.number(int),
        };
        let high = low.saturating_add(span).min(most);
        let (start, end, step) =
            if self.chance(50) { (low, high, stride) } else { (high, low, -stride) };
        let step = match self.chance(25) {
            true => format!("{step} * ({} % 3 + {})", self.int_variable(), self.pick(&[0, 3, 3])),
            false => step.to_string(),
        };
        let end = match self.chance(30) {
            true => format!("clamp({}, {low}, {high})", self.expression(&ty, 1)),
            false => format!("({end})"),
        };
        let range = format!("(({start}) as {ty}){}{end} step {step}", self.pick(&["..", "..="]));
        let range = if ty == Type::INT { range.replacen(" as int", "", 1) } else { range };
        self.declare(&name, &ty, false);
        self.for_loop(&name, &range, rounds)
    }

    /// A sequence that is short enough, with the most items that it can have.
    fn sequence(&mut self, to: Use, most: u32) -> Option<(String, Type, u32)> {
        let (sequence, ty) = self.place(to, 0, &is_sequence)?;
        let length = match ty {
            Type::Array(_, length) | Type::List(_, length) => length,
            _ => 8,
        };
        (length <= most).then_some((sequence, ty, length))
    }

    fn over_indices(&mut self, most: u32) -> Option<String> {
        let (sequence, ty, length) = self.sequence(Use::Write, most)?;
        let is_array = matches!(ty, Type::Array(..));
        let mut end = match is_array && self.chance(60) {
            true => length.to_string(),
            false => format!("{sequence}.len()"),
        };
        if self.dares() {
            end += " + 1";
        }
        let range = match self.below(10) {
            0 => format!("{end} - 1..=0 step -1"),
            1 => format!("1..{end}"),
            2 => format!("0..{end} step 2"),
            3 => format!("({} % 3)..{end}", self.int_variable()),
            4 => format!("0..min({}, {end})", self.int_variable()),
            _ => format!("0..{end}"),
        };
        let (name, item) = (self.name("i"), ty.item()?);
        let counter = self.declare(&name, &Type::INT, false);
        (counter.limit, counter.indexes) = (is_array.then_some(length), Some(sequence.clone()));
        if self.chance(55) {
            return Some(self.for_loop(&name, &range, length));
        }
        self.context.rounds *= length;
        let depth = self.below(3);
        let body = match self.chance(65) {
            true => format!("{sequence}[{name}] = {}", self.value(item, depth)),
            false => self.assignment(),
        };
        Some(format!("for {name} in {range} {{\n{body}\n}}"))
    }

    fn over_items(&mut self, most: u32) -> Option<String> {
        let (sequence, ty, length) = self.sequence(Use::Read, most)?;
        let (name, view) = (self.name("x"), self.slice(&sequence, &ty, 1));
        self.declare(&name, ty.item()?, false);
        Some(self.for_loop(&name, &view, length))
    }

    /// Indices and comparisons that a loop's test decides, or misses by one.
    fn near_the_end(&mut self, rounds: u32, most: u32) -> Option<String> {
        let (sequence, ..) = self.sequence(Use::Read, most)?;
        let [view, at, round] = ["w", "n", "n"].map(|stem| self.name(stem));
        let (length, any) = (format!("{view}.len()"), self.int_variable());
        let near = |this: &mut Self, number: &str| {
            let changes = ["", "", " + 1", " - 1", " + 2", " - 2", " / 2", " & 5", " >> 1"];
            format!("({number}{})", this.pick(&changes))
        };
        let test = |this: &mut Self, limit: &str| {
            let order = this.pick(&["<", "<", "<=", ">", ">="]);
            format!("{} {order} {}", near(this, &at), near(this, limit))
        };
        let start = self.pick(&[&length[..], &length, "0", "1", &any]);
        let (start, index) = (near(self, start), near(self, &at));
        let [first, second, third] = [&length[..], "0", &length].map(|limit| test(self, limit));
        let guard = self.pick(&[&first, &second, &format!("{first} && {second}")]).clone();
        let step = self
            .pick(&["+ 1", "+ 2", "- 1", "- 1", "- 2", "/ 2", &format!("- {any} % 2")])
            .to_owned();
        let access = self.pick(&["[#]", "[#]", "[#..]", "[..#]"]).replace('#', &index);
        Some(format!(
            "if true {{\nlet {view} = {sequence}[..]\nvar {at} = {start}\nvar {round} = 0
            while {round} < {rounds} && {guard} {{\nprint({third})
            try {{ let _part = {view}{access} }} catch error {{ print(error) }}
            {at} = {at} {step}\n{round} += 1\n}}\n}}"
        ))
    }

    /// A `while`, `loop` or `every` that counts its own rounds.
    fn with_counter(&mut self, rounds: u32) -> String {
        let name = self.name("n");
        let also = match self.chance(30) {
            true => format!(" && {}", self.expression(&Type::Bool, 2)),
            false => String::new(),
        };
        let (start, head, first, last) = match self.below(6) {
            0 => (rounds, format!("while {name} > 0{also}"), format!("{name} -= 1\n"), "".into()),
            1 => (0, format!("while {name} != {rounds}"), "".into(), format!("{name} += 1\n")),
            2 | 3 => {
                let advance = format!("{name} += {}\n", self.pick(&[1, 1, 2]));
                (0, format!("while {name} < {rounds}{also}"), "".into(), advance)
            }
            _ => {
                let head = match self.taste.waits && self.chance(60) {
                    true => format!("every {}ms", 1 + self.below(3)),
                    false => "loop".into(),
                };
                (
                    0,
                    head,
                    format!("{name} += 1\nif {name} >= {rounds} {{ break }}\n"),
                    String::new(),
                )
            }
        };
        self.declare(&name, &Type::INT, false).limit = Some(rounds);
        let body =
            self.round(rounds, if last.is_empty() { &["break", "continue"] } else { &["break"] });
        format!("var {name} = {start}\n{head} {{\n{first}{body}{last}}}")
    }
}
