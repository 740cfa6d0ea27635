//! The language server, on the compiler's own parser and checker.
//!
//! Each open document keeps its analysis until a file that it read changes.

mod analysis;
mod completion;
mod cursor;
mod diagnostics;
mod formatting;
mod names;
mod navigation;
mod outline;
mod positions;
mod rename;
mod server;
mod workspace;

use lsp_server::{Connection, Message};
use puce_base::{Context, Error, Result};

use server::{Server, Stage};

/// A request's result, or why it cannot be done, in words for the user.
type Reply<T> = Result<T, String>;

/// Serves the editor on standard input and output.
pub fn serve_stdio() -> Result {
    let (connection, threads) = Connection::stdio();
    let served = serve(&connection);
    drop(connection);
    // With the output closed, the thread that reads may never end. Otherwise the last reply must
    // be written before the process exits.
    if !matches!(served, Err(Error::OutputClosed)) {
        threads.join().context("cannot talk to the editor")?;
    }
    served
}

/// Serves one editor until it says `exit` or hangs up. That is an error unless `shutdown` came first.
pub fn serve(connection: &Connection) -> Result {
    let send = |message: Message| connection.sender.send(message).map_err(|_| Error::OutputClosed);
    let mut server = Server::default();
    for message in &connection.receiver {
        let reply = match message {
            Message::Request(request) => Some(server.answer(request).into()),
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => server.note(notification).map(Message::from),
            Message::Response(_) => None,
        };
        reply.map(send).transpose()?;
        while let Some(diagnostics) = server.next_diagnostics() {
            send(diagnostics.into())?;
        }
    }
    match server.stage {
        Stage::ShutDown => Ok(()),
        Stage::Starting | Stage::Serving => {
            Err(Error::refused("the editor left without asking for a shutdown"))
        }
    }
}
