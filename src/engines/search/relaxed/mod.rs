//! The FF heuristic (Hoffmann and Nebel): the length of a plan for the delete relaxation, in which a variable keeps
//! every value that it has had.
//!
//! The relaxation allows all that the task does, so a state that cannot reach the goal even there is dead.
//! This is a proof, and sound for any question about the goal. The distances are only estimates.

mod agenda;
mod bands;
mod build;
mod costs;
mod graph;
mod reading;
mod shopping;
mod stocks;
mod traps;

pub use agenda::{Agenda, Aim};
pub use build::Relaxed;

use crate::base::budget::{Budget, Stop};
use crate::model::program::{ActionId, POSITION, Task, Value, VarId};
use costs::Costs;
use graph::{Effect, NodeId, NodeKind};
use shopping::{Leg, Market};
use std::sync::Arc;

#[derive(Clone)]
pub struct FfHeuristic {
    pub relaxed: Arc<Relaxed>,
    /// What the plans are for: the goal, or else a fact to bring about while the goal stays within reach.
    target: NodeId,
    costs: Costs,
    /// The counters that the player counts through a long band, with their values.
    wide: Vec<(VarId, Value)>,
    market: Market,
    todo: Vec<NodeId>,
    /// The number of the last plan that each node was in.
    stamps: Vec<u32>,
    plans: u32,
    /// The effects of the last plan, and its milestones.
    effects: Vec<(Effect, NodeId)>,
    milestones: Vec<NodeId>,
    /// The actions of the last relaxed plan that can be taken at once, sorted.
    pub preferred: Vec<ActionId>,
    /// Whether it could begin by letting time pass.
    pub would_wait: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Estimate {
    /// The length of a relaxed plan.
    pub turns: u32,
    /// How many of its steps are one of a kind, unlike walking, taking and dropping.
    pub milestones: u32,
    /// The chores that it takes to afford the nearest of those.
    pub chores: u32,
    /// The turns to the next of these, or else to that milestone.
    pub to_milestone: u32,
}

impl FfHeuristic {
    /// `None` if the task is too large to be worth it.
    pub fn new(task: &Task, budget: &Budget) -> Result<Option<FfHeuristic>, Stop> {
        Ok(build::relax(task, budget)?.map(|relaxed| FfHeuristic {
            stamps: vec![0; relaxed.graph.nodes.len()],
            target: relaxed.goal,
            costs: Costs::new(&relaxed.graph),
            wide: relaxed.wide.iter().map(|&var| (var, 0)).collect(),
            relaxed: Arc::new(relaxed),
            market: Market::default(),
            todo: Vec::new(),
            plans: 0,
            effects: Vec::new(),
            milestones: Vec::new(),
            preferred: Vec::new(),
            would_wait: false,
        }))
    }

    /// `None` if the goal cannot be reached from the state.
    pub fn estimate(&mut self, read: impl Fn(VarId) -> Value, budget: &Budget) -> Result<Option<Estimate>, Stop> {
        let goal = self.target;
        if !self.may_reach(read, budget)? || !self.costs.reach(&self.relaxed.graph, goal) {
            return Ok(None);
        }
        self.preferred.clear();
        self.would_wait = false;
        let turns = self.plan_for(&[goal], true).unwrap_or(0);
        self.prefer_first_steps();
        let mut milestones = std::mem::take(&mut self.milestones);
        // A deed is as near as its nearest effect. Another, such as a full purse, may wait on other milestones.
        milestones.sort_unstable_by_key(|&node| (self.id_of(node), self.costs.of(node)));
        milestones.dedup_by_key(|node| self.id_of(*node));

        let nearest = milestones.iter().filter_map(|&node| self.leg_to(node)).min().or_else(|| self.leg_to(goal));
        let leg = nearest.unwrap_or(Leg { chores: 0, turns, node: goal, chore: None });
        if leg.chore.is_some() {
            self.preferred.clear();
            self.preferred.extend(leg.chore.filter(|_| leg.turns == 0));
        }
        self.prefer_ways_to(&[leg.node]);
        let milestones = milestones.len() as u32;
        Ok(Some(Estimate { turns: turns + leg.chores, milestones, chores: leg.chores, to_milestone: leg.turns }))
    }

    /// False if the goal cannot be reached from the state.
    pub fn may_reach(&mut self, read: impl Fn(VarId) -> Value, budget: &Budget) -> Result<bool, Stop> {
        budget.spend(1 + self.stamps.len() / 8)?;
        self.start(read);
        Ok(self.costs.reach(&self.relaxed.graph, self.relaxed.goal))
    }

    fn start(&mut self, read: impl Fn(VarId) -> Value) {
        self.wide.iter_mut().for_each(|(var, value)| *value = read(*var));
        if !self.relaxed.recipes.is_empty() {
            let amount = |(var, &is_stock): (VarId, &bool)| if is_stock { read(var) } else { 0 };
            self.market.amounts = self.relaxed.stocks.is_stock.iter().enumerate().map(amount).collect();
            self.market.offers.clear();
        }
        self.costs.start(&self.relaxed, read);
    }

