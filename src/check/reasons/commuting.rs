//! Whether the order of two scripts can matter. Both answers err on the side of "it can".

use crate::budget::{Budget, Stop};
use crate::model::*;
use fixedbitset::FixedBitSet;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The variables that are a turn's result. Once the story has ended, only how it did.
pub fn outcome(model: &Model, has_ended: bool) -> impl Iterator<Item = VarId> {
    let rest = (0..model.vars.len()).filter(move |&var| !has_ended && !model.vars[var].kind.is_temporary());
    model.endings.iter().map(|ending| ending.var).chain([model.ending]).chain(rest)
}

/// The pairs of `when` scripts of which one, with all that it may wake, writes what the other reads or writes.
pub fn rivals(model: &Model, budget: &Budget) -> Result<Vec<[ScriptId; 2]>, Stop> {
    let whens: Vec<ScriptId> =
        (0..model.scripts.len()).filter(|&id| model.scripts[id].kind == ScriptKind::When).collect();
    if whens.len() < 2 {
        return Ok(Vec::new());
    }
    let task = Task::win(model);
    let own: Vec<[Vec<VarId>; 2]> = model
        .scripts
        .iter()
        .map(|script| &task.routines[script.routine])
        .map(|body| [task.reads(body), task.writes(body)])
        .collect();
    let mut footprints = Vec::new();
    for &first in &whens {
        let [mut used, mut written] = [0; 2].map(|_| FixedBitSet::with_capacity(model.vars.len()));
        let (mut todo, mut seen) = (vec![first], BTreeSet::from([first]));
        while let Some([reads, writes]) = todo.pop().map(|script| &own[script]) {
            budget.spend(1 + reads.len() + writes.len())?;
            for &var in writes {
                match model.vars[var].kind {
                    VarKind::Waiting(woken) => todo.extend(seen.insert(woken).then_some(woken)),
                    kind => written.set(var, !kind.is_temporary()),
                }
            }
            used.extend(reads.iter().chain(writes).copied());
        }
        footprints.push((first, used, written));
    }
    let mut pairs = Vec::new();
    // A script that changes nothing can only print something else.
    footprints.retain(|(_, _, written)| !written.is_clear());
    for (first, used, written) in &footprints {
        budget.spend(footprints.len() * (1 + model.vars.len() / 256))?;
        let clashing = footprints.iter().filter(|other| !written.is_disjoint(&other.1) || !used.is_disjoint(&other.2));
        pairs.extend(clashing.filter(|other| other.0 != *first).map(|other| [*first, other.0]));
    }
    Ok(pairs)
}

/// What must hold, with just these two waiting, for their cascade to end differently in the other order.
pub fn may_differ(model: &Model, [first, second]: [ScriptId; 2], budget: &Budget) -> Result<Cond, Stop> {
    let ends = |order: [ScriptId; 2]| Way { queue: order.into(), ..Way::default() }.settle(model, 0);
    let Some((ours, theirs)) = ends([first, second]).zip(ends([second, first])) else { return Ok(Cond::Const(true)) };
    budget.spend(ours.len() * theirs.len() * (1 + model.vars.len() / 16))?;
    let mut cases = Vec::new();
    for (a, b) in ours.iter().filter(|way| !way.is_undone).flat_map(|a| theirs.iter().map(move |b| (a, b))) {
        let has_ended = a.value(model.ending, model) != Expr::Const(PLAYING);
        let written = outcome(model, has_ended).filter(|var| a.values.contains_key(var) || b.values.contains_key(var));
        let differs = written.map(|var| match (a.value(var, model), b.value(var, model)) {
            (ours, theirs) if ours == theirs => Cond::Const(false),
            (ours, theirs) if model.vars[var].kind.holds_a_room() => Cond::same_thing(ours, theirs).negated(),
            (ours, theirs) => Cond::among(Expr::sum([(1, ours), (-1, theirs)]), Values::one(0).complement()),
        });
        let differs = Cond::any(differs.chain([Cond::Const(b.is_undone)]));
        cases.push(Cond::all(a.tests.iter().chain(&b.tests).cloned().chain([differs])));
    }
    Ok(if cases.iter().filter(|case| **case != Cond::Const(false)).count() > MOST_WAYS {
        Cond::Const(true)
    } else {
        Cond::any(cases)
    })
}

const MOST_WAYS: usize = 48;
const MOST_SCRIPTS: usize = 12;

/// One way through a cascade, in terms of the state that it began in. Each method gives up with `None`.
#[derive(Clone, Default)]
struct Way {
    tests: Vec<Cond>,
    values: BTreeMap<VarId, Expr>,
    queue: VecDeque<ScriptId>,
    is_undone: bool,
}

impl Way {
    fn settle(mut self, model: &Model, scripts_run: usize) -> Option<Vec<Way>> {
        let Some(script) = self.queue.pop_front().filter(|_| !self.is_undone) else { return Some(vec![self]) };
        (scripts_run < MOST_SCRIPTS).then_some(())?;
        let ways = self.block(&model.routines[model.scripts[script].routine], model)?;
        Way::each(ways, |way| way.settle(model, scripts_run + 1))
    }

