//! What `check` reports.

use crate::base::budget::Stop;
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::source::{Source, Span};
use crate::front::ink::transcript::InkPath;
use crate::model::play::Path;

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
    pub(crate) fn at(&self, span: Span, message: impl Into<String>) -> Finding {
        let diagnostic =
            Diagnostic { severity: self.severity, code: Some(self.code), ..Diagnostic::error(message).at(span) };
        Finding { diagnostic, span, blame: None, path: None, choices: None, shared_cause: None }
    }
}

pub const NO_REPLAY: &str = "this is proved, but a limit came before a replay of it was found";

/// One flaw.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What it is, and where.
    pub diagnostic: Diagnostic,
    /// Unlike the diagnostic's, this tells apart the places in a block that one `use` stands for.
    pub(super) span: Span,
    /// For a dead end or a deadline, what kind of thing is at fault.
    pub blame: Option<Blame>,
    /// A play that shows it, which has been replayed.
    pub path: Option<Path>,
    /// The same in an ink story.
    pub choices: Option<InkPath>,
    /// What is to blame, if that is somewhere else and may be behind other findings too.
    pub shared_cause: Option<Cause>,
}

/// What has lost the story.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blame {
    /// What an action did, however kindly time then passes; or a clock that it started and that cannot be met.
    Action,
    /// What a thread or a script did after the action.
    Event,
    /// Only that time goes on passing.
    Clock,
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
    /// An error that is no check's, such as a compiler's, in the form of a finding.
    pub fn of(diagnostic: Diagnostic) -> Finding {
        Finding {
            span: diagnostic.span().unwrap_or_default(),
            diagnostic,
            blame: None,
            path: None,
            choices: None,
            shared_cause: None,
        }
    }

    /// Where it is in [`crate::Story::source`].
    pub fn span(&self) -> Span {
        self.span
    }

    /// The play that shows it, as a transcript. A command that comes `fewest` times in a row is written once, with its count.
    pub fn replay(&self, fewest: usize) -> Option<Vec<String>> {
        self.path.as_ref().map(|path| path.abridged(fewest)).or_else(|| self.choices.as_ref().map(InkPath::lines))
    }

    /// Whether it is proved that a play shows it, but a limit came before one was found.
    pub(super) fn lacks_its_replay(&self) -> bool {
        self.diagnostic.notes.iter().any(|note| note == NO_REPLAY)
    }

    pub(super) fn traced(self, source: &Source) -> Finding {
        Finding { diagnostic: self.diagnostic.traced(source), ..self }
    }

    pub(crate) fn note(mut self, note: impl Into<Option<String>>) -> Finding {
        self.diagnostic.notes.extend(note.into());
        self
    }

    pub(super) fn shown_by(self, path: Path) -> Finding {
        Finding { path: Some(path), ..self }
    }

    pub(super) fn because(self, shared_cause: Option<Cause>) -> Finding {
        Finding { shared_cause, ..self }
    }
}

/// A question that a limit left open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Open {
    /// The finding that it may yet be.
    pub code: &'static str,
    /// How much that would matter.
    pub severity: Severity,
    /// What it is about, such as "the thread on line 12".
    pub subject: String,
    /// Where that is, if it is in one place.
    pub span: Option<Span>,
    /// The limit.
    pub stopped: Stop,
}

/// The actions, threads, timers and scripts of a story, by whether they can strand a player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Causes {
    /// It is proved that they cannot, unless `strands` says so.
    pub harmless: usize,
    /// They are reported.
    pub fatal: usize,
    /// A limit came first.
    pub open: usize,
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
    /// What an ink story's check has taken for granted of the game that drives it.
    pub assumed: Vec<String>,
    /// The questions that a limit left open, warnings included.
    pub open: Vec<Open>,
    /// The same in a few sentences.
    pub undecided: Vec<String>,
    /// The limit that did.
    pub stopped: Option<Stop>,
    /// If the check is not complete, the mechanisms that are likeliest to have made it hard.
    pub hardest: Vec<String>,
    /// How far the question of dead ends has got.
    pub causes: Causes,
    /// That two analyses contradict each other, which is a bug. Nothing is then claimed as proved.
    pub disagreement: Option<Diagnostic>,
}
