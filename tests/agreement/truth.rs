//! What is so of a story, read off its whole graph.

use super::brute::{Edge, Graph};
use nfg::model::interpreter::{Access, Turn, WhatIf};
use nfg::model::*;
use nfg::{Finding, Report, Response, Source, Span, Story};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

pub struct Truth<'a> {
    pub graph: &'a Graph<'a>,
    pub model: &'a Model,
    pub can_win: Vec<bool>,
}

impl<'a> Truth<'a> {
    pub fn of(graph: &'a Graph) -> Truth<'a> {
        let truth = Truth { graph, model: graph.model, can_win: Vec::new() };
        Truth { can_win: truth.can_reach(|state| truth.holds(&graph.model.won(), state)), ..truth }
    }

    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.graph.states.len()
    }

    pub fn holds(&self, cond: &Cond, state: usize) -> bool {
        cond.holds_in(&self.graph.states[state])
    }

    pub fn is_playing(&self, state: usize) -> bool {
        self.holds(&self.model.playing(), state)
    }

    pub fn can_reach(&self, is_goal: impl Fn(usize) -> bool) -> Vec<bool> {
        self.graph.distances(is_goal, |_| true).iter().map(Option::is_some).collect()
    }

    pub fn is_dead(&self, state: usize) -> bool {
        self.is_playing(state) && !self.can_win[state]
    }

    pub fn is_stuck(&self, state: usize) -> bool {
        self.is_playing(state) && self.graph.kept(state).next().is_none()
    }

    pub fn is_winnable(&self) -> bool {
        self.can_win.contains(&true)
    }

    pub fn turns(&self) -> impl Iterator<Item = &'a Turn> + use<'a> {
        self.graph.edges.iter().flatten().map(|edge| &edge.turn).chain(self.graph.firsts.iter().map(|first| &first.1))
    }

    /// The kept turns, less those that are only a glance.
    pub fn moves(&self, state: usize) -> impl Iterator<Item = &Edge> {
        self.graph.kept(state).filter(|edge| !self.model.is_a_glance(edge.action))
    }

    /// For each action accepted in a state, where its luck can lead.
    pub fn choices(&self, state: usize) -> Vec<Vec<usize>> {
        let mut choices: BTreeMap<ActionId, Vec<usize>> = BTreeMap::new();
        self.moves(state).for_each(|edge| choices.entry(edge.action).or_default().push(edge.to));
        choices.into_values().collect()
    }

    /// The actions that can be a point of no return, whatever is to blame.
    pub fn fatal(&self) -> BTreeSet<Span> {
        let edges = self.all().filter(|&state| self.can_win[state]).flat_map(|state| self.graph.kept(state));
        let mut spans: BTreeSet<Span> =
            edges.filter(|edge| self.is_dead(edge.to)).map(|edge| self.model.actions[edge.action].span).collect();
        spans.extend(
            (self.is_winnable() && self.graph.firsts.iter().any(|first| self.is_dead(first.0)))
                .then_some(self.model.start_span),
        );
        spans
    }

