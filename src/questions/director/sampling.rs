//! Estimates each choice by playing on at random, where the whole tree is too large.
//!
//! Every choice is tried on the same random players, so that little noise is left in the differences. The work goes in
//! rounds, and after each, the worse half of the choices drops out.

use super::guarantee::Insight;
use super::planning::Ranking;
use super::tree::{Choice, Moment, ROUNDING};
use crate::base::budget::{Budget, Stop};
use crate::model::{Aim, Points, each_point};

/// How many players were drawn, and the ranking, which is empty if the budget allows no play at all. The first choice is
/// to do nothing. It is in every round, and the rest are measured against it. It aims to take `work` steps.
pub fn ranking(
    insight: &mut Insight,
    choices: &[Choice],
    dice: &mut fastrand::Rng,
    work: u64,
    budget: &Budget,
) -> (usize, Ranking) {
    /// Plays are quick where the ways are known already. Past this many, more would add little.
    const STEPS_FOR_A_PLAY: u64 = 1000;
    const FEWEST_PLAYERS_IN_A_ROUND: u64 = 8;
    let rounds = u64::from(choices.len().next_power_of_two().ilog2().max(1));
    let (mut running, mut dropped): (Vec<usize>, Ranking) = ((1..choices.len()).collect(), Vec::new());
    let (mut idle, mut gains, mut players) = (0.0, vec![0.0; choices.len()], 0.0);
    for left in (0..rounds).rev() {
        let (began, most) = (budget.spent(), work / rounds / STEPS_FOR_A_PLAY / (1 + running.len() as u64));
        let has_more =
            |&drawn: &u64| drawn < FEWEST_PLAYERS_IN_A_ROUND || drawn < most && budget.spent() - began < work / rounds;
        for _ in (0..).take_while(has_more) {
            let goals = 1 + insight.world.model.direction.all().count_ones();
            let waits: Vec<f64> = (0..goals).map(|_| -(1.0 - dice.f64()).ln()).collect();
            let score = |&choice: &usize| {
                let outcomes = choices[choice].outcomes.iter();
                outcomes.map(|(chance, now)| Ok(chance * play_on(insight, now.clone(), waits.clone(), budget)?)).sum()
            };
            let Ok(scores) = [0].iter().chain(&running).map(score).collect::<Result<Vec<f64>, Stop>>() else { break };
            running.iter().zip(&scores[1..]).for_each(|(&choice, score)| gains[choice] += score - scores[0]);
            (idle, players) = (idle + scores[0], players + 1.0);
        }
        if players == 0.0 {
            return Default::default();
        }
        running.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
        let out = running.split_off(if left == 0 { 0 } else { running.len().div_ceil(2) });
        dropped.splice(0..0, out.into_iter().map(|choice| (choice, gains[choice] / players)));
    }
    let place = dropped.iter().position(|(_, gain)| *gain <= ROUNDING).unwrap_or(dropped.len());
    dropped.insert(place, (0, 0.0));
    (players as usize, dropped.into_iter().map(|(choice, gain)| (choice, idle / players + gain)).collect())
}

/// A random player is a wait for each point, drawn from an exponential distribution. It runs down by the point's weight
/// while the point is open, and the first to run out is taken: the same odds as a fresh draw at each step.
fn play_on(insight: &mut Insight, mut now: Moment, mut waits: Vec<f64>, budget: &Budget) -> Result<f64, Stop> {
    loop {
        let (ways, hinted) = (insight.open_ways(&mut now, budget)?, now.trace.hinted);
        let slot = |goal: Option<usize>| goal.map_or(0, |point| point + 1);
        let times = ways.iter().map(|way| (way, waits[slot(way.goal)] / way.weight(hinted)));
        let Some((way, time)) = times.min_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(insight.score(&now)) };
        ways.iter().for_each(|way| waits[slot(way.goal)] -= time * way.weight(hinted));
        insight.take(&mut now, way);
        relent(insight, &mut now, way.points, budget)?;
    }
}

/// In these plays, all that the director does is to allow a point again once its motives have happened. If it did
/// nothing, every denial would seem to last until the end.
fn relent(insight: &Insight, now: &mut Moment, latest: Points, budget: &Budget) -> Result<(), Stop> {
    let points = &insight.world.model.direction.points;
    for (action, intervention) in insight.world.allowing() {
        let mut motives =
            each_point(intervention.that(Aim::Allows) & !now.trace.happened).map(|point| points[point].motives);
        if motives.any(|motives| motives & latest != 0 && motives & !now.trace.happened == 0)
            && let Some(state) = insight.world.surely(&now.state, action, budget)?
        {
            *now = insight.after(now, intervention, state);
        }
    }
    Ok(())
}
