//! Finds the moves that can only leave the player worse off, such as dropping a thing that nothing wants dropped.
//!
//! Say that a move changes one variable, from a "better" value to a "worse" one. Take a path that uses it, and
//! play beside it a copy that skips the move. The two then differ in that variable alone. If the copy can match
//! or skip every later turn, and reaches the goal whenever the original does, the move is never needed.
//!
//! Sound for whether the goal can be reached and for the shortest length, provided that a skipped turn can be
//! spent waiting where time matters. Not sound for dead ends: a setback may well be one.

use super::facts::{Evaluator, Facts};
use super::post::{Post, on_trying};
use super::pre::Needs;
use super::solver::{Forward, forward};
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::model::program::*;

/// For each move of a sliced task, whether it is a setback.
pub fn setbacks(task: &Task, budget: &Budget) -> Result<Vec<bool>, Stop> {
    let mut readers: Vec<Vec<usize>> = vec![Vec::new(); task.domains.len()];
    for (index, candidate) in task.moves.iter().enumerate() {
        task.reads(&candidate.body).into_iter().for_each(|var| readers[var].push(index));
    }
    let read_after_turn = task.reads(&task.after_turn);
    let mut found = vec![false; task.moves.len()];
    for (index, candidate) in task.moves.iter().enumerate() {
        budget.tick()?;
        let Some(mut rank) = Rank::from_move(task, candidate) else { continue };
        let others: Vec<&Move> =
            readers[rank.var].iter().filter(|&&other| !found[other]).map(|&other| &task.moves[other]).collect();
        found[index] = rank.holds_for_moves(&others, budget)?
            && task.probes.iter().chain([&task.goal]).all(|cond| rank.keeps(cond, true, &rank.when_worse()))
            && (read_after_turn.binary_search(&rank.var).is_err()
                || rank.is_matched(&task.after_turn, rank.when_worse()));
    }
    Ok(found)
}

/// The claim that any `better` value of a variable is as good as any `worse` one.
struct Rank<'t> {
    task: &'t Task<'t>,
    eval: Evaluator<'t>,
    var: VarId,
    better: Values,
    worse: Values,
}

impl<'t> Rank<'t> {
    fn from_move(task: &'t Task, candidate: &Move) -> Option<Rank<'t>> {
        // Where the player is decides which moves exist, so no room is as good as another.
        let [var] = task.writes(&candidate.body)[..] else { return None };
        let eval = Evaluator::new(&task.domains);
        let before = Needs::of(task, candidate)
            .to_change_anything
            .filter(|_| var != POSITION && var != task.signature.ending)?;
        let mut rank = Rank { task, eval, var, better: eval.get(&before, var).clone(), worse: Values::none() };
        rank.can_skip(candidate, before).then_some(rank)
    }

    fn when_worse(&self) -> Facts {
        Facts::default().with(self.var, self.worse.clone())
    }

    fn holds_for_moves(&mut self, moves: &[&Move], budget: &Budget) -> Result<bool, Stop> {
        const MOST_ROUNDS: Threshold = Threshold { usual: 8, tiny: 1 };
        for _ in 0..MOST_ROUNDS.get() {
            let worse_before = self.worse.clone();
            for other in moves {
                budget.tick()?;
                let Some(entry) = on_trying(self.task, self.eval, other, self.when_worse()) else { continue };
                if !self.is_matched(&other.body, entry.clone()) && !self.can_skip(other, entry) {
                    return Ok(false);
                }
            }
            if self.worse == worse_before {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a move changes nothing but the variable. The values that it gives then count as worse too.
    fn can_skip(&mut self, candidate: &Move, entry: Facts) -> bool {
        let mut post = Post::new(self.eval);
        post.of(self.task, &candidate.body, entry).is_none()
            || post.changes.iter().all(|(var, values)| {
                if *var == self.var {
                    self.worse = self.worse.union(&values.intersection(&self.task.domains[*var]).without(&self.better));
                }
                *var == self.var && (self.better.only().is_some() || !values.overlaps(&self.better))
            })
    }

    /// Whether the copy gets through a body by the same branches and writes as the original.
    fn is_matched(&self, body: &[Stmt], entry: Facts) -> bool {
        let mut shadow = Shadow { rank: self, original: Post::new(self.eval), is_matched: true };
        forward(&mut shadow, &self.task.routines, body, entry);
        shadow.is_matched
    }

    fn is_read(&self, read: Read) -> bool {
        read == Read::Var(self.var) || read == Read::AnyHolder && self.var < self.task.signature.holders
    }

    /// Whether a condition whose truth is `truth` in the original, of which `facts` hold, has it in the copy too.
    fn keeps(&self, cond: &Cond, truth: bool, facts: &Facts) -> bool {
        let worse = self.eval.get(facts, self.var).intersection(&self.worse);
        let mut is_read = false;
        cond.each_read(&mut |read| is_read |= self.is_read(read));
        let can_be = |truth: bool, values: &Values| {
            self.eval.assume(facts.clone().with(self.var, values.clone()), cond, truth).is_some()
        };
        !is_read
            || worse.is_empty()
            || !can_be(truth, &worse)
            || !can_be(!truth, &self.better)
            || matches!(cond, Cond::All(parts) | Cond::Any(parts) if parts.iter().all(|part| self.keeps(part, truth, facts)))
    }
}

/// Follows the original through a body, and notes if the copy could go another way.
struct Shadow<'a> {
    rank: &'a Rank<'a>,
    original: Post<'a>,
    is_matched: bool,
}

impl Forward for Shadow<'_> {
    type Fact = Facts;

    fn step(&mut self, stmt: &Stmt, before: Facts) -> Option<Facts> {
        match &stmt.kind {
            StmtKind::Guard(cond, _) => self.is_matched &= self.rank.keeps(cond, true, &before),
            StmtKind::Set(_, value) if self.rank.eval.get(&before, self.rank.var).overlaps(&self.rank.worse) => {
                value.each_read(&mut |read| self.is_matched &= !self.rank.is_read(read));
            }
            _ => {}
        }
        self.original.step(stmt, before).filter(|_| self.is_matched)
    }

    fn split(&mut self, stmt: &Stmt, arm: usize, cond: &Cond, before: Facts) -> [Option<Facts>; 2] {
        self.is_matched &= self.rank.keeps(cond, true, &before) && self.rank.keeps(cond, false, &before);
        self.original.split(stmt, arm, cond, before)
    }

    fn join(&mut self, a: Facts, b: Facts) -> Facts {
        self.original.join(a, b)
    }

    fn forget(facts: &mut Facts, var: VarId) {
        facts.forget(var);
    }
}