    /// Each turn that is kept, or `start` for `None`, with its end.
    pub fn kept_turns(&self) -> impl Iterator<Item = (Option<(&'a State, ActionId)>, &'a Turn, &'a State)> + use<'a> {
        let (graph, states) = (self.graph, &self.graph.states);
        let edges = self.all().flat_map(move |state| graph.kept(state).map(move |edge| (state, edge)));
        let turns = edges.map(|(state, edge)| (Some((&states[state], edge.action)), &edge.turn, &states[edge.to]));
        turns.chain(graph.firsts.iter().map(|(state, turn)| (None, turn, &states[*state])))
    }

    /// Each `when` script with one that would change the turn by going before it, if each `chance` went as it did. The
    /// flag says that it would overtake no third.
    pub fn races(&self) -> BTreeSet<([Span; 2], bool)> {
        let (model, mut races) = (self.model, BTreeSet::new());
        let is_a_when = |&id: &ScriptId| model.scripts[id].kind == ScriptKind::When;
        let result = |state: &State| match state[model.ending] {
            PLAYING => state.clone(),
            ending => model.endings.iter().map(|named| state[named.var]).chain([ending]).collect(),
        };
        for (from, turn, end) in self.kept_turns().filter(|(_, turn, _)| !turn.scripts.is_empty()) {
            let (mut drawn, mut luck) = (HashMap::<StmtId, VecDeque<bool>>::new(), turn.luck.iter().copied());
            model.what_if(from, WhatIf::default(), &mut |stmt, _| {
                let lucky = luck.next().unwrap();
                drawn.entry(stmt.id).or_default().push_back(lucky);
                lucky
            });
            for first in turn.scripts.iter().map(|run| run.0).filter(is_a_when) {
                for second in (0..model.scripts.len()).filter(is_a_when) {
                    let (mut drawn, swap) =
                        (drawn.clone(), WhatIf { swap: Some([first, second]), ..WhatIf::default() });
                    let swapped = model.what_if(from, swap, &mut |stmt, odds| {
                        drawn.get_mut(&stmt.id).and_then(VecDeque::pop_front).unwrap_or(odds.likelier())
                    });
                    if swapped.as_ref().map(result) != Some(result(end)) {
                        let is_next = |at: usize| turn.scripts.get(at + 1).is_some_and(|run| run.0 == second);
                        let is_adjacent = (0..turn.scripts.len()).all(|at| turn.scripts[at].0 != first || is_next(at));
                        races.insert(([first, second].map(|script| model.scripts[script].span), is_adjacent));
                    }
                }
            }
        }
        races
    }

    /// The first values, and all that a kept turn gives, if only in passing.
    pub fn values_given(&self) -> BTreeSet<(VarId, Value)> {
        let given = std::cell::RefCell::new(BTreeSet::from_iter(self.model.initial_state().into_iter().enumerate()));
        let watcher = |access: Access| {
            if let Access::Write(var, value) = access {
                given.borrow_mut().insert((var, value));
            }
        };
        for (from, turn, _) in self.kept_turns() {
            let (what_if, mut luck) = (WhatIf { watcher: Some(&watcher), ..WhatIf::default() }, turn.luck.iter());
            self.model.what_if(from, what_if, &mut |_, _| *luck.next().unwrap());
        }
        given.into_inner()
    }

    pub fn is_sure_to_win(&self) -> bool {
        let mut sure = self.can_win.clone();
        loop {
            let mut smaller: Vec<bool> = self.all().map(|state| self.holds(&self.model.won(), state)).collect();
            let helps = |ends: &Vec<usize>, smaller: &[bool]| {
                ends.iter().all(|&to| sure[to]) && ends.iter().any(|&to| smaller[to])
            };
            while let Some(state) = self
                .all()
                .rfind(|&state| !smaller[state] && self.choices(state).iter().any(|ends| helps(ends, &smaller)))
            {
                smaller[state] = true;
            }
            if std::mem::replace(&mut sure, smaller) == sure {
                return self.graph.firsts.iter().all(|first| sure[first.0]);
            }
        }
    }

    /// The states from which some play never meets `cond`.
    pub fn escaping(&self, cond: &Cond) -> Vec<bool> {
        let mut haven: Vec<bool> = self.all().map(|state| !self.holds(cond, state)).collect();
        while let Some(state) = self
            .all()
            .find(|&state| haven[state] && !self.choices(state).iter().any(|ends| ends.iter().all(|&to| haven[to])))
        {
            haven[state] = false;
        }
        let mut escaping: Vec<bool> = self
            .all()
            .map(|state| haven[state] || !self.holds(cond, state) && self.choices(state).is_empty())
            .collect();
        while let Some(state) = self.all().rfind(|&state| {
            !escaping[state] && !self.holds(cond, state) && self.graph.kept(state).any(|edge| escaping[edge.to])
        }) {
            escaping[state] = true;
        }
        escaping
    }

    /// The states at which a claim is seen to fail; `None` if it holds.
    pub fn failures(&self, claim: &Claim) -> Option<Vec<usize>> {
        let those = |is_it: &dyn Fn(usize) -> bool| {
            Some(self.all().filter(|&state| is_it(state)).collect::<Vec<_>>()).filter(|states| !states.is_empty())
        };
        match claim {
            Claim::Always(cond) => those(&|state| !self.holds(cond, state)),
            Claim::Reachable(cond) => those(&|state| self.holds(cond, state)).is_none().then(Vec::new),
            Claim::Whenever { given, reachable } => {
                let in_reach = self.can_reach(|state| self.holds(reachable, state));
                those(&|state| self.is_playing(state) && self.holds(given, state) && !in_reach[state])
            }
            Claim::Eventually { given, cond } => {
                let escaping = self.escaping(cond);
                let is_source = |state: usize| {
                    given.as_ref().map_or(self.graph.first_states().contains(&state), |given| {
                        self.is_playing(state) && self.holds(given, state)
                    })
                };
                those(&|state| is_source(state) && escaping[state]).and(those(&|state| escaping[state]))
            }
            Claim::Limit(_) => unreachable!("`measuring.rs` has the stories with limits"),
            Claim::NeverStuck => those(&|state| self.is_stuck(state)),
            Claim::Repeatable(commands) => commands.iter().find_map(|command| {
                let in_reach =
                    self.can_reach(|state| self.graph.kept(state).any(|edge| command.actions.contains(&edge.action)));
                those(&|state| self.is_playing(state) && !in_reach[state])
            }),
            Claim::Without { commands, winnable } => {
                let distances = self.graph.distances(
                    |state| self.holds(&self.model.won(), state),
                    |action| commands.iter().all(|command| !command.actions.contains(&action)),
                );
                let is_winnable = self.graph.firsts.iter().any(|first| distances[first.0].is_some());
                (is_winnable != *winnable)
                    .then(|| those(&|state| self.holds(&self.model.won(), state)).unwrap_or_default())
            }
        }
    }
}

pub fn found<'r>(report: &'r Report, codes: &[&str]) -> impl Iterator<Item = &'r Finding> {
    report.findings.iter().filter(|finding| codes.contains(&finding.diagnostic.code.unwrap()))
}

pub fn spans(report: &Report, codes: &[&str]) -> BTreeSet<Span> {
    found(report, codes).map(Finding::span).collect()
}

/// Replays a finding: the state before its last turn, the state after, and that turn's reply.
pub fn replay(story: &Story, graph: &Graph, finding: &Finding) -> (usize, usize, nfg::Reply) {
    let mut last = None;
    let transcript = Source::new("path", &finding.path.as_ref().unwrap().lines().join("\n"));
    let mut replay = story.replay(&transcript, 0, |_, reply| last = Some(reply.clone()));
    assert!(replay.error.is_none() || matches!(replay.stopped_by, Some(Response::Fault(_))));
    let after = graph.states.get_index_of(replay.game.state()).unwrap();
    replay.game.undo();
    (graph.states.get_index_of(replay.game.state()).unwrap(), after, last.unwrap())
}
