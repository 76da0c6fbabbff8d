//! For planners: STRIPS with negative preconditions and costs, which every kind of search supports.
//!
//! A variable is a predicate of its value. Where a step allows several values it has a parameter, and a fixed table
//! says what that may be.

use super::{Effect, Part, Problem, Sort, Step, Test, Variable};
use crate::engines::symbolic::{Change, ENDED};
use crate::model::{Value, Values, VarId, WON, YOU};
use indexmap::IndexSet;
use std::io::{self, Write};

/// Some values of a sort; with a step, each paired with itself plus that.
type Table = (bool, Values, Option<Value>);

#[derive(Default)]
struct Schema {
    parameters: Vec<String>,
    needs: Vec<String>,
    effects: Vec<String>,
}

fn number(value: Value) -> String {
    format!("{}{}", if value < 0 { "minus" } else { "n" }, value.abs())
}

fn object(problem: &Problem, is_a_room: bool, value: Value) -> String {
    if is_a_room { problem.rooms[value as usize].clone() } else { number(value) }
}

fn fact(problem: &Problem, var: VarId, value: Value) -> String {
    match &problem.variables[&var] {
        Variable { name, sort: Sort::Flag, .. } if value == 1 => format!("({name})"),
        Variable { name, sort: Sort::Flag, .. } => format!("(not ({name}))"),
        Variable { name, sort, .. } => format!("({name} {})", object(problem, *sort == Sort::Place, value)),
    }
}

pub fn write(problem: &Problem, domain: &mut dyn Write, task: &mut dyn Write) -> io::Result<()> {
    let mut tables = IndexSet::new();
    let schemas = Vec::from_iter(problem.steps.iter().map(|step| schema(problem, step, &mut tables)));
    let ranges = problem.variables.values().filter(|variable| variable.sort == Sort::Number);
    let all = ranges.fold(Values::between(0, 1), |all, variable| all.union(&variable.domain));
    let numbers = Vec::from_iter(all.iter().map(number));
    writeln!(
        domain,
        "(define (domain story)\n(:requirements :strips :negative-preconditions :equality :action-costs)"
    )?;
    writeln!(domain, "(:constants {} {})\n(:predicates", problem.rooms.join(" "), numbers.join(" "))?;
    for Variable { name, sort, .. } in problem.variables.values() {
        writeln!(domain, "  ({name}{})", if *sort == Sort::Flag { "" } else { " ?value" })?;
    }
    for (id, (_, _, step)) in tables.iter().enumerate() {
        writeln!(domain, "  (table{id} ?a{})", if step.is_some() { " ?b" } else { "" })?;
    }
    writeln!(domain, ")\n(:functions (total-cost))")?;
    for (step, Schema { parameters, needs, effects }) in problem.steps.iter().zip(schemas) {
        writeln!(domain, "(:action {}\n  :parameters ({})", step.name, parameters.join(" "))?;
        writeln!(domain, "  :precondition (and {})", needs.join(" "))?;
        writeln!(
            domain,
            "  :effect (and {} (increase (total-cost) {})))",
            effects.join(" "),
            u8::from(step.is_a_command)
        )?;
    }
    writeln!(domain, ")")?;

    writeln!(task, "(define (problem win) (:domain story)\n(:init (= (total-cost) 0)")?;
    for (&var, variable) in problem.variables.iter().filter(|(_, one)| one.sort != Sort::Flag || one.initial == 1) {
        writeln!(task, "  {}", fact(problem, var, variable.initial))?;
    }
    for (id, (is_a_room, values, step)) in tables.iter().enumerate() {
        for value in values.iter() {
            let next = step.map(|step| format!(" {}", number(value + step))).unwrap_or_default();
            writeln!(task, "  (table{id} {}{next})", object(problem, *is_a_room, value))?;
        }
    }
    let goal = fact(problem, problem.ending, WON)
        + &problem.phase.map(|phase| fact(problem, phase, ENDED)).unwrap_or_default();
    writeln!(task, ")\n(:goal (and {goal}))\n(:metric minimize (total-cost)))")
}

fn schema(problem: &Problem, step: &Step, tables: &mut IndexSet<Table>) -> Schema {
    let (mut schema, here) = (Schema::default(), format!("?{}", problem.name(YOU)));
    let speaks_of_here =
        step.parts.iter().any(|part| part.effect == Effect::ToHere || !matches!(part.test, Test::Among(_)));
    for Part { var, test, effect } in &step.parts {
        let Variable { name, sort, domain, .. } = &problem.variables[var];
        let (is_a_room, own, is_kept) =
            (*sort == Sort::Place, format!("?{name}"), *effect == Effect::Plain(Change::Keep));
        if let (Sort::Flag, Test::Among(values)) = (sort, test) {
            schema.needs.extend(values.only().map(|value| fact(problem, *var, value)));
            let new = if let Effect::Plain(change) = effect {
                values.iter().next().map(|old| change.applied(old))
            } else {
                None
            };
            schema.effects.extend(new.filter(|_| !is_kept).map(|new| fact(problem, *var, new)));
            continue;
        }
        let mut new = match effect {
            Effect::Plain(Change::To(value)) => object(problem, is_a_room, *value),
            _ => here.clone(),
        };
        let old = match (test, effect) {
            (Test::Here, _) => here.clone(),
            (Test::Among(values), _) if is_kept && values == domain && !(*var == YOU && speaks_of_here) => continue,
            (Test::Among(values), Effect::Plain(Change::By(step))) => {
                new = format!("{own}_after");
                schema
                    .needs
                    .push(format!("(table{} {own} {new})", tables.insert_full((false, values.clone(), Some(*step))).0));
                schema.parameters.extend([own.clone(), new.clone()]);
                own
            }
            (Test::Among(values), _) if values.len() == 1 => object(problem, is_a_room, values.runs()[0].0),
            _ => {
                let values = if let Test::Among(values) = test { values } else { domain };
                schema.needs.push(format!("(table{} {own})", tables.insert_full((is_a_room, values.clone(), None)).0));
                schema.needs.extend((*test == Test::NotHere).then(|| format!("(not (= {own} {here}))")));
                schema.parameters.push(own.clone());
                own
            }
        };
        schema.needs.push(format!("({name} {old})"));
        if !is_kept {
            schema.effects.extend([format!("(not ({name} {old}))"), format!("({name} {new})")]);
        }
    }
    schema
}
