//! The syntax tree in one uniform shape, for drawing and for JSON.

use serde::Serialize;

use crate::source::{Position, SourceFile, Span};
use crate::syntax::tree::*;

#[derive(Serialize)]
pub(super) struct Node {
    pub kind: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
    #[serde(flatten)]
    pub position: Position,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Node>,
}

impl Node {
    fn child(self, child: Node) -> Node {
        self.children([child])
    }

    fn children(mut self, children: impl IntoIterator<Item = Node>) -> Node {
        self.children.extend(children);
        self
    }
}

pub(super) fn of_file(file: &File, source: &SourceFile) -> Node {
    let nodes = Nodes { source };
    nodes.node("file", "", Span::default()).children(file.items.iter().map(|item| nodes.item(item)))
}

struct Nodes<'a> {
    source: &'a SourceFile,
}

fn prefixed(has_prefix: bool, prefix: &str, name: &Name) -> String {
    if has_prefix { format!("{prefix} {}", name.text) } else { name.text.clone() }
}

fn dotted<'a>(path: impl IntoIterator<Item = &'a Name>) -> String {
    path.into_iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(".")
}

fn quoted(bytes: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(bytes))
}

fn range_sign(inclusive: bool) -> &'static str {
    if inclusive { "..=" } else { ".." }
}

