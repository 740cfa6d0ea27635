//! Random formulas, and what they mean on paper. Nothing here comes from the compiler.

use fastrand::Rng;

/// What every script starts with: each small number as a variable, and as a call.
pub const PRELUDE: &str =
    "fn get(n: int) -> int { n }\nvar v1 = 1; var v2 = 2; var v3 = 3; var v4 = 4; var v5 = 5\n";

#[derive(Clone)]
pub enum Formula {
    Literal(i128),
    Variable(i128),
    Call(i128),
    Binary(&'static str, Box<[Formula; 2]>),
    /// A form of [`FORMS`], with an operand for each `#`.
    Form(&'static str, Vec<Formula>),
}

/// Each branching form gives its first operand.
const FORMS: [&str; 10] = [
    "- ( # )",
    "abs ( # )",
    "min ( # , # )",
    "max ( # , # )",
    "clamp ( # , - 4 , 4 )",
    "if true { # } else { # }",
    "match 1 { 1 => ( # ) , _ => ( # ) }",
    "try { # } catch { # }",
    "{ let _x = 0 ; # }",
    "( [ # , 0 ] [ 0 ] )",
];

/// The operators, from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 5] = [&["|"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/"]];

#[derive(Clone, Copy)]
pub struct Meaning {
    pub value: i128,
    /// Whether a division on the way to it has dropped a remainder.
    pub is_cut: bool,
}

impl Formula {
    /// Small numbers, and every form. With `is_constant` its leaves are literals.
    pub fn small(random: &mut Rng, depth: u32, is_constant: bool) -> Formula {
        let number = random.i128(1..=5);
        let (choice, form) = (random.u32(0..8), FORMS[random.usize(..FORMS.len())]);
        let operator = ["-", "-", "+", "*", "/", "/"][random.usize(..6)];
        let mut operand = || Formula::small(random, depth - 1, is_constant);
        match (depth, choice) {
            (0, _) if is_constant || choice < 2 => Formula::Literal(number),
            (0, 2 | 3) => Formula::Variable(number),
            (0, _) => Formula::Call(number),
            (_, 0..5) => Formula::Binary(operator, Box::new([operand(), operand()])),
            _ => Formula::Form(form, form.matches('#').map(|_| operand()).collect()),
        }
    }

    /// Literals that are shifted to around the top of 32 bits, and then combined.
    pub fn shifted(random: &mut Rng, depth: u32) -> Formula {
        let operator = ["<<", "<<", ">>", "|", "&", "+", "-", "/"][random.usize(..8)];
        let right = match operator {
            _ if depth == 0 => return Formula::Literal([1, 3, 4, 5, 255][random.usize(..5)]),
            "<<" | ">>" => Formula::Literal([1, 8, 24, 29, 30, 31, 32][random.usize(..7)]),
            _ => Formula::shifted(random, depth - 1),
        };
        Formula::Binary(operator, Box::new([Formula::shifted(random, depth - 1), right]))
    }

    fn operands(&self) -> &[Formula] {
        match self {
            Formula::Binary(_, operands) => &operands[..],
            Formula::Form(_, operands) => operands,
            _ => &[],
        }
    }

    /// This formula and all those inside it.
    pub fn parts(&self) -> Vec<&Formula> {
        [self].into_iter().chain(self.operands().iter().flat_map(Formula::parts)).collect()
    }

    /// Nothing if it divides by zero anywhere, or a part of it is past 62 bits.
    pub fn meaning(&self) -> Option<Meaning> {
        let operands: Vec<_> =
            self.operands().iter().map(Formula::meaning).collect::<Option<_>>()?;
        let values: Vec<i128> = operands.iter().map(|operand| operand.value).collect();
        let mut is_cut = operands.iter().any(|operand| operand.is_cut);
        let value = match (self, values.as_slice()) {
            (Formula::Literal(n) | Formula::Variable(n) | Formula::Call(n), _) => *n,
            (Formula::Binary(operator, _), &[a, b]) => match *operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "/" => {
                    is_cut |= a.checked_rem(b)? != 0;
                    a / b
                }
                "<<" => a << b,
                ">>" => a >> b,
                "&" => a & b,
                _ => a | b,
            },
            (Formula::Form(form, _), &[a, ..]) => match form.split(' ').next()? {
                "-" => -a,
                "abs" => a.abs(),
                "min" => a.min(values[1]),
                "max" => a.max(values[1]),
                "clamp" => a.clamp(-4, 4),
                _ => a,
            },
            _ => unreachable!("every operator and form has its operands"),
        };
        (value.abs() < 1 << 62).then_some(Meaning { value, is_cut })
    }

    fn precedence(&self) -> usize {
        let Formula::Binary(operator, _) = self else { return PRECEDENCE.len() };
        PRECEDENCE.iter().position(|level| level.contains(operator)).unwrap()
    }

    /// Its source, with a space between any two tokens, and `NAMED` in place of the part `named`.
    pub fn source(&self, named: Option<&Formula>) -> String {
        let operand = |operand: &Formula, least: usize| match operand.source(named) {
            text if operand.precedence() < least => format!("( {text} )"),
            text => text,
        };
        match self {
            _ if named.is_some_and(|named| std::ptr::eq(named, self)) => "NAMED".to_owned(),
            Formula::Literal(n) => n.to_string(),
            Formula::Variable(n) => format!("v{n}"),
            Formula::Call(n) => format!("get ( {n} )"),
            Formula::Binary(operator, sides) => {
                let (left, right) = (&sides[0], &sides[1]);
                let level = self.precedence();
                format!("{} {operator} {}", operand(left, level), operand(right, level + 1))
            }
            Formula::Form(form, operands) => operands
                .iter()
                .fold((*form).to_owned(), |text, it| text.replacen('#', &operand(it, 0), 1)),
        }
    }
}
