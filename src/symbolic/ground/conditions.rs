//! Splits ways by a condition, until each test is of one variable.

use super::values::tally_member;
use super::{Grounder, Way, Ways};
use crate::budget::Stop;
use crate::dataflow::simplified;
use crate::model::*;

impl Grounder<'_> {
    /// The ways on which a condition holds, and those on which it does not.
    pub(super) fn split(&mut self, cond: &Cond, mut ways: Ways) -> Result<[Ways; 2], Stop> {
        let mut sides = [Vec::new(), Vec::new()];
        match cond {
            _ if ways.is_empty() => {}
            Cond::All(parts) | Cond::Any(parts) => {
                let (onward, settled) = if matches!(cond, Cond::All(_)) { (0, 1) } else { (1, 0) };
                let first = ways.clone();
                for part in parts {
                    let mut split = self.split(part, ways)?;
                    // Where a simple part settles it, the earlier parts need not be mentioned. The ways then overlap,
                    // which does no harm, and their rules are simpler and more alike.
                    if matches!(part, Cond::Is(..) | Cond::Same { .. }) && first.len() == 1 && !first[0].is_full() {
                        split[settled] = std::mem::take(&mut self.split(part, first.clone())?[settled]);
                    }
                    sides[settled].append(&mut split[settled]);
                    ways = std::mem::take(&mut split[onward]);
                }
                sides[onward] = ways;
            }
            Cond::Among(sum, values) if matches!(**sum, Expr::Sum(..)) => {
                if let Some(junction) = as_junction(sum, values) {
                    return self.split(&junction, ways);
                }
                let (simple, accumulator, ways) = self.evaluate(sum, ways)?;
                sides = self.split_atom(&Cond::among(simple, values.clone()), ways)?;
                sides.iter_mut().for_each(|ways| self.release(accumulator, ways));
            }
            _ => sides = self.split_atom(cond, ways)?,
        }
        Ok(sides)
    }

    fn split_atom(&mut self, cond: &Cond, ways: Ways) -> Result<[Ways; 2], Stop> {
        let mut sides = [Vec::new(), Vec::new()];
        let is_open = |way: &Way| !matches!(cond, Cond::Is(..)) || self.eval().test(&way.now, cond).certain().is_none();
        let mut todo = if ways.iter().any(is_open) { self.limited(ways)? } else { ways };
        todo.reverse();
        while let Some(way) = todo.pop() {
            self.budget.tick()?;
            let simple = match cond {
                Cond::Is(var, values) => match (self.task.model.vars.get(*var).map(|var| var.kind), &way.waiting) {
                    (Some(VarKind::Waiting(script)), Some(waiting)) => {
                        Cond::Const(values.contains(waiting.contains(&script).into()))
                    }
                    _ => cond.clone(),
                },
                _ => simplified(cond, self.eval(), &way.now),
            };
            match &simple {
                Cond::Const(holds) => sides[usize::from(!holds)].push(way),
                Cond::Is(var, values) => way
                    .split(*var, values, &self.system.domains)
                    .into_iter()
                    .zip(&mut sides)
                    .for_each(|(way, side)| side.extend(way)),
                _ => todo.extend(self.closer_to(&simple, way)?),
            }
        }
        Ok(sides)
    }

    /// Splits a way by one of the variables that keep a condition from being a test of a single one.
    fn closer_to(&mut self, cond: &Cond, way: Way) -> Result<Ways, Stop> {
        let Cond::Within { things, .. } = cond else {
            let mut reads = Vec::new();
            cond.each_read(&mut |read| reads.push(read));
            return self.pin_one(&reads, way);
        };
        let [Expr::Const(mut inner), Expr::Const(outer)] = **things else {
            let mut reads = Vec::new();
            things.iter().for_each(|thing| thing.each_read(&mut |read| reads.push(read)));
            return self.pin_one(&reads, way);
        };
        // Climb to the first room that is not known. Only those of its values that may lead to `outer` differ.
        let eval = self.eval();
        for _ in 0..=self.task.model.rooms {
            let parents = eval.get(&way.now, inner as VarId);
            let Some(parent) = parents.only() else {
                let leads_there = |&room: &Value| match eval.get(&way.now, room as VarId).only() {
                    _ if room == outer => true,
                    Some(around) if around == OFFSCREEN as Value => around == outer,
                    _ => eval.surroundings(&way.now, &Values::one(room)).contains(outer),
                };
                let leading: Values = parents.iter().filter(leads_there).collect();
                let rest =
                    way.clone().split(inner as VarId, &leading, &self.system.domains).into_iter().nth(1).flatten();
                return Ok(leading
                    .iter()
                    .map(|room| way.pinned(inner as VarId, room, &self.system.domains))
                    .chain(rest)
                    .collect());
            };
            inner = parent;
        }
        // The rooms are inside one another in a circle, as they are in no real state.
        Ok(Vec::new())
    }

    /// One way for each value of one of the variables read.
    pub(super) fn pin_one(&mut self, reads: &[Read], way: Way) -> Result<Ways, Stop> {
        let eval = self.eval();
        let vars = reads.iter().filter_map(|read| {
            if let Read::Var(var) = read { Some((eval.get(&way.now, *var).len(), *var)) } else { None }
        });
        let Some((count, var)) = vars.filter(|(count, _)| *count > 1).min_by_key(|&(count, var)| (var != YOU, count))
        else {
            return Ok(Vec::new());
        };
        let values = eval.get(&way.now, var).clone();
        self.widest = self.widest.max(Some((count, var)));
        self.budget.hold((count as usize).saturating_mul(8 * size_of::<Way>()))?;
        Ok(values.iter().map(|value| way.pinned(var, value, &self.system.domains)).collect())
    }
}

/// A count of things whose test is only whether there are none, where no tally can keep it.
fn as_junction(sum: &Expr, values: &Values) -> Option<Cond> {
    let Expr::Sum(constant, terms) = sum else { return None };
    let counted = |term: &(Sign, Expr)| {
        if let (1, Expr::Truth(cond)) = term { tally_member(term).is_none().then(|| (**cond).clone()) } else { None }
    };
    let (any, some) = (
        Cond::any(terms.iter().map(counted).collect::<Option<Vec<_>>>()?),
        Values::between(constant + 1, constant + terms.len() as Value),
    );
    match values.contains(*constant) {
        true => (!some.overlaps(values)).then(|| any.negated()),
        false => some.is_subset(values).then_some(any),
    }
}
