//! A small language for the logic of adventure games and quests, and the means to play, analyze and solve them.
//!
//! Everything begins at [`Story`], or for ink at [`InkStory`]. The library does no I/O of its own: text comes in as a [`Source`], included
//! files through [`gather`], and limits, progress and cancellation as a [`Budget`].
//!
//! ```
//! use nfg::{Budget, Outcome, Question, Source, Story, Verdict};
//!
//! let source = Source::new("cell.nfg", r#"
//!     room you in cell;
//!     room cell;
//!     object key in cell;
//!     (you, take, key) { move key to you; }
//!     (you, escape) { require you contains key else "It is locked."; +game.win; }
//! "#);
//! let story = Story::compile(&source).expect("it has no errors");
//!
//! let question = Question { shortest: true, ..Question::default() };
//! let solution = story.solve(&question, &Budget::default()).expect("the question is sound");
//! assert_eq!(solution.verdict, Verdict::Winnable);
//! assert_eq!(solution.paths[0].lines(), ["take key", "escape"]);
//!
//! let mut game = story.play(0);
//! assert_eq!(game.play("escape").text, ["It is locked."]);
//! assert_eq!(game.choices(), ["take key"]);
//! game.play("take key");
//!
//! let saved = game.save();
//! let mut game = story.restore(&saved).expect("it is a save of this story");
//! assert_eq!(game.location("key"), Some("you"));
//! game.play("escape");
//! assert_eq!(game.outcome(), Outcome::Win);
//! ```
#![warn(missing_docs)]

// The floors, each of which uses only those before it. The hidden ones are public for the project's own tests, and
// may change in any release.
mod base;

#[doc(hidden)]
pub mod model;

#[doc(hidden)]
pub mod front;

#[doc(hidden)]
pub mod engines;

mod questions;

mod views;

mod story;

mod shell;

pub use base::limits;
#[doc(hidden)]
pub use base::{threshold, words};
#[doc(hidden)]
pub use questions::{
    check::{abstract_proofs, blame::Suspect, blame::Suspects},
    puzzles,
    solve::wins,
};
#[doc(hidden)]
pub use shell::editor;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use shell::workbench;
#[doc(hidden)]
pub use story::AnyStory;
#[doc(hidden)]
pub use views::report::medium_type;

pub use base::budget::{Budget, Stop};
pub use base::decoding::{Encoding, decode};
pub use base::diagnostic::{Diagnostic, Severity};
pub use base::source::{Source, Span};
pub use engines::dataflow::{Passes, Useless};
pub use engines::search::Stats;
pub use front::import::{Imported, Narrative, Scenario, declared_encoding, import_game, import_net};
pub use front::include::{BadInclude, Files, gather};
pub use front::ink::{InkGame, runtime::output::InkLine, transcript::InkPath};
pub use front::syntax::format;
pub use model::play::{Fired, Game, Outcome, Path, Position, Replay, Reply, Response, Step};
pub use questions::analyze::{ActionReport, Analysis, Fact, Variable};
pub use questions::check::{Blame, Cause, Causes, CheckOptions, Checking, Finding, KINDS, Kind, Open, Report};
pub use questions::count::StateCount;
pub use questions::director::{
    Act, Answer, Decision, Difference, Directing, Director, Message, Plan, Plays, Score, Simulation, Trial, Unfinished,
};
pub use questions::ink::{BadGoal, INK_KINDS, InkQuestion, InkSolution};
pub use questions::metrics::{Complexity, Concurrence, Impartiality, Measuring, Metrics, Narratives};
pub use questions::solve::{Engine, Goal, Question, Solution, Verdict};
pub use questions::testing::{Covered, Gap, Suite, Test};
pub use story::{InkStory, Story};
pub use views::export::{PetriNet, Problem, StoryData};
pub use views::pictures::Picture;
pub use views::report::{Page, Reporting};
