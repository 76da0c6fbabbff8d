//! Works out sums and assignments on paths, keeping the tallies up to date.

use super::{Grounder, Paths, SymbolicPath};
use crate::base::budget::Stop;
use crate::base::threshold::Threshold;
use crate::engines::dataflow::simplified_expr;
use crate::engines::symbolic::system::{Change, Tally};
use crate::model::program::*;

impl Grounder<'_> {
    pub(super) fn add_tally(&mut self, terms: &[(Sign, Expr)]) {
        const FEWEST_MEMBERS: Threshold = Threshold { usual: 3, tiny: 2 };
        let members = tally_members(terms);
        if members.len() >= FEWEST_MEMBERS.get() && self.system.tallies.iter().all(|tally| tally.members != members) {
            let mut tally = Tally { var: 0, members };
            tally.var = self.add_var(Values::between(0, tally.members.len() as Value), tally.count(&self.task.initial));
            tally
                .members
                .iter()
                .for_each(|(var, values)| self.tallied.entry(*var).or_default().push((tally.var, values.clone())));
            self.system.tallies.push(tally);
        }
    }

    /// Works a sum down to a few variables, in an accumulator if need be, which the caller must release.
    pub(super) fn evaluate(&mut self, sum: &Expr, mut paths: Paths) -> Result<(Expr, Option<VarId>, Paths), Stop> {
        let (constant, mut terms) = match sum {
            Expr::Sum(constant, terms) => (*constant, terms.clone()),
            Expr::Truth(_) => (0, vec![(1, sum.clone())]),
            _ => return Ok((sum.clone(), None, paths)),
        };
        let members = tally_members(&terms);
        if let Some(tally) = self.system.tallies.iter().find(|tally| tally.members == members) {
            terms.retain(|term| tally_member(term).is_none());
            terms.push((1, Expr::Var(tally.var)));
        }
        if terms.len() <= 2 && terms.iter().all(|(_, term)| matches!(term, Expr::Var(_))) {
            return Ok((Expr::sum(terms.into_iter().chain([(1, Expr::Const(constant))])), None, paths));
        }

        if self.sums_open == self.accumulators.len() {
            let fresh = self.add_var(Values::none().complement(), 0);
            self.accumulators.push(fresh);
        }
        let accumulator = self.accumulators[self.sums_open];
        self.sums_open += 1;
        paths.iter_mut().for_each(|path| path.know(accumulator, Values::one(0)));
        for (sign, term) in terms {
            let plus = |term: Expr| Expr::sum([(1, Expr::Var(accumulator)), (sign, term)]);
            paths = match term {
                Expr::Truth(cond) => {
                    let [holds, fails] = self.split(&cond, paths)?;
                    [self.store(accumulator, &plus(Expr::Const(1)), holds)?, fails].concat()
                }
                term => self.store(accumulator, &plus(term), paths)?,
            };
        }
        self.sums_open -= 1;
        Ok((Expr::sum([(1, Expr::Var(accumulator)), (1, Expr::Const(constant))]), Some(accumulator), paths))
    }

    pub(super) fn release(&self, accumulator: Option<VarId>, paths: &mut Paths) {
        accumulator.inspect(|&accumulator| {
            paths.iter_mut().for_each(|path| path.change(accumulator, Change::To(0), &self.system.domains))
        });
    }

    pub(super) fn assign(&mut self, var: VarId, value: &Expr, paths: Paths) -> Result<Paths, Stop> {
        let (value, accumulator, mut paths) = self.evaluate(value, paths)?;
        let tallies = self.tallied.get(&var).cloned().unwrap_or_default();
        // A value that reads a tally must be worked out before the tally changes, so it is pinned first.
        if !tallies.is_empty() && value != Expr::Var(var) {
            paths = self.limited(paths)?;
            let mut done = Vec::new();
            for (path, new) in self.each_value(&value, paths)? {
                let mut paths = vec![path];
                for (tally, counted) in &tallies {
                    let step =
                        |was_counted: bool| Change::By(Value::from(counted.contains(new)) - Value::from(was_counted));
                    let sides = paths
                        .into_iter()
                        .flat_map(|path| path.split(var, counted, &self.system.domains).into_iter().zip([true, false]));
                    paths = sides
                        .filter_map(|(path, was_counted)| {
                            Some(path?.changed(*tally, step(was_counted), &self.system.domains))
                        })
                        .collect();
                }
                done.extend(
                    paths
                        .into_iter()
                        .map(|path| path.changed(var, Change::To(new), &self.system.domains))
                        .filter(SymbolicPath::is_possible),
                );
            }
            paths = done;
        } else {
            paths = self.store(var, &value, paths)?;
        }
        self.release(accumulator, &mut paths);
        Ok(paths)
    }

    fn store(&mut self, var: VarId, value: &Expr, paths: Paths) -> Result<Paths, Stop> {
        let paths = if matches!(value, Expr::Const(_)) && !paths.iter().any(SymbolicPath::is_full) {
            paths
        } else {
            self.limited(paths)?
        };
        let (change, rest): (fn(Value) -> Change, _) = match value {
            Expr::Var(same) if *same == var => return Ok(paths),
            Expr::Sum(constant, terms) if terms[0] == (1, Expr::Var(var)) => {
                (Change::By, Expr::sum(terms[1..].iter().cloned().chain([(1, Expr::Const(*constant))])))
            }
            _ => (Change::To, value.clone()),
        };
        let changed = self
            .each_value(&rest, paths)?
            .into_iter()
            .map(|(path, value)| path.changed(var, change(value), &self.system.domains));
        Ok(changed.filter(SymbolicPath::is_possible).collect())
    }

    /// Splits paths until an expression has one value on each.
    pub(super) fn each_value(&mut self, expr: &Expr, mut todo: Paths) -> Result<Vec<(SymbolicPath, Value)>, Stop> {
        let mut done = Vec::new();
        while let Some(path) = todo.pop() {
            self.budget.tick()?;
            match simplified_expr(expr, self.eval(), &path.now) {
                Expr::Const(value) => done.push((path, value)),
                open => {
                    let mut reads = Vec::new();
                    open.each_read(&mut |read| reads.push(read));
                    todo.extend(self.pin_one(&reads, path)?);
                    self.budget.hold((todo.len() + done.len()) * 8 * size_of::<SymbolicPath>())?;
                }
            }
        }
        Ok(done)
    }
}

pub(super) fn tally_member((sign, term): &(Sign, Expr)) -> Option<(VarId, Values)> {
    match term {
        Expr::Truth(cond) if *sign == 1 => {
            if let Cond::Is(var, values) = &**cond {
                Some((*var, values.clone()))
            } else {
                None
            }
        }
        _ => None,
    }
}

fn tally_members(terms: &[(Sign, Expr)]) -> Vec<(VarId, Values)> {
    terms.iter().filter_map(tally_member).collect()
}
