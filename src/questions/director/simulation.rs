//! Compares directed plays with undirected ones.

use super::player::{MOST_TURNS, Memory, Player, Unfinished};
use super::tree::ROUNDING;
use super::ways::Atlas;
use super::world::World;
use super::{Directing, Director, Score};
use crate::base::budget::{Budget, Stop};
use crate::base::words::{counted, grouped};
use crate::model::play::{Game, Outcome, Path};
use crate::model::*;
use crate::questions::solve::{Verdict, can_be_won};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What to simulate.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// How many plays with the director, and how many without.
    pub plays: usize,
    /// Its seed decides the players and the story's luck too.
    pub directing: Directing,
    /// Whether the player takes no notice of hints.
    pub ignores_hints: bool,
}

/// What a [`Trial`] showed.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Simulation {
    /// How many of each kind were played.
    pub plays: usize,
    /// The directed plays' mean rank among the undirected ones, from 0 to 100. A tie counts as half.
    pub percentile: f64,
    /// The plays that the director left unwinnable, as the solver finds afterwards.
    pub stranded: usize,
    /// The plays of which the solver could not tell.
    pub undecided: usize,
    /// The plays in which the director left something undone for want of work.
    pub short_of_work: usize,
    /// With the director.
    pub directed: Plays,
    /// Without.
    pub undirected: Plays,
    /// In words, why some plays did not come to an end.
    pub remarks: Vec<String>,
    /// The limit that left some plays unplayed.
    pub stopped: Option<Stop>,
}

/// One kind of play.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Plays {
    /// The mean score.
    pub score: f64,
    /// How many scores are in each twentieth of the scale.
    pub histogram: [usize; 20],
    /// The mean of each feature.
    pub features: Vec<(String, f64)>,
    /// How often each of the director's actions was taken, in all.
    pub interventions: BTreeMap<String, usize>,
    /// The plays that were won.
    pub won: usize,
    /// Those that were lost.
    pub lost: usize,
    /// Those that did not come to an end.
    pub unfinished: usize,
    /// How many of those did not for each reason.
    pub why_unfinished: BTreeMap<Unfinished, usize>,
}

struct Played {
    score: Score,
    outcome: Result<Outcome, Unfinished>,
    actions: Vec<String>,
    is_stranded: Option<bool>,
    is_short_of_work: bool,
}

pub fn simulate(model: &Model, trial: &Trial, budget: &Budget) -> Result<Simulation, Stop> {
    let world = Arc::new(World::new(model, None, budget)?);
    let every_other = |first: usize, budget: &Budget| {
        let (mut atlas, mut memory, mut pairs) = (Atlas::default(), Memory::default(), Vec::new());
        for number in (first..trial.plays).step_by(2) {
            let mut seeds = super::dice(trial.directing.seed, number);
            let mut play =
                |is_directed| play(&world, (&mut atlas, &mut memory), trial, is_directed, seeds.fork(), budget);
            match play(true).and_then(|directed| Ok((directed, play(false)?))) {
                Ok(pair) => pairs.push(pair),
                Err(stop) => return (pairs, Some(stop)),
            }
        }
        (pairs, None)
    };
    let (even, odd) = budget.side_by_side(|budget| every_other(0, budget), |budget| every_other(1, budget));
    let (directed, undirected): (Vec<Played>, Vec<Played>) = even.0.into_iter().chain(odd.0).unzip();
    let stopped = even.1.or(odd.1);
    stopped.filter(|_| directed.is_empty()).map_or(Ok(()), Err)?;

    let mut others: Vec<f64> = undirected.iter().map(|played| played.score.total).collect();
    others.sort_by(f64::total_cmp);
    let below = |score: f64| others.partition_point(|&other| other < score) as f64;
    let ranks = directed
        .iter()
        .map(|played| (below(played.score.total - ROUNDING) + below(played.score.total + ROUNDING)) / 2.0);
    let count = |wanted| directed.iter().filter(|played| played.is_stranded == wanted).count();
    Ok(Simulation {
        plays: directed.len(),
        percentile: 100.0 * ranks.sum::<f64>() / (others.len().max(1) as f64).powi(2),
        stranded: count(Some(true)),
        undecided: count(None),
        short_of_work: directed.iter().filter(|played| played.is_short_of_work).count(),
        remarks: remarks(directed.iter().chain(&undirected), 2 * directed.len()),
        directed: Plays::of(&directed),
        undirected: Plays::of(&undirected),
        stopped,
    })
}

