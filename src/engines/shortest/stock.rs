//! The distance from a number to one of its limits, such as the money left or the hands that are free.

use super::landmarks::{Landmarks, rise};
use crate::engines::symbolic::{Change, Clause};
use crate::model::program::*;
use indexmap::IndexMap;

pub struct Stock {
    pub var: VarId,
    /// 1 for a lower limit, and -1 for an upper one.
    pub sign: Value,
    limit: Value,
    /// The most that can be added to it turn after turn.
    refill: Value,
    /// What can be added only once, largest first, each by the fact that says it has been.
    windfalls: IndexMap<(VarId, Value), Value>,
}

impl Stock {
    /// `None` if nothing uses it up, or if what adds to it cannot be counted in turns.
    pub fn of(var: VarId, sign: Value, landmarks: &Landmarks) -> Option<Stock> {
        landmarks.changes(var).find(|(_, clause)| matches!(clause.change, Change::By(step) if sign * step < 0))?;
        let limit = sign * landmarks.system.initial[var];
        let mut stock = Stock { var, sign, limit, refill: 0, windfalls: IndexMap::new() };
        let mut is_final = hashbrown::HashMap::new();
        for (rule, clause) in landmarks.changes(var) {
            let (gain, (least, most)) = (sign * rise(clause)?, clause.when.bounds()?);
            if gain <= 0 {
                stock.limit = stock.limit.min((sign * least).min(sign * most) + gain);
                continue;
            }
            landmarks.takes_a_turn(rule)?;
            let mut news = landmarks.system.rules[rule].clauses.iter().filter_map(new_fact);
            let best = match news.find(|&fact| *is_final.entry(fact).or_insert_with(|| lasts(fact, landmarks))) {
                Some(fact) => stock.windfalls.entry(fact).or_default(),
                None => &mut stock.refill,
            };
            *best = gain.max(*best);
        }
        stock.windfalls.retain(|_, gain| *gain > stock.refill);
        stock.windfalls.sort_by(|_, a, _, b| b.cmp(a));
        Some(stock)
    }

    /// The fewest turns that it takes to afford a cost; `None` if there is not that much to be had.
    pub fn turns_to_afford(&self, cost: Value, state: &State) -> Option<Value> {
        let (mut short, mut turns) = (cost - (self.sign * state[self.var] - self.limit), 0);
        let mut left = self.windfalls.iter().filter(|&(&(var, value), _)| state[var] != value);
        while short > 0 {
            let Some((_, gain)) = left.next() else {
                return Some(turns + (short + self.refill - 1).checked_div(self.refill)?);
            };
            (short, turns) = (short - gain, turns + 1);
        }
        Some(turns)
    }
}

/// The fact that a clause makes true, if it was sure to be false.
fn new_fact(Clause { var, when, change }: &Clause) -> Option<(VarId, Value)> {
    let new = if let Change::To(new) = change { *new } else { change.applied(when.only()?) };
    (!when.contains(new)).then_some((*var, new))
}

fn lasts((var, value): (VarId, Value), landmarks: &Landmarks) -> bool {
    let keeps_it = |clause: &Clause| !clause.when.contains(value) || clause.change.applied(value) == value;
    landmarks.is_known(var) && landmarks.changes(var).all(|(_, clause)| keeps_it(clause))
}
