//! One path through a stage of a turn, for a whole set of states at once: a rule in the making.

use crate::base::threshold::Threshold;
use crate::engines::dataflow::{Evaluator, Facts};
use crate::engines::symbolic::system::{Change, Clause, Clauses, Event};
use crate::model::program::{ActionId, ScriptId, Value, Values, VarId};

#[derive(Clone)]
pub struct SymbolicPath {
    /// The phase that it began in.
    pub from: Value,
    pub action: Option<ActionId>,
    /// What it has asked of the state that it began in, and done to it.
    pub clauses: Clauses,
    /// The values that the variables may have at this point.
    pub now: Facts,
    pub events: Vec<Event>,
    pub has_rolled: bool,
    /// The queue of scripts; `None` once it is in the ring.
    pub waiting: Option<Vec<ScriptId>>,
}

/// A path is copied at each split, so it is kept small.
const MOST_KNOWN_AT_FIRST: Threshold = Threshold { usual: 64, tiny: 8 };
const MOST_CLAUSES: Threshold = Threshold { usual: 64, tiny: 4 };

impl SymbolicPath {
    pub fn new(from: Value, action: Option<ActionId>, known: Facts) -> SymbolicPath {
        // The helpers come last, and must not be forgotten: an accumulator has no domain to fall back on.
        let few = known
            .iter()
            .rev()
            .take(MOST_KNOWN_AT_FIRST.get())
            .fold(Facts::default(), |few, (var, values)| few.with(*var, values.clone()));
        SymbolicPath {
            from,
            action,
            clauses: Clauses::new(),
            now: few,
            events: Vec::new(),
            has_rolled: false,
            waiting: Some(Vec::new()),
        }
    }

    pub fn is_full(&self) -> bool {
        self.clauses.len() > MOST_CLAUSES.get()
    }

    /// False if it has taken a variable out of its domain, which no real state does.
    pub fn is_possible(&self) -> bool {
        self.now.iter().all(|(_, values)| !values.is_empty())
    }

    pub fn note(&mut self, event: Event) {
        if let Err(at) = self.events.binary_search(&event) {
            self.events.insert(at, event);
        }
    }

    /// Records something that is true of every state that gets here, so the rule need not test it.
    pub fn know(&mut self, var: VarId, values: Values) {
        self.now = std::mem::take(&mut self.now).surely_with(var, values);
    }

    fn clause(&mut self, var: VarId, domains: &[Values]) -> &mut Clause {
        let at = self.clauses.partition_point(|clause| clause.var < var);
        if self.clauses.get(at).is_none_or(|clause| clause.var != var) {
            let when = Evaluator::new(domains).get(&self.now, var).clone();
            self.clauses.insert(at, Clause { var, when, change: Change::Keep });
        }
        &mut self.clauses[at]
    }

    /// `values` must be some of those that the variable may have now.
    fn narrowed(mut self, var: VarId, values: Values, domains: &[Values]) -> SymbolicPath {
        let clause = self.clause(var, domains);
        match clause.change {
            Change::Keep => clause.when = values.clone(),
            Change::By(step) => clause.when = values.shifted(-step),
            Change::To(_) => {}
        }
        self.know(var, values);
        self
    }

    /// The part on which the variable has one of `values`, and the part on which it has not.
    pub fn split(self, var: VarId, values: &Values, domains: &[Values]) -> [Option<SymbolicPath>; 2] {
        let now = Evaluator::new(domains).get(&self.now, var);
        match (now.intersection(values), now.without(values)) {
            (_, outside) if outside.is_empty() => [Some(self), None],
            (inside, _) if inside.is_empty() => [None, Some(self)],
            (inside, outside) => {
                [Some(self.clone().narrowed(var, inside, domains)), Some(self.narrowed(var, outside, domains))]
            }
        }
    }

    pub fn pinned(&self, var: VarId, value: Value, domains: &[Values]) -> SymbolicPath {
        self.clone().narrowed(var, Values::one(value), domains)
    }

    pub fn change(&mut self, var: VarId, change: Change, domains: &[Values]) {
        let now = match change {
            Change::Keep | Change::By(0) => return,
            Change::To(value) => Values::one(value),
            Change::By(step) => Evaluator::new(domains).get(&self.now, var).shifted(step),
        };
        let clause = self.clause(var, domains);
        clause.change = match (clause.change, change) {
            (Change::To(value), Change::By(step)) => Change::To(value + step),
            (Change::By(earlier), Change::By(step)) => Change::By(earlier + step),
            _ => change,
        };
        self.know(var, now.intersection(&domains[var]));
    }

    pub fn changed(mut self, var: VarId, change: Change, domains: &[Values]) -> SymbolicPath {
        self.change(var, change, domains);
        self
    }
}
