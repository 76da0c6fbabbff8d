//! Counterexample-guided refinement. An abstraction is explored; what it cannot reach is impossible; a path to what it can
//! reach is tried on the real story; and where that fails, the next abstraction keeps what was to blame.

mod dead_ends;
mod loops;
mod shortest;
mod witness;

use super::ledger::Ledger;
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::flow::{Flow, Reach, Schedule, Sets};
use crate::front::ink::abstraction::liveness::Liveness;
use crate::front::ink::abstraction::precision::{Blame, Knob, Knowledge, Precision};
use crate::front::ink::abstraction::slots::Slot;
use crate::front::ink::abstraction::{Abstraction, Outcome};
use crate::front::ink::code::{Code, Pc};
use crate::front::ink::play::Play;
use crate::front::ink::runtime::machine::Thread;
use crate::front::ink::runtime::{Game, Luck};
use crate::model::program::State;
use crate::model::program::flow::Location;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temper {
    /// Tracks at once all that steers the story. That settles a story of the usual size in a few tries.
    Eager,
    /// Tracks only what a counterexample calls for.
    Frugal,
}

pub struct Lane<'c> {
    code: &'c Code,
    liveness: &'c Liveness,
    temper: Temper,
    precision: Precision,
    pub knowledge: Knowledge,
    attempt: Option<Attempt<'c>>,
    refinements: usize,
    /// Real plays that it has found, for the hunt to go on from.
    pub leads: Vec<Play>,
    /// Whether it can do no more.
    pub is_spent: bool,
    pub stopped: Option<Stop>,
}

/// One abstraction, and its exploration.
struct Attempt<'c> {
    code: &'c Code,
    flow: Flow<Abstraction<'c>>,
    start: (Location, State),
    reach: Reach,
    /// What would settle the questions that it leaves open.
    blame: Blame,
    leads: Vec<Play>,
    /// The outcomes that it has tried to show.
    tried: BTreeSet<Outcome>,
    /// Once they are known, the states that are in an endless loop; and those in a dead end.
    stuck: Option<Sets>,
    dead: Option<Sets>,
}

impl<'c> Lane<'c> {
    pub fn new(code: &'c Code, liveness: &'c Liveness, temper: Temper, knowledge: Knowledge) -> Lane<'c> {
        let precision = Precision::coarse(code, liveness, &knowledge);
        Lane { code, liveness, temper, precision, knowledge, attempt: None, refinements: 0, leads: Vec::new(), is_spent: false, stopped: None }
    }

    /// Goes on from where it was, for at most `steps`.
    pub fn work(&mut self, ledger: &mut Ledger, steps: u64, budget: &Budget) -> Result<(), Stop> {
        let share = budget.share(steps);
        while !self.is_spent && !ledger.is_finished() {
            match self.attempt(ledger, &share) {
                Ok(()) => {}
                Err(Stop::Memory) => (self.attempt, self.is_spent, self.stopped) = (None, true, Some(Stop::Memory)),
                Err(_) => break,
            }
        }
        budget.look()
    }

    fn attempt(&mut self, ledger: &mut Ledger, budget: &Budget) -> Result<(), Stop> {
        let attempt = match &mut self.attempt {
            Some(attempt) => attempt,
            None => {
                let mut watched = ledger.watched.clone();
                watched.difference_with(&ledger.seen);
                watched.extend(ledger.goal.iter().filter_map(|own| if let Outcome::Passes(pc) = own { Some(*pc as usize) } else { None }));
                budget.spend(self.code.ops.len() / 4)?;
                let abstraction = Abstraction::new(self.code, self.liveness, self.precision.clone(), self.knowledge.clone(), watched);
                self.attempt.insert(Attempt::new(abstraction, budget)?)
            }
        };
        while !attempt.flow.program.is_stale && attempt.flow.advance(&mut attempt.reach, budget)? {}
        if !attempt.flow.program.is_stale {
            let outcome = attempt.conclude(ledger, self.temper == Temper::Eager && self.refinements < 2, budget);
            self.leads.append(&mut attempt.leads);
            outcome?;
        }
        let Some(Attempt { flow, blame, reach, tried, .. }) = self.attempt.take() else { return Ok(()) };
        let Abstraction { precision, knowledge, is_stale, .. } = flow.program;
        if std::env::var("TRACE").is_ok() {
            let name = |knob: &Knob| match knob {
                Knob::Slot(Slot::Global(g)) => self.code.globals[g.index()].name.clone(),
                Knob::Slot(Slot::Count(c)) => format!("#{}", self.code.places[self.code.counters[c.index()].index()].name),
                Knob::Slot(Slot::Age(c)) => format!("@{}", self.code.places[self.code.counters[c.index()].index()].name),
                Knob::Function(pc) => format!("{}()", self.code.flows[self.code.flow_at(*pc)].name),
                other => format!("{other:?}"),
            };
            let urgent = ledger.open().filter(|o| ledger.is_urgent(o)).count();
            eprintln!("{:?} {:.2?} stale={is_stale} locs={} tracked={} urgent={urgent} open={} loops={} dead={} long={} tried={} blame: {:.300}", self.temper, START.elapsed(), reach.sets.locations().count(), precision.tracked.len(), ledger.open().count(), ledger.has_every_loop, ledger.has_every_dead_end, ledger.longish().count(), tried.len(), Vec::from_iter(blame.iter().map(name)).join(" "));
        }
        self.precision = precision;
        self.knowledge.take_in(knowledge, self.code);
        if !is_stale {
            self.refinements += 1;
            self.is_spent = !self.precision.refine(&blame, self.code, &self.knowledge);
        }
        Ok(())
    }
}
static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);

