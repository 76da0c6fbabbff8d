//! The assertions that need a search or a state space of their own.

use super::prelude::*;
use crate::questions::check::errors::assertion;

pub struct Claims;

impl<'a> Prover<'a> for Claims {
    fn decides(&self, checker: &Checker, obligation: Obligation) -> bool {
        matches!(obligation, Obligation::Claim(claim) if assertion::needs_a_search(&checker.model.assertions[claim].claim))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let mut result = Ok(());
        for obligation in ledger.open(|open| self.decides(checker, open)) {
            let Obligation::Claim(claim) = obligation else { continue };
            let assertion = &checker.model.assertions[claim];
            let replayed = |failure: Option<assertion::Failure<'a>>| match failure {
                Some(failure) => Ok(Some((failure.how, failure.replay?))),
                None => Ok(None),
            };
            match assertion::failure_by_search(checker, &assertion.claim, &budget.share(steps)).and_then(replayed) {
                Ok(None) => ledger.prove(obligation),
                Ok(Some((how, Some(game)))) => {
                    checker.report(ledger, obligation, assertion::finding(checker, assertion, &how, game))
                }
                Ok(Some((_, None))) => ledger.contradiction = Some(obligation),
                Err(stop) if result == Err(Stop::Work) => ledger.give_up(obligation, stop),
                Err(stop) => result = Err(stop),
            }
        }
        result
    }
}
