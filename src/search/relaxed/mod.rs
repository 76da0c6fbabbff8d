//! The heuristic: how far the goal is in a story where nothing that was ever true stops being so.
//!
//! That story allows all that the real one does, so a state that cannot reach the goal even there is dead.
//! This is a proof, and sound for any question about the goal. The distances are only estimates.

mod graph;

use crate::budget::{Budget, Stop};
use crate::model::{ActionId, Task, Value, VarId};
use graph::{Graph, NodeId, TRUE};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const UNREACHED: u32 = u32::MAX;
const MOST_COST: u32 = u32::MAX / 4;

pub struct Estimator {
    graph: Graph,
    nodes: Vec<Progress>,
    queue: BinaryHeap<Reverse<(u32, NodeId)>>,
    ready: Vec<NodeId>,
    /// The number of the last plan that each node was in.
    stamps: Vec<u32>,
    plans: u32,
    effects: Vec<NodeId>,
    /// The actions of the last relaxed plan that can be taken at once, sorted.
    pub preferred: Vec<ActionId>,
}

#[derive(Clone, Copy)]
struct Progress {
    cost: u32,
    /// For an "and", the inputs not yet reached. For an "or", its cheapest input.
    detail: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    /// The length of a relaxed plan.
    pub turns: u32,
    /// How many of its steps are one of a kind, unlike walking, taking and dropping.
    pub milestones: u32,
    /// The turns to the nearest of those.
    pub to_milestone: u32,
}

impl Estimator {
    /// `None` if the task is too large to be worth it.
    pub fn new(task: &Task, budget: &Budget) -> Result<Option<Estimator>, Stop> {
        Ok(Graph::of(task, budget)?.map(|graph| Estimator {
            stamps: vec![0; graph.fresh.len()],
            nodes: Vec::new(),
            graph,
            queue: BinaryHeap::new(),
            ready: Vec::new(),
            plans: 0,
            effects: Vec::new(),
            preferred: Vec::new(),
        }))
    }

    /// `None` if the goal cannot be reached from the state.
    pub fn estimate(&mut self, read: impl Fn(VarId) -> Value, budget: &Budget) -> Result<Option<Estimate>, Stop> {
        budget.spend(self.graph.fresh.len() / 8)?;
        if !self.explore(read) {
            return Ok(None);
        }
        self.preferred.clear();
        let turns = self.plan_for(self.graph.goal, true).unwrap_or(0);
        self.prefer_first_steps();
        let mut milestones: Vec<NodeId> =
            self.effects.iter().copied().filter(|&node| self.graph.is_milestone(node)).collect();
        milestones.dedup_by_key(|node| self.graph.effect(*node).actor);

        let nearest = milestones.iter().filter_map(|&node| Some((self.tour_to(node)?, node))).min();
        let (to_milestone, target) =
            nearest.unwrap_or_else(|| (self.tour_to(self.graph.goal).unwrap_or(turns), self.graph.goal));
        self.gather_alternatives(target);
        self.prefer_first_steps();
        self.preferred.sort_unstable();
        Ok(Some(Estimate { turns, milestones: milestones.len() as u32, to_milestone }))
    }

    fn prefer_first_steps(&mut self) {
        let first = self.effects.iter().filter(|&&node| self.nodes[node as usize].cost == 1);
        self.preferred
            .extend(first.filter_map(|&node| self.graph.actors[self.graph.effect(node).actor as usize].action));
    }

    /// Collects the effects on every cheapest way to `target`. One relaxed plan may well free a hand by dropping
    /// the very thing that it needs, when dropping any other costs the same.
    fn gather_alternatives(&mut self, target: NodeId) {
        let Estimator { graph, nodes, ready, stamps, plans, effects, .. } = self;
        *plans += 1;
        effects.clear();
        ready.clear();
        ready.push(target);
        while let Some(node) = ready.pop() {
            let cost = nodes[node as usize].cost;
            if cost > 0 && std::mem::replace(&mut stamps[node as usize], *plans) != *plans {
                let is_reached = |input: NodeId| !graph.is_and(input) || nodes[input as usize].detail == 0;
                let is_cheapest =
                    |&input: &NodeId| graph.is_and(node) || nodes[input as usize].cost == cost && is_reached(input);
                ready.extend(graph.inputs(node).iter().copied().filter(is_cheapest));
                effects.extend(graph.is_effect(node).then_some(node));
            }
        }
    }

