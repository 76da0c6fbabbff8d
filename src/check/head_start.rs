//! The longest work for the warnings needs nothing from the errors, so a second core does it meanwhile. It is given
//! little memory and few steps; what it does not finish is done again afterwards, with more.

use super::coverage::Groundwork;
use super::lints::Lint;
use super::{Checker, Finding, Report};
use crate::symbolic::with_deep_stack;
use hashbrown::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Default)]
pub struct HeadStart {
    pub groundwork: Option<Groundwork>,
    /// By the code of each lint that has been decided.
    pub findings: HashMap<&'static str, Vec<Finding>>,
}

/// Runs `verdict`, and gives it a way to say that the story is not known to be winnable, which this work takes it to be.
pub(super) fn beside<'a, T>(
    checker: &mut Checker<'a>,
    lints: &[&Lint],
    verdict: impl FnOnce(&mut Checker<'a>, &dyn Fn()) -> T,
) -> (T, HeadStart) {
    const STEPS: u64 = 1 << 25;
    let Checker { model, source, options, budget, .. } = *checker;
    let (is_called_off, memory) = (AtomicBool::new(false), budget.memory() / 16);
    checker.held += memory;
    let (result, head_start) = budget.side_by_side(
        |_| verdict(checker, &|| is_called_off.store(true, Ordering::Relaxed)),
        |budget| {
            let budget = &budget.share(u64::MAX, 0.5).beside(budget.memory() - memory).called_off_by(&is_called_off);
            let checker = Checker { model, source, options, budget, held: 0, report: Report::default() };
            let begin = || Groundwork::of(&checker, true, 0, budget.share(STEPS, 0.8)).ok();
            with_deep_stack(model, || HeadStart {
                groundwork: lints.iter().any(|lint| lint.needs_coverage()).then(begin).flatten(),
                findings: lints.iter().filter_map(|lint| Some((lint.kind.code, lint.find_apart(&checker)?))).collect(),
            })
        },
    );
    checker.held -= memory;
    (result, if is_called_off.into_inner() { HeadStart::default() } else { head_start })
}
