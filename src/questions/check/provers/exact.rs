//! The errors, as questions about the state space.

use super::prelude::*;

use crate::engines::symbolic::{EMPTY, Event, Reductions};
use crate::model::play::Response;
use crate::questions::check::blame::by_sets::{self, Verdicts};
use crate::questions::check::blame::{Suspect, Verdict};
use crate::questions::check::errors::{assertion, dead_end, fault, unwinnable};
use crate::questions::check::finding::NO_REPLAY;
use crate::questions::check::oracle::Oracle;
use crate::questions::check::witness::{Found, Shown};
use crate::questions::check::{Blame, Finding};

/// Works out exactly the states that can be reached, and keeps them for the warnings.
#[derive(Default)]
pub struct Exact<'a> {
    pub space: Option<StateSpace<'a>>,
    steps: u64,
}

/// Looks among more states than can be reached, which for a very large story make a far simpler set. An error that is
/// absent there is absent, and one that is found counts if it replays.
pub struct OverApproximation;

impl<'a> Exact<'a> {
    pub fn bytes(&self) -> usize {
        self.space.as_ref().map_or(0, |space| space.explorer.bytes())
    }

    /// What the state space took, if there is one.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn space(&mut self, checker: &Checker<'a>, budget: Budget<'a>) -> Result<&mut StateSpace<'a>, Stop> {
        let mut space = match self.space.take() {
            Some(space) => space,
            None => {
                let task = checker.sliced(&checker.task_for_errors(), &budget)?;
                let space = StateSpace::in_full(task, checker.reductions(), budget.clone())?;
                self.steps = budget.spent();
                space
            }
        };
        space.explorer.budget = budget.beside(space.explorer.system.bytes());
        Ok(self.space.insert(space))
    }
}

fn is_in_the_state_space(checker: &Checker, obligation: Obligation) -> bool {
    match obligation {
        Obligation::Claim(claim) => !assertion::needs_a_search(&checker.model.assertions[claim].claim),
        _ => obligation.is_an_error(),
    }
}

impl<'a> Prover<'a> for Exact<'a> {
    fn decides(&self, checker: &Checker, obligation: Obligation) -> bool {
        is_in_the_state_space(checker, obligation)
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let space = self.space(checker, budget.share(steps))?;
        // Once there is a state space, a flaw in it is worth showing in full.
        space.explorer.budget = budget.beside(space.explorer.system.bytes());
        errors(checker, space, ledger, steps)
    }
}

impl<'a> Prover<'a> for OverApproximation {
    fn decides(&self, checker: &Checker, obligation: Obligation) -> bool {
        is_in_the_state_space(checker, obligation)
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let (budget, reductions) = (budget.share(steps), Reductions { over_approximate: true, ..checker.reductions() });
        let task = checker.sliced(&checker.task_for_errors(), &budget)?;
        errors(checker, &mut StateSpace::in_full(task, reductions, budget)?, ledger, steps)
    }
}

/// The blame that explores the story again gets about `steps`.
fn errors<'a>(checker: &Checker<'a>, space: &mut StateSpace<'a>, ledger: &mut Ledger, steps: u64) -> Result<(), Stop> {
    if space.won != EMPTY {
        ledger.prove(Obligation::Winnable);
    } else if ledger.is_open(Obligation::Winnable) {
        let (budget, exact) = (space.explorer.spare(), !space.explorer.over_approximates());
        let finding = unwinnable::finding(checker, if exact { Some(space) } else { None }, &budget);
        unwinnable::report(checker, ledger, finding);
    }
    // The other lane has more ways to find a long replay of a statement.
    const STEPS_FOR_REPLAYS: u64 = 1 << 24;
    let whole = space.explorer.budget.clone();
    space.explorer.budget = whole.share(STEPS_FOR_REPLAYS + whole.spent());
    let settled = statements(checker, space, ledger);
    space.explorer.budget = whole;
    settled?;
    for obligation in ledger.open(|open| is_in_the_state_space(checker, open)) {
        let Obligation::Claim(claim) = obligation else { continue };
        match assertion::failure_in(checker, space, claim)? {
            None => ledger.prove(obligation),
            Some(failure) => {
                let assertion = &checker.model.assertions[claim];
                let shown = failure
                    .replay
                    .map(|replay| replay.map(|game| assertion::finding(checker, assertion, &failure.how, game)));
                settle(checker, space, ledger, obligation, shown, || assertion::without_a_replay(checker, assertion));
            }
        }
    }
    dead_ends(checker, space, ledger, steps)
}

/// Reports what the state space has shown to be wrong, given the search for its replay.
fn settle(
    checker: &Checker,
    space: &StateSpace,
    ledger: &mut Ledger,
    obligation: Obligation,
    shown: Found<Finding>,
    bare: impl FnOnce() -> Finding,
) {
    match shown {
        Ok(Some(finding)) => checker.report(ledger, obligation, finding),
        _ if space.explorer.over_approximates() => {}
        Ok(None) => ledger.contradiction = Some(obligation),
        Err(_) => checker.report(ledger, obligation, bare().note(NO_REPLAY.to_string())),
    }
}

