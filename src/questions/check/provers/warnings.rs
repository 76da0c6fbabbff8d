//! Runs the lints that read the text, and those that read the state space of the errors.

use super::exact::{self, Exact};
use super::marks;
use super::prelude::*;
use crate::engines::symbolic::EMPTY;
use crate::questions::check::Finding;
use crate::questions::check::lints::{self, Find};

pub struct Text;

pub struct StateSpaceLints<'e, 'a>(pub &'e mut Exact<'a>);

fn find_of(obligation: Obligation) -> Option<&'static Find> {
    if let Obligation::Clear(lint) = obligation { Some(&lints::ALL[lint].find) } else { None }
}

fn settle(ledger: &mut Ledger, obligation: Obligation, findings: Vec<Finding>) {
    if findings.is_empty() { ledger.prove(obligation) } else { ledger.refute(obligation, findings) }
}

impl<'a> Prover<'a> for Text {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(find_of(obligation), Some(Find::InText(_) | Find::InStateSpace { .. }))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        for obligation in ledger.open(|open| self.decides(checker, open)) {
            match find_of(obligation) {
                Some(Find::InText(find)) => settle(ledger, obligation, find(checker, &budget.share(steps))?),
                Some(Find::InStateSpace { may_apply, .. }) if !may_apply(checker) => ledger.prove(obligation),
                _ => {}
            }
        }
        Ok(())
    }
}

impl<'a> Prover<'a> for StateSpaceLints<'_, 'a> {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(find_of(obligation), Some(Find::InStateSpace { .. }))
            || matches!(
                obligation,
                Obligation::Needless(_) | Obligation::Never(Sight::Accepted(_) | Sight::Faults(_) | Sight::Probe(_))
            )
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let is_a_sight = |own| matches!(own, Obligation::Never(_));
        let has_only_sights = ledger.open(|own| self.decides(checker, own) && !is_a_sight(own)).is_empty();
        if self.0.space.is_none() && has_only_sights && lints::absences(checker, ledger, None).open.is_empty() {
            return Ok(());
        }
        let (space, mut result) = (self.0.space(checker, budget.share(steps))?, Ok(()));
        for obligation in ledger.open(|_| true) {
            if let Obligation::Never(sight @ Sight::Probe(probe)) = obligation {
                match space.explorer.satisfying(space.reachable, Some(probe))? {
                    EMPTY => ledger.prove(obligation),
                    _ => ledger.see(sight),
                }
            }
        }
        if !ledger.open(|own| matches!(own, Obligation::Never(Sight::Accepted(_) | Sight::Faults(_)))).is_empty() {
            marks::read_off(checker, space, ledger)?;
        }
        exact::dead_ends(checker, space, ledger, steps)?;
        for obligation in ledger.open(|_| true) {
            if let Some(Find::InStateSpace { find, .. }) = find_of(obligation) {
                match find(checker, space) {
                    Ok(findings) => settle(ledger, obligation, findings),
                    Err(stop) => result = Err(stop),
                }
            }
        }
        result
    }
}
