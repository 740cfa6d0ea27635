//! Statements. Each ends its line, and is a part that shrinking may leave out.

use puce_compiler::typed::Type;

use super::place::{Use, is_sequence};
use super::{Generator, Kind, is_arithmetic, is_narrow, is_printable};
use crate::script::part;

/// Whether there are methods that change a value of this type.
fn has_methods(ty: &Type) -> bool {
    is_sequence(ty) || matches!(ty, Type::Buffer(_))
}

impl Generator {
    /// Statements in a scope of their own.
    pub(super) fn block(&mut self) -> String {
        self.scoped(Self::statements)
    }

    /// A few statements, and then a look at what they declared.
    pub(super) fn statements(&mut self) -> String {
        let (mut text, first_new) = (String::new(), self.names);
        for _ in 0..(1 + self.below(4)).min(self.room.max(1)) {
            text += &self.statement();
        }
        let is_new = |name: &str| name[1..].parse().is_ok_and(|number: u32| number > first_new);
        let new = self.variables.iter().filter(|new| is_new(&new.name) && is_printable(&new.ty));
        for variable in Vec::from_iter(new.cloned()) {
            let shown = match &variable.ty {
                Type::Struct(definition) if self.chance(70) => {
                    let field = &definition.fields[self.random.usize(..definition.fields.len())];
                    format!("{}.{}", variable.name, field.name)
                }
                _ => variable.name,
            };
            if self.chance(70) {
                text += &part("", &format!("print({shown})\n"));
            }
        }
        text
    }

    pub(super) fn statement(&mut self) -> String {
        self.cost += self.context.rounds;
        let nests = self.room > 0;
        self.room = self.room.saturating_sub(1);
        let text = match self.below(40) {
            0..7 => Some(self.declaration()),
            7..9 => Some(self.print()),
            9..12 => return self.call_statement(),
            12..15 => self.method(),
            15 | 16 => self.exit(),
            17..21 if nests => Some(self.conditional()),
            21..28 if nests => self.repetition(),
            28 if nests => Some(self.matching(1, |this| format!("{{\n{}}}", this.block()))),
            29..32 if nests && self.taste.catches => Some(self.try_catch()),
            32 | 33 if self.taste.waits => Some(self.wait()),
            34..36 => self.change_beneath(),
            _ => None,
        };
        let text = text.unwrap_or_else(|| self.assignment());
        part("", &(text + "\n"))
    }

    /// A change to a sequence while a view, a loop or an operand holds it.
    fn change_beneath(&mut self) -> Option<String> {
        let wanted = |ty: &Type| has_methods(ty) && is_printable(ty);
        let (place, ty) = self.place(Use::Write, 0, &wanted)?;
        let (name, view) = (self.name("w"), self.slice(&place, &ty, 0));
        let change = match self.below(4) {
            0 => self.call_statement(),
            1 if !ty.is_view() => format!("{place} = {}\n", self.value(&ty, 1)),
            _ => self.method_of(&place, &ty)? + "\n",
        };
        Some(match self.below(3) {
            0 if self.context.rounds == 1 => {
                format!("for {name} in {view} {{\nprint({name})\n{change}}}")
            }
            0 | 1 => format!("if true {{\nlet {name} = {view}[..]\n{change}print({name})\n}}"),
            _ => format!("print({view}, {{\n{change}{place}.len()\n}})"),
        })
    }

    fn declaration(&mut self) -> String {
        let (name, depth) = (self.name("v"), self.taste.depth);
        if self.chance(10)
            && let Some((whole, ty)) = self.place(Use::Read, 1, &is_sequence)
            && let Some(item) = ty.item()
        {
            let (view, ty) = (self.slice(&whole, &ty, 1), Type::View(item.clone().into()));
            self.declare(&name, &ty, false);
            return format!("let {name}: {ty} = {view}");
        }
        let (ty, mutable) = (self.any_type(|_| true), self.chance(70));
        let keyword = if mutable { "var" } else { "let" };
        let text = match self.below(10) {
            0 if mutable && is_printable(&ty) => format!("var {name}: {ty}"),
            1..3 => format!("{keyword} {name}: {ty} = {}", self.literal(&ty)),
            3..6 if is_arithmetic(&ty) => {
                format!("{keyword} {name} = {}", self.expression(&ty, depth))
            }
            _ => format!("{keyword} {name}: {ty} = {}", self.value(&ty, depth)),
        };
        self.declare(&name, &ty, mutable);
        text
    }

