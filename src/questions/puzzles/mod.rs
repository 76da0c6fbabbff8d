//! The puzzles of a story, and which must come before which.
//!
//! A **puzzle** is something new in a win that bears on winning, other than walking, taking what lies about, or dropping.
//! It is what a command's own statements do, or else an event: what a script or a thread does. A step with no way back is
//! one too, and so is a named ending. A **fork** stands for several puzzles, of which any one will do.

mod forks;
mod plays;
mod proofs;

use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow::{self, Keep, Relevance};
use crate::model::play::Path;
use crate::model::*;
use hashbrown::HashSet;
use plays::Plays;
use proofs::Prover;

#[derive(Clone, Default)]
pub struct Puzzle {
    /// `None` for an event, which is known by its first fact, and for a fork.
    pub action: Option<ActionId>,
    /// The values that it is the first to give. With none, it only changes a number. A room for `you` has no way back.
    pub facts: Vec<(VarId, Value)>,
    /// Whether a win ends with it.
    pub is_last: bool,
    /// For a fork, the puzzles that it stands for. To need it is to need one or another of them.
    pub answers: Vec<usize>,
    /// It is proved that no play does this puzzle until it has used the command, or come to the event, of each of these.
    pub needs: Vec<usize>,
    /// These give it something that it needs, but may not be the only way to that; or just come before it in a win.
    pub helpers: Vec<usize>,
}

impl Puzzle {
    fn earlier(&self) -> impl Iterator<Item = usize> {
        [&self.answers, &self.needs, &self.helpers].into_iter().flatten().copied()
    }
}

/// Each comes after those that it names. With the task that has only what bears on winning.
pub fn puzzles<'m>(model: &'m Model, wins: &[Path], budget: &Budget) -> Result<(Vec<Puzzle>, Task<'m>), Stop> {
    let mut task = Task::win(model);
    task.probes.extend(model.endings.iter().map(|ending| Cond::Is(ending.var, Values::one(1))));
    let task = dataflow::folded(&task, budget)?;
    let relevance = Relevance::of(&task, Keep::Needed, budget)?;
    let mut plays = Plays::new(model, &task, &relevance.vars);
    wins.iter().try_for_each(|win| plays.add(win, budget))?;
    plays.add_other_ways(&budget.portion(3));
    let Plays { mut puzzles, plays, .. } = plays;

    // A claim about every play needs every move, even one that no win does.
    let prover = Prover::new(&task, &puzzles);
    for earlier in 0..puzzles.len() {
        let (needing, helped) = (prover.needing(&[earlier], budget)?, prover.helped_by(earlier, budget)?);
        for (later, puzzle) in puzzles.iter_mut().enumerate().filter(|(later, _)| *later != earlier) {
            if needing[later] {
                puzzle.needs.push(earlier);
            } else if helped[later] {
                puzzle.helpers.push(earlier);
            }
        }
    }
    // The chart is true with fewer forks, so it can do without those that there is no time for.
    _ = forks::add(&mut puzzles, &plays, &prover, &budget.portion(2));
    let mut leads_on = HashSet::<usize>::from_iter(puzzles.iter().flat_map(Puzzle::earlier));
    for (earlier, later) in Vec::from_iter(plays.iter().flat_map(|play| play.successions(&task, &puzzles))) {
        if !puzzles[earlier].is_last && leads_on.insert(earlier) {
            puzzles[later].helpers.push(earlier);
        }
    }
    Ok((in_order(puzzles), relevance.slice(&task)))
}

/// Where two would each come before the other, the weaker claim is dropped.
fn in_order(puzzles: Vec<Puzzle>) -> Vec<Puzzle> {
    let (mut places, mut ordered) = (vec![None; puzzles.len()], Vec::new());
    loop {
        let waits = |&own: &usize| {
            let Puzzle { answers, needs, helpers, .. } = &puzzles[own];
            [answers, needs, helpers].map(|earlier| earlier.iter().rev().any(|&earlier| places[earlier].is_none()))
        };
        let Some(next) = (0..puzzles.len()).filter(|&own| places[own].is_none()).min_by_key(waits) else {
            return ordered;
        };
        let mut puzzle = puzzles[next].clone();
        for earlier in [&mut puzzle.answers, &mut puzzle.needs, &mut puzzle.helpers] {
            *earlier = earlier.iter().filter_map(|&earlier| places[earlier]).collect();
            earlier.sort_unstable();
        }
        places[next] = Some(ordered.len());
        ordered.push(puzzle);
    }
}
