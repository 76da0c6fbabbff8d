//! Assertions that set a limit to one of the story's metrics.

use super::assertion::Failure;
use crate::base::budget::{Budget, Stop};
use crate::base::words::{counted, grouped, percent};
use crate::model::play::Game;
use crate::model::*;
use crate::questions::check::Checker;
use crate::questions::check::witness::Found;
use crate::questions::metrics;
use crate::questions::solve::{Question, Verdict, solve};
use num_bigint::BigUint;
use std::cmp::Ordering;

pub(super) fn failure<'a>(
    checker: &Checker<'a>,
    &Limit { metric, is_least, value, turns }: &Limit,
    budget: &Budget,
) -> Found<Failure<'a>> {
    let (task, within) = (metrics::task(checker.model), counted(turns, "turn"));
    let cut_short = || budget.look().err().unwrap_or(Stop::Memory);
    let wrong_side = if is_least { Ordering::Less } else { Ordering::Greater };
    let how = match metric {
        Metric::Complexity => return complexity(checker, is_least, value as usize, budget),
        Metric::Impartiality => {
            let (order, chance) = metrics::compare_impartiality(checker.model, &task, turns, value as u8, budget)?;
            (order == wrong_side)
                .then(|| format!("a random player wins within {within} {} of the time", percent(chance)))
        }
        Metric::Narratives => {
            let count = Some(metrics::narratives(&task, turns, budget)?).filter(|count| count.turns == turns);
            let count: BigUint = count.and_then(|count| count.all.parse().ok()).ok_or_else(cut_short)?;
            (count.cmp(&value.unsigned_abs().into()) == wrong_side)
                .then(|| format!("the narratives of up to {within} number {}", grouped(count)))
        }
        Metric::Concurrence(actors) => {
            let measured = metrics::concurrence(checker.model, &task, actors, turns, budget)?;
            let worst = measured.meetings.map(|range| range[usize::from(!is_least)]);
            match worst.filter(|worst| worst.cmp(&(value as usize)) == wrong_side) {
                Some(worst) => Some(format!("in some win within {within}, they meet {}", counted(worst, "time"))),
                None if measured.turns < turns => return Err(cut_short()),
                None => worst.is_none().then(|| format!("there is no win within {within} for them to meet in")),
            }
        }
    };
    Ok(how.map(|how| Failure::new(how, None)))
}

fn complexity<'a>(checker: &Checker<'a>, is_least: bool, turns: usize, budget: &Budget) -> Found<Failure<'a>> {
    let Some(depth) = turns.checked_sub(usize::from(is_least)) else { return Ok(None) };
    let question = Question { max_depth: Some(depth), ..Question::default() };
    let solution = solve(checker.model, &question, budget).unwrap_or_default();
    let has_none = solution.verdict == Verdict::Unwinnable || solution.stopped == Some(Stop::Depth);
    match solution.paths.first() {
        Some(path) if is_least => {
            let how = format!("the replay wins in {}", counted(path.steps.len(), "turn"));
            Ok(Some(Failure::new(how, Some(Game::after(checker.model, path)))))
        }
        None if !has_none => Err(solution.stopped.unwrap_or(Stop::Work)),
        None if !is_least => Ok(Some(Failure::new(format!("there is no win within {}", counted(turns, "turn")), None))),
        _ => Ok(None),
    }
}