fn remarks<'p>(plays: impl Iterator<Item = &'p Played>, all: usize) -> Vec<String> {
    let mut counts = BTreeMap::<Unfinished, usize>::new();
    plays.filter_map(|played| played.outcome.err()).for_each(|why| *counts.entry(why).or_default() += 1);
    let remark = |(why, count): (Unfinished, usize)| {
        format!(
            "In {} of the {}, {why}. The score is that of the play up to there.",
            grouped(count),
            counted(all, "play")
        )
    };
    counts.into_iter().map(remark).collect()
}

/// A play that a limit has touched says nothing, so it is an error.
fn play(
    world: &Arc<World>,
    (atlas, memory): (&mut Atlas, &mut Memory),
    trial: &Trial,
    is_directed: bool,
    mut dice: fastrand::Rng,
    budget: &Budget,
) -> Result<Played, Stop> {
    let (model, options) = (world.model, Directing { seed: dice.u64(..), ..trial.directing });
    let mut director = Director { warns: false, ..Director::of(world.clone(), std::mem::take(atlas), options) };
    let (mut game, mut actions, mut is_short_of_work) = (Game::new(model, &[], dice.u64(..)), Vec::new(), false);
    let (mut player, mut outcome) = (Player::new(world, memory, dice), Err(Unfinished::TooLong));
    for _ in 0..MOST_TURNS {
        budget.look()?;
        if is_directed {
            let decision = director.direct_within(&mut game, budget);
            is_short_of_work |= decision.is_short_of_work;
            actions.extend(decision.interventions.into_iter().map(|act| act.action));
        }
        director.follow(&game);
        if game.outcome() != Outcome::Playing {
            outcome = Ok(game.outcome());
            break;
        }
        let trace = &director.record.trace;
        let hinted = if trial.ignores_hints { 0 } else { trace.hinted };
        if let Err(why) = player.take_turn(&mut game, trace.happened, hinted, budget) {
            outcome = Err(why);
            break;
        }
    }
    let is_stranded = if actions.is_empty() || game.outcome() == Outcome::Win {
        Some(false)
    } else {
        is_stranded(model, game.path(), budget)
    };
    let played = Played { score: director.score(&game), outcome, actions, is_stranded, is_short_of_work };
    *atlas = director.insight.atlas;
    budget.look().map(|()| played)
}

/// Asks the solver, which shares nothing that the director has learnt. Did an intervention make a story that could be
/// won one that could not, or has the director kept back what the player needs to the end?
fn is_stranded(model: &Model, path: &Path, budget: &Budget) -> Option<bool> {
    let can_win = |game: &Game, with_help: bool| {
        let mut task = Task::with_the_director(model);
        let is_at_hand = |action: &Intervention| with_help && action.that(Aim::Allows) != 0;
        task.moves.retain(|candidate| model.intervention(candidate.action).is_none_or(is_at_hand));
        let verdict = can_be_won(task, game, &budget.share(1 << 26));
        (verdict != Verdict::Unknown).then_some(verdict == Verdict::Winnable)
    };
    let (mut game, mut before) = (Game::new(model, &path.start_luck, 0), None);
    for step in path.steps.iter().map(Some).chain([None]) {
        if step.is_some_and(|step| !game.is_for_the_player(&step.command)) {
            before.get_or_insert_with(|| game.clone());
        } else if let Some(before) = before.take()
            && !can_win(&game, true)?
            && can_win(&before, true)?
        {
            return Some(true);
        }
        step.inspect(|step| _ = game.play_step(step));
    }
    let was_left_waiting = game.turns() < MOST_TURNS && can_win(&game, true)? && !can_win(&game, false)?;
    Some(was_left_waiting)
}

impl Plays {
    fn of(all: &[Played]) -> Plays {
        let (mut plays, count) = (Plays::default(), all.len() as f64);
        for Played { score, outcome, actions, .. } in all {
            plays.score += score.total / count;
            plays.histogram[((score.total * 20.0 + ROUNDING) as usize).min(19)] += 1;
            plays.features.extend(score.features[plays.features.len()..].iter().map(|(name, _)| (name.clone(), 0.0)));
            plays.features.iter_mut().zip(&score.features).for_each(|(mean, (_, value))| mean.1 += value / count);
            actions.iter().for_each(|action| *plays.interventions.entry(action.clone()).or_default() += 1);
            *match *outcome {
                Ok(Outcome::Win) => &mut plays.won,
                Ok(_) => &mut plays.lost,
                Err(why) => plays.why_unfinished.entry(why).or_default(),
            } += 1;
        }
        Plays { unfinished: plays.why_unfinished.values().sum(), ..plays }
    }
}
