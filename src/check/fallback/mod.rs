//! What can still be said when the proof is out of reach. All that is found is real, and the rest is left undecided.

mod hunting;
mod sampling;
mod untimed;

use super::Checker;
use super::errors::{Probes, unwinnable};
use crate::model::Task;
use crate::solve::{Question, Shortcuts, Verdict, solve, solve_with};

pub(super) fn find<'a>(checker: &mut Checker<'a>, task: &Task<'a>, probes: &Probes) {
    let solution = solve(checker.model, &Question::default(), &checker.budget.share(u64::MAX, 0.7)).unwrap_or_default();
    checker.report.winnable = (solution.verdict != Verdict::Unknown).then_some(solution.verdict == Verdict::Winnable);
    match checker.report.winnable {
        Some(true) => checker.report.proved.push("the story can be won".into()),
        Some(false) => {
            let finding = unwinnable::finding(checker, None);
            checker.report.findings.push(finding);
        }
        None => checker.report.undecided.push("whether the story can be won".into()),
    }
    let mut cleared = untimed::find(checker, task, probes).unwrap_or_default();
    if let Ok([faults, asserts]) = crate::dataflow::folded(task, checker.budget).map(|task| hunting::doubtful(&task)) {
        cleared.faults |= faults.is_empty();
        cleared.assertions |= asserts.is_empty() && checker.model.assertions.is_empty();
    }
    _ = sampling::find(checker, solution.paths.first());

    let has_assertions =
        !checker.model.assertions.is_empty() || checker.model.parts.iter().any(|part| !part.asserts.is_empty());
    checker.report.proved.extend(cleared.faults.then(|| "no statement can fault".into()));
    checker.report.proved.extend((has_assertions && cleared.assertions).then(|| "every assertion holds".into()));
    for (is_open, code, what) in [
        (checker.report.winnable != Some(false), "dead-end", "dead ends"),
        (!cleared.faults, "fault", "faults"),
        (has_assertions && !cleared.assertions, "assertion", "false assertions"),
    ] {
        let has_some = checker.report.findings.iter().any(|finding| finding.diagnostic.code == Some(code));
        checker
            .report
            .undecided
            .extend(is_open.then(|| format!("whether there are {}{what}", if has_some { "other " } else { "" })));
    }
}

impl Checker<'_> {
    /// Whether a game can still be won, if a short search can tell.
    fn can_win(&self, game: &crate::play::Game) -> Option<bool> {
        const MOST_STEPS: u64 = 1 << 24;
        let question = Question { from: Some(game), ..Question::default() };
        let solution =
            solve_with(self.model, &question, Shortcuts::ANY_LENGTH, &self.budget.share(MOST_STEPS, 0.2)).ok()?;
        (solution.verdict != Verdict::Unknown).then_some(solution.verdict == Verdict::Winnable)
    }
}
