//! The order of the variables in a decision diagram, which decides its size.
//!
//! What most rules touch goes at the bottom. Above that, each puzzle's variables sit together, just above those of the
//! puzzles that it needs: the order in which a depth-first walk back from the goal finishes with them.

use super::system::{Change, Clause, Event, Rule, System};
use super::untangle::{Group, untangle};
use crate::base::threshold::Threshold;
use crate::model::program::{CARRIED, POSITION, Value, VarId};
use hashbrown::HashMap;
use indexmap::IndexSet;
use std::collections::VecDeque;

/// The variables that can change, top first.
pub fn order(system: &System, ending: VarId, steps_to_save: Option<u64>) -> Vec<VarId> {
    let firsts = Firsts::of(system);
    let hubs = hubs(system, ending);
    let mut placer = Placer {
        system,
        firsts: &firsts,
        is_placed: (0..system.domains.len()).map(|var| hubs.contains(&var)).collect(),
        ranks: vec![None; system.domains.len()],
        heights: vec![None; system.rules.len()],
        is_visited: vec![false; system.rules.len()],
        placed: Vec::new(),
    };
    let is_goal = |rule: &Rule| system.label(rule).events.contains(&Event::Holds(None));
    for &goal in firsts.rules.iter().filter(|&&rule| is_goal(&system.rules[rule])).take(1) {
        placer.visit(goal, true);
    }
    firsts.rules.iter().for_each(|&rule| placer.visit(rule, false));
    let strays = (0..system.domains.len()).filter(|&var| !placer.is_placed[var]);

    let mut is_changed = Vec::from_iter(system.domains.iter().map(|domain| system.begins_anywhere && domain.len() > 1));
    is_changed[if system.classes.is_empty() { system.phase } else { POSITION }] = true;
    system.rules.iter().flat_map(Rule::changes).for_each(|clause| is_changed[clause.var] = true);
    let mut puzzles: Vec<VarId> = placer.placed.iter().copied().chain(strays).filter(|&var| is_changed[var]).collect();
    let group = |rule: &Rule| {
        let clauses = rule.clauses.iter().filter(|clause| is_changed[clause.var] && !hubs.contains(&clause.var));
        let vars = |changes: bool| {
            clauses
                .clone()
                .filter(|clause| (clause.change != Change::Keep) == changes)
                .map(|clause| clause.var)
                .collect()
        };
        Group { tested: vars(false), changed: vars(true) }
    };
    let groups = system.rules.iter().filter(|rule| rule.changes().next().is_some()).map(group);
    let groups: IndexSet<Group> = groups.filter(|group| group.tested.len() + group.changed.len() > 1).collect();
    if let Some(steps) = steps_to_save {
        untangle(&mut puzzles, &Vec::from_iter(groups), system.domains.len(), steps);
    }
    hubs.into_iter().filter(|&var| is_changed[var]).chain(puzzles).rev().collect()
}

/// The variables that are used together with a good part of the others, bottom first.
fn hubs(system: &System, ending: VarId) -> IndexSet<VarId> {
    const MOST_PASSES: Threshold = Threshold { usual: 2, tiny: 0 };
    let mut companions: Vec<Vec<VarId>> = vec![Vec::new(); system.domains.len()];
    for rule in &system.rules {
        for (clause, changed) in
            rule.clauses.iter().flat_map(|clause| rule.changes().map(move |changed| (clause, changed)))
        {
            if companions[clause.var].last() != Some(&changed.var) {
                companions[clause.var].push(changed.var);
            }
        }
    }
    for vars in &mut companions {
        vars.sort_unstable();
        vars.dedup();
    }
    let changing = companions.iter().filter(|vars| !vars.is_empty()).count();
    // A thing that must be held to go somewhere decides where everything else can be taken.
    let is_simple_way = |rule: &&Rule| rule.clauses.len() <= 5 && rule.changes().any(|clause| clause.var == POSITION);
    let held = system.rules.iter().filter(is_simple_way).flat_map(|rule| &rule.clauses).filter(|clause| {
        clause.var > POSITION
            && clause.var < ending
            && clause.change == Change::Keep
            && system.domains[clause.var].len() > 2
    });
    let mut passes: IndexSet<VarId> = held.map(|clause| clause.var).collect();
    if passes.len() > MOST_PASSES.get() {
        passes.clear();
    }
    let busy = (0..companions.len()).filter(|&var| companions[var].len() > 12.max(changing / 4));
    let lowest = [&[system.phase], &system.fleeting[..], &[ending, POSITION]].concat();
    let mut hubs: IndexSet<VarId> = system.every_turn.iter().copied().chain(busy).chain(passes).collect();
    // What a thief takes is taken back through all the other hubs, so it goes above them.
    hubs.sort_by_key(|&var| var < ending && system.domains[var].contains(CARRIED) && system.every_turn.contains(&var));
    lowest.into_iter().chain(hubs).collect()
}

/// How each value is first reached in a story where nothing is ever undone.
struct Firsts {
    /// The rules that can apply, in the order that they first can.
    rules: Vec<usize>,
    /// For each, the rules that first made its tests true.
    supports: Vec<Vec<usize>>,
}

