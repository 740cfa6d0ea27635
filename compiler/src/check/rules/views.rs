//! The rule that no view outlives what it looks at.
//!
//! Everything that can be viewed has an owner's depth: constant text is the shallowest, then
//! globals, parameters, and each block inside the last. A view may be held only at its owner's
//! depth or deeper, and only constant text may be stored in anything but a local variable.

use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Builtin, Expr, ExprKind, Function, LocalId, Type};

const CONSTANT: u32 = 0;
const GLOBAL: u32 = 1;
const PARAMETER: u32 = 2;

/// How often to go over a function before assuming the worst of its variables.
const PASSES: usize = 8;

/// What a view looks at.
#[derive(Clone, Copy, Default)]
struct Owner {
    depth: u32,
    span: Span,
}

struct Pass<'f> {
    function: &'f Function,
    /// The depth at which each variable is declared.
    declared: Vec<u32>,
    /// The deepest owner that each variable of a view type ever looks at.
    viewed: Vec<Owner>,
    depth: u32,
    /// Whether an assignment has deepened one of `viewed`, which code before it may have relied on.
    has_changed: bool,
    assumes_worst: bool,
    errors: Vec<Diagnostic>,
}

/// Whether `expr` is plainly constant text, whatever function it is in.
pub fn is_constant_text(expr: &Expr) -> bool {
    match &expr.kind {
        _ if expr.ty != Type::Text => matches!(expr.ty, Type::Never | Type::Unknown),
        ExprKind::Local(_) => false,
        ExprKind::Slice(whole, ..) => {
            matches!(whole.kind, ExprKind::Constant(_)) || is_constant_text(whole)
        }
        ExprKind::Builtin(Builtin::Trim, whole) => whole.iter().all(is_constant_text),
        ExprKind::Block(statements) => statements.last().is_none_or(is_constant_text),
        ExprKind::If(branches, otherwise) => branches
            .iter()
            .map(|(_, value)| value)
            .chain(otherwise.as_deref())
            .all(is_constant_text),
        ExprKind::Match(_, arms) => arms.iter().all(|arm| is_constant_text(&arm.body)),
        ExprKind::Try(body, _, handler) => is_constant_text(body) && is_constant_text(handler),
        _ => true,
    }
}

pub fn check(function: &Function) -> Vec<Diagnostic> {
    // What a task is given is constant text, or its own copy.
    let given = if function.is_task { CONSTANT } else { PARAMETER };
    let parameters = function.signature.parameters.len();
    let viewed = function.locals.iter().enumerate().map(|(position, local)| Owner {
        depth: if position < parameters { given } else { CONSTANT },
        span: local.span,
    });
    let mut pass = Pass {
        function,
        declared: vec![PARAMETER; function.locals.len()],
        viewed: viewed.collect(),
        depth: PARAMETER,
        has_changed: false,
        assumes_worst: false,
        errors: Vec::new(),
    };
    for round in 1.. {
        (pass.has_changed, pass.assumes_worst) = (false, round > PASSES);
        pass.errors.clear();
        match function.signature.result {
            Type::Text => pass.store(&function.body, "returned"),
            _ => _ = pass.owner(&function.body),
        }
        if !pass.has_changed {
            break;
        }
    }
    pass.errors
}

