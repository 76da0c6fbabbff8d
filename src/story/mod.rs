//! The library's front door.

mod any;
mod ink;

pub use any::AnyStory;
pub use ink::InkStory;

use crate::base::budget::{Budget, Stop};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Source;
use crate::front::lower::{self, Names};
use crate::front::syntax;
use crate::model::Model;
use crate::model::play::{self, Game, Replay, Reply, Step};
use crate::questions::analyze::{self, Analysis};
use crate::questions::check::{self, CheckOptions, Checking, Report};
use crate::questions::count::{self, StateCount};
use crate::questions::director::{self, Directing, Director, Simulation, Trial};
use crate::questions::metrics::{self, Measuring, Metrics};
use crate::questions::solve::{self, Goal, Question, Solution};
use crate::questions::start;
use crate::questions::testing::{self, Covered, Suite, Test};
use crate::views::export::{PetriNet, Problem, StoryData};
use crate::views::pictures::{self, Picture};
use crate::views::report::{self, Page, Reporting};

/// A compiled story.
#[derive(Debug)]
pub struct Story {
    source: Source,
    model: Model,
    names: Names,
}

impl Story {
    /// Compiles a story, or returns its errors in the order of the text.
    pub fn compile(source: &Source) -> Result<Story, Vec<Diagnostic>> {
        let syntax::Parsed { source, decls, mut errors, is_whole, .. } = syntax::parse(source);
        match is_whole.then(|| lower::lower(&decls, &source)) {
            Some(Ok((model, names))) if errors.is_empty() => {
                start::check_start(&model).map_err(|error| vec![error.traced(&source)])?;
                return Ok(Story { source, model, names });
            }
            Some(Err(more)) => {
                // What a mended line means is a guess, so its syntax error is all that is said of it.
                let line_of = |error: &Diagnostic| error.span().map(|span| source.line_start(span));
                let mended: Vec<Option<usize>> = errors.iter().map(line_of).collect();
                errors.extend(more.into_iter().filter(|error| !mended.contains(&line_of(error))));
            }
            _ => {}
        }
        let mut errors: Vec<Diagnostic> = errors.into_iter().map(|error| error.traced(&source)).collect();
        errors.sort_by_key(Diagnostic::span);
        errors.dedup_by(|a, b| (a.span(), &a.message) == (b.span(), &b.message));
        errors.truncate(limits::ERRORS);
        Err(errors)
    }

    /// The text that it was compiled from, with its blocks written out.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// What its `title` declares.
    pub fn title(&self) -> Option<&str> {
        self.model.title.as_deref()
    }

    /// Whom that says it is by.
    pub fn author(&self) -> Option<&str> {
        self.model.author.as_deref()
    }

