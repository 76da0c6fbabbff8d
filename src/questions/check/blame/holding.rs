//! Tasks in which some suspects can be held back.

use super::{Suspect, Suspects};
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::engines::symbolic::is_a_background;
use crate::model::*;
use hashbrown::HashSet;

const EVEN: Odds = Odds { times: 1, out_of: 2 };

/// A choice between two blocks, which to an engine is luck.
pub fn either(then: Block, otherwise: Block) -> Stmt {
    Stmt::ghost(StmtKind::Chance { odds: EVEN, then, otherwise })
}

/// A turn in which the player does nothing.
pub fn idle_turn(action: ActionId, task: &Task) -> Move {
    Move { action, scope: task.domains[POSITION].clone(), takes_time: true, body: Vec::new(), needs: Vec::new() }
}

impl Suspects {
    /// Those that a player is imagined to hold back: none, if all that bear on winning are a background to wait for.
    pub fn to_hold(&self, model: &Model, budget: &Budget) -> Result<&[Suspect], Stop> {
        let is_harmless = match self.is_a_background.get() {
            Some(&known) => known,
            None => self.holdable.is_empty() || is_a_background(&dataflow::sliced(&Task::win(model), budget)?, budget)?,
        };
        Ok(if *self.is_a_background.get_or_init(|| is_harmless) { &[] } else { &self.holdable })
    }

    /// The task with each statement of a suspect replaced by what `hold` makes of it.
    pub fn rewrite<'m>(&self, task: &Task<'m>, hold: &impl Fn(Suspect, Stmt) -> Block) -> Task<'m> {
        let edit = |stmt: Stmt| match self.of_statement(&stmt) {
            Some(suspect) => hold(suspect, stmt),
            None => vec![stmt],
        };
        task.rewritten(|block| edited(block, &edit))
    }

    /// The task in which the player says on each turn whether any of `held` runs.
    pub fn optional<'m>(&self, task: &Task<'m>, held: &[Suspect]) -> Task<'m> {
        self.rewrite(task, &|suspect, stmt| match held.contains(&suspect) {
            true => vec![either(Vec::new(), vec![stmt])],
            false => vec![stmt],
        })
    }

    /// The task in which none of `held` ever runs.
    pub fn absent<'m>(&self, task: &Task<'m>, held: &[Suspect]) -> Task<'m> {
        self.rewrite(task, &|suspect, stmt| if held.contains(&suspect) { Vec::new() } else { vec![stmt] })
    }

    /// Those that a sliced task has left anything of. The rest have no bearing on its questions.
    pub fn left_in(&self, sliced: &Task, model: &Model) -> HashSet<Suspect> {
        let mut left = HashSet::new();
        let has_effect = |block: &[Stmt]| {
            let mut has_effect = false;
            walk(block, &sliced.routines, &mut |stmt| match stmt.kind {
                StmtKind::Set(var, Expr::Const(0)) if sliced.signature.roles[var].is_temporary() => {}
                StmtKind::Set(..) | StmtKind::Guard(..) => has_effect = true,
                _ => {}
            });
            has_effect
        };
        for body in sliced.bodies() {
            walk(body, &[], &mut |stmt| {
                left.extend(self.of_statement(stmt).filter(|own| matches!(own, Suspect::Timer(_) | Suspect::Marked(_))))
            });
        }
        // Folding may have taken the shell off a thread or a script, so they are known by what is inside.
        let mut kept = HashSet::new();
        for stage in sliced.after_turn.chunks(1).filter(|stage| has_effect(stage)) {
            walk(stage, &[], &mut |stmt| _ = kept.insert(stmt.id));
        }
        for (index, stage) in model.after_turn.chunks(1).enumerate() {
            let mut is_kept = false;
            walk(stage, &[], &mut |stmt| is_kept |= kept.contains(&stmt.id));
            if is_kept && self.of_stage(index) == Suspect::Thread(index) {
                left.insert(Suspect::Thread(index));
            }
        }
        for (id, script) in sliced.signature.scripts.iter().enumerate() {
            if sliced.domains[script.waiting].contains(1) && has_effect(&sliced.routines[script.routine]) {
                left.insert(Suspect::Script(id));
            }
        }
        left
    }
}
