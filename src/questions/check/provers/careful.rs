//! Shows, without the whole state space, that a careful player is sure to win and that no player lacks a command.

use super::prelude::*;
use crate::engines::dataflow::{self, Passes};
use crate::model::play::Game;
use crate::questions::check::abstraction::lean_task;
use crate::questions::check::lints::{self, forced_loss, no_command};
use crate::questions::check::obligation::{Status, of_statement};
use crate::questions::check::oracle::first_win;
use crate::questions::solve::{Shortcuts, is_reachable};
use hashbrown::HashSet;

pub struct Careful;

impl<'a> Prover<'a> for Careful {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        ["forced-loss", "no-command"].map(lints::obligation_of).contains(&obligation)
    }

    fn attempt(&mut self, checker: &Checker<'a>, ledger: &mut Ledger, steps: u64, budget: &Budget<'a>) -> Result<(), Stop> {
        let is_cleared = |(own, status): (Obligation, &Status)| !own.is_about_dead_ends() || matches!(status, Status::Proved);
        let never_strands = checker.asked.from.is_none() && ledger.is_winnable() == Some(true) && ledger.iter().all(is_cleared);
        let has_commands = lints::obligation_of("no-command");
// To be left with no command is a dead end.
if never_strands {
    ledger.prove(has_commands);
} else if ledger.is_open(has_commands) {
    let is_needed = |stmt: &Stmt| !of_statement(stmt).is_some_and(|own| ledger.is_proved(own));
    let task = dataflow::folded(&checker.task(Watch::Nothing).rewritten(|block| filtered(block, &is_needed)), budget)?;
    match budget.attempt(steps, |share| no_command::by_search(checker, &task, share))? {
        Some(findings) if findings.is_empty() => ledger.prove(has_commands),
        Some(findings) => ledger.refute(has_commands, findings),
        None => {}
    }
}
        let is_sure = lints::obligation_of("forced-loss");
        if !ledger.is_open(is_sure) {
            return Ok(());
        }
        let (task, budget) = (lean_task(checker, Watch::Nothing, ledger, budget)?, budget.share(steps));
        let sliced = dataflow::sliced(&task, &budget)?;
        if never_strands && !sliced.domains[checker.model.ending].contains(LOST)
            || budget.attempt(steps / 2, |share| is_reachable(without_luck(&dataflow::reduce(sliced.clone(), Passes::ALL, false, share)?), share))? == Some(true)
            || has_a_plain_strategy(checker, task, ledger, &budget)?
        {
            ledger.prove(is_sure);
        }
        Ok(())
    }
}

/// The task in which no turn is kept that draws any luck. A win in it is sure.
fn without_luck<'a>(task: &Task<'a>) -> Task<'a> {
    let refused = |stmt: Stmt| match stmt.kind {
        StmtKind::Chance { .. } => vec![stmt.with(StmtKind::Guard(Cond::Const(false), Failure::Refusal(None)))],
        _ => vec![stmt],
    };
    task.rewritten(|block| edited(block, &refused))
}

/// Whether a player is sure to win who only does what one win does, walks, waits, and takes back what luck has taken.
fn has_a_plain_strategy<'a>(checker: &Checker<'a>, mut task: Task<'a>, ledger: &Ledger, budget: &Budget<'a>) -> Result<bool, Stop> {
    let (model, mut used) = (checker.model, HashSet::new());
    let Some(win) = ledger.win.clone().or_else(|| first_win(checker, Shortcuts::ANY_LENGTH, budget).paths.pop()) else { return Err(budget.shortfall()) };
    let mut held = HashSet::new();
let mut game = Game::new(model, &win.start_luck, 0);
    for step in &win.steps {
        used.extend(model.action_for(&step.command, game.state()));
game.play_step(step);
held.extend((0..model.things.len()).filter(|&thing| game.state()[thing] == CARRIED));
    }
    let (at_risk, moves) = (task.writes(&task.after_turn), std::mem::take(&mut task.moves));
    let is_plain = |own: &Move| {
        let mut is_plain = true;
        walk_own(&own.body, &task.routines, &mut |stmt| {
            let StmtKind::Set(var, value) = &stmt.kind else { return };
            let takes_back = at_risk.contains(var) && (*value == Expr::Const(CARRIED) && held.contains(var) || model.signature.roles[*var] != Role::Place);
            is_plain &= *var == POSITION || takes_back || model.signature.roles[*var].is_temporary();
        });
        is_plain
    };
    task.moves = moves.into_iter().filter(|own| used.contains(&own.action) || is_plain(own)).collect();
    let mut space = StateSpace::in_full(checker.sliced(&task, budget)?, checker.reductions(), budget.clone())?;
    let sure = forced_loss::sure_to_win(&mut space)?;
    Ok(space.explorer.contains(sure, &space.explorer.system.initial))
}
