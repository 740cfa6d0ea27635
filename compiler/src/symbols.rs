//! What `puce inspect symbols` shows: the nested scopes of a script, with each name's type and its
//! place in memory at `-O0`.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::index::{Definition, DefinitionId, Index, Kind, ScopeId, Storage};
use crate::select::{self, Level};
use crate::source::{Position, Sources, Span};
use crate::syntax::with_deep_stack;
use crate::typed::{CELL_BYTES, Function, GlobalId, Local, LocalId, Program, Type};
use crate::{Checked, lower};

/// The script's files.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Symbols(Vec<Node>);

/// A scope, or a name with what is declared inside it.
#[derive(Debug, Serialize)]
struct Node {
    kind: serde_json::Value,
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    ty: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<Location>,
    #[serde(flatten)]
    position: Position,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<Node>,
}

/// Offsets and sizes are in bytes.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "region", rename_all = "snake_case")]
enum Location {
    Globals {
        offset: u32,
        size: u32,
    },
    /// An argument, at the start of its function's frame.
    Arguments {
        offset: u32,
        size: u32,
        by_reference: bool,
    },
    Frame {
        offset: u32,
        size: u32,
    },
    Struct {
        offset: u32,
        size: u32,
    },
    Flash {
        size: u32,
    },
    /// Constant text, of which equal pieces are stored once.
    #[serde(rename = "flash")]
    FlashText,
    /// A constant that is part of each instruction that uses it.
    Inline,
    Code,
    Firmware,
    /// A type, which is nowhere itself.
    Nowhere {
        size: u32,
    },
}

struct Builder<'a> {
    sources: &'a Sources,
    index: &'a Index,
    program: Option<&'a Program>,
    offsets: Offsets,
    /// What each scope, and each definition, holds.
    in_scope: Vec<Vec<Child>>,
    in_definition: Vec<Vec<Child>>,
}

/// Where the variables that are in the image start.
#[derive(Default)]
struct Offsets {
    globals: FxHashMap<GlobalId, u32>,
    local_cells: FxHashMap<Span, u32>,
}

#[derive(Clone, Copy)]
enum Child {
    Scope(ScopeId),
    Definition(DefinitionId),
}

impl Symbols {
    /// The symbols of a script. With errors in it, variables have no places.
    pub fn new(checked: &Checked) -> Symbols {
        with_deep_stack(|| {
            let Checked { sources, index, program, .. } = checked;
            let mut builder = Builder {
                sources,
                index,
                program: program.as_ref(),
                offsets: program.as_ref().and_then(offsets).unwrap_or_default(),
                in_scope: vec![Vec::new(); index.scopes.len()],
                in_definition: vec![Vec::new(); index.definitions.len()],
            };
            let mut files = Vec::new();
            for (id, scope) in (0..).map(ScopeId).zip(&index.scopes) {
                match (scope.function, scope.parent) {
                    (Some(function), _) => builder.in_definition[function.0].push(Child::Scope(id)),
                    (_, Some(parent)) => builder.in_scope[parent.0].push(Child::Scope(id)),
                    _ if scope.kind == "file" => files.push(id),
                    _ => {}
                }
            }
            for (id, definition) in (0..).map(DefinitionId).zip(&index.definitions) {
                let owner = definition.parent.filter(|parent| index[*parent].span.is_some());
                match (owner, definition.scope) {
                    (Some(owner), _) => builder.in_definition[owner.0].push(Child::Definition(id)),
                    (_, Some(scope)) => builder.in_scope[scope.0].push(Child::Definition(id)),
                    _ => {}
                }
            }
            Symbols(
                files.into_iter().flat_map(|file| builder.nodes(&[Child::Scope(file)])).collect(),
            )
        })
    }
}

fn offsets(program: &Program) -> Option<Offsets> {
    let lowered = lower::lower(program);
    let executable = select::generate(lowered.program, Level::None).ok()?;
    let globals = lowered.globals.iter().map(|(id, at)| (*id, executable.global_offsets[*at]));
    Some(Offsets { globals: globals.collect(), local_cells: executable.local_cells })
}

fn local_place(function: &Function, id: LocalId, offsets: &Offsets) -> Option<Location> {
    let Local { ty, span, .. } = &function[id];
    let Some(cells) = function.signature.parameter_cells().nth(id.0) else {
        let offset = CELL_BYTES * offsets.local_cells.get(span)?;
        return Some(Location::Frame { offset, size: ty.size() });
    };
    Some(Location::Arguments {
        offset: CELL_BYTES * cells.start as u32,
        size: CELL_BYTES * cells.len() as u32,
        by_reference: ty.is_aggregate(),
    })
}

