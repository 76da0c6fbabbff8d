//! A story as a problem for other solvers: variables with few values, and steps that each test and change some.
//!
//! The steps are the exact engine's rules, without the variables that have no bearing on winning. Those that differ
//! only in the player's room are put together again, so `drop lamp` is one step and not one for each room.

mod pddl;
mod promela;
mod smv;

use crate::base::budget::{Budget, Stop};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::words::grouped;
use crate::engines::dataflow;
use crate::engines::symbolic::{self, Change, Clause, ENDED, IDLE, Rule, System};
use crate::model::*;
use hashbrown::HashSet;
use indexmap::IndexMap;
use std::io::{self, Write};

/// The question whether a story can be won, ready to be written out for a planner or a model checker.
pub struct Problem {
    variables: IndexMap<VarId, Variable>,
    steps: Vec<Step>,
    /// A name for each room.
    rooms: Vec<String>,
    /// It is [`IDLE`] or [`ENDED`] between turns. `None` if every turn is one step.
    phase: Option<VarId>,
    ending: VarId,
}

struct Variable {
    name: String,
    sort: Sort,
    domain: Values,
    initial: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Place,
    Flag,
    Number,
}

struct Step {
    name: String,
    /// False if it only carries on a turn.
    is_a_command: bool,
    parts: Vec<Part>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Part {
    var: VarId,
    test: Test,
    effect: Effect,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Test {
    Among(Values),
    Here,
    NotHere,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    Plain(Change),
    ToHere,
}

impl Problem {
    pub(crate) fn of(model: &Model, budget: &Budget) -> Result<Problem, Diagnostic> {
        let too_large = |stop: Stop| Diagnostic::unfinished("the list of the story's steps", stop);
        budget.look().map_err(too_large)?;
        let task = dataflow::sliced(&Task::win(model), budget).map_err(too_large)?;
        let mut system = symbolic::rules(&task, budget).map_err(too_large)?;
        tighten(&mut system);
        let mut names = Names::default();
        let phase = (system.domains[system.phase].len() > 2).then_some(system.phase);
        if phase.is_none() {
            leave_out_the_phase(&mut system, model.ending);
        }
        let mut used = Vec::from_iter(phase.into_iter().chain([model.ending, YOU]));
        used.extend(
            system
                .rules
                .iter()
                .flat_map(|rule| &rule.clauses)
                .map(|clause| clause.var)
                .collect::<std::collections::BTreeSet<_>>(),
        );
        let mut variables = IndexMap::new();
        for var in used {
            variables.entry(var).or_insert_with(|| variable(model, &system, var, &mut names));
        }
        let fits = |variable: &Variable| {
            variable.domain.is_subset(&Values::between(-limits::SOLVER_NUMBER, limits::SOLVER_NUMBER))
        };
        if let Some((&var, _)) = variables.iter().find(|(_, variable)| !fits(variable)) {
            let (name, limit) = (model.vars.get(var).map_or("a sum", |var| &var.name), grouped(limits::SOLVER_NUMBER));
            return Err(Diagnostic::error(format!("`{name}` can pass {limit}, which is the limit for these formats")));
        }
        let rooms = (0..model.rooms).map(|room| names.make("r", &model.things[room].name)).collect();
        let steps = steps(model, &system, &variables, &mut names);
        Ok(Problem { variables, steps, rooms, phase, ending: model.ending })
    }

    /// Writes a PDDL domain, and then its problem. A plan is a win, and its cost is its turns.
    pub fn write_pddl(&self, domain: &mut dyn Write, problem: &mut dyn Write) -> io::Result<()> {
        pddl::write(self, domain, problem)
    }

    /// Writes a model for NuSMV, whose two properties are that the story can be won and that it has no dead end.
    pub fn write_smv(&self, out: &mut dyn Write) -> io::Result<()> {
        smv::write(self, out)
    }

    /// Writes a model for SPIN, whose assertion fails at a win.
    pub fn write_promela(&self, out: &mut dyn Write) -> io::Result<()> {
        promela::write(self, out)
    }

    fn name(&self, var: VarId) -> &str {
        &self.variables[&var].name
    }

    /// A step's tests as one condition in the style of C, given the signs for "equals", "and" and "or".
    fn condition(&self, step: &Step, signs @ [equals, and, _]: [&str; 3]) -> String {
        let test = |Part { var, test, .. }: &Part| match test {
            Test::Among(values) => self.among(*var, values, signs),
            Test::Here => Some(format!("{} {equals} {}", self.name(*var), self.name(YOU))),
            Test::NotHere => Some(format!("{} != {}", self.name(*var), self.name(YOU))),
        };
        let tests = Vec::from_iter(step.parts.iter().filter_map(test));
        if tests.is_empty() { format!("0 {equals} 0") } else { tests.join(&format!(" {and} ")) }
    }

    /// `None` if that goes without saying.
    fn among(&self, var: VarId, values: &Values, [equals, and, or]: [&str; 3]) -> Option<String> {
        let Variable { name, sort, domain, .. } = &self.variables[&var];
        let others = Some(domain.without(values)).filter(|others| !others.is_empty())?;
        let listed = |values: &Values, sign: &str| {
            Vec::from_iter(values.iter().map(|value| format!("{name} {sign} {}", self.value(var, value))))
        };
        let run = |&(least, most): &(Value, Value)| match least == most {
            true => format!("{name} {equals} {least}"),
            false => format!("{name} >= {least} {and} {name} <= {most}"),
        };
        let choices = match sort {
            Sort::Flag => return Some(format!("{}{name}", if values.contains(1) { "" } else { "!" })),
            Sort::Place if others.len() < values.len() => return Some(listed(&others, "!=").join(&format!(" {and} "))),
            Sort::Place => listed(values, equals),
            Sort::Number => values.runs().iter().map(run).collect(),
        };
        Some(if let [only] = &choices[..] { only.clone() } else { format!("({})", choices.join(&format!(" {or} "))) })
    }

    fn value(&self, var: VarId, value: Value) -> String {
        if self.variables[&var].sort == Sort::Place { self.rooms[value as usize].clone() } else { value.to_string() }
    }

    /// What a part sets its variable to, if anything.
    fn result(&self, &Part { var, effect, .. }: &Part) -> Option<String> {
        match effect {
            Effect::Plain(Change::Keep) => None,
            Effect::Plain(Change::To(value)) => Some(self.value(var, value)),
            Effect::Plain(Change::By(step)) => {
                Some(format!("{} {} {}", self.name(var), if step < 0 { '-' } else { '+' }, step.abs()))
            }
            Effect::ToHere => Some(self.name(YOU).into()),
        }
    }

    /// A condition for each of: the story is won, and the player is to move.
    fn moments(&self, signs @ [equals, and, _]: [&str; 3]) -> [String; 2] {
        let is = |var: VarId, value: Value| match self.variables[&var].domain.contains(value) {
            true => self.among(var, &Values::one(value), signs).unwrap_or(format!("0 {equals} 0")),
            false => "0 != 0".into(),
        };
        let then = |phase: Value| self.phase.map(|var| format!(" {and} {}", is(var, phase))).unwrap_or_default();
        [is(self.ending, WON) + &then(ENDED), is(self.ending, PLAYING) + &then(IDLE)]
    }
}

/// Leaves only the rules that change something, gives the helpers domains, and keeps every rule inside those.
fn tighten(system: &mut System) {
    let System { rules, labels, domains, initial, phase, .. } = system;
    rules.retain(|rule| !labels[rule.label as usize].is_probe && rule.changes().next().is_some());
    (*phase + 1..domains.len()).for_each(|helper| domains[helper] = Values::one(initial[helper]));
    let after = |Clause { when, change, .. }: &Clause| match *change {
        Change::Keep => Values::none(),
        Change::To(value) => Values::one(value),
        Change::By(step) => when.shifted(step),
    };
    for clause in rules.iter().flat_map(|rule| &rule.clauses).filter(|clause| clause.var > *phase) {
        domains[clause.var] = domains[clause.var].union(&after(clause));
    }
    for Clause { var, when, change } in rules.iter_mut().flat_map(|rule| &mut rule.clauses) {
        let allowed = match *change {
            Change::By(step) => domains[*var].shifted(-step),
            Change::To(value) if !domains[*var].contains(value) => Values::none(),
            _ => when.clone(),
        };
        *when = when.intersection(&allowed).intersection(&domains[*var]);
    }
    rules.retain(|rule| rule.clauses.iter().all(|clause| !clause.when.is_empty()));
}

/// It would only repeat the ending, and that slows a planner several times over. Playing on after a win does no harm.
fn leave_out_the_phase(system: &mut System, ending: VarId) {
    let (phase, can_lose) = (system.phase, system.domains[ending].contains(LOST));
    for Rule { clauses, .. } in &mut system.rules {
        clauses.retain(|clause| clause.var != phase);
        match clauses.iter_mut().find(|clause| clause.var == ending) {
            Some(clause) => clause.when = Values::one(PLAYING),
            None => clauses.extend(can_lose.then(|| Clause {
                var: ending,
                when: Values::one(PLAYING),
                change: Change::Keep,
            })),
        }
        clauses.sort_by_key(|clause| clause.var);
    }
}

/// Names that are plain, distinct whatever their case, and no word of any of the three languages.
#[derive(Default)]
struct Names {
    taken: HashSet<String>,
    next_number: usize,
}

impl Names {
    fn make(&mut self, prefix: &str, words: &str) -> String {
        let plain =
            words.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' });
        let first = format!("{prefix}_{}", String::from_iter(plain));
        let mut name = first.clone();
        while !self.taken.insert(name.clone()) {
            self.next_number += 1;
            name = format!("{first}_{}", self.next_number);
        }
        name
    }
}

fn variable(model: &Model, system: &System, var: VarId, names: &mut Names) -> Variable {
    let own = model.vars.get(var);
    let (sort, prefix) = match own.map(|var| var.kind) {
        Some(kind) if kind.holds_a_room() => (Sort::Place, "at"),
        Some(VarKind::State) if system.domains[var].len() == 2 => (Sort::Flag, "is"),
        _ => (Sort::Number, "n"),
    };
    let name = names.make(prefix, own.map_or(if var == system.phase { "phase" } else { "helper" }, |var| &var.name));
    Variable { name, sort, domain: system.domains[var].clone(), initial: system.initial[var] }
}

fn steps(model: &Model, system: &System, variables: &IndexMap<VarId, Variable>, names: &mut Names) -> Vec<Step> {
    let plain = |clause: &Clause| Part {
        var: clause.var,
        test: Test::Among(clause.when.clone()),
        effect: Effect::Plain(clause.change),
    };
    let room_of = |rule: &Rule| rule.clause(YOU)?.when.only();
    let in_any_room = |clause: &Clause, room: Option<Value>| {
        let (mut part, Variable { sort, domain, .. }) = (plain(clause), &variables[&clause.var]);
        match room {
            Some(_) if clause.var == YOU => part.test = Test::Among(Values::none()),
            Some(room) if *sort == Sort::Place => {
                if clause.when.only() == Some(room) {
                    part.test = Test::Here;
                } else if domain.without(&clause.when).only() == Some(room) {
                    part.test = Test::NotHere;
                }
                part.effect = if clause.change == Change::To(room) { Effect::ToHere } else { part.effect };
            }
            _ => {}
        }
        part
    };
    let mut alike: IndexMap<(Option<ActionId>, Vec<Part>), Vec<&Rule>> = IndexMap::new();
    for rule in &system.rules {
        let parts = rule.clauses.iter().map(|clause| in_any_room(clause, room_of(rule))).collect();
        alike.entry((system.label(rule).action, parts)).or_default().push(rule);
    }
    let step = |((action, mut parts), rules): ((Option<ActionId>, Vec<Part>), Vec<&Rule>)| {
        let rooms: Values = rules.iter().filter_map(|rule| room_of(rule)).collect();
        match parts.iter_mut().find(|part| part.var == YOU) {
            Some(you) if rooms.len() > 1 => you.test = Test::Among(rooms),
            _ => parts = rules[0].clauses.iter().map(plain).collect(),
        }
        Step {
            name: names.make("do", action.map_or("more", |action| model.command(action))),
            is_a_command: action.is_some(),
            parts,
        }
    };
    alike.into_iter().map(step).collect()
}
