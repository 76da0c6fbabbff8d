//! The story as the hunter plays it: packed, with every move, and with each state stored once.

use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::engines::search::{Packed, Pool, Route, Space, StateId, Turns, tighten};
use crate::model::play::{Game, Path, Step};
use crate::model::*;
use crate::questions::check::Checker;
use crate::questions::check::oracle::Oracle;
use crate::questions::check::witness::{Shown, TRIMMING};
use crate::questions::solve::Witness;
use hashbrown::{HashMap, HashSet};

/// A state, and the action that led to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Visit {
    pub action: ActionId,
    pub state: StateId,
}

/// A play from where the check begins. The action of its first visit means nothing.
pub type Trail = Vec<Visit>;

pub fn end(trail: &[Visit]) -> StateId {
    trail[trail.len() - 1].state
}

pub struct Ground<'a> {
    model: &'a Model,
    pub task: Task<'a>,
    pub space: Packed,
    pub pool: Pool,
    pub dice: fastrand::Rng,
    /// The moves that change something that bears on winning, other than by walking, taking or dropping.
    deeds: HashSet<ActionId>,
    /// The variables that the stages write, and those that each move does.
    timed: Vec<VarId>,
    written: HashMap<ActionId, Vec<VarId>>,
    clocks: Vec<VarId>,
    /// Those, and the variables that say whether they run.
    clockwork: Vec<VarId>,
    has_luck: bool,
    all: Turns,
    rolled: Turns,
}

