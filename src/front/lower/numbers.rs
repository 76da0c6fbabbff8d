//! Arithmetic. The program only adds and subtracts, so the rest is split into cases, each of which is a sum.

use super::body::Lowerer;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::words::grouped;
use crate::front::syntax::ast::Scaling;
use crate::model::*;
use indexmap::IndexMap;

/// Sums, each with when it applies. In any state just one does.
#[derive(Clone)]
pub struct Number(pub Vec<(Cond, Expr)>);

impl From<Expr> for Number {
    fn from(sum: Expr) -> Number {
        Number(vec![(Cond::Const(true), sum)])
    }
}

impl Number {
    /// With the cases that come to the same sum as one.
    pub fn of(cases: impl IntoIterator<Item = (Cond, Expr)>) -> Number {
        let mut by_sum = IndexMap::<Expr, Vec<Cond>>::new();
        for (guard, sum) in cases.into_iter().filter(|case| case.0 != Cond::Const(false)) {
            by_sum.entry(sum).or_default().push(guard);
        }
        match by_sum.len() {
            0 | 1 => by_sum.into_keys().next().unwrap_or(Expr::Const(0)).into(),
            _ => Number(by_sum.into_iter().map(|(sum, guards)| (either(guards), sum)).collect()),
        }
    }

    /// Its sum, if it has no other.
    pub fn only(&self) -> Option<&Expr> {
        if let [(_, sum)] = &self.0[..] { Some(sum) } else { None }
    }

    pub fn among(&self, values: &Values) -> Cond {
        either(self.0.iter().map(|(guard, sum)| both(guard, &Cond::among(sum.clone(), values.clone()))))
    }

    pub fn each_read(&self, visit: &mut impl FnMut(Read)) {
        for (guard, sum) in &self.0 {
            guard.each_read(visit);
            sum.each_read(visit);
        }
    }
}

/// What a test of one number is about, and the values that it allows.
fn subject(cond: &Cond) -> Option<(Expr, &Values)> {
    match cond {
        Cond::Is(var, values) => Some((Expr::Var(*var), values)),
        Cond::Among(sum, values) => Some(((**sum).clone(), values)),
        _ => None,
    }
}

/// As [`Cond::any`], with the tests of one number as one.
pub fn either(conds: impl IntoIterator<Item = Cond>) -> Cond {
    let (mut tests, mut others) = (IndexMap::<Expr, Vec<(Value, Value)>>::new(), Vec::new());
    for cond in conds {
        match subject(&cond) {
            Some((sum, values)) => tests.entry(sum).or_default().extend(values.runs()),
            None => others.push(cond),
        }
    }
    Cond::any(tests.into_iter().map(|(sum, runs)| Cond::among(sum, Values::from_runs(runs))).chain(others))
}

/// The same for [`Cond::all`].
fn both(a: &Cond, b: &Cond) -> Cond {
    let (mut tests, mut others) = (IndexMap::<Expr, Values>::new(), Vec::new());
    for cond in a.conjuncts().iter().chain(b.conjuncts()) {
        match subject(cond) {
            Some((sum, values)) => {
                tests.entry(sum).and_modify(|own| *own = own.intersection(values)).or_insert(values.clone());
            }
            None => others.push(cond.clone()),
        }
    }
    Cond::all(tests.into_iter().map(|(sum, values)| Cond::among(sum, values)).chain(others))
}

