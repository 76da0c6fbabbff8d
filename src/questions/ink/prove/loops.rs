//! Turns that never end: from some moment on, no luck leads to a choice, an ending or an error.

use super::{Attempt, endless};
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::flow::{Certainty, Sets};
use crate::front::ink::play::Play;
use crate::model::program::flow::{Location, Stage, Unfolding};
use crate::questions::ink::ledger::{Fact, Ledger};

impl Attempt<'_> {
    /// A circle within a turn is harmless if every state in it can surely get out.
    pub(super) fn settle_loops(&mut self, ledger: &mut Ledger, budget: &Budget) -> Result<(), Stop> {
        if self.stuck.is_some() {
            return Ok(());
        }
        let (mut stuck, mut is_settled) = (Sets::default(), true);
        for circle in self.circles(&self.reach.sets) {
            let mut ways_out = Sets::default();
            circle
                .iter()
                .flat_map(|&at| self.flow.successors(at))
                .for_each(|to| ways_out.put(to, self.reach.sets.at(to)));
            circle.iter().for_each(|&at| ways_out.put(at, Sets::NONE));
            let circles = std::slice::from_ref(&circle);
            let mut sure = self.flow.back(&self.reach, circles, ways_out, Certainty::Surely, budget)?;
            if self.is_all(&sure, &circle) {
                continue;
            }
            let hopeful = self.flow.back(&self.reach, circles, sure.clone(), Certainty::Perhaps, budget)?;
            let mut own = Sets::default();
            circle.iter().for_each(|&at| own.put(at, self.reach.sets.at(at)));
            let own = self.flow.without(&own, &hopeful, budget)?;
            if let Some(at) = own.locations().next() {
                is_settled &= self.show_loop(at, &own, &circle, ledger, budget)?;
                stuck = self.flow.union(&stuck, &own, budget)?;
                sure = self.flow.union(&sure, &own, budget)?;
                sure = self.flow.back(&self.reach, circles, sure, Certainty::Surely, budget)?;
            }
            if !self.is_all(&sure, &circle) {
                is_settled = false;
                if !ledger.has_every_loop {
                    self.blame_doubts(&circle, &sure, budget)?;
                }
            }
        }
        ledger.has_every_loop |= is_settled;
        self.stuck = Some(stuck);
        Ok(())
    }

    pub(super) fn circles(&self, among: &Sets) -> Vec<Vec<Location>> {
        let is_within = |to| self.flow.program.stage(to) == Stage::WithinATurn;
        let mut components = self.flow.components(among, is_within);
        components
            .retain(|own| own.len() > 1 || is_within(own[0]) && self.flow.successors(own[0]).any(|to| to == own[0]));
        components
    }

    pub(super) fn is_all(&self, sets: &Sets, among: &[Location]) -> bool {
        among.iter().all(|&at| sets.at(at) == self.reach.sets.at(at))
    }

    /// Whether a play is known that goes round this circle for ever.
    fn show_loop(
        &mut self,
        at: Location,
        stuck: &Sets,
        circle: &[Location],
        ledger: &mut Ledger,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let flows = Vec::from_iter(circle.iter().filter_map(|&at| self.pc(at)).map(|pc| self.code.flow_at(pc)));
        let code = self.code;
        let is_known = |ledger: &Ledger| {
            ledger.found.keys().any(|fact| matches!(fact, Fact::Loop(pc) if flows.contains(&code.flow_at(*pc))))
        };
        if !is_known(ledger)
            && let Some(path) = self.flow.trace(&self.reach, at, stuck.at(at), budget)?
        {
            let followed = self.follow(&path, ledger, budget)?;
            if !self.verify_loop(&followed.play, ledger, budget)? {
                self.blame_path(&path, &followed);
            }
        }
        Ok(is_known(ledger))
    }

    pub(super) fn verify_loop(&self, play: &Play, ledger: &mut Ledger, budget: &Budget) -> Result<bool, Stop> {
        endless::verify(self.code, self.flow.program.liveness, play, ledger, budget)
    }
}
