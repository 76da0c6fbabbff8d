//! The scenario graph, and the narratives that are the ways through it.

use super::Scenario;
use crate::base::budget::{Budget, Stop};
use crate::base::words::dot_label;
use crate::model::plain_net::Tokens;
use indexmap::IndexSet;

/// Events in an order that they can happen in, up to the goal or to where nothing new can follow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Narrative<'a> {
    /// Their names.
    pub events: Vec<&'a str>,
    /// False if it is stranded.
    pub wins: bool,
}

/// The markings in the order of their distance from the first.
struct Graph {
    markings: IndexSet<Vec<Tokens>>,
    /// For each marking, its events and where they lead.
    edges: Vec<Vec<(usize, usize)>>,
    /// For each marking but the first, the one that it was found from, and by which event.
    parents: Vec<(usize, usize)>,
}

impl Scenario {
    /// With `to_a_win`, it stops at the first marking that is one.
    fn graph(&self, to_a_win: bool, budget: &Budget) -> Result<Graph, Stop> {
        let mut graph = Graph { markings: [self.net.first_marking()].into(), edges: Vec::new(), parents: vec![(0, 0)] };
        let mut bytes = 0;
        while let Some(marking) = graph.markings.get_index(graph.edges.len()).cloned() {
            let (is_won, mut edges) = (self.is_won(&marking), Vec::new());
            for (event, transition) in self.net.transitions.iter().enumerate().filter(|_| !is_won) {
                let Some(next) = transition.fire(&marking) else { continue };
                let (to, is_new) = graph.markings.insert_full(next);
                graph.parents.extend(is_new.then_some((graph.edges.len(), event)));
                edges.push((event, to));
                bytes += 48 + if is_new { 192 + size_of_val(&marking[..]) } else { 0 };
                budget.hold(bytes)?;
            }
            budget.count_state()?;
            budget.spend(edges.len() * marking.len() / 16 + self.net.transitions.len() / 16)?;
            graph.edges.push(edges);
            if is_won && to_a_win {
                break;
            }
        }
        Ok(graph)
    }

    /// For each marking, whether the goal can be reached from it.
    fn can_win(&self, graph: &Graph) -> Vec<bool> {
        let mut before = vec![Vec::new(); graph.edges.len()];
        for (from, edges) in graph.edges.iter().enumerate() {
            edges.iter().for_each(|&(_, to)| before[to].push(from));
        }
        let mut can_win = vec![false; before.len()];
        let mut todo: Vec<usize> = (0..before.len()).filter(|&at| self.is_won(&graph.markings[at])).collect();
        while let Some(at) = todo.pop() {
            if !std::mem::replace(&mut can_win[at], true) {
                todo.extend(&before[at]);
            }
        }
        can_win
    }

    /// Shows `visit` every narrative that does not come back to where it has been, for as long as that returns true.
    pub fn narratives(&self, budget: &Budget, mut visit: impl FnMut(Narrative) -> bool) -> Result<(), Stop> {
        let graph = self.graph(false, budget)?;
        let (can_win, mut is_on_the_way) = (self.can_win(&graph), vec![false; graph.edges.len()]);
        // Each marking on the way, with how many of its events have been tried.
        let mut way = vec![(0, 0)];
        while let Some(&(at, tried)) = way.last() {
            budget.tick()?;
            is_on_the_way[at] = true;
            let is_an_end = tried == 0 && graph.edges[at].iter().all(|edge| is_on_the_way[edge.1]);
            let wins = is_an_end && self.is_won(&graph.markings[at]);
            if wins || is_an_end && !can_win[at] {
                budget.spend(way.len())?;
                let event =
                    |&(at, tried): &(usize, usize)| self.net.transitions[graph.edges[at][tried - 1].0].name.as_str();
                if !visit(Narrative { events: way[..way.len() - 1].iter().map(event).collect(), wins }) {
                    break;
                }
            }
            way.pop();
            match graph.edges[at].get(tried) {
                Some(&(_, to)) => {
                    way.extend([(at, tried + 1)].into_iter().chain((!is_on_the_way[to]).then_some((to, 0))))
                }
                None => is_on_the_way[at] = false,
            }
        }
        Ok(())
    }

    /// The scenario graph for Graphviz: what is had at each point, and the events between the points.
    pub fn graph_dot(&self, budget: &Budget) -> Result<String, Stop> {
        let graph = self.graph(false, budget)?;
        let mut out = "digraph scenario {\n  node [fontname=\"Helvetica\", fontsize=10, shape=box];\n".to_string();
        for (at, (marking, can_win)) in graph.markings.iter().zip(self.can_win(&graph)).enumerate() {
            let (fate, style) = match (self.is_won(marking), can_win) {
                (true, _) => ("\nwin", ", peripheries=2"),
                (_, false) => ("\nstranded", ", style=dashed"),
                _ => ("", ""),
            };
            let text = self.describe(marking.iter().copied().enumerate(), ", ") + fate;
            out += &format!("  m{at} [label={}{style}];\n", dot_label(&text));
            for &(event, to) in &graph.edges[at] {
                out += &format!("  m{at} -> m{to} [label={}];\n", dot_label(&self.net.transitions[event].name));
            }
            budget.hold(2 * out.len())?;
        }
        Ok(out + "}\n")
    }

    /// A shortest winning narrative as a chain of sequents, each with the rule that leads on from it; `None` if
    /// the goal cannot be reached.
    pub fn sequents(&self, budget: &Budget) -> Result<Option<Vec<String>>, Stop> {
        let graph = self.graph(true, budget)?;
        let last = graph.edges.len() - 1;
        if !self.is_won(&graph.markings[last]) {
            return Ok(None);
        }
        let sequent = |at: usize| {
            let marking = &graph.markings[at];
            let had = Some(self.describe(marking.iter().copied().enumerate(), ", ")).filter(|had| had != "1");
            let unused = self.net.transitions.iter().filter_map(|event| match event.inputs.last() {
                Some(&(place, _)) if place >= self.resources => (marking[place] > 0).then(|| event.name.clone()),
                _ => Some(format!("!{}", event.name)),
            });
            let goal = self.describe(self.goal.iter().copied(), " ⊗ ") + if self.is_exact { "" } else { " ⊗ ⊤" };
            format!("{} ⊢ {goal}", had.into_iter().chain(unused).collect::<Vec<_>>().join(", "))
        };
        let (mut lines, mut at) = (vec![sequent(last)], last);
        while at > 0 {
            let event;
            (at, event) = graph.parents[at];
            let event = &self.net.transitions[event];
            let [spent, gained] =
                [&event.inputs, &event.outputs].map(|arcs| self.describe(arcs.iter().copied(), " ⊗ "));
            lines.extend([format!("    ⊸L  {}: {spent} ⊸ {gained}", event.name), sequent(at)]);
            budget.hold(lines.len() * lines[lines.len() - 1].len())?;
        }
        lines.reverse();
        Ok(Some(lines))
    }
}
