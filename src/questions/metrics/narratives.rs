//! How many ways a play can go.

use super::spread::{Bundle, Spread};
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::engines::search::Packed;
use crate::model::*;
use num_bigint::BigUint;

/// The different transcripts, luck included, in decimal digits.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Narratives {
    /// The length that they were counted up to, which is less than was asked for if a limit came first.
    pub turns: usize,
    /// The sum of the other four.
    pub all: String,
    /// Those that end in a win.
    pub won: String,
    /// Those that end in a loss.
    pub lost: String,
    /// Those that come, with a turn to spare, to where no command is accepted.
    pub stuck: String,
    /// Those that have taken all the turns and not ended.
    pub unfinished: String,
}

impl Bundle for BigUint {
    fn after(&self, _: Option<&[u64]>, _: &[u64], _: f64) -> BigUint {
        self.clone()
    }

    fn join(&mut self, other: BigUint) {
        *self += other;
    }
}

pub fn narratives(task: &Task, turns: usize, budget: &Budget) -> Result<Narratives, Stop> {
    let task = dataflow::sliced(&task.rewritten(with_marked_luck), budget)?;
    let space = Packed::new(&task);
    let mut spread = Spread::new(&space, task.signature, BigUint::from(1u8), budget)?;
    _ = spread.advance_to(turns, budget);
    let ends =
        [spread.won, spread.lost, spread.stuck, Some(spread.going.values().sum())].map(Option::unwrap_or_default);
    let [won, lost, stuck, unfinished] = ends.each_ref().map(BigUint::to_string);
    Ok(Narratives { turns: spread.turns, all: ends.iter().sum::<BigUint>().to_string(), won, lost, stuck, unfinished })
}

/// A mark keeps a chance that has no bearing on anything from being left out.
fn with_marked_luck(block: &[Stmt]) -> Block {
    let marked = |stmt: &Stmt| {
        let (mut copy, mark) = (stmt.clone(), stmt.with(StmtKind::Mark(0)));
        copy.blocks_mut().for_each(|inner| *inner = with_marked_luck(inner));
        if let StmtKind::Chance { then, .. } = &mut copy.kind {
            then.insert(0, mark);
        }
        copy
    };
    block.iter().map(marked).collect()
}
