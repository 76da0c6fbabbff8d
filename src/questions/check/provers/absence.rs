//! Proves assertions on abstractions that keep only what each is about.

use super::Wishes;
use super::prelude::*;
use crate::engines::symbolic::{EMPTY, Event, Rules};
use crate::questions::check::abstraction::{Abstraction, Coarseness, Holding, Widening, holdable_in, lean_task};
use crate::questions::check::obligation::of_statement;
use hashbrown::HashSet;

#[derive(Default)]
pub struct Absence {
    /// The abstractions that have been worked out in full, by the first obligation that they were for.
    done: HashSet<(Obligation, Time, Widening)>,
    /// Whether the searches have had their turn.
    has_waited: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Time {
    /// The clocks may be held back, which is sound only for what never happens.
    Held,
    Real,
}

impl<'a> Prover<'a> for Absence {
    fn decides(&self, checker: &Checker, obligation: Obligation) -> bool {
        match obligation {
            Obligation::Claim(claim) => matches!(
                checker.model.assertions[claim].claim,
                Claim::Always(_) | Claim::Reachable(_) | Claim::Whenever { .. }
            ),
            _ => matches!(obligation, Obligation::Holds(_)),
        }
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let (mut result, mut too_hard) = (Ok(()), Vec::new());
        for way in Widening::ALL.into_iter().flat_map(|widening| [(Time::Held, widening), (Time::Real, widening)]) {
            // What must never happen is asked all at once.
            let (safety, others): (Vec<Obligation>, Vec<Obligation>) =
                ledger.open(|open| self.decides(checker, open)).into_iter().partition(|&own| is_safety(checker, own));
            let groups = [safety].into_iter().chain(
                others
                    .into_iter()
                    .filter(|&own| way.0 == Time::Real && (self.has_waited || !Wishes.decides(checker, own)))
                    .map(|own| vec![own]),
            );
            for group in groups.filter(|group| !group.is_empty()) {
                // What is finer than one that was too hard would be harder still.
                if too_hard.contains(&group[0]) {
                    continue;
                }
                if !self.done.contains(&(group[0], way.0, way.1)) {
                    match prove(checker, &group, way, ledger, &budget.share(steps)) {
                        Ok(()) => _ = self.done.insert((group[0], way.0, way.1)),
                        Err(stop) => {
                            result = budget.look().and(Err(stop));
                            too_hard.push(group[0]);
                        }
                    }
                }
            }
        }
        if std::mem::replace(&mut self.has_waited, true) { result } else { result.and(Err(Stop::Work)) }
    }
}

fn is_safety(checker: &Checker, obligation: Obligation) -> bool {
    !matches!(obligation, Obligation::Claim(claim) if !matches!(checker.model.assertions[claim].claim, Claim::Always(_)))
}

fn prove<'a>(
    checker: &Checker<'a>,
    group: &[Obligation],
    (time, widening): (Time, Widening),
    ledger: &mut Ledger,
    budget: &Budget<'a>,
) -> Result<(), Stop> {
    let is_wanted = |stmt: &Stmt| {
        !matches!(stmt.kind, StmtKind::Assert(..)) || of_statement(stmt).is_some_and(|own| group.contains(&own))
    };
    let mut task = lean_task(checker, Watch::Asserts, ledger, budget)?.rewritten(|block| filtered(block, &is_wanted));
    let claims = Vec::from_iter(
        group.iter().filter_map(|own| if let Obligation::Claim(claim) = own { Some(*claim) } else { None }),
    );
    (task.goal, task.probes) = (Cond::Const(false), vec![Cond::Const(false); checker.probes.conditions.len()]);
    for &claim in &claims {
        let asked = if is_safety(checker, Obligation::Claim(claim)) { 1 } else { 2 };
        checker.probes.claims[claim][..asked]
            .iter()
            .flatten()
            .for_each(|&probe| task.probes[probe] = checker.probes.conditions[probe].clone());
    }
    let (holdable, clocks) = holdable_in(checker, &task, budget)?;
    let freely = if time == Time::Held { clocks } else { 0 };
    if !widening.is_news(checker, &task) {
        return Ok(());
    }
    let way_is_first = time == Time::Held && widening == Widening::Renewables;
    let holding = Holding { holdable: &holdable, freely, ranks: freely };
    let mut space =
        Abstraction::of(checker, &task, holding, Coarseness { widening, is_lax: way_is_first }, budget.clone())?;
    let (events, reachable, play) = (space.events()?, space.reachable, space.play(0));
    ledger.prove_the_rest(|own| matches!(own, Obligation::Holds(site) if group.contains(&own) && !events.contains(&Event::BrokenAssert(site))));
    for claim in claims {
        let [about, given] = checker.probes.claims[claim];
        let holds = if is_safety(checker, Obligation::Claim(claim)) {
            !events.contains(&Event::Holds(about))
        } else {
            let wanted = space.satisfying(reachable, about)?;
            let in_reach = space.explorer.reach_back(Rules::Listed(&play), wanted, reachable)?;
            let sources = if given.is_some() { space.satisfying(reachable, given)? } else { space.explorer.initial };
            space.explorer.without(sources, in_reach)? == EMPTY
        };
        if holds {
            ledger.prove(Obligation::Claim(claim));
        }
    }
    Ok(())
}
