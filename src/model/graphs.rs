//! Story graphs and event scripts. A graph is one variable, and a script is a routine with a flag that queues it.

use super::{Cond, RoutineId, Value, Values, VarId};
use crate::base::source::Span;

/// Nodes are numbered so that those inside one come straight after it.
pub type NodeId = usize;

#[derive(Clone, Debug)]
pub struct Graph {
    pub name: String,
    /// Holds the current node.
    pub var: VarId,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub display: String,
    pub parent: Option<NodeId>,
    /// The last node inside it, or itself.
    pub last: NodeId,
    pub span: Span,
    /// The states, counters, choices and timelines that go back to their first values when it is left.
    pub parameters: Vec<VarId>,
    pub storyboard: Option<Storyboard>,
}

#[derive(Clone, Debug)]
pub struct Storyboard {
    pub description: String,
    /// Paths from the folder of the story's main file, with `/` between folders.
    pub media: Vec<String>,
}

impl Graph {
    /// The node and those inside it.
    pub fn inside(&self, node: NodeId) -> Values {
        Values::between(node as Value, self.nodes[node].last as Value)
    }

    pub fn is_active(&self, node: NodeId) -> Cond {
        Cond::Is(self.var, self.inside(node))
    }

    /// The nodes that are active while this one is current, outermost first.
    pub fn path_to(&self, node: NodeId) -> Vec<NodeId> {
        let mut path: Vec<NodeId> = std::iter::successors(Some(node), |&node| self.nodes[node].parent).collect();
        path.reverse();
        path
    }
}

#[derive(Clone, Debug)]
pub struct Script {
    pub kind: ScriptKind,
    pub span: Span,
    /// Its graph and its node.
    pub node: Option<(usize, NodeId)>,
    /// Holds at the moment that it is woken.
    pub condition: Cond,
    /// Of kind [`super::VarKind::Waiting`].
    pub waiting: VarId,
    /// Begins by clearing `waiting`.
    pub routine: RoutineId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScriptKind {
    /// A node's start states for other graphs.
    With,
    Enter,
    When,
}

impl ScriptKind {
    pub fn keyword(self) -> &'static str {
        ["with", "enter", "when"][self as usize]
    }
}

/// The values of a timeline's [`super::VarKind::Pace`].
pub const PACES: [&str; 3] = ["stopped", "running", "paused"];
pub const STOPPED: Value = 0;
pub const RUNNING: Value = 1;
pub const PAUSED: Value = 2;