fn statements<'a>(checker: &Checker<'a>, space: &mut StateSpace<'a>, ledger: &mut Ledger) -> Result<(), Stop> {
    let faulting =
        space.by_statement(|event| if let Event::Fault(site) = event { Some(*site) } else { None }, space.reachable)?;
    let failing = space
        .by_statement(|event| if let Event::BrokenAssert(site) = event { Some(*site) } else { None }, space.live)?;
    ledger.prove_the_rest(|own| match own {
        Obligation::Safe(site) => !faulting.contains_key(&site),
        Obligation::Holds(site) => !failing.contains_key(&site),
        _ => false,
    });
    for (site, rule) in faulting {
        let (span, obligation) = (checker.model.origins[site], Obligation::Safe(site));
        if ledger.is_open(obligation) {
            let is_it = |_: &StateSpace, shown: &Shown| shown.reply.response == Response::Fault(span);
            let shown = checker.play_through(space, rule, (space.idle, space.reachable), is_it);
            let shown = shown.map(|shown| shown.map(|shown| fault::finding(checker, site, Some(&shown))));
            settle(checker, space, ledger, obligation, shown, || fault::finding(checker, site, None));
        }
    }
    for (site, rule) in failing {
        let (span, obligation) = (checker.model.origins[site], Obligation::Holds(site));
        if ledger.is_open(obligation) {
            let is_it = |_: &StateSpace, shown: &Shown| shown.reply.broken_asserts.contains(&span);
            let shown = checker.play_through(space, rule, (space.idle, space.live), is_it);
            let shown = shown.map(|shown| shown.map(|shown| assertion::in_a_body(checker, site, Some(&shown))));
            settle(checker, space, ledger, obligation, shown, || assertion::in_a_body(checker, site, None));
        }
    }
    Ok(())
}

pub fn dead_ends<'a>(
    checker: &Checker<'a>,
    space: &mut StateSpace<'a>,
    ledger: &mut Ledger,
    steps: u64,
) -> Result<(), Stop> {
    if space.won == EMPTY || ledger.open(Obligation::is_about_dead_ends).is_empty() {
        return Ok(());
    }
    let mut direct = by_sets::on_actions(checker, space)?;
    if direct.is_empty() {
        ledger.prove_the_rest(Obligation::is_about_dead_ends);
        return Ok(());
    }
    let real = space.task.clone();
    let others = by_sets::others(checker, space, &direct)?;
    if others.is_empty() {
        ledger
            .prove_the_rest(|own| own.is_about_dead_ends() && direct.keys().all(|verdict| verdict.obligation() != own));
        return report(checker, space, &real, direct, ledger);
    }
    let is_of_an_action = |verdict: &Verdict| matches!(verdict, Verdict::Blamed(Suspect::Action(_), _));
    let unsure: Verdicts = direct.extract_if(.., |verdict, _| is_of_an_action(verdict)).collect();
    let is_cleared = |suspect| !unsure.contains_key(&Verdict::Blamed(suspect, Blame::Action));
    ledger
        .prove_the_rest(|own| matches!(own, Obligation::Harmless(suspect @ Suspect::Action(_)) if is_cleared(suspect)));
    let sure = Vec::from_iter(direct.keys().map(|verdict| verdict.obligation()));
    report(checker, space, &real, direct, ledger)?;

    let whole = space.explorer.spare();
    let (mut space, verdicts) = by_sets::on_everything(checker, space, &others, whole.share(steps))?;
    space.explorer.budget = whole.beside(space.explorer.system.bytes());
    let is_found = |own| sure.contains(&own) || verdicts.keys().any(|verdict| verdict.obligation() == own);
    ledger.prove_the_rest(|own| own.is_about_dead_ends() && !is_found(own));
    report(checker, &mut space, &real, verdicts, ledger)
}

fn report<'a>(
    checker: &Checker<'a>,
    space: &mut StateSpace<'a>,
    real: &Task,
    mut verdicts: Verdicts,
    ledger: &mut Ledger,
) -> Result<(), Stop> {
    // The errors come first, since a clock that is one is not also a deadline.
    verdicts.sort_by_key(|verdict, _| matches!(verdict, Verdict::Deadline(_)));
    let mut oracle = None;
    for (verdict, turns) in verdicts {
        let obligation = verdict.obligation();

        if !ledger.is_open(obligation) {
            continue;
        } else if matches!(verdict, Verdict::Waived(_)) {
            if !space.explorer.over_approximates() || matches!(turns.show(checker, space), Ok(Some(_))) {
                ledger.refute(obligation, Vec::new());
            }
            continue;
        }

        let budget = space.explorer.spare();
        let new_oracle = |budget: &Budget| oracle.take().or_else(|| Oracle::new(checker, budget).ok());
        let shown;
        (shown, oracle) = budget.side_by_side(|_| turns.show(checker, space), new_oracle);
        // Whose fault a dead end is can only be seen from its replay, which the other lane or a later round may have.
        if shown.is_err() {
            budget.look()?;
        }
        let explained = |shown: Shown<'a>| dead_end::finding(checker, verdict, &shown, oracle.as_mut(), real, &budget);
        let shown = shown.map(|shown| shown.map(explained));
        if dead_end::was_cut_short(&budget) {
            return budget.look();
        }
        settle(checker, space, ledger, obligation, shown, || dead_end::bare(checker, verdict, None));
    }
    space.explorer.budget.look()
}
