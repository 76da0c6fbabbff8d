//! Plays about in a story to see what runs. Most of it does, and all that is seen to need not be proved to.

use super::prelude::*;
use crate::model::interpreter::{Luck, Turn, Verdict, every_luck};
use crate::model::play::{Game, Path};
use crate::questions::check::oracle::first_win;
use crate::questions::solve::Shortcuts;
use hashbrown::HashSet;
use std::collections::VecDeque;

const MOST_OUTCOMES: usize = 4;

pub struct Tour;

impl<'a> Prover<'a> for Tour {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(obligation, Obligation::Never(_))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        // A tour is made again only if it lacked a win, and one has been found since.
        if ledger.has_toured_a_win || ledger.has_toured && ledger.win.is_none() {
            return Ok(());
        }
        ledger.has_toured = true;
        let budget = &budget.share(steps);
        Tourist { checker, ledger, budget, facts: HashSet::new(), queue: VecDeque::new() }.go()
    }
}

/// Notes all that the turns of a path show.
pub fn along(checker: &Checker, path: &Path, ledger: &mut Ledger) {
    let (model, mut letters) = (checker.model, path.start_luck.iter().copied());
    let (mut state, turn) = model.begin(&mut |_, odds| letters.next().unwrap_or(odds.likelier()));
    note(checker, None, &state, &turn, ledger);
    for step in &path.steps {
        let (Some(action), mut letters) = (model.action_for(&step.command, &state), step.luck.iter().copied()) else {
            break;
        };
        let turn = model.take_turn(&mut state, action, &mut |_, odds| letters.next().unwrap_or(odds.likelier()));
        note(checker, Some(action), &state, &turn, ledger);
    }
}

/// Whether a turn has shown any part of the source for the first time.
fn note(checker: &Checker, action: Option<ActionId>, state: &State, turn: &Turn, ledger: &mut Ledger) -> bool {
    let (is_kept, mut is_new) = (turn.verdict == Verdict::Kept, false);
    for &(part, mark) in &turn.marks {
        let sights = [Sight::Reached(part), Sight::Kept(part), Sight::Mark(mark)];
        for &sight in &sights[..if is_kept { sights.len() } else { 1 }] {
            is_new |= ledger.is_open(Obligation::Never(sight));
            ledger.see(sight);
        }
    }
    match (action, turn.verdict) {
        (Some(action), Verdict::Kept) => ledger.see(Sight::Accepted(action)),
        (Some(action), Verdict::Fault(_)) => ledger.see(Sight::Faults(action)),
        _ => {}
    }
    for (probe, _) in checker.probes.conditions.iter().enumerate().filter(|(_, cond)| cond.holds_in(state)) {
        ledger.see(Sight::Probe(probe));
    }
    is_new && is_kept
}

struct Tourist<'t> {
    checker: &'t Checker<'t>,
    ledger: &'t mut Ledger,
    budget: &'t Budget<'t>,
    facts: HashSet<(VarId, Value)>,
    queue: VecDeque<State>,
}

impl Tourist<'_> {
    /// Goes on from each state that shows something new; and then, if that is not enough, from each state of a win.
    fn go(&mut self) -> Result<(), Stop> {
        let (model, whole) = (self.checker.model, self.budget);
        for (state, turn) in every_luck(|luck| model.begin(luck)).take(MOST_OUTCOMES) {
            note(self.checker, None, &state, &turn, self.ledger);
            self.queue.push_back(state);
        }
        whole.attempt(whole.steps_left() / 2, |share| self.explore(share))?;
        if self.ledger.is_winnable() == Some(false) || !model.bodies().any(|body| self.has_open(body, &[])) {
            return Ok(());
        }
        let shortcuts = Shortcuts { only_searches: true, ..Shortcuts::ANY_LENGTH };
        let search =
            || first_win(self.checker, shortcuts, &whole.share(whole.steps_left() / 2)).paths.into_iter().next();
        let Some(win) = self.ledger.win.clone().or_else(search) else { return Ok(()) };
        self.ledger.has_toured_a_win = true;
        along(self.checker, &win, self.ledger);
        let mut game = Game::new(model, &win.start_luck, 0);
        self.queue.clear();
        for step in &win.steps {
            whole.hold(self.queue.len() * size_of_val(&game.state()[..]))?;
            self.queue.push_back(game.state().clone());
            game.play_step(step);
        }
        self.ledger.win = Some(win);
        self.explore(whole)
    }

    fn has_open(&self, block: &[Stmt], routines: &[Block]) -> bool {
        let mut found = false;
        walk(block, routines, &mut |stmt| found |= super::marks::is_open(stmt, self.ledger));
        found
    }

    fn explore(&mut self, budget: &Budget) -> Result<(), Stop> {
        let model = self.checker.model;
        // A global action with nothing left to show is not tried again: a set makes many, and they lead nowhere new.
        let mut is_spent = vec![false; model.actions.len()];
        while let Some(state) = self.queue.pop_front() {
            budget.hold(self.queue.len() * size_of_val(&state[..]))?;
            budget.spend(model.actions.len() / 2)?;
            let may_be_accepted = |&action: &ActionId| {
                let mut tests = model.actions[action]
                    .body
                    .iter()
                    .map_while(|stmt| if let StmtKind::Guard(cond, _) = &stmt.kind { Some(cond) } else { None });
                !is_spent[action] && state[model.ending] == PLAYING && tests.all(|cond| cond.holds_in(&state))
            };
            for action in model.actions_here(&state).filter(may_be_accepted).collect::<Vec<_>>() {
                let play = |luck: Luck| {
                    let mut next = state.clone();
                    let turn = model.take_turn(&mut next, action, luck);
                    (next, turn)
                };
                for (next, turn) in every_luck(play).take(MOST_OUTCOMES) {
                    budget.spend(STEPS_IN_A_TURN + state.len() / 8 + turn.marks.len())?;
                    let shows_more = note(self.checker, Some(action), &next, &turn, self.ledger);
                    if turn.verdict == Verdict::Kept {
                        let Action { home, body, .. } = &model.actions[action];
                        is_spent[action] = home.is_none() && !self.has_open(body, &model.routines);
                        if self.has_a_new_fact(&state, &next) || shows_more {
                            self.queue.push_back(next);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn has_a_new_fact(&mut self, before: &State, state: &State) -> bool {
        let (known, signature) = (self.facts.len(), &self.checker.model.signature);
        let changes = state.iter().enumerate().filter(|&(var, &value)| value != before[var]);
        self.facts.extend(changes.map(|(var, &value)| (var, novelty_class(signature, var, value))));
        known < self.facts.len()
    }
}

/// About what the reference interpreter takes for a turn.
const STEPS_IN_A_TURN: usize = 32;

/// The values that count as one when looking for something new. A thing could lie in too many rooms, so only whether it
/// is held matters; and large numbers are told apart by their leading bits.
pub fn novelty_class(signature: &Signature, var: VarId, value: Value) -> Value {
    const LEADING_BITS: u32 = 6;
    match signature.roles[var] {
        Role::Place if var != POSITION => (value == CARRIED).into(),
        Role::Resource | Role::Timer => {
            let dropped = (Value::BITS - value.abs().leading_zeros()).saturating_sub(LEADING_BITS);
            value >> dropped << dropped
        }
        _ => value,
    }
}
