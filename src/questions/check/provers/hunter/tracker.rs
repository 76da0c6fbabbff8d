//! Goes only where the abstractions say that a dead end may be.

use super::ground::{Visit, end};
use super::verify::MOST_TRIES;
use super::{FIRST_STEPS_FOR_A_SEARCH, Hunt, Outing, PASSES};
use crate::questions::check::abstraction::{Mishap, Tip};
use crate::questions::check::oracle::Standing;
use crate::questions::check::provers::prelude::*;

#[derive(Default)]
pub struct Tracker<'a> {
    hunt: Option<Hunt<'a>>,
}

impl<'a> Prover<'a> for Tracker<'a> {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(obligation, Obligation::Harmless(_) | Obligation::InTime(_))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let is_wanted = |tip: &Tip, ledger: &Ledger| {
            tip.suspects
                .iter()
                .any(|&own| ledger.is_open(Obligation::Harmless(own)) || ledger.is_open(Obligation::InTime(own)))
        };
        // Each search may have about a quarter of the work.
        let pass = (steps / FIRST_STEPS_FOR_A_SEARCH / 4).max(2).ilog2();
        for tip in ledger.tips.clone() {
            if !is_wanted(&tip, ledger) {
                continue;
            } else if self.hunt.is_none() {
                self.hunt = Hunt::begin(checker, ledger, steps, budget)?;
            }
            let Some(hunt) = &mut self.hunt else { return Ok(()) };
            hunt.pass = pass;
            hunt.in_vain.clear();
            hunt.ground.check_memory(budget)?;
            Outing { hunt, checker, ledger, budget }.follow(&tip)?;
        }
        let may_find_more = pass < PASSES.get();
        // The ladder may yet leave more tips.
        if may_find_more { Err(Stop::Work) } else { Ok(()) }
    }
}

impl Outing<'_, '_> {
    /// Goes where a tip says, and looks for the dead end there.
    fn follow(&mut self, tip: &Tip) -> Result<(), Stop> {
        let (beginning, steps) = (self.hunt.wins[0][..1].to_vec(), self.hunt.steps_for_a_search());
        let place = self.as_followed(&tip.place);
        let action = match &tip.then {
            Mishap::Action(action) => *action,
            Mishap::Reaching(lost) => {
                let Some(trail) = self.way_to(place, &beginning, steps)? else { return Ok(()) };
                return self
                    .way_to(self.as_followed(lost), &trail, steps)?
                    .map_or(Ok(()), |trail| self.look_at(&trail));
            }
        };
        let Some(trail) = self.approach(action, place, &beginning)? else { return Ok(()) };
        for visit in
            self.hunt.ground.rolled_turns(end(&trail), Some(action), self.budget)?.into_iter().take(MOST_TRIES as usize)
        {
            self.look_at(&[&trail[..], &[visit]].concat())?;
        }
        Ok(())
    }

    /// Without what the hunt's own story has left out, which is as good as any value.
    fn as_followed(&self, cond: &Cond) -> Cond {
        match cond {
            Cond::All(parts) => Cond::all(parts.iter().map(|part| self.as_followed(part))),
            Cond::Any(parts) => Cond::any(parts.iter().map(|part| self.as_followed(part))),
            Cond::Is(var, _) if self.hunt.ground.task.domains[*var].only().is_some() => Cond::Const(true),
            _ => cond.clone(),
        }
    }

    fn look_at(&mut self, trail: &[Visit]) -> Result<(), Stop> {
        if self.hunt.ground.is_playing(end(trail)) && matches!(self.standing(end(trail))?, Standing::Dead) {
            self.look_into(trail)?;
        }
        Ok(())
    }
}
