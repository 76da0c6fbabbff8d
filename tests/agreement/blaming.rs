//! Blame as `docs/analyses.md` defines it, by listing the states in which things are held back.

use super::truth::Truth;
use indexmap::IndexSet;
use nfg::model::interpreter::{WhatIf, every_luck};
use nfg::model::*;
use nfg::{Span, Suspect, Suspects};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guilt {
    Waived(usize),
    Action(Span),
    Event(Span),
    Clock(Span),
    Deadline(Span),
}

impl Guilt {
    pub fn span(&self) -> Option<Span> {
        match *self {
            Guilt::Waived(_) => None,
            Guilt::Action(span) | Guilt::Event(span) | Guilt::Clock(span) | Guilt::Deadline(span) => Some(span),
        }
    }
}

/// A state, and the first stage of its turn that is still to run.
type Moment = (State, usize);

pub struct Judge<'m> {
    model: &'m Model,
    suspects: Suspects,
    holdable: Vec<Suspect>,
    can_win: HashMap<Vec<Suspect>, HashMap<Moment, bool>>,
    lingers: HashMap<Moment, bool>,
    /// A script that is held back in a runaway cascade can go more ways than could be listed.
    pieces_left: Cell<usize>,
}

/// Whether a node that `is_goal` can be reached from `start`. Adds to `known` the answer for each node on the way.
fn can_reach(
    start: &Moment,
    next: impl Fn(&Moment) -> Vec<Moment>,
    is_goal: impl Fn(&Moment) -> bool,
    known: &mut HashMap<Moment, bool>,
) -> bool {
    let (mut nodes, mut before, mut todo) = (IndexSet::from([start.clone()]), vec![Vec::new()], Vec::new());
    for at in 0.. {
        let Some(node) = nodes.get_index(at).cloned() else { break };
        if known.get(&node).copied().unwrap_or_else(|| is_goal(&node)) {
            todo.push(at);
        } else if !known.contains_key(&node) {
            for after in next(&node) {
                let after = nodes.insert_full(after).0;
                before.resize(nodes.len(), Vec::new());
                before[after].push(at);
            }
        }
    }
    known.extend(nodes.iter().map(|node| (node.clone(), false)));
    while let Some(at) = todo.pop() {
        known.insert(nodes[at].clone(), true);
        todo.append(&mut before[at]);
    }
    known[start]
}

