//! Plays the turns in which two scripts meet in both orders, on the reference interpreter. One play stands for every state
//! that agrees with it on what it has read, so the states are split only by what the turn looks at.

use super::Pair;
use crate::engines::symbolic::{EMPTY, Rules, Set};
use crate::model::interpreter::{Access, Luck, WhatIf, every_luck};
use crate::model::play::{Game, Response, room_inside_itself};
use crate::questions::check::provers::prelude::*;
use crate::questions::check::witness::{Found, Shown};
use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};

pub struct Comparison<'c, 'a> {
    pub checker: &'c Checker<'a>,
    pub silent: &'c Model,
    /// For the variables that the state space has left out.
    pub domains: &'c [Values],
    pub pair: Pair,
    pub space: &'c mut StateSpace<'a>,
}

impl<'a> Comparison<'_, 'a> {
    /// A play whose last turn the order decides, and how.
    pub fn race(&mut self, meetings: &[usize]) -> Found<(Shown<'a>, String)> {
        let space = &mut *self.space;
        let is_a_command = |&rule: &usize| space.explorer.label(rule).action.is_some();
        let (mut first, later): (Vec<usize>, Vec<usize>) = meetings.iter().copied().partition(is_a_command);
        let about_to = space.explorer.step_back(Rules::Listed(&later), space.reachable, space.reachable)?;
        let to = space.on_the_way_to(about_to)?;
        if space.starts_in(to)
            && let Some(shown) = self.shown(None)?
        {
            return Ok(Some(shown));
        }
        let (space, at_once) = (&mut *self.space, first.len());
        // A mark that is probed on the side does not say whose turn it is in.
        let (mut sources, anyones) = (IndexMap::<ActionId, Set>::new(), space.explorer.idle(about_to)?);
        first.extend(space.explorer.crossing(&space.commands(), space.idle, to)?);
        for (index, &rule) in first.iter().enumerate() {
            let from = space.explorer.step_back(
                Rules::Listed(&[rule]),
                if index < at_once { space.reachable } else { to },
                space.idle,
            )?;
            let own = sources.entry(space.explorer.label(rule).action.unwrap_or_default()).or_insert(EMPTY);
            *own = space.explorer.union(*own, from)?;
        }
        for Move { action, body, .. } in space.task.moves.iter().filter(|_| anyones != EMPTY) {
            let mut may_meet = false;
            walk(body, &[], &mut |stmt| may_meet |= matches!(stmt.kind, StmtKind::Settle(_)));
            if may_meet {
                let own = sources.entry(*action).or_insert(EMPTY);
                *own = space.explorer.union(*own, anyones)?;
            }
        }
        for (action, set) in sources {
            if let Some(shown) = self.among(action, set)? {
                return Ok(Some(shown));
            }
        }
        Ok(None)
    }

    /// Splits `set`, depth first, by each variable that the action's turn reads.
    fn among(&mut self, action: ActionId, set: Set) -> Found<(Shown<'a>, String)> {
        let (model, scope) = (self.silent, &self.silent.actions[action].scope);
        let distinctions = Distinctions::of(model, action);
        let mut todo =
            vec![(self.space.explorer.select(set, &[(POSITION, scope.clone())])?, vec![(POSITION, scope.clone())])];
        while let Some((set, cube)) = todo.pop() {
            if set == EMPTY {
                continue;
            }
            self.space
                .explorer
                .budget
                .spend(STEPS_FOR_A_VARIABLE * model.vars.len() + self.space.explorer.edges_in(set))?;
            let mut possible = self.space.explorer.values_in(set);
            for (var, values) in possible.iter_mut().enumerate() {
                if model.vars[var].kind.is_temporary() || var == model.ending {
                    *values = Values::one(0);
                } else if self.space.task.domains[var].only().is_some() {
                    values.clone_from(&self.domains[var]);
                }
            }
            cube.iter().for_each(|(var, values)| possible[*var] = possible[*var].intersection(values));
            let Some(state) = possible.iter().map(|values| Some(values.bounds()?.0)).collect::<Option<State>>() else {
                continue;
            };
            let (read, differs) = match room_inside_itself(model, &state) {
                Some(_) => {
                    let unsettled = (0..model.rooms).find_map(|room| Some((room, halves(&possible[room])?)));
                    todo.extend(
                        unsettled
                            .into_iter()
                            .flat_map(|(room, parts)| parts.map(|part| (set, [&cube[..], &[(room, part)]].concat()))),
                    );
                    continue;
                }
                None => self.compare(&state, action)?,
            };
            if let Some((var, parts)) =
                read.iter().find_map(|&var| Some((var, distinctions.split(var, &possible[var])?)))
            {
                for part in parts {
                    let is_followed = self.space.task.domains[var].only().is_none();
                    let subset =
                        if is_followed { self.space.explorer.select(set, &[(var, part.clone())])? } else { set };
                    todo.push((subset, [&cube[..], &[(var, part)]].concat()));
                }
            } else if differs {
                let facts = read.iter().map(|&var| Cond::Is(var, possible[var].clone()));
                let goal = Cond::all(facts.chain([Cond::Is(POSITION, scope.clone()), model.playing()]));
                if let Some(game) = self.checker.play_to(goal, true, &self.space.explorer.spare())? {
                    return self.shown(Some((&game, action)))?.map_or(Err(Stop::Work), |shown| Ok(Some(shown)));
                }
            }
        }
        Ok(None)
    }

    /// The variables whose first values a turn depends on in either order and with any luck, and whether it can differ.
    fn compare(&self, state: &State, action: ActionId) -> Result<(Vec<VarId>, bool), Stop> {
        let (model, read, mut differs) = (self.silent, RefCell::new(IndexSet::new()), false);
        let compare = |luck: Luck| {
            let written = [(); 2].map(|()| RefCell::new(HashSet::new()));
            let watchers = written.each_ref().map(|written| {
                |access: Access| match access {
                    Access::Read(var) if !written.borrow().contains(&var) => _ = read.borrow_mut().insert(var),
                    Access::Read(_) => {}
                    Access::Write(var, _) => _ = written.borrow_mut().insert(var),
                }
            });
            let how =
                difference(model, Some((state, action)), self.pair, [Some(&watchers[0]), Some(&watchers[1])], luck);
            let [ours, theirs] = written.each_ref().map(|written| written.borrow());
            read.borrow_mut().extend(BTreeSet::from_iter(ours.symmetric_difference(&theirs).copied()));
            how.is_some()
        };
        for outcome in every_luck(compare) {
            self.space.explorer.budget.spend(model.vars.len())?;
            differs |= outcome;
        }
        Ok((read.into_inner().into_iter().collect(), differs))
    }

    /// The luck with which a turn, or `start`, shows the difference.
    fn shown(&self, turn: Option<(&Game<'a>, ActionId)>) -> Found<(Shown<'a>, String)> {
        let model = self.checker.model;
        for shown in self.checker.every_outcome(&Task::win(model).chances(), turn) {
            self.space.explorer.budget.spend(model.vars.len())?;
            let (before, mut letters) =
                (turn.map(|(game, action)| (game.state(), action)), shown.reply.luck.iter().copied());
            let how = difference(model, before, self.pair, [None; 2], &mut |_, _| letters.next().unwrap_or_default());
            if let Some(how) = how.filter(|_| shown.reply.response == Response::Accepted) {
                return Ok(Some((shown, how)));
            }
        }
        Ok(None)
    }
}

