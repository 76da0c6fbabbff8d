//! The director's exact search gives the values of a plain expectimax over the whole story, scored as the manual says.

use super::brute::Graph;
use super::{for_each_seed, untimed};
use crate::generators::quest::Quest;
use nfg::model::interpreter::every_luck;
use nfg::model::*;
use nfg::{Directing, Source, Story};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

#[derive(Clone, Default)]
struct Play {
    state: usize,
    /// Each point, with its room and the walk to it.
    events: Vec<(usize, Value, f64)>,
    walk: f64,
    hinted: BTreeSet<usize>,
    cost: Value,
}

struct Brute<'a> {
    model: &'a Model,
    graph: Graph<'a>,
    wins_alone: Vec<Option<usize>>,
    wins_with_help: Vec<Option<usize>>,
}

impl Brute<'_> {
    fn has_happened(play: &Play, point: usize) -> bool {
        play.events.iter().any(|event| event.0 == point)
    }

    fn go(&self, play: &Play, to: usize) -> Play {
        let (mut next, state) = (Play { state: to, ..play.clone() }, &self.graph.states[to]);
        next.walk += f64::from(state[YOU] != self.graph.states[play.state][YOU]);
        for (id, point) in self.model.direction.points.iter().enumerate() {
            if point.condition.holds_in(state) && !Brute::has_happened(play, id) {
                next.events.push((id, state[YOU], std::mem::take(&mut next.walk)));
            }
        }
        next
    }

    /// For each point that can come next, and for the win, the play after a shortest way to it.
    fn ways(&self, play: &Play) -> BTreeMap<Option<usize>, Play> {
        let (mut ways, mut seen, mut queue) =
            (BTreeMap::new(), BTreeSet::from([play.state]), VecDeque::from([play.clone()]));
        while let Some(now) = queue.pop_front() {
            for edge in self.graph.kept(now.state).filter(|edge| self.model.intervention(edge.action).is_none()) {
                let next = self.go(&now, edge.to);
                match next.events.get(play.events.len()) {
                    _ if !seen.insert(edge.to) => {}
                    Some(event) => _ = ways.entry(Some(event.0)).or_insert(next),
                    None if self.wins_alone[edge.to] == Some(0) => _ = ways.entry(None).or_insert(next),
                    None => queue.push_back(next),
                }
            }
        }
        ways
    }

    fn outcomes(&self, play: &Play, action: ActionId) -> Vec<(f64, Play)> {
        let intervention = self.model.intervention(action).unwrap();
        let outcome = |luck: interpreter::Luck| {
            let (mut state, mut chance) = (self.graph.states[play.state].clone(), 1.0);
            self.model.take_turn(&mut state, action, &mut |stmt, odds| {
                let lucky = luck(stmt, odds);
                chance *= odds.of(lucky);
                lucky
            });
            let mut next = self.go(play, self.graph.states.get_index_of(&state).unwrap());
            next.cost += intervention.cost;
            next.hinted.extend(each_point(intervention.that(Aim::Hints)));
            (chance, next)
        };
        every_luck(outcome).collect()
    }

    fn is_safe(&self, play: &Play) -> bool {
        self.wins_alone[play.state].is_some()
            || self.wins_with_help[play.state].is_some() && !self.ways(play).is_empty()
    }

    /// The value of each safe choice that makes a difference.
    fn choices(&self, play: &Play, taken: &[ActionId]) -> BTreeMap<Option<ActionId>, f64> {
        let mut values = BTreeMap::from([(None, self.players_move(play))]);
        for action in self
            .model
            .directors_actions()
            .filter(|action| !taken.contains(action) && self.wins_alone[play.state] != Some(0))
        {
            let (aims, outcomes) = (self.model.intervention(action).unwrap().aims, self.outcomes(play, action));
            let is_moot = aims.into_iter().flat_map(each_point).any(|point| Brute::has_happened(play, point));
            let is_news = outcomes.iter().any(|(_, next)| next.state != play.state || next.hinted != play.hinted);
            if !is_moot && is_news && outcomes.iter().all(|(_, next)| next.state == play.state || self.is_safe(next)) {
                let taken = [taken, &[action]].concat();
                values
                    .insert(Some(action), outcomes.iter().map(|(chance, next)| chance * self.best(next, &taken)).sum());
            }
        }
        values
    }

    fn best(&self, play: &Play, taken: &[ActionId]) -> f64 {
        self.choices(play, taken).into_values().fold(0.0, f64::max)
    }

    fn players_move(&self, play: &Play) -> f64 {
        let ways = self.ways(play);
        if ways.is_empty() {
            let mut allowing: Vec<ActionId> =
                self.model.directors_actions().filter(|&action| allows(self.model, action)).collect();
            allowing.sort_by_key(|&action| self.model.intervention(action).unwrap().cost);
            let helped = allowing.into_iter().map(|action| self.outcomes(play, action).remove(0).1);
            let mut helped =
                helped.filter(|next| self.wins_alone[play.state] != Some(0) && !self.ways(next).is_empty());
            return helped.next().map_or_else(|| self.score(play), |next| self.players_move(&next));
        }
        let weight =
            |goal: &Option<usize>| if goal.is_some_and(|point| play.hinted.contains(&point)) { 3.0 } else { 1.0 };
        ways.iter().map(|(goal, next)| weight(goal) * self.best(next, &[])).sum::<f64>()
            / ways.keys().map(weight).sum::<f64>()
    }

    fn score(&self, play: &Play) -> f64 {
        let (points, events) = (&self.model.direction.points, &play.events);
        let share = |all: Vec<bool>, otherwise: f64| match all.len() {
            0 => otherwise,
            count => all.iter().filter(|&&is_it| is_it).count() as f64 / count as f64,
        };
        let order = |point: usize| events.iter().position(|event| event.0 == point).unwrap_or(points.len());
        let place =
            |event: &(usize, Value, f64)| points[event.0].place.clone().unwrap_or(self.model.name_of(event.1).into());
        let subplots: Vec<&String> = events.iter().filter_map(|event| points[event.0].subplot.as_ref()).collect();
        let (early, late) = subplots.split_at(subplots.len().div_ceil(2));
        let declared = BTreeSet::from_iter(points.iter().filter_map(|point| point.subplot.as_ref())).len();
        let value = |name: &str| match name {
            "motivation" => {
                let motivated = events.iter().map(|event| event.0).filter(|&point| points[point].motives != 0);
                share(
                    motivated
                        .map(|point| each_point(points[point].motives).all(|motive| order(motive) < order(point)))
                        .collect(),
                    1.0,
                )
            }
            "thought_flow" => {
                let are_akin =
                    |a: usize, b: usize| points[a].thoughts.iter().any(|thought| points[b].thoughts.contains(thought));
                share(events.windows(2).map(|two| are_akin(two[0].0, two[1].0)).collect(), 0.0)
            }
            "location_flow" => share(events.windows(2).map(|two| place(&two[0]) == place(&two[1])).collect(), 0.0),
            "plot_mixing" if early.len().min(declared) < 2 => 0.0,
            "plot_mixing" => (BTreeSet::from_iter(early).len() - 1) as f64 / (early.len().min(declared) - 1) as f64,
            "plot_homing" => late.iter().map(|a| share(late.iter().map(|b| a == b).collect(), 0.0)).fold(0.0, f64::max),
            "story_density" => {
                events.iter().map(|event| (1.0 - (event.2 - 2.0).abs() / 2.0).max(0.0) / events.len() as f64).sum()
            }
            "manipulation" => (1.0 - play.cost as f64 / 20.0).max(0.0),
            "order" => f64::from(order(1) < order(0)),
            _ => {
                let d0 = self.model.things.iter().position(|thing| thing.name == "d0").unwrap();
                if self.graph.states[play.state][d0] == OFFSCREEN as Value { 0.5 } else { 0.0 }
            }
        };
        let features = &self.model.direction.features;
        features.iter().map(|feature| feature.weight as f64 * value(&feature.name)).sum::<f64>()
            / features.iter().map(|feature| feature.weight as f64).sum::<f64>()
    }
}

