//! A queue of jobs, each of which refines one abstraction for some of the questions.

use super::Attempt;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::front::ink::abstraction::liveness::Liveness;
use crate::front::ink::abstraction::precision::{Blame, Knowledge, Precision};
use crate::front::ink::abstraction::{Abstraction, Outcome};
use crate::front::ink::code::Code;
use crate::front::ink::play::Play;
use crate::questions::ink::ledger::{Fact, Ledger, Question};
use std::collections::{BTreeSet, VecDeque};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temper {
    /// Tracks at once all that steers the story. That settles a story of the usual size in a few tries.
    Eager,
    /// Tracks only what a counterexample calls for, and takes the questions apart when together they need too much.
    Frugal,
}

pub struct Lane<'c> {
    code: &'c Code,
    liveness: &'c Liveness,
    temper: Temper,
    pub knowledge: Knowledge,
    /// What a new job begins with: the first precision that could be explored to the end.
    base: Option<Precision>,
    jobs: VecDeque<Job<'c>>,
    /// The questions that no refinement can settle.
    given_up: BTreeSet<Question>,
    facts: usize,
    /// Real plays that it has found, for the hunt to go on from.
    pub leads: Vec<Play>,
    pub is_short_of_memory: bool,
}

struct Job<'c> {
    /// `None` for all.
    focus: Option<BTreeSet<Question>>,
    precision: Precision,
    refinements: usize,
    attempt: Option<Attempt<'c>>,
    /// The steps that an attempt may take before the job is looked at again, and those that this one has taken.
    allowance: u64,
    spent: u64,
}

const FIRST_ALLOWANCE: Threshold<u64> = Threshold { usual: 200_000, tiny: 200 };

