//! The puzzle dependency chart. A solid arrow is a proof, and a dashed one only says how some win goes.

use super::{Form, Link, Note, Picture, Shape};
use crate::base::budget::{Budget, Stop};
use crate::model::play::Path;
use crate::model::*;
use crate::questions::puzzles::{Puzzle, puzzles};
use fixedbitset::FixedBitSet;

pub fn chart(model: &Model, wins: &[Path], budget: &Budget) -> Result<Picture, Stop> {
    let (puzzles, task) = puzzles(model, wins, budget)?;
    let mut picture = Picture::called("The puzzle chart");
    // An arrow is left out where others lead the same way: any others for a dashed one, and solid ones for a solid one.
    let (mut proved, mut drawn): (Vec<FixedBitSet>, Vec<FixedBitSet>) = Default::default();
    for (later, puzzle) in puzzles.iter().enumerate() {
        picture.add(shape(model, &task, puzzle));
        let [mut by_proofs, mut by_any] = [(); 2].map(|()| FixedBitSet::with_capacity(puzzles.len()));
        for &answer in &puzzle.answers {
            picture.links.push(Link { is_dashed: true, ..Link::arrow(answer, later) });
            by_any.insert(answer);
            by_any.union_with(&drawn[answer]);
        }
        // What every answer needs, their fork needs.
        let before_answers = puzzle.answers.iter().map(|&answer| proved[answer].clone());
        by_proofs.extend(before_answers.reduce(|all, own| &all & &own).unwrap_or_default().ones());
        for &earlier in puzzle.needs.iter().rev() {
            if !by_proofs.put(earlier) {
                picture.links.push(Link::arrow(earlier, later));
            }
            by_proofs.union_with(&proved[earlier]);
            by_any.union_with(&drawn[earlier]);
        }
        by_any.union_with(&by_proofs);
        for &earlier in puzzle.helpers.iter().rev() {
            if !by_any.put(earlier) {
                picture.links.push(Link { is_dashed: true, ..Link::arrow(earlier, later) });
            }
            by_any.union_with(&drawn[earlier]);
        }
        proved.push(by_proofs);
        drawn.push(by_any);
    }
    Ok(picture)
}

fn shape(model: &Model, task: &Task, puzzle: &Puzzle) -> Shape {
    let ending = |var: VarId| model.endings.iter().find(|ending| ending.var == var);
    let phrase = |&(var, value): &(VarId, Value)| match ending(var) {
        Some(ending) => format!("ending: {}", ending.name.replace('_', " ")),
        None if var == YOU => format!("one way, to {}", model.things[value as ThingId].display),
        None => super::phrase(model, task, var, &Values::one(value)),
    };
    let is_shown = |&&(var, value): &&(VarId, Value)| {
        !model.is_a_once(var) && ending(var).is_none() && (var >= model.things.len() || value != OFFSCREEN as Value)
    };
    let (name, span, rest) = match (puzzle.action, puzzle.answers.len()) {
        (Some(action), _) => (model.command(action).into(), Some(model.actions[action].span), &puzzle.facts[..]),
        (None, 0) => (phrase(&puzzle.facts[0]), Some(model.vars[puzzle.facts[0].0].span), &puzzle.facts[1..]),
        (None, 2) => ("either".into(), None, &puzzle.facts[..]),
        (None, _) => ("any one".into(), None, &puzzle.facts[..]),
    };
    let form = match puzzle {
        Puzzle { is_last: true, .. } => Form::Terminus,
        Puzzle { answers, .. } if !answers.is_empty() => Form::Fork,
        Puzzle { facts, .. } if facts.iter().any(|fact| fact.0 == YOU) => Form::Gate,
        _ => Form::Plain,
    };
    let notes = rest.iter().filter(is_shown).map(|fact| Note::of(phrase(fact))).collect();
    Shape { form, name, notes, span, ..Shape::default() }
}