impl Pass<'_> {
    /// Checks `expr`, and gives the owner of what it views, or of the aggregate that it is.
    fn owner(&mut self, expr: &Expr) -> Owner {
        let at = |depth| Owner { depth, span: expr.span };
        let (constant, temporary) = (at(CONSTANT), at(self.depth));
        // Text that comes out of a global, a field, an item or a call is constant.
        let fresh = if expr.ty.is_view() { constant } else { temporary };
        match &expr.kind {
            ExprKind::Constant(_) => return constant,
            ExprKind::Global(_) if !expr.ty.is_view() => return at(GLOBAL),
            ExprKind::Local(id) if expr.ty.is_view() => return self.viewed[id.0],
            ExprKind::Local(id) => {
                return Owner { depth: self.declared[id.0], span: self.function[*id].span };
            }
            ExprKind::Field(whole, _) | ExprKind::Index(whole, _) | ExprKind::Slice(whole, ..) => {
                let mut owner = constant;
                expr.for_each_child(|child| {
                    let found = self.owner(child);
                    if std::ptr::eq(child, &**whole) {
                        owner = found;
                    }
                });
                if matches!(expr.kind, ExprKind::Slice(..)) || !expr.ty.is_view() {
                    return owner;
                }
            }
            ExprKind::Builtin(Builtin::Trim, arguments) => {
                return self.deepest(arguments.iter(), constant);
            }
            ExprKind::Builtin(Builtin::Push | Builtin::Insert | Builtin::Fill, arguments) => {
                if let Some((item, others)) = arguments.split_last() {
                    self.deepest(others.iter(), constant);
                    self.store(item, "stored in an item");
                }
            }
            ExprKind::Items(_) | ExprKind::Repeat(..) => {
                expr.for_each_child(|item| self.store(item, "stored in an item"))
            }
            ExprKind::Struct(_) => {
                expr.for_each_child(|field| self.store(field, "stored in a field"))
            }
            ExprKind::Spawn(..) => {
                expr.for_each_child(|argument| self.store(argument, "given to a task"))
            }
            ExprKind::Return(Some(value)) => self.store(value, "returned"),
            ExprKind::Let(id, value) => {
                let owner = self.owner(value);
                self.declared[id.0] = self.depth;
                let depth = if self.assumes_worst && self.function[*id].mutable {
                    self.depth
                } else {
                    owner.depth
                };
                if depth >= self.viewed[id.0].depth {
                    self.viewed[id.0] = Owner { depth, ..owner };
                }
            }
            ExprKind::Assign(place, value) => self.assign(place, value),
            ExprKind::Block(statements) => return self.block(statements, expr).unwrap_or(fresh),
            ExprKind::Each(id, ..) => {
                self.declared[id.0] = self.depth + 1;
                expr.for_each_child(|child| _ = self.owner(child));
            }
            ExprKind::If(..) | ExprKind::Match(..) | ExprKind::Try(..) if expr.ty.is_view() => {
                let mut values = Vec::new();
                expr.for_each_child(|child| values.push(child));
                if let ExprKind::Match(subject, _) = &expr.kind {
                    self.owner(subject);
                    values.remove(0);
                }
                return self.deepest(values.into_iter(), constant);
            }
            _ => expr.for_each_child(|child| _ = self.owner(child)),
        }
        fresh
    }

    /// Checks `exprs`, and gives the deepest owner of the views among them.
    fn deepest<'e>(&mut self, exprs: impl Iterator<Item = &'e Expr>, mut deepest: Owner) -> Owner {
        for expr in exprs {
            let owner = self.owner(expr);
            if expr.ty.is_view() && owner.depth > deepest.depth {
                deepest = owner;
            }
        }
        deepest
    }

    /// The owner of the block's value, if that is a view.
    fn block(&mut self, statements: &[Expr], block: &Expr) -> Option<Owner> {
        self.depth += 1;
        let owner = statements
            .iter()
            .map(|statement| self.owner(statement))
            .fold(None, |_, last| Some(last));
        self.depth -= 1;
        let (owner, value) = owner
            .zip(statements.last())
            .filter(|(_, value)| block.ty.is_view() && value.ty.is_view())?;
        if owner.depth <= self.depth {
            return Some(owner);
        }
        if std::ptr::eq(block, &self.function.body) {
            self.not_constant(value, owner, "returned");
        } else {
            self.escapes(value, owner);
        }
        None
    }

    fn assign(&mut self, place: &Expr, value: &Expr) {
        self.owner(place);
        match place.kind {
            ExprKind::Local(id) => self.assign_local(id, value),
            ExprKind::Global(_) => self.store(value, "stored in a global"),
            ExprKind::Field(..) => self.store(value, "stored in a field"),
            _ => self.store(value, "stored in an item"),
        }
    }

    fn assign_local(&mut self, id: LocalId, value: &Expr) {
        let owner = self.owner(value);
        if value.ty.is_view() && owner.depth > self.declared[id.0] {
            self.escapes(value, owner);
        } else if value.ty.is_view() && owner.depth > self.viewed[id.0].depth {
            self.viewed[id.0] = owner;
            self.has_changed = true;
        }
    }

    /// Checks a value that goes where only constant text may.
    fn store(&mut self, value: &Expr, fate: &str) {
        let owner = self.owner(value);
        if value.ty == Type::Text && owner.depth > CONSTANT {
            let last = if let ExprKind::Block(statements) = &value.kind {
                statements.last()
            } else {
                None
            };
            self.not_constant(last.unwrap_or(value), owner, fate);
        }
    }

    fn not_constant(&mut self, value: &Expr, owner: Owner, fate: &str) {
        let error = Diagnostic::error(
            format!("only constant text can be {fate} as a `string`"),
            value.span,
        )
        .label("this is a view, and could outlive the text that it looks at")
        .hint("to keep a copy of the text, use a type that owns it, such as `string<32>`");
        let origin = if owner.depth == PARAMETER {
            "the caller's text may be temporary"
        } else {
            "the text belongs to this"
        };
        let is_apart = owner.span.end <= value.span.start || owner.span.start >= value.span.end;
        self.errors.push(if is_apart { error.related(owner.span, origin) } else { error });
    }

    fn escapes(&mut self, value: &Expr, owner: Owner) {
        let error = Diagnostic::error("this view outlives what it looks at", value.span)
            .hint("declare what it looks at in the outer block, or copy it into an array or a `string<N>`");
        self.errors.push(match owner.span == value.span {
            true => error.label("this is gone at the end of its block"),
            false => error.related(owner.span, "this is gone at the end of its block"),
        });
    }
}
