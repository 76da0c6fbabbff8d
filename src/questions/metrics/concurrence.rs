//! How often two actors meet on the way to a win.

use super::spread::{Bundle, Spread};
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::engines::search::{Packed, Space};
use crate::model::*;

/// Two actors meet when a turn, or the start, leaves them in one room and they were not in one before.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Concurrence {
    /// Their names.
    pub actors: [String; 2],
    /// The length of the wins that were looked at, which is less than was asked for if a limit came first.
    pub turns: usize,
    /// The fewest and the most meetings in such a win; `None` if there is no such win.
    pub meetings: Option<[usize; 2]>,
}

struct Meetings<'a> {
    are_together: &'a dyn Fn(&[u64]) -> bool,
    range: [usize; 2],
}

impl Bundle for Meetings<'_> {
    fn after(&self, from: Option<&[u64]>, to: &[u64], _: f64) -> Self {
        let meet = (self.are_together)(to) && !from.is_some_and(self.are_together);
        Meetings { range: self.range.map(|count| count + usize::from(meet)), ..*self }
    }

    fn join(&mut self, other: Self) {
        self.range = [self.range[0].min(other.range[0]), self.range[1].max(other.range[1])];
    }
}

pub fn concurrence(
    model: &Model,
    task: &Task,
    actors: [ThingId; 2],
    turns: usize,
    budget: &Budget,
) -> Result<Concurrence, Stop> {
    let [a, b] = actors.map(|actor| Expr::location_of(Expr::thing(actor)));
    let together = Cond::all([Cond::same_thing(a.clone(), Expr::thing(OFFSCREEN)).negated(), Cond::same_thing(a, b)]);
    let task = dataflow::sliced(&Task { probes: vec![together], ..task.clone() }, budget)?;
    let space = Packed::new(&task);
    let are_together = &|state: &[u64]| task.probes[0].holds(&|var| space.value(state, var));
    let mut spread = Spread::new(&space, task.signature, Meetings { are_together, range: [0; 2] }, budget)?;
    _ = spread.advance_to(turns, budget);
    Ok(Concurrence {
        actors: actors.map(|actor| model.things[actor].name.clone()),
        turns: spread.turns,
        meetings: spread.won.map(|won| won.range),
    })
}