    /// Begins a game whose luck is drawn from `seed`.
    pub fn play(&self, seed: u64) -> Game<'_> {
        Game::new(&self.model, &[], seed)
    }

    /// Takes up a game from [`Game::save`], with the luck that it would have gone on to have.
    pub fn restore(&self, saved: &str) -> Result<Game<'_>, Diagnostic> {
        Game::restore(&self.model, saved)
    }

    /// Plays a transcript, showing `watch` the opening and then each command with its reply.
    pub fn replay(&self, transcript: &Source, seed: u64, watch: impl FnMut(Option<&Step>, &Reply)) -> Replay<'_> {
        self.replay_with(transcript, seed, watch, |_| {})
    }

    /// The same, handing the game to `between` before each of the player's lines and at the end, as a director needs.
    pub fn replay_with<'s>(
        &'s self,
        transcript: &Source,
        seed: u64,
        watch: impl FnMut(Option<&Step>, &Reply),
        between: impl FnMut(&mut Game<'s>),
    ) -> Replay<'s> {
        play::replay(&self.model, transcript, seed, play::Reading::Plain, watch, between)
    }

    /// What there is for tests to cover, before any has run.
    pub fn nothing_covered(&self) -> Covered {
        Covered::nothing(&self.model, &self.source)
    }

    /// Plays a transcript, compares what is printed with its `|` lines, and notes what it covers.
    pub fn test(&self, transcript: &Source, covered: &mut Covered) -> Test {
        testing::run(&self.model, &self.source, transcript, covered)
    }

    /// Writes a few transcripts that cover every action and text that a player can get to.
    pub fn generate_tests(&self, budget: &Budget) -> Suite {
        testing::generate(&self.model, &self.source, budget)
    }

    /// Compiles a condition in the story's language, as a goal for [`Story::solve`] on this story.
    pub fn goal(&self, condition: &Source) -> Result<Goal, Vec<Diagnostic>> {
        lower::condition(&syntax::parse_condition(condition)?, &self.model, &self.names).map(Goal)
    }

    /// Looks for a win. Running out of budget is an answer, "unknown"; an error is a question that cannot be asked.
    pub fn solve(&self, question: &Question, budget: &Budget) -> Result<Solution, Diagnostic> {
        solve::solve(&self.model, question, budget)
    }

    /// The actions that a command means; or, if it is only some first words, those whose commands begin so.
    pub fn actions_named(&self, words: &str) -> Result<Vec<usize>, Diagnostic> {
        self.model.actions_named(words)
    }

    /// Runs the dataflow passes, and reports on the actions from [`Story::actions_named`], or on all of them.
    pub fn analyze(&self, actions: Option<&[usize]>, budget: &Budget) -> Result<Analysis, Stop> {
        let is_wanted = |action: &usize| actions.is_none_or(|actions| actions.binary_search(action).is_ok());
        let wanted: Vec<usize> = self.model.playable().filter(is_wanted).collect();
        analyze::analyze(&self.model, &self.source, &wanted, budget)
    }

    /// Proves that the story has no dead end, fault or false assertion, or finds each one; and looks for lesser flaws.
    pub fn check(&self, options: &CheckOptions, budget: &Budget) -> Report {
        check::check_all(&self.model, &self.source, options, budget)
    }

    /// The same from the middle of a game, or telling of findings as they come. An error is a game of another story.
    pub fn check_with(&self, checking: Checking, budget: &Budget) -> Result<Report, Diagnostic> {
        check::check(&self.model, &self.source, checking, budget)
    }

    /// Counts the states that a player can reach, exactly.
    pub fn count_states(&self, budget: &Budget) -> Result<StateCount, Stop> {
        count::count(&self.model, budget)
    }

    /// Measures how long, how hard and how various the story is. An error is a question that cannot be asked.
    pub fn measure(&self, asked: &Measuring, budget: &Budget) -> Result<Metrics, Diagnostic> {
        metrics::measure(&self.model, asked, budget)
    }

    /// Whether it has any plot point, action or bound for a director.
    pub fn has_a_director(&self) -> bool {
        !self.model.direction.is_empty()
    }

    /// A director for its games. The budget is only for setting it up.
    pub fn director(&self, options: Directing, budget: &Budget) -> Result<Director<'_>, Stop> {
        Director::new(&self.model, options, budget)
    }

    /// Compares directed plays with undirected ones.
    pub fn simulate(&self, trial: &Trial, budget: &Budget) -> Result<Simulation, Stop> {
        director::simulate(&self.model, trial, budget)
    }

    /// The same story, in which every question treats the director's actions as the player's own. Otherwise the director
    /// is idle.
    pub fn with_the_director_playing(mut self) -> Story {
        self.model.direction.is_a_player = true;
        self
    }

    /// Draws the rooms and the ways between them, with the points of no return that a check has found.
    pub fn map(&self, report: &Report, budget: &Budget) -> Result<Picture, Stop> {
        pictures::map(&self.model, report, budget)
    }

    /// Draws the puzzles, and which must come before which. The picture is empty if the story cannot be won.
    pub fn chart(&self, budget: &Budget) -> Result<Picture, Stop> {
        let share = budget.portion(70);
        let wins = solve::wins(&self.model, &share);
        if wins.is_empty() {
            share.look()?;
        }
        pictures::chart(&self.model, &wins, budget)
    }

    /// One HTML page with the verdict, the pictures, the analyses and a player. An error is a command that it lacks.
    pub fn report(&self, options: &Reporting, budget: &Budget) -> Result<Page, Diagnostic> {
        report::report(&self.model, &self.source, options, budget)
    }

    /// One HTML page that plays the story, and shows nothing else.
    pub fn game_page(&self) -> String {
        report::game(&self.model, &self.source, false)
    }

    /// The same, with buttons for its words, so that it can be played without typing.
    pub fn game_page_to_tap(&self) -> String {
        report::game(&self.model, &self.source, true)
    }

    /// Builds the story's Petri net.
    pub fn petri_net(&self, budget: &Budget) -> Result<PetriNet, Diagnostic> {
        PetriNet::of(&self.model, &self.source, budget)
    }

    /// Puts the question whether it can be won in terms that other solvers take.
    pub fn problem(&self, budget: &Budget) -> Result<Problem, Diagnostic> {
        Problem::of(&self.model, budget)
    }

    /// The whole story as data, for an engine in another language.
    pub fn data(&self) -> StoryData {
        StoryData::of(&self.model)
    }

    #[doc(hidden)]
    pub fn model(&self) -> &Model {
        &self.model
    }

    #[doc(hidden)]
    pub fn into_model(self) -> Model {
        self.model
    }
}