    pub(super) fn assignment(&mut self) -> String {
        let (ty, depth) = (self.any_type(|_| true), self.taste.depth);
        let place = self.place_of(Use::Write, depth, &ty).expect("every type has a global");
        let arithmetic = if is_narrow(&ty) { Type::INT } else { ty.clone() };
        if !is_arithmetic(&arithmetic) || self.chance(if is_narrow(&ty) { 80 } else { 45 }) {
            return format!("{place} = {}", self.value(&ty, depth));
        }
        let (operator, operand) = self.right_side(&arithmetic, depth - 1);
        format!("{place} {operator}= {operand}")
    }

    fn print(&mut self) -> String {
        let mut values = Vec::new();
        for _ in 0..=self.below(2) {
            let ty = self.any_type(is_printable);
            values.push(match ty {
                _ if self.chance(15) => self.interpolation(),
                Type::Text => self.text(1),
                Type::Array(..) | Type::List(..) => self.expression(&ty, 0),
                _ => self.expression(&ty, self.taste.depth),
            });
        }
        format!("print({})", values.join(", "))
    }

    pub(super) fn call_statement(&mut self) -> String {
        let result = self.random.choice(&self.functions).map(|f| f.signature.result.clone());
        let call = result.and_then(|result| {
            let call = self.call(self.taste.depth - 1, |f| f.signature.result == result)?;
            let shown = result != Type::Unit && is_printable(&result) && self.chance(70);
            Some(if shown { format!("print({call})") } else { call })
        });
        let text = call.unwrap_or_else(|| self.assignment());
        part("", &(text + "\n"))
    }

    /// A change to a whole array, list or buffer.
    fn method(&mut self) -> Option<String> {
        let (place, ty) = self.place(Use::Write, 1, &has_methods)?;
        self.method_of(&place, &ty)
    }

    fn method_of(&mut self, place: &str, ty: &Type) -> Option<String> {
        let (item, depth) = (ty.item()?, self.taste.depth - 1);
        Some(match (ty, self.below(10)) {
            (Type::Buffer(_), 0..2) | (Type::List(..), 0) => format!("{place}.clear()"),
            (Type::Buffer(_), 2..4) => format!("{place}.push('{}')", self.random.alphanumeric()),
            (Type::Buffer(_), 4..9) if self.taste.interpolates => {
                format!("{place}.append({})", self.interpolation())
            }
            (Type::Buffer(_), _) => format!("{place}.append({})", self.text(depth)),
            (Type::List(..), 1..5) => format!("{place}.push({})", self.value(item, depth)),
            (Type::List(..), 5 | 6) => {
                let index = self.index(place, ty, depth, false);
                format!("{place}.insert({index}, {})", self.value(item, depth))
            }
            (Type::List(..), 7) => {
                format!("{place}.remove({})", self.index(place, ty, depth, false))
            }
            (_, 0..6) if self.taste.firmware && *item == Type::U8 => {
                format!("probe.scramble({})", self.slice(place, ty, depth))
            }
            (_, 0..4) if self.taste.library && *item == Type::U8 => {
                let value = self.value(&Type::U32, depth);
                format!("bytes.set_u32_be({place}, {}, {value})", self.below(4))
            }
            (_, 0..6) if self.taste.library && is_arithmetic(item) => format!("{place}.sort()"),
            (Type::Array(_, length), 6..) => {
                let count = 1 + self.below(*length);
                let from = self.place_of(Use::Read, depth, ty)?;
                let [a, b] = [(); 2].map(|()| self.below(length - count + 1));
                format!("{place}[{a}..{}].copy_from({from}[{b}..{}])", a + count, b + count)
            }
            (Type::View(_), 9) => {
                format!("{place}.copy_from({})", self.view(Use::Read, item, depth)?)
            }
            _ => format!("{}.fill({})", self.slice(place, ty, depth), self.value(item, depth)),
        })
    }

