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
    /// The length of a relaxed plan for the nearest of those.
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
        budget.spend(self.graph.fresh.len() / 16)?;
        if !self.explore(read) {
            return Ok(None);
        }
        let turns = self.plan_for(self.graph.goal);
        let graph = &self.graph;
        let mut milestones: Vec<(u32, u32, NodeId)> = (self.effects.iter())
            .map(|&node| (graph.effect(node).actor, self.nodes[node as usize].cost, node))
            .filter(|(actor, ..)| graph.actors[*actor as usize].is_milestone)
            .collect();
        milestones.dedup_by_key(|milestone| milestone.0);
        let nearest = milestones.iter().min_by_key(|(_, cost, _)| *cost).map(|(.., node)| *node);

        self.preferred.clear();
        let ready = self.effects.iter().filter(|&&node| self.nodes[node as usize].cost == 1);
        self.preferred.extend(ready.filter_map(|&node| graph.actors[graph.effect(node).actor as usize].action));
        self.preferred.dedup();
        let to_milestone = nearest.map_or(turns, |node| self.plan_for(node));
        Ok(Some(Estimate { turns, milestones: milestones.len() as u32, to_milestone }))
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
    fn plan_for(&mut self, target: NodeId) -> u32 {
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
            match graph.inputs_of_and(node) {
                Some(inputs) => ready.extend_from_slice(inputs),
                None => ready.push(progress.detail),
            }
            effects.extend(graph.is_effect(node).then_some(node));
        }
        // An action is taken once, unless it must give one variable several values, as in counting.
        effects.sort_unstable_by_key(|&node| graph.effect(node));
        let by_actor = effects.chunk_by(|&a, &b| graph.effect(a).actor == graph.effect(b).actor);
        let repeats =
            |effects: &[NodeId]| effects.chunk_by(|&a, &b| graph.effect(a) == graph.effect(b)).map(<[_]>::len).max();
        by_actor.filter_map(repeats).sum::<usize>() as u32
    }
}
