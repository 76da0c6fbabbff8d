//! The long counters that time itself runs. They make nearly every state new, so a search has to see past them.

use super::{Packed, Space};
use crate::model::*;

pub struct Clocks {
    /// Each clock, and its values from its first to its last.
    ranges: Vec<(VarId, Value, Value)>,
    is_clock: Vec<bool>,
}

impl Clocks {
    pub fn of(task: &Task) -> Clocks {
        const SHORT: u64 = 8;
        let mut clocks = Clocks { ranges: Vec::new(), is_clock: vec![false; task.domains.len()] };
        walk(&task.after_turn, &task.routines, &mut |stmt| match stmt.kind {
            StmtKind::Set(var, Expr::Sum(step, _)) if task.domains[var].len() > SHORT && !clocks.has(var) => {
                let (least, most) = task.domains[var].bounds().unwrap_or_default();
                clocks.ranges.push(if step < 0 { (var, most, least) } else { (var, least, most) });
                clocks.is_clock[var] = true;
            }
            _ => {}
        });
        clocks
    }

    pub fn has(&self, var: VarId) -> bool {
        self.is_clock[var]
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    /// How far each has run.
    pub fn spent(&self, space: &Packed, state: &[u64]) -> impl Iterator<Item = u64> {
        self.ranges.iter().map(move |&(var, first, _)| space.value(state, var).abs_diff(first))
    }

    /// The same as percentages, added up.
    pub fn percent_spent(&self, space: &Packed, state: &[u64]) -> u32 {
        let percent = |(spent, &(_, first, last)): (u64, &(VarId, Value, Value))| 100 * spent / first.abs_diff(last);
        self.spent(space, state).zip(&self.ranges).map(percent).sum::<u64>() as u32
    }

    /// How much a turn changes. Of the ways that luck can go, the one with the least is usually the safest.
    pub fn fuss(&self, space: &Packed, from: &[u64], to: &[u64]) -> u32 {
        let mut fuss = 0;
        space.differences(from, to, |var| fuss += if self.has(var) { 1 } else { 4 });
        fuss
    }
}