    fn each(ways: Vec<Way>, mut go_on: impl FnMut(Way) -> Option<Vec<Way>>) -> Option<Vec<Way>> {
        ways.into_iter().try_fold(Vec::new(), |mut all, way| {
            all.extend(go_on(way)?);
            (all.len() <= MOST_WAYS).then_some(all)
        })
    }

    fn block(self, block: &[Stmt], model: &Model) -> Option<Vec<Way>> {
        block.iter().try_fold(vec![self], |ways, stmt| Way::each(ways, |way| way.statement(stmt, model)))
    }

    fn statement(mut self, stmt: &Stmt, model: &Model) -> Option<Vec<Way>> {
        match &stmt.kind {
            _ if self.is_undone => {}
            StmtKind::Set(var, value) => match model.vars[*var].kind {
                VarKind::Waiting(script) if *value == Expr::Const(1) && !self.queue.contains(&script) => {
                    self.queue.push_back(script)
                }
                VarKind::Waiting(_) => {}
                _ => _ = self.values.insert(*var, self.expr(value, model)?),
            },
            StmtKind::Guard(cond, _) => {
                let [passes, fails] = self.split(cond, model)?;
                return Some(passes.into_iter().chain(fails.map(|way| Way { is_undone: true, ..way })).collect());
            }
            StmtKind::If(arms, otherwise) => {
                let (mut ways, mut rest) = (Vec::new(), Some(self));
                for (cond, body) in arms {
                    let Some(way) = rest else { break };
                    let [taken, passed] = way.split(cond, model)?;
                    ways.extend(Way::each(taken.into_iter().collect(), |way| way.block(body, model))?);
                    rest = passed.filter(|_| ways.len() <= MOST_WAYS);
                }
                ways.extend(Way::each(rest.into_iter().collect(), |way| way.block(otherwise, model))?);
                return Some(ways);
            }
            StmtKind::Call(routine) => return self.block(&model.routines[*routine], model),
            StmtKind::Chance { .. } | StmtKind::Settle(_) => return None,
            StmtKind::Say(_) | StmtKind::Mark(_) | StmtKind::Assert(..) => {}
        }
        Some(vec![self])
    }

    fn split(self, cond: &Cond, model: &Model) -> Option<[Option<Way>; 2]> {
        let holds = self.cond(cond, model)?;
        let fails = holds.negated();
        Some([(&holds, &fails), (&fails, &holds)].map(|(test, other)| {
            let mut way = (*test != Cond::Const(false) && !self.tests.contains(other)).then(|| self.clone())?;
            way.tests.push(test.clone());
            Some(way)
        }))
    }

    fn value(&self, var: VarId, model: &Model) -> Expr {
        let is_known = var == model.ending || model.vars[var].kind.is_temporary();
        self.values.get(&var).cloned().unwrap_or(if is_known { Expr::Const(0) } else { Expr::Var(var) })
    }

    fn expr(&self, expr: &Expr, model: &Model) -> Option<Expr> {
        Some(match expr {
            Expr::Const(_) => expr.clone(),
            Expr::Var(var) => self.value(*var, model),
            Expr::LocationOf(_) if self.has_moved_a_room(model) => return None,
            Expr::LocationOf(room) => Expr::location_of(self.expr(room, model)?),
            Expr::Truth(cond) => Expr::truth(self.cond(cond, model)?),
            Expr::Sum(constant, terms) => {
                let terms = terms.iter().map(|(sign, term)| Some((*sign, self.expr(term, model)?)));
                let sum = Expr::sum(terms.chain([Some((1, Expr::Const(*constant)))]).collect::<Option<Vec<_>>>()?);
                let mut size = 0;
                sum.each_read(&mut |_| size += 1);
                Some(sum).filter(|_| size <= MOST_WAYS)?
            }
        })
    }

    fn cond(&self, cond: &Cond, model: &Model) -> Option<Cond> {
        let signed = |cond: Cond, holds: bool| if holds { cond } else { cond.negated() };
        let each = |parts: &[Cond]| parts.iter().map(|part| self.cond(part, model)).collect::<Option<Vec<_>>>();
        Some(match cond {
            Cond::Const(_) => cond.clone(),
            Cond::Is(var, values) => Cond::among(self.value(*var, model), values.clone()),
            Cond::Among(expr, values) => Cond::among(self.expr(expr, model)?, values.clone()),
            Cond::Same { things, holds } => {
                signed(Cond::same_thing(self.expr(&things[0], model)?, self.expr(&things[1], model)?), *holds)
            }
            Cond::Within { .. } if self.values.range(..model.things.len()).next().is_some() => return None,
            Cond::Within { .. } => cond.clone(),
            Cond::All(parts) => Cond::all(each(parts)?),
            Cond::Any(parts) => Cond::any(each(parts)?),
        })
    }

    fn has_moved_a_room(&self, model: &Model) -> bool {
        self.values.range(..model.rooms).next().is_some()
    }
}
