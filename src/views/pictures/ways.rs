//! The ways from room to room, read off the code. It misses none, but may show one that no play can take.

use crate::base::budget::{Budget, Stop};
use crate::base::source::Span;
use crate::engines::dataflow::{Evaluator, Facts, Needs, Post};
use crate::model::*;
use indexmap::IndexMap;

pub struct Exit {
    /// `None` for almost anywhere.
    pub from: Option<ThingId>,
    /// `None` for wherever something else is.
    pub to: Option<ThingId>,
    /// `None` for a thread or a script.
    pub action: Option<ActionId>,
    /// `None` if it is always open. The list is what it is known to need, and may be empty.
    pub condition: Option<Vec<String>>,
    pub span: Span,
}

/// The task must be folded.
pub fn ways(model: &Model, task: &Task, budget: &Budget) -> Result<Vec<Exit>, Stop> {
    /// A line for each room would hide the map.
    const MANY: usize = 5;
    let commands =
        task.moves.iter().map(|one| (Some(one.action), &one.body[..], &one.scope, model.actions[one.action].span));
    let stages = task.after_turn.chunks(1).map(|stage| (None, stage, &task.domains[YOU], model.origins[stage[0].site]));
    let mut all = Vec::new();
    for (action, body, scope, span) in commands.chain(stages).filter(|(_, body, ..)| task.writes(body).contains(&YOU)) {
        let mut by_target: IndexMap<Option<ThingId>, Vec<Exit>> = IndexMap::new();
        for from in scope.iter() {
            budget.spend(64)?;
            let targets = arrivals(task, body, from).without(&Values::one(from));
            let targets = if targets.len() > MANY as u64 { vec![None] } else { targets.iter().map(Some).collect() };
            for to in targets {
                let Some(condition) = condition(model, task, body, from, to) else { continue };
                let to = to.map(|room| room as ThingId);
                by_target.entry(to).or_default().push(Exit {
                    from: Some(from as ThingId),
                    to,
                    action,
                    condition,
                    span,
                });
            }
        }
        for mut ways in by_target.into_values() {
            if ways.len() > MANY && 2 * ways.len() as u64 > task.domains[YOU].len() {
                let shared = ways.iter().filter_map(|way| way.condition.clone()).reduce(|mut shared, own| {
                    shared.retain(|need| own.contains(need));
                    shared
                });
                ways = vec![Exit { from: None, condition: shared, ..ways.remove(0) }];
            }
            all.extend(ways);
        }
    }
    Ok(all)
}

fn standing_in(task: &Task, room: Value) -> Facts {
    Facts::default().with(YOU, Values::one(room)).with(task.signature.ending, Values::one(PLAYING))
}

fn arrivals(task: &Task, body: &[Stmt], from: Value) -> Values {
    let eval = Evaluator::new(&task.domains);
    Post::new(eval)
        .of(task, body, standing_in(task, from))
        .map(|after| eval.get(&after, YOU).clone())
        .unwrap_or_default()
}

/// As [`Exit::condition`]; `None` if it turns out never to be open.
fn condition(model: &Model, task: &Task, body: &[Stmt], from: Value, to: Option<Value>) -> Option<Option<Vec<String>>> {
    let eval = Evaluator::new(&task.domains);
    let arrives = Cond::Is(YOU, to.map_or(Values::one(from).complement(), Values::one));
    let last = Stmt::ghost(StmtKind::Guard(arrives, Failure::Refusal(None)));
    let body = [body, &[last]].concat();
    let attempt = Move { action: 0, scope: Values::one(from), takes_time: false, body, needs: Vec::new() };
    let needs = eval.informative(&Needs::of(task, &attempt).to_be_accepted?).into_iter();
    let needs = needs.filter(|(var, _)| *var != YOU && *var != model.ending && !model.vars[*var].kind.is_temporary());
    let needs: Vec<String> = needs.map(|(var, values)| super::phrase(model, task, var, &values)).collect();

    let mut post = Post::new(eval);
    post.of(task, &attempt.body, standing_in(task, from))?;
    let mut can_fail = false;
    walk(&attempt.body, &task.routines, &mut |stmt| {
        let is_a_refusal = matches!(stmt.kind, StmtKind::Guard(_, Failure::Refusal(_)));
        can_fail |= is_a_refusal && post.tests.iter().any(|((id, _), test)| *id == stmt.id && test.can_fail);
    });
    Some((can_fail || !needs.is_empty()).then_some(needs))
}
