//! Literals, with the limits of each type among them.

use puce_compiler::typed::{Int, Type};

use super::{Generator, Kind};

const FLOATS: &[&str] = &["0.0", "1.0", "-1.0", "0.5", "2.0", "0.1", "-2.75", "3.0", "100.25"];
const EDGE_FLOATS: &[&str] = &[
    "-0.0",
    "1e-45",
    "1e-38",
    "3.4e38",
    "-3.4e38",
    "16777216.0",
    "2147483520.0",
    "2147483648.0",
    "-2147483648.0",
    "4294967296.0",
    "9.223372e18",
    "-0.99",
    "255.5",
    "1e16",
    "0.0001",
];
const DURATIONS: &[&str] = &["0s", "1us", "999us", "1ms", "3ms", "1.5s", "-2ms", "5min"];
const TEXTS: &[&str] = &["", "a", "ab", "abc", " 12 ", "-7", "42", "2.5", "é", "a\\tb", "{{x}}"];

impl Generator {
    /// A number that `int` can hold: mostly small, and otherwise near a power of two or a limit.
    pub(super) fn number(&mut self, int: Int) -> i64 {
        let (low, high) = (*int.range().start(), *int.range().end());
        let is_edge = self.dares() || (int != Int::I32 && self.chance(15));
        let number = match (is_edge, self.below(10)) {
            (false, 0..6) => self.random.i64(0..6),
            (false, 6..9) => self.random.i64(-20..40),
            (false, _) => self.pick(&[7, 8, 100, 127, 128, 255, 256, -128, -129, 1000]),
            (true, 0..2) => low + self.random.i64(0..3),
            (true, 2..5) => high - self.random.i64(0..3),
            (true, 5..9) => {
                let near = (1 << self.below(int.bits() - 1)) + self.random.i64(-1..2);
                if self.chance(30) { -near } else { near }
            }
            (true, _) => self.random.i64(int.range()),
        };
        int.wrap(number)
    }

    /// A constant that may be stored as `ty`.
    pub(super) fn literal(&mut self, ty: &Type) -> String {
        match ty {
            Type::Bool => self.random.bool().to_string(),
            Type::Int(int) => self.number(*int).to_string(),
            Type::Float if self.dares() => self.pick(EDGE_FLOATS).into(),
            Type::Float => self.pick(FLOATS).into(),
            Type::Duration if self.dares() => "2000000000h".into(),
            Type::Duration => self.pick(DURATIONS).into(),
            Type::Text | Type::Buffer(_) => format!("\"{}\"", self.pick(TEXTS)),
            Type::Enum(definition) => format!("{ty}.{}", self.pick(&definition.variants).0),
            Type::Function(_) => {
                let leaves = self.functions.iter().filter(|function| function.kind == Kind::Leaf);
                let names: Vec<_> = leaves.map(|function| function.name.clone()).collect();
                self.pick(&names)
            }
            _ => self.aggregate(ty, Self::literal),
        }
    }

    /// An array, list or struct, written out from the parts that `member` makes.
    pub(super) fn aggregate(
        &mut self,
        ty: &Type,
        member: impl Fn(&mut Self, &Type) -> String,
    ) -> String {
        let (item, length) = match ty {
            Type::Array(item, length) => (item, *length),
            Type::List(item, capacity) => (item, 1 + self.below(*capacity)),
            Type::Struct(definition) => {
                let mut fields: Vec<_> = definition.fields.iter().collect();
                fields.retain(|field| field.name != "b" || self.chance(70));
                self.random.shuffle(&mut fields);
                let fields = fields.iter().map(|f| format!("{}: {}", f.name, member(self, &f.ty)));
                return format!("({ty} {{ {} }})", Vec::from_iter(fields).join(", "));
            }
            _ => unreachable!("{ty} has no parts"),
        };
        if self.chance(if length > 8 { 60 } else { 20 }) {
            return format!("[{}; {length}]", member(self, item));
        }
        let items = (0..length).map(|nth| match nth {
            0..3 => member(self, item),
            _ => self.literal(item),
        });
        format!("[{}]", Vec::from_iter(items).join(", "))
    }

    /// What may follow a value of this type in an interpolation.
    pub(super) fn format(&mut self, ty: &Type) -> String {
        let formats: &[&str] = match ty {
            Type::Int(_) => &["x", "#06X", "+", "08b", "*^7", "<4", "+05", "#o", ">12"],
            Type::Float => &[".0", ".2", "+.1", "09.3", ">8", "e", ".2E", "_<10.4"],
            Type::Text | Type::Buffer(_) => &[">5", ".2", "-^6.1"],
            Type::Bool | Type::Enum(_) | Type::Duration => &["7", ">6"],
            _ => &[],
        };
        match self.random.choice(formats) {
            Some(format) if self.chance(50) => format!(":{format}"),
            _ => String::new(),
        }
    }
}
