//! Expressions.
//!
//! An *expression* has exactly the type asked for and is not constant, so the checker can find no
//! fault in it. An *operand* may go beside one. A *value* may be stored as the type asked for.

use puce_compiler::typed::{Int, Parameter, Type};

use super::place::{Use, is_sequence};
use super::{
    Function, Generator, Kind, MAX_COST, is_arithmetic, is_integer, is_narrow, is_printable,
    last_line,
};
use crate::script::part;

const ORDERS: &[&str] = &["<", "<=", ">", ">="];

impl Generator {
    pub(super) fn expression(&mut self, ty: &Type, depth: u32) -> String {
        let mut text = None;
        if depth > 0 && self.chance(85) {
            text = self.compound(ty, depth - 1);
        }
        let text = text.or_else(|| self.place_of(Use::Read, depth.min(1), ty));
        // Every type that the script chose has a global; the others are numbers.
        let text = text.unwrap_or_else(|| match ty {
            Type::Duration => format!("(1ms * {})", self.int_variable()),
            _ => format!("({} as {ty})", self.int_variable()),
        });
        match ty {
            Type::Bool => part("true", &text),
            &Type::INT => part("1", &text),
            Type::Int(_) => part(&format!("(1 as {ty})"), &text),
            Type::Float => part("1.0", &text),
            _ => text,
        }
    }

    pub(super) fn value(&mut self, ty: &Type, depth: u32) -> String {
        match ty {
            Type::Text => self.literal(ty),
            Type::Buffer(_) if self.taste.interpolates && self.chance(40) => self.interpolation(),
            _ if self.chance(20) => self.literal(ty),
            Type::Int(_) if self.chance(if is_narrow(ty) { 30 } else { 8 }) => {
                let from = self.any_type(is_integer);
                let value = self.expression(&from, depth);
                let mask = self.pick(&[1, 15, 127, 127]);
                if self.dares() { value } else { format!("({value} & {mask})") }
            }
            Type::Float if self.chance(5) => self.int_variable(),
            _ => self.expression(ty, depth),
        }
    }

    pub(super) fn operand(&mut self, ty: &Type, depth: u32) -> String {
        let widens = |from: &Type| match ty {
            &Type::INT => is_narrow(from),
            &Type::U32 => matches!(from, Type::Int(Int::U8 | Int::U16)),
            &Type::I64 | Type::Float => is_integer(from) && *from != Type::I64,
            _ => false,
        };
        let choice = self.below(10);
        let place = if choice < 2 { self.place(Use::Read, depth, &widens) } else { None };
        match place {
            Some((place, _)) => place,
            None if choice < 5 => self.literal(ty),
            None => self.expression(ty, depth),
        }
    }

    fn compound(&mut self, ty: &Type, depth: u32) -> Option<String> {
        let branches = !self.context.in_text && !is_narrow(ty) && *ty != Type::Text;
        match (self.below(20), ty) {
            (0..4, _) if !self.context.in_text => self
                .call(depth, |function| function.signature.result == *ty)
                .or_else(|| self.operation(ty, depth)),
            (4, _) if branches => {
                let condition = self.expression(&Type::Bool, depth);
                let (yes, no) = (self.valued_block(ty, depth), self.valued_block(ty, depth));
                Some(format!("(if {condition} {yes} else {no})"))
            }
            (5, _) if branches && self.chance(25) => {
                Some(format!("({})", self.matching(depth, |this| this.valued_block(ty, depth))))
            }
            (6, _) if !self.context.in_text && self.chance(30) => {
                let wanted = |list: &Type| matches!(list, Type::List(item, _) if **item == *ty);
                let (list, _) = self.place(Use::Write, depth, &wanted)?;
                Some(list + self.pick(&[".pop()", ".remove(0)"]))
            }
            (7, _) if branches && is_arithmetic(ty) => self.interference(ty, depth),
            _ => self.operation(ty, depth),
        }
    }

    /// A place, and then an operand that changes it: by a call if it is a global that has a
    /// function for that, or else in a block.
    fn interference(&mut self, ty: &Type, depth: u32) -> Option<String> {
        let place = self.place_of(Use::Write, 0, ty)?;
        let right = match self.disturbed.contains(&place) {
            true => format!("disturb_{place}()"),
            false => {
                let condition = self.expression(&Type::Bool, 0);
                let (new, other) = (self.value(ty, depth), self.expression(ty, 0));
                format!("(if {condition} {{\n{place} = {new}\n{other}\n}} else {{ {place} }})")
            }
        };
        Some(format!("({place} {} {right})", self.pick(&["+", "-"])))
    }

