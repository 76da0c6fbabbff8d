//! Plays about in a story to see what runs. Most of it does, and all that is seen to need not be proved to.

use crate::budget::{Budget, Stop};
use crate::model::interpreter::{Luck, Turn, Verdict, every_luck};
use crate::model::*;
use crate::play::Game;
use crate::solve::{Question, Shortcuts, solve_with};
use hashbrown::HashSet;
use std::collections::VecDeque;

const MOST_OUTCOMES: usize = 4;

/// The marks seen in kept turns. They are never all of them for certain, so a limit only makes them fewer.
pub struct Seen {
    pub marks: HashSet<(PartId, StmtId)>,
    pub parts: Vec<bool>,
    /// The marks that stand for an assignment, which matter one by one. For the rest, any of a part will do.
    assigning: HashSet<StmtId>,
}

impl Seen {
    pub fn on_a_tour(model: &Model, is_winnable: bool, budget: &Budget) -> Seen {
        let seen = Seen { marks: HashSet::new(), parts: vec![false; model.parts.len()], assigning: assigning(model) };
        let mut tour = Tour { model, budget, seen, facts: HashSet::new(), queue: VecDeque::new() };
        _ = tour.go(is_winnable);
        tour.seen
    }

    /// Whether a statement is a mark that is still in question.
    pub fn is_open(&self, stmt: &Stmt) -> bool {
        matches!(stmt.kind, StmtKind::Mark(part) if !self.parts[part] || self.assigning.contains(&stmt.id) && !self.marks.contains(&(part, stmt.id)))
    }

    fn has_open(&self, block: &[Stmt], routines: &[Block]) -> bool {
        let mut found = false;
        walk(block, routines, &mut |stmt| found |= self.is_open(stmt));
        found
    }
}

fn assigning(model: &Model) -> HashSet<StmtId> {
    let mut marks = HashSet::new();
    let mut look_at = |block: &Block| {
        let mut assigns = false;
        walk(block, &[], &mut |stmt| assigns |= matches!(stmt.kind, StmtKind::Set(..)));
        marks.extend(block.first().filter(|_| assigns).map(|first| first.id));
    };
    for body in model.bodies() {
        look_at(body);
        walk(body, &[], &mut |stmt| stmt.blocks().for_each(&mut look_at));
    }
    marks
}

struct Tour<'a> {
    model: &'a Model,
    budget: &'a Budget<'a>,
    seen: Seen,
    facts: HashSet<(VarId, Value)>,
    queue: VecDeque<State>,
}

impl Tour<'_> {
    /// Goes on from each state that shows something new; and then, if that is not enough, from each state of a win.
    fn go(&mut self, is_winnable: bool) -> Result<(), Stop> {
        let model = self.model;
        for (state, turn) in every_luck(|luck| model.begin(luck)).take(MOST_OUTCOMES) {
            self.take_in(&model.initial_state(), state.clone(), turn);
            self.queue.push_back(state);
        }
        self.explore()?;
        if !is_winnable || !model.bodies().any(|body| self.seen.has_open(body, &[])) {
            return Ok(());
        }
        let shortcuts = Shortcuts { is_known_winnable: true, ..Shortcuts::ANY_LENGTH };
        let share = self.budget.share(self.budget.steps_left(), 0.5);
        for win in solve_with(model, &Question::default(), shortcuts, &share).unwrap_or_default().paths {
            let mut game = Game::new(model, &win.start_luck, 0);
            for step in &win.steps {
                self.budget.hold(self.queue.len() * size_of_val(&game.state()[..]))?;
                self.queue.push_back(game.state().clone());
                game.play_step(step);
            }
        }
        self.explore()
    }

    fn explore(&mut self) -> Result<(), Stop> {
        let model = self.model;
        // A global action with nothing left to show is not tried again: a set makes many, and they lead nowhere new.
        let mut is_spent = vec![false; model.actions.len()];
        while let Some(state) = self.queue.pop_front() {
            self.budget.hold(self.queue.len() * size_of_val(&state[..]))?;
            self.budget.spend(model.actions.len() / 16)?;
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
                for (next, turn) in
                    every_luck(play).take(MOST_OUTCOMES).filter(|(_, turn)| turn.verdict == Verdict::Kept)
                {
                    self.budget.spend(1 + state.len() / 16 + turn.marks.len())?;
                    self.take_in(&state, next, turn);
                    let Action { home, body, .. } = &model.actions[action];
                    is_spent[action] = home.is_none() && !self.seen.has_open(body, &model.routines);
                }
            }
        }
        Ok(())
    }

    fn take_in(&mut self, before: &State, state: State, turn: Turn) {
        let known = self.seen.marks.len() + self.facts.len();
        turn.marks.iter().for_each(|&(part, _)| self.seen.parts[part] = true);
        self.seen.marks.extend(turn.marks);
        // Of a thing, only whether it is held is news: there are too many rooms that it could lie in.
        let is_thing = |var: VarId| var != YOU && var < self.model.things.len();
        let changes = state.iter().enumerate().filter(|&(var, &value)| value != before[var]);
        self.facts.extend(
            changes.map(|(var, &value)| (var, if is_thing(var) { (value == YOU as Value).into() } else { value })),
        );
        if known < self.seen.marks.len() + self.facts.len() {
            self.queue.push_back(state);
        }
    }
}
