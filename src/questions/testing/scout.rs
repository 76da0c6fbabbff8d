//! Finds the nearest turns that cover something, by trying commands. It proves nothing, and is far quicker than the solver.

use super::targets::Target;
use crate::base::budget::{Budget, Stop};
use crate::model::interpreter::{Luck, every_luck};
use crate::model::play::{Reply, Step};
use crate::model::*;
use hashbrown::HashSet;
use std::collections::{BTreeSet, VecDeque};

/// What an action's own code may do.
pub struct Prospect {
    targets: Vec<Target>,
    /// Whether it may move the player, or give them something.
    is_an_errand: bool,
}

impl Prospect {
    pub fn of(action: &Action, model: &Model) -> Prospect {
        let mut prospect = Prospect { targets: vec![Target::Action(action.span)], is_an_errand: false };
        walk_own(&action.body, &model.routines, &mut |stmt| {
            prospect.targets.extend(Target::of(stmt, model));
            if let StmtKind::Set(var, value) = &stmt.kind {
                let is_taken = model.vars[*var].kind == VarKind::Location && *value == Expr::Const(CARRIED);
                prospect.is_an_errand |= *var == YOU || is_taken;
            }
        });
        prospect
    }
}

pub struct Scout<'a> {
    pub model: &'a Model,
    /// For each action.
    pub prospects: &'a [Prospect],
    pub open: &'a BTreeSet<Target>,
    pub budget: &'a Budget<'a>,
}

/// A turn that has been tried, and what it would cover that is still open.
struct Trial {
    step: Step,
    next: State,
    hits: Vec<Target>,
}

impl Scout<'_> {
    pub fn look_about(&self, from: &State, may_end: bool) -> Result<Option<Vec<Step>>, Stop> {
        match self.run_errands(from, may_end)? {
            None => self.search(from, may_end, &|_| true),
            found => Ok(found),
        }
    }

    /// Gets there only by walking and taking. With full hands, the other things to do are many and seldom lead anywhere.
    pub fn run_errands(&self, from: &State, may_end: bool) -> Result<Option<Vec<Step>>, Stop> {
        self.search(from, may_end, &|action| self.prospects[action].is_an_errand || self.may_cover(action))
    }

    /// The turns that cover something here and change nothing, such as refusals. They can be put into any play.
    pub fn asides(&self, state: &State) -> Vec<Step> {
        let actions = self.model.actions_here(state).filter(|&action| self.may_cover(action));
        let (trials, mut shown) = (actions.flat_map(|action| self.trials(state, action)), BTreeSet::new());
        let is_idle = |trial: &Trial| trial.next == *state;
        trials.filter(is_idle).filter_map(|trial| add_all(&mut shown, trial.hits).then_some(trial.step)).collect()
    }

    fn may_cover(&self, action: ActionId) -> bool {
        self.prospects[action].targets.iter().any(|target| self.open.contains(target))
    }

    /// Goes through the states that each show some fact for the first time. What changes nothing comes first, and what
    /// leaves the room or ends the story last, so as to miss the least.
    fn search(&self, from: &State, may_end: bool, tries: &dyn Fn(ActionId) -> bool) -> Result<Option<Vec<Step>>, Stop> {
        const FEW_STATES: usize = 200;
        let (model, mut facts) = (self.model, HashSet::new());
        let mut queue = VecDeque::from([(from.clone(), Vec::new())]);
        for _ in 0..FEW_STATES.max(model.vars.len()) {
            let Some((state, steps)) = queue.pop_front() else { break };
            let (mut idle, mut shown, mut deeds, mut parting) = (Vec::new(), BTreeSet::new(), Vec::new(), None);
            for action in model.actions_here(&state).filter(|&action| tries(action)) {
                for Trial { step, next, hits } in self.trials(&state, action) {
                    self.budget.tick()?;
                    let goes_on = next[model.ending] == PLAYING;
                    if next == state {
                        idle.extend(add_all(&mut shown, hits).then_some(step));
                    } else if !hits.is_empty() && goes_on && next[YOU] == state[YOU] {
                        deeds.push(action);
                    } else if !hits.is_empty() && (may_end || goes_on) {
                        parting = parting.or(Some(step));
                    } else if goes_on && idle.is_empty() && deeds.is_empty() {
                        let changed = (0..next.len()).filter(|&var| next[var] != state[var] && next[var] != from[var]);
                        if changed.filter(|&var| facts.insert((var, next[var]))).count() > 0 {
                            queue.push_back((next, [&steps[..], &[step]].concat()));
                        }
                    }
                }
            }
            if !idle.is_empty() || !deeds.is_empty() {
                return Ok(Some([steps, idle, self.in_a_row(state, &deeds, shown)?].concat()));
            } else if let Some(step) = parting {
                return Ok(Some([steps, vec![step]].concat()));
            }
        }
        Ok(None)
    }

    /// Takes each of these actions that still covers something without leaving the room. To look about again after
    /// each would cost the square of their number.
    fn in_a_row(&self, mut state: State, actions: &[ActionId], mut shown: BTreeSet<Target>) -> Result<Vec<Step>, Stop> {
        let mut steps = Vec::new();
        for &action in actions {
            self.budget.tick()?;
            let stays = |trial: &Trial| trial.next[self.model.ending] == PLAYING && trial.next[YOU] == state[YOU];
            let is_news = |trial: &Trial| trial.hits.iter().any(|hit| !shown.contains(hit));
            let trial = self.trials(&state, action).find(|trial| stays(trial) && is_news(trial));
            if let Some(Trial { step, next, hits }) = trial {
                shown.extend(hits);
                steps.push(step);
                state = next;
            }
        }
        Ok(steps)
    }

    /// A few ways that an action can go.
    fn trials(&self, state: &State, action: ActionId) -> impl Iterator<Item = Trial> {
        const MOST_OUTCOMES: usize = 8;
        let play = move |luck: Luck| {
            let mut next = state.clone();
            let reply = Reply::of(self.model.take_turn(&mut next, action, luck), Some(action), self.model);
            let hits = Target::hit_by(&reply, self.model).filter(|hit| self.open.contains(hit)).collect();
            Trial { step: Step { command: self.model.command(action).into(), luck: reply.luck }, next, hits }
        };
        every_luck(play).take(if self.is_plainly_refused(state, action) { 0 } else { MOST_OUTCOMES })
    }

    /// Whether an action fails at once with nothing new to say. Most do, and to play them would copy the whole state.
    fn is_plainly_refused(&self, state: &State, action: ActionId) -> bool {
        for stmt in &self.model.actions[action].body {
            match &stmt.kind {
                StmtKind::Guard(cond, _) if !cond.holds_in(state) => {
                    return Target::of(stmt, self.model).is_none_or(|text| !self.open.contains(&text));
                }
                StmtKind::Guard(..) | StmtKind::Mark(_) => {}
                _ => break,
            }
        }
        false
    }
}

/// Whether any is new.
fn add_all(shown: &mut BTreeSet<Target>, hits: Vec<Target>) -> bool {
    let before = shown.len();
    shown.extend(hits);
    shown.len() > before
}
