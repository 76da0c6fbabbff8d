//! Follows the needs of the win back to what can never be had.

use crate::budget::Stop;
use crate::check::Checker;
use crate::check::survey::Survey;
use crate::dataflow::{Evaluator, Facts, Reach};
use crate::model::*;
use crate::source::Span;
use crate::symbolic::{EMPTY, Set};
use crate::words;
use hashbrown::HashSet;

/// A step that cannot be taken, and why not.
#[derive(Clone)]
struct Link {
    step: String,
    /// Completes "it needs …", and "after this …".
    need: String,
    lack: String,
    /// Refers back to the lack.
    that: &'static str,
    /// Whether all that it lacks is `you` being in its room.
    is_out_of_reach: bool,
    /// Whether it only takes `you` somewhere, and is out of reach itself.
    is_on_the_way: bool,
    /// Whether it needs a thing that is in the story, but not to be had.
    is_mislaid: bool,
    /// What some earlier step would have to write for this one to be possible.
    wants: Option<Want>,
    /// The link whose need this step would meet.
    serves: Option<usize>,
}

/// `you` in some rooms, or any change to another variable.
type Want = (VarId, Option<Values>);

/// From the win back to the root of the trouble.
#[derive(Default)]
pub struct Chain {
    links: Vec<Link>,
    is_circle: bool,
}

impl Chain {
    /// What a fatal move has cost.
    pub fn loss(&self) -> Option<String> {
        // A thing that lies out of reach is the loss, however it first came to be; and a circle adds nothing.
        let end = self
            .links
            .iter()
            .position(|link| link.is_mislaid)
            .map_or(self.links.len() - usize::from(self.is_circle), |at| at + 1);
        let real = || self.links[..end].iter().rev().filter(|link| !link.is_on_the_way);
        let link = real().find(|link| !link.is_out_of_reach).or(real().next())?;
        Some(format!("after this {}, and {} needs {}", link.lack, link.step, link.that))
    }

    /// Why there was never a win.
    pub fn story(&self) -> Vec<String> {
        const MOST_TOLD: usize = 6;
        let told: Vec<String> = self
            .links
            .iter()
            .filter(|link| !link.is_on_the_way)
            .map(|link| format!("{} needs {}", link.step, link.need))
            .collect();
        let ending = match self.links.last() {
            _ if self.is_circle => Some("so these needs go round in a circle".into()),
            Some(root) if root.need.ends_with("at once") => Some("each of those can be had, but never together".into()),
            root => root.map(|root| format!("but {}", root.lack)),
        };
        let skipped = told.len().saturating_sub(MOST_TOLD);
        let gap =
            (skipped > 0).then(|| format!("that needs {}, and in the end:", words::counted(skipped, "more step")));
        told.iter().take(1).cloned().chain(gap).chain(told.iter().skip(1 + skipped).cloned()).chain(ending).collect()
    }
}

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

    /// A simple condition as something needed, as something that can never be, and as a want.
    fn atom_phrases(&self, atom: &Cond, span: Span) -> (String, String, Option<Want>) {
        match atom {
            Cond::Is(var, values) => {
                let (need, lack) = self.phrases(*var, values);
                (need, lack, Some((*var, (*var == YOU).then(|| values.clone()))))
            }
            Cond::Same { things, holds: true } if matches!(**things, [Expr::Var(_), Expr::HERE]) => {
                let thing = things[0].value(&|var| var as Value) as ThingId;
                let name = &self.task.model.things[thing].name;
                (
                    format!("`{name}` in the room"),
                    format!("`{name}` can never be where you are{}", self.whereabouts(thing)),
                    Some((thing, None)),
                )
            }
            _ => {
                let line = self.checker.line(span);
                (format!("the test on line {line} to pass"), format!("the test on line {line} can never pass"), None)
            }
        }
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

    /// A fact as something needed, and as something that can never be.
    fn phrases(&self, var: VarId, values: &Values) -> (String, String) {
        let (need, lack) = self.plain_phrases(var, values);
        (
            need,
            if self.possible_at_all[var].overlaps(values) { format!("{lack} while the story goes on") } else { lack },
        )
    }

    fn plain_phrases(&self, var: VarId, values: &Values) -> (String, String) {
        let (model, values) = (self.task.model, values.intersection(&self.task.domains[var]));
        let Var { name, kind, .. } = &model.vars[var];
        match (kind, values.only()) {
            (VarKind::Location, Some(room)) if var == YOU => {
                (format!("you in `{}`", model.name_of(room)), format!("you can never get to `{}`", model.name_of(room)))
            }
            (VarKind::Location, Some(room)) => {
                let place =
                    if room == YOU as Value { "your hands".into() } else { format!("`{}`", model.name_of(room)) };
                (format!("`{name}` in {place}"), format!("`{name}` can never be in {place}{}", self.whereabouts(var)))
            }
            (VarKind::State, Some(value)) if model.is_a_once(var) => {
                let once = format!("the `once` on line {}", self.checker.line(model.vars[var].span));
                match value {
                    0 => (format!("{once} still to come"), format!("{once} can never run again")),
                    _ => (format!("{once} to have run"), format!("{once} can never run")),
                }
            }
            (VarKind::State, Some(value)) => {
                let how = if value == 1 { "set" } else { "clear" };
                (format!("`{name}` {how}"), format!("`{name}` can never be {how}"))
            }
            _ => {
                let fact = model.describe_fact(var, &values, &self.task.domains[var]);
                (format!("`{fact}`"), format!("`{fact}` can never hold"))
            }
        }
    }

    fn whereabouts(&self, thing: ThingId) -> String {
        match self.possible_at_all[thing].only() {
            Some(room) if room == OFFSCREEN as Value => " (it stays offscreen)".into(),
            Some(room) => format!(" (it stays in `{}`)", self.task.model.name_of(room)),
            None => String::new(),
        }
    }
}

