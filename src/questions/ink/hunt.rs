//! Random play that goes back to the moments at which something was new. It only ever shows what can happen.

use super::ledger::{Ledger, Sightings};
use crate::base::budget::{Budget, Stop};
use crate::front::ink::abstraction::precision::Knowledge;
use crate::front::ink::code::Code;
use crate::front::ink::play::{Play, Turn};
use crate::front::ink::runtime::{Game, Value};
use hashbrown::HashSet;

/// The instructions after which a turn is suspected of never ending.
pub const PATIENCE: usize = 200_000;
/// Instructions that count as one step of work.
pub const OPS_IN_A_STEP: usize = 8;

pub struct Hunter<'c> {
    code: &'c Code,
    dice: fastrand::Rng,
    /// A tree of turns, each with the one before it and its depth.
    turns: Vec<(Option<usize>, Turn, usize)>,
    /// Each with its last turn, and how often it has been gone on from.
    moments: Vec<(Game<'c>, usize, u32)>,
    times_taken: Vec<u32>,
    /// Small values and items that each global has held.
    values: HashSet<(usize, i64)>,
}

impl<'c> Hunter<'c> {
    pub fn new(code: &'c Code) -> Hunter<'c> {
        let (turns, moments, values) = Default::default();
        Hunter {
            code,
            dice: fastrand::Rng::with_seed(0),
            turns,
            moments,
            times_taken: vec![0; code.choices.len()],
            values,
        }
    }

    /// Plays until the budget is spent, or until a good while has brought nothing new.
    pub fn hunt(
        &mut self,
        ledger: &mut Ledger,
        knowledge: &mut Knowledge,
        budget: &Budget,
        tell: &dyn Fn(&Ledger),
    ) -> Result<(), Stop> {
        const FEWEST_IDLE_WALKS: usize = 20;
        let mut sightings = Sightings::beyond(ledger.seen.clone());
        let mut idle_walks = 0;
        while idle_walks < FEWEST_IDLE_WALKS + budget.steps_left() as usize / 256 {
            let (known, facts) = (self.turns.len(), ledger.found.len());
            self.walk(ledger, knowledge, &mut sightings, budget)?;
            idle_walks = if self.turns.len() == known { idle_walks + 1 } else { 0 };
            if ledger.found.len() > facts {
                tell(ledger);
            }
        }
        Ok(())
    }

    /// Adds the end of a play that was found in some other way to the moments.
    pub fn adopt(&mut self, play: &Play) {
        let game = play.replay(Game::for_analysis(self.code, 0, PATIENCE), &mut (), |_| {});
        if game.goes_on() {
            let last = play.turns.iter().fold(None, |before, turn| Some(self.add_turn(before, turn.clone())));
            self.remember(&game, last.unwrap_or_default());
        }
    }

    fn walk(
        &mut self,
        ledger: &mut Ledger,
        knowledge: &mut Knowledge,
        sightings: &mut Sightings,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (mut game, mut last) = self.starting_point();
        game.luck.dice.seed(self.dice.u64(..));
        budget.spend(8 + (game.memory.counts.len() + game.memory.globals.len() * 4) / 64)?;
        let (length, is_curious) = (8 << self.dice.u32(..7), self.dice.bool());
        let mut kept = self.turns.len();
        for _ in 0..length {
            let choice = last.map(|_| self.choice(&game, is_curious));
            let turn = game.play(choice, &[], sightings);
            let at = self.add_turn(last, turn);
            last = Some(at);
            let is_new = ledger.note(&game, sightings, self.turns[at].2, || self.play_to(at));
            if is_new | (self.dice.u8(..4) == 0 && self.holds_new_values(&game)) {
                knowledge.observe(&game.memory.globals, self.code);
                kept = self.turns.len();
                if game.goes_on() {
                    self.remember(&game, at);
                }
            }
            if budget.spend(2 + game.steps / OPS_IN_A_STEP + game.memory.globals.len() / 32).is_err() || !game.goes_on()
            {
                break;
            }
        }
        self.turns.truncate(kept);
        budget.look()
    }

    fn starting_point(&mut self) -> (Game<'c>, Option<usize>) {
        if self.moments.is_empty() || self.dice.u8(..4) == 0 {
            return (Game::for_analysis(self.code, 0, PATIENCE), None);
        }
        let some = [(); 3].map(|()| self.dice.usize(..self.moments.len()));
        let least_tried = some.into_iter().min_by_key(|&at| self.moments[at].2).unwrap_or_default();
        let (game, last, tries) = &mut self.moments[least_tried];
        *tries += 1;
        (game.clone(), Some(*last))
    }

    fn choice(&mut self, game: &Game, is_curious: bool) -> usize {
        let some = [(); 3].map(|()| self.dice.usize(..game.offers.len()));
        let times = |at: &usize| self.times_taken[game.offers[*at].choice.index()];
        let choice = if is_curious { some.into_iter().min_by_key(times).unwrap_or_default() } else { some[0] };
        self.times_taken[game.offers[choice].choice.index()] += 1;
        choice
    }

    fn holds_new_values(&mut self, game: &Game) -> bool {
        const SMALL: i64 = 16;
        let known = self.values.len();
        for (global, value) in game.memory.globals.iter().enumerate() {
            match value {
                Value::Bool(holds) => _ = self.values.insert((global, (*holds).into())),
                Value::Int(number) if number.abs() <= SMALL => _ = self.values.insert((global, *number)),
                Value::Int(number) => {
                    _ = self
                        .values
                        .insert((global, number.signum() * (SMALL + ((number.abs() as f64).log2() * 4.0) as i64)))
                }
                Value::List(list) => self.values.extend(list.iter().map(|item| (global, item.into()))),
                _ => {}
            }
        }
        self.values.len() > known
    }

    fn remember(&mut self, game: &Game<'c>, last: usize) {
        const MOST_BYTES: usize = 32 << 20;
        let bytes = 2048 + game.memory.counts.len() * 8 + size_of_val(&game.memory.globals[..]) + game.steps;
        if self.moments.len() * bytes > MOST_BYTES {
            self.moments.swap_remove(self.dice.usize(..self.moments.len()));
        }
        self.moments.push((game.clone(), last, 0));
    }

    fn add_turn(&mut self, before: Option<usize>, turn: Turn) -> usize {
        self.turns.push((before, turn, 1 + before.map_or(0, |before| self.turns[before].2)));
        self.turns.len() - 1
    }

    fn play_to(&self, last: usize) -> Play {
        let back = std::iter::successors(Some(last), |&at| self.turns[at].0);
        let mut turns = Vec::from_iter(back.map(|at| self.turns[at].1.clone()));
        turns.reverse();
        Play { turns }
    }
}
