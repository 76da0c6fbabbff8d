//! Runs the post-conditions of the whole story to a fixed point, to bound the values of every variable and the
//! ways that every condition can go. It over-approximates play, so it is sound for any question about the task.

use super::facts::{Evaluator, Facts, Outcomes};
use super::post::{Post, TestId, on_trying};
use crate::base::budget::{Budget, Stop};
use crate::base::limits;
use crate::base::threshold::Threshold;
use crate::model::program::*;
use hashbrown::HashMap;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub struct Reach {
    pub domains: Vec<Values>,
    /// A condition that is not listed is never met.
    pub tests: HashMap<TestId, Outcomes>,
    /// For each move, whether its body can ever get to its end.
    pub can_finish: Vec<bool>,
}

impl Reach {
    pub fn of(task: &Task, budget: &Budget) -> Result<Reach, Stop> {
        let mut solver = FixedPoint::new(task);
        solver.settle_start(budget)?;
        solver.settle_play(budget)?;
        Ok(solver.reach)
    }

    /// The same for `start` alone.
    pub fn of_start(task: &Task, budget: &Budget) -> Result<Reach, Stop> {
        let mut solver = FixedPoint::new(task);
        solver.settle_start(budget)?;
        Ok(solver.reach)
    }
}

/// The limits of all numbers, and some of the numbers that they are tested against.
fn landmarks(task: &Task) -> Vec<Value> {
    /// Each may cost a few runs of every move.
    const MOST: Threshold = Threshold { usual: 64, tiny: 1 };
    fn tested(cond: &Cond, task: &Task, out: &mut Vec<Value>) {
        match cond {
            Cond::Is(var, values) if task.signature.roles[*var].is_number() => {
                out.extend(values.runs().iter().flat_map(|run| [run.0, run.1]))
            }
            Cond::All(parts) | Cond::Any(parts) => parts.iter().for_each(|part| tested(part, task, out)),
            _ => {}
        }
    }
    let mut landmarks = Vec::new();
    for body in task.bodies() {
        walk(body, &[], &mut |stmt| match &stmt.kind {
            StmtKind::Guard(cond, _) => tested(cond, task, &mut landmarks),
            StmtKind::If(arms, _) => arms.iter().for_each(|(cond, _)| tested(cond, task, &mut landmarks)),
            _ => {}
        });
    }
    let settle = |landmarks: &mut Vec<Value>| {
        landmarks.sort_unstable();
        landmarks.dedup();
    };
    settle(&mut landmarks);
    landmarks = landmarks.iter().copied().step_by(1 + landmarks.len() / MOST.get()).collect();
    landmarks.extend([-limits::NUMBER, limits::NUMBER]);
    settle(&mut landmarks);
    landmarks
}

/// A move's index, or the number of moves plus a stage's.
type Unit = usize;

struct FixedPoint<'t> {
    task: &'t Task<'t>,
    reach: Reach,
    /// The cheapest first, so that a costly unit runs again once for many changes; and then in the order that they came.
    queue: BinaryHeap<Reverse<(usize, u64, Unit)>>,
    tickets: u64,
    /// For each unit, 0 until it has run, 1 until it has got to its end, and then the work of its last run.
    costs: Vec<usize>,
    is_queued: Vec<bool>,
    /// The units to run again when each variable gains a value.
    watchers: Vec<Vec<Unit>>,
    /// The moves that exist in one room only, until the player can be there.
    dormant: HashMap<Value, Vec<Unit>>,
    growths: Vec<u32>,
    /// Sorted.
    landmarks: Vec<Value>,
}

impl<'t> FixedPoint<'t> {
    fn new(task: &'t Task) -> Self {
        let domains = task.initial.iter().copied().map(Values::one).collect();
        FixedPoint {
            task,
            reach: Reach { domains, tests: HashMap::new(), can_finish: vec![false; task.moves.len()] },
            queue: BinaryHeap::new(),
            tickets: 0,
            costs: vec![0; task.moves.len() + task.after_turn.len()],
            is_queued: vec![false; task.moves.len() + task.after_turn.len()],
            watchers: vec![Vec::new(); task.initial.len()],
            dormant: HashMap::new(),
            growths: vec![0; task.initial.len()],
            landmarks: landmarks(task),
        }
    }

    fn settle_start(&mut self, budget: &Budget) -> Result<(), Stop> {
        let task = self.task;
        let pin = |facts: Facts, var: VarId| facts.with(var, Values::one(task.initial[var]));
        let entry = task.writes(&task.start).into_iter().fold(Facts::default(), pin);
        loop {
            let mut post = Post::new(Evaluator::new(&self.reach.domains));
            post.of(task, &task.start, entry.clone());
            let Post { changes, tests, .. } = post;
            if !self.record(changes, tests, budget)? {
                return Ok(());
            }
        }
    }