    /// What the last plan has yet to add to or take from the counters whose bands it crosses in one step.
    fn counting_left(&self) -> u32 {
        const MOST: u64 = 10_000;
        let left = |&(var, value): &(VarId, Value)| {
            let bands = self
                .effects
                .iter()
                .filter(|(effect, _)| effect.var == var)
                .map(|(effect, _)| self.relaxed.meanings[&effect.fact].1);
            bands.map(|(least, most)| value.abs_diff(value.clamp(least, most))).max().unwrap_or(0).min(MOST)
        };
        self.wide.iter().map(left).sum::<u64>() as u32
    }

    fn prefer_first_steps(&mut self) {
        for (effect, _) in self.effects.iter().filter(|(_, node)| self.costs.of(*node) == 1) {
            self.preferred.extend(effect.action);
            self.would_wait |= effect.action.is_none();
        }
    }

    /// Visits each node that has a cost once, going back from `targets` through what `inputs` adds to the list.
    /// `None` if that gives up.
    fn trace(
        &mut self,
        targets: &[NodeId],
        mut inputs: impl FnMut(NodeId, &Relaxed, &Costs, &mut Vec<NodeId>) -> Option<()>,
    ) -> Option<()> {
        let FfHeuristic { relaxed, costs, todo, stamps, plans, effects, milestones, .. } = self;
        *plans += 1;
        effects.clear();
        milestones.clear();
        todo.clear();
        todo.extend(targets);
        while let Some(node) = todo.pop() {
            if costs.of(node) > 0 && std::mem::replace(&mut stamps[node as usize], *plans) != *plans {
                inputs(node, relaxed, costs, todo)?;
                let role = relaxed.graph.nodes[node as usize].role;
                milestones.extend(is_milestone(role).then_some(node));
                if let NodeKind::Effect(effect) = role {
                    effects.push((effect, node));
                }
            }
        }
        Some(())
    }

    /// Prefers the first steps of every cheapest way to `targets`. One relaxed plan may well free a hand by dropping
    /// the very thing that it needs, when dropping any other costs the same.
    fn prefer_ways_to(&mut self, targets: &[NodeId]) {
        self.trace(targets, |node, relaxed, costs, todo| {
            costs.add_cheapest_inputs(&relaxed.graph, node, todo);
            Some(())
        });
        self.prefer_first_steps();
        self.preferred.sort_unstable();
        self.preferred.dedup();
    }

    /// The turns to `target`, if no milestone comes before it.
    fn tour_to(&mut self, target: NodeId) -> Option<u32> {
        let turns = self.plan_for(&[target], false)?;
        Some(turns + self.ways_back(target))
    }

    /// A relaxed plan walks each way once, so its length does not change between a key and its door. A player walks
    /// each way twice, but for the way to the last stop.
    fn ways_back(&mut self, target: NodeId) -> u32 {
        let walks =
            self.effects.iter().filter(|(effect, _)| effect.var == POSITION).map(|(_, node)| self.costs.of(*node));
        let (count, furthest) = (walks.clone().count() as u32, walks.max().unwrap_or(0));
        count.saturating_sub(self.last_stop(target).unwrap_or(furthest))
    }

    /// The cost of the room that `target` itself asks for.
    fn last_stop(&mut self, target: NodeId) -> Option<u32> {
        const MOST_LOOKED_AT: usize = 64;
        let (graph, costs, todo) = (&self.relaxed.graph, &self.costs, &mut self.todo);
        todo.clear();
        costs.add_support(graph, target, todo);
        for next in 0..MOST_LOOKED_AT {
            let node = *todo.get(next)?;
            match graph.nodes[node as usize].role {
                NodeKind::Room => return Some(costs.of(node)),
                NodeKind::Effect(_) => {}
                _ => costs.add_support(graph, node, todo),
            }
        }
        None
    }

    /// Collects the effects that the cheapest way to `targets` needs, and counts the turns that they take.
    fn plan_for(&mut self, targets: &[NodeId], past_milestones: bool) -> Option<u32> {
        self.trace(targets, |node, Relaxed { graph, .. }, costs, todo| {
            let may_pass = past_milestones || targets.contains(&node) || !is_milestone(graph.nodes[node as usize].role);
            may_pass.then(|| costs.add_support(graph, node, todo))
        })?;
        // A deed is done once, unless it must give one variable several values, as in counting.
        self.effects.sort_unstable_by_key(|(effect, _)| (effect.deed, effect.var));
        let repeats = |deed: &[(Effect, NodeId)]| deed.chunk_by(|a, b| a.0.var == b.0.var).map(<[_]>::len).max();
        Some(
            self.effects.chunk_by(|a, b| a.0.deed == b.0.deed).filter_map(repeats).sum::<usize>() as u32
                + self.counting_left(),
        )
    }
}

fn is_milestone(role: NodeKind) -> bool {
    matches!(role, NodeKind::Delivery | NodeKind::Effect(Effect { is_milestone: true, .. }))
}
