//! The library's front door.

use crate::analyze::{self, Analysis};
use crate::budget::{Budget, Stop};
use crate::check::{self, CheckOptions, Report};
use crate::count::{self, StateCount};
use crate::diagnostic::Diagnostic;
use crate::export::{PetriNet, StoryData};
use crate::lower::{self, Names};
use crate::model::Model;
use crate::play::{self, Game, Replay, Reply, Step};
use crate::solve::{self, Goal, Question, Solution};
use crate::source::Source;
use crate::{dataflow, limits, syntax};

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
        let syntax::Parsed { source, decls, mut errors, is_whole } = syntax::parse(source);
        match is_whole.then(|| lower::lower(&decls, &source)) {
            Some(Ok((model, names))) if errors.is_empty() => {
                dataflow::check_start(&model).map_err(|error| vec![error.traced(&source)])?;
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
        play::replay(&self.model, transcript, seed, watch)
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
        let wanted: Vec<usize> = (0..self.model.actions.len()).filter(is_wanted).collect();
        analyze::analyze(&self.model, &self.source, &wanted, budget)
    }

    /// Proves that the story has no dead end, fault or false assertion, or finds each one; and looks for lesser flaws.
    pub fn check(&self, options: &CheckOptions, budget: &Budget) -> Report {
        check::check(&self.model, &self.source, options, budget)
    }

    /// Counts the states that a player can reach, exactly.
    pub fn count_states(&self, budget: &Budget) -> Result<StateCount, Stop> {
        count::count(&self.model, budget)
    }

    /// Builds the story's Petri net.
    pub fn petri_net(&self, budget: &Budget) -> Result<PetriNet, Diagnostic> {
        PetriNet::of(&self.model, &self.source, budget)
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
