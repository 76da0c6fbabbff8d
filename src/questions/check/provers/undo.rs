//! Clears an action whose every turn can be undone, looking only at the few variables that it changes.
//!
//! One who holds back all time could then go back to where the story could be won, so the action is not to blame. This
//! needs no state space, and so still helps where the ladder is too hard. It tries every state that the variables'
//! values allow, so a no proves nothing.

use super::prelude::*;
use crate::engines::symbolic::{self, EMPTY, ENDED, Explorer, IDLE, Reductions, Rule, Rules, Set, System};
use crate::questions::check::abstraction::lean_task;
use crate::questions::check::blame::Suspect;
use hashbrown::HashSet;
use indexmap::IndexMap;

pub struct Undo;

/// Some variables, each with its value before a turn.
type Before = Vec<(VarId, Values)>;
/// The rules that are a whole turn, by what they change.
type Turns = IndexMap<Vec<VarId>, Vec<usize>>;

const PART_FOR_A_CASE: u64 = 16;

impl<'a> Prover<'a> for Undo {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(obligation, Obligation::Harmless(Suspect::Action(_)))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let (model, suspects, budget) = (checker.model, &checker.suspects, budget.share(steps));
        let held = suspects.optional(&lean_task(checker, Watch::Nothing, ledger, &budget)?, &suspects.holdable);
        let task = Task { start: Vec::new(), after_turn: Vec::new(), ..checker.sliced(&held, &budget)? };
        let system = System { begins_anywhere: true, ..symbolic::rules(&task, &budget)? };
        let mut doubted =
            HashSet::<Suspect>::from_iter(suspects.holdable.iter().flat_map(|&own| suspects.starters(model, own)));

        // The rules of each open action are kept by where they start from.
        let (mut turns, mut to_undo) = (Turns::new(), IndexMap::<Before, Vec<usize>>::new());
        for (number, rule) in system.rules.iter().enumerate().filter(|(_, rule)| !system.label(rule).is_probe) {
            let Some(suspect) = system.label(rule).action.map(|action| suspects.of_action(action)) else { continue };
            let changed = changed_by(rule, &system);
            match (system.phase_after(rule), cases(rule, &changed)) {
                (ENDED, _) => {}
                (IDLE, Some(cases)) => {
                    let is_open = ledger.is_open(Obligation::Harmless(suspect)) && !changed.is_empty();
                    cases
                        .into_iter()
                        .filter(|_| is_open)
                        .for_each(|before| to_undo.entry(before).or_default().push(number));
                    turns.entry(changed).or_default().push(number);
                }
                _ => _ = doubted.insert(suspect),
            }
        }

        let mut playing = system.domains.clone();
        (playing[system.phase], playing[model.ending]) = (Values::one(IDLE), Values::one(PLAYING));
        let mut explorer = Explorer::of(system, task.signature, Reductions::NONE, budget.clone())?;
        let anywhere = explorer.product(&playing)?;
        // Those that change least are the quickest, and one that is too hard must not cost the rest their turn.
        to_undo
            .sort_by_cached_key(|before, _| before.iter().map(|own| explorer.system.domains[own.0].len()).sum::<u64>());
        for (before, rules) in to_undo {
            let suspect = |rule: usize| Some((rule, suspects.of_action(explorer.label(rule).action?)));
            let open = Vec::from_iter(rules.into_iter().filter_map(suspect).filter(|own| !doubted.contains(&own.1)));
            if open.is_empty() {
                continue;
            }
            explorer.budget = budget.share(steps / PART_FOR_A_CASE);
            let rules = Vec::from_iter(open.iter().map(|own| own.0));
            let strays = straying(&mut explorer, anywhere, &before, &rules, &turns).unwrap_or(rules);
            doubted.extend(open.iter().filter(|own| strays.contains(&own.0)).map(|own| own.1));
        }
        ledger.prove_the_rest(
            |own| matches!(own, Obligation::Harmless(suspect @ Suspect::Action(_)) if !doubted.contains(&suspect)),
        );
        Ok(())
    }
}

/// Those of `rules` that can lead from `before` to where no turns that change only its variables lead back.
fn straying(
    explorer: &mut Explorer,
    anywhere: Set,
    before: &Before,
    rules: &[usize],
    turns: &Turns,
) -> Result<Vec<usize>, Stop> {
    explorer.budget.look()?;
    explorer.budget.spend(turns.len() / 4)?;
    let is_local = |changed: &[VarId]| changed.iter().all(|var| before.iter().any(|own| own.0 == *var));
    let ways_back =
        Vec::from_iter(turns.iter().filter(|(changed, _)| is_local(changed)).flat_map(|(_, rules)| rules).copied());
    let start = explorer.select(anywhere, before)?;
    let returning = explorer.reach_back(Rules::Listed(&ways_back), start, anywhere)?;
    let (astray, mut strays) = (explorer.without(anywhere, returning)?, Vec::new());
    for &rule in rules {
        strays.extend((explorer.step_into(Rules::Listed(&[rule]), start, astray)? != EMPTY).then_some(rule));
    }
    Ok(strays)
}

/// A tally is left out, since it comes back when its members do.
fn changed_by(rule: &Rule, system: &System) -> Vec<VarId> {
    rule.changes().map(|clause| clause.var).filter(|&var| var < system.phase).collect()
}

/// Each way that the variables which a rule changes can have been. `None` if there are too many.
fn cases(rule: &Rule, changed: &[VarId]) -> Option<Vec<Before>> {
    const MOST_CASES: u64 = 256;
    let mut cases = vec![Before::new()];
    for clause in rule.clauses.iter().filter(|clause| changed.contains(&clause.var)) {
        if clause.when.len().saturating_mul(cases.len() as u64) > MOST_CASES {
            return None;
        }
        let with = |before: &Before, value| [&before[..], &[(clause.var, Values::one(value))]].concat();
        cases = cases.iter().flat_map(|before| clause.when.iter().map(|value| with(before, value))).collect();
    }
    Some(cases)
}
