//! Explores an [`Unfolding`], with one set of states for each location. Cases are learnt as states come up that none
//! covers, so only what can be reached is ever built.

mod backward;
mod forward;
mod transfer;

pub use backward::Certainty;
pub use forward::{Reach, Schedule};

use super::mdd::{EMPTY, Mdd, Set, SetOp};
use crate::base::budget::{Budget, Stop};
use crate::model::program::flow::*;
use crate::model::program::{State, Value, Values, VarId};
use hashbrown::HashMap;
use indexmap::IndexSet;
use petgraph::graph::{DiGraph, NodeIndex};
use transfer::{ANY, TransferId, Transfers};

pub struct Flow<P> {
    pub program: P,
    mdd: Mdd,
    transfers: Transfers,
    nodes: Vec<Node>,
    /// The steps that the program has taken to say what its cases are.
    learning: u64,
}

/// What has been learnt of a location.
#[derive(Default)]
struct Node {
    cases: Vec<Learnt>,
    covered: Set,
    /// What to apply to its states. It is made again once a case is added.
    plan: Option<Vec<Move>>,
    successors: IndexSet<Location>,
}

struct Learnt {
    case: Case,
    guard: Set,
}

/// A step of a case; or one that every case has, which so needs no test.
#[derive(Clone, Copy)]
struct Move {
    to: Location,
    transfer: TransferId,
}

/// A step along a path.
#[derive(Clone, Copy, Debug)]
pub struct Taken {
    pub at: Location,
    pub case: usize,
    pub step: usize,
}

/// A set for each location.
#[derive(Clone, Default)]
pub struct Sets(Vec<Set>);

impl Sets {
    pub const NONE: Set = EMPTY;

    pub fn at(&self, location: Location) -> Set {
        self.0.get(location).copied().unwrap_or(EMPTY)
    }

    pub fn put(&mut self, location: Location, set: Set) {
        self.0.resize(self.0.len().max(location + 1), EMPTY);
        self.0[location] = set;
    }

    /// Those that have a state.
    pub fn locations(&self) -> impl Iterator<Item = Location> {
        (0..self.0.len()).filter(|&location| self.0[location] != EMPTY)
    }

    pub fn only(&self, is_kept: impl Fn(Location) -> bool) -> Sets {
        Sets(self.0.iter().enumerate().map(|(location, &set)| if is_kept(location) { set } else { EMPTY }).collect())
    }
}

impl<P: Unfolding> Flow<P> {
    pub fn new(program: P) -> Flow<P> {
        Flow { program, mdd: Mdd::new(), transfers: Transfers::default(), nodes: Vec::new(), learning: 0 }
    }

    pub fn bytes(&self) -> usize {
        const BYTES_PER_LOCATION: usize = 2000;
        self.mdd.bytes() + self.transfers.bytes() + self.nodes.len() * BYTES_PER_LOCATION
    }

    /// Whether the sets of states have cost more than the cases.
    pub fn is_mostly_diagrams(&self) -> bool {
        u64::from(self.mdd.next()) * 4 > self.learning
    }

    pub fn case_count(&self, at: Location) -> usize {
        self.nodes.get(at).map_or(0, |node| node.cases.len())
    }

    pub fn successors(&self, at: Location) -> impl Iterator<Item = Location> {
        self.nodes.get(at).into_iter().flat_map(|node| node.successors.iter().copied())
    }

    pub fn destination(&self, Taken { at, case, step }: Taken) -> Location {
        self.nodes[at].cases[case].case.steps[step].to
    }

    pub fn union(&mut self, a: &Sets, b: &Sets, budget: &Budget) -> Result<Sets, Stop> {
        self.combined(SetOp::Union, a, b, budget)
    }

    pub fn without(&mut self, a: &Sets, b: &Sets, budget: &Budget) -> Result<Sets, Stop> {
        self.combined(SetOp::Difference, a, b, budget)
    }

    fn combined(&mut self, how: SetOp, a: &Sets, b: &Sets, budget: &Budget) -> Result<Sets, Stop> {
        let each =
            (0..a.0.len().max(b.0.len())).map(|location| self.mdd.apply(how, a.at(location), b.at(location), budget));
        each.collect::<Result<_, _>>().map(Sets)
    }

    /// Some state of a set that is not empty.
    fn pick(&self, mut set: Set) -> State {
        let mut state = State::new();
        while let Some(edge) = self.mdd.edges(set).first() {
            state.push(edge.min);
            set = edge.child;
        }
        state
    }

