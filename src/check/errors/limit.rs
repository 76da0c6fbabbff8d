//! Assertions that set a limit to one of the story's metrics.

use super::assertion::Failure;
use crate::budget::Stop;
use crate::check::Checker;
use crate::metrics;
use crate::model::*;
use crate::play::Game;
use crate::solve::{Question, Verdict, solve};
use crate::words::{counted, grouped, percent};
use num_bigint::BigUint;
use std::cmp::Ordering;

pub(super) fn failure<'a>(
    checker: &Checker<'a>,
    &Limit { metric, is_least, value, turns }: &Limit,
) -> Result<Failure<'a>, Stop> {
    /// Two chances that differ by less are the same but for rounding.
    const ROUNDING: f64 = 1e-9;
    let (task, budget, within) = (metrics::task(checker.model), checker.side_budget(), counted(turns, "turn"));
    let cut_short = || budget.look().err().unwrap_or(Stop::Memory);
    let wrong_side = if is_least { Ordering::Less } else { Ordering::Greater };
    let how = match metric {
        Metric::Complexity => return complexity(checker, is_least, value as usize),
        Metric::Impartiality => {
            let measured = metrics::impartiality(&task, turns, 0, u64::MAX, &budget)?;
            let gap = Some(measured.chance).filter(|_| measured.exact).ok_or(Stop::Time)? - value as f64 / 100.0;
            (gap.abs() > ROUNDING && gap.total_cmp(&0.0) == wrong_side)
                .then(|| format!("a random player wins within {within} {} of the time", percent(measured.chance)))
        }
        Metric::Narratives => {
            let count = Some(metrics::narratives(&task, turns, &budget)?).filter(|count| count.turns == turns);
            let count: BigUint = count.and_then(|count| count.all.parse().ok()).ok_or_else(cut_short)?;
            (count.cmp(&value.unsigned_abs().into()) == wrong_side)
                .then(|| format!("the narratives of up to {within} number {}", grouped(count)))
        }
        Metric::Concurrence(actors) => {
            let measured = metrics::concurrence(&task, actors, turns, &budget)?;
            let worst = measured.meetings.map(|range| range[usize::from(!is_least)]);
            match worst.filter(|worst| worst.cmp(&(value as usize)) == wrong_side) {
                Some(worst) => Some(format!("in some win within {within}, they meet {}", counted(worst, "time"))),
                None if measured.turns < turns => return Err(cut_short()),
                None => worst.is_none().then(|| format!("there is no win within {within} for them to meet in")),
            }
        }
    };
    Ok(how.map(|how| (how, None)))
}

fn complexity<'a>(checker: &Checker<'a>, is_least: bool, turns: usize) -> Result<Failure<'a>, Stop> {
    let Some(depth) = turns.checked_sub(usize::from(is_least)) else { return Ok(None) };
    let question = Question { max_depth: Some(depth), ..Question::default() };
    let solution = solve(checker.model, &question, &checker.side_budget()).map_err(|_| Stop::Time)?;
    match solution.paths.first() {
        Some(path) => Ok(is_least.then(|| {
            (
                format!("the replay wins in {}", counted(path.steps.len(), "turn")),
                Some(Game::after(checker.model, path)),
            )
        })),
        None if solution.verdict == Verdict::Unwinnable || solution.stopped == Some(Stop::Depth) => {
            Ok((!is_least).then(|| (format!("there is no win within {}", counted(turns, "turn")), None)))
        }
        None => Err(solution.stopped.unwrap_or(Stop::Time)),
    }
}
