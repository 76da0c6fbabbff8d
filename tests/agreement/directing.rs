//! The director's guarantee and its window, against brute force.

use super::brute::Graph;
use super::planning::allows;
use super::{for_each_seed, untimed};
use crate::generators::medley::Medley;
use crate::generators::quest::Quest;
use nfg::model::*;
use nfg::{Directing, Game, Source, Story};
use std::collections::BTreeSet;

struct Truth<'a> {
    model: &'a Model,
    graph: Graph<'a>,
    /// With the director's `allows` actions, and without.
    can_win: [Vec<Option<usize>>; 2],
}

impl<'a> Truth<'a> {
    fn of(model: &'a Model) -> Option<Truth<'a>> {
        let graph = Graph::of(model, 2000)?;
        let can_win = [true, false].map(|with_help| {
            let is_allowed = |action| model.intervention(action).is_none() || with_help && allows(model, action);
            graph.distances(|state| model.won().holds_in(&graph.states[state]), is_allowed)
        });
        Some(Truth { model, graph, can_win })
    }

    fn state(&self, game: &Game) -> usize {
        self.graph.states.get_index_of(game.state()).unwrap()
    }

    fn can_win(&self, game: &Game) -> bool {
        self.can_win[0][self.state(game)].is_some()
    }

    fn is_in_debt(&self, game: &Game) -> bool {
        self.can_win(game) && self.can_win[1][self.state(game)].is_none()
    }

    /// How many turns off the nearest dead end or early win is, if the director allows nothing.
    fn horizon(&self, state: usize, window: usize) -> Option<usize> {
        let mut layer = BTreeSet::from([state]);
        (0..=window).find(|&depth| {
            let is_trouble = |&state: &usize| match self.graph.states[state][self.model.ending] {
                PLAYING => self.can_win[1][state].is_none(),
                ending => ending == WON && depth < self.model.direction.earliest_win,
            };
            let has_trouble = layer.iter().any(is_trouble);
            let edges = layer.iter().flat_map(|&state| self.graph.kept(state));
            layer = edges.filter(|edge| self.model.intervention(edge.action).is_none()).map(|edge| edge.to).collect();
            has_trouble
        })
    }
}

fn medley(seed: u64) -> String {
    let mut medley = Medley::new(seed);
    medley.story() + &medley.direction()
}

/// Plays at random under a director, and shows `watch` the game before and after each decision.
fn wander(story: &Story, options: Directing, mut watch: impl FnMut(&Game, &Game)) {
    let (mut director, mut dice) =
        (story.director(options, &untimed()).unwrap(), fastrand::Rng::with_seed(options.seed));
    let mut game = story.play(options.seed);
    for _ in 0..40 {
        let before = game.clone();
        director.direct(&mut game);
        watch(&before, &game);
        let Some(command) = dice.choice(game.choices()) else { break };
        game.play(command);
    }
    let replay = story.replay(&Source::new("path", &game.path().lines().join("\n")), 99, |_, _| {});
    assert_eq!(replay.game.state(), game.state());
}

#[test]
fn no_action_leaves_a_story_unwinnable_however_little_work_is_allowed() {
    let mut actions = 0;
    for_each_seed(400, |seed| {
        let text = medley(seed);
        let story = Story::compile(&Source::new("medley.nfg", &text)).unwrap();
        let model = story.model().with_the_director_playing();
        let Some(truth) = Truth::of(&model) else { return };
        for (work, at_random) in [(20_000, false), (20_000, true), (40, true), (300, false)] {
            wander(&story, Directing { seed, work, at_random, window: None }, |before, after| {
                actions += usize::from(before.state() != after.state());
                assert!(
                    truth.can_win(after) || !truth.can_win(before),
                    "seed {seed}:\n{text}\n{:?}",
                    after.path().lines()
                );
            });
        }
    });
    assert!(actions > 100, "{actions}");
}

#[test]
fn what_is_denied_is_allowed_again_before_it_is_too_late() {
    let (mut debts, mut payments) = (0, 0);
    for_each_seed(300, |seed| {
        let text = Quest { seed, is_treacherous: seed % 4 > 0 }.story();
        let story = Story::compile(&Source::new("quest.nfg", &text)).unwrap();
        let model = story.model().with_the_director_playing();
        let truth = Truth::of(&model).unwrap();
        for (work, at_random) in [(20_000, false), (20_000, true), (150, true)] {
            wander(&story, Directing { seed, work, at_random, window: None }, |before, after| {
                assert!(truth.can_win(after), "seed {seed}:\n{text}\n{:?}", after.path().lines());
                let is_progress = |state: &State| state[YOU + 1..] != after.state()[YOU + 1..];
                let onward = truth.graph.distances(
                    |state| is_progress(&truth.graph.states[state]),
                    |action| model.intervention(action).is_none(),
                );
                assert!(!truth.is_in_debt(after) || onward[truth.state(after)].is_some(), "seed {seed}:\n{text}");
                debts += usize::from(truth.is_in_debt(after));
                payments += usize::from(truth.is_in_debt(before) && !truth.is_in_debt(after));
            });
        }
    });
    assert!(debts > 100 && payments > 100, "{debts} {payments}");
}

#[test]
fn the_window_is_cleared_at_the_least_cost() {
    let mut cleared = 0;
    for_each_seed(2400, |seed| {
        let mut medley = Medley::new(seed);
        let mut text = medley.story();
        // With luck, the guarantee asks more than that the story can be won.
        if text.contains("chance") || text.contains("pick") {
            return;
        }
        // With no plot points and nothing to allow, the window is all that acts.
        for line in medley.direction().lines().filter(|line| !line.starts_with("point")) {
            let aim = ["causes", "hints", "denies", "allows"]
                .iter()
                .find_map(|aim| Some(line.find(aim)?..line.find("costs")?));
            text += &format!("{}\n", aim.map_or(line.into(), |aim| line.replace(&line[aim], "")));
        }
        let story = Story::compile(&Source::new("medley.nfg", &text)).unwrap();
        let model = story.model().with_the_director_playing();
        let (mut game, window) = (story.play(seed), model.direction.window);
        let Some(truth) = Truth::of(&model).filter(|truth| truth.horizon(truth.state(&game), window).is_some()) else {
            return;
        };

        let (mut reached, mut best) =
            (vec![(truth.state(&game), 0)], (truth.horizon(truth.state(&game), window).unwrap(), 0));
        for _ in 0..3 {
            let sure = |(state, cost): (usize, Value)| {
                let truth = &truth;
                truth.model.directors_actions().filter_map(move |action| {
                    let ends = BTreeSet::from_iter(
                        truth.graph.edges[state].iter().filter(|edge| edge.action == action).map(|edge| edge.to),
                    );
                    (ends.len() == 1)
                        .then(|| (*ends.first().unwrap(), cost + truth.model.intervention(action).unwrap().cost))
                })
            };
            reached = reached.into_iter().flat_map(sure).collect();
            let safe = reached.iter().filter(|(state, _)| truth.can_win[1][*state].is_some());
            best = safe
                .map(|&(state, cost)| (truth.horizon(state, window).unwrap_or(usize::MAX), -cost))
                .fold(best, Ord::max);
        }
        let decision = story.director(Directing::default(), &untimed()).unwrap().direct(&mut game);
        let cost: Value = decision.interventions.iter().map(|act| act.cost).sum();
        assert_eq!(
            (truth.horizon(truth.state(&game), window).unwrap_or(usize::MAX), -cost),
            best,
            "seed {seed}: {decision:?}\n{text}"
        );
        cleared += usize::from(best.0 == usize::MAX);
    });
    assert!(cleared > 5, "{cleared}");
}
