//! The subnets that do arithmetic. Counters are binary, so each costs the number of bits and not of values.

use super::PlaceId;
use super::build::{Builder, Exits, TooLarge};
use super::registers::{BOTH_WAYS, Cell, Register, Touch, width};
use crate::model::program::*;

/// A sum as `least` plus terms that are never negative. Subtracting a register is adding its bits inverted.
struct Addends<'e> {
    least: Value,
    most_added: Value,
    terms: Vec<(&'e Expr, bool)>,
}

impl Builder<'_> {
    pub fn set_number(&mut self, var: VarId, value: &Expr, from: PlaceId, to: PlaceId) -> Result<(), TooLarge> {
        let Register::Binary { least, bits } = self.register(var) else {
            self.sketch.step(from, to, []);
            return Ok(());
        };
        if let Expr::Const(value) = value {
            self.store(&bits, value - least, from, to);
            return Ok(());
        }
        // The guard before the assignment makes the result fit, so higher bits can be dropped.
        let addends = self.addends(value);
        let (sum, summed) = self.accumulate(&addends, addends.least - least, bits.len(), from)?;
        for ((&bit, &source), (from, to)) in bits.iter().zip(&sum).zip(self.sketch.chain(bits.len(), summed, to)) {
            for (old, new) in BOTH_WAYS {
                self.sketch.step(from, to, [bit.turns(old, new), source.turns(new, false)]);
            }
        }
        Ok(())
    }

    pub fn test_sum(&mut self, sum: &Expr, values: &Values, from: PlaceId, exits: Exits) -> Result<(), TooLarge> {
        let addends = self.addends(sum);
        let (bits, summed) = self.accumulate(&addends, 0, width(addends.most_added), from)?;
        let [yes, no] = [exits.yes, exits.no].map(|exit| {
            let clearing = self.sketch.place();
            self.store(&bits, 0, clearing, exit);
            clearing
        });
        self.test_bits(&bits, addends.least, &mut Vec::new(), values, summed, Exits { yes, no });
        Ok(())
    }

    /// One transition for each run of high bits that settles whether `least` plus the bits is among `values`.
    pub fn test_bits(
        &mut self,
        bits: &[Cell],
        least: Value,
        high: &mut Vec<Touch>,
        values: &Values,
        from: PlaceId,
        exits: Exits,
    ) {
        let covered = Values::between(least, least + ((1u64 << bits.len()) - 1) as Value);
        match bits.split_last() {
            Some((top, rest)) if covered.overlaps(values) && !covered.is_subset(values) => {
                for on in [false, true] {
                    high.push(top.is(on));
                    self.test_bits(rest, least + (Value::from(on) << rest.len()), high, values, from, exits);
                    high.pop();
                }
            }
            _ => drop(self.sketch.step(from, exits.on(covered.overlaps(values)), high.iter().copied())),
        }
    }

    pub fn store(&mut self, bits: &[Cell], value: Value, from: PlaceId, to: PlaceId) {
        for ((index, bit), (from, to)) in bits.iter().enumerate().zip(self.sketch.chain(bits.len(), from, to)) {
            for old in [false, true] {
                self.sketch.step(from, to, [bit.turns(old, value >> index & 1 == 1)]);
            }
        }
    }

    fn addends<'e>(&self, sum: &'e Expr) -> Addends<'e> {
        let (least, terms) = match sum {
            Expr::Sum(constant, terms) => (*constant, terms.iter().map(|(sign, term)| (*sign, term)).collect()),
            term => (0, vec![(1, term)]),
        };
        let mut addends = Addends { least, most_added: 0, terms: Vec::new() };
        for (sign, term) in terms {
            let (least, site) = match term {
                Expr::Var(var) => match self.register(*var) {
                    Register::Binary { least, bits } => (least, (1 << bits.len()) - 1),
                    _ => (self.task.initial[*var], 0),
                },
                _ => (0, 1),
            };
            addends.least += if sign > 0 { least } else { -least - site };
            addends.most_added += site;
            addends.terms.extend((site > 0).then_some((term, sign > 0)));
        }
        addends
    }

    /// Adds `seed` and the terms in an accumulator of `width` bits, which the caller must clear.
    fn accumulate(
        &mut self,
        addends: &Addends,
        seed: Value,
        width: usize,
        from: PlaceId,
    ) -> Result<(Vec<Cell>, PlaceId), TooLarge> {
        let level = self.sums_open;
        self.accumulators.resize(self.accumulators.len().max(level + 1), Vec::new());
        for index in self.accumulators[level].len()..width {
            let bit = self.sketch.bit(&format!("(sum {level})"), index, false);
            self.accumulators[level].push(bit);
        }
        let sum = self.accumulators[level][..width].to_vec();

        let mut at = self.sketch.place();
        let seeded = sum.iter().enumerate().filter(|(index, _)| seed >> index & 1 == 1);
        self.sketch.step(from, at, seeded.map(|(_, bit)| bit.turns(false, true)));
        self.sums_open += 1;
        for &(term, is_added) in &addends.terms {
            let next = self.sketch.place();
            match term {
                Expr::Truth(cond) => {
                    let one_more = self.sketch.place();
                    self.test(cond, at, Exits { yes: one_more, no: next }.when(is_added))?;
                    self.ripple(&sum, &[], true, [None, Some(one_more)], next);
                }
                Expr::Var(var) => {
                    let Register::Binary { bits, .. } = self.register(*var) else { continue };
                    self.ripple(&sum, &bits, is_added, [Some(at), None], next);
                }
                _ => continue,
            }
            at = next;
            self.check_size()?;
        }
        self.sums_open -= 1;
        Ok((sum, at))
    }

    /// A ripple-carry adder. The carry is the control's choice between the two places of each stage.
    fn ripple(&mut self, sum: &[Cell], addend: &[Cell], one_is: bool, mut stage: [Option<PlaceId>; 2], to: PlaceId) {
        for (index, bit) in sum.iter().enumerate() {
            let mut next: [Option<PlaceId>; 2] = [None, None];
            let inputs = match addend.get(index) {
                Some(cell) => vec![(0, Some(cell.is(!one_is))), (1, Some(cell.is(one_is)))],
                None => vec![(0, None)],
            };
            for (carry, from) in stage.into_iter().enumerate() {
                let Some(from) = from else { continue };
                for (old, &(added, test)) in
                    [0, 1].into_iter().flat_map(|old| inputs.iter().map(move |input| (old, input)))
                {
                    let total = old + added + carry;
                    let is_done = index + 1 == sum.len() || total < 2 && index + 1 >= addend.len();
                    let onward = if is_done { to } else { *next[total / 2].get_or_insert_with(|| self.sketch.place()) };
                    self.sketch.step(from, onward, test.into_iter().chain([bit.turns(old == 1, total % 2 == 1)]));
                }
            }
            stage = next;
        }
    }
}
