//! Cuts a folded system at its one-way passages, and forgets in each act what can no longer matter.
//!
//! A helper holds the act, above every other variable, so that each act has a diagram of its own and is worked out apart.
//! A variable that is dead in an act is put back as it began on the way in. Both keep which rules can follow which.

use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::prune;
use crate::engines::symbolic::system::*;
use crate::model::program::*;
use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::{IndexMap, IndexSet};
use petgraph::graphmap::DiGraphMap;

pub struct Acts {
    /// No rule leads from one to an earlier. They are in reverse, so the last act has the number 0.
    act_of: HashMap<Value, usize>,
    /// For each act, the variables that matter in it.
    live: Vec<Vec<bool>>,
}

impl Acts {
    /// Leaves each rule within one act, and without the variables that are dead there.
    pub fn split(system: &mut System, budget: &Budget) -> Result<Acts, Stop> {
        let classes = classes_by_act(system, budget)?;
        let act_of =
            classes.iter().enumerate().flat_map(|(act, own)| own.iter().map(move |class| (class, act))).collect();
        let mut acts = Acts { act_of, live: Vec::new() };
        let mut kept: IndexSet<Rule, DefaultHashBuilder> = IndexSet::default();
        for (act, classes) in classes.iter().enumerate() {
            budget.spend(system.rules.len() / 4)?;
            let rules = Vec::from_iter(system.rules.iter().filter_map(|rule| confined(rule, classes)));
            let mut live = vec![false; system.domains.len()];
            live[POSITION] = true;
            let later: IndexSet<usize> = rules.iter().filter_map(|rule| acts.entered_by(rule)).collect();
            for next in later.into_iter().filter(|&next| next != act) {
                live.iter_mut().zip(&acts.live[next]).for_each(|(own, theirs)| *own |= theirs);
            }
            add_what_matters(&rules, system, &mut live, budget)?;
            for mut rule in rules {
                rule.clauses.retain(|clause| live[clause.var]);
                if system.label(&rule).is_watched() || rule.changes().next().is_some() {
                    kept.insert(rule);
                }
            }
            acts.live.push(live);
        }
        system.rules = kept.into_iter().collect();
        Ok(acts)
    }

    fn entered_by(&self, rule: &Rule) -> Option<usize> {
        if let Change::To(class) = rule.clause(POSITION)?.change { Some(self.act_of[&class]) } else { None }
    }

    /// Has the rules that lead from one act to another say so, in a new variable, and forget what dies there.
    pub fn mark(self, system: &mut System) -> VarId {
        let helper = system.domains.len();
        for rule in &mut system.rules {
            let Some((to, clause)) = self.entered_by(rule).zip(rule.clause(POSITION)) else { continue };
            let from = clause.when.bounds().map_or(to, |(class, _)| self.act_of[&class]);
            if from == to {
                continue;
            }
            for var in (0..helper).filter(|&var| self.live[from][var] && !self.live[to][var]) {
                let change = Change::To(system.initial[var]);
                match rule.clauses.binary_search_by_key(&var, |clause| clause.var) {
                    Ok(at) => rule.clauses[at].change = change,
                    Err(at) => rule.clauses.insert(at, Clause { var, when: system.domains[var].clone(), change }),
                }
            }
            rule.clauses.push(Clause {
                var: helper,
                when: Values::one(from as Value),
                change: Change::To(to as Value),
            });
        }
        system.domains.push(Values::between(0, self.live.len() as Value - 1));
        system.initial.push(self.act_of[&system.initial[POSITION]] as Value);
        system.acts = self.live;
        helper
    }
}

/// The last act first.
fn classes_by_act(system: &System, budget: &Budget) -> Result<Vec<Values>, Stop> {
    /// Every rule may be copied for each.
    const MOST_ACTS: Threshold = Threshold { usual: 32, tiny: 3 };
    let mut graph = DiGraphMap::<Value, ()>::new();
    system.domains[POSITION].iter().for_each(|class| _ = graph.add_node(class));
    let moves: IndexSet<&Clause, DefaultHashBuilder> =
        system.rules.iter().filter_map(|rule| rule.clause(POSITION)).collect();
    for Clause { when, change, .. } in moves {
        budget.spend(1 + when.len() as usize)?;
        when.iter().for_each(|class| _ = graph.add_edge(class, change.applied(class), ()));
    }
    let circles = petgraph::algo::kosaraju_scc(&graph);
    Ok(circles
        .chunks(circles.len().div_ceil(MOST_ACTS.get()))
        .map(|act| act.iter().flatten().copied().collect())
        .collect())
}

fn confined(rule: &Rule, classes: &Values) -> Option<Rule> {
    let when = rule.clause(POSITION).map_or(classes.clone(), |clause| clause.when.intersection(classes));
    if when.is_empty() {
        return None;
    }
    let mut rule = rule.clone();
    match rule.clauses.binary_search_by_key(&POSITION, |clause| clause.var) {
        Ok(at) => rule.clauses[at].when = when,
        Err(at) => rule.clauses.insert(at, Clause { var: POSITION, when, change: Change::Keep }),
    }
    Some(rule)
}

/// A variable matters if a rule with an effect tests it. But to pick up a trinket while a fuse burns is only to wait, so a
/// rule that changes just the class needs nothing, where others that need nothing more lead to the same.
fn add_what_matters(rules: &[Rule], system: &System, matters: &mut [bool], budget: &Budget) -> Result<(), Stop> {
    let lacks = |rule: &Rule, matters: &[bool]| {
        let tests = rule
            .clauses
            .iter()
            .filter(|clause| !matters[clause.var] && !system.domains[clause.var].is_subset(&clause.when));
        Vec::from_iter(tests.map(|clause| clause.var))
    };
    loop {
        budget.spend(rules.len() / 4)?;
        let (mut moving, mut has_grown) = (IndexMap::<Change, Vec<&Rule>>::new(), false);
        for rule in rules {
            if system.label(rule).is_watched() || rule.changes().any(|own| own.var != POSITION && matters[own.var]) {
                lacks(rule, matters).into_iter().for_each(|var| (matters[var], has_grown) = (true, true));
            } else if let Some(clause) = rule.changes().find(|own| own.var == POSITION) {
                moving.entry(clause.change).or_default().push(rule);
            }
        }
        if has_grown {
            continue;
        }
        let mut wants = Vec::new();
        for rules in moving.into_values() {
            let (mut plain, others): (Vec<&Rule>, Vec<&Rule>) =
                rules.iter().partition(|rule| lacks(rule, matters).is_empty());
            plain.retain(|rule| system.label(rule).is_real());
            for rule in others {
                if !prune::is_covered(rule.clauses.to_vec(), &plain, system, budget)? {
                    wants.push(lacks(rule, matters));
                }
            }
        }
        // Those that need least come first, since they may cover the rest.
        let Some(fewest) = wants.iter().map(Vec::len).min() else { return Ok(()) };
        wants.iter().filter(|vars| vars.len() == fewest).flatten().for_each(|&var| matters[var] = true);
    }
}
