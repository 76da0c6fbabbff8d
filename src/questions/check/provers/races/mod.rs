//! Whether the order of two scripts matters.
//!
//! Scripts that touch nothing in common commute, and so do those that never wait together. For the rest there is a
//! `comparison` of the two orders.

mod comparison;
mod rivals;

use super::prelude::*;
use crate::engines::dataflow::Reach;
use crate::engines::symbolic::{self, Event, Reductions};
use crate::questions::check::abstraction::{Abstraction, Coarseness, Holding, holdable_in, lean_task};
use crate::questions::check::lints::{self, race};
use comparison::Comparison;
use hashbrown::HashSet;
use indexmap::IndexMap;

type Pair = [ScriptId; 2];

pub struct Races;

/// Asks only which scripts ever wait together: first of the rules alone, and then of an abstraction.
pub struct Meetings;

impl<'a> Prover<'a> for Races {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(obligation, Obligation::Commute(_)) || obligation == lints::obligation_of("race")
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let budget = budget.share(steps);
        let pairs = open_pairs(checker, ledger, &budget)?;
        if pairs.is_empty() {
            return Ok(());
        }
        let (mut space, met) = meetings(checker, &pairs, budget.clone())?;
        ledger.prove_the_rest(|own| matches!(own, Obligation::Commute(pair) if !met.contains_key(&pair)));
        if met.is_empty() {
            return Ok(());
        }
        // The tests of statements that only print would split the states for nothing.
        let whole = Task::win(checker.model);
        let (silent, domains) = (checker.model.with_the_code_of(&whole), Reach::of(&whole, &budget)?.domains);
        let (mut result, share) = (Ok(()), budget.steps_left() / met.len() as u64);
        for (pair, rules) in met {
            space.explorer.budget = budget.share(share);
            match (Comparison { checker, silent: &silent, domains: &domains, pair, space: &mut space }).race(&rules) {
                Ok(None) => ledger.prove(Obligation::Commute(pair)),
                Ok(Some((shown, how))) => {
                    ledger.refute(Obligation::Commute(pair), vec![race::finding(checker, &shown, pair, how)])
                }
                Err(stop) => result = Err(stop),
            }
        }
        result
    }
}

fn open_pairs(checker: &Checker, ledger: &mut Ledger, budget: &Budget) -> Result<Vec<Pair>, Stop> {
    if ledger.is_open(lints::obligation_of("race")) {
        rivals::rivals(checker.model, budget)?.into_iter().for_each(|pair| ledger.add(Obligation::Commute(pair)));
        ledger.prove(lints::obligation_of("race"));
    }
    let as_pair = |open| if let Obligation::Commute(pair) = open { Some(pair) } else { None };
    Ok(ledger.open(|_| true).into_iter().filter_map(as_pair).collect())
}

impl<'a> Prover<'a> for Meetings {
    fn decides(&self, checker: &Checker, obligation: Obligation) -> bool {
        Races.decides(checker, obligation)
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let budget = budget.share(steps);
        let mut pairs = open_pairs(checker, ledger, &budget)?;
        let lean = lean_task(checker, Watch::Nothing, ledger, &budget)?;
        for in_play in [false, true] {
            if pairs.is_empty() {
                break;
            }
            let task = with_meetings(checker, lean.clone(), &pairs);
            let events: HashSet<Event> = if in_play {
                let (holdable, clocks) = holdable_in(checker, &task, &budget)?;
                let holding = Holding { holdable: &holdable, freely: clocks, ranks: clocks };
                Abstraction::of(checker, &task, holding, Coarseness::COARSEST, budget.clone())?.events()?
            } else {
                let system = symbolic::rules(&checker.sliced(&task, &budget)?, &budget)?;
                system.rules.iter().flat_map(|rule| &system.label(rule).events).copied().collect()
            };
            let met: HashSet<Pair> = events
                .iter()
                .filter_map(|event| if let Event::Reached(number, _) = event { Some(pairs[*number]) } else { None })
                .collect();
            pairs.extract_if(.., |pair| !met.contains(pair)).for_each(|pair| ledger.prove(Obligation::Commute(pair)));
        }
        Ok(())
    }
}

/// The task must have no marks of its own, so that a mark can stand for a pair.
fn with_meetings<'a>(checker: &Checker, mut task: Task<'a>, pairs: &[Pair]) -> Task<'a> {
    let model = checker.model;
    for (number, [first, second]) in pairs.iter().enumerate() {
        let meet = Cond::all([is_waiting(model.scripts[*second].waiting), model.playing()]);
        let mark = Stmt { id: StmtId::MAX - number as StmtId, ..Stmt::ghost(StmtKind::Mark(number)) };
        task.routines[model.scripts[*first].routine]
            .insert(0, mark.with(StmtKind::If(vec![(meet, vec![mark.clone()])], Vec::new())));
    }
    task
}

/// Those of the pairs that can meet, each with the rules that show it.
fn meetings<'a>(
    checker: &Checker<'a>,
    pairs: &[Pair],
    budget: Budget<'a>,
) -> Result<(StateSpace<'a>, IndexMap<Pair, Vec<usize>>), Stop> {
    let task = with_meetings(checker, Task::win(checker.model), pairs);
    // The background is kept as it is, since a pair may meet in it after any action.
    let reductions = Reductions { shorthands: false, background: false, ..checker.reductions() };
    let mut space = StateSpace::of(checker.sliced(&task, &budget)?, reductions, budget)?;
    let mut met: IndexMap<Pair, Vec<usize>> = IndexMap::new();
    for rule in space.happening(|event| matches!(event, Event::Reached(..)), space.reachable)? {
        for event in &space.explorer.label(rule).events {
            if let Event::Reached(number, _) = event {
                met.entry(pairs[*number]).or_default().push(rule);
            }
        }
    }
    met.sort_keys();
    Ok((space, met))
}
