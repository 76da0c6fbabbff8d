//! Proves that no player can get stuck, or finds the moves that strand them; and finds the lesser flaws.
//!
//! A `survey` holds the exact sets of states. The four `errors` and the `lints` are questions about those sets.
//! `witness` turns an answer into a play, and `reasons` puts it in the story's own terms.

mod coverage;
mod directed;
mod errors;
mod fallback;
mod finding;
mod head_start;
mod lints;
mod loose;
mod reasons;
mod survey;
mod tour;
mod witness;

pub use finding::{Cause, Finding, Kind, Report};

use crate::budget::{Budget, Stop};
use crate::model::*;
use crate::source::{Source, Span};
use crate::symbolic::{EMPTY, Shrink, Stuck, with_deep_stack};
use head_start::HeadStart;
use survey::Survey;

/// Every kind of finding: the errors, the warnings, and then the notes.
pub static KINDS: std::sync::LazyLock<Vec<&Kind>> =
    std::sync::LazyLock::new(|| errors::KINDS.into_iter().chain(lints::ALL.iter().map(|lint| &lint.kind)).collect());

/// How to check.
#[derive(Clone, Copy, Debug)]
pub struct CheckOptions {
    /// Also report what is no flaw, such as scenery.
    pub notes: bool,
    /// Leave out the variables that a question does not depend on. Like the rest, it changes only the time.
    pub slice: bool,
    /// Let timers and threads that mind their own business run only when the player waits.
    pub background: bool,
    /// Treat freely connected rooms as one.
    pub regions: bool,
    /// Leave out actions such as "take all" that only do what others can.
    pub shorthands: bool,
    /// Begin as for a very large story, for the sake of testing that.
    #[doc(hidden)]
    pub loose_first: bool,
}

impl Default for CheckOptions {
    fn default() -> CheckOptions {
        CheckOptions {
            notes: false,
            slice: true,
            background: true,
            regions: true,
            shorthands: true,
            loose_first: false,
        }
    }
}

/// What every part of a check needs, and where it puts its results.
struct Checker<'a> {
    model: &'a Model,
    source: &'a Source,
    options: &'a CheckOptions,
    budget: &'a Budget<'a>,
    /// The memory that the main survey and the second core hold.
    held: usize,
    report: Report,
}

pub fn check(model: &Model, source: &Source, options: &CheckOptions, budget: &Budget) -> Report {
    // What only the director brings about is not out of reach, so it has a say in the warnings that something is.
    let is_idle = model.playable().end < model.actions.len();
    let (theirs, own): (Vec<_>, Vec<_>) = lints::ALL.iter().partition(|lint| is_idle && lint.is_about_absence());
    let mut checker = Checker { model, source, options, budget, held: 0, report: Report::default() };
    with_deep_stack(model, || checker.run(&own));
    let mut report = if is_idle { directed::warn(checker, &theirs) } else { checker.report };
    report.findings.iter_mut().for_each(|finding| finding.diagnostic = finding.diagnostic.clone().traced(source));
    report.findings.sort_by_key(|finding| {
        (finding.diagnostic.severity, finding.shared_cause.as_ref().map(|cause| cause.span), finding.diagnostic.span())
    });
    report
}

impl<'a> Checker<'a> {
    /// Looks for warnings alone, if the states can be worked out in so many steps.
    fn warn(&mut self, lints: &[&lints::Lint], most_steps: u64) {
        let mut task = Task::watching(self.model, Watch::Asserts);
        let probes = errors::add_probes(&mut task);
        let mut survey = self.full_survey(&task, self.budget.share(most_steps, 0.5)).ok();
        lints::find(self, lints, survey.as_mut(), &probes, HeadStart::default());
    }

