//! Follows the needs of the win back to what can never be had.

mod chain;
mod obstacles;
mod phrases;

use crate::base::budget::{Budget, Stop};
use crate::base::source::Span;
use crate::base::words;
use crate::engines::dataflow::{Evaluator, Facts, Reach};
use crate::engines::symbolic::{EMPTY, Set};
use crate::model::*;
use crate::questions::check::Checker;
use crate::questions::check::state_space::StateSpace;
use chain::{Chain, Link, Want};
use hashbrown::HashSet;
use obstacles::{is_impossible, tests_before};
pub use phrases::need_of;

/// `future` is the exact set of what can follow, which shows more to be impossible.
pub fn why_no_win<'a>(
    checker: &Checker<'a>,

    future: Option<(&mut StateSpace<'a>, Set)>,
    budget: &Budget,
) -> Result<Chain, Stop> {
    let whole = checker.task(Watch::Nothing);
    let mut possible = Reach::of(&whole, budget)?.domains;
    // Each script is a step of its own.
    let apart = whole.rewritten(|block| filtered(block, &|stmt| !matches!(stmt.kind, StmtKind::Settle(_))));
    let mut tracer =
        Tracer { checker, budget, task: &apart, possible: Vec::new(), possible_at_all: possible.clone(), future };
    if let Some((space, future)) = &mut tracer.future {
        let resting = space.explorer.resting(*future)?;
        let at_all = space.explorer.values_in(resting);
        *future = space.explorer.idle(*future)?;
        let exact = space.explorer.values_in(*future);
        // A thread or a script may see values within a turn that no state between turns has.
        let mut seen_by_threads = whole.reads(&whole.after_turn);
        for Script { condition, routine, .. } in &checker.model.scripts {
            seen_by_threads.extend([whole.reads_of(condition), whole.reads(&whole.routines[*routine])].concat());
        }
        seen_by_threads.sort_unstable();
        for (var, values) in possible.iter_mut().enumerate() {
            if *future != EMPTY
                && space.task.domains[var].only().is_none()
                && seen_by_threads.binary_search(&var).is_err()
            {
                tracer.possible_at_all[var] = values.intersection(&at_all[var]);
                *values = values.intersection(&exact[var]);
            }
        }
    }
    tracer.possible = possible;
    tracer.trace()
}

struct Tracer<'t, 'a> {
    checker: &'t Checker<'a>,
    budget: &'t Budget<'t>,
    task: &'t Task<'a>,
    possible: Vec<Values>,
    /// The same, with the states in which the story has ended.
    possible_at_all: Vec<Values>,
    future: Option<(&'t mut StateSpace<'a>, Set)>,
}

impl Tracer<'_, '_> {
    fn trace(&mut self) -> Result<Chain, Stop> {
        let model = self.checker.model;
        let mut links = self.steps_for(&(model.ending, Some(Values::one(WON))), None)?;
        let (mut asked, mut next) = (HashSet::new(), 0);
        while let Some(link) = links.get(next) {
            if let Some(want) = link.wants.clone().filter(|want| asked.insert(want.clone())) {
                links.extend(self.steps_for(&want, Some(next))?);
            }
            next += 1;
        }
        let deepest =
            links.iter().rposition(|link| !link.is_out_of_reach).or(links.iter().rposition(|link| !link.is_on_the_way));
        let mut chain: Vec<Link> =
            std::iter::successors(deepest, |&at| links[at].serves).map(|at| links[at].clone()).collect();
        chain.reverse();
        let Some((root, earlier)) = chain.split_last() else { return Ok(Chain::default()) };

        let is_circle = root.wants.is_some() && earlier.iter().any(|link| link.wants == root.wants);
        Ok(Chain { links: chain, is_circle })
    }

