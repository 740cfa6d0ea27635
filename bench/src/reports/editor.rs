//! How long the language server takes to reply.

use std::thread;

use cpu_time::ProcessTime;
use lsp_server::{Connection, Message, Notification, Request};
use puce_base::{Context, Error};
use serde_json::{Value, json};

use super::compile::{many_functions, optimised};
use crate::Options;
use crate::table::Table;

const SIZES: [usize; 2] = [100, 10_000];
const RUNS: usize = 21;
const URI: &str = "untitled:large.puce";

/// The lines that the requests are about, after those that make up the size.
const ENDING: &str = "fn lamp(pin: int) { gpio.write(pin, true) }\nlamp(1)\n";

/// Each request, and the text of [`ENDING`] that its cursor follows.
const REQUESTS: [(&str, &str, &str); 9] = [
    ("completion of a member", "completion", "gpio."),
    ("completion of any name", "completion", "{ "),
    ("signature help", "signatureHelp", "pin, "),
    ("hover", "hover", "gpio.w"),
    ("definition", "definition", "write(p"),
    ("references", "references", "fn l"),
    ("rename", "rename", "fn l"),
    ("outline", "documentSymbol", ""),
    ("formatting", "formatting", ""),
];

struct Editor(Connection);

impl Editor {
    fn send(&self, message: impl Into<Message>) -> puce_base::Result {
        self.0.sender.send(message.into()).context("the server has stopped")
    }

    /// The next message, after it has been through the text that a real editor would read.
    fn receive(&self) -> puce_base::Result<Message> {
        let message = self.0.receiver.recv().context("the server has stopped")?;
        message.write(&mut Vec::new())?;
        Ok(message)
    }

    fn ask(&self, method: &str, params: Value) -> puce_base::Result<Value> {
        self.send(Request::new(1.into(), method.into(), params))?;
        match self.receive()? {
            Message::Response(reply) => {
                reply.response_result.map_err(|error| Error::refused(error.message))
            }
            other => Err(Error::refused(format!("{method} was answered by {other:?}"))),
        }
    }

    /// Tells of a change, and waits for its diagnostics.
    fn edit(&self, method: &str, params: Value) -> puce_base::Result {
        self.send(Notification::new(format!("textDocument/{method}"), params))?;
        match self.receive()? {
            Message::Notification(it) if it.params["diagnostics"] == json!([]) => Ok(()),
            other => Err(Error::refused(format!("the generated script has mistakes: {other:?}"))),
        }
    }
}

/// The median processor time of `work`, in milliseconds.
fn median(work: impl Fn() -> puce_base::Result) -> puce_base::Result<String> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = ProcessTime::now();
        work()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(format!("{:.2}", times[RUNS / 2].as_secs_f64() * 1e3))
}

/// The times of a keystroke and of each request.
fn measure(lines: usize) -> puce_base::Result<Vec<String>> {
    let (server, client) = Connection::memory();
    let server = thread::spawn(move || puce_editor::serve(&server));
    let editor = Editor(client);
    editor.ask("initialize", json!({}))?;
    editor.send(Notification::new("initialized".into(), ()))?;

    let text = many_functions(lines);
    let at = |character: usize| json!({ "line": text.lines().count(), "character": character });
    editor.edit(
        "didOpen",
        json!({ "textDocument": { "uri": URI, "languageId": "puce", "version": 1, "text": text.clone() + ENDING } }),
    )?;
    let end = at(ENDING.len());
    let typed = json!([{ "range": { "start": end, "end": end }, "text": " " }]);
    let keystroke =
        json!({ "textDocument": { "uri": URI, "version": 2 }, "contentChanges": typed });
    let mut times = vec![median(|| editor.edit("didChange", keystroke.clone()))?];
    for (name, method, before) in REQUESTS {
        let position = at(ENDING.find(before).unwrap_or(0) + before.len());
        // Each request reads the fields that are its own.
        let params = json!({
            "textDocument": { "uri": URI },
            "position": position,
            "newName": "light",
            "context": { "includeDeclaration": true },
            "options": { "tabSize": 4, "insertSpaces": true },
        });
        times.push(median(|| {
            match editor.ask(&format!("textDocument/{method}"), params.clone())? {
                reply if reply.is_null() || reply == json!([]) => {
                    Err(Error::refused(format!("{name} gave nothing")))
                }
                _ => Ok(()),
            }
        })?);
    }
    editor.ask("shutdown", Value::Null)?;
    editor.send(Notification::new("exit".into(), ()))?;
    server.join().map_err(|_| Error::refused("the server panicked"))??;
    Ok(times)
}

pub fn report(_: &Options) -> puce_base::Result<String> {
    optimised("editor", table)
}

fn table() -> puce_base::Result<String> {
    let columns = SIZES.map(measure).into_iter().collect::<puce_base::Result<Vec<_>>>()?;
    let titles = SIZES.map(|lines| format!("{lines} lines, ms"));
    let mut table = Table::new(["reply"].into_iter().chain(titles.iter().map(String::as_str)));
    let names =
        ["diagnostics after a keystroke"].into_iter().chain(REQUESTS.map(|(name, ..)| name));
    for (row, name) in names.enumerate() {
        table.row([name].into_iter().chain(columns.iter().map(|times| times[row].as_str())));
    }
    Ok(table.to_string())
}