/// Collects the tests that a turn must pass to run a statement that `is_it`, leaving out any that looks at
/// what the turn itself may have written. False if there is no such statement.
fn tests_before(
    task: &Task,
    block: &[Stmt],
    is_it: &impl Fn(&Stmt) -> bool,
    tests: &mut Vec<(Cond, Span)>,
    written: &mut Vec<VarId>,
) -> bool {
    let holds_it = |block: &[Stmt]| {
        let mut found = false;
        walk(block, &task.routines, &mut |stmt| found |= is_it(stmt));
        found
    };
    if !holds_it(block) {
        return false;
    }
    let has_several = block.chunks(1).filter(|stmt| holds_it(stmt)).nth(1).is_some();
    let mut is_found = false;
    for stmt in block {
        let mut test = |cond: Cond| {
            tests.extend(task.reads_of(&cond).iter().all(|var| !written.contains(var)).then_some((cond, stmt.span)))
        };
        let mut inner = None;
        match &stmt.kind {
            StmtKind::Guard(cond, _) => test(cond.clone()),
            _ if is_found => {}
            _ if has_several => is_found = holds_it(std::slice::from_ref(stmt)),
            StmtKind::If(arms, otherwise) if stmt.blocks().filter(|block| holds_it(block)).nth(1).is_some() => {
                let ways = arms.iter().filter(|(_, body)| holds_it(body)).map(|(cond, _)| cond.clone());
                test(Cond::any(ways.chain([Cond::Const(holds_it(otherwise))])));
                is_found = true;
            }
            StmtKind::If(arms, otherwise) if holds_it(std::slice::from_ref(stmt)) => {
                let taken = arms.iter().position(|(_, body)| holds_it(body));
                arms[..taken.unwrap_or(arms.len())].iter().for_each(|(cond, _)| test(cond.negated()));
                taken.inspect(|&at| test(arms[at].0.clone()));
                inner = Some(taken.map_or(otherwise, |at| &arms[at].1));
            }
            StmtKind::Call(routine) => inner = Some(&task.routines[*routine]),
            _ => inner = stmt.blocks().find(|block| holds_it(block)),
        }
        is_found |= is_it(stmt) || inner.is_some_and(|inner| tests_before(task, inner, is_it, tests, written));
        written.extend(task.writes(std::slice::from_ref(stmt)));
    }
    true
}

/// Whether a condition can never hold, with the simple parts of it that are to blame.
fn is_impossible(cond: &Cond, eval: Evaluator, facts: &Facts, atoms: &mut Vec<Cond>) -> bool {
    if eval.test(facts, cond).can_hold {
        return false;
    }
    match cond {
        Cond::All(parts) => parts.iter().any(|part| is_impossible(part, eval, facts, atoms)),
        Cond::Any(parts) => parts.iter().all(|part| is_impossible(part, eval, facts, atoms)),
        // A count that falls short lacks any one of the members that cannot be had.
        Cond::Among(sum, wanted)
            if eval.values(facts, sum).bounds().zip(wanted.bounds()).is_some_and(|(is, want)| is.1 < want.0) =>
        {
            let known = atoms.len();
            for (sign, term) in if let Expr::Sum(_, terms) = &**sum { &terms[..] } else { &[] } {
                if let (1, Expr::Truth(member)) = (sign, term) {
                    is_impossible(member, eval, facts, atoms);
                }
            }
            atoms.extend((atoms.len() == known).then(|| cond.clone()));
            true
        }
        atom => {
            atoms.push(atom.clone());
            true
        }
    }
}
