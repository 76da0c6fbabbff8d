//! Picks a state out of a set, and describes it as a condition that a search of the real story can head for.

use super::explorer::Explorer;
use super::mdd::{Edge, Set};
use super::relation::band_around;
use super::system::*;
use crate::base::budget::Stop;
use crate::model::program::*;
use hashbrown::HashSet;
use indexmap::IndexSet;
use std::collections::BTreeSet;

impl Explorer<'_> {
    /// The state of a set that differs from the first state in the fewest variables, and so is likely to be near it.
    pub fn nearest(&self, set: Set) -> Option<State> {
        let mut view = self.system.initial.clone();
        let closest = |level: usize, edge: &Edge| self.system.initial[self.order[level]].clamp(edge.min, edge.max);
        let distance = |level: usize, edge: &Edge| {
            let steps = closest(level, edge).abs_diff(self.system.initial[self.order[level]]);
            if steps == 0 { 0 } else { 16 + steps.ilog2() as usize }
        };
        let least = |level, children: &mut dyn Iterator<Item = (&Edge, &usize)>| {
            children.map(|(edge, below)| distance(level, edge) + below).min().unwrap_or(0)
        };
        let (distances, mut node) = (self.mdd.fold(set, 0, least), set);
        for (level, &var) in self.order.iter().enumerate() {
            let edge = self.mdd.edges(node).iter().min_by_key(|edge| distance(level, edge) + distances[&edge.child])?;
            (view[var], node) = (closest(level, edge), edge.child);
        }
        Some(view)
    }

    /// A condition on the story's states that holds in one state of `part`, and only in states of `wanted` where `rule`
    /// applies. It says as little as it can, so that a search for it is free to be short.
    pub fn cube_before(
        &mut self,
        rule: usize,
        (part, wanted): (Set, Set),
        reachable: Set,
    ) -> Result<Option<Cond>, Stop> {
        let Some(view) = self.nearest(part) else { return Ok(None) };
        let rule = &self.system.rules[rule];
        let after = |rule: &Rule| -> Vec<(VarId, Value)> {
            let changed = rule
                .changes()
                .map(|clause| (clause.var, self.merges.stand_in(clause.var, clause.change.applied(view[clause.var]))));
            changed.filter(|(var, value)| view[*var] != *value).collect()
        };
        let applies = |own: &Rule| {
            own.clauses
                .iter()
                .all(|clause| self.merges.members(clause.var, &Values::one(view[clause.var])).overlaps(&clause.when))
        };
        let mut originals: Vec<Rule> = self
            .unmerged
            .iter()
            .filter(|own| own.label == rule.label && applies(own) && after(own) == after(rule))
            .cloned()
            .collect();
        originals.extend(self.unmerged.is_empty().then(|| rule.clone()));
        // Two rules that agree on this state might not on another, where a value that they set is not there already.
        let set_outright = originals
            .iter()
            .chain([rule])
            .flat_map(Rule::changes)
            .filter(|clause| matches!(clause.change, Change::To(_)));
        let pinned: HashSet<VarId> = set_outright.map(|clause| clause.var).collect();

        let said = self.describing(&view, wanted, reachable, &pinned)?;
        let is_storys = |var: VarId| var < self.system.phase;
        let original = |own: &Rule| {
            Cond::all(
                own.clauses
                    .iter()
                    .filter(|clause| is_storys(clause.var))
                    .map(|clause| Cond::Is(clause.var, clause.when.clone())),
            )
        };
        Ok(Some(Cond::all([said, Cond::any(originals.iter().map(original))])))
    }

    /// A condition on the story's states that holds in some reachable state, and only in those of `wanted`.
    pub fn cube_in(&mut self, wanted: Set, reachable: Set) -> Result<Option<Cond>, Stop> {
        self.cube_around(wanted, wanted, reachable)
    }

    /// The same, and it holds in a state of `part`.
    pub fn cube_around(&mut self, part: Set, wanted: Set, reachable: Set) -> Result<Option<Cond>, Stop> {
        self.nearest(part).map(|view| self.describing(&view, wanted, reachable, &HashSet::new())).transpose()
    }

    /// All that a state of a route says of the story's.
    pub fn cube_of(&self, view: &[Value]) -> Cond {
        let said =
            self.order.iter().filter(|&&var| var < self.system.phase && self.system.domains[var].only().is_none());
        Cond::all(said.map(|&var| Cond::Is(var, self.merges.members(var, &Values::one(view[var])))))
    }

    /// Some of what is true of `view`, enough that every reachable state of which it is true is in `wanted`.
    fn describing(
        &mut self,
        view: &[Value],
        wanted: Set,
        reachable: Set,
        pinned: &HashSet<VarId>,
    ) -> Result<Cond, Stop> {
        let unwanted = self.without(reachable, wanted)?;
        // For each node, whether it has a state that agrees with `view` on all but the variables left `unsaid`.
        let matching = |unsaid: &HashSet<VarId>| {
            self.mdd.fold(unwanted, true, |level, children| {
                let var = self.order[level];
                children.filter(|(edge, _)| edge.covers(view[var]) || unsaid.contains(&var)).any(|(_, below)| *below)
            })
        };
        // A total is a roundabout way to say where things are, and a hard one to search for, so totals go first.
        let totals =
            self.system.rules.iter().flat_map(Rule::changes).filter(|clause| matches!(clause.change, Change::By(_)));
        let mut unsaid = HashSet::new();
        for var in totals.map(|clause| clause.var).filter(|var| !pinned.contains(var)).collect::<BTreeSet<VarId>>() {
            self.budget.spend(self.order.len())?;
            unsaid.insert(var);
            if matching(&unsaid).get(&unwanted) == Some(&true) {
                unsaid.remove(&var);
            }
        }
        let matches = matching(&unsaid);
        // From the top: the nodes of `unwanted` that what has been said so far still allows.
        let (mut allowed, mut said): (IndexSet<Set>, _) = ([unwanted].into(), Vec::new());
        for &var in &self.order {
            let edges = || allowed.iter().flat_map(|&node| self.mdd.edges(node));
            let must_say = pinned.contains(&var)
                || var == self.system.phase
                || !unsaid.contains(&var) && edges().any(|edge| matches[&edge.child]);
            allowed = edges().filter(|edge| !must_say || edge.covers(view[var])).map(|edge| edge.child).collect();
            let tally = self.system.tallies.iter().find(|tally| tally.var == var);
            if let Some(Tally { members, .. }) = tally.filter(|_| must_say) {
                let count =
                    Expr::sum(members.iter().map(|(var, values)| (1, Expr::truth(Cond::Is(*var, values.clone())))));
                said.push(Cond::among(count, Values::one(view[var])));
            } else if must_say && var < self.system.phase {
                said.push(self.saying(var, view[var]));
            }
        }
        Ok(Cond::all(said))
    }

    /// What a value of one of the story's variables here says of the story.
    fn saying(&self, var: VarId, value: Value) -> Cond {
        let System { classes, widened, phase, .. } = &self.system;
        let values = self.merges.members(var, &Values::one(value));
        if var == POSITION && !classes.is_empty() {
            let fact = |(var, values): &(VarId, Values)| Cond::among(Expr::Var(*var), values.clone());
            let class = |class: Value| Cond::all(classes[class as usize].iter().filter(|own| own.0 < *phase).map(fact));
            return Cond::any(values.iter().map(class));
        } else if widened.contains(&var) {
            let (min, max) = band_around((value, value), &self.system.bands(var));
            return Cond::Is(var, Values::between(min, max));
        }
        Cond::Is(var, values)
    }
}
