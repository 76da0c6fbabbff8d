//! The exact sets of states that the questions are about.

use crate::budget::{Budget, Stop};
use crate::model::{Task, Value};
use crate::source::Span;
use crate::symbolic::{EMPTY, Event, Explorer, IDLE, Rules, Set, Shrink, Stuck};
use std::collections::BTreeMap;

/// Each set holds states within turns too, unless it says otherwise.
pub struct Survey<'a> {
    pub task: Task<'a>,
    pub explorer: Explorer<'a>,
    pub reachable: Set,
    /// Those of `reachable` whose turn can still be kept.
    pub live: Set,
    /// Those between turns that have not ended.
    pub idle: Set,
    /// Empty until [`Survey::with_wins`].
    pub won: Set,
    pub winning: Set,
    pub dead: Set,
}

impl<'a> Survey<'a> {
    pub fn of(task: Task<'a>, shrink: Shrink, budget: Budget<'a>) -> Result<Survey<'a>, Stuck> {
        let explorer = Explorer::new(&task, shrink, budget)?;
        let empty = Survey {
            task,
            explorer,
            reachable: EMPTY,
            live: EMPTY,
            idle: EMPTY,
            won: EMPTY,
            winning: EMPTY,
            dead: EMPTY,
        };
        empty.extended(|Survey { explorer, reachable, live, idle, .. }| {
            *reachable = explorer.reachable()?;
            let resting = explorer.resting(*reachable)?;
            *live = explorer.reach_back(Rules::Within, resting, *reachable)?;
            *idle = explorer.idle(*reachable)?;
            Ok(())
        })
    }

    pub fn with_wins(self) -> Result<Survey<'a>, Stuck> {
        self.extended(|Survey { explorer, live, idle, reachable, won, winning, dead, .. }| {
            *won = explorer.satisfying(*reachable, None)?;
            *winning = explorer.reach_back(Rules::All, *won, *live)?;
            if !explorer.contains(*winning, &explorer.system.initial) {
                (*won, *winning) = (EMPTY, EMPTY);
            }
            *dead = explorer.without(*idle, *winning)?;
            Ok(())
        })
    }

    fn extended(mut self, work: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<Self, Stuck> {
        match work(&mut self) {
            Ok(()) => Ok(self),
            Err(stop) => Err(Stuck(stop, self.explorer.heaviest())),
        }
    }

    /// Whether some play gets into a part of `reachable`, which goes without saying unless that is loose.
    pub fn gets_into(&mut self, set: Set) -> Result<bool, Stop> {
        if set == EMPTY || !self.explorer.is_loose() {
            return Ok(set != EMPTY);
        }
        let before = self.explorer.reach_back(Rules::All, set, self.reachable)?;
        Ok(self.explorer.contains(before, &self.explorer.system.initial))
    }

    /// Whether an action that was left out as a shorthand may have flaws of its own.
    pub fn doubts_a_shorthand(&mut self) -> Result<bool, Stop> {
        let Explorer { stand_ins, .. } = &self.explorer;
        let rules = self
            .explorer
            .rules_where(|label| !label.is_probe && label.action.is_some_and(|action| stand_ins.contains(&action)));
        Ok(!self.happening(|event| *event == Event::Doubt, self.reachable)?.is_empty()
            || !self.explorer.crossing(&rules, self.winning, self.dead)?.is_empty())
    }

    pub fn contains(&self, set: Set, state: &[Value]) -> bool {
        self.explorer.contains(set, &self.explorer.view(state, self.task.model.ending))
    }

    /// The rules that begin a turn.
    pub fn commands(&self) -> Vec<usize> {
        self.explorer.rules_where(|label| label.action.is_some() && !label.is_probe)
    }

    /// The rules with an event of some kind that can apply and lead into `to`.
    pub fn happening(&self, is_wanted: impl Fn(&Event) -> bool, to: Set) -> Result<Vec<usize>, Stop> {
        self.explorer.crossing(
            &self.explorer.rules_where(|label| label.events.iter().any(&is_wanted)),
            self.reachable,
            to,
        )
    }

    /// For each statement that `span_of` finds in such an event, the first rule that shows it.
    pub fn by_statement(
        &self,
        span_of: impl Fn(&Event) -> Option<Span>,
        to: Set,
    ) -> Result<BTreeMap<Span, usize>, Stop> {
        let rules = self.happening(|event| span_of(event).is_some(), to)?.into_iter().rev();
        let spans =
            |rule: usize| self.explorer.label(rule).events.iter().filter_map(&span_of).map(move |span| (span, rule));
        Ok(rules.flat_map(spans).collect())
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
