//! Makes the replay of a dead end short, and keeps its verdict.

use super::Outing;
use super::ground::{Trail, Visit, end};
use crate::base::budget::Stop;
use crate::model::*;
use crate::questions::check::blame::Verdict;
use crate::questions::check::oracle::Standing;

impl Outing<'_, '_> {
    /// The shortest of a few trails that have the same verdict: to the action as early as it can be taken, and to the
    /// action with what it changes as it was.
    pub fn shortened(&mut self, trail: Trail, verdict: Verdict) -> Result<Trail, Stop> {
        let (fatal, before) = (trail[trail.len() - 1], trail[trail.len() - 2].state);
        let mut best = self.hunt.ground.tightened(&trail[..trail.len() - 1], self.budget);
        let ground = &self.hunt.ground;
        let pinned = ground.differing(before, fatal.state).into_iter().chain([POSITION]);
        let pinned = Cond::all(pinned.map(|var| Cond::Is(var, Values::one(ground.value(before, var)))));
        for also in [Cond::Const(true), pinned] {
            let Some(mut other) =
                self.approach(fatal.action, also, &trail[..1])?.filter(|other| other.len() < best.len())
            else {
                continue;
            };
            if self.hunt.ground.follow(&mut other, fatal, self.budget)? && self.shows(&other, verdict)? {
                return Ok(other);
            }
        }
        best.push(fatal);
        Ok(best)
    }

    /// Whether the last turn of a trail is a point of no return with some verdict.
    fn shows(&mut self, trail: &[Visit], verdict: Verdict) -> Result<bool, Stop> {
        Ok(self.hunt.ground.is_playing(end(trail))
            && matches!(self.standing(end(trail))?, Standing::Dead)
            && self.point_of_no_return(trail)? == Some(trail.len() - 1)
            && self.verdict(trail)? == Some(verdict))
    }

    /// A plainly fatal trail with its bad luck as soon as it can come, and without the turns that it does not need.
    pub fn pruned(&mut self, trail: Trail, verdict: Verdict) -> Result<Trail, Stop> {
        const MOST_STEPS: u64 = 1 << 20;
        const WIDTHS: [usize; 4] = [8, 4, 2, 1];
        let (mut best, until) = (trail.clone(), self.budget.spent() + MOST_STEPS);
        if !self.ends_plainly(&trail)? {
            return Ok(trail);
        }
        'sooner: for turn in 1..trail.len() - 1 {
            for visit in self.hunt.ground.turns(trail[turn - 1].state, Some(trail[turn].action), self.budget)? {
                let sooner = [&trail[..turn], &[visit]].concat();
                if visit != trail[turn] && self.budget.spent() < until && self.ends_plainly(&sooner)? {
                    best = sooner;
                    break 'sooner;
                }
            }
        }
        for (width, at) in WIDTHS.into_iter().flat_map(|width| (1..trail.len()).rev().map(move |at| (width, at))) {
            if at + width >= best.len() || self.budget.spent() > until {
                continue;
            }
            let (mut shorter, mut is_followed) = (best[..at].to_vec(), false);
            for &visit in &best[at + width..] {
                is_followed = self.hunt.ground.follow(&mut shorter, visit, self.budget)?;
            }
            if is_followed && self.ends_plainly(&shorter)? {
                best = shorter;
            }
        }
        Ok(if best.len() < trail.len() && self.shows(&best, verdict)? { best } else { trail })
    }

    fn ends_plainly(&mut self, trail: &[Visit]) -> Result<bool, Stop> {
        Ok(self.is_plainly_dead(end(trail))? && !self.is_plainly_dead(trail[trail.len() - 2].state)?)
    }
}