    /// A block that may have effects before it gives its value.
    fn valued_block(&mut self, ty: &Type, depth: u32) -> String {
        self.scoped(|this| {
            let effect =
                if this.room > 0 && this.chance(50) { this.statement() } else { "".into() };
            let value = match ty.is_aggregate() {
                true => this.place_of(Use::Read, depth, ty),
                false => None,
            };
            let value = value.unwrap_or_else(|| this.expression(ty, depth));
            format!("{{\n{effect}{}}}", last_line(&value))
        })
    }

    fn operation(&mut self, ty: &Type, depth: u32) -> Option<String> {
        match ty {
            Type::Bool => self.condition(depth),
            Type::Int(_) if is_narrow(ty) || self.chance(12) => Some(self.cast(ty, depth)),
            &Type::INT if self.chance(12) => self.measure(depth),
            Type::Float if self.chance(12) => Some(self.cast(ty, depth)),
            Type::Float if self.chance(10) => Some(self.float_function(depth)),
            Type::Duration if self.taste.waits && self.chance(20) => Some("now()".into()),
            _ if is_arithmetic(ty) => Some(self.arithmetic(ty, depth)),
            Type::Enum(_) if self.dares() => {
                Some(format!("({} as {ty})", self.expression(&Type::INT, depth)))
            }
            Type::Array(..) | Type::List(..) | Type::Struct(_) if !self.context.in_text => {
                Some(self.aggregate(ty, |this, member| this.value(member, depth)))
            }
            _ => None,
        }
    }

    fn arithmetic(&mut self, ty: &Type, depth: u32) -> String {
        let left = self.expression(ty, depth);
        match self.below(24) {
            0 => format!("(-{left})"),
            1 if is_integer(ty) => format!("(~{left})"),
            2 => format!("abs({left})"),
            3 => format!("{}({left}, {})", self.pick(&["min", "max"]), self.operand(ty, depth)),
            4 if self.dares() => {
                format!("clamp({left}, {}, {})", self.operand(ty, depth), self.operand(ty, depth))
            }
            4 if *ty != Type::Duration => {
                format!("clamp({left}, {}, {})", self.below(3), self.pick(&[3, 100, 255, 256]))
            }
            5 if self.chance(10) => self.chain(ty, left),
            6..10 if *ty != Type::Duration => {
                let operator =
                    self.pick(if is_integer(ty) { &["+", "-", "&"] } else { &["+", "-", "/"] });
                format!("({} {operator} {left})", self.operand(ty, depth))
            }
            _ => {
                let (operator, right) = self.right_side(ty, depth);
                format!("({left} {operator} {right})")
            }
        }
    }

    /// An expression nested far deeper than the rest, so that many operands wait at once.
    fn chain(&mut self, ty: &Type, mut text: String) -> String {
        for _ in 0..8 + self.below(25) {
            let (operator, depth) = (self.pick(&["+", "-"]), self.below(4) / 3);
            text = format!("({} {operator} {text})", self.expression(ty, depth));
        }
        text
    }

    /// An operator and its right operand, for a left one of this type.
    pub(super) fn right_side(&mut self, ty: &Type, depth: u32) -> (&'static str, String) {
        let operator = self.pick(match ty {
            Type::Int(_) => {
                &["+", "+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>"]
            }
            Type::Float => &["+", "-", "*", "/"][..],
            _ => &["+", "-", "*", "/", "%"],
        });
        let right = match (operator, ty) {
            ("<<" | ">>", Type::Int(int)) => match self.below(4) {
                0 if self.dares() => self.expression(&Type::INT, depth),
                0 => format!("({} & {})", self.expression(&Type::INT, depth), int.bits() - 1),
                1 => self.below(int.bits()).to_string(),
                _ => self.below(9).to_string(),
            },
            ("*" | "/", Type::Duration) => self.divisor(&Type::INT, depth),
            ("%", Type::Duration) if self.dares() => self.expression(ty, depth),
            ("%", Type::Duration) => "7us".into(),
            ("/" | "%", Type::Int(_)) => self.divisor(ty, depth),
            _ => self.operand(ty, depth),
        };
        (operator, right)
    }

