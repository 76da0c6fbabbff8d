//! A smaller story that allows every real play, for proofs alone.
//!
//! Some timers and threads may be held back in it (`instrument`), its control is folded, and what then makes no difference
//! is forgotten. Its reachable states may be too many, since wide counters are known only by their band, but what can
//! follow a state is exact. Each rule knows whose it is (`owners`), so that blame can be ruled out.

mod guards;
mod instrument;
mod nesting;
mod owners;
mod proofs;
mod rung;
mod widening;

pub use guards::lean_task;
pub use instrument::Holding;
pub use owners::Origin;
pub use proofs::abstract_proofs;
pub use rung::{Mishap, Rung, Tip};
pub use widening::Widening;

use super::Checker;
use super::blame::Suspect;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;

use crate::engines::symbolic::{EMPTY, Event, Explorer, Reductions, Rules, Set, System, control};
use crate::model::*;
use hashbrown::HashSet;
use instrument::{Note, Notes};
use owners::Origins;

/// What is forgotten beyond what makes no difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Coarseness {
    pub widening: Widening,
    /// Whether a carry limit is lifted, and containers are looked into only so deep.
    pub is_lax: bool,
}

impl Coarseness {
    pub const COARSEST: Coarseness = Coarseness { widening: Widening::Renewables, is_lax: true };
}

pub struct Abstraction<'a> {
    pub explorer: Explorer<'a>,
    pub reachable: Set,
    origins: Origins,
    /// The probe that holds between turns, until the story ends.
    at_rest: usize,
    /// The variables that were sliced away.
    ignored: Vec<VarId>,
}

/// The suspects that can be held back and have a bearing on a task, and how many of the first of them are clocks.
pub fn holdable_in(checker: &Checker, task: &Task, budget: &Budget) -> Result<(Vec<Suspect>, usize), Stop> {
    let (model, suspects) = (checker.model, &checker.suspects);
    let all = suspects.to_hold(model, budget)?;
    if all.is_empty() {
        return Ok((Vec::new(), 0));
    }
    let left = suspects.left_in(&checker.sliced(&suspects.optional(task, all), budget)?, model);
    let holdable = Vec::from_iter(all.iter().copied().filter(|own| left.contains(own)));
    let clocks = holdable.iter().filter(|&&own| suspects.clock(own).is_some()).count();
    Ok((holdable, clocks))
}

/// Whether a suspect is a clock that is too long to be folded away while it runs.
pub fn is_long(checker: &Checker, suspect: Suspect) -> bool {
    checker.suspects.length(checker.model, suspect) > control::SHORT_COUNT.get()
}

