//! Plays about in a story to see what runs. Most of it does, and all that is seen to need not be proved to.

use crate::budget::{Budget, Stop};
use crate::model::interpreter::{Turn, Verdict, every_luck};
use crate::model::*;
use crate::play::Game;
use crate::solve::{Question, solve};
use hashbrown::HashSet;
use std::collections::VecDeque;

/// Marks that are run in some kept turn. It is never all of them for certain, so a limit only makes it fewer.
pub fn marks_run(model: &Model, is_winnable: bool, budget: &Budget) -> HashSet<(PartId, StmtId)> {
    let mut tour = Tour { model, budget, marks: HashSet::new(), facts: HashSet::new(), queue: VecDeque::new() };
    _ = tour.go(is_winnable);
    tour.marks
}

struct Tour<'a> {
    model: &'a Model,
    budget: &'a Budget<'a>,
    marks: HashSet<(PartId, StmtId)>,
    facts: HashSet<(VarId, Value)>,
    queue: VecDeque<State>,
}

impl Tour<'_> {
    /// Goes on from each state of a win, and from each state that shows something new.
    fn go(&mut self, is_winnable: bool) -> Result<(), Stop> {
        const MOST_OUTCOMES: usize = 4;
        let model = self.model;
        for (state, turn) in every_luck(|luck| model.begin(luck)).take(MOST_OUTCOMES) {
            self.take_in(&model.initial_state(), state, turn);
        }
        let solution = is_winnable.then(|| solve(model, &Question::default(), self.budget).ok()).flatten();
        if let Some(win) = solution.as_ref().and_then(|solution| solution.paths.first()) {
            let mut game = Game::new(model, &win.start_luck, 0);
            for step in &win.steps {
                self.budget.hold(self.queue.len() * size_of_val(&game.state()[..]))?;
                self.queue.push_back(game.state().clone());
                game.play_step(step);
            }
        }
        // An action without marks is tried only for where it leads, which a set's many actions seldom add to.
        let has_marks = |action: &Action| {
            let mut found = false;
            walk(&action.body, &model.routines, &mut |stmt| found |= matches!(stmt.kind, StmtKind::Mark(_)));
            found
        };
        let (has_marks, mut is_spent): (Vec<bool>, _) =
            (model.actions.iter().map(has_marks).collect(), vec![false; model.actions.len()]);
        while let Some(state) = self.queue.pop_front() {
            self.budget.hold(self.queue.len() * size_of_val(&state[..]))?;
            let may_be_accepted = |&action: &ActionId| {
                let tests = model.actions[action]
                    .body
                    .iter()
                    .map_while(|stmt| if let StmtKind::Guard(cond, _) = &stmt.kind { Some(cond) } else { None });
                !is_spent[action] && tests.into_iter().all(|cond| cond.holds_in(&state))
            };
            self.budget.spend(model.actions.len() / 4)?;
            for action in model.actions_here(&state).filter(may_be_accepted).collect::<Vec<_>>() {
                let play = |luck: interpreter::Luck| {
                    let mut next = state.clone();
                    let turn = model.take_turn(&mut next, action, luck);
                    (next, turn)
                };
                for (next, turn) in
                    every_luck(play).take(MOST_OUTCOMES).filter(|(_, turn)| turn.verdict == Verdict::Kept)
                {
                    self.budget.spend(1 + state.len() / 8 + turn.marks.len())?;
                    is_spent[action] = !has_marks[action] && model.actions[action].home.is_none();
                    self.take_in(&state, next, turn);
                }
            }
        }
        Ok(())
    }

    fn take_in(&mut self, before: &State, state: State, turn: Turn) {
        let known = self.marks.len() + self.facts.len();
        self.marks.extend(turn.marks);
        // Which room a thing lies in is seldom news, and there is a great deal of it.
        let is_news = |&(var, value): &(VarId, Value)| {
            value != before[var] && (var == YOU || var >= self.model.things.len() || value == YOU as Value)
        };
        self.facts.extend(state.iter().copied().enumerate().filter(is_news));
        if state[self.model.ending] == PLAYING && (known == 0 || known < self.marks.len() + self.facts.len()) {
            self.queue.push_back(state);
        }
    }
}
