//! Makes a goal of each thing that should never happen, and gives it to `solve`: a path refutes it, and a proof that
//! there is none proves it.

use super::prelude::*;
use super::tour;
use crate::model::play::{Path, Response};
use crate::questions::check::errors::{assertion, fault};
use crate::questions::check::lints;
use crate::questions::check::obligation::of_statement;
use crate::questions::check::witness::{Found, Shown, TRIMMING};
use crate::questions::instrument::{Wanted, reach};
use crate::questions::solve::{Shortcuts, Verdict};
use hashbrown::HashSet;
use indexmap::IndexSet;

/// For faults and assertions.
pub struct Goals;

/// For the assertions that something can be reached, which are nearly always true and so worth a long search at once.
pub struct Wishes;

/// For what the warnings say is out of reach.
#[derive(Clone, Copy)]
pub enum Sights {
    All,
    /// The even or the odd ones of the declarations that no turn has been of, so that two lanes can share them.
    Half(usize),
}

/// Less is spent on reducing the story alone.
const FEWEST_STEPS: u64 = 1 << 20;

impl<'a> Prover<'a> for Goals {
    fn decides(&self, checker: &Checker, obligation: Obligation) -> bool {
        match obligation {
            Obligation::Claim(claim) => {
                matches!(checker.model.assertions[claim].claim, Claim::Always(_) | Claim::Reachable(_))
            }
            _ => matches!(obligation, Obligation::Safe(_) | Obligation::Holds(_)),
        }
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        const SPARE: u64 = 64;
        let spent = budget.spent();
        let is_a_statement = |own| matches!(own, Obligation::Safe(_) | Obligation::Holds(_));
        let claims = ledger.open(|own| self.decides(checker, own) && !is_a_statement(own));
        let share = (steps / (1 + claims.len() as u64)).max(FEWEST_STEPS);
        for obligation in claims {
            budget.attempt(share, |share| claim(checker, obligation, ledger, share))?;
        }
        // One search is for all the statements, until it fails to settle any.
        while budget.attempt(share, |share| statements(checker, &ledger.open(is_a_statement), ledger, share))?
            == Some(true)
        {}
        let open = ledger.open(is_a_statement);
        let share = steps / open.len().max(1) as u64;
        for &obligation in open.iter().filter(|_| open.len() > 1 && share >= FEWEST_STEPS) {
            budget.attempt(share, |share| statements(checker, &[obligation], ledger, share))?;
        }
        // A search that had work to spare was stopped by the memory, and more work would not help.
        match ledger.open(|own| self.decides(checker, own)).is_empty() {
            true => Ok(()),
            false if budget.spent() - spent < steps / SPARE => Err(Stop::Memory),
            false => Err(Stop::Work),
        }
    }
}

impl<'a> Prover<'a> for Wishes {
    fn decides(&self, checker: &Checker, obligation: Obligation) -> bool {
        matches!(obligation, Obligation::Claim(claim) if matches!(checker.model.assertions[claim].claim, Claim::Reachable(_)))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let wishes = ledger.open(|own| self.decides(checker, own));
        for &wish in &wishes {
            budget.attempt((steps / wishes.len() as u64).max(FEWEST_STEPS), |share| {
                claim(checker, wish, ledger, share)
            })?;
        }
        Ok(())
    }
}

fn claim(checker: &Checker, obligation: Obligation, ledger: &mut Ledger, budget: &Budget) -> Result<(), Stop> {
    let Obligation::Claim(number) = obligation else { return Ok(()) };
    let (assertion, [probe, _]) = (&checker.model.assertions[number], checker.probes.claims[number]);
    let goal = probe.map_or(Cond::Const(false), |probe| checker.probes.conditions[probe].clone());
    match (&assertion.claim, checker.play_to(goal, true, budget)?) {
        (Claim::Always(_), Some(game)) => {
            checker.report(ledger, obligation, assertion::finding(checker, assertion, assertion::IS_FALSE, Some(game)))
        }
        (Claim::Reachable(_), None) => {
            checker.report(ledger, obligation, assertion::finding(checker, assertion, assertion::IS_NEVER_TRUE, None))
        }
        (_, game) => {
            game.filter(|_| checker.asked.from.is_none()).inspect(|game| tour::along(checker, game.path(), ledger));
            ledger.prove(obligation)
        }
    }
    Ok(())
}

