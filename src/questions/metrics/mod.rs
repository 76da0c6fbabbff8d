//! Figures for whether a story is worth playing: how long its shortest win is, how often a random player wins, how often
//! two actors meet, and how many ways it can go.

mod concurrence;
mod exact_chance;
mod impartiality;
mod narratives;
mod spread;
mod wording;

pub use concurrence::{Concurrence, concurrence};
pub use exact_chance::compare_impartiality;
pub use impartiality::{Impartiality, impartiality};
pub use narratives::{Narratives, narratives};

use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::model::play::Game;
use crate::model::*;
use crate::questions::solve::{Question, Verdict, solve};
use std::collections::BTreeSet;

/// What to measure.
#[derive(Clone)]
pub struct Measuring<'a> {
    /// The length of the plays that count.
    pub turns: usize,
    /// Measure from where this game of the same story has got to.
    pub from: Option<&'a Game<'a>>,
    /// Whose meetings to count. With none, those of `you` and each character that has actions of its own.
    pub actors: Vec<[String; 2]>,
    /// For the random plays, if any are needed.
    pub seed: u64,
    /// The steps of work that each figure may take to be exact.
    pub work: u64,
}

impl Default for Measuring<'_> {
    fn default() -> Self {
        Measuring { turns: 20, from: None, actors: Vec::new(), seed: 0, work: 1 << 26 }
    }
}

/// The figures. One is `None` if a limit came before anything was known.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Metrics {
    /// The length that was asked about.
    pub turns: usize,
    /// The shortest win.
    pub complexity: Complexity,
    /// The chance that a random player wins within that length.
    pub impartiality: Option<Impartiality>,
    /// For each pair of actors.
    pub concurrence: Vec<Option<Concurrence>>,
    /// The plays of up to that length.
    pub narratives: Option<Narratives>,
}

/// The turns in the shortest win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Complexity {
    /// Whether there is any.
    pub verdict: Verdict,
    /// It is proved that none is shorter.
    pub at_least: usize,
    /// The shortest that was found.
    pub at_most: Option<usize>,
}

/// Looking about is no part of a narrative.
pub fn task(model: &Model) -> Task<'_> {
    Task::win(model).without_glances()
}

pub fn measure(model: &Model, asked: &Measuring, budget: &Budget) -> Result<Metrics, Diagnostic> {
    let &Measuring { turns, from, seed, work, .. } = asked;
    let pairs = pairs(model, &asked.actors)?;
    let shortest =
        solve(model, &Question { shortest: true, from, ..Question::default() }, &budget.portion(25).share(work))?;
    let at_most = shortest.paths.first().map(|path| path.steps.len() - shortest.given_turns);
    let task = from.into_iter().fold(task(model), |task, game| task.from_state(game.state().clone()));
    Ok(Metrics {
        turns,
        complexity: Complexity { verdict: shortest.verdict, at_least: shortest.at_least, at_most },
        impartiality: impartiality(&task, turns, seed, work, budget).ok(),
        narratives: narratives(&task, turns, &budget.portion(50).share(work)).ok(),
        concurrence: pairs
            .into_iter()
            .map(|pair| concurrence(model, &task, pair, turns, &budget.portion(50).share(work)).ok())
            .collect(),
    })
}

fn pairs(model: &Model, named: &[[String; 2]]) -> Result<Vec<[ThingId; 2]>, Diagnostic> {
    if named.is_empty() {
        let actors: BTreeSet<ThingId> =
            model.direction.interventions.iter().filter_map(|action| action.actor).collect();
        return Ok(actors.into_iter().map(|actor| [YOU, actor]).collect());
    }
    let names = || model.things.iter().map(|thing| thing.name.as_str());
    let thing = |name: &String| {
        let missing =
            || Diagnostic::error(format!("there is no room or object called `{name}`")).suggest(name, names());
        names().position(|known| known == crate::base::words::normal_form(name)).ok_or_else(missing)
    };
    named.iter().map(|[a, b]| Ok([thing(a)?, thing(b)?])).collect()
}
