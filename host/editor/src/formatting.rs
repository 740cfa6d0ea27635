//! Formatting a whole document.

use lsp_types::{DocumentFormattingParams, Position, Range, TextEdit};

use crate::Reply;
use crate::names::name_of;
use crate::workspace::Workspace;

/// One edit, over the lines from the first that changes to the last. None for code with errors.
pub fn format(
    workspace: &mut Workspace,
    params: DocumentFormattingParams,
) -> Reply<Option<Vec<TextEdit>>> {
    let name = name_of(&params.text_document.uri);
    let text = &workspace.document(&name)?.text;
    let Ok(formatted) = puce_compiler::format::format(&name, text) else { return Ok(None) };
    let [old, new] = [text, &formatted].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if old == new {
        return Ok(Some(Vec::new()));
    }
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let line = |line: usize| Position { line: line as u32, character: 0 };
    let range = Range { start: line(head), end: line(old.len() - tail) };
    Ok(Some(vec![TextEdit { range, new_text: new[head..new.len() - tail].concat() }]))
}