/// Whether it has settled any of them.
fn statements(checker: &Checker, open: &[Obligation], ledger: &mut Ledger, budget: &Budget) -> Result<bool, Stop> {
    if open.is_empty() {
        return Ok(false);
    }
    let wanted =
        Wanted { statement: &|stmt| of_statement(stmt).is_some_and(|own| open.contains(&own)), ..Wanted::NOTHING };
    match path_to(checker, &wanted, budget)? {
        Some(path) => report_broken(checker, &checker.show(&path), ledger),
        None => open.iter().for_each(|&obligation| ledger.prove(obligation)),
    }
    Ok(open.iter().any(|&obligation| !ledger.is_open(obligation)))
}

/// Reports the fault or the false `assert`s of a play's last turn.
pub fn report_broken(checker: &Checker, shown: &Shown, ledger: &mut Ledger) {
    let origins = &checker.model.origins;
    for obligation in ledger.open(|_| true) {
        let finding = match obligation {
            Obligation::Safe(site) if shown.reply.response == Response::Fault(origins[site]) => {
                fault::finding(checker, site, Some(shown))
            }
            Obligation::Holds(site) if shown.reply.broken_asserts.contains(&origins[site]) => {
                assertion::in_a_body(checker, site, Some(shown))
            }
            _ => continue,
        };
        checker.report(ledger, obligation, finding);
    }
}

fn path_to(checker: &Checker, wanted: &Wanted, budget: &Budget) -> Found<Path> {
    let (from, shortcuts) =
        (checker.asked.from.map(|game| game.state()), Shortcuts { trimming: TRIMMING.get(), ..Shortcuts::NONE });
    let mut solution = reach(checker.model, wanted, from, shortcuts, budget);
    if solution.verdict == Verdict::Unknown {
        Err(solution.stopped.unwrap_or(Stop::Work))
    } else {
        Ok(solution.paths.pop())
    }
}

impl<'a> Prover<'a> for Sights {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(obligation, Obligation::Never(_))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        /// No one sight may take more than this part of the work.
        const PART: u64 = 8;
        let (whole, mut result) = (budget.share(steps), Ok(()));
        let mut open = ledger.open(|own| self.decides(checker, own));
        // A turn that is kept shows most, so those come first, and first of all the declarations that no turn has been of.
        let declaration = |action| checker.suspects.of_action(action);
        let is_seen = |&action: &ActionId| ledger.is_refuted(Obligation::Never(Sight::Accepted(action)));
        let seen: HashSet<_> = checker.model.playable().filter(is_seen).map(declaration).collect();
        if let Sights::Half(half) = *self {
            let mut unseen = IndexSet::new();
            open.retain(|own| match *own {
                Obligation::Never(Sight::Accepted(action)) if !seen.contains(&declaration(action)) => {
                    let (number, is_the_first) = unseen.insert_full(declaration(action));
                    is_the_first && number % 2 == half
                }
                _ => false,
            });
        }
        open.sort_by_key(|own| match *own {
            Obligation::Never(Sight::Accepted(action)) if !seen.contains(&declaration(action)) => 0,
            Obligation::Never(Sight::Kept(_) | Sight::Probe(_)) => 1,
            _ => 2,
        });
        let mut has_changed = true;
        for obligation in open {
            let Obligation::Never(sight) = obligation else { continue };
            if !ledger.is_open(obligation) {
                continue;
            } else if std::mem::take(&mut has_changed) && lints::absences(checker, ledger, None).open.is_empty() {
                return Ok(());
            }
            whole.look()?;
            match sight_of(checker, sight, &whole.share((steps / PART).max(FEWEST_STEPS))) {
                Ok(Some(path)) => tour::along(checker, &path, ledger),
                Ok(None) => ledger.prove(obligation),
                Err(stop) => result = Err(stop),
            }
            has_changed = !ledger.is_open(obligation);
        }
        result
    }
}

fn sight_of(checker: &Checker, sight: Sight, budget: &Budget) -> Found<Path> {
    let statement = |stmt: &Stmt| match (sight, &stmt.kind) {
        (Sight::Reached(part) | Sight::Kept(part), StmtKind::Mark(own)) => part == *own,
        (Sight::Mark(id), StmtKind::Mark(_)) => id == stmt.id,
        _ => false,
    };
    match sight {
        Sight::Probe(probe) => {
            Ok(checker.play_to(checker.probes.conditions[probe].clone(), true, budget)?.map(|game| game.path().clone()))
        }
        Sight::Faults(_) => Err(Stop::Work),
        _ => {
            let (action, even_if_undone) =
                (&|action| sight == Sight::Accepted(action), matches!(sight, Sight::Reached(_)));
            path_to(checker, &Wanted { statement: &statement, action, even_if_undone, may_end: true }, budget)
        }
    }
}