    /// The turns to `target`, if no milestone comes before it. A relaxed plan walks each way once, so its length
    /// does not change between a key and its door. A player walks each way twice, but for the way to the last stop.
    fn tour_to(&mut self, target: NodeId) -> Option<u32> {
        let turns = self.plan_for(target, false)?;
        let walks = self.effects.iter().filter(|&&node| self.graph.is_walk(node));
        let cost = |node: &NodeId| self.nodes[*node as usize].cost;
        let last_stop = self.last_walk_before(target).or_else(|| walks.clone().copied().max_by_key(cost));
        let walks = walks.count() as u32;
        Some(turns + walks.saturating_sub(last_stop.as_ref().map_or(0, cost)))
    }

    /// The step into the room that `target` itself asks for, or `TRUE` if `you` is there.
    fn last_walk_before(&self, target: NodeId) -> Option<NodeId> {
        const MOST_LOOKED_AT: usize = 64;
        let mut todo = self.supports(target).to_vec();
        for _ in 0..MOST_LOOKED_AT {
            let node = todo.pop()?;
            if self.graph.is_room_of_you(node) {
                return Some(self.nodes[node as usize].detail);
            } else if !self.graph.is_effect(node) && node != TRUE {
                todo.extend(self.supports(node));
            }
        }
        None
    }

    /// What the cheapest way to a node goes through.
    fn supports(&self, node: NodeId) -> &[NodeId] {
        if self.graph.is_and(node) {
            self.graph.inputs(node)
        } else {
            std::slice::from_ref(&self.nodes[node as usize].detail)
        }
    }

    /// Finds each node's cost, cheapest first, with an "and" costing the sum of its inputs. True if it gets to the goal.
    fn explore(&mut self, read: impl Fn(VarId) -> Value) -> bool {
        let Estimator { graph, nodes, queue, ready, .. } = self;
        nodes.clone_from(&graph.fresh);
        queue.clear();
        ready.clear();
        ready.extend(graph.facts_of(read).chain([TRUE]));
        ready.iter().for_each(|&fact| nodes[fact as usize] = Progress { cost: 0, detail: TRUE });
        let mut now = 0;
        loop {
            let Some(node) = ready.pop() else {
                let Some(Reverse((cost, node))) = queue.pop() else { return false };
                now = cost;
                ready.extend((nodes[node as usize].cost == cost).then_some(node));
                continue;
            };
            if node == graph.goal {
                return true;
            }
            let cost = nodes[node as usize].cost;
            for &(user, is_and) in graph.users(node) {
                let progress = &mut nodes[user as usize];
                if is_and {
                    // An "and" is settled as soon as its inputs are, whatever it costs.
                    *progress = Progress { cost: (progress.cost + cost).min(MOST_COST), detail: progress.detail - 1 };
                    if progress.detail == 0 {
                        if user == graph.goal { return true } else { ready.push(user) }
                    }
                } else if cost < progress.cost {
                    *progress = Progress { cost, detail: node };
                    if cost <= now { ready.push(user) } else { queue.push(Reverse((cost, user))) }
                }
            }
        }
    }

    /// Collects the effects that the cheapest way to `target` needs, and counts the turns that they take.
    fn plan_for(&mut self, target: NodeId, past_milestones: bool) -> Option<u32> {
        let Estimator { graph, nodes, ready, stamps, plans, effects, .. } = self;
        *plans += 1;
        effects.clear();
        ready.clear();
        ready.push(target);
        while let Some(node) = ready.pop() {
            let progress = nodes[node as usize];
            if progress.cost == 0 || std::mem::replace(&mut stamps[node as usize], *plans) == *plans {
                continue;
            }
            if !past_milestones && node != target && graph.is_milestone(node) {
                return None;
            }
            if graph.is_and(node) {
                ready.extend(graph.inputs(node))
            } else {
                ready.push(progress.detail)
            }
            effects.extend(graph.is_effect(node).then_some(node));
        }
        // An action is taken once, unless it must give one variable several values, as in counting.
        effects.sort_unstable_by_key(|&node| graph.effect(node));
        let by_actor = effects.chunk_by(|&a, &b| graph.effect(a).actor == graph.effect(b).actor);
        let repeats =
            |effects: &[NodeId]| effects.chunk_by(|&a, &b| graph.effect(a) == graph.effect(b)).map(<[_]>::len).max();
        Some(by_actor.filter_map(repeats).sum::<usize>() as u32)
    }
}
