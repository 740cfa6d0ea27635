//! Lets buffers whose lives do not overlap share their place in a frame.
//!
//! A variable lives until its block ends. A temporary lives until its statement ends, unless a
//! variable may be a view of it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::body::{Body, Flow, Location};
use crate::ir::{self, Object, Value};
use crate::typed::{Expr, Type};

/// An object up to this size is never shared, so that the optimiser can split it into cells.
const MAX_PRIVATE_BYTES: u32 = 32;

/// The objects of one frame that may be shared.
#[derive(Default)]
pub(super) struct SharedBuffers {
    /// The size of each, which is that of its largest user.
    sizes: FxHashMap<Value, u32>,
    /// Those in use, oldest first.
    busy: Vec<Value>,
    /// How many of those outlive the current statement.
    kept: usize,
    /// The others, by size.
    free: BTreeSet<(u32, Value)>,
}

impl SharedBuffers {
    /// Makes every object that is in use last until the current block ends.
    pub fn keep(&mut self) {
        self.kept = self.busy.len();
    }

    fn release_after(&mut self, count: usize) {
        self.free.extend(self.busy.drain(count..).map(|object| (self.sizes[&object], object)));
    }
}

impl Body<'_, '_> {
    /// Room in the frame for an aggregate.
    pub fn object(&mut self, ty: &Type) -> Value {
        match ty.size() {
            bytes @ ..=MAX_PRIVATE_BYTES if !ty.is_text() => self.code.object(bytes),
            bytes => self.buffer(bytes),
        }
    }

    /// Room in the frame that may have been used before.
    pub fn buffer(&mut self, bytes: u32) -> Value {
        let free = &mut self.buffers.free;
        let closest = free.range((bytes, Value::ZERO)..).next().or(free.last()).copied();
        let (size, object) = closest.unwrap_or_else(|| (bytes, self.code.object(bytes)));
        free.remove(&(size, object));
        self.buffers.sizes.insert(object, size.max(bytes));
        self.buffers.busy.push(object);
        object
    }

    pub fn block(&mut self, location: &Location, statements: &[Expr], ty: &Type) -> Flow {
        let Some((last, others)) = statements.split_last() else { return Ok(()) };
        let (outer, kept) = (self.buffers.busy.len(), self.buffers.kept);
        let flow = others.iter().try_for_each(|statement| {
            let before = self.buffers.busy.len();
            self.run(statement)?;
            self.buffers.release_after(before.max(self.buffers.kept));
            Ok(())
        });
        let flow = flow.and_then(|()| self.fill(location, last));
        if !ty.is_view() {
            self.buffers.release_after(outer);
            self.buffers.kept = kept;
        }
        flow
    }

    /// The finished function.
    pub fn finish(self) -> ir::Function {
        let mut function = self.code.finish();
        for (object, size) in self.buffers.sizes {
            if let Value::Address(Object::Frame(index), _) = object {
                function.objects[index as usize] = size;
            }
        }
        function
    }
}
