//! Shows that a player who is out of time is not left to wander, from a few values of each variable.
//!
//! The states that those allow are more than there are, and only some commands are tried, so a no proves nothing.

use super::holding::idle_turn;
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow::{self, Keep, Relevance};
use crate::engines::symbolic::{self, EMPTY, ENDED, Explorer, IDLE, Reductions, Rules, Set, System, prune};
use crate::model::*;
use crate::questions::check::Checker;

/// Whether no play that keeps to some `values` between turns can linger.
pub fn ends_in_time(checker: &Checker, task: &Task, values: &[Values], budget: &Budget) -> Result<bool, Stop> {
    let (model, waiting) = (checker.model, checker.model.actions.len());
    let folded = dataflow::folded(task, budget)?;
    let mut whole = Task { goal: model.playing().negated(), probes: Vec::new(), start: Vec::new(), ..folded };
    whole.moves.retain(|own| !model.is_a_glance(own.action));

    let mut light = whole.clone();
    let is_portable = |&var: &VarId| model.signature.roles[var] == Role::Place && whole.domains[var].contains(CARRIED);
    light.moves.retain(|own| !whole.writes(&own.body).iter().any(is_portable));
    light.moves.push(idle_turn(waiting, &whole));
    let mut light = Region::of(system_of(&light, budget)?, &model.signature, values, budget)?;
    if light.can_end(|action| action == waiting)? && light.can_end(|action| action != waiting)? {
        return Ok(true);
    } else if !light.can_go_on(|action| action != waiting)? {
        return Ok(false);
    }

    // The player is never at a loss for a turn, so it is enough that the clocks allow only so many.
    let mut timed = system_of(&whole, budget)?;
    let is_timing = |var: VarId| {
        let is_read = |&own| checker.suspects.clock(own).is_some_and(|clock| clock.vars().any(|read| read == var));
        var == timed.phase || var == model.ending || checker.suspects.holdable.iter().any(is_read)
    };
    let is_kept = Vec::from_iter((0..timed.domains.len()).map(is_timing));
    prune::keep_only(&mut timed, &is_kept, &|label| !label.is_probe);
    Region::of(timed, &model.signature, values, budget)?.runs_out()
}

fn system_of(task: &Task, budget: &Budget) -> Result<System, Stop> {
    symbolic::rules(&Relevance::of(task, Keep::AllMoves, budget)?.slice(task), budget)
}

struct Region<'b> {
    explorer: Explorer<'b>,
    /// The states in question, which are between turns.
    at_rest: Set,
    /// Every state at all.
    anything: Set,
}

impl<'b> Region<'b> {
    fn of(system: System, signature: &Signature, values: &[Values], budget: &Budget<'b>) -> Result<Region<'b>, Stop> {
        let (mut at_rest, domains) =
            (Vec::from_iter(system.initial.iter().copied().map(Values::one)), system.domains.clone());
        for (var, values) in values.iter().enumerate() {
            if !signature.roles[var].is_temporary() && domains[var].only().is_none() {
                at_rest[var] = values.intersection(&domains[var]);
            }
        }
        system.tallies.iter().for_each(|tally| at_rest[tally.var] = domains[tally.var].clone());
        (at_rest[signature.ending], at_rest[system.phase]) = (Values::one(PLAYING), Values::one(IDLE));
        let system = System { begins_anywhere: true, ..system };
        let mut explorer = Explorer::of(system, signature, Reductions::NONE, budget.clone())?;
        Ok(Region { at_rest: explorer.product(&at_rest)?, anything: explorer.product(&domains)?, explorer })
    }

    fn in_phases(&mut self, phases: Values) -> Result<Set, Stop> {
        self.explorer.select(self.anything, &[(self.explorer.system.phase, phases)])
    }

    fn commands(&self, is_wanted: impl Fn(ActionId) -> bool) -> Vec<usize> {
        self.explorer.rules_where(|label| !label.is_probe && label.action.is_some_and(&is_wanted))
    }

    /// Whether each state can come to an ending by some actions, without leaving the region.
    fn can_end(&mut self, is_wanted: impl Fn(ActionId) -> bool) -> Result<bool, Stop> {
        let rules = self.explorer.rules_where(|label| !label.is_probe && label.action.is_none_or(&is_wanted));
        let (ended, busy) = (self.in_phases(Values::one(ENDED))?, self.in_phases(Values::at_least(ENDED))?);
        let within = self.explorer.union(self.at_rest, busy)?;
        let ending = self.explorer.reach_back(Rules::Listed(&rules), ended, within)?;
        Ok(self.explorer.without(self.at_rest, ending)? == EMPTY)
    }

    /// The states of the region with a turn into `set` by one of `commands`.
    fn before(&mut self, commands: &[usize], set: Set) -> Result<Set, Stop> {
        let on_the_way = self.explorer.reach_back(Rules::Within, set, self.anything)?;
        self.explorer.step_back(Rules::Listed(commands), on_the_way, self.at_rest)
    }

    fn can_go_on(&mut self, is_wanted: impl Fn(ActionId) -> bool) -> Result<bool, Stop> {
        let resting = self.in_phases(Values::between(IDLE, ENDED))?;
        Ok(self.before(&self.commands(is_wanted), resting)? == self.at_rest)
    }

    /// Whether every play leaves the region.
    fn runs_out(&mut self) -> Result<bool, Stop> {
        let (commands, mut staying) = (self.commands(|_| true), self.at_rest);
        loop {
            let longer = self.before(&commands, staying)?;
            if longer == staying || longer == EMPTY {
                return Ok(longer == EMPTY);
            }
            staying = longer;
        }
    }
}
