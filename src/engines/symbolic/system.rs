//! A task as a flat list of rules, each of which tests and changes a few variables independently.
//!
//! A rule is a whole turn where that is small. Otherwise the turn is cut into stages, and the `phase` variable says
//! how far it has got. Luck always begins a stage, so from any state within a turn only luck has a choice.

use crate::model::program::{ActionId, PartId, Site, State, StmtId, Value, Values, VarId};
use indexmap::IndexSet;
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// The phases between turns. Any other is within one.
pub const IDLE: Value = 0;
pub const ENDED: Value = 1;

#[derive(Clone, Default)]
pub struct System {
    /// The task's variables, then `phase`, then the helpers.
    pub domains: Vec<Values>,
    pub initial: State,
    pub phase: VarId,
    pub rooms: usize,
    pub rules: Vec<Rule>,
    pub labels: IndexSet<Label>,
    pub tallies: Vec<Tally>,
    /// The variables that most turns must consult before they can end.
    pub every_turn: IndexSet<VarId>,
    /// The variables that only a cascade of scripts uses, with those of the queue first.
    pub fleeting: Vec<VarId>,
    /// Whether it has more scripts than places in their queue.
    pub has_a_short_queue: bool,
    /// If it has been cut into acts, whose number is then its last variable: the variables that it follows in each.
    pub acts: Vec<Vec<bool>>,
    /// If its control has been folded: for each class, the values of the control variables there between turns.
    pub classes: Vec<Vec<(VarId, Values)>>,
    /// Whether some of the control was too much to fold, so that walks still take time.
    pub is_half_folded: bool,
    /// The counters whose exact value is forgotten once they are added to, when the reachable states are worked out.
    pub widened: Vec<VarId>,
    /// Whether a variable that no rule changes may still have any of its values.
    pub begins_anywhere: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub label: u32,
    /// Sorted by variable. Until the control is folded there is one for `phase`, with one value.
    pub clauses: Clauses,
}

pub type Clauses = SmallVec<[Clause; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clause {
    pub var: VarId,
    pub when: Values,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Keep,
    To(Value),
    By(Value),
}

impl Clause {
    /// The values that it can leave its variable with.
    pub fn after(&self) -> Values {
        match self.change {
            Change::To(value) => Values::one(value),
            change => self.when.shifted(change.applied(0)),
        }
    }
}

impl Change {
    pub fn applied(self, value: Value) -> Value {
        match self {
            Change::Keep => value,
            Change::To(new) => new,
            Change::By(step) => value + step,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label {
    /// The action that the rule begins a turn of.
    pub action: Option<ActionId>,
    pub events: Vec<Event>,
    /// Whether it only shows that its events can happen. Such a rule changes nothing and is not part of play.
    pub is_probe: bool,
    /// How sure it is to be possible, if that has been left open.
    pub effort: Option<Effort>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effort {
    /// It only puts something down.
    Lightens,
    /// All that the state carries must really be in hand.
    NeedsAll,
    /// A limit that has been lifted, or a test that has been skimped, may forbid it.
    Unsure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Event {
    /// A mark was passed: that one statement, or with `None`, any in a branch that only prints.
    Reached(PartId, Option<StmtId>),
    BrokenAssert(Site),
    Fault(Site),
    /// A `require` refused.
    RefusedAfterLuck(Site),
    /// A reduction that was made on trust may not hold. For a shorthand, a step of it faults, breaks an `assert` or passes
    /// a mark, and the action itself may or may not.
    Doubt,
    /// Says whose rule it is, by a number of the asker's. Unlike any other event, it need not be seen to happen.
    Origin(usize),
    /// The rule is no part of real play, so nothing may be merged on the strength of it.
    Imagined,
    /// A script is woken, and the queue has no room for it.
    QueueFull,
    /// The task's goal holds, or its probe of that number.
    Holds(Option<usize>),
}

/// A helper variable that counts how many of some variables have one of some values, as `count` does. Reading it
/// touches one variable instead of many.
#[derive(Clone)]
pub struct Tally {
    pub var: VarId,
    pub members: Vec<(VarId, Values)>,
}

impl Label {
    /// Whether it matters that its rule can apply, even if that changes nothing.
    pub fn is_watched(&self) -> bool {
        self.is_probe || self.events.iter().any(|event| !matches!(event, Event::Origin(_) | Event::Imagined))
    }

    /// Whether real play can take its rule wherever that applies.
    pub fn is_real(&self) -> bool {
        !self.is_probe && !self.events.contains(&Event::Imagined) && self.effort != Some(Effort::Unsure)
    }
}

impl Tally {
    pub fn count(&self, state: &[Value]) -> Value {
        self.members.iter().filter(|(var, values)| values.contains(state[*var])).count() as Value
    }
}

impl Rule {
    pub fn clause(&self, var: VarId) -> Option<&Clause> {
        self.clauses.binary_search_by_key(&var, |clause| clause.var).ok().map(|at| &self.clauses[at])
    }

    pub fn changes(&self) -> impl Iterator<Item = &Clause> {
        self.clauses.iter().filter(|clause| clause.change != Change::Keep)
    }

    /// Whether it applies wherever `strict` does.
    pub fn covers(&self, strict: &Rule) -> bool {
        self.clauses.iter().all(|clause| strict.clause(clause.var).is_some_and(|own| own.when.is_subset(&clause.when)))
    }

    /// Drops what says nothing, so that equal rules look the same. False if the rule can never apply.
    pub fn tidy(&mut self, domains: &[Values], phase: VarId) -> bool {
        for clause in &mut self.clauses {
            clause.change = match (clause.change, clause.when.only()) {
                (change, Some(only)) if change.applied(only) == only => Change::Keep,
                (Change::By(0), _) => Change::Keep,
                (change, _) => change,
            };
        }
        self.clauses.retain(|clause| {
            clause.var == phase || clause.change != Change::Keep || !domains[clause.var].is_subset(&clause.when)
        });
        self.clauses.iter().all(|clause| !clause.when.is_empty())
    }
}

impl System {
    pub fn label(&self, rule: &Rule) -> &Label {
        &self.labels[rule.label as usize]
    }

    pub fn phase_before(&self, rule: &Rule) -> Value {
        rule.clause(self.phase).and_then(|clause| clause.when.only()).unwrap_or(IDLE)
    }

    pub fn phase_after(&self, rule: &Rule) -> Value {
        rule.clause(self.phase).map_or(IDLE, |clause| clause.change.applied(self.phase_before(rule)))
    }

    /// Where the runs of a variable's values begin that no rule tells apart, and where the last ends.
    pub fn bands(&self, var: VarId) -> Vec<Value> {
        let mut runs = vec![(self.initial[var], self.initial[var])];
        runs.extend(self.domains[var].runs());
        for clause in self.rules.iter().filter_map(|rule| rule.clause(var)) {
            runs.extend(clause.when.runs());
            if let Change::To(value) = clause.change {
                runs.push((value, value));
            }
        }
        let starts: BTreeSet<Value> = runs.into_iter().flat_map(|(min, max)| [min, max + 1]).collect();
        starts.into_iter().collect()
    }

    /// An estimate from a few of the rules, since it is asked for often.
    pub fn bytes(&self) -> usize {
        const SAMPLE: usize = 8;
        let sample = self.rules.iter().step_by(1 + self.rules.len() / SAMPLE).filter(|rule| rule.clauses.spilled());
        let spilled = sample.map(|rule| rule.clauses.capacity() * size_of::<Clause>()).sum::<usize>() / SAMPLE;
        self.rules.len() * (2 * size_of::<Rule>()).max(size_of::<Rule>() + spilled)
    }
}
