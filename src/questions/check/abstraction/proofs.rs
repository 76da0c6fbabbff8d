//! What the abstractions prove with no help, for the tests to hold against brute force.

use crate::base::budget::Budget;
use crate::base::source::{Source, Span};
use crate::model::Model;
use crate::questions::check::lints;
use crate::questions::check::obligation::{Ledger, Obligation};
use crate::questions::check::provers::{Absence, Careful, Ladder, Undo};
use crate::questions::check::scheduler::Prover;
use crate::questions::check::{Checker, Checking};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Proofs {
    pub is_winnable: bool,
    pub is_sure_to_win: bool,
    pub suspects: BTreeSet<Span>,
    pub harmless: BTreeSet<Span>,
    pub in_time: BTreeSet<Span>,
    pub safe: BTreeSet<Span>,
    pub true_claims: BTreeSet<Span>,
}

/// Each is known by its span.
pub fn abstract_proofs(model: &Model, source: &Source, budget: &Budget) -> Proofs {
    const STEPS: u64 = 1 << 20;
    let checker = Checker::new(model, source, Checking::default());
    let (mut ledger, mut ladder, mut absence) =
        (Ledger::of(checker.obligations()), Ladder::default(), Absence::default());
    let _ = Undo.attempt(&checker, &mut ledger, STEPS, budget);
    // Each holds something back the first time.
    for _ in 0..2 {
        let _ = ladder.attempt(&checker, &mut ledger, STEPS, budget);
        let _ = absence.attempt(&checker, &mut ledger, STEPS, budget);
    }
    let _ = Careful.attempt(&checker, &mut ledger, STEPS, budget);
    let is_sure_to_win = ledger.is_proved(lints::obligation_of("forced-loss"));
    let mut proofs =
        Proofs { is_winnable: ledger.is_proved(Obligation::Winnable), is_sure_to_win, ..Proofs::default() };
    let mut doubted = BTreeSet::new();
    for (obligation, _) in ledger.iter() {
        let (spans, span) = match obligation {
            Obligation::Harmless(suspect) => {
                proofs.suspects.insert(suspect.span(model));
                (&mut proofs.harmless, suspect.span(model))
            }
            Obligation::InTime(clock) => (&mut proofs.in_time, clock.span(model)),
            Obligation::Safe(site) => (&mut proofs.safe, model.origins[site]),
            Obligation::Holds(site) => (&mut proofs.true_claims, model.origins[site]),
            Obligation::Claim(claim) => (&mut proofs.true_claims, model.assertions[claim].span),
            _ => continue,
        };
        if ledger.is_proved(obligation) {
            spans.insert(span);
        } else if matches!(obligation, Obligation::Harmless(_)) {
            doubted.insert(span);
        }
    }
    // A `start thread` is two suspects in one place.
    proofs.harmless.retain(|span| !doubted.contains(span));
    proofs
}
