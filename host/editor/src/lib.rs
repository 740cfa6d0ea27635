//! The language server, on the compiler's own parser and checker.
//!
//! An edit only marks the analyses that read the file as stale. They are redone when a request
//! needs one or no message is waiting, so a burst of typing costs one check.

mod analysis;
mod completion;
mod cursor;
mod diagnostics;
mod navigation;
mod outline;
mod protocol;
mod rename;
mod workspace;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use puce_base::{Context, Error, Result};
use serde_json::{Value, json};

use protocol::Params;
use workspace::Workspace;

/// A request's result, or why it cannot be done, in words for the user.
type Reply = Result<Value, String>;

/// Serves one editor until it says to exit.
pub fn serve(connection: &Connection) -> Result {
    const BROKEN: &str = "the editor broke the protocol";
    let (id, _) = connection.initialize_start().context(BROKEN)?;
    connection.initialize_finish(id, introduction()).context(BROKEN)?;
    let send = |message: Message| connection.sender.send(message).map_err(|_| Error::OutputClosed);
    let mut workspace = Workspace::default();
    for message in &connection.receiver {
        match message {
            Message::Request(request)
                if connection.handle_shutdown(&request).context(BROKEN)? =>
            {
                return Ok(());
            }
            Message::Request(request) => send(answer(&mut workspace, request).into())?,
            Message::Notification(notification) => note(&mut workspace, notification),
            Message::Response(_) => {}
        }
        while connection.receiver.is_empty()
            && let Some(params) = diagnostics::next(&mut workspace)
        {
            send(Notification::new("textDocument/publishDiagnostics".into(), params).into())?;
        }
    }
    Err(Error::refused("the editor left without asking for a shutdown"))
}

fn introduction() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": { "name": "puce", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
            "completionProvider": { "triggerCharacters": ["."] },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": { "prepareProvider": true },
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
        },
    })
}

fn answer(workspace: &mut Workspace, Request { id, method, params }: Request) -> Response {
    let refuse = |code: ErrorCode, why| Response::new_err(id.clone(), code as i32, why);
    let handler: fn(&mut Workspace, &Params) -> Reply = match method.as_str() {
        "textDocument/completion" => completion::complete,
        "textDocument/signatureHelp" => completion::signature_help,
        "textDocument/hover" => navigation::hover,
        "textDocument/definition" => navigation::definition,
        "textDocument/references" => navigation::references,
        "textDocument/documentHighlight" => navigation::highlights,
        "textDocument/prepareRename" => rename::prepare,
        "textDocument/rename" => rename::rename,
        "textDocument/documentSymbol" => outline::outline,
        "textDocument/formatting" => formatting,
        _ => return refuse(ErrorCode::MethodNotFound, format!("`{method}` is not supported")),
    };
    match serde_json::from_value(params).map(|params| handler(workspace, &params)) {
        Ok(Ok(result)) => Response::new_ok(id, result),
        Ok(Err(why)) => refuse(ErrorCode::RequestFailed, why),
        Err(error) => refuse(ErrorCode::InvalidParams, error.to_string()),
    }
}

fn note(workspace: &mut Workspace, Notification { method, params }: Notification) {
    match (method.as_str(), serde_json::from_value::<Params>(params)) {
        ("textDocument/didOpen", Ok(params)) => workspace.open(params.text_document),
        ("textDocument/didChange", Ok(params)) => workspace.change(params),
        ("textDocument/didClose", Ok(params)) => workspace.close(&params),
        ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => workspace.disk_changed(),
        _ => {}
    }
}

/// One edit, over the lines from the first that changes to the last. None for code with errors.
fn formatting(workspace: &mut Workspace, params: &Params) -> Reply {
    let document = workspace.document(params)?;
    let Ok(formatted) = puce_compiler::format::format(&params.name(), &document.text) else {
        return Ok(Value::Null);
    };
    let [old, new] =
        [&document.text, &formatted].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if old == new {
        return Ok(json!([]));
    }
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let line = |line: usize| json!({ "line": line, "character": 0 });
    let range = json!({ "start": line(head), "end": line(old.len() - tail) });
    Ok(json!([{ "range": range, "newText": new[head..new.len() - tail].concat() }]))
}
