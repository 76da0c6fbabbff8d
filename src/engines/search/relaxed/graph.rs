//! The relaxed story as a graph in which a node is reached once enough of its inputs are.

use crate::base::threshold::Threshold;
use crate::model::program::{ActionId, VarId};
use hashbrown::HashMap;
use smallvec::SmallVec;

pub type NodeId = u32;
pub const TRUE: NodeId = 0;
pub const FALSE: NodeId = 1;
pub type Inputs = SmallVec<[NodeId; 4]>;

const MOST_EDGES: Threshold = Threshold { usual: 8_000_000, tiny: 6000 };

#[derive(Clone, Default)]
pub struct Node {
    pub inputs: Inputs,
    /// How many inputs it needs, whose costs add up. 0 is for a node that takes its cheapest.
    pub needs: u32,
    pub role: NodeKind,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum NodeKind {
    #[default]
    Plain,
    /// the player is in some room.
    Room,
    /// A deed gives a variable a value. This costs a turn.
    Effect(Effect),
    /// A thing that can be dropped anywhere is dropped where it is wanted.
    Delivery,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Effect {
    /// The way through a move, or through a stage of the turn, that has it.
    pub deed: u32,
    pub var: VarId,
    /// The node for the variable's having the value.
    pub fact: NodeId,
    /// `None` for a stage.
    pub action: Option<ActionId>,
    /// False for walking, taking, dropping and the passing of time.
    pub is_milestone: bool,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    /// The work of building it so far.
    pub edges: usize,
    shared: HashMap<(u32, Inputs), NodeId>,
}

impl Graph {
    pub fn new() -> Graph {
        Graph { nodes: vec![Node::default(); 2], edges: 0, shared: HashMap::new() }
    }

    /// Once it is, the graph is thrown away, so what is still built need not be right.
    pub fn is_full(&self) -> bool {
        self.edges > MOST_EDGES.get()
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        self.edges += 1 + node.inputs.len();
        if self.is_full() {
            return TRUE;
        }
        self.nodes.push(node);
        self.nodes.len() as NodeId - 1
    }

    pub fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.all([a, b])
    }

    pub fn all(&mut self, inputs: impl IntoIterator<Item = NodeId>) -> NodeId {
        let inputs = distinct(inputs);
        self.at_least(inputs.len(), inputs)
    }

    pub fn any(&mut self, inputs: impl IntoIterator<Item = NodeId>) -> NodeId {
        self.at_least(1, distinct(inputs))
    }

    pub fn at_least(&mut self, count: usize, mut inputs: Inputs) -> NodeId {
        self.edges += inputs.len() / 4;
        let count = count.saturating_sub(inputs.iter().filter(|&&input| input == TRUE).count());
        inputs.retain(|input| *input > FALSE);
        match inputs[..] {
            _ if count == 0 || self.is_full() => TRUE,
            _ if count > inputs.len() => FALSE,
            [only] => only,
            _ => {
                let key = (if count == 1 { 0 } else { count as u32 }, inputs);
                self.shared.get(&key).copied().unwrap_or_else(|| {
                    let node = self.add(Node { inputs: key.1.clone(), needs: key.0, role: NodeKind::Plain });
                    self.shared.insert(key, node);
                    node
                })
            }
        }
    }

    /// Drops the nodes that cannot feed `goal`, and gives each node's new number. Those dropped become `FALSE`.
    pub fn keep_for(&mut self, goals: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let (mut is_kept, mut todo) = (vec![false; self.nodes.len()], vec![TRUE, FALSE]);
        todo.extend(goals);
        while let Some(node) = todo.pop() {
            if !std::mem::replace(&mut is_kept[node as usize], true) {
                todo.extend(&self.nodes[node as usize].inputs);
            }
        }
        let number = |next: &mut NodeId, &is_kept: &bool| {
            *next += NodeId::from(is_kept);
            Some(if is_kept { *next - 1 } else { FALSE })
        };
        let numbers: Vec<NodeId> = is_kept.iter().scan(0, number).collect();
        crate::engines::dataflow::retain_by(&mut self.nodes, &is_kept);
        self.nodes.iter_mut().flat_map(|node| &mut node.inputs).for_each(|input| *input = numbers[*input as usize]);
        for node in &mut self.nodes {
            if let NodeKind::Effect(effect) = &mut node.role {
                effect.fact = numbers[effect.fact as usize];
            }
        }
        numbers
    }
}

fn distinct(inputs: impl IntoIterator<Item = NodeId>) -> Inputs {
    let mut inputs: Inputs = inputs.into_iter().collect();
    inputs.sort_unstable();
    inputs.dedup();
    inputs
}