/// About what it takes to read a variable's values off a set.
const STEPS_FOR_A_VARIABLE: usize = 8;

/// What a turn can tell apart among the values of each variable.
struct Distinctions {
    /// The sets that it is tested against, and the constants that it is given.
    tests: HashMap<VarId, Vec<Values>>,
    /// Those that are used in any other way, so that each value is a case of its own.
    exact: HashSet<VarId>,
}

impl Distinctions {
    fn of(model: &Model, action: ActionId) -> Distinctions {
        let mut distinctions = Distinctions { tests: HashMap::new(), exact: HashSet::new() };
        for piece in model.pieces(action) {
            walk(piece, &model.routines, &mut |stmt| match &stmt.kind {
                StmtKind::Set(var, Expr::Const(value)) => {
                    distinctions.tests.entry(*var).or_default().push(Values::one(*value))
                }
                StmtKind::Set(var, value) => {
                    distinctions.exact.insert(*var);
                    value.each_read(&mut |read| distinctions.add_read(model, read));
                }
                StmtKind::Guard(cond, _) => distinctions.add(model, cond),
                StmtKind::If(arms, _) => arms.iter().for_each(|(cond, _)| distinctions.add(model, cond)),
                _ => {}
            });
        }
        distinctions
    }

    fn add(&mut self, model: &Model, cond: &Cond) {
        match cond {
            Cond::Is(var, values) => self.tests.entry(*var).or_default().push(values.clone()),
            Cond::All(parts) | Cond::Any(parts) => parts.iter().for_each(|part| self.add(model, part)),
            _ => cond.each_read(&mut |read| self.add_read(model, read)),
        }
    }

