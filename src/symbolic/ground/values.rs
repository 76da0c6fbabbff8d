//! Works out sums and assignments on ways, keeping the tallies up to date.

use super::{Grounder, Way, Ways};
use crate::budget::Stop;
use crate::dataflow::simplified_expr;
use crate::model::*;
use crate::symbolic::system::{Change, Tally};

impl Grounder<'_> {
    pub(super) fn add_tally(&mut self, terms: &[(Sign, Expr)]) {
        const FEWEST_MEMBERS: usize = 3;
        let members = tally_members(terms);
        if members.len() >= FEWEST_MEMBERS && self.system.tallies.iter().all(|tally| tally.members != members) {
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
    pub(super) fn evaluate(&mut self, sum: &Expr, mut ways: Ways) -> Result<(Expr, Option<VarId>, Ways), Stop> {
        let (constant, mut terms) = match sum {
            Expr::Sum(constant, terms) => (*constant, terms.clone()),
            Expr::Truth(_) => (0, vec![(1, sum.clone())]),
            _ => return Ok((sum.clone(), None, ways)),
        };
        let members = tally_members(&terms);
        if let Some(tally) = self.system.tallies.iter().find(|tally| tally.members == members) {
            terms.retain(|term| tally_member(term).is_none());
            terms.push((1, Expr::Var(tally.var)));
        }
        if terms.len() <= 2 && terms.iter().all(|(_, term)| matches!(term, Expr::Var(_))) {
            return Ok((Expr::sum(terms.into_iter().chain([(1, Expr::Const(constant))])), None, ways));
        }

        if self.sums_open == self.accumulators.len() {
            let fresh = self.add_var(Values::none().complement(), 0);
            self.accumulators.push(fresh);
        }
        let accumulator = self.accumulators[self.sums_open];
        self.sums_open += 1;
        ways.iter_mut().for_each(|way| way.know(accumulator, Values::one(0)));
        for (sign, term) in terms {
            let plus = |term: Expr| Expr::sum([(1, Expr::Var(accumulator)), (sign, term)]);
            ways = match term {
                Expr::Truth(cond) => {
                    let [holds, fails] = self.split(&cond, ways)?;
                    [self.store(accumulator, &plus(Expr::Const(1)), holds)?, fails].concat()
                }
                term => self.store(accumulator, &plus(term), ways)?,
            };
        }
        self.sums_open -= 1;
        Ok((Expr::sum([(1, Expr::Var(accumulator)), (1, Expr::Const(constant))]), Some(accumulator), ways))
    }

    pub(super) fn release(&self, accumulator: Option<VarId>, ways: &mut Ways) {
        accumulator.inspect(|&accumulator| {
            ways.iter_mut().for_each(|way| way.change(accumulator, Change::To(0), &self.system.domains))
        });
    }

    pub(super) fn assign(&mut self, var: VarId, value: &Expr, ways: Ways) -> Result<Ways, Stop> {
        let (value, accumulator, mut ways) = self.evaluate(value, ways)?;
        let tallies = self.tallied.get(&var).cloned().unwrap_or_default();
        // A value that reads a tally must be worked out before the tally changes, so it is pinned first.
        if !tallies.is_empty() && value != Expr::Var(var) {
            ways = self.limited(ways)?;
            let mut done = Vec::new();
            for (way, new) in self.each_value(&value, ways)? {
                let mut ways = vec![way];
                for (tally, counted) in &tallies {
                    let step =
                        |was_counted: bool| Change::By(Value::from(counted.contains(new)) - Value::from(was_counted));
                    let sides = ways
                        .into_iter()
                        .flat_map(|way| way.split(var, counted, &self.system.domains).into_iter().zip([true, false]));
                    ways = sides
                        .filter_map(|(way, was_counted)| {
                            Some(way?.changed(*tally, step(was_counted), &self.system.domains))
                        })
                        .collect();
                }
                done.extend(
                    ways.into_iter()
                        .map(|way| way.changed(var, Change::To(new), &self.system.domains))
                        .filter(Way::is_possible),
                );
            }
            ways = done;
        } else {
            ways = self.store(var, &value, ways)?;
        }
        self.release(accumulator, &mut ways);
        Ok(ways)
    }

    fn store(&mut self, var: VarId, value: &Expr, ways: Ways) -> Result<Ways, Stop> {
        let ways =
            if matches!(value, Expr::Const(_)) && !ways.iter().any(Way::is_full) { ways } else { self.limited(ways)? };
        let (change, rest): (fn(Value) -> Change, _) = match value {
            Expr::Var(same) if *same == var => return Ok(ways),
            Expr::Sum(constant, terms) if terms[0] == (1, Expr::Var(var)) => {
                (Change::By, Expr::sum(terms[1..].iter().cloned().chain([(1, Expr::Const(*constant))])))
            }
            _ => (Change::To, value.clone()),
        };
        let changed = self
            .each_value(&rest, ways)?
            .into_iter()
            .map(|(way, value)| way.changed(var, change(value), &self.system.domains));
        Ok(changed.filter(Way::is_possible).collect())
    }

    /// Splits ways until an expression has one value on each.
    pub(super) fn each_value(&mut self, expr: &Expr, mut todo: Ways) -> Result<Vec<(Way, Value)>, Stop> {
        let mut done = Vec::new();
        while let Some(way) = todo.pop() {
            self.budget.tick()?;
            match simplified_expr(expr, self.eval(), &way.now) {
                Expr::Const(value) => done.push((way, value)),
                open => {
                    let mut reads = Vec::new();
                    open.each_read(&mut |read| reads.push(read));
                    todo.extend(self.pin_one(&reads, way)?);
                    self.budget.hold((todo.len() + done.len()) * 8 * size_of::<Way>())?;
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
