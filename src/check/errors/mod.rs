//! The four errors. Each is found completely, with a replay where it has one, or else is listed as undecided.

pub mod assertion;
pub mod dead_end;
mod eventually;
pub mod fault;
mod limit;
pub mod unwinnable;

pub use assertion::{Probes, add_probes};

use super::survey::Survey;
use super::{Checker, Kind};
use crate::symbolic::EMPTY;

pub const KINDS: [&Kind; 4] = [&unwinnable::KIND, &dead_end::KIND, &fault::KIND, &assertion::KIND];

pub(super) fn find<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>, probes: &Probes) {
    checker.report.winnable = Some(survey.won != EMPTY);
    if survey.won == EMPTY {
        let finding = unwinnable::finding(checker, Some(survey));
        checker.report.findings.push(finding);
    } else {
        checker.report.proved.push("the story can be won".into());
        dead_end::find(checker, survey);
    }
    fault::find(checker, survey);
    assertion::find(checker, survey, probes);
}
