//! The story so far, as the score sees it. It is read off a game's path, so undoing, saving and restoring need no help.

use crate::model::play::{Game, Step};
use crate::model::*;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub point: u8,
    /// Where `you` was.
    pub room: u32,
    /// The rooms entered since the event before.
    pub walk: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trace {
    pub events: SmallVec<[Event; 16]>,
    pub happened: Points,
    /// Those that have been hinted at, and have not happened.
    pub hinted: Points,
    /// The rooms entered since the last event.
    pub walk: u32,
    pub cost: Value,
}

impl Trace {
    /// Walks so many rooms, and comes to some points in the last.
    pub fn go(&mut self, model: &Model, walk: u32, points: Points, room: Value) {
        self.walk += walk;
        for point in each_point(points).take_while(|&goal| goal < model.direction.points.len()) {
            self.events.push(Event { point: point as u8, room: room as u32, walk: std::mem::take(&mut self.walk) });
        }
        self.happened |= points;
        self.hinted &= !points;
    }

    pub fn pay_for(&mut self, intervention: &Intervention) {
        self.cost = self.cost.saturating_add(intervention.cost);
        self.hinted |= intervention.that(Aim::Hints) & !self.happened;
    }
}

#[derive(Default)]
pub struct Record {
    pub trace: Trace,
    /// The turns that the player has spent on more than a glance.
    pub turns: usize,
    /// Whether something has just happened that the director is to answer.
    pub awaits_a_plan: bool,
    start_luck: Vec<bool>,
    steps: Vec<Step>,
    /// Empty until it has read a game.
    state: State,
}

impl Record {
    pub fn follow(&mut self, model: &Model, game: &Game) {
        let path = game.path();
        let is_the_same =
            !self.state.is_empty() && path.start_luck == self.start_luck && path.steps.starts_with(&self.steps);
        match path.steps.get(self.steps.len()..).filter(|_| is_the_same) {
            Some([]) => {}
            Some([step]) => self.note(model, step, game.state()),
            _ => {
                let mut again = Game::new(model, &path.start_luck, 0);
                let (start_luck, state) = (path.start_luck.clone(), again.state().clone());
                *self = Record { awaits_a_plan: true, start_luck, state, ..Record::default() };
                self.trace.go(model, 0, model.direction.holding(Points::MAX, &|var| self.state[var]), self.state[YOU]);
                for step in &path.steps {
                    again.play_step(step);
                    self.note(model, step, again.state());
                }
            }
        }
    }

    fn note(&mut self, model: &Model, step: &Step, after: &State) {
        let action = model.action_for(&step.command, &self.state).filter(|_| !step.is_an_observation(model));
        let points = model.direction.holding(!self.trace.happened, &|var| after[var]);
        match (action, action.and_then(|action| model.intervention(action))) {
            (_, Some(intervention)) => {
                self.trace.pay_for(intervention);
                self.awaits_a_plan = false;
            }
            (Some(action), _) => {
                self.turns += usize::from(!model.is_a_glance(action));
                self.awaits_a_plan = points != 0;
            }
            _ => self.awaits_a_plan |= points != 0,
        }
        self.trace.go(model, u32::from(after[YOU] != self.state[YOU]), points, after[YOU]);
        self.steps.push(step.clone());
        self.state.clone_from(after);
    }
}