impl Builder<'_> {
    /// In the order of the text. A scope that declares nothing is left out, and the body of a
    /// function or a loop is shown as one with its header.
    fn nodes(&self, children: &[Child]) -> Vec<Node> {
        let mut nodes = Vec::new();
        for child in children {
            let id = match *child {
                Child::Scope(id) => id,
                Child::Definition(id) => {
                    nodes.push(self.definition(id));
                    continue;
                }
            };
            let scope = &self.index.scopes[id.0];
            let children = self.nodes(&self.in_scope[id.0]);
            let header = scope.parent.map(|parent| &self.index.scopes[parent.0]);
            if scope.kind == "fn"
                || scope.kind == "block"
                    && header.is_some_and(|it| it.kind != "file" && it.span.end == scope.span.end)
            {
                nodes.extend(children);
            } else if scope.kind == "file" || !children.is_empty() {
                let name = if scope.kind == "file" {
                    self.sources.file(scope.span.file).name()
                } else {
                    ""
                };
                let (kind, position) = (scope.kind.into(), self.sources.position(scope.span));
                nodes.push(Node {
                    kind,
                    name: name.to_owned(),
                    ty: String::new(),
                    place: None,
                    position,
                    children,
                });
            }
        }
        nodes.sort_by_key(|node| node.position);
        nodes
    }

    fn definition(&self, id: DefinitionId) -> Node {
        let definition = &self.index[id];
        let is_callable = matches!(definition.kind, Kind::Function | Kind::Method | Kind::Task);
        Node {
            kind: serde_json::json!(definition.kind),
            name: definition.name.clone(),
            ty: format!("{}{}", if is_callable { "fn" } else { "" }, definition.detail),
            place: self.place(definition),
            position: self.sources.position(definition.span.unwrap_or_default()),
            children: self.nodes(&self.in_definition[id.0]),
        }
    }

    fn place(&self, definition: &Definition) -> Option<Location> {
        let size = definition.ty.as_ref().map_or(0, |ty| ty.size());
        Some(match (definition.storage, definition.kind) {
            (Storage::Global(id), _) => {
                Location::Globals { offset: *self.offsets.globals.get(&id)?, size }
            }
            (Storage::Local(function, id), _) => {
                local_place(&self.program?[function], id, &self.offsets)?
            }
            (Storage::Field(offset), _) => Location::Struct { offset, size },
            (Storage::Constant(_), _) => Location::Flash { size },
            (Storage::Function(_), _) => Location::Code,
            (Storage::Import(_), _) => Location::Firmware,
            (_, Kind::Const) if definition.ty == Some(Type::Text) => Location::FlashText,
            (_, Kind::Const) => Location::Inline,
            (_, Kind::Struct | Kind::Enum) => Location::Nowhere { size },
            _ => return None,
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (start, size) = match *self {
            Location::Globals { offset, size } => (format!("globals+{offset}, "), size),
            Location::Arguments { offset, by_reference: true, .. } => {
                return write!(f, "frame+{offset}, a reference");
            }
            Location::Arguments { offset, size, .. } | Location::Frame { offset, size } => {
                (format!("frame+{offset}, "), size)
            }
            Location::Struct { offset, size } => (format!("+{offset}, "), size),
            Location::Flash { size } => ("flash, ".to_owned(), size),
            Location::Nowhere { size } => (String::new(), size),
            Location::FlashText => return f.write_str("flash"),
            Location::Inline => return f.write_str("inline"),
            Location::Code => return f.write_str("code"),
            Location::Firmware => return f.write_str("firmware"),
        };
        write!(f, "{start}{size} byte{}", if size == 1 { "" } else { "s" })
    }
}

impl Node {
    /// Adds the columns of this node and of all below it. `lead` starts its row, and `rest` theirs.
    fn rows(&self, lead: &str, rest: &str, rows: &mut Vec<[String; 4]>) {
        let Position { line, column } = self.position;
        let title = format!("{lead}{} {}", self.kind.as_str().unwrap_or_default(), self.name);
        let place = self.place.map(|place| place.to_string()).unwrap_or_default();
        rows.push([title, self.ty.clone(), place, format!("{line}:{column}")]);
        for (position, child) in self.children.iter().enumerate() {
            let (branch, trunk) = if position + 1 == self.children.len() {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            child.rows(&format!("{rest}{branch}"), &format!("{rest}{trunk}"), rows);
        }
    }
}

impl fmt::Display for Symbols {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// A cell that is wider than this does not widen its column.
        const WIDEST: usize = 60;
        let mut rows = vec![["symbol", "type", "place", "at"].map(str::to_owned)];
        self.0.iter().for_each(|file| file.rows("", "", &mut rows));
        let width = |column: usize| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .filter(|width| *width <= WIDEST)
                .max()
                .unwrap_or(0)
        };
        let [a, b, c] = [0, 1, 2].map(width);
        rows.iter().try_for_each(|[title, ty, place, at]| {
            writeln!(f, "{title:a$}  {ty:b$}  {place:c$}  {at}")
        })
    }
}