impl Nodes<'_> {
    fn node(&self, kind: &'static str, value: impl Into<String>, span: Span) -> Node {
        Node {
            kind,
            value: value.into(),
            position: self.source.position(span.start),
            children: Vec::new(),
        }
    }

    /// An optional part under a node that says which part it is.
    fn part(&self, kind: &'static str, value: Option<&Expr>) -> Option<Node> {
        value.map(|value| self.node(kind, "", value.span).child(self.expr(value)))
    }

    fn exprs<'a>(
        &'a self,
        values: impl IntoIterator<Item = &'a Expr>,
    ) -> impl Iterator<Item = Node> {
        values.into_iter().map(|value| self.expr(value))
    }

    fn item(&self, item: &Item) -> Node {
        let node = |kind, value: String| self.node(kind, value, item.span());
        match item {
            Item::Import(import) => node("import", dotted(&import.path)),
            Item::Function(function) => self.function(function),
            Item::Struct(it) => node("struct", prefixed(it.public, "pub", &it.name)).children(
                it.fields.iter().map(|field| {
                    self.node("field", &field.name.text, field.name.span)
                        .child(self.ty(&field.ty))
                        .children(self.exprs(&field.default))
                }),
            ),
            Item::Enum(it) => node("enum", prefixed(it.public, "pub", &it.name)).children(
                it.variants.iter().map(|variant| {
                    self.node("variant", &variant.name.text, variant.name.span)
                        .children(self.exprs(&variant.value))
                }),
            ),
            Item::Impl(it) => node("impl", it.name.text.clone())
                .children(it.functions.iter().map(|it| self.function(it))),
            Item::Test(test) => {
                node("test", quoted(test.name.as_bytes())).child(self.block(&test.body))
            }
            Item::Statement(statement) => self.statement(statement),
        }
    }

    fn function(&self, function: &Function) -> Node {
        let kind = match function.kind {
            FunctionKind::Plain => "fn",
            FunctionKind::Task => "task",
            FunctionKind::Extern { waits: false } => "extern fn",
            FunctionKind::Extern { waits: true } => "extern wait fn",
        };
        let name = dotted(function.module.iter().chain([&function.name]));
        let parameter = |mutable, name: &Name| {
            self.node("parameter", prefixed(mutable, "mut", name), name.span)
        };
        self.node(kind, if function.public { format!("pub {name}") } else { name }, function.span)
            .children(function.receiver.iter().map(|it| parameter(it.mutable, &it.name)))
            .children(
                function
                    .parameters
                    .iter()
                    .map(|it| parameter(it.mutable, &it.name).child(self.ty(&it.ty))),
            )
            .children(function.result.iter().map(|ty| self.result(ty)))
            .children(function.body.iter().map(|body| self.block(body)))
    }

    fn result(&self, ty: &Type) -> Node {
        self.node("result", "", ty.span).child(self.ty(ty))
    }

    fn ty(&self, ty: &Type) -> Node {
        let node = |kind| self.node(kind, "", ty.span);
        match &ty.kind {
            TypeKind::Named(path) => self.node("type", dotted(path), ty.span),
            TypeKind::OwnedText(size) => node("string type").child(self.expr(size)),
            TypeKind::Array(item, size) => {
                node("array type").children([self.ty(item), self.expr(size)])
            }
            TypeKind::List(item, size) => {
                node("list type").children([self.ty(item), self.expr(size)])
            }
            TypeKind::View(item) => node("view type").child(self.ty(item)),
            TypeKind::Function(parameters, result) => node("function type")
                .children(parameters.iter().map(|it| {
                    self.node("parameter", if it.mutable { "mut" } else { "" }, it.ty.span)
                        .child(self.ty(&it.ty))
                }))
                .children(result.iter().map(|ty| self.result(ty))),
            TypeKind::Error => node("error"),
        }
    }

    fn block(&self, block: &Block) -> Node {
        self.node("block", "", block.span)
            .children(block.statements.iter().map(|it| self.statement(it)))
    }

    fn statement(&self, statement: &Stmt) -> Node {
        let named = |kind, value: &str| self.node(kind, value, statement.span);
        let node = |kind| named(kind, "");
        match &statement.kind {
            StmtKind::Variable(it) => {
                let kind = match it.kind {
                    VariableKind::Const => "const",
                    VariableKind::Let => "let",
                    VariableKind::Var => "var",
                };
                named(kind, &prefixed(it.public, "pub", &it.name))
                    .children(it.ty.iter().map(|ty| self.ty(ty)))
                    .children(self.exprs(&it.value))
            }
            StmtKind::Assign { target, op, value } => {
                named("assign", &format!("{}=", op.map_or("", BinaryOp::symbol)))
                    .children(self.exprs([target, value]))
            }
            StmtKind::Expr(value) => self.expr(value),
            StmtKind::While { condition, body } => {
                node("while").children([self.expr(condition), self.block(body)])
            }
            StmtKind::Loop(body) => node("loop").child(self.block(body)),
            StmtKind::For { variable, source, body } => {
                let source = match &**source {
                    ForSource::Items(items) => self.expr(items),
                    ForSource::Range { start, end, inclusive, step } => self
                        .node("range", range_sign(*inclusive), start.span)
                        .children(self.exprs([start, end]))
                        .children(self.part("step", step.as_ref())),
                };
                named("for", &variable.text).children([source, self.block(body)])
            }
            StmtKind::Break => node("break"),
            StmtKind::Continue => node("continue"),
            StmtKind::Return(value) => node("return").children(self.exprs(value)),
            StmtKind::Every { period, body } => {
                node("every").children([self.expr(period), self.block(body)])
            }
            StmtKind::WaitUntil(condition) => node("wait until").child(self.expr(condition)),
            StmtKind::Yield => node("yield"),
            StmtKind::Spawn { stacks, task, arguments } => node("spawn")
                .children(self.part("stacks", stacks.as_deref()))
                .child(self.expr(task))
                .children(self.exprs(arguments)),
            StmtKind::Error => node("error"),
        }
    }

    fn expr(&self, expr: &Expr) -> Node {
        let named = |kind, value: &str| self.node(kind, value, expr.span);
        let node = |kind| named(kind, "");
        match &expr.kind {
            ExprKind::Int(value) => named("integer", &value.to_string()),
            ExprKind::Float(value) => named("float", &format!("{value:?}")),
            ExprKind::Duration(micros) => named("duration", &format!("{micros}us")),
            ExprKind::Bool(value) => named("bool", &value.to_string()),
            ExprKind::Text(bytes) => named("text", &quoted(bytes)),
            ExprKind::Interpolated(parts) => {
                node("interpolation").children(parts.iter().map(|part| match part {
                    TextPart::Text(bytes) => named("text", &quoted(bytes)),
                    TextPart::Value { value, span, .. } => {
                        let format =
                            self.source.text().get(value.span.end as usize..span.end as usize - 1);
                        self.node("value", format.unwrap_or("").trim(), *span)
                            .child(self.expr(value))
                    }
                }))
            }
            ExprKind::Name(name) => named("name", &name.text),
            ExprKind::Paren(inner) => self.expr(inner),
            ExprKind::Unary { op, operand } => {
                named("unary", op.symbol()).child(self.expr(operand))
            }
            ExprKind::Binary { op, op_span, left, right } => self
                .node("binary", op.symbol(), *op_span)
                .children([self.expr(left), self.expr(right)]),
            ExprKind::Cast { value, ty } => node("as").children([self.expr(value), self.ty(ty)]),
            ExprKind::Call { callee, arguments } => {
                node("call").child(self.expr(callee)).children(self.exprs(arguments))
            }
            ExprKind::Member { target, name } => {
                named("member", &name.text).child(self.expr(target))
            }
            ExprKind::Index { target, index } => {
                node("index").children([self.expr(target), self.expr(index)])
            }
            ExprKind::Slice { target, start, end, inclusive } => {
                named("slice", range_sign(*inclusive))
                    .child(self.expr(target))
                    .children(self.part("from", start.as_deref()))
                    .children(self.part("to", end.as_deref()))
            }
            ExprKind::Array(items) => node("array").children(self.exprs(items)),
            ExprKind::Repeat { value, count } => {
                node("repeat").children([self.expr(value), self.expr(count)])
            }
            ExprKind::Struct { path, fields } => {
                named("struct value", &dotted(path)).children(fields.iter().map(|it| {
                    self.node("field", &it.name.text, it.name.span).child(self.expr(&it.value))
                }))
            }
            ExprKind::Block(block) => self.block(block),
            ExprKind::If { branches, otherwise } => node("if")
                .children(
                    branches.iter().flat_map(|it| [self.expr(&it.condition), self.block(&it.body)]),
                )
                .children(otherwise.iter().map(|block| Node { kind: "else", ..self.block(block) })),
            ExprKind::Match { value, arms } => {
                node("match").child(self.expr(value)).children(arms.iter().map(|it| self.arm(it)))
            }
            ExprKind::Try(it) => {
                let value = it.error.as_ref().map_or(String::new(), |name| name.text.clone());
                node("try").children([
                    self.block(&it.body),
                    Node { kind: "catch", value, ..self.block(&it.handler) },
                ])
            }
            ExprKind::Error => node("error"),
        }
    }

    fn arm(&self, arm: &Arm) -> Node {
        let patterns = arm.patterns.iter().map(|pattern| match &pattern.kind {
            PatternKind::Wildcard => self.node("pattern", "_", pattern.span),
            PatternKind::Value(value) => {
                self.node("pattern", "", pattern.span).child(self.expr(value))
            }
            PatternKind::Range { start, end, inclusive } => self
                .node("pattern", range_sign(*inclusive), pattern.span)
                .children(self.part("from", start.as_ref()))
                .children(self.part("to", end.as_ref())),
        });
        self.node("arm", "", arm.patterns[0].span).children(patterns).child(self.expr(&arm.body))
    }
}
