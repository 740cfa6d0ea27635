//! Turns the parts of objects into variables, where every access to them is at a fixed place.

use crate::ir::{Binary, Function, Global, Inst, Object, Op, Origin, Value, Variable, Width};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most fields of an object that is split.
const MAX_FIELDS: usize = 32;

/// A part of an object that is only ever read and written whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub object: Object,
    pub offset: i32,
    pub width: Width,
}

impl Field {
    /// The field that an instruction reads or writes, if its place is fixed.
    pub fn of(inst: &Inst) -> Option<Self> {
        match (inst.op, &inst.args[..]) {
            (
                Op::Read(width) | Op::Write(width),
                &[Value::Address(object, offset), Value::ZERO, ..],
            ) => Some(Self { object, offset, width }),
            _ => None,
        }
    }

    pub fn address(self) -> Value {
        Value::Address(self.object, self.offset)
    }
}

/// For each object that some code mentions, its fields, or None if a reference to it goes anywhere.
#[derive(Default)]
pub struct Shapes(FxHashMap<Object, Option<BTreeMap<i32, Width>>>);

impl Shapes {
    pub fn add(&mut self, function: &Function, globals: &[Global]) {
        // Code behind a check that always fails can name a place outside its object.
        let is_inside = |field: &Field| {
            let bytes = match field.object {
                Object::Frame(index) => function.objects[index as usize],
                Object::Global(index) => {
                    globals.get(index as usize).map_or(0, |global| global.bytes)
                }
                Object::Constant(_) => 0,
            };
            (field.offset as u32).saturating_add(field.width.bytes()) <= bytes
        };
        for block in &function.blocks {
            for inst in &block.insts {
                let field = Field::of(inst).filter(is_inside);
                field.inspect(|&field| self.add_field(field));
                inst.args[usize::from(field.is_some())..].iter().for_each(|&arg| self.escapes(arg));
            }
            block.exit.values().for_each(|value| self.escapes(value));
        }
    }

    fn escapes(&mut self, value: Value) {
        if let Value::Address(object, _) = value {
            self.0.insert(object, None);
        }
    }

    fn add_field(&mut self, Field { object, offset, width }: Field) {
        let shape = self.0.entry(object).or_insert(Some(BTreeMap::new()));
        let Some(fields) = shape else { return };
        let clashes = |(&other, &other_width): (&i32, &Width)| {
            (other, other_width) != (offset, width)
                && ((offset.wrapping_sub(other) as u32) < other_width.bytes()
                    || (other.wrapping_sub(offset) as u32) < width.bytes())
        };
        let clash = fields.iter().any(clashes);
        fields.insert(offset, width);
        if clash || fields.len() > MAX_FIELDS {
            *shape = None;
        }
    }

    /// The field that an instruction reads or writes, if no other access can reach it.
    pub fn field(&self, inst: &Inst) -> Option<Field> {
        let is_plain = |field: &Field| self.0.get(&field.object).is_some_and(Option::is_some);
        Field::of(inst).filter(is_plain)
    }
}

/// The variables that stand in for fields, in the order of their first use.
#[derive(Default)]
pub struct FieldVariables {
    variables: FxHashMap<Field, Variable>,
    pub fields: Vec<(Field, Variable)>,
}

impl FieldVariables {
    /// Makes the accesses in `block` to the fields that `pick` gives use variables.
    pub fn rewrite(
        &mut self,
        function: &mut Function,
        block: crate::ir::BlockId,
        pick: impl Fn(&Inst) -> Option<Field>,
    ) {
        let mut insts = Vec::new();
        for mut inst in std::mem::take(&mut function[block].insts) {
            if let Some(field) = pick(&inst) {
                let variable = *self
                    .variables
                    .entry(field)
                    .or_insert_with(|| self.fields.push_mut((field, function.new_variable())).1);
                (inst.op, inst.args) = match inst.args.get(2) {
                    None => (Op::Get(variable), Default::default()),
                    Some(&value) => {
                        let stored =
                            truncate(function, &mut insts, value, field.width, inst.origin);
                        (Op::Set(variable), [stored][..].into())
                    }
                };
            }
            insts.push(inst);
        }
        function[block].insts = insts;
    }
}

/// What reading would give after writing `value`. Its range usually makes this vanish.
fn truncate(
    function: &mut Function,
    insts: &mut Vec<Inst>,
    value: Value,
    width: Width,
    origin: Origin,
) -> Value {
    let mut apply = |op, a, b| {
        let result = function.new_temp();
        insts.push(Inst::new(Op::Binary(op), &[a, Value::Number(b)], Some(result), origin));
        Value::Temp(result)
    };
    let spare_bits = 32 - 8 * width.bytes();
    match width {
        Width::Word => value,
        Width::U8 | Width::U16 => apply(Binary::And, value, u32::MAX >> spare_bits),
        Width::I8 | Width::I16 => {
            let raised = apply(Binary::Shl, value, spare_bits);
            apply(Binary::Shr, raised, spare_bits)
        }
    }
}

/// Replaces the fields that `pick` gives by variables that start as zero. Says whether there were any.
pub fn split(function: &mut Function, pick: impl Fn(&Inst) -> Option<Field>) -> bool {
    let mut field_variables = FieldVariables::default();
    function.ids().for_each(|block| field_variables.rewrite(function, block, &pick));
    let origin = function.blocks[0].exit_origin;
    let zero = |&(_, variable): &(Field, Variable)| {
        Inst::new(Op::Set(variable), &[Value::ZERO], None, origin)
    };
    function.blocks[0].insts.splice(..0, field_variables.fields.iter().map(zero));
    !field_variables.fields.is_empty()
}

/// Splits the objects of the frame that allow it, and frees those that are no longer mentioned.
pub fn split_frame(function: &mut Function) -> bool {
    if function.objects.iter().all(|&bytes| bytes == 0) {
        return false;
    }
    let mut shapes = Shapes::default();
    shapes.add(function, &[]);
    for (index, bytes) in (0..).zip(&mut function.objects) {
        if !matches!(shapes.0.get(&Object::Frame(index)), Some(None)) {
            *bytes = 0;
        }
    }
    split(function, |inst| {
        shapes.field(inst).filter(|field| matches!(field.object, Object::Frame(_)))
    })
}
