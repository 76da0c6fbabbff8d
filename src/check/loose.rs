//! For a very large story: looks for the errors among more states than can be reached, which make a far simpler set.
//! An error that is absent there is absent, and one that is found is replayed.

use super::errors::{self, Probes};
use super::{Checker, Report};
use crate::model::Task;
use crate::symbolic::Shrink;

/// If it would leave anything open, it reports nothing.
pub(super) fn settles<'a>(checker: &mut Checker<'a>, task: &Task<'a>, probes: &Probes) -> bool {
    let (budget, shrink) = (checker.budget.share(u64::MAX, 0.5), Shrink { loose: true, ..checker.shrink() });
    let mut loose = Checker { budget: &budget, report: Report::default(), ..*checker };
    let Ok(mut survey) = loose.survey_in_full(task, shrink, budget.share(u64::MAX, 1.0)) else { return false };
    loose.held = survey.explorer.bytes();
    errors::find(&mut loose, &mut survey, probes);
    if loose.report.undecided.is_empty() {
        checker.report = Report { complete: true, ..loose.report };
    }
    checker.report.complete
}
