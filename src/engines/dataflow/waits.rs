//! An action that changes nothing still takes a turn, which may be just what a timer or a thread needs.

use super::facts::{Evaluator, Facts};
use crate::model::program::*;

pub struct Waits {
    /// Whether a turn that changes nothing itself can bring the goal nearer.
    pub time_matters: bool,
    /// If so, moves that always pass a turn and do nothing else, enough to give one to each room that has any.
    pub free: Vec<usize>,
    /// The rooms that have none, where any idle move may be the only way to wait.
    pub uncovered: Values,
}

impl Waits {
    /// Looks only at the variables that `matter`.
    pub fn of(task: &Task, matter: impl Fn(VarId) -> bool) -> Waits {
        let time_matters = helpful_writes(task, &task.after_turn).into_iter().any(&matter);
        let mut waits = Waits { time_matters, free: Vec::new(), uncovered: Values::none() };
        if time_matters {
            waits.uncovered = task.domains[POSITION].clone();
            let mut widest_first: Vec<(usize, &Move)> = task.moves.iter().enumerate().collect();
            widest_first.sort_by_key(|(_, candidate)| std::cmp::Reverse(candidate.scope.len()));
            for (index, candidate) in widest_first {
                let mut is_free = candidate.takes_time && candidate.scope.overlaps(&waits.uncovered);
                walk(&candidate.body, &task.routines, &mut |stmt| match stmt.kind {
                    StmtKind::Guard(..) => is_free = false,
                    StmtKind::Set(var, _) => is_free &= !matter(var),
                    _ => {}
                });
                if is_free {
                    waits.free.push(index);
                    waits.uncovered = waits.uncovered.without(&candidate.scope);
                }
            }
            waits.free.sort_unstable();
        }
        waits
    }

    /// Whether some command is sure to be accepted, wherever the player is.
    pub fn has_one_everywhere(task: &Task) -> bool {
        let has_no_guard = |body: &[Stmt]| {
            let mut found = false;
            walk(body, &task.routines, &mut |stmt| found |= matches!(stmt.kind, StmtKind::Guard(..)));
            !found
        };
        let time_undoes_nothing = has_no_guard(&task.after_turn);
        let scopes = task
            .moves
            .iter()
            .filter(|candidate| has_no_guard(&candidate.body) && (time_undoes_nothing || !candidate.takes_time))
            .flat_map(|candidate| candidate.scope.runs().iter().copied());
        task.domains[POSITION].is_subset(&Values::from_runs(scopes))
    }

    /// Whether a move may be needed for the turn that it passes, even when it changes nothing.
    pub fn may_need(&self, task: &Task, index: usize, every_path: bool) -> bool {
        self.time_matters
            && task.moves[index].takes_time
            && (every_path
                || self.free.binary_search(&index).is_ok()
                || task.moves[index].scope.overlaps(&self.uncovered))
    }
}

/// The variables that a block writes, less an ending that the goal has no use for.
pub fn helpful_writes(task: &Task, block: &[Stmt]) -> Vec<VarId> {
    let ending = task.signature.ending;
    let mut vars = Vec::new();
    walk(block, &task.routines, &mut |stmt| match stmt.kind {
        StmtKind::Set(var, Expr::Const(end)) if var == ending => {
            let ended = Facts::default().with(ending, Values::one(end));
            if task.reads_of(&task.goal).contains(&ending)
                && Evaluator::new(&task.domains).test(&ended, &task.goal).can_hold
            {
                vars.push(ending);
            }
        }
        StmtKind::Set(var, _) => vars.push(var),
        _ => {}
    });
    vars
}
