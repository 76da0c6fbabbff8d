//! Counterexample-guided refinement. An abstraction is explored; what it cannot reach is impossible; a path to what it can
//! reach is tried on the real story; and where that fails, the next abstraction keeps what was to blame.

mod dead_ends;
pub mod endless;
mod lane;
mod loops;
mod shortest;
mod witness;

pub use lane::{Lane, Temper};

use super::ledger::{Ledger, Question};
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::flow::{Flow, Reach, Schedule, Sets};
use crate::front::ink::abstraction::precision::{Blame, Knob};
use crate::front::ink::abstraction::slots::Slot;
use crate::front::ink::abstraction::{Abstraction, Outcome};
use crate::front::ink::code::{Code, Pc};
use crate::front::ink::play::Play;
use crate::front::ink::runtime::machine::Thread;
use crate::front::ink::runtime::{Game, Luck};
use crate::model::program::State;
use crate::model::program::flow::Location;
use std::collections::{BTreeMap, BTreeSet};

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

impl<'c> Attempt<'c> {
    fn new(mut abstraction: Abstraction<'c>, budget: &Budget) -> Result<Attempt<'c>, Stop> {
        let code = abstraction.code;
        let start = abstraction.turn_start(&Game::new(code, Luck::from_seed(0)).memory, &Thread::at(0), budget);
        Attempt::from(abstraction, start, Schedule::Quickest, budget)
    }

    fn from(
        abstraction: Abstraction<'c>,
        start: (Location, State),
        schedule: Schedule,
        budget: &Budget,
    ) -> Result<Attempt<'c>, Stop> {
        let (code, mut flow) = (abstraction.code, Flow::new(abstraction));
        let reach = flow.begin((start.0, &start.1), schedule, budget)?;
        let (blame, leads, tried) = Default::default();
        Ok(Attempt { code, flow, start, reach, blame, leads, tried, stuck: None, dead: None })
    }

    fn outcomes<'a>(&'a self, reach: &'a Reach) -> impl Iterator<Item = (Location, &'a Outcome)> {
        reach.sets.locations().filter_map(|at| Some((at, self.flow.program.outcome(at)?)))
    }

    /// Draws what follows from a finished exploration, for some questions or for all. It may be stopped and called again.
    fn conclude(
        &mut self,
        ledger: &mut Ledger,
        focus: Option<&BTreeSet<Question>>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        if self.flow.program.is_stale() {
            return Ok(());
        }
        let is_asked = |question: Question| focus.is_none_or(|focus| focus.contains(&question));
        let outcomes = Vec::from_iter(self.outcomes(&self.reach).map(|(at, outcome)| (at, outcome.clone())));
        let (lost, mut outcomes): (Vec<_>, Vec<_>) =
            outcomes.into_iter().partition(|own| matches!(own.1, Outcome::Lost(_)));
        outcomes.retain(|own| ledger.is_open(&own.1) && is_asked(Question::Outcome(own.1.clone())));
        let (urgent, parts): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(|own| ledger.is_urgent(&own.1));
        self.show_or_blame(&urgent, ledger, budget)?;
        if !lost.is_empty() {
            return self.show_or_blame(&lost, ledger, budget);
        }
        let longish = Vec::from_iter(ledger.longish().filter(|&fact| is_asked(Question::Shortest(fact))));
        let needs_sets = longish.iter().any(|&fact| ledger.outcomes(fact).is_empty());
        let asks_dead_ends = !ledger.has_every_dead_end && is_asked(Question::DeadEnds) || needs_sets;
        if !ledger.has_every_loop && is_asked(Question::Loops) || asks_dead_ends {
            self.settle_loops(ledger, budget)?;
        }
        if asks_dead_ends {
            self.settle_dead_ends(ledger, budget)?;
        }
        if !self.can_refine(&self.blame) {
            self.show_or_blame(&parts, ledger, budget)?;
            let longish = ledger.longish().filter(|&fact| is_asked(Question::Shortest(fact))).collect();
            self.shorten(longish, ledger, budget)?;
        }
        Ok(())
    }

    /// Vagueness can cost more than it saves, as when it lets a recursion go on. Whether that seems to be so, and can be mended.
    fn blame_crowding(&mut self) -> bool {
        const FEWEST: Threshold = Threshold { usual: 300, tiny: 8 };
        const FOR_AN_INSTRUCTION: usize = 12;
        const RAREST: usize = 8;
        let program = &self.flow.program;
        let mut flows = BTreeMap::<usize, Vec<Location>>::new();
        for at in self.reach.sets.locations() {
            self.pc(at).into_iter().for_each(|pc| flows.entry(self.code.flow_at(pc)).or_default().push(at));
        }
        flows.retain(|&flow, own| {
            let recursive = own.iter().filter(|&&at| program.is_in_a_recursion(at)).count();
            recursive > FEWEST.get()
                || own.len() > FEWEST.get().max(FOR_AN_INSTRUCTION * self.code.flows[flow].code.len())
        });
        let mut times = BTreeMap::<Knob, usize>::new();
        for at in flows.into_values().flatten() {
            let knobs = (0..self.flow.case_count(at)).flat_map(|case| &program.note(at, case).steering);
            knobs.for_each(|&knob| *times.entry(knob).or_default() += 1);
        }
        let most = times.values().copied().max().unwrap_or(0);
        let mut blame: Blame =
            times.into_iter().filter(|own| own.1 * RAREST >= most.max(FEWEST.get())).map(|own| own.0).collect();
        let precision = &self.flow.program.precision;
        if blame.iter().any(|knob| matches!(knob, Knob::Slot(slot) if !precision.tracked.contains_key(slot))) {
            blame.retain(|knob| matches!(knob, Knob::Slot(slot) if !precision.tracked.contains_key(slot)));
        }
        let can_mend = self.can_refine(&blame);
        if can_mend {
            self.blame = blame;
        }
        can_mend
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
        let (doubtful, program) = (self.flow.doubtful(&self.reach, among, sure, budget)?, &self.flow.program);
        let blame = doubtful.into_iter().flat_map(|(at, case)| &program.note(at, case).steering).copied().collect();
        self.blame.extend(program.precision.cheapest(&blame, self.code, &program.knowledge));
        Ok(())
    }

    fn pc(&self, at: Location) -> Option<Pc> {
        self.flow.program.pc(at)
    }
}
