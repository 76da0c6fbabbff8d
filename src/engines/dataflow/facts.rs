//! The lattice of the condition passes: for each variable, the values that it may have.
//!
//! The paper's flat lattice (a constant, or ⊤) is the special case of one value, or all of them.

use crate::base::threshold::Threshold;
use crate::model::program::*;
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;
use std::cell::RefCell;

/// What is known at one point, sorted by variable. A variable that is not listed is ⊤: anything in its domain.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts(Vec<(VarId, Values)>);

impl Facts {
    /// Facts are copied at each branch, so a huge body would cost its size squared. Forgetting is always sound.
    const MOST: Threshold = Threshold { usual: 256, tiny: 3 };

    pub fn known(&self, var: VarId) -> Option<&Values> {
        self.position(var).ok().map(|at| &self.0[at].1)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(VarId, Values)> {
        self.0.iter()
    }

    fn position(&self, var: VarId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&var, |fact| fact.0)
    }

    pub fn with(self, var: VarId, values: Values) -> Facts {
        if self.0.len() < Facts::MOST.get() || self.known(var).is_some() { self.surely_with(var, values) } else { self }
    }

    /// For callers that cannot afford to forget, and bound the size themselves.
    pub fn surely_with(mut self, var: VarId, values: Values) -> Facts {
        match self.position(var) {
            Ok(at) => self.0[at].1 = values,
            Err(at) => self.0.insert(at, (var, values)),
        }
        self
    }

    pub fn forget(&mut self, var: VarId) -> Option<Values> {
        self.position(var).ok().map(|at| self.0.remove(at).1)
    }

    pub fn join(mut self, other: &Facts) -> Facts {
        self.0.retain_mut(|(var, values)| other.known(*var).map(|more| *values = values.union(more)).is_some());
        self
    }

    /// The join, where `None` is ⊥.
    pub fn either(a: Option<Facts>, b: Option<Facts>) -> Option<Facts> {
        match (a, b) {
            (Some(a), Some(b)) => Some(a.join(&b)),
            (a, b) => a.or(b),
        }
    }

    /// False if no state can satisfy both.
    pub fn allows(&self, other: &Facts) -> bool {
        other.iter().all(|(var, values)| self.known(*var).is_none_or(|own| own.overlaps(values)))
    }
}

/// Whether a condition can be true, and whether it can be false.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcomes {
    pub can_hold: bool,
    pub can_fail: bool,
}

impl Outcomes {
    fn when(self, holds: bool) -> Outcomes {
        if holds { self } else { Outcomes { can_hold: self.can_fail, can_fail: self.can_hold } }
    }

    /// Its truth, if that is certain.
    pub fn certain(self) -> Option<bool> {
        (!self.can_hold || !self.can_fail).then_some(self.can_hold)
    }
}

