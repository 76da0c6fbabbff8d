//! Every state and turn of a small story, listed with the reference interpreter.

use indexmap::IndexSet;
use nfg::model::interpreter::{Turn, Verdict, every_luck};
use nfg::model::*;
use std::collections::BTreeSet;

pub struct Edge {
    pub action: ActionId,
    pub turn: Turn,
    /// The state itself if the turn was undone.
    pub to: usize,
}

pub struct Graph<'m> {
    pub model: &'m Model,
    pub states: IndexSet<State>,
    pub firsts: Vec<(usize, Turn)>,
    pub edges: Vec<Vec<Edge>>,
}

impl<'m> Graph<'m> {
    /// `None` if there are more than `most` states.
    pub fn of(model: &'m Model, most: usize) -> Option<Graph<'m>> {
        /// Luck in a runaway cascade can go more ways than could be listed.
        const MOST_TURNS: usize = 3000;
        let mut states = IndexSet::new();
        let firsts =
            every_luck(|luck| model.begin(luck)).map(|(state, turn)| (states.insert_full(state).0, turn)).collect();
        let mut edges: Vec<Vec<Edge>> = Vec::new();
        while let Some(state) = states.get_index(edges.len()).cloned() {
            let mut out = Vec::new();
            for action in model.actions_here(&state).filter(|_| state[model.ending] == PLAYING) {
                out.extend(
                    every_luck(|luck| {
                        let mut next = state.clone();
                        let turn = model.take_turn(&mut next, action, luck);
                        Edge { action, turn, to: states.insert_full(next).0 }
                    })
                    .take(MOST_TURNS),
                );
            }
            edges.push(out);
            if states.len() > most || edges[edges.len() - 1].len() >= MOST_TURNS {
                return None;
            }
        }
        Some(Graph { model, states, firsts, edges })
    }

    pub fn first_states(&self) -> BTreeSet<usize> {
        self.firsts.iter().map(|first| first.0).collect()
    }

    pub fn kept(&self, state: usize) -> impl Iterator<Item = &Edge> {
        self.edges[state].iter().filter(|edge| edge.turn.verdict == Verdict::Kept)
    }

    /// The fewest turns from each state to one that `is_goal`, by the actions `allowed`.
    pub fn distances(&self, is_goal: impl Fn(usize) -> bool, allowed: impl Fn(ActionId) -> bool) -> Vec<Option<usize>> {
        let mut before = vec![Vec::new(); self.states.len()];
        for state in 0..self.states.len() {
            self.kept(state).filter(|edge| allowed(edge.action)).for_each(|edge| before[edge.to].push(state));
        }
        let mut distances: Vec<Option<usize>> =
            (0..self.states.len()).map(|state| is_goal(state).then_some(0)).collect();
        let mut queue: std::collections::VecDeque<usize> =
            (0..self.states.len()).filter(|&state| is_goal(state)).collect();
        while let Some(state) = queue.pop_front() {
            for &earlier in &before[state] {
                if distances[earlier].is_none() {
                    distances[earlier] = distances[state].map(|distance| distance + 1);
                    queue.push_back(earlier);
                }
            }
        }
        distances
    }
}
