//! What a plan must print. Each item is a cell that views share, and a list that loses or shifts any
//! of its items takes new cells for them all.

use std::cell::{Cell, RefCell};
use std::fmt::Write;
use std::rc::Rc;

use crate::plan::{Block, CAPACITY, Call, GLOBALS, Items, List, Plan, Statement};

type View = Vec<Rc<Cell<i32>>>;
type Owner = Rc<RefCell<View>>;

fn cells(items: Vec<i32>) -> View {
    items.into_iter().map(|item| Rc::new(item.into())).collect()
}

fn numbers(view: &View) -> Vec<i32> {
    view.iter().map(|cell| cell.get()).collect()
}

fn new_owner() -> Owner {
    Rc::new(cells(vec![1, 2, 3]).into())
}

#[derive(Clone, Default)]
struct Scope {
    own: Owner,
    parameter: Owner,
    views: Vec<Owner>,
}

struct Model<'p> {
    plan: &'p Plan,
    globals: [Owner; GLOBALS.len()],
    turns: std::slice::Iter<'p, Statement>,
    output: String,
}

pub fn output(plan: &Plan) -> String {
    let globals = GLOBALS.map(|_| new_owner());
    let mut model = Model { plan, globals, turns: plan.turns.iter(), output: String::new() };
    let (view, list) = (model.globals[0].borrow().clone(), model.globals[1].clone());
    model.call(plan.functions.len() - 1, view, list);
    let all = model.globals.map(|list| format!("{:?}", numbers(&list.borrow())));
    model.output + &all.join(" ") + "\n"
}

impl Model<'_> {
    fn call(&mut self, function: usize, view: View, parameter: Owner) {
        let scope = Scope { own: new_owner(), parameter, views: vec![Rc::new(view.into())] };
        self.block(&self.plan.functions[function], &scope);
    }

    fn block(&mut self, block: &Block, scope: &Scope) {
        let mut scope = scope.clone();
        block.iter().for_each(|statement| self.statement(statement, &mut scope));
    }

    fn owner(&self, list: List, scope: &Scope) -> Owner {
        match list {
            List::Global(nth) => self.globals[nth].clone(),
            List::Own => scope.own.clone(),
            List::Parameter => scope.parameter.clone(),
        }
    }

    fn view(&self, items: Items, scope: &Scope) -> View {
        match items {
            Items::Of(list) => self.owner(list, scope).borrow().clone(),
            Items::View(nth) => scope.views[nth].borrow().clone(),
        }
    }

    /// An operand, after a later one has run `later`. Only a named view sees what that wrote.
    fn operand(&mut self, items: Items, later: &Block, scope: &Scope) -> View {
        let view = self.view(items, scope);
        let before = numbers(&view);
        self.block(later, scope);
        let is_as_it_was = numbers(&view) == before;
        if is_as_it_was || matches!(items, Items::View(_)) { view } else { cells(before) }
    }

    /// Gives a list new cells, unless it has `length` items.
    fn rebuild(&self, list: List, scope: &Scope, length: usize, change: impl Fn(&mut Vec<i32>)) {
        let owner = self.owner(list, scope);
        let mut items = numbers(&owner.borrow());
        if items.len() != length {
            change(&mut items);
            owner.replace(cells(items));
        }
    }

    fn statement(&mut self, statement: &Statement, scope: &mut Scope) {
        match *statement {
            Statement::Print(items) => {
                writeln!(self.output, "{:?}", numbers(&self.view(items, scope))).unwrap();
            }
            Statement::Push(list, item) => {
                let owner = self.owner(list, scope);
                owner.borrow_mut().push(Rc::new(item.into()));
                owner.borrow_mut().truncate(CAPACITY);
            }
            Statement::Write(list, item) => {
                self.view(Items::Of(list), scope).iter().take(1).for_each(|first| first.set(item));
            }
            Statement::Pop(list) => self.rebuild(list, scope, 0, |items| _ = items.pop()),
            Statement::RemoveFirst(list) => {
                self.rebuild(list, scope, 0, |items| _ = items.remove(0))
            }
            Statement::InsertFirst(list, item) => {
                self.rebuild(list, scope, CAPACITY, |items| items.insert(0, item));
            }
            Statement::Clear(list) => _ = self.owner(list, scope).take(),
            Statement::Assign(list, item) => _ = self.owner(list, scope).replace(cells(vec![item])),
            Statement::Let(items) => scope.views.push(Rc::new(self.view(items, scope).into())),
            Statement::Rebind(view, items) => {
                _ = scope.views[view].replace(self.view(items, scope))
            }
            Statement::For(items, ref body, stops) => {
                for cell in self.view(items, scope).iter().take(if stops { 1 } else { CAPACITY }) {
                    writeln!(self.output, "{}", cell.get()).unwrap();
                    self.block(body, scope);
                }
            }
            Statement::If(list, ref yes, ref no) => {
                let is_even = self.view(Items::Of(list), scope).len().is_multiple_of(2);
                self.block(if is_even { yes } else { no }, scope);
            }
            Statement::Twice(ref body) => (0..2).for_each(|_| self.block(body, scope)),
            Statement::Try(ref body, ref handler) => {
                self.block(body, scope);
                self.block(handler, scope);
            }
            Statement::PrintBefore(items, ref later) => {
                let view = self.operand(items, later, scope);
                writeln!(self.output, "{:?} 0", numbers(&view)).unwrap();
            }
            Statement::Call(Call { function, items, list, ref meanwhile, .. }) => {
                let view = self.operand(items, meanwhile, scope);
                self.call(function, view, self.owner(list, scope));
            }
            Statement::Yield => {
                if let Some(turn) = self.turns.next() {
                    self.statement(turn, &mut Scope::default());
                }
            }
        }
    }
}
