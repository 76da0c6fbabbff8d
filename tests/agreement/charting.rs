//! Each solid arrow of the puzzle chart holds of every play.

use super::{Case, for_each_errand, for_each_story, untimed};
use nfg::model::interpreter::{Access, WhatIf};
use nfg::model::*;
use nfg::puzzles::{Puzzle, puzzles};
use std::cell::Cell;

/// Whether the code gives one of the facts, if only in passing. With `alone`, its scripts are not run.
fn gives(model: &Model, state: &State, code: &[Stmt], luck: &[bool], facts: &[(VarId, Value)], alone: bool) -> bool {
    let (is_given, mut luck) = (Cell::new(false), luck.iter().copied());
    let watcher = |access: Access| {
        if let Access::Write(var, value) = access {
            is_given.set(is_given.get() || facts.contains(&(var, value)));
        }
    };
    let skips = |stmt: &Stmt| alone && matches!(stmt.kind, StmtKind::Settle(_));
    let what_if = WhatIf { swap: None, skips: Some(&skips), watcher: Some(&watcher) };
    model.piece(state, code, what_if, &mut |_, _| luck.next().unwrap_or_default());
    is_given.get()
}

/// Plays in every way that keeps clear of all of `earlier`, and must never do `later`.
fn assert_needs(Case { graph, .. }: &Case, earlier: &[&Puzzle], later: &Puzzle) {
    let (model, banned) = (graph.model, Vec::from_iter(earlier.iter().filter_map(|own| own.action)));
    let fact = &Vec::from_iter(earlier.iter().filter(|own| own.action.is_none()).map(|own| own.facts[0]));
    let firsts = graph.firsts.iter();
    let firsts =
        firsts.filter(|(_, turn)| !gives(model, &model.initial_state(), &model.start, &turn.luck, fact, false));
    let mut reached = indexmap::IndexSet::<usize>::from_iter(firsts.map(|first| first.0));
    for next in 0.. {
        let Some(&from) = reached.get_index(next) else { break };
        for edge in graph.kept(from).filter(|edge| !banned.contains(&edge.action)) {
            let (state, luck, body) = (&graph.states[from], &edge.turn.luck, &model.actions[edge.action].body);
            if gives(model, state, &[&body[..], model.after(edge.action)].concat(), luck, fact, false) {
                continue;
            }
            let is_done = match (later.action, later.facts.first()) {
                (Some(action), None) => action == edge.action,
                (Some(action), _) => action == edge.action && gives(model, state, body, luck, &later.facts, true),
                (None, first) => first.is_some_and(|&(var, value)| graph.states[edge.to][var] == value),
            };
            assert!(!is_done, "{:?} {:?} does not need {banned:?} {fact:?}", later.action, later.facts);
            reached.insert(edge.to);
        }
    }
}

#[test]
fn solid_arrows_agree_with_brute_force() {
    let (mut arrows, mut from_forks, mut from_gates) = (0, 0, 0);
    let mut check = |case: &Case| {
        let model = case.graph.model;
        let (puzzles, _) = puzzles(model, &nfg::wins(model, &untimed()), &untimed()).unwrap();
        for later in &puzzles {
            for earlier in later.needs.iter().map(|&earlier| &puzzles[earlier]) {
                let answers = Vec::from_iter(earlier.answers.iter().map(|&answer| &puzzles[answer]));
                from_forks += usize::from(!answers.is_empty());
                from_gates += usize::from(earlier.facts.iter().any(|fact| fact.0 == YOU));
                assert_needs(case, &if answers.is_empty() { vec![earlier] } else { answers }, later);
            }
            arrows += later.needs.len();
        }
    };
    for_each_story(300, 1500, &mut check);
    for_each_errand(60, 2500, &mut check);
    assert!(arrows >= 100, "only {arrows} arrows");
    assert!(from_forks >= 5 && from_gates >= 5, "only {from_forks} from forks and {from_gates} from one-way steps");
}