    fn divisor(&mut self, ty: &Type, depth: u32) -> String {
        match self.below(6) {
            _ if self.dares() => self.expression(ty, depth),
            0 | 1 => format!("({} | 1)", self.expression(ty, depth)),
            2 if *ty != Type::U32 => self.pick(&["(-1)", "(-2)", "(-7)"]).into(),
            _ => self.pick(&[1, 2, 3, 4, 7, 8, 10, 16, 255, 256, 1000, 65536]).to_string(),
        }
    }

    fn cast(&mut self, to: &Type, depth: u32) -> String {
        let from = self.any_type(|from| match from {
            Type::Bool | Type::Enum(_) => *to == Type::INT,
            Type::Duration => *to == Type::I64,
            _ => matches!(from, Type::Int(_) | Type::Float),
        });
        let operand = self.expression(&from, depth);
        match from {
            Type::Duration => format!("({operand} / 3us)"),
            Type::Float if *to != from && !self.dares() => {
                format!("(min(abs({operand}), 99.9) as {to})")
            }
            _ => format!("({operand} as {to})"),
        }
    }

    /// An `int` that comes from a sequence, a function value or the firmware.
    fn measure(&mut self, depth: u32) -> Option<String> {
        Some(match self.below(8) {
            0..4 if self.taste.firmware => match self.chance(50) {
                true => format!("probe.sum({})", self.view(Use::Read, &Type::U8, depth)?),
                false => {
                    let [a, b] = [(); 2].map(|()| self.operand(&Type::INT, depth));
                    format!("probe.mix({a}, {b})")
                }
            },
            0..3 if self.taste.library => {
                let name = self.pick(&["i16_be", "u16_le", "i32_le", "i8"]);
                let bytes = self.view(Use::Read, &Type::U8, depth)?;
                format!("(bytes.{name}({bytes}, {}) as int)", self.below(4))
            }
            4 if self.taste.library && !self.context.in_text => match self.dares() {
                true => format!("{}.parse_int()", self.text(depth)),
                false => format!("{}.find({})", self.text(depth), self.text(depth)),
            },
            5 => {
                let (text, ty) = self.place(Use::Read, depth, &Type::is_text)?;
                format!("({text}[{}] as int)", self.index(&text, &ty, depth, false))
            }
            6 => {
                let varies = |ty: &Type| ty.item().is_some() && !matches!(ty, Type::Array(..));
                format!("{}.len()", self.place(Use::Read, depth, &varies)?.0)
            }
            _ if self.context.rounds > 20 => return None,
            _ => {
                let (function, _) =
                    self.place(Use::Read, depth, &|ty| matches!(ty, Type::Function(_)))?;
                self.cost += 20 * self.context.rounds;
                format!("{function}({})", self.value(&Type::INT, depth))
            }
        })
    }

    fn float_function(&mut self, depth: u32) -> String {
        let names = ["sqrt", "floor", "round", "sin", "exp", "ln"];
        let name = if self.taste.library { self.pick(&names) } else { names[0] };
        format!("math.{name}({})", self.expression(&Type::Float, depth))
    }

    fn condition(&mut self, depth: u32) -> Option<String> {
        let equality = self.pick(&["==", "!="]);
        Some(match self.below(12) {
            0 => format!("(!{})", self.expression(&Type::Bool, depth)),
            1..3 => {
                let operator = self.pick(&["&&", "&&", "||", "||", "&", "|", "^"]);
                let [a, b] = [(); 2].map(|()| self.expression(&Type::Bool, depth));
                format!("({a} {operator} {b})")
            }
            3 => {
                let mask = self.pick(&[1, 2, 3, 128]);
                format!("(({} & {mask}) {equality} 0)", self.int_variable())
            }
            4..7 if !self.context.in_text => {
                let comparable = |ty: &Type| is_printable(ty) && !is_narrow(ty);
                let ty = self.any_type(comparable);
                // A place can hold any value, so the checker cannot know the answer.
                let left = self.place_of(Use::Read, depth, &ty)?;
                let right = match &ty {
                    _ if ty.is_text() => self.text(depth),
                    _ if is_sequence(&ty) => self.place_of(Use::Read, depth, &ty)?,
                    _ if is_arithmetic(&ty) => self.operand(&ty, depth),
                    _ => self.expression(&ty, depth),
                };
                format!("({left} {equality} {right})")
            }
            _ => {
                let ty = self.any_type(is_arithmetic);
                let mut sides = [self.expression(&ty, depth), self.operand(&ty, depth)];
                sides.rotate_left(usize::from(self.chance(20)));
                format!("({} {} {})", sides[0], self.pick(ORDERS), sides[1])
            }
        })
    }

