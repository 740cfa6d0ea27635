//! What a script means, found by walking its typed tree.
//!
//! This shares nothing with lowering or the VM: it has its own memory, arithmetic and scheduler,
//! and formats with Rust's macros.

mod arithmetic;
mod builtin;
mod evaluate;
mod memory;
mod place;
mod show;

use std::mem::take;
use std::rc::Rc;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use puce_compiler::typed::{FunctionId, Program};
use puce_vm::FaultKind;

use self::memory::{Memory, Value};
use crate::Transcript;
use crate::firmware::ENTRY_ARGUMENTS;

/// The most expressions that a script may evaluate. Shrinking makes endless loops.
const MAX_STEPS: u32 = 400_000;
const MAX_CALL_DEPTH: u32 = 40;
const STACK_BYTES: usize = 16 << 20;

/// Why a script has no one meaning that this interpreter can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inconclusive {
    /// It runs too long or recurses too deeply.
    TooLong,
    /// It pads or cuts bytes that are not UTF-8, which the language leaves open.
    Unspecified,
    /// It needs a reference to be both shared and a copy, so the compiler refuses it.
    Aliased,
}

#[derive(Clone, Debug)]
struct Fault {
    kind: FaultKind,
    message: Vec<u8>,
}

/// Why an expression has no value.
enum Exit {
    Break,
    Continue,
    Return(Value),
    Fault(Fault),
    GiveUp(Inconclusive),
}

type Flow<T = Value> = Result<T, Exit>;

impl From<FaultKind> for Exit {
    fn from(kind: FaultKind) -> Self {
        Self::Fault(Fault { kind, message: Vec::new() })
    }
}

/// All that tasks share. The running task owns it.
#[derive(Default)]
struct World {
    memory: Memory,
    globals: Vec<usize>,
    constants: Vec<usize>,
    caught: Vec<Fault>,
    output: String,
    now: i64,
    steps: u32,
    /// The `spawn` of each living task, by the address of its node.
    living: Vec<usize>,
    /// Tasks that the scheduler has yet to hear of.
    spawned: Vec<(usize, FunctionId, Vec<Value>)>,
}

/// One task's walk through the tree.
struct Walker<'a> {
    program: &'a Program,
    world: World,
    /// Gives the world back until a time.
    yielder: &'a Yielder<World, (World, i64)>,
    /// The address of each local of the current function.
    frame: Vec<usize>,
    depth: u32,
}

impl Walker<'_> {
    fn wait_until(&mut self, time: i64) {
        self.world = self.yielder.suspend((take(&mut self.world), time));
    }
}

struct Task {
    walk: Coroutine<World, (World, i64), (World, Flow)>,
    spawn: Option<usize>,
    wake: i64,
    /// Whether it has had its turn at this wake time.
    yielded: bool,
}

/// Runs the outermost code and its tasks, then each entry point on [`ENTRY_ARGUMENTS`].
pub fn interpret(program: &Rc<Program>) -> Result<Transcript, Inconclusive> {
    let mut world = World::default();
    for global in &program.globals {
        world.globals.push(world.memory.zeroed(&global.ty));
    }
    for constant in &program.constants {
        world.constants.push(world.memory.constant(&constant.ty, &constant.value));
    }
    let mut run_all = || {
        schedule(program, &mut world, program.main, Vec::new())?;
        for entry in &program.entries {
            for argument in ENTRY_ARGUMENTS {
                let argument = vec![Value::Int(argument.into())];
                let result = schedule(program, &mut world, entry.function, argument)?;
                world.output += &format!("{}\n", result.int());
            }
        }
        Ok(())
    };
    let fault = match run_all() {
        Err(Exit::GiveUp(why)) => return Err(why),
        Err(Exit::Fault(Fault { kind, message })) => {
            Some((kind, String::from_utf8_lossy(&message).into()))
        }
        _ => None,
    };
    Ok(Transcript { output: world.output, fault })
}

/// Runs a function and every task that it starts, and gives its result.
fn schedule(program: &Rc<Program>, world: &mut World, first: FunctionId, args: Vec<Value>) -> Flow {
    let start = |spawn, function, args, wake| {
        let program = program.clone();
        let stack = DefaultStack::new(STACK_BYTES).expect("there is memory for a stack");
        let walk = Coroutine::with_stack(stack, move |yielder, world| {
            let mut walker =
                Walker { program: &program, world, yielder, frame: Vec::new(), depth: 0 };
            let result = walker.call(function, args);
            (walker.world, result)
        });
        Task { walk, spawn, wake, yielded: false }
    };
    let mut tasks = vec![start(None, first, args, world.now)];
    let mut result = Value::Unit;
    while let Some(nth) = (0..tasks.len()).min_by_key(|&n| (tasks[n].wake, tasks[n].yielded)) {
        if tasks[nth].yielded {
            tasks.iter_mut().for_each(|task| task.yielded = false);
        }
        let task = &mut tasks[nth];
        world.now = world.now.max(task.wake);
        match task.walk.resume(take(world)) {
            CoroutineResult::Yield(pause) => {
                (*world, task.wake) = pause;
                task.yielded = task.wake <= world.now;
            }
            CoroutineResult::Return((returned, outcome)) => {
                *world = returned;
                let value = outcome?;
                match world.living.iter().position(|&spawn| Some(spawn) == task.spawn) {
                    Some(living) => _ = world.living.swap_remove(living),
                    None => result = value,
                }
                tasks.remove(nth);
            }
        }
        for (spawn, function, args) in take(&mut world.spawned) {
            tasks.push(start(Some(spawn), function, args, world.now));
        }
    }
    Ok(result)
}
