//! An abstraction in which the timers and threads run whenever the player likes.
//!
//! Counting turns is what usually makes a story hard, and this allows every real play. So it is sound for what can never
//! happen: a fault or a false assertion that it lacks is absent.

use super::prelude::*;
use crate::engines::symbolic::{EMPTY, Event, Reductions};
use hashbrown::HashSet;

pub struct Untimed;

impl<'a> Prover<'a> for Untimed {
    fn decides(&self, checker: &Checker, obligation: Obligation) -> bool {
        let is_safety = match obligation {
            Obligation::Claim(claim) => matches!(checker.model.assertions[claim].claim, Claim::Always(_)),
            _ => matches!(obligation, Obligation::Safe(_) | Obligation::Holds(_)),
        };
        is_safety && !checker.model.after_turn.is_empty()
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let (mut task, budget) = (checker.task_for_errors(), budget.share(steps));
        let (action, body) = (checker.model.actions.len(), std::mem::take(&mut task.after_turn));
        task.moves.push(Move {
            action,
            scope: task.domains[POSITION].clone(),
            takes_time: true,
            body,
            needs: Vec::new(),
        });
        let reductions = Reductions { shorthands: false, ..checker.reductions() };
        let mut space = StateSpace::of(checker.sliced(&task, &budget)?, reductions, budget)?;

        let mut possible = HashSet::new();
        for rule in
            space.happening(|event| matches!(event, Event::Fault(_) | Event::BrokenAssert(_)), space.reachable)?
        {
            possible.extend(space.explorer.label(rule).events.iter().filter_map(|event| match *event {
                Event::Fault(site) => Some(Obligation::Safe(site)),
                Event::BrokenAssert(site) => Some(Obligation::Holds(site)),
                _ => None,
            }));
        }
        for (claim, [probe, _]) in checker.probes.claims.iter().enumerate() {
            if space.explorer.satisfying(space.reachable, *probe)? != EMPTY {
                possible.insert(Obligation::Claim(claim));
            }
        }
        ledger.prove_the_rest(|own| self.decides(checker, own) && !possible.contains(&own));
        Ok(())
    }
}