/// Evaluates expressions over [`Facts`].
#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    domains: &'a [Values],
    /// Collects the variables whose domains an answer rested on.
    consulted: Option<&'a RefCell<Vec<VarId>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(domains: &'a [Values]) -> Evaluator<'a> {
        Evaluator { domains, consulted: None }
    }

    pub fn noting(self, consulted: &'a RefCell<Vec<VarId>>) -> Evaluator<'a> {
        Evaluator { consulted: Some(consulted), ..self }
    }

    pub fn get<'f>(&self, facts: &'f Facts, var: VarId) -> &'f Values
    where
        'a: 'f,
    {
        facts.known(var).unwrap_or_else(|| {
            self.consulted.inspect(|consulted| consulted.borrow_mut().push(var));
            &self.domains[var]
        })
    }

    /// Without what only repeats a domain, which would otherwise pile up along a row of `if`s.
    pub fn join(&self, a: Facts, b: &Facts) -> Facts {
        let mut joined = a.join(b);
        joined.0.retain(|(var, values)| *values != self.domains[*var] || values.only().is_some());
        joined
    }

    /// The facts that say more than the domains do.
    pub fn informative(&self, facts: &Facts) -> Vec<(VarId, Values)> {
        facts.iter().filter(|(var, values)| !self.domains[*var].is_subset(values)).cloned().collect()
    }

    pub fn values(&self, facts: &Facts, expr: &Expr) -> Values {
        match expr {
            Expr::Const(value) => Values::one(*value),
            Expr::Var(var) => self.get(facts, *var).clone(),
            Expr::LocationOf(thing) => self.locations(facts, &self.values(facts, thing)),
            Expr::Truth(cond) => {
                let Outcomes { can_hold, can_fail } = self.test(facts, cond);
                Values::between((!can_fail).into(), can_hold.into())
            }
            Expr::Sum(constant, terms) => match &terms[..] {
                [(1, term)] => self.values(facts, term).shifted(*constant),
                _ => {
                    let (min, max) = total(*constant, &self.term_bounds(facts, terms));
                    Values::between(min, max)
                }
            },
        }
    }

    /// The least and the most that each term adds.
    pub fn term_bounds(&self, facts: &Facts, terms: &[(Sign, Expr)]) -> Vec<(Value, Value)> {
        let bounds = |(sign, term): &(Sign, Expr)| {
            let (min, max) = self.values(facts, term).bounds().unwrap_or_default();
            if *sign > 0 { (min, max) } else { (-max, -min) }
        };
        terms.iter().map(bounds).collect()
    }

    fn locations(&self, facts: &Facts, things: &Values) -> Values {
        Values::from_runs(things.iter().flat_map(|thing| self.get(facts, thing as VarId).runs().iter().copied()))
    }

    /// Every room that one of `things` may be inside, at any depth.
    pub fn surroundings(&self, facts: &Facts, things: &Values) -> Values {
        let (mut is_around, mut todo) = (FixedBitSet::new(), SmallVec::<[Value; 64]>::from_iter(things.iter()));
        while let Some(inner) = todo.pop() {
            for outer in self.get(facts, inner as VarId).iter() {
                if !is_around.contains(outer as usize) {
                    is_around.grow_and_insert(outer as usize);
                    todo.push(outer);
                }
            }
        }
        Values::from_ascending(is_around.ones().map(|outer| outer as Value))
    }

    pub fn test(&self, facts: &Facts, cond: &Cond) -> Outcomes {
        let among = |values: &Values, wanted: &Values| Outcomes {
            can_hold: values.overlaps(wanted),
            can_fail: !values.is_subset(wanted),
        };
        match cond {
            Cond::Const(holds) => Outcomes { can_hold: *holds, can_fail: !holds },
            Cond::Is(var, wanted) => among(self.get(facts, *var), wanted),
            Cond::Among(expr, wanted) => among(&self.values(facts, expr), wanted),
            Cond::Same { things, holds } => {
                let [a, b] = things.each_ref().map(|thing| self.values(facts, thing));
                Outcomes { can_hold: a.overlaps(&b), can_fail: a.only().is_none() || a != b }.when(*holds)
            }
            Cond::Within { things, holds } => {
                let [inner, outer] = things.each_ref().map(|thing| self.values(facts, thing));
                let (mut rooms, mut steps) = (self.locations(facts, &inner), 0);
                while rooms != outer
                    && rooms.only().is_some_and(|room| room != ROOT as Value)
                    && steps < facts.0.len() + self.domains.len()
                {
                    (rooms, steps) = (self.locations(facts, &rooms), steps + 1);
                }
                let is_sure = outer.only().is_some() && rooms == outer;
                Outcomes { can_hold: self.surroundings(facts, &inner).overlaps(&outer), can_fail: !is_sure }
                    .when(*holds)
            }
            Cond::All(parts) | Cond::Any(parts) => {
                let is_all = matches!(cond, Cond::All(_));
                let mut whole = Outcomes { can_hold: true, can_fail: false };
                for part in parts.iter().map(|part| self.test(facts, part).when(is_all)) {
                    whole = Outcomes {
                        can_hold: whole.can_hold && part.can_hold,
                        can_fail: whole.can_fail || part.can_fail,
                    };
                }
                whole.when(is_all)
            }
        }
    }

    /// Narrows `facts` to the states where the condition's truth is `truth`; `None` if there can be none.
    pub fn assume(&self, facts: Facts, cond: &Cond, truth: bool) -> Option<Facts> {
        match cond {
            Cond::Is(var, values) if truth => self.narrow(facts, &Expr::Var(*var), values),
            Cond::Is(var, values) => self.narrow(facts, &Expr::Var(*var), &values.complement()),
            Cond::Among(expr, values) if truth => self.narrow(facts, expr, values),
            Cond::Among(expr, values) => self.narrow(facts, expr, &values.complement()),
            Cond::Same { things, holds } => [(0, 1), (1, 0)].into_iter().try_fold(facts, |facts, (this, that)| {
                match self.values(&facts, &things[that]) {
                    other if *holds == truth => self.narrow(facts, &things[this], &other),
                    other if other.only().is_some() => self.narrow(facts, &things[this], &other.complement()),
                    _ => Some(facts),
                }
            }),
            Cond::All(parts) | Cond::Any(parts) if matches!(cond, Cond::All(_)) == truth => {
                parts.iter().try_fold(facts, |facts, part| self.assume(facts, part, truth))
            }
            Cond::All(parts) | Cond::Any(parts) => {
                let mut joined = None;
                for part in parts {
                    joined = Facts::either(joined, self.assume(facts.clone(), part, truth));
                    // No later part can make it wider than it began.
                    if joined.as_ref() == Some(&facts) {
                        break;
                    }
                }
                joined
            }
            Cond::Const(_) | Cond::Within { .. } => self.test(&facts, cond).when(truth).can_hold.then_some(facts),
        }
    }

    /// Narrows `facts` to the states where `expr` is among `wanted`.
    pub fn narrow(&self, facts: Facts, expr: &Expr, wanted: &Values) -> Option<Facts> {
        let possible = self.values(&facts, expr).intersection(wanted);
        let (least, most) = possible.bounds()?;
        match expr {
            Expr::Var(var) => Some(facts.with(*var, possible)),
            Expr::Truth(cond) if least == most => self.assume(facts, cond, least == 1),
            Expr::Sum(constant, terms) if terms.len() == 1 && terms[0].0 == 1 => {
                self.narrow(facts, &terms[0].1, &possible.shifted(-constant))
            }
            Expr::Sum(constant, terms) => {
                let bounds = self.term_bounds(&facts, terms);
                let (min, max) = total(*constant, &bounds);
                terms.iter().zip(bounds).try_fold(facts, |facts, ((sign, term), (low, high))| {
                    let share = Values::between(least - (max - high), most - (min - low));
                    match Values::between(low, high).is_subset(&share) {
                        true => Some(facts),
                        false => self.narrow(facts, term, &if *sign > 0 { share } else { share.negated() }),
                    }
                })
            }
            _ => Some(facts),
        }
    }
}

/// The bounds of a sum, from those of its terms.
pub fn total(constant: Value, bounds: &[(Value, Value)]) -> (Value, Value) {
    bounds.iter().fold((constant, constant), |sum, term| (sum.0 + term.0, sum.1 + term.1))
}
