//! Folds all that goes round by itself into one variable: the position, the stages of a turn, the hour, who is talking.
//!
//! The **control** variables (`variables`) are those that a walk cannot help touching. Their joint values are listed as a
//! `graph`, whose edge is *silent* if it neither tests nor changes anything else, and a *deed* otherwise. Configurations
//! that are weakly bisimilar become one of the `classes`, and the position then holds the class. So a day's round, a
//! patrol or a conversation vanishes if it can always be waited out or walked away from, however it is written; and stays,
//! for just the moments that matter, if not.
//!
//! This keeps which rules can apply and which can follow which. It loses the turns: every class counts as between turns.

mod acts;
pub mod capacity;
mod classes;
mod graph;
mod predicates;
mod variables;

pub use acts::Acts;
pub use variables::SHORT_COUNT;

use super::prune;
use super::system::*;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::model::program::*;
use graph::Graph;
use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;
use std::collections::BTreeMap;

pub fn fold(system: &mut System, signature: &Signature, budget: &Budget) -> Result<(), Stop> {
    /// How many classes it may make, and how many times as many rules, before fewer variables are tried.
    const CLASSES_FOR_A_ROOM: Threshold = Threshold { usual: 32, tiny: 8 };
    const GROWTH: Threshold = Threshold { usual: 8, tiny: 2 };

    prune::coalesce(system, budget)?;
    let is_quiet = Vec::from_iter(system.labels.iter().map(|label| label.is_real() && !label.is_watched()));
    let essential = [system.phase, POSITION, signature.ending];
    let (mut wanted, always_tested) = variables::worth_folding(system, signature, &essential, &is_quiet, budget)?;
    for (var, tests) in always_tested {
        budget.spend(system.rules.len())?;
        wanted.splice(0..0, predicates::add(system, var, &tests));
    }
    loop {
        let [most_classes, most_rules] = match wanted.is_empty() {
            true => [usize::MAX; 2],
            false => [
                CLASSES_FOR_A_ROOM.get() * system.domains[POSITION].len().max(2) as usize,
                GROWTH.get() * system.rules.len(),
            ],
        };
        if let Some(graph) = Graph::of(system, [&essential[..], &wanted].concat(), &is_quiet, budget)?
            && let Some(classes) = classes::of(&graph, most_classes, budget)?
            && let Some(rules) = rules_between(&graph, &classes, most_rules, budget)?
        {
            install(system, &graph, &classes, rules);
            return prune::coalesce(system, budget);
        }
        if wanted.is_empty() {
            return Err(Stop::Memory);
        }
        system.is_half_folded = true;
        wanted.truncate(wanted.len() * 2 / 3);
    }
}

/// `None` if there would be more than `most`.
fn rules_between(graph: &Graph, classes: &[Value], most: usize, budget: &Budget) -> Result<Option<Vec<Rule>>, Stop> {
    let mut arrows = Vec::from_iter(
        graph.edges.iter().map(|edge| (edge.projection, classes[edge.to as usize], classes[edge.from as usize])),
    );
    arrows.sort_unstable();
    arrows.dedup();
    let mut rules: IndexSet<Rule, DefaultHashBuilder> = IndexSet::default();
    for arrows in arrows.chunk_by(|a, b| a.0 == b.0) {
        let mut sources: BTreeMap<Option<Value>, Vec<Value>> = BTreeMap::new();
        arrows.iter().for_each(|&(_, to, from)| sources.entry((to != from).then_some(to)).or_default().push(from));
        for (to, from) in sources {
            let clause =
                Clause { var: POSITION, when: from.into_iter().collect(), change: to.map_or(Change::Keep, Change::To) };
            for rest in &graph.projections[arrows[0].0 as usize].rests {
                budget.tick()?;
                if to.is_some() || !rest.is_silent() {
                    let mut rule = rest.rule.clone();
                    rule.clauses.insert(rule.clauses.partition_point(|own| own.var < POSITION), clause.clone());
                    rules.insert(rule);
                }
            }
        }
        budget.hold(rules.len() * 4 * size_of::<Rule>())?;
        if rules.len() > most {
            return Ok(None);
        }
    }
    Ok(Some(rules.into_iter().collect()))
}

fn install(system: &mut System, graph: &Graph, classes: &[Value], rules: Vec<Rule>) {
    let count = classes.iter().max().map_or(0, |last| last + 1);
    let mut resting = vec![vec![IndexSet::<Value, DefaultHashBuilder>::default(); graph.vars.len()]; count as usize];
    for (node, &class) in classes.iter().enumerate().filter(|(node, _)| graph.value(*node, 0) == IDLE) {
        resting[class as usize]
            .iter_mut()
            .enumerate()
            .for_each(|(at, values)| _ = values.insert(graph.value(node, at)));
    }
    let named = |values: Vec<IndexSet<Value, _>>| {
        graph.vars.iter().copied().zip(values.into_iter().map(Values::from_iter)).collect()
    };
    system.classes = resting.into_iter().map(named).collect();

    system.initial[system.phase] = IDLE;
    graph.vars.iter().for_each(|&var| system.domains[var] = Values::one(system.initial[var]));
    (system.initial[POSITION], system.domains[POSITION]) = (classes[0], Values::between(0, count - 1));
    system.rooms = system.rooms.max(count as usize);
    // A variable is still consulted on every turn only if it holds the classes apart.
    let moving = rules.iter().filter(|rule| rule.changes().any(|clause| clause.var == POSITION));
    let consulted: IndexSet<VarId> = moving.flat_map(|rule| &rule.clauses).map(|clause| clause.var).collect();
    system.every_turn.retain(|var| consulted.contains(var));

    system.rules = rules;
}