    fn single(&mut self, state: &[Value], budget: &Budget) -> Result<Set, Stop> {
        self.mdd.product(state.iter().map(|&value| Values::one(value)), budget)
    }

    /// Learns cases until they cover `states`.
    fn learn(&mut self, at: Location, states: Set, budget: &Budget) -> Result<(), Stop> {
        self.nodes.resize_with(self.nodes.len().max(at + 1), Node::default);
        let mut uncovered = self.mdd.apply(SetOp::Difference, states, self.nodes[at].covered, budget)?;
        while uncovered != EMPTY {
            let state = self.pick(uncovered);
            // A case that is begun is finished, so that the program and this agree on their numbers.
            let whole = budget.apart(u64::MAX);
            let case = self.program.case(at, &state, &whole)?;
            let range = |&var: &VarId| {
                let (min, max) = transfer::needed(&case.needs, var).unwrap_or(ANY);
                Values::between(min, max)
            };
            let guard = self.mdd.product(self.program.variables(at).iter().map(range), &whole)?;
            let node = &mut self.nodes[at];
            node.covered = self.mdd.apply(SetOp::Union, node.covered, guard, &whole)?;
            node.successors.extend(case.steps.iter().map(|step| step.to));
            node.cases.push(Learnt { case, guard });
            node.plan = None;
            self.learning += whole.spent();
            budget.spend(whole.spent() as usize)?;
            budget.hold(self.bytes())?;
            uncovered = self.mdd.apply(SetOp::Difference, uncovered, guard, budget)?;
        }
        Ok(())
    }

    fn plan(&mut self, at: Location, budget: &Budget) -> Result<Vec<Move>, Stop> {
        let Node { cases, plan, .. } = &mut self.nodes[at];
        if let Some(plan) = plan {
            return Ok(plan.clone());
        }
        let mut times = HashMap::<&Step, usize>::new();
        cases.iter().flat_map(|learnt| &learnt.case.steps).for_each(|step| *times.entry(step).or_default() += 1);
        let mut moves = Vec::new();
        for (case, Learnt { case: Case { needs, steps, .. }, .. }) in cases.iter().enumerate() {
            for own in steps {
                let is_shared = times[own] == cases.len();
                if case == 0 || !is_shared {
                    let layouts = [at, own.to].map(|location| self.program.variables(location));
                    budget.spend(1 + layouts[0].len() / 16)?;
                    let transfer = self.transfers.of(layouts, if is_shared { &[] } else { needs }, &own.updates, false);
                    moves.push(Move { to: own.to, transfer });
                }
            }
        }
        moves.sort_by_key(|own| own.to);
        Ok(plan.insert(moves).clone())
    }

    /// The states, reachable or not, from which a step leads into `to`.
    fn before(&mut self, Taken { at, case, step }: Taken, to: Set, budget: &Budget) -> Result<Set, Stop> {
        if to == EMPTY {
            return Ok(EMPTY);
        }
        let Case { needs, steps, .. } = &self.nodes[at].cases[case].case;
        let layouts = [at, steps[step].to].map(|location| self.program.variables(location));
        budget.spend(1 + layouts[0].len() / 16)?;
        let transfer = self.transfers.of(layouts, needs, &steps[step].updates, true);
        self.transfers.apply(&mut self.mdd, to, layouts[1].len(), transfer, budget)
    }

    /// The strongly connected parts of the graph that the allowed edges make of some locations. Each comes before those
    /// that it leads to, and within one, so do most locations.
    pub fn components(&self, among: &Sets, is_allowed: impl Fn(Location) -> bool) -> Vec<Vec<Location>> {
        let mut graph = DiGraph::<(), ()>::new();
        (0..among.0.len()).for_each(|_| _ = graph.add_node(()));
        for from in among.locations() {
            for to in self.successors(from).filter(|&to| among.at(to) != EMPTY && is_allowed(to)) {
                graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
            }
        }
        let (mut finished, mut search) = (vec![0; among.0.len()], petgraph::visit::DfsPostOrder::empty(&graph));
        let mut count = 0;
        for root in among.locations() {
            search.move_to(NodeIndex::new(root));
            while let Some(node) = search.next(&graph) {
                count += 1;
                finished[node.index()] = count;
            }
        }
        let mut components = Vec::new();
        for component in petgraph::algo::kosaraju_scc(&graph).into_iter().rev() {
            let mut members =
                Vec::from_iter(component.iter().map(|node| node.index()).filter(|&at| among.at(at) != EMPTY));
            members.sort_by_key(|&location| std::cmp::Reverse(finished[location]));
            if !members.is_empty() {
                components.push(members);
            }
        }
        components
    }
}