    /// A way out of the straight line, taken on a condition.
    fn exit(&mut self) -> Option<String> {
        let exit = match (self.below(6), self.context.result.clone()) {
            (0..4, _) if !self.context.exits.is_empty() => self.pick(self.context.exits).into(),
            (0..5, Some(result)) => self.return_statement(&result),
            _ if !self.taste.catches => return None,
            (0, _) => return Some(format!("assert({})", self.expression(&Type::Bool, 2))),
            (1, _) if self.taste.interpolates => {
                format!("fail(\"at {{{}}}\")", self.int_variable())
            }
            (2, _) => format!("fail({})", self.text(1)),
            _ => format!("fail(\"{}\")", self.name("reason ")),
        };
        Some(format!("if {} {{ {exit} }}", self.expression(&Type::Bool, 2)))
    }

    pub(super) fn return_statement(&mut self, result: &Type) -> String {
        match result {
            Type::Unit => "return".into(),
            _ => format!("return {}", self.value(result, 1)),
        }
    }

    fn conditional(&mut self) -> String {
        if self.chance(25) {
            return self.range_guard();
        }
        let mut branches = Vec::new();
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            let condition = self.expression(&Type::Bool, self.taste.depth);
            branches.push(format!("if {condition} {{\n{}}}", self.block()));
        }
        if self.chance(50) {
            branches.push(format!("{{\n{}}}", self.block()));
        }
        branches.join(" else ")
    }

    /// An `if` that proves an index in range, or nearly does. Its body may yet change the index.
    fn range_guard(&mut self) -> String {
        let array = self.pick_type(|ty| matches!(ty, Type::Array(..)));
        let limit = if let Some(Type::Array(_, length)) = array { length } else { 32 };
        let (name, nearly) = (self.int_variable(), self.chance(25));
        let test = match (self.below(3), nearly) {
            (0, true) => format!("{name} < {limit}"),
            (1, true) => format!("{name} >= -1 && {name} < {limit}"),
            (_, true) => format!("{name} >= 0 && {name} <= {limit}"),
            (0, false) => format!("!({name} < 0 || {name} >= {limit})"),
            (1, false) => format!("({name} as u32) < {limit}"),
            (_, false) => format!("{name} > -1 && {limit} > {name}"),
        };
        let body = self.scoped(|this| {
            let guarded = this.variables.iter_mut().filter(|variable| variable.name == name);
            guarded.for_each(|variable| variable.limit = Some(limit));
            this.statements()
        });
        format!("if {test} {{\n{body}}}")
    }

    fn try_catch(&mut self) -> String {
        let daring = self.taste.daring;
        self.taste.daring = daring * 2 + 5;
        let body = self.block();
        self.taste.daring = daring;
        let (error, before) = (self.name("e"), self.block());
        let look = match self.below(8) {
            0..3 => format!("print({error})"),
            3 => format!("print({error}.kind)"),
            4 => format!("if {} {{ fail({error}) }}", self.expression(&Type::Bool, 1)),
            5 => format!(
                "match {error}.kind {{ ErrorKind.Overflow => print(1), _ => fail({error}) }}"
            ),
            _ => String::new(),
        };
        format!("try {{\n{body}}} catch {error} {{\n{before}{}}}", part("", &(look + "\n")))
    }

    /// Outermost code, in a block that lets the script go on after a fault if it catches any.
    pub(super) fn guarded(&mut self, code: &str) -> String {
        let text = match self.taste.catches {
            true => format!("try {{\n{code}}} catch error {{ print(error) }}\n"),
            false => format!("if true {{\n{code}}}\n"),
        };
        part("", &text)
    }

    fn wait(&mut self) -> String {
        let spawn = self.call(1, |function| function.kind == Kind::Task);
        match (self.below(8), spawn) {
            (0..3, Some(spawn)) => spawn,
            (0..4, _) => "yield".into(),
            (4, _) => format!("wait until now() >= {}ms", self.below(9)),
            (5, _) => format!("sleep(1ms * ({} % 4))", self.expression(&Type::INT, 1)),
            _ => format!("sleep({}ms)", self.below(4)),
        }
    }
}