    fn add_read(&mut self, model: &Model, read: Read) {
        match read {
            Read::Var(var) => _ = self.exact.insert(var),
            Read::AnyHolder => self.exact.extend(0..model.rooms),
        }
    }

    /// `None` if the turn treats all the values alike.
    fn split(&self, var: VarId, values: &Values) -> Option<[Values; 2]> {
        let mut sides =
            self.tests.get(&var).into_iter().flatten().map(|test| [values.intersection(test), values.without(test)]);
        let by_a_test = sides.find(|sides| sides.iter().all(|side| !side.is_empty()));
        if by_a_test.is_none() && self.exact.contains(&var) { halves(values) } else { by_a_test }
    }
}

/// The greater half first, so that a stack gives the lesser values first.
fn halves(values: &Values) -> Option<[Values; 2]> {
    let (least, most) = values.bounds().filter(|(least, most)| least < most)?;
    let lesser = values.intersection(&Values::at_most(least + (most - least) / 2));
    Some([values.without(&lesser), lesser])
}

/// How a turn that is kept would end otherwise if the second script went first, with each `chance` going as it did.
fn difference(
    model: &Model,
    turn: Option<(&State, ActionId)>,
    pair: Pair,
    watchers: [Option<&dyn Fn(Access)>; 2],
    luck: Luck,
) -> Option<String> {
    let mut drawn = HashMap::<StmtId, VecDeque<bool>>::new();
    let played = model.what_if(turn, WhatIf { watcher: watchers[0], ..WhatIf::default() }, &mut |stmt, odds| {
        let lucky = luck(stmt, odds);
        drawn.entry(stmt.id).or_default().push_back(lucky);
        lucky
    })?;
    let mut again =
        |stmt: &Stmt, odds: Odds| drawn.get_mut(&stmt.id).and_then(VecDeque::pop_front).unwrap_or(odds.likelier());
    let Some(swapped) = model.what_if(turn, WhatIf { swap: Some(pair), skips: None, watcher: watchers[1] }, &mut again)
    else {
        return Some("in the other order, the turn is refused or faults".into());
    };
    // Once the story has ended, only how it did counts.
    let rest =
        (0..model.vars.len()).filter(|&var| played[model.ending] == PLAYING && !model.vars[var].kind.is_temporary());
    let mut outcome = model.endings.iter().map(|ending| ending.var).chain([model.ending]).chain(rest);
    let var = outcome.find(|&var| played[var] != swapped[var])?;
    let Var { min, max, .. } = model.vars[var];
    let fact = |state: &State| model.describe_fact(var, &Values::one(state[var]), &Values::between(min, max));
    Some(format!("the turn ends with `{}`; in the other order, with `{}`", fact(&played), fact(&swapped)))
}
