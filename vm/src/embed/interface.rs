//! Writes a firmware's interface as Puce text, at compile time.

use super::Type;
use super::signature::Signature;

/// A firmware function as scripts see it.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    docs: &'static str,
    name: &'static str,
    parameters: &'static [(&'static str, Type)],
    result: Type,
    waits: bool,
}

impl Declaration {
    /// A function from its `///` lines, its name with its module's, what is written before each
    /// parameter's colon with its type, and its [`Answer::SHAPE`](super::Answer::SHAPE).
    pub const fn new(
        docs: &'static str,
        name: &'static str,
        parameters: &'static [(&'static str, Type)],
        (result, waits): (Type, bool),
    ) -> Self {
        Self { docs, name, parameters, result, waits }
    }

    /// The hash by which images name it.
    pub const fn hash(&self) -> u32 {
        let (mut hash, mut rest) = (Signature::new(self.name), self.parameters);
        while let [(_, kind), others @ ..] = rest {
            (hash, rest) = (hash.parameter(kind), others);
        }
        hash.finish(&self.result)
    }

    /// The cells of its result.
    pub const fn result_cells(&self) -> usize {
        self.result.cells
    }

    /// The type of the parameter at `index`, or of the result just after the last of them.
    const fn mentioned(&self, index: usize) -> Type {
        if index < self.parameters.len() { self.parameters[index].1 } else { self.result }
    }
}

/// Text that is built in two passes: one with `N` at 0 to measure it, and one to keep it.
pub struct Text<const N: usize> {
    /// The first `N` bytes.
    pub bytes: [u8; N],
    /// The length of the whole text.
    pub length: usize,
}

impl<const N: usize> Text<N> {
    /// The interface of a firmware with these modules, which lends a script `ram` bytes.
    pub const fn interface(modules: &[&[Declaration]], ram: Option<usize>) -> Self {
        let mut text = Self { bytes: [0; N], length: 0 };
        if let Some(bytes) = ram {
            text.push(&[super::RAM_PREFIX]);
            text.push_number(bytes);
            text.push(&["\n\n"]);
        }
        let mut index = 0;
        while let Some(function) = nth(modules, index) {
            let mut position = 0;
            while position <= function.parameters.len() {
                let declaration = function.mentioned(position).declaration;
                if !declaration.is_empty()
                    && is_first_mention(modules, index, position, declaration)
                {
                    text.push(&[declaration, "\n"]);
                }
                position += 1;
            }
            text.push_function(function);
            index += 1;
        }
        text
    }

    /// The text, once it has been kept whole.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(&self.bytes) {
            Ok(text) => text,
            Err(_) => "",
        }
    }

    const fn push_function(&mut self, function: &Declaration) {
        let wait = if function.waits { "wait " } else { "" };
        self.push(&[function.docs, "extern ", wait, "fn ", function.name, "("]);
        let mut rest = function.parameters;
        while let [(name, kind), others @ ..] = rest {
            self.push(&[name, ": ", kind.name, if others.is_empty() { "" } else { ", " }]);
            rest = others;
        }
        let result = function.result.name;
        self.push(&[if result.is_empty() { ")" } else { ") -> " }, result, "\n\n"]);
    }

    const fn push_number(&mut self, number: usize) {
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.push_byte(b'0' + (number % 10) as u8);
    }

    const fn push(&mut self, mut pieces: &[&str]) {
        while let [piece, others @ ..] = pieces {
            let mut bytes = piece.as_bytes();
            while let [byte, rest @ ..] = bytes {
                self.push_byte(*byte);
                bytes = rest;
            }
            pieces = others;
        }
    }

    const fn push_byte(&mut self, byte: u8) {
        if self.length < N {
            self.bytes[self.length] = byte;
        }
        self.length += 1;
    }
}

/// The function at `index`, counting through all modules.
const fn nth<'a>(modules: &[&'a [Declaration]], index: usize) -> Option<&'a Declaration> {
    match modules {
        [] => None,
        [first, ..] if index < first.len() => Some(&first[index]),
        [first, others @ ..] => nth(others, index - first.len()),
    }
}

/// Whether no type before this position of this function has the same declaration.
const fn is_first_mention(
    modules: &[&[Declaration]],
    index: usize,
    position: usize,
    declaration: &str,
) -> bool {
    let (mut earlier, mut at) = (0, 0);
    while let Some(function) = nth(modules, earlier) {
        if same(function.mentioned(at).declaration.as_bytes(), declaration.as_bytes()) {
            break;
        }
        (earlier, at) =
            if at < function.parameters.len() { (earlier, at + 1) } else { (earlier + 1, 0) };
    }
    earlier == index && at == position
}

const fn same(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b)
        && *x == *y
    {
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}