    fn run(&mut self, lints: &[&lints::Lint]) {
        const VERY_MANY_VARIABLES: usize = 600;
        let mut task = Task::watching(self.model, Watch::Asserts);
        let probes = errors::add_probes(&mut task);
        let is_huge = self.model.vars.len() > VERY_MANY_VARIABLES || self.options.loose_first;
        if is_huge && loose::settles(self, &task, &probes) {
            return self.warn(lints, 1 << 24);
        }
        let (mut survey, head_start) = head_start::beside(self, lints, |checker, call_off| {
            let mut survey = checker.main_survey(&task);
            if survey.as_ref().is_none_or(|survey| survey.won == EMPTY) {
                call_off();
            }
            match &mut survey {
                Some(survey) => errors::find(checker, survey, &probes),
                None if !is_huge && task.after_turn.is_empty() && loose::settles(checker, &task, &probes) => {}
                None => fallback::find(checker, &task, &probes),
            }
            survey
        });
        self.report.complete = self.report.undecided.is_empty();
        lints::find(self, lints, survey.as_mut(), &probes, head_start);
    }

    /// If it cannot be made, the report says why.
    fn main_survey(&mut self, task: &Task<'a>) -> Option<Survey<'a>> {
        /// The rest of the time is kept for looking for flaws by other means, should the proof not finish.
        const SHARE_FOR_THE_PROOF: f64 = 0.55;
        match self.full_survey(task, self.budget.share(u64::MAX, SHARE_FOR_THE_PROOF).beside(self.held)) {
            Ok(mut survey) => {
                survey.explorer.budget.extend_to(self.budget);
                self.held += survey.explorer.bytes();
                Some(survey)
            }
            Err(Stuck(stop, hardest)) => {
                let names = hardest.into_iter().filter_map(|var| Some(self.model.vars.get(var)?.name.clone()));
                (self.report.stopped, self.report.hardest) = (Some(stop), names.collect());
                None
            }
        }
    }

    /// The budget for one of several side questions, so that a hard one does not use up the time of the rest.
    fn side_budget(&self) -> Budget<'a> {
        self.budget.share(u64::MAX, 0.5).beside(self.held)
    }

    fn shrink(&self) -> Shrink {
        Shrink {
            background: self.options.background,
            merge: self.options.regions,
            shorthands: self.options.shorthands,
            loose: false,
        }
    }

    fn survey(&self, task: &Task<'a>, shrink: Shrink, budget: Budget<'a>) -> Result<Survey<'a>, Stuck> {
        let task = if self.options.slice {
            crate::dataflow::sliced(task, &budget)?
        } else {
            crate::dataflow::folded(task, &budget)?
        };
        Survey::of(task, shrink, budget)
    }

    /// A survey with its wins, which can be trusted about every action's own flaws.
    fn full_survey(&self, task: &Task<'a>, budget: Budget<'a>) -> Result<Survey<'a>, Stuck> {
        self.survey_in_full(task, self.shrink(), budget)
    }

    fn survey_in_full(&self, task: &Task<'a>, shrink: Shrink, budget: Budget<'a>) -> Result<Survey<'a>, Stuck> {
        let mut survey = self.survey(task, shrink, budget)?.with_wins()?;
        if !survey.doubts_a_shorthand()? {
            return Ok(survey);
        }
        let (task, budget) = (survey.task, survey.explorer.into_budget());
        Survey::of(task, Shrink { shorthands: false, ..shrink }, budget)?.with_wins()
    }

    /// The result of some work, or a note that `question` is open.
    fn decided<T>(&mut self, question: impl FnOnce() -> String, result: Result<T, Stop>) -> Option<T> {
        if let Err(stop) = result {
            self.report.undecided.push(question());
            self.report.stopped.get_or_insert(stop);
        }
        result.ok()
    }

    fn line(&self, span: Span) -> String {
        self.source.line_name(span)
    }

    /// The timers or the thread that a stage of the turn is.
    fn cause_at(&self, stage: &Stmt) -> Cause {
        let is_timer = self.model.vars.iter().any(|var| var.span == stage.span);
        let name = if is_timer { "the timers".into() } else { format!("the thread on line {}", self.line(stage.span)) };
        Cause { name, span: stage.span }
    }

    /// An action as it was declared, with its parameters: "`take $x`".
    fn declared(&self, span: Span) -> String {
        let header = self.source.slice(span).trim_matches(['(', ')']);
        let words: Vec<&str> = header.split(',').skip(1).filter_map(|word| word.split_whitespace().last()).collect();
        if span == self.model.start_span { "`start`".into() } else { format!("`{}`", words.join(" ")) }
    }
}
