//! Shows, without the whole state space, that a careful player is sure to win and that no player lacks a command.

use super::prelude::*;
use crate::base::threshold::Threshold;
use crate::engines::dataflow::{self, Passes};
use crate::engines::symbolic::{Clause, Rule, Rules};
use crate::model::interpreter::{Verdict, every_luck};
use crate::model::play::{Game, Path};
use crate::questions::check::abstraction::{Abstraction, Coarseness, Holding, lean_task};
use crate::questions::check::lints::{self, no_command};
use crate::questions::check::obligation::{Status, of_statement};
use crate::questions::check::oracle::first_win;
use crate::questions::solve::{Shortcuts, is_reachable};
use hashbrown::HashSet;
use indexmap::IndexSet;

pub struct Careful;

impl<'a> Prover<'a> for Careful {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        ["forced-loss", "no-command"].map(lints::obligation_of).contains(&obligation)
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let is_cleared =
            |(own, status): (Obligation, &Status)| !own.is_about_dead_ends() || matches!(status, Status::Proved);
        let never_strands =
            checker.asked.from.is_none() && ledger.is_winnable() == Some(true) && ledger.iter().all(is_cleared);
        let has_commands = lints::obligation_of("no-command");
        // To be left with no command is a dead end.
        if never_strands {
            ledger.prove(has_commands);
        } else if ledger.is_open(has_commands) {
            let is_needed = |stmt: &Stmt| !of_statement(stmt).is_some_and(|own| ledger.is_proved(own));
            let task =
                dataflow::folded(&checker.task(Watch::Nothing).rewritten(|block| filtered(block, &is_needed)), budget)?;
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
            || budget.attempt(steps / 2, |share| {
                is_reachable(without_luck(&dataflow::reduce(sliced.clone(), Passes::ALL, false, share)?), share)
            })? == Some(true)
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
fn has_a_plain_strategy<'a>(
    checker: &Checker<'a>,
    mut task: Task<'a>,
    ledger: &Ledger,
    budget: &Budget<'a>,
) -> Result<bool, Stop> {
    let (model, mut used) = (checker.model, HashSet::new());
    let Some(win) = ledger.win.clone().or_else(|| first_win(checker, Shortcuts::ANY_LENGTH, budget).paths.pop()) else {
        return Err(budget.shortfall());
    };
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
            let takes_back = at_risk.contains(var)
                && (*value == Expr::Const(CARRIED) && held.contains(var) || model.signature.roles[*var] != Role::Place);
            is_plain &= *var == POSITION || takes_back || model.signature.roles[*var].is_temporary();
        });
        is_plain
    };
    task.moves = moves.into_iter().filter(|own| used.contains(&own.action) || is_plain(own)).collect();
    let (holding, coarseness) =
        (Holding { holdable: &[], freely: 0, ranks: 0 }, Coarseness { is_lax: false, ..Coarseness::COARSEST });
    // An abstraction lets luck run every clock down, so the part of the win that is against a clock is best played out.
    let later = head_start(checker, &win, budget)?.map(|states| beginning_in(&task, &states));
    for task in later.iter().chain([&task]) {
        if is_sure_to_win(Abstraction::of(checker, task, holding, coarseness, budget.clone())?)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Every state that a player can be in who follows a win for as long as no luck can refuse a command or lose the story.
fn head_start(checker: &Checker, win: &Path, budget: &Budget) -> Result<Option<Vec<State>>, Stop> {
    const MOST_STATES: Threshold = Threshold { usual: 1 << 9, tiny: 1 << 3 };
    let (model, most) = (checker.model, MOST_STATES.get());
    let (mut states, played): (IndexSet<State>, usize) = match checker.asked.from {
        Some(game) => ([game.state().clone()].into(), game.path().steps.len()),
        None if every_luck(|luck| model.begin(luck)).nth(most).is_some() => return Ok(None),
        None => (every_luck(|luck| model.begin(luck).0).collect(), 0),
    };
    let mut has_moved = false;
    'win: for step in &win.steps[played..] {
        let mut next = IndexSet::new();
        for state in &states {
            let Some(action) = model.action_for(&step.command, state) else { break 'win };
            let outcomes = every_luck(|luck| {
                let mut after = state.clone();
                (model.take_turn(&mut after, action, luck).verdict, after)
            });
            for (verdict, after) in outcomes {
                budget.spend(model.vars.len().div_ceil(16))?;
                if verdict != Verdict::Kept || after[model.ending] != PLAYING || next.len() == most {
                    break 'win;
                }
                next.insert(after);
            }
        }
        (states, has_moved) = (next, true);
    }
    Ok(has_moved.then(|| states.into_iter().collect()))
}

/// The task in which luck picks one of `states` to begin in.
fn beginning_in<'a>(task: &Task<'a>, states: &[State]) -> Task<'a> {
    fn one_of(states: &[State], initial: &State) -> Block {
        if let [state] = states {
            let changed = (0..state.len()).filter(|&var| state[var] != initial[var]);
            return changed.map(|var| Stmt::ghost(StmtKind::Set(var, Expr::Const(state[var])))).collect();
        }
        let (first, second) = states.split_at(states.len() / 2);
        let (then, otherwise) = (one_of(first, initial), one_of(second, initial));
        vec![Stmt::ghost(StmtKind::Chance { odds: Odds { times: 1, out_of: 2 }, then, otherwise })]
    }
    Task { initial: states[0].clone(), start: one_of(states, &states[0]), ..task.clone() }
}

/// A class hides which of its rules a player could keep clear of. So those that begin no turn are taken to be luck's
/// choice, and so are those that change only the class, since a deed may lie beyond them.
fn is_sure_to_win(mut space: Abstraction) -> Result<bool, Stop> {
    let system = &space.explorer.system;
    let is_the_storys = |clause: &Clause| clause.var != POSITION && clause.var < system.phase;
    let is_luck = |rule: &Rule| system.label(rule).action.is_none() || !rule.changes().any(is_the_storys);
    let play = space.play(0);
    let luck = Vec::from_iter(play.iter().copied().filter(|&rule| is_luck(&system.rules[rule])));
    let (reachable, mut safe) = (space.reachable, space.reachable);
    let (won, explorer) = (space.satisfying(reachable, None)?, &mut space.explorer);
    loop {
        let winning = explorer.reach_back(Rules::Listed(&play), won, safe)?;
        let spoilt = explorer.without(reachable, winning)?;
        let risky = explorer.reach_back(Rules::Listed(&luck), spoilt, reachable)?;
        safe = explorer.without(winning, risky)?;
        let begins_safely = explorer.contains(safe, &explorer.system.initial);
        if safe == winning || !begins_safely {
            return Ok(begins_safely);
        }
    }
}
