//! A small language for the logic of adventure games and quests, and the means to play, analyze and solve them.
//!
//! Everything begins at [`Story`]. The library does no I/O of its own: text comes in as a [`Source`], included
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

// In the order that data flows: each module uses only those before it. The hidden ones are public for the
// project's own tests, and may change in any release.
pub mod limits;

#[doc(hidden)]
pub mod words;

mod budget;

mod source;

mod diagnostic;

#[doc(hidden)]
pub mod syntax;

mod include;

#[doc(hidden)]
pub mod model;

mod lower;

#[doc(hidden)]
pub mod dataflow;

#[doc(hidden)]
pub mod petri;

#[doc(hidden)]
pub mod search;

#[doc(hidden)]
pub mod symbolic;

mod shortest;

mod play;

mod solve;

mod analyze;

mod metrics;

mod check;

mod count;

mod director;

mod testing;

mod export;

mod import;

mod pictures;

mod report;

mod story;

#[doc(hidden)]
pub mod editor;

pub use analyze::{ActionReport, Analysis, Fact, Variable};
pub use budget::{Budget, Stop};
pub use check::{Cause, CheckOptions, Finding, KINDS, Kind, Report};
pub use count::StateCount;
pub use dataflow::{Passes, Useless};
pub use diagnostic::{Diagnostic, Severity};
pub use director::{
    Act, Answer, Decision, Difference, Directing, Director, Message, Plan, Plays, Score, Simulation, Trial,
};
pub use export::{PetriNet, Problem, StoryData};
pub use import::{Imported, Narrative, Scenario, import_game, import_net};
pub use include::{BadInclude, Files, gather};
pub use metrics::{Complexity, Concurrence, Impartiality, Measuring, Metrics, Narratives};
pub use pictures::Picture;
pub use play::{Fired, Game, Outcome, Path, Position, Replay, Reply, Response, Step};
pub use report::Reporting;
pub use search::Stats;
pub use solve::{Engine, Goal, Question, Solution, Verdict};
pub use source::{Source, Span};
pub use story::Story;
pub use syntax::format;
pub use testing::{Covered, Gap, Suite, Test};
