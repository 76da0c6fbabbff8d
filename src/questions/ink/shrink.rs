//! Makes a play shorter by leaving stretches out, for as long as it shows the same thing.

use super::hunt::{OPS_IN_A_STEP, PATIENCE};
use super::ledger::Sightings;
use crate::base::budget::{Budget, Stop};
use crate::front::ink::code::{ChoiceId, Code};
use crate::front::ink::play::{Play, Turn};
use crate::front::ink::runtime::Game;
use fixedbitset::FixedBitSet;

/// A turn, with its choice known by name as well, since its number changes when earlier turns go.
type Named = (Option<ChoiceId>, Turn);
/// Whether the turn that has just been played shows what is wanted.
type Shows<'a> = dyn Fn(&Sightings, &Game) -> bool + 'a;

pub fn shrink(code: &Code, play: &mut Play, shows: &Shows, budget: &Budget) -> Result<(), Stop> {
    let mut stretch = play.choices();
    while stretch > 0 {
        let mut named = named(code, play);
        let (mut first, length) = (1, play.choices());
        while first + stretch <= named.len() {
            let rest = named[..first].iter().chain(&named[first + stretch..]);
            match attempt(code, rest, shows, budget)? {
                Some(shorter) => {
                    *play = shorter;
                    named = self::named(code, play);
                }
                None => first += (stretch / 4).max(1),
            }
        }
        const TRIED_ONE_BY_ONE: usize = 8;
        stretch = match stretch {
            1 if play.choices() < length => TRIED_ONE_BY_ONE,
            ..=TRIED_ONE_BY_ONE => stretch - 1,
            _ => stretch * 2 / 3,
        };
    }
    Ok(())
}

fn named(code: &Code, play: &Play) -> Vec<Named> {
    let mut game = Game::for_analysis(code, 0, PATIENCE);
    let name = |(choice, luck): (Option<usize>, _)| {
        (choice.map(|index| game.offers[index].choice), game.play(choice, luck, &mut ()))
    };
    play.steps().map(name).collect()
}

/// Passes over any choice that is not on offer.
fn attempt<'a>(
    code: &Code,
    turns: impl Iterator<Item = &'a Named>,
    shows: &Shows,
    budget: &Budget,
) -> Result<Option<Play>, Stop> {
    let (mut game, mut play) = (Game::for_analysis(code, 0, PATIENCE), Play::default());
    let mut sightings = Sightings::beyond(FixedBitSet::with_capacity(code.ops.len()));
    for (name, turn) in turns {
        let is_named = |&index: &usize| game.offers.get(index).map(|offer| offer.choice) == *name;
        let choice = [turn.choice].into_iter().chain(0..game.offers.len()).find(is_named).filter(|_| name.is_some());
        if choice.is_none() && name.is_some() {
            continue;
        }
        play.turns.push(game.play(choice, &turn.luck, &mut sightings));
        budget.spend(2 + game.steps / OPS_IN_A_STEP)?;
        if shows(&sightings, &game) {
            return Ok(Some(play));
        } else if !game.goes_on() {
            break;
        }
    }
    Ok(None)
}
