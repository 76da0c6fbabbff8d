//! Dead ends: choices go on, but neither a good ending nor an error can be reached any more.

use super::Attempt;
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::flow::{Certainty, Schedule, Sets, Taken};
use crate::front::ink::abstraction::Outcome;
use crate::front::ink::code::{Choice, ChoiceId};
use crate::front::ink::runtime::{Game, Status};
use crate::model::program::flow::{Location, Stage, Unfolding};
use crate::questions::ink::hunt::PATIENCE;
use crate::questions::ink::ledger::{Fact, Ledger};

impl Attempt<'_> {
    pub(super) fn settle_dead_ends(&mut self, ledger: &mut Ledger, budget: &Budget) -> Result<(), Stop> {
        let endings =
            Vec::from_iter(self.outcomes(&self.reach).filter(|own| ledger.goal.contains(own.1)).map(|own| own.0));
        if self.dead.is_some() || endings.is_empty() {
            ledger.has_every_dead_end |= endings.is_empty();
            return Ok(());
        }
        let exits =
            self.reach.sets.only(|at| self.flow.program.outcome(at).is_some_and(|outcome| is_an_exit(outcome, ledger)));
        let exits = self.flow.union(&exits, &self.stuck.clone().unwrap_or_default(), budget)?;
        let components = self.flow.components(&self.reach.sets, |_| true);
        // Once the story has ended, nobody is stuck until the game goes to an entry.
        let real =
            self.reach.sets.only(|at| self.flow.program.is_before_any_offer(at) && self.pc(at) != self.code.entries);
        let places = Vec::from_iter(real.locations());
        let sure = self.flow.back(&self.reach, &components, exits, Certainty::Surely, budget)?;
        if self.is_all(&sure, &places) {
            (ledger.has_every_dead_end, self.dead) = (true, Some(Sets::default()));
            return Ok(());
        }
        let hopeful = self.flow.back(&self.reach, &components, sure.clone(), Certainty::Perhaps, budget)?;
        let lost = self.flow.without(&real, &hopeful, budget)?;
        let dead = self.with_choices_to_come(&lost, budget)?;
        let mut is_settled = places.iter().all(|&at| sure.at(at) == hopeful.at(at));
        if !is_settled && !ledger.has_every_dead_end {
            self.blame_doubts(&Vec::from_iter(self.reach.sets.locations()), &sure, budget)?;
        }
        if dead.locations().next().is_some() {
            is_settled &=
                self.show_an_ending(&endings, ledger, budget)? && self.show_dead_ends(&lost, &dead, ledger, budget)?;
        }
        ledger.has_every_dead_end |= is_settled;
        self.dead = Some(dead);
        Ok(())
    }

    /// To end badly at once is no dead end.
    fn with_choices_to_come(&mut self, lost: &Sets, budget: &Budget) -> Result<Sets, Stop> {
        if self.code.good_endings.is_empty() {
            return Ok(lost.clone());
        }
        let is_a_start = |at| self.flow.program.stage(at) == Stage::BeginsATurn;
        let (starts, components) =
            (self.reach.sets.only(is_a_start), self.flow.components(&self.reach.sets, |to| !is_a_start(to)));
        let mut going_on = self.flow.back(&self.reach, &components, starts.clone(), Certainty::Perhaps, budget)?;
        let targets = going_on.clone();
        for at in starts.locations() {
            going_on.put(at, self.flow.leading_into(&self.reach, at, &targets, Certainty::Perhaps, budget)?);
        }
        let ending = self.flow.without(lost, &going_on, budget)?;
        self.flow.without(lost, &ending, budget)
    }

    /// A story with no ending has no dead ends, so one must be shown first.
    fn show_an_ending(&mut self, endings: &[Location], ledger: &mut Ledger, budget: &Budget) -> Result<bool, Stop> {
        for &at in endings {
            if !ledger.found.contains_key(&Fact::Goal)
                && let Some(path) = self.flow.trace(&self.reach, at, self.reach.sets.at(at), budget)?
            {
                let followed = self.follow(&path, ledger, budget)?;
                self.blame_path(&path, &followed);
            }
        }
        Ok(ledger.found.contains_key(&Fact::Goal))
    }

    /// Whether a play has been found into each place where a story that could end first becomes dead.
    fn show_dead_ends(&mut self, lost: &Sets, dead: &Sets, ledger: &mut Ledger, budget: &Budget) -> Result<bool, Stop> {
        let mut reach = self.flow.begin((self.start.0, &self.start.1), Schedule::Quickest, budget)?;
        reach.fence = lost.clone();
        self.flow.finish(&mut reach, budget)?;
        let mut is_each_shown = true;
        for at in dead.locations() {
            let is_known = |(id, choice): (usize, &Choice)| {
                Some(choice.body) == self.pc(at) && ledger.found.contains_key(&Fact::DeadEnd(Some(ChoiceId(id as u32))))
            };
            if !self.code.choices.iter().enumerate().any(is_known)
                && let Some(path) = self.flow.trace(&reach, at, dead.at(at), budget)?
            {
                is_each_shown &= self.show_dead_end(&path, ledger, budget)?;
            }
        }
        Ok(is_each_shown)
    }

    pub(super) fn show_dead_end(&mut self, path: &[Taken], ledger: &mut Ledger, budget: &Budget) -> Result<bool, Stop> {
        let followed = self.follow(path, ledger, budget)?;
        let (mut play, mut games) = (followed.play.clone(), Vec::new());
        play.replay(Game::for_analysis(self.code, 0, PATIENCE), &mut (), |game| games.push(game.clone()));
        let mut length = games.len();
        while length > 0 && self.is_dead(&games[length - 1], ledger, budget)? {
            length -= 1;
        }
        if length == games.len() {
            self.blame_path(path, &followed);
            return Ok(false);
        }
        play.turns.truncate(length + 1);
        let fatal = length.checked_sub(1).map(|before| games[before].offers[play.turns[length].choice].choice);
        ledger.add(Fact::DeadEnd(fatal), play);
        Ok(true)
    }

    /// Whether it is sure that a real game offers choices, and that none leads to a way out.
    fn is_dead(&mut self, game: &Game, ledger: &Ledger, budget: &Budget) -> Result<bool, Stop> {
        let has_ended_well = matches!(game.status, Status::Ended(pc) if self.code.is_a_good_ending(pc));
        if !game.goes_on() || has_ended_well {
            return Ok(false);
        }
        let mut memory = game.memory.clone();
        memory.turns += 1;
        for offer in &game.offers {
            let (at, state) = self.flow.program.turn_start(&memory, &offer.thread, budget);
            let (mut reach, mut has_more) = (self.flow.begin((at, &state), Schedule::Quickest, budget)?, true);
            while has_more {
                has_more = self.flow.advance(&mut reach, budget)?;
                if self.outcomes(&reach).any(|own| is_an_exit(own.1, ledger) || matches!(own.1, Outcome::Lost(_))) {
                    return Ok(false);
                }
            }
        }
        Ok(!self.flow.program.is_stale())
    }
}

/// An error is reported by itself, so the way to one is not reported too.
fn is_an_exit(outcome: &Outcome, ledger: &Ledger) -> bool {
    matches!(outcome, Outcome::Fault(_)) || ledger.goal.contains(outcome)
}
