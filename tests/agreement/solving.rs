//! Under every combination of passes, `solve` gives the answers of brute force.

use super::brute::Graph;
use super::untimed;
use super::{Case, for_each_story};
use crate::seeds::if_thorough;
use nfg::model::*;
use nfg::{Engine, Passes, Question, Solution, Source, Stop, Verdict};
use std::collections::{BTreeMap, BTreeSet};

fn every_combination() -> impl Iterator<Item = Passes> {
    let on = |bits: u32, bit: u32| bits >> bit & 1 == 1;
    (0..32).map(move |bits| Passes {
        conditions: on(bits, 0),
        accurate_match: on(bits, 1),
        winning_set: on(bits, 2),
        useless_objects: on(bits, 3),
        heuristic: on(bits, 4),
    })
}

struct Truth<'a> {
    graph: &'a Graph<'a>,
    firsts: BTreeSet<usize>,
    banned: Vec<ActionId>,
    distances: Vec<Option<usize>>,
}

impl Truth<'_> {
    fn shortest(&self) -> Option<usize> {
        self.firsts.iter().filter_map(|&state| self.distances[state]).min()
    }

    fn paths(&self, states: &BTreeSet<usize>, turns: usize, so_far: &mut Vec<String>, out: &mut BTreeSet<Vec<String>>) {
        let mut onward: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
        for &state in states.iter().filter(|&&state| self.distances[state] == Some(turns)) {
            if turns == 0 {
                out.insert(so_far.clone());
                continue;
            }
            for edge in self.graph.kept(state).filter(|edge| !self.banned.contains(&edge.action)) {
                onward.entry(self.graph.model.command(edge.action)).or_default().insert(edge.to);
            }
        }
        for (command, states) in onward {
            so_far.push(command.into());
            self.paths(&states, turns - 1, so_far, out);
            so_far.pop();
        }
    }
}

fn commands(solution: &Solution) -> Vec<Vec<String>> {
    solution
        .paths
        .iter()
        .map(|path| path.steps[solution.given_turns..].iter().map(|step| step.command.clone()).collect())
        .collect()
}

fn assert_answers(Case { story, graph, .. }: &Case, base: &Question) {
    let model = story.model();
    let goal = base.goal.as_ref().map_or(model.won(), |goal| goal.condition().clone());
    let banned: Vec<ActionId> = base.without.iter().flat_map(|words| story.actions_named(words).unwrap()).collect();
    let distances = graph.distances(|state| goal.holds_in(&graph.states[state]), |action| !banned.contains(&action));
    let firsts =
        base.from.map_or(graph.first_states(), |game| [graph.states.get_index_of(game.state()).unwrap()].into());
    let truth = Truth { graph, firsts, banned, distances };
    let mut shortest_paths = BTreeSet::new();
    truth.shortest().inspect(|&turns| truth.paths(&truth.firsts, turns, &mut Vec::new(), &mut shortest_paths));

    let ask = |question: Question| {
        let solution = story.solve(&question, &untimed()).unwrap();
        for path in &solution.paths {
            let replay = story.replay(&Source::new("path", &path.lines().join("\n")), 0, |_, _| {});
            assert!(replay.error.is_none() && goal.holds_in(replay.game.state()) && replay.game.path() == path);
        }
        solution
    };
    let settings = every_combination().map(|passes| (passes, Engine::Auto)).chain([
        (Passes::ALL, Engine::Net),
        (Passes::ALL, Engine::Symbolic),
        (Passes::NONE, Engine::Symbolic),
    ]);
    for (passes, engine) in settings {
        let base = Question { passes, engine, ..base.clone() };
        let (any, all) = (ask(base.clone()), ask(Question { shortest: true, all: true, ..base.clone() }));
        let one = ask(Question { shortest: true, ..base.clone() });
        let expected = if truth.shortest().is_some() { Verdict::Winnable } else { Verdict::Unwinnable };
        for solution in [&any, &one, &all] {
            assert_eq!((solution.verdict, solution.stopped), (expected, None), "{passes:?}");
            assert!(!solution.shortest || shortest_paths.contains(&commands(solution)[0]), "{passes:?}");
        }
        assert_eq!(one.shortest, truth.shortest().is_some());
        assert_eq!(commands(&all).into_iter().collect::<BTreeSet<_>>(), shortest_paths, "{passes:?}");
        assert_eq!(all.paths.len(), shortest_paths.len(), "a path is listed twice");
    }

    let Some(turns) = truth.shortest() else { return };
    assert_eq!(commands(&ask(Question { max_depth: Some(turns), ..base.clone() }))[0].len(), turns);
    if let Some(too_few) = turns.checked_sub(1) {
        let short = ask(Question { max_depth: Some(too_few), ..base.clone() });
        assert_eq!((short.verdict, short.stopped), (Verdict::Unknown, Some(Stop::Depth)));
    }
    let listed = commands(&ask(Question { all: true, max_depth: Some(turns + 2), ..base.clone() }));
    assert!(listed.is_sorted_by_key(Vec::len) && listed.iter().all(|path| path.len() <= turns + 2));
    assert_eq!(listed.iter().collect::<BTreeSet<_>>().len(), listed.len(), "a path is listed twice");
    assert_eq!(listed.into_iter().filter(|path| path.len() == turns).collect::<BTreeSet<_>>(), shortest_paths);
}

