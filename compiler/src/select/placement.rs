//! Where each function, import, task, global and constant goes in the image.

use super::{Level, limit};
use crate::diagnostic::Diagnostic;
use crate::ir::{CallGraph, FunctionId, ImportId, Object, Op, Program, SpawnId, Value};
use puce_vm::isa::CONSTANT_BIT;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The most RAM that globals can take.
const MAX_GLOBAL_BYTES: usize = 1 << 27;

#[derive(Default)]
pub struct Placement {
    /// The functions in the image, in order, and each one's index there.
    pub functions: Vec<FunctionId>,
    pub function_index: Vec<u32>,
    pub imports: Vec<ImportId>,
    /// Each `spawn`'s first task.
    pub spawns: FxHashMap<SpawnId, u32>,
    pub entry_task: u32,
    pub globals: Vec<u32>,
    pub global_cells: u32,
    constants: Vec<u32>,
    pub constant_bytes: Vec<u8>,
}

impl Placement {
    pub fn new(program: &Program, calls: &CallGraph, level: Level) -> Result<Self, Diagnostic> {
        let span = program.functions[0].span;
        let mut placement = Self { functions: calls.functions().collect(), ..Self::default() };
        let mut objects = BTreeSet::new();
        if level == Level::None {
            placement.functions = (0..program.functions.len() as u32).map(FunctionId).collect();
            objects.extend((0..program.globals.len() as u32).map(Object::Global));
            objects.extend((0..program.constants.len() as u32).map(Object::Constant));
        }
        placement.functions.sort();
        limit("functions", placement.functions.len(), u16::MAX.into(), span)?;
        placement.function_index = vec![0; program.functions.len()];
        let (mut imports, mut spawns) = (BTreeSet::new(), BTreeSet::new());
        for (index, id) in (0..).zip(&placement.functions) {
            placement.function_index[id.index()] = index;
            let function = &program.functions[id.index()];
            for inst in function.insts() {
                match inst.op {
                    Op::Firmware(import) => imports.insert(import),
                    Op::Spawn(spawn) => spawns.insert(spawn),
                    _ => false,
                };
            }
            let mut pending: Vec<Value> = function.values().collect();
            while let Some(value) = pending.pop() {
                if let Value::Address(object, _) = value
                    && objects.insert(object)
                    && let Object::Constant(index) = object
                {
                    pending
                        .extend(program.constants[index as usize].links.iter().map(|link| link.1));
                }
            }
        }
        placement.imports = imports.into_iter().collect();
        limit("firmware functions", placement.imports.len(), 256, span)?;

        let waits = |id: FunctionId| {
            program.functions[id.index()].insts().any(|inst| inst.op.waits(&program.imports))
        };
        let from_main = calls.reached_from(0..1);
        let main_waits = calls.functions().any(|id| from_main[id.index()] && waits(id));
        placement.entry_task = (main_waits && !program.exports.is_empty()).into();
        let mut tasks = placement.entry_task as usize + 1;
        for spawn in spawns {
            placement.spawns.insert(spawn, tasks as u32);
            let spawn = &program.spawns[spawn.index()];
            tasks += spawn.copies as usize;
            limit(
                "tasks",
                tasks,
                puce_vm::MAX_TASKS,
                program.functions[spawn.function.index()].span,
            )?;
        }
        placement.place_objects(program, objects, level)?;
        Ok(placement)
    }

    fn place_objects(
        &mut self,
        program: &Program,
        objects: BTreeSet<Object>,
        level: Level,
    ) -> Result<(), Diagnostic> {
        let (mut globals, mut constants) = (Vec::new(), Vec::new());
        for object in objects {
            match object {
                Object::Global(index) => globals.push(index as usize),
                Object::Constant(index) => constants.push(index as usize),
                Object::Frame(_) => {}
            }
        }
        if level != Level::None {
            // The short operands reach only the start.
            globals.sort_by_key(|&index| program.globals[index].bytes);
            constants.sort_by_key(|&index| program.constants[index].bytes.len());
        }
        self.globals = vec![0; program.globals.len()];
        let mut bytes = 0;
        for index in globals {
            self.globals[index] = bytes as u32;
            bytes += (program.globals[index].bytes as usize).next_multiple_of(4);
        }
        limit("bytes of variables", bytes, MAX_GLOBAL_BYTES, program.functions[0].span)?;
        self.global_cells = bytes as u32 / 4;

        self.constants = vec![0; program.constants.len()];
        for &index in &constants {
            self.constants[index] = self.constant_bytes.len() as u32;
            self.constant_bytes.extend(&program.constants[index].bytes);
        }
        for index in constants {
            for &(offset, value) in &program.constants[index].links {
                let (at, bits) = ((self.constants[index] + offset) as usize, self.bits(value));
                self.constant_bytes[at..at + 4].copy_from_slice(&bits.to_le_bytes());
            }
        }
        Ok(())
    }

    /// The bits of a value that is the same in every call.
    pub fn bits(&self, value: Value) -> u32 {
        match value {
            Value::Number(bits) => bits,
            Value::Function(function) => self.function_index[function.index()],
            Value::Address(Object::Global(index), offset) => {
                self.globals[index as usize].wrapping_add_signed(offset)
            }
            Value::Address(Object::Constant(index), offset) => {
                (CONSTANT_BIT | self.constants[index as usize]).wrapping_add_signed(offset)
            }
            Value::Temp(_) | Value::Address(Object::Frame(_), _) => {
                unreachable!("{value:?} is known only at run time")
            }
        }
    }
}
