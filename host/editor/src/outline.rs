//! A document's outline, from its syntax tree.

use puce_compiler::source::{SourceFile, Span};
use puce_compiler::syntax::parse;
use puce_compiler::syntax::tree::{ExprKind, Function, Item, Name, StmtKind, VariableKind};
use serde_json::{Value, json};

use crate::Reply;
use crate::protocol::{Params, Range};
use crate::workspace::Workspace;

/// The protocol's `SymbolKind`.
#[derive(Clone, Copy)]
enum Symbol {
    Module = 2,
    Method = 6,
    Field = 8,
    Enum = 10,
    Function = 12,
    Variable = 13,
    Constant = 14,
    Object = 19,
    Variant = 22,
    Struct = 23,
}

struct Outline<'a> {
    source: &'a SourceFile,
}

pub fn outline(workspace: &mut Workspace, params: &Params) -> Reply {
    let (analysis, _) = workspace.at_cursor(params)?;
    let declared: std::collections::HashSet<Span> =
        analysis.index.definitions.iter().filter_map(|it| it.span).collect();
    let outline = Outline { source: analysis.source() };
    let items = parse(&analysis.sources, analysis.file).file.items;
    Ok(items
        .iter()
        .filter_map(|item| outline.item(item, |name| declared.contains(&name.span)))
        .collect())
}

impl Outline<'_> {
    fn symbol(
        &self,
        kind: Symbol,
        name: &Name,
        whole: Span,
        children: Vec<Value>,
    ) -> Option<Value> {
        (!name.text.trim().is_empty()).then(|| {
            json!({
                "name": name.text,
                "kind": kind as u8,
                "range": Range::of(self.source, whole.to(name.span)),
                "selectionRange": Range::of(self.source, name.span),
                "children": children,
            })
        })
    }

    fn leaves<'a>(&self, kind: Symbol, names: impl Iterator<Item = &'a Name>) -> Vec<Value> {
        names.filter_map(|name| self.symbol(kind, name, name.span, Vec::new())).collect()
    }

    fn function(&self, function: &Function) -> Option<Value> {
        let kind = if function.receiver.is_some() { Symbol::Method } else { Symbol::Function };
        self.symbol(kind, &function.name, function.span, Vec::new())
    }

    /// `declares` says whether an assignment is the one that declares its name.
    fn item(&self, item: &Item, declares: impl Fn(&Name) -> bool) -> Option<Value> {
        let symbol = |kind, name, children| self.symbol(kind, name, item.span(), children);
        match item {
            Item::Import(it) => symbol(Symbol::Module, it.path.last()?, Vec::new()),
            Item::Function(function) => self.function(function),
            Item::Struct(it) => symbol(
                Symbol::Struct,
                &it.name,
                self.leaves(Symbol::Field, it.fields.iter().map(|it| &it.name)),
            ),
            Item::Enum(it) => symbol(
                Symbol::Enum,
                &it.name,
                self.leaves(Symbol::Variant, it.variants.iter().map(|it| &it.name)),
            ),
            Item::Impl(it) => {
                let name = Name { text: format!("impl {}", it.name.text), span: it.name.span };
                self.symbol(
                    Symbol::Object,
                    &name,
                    it.span,
                    it.functions.iter().filter_map(|it| self.function(it)).collect(),
                )
            }
            Item::Test(it) => {
                let name = Name { text: format!("test \"{}\"", it.name), span: it.name_span };
                self.symbol(Symbol::Function, &name, it.span, Vec::new())
            }
            Item::Statement(statement) => match &statement.kind {
                StmtKind::Variable(it) if it.kind == VariableKind::Const => {
                    symbol(Symbol::Constant, &it.name, Vec::new())
                }
                StmtKind::Variable(it) => symbol(Symbol::Variable, &it.name, Vec::new()),
                StmtKind::Assign { target, .. } => match &target.kind {
                    ExprKind::Name(name) if declares(name) => {
                        symbol(Symbol::Variable, name, Vec::new())
                    }
                    _ => None,
                },
                _ => None,
            },
        }
    }
}
