//! From a path in the abstraction to a real play, or to the reason that there is none.

use super::Attempt;
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::flow::Taken;
use crate::front::ink::abstraction::{Deed, Outcome};
use crate::front::ink::code::Op;
use crate::front::ink::play::Play;
use crate::front::ink::runtime::Game;
use crate::model::program::flow::{Location, Stage, Unfolding};
use crate::questions::ink::hunt::{OPS_IN_A_STEP, PATIENCE};
use crate::questions::ink::ledger::{Ledger, Sightings};

/// As much of a path as could be played.
pub struct Followed {
    pub play: Play,
    pub is_whole: bool,
}

impl Attempt<'_> {
    /// Tries to show each outcome that is still open, until enough have failed to say what to track next.
    pub(super) fn show_or_blame(
        &mut self,
        outcomes: &[(Location, Outcome)],
        ledger: &mut Ledger,
        budget: &Budget,
    ) -> Result<(), Stop> {
        const ENOUGH_FAILURES: usize = 40;
        let mut failures = 0;
        for (at, outcome) in outcomes {
            let is_wanted = |ledger: &Ledger| ledger.is_open(outcome) || matches!(outcome, Outcome::Lost(_));
            if !is_wanted(ledger)
                || self.tried.contains(outcome)
                || failures >= ENOUGH_FAILURES && self.can_refine(&self.blame)
            {
                continue;
            }
            let Some(path) = self.flow.trace(&self.reach, *at, self.reach.sets.at(*at), budget)? else { continue };
            let followed = self.follow(&path, ledger, budget)?;
            if let Outcome::Lost(blame) = outcome {
                self.blame.extend(blame);
            }
            if is_wanted(ledger) {
                self.blame_path(&path, &followed);
                failures += 1;
            } else {
                self.leads.push(followed.play);
            }
            self.tried.insert(outcome.clone());
        }
        Ok(())
    }

    /// A path's turns. The last is empty if the path ends just as a choice is taken.
    fn turns<'p>(&self, path: &'p [Taken]) -> Vec<&'p [Taken]> {
        let mut turns = Vec::from_iter(path.chunk_by(|_, next| self.flow.program.stage(next.at) != Stage::BeginsATurn));
        if path.last().is_none_or(|last| self.flow.program.stage(self.flow.destination(*last)) == Stage::BeginsATurn) {
            turns.push(&[]);
        }
        turns
    }

    pub(super) fn choices_along(&self, path: &[Taken]) -> usize {
        self.turns(path).len() - 1
    }

    /// Plays a path, and tells the ledger what that shows. Luck that the path leaves open is tried a few times.
    pub(super) fn follow(&mut self, path: &[Taken], ledger: &mut Ledger, budget: &Budget) -> Result<Followed, Stop> {
        const TRIES: u64 = 4;
        let outcome = path.last().and_then(|last| self.flow.program.outcome(self.flow.destination(*last)));
        let mut seed = 0;
        loop {
            let followed = self.follow_once(path, seed, ledger, budget)?;
            let has_luck = followed.play.turns.iter().any(|turn| !turn.luck.is_empty());
            seed += 1;
            if seed == TRIES || !has_luck || followed.is_whole && outcome.is_none_or(|outcome| !ledger.is_open(outcome))
            {
                return Ok(followed);
            }
        }
    }

    fn follow_once(&self, path: &[Taken], seed: u64, ledger: &mut Ledger, budget: &Budget) -> Result<Followed, Stop> {
        let (mut game, mut play) = (Game::for_analysis(self.code, seed, PATIENCE), Play::default());
        let (mut sightings, mut choice) = (Sightings::beyond(ledger.seen.clone()), None);
        for (number, turn) in self.turns(path).into_iter().enumerate() {
            if number > 0 && choice.is_none() {
                return Ok(Followed { play, is_whole: false });
            }
            let deeds =
                || turn.iter().flat_map(|taken| &self.flow.program.note(taken.at, taken.case).deeds[taken.step]);
            game.luck.script.extend(deeds().filter_map(|deed| {
                if let Deed::Draws(pc, value) = deed { Some((Some(*pc), value.clone())) } else { None }
            }));
            play.turns.push(game.play(choice, &[], &mut sightings));
            ledger.note(&game, &mut sightings, play.turns.len(), || play.clone());
            budget.spend(4 + turn.len() + game.steps / OPS_IN_A_STEP)?;
            choice =
                deeds().find_map(|deed| if let Deed::Picks(id) = deed { Some(*id) } else { None }).and_then(|id| {
                    let passed = deeds().filter(|deed| matches!(deed, Deed::PassesOver(own) if *own == id)).count();
                    (0..game.offers.len())
                        .filter(|&index| game.offers[index].choice == id)
                        .nth(passed)
                        .filter(|_| game.goes_on())
                });
        }
        Ok(Followed { play, is_whole: true })
    }

    /// Blames what the path guessed at last, or failing that in ever earlier parts of it, above all the turn in which the
    /// real story left it.
    pub(super) fn blame_path(&mut self, path: &[Taken], followed: &Followed) {
        let (turns, left_at, program) = (self.turns(path), followed.play.choices(), &self.flow.program);
        let (last_turn, note) = (turns[turns.len() - 1], |taken: &Taken| program.note(taken.at, taken.case));
        let flow_of = |taken: &Taken| self.pc(taken.at).map(|pc| self.code.flow_at(pc));
        let outcome = path.last().and_then(|last| program.outcome(self.flow.destination(*last)));
        // To run out of choices takes a guess at each.
        let has_run_out = matches!(outcome, Some(Outcome::Fault(pc)) if self.code.op(*pc) == Op::RunOut);
        let last_guess = last_turn
            .iter()
            .rposition(|taken| !note(taken).blame.is_empty())
            .filter(|_| !has_run_out)
            .map(|at| &last_turn[at..]);
        let last_flow = last_turn.chunk_by(|a, b| flow_of(a) == flow_of(b)).last();
        let earlier = (0..=left_at).rev().chain(left_at + 1..turns.len()).map(|turn| turns[turn]);
        let passing = path.last().filter(|_| !matches!(outcome, Some(Outcome::Fault(_)))).map(|last| &note(last).blame);
        for stretch in last_guess.into_iter().chain(last_flow).chain([last_turn]).chain(earlier) {
            let blame = stretch
                .iter()
                .flat_map(|taken| &note(taken).steering)
                .chain(passing.into_iter().flatten())
                .copied()
                .collect();
            let cheapest = program.precision.cheapest(&blame, self.code, &program.knowledge);
            if !cheapest.is_empty() {
                return self.blame.extend(cheapest);
            }
        }
    }
}
