//! What other editors may send and Neovim does not: other URIs, and messages that are out of turn
//! or malformed.

use std::io::Write;
use std::process::Stdio;

use lsp_server::{ErrorCode, Message, Notification, Request};
use puce_support::command::puce;
use serde_json::{Value, json};

use crate::folder_with;

fn ask(method: &str, params: Value) -> Message {
    Request::new(1.into(), method.into(), params).into()
}

fn tell(method: &str, params: Value) -> Message {
    Notification::new(method.into(), params).into()
}

fn initialize() -> Message {
    ask("initialize", json!({ "capabilities": {} }))
}

fn shutdown() -> Message {
    ask("shutdown", Value::Null)
}

fn exit() -> Message {
    tell("exit", Value::Null)
}

fn open(uri: &str, text: &str) -> Message {
    let document = json!({ "uri": uri, "languageId": "puce", "version": 1, "text": text });
    tell("textDocument/didOpen", json!({ "textDocument": document }))
}

/// A request at a line and a column.
fn ask_at(method: &str, uri: &str, [line, character]: [u32; 2]) -> Message {
    let params = json!({
        "textDocument": { "uri": uri },
        "position": { "line": line, "character": character },
        "newName": "renamed",
    });
    ask(&format!("textDocument/{method}"), params)
}

/// The server's exit status, its messages and its standard error.
fn run(input: &[u8]) -> (i32, Vec<Value>, String) {
    let mut puce = puce();
    puce.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut puce = puce.spawn().unwrap();
    puce.stdin.take().unwrap().write_all(input).unwrap();
    let output = puce.wait_with_output().unwrap();
    let mut bytes = &output.stdout[..];
    let messages = std::iter::from_fn(|| Message::read(&mut bytes).unwrap()).map(|it| json!(it));
    (output.status.code().unwrap(), messages.collect(), String::from_utf8(output.stderr).unwrap())
}

fn converse(messages: &[Message]) -> (i32, Vec<Value>) {
    let mut input = Vec::new();
    messages.iter().for_each(|message| message.write(&mut input).unwrap());
    let (status, replies, _) = run(&input);
    (status, replies)
}

/// What the server says to these messages, between a proper start and a proper end.
fn served(messages: &[Message]) -> Vec<Value> {
    let (status, replies) = converse(&[&[initialize()], messages, &[shutdown(), exit()]].concat());
    assert_eq!(status, 0);
    replies[1..replies.len() - 1].to_vec()
}

#[track_caller]
fn assert_codes(replies: &[Value], wanted: &[Option<ErrorCode>]) {
    let codes: Vec<_> = replies.iter().map(|reply| reply["error"]["code"].as_i64()).collect();
    let wanted: Vec<_> = wanted.iter().map(|code| code.map(|code| code as i64)).collect();
    assert_eq!(codes, wanted, "{replies:?}");
}

#[cfg(unix)]
#[test]
fn every_spelling_of_a_uri_finds_its_imports_and_comes_back_as_it_was_sent() {
    let folder = folder_with(&[("50% #1/lamp.puce", b"pub fn light() {}\n")]);
    let raw = format!("{}/50%25 %231", folder.root().display());
    let usual = raw.replace(' ', "%20").replace('é', "%C3%A9");
    let lamp = format!("file://{usual}/lamp.puce");
    for start in [
        format!("file://{usual}"),
        format!("file:{usual}"),
        format!("file://localhost{usual}"),
        format!("FILE://LOCALHOST{usual}"),
        format!("file://{}", usual.replace("%C3%A9", "%c3%a9").replace("puce", "%70uce")),
        format!("file://{usual}/./other/.."),
        format!("file://{raw}"),
    ] {
        let uri = format!("{start}/main.puce");
        let replies = served(&[
            open(&uri, "import lamp\nlamp.light()\n"),
            ask_at("definition", &uri, [1, 6]),
            // Another spelling means the same document.
            ask_at("rename", &format!("file://{usual}/main.puce"), [1, 6]),
            tell("textDocument/didClose", json!({ "textDocument": { "uri": uri } })),
        ]);
        assert_eq!(replies[0]["params"], json!({ "uri": uri, "version": 1, "diagnostics": [] }));
        assert_eq!(replies[1]["result"]["uri"], lamp);
        let changes = replies[2]["result"]["changes"].as_object().unwrap();
        assert!(
            changes.len() == 2 && changes.contains_key(&uri) && changes.contains_key(&lamp),
            "{changes:?}"
        );
        assert_eq!(replies[3]["params"], json!({ "uri": uri, "diagnostics": [] }));
    }
}