impl<'c> Lane<'c> {
    pub fn new(code: &'c Code, liveness: &'c Liveness, temper: Temper, knowledge: Knowledge) -> Lane<'c> {
        let (jobs, given_up, leads) = Default::default();
        Lane {
            code,
            liveness,
            temper,
            knowledge,
            base: None,
            jobs,
            given_up,
            facts: 0,
            leads,
            is_short_of_memory: false,
        }
    }

    /// Whether it can do no more.
    pub fn is_spent(&self, ledger: &Ledger) -> bool {
        ledger.questions().iter().all(|question| self.given_up.contains(question))
    }

    /// Goes on from where it was, for at most `steps`.
    pub fn work(&mut self, ledger: &mut Ledger, steps: u64, budget: &Budget) -> Result<(), Stop> {
        let share = budget.share(steps);
        while share.look().is_ok() {
            // A fault that has been found may be why some path could not be played.
            if std::mem::replace(&mut self.facts, ledger.found.len()) < ledger.found.len() {
                self.given_up.clear();
            }
            if self.is_spent(ledger) {
                break;
            }
            let mut job = self.jobs.pop_front().unwrap_or_else(|| self.job(None, FIRST_ALLOWANCE.get()));
            let questions = self.questions(&job, ledger);
            if questions.is_empty() {
                continue;
            }
            let held: usize = self.jobs.iter().flat_map(|job| &job.attempt).map(|attempt| attempt.flow.bytes()).sum();
            let own = share.share(job.allowance.saturating_sub(job.spent)).beside(held);
            let outcome = self.attempt(&mut job, &questions, ledger, &own);
            job.spent += own.spent();
            match outcome {
                Ok(()) => self.refine(job, questions),
                Err(Stop::Memory) => {
                    self.is_short_of_memory = true;
                    if !self.take_apart(&job, questions.clone()) {
                        self.given_up.extend(questions);
                    }
                }
                Err(_) if job.spent < job.allowance => self.jobs.push_front(job),
                Err(_) => self.reconsider(job, questions),
            }
        }
        budget.look()
    }

    fn job(&self, focus: Option<BTreeSet<Question>>, allowance: u64) -> Job<'c> {
        let coarse = || Precision::coarse(self.code, self.liveness, &self.knowledge);
        let precision = match (&self.base, self.temper) {
            (Some(base), _) => base.clone(),
            (None, Temper::Frugal) => coarse(),
            (None, Temper::Eager) => coarse().with_structures(self.code, self.liveness, &self.knowledge),
        };
        Job { focus, precision, refinements: 0, attempt: None, allowance, spent: 0 }
    }

    /// Those of a job that are open; only the urgent ones, while there are any.
    fn questions(&self, job: &Job, ledger: &Ledger) -> BTreeSet<Question> {
        let mut questions = ledger.questions();
        questions.retain(|question| !self.given_up.contains(question));
        if questions.iter().any(|question| ledger.is_pressing(question)) {
            questions.retain(|question| ledger.is_pressing(question));
        }
        questions.retain(|question| job.focus.as_ref().is_none_or(|focus| focus.contains(question)));
        questions
    }

    fn attempt(
        &mut self,
        job: &mut Job<'c>,
        questions: &BTreeSet<Question>,
        ledger: &mut Ledger,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let attempt = match &mut job.attempt {
            Some(attempt) => attempt,
            None => {
                let (precision, knowledge) = (job.precision.clone(), self.knowledge.clone());
                let faults = Vec::from_iter(
                    ledger.found.keys().filter_map(|fact| if let Fact::Fault(pc) = fact { Some(*pc) } else { None }),
                );
                let abstraction =
                    Abstraction::new(self.code, self.liveness, precision, knowledge, ledger.unseen(), &faults);
                job.attempt.insert(Attempt::new(abstraction, &budget.apart(u64::MAX))?)
            }
        };
        budget.spend(self.liveness.reachable.len() / 64)?;
        attempt.flow.finish(&mut attempt.reach, budget)?;
        let program = &attempt.flow.program;
        let is_lost = attempt.outcomes(&attempt.reach).any(|own| matches!(own.1, Outcome::Lost(_)));
        if self.base.is_none() && !is_lost && !program.is_stale() {
            self.base = Some(program.precision.clone());
        }
        if !is_lost && !program.is_stale() {
            ledger.rule_out_all_but(attempt.outcomes(&attempt.reach).map(|own| own.1.clone()).collect());
        }
        const EAGER_REFINEMENTS: usize = 2;
        if self.temper == Temper::Eager && job.refinements < EAGER_REFINEMENTS && !ledger.is_finished() {
            attempt.blame_all(ledger);
            if attempt.can_refine(&attempt.blame) {
                return Ok(());
            }
        }
        let concluded = attempt.conclude(ledger, job.focus.as_ref().map(|_| questions), budget);
        self.leads.append(&mut attempt.leads);
        concluded
    }

    /// Ends a job's attempt, keeping what it has learnt. Gives its blame, and whether it was stale.
    fn retire(&mut self, job: &mut Job) -> (Blame, bool) {
        let Some(attempt) = job.attempt.take() else { return (Blame::new(), true) };
        let is_stale = attempt.flow.program.is_stale();
        let Abstraction { precision, knowledge, .. } = attempt.flow.program;
        (job.precision, job.spent) = (precision, 0);
        self.knowledge.take_in(knowledge, self.code);
        (attempt.blame, is_stale)
    }

    fn refine(&mut self, mut job: Job<'c>, questions: BTreeSet<Question>) {
        let (blame, is_stale) = self.retire(&mut job);
        job.refinements += 1;
        if job.precision.refine(&blame, self.code, &self.knowledge) || is_stale {
            self.jobs.push_front(job);
        } else {
            self.given_up.extend(questions);
            self.jobs.push_front(job);
        }
    }

    /// For a job that has used up its allowance.
    fn reconsider(&mut self, mut job: Job<'c>, questions: BTreeSet<Question>) {
        let Some(attempt) = &mut job.attempt else { return self.jobs.push_back(job) };
        if attempt.blame_crowding() || attempt.flow.program.is_stale() && attempt.flow.is_mostly_diagrams() {
            let (blame, _) = self.retire(&mut job);
            job.precision.refine(&blame, self.code, &self.knowledge);
            job.allowance += job.allowance / 4;
        } else if job.refinements > 0 && self.take_apart(&job, questions) {
            self.retire(&mut job);
            return;
        } else {
            job.allowance *= 2;
        }
        self.jobs.push_back(job);
    }

    /// Whether the questions could be shared among new jobs.
    fn take_apart(&mut self, job: &Job, questions: BTreeSet<Question>) -> bool {
        const PARTS: usize = 4;
        if self.temper == Temper::Eager || self.base.is_none() || questions.len() < 2 {
            return false;
        }
        let questions = Vec::from_iter(questions);
        for part in questions.chunks(questions.len().div_ceil(PARTS)) {
            self.jobs.push_back(self.job(Some(part.iter().cloned().collect()), job.allowance));
        }
        true
    }
}
