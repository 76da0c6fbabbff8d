//! What could be done next from a state, and the way to each of those things.

use super::graph::{FALSE, NodeId, NodeKind};
use super::reading::DROPPED;
use super::{FfHeuristic, is_milestone};
use crate::base::budget::{Budget, Stop};
use crate::model::program::*;
use hashbrown::HashSet;

#[derive(Clone, Default)]
pub struct Agenda {
    pub aims: Vec<Aim>,
    /// The things that the relaxed plan would have in hand, soonest first.
    pub luggage: Vec<VarId>,
}

/// A milestone that only errands lead up to.
#[derive(Clone, Copy)]
pub struct Aim {
    node: NodeId,
    pub turns: u32,
    /// Whether the relaxed plan has it.
    pub is_planned: bool,
}

impl FfHeuristic {
    /// For the state that was estimated last, which must not be dead.
    pub fn agenda(&mut self, read: impl Fn(VarId) -> Value) -> Agenda {
        let goal = self.target;
        self.costs.reach(&self.relaxed.graph, FALSE);
        self.plan_for(&[goal], true);
        let by_cost = |mut nodes: Vec<NodeId>| {
            nodes.sort_by_key(|&node| self.costs.of(node));
            nodes
        };
        let is_news = |&node: &NodeId| match self.relaxed.graph.nodes[node as usize].role {
            NodeKind::Effect(effect) if effect.is_milestone && effect.var != self.relaxed.ending => {
                self.is_reached(node) && self.costs.of(effect.fact) > 0
            }
            _ => false,
        };
        let is_undelivered = |(&(thing, room), &node): (&(VarId, Value), &NodeId)| {
            (read(thing) != room && self.is_reached(node)).then_some(node)
        };
        let deliveries = self.relaxed.places.iter().filter_map(is_undelivered);
        let others = by_cost((0..self.stamps.len() as NodeId).filter(is_news).chain(deliveries).collect());
        let mut planned = by_cost(self.milestones.clone());
        planned.extend(planned.is_empty().then_some(goal));

        let (luggage, mut seen) = (self.luggage(&planned), HashSet::new());
        let aim = |(index, &node): (usize, &NodeId)| {
            if !seen.insert(self.id_of(node)) {
                return None;
            }
            Some(Aim { node, turns: self.tour_to(node)?, is_planned: index < planned.len() })
        };
        Agenda { aims: planned.iter().chain(&others).enumerate().filter_map(aim).collect(), luggage }
    }

    fn luggage(&mut self, milestones: &[NodeId]) -> Vec<VarId> {
        let mut found = Vec::new();
        let last_first: Vec<NodeId> = milestones.iter().rev().copied().collect();
        self.trace(&last_first, |node, relaxed, costs, todo| {
            let first = todo.len();
            costs.add_support(&relaxed.graph, node, todo);
            found.extend(todo[first..].iter().filter(|input| relaxed.held.contains_key(*input)));
            Some(())
        });
        let mut seen = HashSet::new();
        found.into_iter().filter(|&held| seen.insert(held)).map(|held: NodeId| self.relaxed.held[&held]).collect()
    }

    /// The turns to an aim; `None` if it is out of reach. This sets what is preferred.
    pub fn toward(&mut self, aim: Aim, read: impl Fn(VarId) -> Value, budget: &Budget) -> Result<Option<u32>, Stop> {
        /// A way that has come to need another milestone is the worse by this much.
        const DETOUR: u32 = 4;
        budget.spend(1 + self.stamps.len() / 16)?;
        self.start(read);
        if !self.costs.reach(&self.relaxed.graph, aim.node) {
            return Ok(None);
        }
        let turns = self.plan_for(&[aim.node], true).unwrap_or(0) + DETOUR * self.milestones.len() as u32;
        let turns = turns + self.ways_back(aim.node);
        self.preferred.clear();
        self.would_wait = false;
        self.prefer_ways_to(&[aim.node]);
        Ok(Some(turns))
    }

    /// The action that achieves an aim at once, after [`FfHeuristic::toward`].
    pub fn last_step(&self, aim: Aim) -> Option<ActionId> {
        match self.relaxed.graph.nodes[aim.node as usize].role {
            NodeKind::Effect(effect) if self.costs.of(aim.node) == 1 => effect.action,
            _ => None,
        }
    }

    /// The variable that shows an aim to be achieved, and its values then.
    pub fn sign_of(&self, aim: Aim) -> Option<(VarId, Values)> {
        let (nodes, meanings) = (&self.relaxed.graph.nodes, &self.relaxed.meanings);
        match (nodes[aim.node as usize].role, &nodes[aim.node as usize].inputs[..]) {
            (NodeKind::Effect(effect), _) => meanings.get(&effect.fact).map(|&(var, band)| match band {
                DROPPED => (var, Values::at_least(CARRIED + 1)),
                (least, most) => (var, Values::between(least, most)),
            }),
            (NodeKind::Delivery, [dropped, visit]) => {
                let visits = if meanings.contains_key(visit) { &[*visit][..] } else { &nodes[*visit as usize].inputs };
                let rooms = visits.iter().filter_map(|visit| Some(meanings.get(visit)?.1.0));
                Some((meanings.get(dropped)?.0, rooms.collect()))
            }
            _ => None,
        }
    }

    /// How much can still come to be, after the state that was estimated last. Each step that cannot be taken back
    /// makes it less.
    pub fn prospects(&mut self) -> u32 {
        self.costs.reach(&self.relaxed.graph, FALSE);
        self.relaxed.prospects.iter().filter(|&&fact| self.is_reached(fact)).count() as u32
    }

    /// The prospects that do not hold but still could, after the state that was estimated last.
    pub fn open_prospects(&mut self) -> impl Iterator<Item = usize> {
        self.costs.reach(&self.relaxed.graph, FALSE);
        let is_open = |&prospect: &usize| self.is_reached(self.relaxed.prospects[prospect]) && !self.holds(prospect);
        (0..self.relaxed.prospects.len()).filter(is_open)
    }

    pub fn holds(&self, prospect: usize) -> bool {
        self.costs.of(self.relaxed.prospects[prospect]) == 0
    }

    /// Makes the plans from now on for one of the prospects, or for the goal again.
    pub fn head_for(&mut self, prospect: Option<usize>) {
        self.target = prospect.map_or(self.relaxed.goal, |number| self.relaxed.prospects[number]);
    }

    fn is_reached(&self, node: NodeId) -> bool {
        self.costs.is_reached(&self.relaxed.graph, node)
    }

    /// The effects of one deed are one milestone.
    pub(super) fn id_of(&self, node: NodeId) -> u32 {
        match self.relaxed.graph.nodes[node as usize].role {
            role @ NodeKind::Effect(effect) if is_milestone(role) => 2 * effect.deed,
            _ => 2 * node + 1,
        }
    }
}