#[test]
fn wins_agree_with_brute_force() {
    for_each_story(if_thorough(200), 600, |case| assert_answers(case, &Question::default()));
}

#[test]
fn what_ifs_agree_with_brute_force() {
    for_each_story(if_thorough(200), 600, |case| {
        let (mut rng, mut game) = (fastrand::Rng::with_seed(case.seed), case.story.play(case.seed));
        for _ in 0..rng.usize(..8) {
            game.play(rng.choice(game.commands()).unwrap());
        }
        let question = Question {
            from: rng.bool().then_some(&game),
            goal: (rng.u32(..4) > 0).then(|| case.story.goal(&case.condition).unwrap()),
            without: rng.choice(game.commands()).filter(|_| rng.bool()).into_iter().map(String::from).collect(),
            ..Question::default()
        };
        assert_answers(case, &question);
    });
}

#[test]
fn the_likeliest_win_agrees_with_brute_force() {
    let mut gambles = 0;
    for_each_story(600, 600, |Case { story, graph, .. }| {
        let model = story.model();
        let chances =
            nfg::engines::dataflow::reduce(Task::win(model), Passes::ALL, false, &untimed()).unwrap().chances();
        let odds = |luck: &[bool], play: &dyn Fn(interpreter::Luck)| {
            let (mut luck, mut odds) = (luck.iter(), 1.0);
            play(&mut |stmt, own| {
                let lucky = *luck.next().unwrap();
                let own = f64::from(if lucky { own.times } else { own.out_of - own.times }) / f64::from(own.out_of);
                odds *= if chances.contains(&stmt.id) { own } else { 1.0 };
                lucky
            });
            odds
        };
        let mut best = vec![0.0; graph.states.len()];
        let mut todo: Vec<(usize, f64)> = graph
            .firsts
            .iter()
            .map(|(state, turn)| (*state, odds(&turn.luck, &|luck| _ = model.begin(luck))))
            .collect();
        while let Some(next) = (0..todo.len()).max_by(|&a, &b| todo[a].1.total_cmp(&todo[b].1)) {
            let (state, so_far) = todo.swap_remove(next);
            if best[state] == 0.0 {
                best[state] = so_far;
                for edge in graph.kept(state).filter(|edge| best[edge.to] == 0.0) {
                    let play = |luck: interpreter::Luck| {
                        _ = model.take_turn(&mut graph.states[state].clone(), edge.action, luck)
                    };
                    todo.push((edge.to, so_far * odds(&edge.turn.luck, &play)));
                }
            }
        }
        let wins = graph.states.iter().zip(&best).filter(|(state, _)| state[model.ending] == WON);
        let Some(expected) = wins.map(|(_, odds)| *odds).max_by(f64::total_cmp) else { return };
        let solution = story.solve(&Question { likeliest: true, ..Question::default() }, &untimed()).unwrap();
        assert!(
            solution.likeliest && (solution.likelihoods[0] / expected - 1.0).abs() < 1e-6,
            "{expected} {solution:?}"
        );
        gambles += usize::from(expected < 1.0);
    });
    assert!(gambles > 0);
}
