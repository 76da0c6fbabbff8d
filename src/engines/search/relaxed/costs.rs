//! The cost of each node from one state, found cheapest first. This is where a search spends its time.

use super::build::Relaxed;
use super::graph::{FALSE, Graph, Node, NodeId, NodeKind, TRUE};
use crate::model::program::{Value, VarId};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const UNREACHED: u32 = u32::MAX;
const MOST_COST: u32 = u32::MAX / 4;
/// Marks a user that adds up its inputs.
const ADDS: NodeId = 1 << 31;

#[derive(Clone, Copy)]
struct Progress {
    cost: u32,
    /// For a node that adds up, the inputs that it still needs. For any other, its cheapest input.
    detail: u32,
}

#[derive(Clone)]
pub struct Costs {
    nodes: Vec<Progress>,
    fresh: Vec<Progress>,
    /// The nodes that each feeds.
    users: Vec<NodeId>,
    user_starts: Vec<u32>,
    queue: BinaryHeap<Reverse<u64>>,
    ready: Vec<NodeId>,
    /// Every node that costs less than this has been reached.
    now: u32,
}

impl Costs {
    pub fn new(graph: &Graph) -> Costs {
        let mut links: Vec<(NodeId, NodeId)> = Vec::new();
        for (user, node) in (0..).zip(&graph.nodes) {
            links.extend(node.inputs.iter().map(|&input| (input, if node.needs > 0 { user | ADDS } else { user })));
        }
        links.sort_unstable();
        let fresh = |node: &Node| match node.needs {
            0 => Progress { cost: UNREACHED, detail: TRUE },
            needs => Progress { cost: matches!(node.role, NodeKind::Effect(_)).into(), detail: needs },
        };
        let start = |node| links.partition_point(|link| link.0 < node) as u32;
        Costs {
            nodes: Vec::new(),
            fresh: graph.nodes.iter().map(fresh).collect(),
            users: links.iter().map(|link| link.1).collect(),
            user_starts: (0..=graph.nodes.len() as NodeId).map(start).collect(),
            queue: BinaryHeap::new(),
            ready: Vec::new(),
            now: 0,
        }
    }

    /// The cost of a node that has been reached.
    pub fn of(&self, node: NodeId) -> u32 {
        self.nodes[node as usize].cost
    }

    pub fn is_reached(&self, graph: &Graph, node: NodeId) -> bool {
        let Progress { cost, detail } = self.nodes[node as usize];
        if graph.nodes[node as usize].needs > 0 { detail == 0 } else { cost != UNREACHED }
    }

    /// Begins again from a state.
    pub fn start(&mut self, relaxed: &Relaxed, read: impl Fn(VarId) -> Value) {
        let Costs { nodes, fresh, queue, ready, now, .. } = self;
        nodes.clone_from(fresh);
        queue.clear();
        ready.clear();
        *now = 0;
        let facts = relaxed.facts.iter().filter_map(|(var, cases)| {
            let value = read(*var);
            cases.get(cases.partition_point(|case| case.0.1 < value)).map(|case| case.1)
        });
        for fact in facts.chain([TRUE]).filter(|&fact| fact != FALSE) {
            ready.extend((std::mem::replace(&mut nodes[fact as usize].cost, 0) != 0).then_some(fact));
        }
    }

    /// Goes on until the cost of `goal` is known. False if it is never reached, when every other cost is known.
    pub fn reach(&mut self, graph: &Graph, goal: NodeId) -> bool {
        let adds = graph.nodes[goal as usize].needs > 0;
        let Costs { nodes, users, user_starts, queue, ready, now, .. } = self;
        loop {
            while let Some(node) = ready.pop() {
                let cost = nodes[node as usize].cost;
                for &user in &users[user_starts[node as usize] as usize..user_starts[node as usize + 1] as usize] {
                    let progress = &mut nodes[(user & !ADDS) as usize];
                    if user & ADDS == 0 {
                        if cost < progress.cost {
                            *progress = Progress { cost, detail: node };
                            let entry = Reverse(u64::from(cost) << 32 | u64::from(user));
                            if cost <= *now { ready.push(user) } else { queue.push(entry) }
                        }
                    } else if progress.detail > 0 {
                        // It is settled as soon as its inputs are, whatever it costs.
                        progress.cost = (progress.cost + cost).min(MOST_COST);
                        progress.detail -= 1;
                        if progress.detail == 0 {
                            ready.push(user & !ADDS);
                        }
                    }
                }
            }
            if if adds { nodes[goal as usize].detail == 0 } else { nodes[goal as usize].cost <= *now } {
                return true;
            }
            let Some(Reverse(entry)) = queue.pop() else { return false };
            *now = (entry >> 32) as u32;
            ready.extend((nodes[entry as u32 as usize].cost == *now).then_some(entry as u32));
        }
    }

    /// Adds what the cheapest way to a node goes through.
    pub fn add_support(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        let Node { inputs, needs, .. } = &graph.nodes[node as usize];
        match *needs as usize {
            0 => out.extend(Some(self.nodes[node as usize].detail).filter(|&input| input != TRUE)),
            all if all == inputs.len() => out.extend(inputs),
            some => {
                let first = out.len();
                out.extend(inputs.iter().filter(|&&input| self.is_reached(graph, input)));
                out[first..].select_nth_unstable_by_key(some - 1, |&input| self.of(input));
                out.truncate(first + some);
            }
        }
    }

    /// The same for every way that costs no more.
    pub fn add_cheapest_inputs(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        let first = out.len();
        self.add_support(graph, node, out);
        let dearest = out.drain(first..).map(|input| self.of(input)).max().unwrap_or(0);
        let inputs = graph.nodes[node as usize].inputs.iter();
        out.extend(inputs.filter(|&&input| self.is_reached(graph, input) && self.of(input) <= dearest));
    }
}
