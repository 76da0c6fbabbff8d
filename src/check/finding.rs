//! What `check` reports.

use crate::budget::Stop;
use crate::diagnostic::{Diagnostic, Severity};
use crate::play::Path;
use crate::source::Span;

/// A kind of finding.
#[derive(Debug)]
pub struct Kind {
    /// Its name, which never changes.
    pub code: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// Its page of the manual, in Markdown: a summary line, then an example.
    pub explanation: &'static str,
}

impl Kind {
    /// A finding that is its own cause.
    pub(super) fn at(&self, span: Span, message: impl Into<String>) -> Finding {
        let diagnostic =
            Diagnostic { severity: self.severity, code: Some(self.code), ..Diagnostic::error(message).at(span) };
        Finding { diagnostic, span, path: None, shared_cause: None }
    }
}

/// One flaw.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What it is, and where.
    pub diagnostic: Diagnostic,
    /// Unlike the diagnostic's, this tells apart the places in a block that one `use` stands for.
    pub(super) span: Span,
    /// A play that shows it, which has been replayed.
    pub path: Option<Path>,
    /// What is to blame, if that is somewhere else and may be behind other findings too.
    pub shared_cause: Option<Cause>,
}

/// Something in the story that leads to findings elsewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// Such as "the thread on line 12".
    pub name: String,
    /// Where it is.
    pub span: Span,
}

impl Finding {
    /// Where it is in [`crate::Story::source`].
    pub fn span(&self) -> Span {
        self.span
    }

    pub(super) fn note(mut self, note: impl Into<Option<String>>) -> Finding {
        self.diagnostic.notes.extend(note.into());
        self
    }

    pub(super) fn shown_by(self, path: &Path) -> Finding {
        Finding { path: Some(path.clone()), ..self }
    }

    pub(super) fn because(self, shared_cause: Option<Cause>) -> Finding {
        Finding { shared_cause, ..self }
    }
}

/// The result of a check.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Whether every error has been found. If not, `undecided` says what is open.
    pub complete: bool,
    /// `None` if it is not known.
    pub winnable: Option<bool>,
    /// Whether a player who chooses well wins however luck falls, given enough tries; `None` if it is not known.
    pub sure_to_win: Option<bool>,
    /// Errors first; within each severity, those with causes of their own first; then in the order of the text.
    pub findings: Vec<Finding>,
    /// What has been shown to be so, in words.
    pub proved: Vec<String>,
    /// The questions that a limit left open, warnings included.
    pub undecided: Vec<String>,
    /// The limit that did.
    pub stopped: Option<Stop>,
    /// The variables that made the story hard, worst first.
    pub hardest: Vec<String>,
}
