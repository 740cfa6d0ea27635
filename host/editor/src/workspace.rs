//! The open documents, and the files around them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Location,
    TextDocumentContentChangeEvent as Change, TextDocumentItem, TextDocumentPositionParams, Uri,
};
use puce_base::files;
use puce_compiler::source::Span;
use puce_compiler::{Level, Options};
use puce_script::{Source, Target, project};

use crate::analysis::{Analysis, imports};
use crate::names::{is_same_file, name_of, normal, real_name, uri_of};
use crate::positions::{offset_of, range_of};

/// How many folders above a file are searched for scripts that import it.
const IMPORTER_LEVELS: usize = 4;

pub struct Document {
    /// As the editor spelt it, which is how every answer must spell it.
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    /// Whether the editor has the diagnostics of the current text.
    pub is_published: bool,
    /// Whether a script imports it; unknown until asked.
    is_module: Option<bool>,
    analysis: Option<Rc<Analysis>>,
}

/// What the scripts in one folder are compiled for.
pub struct Setting {
    pub options: Options,
    /// Why the project's own choice could not be used, so that the simulator stands in.
    pub problem: Option<String>,
}

#[derive(Default)]
pub struct Workspace {
    /// By name.
    pub documents: BTreeMap<String, Document>,
    /// Closed documents whose diagnostics the editor still shows.
    pub closed: Vec<Uri>,
    settings: HashMap<PathBuf, Rc<Setting>>,
}

impl Workspace {
    pub fn open(&mut self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let name = name_of(&uri);
        self.closed.retain(|closed| *closed != uri);
        self.invalidate(&name);
        let document =
            Document { uri, version, text, is_published: false, is_module: None, analysis: None };
        self.documents.insert(name, document);
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let name = name_of(&params.text_document.text_document_identifier.uri);
        let Some(document) = self.documents.get_mut(&name) else { return };
        document.version = params.text_document.version;
        for change in params.content_changes {
            let text = &mut document.text;
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => *text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let [start, end] =
                        [part.range.start, part.range.end].map(|it| offset_of(text, it));
                    text.replace_range(start..end.max(start), &part.text);
                }
            }
        }
        self.invalidate(&name);
    }

    pub fn close(&mut self, params: DidCloseTextDocumentParams) {
        let name = name_of(&params.text_document.uri);
        self.closed.extend(self.documents.remove(&name).map(|document| document.uri));
        self.invalidate(&name);
    }

    /// Forgets all that was learnt from files.
    pub fn disk_changed(&mut self) {
        self.settings.clear();
        for document in self.documents.values_mut() {
            (document.is_module, document.analysis, document.is_published) = (None, None, false);
        }
    }

    fn invalidate(&mut self, name: &str) {
        for document in self.documents.values_mut() {
            if document.analysis.as_ref().is_some_and(|analysis| analysis.has_read(name)) {
                (document.analysis, document.is_published) = (None, false);
            }
        }
    }

    pub fn document(&self, name: &str) -> Result<&Document, String> {
        self.documents.get(name).ok_or_else(|| format!("{name} is not open"))
    }

    /// The document that is this file, by whichever name it was opened.
    fn open_as(&self, name: &str) -> Option<&Document> {
        let by_link = || self.documents.iter().find(|(open, _)| is_same_file(open, name));
        self.documents.get(&normal(name)).or_else(|| Some(by_link()?.1))
    }

    /// A file's text: the editor's if it is open.
    pub fn read(&self, name: &str) -> Result<String, String> {
        match self.open_as(name) {
            // The compiler drops a byte order mark, but an editor that sends one counts it.
            Some(Document { text, .. }) => Ok(text
                .strip_prefix('\u{feff}')
                .map_or_else(|| text.clone(), |rest| format!(" {rest}"))),
            None => files::read_text(Path::new(name)).map_err(|error| error.to_string()),
        }
    }

    pub fn setting(&mut self, name: &str) -> Rc<Setting> {
        // The folder, since a new file is not on disk yet.
        let folder = Path::new(name).parent().unwrap_or(Path::new(""));
        let setting = self.settings.entry(folder.to_owned()).or_insert_with(|| {
            let (target, problem) = match Target::of_script(folder) {
                Ok(target) => (target, None),
                Err(error) => (Target::stock(None), Some(error.to_string())),
            };
            let options = Source::new(folder, String::new(), target, Level::default()).options;
            let options = Options { may_be_module: true, ..options };
            Rc::new(Setting { options, problem })
        });
        setting.clone()
    }

    /// What the checker makes of a file, open or not.
    pub fn analysis(&mut self, name: &str) -> Rc<Analysis> {
        let document = self.documents.get(name);
        if let Some(analysis) = document.and_then(|document| document.analysis.clone()) {
            return analysis;
        }
        let is_module = document
            .and_then(|it| it.is_module)
            .unwrap_or_else(|| !self.importers(name).is_empty());
        let setting = self.setting(name);
        let analysis =
            Rc::new(Analysis::new(name, is_module, &setting.options, |name| self.read(name)));
        if let Some(document) = self.documents.get_mut(name) {
            (document.is_module, document.analysis) = (Some(is_module), Some(analysis.clone()));
        }
        analysis
    }

    /// The analysis of the document that a request is about.
    pub fn analysis_of_open(&mut self, uri: &Uri) -> Result<Rc<Analysis>, String> {
        let name = name_of(uri);
        self.document(&name)?;
        Ok(self.analysis(&name))
    }

    /// That analysis, and the empty span at the request's cursor.
    pub fn at_cursor(
        &mut self,
        params: &TextDocumentPositionParams,
    ) -> Result<(Rc<Analysis>, Span), String> {
        let analysis = self.analysis_of_open(&params.text_document.uri)?;
        let offset = offset_of(analysis.source().text(), params.position);
        let cursor = Span::new(analysis.file, offset..offset);
        Ok((analysis, cursor))
    }

    /// The scripts that import `name`. Imports only lead down, so they are beside it or above.
    fn importers(&self, name: &str) -> Vec<String> {
        let path = Path::new(name);
        let mut nearby: Vec<String> = self.documents.keys().cloned().collect();
        for folder in path.ancestors().skip(1).take(IMPORTER_LEVELS) {
            let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            nearby.extend(
                paths
                    .filter(|it| it.extension() == Some("puce".as_ref()) && it.is_file())
                    .map(normal),
            );
            if folder.join(project::FILE_NAME).is_file() {
                break;
            }
        }
        nearby.sort();
        let mut seen = HashSet::from([real_name(name)]);
        nearby.retain(|other| {
            seen.insert(real_name(other))
                && imports(other, &self.read(other).unwrap_or_default())
                    .iter()
                    .any(|(_, imported)| is_same_file(imported, name))
        });
        nearby
    }

    /// `name`, and every script that reaches it through imports.
    pub fn dependents(&self, name: &str) -> Vec<String> {
        let mut found = vec![normal(name)];
        let mut searched = 0;
        while let Some(name) = found.get(searched) {
            let mut importers = self.importers(name);
            importers.retain(|importer| !found.iter().any(|it| is_same_file(it, importer)));
            found.extend(importers);
            searched += 1;
        }
        found
    }

    pub fn uri(&self, name: &str) -> Uri {
        self.open_as(name).map_or_else(|| uri_of(name), |document| document.uri.clone())
    }

    /// The protocol's form of `span`, unless it is in the board's interface or the library.
    pub fn location(&self, analysis: &Analysis, span: Span) -> Option<Location> {
        let file = analysis.script_file(span)?;
        Some(Location { uri: self.uri(file.name()), range: range_of(file, span) })
    }
}