impl<'a> Ground<'a> {
    pub fn new(checker: &Checker<'a>, oracle: &Oracle, budget: &Budget) -> Result<Ground<'a>, Stop> {
        let task = dataflow::sliced(&checker.task(Watch::Nothing), budget)?;
        let is_a_deed = |candidate: &&Move| {
            let mut is_a_deed = false;
            walk_own(&candidate.body, &task.routines, &mut |stmt| {
                let StmtKind::Set(var, value) = &stmt.kind else { return };
                let is_an_errand = *var == POSITION || *value == Expr::POSITION || *value == Expr::Const(CARRIED);
                let role = task.signature.roles[*var];
                is_a_deed |= oracle.matters(*var) && !role.is_temporary() && !(role == Role::Place && is_an_errand);
            });
            is_a_deed
        };
        let timed = task.writes(&task.after_turn);
        let clocks = checker.suspects.holdable.iter().filter_map(|&suspect| checker.suspects.clock(suspect));
        let clocks = Vec::from_iter(clocks.filter(|clock| timed.contains(&clock.var)));
        let (space, mut dice) = (Packed::new(&task), fastrand::Rng::with_seed(0));
        Ok(Ground {
            model: checker.model,
            deeds: task.moves.iter().filter(is_a_deed).map(|candidate| candidate.action).collect(),
            clocks: clocks.iter().map(|clock| clock.var).collect(),
            clockwork: clocks.iter().flat_map(|clock| clock.vars()).collect(),
            timed,
            written: task.moves.iter().map(|candidate| (candidate.action, task.writes(&candidate.body))).collect(),
            has_luck: !task.chances().is_empty(),
            pool: Pool::new(space.width()),
            all: Turns::default(),
            rolled: Turns::rolled(dice.fork()),
            task,
            space,
            dice,
        })
    }

    pub fn check_memory(&self, budget: &Budget) -> Result<(), Stop> {
        self.pool.check(0, budget)
    }

    /// The assignments outside the actions' own bodies that would plainly leave no win from a state.
    pub fn mishaps(&self, oracle: &mut Oracle, from: StateId, budget: &Budget) -> Result<Vec<StmtId>, Stop> {
        let mut assignments = indexmap::IndexMap::new();
        for body in self.task.routines.iter().chain([&self.task.after_turn]) {
            walk(body, &[], &mut |stmt| match stmt.kind {
                StmtKind::Set(var, Expr::Const(value)) if var != self.model.ending && oracle.matters(var) => {
                    assignments.entry((var, value)).or_insert(stmt.id);
                }
                _ => {}
            });
        }
        let mut mishaps = Vec::new();
        for ((var, value), stmt) in assignments {
            let is_lasting = !self.task.signature.roles[var].is_temporary() && oracle.task.domains[var].contains(value);
            if is_lasting
                && oracle.is_plainly_dead(|own| if own == var { value } else { self.value(from, own) }, budget)?
            {
                mishaps.push(stmt);
            }
        }
        Ok(mishaps)
    }

    pub fn is_a_deed(&self, action: ActionId) -> bool {
        self.deeds.contains(&action)
    }

    pub fn own_move(&self, action: ActionId) -> Option<&Move> {
        self.task.moves.binary_search_by_key(&action, |candidate| candidate.action).ok().map(|at| &self.task.moves[at])
    }

    /// Whether it only puts a thing somewhere in the story, as into a box.
    pub fn only_moves_things(&self, action: ActionId) -> bool {
        let mut only_moves = true;
        walk_own(self.own_move(action).map_or(&[], |own| &own.body), &self.task.routines, &mut |stmt| {
            if let StmtKind::Set(var, value) = &stmt.kind {
                let role = self.task.signature.roles[*var];
                only_moves &= role.is_temporary() || role == Role::Place && *value != Expr::thing(ROOT);
            }
        });
        only_moves
    }

    /// Whether it winds, starts or stops a clock.
    pub fn touches_a_clock(&self, action: ActionId) -> bool {
        let mut touches = false;
        walk_own(self.own_move(action).map_or(&[], |own| &own.body), &self.task.routines, &mut |stmt| {
            touches |= matches!(stmt.kind, StmtKind::Set(var, _) if var != POSITION && self.clockwork.contains(&var));
        });
        touches
    }

    /// The moves that may take a counter out of its bounds.
    pub fn counting(&self) -> Vec<ActionId> {
        let counts = |candidate: &&Move| {
            let mut counts = false;
            walk(&candidate.body, &self.task.routines, &mut |stmt| {
                counts |= matches!(stmt.kind, StmtKind::Guard(_, Failure::Fault(Fault::OutOfBounds(_))))
            });
            counts
        };
        self.task.moves.iter().filter(counts).map(|candidate| candidate.action).collect()
    }

    /// Up to `most` of each declaration's deeds, since a set may make very many.
    pub fn some_deeds(&mut self, most: usize) -> Vec<ActionId> {
        let mut deeds = Vec::from_iter(self.deeds.iter().copied());
        deeds.sort_unstable();
        let declarations = deeds.chunk_by(|&a, &b| self.model.actions[a].span == self.model.actions[b].span);
        declarations.flat_map(|same| self.dice.choose_multiple(same.iter().copied(), most)).collect()
    }

    pub fn value(&self, state: StateId, var: VarId) -> Value {
        self.space.value(self.pool.get(state), var)
    }

    pub fn is_playing(&self, state: StateId) -> bool {
        self.value(state, self.model.ending) == PLAYING
    }

    /// What has no bearing is as it began.
    pub fn unpacked(&self, state: StateId) -> State {
        (0..self.task.domains.len()).map(|var| self.value(state, var)).collect()
    }

    pub fn add(&mut self, state: &[Value]) -> StateId {
        self.pool.add(&self.space.pack(|var| state[var]), None).0
    }

    pub fn differing(&self, a: StateId, b: StateId) -> Vec<VarId> {
        let mut vars = Vec::new();
        self.space.differences(self.pool.get(a), self.pool.get(b), |var| vars.push(var));
        vars
    }

    /// What a turn has changed, of all that its action itself can.
    pub fn effects(&self, from: StateId, visit: Visit) -> Vec<VarId> {
        let mut changed = self.differing(from, visit.state);
        changed.retain(|var| self.written[&visit.action].contains(var));
        changed
    }

    /// Takes the turns after the last tick of any clock off a trail, but never goes back to before `first`.
    pub fn back_to_the_last_tick(&self, trail: &mut Trail, first: usize) {
        let ticks =
            |pair: &[Visit]| self.differing(pair[0].state, pair[1].state).iter().any(|var| self.clocks.contains(var));
        if let Some(last) = trail[first..].windows(2).rposition(ticks) {
            trail.truncate(first + last + 2);
        }
    }

    /// The trail of no turns that a path goes on from.
    pub fn beginning(&mut self, checker: &Checker, path: &Path) -> Trail {
        let game = checker.asked.from.cloned().unwrap_or_else(|| Game::new(self.model, &path.start_luck, 0));
        vec![Visit { action: 0, state: self.add(game.state()) }]
    }

    /// A trail, and then some steps that are known to be accepted after it.
    pub fn extended(&mut self, trail: &[Visit], steps: &[Step]) -> Trail {
        let (mut trail, mut game) = (trail.to_vec(), Game::at(self.model, self.unpacked(end(trail))));
        for step in steps {
            let Some(action) = game.play_step(step).ran.action else { break };
            trail.push(Visit { action, state: self.add(game.state()) });
        }
        trail
    }

    /// Every way that the turns of one action, or of all, can go.
    pub fn turns(&mut self, from: StateId, only: Option<ActionId>, budget: &Budget) -> Result<Vec<Visit>, Stop> {
        self.space.turns(self.pool.get(from), only, &mut self.all, budget)?;
        Ground::visits(&self.all, &mut self.pool, budget)
    }

    /// One way for each, by the dice.
    pub fn rolled_turns(&mut self, from: StateId, only: Option<ActionId>, budget: &Budget) -> Result<Vec<Visit>, Stop> {
        self.space.turns(self.pool.get(from), only, &mut self.rolled, budget)?;
        Ground::visits(&self.rolled, &mut self.pool, budget)
    }

    fn visits(turns: &Turns, pool: &mut Pool, budget: &Budget) -> Result<Vec<Visit>, Stop> {
        const STEPS_TO_STORE: usize = 4;
        let visits =
            Vec::from_iter(turns.iter().map(|turn| Visit { action: turn.action, state: pool.add(turn.state, None).0 }));
        budget.spend(STEPS_TO_STORE * (1 + visits.len()))?;
        pool.check(0, budget).map(|()| visits)
    }

    /// Takes an action with the luck that comes nearest to a state. False if it is refused.
    pub fn follow(&mut self, trail: &mut Trail, wanted: Visit, budget: &Budget) -> Result<bool, Stop> {
        let outcomes = self.turns(end(trail), Some(wanted.action), budget)?;
        let nearest = outcomes.into_iter().min_by_key(|visit| self.differing(visit.state, wanted.state).len());
        trail.extend(nearest);
        Ok(nearest.is_some())
    }

    /// Whether the rest of a win still wins after a trail, passing over what is refused.
    pub fn still_wins(&mut self, trail: &[Visit], rest: &[Visit], budget: &Budget) -> Result<bool, Stop> {
        let mut trail = trail[trail.len() - 1..].to_vec();
        for &visit in rest {
            self.follow(&mut trail, visit, budget)?;
        }
        Ok(self.value(end(&trail), self.model.ending) == WON)
    }

    /// Takes an action until it is refused, changes nothing but the time, or would end the story.
    pub fn repeat(&mut self, trail: &mut Trail, action: ActionId, most: usize, budget: &Budget) -> Result<(), Stop> {
        /// Luck may leave things as they were a few times over.
        const PATIENCE: usize = 4;
        let (mut idle, mut seen) = (0, HashSet::new());
        for _ in 0..most {
            let from = end(trail);
            let Some(visit) =
                self.rolled_turns(from, Some(action), budget)?.pop().filter(|visit| self.is_playing(visit.state))
            else {
                break;
            };
            if seen.insert(visit.state) && !self.effects(from, visit).is_empty() {
                trail.push(visit);
                idle = 0;
            } else if idle == PATIENCE {
                break;
            } else {
                idle += 1;
            }
        }
        Ok(())
    }

    /// Takes some action at random, with deeds and walks as likely as all the rest, and maybe many times over.
    pub fn slip(&mut self, trail: &mut Trail, may_walk: bool, budget: &Budget) -> Result<(), Stop> {
        let (from, mut turns) = (end(trail), self.rolled_turns(end(trail), None, budget)?);
        let walks = |visit: &Visit| self.value(visit.state, POSITION) != self.value(from, POSITION);
        turns.retain(|visit| visit.state != from && self.is_playing(visit.state) && (may_walk || !walks(visit)));
        let kinds = [
            turns.iter().filter(|visit| self.is_a_deed(visit.action)).collect(),
            turns.iter().filter(|visit| walks(visit)).collect(),
            turns.iter().collect(),
        ];
        let kinds: Vec<Vec<&Visit>> = kinds.into_iter().filter(|kind: &Vec<&Visit>| !kind.is_empty()).collect();
        let Some(&visit) = self.dice.choice(kinds).and_then(|kind| self.dice.choice(kind)) else { return Ok(()) };
        trail.push(visit);
        let times = (1 << self.dice.u32(..6)) - 1;
        if self.is_a_deed(visit.action) { self.repeat(trail, visit.action, times, budget) } else { Ok(()) }
    }

    /// Lets up to `most` turns pass, as quietly as it can, for as long as some clock moves. True if the next would end the story.
    pub fn idle(&mut self, trail: &mut Trail, most: usize, budget: &Budget) -> Result<bool, Stop> {
        /// Long enough for a day to go round.
        const PATIENCE: usize = 48;
        let mut times_shown = HashSet::new();
        let (mut still, mut wait) = (0, self.space.wait(self.pool.get(end(trail))));
        for _ in 0..most {
            let from = end(trail);
            let mut turns = self.rolled_turns(from, wait, budget)?;
            if turns.is_empty() && wait.take().is_some() {
                continue;
            }
            turns.retain(|visit| {
                self.model.actions[visit.action].takes_time && self.value(visit.state, self.model.ending) != WON
            });
            self.dice.shuffle(&mut turns);
            let fuss = |visit: &Visit| {
                let changed = self.effects(from, *visit).into_iter();
                (self.is_a_deed(visit.action), changed.map(|var| 1 + usize::from(var == POSITION)).sum::<usize>())
            };
            let Some(visit) = turns.iter().copied().min_by_key(fuss).filter(|visit| !self.is_a_deed(visit.action))
            else {
                break;
            };
            if !self.is_playing(visit.state) {
                return Ok(true);
            } else if fuss(&visit).1 == 0 {
                wait = Some(visit.action);
            }
            trail.push(visit);
            let changed = self.differing(from, visit.state);
            // A clock that goes round is as good as still.
            let is_a_new_time =
                |&var: &VarId| self.clocks.contains(&var) && times_shown.insert((var, self.value(visit.state, var)));
            still = if changed.iter().any(is_a_new_time) { 0 } else { still + 1 };
            if still == PATIENCE || still > 1 && !changed.iter().any(|var| self.timed.contains(var)) && !self.has_luck {
                break;
            }
        }
        Ok(false)
    }

    /// Replays a trail on the reference interpreter.
    pub fn show(&self, checker: &Checker<'a>, trail: &[Visit]) -> Option<Shown<'a>> {
        let witness = Witness::new(self.model, &self.task, &Cond::Const(true), checker.asked.from);
        let (mut path, _) = witness.path(&self.space, &self.route(trail)).ok()?;
        path.steps.drain(..checker.asked.from.map_or(0, |game| game.path().steps.len()));
        Some(checker.show(&path))
    }

    fn route(&self, trail: &[Visit]) -> Route {
        Route {
            states: trail.iter().map(|visit| self.pool.get(visit.state).into()).collect(),
            actions: trail[1..].iter().map(|visit| visit.action).collect(),
            is_likeliest: false,
        }
    }

    /// A trail to the same state, or from a win to a win, without loops or detours.
    pub fn tightened(&mut self, trail: &[Visit], budget: &Budget) -> Trail {
        let mut direct: Trail = Vec::new();
        for &visit in trail {
            match direct.iter().position(|earlier| earlier.state == visit.state) {
                Some(again) => direct.truncate(again + 1),
                None => direct.push(visit),
            }
        }
        let (mut route, wanted) = (self.route(&direct), self.pool.get(end(trail)).to_vec());
        _ = tighten(&self.space, &self.task, &mut route, &mut |state| state == wanted, &budget.share(TRIMMING.get()));
        if route.states.last().is_none_or(|last| **last != *wanted && !self.space.is_goal(&wanted)) {
            return direct;
        }
        let actions = [0].into_iter().chain(route.actions);
        actions
            .zip(&route.states)
            .map(|(action, state)| Visit { action, state: self.pool.add(state, None).0 })
            .collect()
    }
}
