//! Follows the needs of the win back to what can never be had.

mod chain;
mod obstacles;
mod phrases;

use crate::budget::Stop;
use crate::check::Checker;
use crate::check::survey::Survey;
use crate::dataflow::{Evaluator, Facts, Reach};
use crate::model::*;
use crate::source::Span;
use crate::symbolic::{EMPTY, Set};
use crate::words;
use chain::{Chain, Link, Want};
use hashbrown::HashSet;
use obstacles::{is_impossible, tests_before};

/// From `state`, or from the start. `future` is the exact set of what can follow, which shows more to be impossible.
pub(in crate::check) fn why_no_win<'a>(
    checker: &Checker<'a>,
    state: Option<&State>,
    future: Option<(&mut Survey<'a>, Set)>,
) -> Result<Chain, Stop> {
    let whole = Task::win(checker.model);
    let task = state.map_or(whole.clone(), |state| whole.clone().from_state(state.clone()));
    let mut possible = Reach::of(&task, checker.budget)?.domains;
    // Each script is a step of its own.
    let apart = whole.rewritten(|block| filtered(block, &|stmt| !matches!(stmt.kind, StmtKind::Settle(_))));
    let mut tracer = Tracer { checker, task: &apart, possible: Vec::new(), possible_at_all: possible.clone(), future };
    if let Some((survey, future)) = &mut tracer.future {
        let resting = survey.explorer.resting(*future)?;
        let at_all = survey.explorer.values_in(resting);
        *future = survey.explorer.idle(*future)?;
        let exact = survey.explorer.values_in(*future);
        // A thread or a script may see values within a turn that no state between turns has.
        let mut seen_by_threads = whole.reads(&whole.after_turn);
        for Script { condition, routine, .. } in &checker.model.scripts {
            seen_by_threads.extend([whole.reads_of(condition), whole.reads(&whole.routines[*routine])].concat());
        }
        seen_by_threads.sort_unstable();
        for (var, values) in possible.iter_mut().enumerate() {
            if *future != EMPTY
                && survey.task.domains[var].only().is_none()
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
    task: &'t Task<'a>,
    possible: Vec<Values>,
    /// The same, with the states in which the story has ended.
    possible_at_all: Vec<Values>,
    future: Option<(&'t mut Survey<'a>, Set)>,
}

impl Tracer<'_, '_> {
    fn trace(&mut self) -> Result<Chain, Stop> {
        let model = self.task.model;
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
        let (task, model) = (self.task, self.task.model);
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
            self.checker.budget.tick()?;
            let mut tests = Vec::from_iter(script.map(|script| (script.condition.clone(), script.span)));
            if !tests_before(task, body, &is_it, &mut tests, &mut Vec::new()) {
                continue;
            }
            let step = match (candidate, script) {
                (Some(candidate), _) => format!("`{}`", model.command(candidate.action)),
                (_, Some(script)) => format!("the script on line {}", self.checker.line(script.span)),
                _ => self.checker.cause_at(&body[0]).name,
            };
            let scope = candidate.map_or(&task.domains[YOU], |candidate| &candidate.scope);
            let link = Link {
                step,
                need: String::new(),
                lack: String::new(),
                that: "that",
                is_out_of_reach: false,
                is_on_the_way: false,
                is_mislaid: false,
                wants: None,
                serves,
            };
            let Some(link) = self.blocked(link, scope, &tests, candidate.is_some())? else { continue };
            // Taking a thing does not explain how it could come to be within reach.
            if *var == YOU || link.wants.as_ref().is_none_or(|want| want.0 != *var) {
                let is_mislaid = |&(thing, _): &Want| {
                    thing != YOU
                        && thing < model.things.len()
                        && self.possible[thing].only() != Some(OFFSCREEN as Value)
                };
                links.push(Link {
                    is_on_the_way: *var == YOU && link.is_out_of_reach,
                    is_mislaid: link.wants.as_ref().is_some_and(is_mislaid),
                    ..link
                });
            }
        }
        Ok(links)
    }

    fn blocked(
        &mut self,
        link: Link,
        scope: &Values,
        tests: &[(Cond, Span)],
        is_between_turns: bool,
    ) -> Result<Option<Link>, Stop> {
        let (model, eval) = (self.task.model, Evaluator::new(&self.possible));
        let Some(here) = eval.narrow(Facts::default(), &Expr::HERE, scope) else {
            let ((need, lack), that) = match scope.only() {
                Some(_) => (self.phrases(YOU, scope), "you there"),
                None => {
                    let rooms: Vec<String> =
                        self.possible[YOU].iter().map(|room| format!("`{}`", model.name_of(room))).collect();
                    let rooms = words::short_list(&rooms, 3, "or");
                    (
                        (
                            format!("you out of {rooms}, where another action replaces it"),
                            format!("you can never get out of {rooms}"),
                        ),
                        "you somewhere that does not replace it",
                    )
                }
            };
            return Ok(Some(Link {
                need,
                lack,
                that,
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
            let that = if lacks.len() > 1 { "one of those" } else { "that" };
            return Ok(Some(Link { need, lack, that, wants: ways.first().and_then(|way| way.2.clone()), ..link }));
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
        let Some((survey, future)) = &mut self.future else { return Ok(Vec::new()) };
        let conjuncts = tests.iter().flat_map(|(cond, _)| cond.conjuncts());
        let mut facts = Facts::default().with(YOU, scope.clone());
        for cond in
            conjuncts.filter(|cond| matches!(cond, Cond::Is(var, _) if survey.task.domains[*var].only().is_none()))
        {
            facts = Evaluator::new(&self.task.domains).assume(facts.clone(), cond, true).unwrap_or(facts);
        }
        let mut needs: Vec<(VarId, Values)> =
            facts.iter().filter(|(var, _)| survey.task.domains[*var].only().is_none()).cloned().collect();
        if survey.explorer.select(*future, &needs)? != EMPTY {
            return Ok(Vec::new());
        }
        for at in (0..needs.len()).rev() {
            let need = needs.remove(at);
            if survey.explorer.select(*future, &needs)? != EMPTY {
                needs.insert(at, need);
            }
        }
        Ok(needs.iter().map(|(var, values)| self.phrases(*var, values)).collect())
    }
}