impl<'a> Abstraction<'a> {
    /// `task` must not have been folded, since holding back makes more possible.
    pub fn of(
        checker: &Checker<'a>,
        task: &Task<'a>,
        holding: Holding,
        mut coarseness: Coarseness,
        budget: Budget<'a>,
    ) -> Result<Abstraction<'a>, Stop> {
        const WITH_TIME: Threshold<u64> = Threshold { usual: 1 << 18, tiny: 1 << 6 };
        let mut skips_time = false;
        loop {
            let mut space = Abstraction::unexplored(checker, task, (holding, skips_time), coarseness, budget.clone())?;
            // How far a player can have got by each hour is often a hard set to build, and of little use.
            let may_skip = space.explorer.system.is_half_folded
                && coarseness.widening != Widening::Nothing
                && !skips_time
                && !task.after_turn.is_empty();
            let (explorer, steps) = (&mut space.explorer, if may_skip { WITH_TIME.get() } else { u64::MAX });
            let own = explorer.budget.clone();
            explorer.budget = own.share(steps);
            let reachable = explorer.reachable();
            explorer.budget = own;
            if may_skip && reachable == Err(Stop::Work) {
                skips_time = true;
                continue;
            }
            space.reachable = reachable?;
            let doubts = explorer.rules_where(|label| label.events.contains(&Event::Doubt));
            if explorer.crossing(&doubts, space.reachable, space.reachable)?.is_empty() {
                return Ok(space);
            }
            coarseness.is_lax = false;
        }
    }

    fn unexplored(
        checker: &Checker<'a>,
        task: &Task<'a>,
        (holding, skips_time): (Holding, bool),
        Coarseness { widening, is_lax }: Coarseness,
        budget: Budget<'a>,
    ) -> Result<Abstraction<'a>, Stop> {
        let mut notes = Notes::default();
        let mut task = instrument::instrumented(checker, task, holding, skips_time, &mut notes, &budget)?;
        if is_lax {
            task = nesting::skimped(task, notes.mark(Note::Unsure));
        }
        let widened = widening.vars(checker, &task);
        // A band must have no gaps, though the real values may.
        for &var in &widened {
            task.domains[var] =
                task.domains[var].bounds().map_or(Values::none(), |(min, max)| Values::between(min, max));
        }
        let at_rest = task.probes.len();
        task.probes.push(checker.model.playing());

        let mut origins = Origins::default();
        let mut prepare = |system: &mut System| {
            origins = Origins::label(checker, system, &notes, &budget)?;
            system.widened = widened.clone();
            Ok(())
        };
        let reductions =
            Reductions { merge: checker.asked.options.regions, fold: true, lift_limit: is_lax, ..Reductions::NONE };
        let explorer = Explorer::prepared(&task, reductions, &mut prepare, budget.clone())?;
        let ignored = (0..task.domains.len()).filter(|&var| task.domains[var].only().is_some()).collect();
        Ok(Abstraction { explorer, reachable: EMPTY, origins, at_rest, ignored })
    }

    pub fn origin(&self, rule: usize) -> &Origin {
        self.origins.of(self.explorer.label(rule))
    }

    /// The rules of play for one who may hold back the first `rank` of the holdable suspects.
    pub fn play(&self, rank: usize) -> Vec<usize> {
        self.explorer.rules_where(|label| !label.is_probe && self.origins.of(label).rank <= rank)
    }

    /// Those of them that go on with a turn.
    pub fn within_turns(&self, rank: usize) -> Vec<usize> {
        self.play(rank).into_iter().filter(|&rule| self.explorer.label(rule).action.is_none()).collect()
    }

    /// The states of `set` in which the goal holds, or the probe of that number.
    pub fn satisfying(&mut self, set: Set, probe: Option<usize>) -> Result<Set, Stop> {
        let rules = self.explorer.rules_where(|label| label.events.contains(&Event::Holds(probe)));
        self.explorer.step(Rules::Listed(&rules), set)
    }

    /// The states of `set` that are between turns and have not ended.
    pub fn at_rest(&mut self, set: Set) -> Result<Set, Stop> {
        self.satisfying(set, Some(self.at_rest))
    }

    /// For each variable, values that include all that it has between turns in `set`.
    pub fn values_in(&self, set: Set) -> Vec<Values> {
        let mut values = self.explorer.values_in(set);
        self.ignored.iter().for_each(|&var| values[var] = Values::none().complement());
        values
    }

    /// Whether play with nothing held back gets into a part of `reachable`.
    pub fn gets_into(&mut self, set: Set) -> Result<bool, Stop> {
        if set == EMPTY || !self.explorer.widens() && !self.explorer.system.is_half_folded {
            return Ok(set != EMPTY);
        }
        let play = self.play(0);
        let before = self.explorer.reach_back(Rules::Listed(&play), set, self.reachable)?;
        Ok(self.begins_in(before))
    }

    pub fn begins_in(&self, set: Set) -> bool {
        self.explorer.contains(set, &self.explorer.system.initial)
    }

    /// Those that can happen, of the events that the task itself has.
    pub fn events(&mut self) -> Result<HashSet<Event>, Stop> {
        let is_of_the_task = |event: &Event| {
            !matches!(event, Event::Origin(_) | Event::Imagined) && *event != Event::Holds(Some(self.at_rest))
        };
        let rules = self.explorer.rules_where(|label| label.events.iter().any(is_of_the_task));
        let rules = self.explorer.crossing(&rules, self.reachable, self.reachable)?;
        let events = rules.into_iter().flat_map(|rule| &self.explorer.label(rule).events);
        Ok(events.copied().filter(is_of_the_task).collect())
    }
}
