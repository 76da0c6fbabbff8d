//! From a ledger to a report.

mod absences;
mod barriers;
pub mod errors;
mod excuses;
pub mod kinds;
mod summary;
mod unread;

pub use absences::is_reported;

use super::ledger::{Fact, Ledger};
use crate::base::budget::Stop;
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::source::Source;
use crate::base::words::counted;
use crate::front::ink::code::{Code, Waiver};
use crate::questions::check::{Finding, Report};
use excuses::Excuses;

pub fn report(code: &Code, source: &Source, ledger: &Ledger, stopped: Option<Stop>, with_notes: bool) -> Report {
    if let Some(outcome) = ledger.contradiction() {
        let bug =
            Diagnostic::error(format!("a play shows what was proved impossible ({outcome:?}), which is a bug in nfg"));
        return Report { disagreement: Some(bug), ..Report::default() };
    }
    let excuses = Excuses::of(code, ledger);
    // The text of a choice is compiled twice, and so is whatever goes wrong in it.
    let site = |fact: Fact| match fact {
        Fact::Fault(pc) | Fact::Slip(pc) => Err((matches!(fact, Fact::Fault(_)), code.span(pc))),
        other => Ok(other),
    };
    let mut found = Vec::from_iter(&ledger.found);
    found.sort_by_key(|(fact, play)| (site(**fact), play.choices()));
    found.dedup_by_key(|(fact, _)| site(**fact));
    let mut findings =
        Vec::from_iter(found.into_iter().filter_map(|(&fact, play)| errors::finding(fact, play, code, source)));
    let orphans = excuses.orphans.first().map(|&first| {
        let message =
            format!("nothing leads to {}, which hold most of the story", counted(excuses.orphans.len(), "knot"));
        let help = "write `// nfg: entry` on each knot that the game jumps to, and they will be checked too";
        kinds::UNREACHABLE_KNOT.at(code.flows[first].header, message).note(help.to_string())
    });
    findings.extend(orphans);
    findings.extend(absences::findings(code, source, ledger, &excuses));
    findings.extend(unread::findings(code, excuses.is_driven));

    let mut open = summary::open(code, source, ledger, &excuses, stopped.unwrap_or(Stop::Work));
    open.retain(|open| {
        !code
            .waivers
            .iter()
            .any(|waiver| waiver.code == open.code && open.span.is_some_and(|span| waiver.reaches(span)))
    });
    let is_used = |waiver: &&Waiver| findings.iter().any(|finding| allows(waiver, finding)) || !open.is_empty();
    let stale = code.waivers.iter().filter(|waiver| !is_used(waiver));
    let stale = Vec::from_iter(stale.map(|waiver| {
        kinds::STALE_WAIVER.at(waiver.written_at, format!("there is no `{}` here to allow", waiver.code))
    }));
    findings.extend(stale);
    let waived_causes = Vec::from_iter(findings.iter().filter(|finding| is_waived(finding, code)).map(Finding::span));
    findings.retain(|finding| {
        !is_waived(finding, code)
            && finding.shared_cause.as_ref().is_none_or(|cause| !waived_causes.contains(&cause.span))
    });
    findings.retain(|finding| with_notes || finding.diagnostic.severity != Severity::Note);
    findings.sort_by_key(|finding| {
        (finding.diagnostic.severity, finding.shared_cause.as_ref().map_or(finding.span(), |cause| cause.span))
    });

    let has_no_ending = ledger.possible.as_ref().is_some_and(|possible| possible.is_disjoint(&ledger.goal));
    Report {
        complete: ledger.is_complete(),
        winnable: if ledger.found.contains_key(&Fact::Goal) { Some(true) } else { has_no_ending.then_some(false) },
        findings,
        proved: summary::proved(code, ledger),
        assumed: summary::assumed(code, ledger, &excuses),
        undecided: summary::undecided(&open, source),
        hardest: if ledger.is_complete() { Vec::new() } else { summary::hardest(code) },
        stopped: stopped.filter(|_| !open.is_empty()),
        open,
        ..Report::default()
    }
}

fn allows(waiver: &Waiver, finding: &Finding) -> bool {
    Some(&*waiver.code) == finding.diagnostic.code && waiver.reaches(finding.span())
}

pub fn is_waived(finding: &Finding, code: &Code) -> bool {
    code.waivers.iter().any(|waiver| allows(waiver, finding))
}