    /// A call of a function that suits and is cheap enough here, or the start of such a task.
    pub(super) fn call(&mut self, depth: u32, suits: impl Fn(&Function) -> bool) -> Option<String> {
        let (rounds, spent) = (self.context.rounds, self.cost);
        let affordable = |function: &&Function| match function.kind {
            Kind::Recursing => rounds == 1 && spent < 200,
            _ => function.cost * rounds <= MAX_COST || rounds == 1,
        };
        let candidates = self.functions.iter().filter(affordable).filter(|f| suits(f));
        let function = self.random.choice(Vec::from_iter(candidates))?.clone();
        self.cost += function.cost * rounds;
        let mut arguments = Vec::new();
        for Parameter { ty, mutable } in &function.signature.parameters {
            let to = if *mutable { Use::Write } else { Use::Read };
            arguments.push(match (function.kind, arguments.len(), ty) {
                (Kind::Recursive, 0, _) => self.below(4).to_string(),
                (Kind::Recursing, 0, _) => "depth - 1".into(),
                (Kind::Method, 0, _) => self.place_of(to, depth, ty)?,
                (_, _, Type::View(item)) => self.view(to, item, depth)?,
                (Kind::Task, _, _) => self.value(ty, depth),
                (_, _, Type::Text) => self.text(depth),
                _ if *mutable => self.place_of(to, depth, ty)?,
                _ => self.value(ty, depth),
            });
        }
        let (prefix, arguments) = match function.kind {
            Kind::Method => (format!("{}.", arguments[0]), &arguments[1..]),
            Kind::Task => (self.pick(&["spawn ", "spawn[3] "]).into(), &arguments[..]),
            _ => (String::new(), &arguments[..]),
        };
        Some(format!("{prefix}{}({})", function.name, arguments.join(", ")))
    }

    /// A string literal with values in it.
    pub(super) fn interpolation(&mut self) -> String {
        let mut text = String::new();
        for _ in 0..=self.below(2) {
            let ty = self.any_type(is_printable);
            let value = self.scoped(|this| {
                this.context.in_text = true;
                this.expression(&ty, 1)
            });
            text += &format!("{}{{{value}{}}}", self.pick(&["", " ", "="]), self.format(&ty));
        }
        format!("\"{text}\"")
    }

    /// A `match`, whose arms `arm` writes.
    pub(super) fn matching(&mut self, depth: u32, arm: impl Fn(&mut Self) -> String) -> String {
        let ty = self
            .any_type(|ty| matches!(ty, Type::Int(_) | Type::Enum(_) | Type::Bool | Type::Text));
        let mut subject = self.expression(&ty, depth);
        let mut patterns: Vec<String> = match &ty {
            Type::Bool => vec!["true".into(), "false".into()],
            Type::Text => ["\"\"", "\"ab\" | \"42\"", "\"a\""].map(String::from).into(),
            Type::Enum(all) => {
                all.variants.iter().map(|(name, _)| format!("{ty}.{name}")).collect()
            }
            Type::Int(int) => self.integer_patterns(*int),
            _ => unreachable!("{ty} cannot be matched"),
        };
        self.random.shuffle(&mut patterns);
        if ty == Type::INT && self.chance(50) {
            subject = format!("{subject} % 8");
        }
        if !matches!(ty, Type::Bool | Type::Enum(_)) {
            patterns.push("_".into());
        }
        let arms = patterns.iter().map(|pattern| format!("{pattern} => {},\n", arm(self)));
        format!("match {subject} {{\n{}}}", String::from_iter(arms))
    }

    /// Patterns that do not overlap, and lie close together or far apart.
    fn integer_patterns(&mut self, int: Int) -> Vec<String> {
        let (mut next, high) = (self.number(int).min(*int.range().end() - 1), *int.range().end());
        let mut patterns = Vec::new();
        for _ in 0..self.pick(&[1, 2, 3, 6]) {
            let last = next.saturating_add(self.pick(&[0, 0, 0, 1, 2, 20])).min(high);
            patterns.push(match last - next {
                0 => next.to_string(),
                2 => format!("{next} | {last}"),
                _ => format!("{next}..={last}"),
            });
            match last.checked_add(self.pick(&[1, 1, 1, 2, 50])) {
                Some(after) if after <= high => next = after,
                _ => break,
            }
        }
        patterns
    }
}
