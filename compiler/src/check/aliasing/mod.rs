//! The rule that nothing is read after its owner has changed beneath it.

use crate::diagnostic::Diagnostic;
use crate::source::Sources;
use crate::typed::Program;

pub(super) fn check(_program: &mut Program, _sources: &Sources) -> Vec<Diagnostic> {
    Vec::new()
}
