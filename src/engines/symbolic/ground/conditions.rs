//! Splits paths by a condition, until each test is of one variable.

use super::values::tally_member;
use super::{Grounder, Paths, SymbolicPath};
use crate::base::budget::Stop;
use crate::engines::dataflow::simplified;
use crate::model::program::*;

impl Grounder<'_> {
    /// The paths on which a condition holds, and those on which it does not.
    pub(super) fn split(&mut self, cond: &Cond, mut paths: Paths) -> Result<[Paths; 2], Stop> {
        let mut sides = [Vec::new(), Vec::new()];
        match cond {
            _ if paths.is_empty() => {}
            Cond::All(parts) | Cond::Any(parts) => {
                let (onward, settled) = if matches!(cond, Cond::All(_)) { (0, 1) } else { (1, 0) };
                let first = paths.clone();
                for part in parts {
                    let mut split = self.split(part, paths)?;
                    // Where a simple part settles it, the earlier parts need not be mentioned. The paths then overlap,
                    // which does no harm, and their rules are simpler and more alike.
                    if matches!(part, Cond::Is(..) | Cond::Same { .. }) && first.len() == 1 && !first[0].is_full() {
                        split[settled] = std::mem::take(&mut self.split(part, first.clone())?[settled]);
                    }
                    sides[settled].append(&mut split[settled]);
                    paths = std::mem::take(&mut split[onward]);
                }
                sides[onward] = paths;
            }
            Cond::Among(sum, values) if matches!(**sum, Expr::Sum(..)) => {
                if let Some(junction) = as_junction(sum, values) {
                    return self.split(&junction, paths);
                }
                let (simple, accumulator, paths) = self.evaluate(sum, paths)?;
                sides = self.split_atom(&Cond::among(simple, values.clone()), paths)?;
                sides.iter_mut().for_each(|paths| self.release(accumulator, paths));
            }
            _ => sides = self.split_atom(cond, paths)?,
        }
        Ok(sides)
    }

    fn split_atom(&mut self, cond: &Cond, paths: Paths) -> Result<[Paths; 2], Stop> {
        let mut sides = [Vec::new(), Vec::new()];
        let is_open = |path: &SymbolicPath| {
            !matches!(cond, Cond::Is(..)) || self.eval().test(&path.now, cond).certain().is_none()
        };
        let mut todo = if paths.iter().any(is_open) { self.limited(paths)? } else { paths };
        todo.reverse();
        while let Some(path) = todo.pop() {
            self.budget.tick()?;
            self.budget.hold((todo.len() + sides[0].len() + sides[1].len()) * 8 * size_of::<SymbolicPath>())?;
            let simple = match cond {
                Cond::Is(var, values) => match (self.task.signature.roles.get(*var).copied(), &path.waiting) {
                    (Some(Role::Waiting(script)), Some(waiting)) => {
                        Cond::Const(values.contains(waiting.contains(&script).into()))
                    }
                    _ => cond.clone(),
                },
                _ => simplified(cond, self.eval(), &path.now),
            };
            match &simple {
                Cond::Const(holds) => sides[usize::from(!holds)].push(path),
                Cond::Is(var, values) => path
                    .split(*var, values, &self.system.domains)
                    .into_iter()
                    .zip(&mut sides)
                    .for_each(|(path, side)| side.extend(path)),
                _ => todo.extend(self.closer_to(&simple, path)?),
            }
        }
        Ok(sides)
    }

    /// Splits a path by one of the variables that keep a condition from being a test of a single one.
    fn closer_to(&mut self, cond: &Cond, path: SymbolicPath) -> Result<Paths, Stop> {
        let Cond::Within { things, .. } = cond else {
            let mut reads = Vec::new();
            cond.each_read(&mut |read| reads.push(read));
            return self.pin_one(&reads, path);
        };
        let [Expr::Const(mut inner), Expr::Const(outer)] = **things else {
            let mut reads = Vec::new();
            things.iter().for_each(|thing| thing.each_read(&mut |read| reads.push(read)));
            return self.pin_one(&reads, path);
        };
        // Climb to the first room that is not known. Only those of its values that may lead to `outer` differ.
        let eval = self.eval();
        for _ in 0..=self.task.signature.holders {
            let parents = eval.get(&path.now, inner as VarId);
            let Some(parent) = parents.only() else {
                let leads_there = |&room: &Value| match eval.get(&path.now, room as VarId).only() {
                    _ if room == outer => true,
                    Some(around) if around == ROOT as Value => around == outer,
                    _ => eval.surroundings(&path.now, &Values::one(room)).contains(outer),
                };
                let leading: Values = parents.iter().filter(leads_there).collect();
                let rest =
                    path.clone().split(inner as VarId, &leading, &self.system.domains).into_iter().nth(1).flatten();
                return Ok(leading
                    .iter()
                    .map(|room| path.pinned(inner as VarId, room, &self.system.domains))
                    .chain(rest)
                    .collect());
            };
            inner = parent;
        }
        // The rooms are inside one another in a circle, as they are in no real state.
        Ok(Vec::new())
    }

    /// One path for each value of one of the variables read.
    pub(super) fn pin_one(&mut self, reads: &[Read], path: SymbolicPath) -> Result<Paths, Stop> {
        let eval = self.eval();
        let vars = reads.iter().filter_map(|read| {
            if let Read::Var(var) = read { Some((eval.get(&path.now, *var).len(), *var)) } else { None }
        });
        let Some((count, var)) =
            vars.filter(|(count, _)| *count > 1).min_by_key(|&(count, var)| (var != POSITION, count))
        else {
            return Ok(Vec::new());
        };
        let values = eval.get(&path.now, var).clone();

        self.budget.hold((count as usize).saturating_mul(8 * size_of::<SymbolicPath>()))?;
        Ok(values.iter().map(|value| path.pinned(var, value, &self.system.domains)).collect())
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