impl<'m> Judge<'m> {
    pub fn new(model: &'m Model) -> Judge<'m> {
        let suspects = Suspects::of(model);
        let holdable = suspects.to_hold(model, &super::untimed()).unwrap().to_vec();
        Judge {
            model,
            suspects,
            holdable,
            can_win: HashMap::new(),
            lingers: HashMap::new(),
            pieces_left: Cell::new(usize::MAX),
        }
    }

    /// `None` if it is too much for brute force.
    pub fn story(&mut self, truth: &Truth) -> Option<BTreeSet<Guilt>> {
        self.pieces_left.set(60_000);
        let mut guilt = self.turns(truth, truth.all());
        if truth.is_winnable() && truth.graph.firsts.iter().any(|first| truth.is_dead(first.0)) {
            guilt.insert(self.deed(Suspect::Start));
        }
        (self.pieces_left.replace(usize::MAX) > 0).then_some(guilt)
    }

    /// For each point of no return that begins in one of `states`.
    pub fn turns(&mut self, truth: &Truth, states: impl Iterator<Item = usize>) -> BTreeSet<Guilt> {
        let mut guilt = BTreeSet::new();
        for state in states.filter(|&state| truth.can_win[state]) {
            for edge in truth.graph.kept(state).filter(|edge| truth.is_dead(edge.to)) {
                guilt.insert(self.turn(&truth.graph.states[state], edge.action, &edge.turn.luck));
            }
        }
        guilt
    }

    pub fn turn(&mut self, before: &State, action: ActionId, luck: &[bool]) -> Guilt {
        let (model, mut actor) = (self.model, self.suspects.of_action(action));
        if let Some(waiver) = self.suspects.waiver(model, actor) {
            return Guilt::Waived(waiver);
        }
        let (mut from, mut luck) = (before.clone(), luck.iter().copied());
        for (stage, code) in (self.first_stage(action)..).zip(model.pieces(action)) {
            if stage > self.first_stage(action) {
                actor = self.suspects.of_stage(stage - 1);
            }
            let mut drawn = Vec::new();
            let mut draw = |_: &Stmt, _| luck.next().inspect(|&lucky| drawn.push(lucky)).unwrap();
            let moment = (model.piece(&from, code, WhatIf::default(), &mut draw).unwrap(), stage);
            let rank = self.rank(&moment);
            if rank == 0 {
                from = moment.0;
                continue;
            }
            let is_just_started = |named: &Suspect| {
                self.suspects.clock(*named).is_some_and(|clock| {
                    clock.can_be_started_by(model, code)
                        && !clock.is_running(before)
                        && clock.is_running(&moment.0)
                        && clock.wound.contains(moment.0[clock.var])
                })
            };
            if let Some(named) = self.holdable.get(rank - 1).copied().filter(|own| !is_just_started(own)) {
                return self.on_time(named, &moment);
            }
            let mut accomplices = self.suspects.accomplices(model).into_iter();
            let guilty = accomplices.find(|&own| self.is_better_without(own, (&from, code, &drawn), stage, rank));
            return self.deed(guilty.unwrap_or(actor));
        }
        unreachable!("the turn is a point of no return")
    }

    fn first_stage(&self, action: ActionId) -> usize {
        self.model.after_turn.len() - self.model.after(action).len()
    }

    fn deed(&self, suspect: Suspect) -> Guilt {
        match (self.suspects.waiver(self.model, suspect), suspect) {
            (Some(waiver), _) => Guilt::Waived(waiver),
            (None, Suspect::Start | Suspect::Action(_)) => Guilt::Action(suspect.span(self.model)),
            (None, _) => Guilt::Event(suspect.span(self.model)),
        }
    }

    /// Every end of a piece in which each statement of `held` may be left out.
    fn ends(&self, state: &State, code: &[Stmt], held: &[Suspect]) -> Vec<State> {
        let ends = every_luck(|luck| {
            let luck = RefCell::new(luck);
            let is_held = |stmt: &Stmt| self.suspects.of_statement(stmt).is_some_and(|own| held.contains(&own));
            let skips = |stmt: &Stmt| is_held(stmt) && luck.borrow_mut()(stmt, Odds { times: 1, out_of: 2 });
            let what_if = WhatIf { skips: Some(&skips), ..WhatIf::default() };
            self.model.piece(state, code, what_if, &mut |stmt, odds| luck.borrow_mut()(stmt, odds))
        });
        let ends = Vec::from_iter(ends.take(self.pieces_left.get()));
        self.pieces_left.update(|left| left - ends.len());
        ends.into_iter().flatten().collect()
    }

    fn is_between_turns(&self, (state, stage): &Moment) -> bool {
        *stage == self.model.after_turn.len() && state[self.model.ending] == PLAYING
    }

    fn next(&self, moment: &Moment, held: &[Suspect], is_allowed: impl Fn(ActionId) -> bool) -> Vec<Moment> {
        let ((state, stage), model) = (moment, self.model);
        let after = |code, stage| self.ends(state, code, held).into_iter().map(move |end| (end, stage));
        match model.after_turn.get(*stage..=*stage) {
            Some(code) => after(code, stage + 1).collect(),
            None => {
                let actions = model.actions_here(state).filter(|&own| self.is_between_turns(moment) && is_allowed(own));
                actions.flat_map(|action| after(&model.actions[action].body, self.first_stage(action))).collect()
            }
        }
    }

    fn can_win(&mut self, moment: &Moment, held: &[Suspect]) -> bool {
        let mut known = self.can_win.remove(held).unwrap_or_default();
        let is_won = |(state, stage): &Moment| *stage == self.model.after_turn.len() && state[self.model.ending] == WON;
        let can_win = can_reach(moment, |moment| self.next(moment, held, |_| true), is_won, &mut known);
        self.can_win.insert(held.to_vec(), known);
        can_win
    }

    /// One more than there are things to hold back, if even all would not do.
    fn rank(&mut self, moment: &Moment) -> usize {
        let holdable = self.holdable.clone();
        (0..=holdable.len()).find(|&rank| self.can_win(moment, &holdable[..rank])).unwrap_or(holdable.len() + 1)
    }

    /// Whether leaving out an accomplice, from one of its statements on, lowers the rank however luck then falls.
    fn is_better_without(
        &mut self,
        own: Suspect,
        piece: (&State, &[Stmt], &[bool]),
        stage: usize,
        rank: usize,
    ) -> bool {
        let (from, code, drawn) = piece;
        for first_left_out in 1.. {
            let met = Cell::new(0);
            let ends = every_luck(|luck| {
                let (mut drawn, _) = (drawn.iter(), met.set(0));
                let skips = |stmt: &Stmt| {
                    let is_its = self.suspects.of_statement(stmt) == Some(own);
                    met.set(met.get() + usize::from(is_its));
                    is_its && met.get() >= first_left_out
                };
                self.model.piece(from, code, WhatIf { skips: Some(&skips), ..WhatIf::default() }, &mut |stmt, odds| {
                    if met.get() < first_left_out { *drawn.next().unwrap() } else { luck(stmt, odds) }
                })
            });
            let ends: Vec<State> = ends.flatten().collect();
            if met.get() < first_left_out {
                break;
            } else if !ends.is_empty() && ends.into_iter().all(|end| self.rank(&(end, stage)) < rank) {
                return true;
            }
        }
        false
    }

    fn on_time(&mut self, named: Suspect, moment: &Moment) -> Guilt {
        if self.suspects.waiver(self.model, named).is_some() {
            return self.deed(named);
        }
        match self.suspects.agents(self.model).into_iter().find(|&agent| self.can_win(moment, &[agent])) {
            Some(agent) => self.deed(agent),
            None if self.suspects.clock(named).is_none() => self.deed(named),
            None if self.may_linger(moment) => Guilt::Clock(named.span(self.model)),
            None => Guilt::Deadline(named.span(self.model)),
        }
    }

    fn may_linger(&mut self, moment: &Moment) -> bool {
        let mut known = std::mem::take(&mut self.lingers);
        let (playing, waiting) = (RefCell::new(HashMap::new()), RefCell::new(HashMap::new()));
        let play = |moment: &Moment| self.next(moment, &[], |_| true);
        let wait = |own: &Moment| if self.is_between_turns(own) { vec![(own.0.clone(), 0)] } else { play(own) };
        let is_over = |own: &Moment| own.1 == self.model.after_turn.len() && !self.is_between_turns(own);
        let is_timeless = |own: &Moment| !can_reach(own, wait, is_over, &mut waiting.borrow_mut());
        let is_limbo = |own: &Moment| {
            self.is_between_turns(own)
                && (!can_reach(own, play, is_over, &mut playing.borrow_mut()) || self.can_go_round(own, &is_timeless))
        };
        let lingers = can_reach(moment, play, is_limbo, &mut known);
        self.lingers = known;
        lingers
    }

    /// Whether real turns can lead back to a state between turns, by way of states that are all `among` some.
    fn can_go_round(&self, moment: &Moment, among: &impl Fn(&Moment) -> bool) -> bool {
        let next = |own: &Moment| match self.is_between_turns(own) && !among(own) {
            true => Vec::new(),
            false => self.next(own, &[], |action| !self.model.is_a_glance(action)),
        };
        let mut known = HashMap::new();
        next(moment).iter().any(|after| can_reach(after, next, |own| own == moment, &mut known))
    }
}
