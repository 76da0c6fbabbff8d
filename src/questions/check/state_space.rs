//! The sets of states that the questions are about, as decision diagrams.

use crate::base::budget::{Budget, Stop};
use crate::model::{Site, Task, Value};

use crate::engines::symbolic::{EMPTY, Event, Explorer, IDLE, Reductions, Rules, Set};
use std::collections::BTreeMap;

/// Each set holds states within turns too, unless it says otherwise.
pub struct StateSpace<'a> {
    pub task: Task<'a>,
    pub reductions: Reductions,
    pub explorer: Explorer<'a>,
    /// If it has rules that no play follows, the others: those that begin a turn, and those that go on with it.
    pub real_turns: Option<[Vec<usize>; 2]>,
    pub reachable: Set,
    /// Those of `reachable` whose turn can still be kept.
    pub live: Set,
    /// Those between turns that have not ended.
    pub idle: Set,
    /// Empty unless it is [`StateSpace::in_full`].
    pub won: Set,
    pub winning: Set,
    pub dead: Set,
}

impl<'a> StateSpace<'a> {
    /// Without the wins.
    pub fn of(task: Task<'a>, reductions: Reductions, budget: Budget<'a>) -> Result<StateSpace<'a>, Stop> {
        let mut explorer = Explorer::new(&task, reductions, budget)?;
        let reachable = explorer.reachable()?;
        let resting = explorer.resting(reachable)?;
        let (live, idle) = (explorer.reach_back(Rules::Within, resting, reachable)?, explorer.idle(reachable)?);
        Ok(StateSpace {
            task,
            reductions,
            explorer,
            real_turns: None,
            reachable,
            live,
            idle,
            won: EMPTY,
            winning: EMPTY,
            dead: EMPTY,
        })
    }

    /// With the wins, and with shorthands left out only if they have no flaws of their own.
    pub fn in_full(task: Task<'a>, reductions: Reductions, budget: Budget<'a>) -> Result<StateSpace<'a>, Stop> {
        let mut space = StateSpace::of(task, reductions, budget.clone())?;
        let StateSpace { explorer, live, idle, reachable, won, winning, dead, .. } = &mut space;
        *won = explorer.satisfying(*reachable, None)?;
        *winning = explorer.reach_back(Rules::All, *won, *live)?;
        if !explorer.contains(*winning, &explorer.system.initial) {
            (*won, *winning) = (EMPTY, EMPTY);
        }
        *dead = explorer.without(*idle, *winning)?;
        if !space.doubts_a_shorthand()? {
            return Ok(space);
        }
        drop(space.explorer);
        StateSpace::in_full(space.task, Reductions { shorthands: false, ..reductions }, budget)
    }

    /// Whether some play gets into a part of `reachable`, which goes without saying unless that is an over-approximation.
    pub fn gets_into(&mut self, set: Set) -> Result<bool, Stop> {
        if set == EMPTY || !self.explorer.over_approximates() {
            return Ok(set != EMPTY);
        }
        let before = self.explorer.reach_back(Rules::All, set, self.reachable)?;
        Ok(self.explorer.contains(before, &self.explorer.system.initial))
    }

    /// Whether an action that was left out as a shorthand may have flaws of its own.
    fn doubts_a_shorthand(&mut self) -> Result<bool, Stop> {
        let Explorer { stand_ins, .. } = &self.explorer;
        let rules = self
            .explorer
            .rules_where(|label| !label.is_probe && label.action.is_some_and(|action| stand_ins.contains(&action)));
        Ok(!self.happening(|event| *event == Event::Doubt, self.reachable)?.is_empty()
            || !self.explorer.crossing(&rules, self.winning, self.dead)?.is_empty())
    }

    pub fn contains(&self, set: Set, state: &[Value]) -> bool {
        self.explorer.contains(set, &self.explorer.view(state, self.task.signature.ending))
    }

    /// The rules that begin a turn.
    pub fn commands(&self) -> Vec<usize> {
        self.explorer.rules_where(|label| label.action.is_some() && !label.is_probe)
    }

    /// The rules with an event of some kind that can apply and lead into `to`.
    pub fn happening(&mut self, is_wanted: impl Fn(&Event) -> bool, to: Set) -> Result<Vec<usize>, Stop> {
        self.explorer.crossing(
            &self.explorer.rules_where(|label| label.events.iter().any(&is_wanted)),
            self.reachable,
            to,
        )
    }

    /// For each statement that `site_of` finds in such an event, the first rule that shows it.
    pub fn by_statement(
        &mut self,
        site_of: impl Fn(&Event) -> Option<Site>,
        to: Set,
    ) -> Result<BTreeMap<Site, usize>, Stop> {
        let rules = self.happening(|event| site_of(event).is_some(), to)?.into_iter().rev();
        let sites =
            |rule: usize| self.explorer.label(rule).events.iter().filter_map(&site_of).map(move |site| (site, rule));
        Ok(rules.flat_map(sites).collect())
    }

    /// `set`, and the states within a turn from which luck can lead into it.
    pub fn on_the_way_to(&mut self, set: Set) -> Result<Set, Stop> {
        self.explorer.reach_back(Rules::Within, set, self.reachable)
    }

    /// Whether `start` has work to do, and stands at the head of `set`.
    pub fn starts_in(&self, set: Set) -> bool {
        let system = &self.explorer.system;
        system.initial[system.phase] != IDLE
            && !self.task.start.is_empty()
            && self.explorer.contains(set, &system.initial)
    }

    /// The states that have not ended, but accept no command.
    pub fn stuck(&mut self) -> Result<Set, Stop> {
        // Commands that ask for next to nothing usually leave few states for the rest to be tried on.
        let (simple, others): (Vec<usize>, Vec<usize>) =
            self.commands().into_iter().partition(|&rule| self.explorer.system.rules[rule].clauses.len() <= 2);
        [simple, others].iter().try_fold(self.idle, |stuck, rules| {
            let free = self.explorer.step_back(Rules::Listed(rules), self.live, stuck)?;
            self.explorer.without(stuck, free)
        })
    }
}
