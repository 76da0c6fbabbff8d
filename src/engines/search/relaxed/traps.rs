//! Finds the statements after which the story cannot be won: a loss, or a move to a room with no way out.
//! Whatever else such a turn achieves is worth nothing.

use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow::{Backward, Evaluator, Facts, Post, backward, on_trying};
use crate::model::program::*;
use hashbrown::HashSet;

pub fn fatal_statements(task: &Task, budget: &Budget) -> Result<HashSet<StmtId>, Stop> {
    let ending = task.signature.ending;
    let not_won = Facts::default().with(ending, Values::one(WON).complement());
    if Evaluator::new(&task.domains).test(&not_won, &task.goal).can_hold {
        return Ok(HashSet::new());
    }
    let mut fatality = Fatality { ending, traps: traps(task, budget)?, fatal: HashSet::new(), undone: HashSet::new() };
    for body in task.moves.iter().map(|candidate| &candidate.body[..]).chain(task.after_turn.chunks(1)) {
        budget.tick()?;
        backward(&mut fatality, &task.routines, body, false);
    }
    Ok(&fatality.fatal - &fatality.undone)
}

/// The rooms in which nothing can move the player or win the story.
fn traps(task: &Task, budget: &Budget) -> Result<Values, Stop> {
    let (eval, ending) = (Evaluator::new(&task.domains), task.signature.ending);
    let mut traps = task.domains[POSITION].clone();
    let mut moves: Vec<&Move> = task.moves.iter().collect();
    moves.sort_by_key(|candidate| candidate.scope.len());
    let stages = task.after_turn.chunks(1).map(|stage| (None, stage));
    for (candidate, body) in moves.into_iter().map(|candidate| (Some(candidate), &candidate.body[..])).chain(stages) {
        if !task.writes(body).iter().any(|&var| var == POSITION || var == ending) {
            continue;
        }
        let mut left = Vec::new();
        for room in candidate.map_or(traps.clone(), |candidate| candidate.scope.intersection(&traps)).iter() {
            let (mut post, here) = (Post::new(eval), Facts::default().with(POSITION, Values::one(room)));
            let entry = candidate.map_or(Some(here.clone()), |candidate| on_trying(task, eval, candidate, here));
            entry.and_then(|entry| post.of(task, body, entry));
            budget.spend(1 + post.tests.len())?;
            let leaves = |(var, values): &(VarId, Values)| *var == POSITION || *var == ending && values.contains(WON);
            left.extend(post.changes.iter().any(leaves).then_some(room));
        }
        traps = traps.without(&left.into_iter().collect());
    }
    Ok(traps)
}

/// The fact is whether the rest of the body may still move the player or win.
struct Fatality {
    ending: VarId,
    traps: Values,
    fatal: HashSet<StmtId>,
    undone: HashSet<StmtId>,
}

impl Backward for Fatality {
    type Fact = bool;

    fn step(&mut self, stmt: &Stmt, may_escape: bool) -> bool {
        match stmt.kind {
            // Winning after a loss is a fault.
            StmtKind::Set(var, Expr::Const(LOST)) if var == self.ending => _ = self.fatal.insert(stmt.id),
            StmtKind::Set(POSITION, Expr::Const(room)) if self.traps.contains(room) => {
                if may_escape { &mut self.undone } else { &mut self.fatal }.insert(stmt.id);
            }
            StmtKind::Set(var, _) => return may_escape || var == POSITION || var == self.ending,
            _ => {}
        }
        may_escape
    }

    fn merge(&mut self, _: Option<&Cond>, taken: bool, passed: bool) -> bool {
        taken || passed
    }

    fn settle(&mut self, routines: &[Block], scripts: &Scripts, _: bool) -> bool {
        scripts.iter().for_each(|&(_, routine)| _ = backward(self, routines, &routines[routine], true));
        true
    }
}
