//! The heuristic never calls a state dead that can still reach the goal.

use super::{Case, for_each_story};
use super::{for_each_seed, untimed};
use crate::generators::game::game;
use nfg::engines::dataflow;
use nfg::engines::search::FfHeuristic;
use nfg::model::*;
use nfg::{Source, Story};

fn is_called_dead(task: &Task) -> impl FnMut(&State) -> bool + use<> {
    // There is none if its graph would be too large, as most are when the thresholds are tiny.
    let mut estimator = FfHeuristic::new(task, &untimed()).unwrap();
    assert!(estimator.is_some() || nfg::threshold::are_tiny());
    move |state| estimator.as_mut().is_some_and(|own| own.estimate(|var| state[var], &untimed()).unwrap().is_none())
}

#[test]
fn states_that_are_called_dead_are_dead() {
    let mut proofs = 0;
    for_each_story(400, 600, |Case { story, graph, condition, .. }| {
        for goal in [story.model().won(), story.goal(condition).unwrap().condition().clone()] {
            let distances = graph.distances(|state| goal.holds_in(&graph.states[state]), |_| true);
            let whole = Task { goal, ..Task::win(story.model()) };
            for task in [dataflow::sliced(&whole, &untimed()).unwrap(), whole] {
                let mut is_called_dead = is_called_dead(&task);
                for (state, distance) in graph.states.iter().zip(&distances).filter(|(state, _)| is_called_dead(state))
                {
                    assert_eq!(*distance, None, "{state:?}");
                    proofs += 1;
                }
            }
        }
    });
    assert!(proofs > 0);
}

/// These have too many states to list, but wherever a play ends up was within reach all along.
#[test]
fn no_state_of_a_play_is_called_cut_off_from_its_end() {
    let mut wins = 0;
    for_each_seed(60, |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let endings: Vec<usize> =
            (0..60).filter(|&row| nfg::import_game(&game(seed), &[row]).is_ok()).take(1).collect();
        let story =
            Story::compile(&Source::new("game", &nfg::import_game(&game(seed), &endings).unwrap().story)).unwrap();
        let model = story.model();
        for _ in 0..4 {
            let mut play = story.play(rng.u64(..));
            let mut states = vec![play.state().clone()];
            for _ in 0..rng.usize(..200) {
                play.play(rng.choice(play.commands()).unwrap());
                states.push(play.state().clone());
            }
            let last = play.state();
            let goal = Cond::all((0..last.len()).map(|var| Cond::Is(var, Values::one(last[var]))));
            let task = dataflow::folded(&Task { goal, ..Task::win(model) }, &untimed()).unwrap();
            assert_eq!(states.iter().position(is_called_dead(&task)), None, "game {seed}");
            wins += usize::from(last[model.ending] == WON);
        }
    });
    assert!(wins > 0);
}

#[test]
fn a_branch_that_was_passed_over_is_judged_after_the_writes_that_follow_it() {
    let text = "room you in a; room a; room b; object y in a; object x { counter { n 0 3, m 0 3 } }
        (you, go) { move you to b; } (you, late) { require x.n == 1; x.m = 1; move y to b; }
        (you, act) { if (here == b && x.m == 1) x.m = 2; else { x.n++; require x.n == 1 && here contains y && x.m < 2; } }
        (you, win) { require x.n == 1; +game.win; }";
    let story = Story::compile(&Source::new("story", text)).unwrap();
    assert!(!is_called_dead(&Task::win(story.model()))(story.play(0).state()));
}
