//! Leaves out actions such as "take all" that only do in one turn what other actions do in several.
//!
//! Such an action makes nothing reachable that was not, but it ties every thing to every other, and keeps rooms from
//! merging. So it is taken apart into its steps, and dropped if each step is matched by a whole turn of something else.
//! This is sound for what can be reached. It is sound for the action's own flaws only if none of its steps has any:
//! the caller must see that no [`Event::Doubt`] happens and that no stand-in is fatal.

use super::system::*;
use crate::model::program::*;
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeSet;

/// Stands for a step in a label, until [`settle`] has dealt with it.
const STEP_OF: ActionId = ActionId::MAX / 2;

/// The task with each likely shorthand, but for those `spared`, taken apart into its steps.
pub fn taken_apart<'m>(task: &Task<'m>, spared: &HashSet<ActionId>) -> Option<Task<'m>> {
    const FEWEST_STEPS: usize = 2;
    let has = |stmt: &Stmt, is_it: fn(&StmtKind) -> bool| {
        let mut found = false;
        walk(std::slice::from_ref(stmt), &task.routines, &mut |inner| found |= is_it(&inner.kind));
        found
    };
    let (writes, can_stop) = (
        |kind: &_| matches!(kind, StmtKind::Set(..)),
        |kind: &_| matches!(kind, StmtKind::Chance { .. } | StmtKind::Guard(_, Failure::Refusal(_))),
    );
    let mut moves = Vec::new();
    for candidate in &task.moves {
        let (tests, steps) =
            candidate.body.split_at(candidate.body.iter().position(|stmt| has(stmt, writes)).unwrap_or(0));
        let is_optional =
            |stmt: &Stmt| matches!(stmt.kind, StmtKind::If(..) | StmtKind::Mark(_)) && !has(stmt, can_stop);
        let is_shorthand = steps.iter().filter(|stmt| has(stmt, writes)).count() >= FEWEST_STEPS
            && steps.iter().all(is_optional)
            && !tests.iter().any(|stmt| has(stmt, |kind| matches!(kind, StmtKind::Chance { .. })))
            && task.writes(steps).iter().all(|&var| {
                var != POSITION
                    && var != task.signature.ending
                    && !matches!(task.signature.roles[var], Role::Scratch | Role::Waiting(_))
            });
        if is_shorthand && !spared.contains(&candidate.action) {
            moves.push(Move { body: tests.to_vec(), ..candidate.clone() });
            moves.extend(steps.iter().map(|step| Move {
                action: STEP_OF + candidate.action,
                scope: candidate.scope.clone(),
                takes_time: candidate.takes_time,
                body: vec![step.clone()],
                needs: Vec::new(),
            }));
        } else {
            moves.push(candidate.clone());
        }
    }
    (task.after_turn.is_empty() && moves.len() > task.moves.len()).then(|| Task { moves, ..task.clone() })
}

/// Turns the steps' rules into probes, and returns the actions that stand in for them. Fails with the actions that
/// have a step which nothing else matches.
pub fn settle(system: &mut System) -> Result<BTreeSet<ActionId>, HashSet<ActionId>> {
    let stand_ins = stand_ins(system)?;
    for mut rule in std::mem::take(&mut system.rules) {
        if system.label(&rule).action.is_some_and(|action| action >= STEP_OF) {
            let own = &system.label(&rule).events;
            let reached = own.iter().filter_map(|event| {
                if let Event::Reached(part, _) = event { Some(Event::Reached(*part, None)) } else { None }
            });
            let events: Vec<Event> = reached.chain(own.first().map(|_| Event::Doubt)).collect();
            rule.clauses.iter_mut().for_each(|clause| clause.change = Change::Keep);
            if events.is_empty() || !rule.tidy(&system.domains, system.phase) {
                continue;
            }
            rule.label =
                system.labels.insert_full(Label { action: None, events, is_probe: true, effort: None }).0 as u32;
        }
        system.rules.push(rule);
    }
    Ok(stand_ins)
}

fn stand_ins(system: &System) -> Result<BTreeSet<ActionId>, HashSet<ActionId>> {
    let owner = |rule: &Rule| system.label(rule).action?.checked_sub(STEP_OF);
    let changes = |rule: &Rule| rule.changes().map(|clause| (clause.var, clause.change)).collect::<Vec<_>>();
    let mut turns: HashMap<Vec<(VarId, Change)>, Vec<&Rule>> = HashMap::new();
    let is_whole_turn =
        |rule: &&Rule| system.phase_before(rule) == IDLE && system.phase_after(rule) == IDLE && owner(rule).is_none();
    system.rules.iter().filter(is_whole_turn).for_each(|rule| turns.entry(changes(rule)).or_default().push(rule));

    let (mut stand_ins, mut unmatched) = (BTreeSet::new(), HashSet::new());
    for (rule, owner) in
        system.rules.iter().filter(|rule| rule.changes().next().is_some()).filter_map(|rule| Some((rule, owner(rule)?)))
    {
        match turns.get(&changes(rule)).into_iter().flatten().find(|turn| turn.covers(rule)) {
            Some(turn) => stand_ins.extend(system.label(turn).action),
            None => unmatched.extend([owner]),
        }
    }
    if unmatched.is_empty() { Ok(stand_ins) } else { Err(unmatched) }
}
