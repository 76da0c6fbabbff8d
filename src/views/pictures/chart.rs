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
        picture.add(shape(model, &task, puzzle, puzzle.leads_to == later));
        let [mut by_proofs, mut by_any] = [(); 2].map(|()| FixedBitSet::with_capacity(puzzles.len()));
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
    for (earlier, puzzle) in puzzles.iter().enumerate() {
        if puzzle.leads_to != earlier && !drawn.iter().any(|before| before.contains(earlier)) {
            picture.links.push(Link { is_dashed: true, ..Link::arrow(earlier, puzzle.leads_to) });
        }
    }
    Ok(picture)
}

fn shape(model: &Model, task: &Task, puzzle: &Puzzle, is_last: bool) -> Shape {
    let phrase = |&(var, value): &(VarId, Value)| super::phrase(model, task, var, &Values::one(value));
    let is_shown = |(var, value): &&(VarId, Value)| {
        !model.is_a_once(*var) && (*var >= model.things.len() || *value != OFFSCREEN as Value)
    };
    let (name, span, rest) = match puzzle.action {
        Some(action) => (model.command(action).into(), model.actions[action].span, &puzzle.facts[..]),
        None => (phrase(&puzzle.facts[0]), model.vars[puzzle.facts[0].0].span, &puzzle.facts[1..]),
    };
    let notes = rest.iter().filter(is_shown).map(|fact| Note::of(phrase(fact))).collect();
    Shape {
        form: if is_last { Form::Terminus } else { Form::Plain },
        name,
        notes,
        span: Some(span),
        ..Shape::default()
    }
}