impl Lowerer<'_> {
    /// The least and the greatest that a sum can be while `guard` holds, by the bounds of its counters.
    pub fn range(&self, sum: &Expr, guard: &Cond) -> (Value, Value) {
        match sum {
            Expr::Const(value) => (*value, *value),
            Expr::Truth(_) => (0, 1),
            Expr::LocationOf(_) => (0, self.model.rooms as Value - 1),
            Expr::Var(var) => {
                let (min, max) = self.bounds(*var);
                let narrowed = guard.conjuncts().iter().find_map(|test| match test {
                    Cond::Is(own, values) if own == var => values.intersection(&Values::between(min, max)).bounds(),
                    _ => None,
                });
                narrowed.unwrap_or((min, max))
            }
            Expr::Sum(constant, terms) => terms.iter().fold((*constant, *constant), |(least, most), (sign, term)| {
                let (min, max) = self.range(term, guard);
                if *sign > 0 { (least + min, most + max) } else { (least - max, most - min) }
            }),
        }
    }

    pub fn whole_range(&self, number: &Number) -> (Value, Value) {
        let ranges = number.0.iter().map(|(guard, sum)| self.range(sum, guard));
        ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }

    fn has_room_for(&mut self, cases: usize, more: usize, span: Span) -> Option<()> {
        if cases.saturating_add(more) <= limits::CASES {
            return self.report.grow(more, span).then_some(());
        }
        self.fail(span, || {
            Diagnostic::error(format!("this has to be worked out for over {} values", grouped(limits::CASES)))
                .help("give its counters narrower bounds, or keep a part of the result in a counter of its own")
        })
    }

    pub fn total(&mut self, terms: Vec<(Sign, Number)>, span: Span) -> Option<Number> {
        let (plain, split): (Vec<_>, Vec<_>) = terms.into_iter().partition(|(_, term)| term.only().is_some());
        let plain = plain.into_iter().flat_map(|(sign, term)| term.0.into_iter().map(move |case| (sign, case.1)));
        let mut total = Number::from(Expr::sum(plain));
        for (sign, term) in split {
            self.has_room_for(0, total.0.len() * term.0.len(), span)?;
            let pairs = total.0.iter().flat_map(|a| term.0.iter().map(move |b| (a, b)));
            total =
                Number::of(pairs.map(|(a, b)| (both(&a.0, &b.0), Expr::sum([(1, a.1.clone()), (sign, b.1.clone())]))));
        }
        Some(total)
    }

    /// The cases of `number` within `outer`, split by how many times `step` goes into it.
    fn split(&mut self, number: &Number, outer: &Cond, step: Value, span: Span) -> Option<Vec<(Cond, Expr, Value)>> {
        let mut cases = Vec::new();
        for (guard, sum) in &number.0 {
            let guard = both(outer, guard);
            let (least, most) = self.range(sum, &guard);
            let (first, last) = (least.div_euclid(step), most.div_euclid(step));
            self.has_room_for(cases.len(), (last - first + 1) as usize, span)?;
            for times in first..=last {
                let test = Cond::among(sum.clone(), Values::between(times * step, times * step + step - 1));
                cases.push((if first == last { guard.clone() } else { both(&guard, &test) }, sum.clone(), times));
            }
        }
        cases.retain(|case| case.0 != Cond::Const(false));
        Some(cases)
    }

    /// Each value that a number can have, with when it does.
    pub fn values(&mut self, number: &Number, span: Span) -> Option<Vec<(Cond, Value)>> {
        let cases = self.split(number, &Cond::Const(true), 1, span)?;
        Some(cases.into_iter().map(|(guard, _, value)| (guard, value)).collect())
    }

    pub fn scaled(&mut self, number: Number, how: Scaling, by: Number, span: Span) -> Option<Number> {
        let (own, other) = (self.whole_range(&number), self.whole_range(&by));
        let (number, by) =
            if how == Scaling::Times && own.1 - own.0 < other.1 - other.0 { (by, number) } else { (number, by) };
        let size = |range: (Value, Value)| range.0.abs().max(range.1.abs());
        if how == Scaling::Times && size(own).saturating_mul(size(other)) > limits::NUMBER {
            return self.fail(span, too_large);
        } else if how != Scaling::Times && other.0 < 1 {
            return self.fail(span, || bad_divisor(other.0));
        }
        let mut cases = Vec::new();
        for (outer, factor) in self.values(&by, span)? {
            if how == Scaling::Times && factor.abs() <= 1 {
                let product = |sum: &Expr| Expr::sum((factor != 0).then(|| (factor, sum.clone())));
                cases.extend(number.0.iter().map(|(guard, sum)| (both(&outer, guard), product(sum))));
                continue;
            }
            let step = if how == Scaling::Times { 1 } else { factor };
            for (guard, sum, times) in self.split(&number, &outer, step, span)? {
                cases.push(match how {
                    Scaling::Times => (guard, Expr::Const(times * factor)),
                    Scaling::Over => (guard, Expr::Const(times)),
                    Scaling::Remainder => (guard, Expr::sum([(1, sum), (-1, Expr::Const(times * factor))])),
                });
            }
            self.has_room_for(cases.len(), 0, span)?;
        }
        Some(Number::of(cases))
    }

    /// A statement that does what `act` makes of the sum that applies. `None` is for a case that cannot come up.
    pub fn by_cases(
        &mut self,
        number: Number,
        span: Span,
        mut act: impl FnMut(&mut Self, &Cond, Expr) -> Option<StmtKind>,
    ) -> StmtKind {
        let mut arms = Vec::new();
        let is_plain = number.only().is_some();
        for (guard, sum) in number.0 {
            match act(self, &guard, sum) {
                Some(kind) if is_plain => return kind,
                Some(kind) => arms.push((guard, vec![self.stmt(span, kind)])),
                None => {}
            }
        }
        let last = arms.pop().map(|arm| arm.1).unwrap_or_default();
        StmtKind::If(arms, last)
    }
}

pub fn too_large() -> Diagnostic {
    Diagnostic::error(format!("this can come to more than the limit of {}", grouped(limits::NUMBER)))
}

pub fn bad_divisor(least: Value) -> Diagnostic {
    Diagnostic::error(format!("this could divide by {least}"))
        .help("what stands after `/` or `%` must be at least 1, by the bounds of its counters")
}
