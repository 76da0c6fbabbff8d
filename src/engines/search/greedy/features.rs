//! Sees a state as the puzzles that are solved in it, the errands that have been run, and its clocks.

use crate::engines::search::clocks::Clocks;
use crate::engines::search::relaxed::Relaxed;
use crate::engines::search::{Packed, Space};
use crate::model::program::*;
use smallvec::SmallVec;

pub type Atom = u32;
const NONE: Atom = Atom::MAX;

#[derive(Clone, Copy)]
struct Meaning {
    /// The greatest value that has it.
    most: Value,
    atom: Atom,
    /// The same atom, unless only where the player is or what is in hand tells the value from others.
    puzzle: Atom,
}

pub struct Features {
    /// For each variable, sorted.
    meanings: Vec<Vec<Meaning>>,
    vars: Vec<VarId>,
    /// The things that can be taken and dropped.
    pub portable: Vec<VarId>,
    pub count: usize,
    pub clocks: Clocks,
}

/// Hashes of a state. They only order the search, so two that are equal by accident cost nothing but time.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Marks {
    pub puzzles: u64,
    /// Of everything but the exact time.
    pub untimed: u64,
}

impl Features {
    pub fn of(task: &Task, relaxed: &Relaxed) -> Features {
        let clocks = Clocks::of(task);
        let mut atoms = 0..NONE;
        let mut fresh = || atoms.next().unwrap_or(NONE);
        let mut meanings_of = |(var, bands): (VarId, &Vec<(Value, Value)>)| {
            let is_portable = relaxed.errands[var] && var < task.signature.places;
            let lying = if is_portable { fresh() } else { NONE };
            let meaning = |&(value, most): &(Value, Value)| {
                let is_plain = is_portable && value > CARRIED && !relaxed.places.contains_key(&(var, value));
                let atom = if is_plain { lying } else { fresh() };
                let is_errand = if is_portable { value == CARRIED } else { var == POSITION || relaxed.errands[var] };
                Meaning { most, atom, puzzle: if is_errand { lying } else { atom } }
            };
            if bands.len() > 1 { bands.iter().map(meaning).collect() } else { Vec::new() }
        };
        let meanings: Vec<Vec<Meaning>> = relaxed.bands.iter().enumerate().map(&mut meanings_of).collect();
        let vars = (0..meanings.len()).filter(|&var| !meanings[var].is_empty()).collect();
        let portable = (0..task.signature.places).filter(|&thing| relaxed.errands[thing]).collect();
        Features { meanings, vars, portable, count: atoms.start as usize, clocks }
    }

    #[inline]
    fn meaning(&self, var: VarId, value: Value) -> Meaning {
        let meanings = &self.meanings[var];
        let found = meanings.get(meanings.partition_point(|meaning| meaning.most < value));
        found.copied().unwrap_or(Meaning { most: value, atom: NONE, puzzle: NONE })
    }

    pub fn atoms(&self, space: &Packed, state: &[u64]) -> Vec<Atom> {
        self.vars.iter().map(|&var| self.meaning(var, space.value(state, var)).atom).collect()
    }

    /// The marks of `to`, given those of `from`.
    pub fn follow(&self, space: &Packed, [from, to]: [&[u64]; 2], mut marks: Marks) -> Marks {
        space.differences(from, to, |var| {
            for value in [from, to].map(|state| space.value(state, var)) {
                let meaning = self.meaning(var, value);
                marks.puzzles ^= scrambled(0, meaning.puzzle.into());
                marks.untimed ^= scrambled(var, if self.clocks.has(var) { meaning.atom.into() } else { value });
            }
        });
        marks
    }

    /// The atoms that are new in `to` and all of its atoms, given those of `from`.
    pub fn changes(&self, space: &Packed, [from, to]: [&[u64]; 2], atoms: &[Atom]) -> (SmallVec<[Atom; 8]>, Vec<Atom>) {
        let (mut new, mut all) = (SmallVec::new(), atoms.to_vec());
        space.differences(from, to, |var| {
            if let Ok(at) = self.vars.binary_search(&var) {
                all[at] = self.meaning(var, space.value(to, var)).atom;
                new.extend((all[at] != atoms[at]).then_some(all[at]));
            }
        });
        (new, all)
    }
}

fn scrambled(var: VarId, value: Value) -> u64 {
    fastrand::Rng::with_seed((var as u64) << 44 ^ value as u64).u64(..)
}
