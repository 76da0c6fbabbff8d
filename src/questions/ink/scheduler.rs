//! Shares counted work between a hunt and two lanes of proof, in rounds that grow, and pools what they learn after each.

use super::hunt::Hunter;
use super::ledger::{Fact, Ledger, Sightings};
use super::prove::{Lane, Temper, endless};
use super::shrink::shrink;
use crate::base::budget::{Budget, Stop};
use crate::front::ink::abstraction::liveness::Liveness;
use crate::front::ink::abstraction::precision::Knowledge;
use crate::front::ink::code::Code;
use crate::front::ink::runtime::{Game, Status};
use std::collections::BTreeSet;

/// How long to go on once all that is urgent is settled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Bounded,
    AllTheTime,
}

/// Gives the limit that stopped it, if one did. `tell` is shown the ledger whenever that may have more in it.
pub fn settle(
    code: &Code,
    ledger: &mut Ledger,
    effort: Effort,
    budget: &Budget,
    tell: &dyn Fn(&Ledger),
) -> Option<Stop> {
    const STACK: usize = 64 << 20;
    const SHRINKING: u64 = 2_000_000;
    let liveness = Liveness::of(code);
    let stopped =
        stacker::maybe_grow(STACK / 16, STACK, || rounds(code, &liveness, ledger, effort, budget, tell)).err();
    _ = shrink_plays(code, &liveness, ledger, &mut BTreeSet::new(), &budget.overtime(SHRINKING));
    stopped
}

fn rounds(
    code: &Code,
    liveness: &Liveness,
    ledger: &mut Ledger,
    effort: Effort,
    budget: &Budget,
    tell: &dyn Fn(&Ledger),
) -> Result<(), Stop> {
    const FIRST_ROUND: u64 = 100_000;
    /// The least that is spent on what is not urgent.
    const AFTERWARDS: u64 = 12_000_000;
    let (mut hunter, mut knowledge) = (Hunter::new(code), Knowledge::of(code, liveness));
    budget.attempt(FIRST_ROUND, |budget| hunter.hunt(ledger, &mut knowledge, budget, tell))?;
    let [mut eager, mut frugal] =
        [Temper::Eager, Temper::Frugal].map(|temper| Lane::new(code, liveness, temper, knowledge.clone()));
    let (mut round, mut completed_at, mut shrunk) = (FIRST_ROUND, None, BTreeSet::new());
    let mut hunt_part = 3;
    while !ledger.is_finished() {
        let mut apart = Ledger { covering: Vec::new(), ..ledger.clone() };
        let half = budget.beside(budget.memory() / 2);
        let (here, there) = half.side_by_side(
            |budget| {
                let (known, share) =
                    (ledger.seen.count_ones(..), if frugal.is_spent(ledger) { round } else { round / hunt_part });
                let began = budget.spent();
                budget.attempt(round / 8, |budget| shrink_plays(code, liveness, ledger, &mut shrunk, budget))?;
                budget.attempt(round / 2, |budget| verify_overlong(code, liveness, ledger, budget))?;
                if !ledger.is_complete() || ledger.open().next().is_some() {
                    budget.attempt(share, |budget| hunter.hunt(ledger, &mut frugal.knowledge, budget, tell))?;
                }
                // A hunt that finds nothing new gives way to the proof.
                hunt_part = if ledger.seen.count_ones(..) > known { 3 } else { 12.min(2 * hunt_part) };
                frugal.work(ledger, round.saturating_sub(budget.spent() - began), budget)
            },
            |budget| stacker::maybe_grow(4 << 20, 64 << 20, || eager.work(&mut apart, round, budget)),
        );
        ledger.merge(&apart);
        tell(ledger);
        here.and(there)?;
        eager.knowledge.pool(&frugal.knowledge, code);
        eager.leads.drain(..).chain(frugal.leads.drain(..)).for_each(|play| hunter.adopt(&play));
        let is_spent = eager.is_spent(ledger) && frugal.is_spent(ledger);
        if ledger.is_complete() {
            let urgent = *completed_at.get_or_insert(budget.spent());
            let is_enough = budget.spent() > urgent + AFTERWARDS.max(urgent / 2) && effort == Effort::Bounded;
            if is_enough || is_spent && ledger.open().next().is_none() {
                return Err(Stop::Work);
            }
        }
        if is_spent && round > AFTERWARDS {
            return Err(if eager.is_short_of_memory || frugal.is_short_of_memory { Stop::Memory } else { Stop::Work });
        }
        round += round / 8;
    }
    Ok(())
}

/// Each play whose turn was cut off is either shown to loop or dropped.
fn verify_overlong(code: &Code, liveness: &Liveness, ledger: &mut Ledger, budget: &Budget) -> Result<(), Stop> {
    let waiting = Vec::from_iter(ledger.overlong.iter().filter_map(|(&flow, play)| Some((flow, play.clone()?))));
    for (flow, play) in waiting {
        endless::verify(code, liveness, &play, ledger, budget)?;
        ledger.overlong.insert(flow, None);
    }
    Ok(())
}

/// `done` holds each fact with the length that its play was brought down to.
fn shrink_plays(
    code: &Code,
    liveness: &Liveness,
    ledger: &mut Ledger,
    done: &mut BTreeSet<(Fact, usize)>,
    budget: &Budget,
) -> Result<(), Stop> {
    let facts = Vec::from_iter(ledger.longish().filter(|fact| !done.contains(&(*fact, ledger.found[fact].choices()))));
    for (index, &fact) in facts.iter().enumerate() {
        let (outcomes, mut play) = (ledger.outcomes(fact), ledger.found[&fact].clone());
        let share = budget.steps_left() / (facts.len() - index) as u64;
        let shows = |sightings: &Sightings, game: &Game| match (fact, &game.status) {
            (Fact::Loop(_), status) => matches!(status, Status::Overlong { .. }),
            _ => outcomes.iter().any(|outcome| sightings.show(outcome, game)),
        };
        let is_fixed = matches!(fact, Fact::DeadEnd(_));
        if is_fixed || budget.attempt(share / 2, |budget| shrink(code, &mut play, &shows, budget))?.is_some() {
            done.extend([(fact, play.choices()), (fact, ledger.found[&fact].choices())]);
        }
        if !matches!(fact, Fact::Loop(_)) {
            ledger.add(fact, play);
        } else if play.choices() < ledger.found[&fact].choices() {
            // A turn that is cut off may only be long.
            budget.attempt(share / 2, |budget| endless::verify(code, liveness, &play, ledger, budget))?;
        }
    }
    Ok(())
}