impl Firsts {
    fn of(system: &System) -> Firsts {
        // A counter is taken to have every value once anything has added to it.
        type RuleAndClause = (usize, usize);
        let mut waiting: HashMap<(VarId, Option<Value>), Vec<RuleAndClause>> = HashMap::new();
        let mut unmet: Vec<Vec<bool>> = Vec::new();
        let mut queue = VecDeque::new();
        for (index, rule) in system.rules.iter().enumerate() {
            unmet.push(rule.clauses.iter().map(|clause| !clause.when.contains(system.initial[clause.var])).collect());
            for (at, clause) in rule.clauses.iter().enumerate().filter(|(at, _)| unmet[index][*at]) {
                waiting.entry((clause.var, clause.when.only())).or_default().push((index, at));
            }
            queue.extend((!unmet[index].contains(&true)).then_some(index));
        }
        let mut keys: Vec<Vec<Option<Value>>> = vec![Vec::new(); system.domains.len()];
        waiting.keys().for_each(|(var, value)| keys[*var].push(*value));
        keys.iter_mut().for_each(|values| values.sort_unstable());

        let mut firsts = Firsts { rules: Vec::new(), supports: vec![Vec::new(); system.rules.len()] };
        let mut made = hashbrown::HashSet::new();
        while let Some(index) = queue.pop_front() {
            firsts.rules.push(index);
            for clause in system.rules[index].changes() {
                let value = if let Change::To(value) = clause.change { Some(value) } else { None };
                if !made.insert((clause.var, value)) {
                    continue;
                }
                let woken = if value.is_some() { vec![value, None] } else { keys[clause.var].clone() };
                for &(rule, at) in woken.into_iter().filter_map(|key| waiting.get(&(clause.var, key))).flatten() {
                    if unmet[rule][at] && value.is_none_or(|value| system.rules[rule].clauses[at].when.contains(value))
                    {
                        unmet[rule][at] = false;
                        firsts.supports[rule].push(index);
                        queue.extend((!unmet[rule].contains(&true)).then_some(rule));
                    }
                }
            }
        }
        firsts.count_every_addition(system);
        firsts
    }

    /// A total is seldom reached by its first addition alone, so a rule that waits for one needs them all.
    fn count_every_addition(&mut self, system: &System) {
        const MOST_ADDITIONS: Threshold = Threshold { usual: 64, tiny: 1 };
        let mut additions: Vec<Vec<usize>> = vec![Vec::new(); system.domains.len()];
        let mut labels = hashbrown::HashSet::new();
        for &rule in self.rules.iter().filter(|&&rule| labels.insert(system.rules[rule].label)) {
            let added_to = system.rules[rule].changes().filter(|clause| matches!(clause.change, Change::By(1..)));
            added_to.for_each(|clause| additions[clause.var].push(rule));
        }
        for (rule, supports) in system.rules.iter().zip(&mut self.supports) {
            let is_awaited =
                |clause: &&Clause| clause.change != Change::By(-1) && !clause.when.contains(system.initial[clause.var]);
            supports.extend(
                rule.clauses
                    .iter()
                    .filter(is_awaited)
                    .flat_map(|clause| additions[clause.var].iter().take(MOST_ADDITIONS.get())),
            );
        }
    }
}

struct Placer<'a> {
    system: &'a System,
    firsts: &'a Firsts,
    is_placed: Vec<bool>,
    /// Bottom first, without the hubs.
    placed: Vec<VarId>,
    /// Where each variable is in `placed`.
    ranks: Vec<Option<usize>>,
    /// For each rule, the highest variable that it or its supports use.
    heights: Vec<Option<VarId>>,
    is_visited: Vec<bool>,
}

impl Placer<'_> {
    /// Places the variables of a rule after those of its supports: on top, or else just above what the rule needs.
    fn visit(&mut self, first: usize, on_top: bool) {
        let mut stack = vec![(first, 0)];
        while let Some((rule, next)) = stack.pop() {
            if next == 0 && std::mem::replace(&mut self.is_visited[rule], true) {
                continue;
            }
            let supports = &self.firsts.supports[rule];
            if let Some(&support) = supports.iter().rev().nth(next) {
                stack.extend([(rule, next + 1), (support, 0)]);
                continue;
            }
            let vars = || self.system.rules[rule].clauses.iter().map(|clause| clause.var);
            let own = vars().filter(|&var| self.ranks[var].is_some()).max_by_key(|&var| self.ranks[var]);
            let mut highest =
                own.or(supports.iter().filter_map(|&support| self.heights[support]).max_by_key(|&var| self.ranks[var]));
            for var in vars().filter(|&var| !std::mem::replace(&mut self.is_placed[var], true)) {
                let at = if on_top {
                    self.placed.len()
                } else {
                    highest.and_then(|var| self.ranks[var]).map_or(0, |rank| rank + 1)
                };
                self.placed.insert(at, var);
                (at..self.placed.len()).for_each(|rank| self.ranks[self.placed[rank]] = Some(rank));
                highest = Some(var);
            }
            self.heights[rule] = highest;
        }
    }
}