pub fn allows(model: &Model, action: ActionId) -> bool {
    model.intervention(action).is_some_and(|intervention| intervention.that(Aim::Allows) != 0)
}

#[test]
fn the_exact_search_agrees_with_brute_force() {
    let (mut acted, mut unsafe_choices) = (0, 0);
    for_each_seed(150, |seed| {
        let text = Quest { seed, is_treacherous: false }.story();
        let story = Story::compile(&Source::new("quest.nfg", &text)).unwrap();
        let model = &story.model().with_the_director_playing();
        let graph = Graph::of(model, 100_000).unwrap();
        let is_won = |state: usize| model.won().holds_in(&graph.states[state]);
        let wins_alone = graph.distances(is_won, |action| model.intervention(action).is_none());
        let wins_with_help =
            graph.distances(is_won, |action| model.intervention(action).is_none() || allows(model, action));
        let brute = Brute { model, graph, wins_alone, wins_with_help };
        let truth = brute.choices(&Play::default(), &[]);
        let truth: BTreeMap<_, f64> = truth
            .into_iter()
            .map(|(action, value)| (action.map(|action| model.command(action).to_string()), value))
            .collect();

        let mut director = story.director(Directing { work: 1 << 32, ..Directing::default() }, &untimed()).unwrap();
        let decision = director.direct(&mut story.play(0));
        let plan = &decision.plans[0];
        assert!(plan.exact && plan.choices.len() == truth.len(), "seed {seed}: {plan:?} {truth:?}\n{text}");
        for (action, value) in &plan.choices {
            assert!((truth[action] - value).abs() < 1e-9, "seed {seed}: {plan:?} {truth:?}\n{text}");
        }
        assert!(truth.values().all(|value| *value < plan.choices[0].1 + 1e-9));
        acted += usize::from(plan.choices[0].0.is_some());
        let can_be_barred = |action: &ActionId| model.command(*action).contains("bar");
        unsafe_choices += model
            .directors_actions()
            .filter(can_be_barred)
            .filter(|&action| !truth.contains_key(&Some(model.command(action).into())))
            .count();
    });
    assert!(acted > 0 && unsafe_choices > 0, "{acted} {unsafe_choices}");
}
