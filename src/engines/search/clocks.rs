//! The long counters that time itself runs. They make nearly every state new, so a search has to see past them.

use super::{Packed, Space};
use crate::base::threshold::Threshold;
use crate::model::program::*;

pub struct Clocks {
    /// Each clock, and its values from its first to its last.
    ranges: Vec<(VarId, Value, Value)>,
    is_clock: Vec<bool>,
}

impl Clocks {
    pub fn of(task: &Task) -> Clocks {
        const SHORT: Threshold<u64> = Threshold { usual: 8, tiny: 1 };
        // The values that a clock is set to say how long it is. Its bounds may be far wider.
        let mut settings: Vec<(Value, Value)> = task.initial.iter().map(|&value| (value, value)).collect();
        for body in task.bodies() {
            walk(body, &[], &mut |stmt| {
                if let StmtKind::Set(var, Expr::Const(value)) = stmt.kind {
                    settings[var] = (settings[var].0.min(value), settings[var].1.max(value));
                }
            });
        }
        let mut clocks = Clocks { ranges: Vec::new(), is_clock: vec![false; task.domains.len()] };
        walk_own(&task.after_turn, &task.routines, &mut |stmt| match stmt.kind {
            StmtKind::Set(var, Expr::Sum(step, _)) if task.domains[var].len() > SHORT.get() && !clocks.has(var) => {
                let ((least, most), set) = (task.domains[var].bounds().unwrap_or_default(), settings[var]);
                let (first, end, last) = if step < 0 { (set.1, most, least) } else { (set.0, least, most) };
                clocks.ranges.push((var, if first.abs_diff(last) > SHORT.get() { first } else { end }, last));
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

    /// For each, minus what it has left to run.
    fn lateness(&self, space: &Packed, state: &[u64]) -> impl Iterator<Item = Value> {
        self.ranges.iter().map(move |&(var, _, last)| -(space.value(state, var) - last).abs())
    }

    /// How much of each has run, as percentages, added up.
    pub fn percent_spent(&self, space: &Packed, state: &[u64]) -> u32 {
        let percent = |(lateness, &(_, first, last)): (Value, &(VarId, Value, Value))| {
            100 + 100 * lateness / (first - last).abs()
        };
        self.lateness(space, state).zip(&self.ranges).map(|clock| percent(clock).max(0) as u32).sum()
    }

    /// How much a turn changes. Of the ways that luck can go, the one with the least is usually the safest.
    pub fn fuss(&self, space: &Packed, from: &[u64], to: &[u64]) -> u32 {
        let mut fuss = 0;
        space.differences(from, to, |var| fuss += if self.has(var) { 1 } else { 4 });
        fuss
    }
}
