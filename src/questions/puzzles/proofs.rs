//! What cannot be done without what, as far as the passes can prove it.

use super::Puzzle;
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow::{self, Reach};
use crate::model::*;
use hashbrown::HashSet;

pub struct Prover<'m> {
    marked: Task<'m>,
    puzzles: Vec<Puzzle>,
}

impl<'m> Prover<'m> {
    pub fn new(task: &Task<'m>, puzzles: &[Puzzle]) -> Prover<'m> {
        Prover { marked: marked(task, puzzles), puzzles: puzzles.to_vec() }
    }

    /// For each puzzle, whether no play does it until it has used the command, or come to the event, of one of these.
    pub fn needing(&self, earlier: &[usize], budget: &Budget) -> Result<Vec<bool>, Stop> {
        let earlier = || earlier.iter().map(|&own| &self.puzzles[own]);
        let events = Vec::from_iter(earlier().filter(|own| own.action.is_none()).map(|own| own.facts[0]));
        let mut without = never_giving(&self.marked, &events);
        without.moves.retain(|candidate| earlier().all(|own| own.action != Some(candidate.action)));
        impossible(&without, &self.puzzles, budget)
    }

    /// For each puzzle, whether it needs what a command gives, by that command or another.
    pub fn helped_by(&self, earlier: usize, budget: &Budget) -> Result<Vec<bool>, Stop> {
        match &self.puzzles[earlier] {
            Puzzle { action: Some(_), facts, .. } => {
                impossible(&never_giving(&self.marked, facts), &self.puzzles, budget)
            }
            _ => Ok(vec![false; self.puzzles.len()]),
        }
    }
}

/// The task with a mark, numbered by its puzzle, wherever that may be done.
fn marked<'m>(task: &Task<'m>, puzzles: &[Puzzle]) -> Task<'m> {
    let mut task = task.clone();
    for (number, puzzle) in puzzles.iter().enumerate() {
        let Some(own) = task.moves.iter().position(|candidate| Some(candidate.action) == puzzle.action) else {
            continue;
        };
        let gives = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Set(var, value) => puzzle
                .facts
                .iter()
                .any(|fact| fact.0 == *var && !matches!(value, Expr::Const(other) if *other != fact.1)),
            StmtKind::Call(_) => {
                task.writes(std::slice::from_ref(stmt)).iter().any(|var| puzzle.facts.iter().any(|fact| fact.0 == *var))
            }
            _ => false,
        };
        let mark = Stmt::ghost(StmtKind::Mark(number));
        task.moves[own].body =
            edited(&task.moves[own].body, &|stmt| if gives(&stmt) { vec![mark.clone(), stmt] } else { vec![stmt] });
    }
    task
}

/// Until a real play gives one of the facts, it is a play of this task.
fn never_giving<'m>(task: &Task<'m>, facts: &[(VarId, Value)]) -> Task<'m> {
    let gives =
        |stmt: &Stmt| matches!(stmt.kind, StmtKind::Set(var, Expr::Const(value)) if facts.contains(&(var, value)));
    task.rewritten(|block| edited(block, &|stmt| if gives(&stmt) { Vec::new() } else { vec![stmt] }))
}

/// For each puzzle, whether the passes prove that no play of the task does it.
fn impossible(task: &Task, puzzles: &[Puzzle], budget: &Budget) -> Result<Vec<bool>, Stop> {
    let reach = Reach::of(task, budget)?;
    let (folded, mut marks) = (dataflow::fold(task, &reach), HashSet::new());
    for candidate in &folded.moves {
        walk(&candidate.body, &[], &mut |stmt| {
            if let StmtKind::Mark(number) = stmt.kind {
                marks.insert(number);
            }
        });
    }
    let accepted: HashSet<ActionId> =
        task.moves.iter().zip(&reach.can_finish).filter(|(_, can)| **can).map(|(own, _)| own.action).collect();
    let is_impossible = |(number, Puzzle { action, facts, .. }): (usize, &Puzzle)| match action {
        Some(action) => !accepted.contains(action) || !facts.is_empty() && !marks.contains(&number),
        None => !reach.domains[facts[0].0].contains(facts[0].1),
    };
    Ok(puzzles.iter().enumerate().map(is_impossible).collect())
}
