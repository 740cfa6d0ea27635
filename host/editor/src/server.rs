//! What each message from the editor does, at each stage of the server's life.

use lsp_server::{ErrorCode, Notification, Request, Response};
use lsp_types::{
    CompletionOptions, InitializeResult, LogMessageParams, LspNotificationMethod, LspRequestMethod,
    MessageType, RenameOptions, ServerCapabilities, ServerInfo, SignatureHelpOptions,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value};

use crate::workspace::Workspace;
use crate::{Reply, completion, diagnostics, formatting, navigation, outline, rename};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    /// Before `initialize`.
    #[default]
    Starting,
    Serving,
    /// After `shutdown`.
    ShutDown,
}

#[derive(Default)]
pub struct Server {
    pub stage: Stage,
    workspace: Workspace,
}

/// A request's result, or the protocol's code for its refusal and the reason in words.
type Answer = Result<Value, (ErrorCode, String)>;

impl Server {
    pub fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        match self.dispatch(&method, params) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, why)) => Response::new_err(id, code as i32, why),
        }
    }

    fn dispatch(&mut self, method: &str, params: Value) -> Answer {
        use LspRequestMethod::*;
        let refuse = |code, why| Err((code, format!("`{method}` {why}")));
        match (self.stage, method.into()) {
            (Stage::Starting, Initialize) => self.enter(Stage::Serving, introduction()),
            (Stage::Starting, _) => {
                refuse(ErrorCode::ServerNotInitialized, "came before `initialize`")
            }
            (Stage::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "came after `shutdown`"),
            (_, Initialize) => refuse(ErrorCode::InvalidRequest, "came twice"),
            (_, Shutdown) => self.enter(Stage::ShutDown, ()),
            (_, TextDocumentCompletion) => self.call(completion::complete, params),
            (_, TextDocumentSignatureHelp) => self.call(completion::signature_help, params),
            (_, TextDocumentHover) => self.call(navigation::hover, params),
            (_, TextDocumentDefinition) => self.call(navigation::definition, params),
            (_, TextDocumentReferences) => self.call(navigation::references, params),
            (_, TextDocumentDocumentHighlight) => self.call(navigation::highlights, params),
            (_, TextDocumentPrepareRename) => self.call(rename::prepare, params),
            (_, TextDocumentRename) => self.call(rename::rename, params),
            (_, TextDocumentDocumentSymbol) => self.call(outline::outline, params),
            (_, TextDocumentFormatting) => self.call(formatting::format, params),
            _ => refuse(ErrorCode::MethodNotFound, "is not supported"),
        }
    }

    fn enter(&mut self, stage: Stage, result: impl Serialize) -> Answer {
        self.stage = stage;
        encode(result)
    }

    fn call<P: DeserializeOwned, R: Serialize>(
        &mut self,
        handler: fn(&mut Workspace, P) -> Reply<R>,
        params: Value,
    ) -> Answer {
        let params =
            from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
        encode(handler(&mut self.workspace, params).map_err(|why| (ErrorCode::RequestFailed, why))?)
    }

    /// A notification has no reply, so a malformed one gets a line in the editor's log.
    pub fn note(&mut self, Notification { method, params }: Notification) -> Option<Notification> {
        use LspNotificationMethod::*;
        let workspace = &mut self.workspace;
        let noted = match method.as_str().into() {
            _ if self.stage != Stage::Serving => Ok(()),
            TextDocumentDidOpen => from_value(params).map(|params| workspace.open(params)),
            TextDocumentDidChange => from_value(params).map(|params| workspace.change(params)),
            TextDocumentDidClose => from_value(params).map(|params| workspace.close(params)),
            TextDocumentDidSave | WorkspaceDidChangeWatchedFiles => {
                workspace.disk_changed();
                Ok(())
            }
            _ => Ok(()),
        };
        let message = format!("`{method}` was ignored: {}", noted.err()?);
        let params = LogMessageParams { kind: MessageType::Error, message };
        Some(Notification::new(WindowLogMessage.into(), params))
    }

    /// The next diagnostics that the editor is owed.
    pub fn next_diagnostics(&mut self) -> Option<Notification> {
        let method = LspNotificationMethod::TextDocumentPublishDiagnostics;
        Some(Notification::new(method.into(), diagnostics::next(&mut self.workspace)?))
    }
}

fn encode(result: impl Serialize) -> Answer {
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}

fn introduction() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Incremental),
        save: Some(true.into()),
        ..Default::default()
    };
    let capabilities = ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".into()]),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: Some(vec!["(".into(), ",".into()]),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        document_highlight_provider: Some(true.into()),
        rename_provider: Some(
            RenameOptions { prepare_provider: Some(true), ..Default::default() }.into(),
        ),
        document_symbol_provider: Some(true.into()),
        document_formatting_provider: Some(true.into()),
        ..Default::default()
    };
    let version = Some(env!("CARGO_PKG_VERSION").into());
    InitializeResult {
        capabilities,
        server_info: Some(ServerInfo { name: "puce".into(), version }),
    }
}
