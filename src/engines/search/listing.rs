//! Lists the wins that repeat no state, shortest first. Wins that differ only in luck are listed once.

use super::pool::{Pool, StateId};
use super::{Route, Space, Stats, Turns, bytes_of};
use crate::base::budget::{Budget, Stop};
use crate::model::program::ActionId;
use hashbrown::HashSet;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

/// How a listing ended, if its budget lasted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    Complete,
    /// The visitor wanted no more.
    Cut,
}

/// Gives `visit` each win whose length is in `lengths`, for as long as it returns true.
pub fn list(
    space: &impl Space,
    commands: &[usize],
    lengths: RangeInclusive<usize>,
    stats: &mut Stats,
    budget: &Budget,
    mut visit: impl FnMut(Route) -> Result<bool, Stop>,
) -> Result<Listing, Stop> {
    let mut graph = Graph::new(space, budget)?;
    for length in lengths {
        while graph.depth < length && !graph.is_whole() {
            graph.deepen(space, stats, budget)?;
        }
        let mut walk = Walk {
            graph: &graph,
            commands,
            distances: graph.distances(budget)?,
            levels: Vec::new(),
            was_bounded: false,
        };
        if !walk.each_win(length, budget, &mut visit)? {
            return Ok(Listing::Cut);
        }
        if graph.is_whole() && !walk.was_bounded {
            break;
        }
    }
    Ok(Listing::Complete)
}

const UNREACHABLE: u32 = u32::MAX;

/// The states within some depth, with the turns between them.
struct Graph {
    pool: Pool,
    firsts: usize,
    depth: usize,
    goals: Vec<StateId>,
    edges: Vec<(u32, StateId)>,
    /// Where the edges of each expanded state end.
    edge_ends: Vec<usize>,
}

impl Graph {
    fn new(space: &impl Space, budget: &Budget) -> Result<Graph, Stop> {
        let mut graph = Graph {
            pool: Pool::new(space.width()),
            firsts: 0,
            depth: 0,
            goals: Vec::new(),
            edges: Vec::new(),
            edge_ends: Vec::new(),
        };
        let mut turns = Turns::default();
        space.begin(&mut turns, budget)?;
        for turn in turns.iter() {
            graph.add(space, turn.state);
        }
        graph.firsts = graph.pool.len();
        Ok(graph)
    }

    fn add(&mut self, space: &impl Space, state: &[u64]) -> StateId {
        let (id, is_new) = self.pool.add(state, None);
        if is_new && space.is_goal(state) {
            self.goals.push(id);
        }
        id
    }

    fn is_whole(&self) -> bool {
        self.edge_ends.len() == self.pool.len()
    }

    fn deepen(&mut self, space: &impl Space, stats: &mut Stats, budget: &Budget) -> Result<(), Stop> {
        let mut turns = Turns::default();
        for id in self.edge_ends.len() as StateId..self.pool.len() as StateId {
            if !space.is_goal(self.pool.get(id)) {
                stats.expand(space, self.pool.get(id), &mut turns, budget)?;
                for turn in turns.iter() {
                    let next = self.add(space, turn.state);
                    self.edges.push((turn.action as u32, next));
                }
            }
            self.edge_ends.push(self.edges.len());
            // Finding the distances takes as much again.
            self.pool.check(2 * (bytes_of(&self.edges) + bytes_of(&self.edge_ends)), budget)?;
        }
        self.depth += 1;
        Ok(())
    }

    fn edges_from(&self, id: StateId) -> &[(u32, StateId)] {
        let Some(&end) = self.edge_ends.get(id as usize) else { return &[] };
        &self.edges[id.checked_sub(1).map_or(0, |before| self.edge_ends[before as usize])..end]
    }

    /// The fewest turns from each state to the goal.
    fn distances(&self, budget: &Budget) -> Result<Vec<u32>, Stop> {
        let backwards = |from: StateId| self.edges_from(from).iter().map(move |&(_, to)| (to, from));
        let mut reversed: Vec<(StateId, StateId)> = (0..self.pool.len() as StateId).flat_map(backwards).collect();
        reversed.sort_unstable();
        budget.spend(reversed.len() + 1)?;
        let mut distances = vec![UNREACHABLE; self.pool.len()];
        self.goals.iter().for_each(|&goal| distances[goal as usize] = 0);
        let mut queue = VecDeque::from(self.goals.clone());
        while let Some(to) = queue.pop_front() {
            let first = reversed.partition_point(|edge| edge.0 < to);
            for &(_, from) in reversed[first..].iter().take_while(|edge| edge.0 == to) {
                if distances[from as usize] == UNREACHABLE {
                    distances[from as usize] = distances[to as usize] + 1;
                    queue.push_back(from);
                }
            }
        }
        Ok(distances)
    }
}

