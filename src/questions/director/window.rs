//! Looks a few turns ahead for trouble, and finds the cheapest actions that head it off.

use super::guarantee::Insight;
use crate::base::budget::{Budget, Stop};
use crate::engines::search::{Key, Space, Turns};
use crate::model::*;
use hashbrown::HashSet;
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Stranded,
    WinsTooSoon,
    /// Outside this one of [`Direction::bounds`].
    Astray(usize),
}

#[derive(Clone, Copy)]
pub struct Window {
    pub size: usize,
    /// The turns that the player has taken.
    pub turns: usize,
    pub happened: Points,
}

/// The narratives in a window. One stops early at trouble, at an ending, or where no command changes anything.
#[derive(Default)]
pub struct Outlook {
    pub narratives: u64,
    pub troubled: u64,
    /// A shortest one that comes to trouble.
    pub nearest: Option<(Vec<ActionId>, Trouble)>,
}

impl Outlook {
    /// How many turns off the nearest trouble is.
    pub fn horizon(&self) -> usize {
        self.nearest.as_ref().map_or(usize::MAX, |(commands, _)| commands.len())
    }
}

impl Insight<'_> {
    fn trouble(&mut self, state: &[u64], turns: usize, budget: &Budget) -> Result<Option<Trouble>, Stop> {
        let direction = &self.world.model.direction;
        let broken = direction.bounds.iter().position(|bound| !bound.condition.holds(&self.world.reader(state)));
        Ok(match self.world.ending(state) {
            WON if turns < direction.earliest_win => Some(Trouble::WinsTooSoon),
            PLAYING if self.is_hopeless(state, budget)? => Some(Trouble::Stranded),
            _ => broken.map(Trouble::Astray),
        })
    }

    /// Unless `in_full`, it stops at the first trouble, and its counts mean nothing.
    pub fn outlook(&mut self, from: &Key, window: Window, in_full: bool, budget: &Budget) -> Result<Outlook, Stop> {
        let (mut outlook, mut turns) = (Outlook::default(), Turns::default());
        let mut layer: IndexMap<Key, (u64, Vec<ActionId>)> = [(from.clone(), (1, Vec::new()))].into();
        for depth in 0..=window.size {
            for (state, (count, commands)) in std::mem::take(&mut layer) {
                let (trouble, mut goes_on) = (self.trouble(&state, window.turns + depth, budget)?, false);
                if trouble.is_none() && depth < window.size {
                    self.world.every.turns(&state, None, &mut turns, budget)?;
                    for turn in turns.iter().filter(|turn| *turn.state != *state) {
                        budget.spend(4)?;
                        let first = || (0, [&commands[..], &[turn.action]].concat());
                        let (ways_there, _) = layer.entry(turn.state.into()).or_insert_with(first);
                        (*ways_there, goes_on) = (ways_there.saturating_add(count), true);
                    }
                }
                outlook.narratives = outlook.narratives.saturating_add(if goes_on { 0 } else { count });
                if let Some(trouble) = trouble {
                    outlook.troubled = outlook.troubled.saturating_add(count);
                    outlook.nearest.get_or_insert((commands, trouble));
                    if !in_full {
                        return Ok(outlook);
                    }
                }
            }
        }
        Ok(outlook)
    }

    /// The cheapest few actions that clear the window; or failing that, those that put trouble off for longest, which may
    /// be none. With them comes how far off it then is, and false if the budget ran out before a better was ruled out.
    pub fn remedy(
        &mut self,
        from: &Key,
        window: Window,
        horizon: usize,
        budget: &Budget,
    ) -> (Vec<ActionId>, usize, bool) {
        let mut best = (Vec::new(), horizon);
        let is_best = self.improve(&mut best, from, window, budget).is_ok();
        (best.0, best.1, is_best)
    }

    fn improve(
        &mut self,
        best: &mut (Vec<ActionId>, usize),
        from: &Key,
        window: Window,
        budget: &Budget,
    ) -> Result<(), Stop> {
        const MOST_ACTIONS: usize = 3;
        let (interventions, mut seen) = (self.world.interventions.clone(), HashSet::new());
        let mut queue = BinaryHeap::from([Reverse((0, 0, Vec::new(), from.clone()))]);
        while let Some(Reverse((cost, count, actions, state))) = queue.pop().filter(|_| best.1 != usize::MAX) {
            // Reached in fewer actions, a state may lead further.
            if !seen.insert((state.clone(), count)) {
                continue;
            } else if count > 0 && self.may_leave(&state, window.happened, budget)? {
                let horizon = self.outlook(&state, window, false, budget)?.horizon();
                if horizon > best.1 {
                    *best = (actions.clone(), horizon);
                }
            }
            for (action, intervention) in interventions.iter().filter(|_| count < MOST_ACTIONS) {
                let Some(next) = self.world.surely(&state, *action, budget)? else { continue };
                budget.spend(16)?;
                queue.push(Reverse((cost + intervention.cost, count + 1, [&actions[..], &[*action]].concat(), next)));
            }
        }
        Ok(())
    }
}