    /// The steps that could meet a want, but are blocked by something else.
    fn steps_for(&mut self, (var, values): &Want, serves: Option<usize>) -> Result<Vec<Link>, Stop> {
        let (task, model) = (self.task, self.checker.model);
        let is_it = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Set(own, Expr::Const(value)) => {
                own == var && values.as_ref().is_none_or(|values| values.contains(*value))
            }
            StmtKind::Set(own, _) => own == var && values.is_none(),
            _ => false,
        };
        let moves = task.moves.iter().map(|candidate| (Some(candidate), None, &candidate.body[..]));
        let stages = task.after_turn.chunks(1).map(|stage| (None, None, stage));
        let scripts = model.scripts.iter().map(|script| (None, Some(script), &task.routines[script.routine][..]));
        let mut links = Vec::new();
        for (candidate, script, body) in moves.chain(stages).chain(scripts) {
            self.budget.tick()?;
            let mut tests = Vec::from_iter(script.map(|script| (script.condition.clone(), script.span)));
            if !tests_before(model, task, body, &is_it, &mut tests, &mut Vec::new()) {
                continue;
            }
            let step = match (candidate, script) {
                (Some(candidate), _) => format!("`{}`", model.command(candidate.action)),
                (_, Some(script)) => format!("the script on line {}", self.checker.line(script.span)),
                _ => self.stage_name(&body[0]),
            };
            let scope = candidate.map_or(&task.domains[YOU], |candidate| &candidate.scope);
            let link = Link {
                step,
                need: String::new(),
                lack: String::new(),

                is_out_of_reach: false,
                is_on_the_way: false,

                wants: None,
                serves,
            };
            let Some(link) = self.blocked(link, scope, &tests, candidate.is_some())? else { continue };
            // Taking a thing does not explain how it could come to be within reach.
            if *var == YOU || link.wants.as_ref().is_none_or(|want| want.0 != *var) {
                links.push(Link { is_on_the_way: *var == YOU && link.is_out_of_reach, ..link });
            }
        }
        Ok(links)
    }

    fn stage_name(&self, stage: &Stmt) -> String {
        let span = self.checker.model.origins[stage.site];
        let is_timer = self.checker.model.vars.iter().any(|var| var.span == span);
        if is_timer { "the timers".into() } else { format!("the thread on line {}", self.checker.line(span)) }
    }

    fn blocked(
        &mut self,
        link: Link,
        scope: &Values,
        tests: &[(Cond, Span)],
        is_between_turns: bool,
    ) -> Result<Option<Link>, Stop> {
        let (model, eval) = (self.checker.model, Evaluator::new(&self.possible));
        let Some(here) = eval.narrow(Facts::default(), &Expr::POSITION, scope) else {
            let (need, lack) = match scope.only() {
                Some(_) => self.phrases(YOU, scope),
                None => {
                    let rooms: Vec<String> =
                        self.possible[YOU].iter().map(|room| format!("`{}`", model.name_of(room))).collect();
                    let rooms = words::short_list(&rooms, 3, "or");
                    (
                        format!("you out of {rooms}, where another action replaces it"),
                        format!("you can never get out of {rooms}"),
                    )
                }
            };
            return Ok(Some(Link {
                need,
                lack,
                is_out_of_reach: true,
                wants: Some((YOU, Some(scope.clone()))),
                ..link
            }));
        };
        for (cond, span) in tests {
            let mut atoms = Vec::new();
            if !is_impossible(cond, eval, &here, &mut atoms) {
                continue;
            }
            // Of several ways to pass a test, the one that wants a thing is the likeliest to have been lost.
            atoms.sort_by_key(|atom| !matches!(atom, Cond::Is(var, _) if *var != YOU && *var < model.things.len()));
            let ways: Vec<(String, String, Option<Want>)> =
                atoms.iter().map(|atom| self.atom_phrases(atom, *span)).collect();
            let (mut needs, mut lacks): (Vec<&str>, Vec<&str>) =
                ways.iter().map(|way| (way.0.as_str(), way.1.as_str())).unzip();
            needs.dedup();
            lacks.dedup();
            let (need, lack) = (words::short_list(&needs, 3, "or"), words::short_list(&lacks, 3, "and"));

            return Ok(Some(Link { need, lack, wants: ways.first().and_then(|way| way.2.clone()), ..link }));
        }
        let clash = if is_between_turns { self.clash(scope, tests)? } else { Vec::new() };
        Ok(match &clash[..] {
            [] => None,
            [(need, lack)] => Some(Link { need: need.clone(), lack: lack.clone(), ..link }),
            _ => {
                let all = words::list(&clash.iter().map(|(need, _)| need).collect::<Vec<_>>(), "and");
                Some(Link {
                    need: format!("{all} at once"),
                    lack: format!("there is no way to have {all} at once"),
                    ..link
                })
            }
        })
    }

    /// A few of a step's needs that can each be met, but never together.
    fn clash(&mut self, scope: &Values, tests: &[(Cond, Span)]) -> Result<Vec<(String, String)>, Stop> {
        let Some((space, future)) = &mut self.future else { return Ok(Vec::new()) };
        let conjuncts = tests.iter().flat_map(|(cond, _)| cond.conjuncts());
        let mut facts = Facts::default().with(YOU, scope.clone());
        for cond in
            conjuncts.filter(|cond| matches!(cond, Cond::Is(var, _) if space.task.domains[*var].only().is_none()))
        {
            facts = Evaluator::new(&self.task.domains).assume(facts.clone(), cond, true).unwrap_or(facts);
        }
        let mut needs: Vec<(VarId, Values)> =
            facts.iter().filter(|(var, _)| space.task.domains[*var].only().is_none()).cloned().collect();
        if space.explorer.select(*future, &needs)? != EMPTY {
            return Ok(Vec::new());
        }
        for at in (0..needs.len()).rev() {
            let need = needs.remove(at);
            if space.explorer.select(*future, &needs)? != EMPTY {
                needs.insert(at, need);
            }
        }
        Ok(needs.iter().map(|(var, values)| self.phrases(*var, values)).collect())
    }
}