#[test]
fn a_document_that_is_no_local_file_is_served() {
    for uri in ["untitled:Untitled-1", "git:/a.puce?ref=1", "no uri", ""] {
        let replies =
            served(&[open(uri, "let a = 1\nprint(a)\n"), ask_at("definition", uri, [1, 6])]);
        assert_eq!(replies[0]["params"], json!({ "uri": uri, "version": 1, "diagnostics": [] }));
        assert_eq!(replies[1]["result"]["uri"], uri);
    }
}

#[test]
fn messages_out_of_turn_are_refused_and_the_server_lives_on() {
    let (document, hover) = (open("untitled:a", "x = 1"), ask_at("hover", "untitled:a", [0, 0]));
    let (status, replies) = converse(&[
        document.clone(),
        hover.clone(),
        shutdown(),
        initialize(),
        initialize(),
        hover.clone(),
        shutdown(),
        document,
        hover,
        shutdown(),
        exit(),
    ]);
    let (early, invalid) = (Some(ErrorCode::ServerNotInitialized), Some(ErrorCode::InvalidRequest));
    let not_open = Some(ErrorCode::RequestFailed);
    assert_codes(&replies, &[early, early, None, invalid, not_open, None, invalid, invalid]);
    assert_eq!(status, 0);
}

#[test]
fn the_exit_status_says_whether_shutdown_came() {
    for (messages, status, replies) in [
        (vec![initialize(), shutdown(), exit()], 0, 2),
        (vec![initialize(), shutdown()], 0, 2),
        (vec![initialize(), exit()], 1, 1),
        (vec![initialize()], 1, 1),
        (vec![exit()], 1, 0),
    ] {
        let got = converse(&messages);
        assert_eq!((got.0, got.1.len()), (status, replies), "{messages:?}");
    }
}

#[test]
fn malformed_and_unknown_messages_are_refused_and_the_server_lives_on() {
    let document = json!({ "textDocument": { "uri": "untitled:a" } });
    let replies = served(&[
        open("untitled:a", "x = 1"),
        tell("textDocument/didChange", document.clone()),
        tell("$/unknown", Value::Null),
        ask("textDocument/hover", document.clone()),
        ask("textDocument/rename", Value::Null),
        ask("textDocument/documentSymbol", json!({ "textDocument": { "uri": 7 } })),
        ask("textDocument/unknown", document),
        ask_at("hover", "untitled:a", [0, 0]),
    ]);
    assert_eq!(replies[1]["method"], "window/logMessage");
    assert!(replies[1]["params"]["message"].as_str().unwrap().contains("didChange` was ignored"));
    let (invalid, unknown) = (Some(ErrorCode::InvalidParams), Some(ErrorCode::MethodNotFound));
    assert_codes(&replies[2..], &[invalid, invalid, invalid, unknown, None]);
    assert_eq!(replies[6]["result"]["contents"]["value"], "```puce\nvar x: int\n```");
}

#[test]
fn bytes_that_are_no_message_end_the_server_with_the_reason() {
    let (status, _, said) = run(b"Content-Length: 1\r\n\r\n{");
    assert!(status == 1 && said.contains("malformed LSP payload"), "{said}");
}
