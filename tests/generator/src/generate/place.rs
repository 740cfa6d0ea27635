//! Variables and their parts, indices and views.

use puce_compiler::typed::Type;

use super::{Generator, Variable};

/// What will be done with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    Write,
}

type Wanted<'a> = &'a dyn Fn(&Type) -> bool;

fn holds(ty: &Type, wanted: Wanted) -> bool {
    wanted(ty)
        || match ty {
            Type::Struct(definition) => definition.fields.iter().any(|f| holds(&f.ty, wanted)),
            Type::Array(item, _) | Type::List(item, _) | Type::View(item) => holds(item, wanted),
            _ => false,
        }
}

pub(super) fn is_sequence(ty: &Type) -> bool {
    matches!(ty, Type::Array(..) | Type::List(..) | Type::View(_))
}

impl Generator {
    /// One of the variables that suit, and the newer ones more often.
    fn variable(&mut self, suits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let all: Vec<_> = self.variables.iter().filter(|variable| suits(variable)).collect();
        let last = all.len().checked_sub(1)?;
        Some(all[self.random.usize(..=last).max(self.random.usize(..=last))].clone())
    }

    /// A variable, field or item of a wanted type. It is never a constant expression.
    pub(super) fn place(&mut self, to: Use, depth: u32, wanted: Wanted) -> Option<(String, Type)> {
        let variable = self.variable(|variable| {
            let is_inside = !wanted(&variable.ty) || !variable.name.starts_with('C');
            (to == Use::Read || variable.mutable) && is_inside && holds(&variable.ty, wanted)
        })?;
        let (mut text, mut ty) = (variable.name, variable.ty);
        let is_constant = text.starts_with('C');
        while !wanted(&ty) {
            (text, ty) = match &ty {
                Type::Struct(definition) => {
                    let fields = definition.fields.iter().filter(|field| holds(&field.ty, wanted));
                    let field = self.random.choice(Vec::from_iter(fields))?;
                    (format!("{text}.{}", field.name), field.ty.clone())
                }
                _ => {
                    let index = self.index(&text, &ty, depth, is_constant);
                    (format!("{text}[{index}]"), ty.item()?.clone())
                }
            };
        }
        Some((text, ty))
    }

    pub(super) fn place_of(&mut self, to: Use, depth: u32, ty: &Type) -> Option<String> {
        Some(self.place(to, depth, &|found| found == ty)?.0)
    }

    /// The name of an `int`. There is always a global one.
    pub(super) fn int_variable(&mut self) -> String {
        self.variable(|variable| variable.ty == Type::INT)
            .map(|found| found.name)
            .unwrap_or_default()
    }

    /// An index that is most often in range, for reasons that the optimiser may or may not see.
    pub(super) fn index(&mut self, sequence: &str, ty: &Type, depth: u32, varies: bool) -> String {
        let length = if let Type::Array(_, length) = ty { Some(*length) } else { None };
        let counter = self.variable(|variable| {
            variable.indexes.as_deref() == Some(sequence)
                || variable.limit.is_some_and(|limit| limit <= length.unwrap_or(2))
        });
        if let Some(Variable { name, limit, .. }) = counter.filter(|_| self.chance(80)) {
            let slack = length.zip(limit).map_or(0, |(length, limit)| length.saturating_sub(limit));
            let offset = self.below(slack + 1) + u32::from(self.dares());
            return match (self.below(8), length) {
                (0, _) if self.dares() => format!("{name} - 1"),
                (1, Some(length)) => format!("{} - {name}", length - 1),
                (2..5, _) if offset > 0 => format!("{name} + {offset}"),
                _ => name,
            };
        }
        if !varies && (depth == 0 || self.chance(40)) {
            return self.below(length.unwrap_or(1)).to_string();
        }
        let inner = match depth {
            0 => self.int_variable(),
            _ => self.expression(&Type::INT, depth - 1),
        };
        let Some(length) = length else {
            return match self.below(3) {
                _ if self.dares() => inner,
                0 => format!("{sequence}.len() - 1"),
                _ => format!("({inner} & 63) % {sequence}.len()"),
            };
        };
        let (is_daring, mask) = (self.dares(), (1 << length.ilog2()) - 1);
        match (self.below(4), is_daring) {
            (0, false) => format!("({inner} & 255) % {length}"),
            (0, true) => format!("{inner} % {length}"),
            (1, _) => format!("clamp({inner}, 0, {})", length - u32::from(!is_daring)),
            (2, true) => inner,
            (_, true) => format!("{inner} & {}", 2 * mask + 1),
            (_, false) => format!("{inner} & {mask}"),
        }
    }

    /// Part or all of a sequence.
    pub(super) fn slice(&mut self, whole: &str, ty: &Type, depth: u32) -> String {
        if self.chance(55) {
            return whole.into();
        }
        let index = self.index(whole, ty, depth, false);
        match self.below(4) {
            0 if self.dares() => format!("{whole}[({index})..({})]", self.int_variable()),
            0 | 1 => format!("{whole}[0..({index}) + 1]"),
            _ => format!("{whole}[({index})..{whole}.len()]"),
        }
    }

    /// Something that passes for a `[item]`.
    pub(super) fn view(&mut self, to: Use, item: &Type, depth: u32) -> Option<String> {
        let wanted = |ty: &Type| is_sequence(ty) && ty.item() == Some(item);
        let (whole, ty) = self.place(to, depth, &wanted)?;
        Some(self.slice(&whole, &ty, depth))
    }

    /// Something that passes for a `string`.
    pub(super) fn text(&mut self, depth: u32) -> String {
        let place = self.place(Use::Read, depth, &Type::is_text);
        match place.filter(|_| self.context.in_text || self.chance(80)) {
            Some((whole, _)) if self.chance(15) => format!("{whole}.trim()"),
            Some((whole, ty)) if self.chance(40) => self.slice(&whole, &ty, depth),
            Some((whole, _)) => whole,
            None => self.literal(&Type::Text),
        }
    }
}