    fn settle_play(&mut self, budget: &Budget) -> Result<(), Stop> {
        let task = self.task;
        for unit in 0..self.is_queued.len() {
            match task
                .moves
                .get(unit)
                .and_then(|m| m.scope.only())
                .filter(|&room| !self.reach.domains[POSITION].contains(room))
            {
                Some(room) => self.dormant.entry(room).or_default().push(unit),
                None => self.enqueue(unit),
            }
        }
        while let Some(Reverse((.., unit))) = self.queue.pop() {
            self.is_queued[unit] = false;
            let consulted = RefCell::new(Vec::new());
            let mut post = Post::new(Evaluator::new(&self.reach.domains).noting(&consulted));
            if let Some(candidate) = task.moves.get(unit) {
                // Knowing its room, a room's move does not watch the player, which gains every room in turn.
                let here = candidate.scope.only().map(|room| Facts::default().with(POSITION, Values::one(room)));
                let entry = on_trying(task, post.eval, candidate, here.unwrap_or_default());
                self.reach.can_finish[unit] |= entry.and_then(|entry| post.of(task, &candidate.body, entry)).is_some();
            } else {
                post.of(task, std::slice::from_ref(&task.after_turn[unit - task.moves.len()]), Facts::default());
            }
            let Post { changes, tests, .. } = post;
            let is_blocked = self.reach.can_finish.get(unit) == Some(&false);
            self.costs[unit] = if is_blocked { 1 } else { 2 + tests.len() };
            budget.spend(consulted.borrow().len())?;
            for var in consulted.take() {
                if self.watchers[var].last() != Some(&unit) && self.reach.domains[var] != task.domains[var] {
                    self.watchers[var].push(unit);
                }
            }
            self.record(changes, tests, budget)?;
        }
        Ok(())
    }

    /// Stretches values that have outgrown `before` to the next number that the story tests any counter against.
    fn widened(&self, values: &Values, before: &Values) -> Values {
        let ((least, most), (old_least, old_most)) =
            (values.bounds().unwrap_or_default(), before.bounds().unwrap_or_default());
        let below = self.landmarks[..self.landmarks.partition_point(|&landmark| landmark <= least)].last();
        let above = self.landmarks.get(self.landmarks.partition_point(|&landmark| landmark < most));
        let stretch = |has_grown: bool, landmark: Option<&Value>, own: Value| {
            landmark.filter(|_| has_grown).copied().unwrap_or(own)
        };
        Values::between(stretch(least < old_least, below, least), stretch(most > old_most, above, most))
    }

    fn enqueue(&mut self, unit: Unit) {
        if !std::mem::replace(&mut self.is_queued[unit], true) {
            self.tickets += 1;
            self.queue.push(Reverse((self.costs[unit], self.tickets, unit)));
        }
    }

    /// Takes in the results of one run. True if a domain grew.
    fn record(
        &mut self,
        changes: Vec<(VarId, Values)>,
        tests: Vec<(TestId, Outcomes)>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        /// A counter that is still growing after this many steps is widened.
        const PATIENCE: Threshold<u32> = Threshold { usual: 40, tiny: 3 };
        budget.spend(1 + changes.len() + tests.len())?;
        for (site, outcomes) in tests {
            let known = self.reach.tests.entry(site).or_default();
            known.can_hold |= outcomes.can_hold;
            known.can_fail |= outcomes.can_fail;
        }
        let mut grew = false;
        for (var, values) in changes {
            let bound = &self.task.domains[var];
            let gained = values.intersection(bound).without(&self.reach.domains[var]);
            if gained.is_empty() {
                continue;
            }
            grew = true;
            self.growths[var] += 1;
            let mut wider = self.reach.domains[var].union(&gained);
            if self.growths[var] > PATIENCE.get() && !self.task.signature.roles[var].holds_a_place() {
                wider = self.widened(&wider, &self.reach.domains[var]).intersection(bound);
                // A few more exact steps find where a stride overshoots the test that stops it.
                self.growths[var] = PATIENCE.get() - 3;
            }
            self.reach.domains[var] = wider;
            std::mem::take(&mut self.watchers[var]).into_iter().for_each(|unit| self.enqueue(unit));
            if var == POSITION {
                for room in gained.iter() {
                    self.dormant.remove(&room).into_iter().flatten().for_each(|unit| self.enqueue(unit));
                }
            }
        }
        Ok(grew)
    }
}