impl<'c> Attempt<'c> {
    fn new(mut abstraction: Abstraction<'c>, budget: &Budget) -> Result<Attempt<'c>, Stop> {
        _ = START.elapsed();
        let code = abstraction.code;
        let start = abstraction.turn_start(&Game::new(code, Luck::from_seed(0)).memory, &Thread::at(0), budget);
        let mut flow = Flow::new(abstraction);
        let reach = flow.begin((start.0, &start.1), Schedule::Quickest, budget)?;
        let (blame, leads, tried) = Default::default();
        Ok(Attempt { code, flow, start, reach, blame, leads, tried, stuck: None, dead: None })
    }

    fn outcomes<'a>(&'a self, reach: &'a Reach) -> impl Iterator<Item = (Location, &'a Outcome)> {
        reach.sets.locations().filter_map(|at| Some((at, self.flow.program.outcome(at)?)))
    }

    /// Draws what follows from a finished exploration. It may be stopped, and called again.
    fn conclude(&mut self, ledger: &mut Ledger, is_eager: bool, budget: &Budget) -> Result<(), Stop> {
        let outcomes = Vec::from_iter(self.outcomes(&self.reach).map(|(at, outcome)| (at, outcome.clone())));
        let mut is_sound = true;
        for (_, outcome) in &outcomes {
            if let Outcome::Lost(blame) = outcome {
                self.blame.extend(blame);
                is_sound = false;
            }
        }
        if is_sound {
            ledger.rule_out_all_but(outcomes.iter().map(|own| own.1.clone()).collect());
        }
        if is_eager && !ledger.is_finished() {
            self.blame_all(ledger);
            if self.can_refine(&self.blame) {
                return Ok(());
            }
        }
        let lost = outcomes.iter().filter(|own| matches!(own.1, Outcome::Lost(_)));
        let urgent = Vec::from_iter(outcomes.iter().filter(|own| ledger.is_urgent(&own.1) && ledger.is_open(&own.1)));
        self.show_or_blame(lost.chain(urgent), ledger, budget)?;
        if !ledger.has_every_loop {
            self.verify_overlong(ledger, budget)?;
        }
        if is_sound && ledger.seeks_errors && (!ledger.has_every_loop || !ledger.has_every_dead_end || ledger.longish().any(|fact| ledger.outcomes(fact).is_empty())) {
            self.settle_loops(ledger, budget)?;
            self.settle_dead_ends(ledger, budget)?;
        }
        if ledger.is_complete() || !self.can_refine(&self.blame) {
            let parts = Vec::from_iter(outcomes.iter().filter(|own| ledger.is_open(&own.1)));
            self.show_or_blame(parts.into_iter(), ledger, budget)?;
            if is_sound {
                self.shorten(ledger, budget)?;
            }
        }
        Ok(())
    }

    /// All that any step depends on. A shuffle is left to be asked for, since most only vary the words.
    fn blame_all(&mut self, ledger: &Ledger) {
        for at in self.reach.sets.locations() {
            let is_open = |to| self.flow.program.outcome(to).is_some_and(|outcome| ledger.is_open(outcome));
            let passes_something = self.flow.successors(at).any(is_open);
            for note in (0..self.flow.case_count(at)).map(|case| self.flow.program.note(at, case)) {
                self.blame.extend(if passes_something { &note.blame } else { &note.steering });
            }
        }
        let precision = &self.flow.program.precision;
        self.blame.retain(|knob| match knob {
            Knob::Slot(Slot::Sequence(id)) => !self.code.sequences[id.index()].order.is_shuffled,
            Knob::Slot(slot) => precision.falls_short(*slot, &self.flow.program.knowledge),
            _ => false,
        });
    }

    fn can_refine(&self, blame: &Blame) -> bool {
        let program = &self.flow.program;
        !blame.is_empty() && program.precision.clone().refine(blame, self.code, &program.knowledge)
    }

    fn blame_doubts(&mut self, among: &[Location], sure: &Sets, budget: &Budget) -> Result<(), Stop> {
        for (at, case) in self.flow.doubtful(&self.reach, among, sure, budget)? {
            self.blame.extend(&self.flow.program.note(at, case).steering);
        }
        Ok(())
    }

    fn pc(&self, at: Location) -> Option<Pc> {
        self.flow.program.pc(at)
    }
}
