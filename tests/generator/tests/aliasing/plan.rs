//! A random script, as a tree.

/// The global lists, as a script names them.
pub const GLOBALS: [&str; 4] = ["plain", "pair.left", "pair.right", "rows[1]"];
/// The most items in a list.
pub const CAPACITY: usize = 5;

/// What a script may do besides reading and pushing.
#[derive(Clone, Copy)]
pub struct Taste {
    pub removes: bool,
    pub writes: bool,
    /// Whether later operands run code, and views are assigned.
    pub tangles: bool,
}

/// Every function has a list of its own, a view parameter and a `mut` list parameter.
#[derive(Clone, Copy)]
pub enum List {
    Global(usize),
    Own,
    Parameter,
}

#[derive(Clone, Copy)]
pub enum Items {
    Of(List),
    /// A view by its number in scope. The parameter is the first.
    View(usize),
}

pub enum Statement {
    Print(Items),
    Push(List, i32),
    Write(List, i32),
    Pop(List),
    RemoveFirst(List),
    InsertFirst(List, i32),
    Clear(List),
    Assign(List, i32),
    /// Names a view for the rest of its block.
    Let(Items),
    /// Gives a named view other items.
    Rebind(usize, Items),
    /// Prints each item and runs the body. With `true`, it stops after the first.
    For(Items, Block, bool),
    /// Chooses by whether the length is even.
    If(List, Block, Block),
    Twice(Block),
    /// A block that ends in a fault, and the handler.
    Try(Block, Block),
    /// Prints the items, with a later operand that runs the block.
    PrintBefore(Items, Block),
    Call(Call),
    /// Lets the other task take one of its turns.
    Yield,
}

pub struct Call {
    pub function: usize,
    pub items: Items,
    pub list: List,
    pub is_by_value: bool,
    /// What the last argument runs.
    pub meanwhile: Block,
}

pub type Block = Vec<Statement>;

/// The outermost code calls the last function. A function calls only those before it.
pub struct Plan {
    pub functions: Vec<Block>,
    /// What the other task does on each turn.
    pub turns: Block,
}

struct Planner {
    random: fastrand::Rng,
    taste: Taste,
    functions: usize,
    /// Every item is a number of its own, so that a wrong one shows.
    last_item: i32,
}

impl Plan {
    pub fn new(seed: u64, taste: Taste) -> Plan {
        let random = fastrand::Rng::with_seed(seed);
        let mut planner = Planner { random, taste, functions: 0, last_item: 100 };
        let functions = (0..3).map(|earlier| {
            planner.functions = earlier;
            planner.block(2, 1)
        });
        let functions = functions.collect();
        let turns = (0..planner.random.usize(..3)).map(|_| {
            let list = List::Global(planner.random.usize(..GLOBALS.len()));
            planner.change(list)
        });
        Plan { functions, turns: turns.collect() }
    }
}

impl Planner {
    fn list(&mut self) -> List {
        match self.random.usize(..8) {
            0 => List::Own,
            1..4 => List::Parameter,
            4 | 5 => List::Global(1),
            _ => List::Global(self.random.usize(..GLOBALS.len())),
        }
    }

    fn items(&mut self, views: usize) -> Items {
        match self.random.bool() {
            true => Items::View(self.random.usize(..views)),
            false => Items::Of(self.list()),
        }
    }

    fn change(&mut self, list: List) -> Statement {
        self.last_item += 1;
        let (Taste { removes, writes, .. }, item) = (self.taste, self.last_item);
        match self.random.u32(..9) {
            0 if removes => Statement::Pop(list),
            1 if removes => Statement::RemoveFirst(list),
            2 if removes => Statement::InsertFirst(list, item),
            3 if removes => Statement::Clear(list),
            4 if removes => Statement::Assign(list, item),
            5 | 6 if writes => Statement::Write(list, item),
            _ => Statement::Push(list, item),
        }
    }

    fn block(&mut self, depth: u32, mut views: usize) -> Block {
        let mut block = Vec::new();
        for _ in 0..=self.random.u32(..2 + 2 * depth) {
            let statement = self.statement(depth, views);
            views += usize::from(matches!(statement, Statement::Let(_)));
            block.push(statement);
        }
        block
    }

    fn statement(&mut self, depth: u32, views: usize) -> Statement {
        let (items, list) = (self.items(views), self.list());
        let inner = |this: &mut Self| this.block(depth - 1, views);
        match (self.random.u32(..22), depth) {
            (0..4, _) => Statement::Print(Items::View(self.random.usize(..views))),
            (4 | 5, _) => Statement::Let(items),
            (6, _) => Statement::Yield,
            (7..10, _) if self.functions > 0 => {
                let runs_code = self.taste.tangles && depth > 0 && self.random.bool();
                Statement::Call(Call {
                    function: self.random.usize(..self.functions),
                    items,
                    list,
                    is_by_value: self.random.u32(..4) == 0,
                    meanwhile: if runs_code { inner(self) } else { Vec::new() },
                })
            }
            (10 | 11, 1..) => Statement::For(items, inner(self), self.random.bool()),
            (12, 1..) => Statement::If(list, inner(self), inner(self)),
            (13, 1..) => Statement::Twice(inner(self)),
            (14, 1..) => Statement::Try(inner(self), inner(self)),
            (15 | 16, 1..) if self.taste.tangles => Statement::PrintBefore(items, inner(self)),
            (17 | 18, _) if self.taste.tangles && views > 1 => {
                Statement::Rebind(self.random.usize(1..views), items)
            }
            _ => self.change(list),
        }
    }
}
