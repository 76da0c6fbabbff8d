//! Compares a random player's chance of winning with a percentage, with no rounding in the answer.

use super::impartiality::weighed;
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::engines::search::Packed;
use crate::model::interpreter::{WhatIf, every_luck};
use crate::model::*;
use indexmap::IndexMap;
use num_rational::BigRational;
use std::cmp::Ordering;

/// With the chance, as near as floating point gives it.
pub fn compare_impartiality(
    model: &Model,
    task: &Task,
    turns: usize,
    percent: u8,
    budget: &Budget,
) -> Result<(Ordering, f64), Stop> {
    /// Far more than floating point can be out by. Anything nearer is worked out again in fractions.
    const MARGIN: f64 = 1e-6;
    let task = dataflow::sliced(task, budget)?;
    let chance = weighed(&Packed::new(&task), &task, turns, budget)?;
    let gap = chance - f64::from(percent) / 100.0;
    if gap.abs() > MARGIN {
        return Ok((gap.total_cmp(&0.0), chance));
    }
    Ok((
        in_fractions(&model.with_the_code_of(&task), &task, turns, budget)?.cmp(&fraction(percent.into(), 100)),
        chance,
    ))
}

fn fraction(times: u32, out_of: u32) -> BigRational {
    BigRational::new(times.into(), out_of.into())
}

fn in_fractions(model: &Model, task: &Task, turns: usize, budget: &Budget) -> Result<BigRational, Stop> {
    let (mut won, mut going) = (fraction(0, 1), IndexMap::from([(None, fraction(1, 1))]));
    for _ in 0..=turns {
        for (state, chance) in std::mem::take(&mut going) {
            let outcomes = outcomes(model, task, state.as_ref(), budget)?;
            let total: BigRational = outcomes.iter().map(|(_, weight)| weight).sum();
            for (next, weight) in outcomes {
                let (share, bytes) = (&chance * weight / &total, chance.denom().bits() as usize / 4);
                budget.spend(next.len() + bytes * bytes.isqrt())?;
                budget.hold(going.len() * (size_of_val(&next[..]) + bytes))?;
                match next[model.ending] {
                    WON => won += share,
                    PLAYING => *going.entry(Some(next)).or_insert_with(|| fraction(0, 1)) += share,
                    _ => {}
                }
            }
        }
        if going.is_empty() {
            break;
        }
    }
    Ok(won)
}

/// The turns that are kept from a state, or with `None` the ways that `start` can go, each with the chance of its luck.
fn outcomes(
    model: &Model,
    task: &Task,
    state: Option<&State>,
    budget: &Budget,
) -> Result<Vec<(State, BigRational)>, Stop> {
    let mut turns = Vec::new();
    match state {
        Some(state) => turns.extend(
            task.moves.iter().filter(|own| own.scope.contains(state[POSITION])).map(|own| Some((state, own.action))),
        ),
        None => turns.push(None),
    }
    let mut outcomes = Vec::new();
    for turn in turns {
        let weighed = every_luck(|luck| {
            let mut weight = fraction(1, 1);
            let next = model.what_if(turn, WhatIf::default(), &mut |stmt, odds| {
                let lucky = luck(stmt, odds);
                weight *= fraction(if lucky { odds.times } else { odds.out_of - odds.times }, odds.out_of);
                lucky
            });
            next.map(|next| (next, weight))
        });
        for outcome in weighed {
            budget.spend(model.vars.len())?;
            outcomes.extend(outcome);
        }
    }
    Ok(outcomes)
}