/// One way into a state: by an action from a state of the level before, or none at the first level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    state: StateId,
    from: StateId,
    action: u32,
}

/// Where some luck can have led after a sequence of commands.
struct Level {
    /// Sorted.
    arrivals: Vec<Arrival>,
    /// The levels that each next command leads to, not yet visited, last first.
    untried: Vec<Vec<Arrival>>,
}

/// A depth-first walk over sequences of commands, carrying every state that luck allows.
struct Walk<'a> {
    graph: &'a Graph,
    /// For each action, the rank of the command that means it. Several may share one.
    commands: &'a [usize],
    distances: Vec<u32>,
    levels: Vec<Level>,
    /// Whether some sequence was dropped only for being too long.
    was_bounded: bool,
}

impl Walk<'_> {
    fn each_win(
        &mut self,
        length: usize,
        budget: &Budget,
        visit: &mut impl FnMut(Route) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        let mut next =
            Some((0..self.graph.firsts as StateId).map(|state| Arrival { state, from: state, action: 0 }).collect());
        loop {
            if let Some(arrivals) = next
                && let Some(win) = self.enter(arrivals, length, budget)?
                && !visit(win)?
            {
                return Ok(false);
            }
            let Some(level) = self.levels.last_mut() else { return Ok(true) };
            next = level.untried.pop();
            if next.is_none() {
                self.levels.pop();
            }
        }
    }

    /// Adds a level, and returns the win if it completes one.
    fn enter(&mut self, mut arrivals: Vec<Arrival>, length: usize, budget: &Budget) -> Result<Option<Route>, Stop> {
        let turns_left = length - self.levels.len();
        arrivals.sort_unstable();
        let (mut kept, mut win) = (Vec::new(), None);
        for ways in arrivals.chunk_by(|a, b| a.state == b.state) {
            let distance = self.distances[ways[0].state as usize];
            let Some(chain) = self.simple_chain(ways, budget)?.filter(|_| distance != UNREACHABLE) else { continue };
            if distance as usize > turns_left {
                self.was_bounded = true;
            } else if turns_left == 0 {
                win.get_or_insert(chain);
            } else {
                kept.extend_from_slice(ways);
            }
        }
        let mut onward = Vec::new();
        for ways in kept.chunk_by(|a, b| a.state == b.state) {
            let from = ways[0].state;
            onward.extend(self.graph.edges_from(from).iter().map(|&(action, state)| Arrival { state, from, action }));
        }
        let command = |arrival: &Arrival| self.commands[arrival.action as ActionId];
        onward.sort_by_key(command);
        let untried = onward.chunk_by(|a, b| command(a) == command(b)).rev().map(<[Arrival]>::to_vec).collect();
        self.levels.push(Level { arrivals: kept, untried });
        Ok(win.map(|chain| Route {
            is_likeliest: false,
            states: chain.iter().rev().map(|arrival| self.graph.pool.get(arrival.state).into()).collect(),
            actions: chain.iter().rev().skip(1).map(|arrival| arrival.action as ActionId).collect(),
        }))
    }

    /// A way back through the levels from one of `ways` that meets no state twice, newest arrival first.
    fn simple_chain(&self, ways: &[Arrival], budget: &Budget) -> Result<Option<Vec<Arrival>>, Stop> {
        let mut visited: HashSet<StateId> = [ways[0].state].into();
        // The arrivals still to try at each step back; the first of each is the one being tried.
        let mut choices = vec![ways];
        while let Some(&options) = choices.last() {
            budget.tick()?;
            let Some(level) = self.levels.len().checked_sub(choices.len()) else {
                return Ok(Some(choices.iter().map(|options| options[0]).collect()));
            };
            match options.first() {
                Some(arrival) if visited.insert(arrival.from) => {
                    let earlier = &self.levels[level].arrivals;
                    let first = earlier.partition_point(|other| other.state < arrival.from);
                    let count = earlier[first..].partition_point(|other| other.state == arrival.from);
                    choices.push(&earlier[first..first + count]);
                    continue;
                }
                Some(_) => {}
                None => {
                    choices.pop();
                    choices.last().inspect(|options| _ = visited.remove(&options[0].from));
                }
            }
            if let Some(options) = choices.last_mut() {
                *options = &options[1..];
            }
        }
        Ok(None)
    }
}
