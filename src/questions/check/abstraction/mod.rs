//! A smaller story that allows every real play, for proofs alone.
//!
//! Some timers and threads may be held back in it (`instrument`), its control is folded, and what then makes no difference
//! is forgotten. Its reachable states may be too many, since wide counters are known only by their band, but what can
//! follow a state is exact. Each rule knows whose it is (`owners`), so that blame can be ruled out.

mod guards;
mod instrument;
mod owners;
mod rung;

pub use guards::lean_task;
pub use instrument::Holding;
pub use owners::Origin;
pub use rung::{Rung, Tip};

use super::Checker;
use super::blame::Suspect;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::{EMPTY, Event, Explorer,  Reductions, Rules, Set, System, control};
use crate::model::*;
use hashbrown::HashSet;
use instrument::Notes;
use owners::Origins;

/// Which counters are known only by their band.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Widening {
    /// The clocks, and all with a wide range.
    Wide,
    Clocks,
}

/// What is forgotten beyond what makes no difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Coarseness {
    pub widening: Widening,
    pub lifts_limit: bool,
}

impl Coarseness {
    pub const COARSEST: Coarseness = Coarseness { widening: Widening::Wide, lifts_limit: true };
}

pub struct Abstraction<'a> {
    pub explorer: Explorer<'a>,
    pub reachable: Set,
    origins: Origins,
    /// The probe that holds between turns, until the story ends.
    at_rest: usize,
 /// The variables that were sliced away.
 ignored: Vec<VarId>, }

const WIDE: Threshold<u64> = Threshold { usual: 256, tiny: 4 };


impl Widening {
    fn vars(self, checker: &Checker, domains: &[Values]) -> Vec<VarId> {
        let is_widened = |&var: &VarId| match checker.model.signature.roles[var] {
            _ if checker.suspects.is_a_clock(var) => domains[var].len() > control::SHORT_COUNT.get(),
            Role::Resource => self == Widening::Wide && domains[var].len() > WIDE.get(),
            _ => false,
        };
        (0..checker.model.vars.len()).filter(is_widened).collect()
    }

    /// Whether [`Widening::Wide`] forgets more of a task than [`Widening::Clocks`] does.
    pub fn differs(checker: &Checker, task: &Task) -> bool {
        Widening::Wide.vars(checker, &task.domains) != Widening::Clocks.vars(checker, &task.domains)
    }
}

/// The suspects that can be held back and have a bearing on a task, and how many of the first of them are clocks.
pub fn holdable_in(checker: &Checker, task: &Task, budget: &Budget) -> Result<(Vec<Suspect>, usize), Stop> {
    let (model, suspects) = (checker.model, &checker.suspects);
    let all = suspects.to_hold(model, budget)?;
    if all.is_empty() { return Ok((Vec::new(), 0)); }
    let left = suspects.left_in(&checker.sliced(&suspects.optional(task, all), budget)?, model);
    let holdable = Vec::from_iter(all.iter().copied().filter(|own| left.contains(own)));
    let clocks = holdable.iter().filter(|&&own| suspects.clock(own).is_some()).count();
    Ok((holdable, clocks))
}

/// Whether a suspect is a clock that is too long to be folded away while it runs.
pub fn is_long(checker: &Checker, suspect: Suspect) -> bool { checker.suspects.length(checker.model, suspect) > control::SHORT_COUNT.get() }

impl<'a> Abstraction<'a> {
    /// `task` must not have been folded, since holding back makes more possible.
    pub fn of(
        checker: &Checker<'a>,
        task: &Task<'a>,
        holding: Holding,
        Coarseness { widening, lifts_limit }: Coarseness, budget: Budget<'a>, ) -> Result<Abstraction<'a>, Stop> {
        let mut notes = Notes::default();
        let mut task = instrument::instrumented(checker, task, holding, &mut notes, &budget)?;
        let widened = widening.vars(checker, &task.domains);
// A band must have no gaps, though the real values may.
for &var in &widened {
    task.domains[var] = task.domains[var].bounds().map_or(Values::none(), |(min, max)| Values::between(min, max));
}
let at_rest = task.probes.len();
        task.probes.push(checker.model.playing());

        let (mut origins, spare) = (Origins::default(), budget.clone());
        let mut prepare = |system: &mut System| {
            origins = Origins::label(checker, system, &notes, &spare)?;
            system.widened = widened.clone();
            Ok(())
        };
        let reductions = Reductions { merge: checker.asked.options.regions, fold: true, lift_limit: lifts_limit, ..Reductions::NONE };
        let mut explorer = Explorer::prepared(&task, reductions, &mut prepare, budget)?;
let reachable = explorer.reachable()?;
        let ignored = (0..task.domains.len()).filter(|&var| task.domains[var].only().is_some()).collect();
Ok(Abstraction { explorer, reachable, origins, at_rest, ignored })
    }

    pub fn origin(&self, rule: usize) -> &Origin {
        self.origins.of(self.explorer.label(rule))
    }

    /// The rules of play for one who may hold back the first `rank` of the holdable suspects.
    pub fn play(&self, rank: usize) -> Vec<usize> {
        self.explorer.rules_where(|label| !label.is_probe && self.origins.of(label).rank <= rank)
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

/// Whether play gets into a part of `reachable`, which goes without saying unless a counter is widened.
pub fn gets_into(&mut self, set: Set) -> Result<bool, Stop> {
    if set == EMPTY || self.explorer.system.widened.is_empty() {
        return Ok(set != EMPTY);
    }
    let before = self.explorer.reach_back(Rules::All, set, self.reachable)?;
    Ok(self.begins_in(before))
}

pub fn begins_in(&self, set: Set) -> bool {
        self.explorer.contains(set, &self.explorer.system.initial)
    }

    /// Those that can happen, of the events that the task itself has.
    pub fn events(&mut self) -> Result<HashSet<Event>, Stop> {
        let is_of_the_task = |event: &Event| !matches!(event, Event::Origin(_)) && *event != Event::Holds(Some(self.at_rest));
        let rules = self.explorer.rules_where(|label| label.events.iter().any(is_of_the_task));
        let rules = self.explorer.crossing(&rules, self.reachable, self.reachable)?;
        let events = rules.into_iter().flat_map(|rule| &self.explorer.label(rule).events);
        Ok(events.copied().filter(is_of_the_task).collect())
    }
}
