//! The few elements of memory whose values are known, so that reading them again is not needed.

use super::facts::Facts;
use crate::ir::{Object, Value, Width};

const MAX_ELEMENTS: usize = 12;

/// `reference[index]`
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub width: Width,
    pub reference: Value,
    pub index: Value,
}

impl Element {
    /// The bytes of its object that it may be, if it is at a known address.
    fn extent(self, facts: &Facts) -> Option<std::ops::Range<i64>> {
        let Value::Address(_, offset) = self.reference else { return None };
        let indices = facts.range(self.index);
        let at = |index: i64| i64::from(offset) + index * i64::from(self.width.bytes());
        // Beyond these, an address could wrap round.
        let extent = at(indices.low.into())..at(i64::from(indices.high) + 1);
        (extent.start >= i32::MIN.into() && extent.end <= i32::MAX.into()).then_some(extent)
    }

    /// Whether writing one can change the other.
    fn may_overlap(self, other: Self, facts: &Facts) -> bool {
        // As a variable part that both may share, and a number of bytes.
        let parts = |Self { width, reference, index }: Self| {
            let (reference, offset) = match reference {
                Value::Address(object, offset) => (Value::Address(object, 0), offset as u32),
                _ => (reference, 0),
            };
            match index {
                Value::Number(n) => {
                    ((reference, None), offset.wrapping_add(n.wrapping_mul(width.bytes())))
                }
                _ => ((reference, Some((index, width.bytes()))), offset),
            }
        };
        let ((shared, at), (other_shared, other_at)) = (parts(self), parts(other));
        match (facts.object(self.reference), facts.object(other.reference)) {
            (Some(Object::Constant(_)), _) => false,
            (Some(a), Some(b)) if a != b => false,
            _ if shared == other_shared => {
                at.wrapping_sub(other_at) < other.width.bytes()
                    || other_at.wrapping_sub(at) < self.width.bytes()
            }
            _ => self
                .extent(facts)
                .zip(other.extent(facts))
                .is_none_or(|(a, b)| a.start < b.end && b.start < a.end),
        }
    }
}

#[derive(Clone, Default)]
pub struct Memory(Vec<(Element, Value)>);

impl Memory {
    pub fn get(&self, element: Element) -> Option<Value> {
        self.0.iter().find(|(known, _)| *known == element).map(|&(_, value)| value)
    }

    pub fn holds(&mut self, element: Element, value: Value) {
        self.0.truncate(MAX_ELEMENTS - 1);
        self.0.insert(0, (element, value));
    }

    /// Forgets what a write to `element` may have changed.
    pub fn written(&mut self, element: Element, facts: &Facts) {
        self.0.retain(|(known, _)| !known.may_overlap(element, facts));
    }

    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// Keeps what `other` knows too.
    pub fn meet(&mut self, other: &Self) {
        self.0.retain(|known| other.0.contains(known));
    }
}
