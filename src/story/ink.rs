//! The front door for ink.

use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;
use crate::front::ink::code::Code;
use crate::front::ink::{self, InkGame};
use crate::questions::check::{CheckOptions, Checking, Report};
use crate::questions::ink::{self as questions, BadGoal, INK_KINDS, InkQuestion, InkSolution, testing};
use crate::questions::testing::{Covered, Suite, Test};
use crate::views::report::{self, Page};

/// A compiled ink story.
///
/// ```
/// use nfg::{Budget, CheckOptions, InkStory, Source};
///
/// let source = Source::new("door.ink", "-> hall\n== hall\n* [Knock] -> hall");
/// let story = InkStory::compile(&source).expect("it has no errors");
/// assert_eq!(story.play(0).choices()[0].text, "Knock");
///
/// let report = story.check(&CheckOptions::default(), &Budget::default());
/// assert_eq!(report.findings[0].diagnostic.code, Some("fault"));
/// assert_eq!(report.findings[0].replay(4), Some(vec!["1: Knock".to_string()]));
/// ```
#[derive(Debug)]
pub struct InkStory {
    source: Source,
    code: Code,
}

impl InkStory {
    /// Compiles a story, or returns its errors in the order of the text. One with `INCLUDE` comes from [`crate::gather`].
    pub fn compile(source: &Source) -> Result<InkStory, Vec<Diagnostic>> {
        let code = ink::compile(source, None)?;
        let codes = INK_KINDS.map(|kind| kind.code);
        let unknown = code.waivers.iter().filter(|waiver| !codes.contains(&&*waiver.code)).map(|waiver| {
            Diagnostic::error(format!("no finding in ink has the code `{}`", waiver.code))
                .at(waiver.written_at)
                .suggest(&waiver.code, codes)
        });
        let errors = Vec::from_iter(unknown);
        if errors.is_empty() { Ok(InkStory { source: source.clone(), code }) } else { Err(errors) }
    }

    /// The text that it was compiled from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Begins a game whose luck is drawn from `seed`.
    pub fn play(&self, seed: u64) -> InkGame<'_> {
        InkGame::begin(&self.code, &self.source, seed)
    }

    /// Plays a transcript, showing `watch` the game after the opening and after each choice. The error points into the
    /// transcript.
    pub fn replay(
        &self,
        transcript: &Source,
        seed: u64,
        watch: impl FnMut(&InkGame),
    ) -> (InkGame<'_>, Option<Diagnostic>) {
        InkGame::replay(&self.code, &self.source, transcript, seed, watch)
    }

    /// Proves that no reader can meet an error, an endless loop or a dead end, or finds each; and finds what no play reaches.
    /// Of the options, it heeds those for notes and warnings.
    pub fn check(&self, options: &CheckOptions, budget: &Budget) -> Report {
        self.check_with(Checking { options: *options, ..Checking::default() }, budget)
    }

    /// The same, telling of findings as they come. It always begins at the start.
    pub fn check_with(&self, checking: Checking, budget: &Budget) -> Report {
        questions::check(&self.code, &self.source, checking, budget)
    }

    /// Looks for the choices that lead to a goal. Running out of budget is an answer, "unknown".
    pub fn solve(&self, question: InkQuestion, budget: &Budget) -> Result<InkSolution, BadGoal> {
        questions::solve(&self.code, &self.source, question, budget)
    }

    /// What there is for tests to cover, before any has run. Its actions are the story's choices.
    pub fn nothing_covered(&self) -> Covered {
        testing::nothing_covered(&self.code)
    }

    /// Plays a transcript, compares what is printed with its `|` lines, and notes what it covers.
    pub fn test(&self, transcript: &Source, covered: &mut Covered) -> Test {
        testing::run(&self.code, &self.source, transcript, covered)
    }

    /// Writes a few transcripts that take every choice and show every text that a reader can get to without an error.
    pub fn generate_tests(&self, budget: &Budget) -> Suite {
        testing::generate(&self.code, &self.source, budget)
    }

    /// One HTML page with the verdict, each finding with its replay, the graph of the knots, and the source.
    pub fn report(&self, budget: &Budget) -> Page {
        report::ink::report(&self.code, &self.source, budget)
    }

    #[doc(hidden)]
    pub fn code(&self) -> &Code {
        &self.code
    }
}
