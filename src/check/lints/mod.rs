//! The warnings and notes: one to a file, with its page of the manual.

mod always_refused;
mod forced_loss;
mod free_reroll;
mod idle_point;
mod idle_script;
mod idle_thread;
mod lost_ending;
mod no_command;
mod race;
mod require_in_thread;
mod stale_waiver;
mod state_never_read;
mod state_never_set;
mod unentered_node;
mod unreachable_action;
mod unreachable_assertion;
mod unreachable_branch;
mod unreachable_ending;
mod unreachable_room;
mod unreachable_text;
mod unreachable_thing;
mod useless_action;
mod useless_thing;
mod vacuous_assertion;

use super::coverage::{Coverage, Groundwork};
use super::errors::Probes;
use super::head_start::HeadStart;
use super::survey::Survey;
use super::{Checker, Finding, Kind};
use crate::budget::Stop;
use crate::dataflow::{Evaluator, Facts};
use crate::diagnostic::Severity;
use crate::model::*;
use crate::source::Span;
use crate::symbolic::EMPTY;

pub struct Lint {
    pub kind: Kind,
    find: Find,
}

/// A lint's search, by what it needs.
#[allow(clippy::enum_variant_names, reason = "each reads as a phrase")]
enum Find {
    InText(fn(&Checker) -> Found),
    InSurvey(for<'a> fn(&mut Checker<'a>, &mut Survey<'a>, &Probes) -> Found),
    InASurveyOfItsOwn(fn(&Checker) -> Found),
    InCoverage(fn(&Checker, &Coverage) -> Vec<Finding>),
}

type Found = Result<Vec<Finding>, Stop>;

pub static ALL: [Lint; 24] = [
    unreachable_room::LINT,
    unreachable_thing::LINT,
    unentered_node::LINT,
    unreachable_action::LINT,
    always_refused::LINT,
    unreachable_branch::LINT,
    unreachable_text::LINT,
    lost_ending::LINT,
    unreachable_ending::LINT,
    idle_thread::LINT,
    idle_script::LINT,
    idle_point::LINT,
    race::LINT,
    state_never_set::LINT,
    state_never_read::LINT,
    no_command::LINT,
    vacuous_assertion::LINT,
    unreachable_assertion::LINT,
    forced_loss::LINT,
    free_reroll::LINT,
    require_in_thread::LINT,
    stale_waiver::LINT,
    useless_action::LINT,
    useless_thing::LINT,
];

const SPARE_PARTS: [&str; 5] =
    ["unreachable-branch", "unreachable-text", "idle-script", "state-never-set", "state-never-read"];

impl Lint {
    /// Whether it says that something never happens, which the director's actions can prove wrong.
    pub fn is_about_absence(&self) -> bool {
        self.needs_coverage() || ["lost-ending", "vacuous-assertion", "idle-point"].contains(&self.kind.code)
    }

    pub(super) fn needs_coverage(&self) -> bool {
        matches!(self.find, Find::InCoverage(_))
    }

    /// Its findings, if it makes its own survey and can finish.
    pub(super) fn find_apart(&self, checker: &Checker) -> Option<Vec<Finding>> {
        if let Find::InASurveyOfItsOwn(find) = self.find { find(checker).ok() } else { None }
    }
}

pub(super) fn find<'a>(
    checker: &mut Checker<'a>,
    lints: &[&Lint],
    mut survey: Option<&mut Survey<'a>>,
    probes: &Probes,
    HeadStart { groundwork, mut findings }: HeadStart,
) {
    /// Coverage follows every flag that picks a text, so it can be far harder than the errors were. It is given
    /// this many times their work, and this much besides, so that warnings never hold up the verdict for long.
    const TIMES: u64 = 20;
    const BESIDES: u64 = 1 << 26;
    let gave_up = checker.report.stopped.unwrap_or(Stop::Time);
    let needs_coverage = lints.iter().any(|lint| lint.needs_coverage());
    let coverage = survey.as_deref_mut().filter(|_| needs_coverage).ok_or(gave_up).and_then(|survey| {
        let steps = survey.explorer.budget.spent();
        let budget = checker.budget.share(TIMES * steps + BESIDES, 0.8).beside(survey.explorer.bytes());
        groundwork.map_or_else(|| Groundwork::of(checker, survey.won != EMPTY, steps, budget), Ok)?.finish(survey)
    });
    let (mut open, mut stop) = (Vec::new(), Ok(()));
    let wants_notes = checker.options.notes && checker.report.winnable == Some(true);
    for lint in lints.iter().filter(|lint| lint.kind.severity != Severity::Note || wants_notes) {
        let found = match lint.find {
            Find::InText(find) => find(checker),
            Find::InSurvey(find) => {
                survey.as_deref_mut().ok_or(gave_up).and_then(|survey| find(checker, survey, probes))
            }
            // If the main survey was too hard, so is this one.
            Find::InASurveyOfItsOwn(_) if survey.is_none() => Err(gave_up),
            Find::InASurveyOfItsOwn(find) => findings.remove(lint.kind.code).map_or_else(|| find(checker), Ok),
            Find::InCoverage(find) => coverage.as_ref().map(|coverage| find(checker, coverage)).map_err(|stop| *stop),
        };
        match found {
            Ok(mut findings) => {
                let may_be_spare = SPARE_PARTS.contains(&lint.kind.code);
                findings.retain(|finding| !(may_be_spare && checker.source.is_standard(finding.span())));
                checker.report.findings.extend(findings);
            }
            Err(limit) => {
                open.push(lint.kind.code);
                stop = Err(limit);
            }
        }
    }
    checker.decided(|| format!("the warnings {}", crate::words::short_list(&open, 3, "and")), stop);
}

fn each_statement<'m>(model: &'m Model, mut visit: impl FnMut(&'m Stmt)) {
    model.bodies().for_each(|body| walk(body, &[], &mut visit));
}
