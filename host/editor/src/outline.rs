//! A document's outline, from its syntax tree.

use lsp_types::{DocumentSymbol, DocumentSymbolParams, SymbolKind};
use puce_compiler::source::{SourceFile, Span};
use puce_compiler::syntax::parse;
use puce_compiler::syntax::tree::{ExprKind, Function, Item, Name, StmtKind, VariableKind};

use crate::Reply;
use crate::positions::range_of;
use crate::workspace::Workspace;

struct Outline<'a> {
    source: &'a SourceFile,
}

pub fn outline(
    workspace: &mut Workspace,
    params: DocumentSymbolParams,
) -> Reply<Vec<DocumentSymbol>> {
    let analysis = workspace.analysis_of_open(&params.text_document.uri)?;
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
        kind: SymbolKind,
        name: &Name,
        whole: Span,
        children: Vec<DocumentSymbol>,
    ) -> Option<DocumentSymbol> {
        (!name.text.trim().is_empty()).then(|| DocumentSymbol {
            name: name.text.clone(),
            kind,
            range: range_of(self.source, whole.to(name.span)),
            selection_range: range_of(self.source, name.span),
            children: Some(children),
            detail: None,
            tags: None,
            #[expect(deprecated, reason = "the type has no default to leave it to")]
            deprecated: None,
        })
    }

    fn leaves<'a>(
        &self,
        kind: SymbolKind,
        names: impl Iterator<Item = &'a Name>,
    ) -> Vec<DocumentSymbol> {
        names.filter_map(|name| self.symbol(kind, name, name.span, Vec::new())).collect()
    }

    fn function(&self, function: &Function) -> Option<DocumentSymbol> {
        let kind =
            if function.receiver.is_some() { SymbolKind::Method } else { SymbolKind::Function };
        self.symbol(kind, &function.name, function.span, Vec::new())
    }

    /// `declares` says whether an assignment is the one that declares its name.
    fn item(&self, item: &Item, declares: impl Fn(&Name) -> bool) -> Option<DocumentSymbol> {
        let symbol = |kind, name, children| self.symbol(kind, name, item.span(), children);
        match item {
            Item::Import(it) => symbol(SymbolKind::Module, it.path.last()?, Vec::new()),
            Item::Function(function) => self.function(function),
            Item::Struct(it) => symbol(
                SymbolKind::Struct,
                &it.name,
                self.leaves(SymbolKind::Field, it.fields.iter().map(|it| &it.name)),
            ),
            Item::Enum(it) => symbol(
                SymbolKind::Enum,
                &it.name,
                self.leaves(SymbolKind::EnumMember, it.variants.iter().map(|it| &it.name)),
            ),
            Item::Impl(it) => {
                let name = Name { text: format!("impl {}", it.name.text), span: it.name.span };
                self.symbol(
                    SymbolKind::Object,
                    &name,
                    it.span,
                    it.functions.iter().filter_map(|it| self.function(it)).collect(),
                )
            }
            Item::Test(it) => {
                let name = Name { text: format!("test \"{}\"", it.name), span: it.name_span };
                self.symbol(SymbolKind::Function, &name, it.span, Vec::new())
            }
            Item::Statement(statement) => match &statement.kind {
                StmtKind::Variable(it) if it.kind == VariableKind::Const => {
                    symbol(SymbolKind::Constant, &it.name, Vec::new())
                }
                StmtKind::Variable(it) => symbol(SymbolKind::Variable, &it.name, Vec::new()),
                StmtKind::Assign { target, .. } => match &target.kind {
                    ExprKind::Name(name) if declares(name) => {
                        symbol(SymbolKind::Variable, name, Vec::new())
                    }
                    _ => None,
                },
                _ => None,
            },
        }
    }
}
