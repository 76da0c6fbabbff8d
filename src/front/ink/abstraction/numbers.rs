//! Whole numbers within a run: each is narrowed by the tests that it meets, and pinned down only if it must be.

use super::precision::{Blame, Knob, hull};
use super::segment::Segment;
use super::slots::Slot;
use super::symbols::{Abstract, Symbol};
use super::vague::{ANY_NUMBER, Interval};
use crate::front::ink::code::Builtin::{self, *};
use crate::front::ink::runtime::machine::{Fault, World};
use crate::front::ink::runtime::{LARGEST, LARGEST_EXACT, Value, operations};
use crate::model::program::VarId;

pub struct NumberSymbol {
    pub range: Interval,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Origin {
    /// A variable, and its value in this state.
    Cell(VarId, i64),
    Luck,
    Hidden(Blame, Option<Slot>),
}

impl Segment<'_, '_> {
    pub fn number(&mut self, range: Interval, origin: Origin) -> Abstract {
        if let Origin::Cell(var, _) = origin {
            self.needs.insert(var, range);
        }
        Abstract::Number(self.symbol(Symbol::Number(NumberSymbol { range, origin })), 0)
    }

    pub fn luck(&mut self, range: Interval) -> Abstract {
        let number = self.number(range, Origin::Luck);
        self.draws(number.clone());
        number
    }

    pub fn number_symbol(&self, symbol: usize) -> &NumberSymbol {
        if let Symbol::Number(number) = &self.symbols[symbol] { number } else { unreachable!("it is a number's") }
    }

    pub fn interval(&self, value: &Abstract) -> Option<Interval> {
        match *value {
            Abstract::Exact(Value::Int(number)) => Some((number, number)),
            Abstract::Exact(Value::Bool(holds)) => Some((holds.into(), holds.into())),
            Abstract::Number(symbol, offset) => {
                let (least, most) = self.number_symbol(symbol).range;
                Some(((least + offset).clamp(-LARGEST, LARGEST), (most + offset).clamp(-LARGEST, LARGEST)))
            }
            _ => None,
        }
    }

    pub fn is_hidden(&self, value: &Abstract) -> bool {
        matches!(value, Abstract::Number(symbol, _) if matches!(self.number_symbol(*symbol).origin, Origin::Hidden(..)))
    }

    fn narrow(&mut self, symbol: usize, range: Interval) {
        let Symbol::Number(number) = &mut self.symbols[symbol] else { unreachable!("it is a number's") };
        number.range = range;
        if let Origin::Cell(var, _) = number.origin {
            self.needs.insert(var, range);
        }
    }

    pub fn is_at_most(&mut self, value: &Abstract, bound: i64) -> bool {
        let (least, most) = self.interval(value).unwrap_or_default();
        let (&Abstract::Number(symbol, offset), true) = (value, least <= bound && bound < most) else {
            return most <= bound;
        };
        let (NumberSymbol { range, origin }, bound) = (self.number_symbol(symbol), bound - offset);
        let (range, origin) = (*range, origin.clone());
        let is_low = match origin {
            Origin::Cell(_, actual) => actual <= bound,
            Origin::Luck => self.fork(2, None) == 0,
            Origin::Hidden(blame, slot) => {
                self.note_threshold(slot, bound);
                self.guess(&blame)
            }
        };
        self.narrow(symbol, if is_low { (range.0, bound) } else { (bound + 1, range.1) });
        is_low
    }

    fn note_threshold(&mut self, slot: Option<Slot>, bound: i64) {
        if let Some(slot) = slot {
            let own = self.abstraction.knowledge.thresholds.entry(slot).or_insert((bound, bound));
            *own = hull(*own, (bound, bound));
        }
    }

    pub fn equals(&mut self, value: &Abstract, number: i64) -> bool {
        !self.is_at_most(value, number - 1) && self.is_at_most(value, number)
    }

    fn can_pin(&self, value: &Abstract) -> bool {
        /// To try more values of something hidden would multiply the paths, and prove little.
        const FEW: u64 = 2;
        let Abstract::Number(symbol, _) = value else { return matches!(value, Abstract::Exact(_)) };
        let NumberSymbol { range, origin } = self.number_symbol(*symbol);
        match origin {
            Origin::Cell(..) => true,
            Origin::Luck => range.1.abs_diff(range.0) < self.abstraction.precision.width as u64,
            Origin::Hidden(..) => range.1.abs_diff(range.0) < FEW,
        }
    }

    /// Its one value, unless it has too many to try. Luck that has is hidden from then on, since more may depend on it.
    pub fn pin(&mut self, value: &Abstract) -> Option<i64> {
        let Abstract::Number(symbol, offset) = *value else { return self.interval(value).map(|range| range.0) };
        if !self.can_pin(value) {
            self.hide(value);
            return None;
        }
        Some(self.try_each(symbol) + offset)
    }

    pub fn try_each(&mut self, symbol: usize) -> i64 {
        let NumberSymbol { range: (least, most), origin } = self.number_symbol(symbol);
        let (least, ways) = (*least, (most - least + 1) as usize);
        let only = match origin.clone() {
            Origin::Cell(_, actual) => actual,
            Origin::Luck => least + self.fork(ways, None) as i64,
            Origin::Hidden(blame, _) => least + self.fork(ways, Some(&blame)) as i64,
        };
        self.narrow(symbol, (only, only));
        only
    }

    pub fn hide(&mut self, value: &Abstract) {
        let is_wide = !self.can_pin(value);
        if let Abstract::Number(symbol, _) = value
            && let Symbol::Number(NumberSymbol { origin: origin @ Origin::Luck, .. }) = &mut self.symbols[*symbol]
        {
            *origin = Origin::Hidden([Knob::Width].into_iter().filter(|_| is_wide).collect(), None);
        }
    }

    /// All or none.
    pub fn pin_all(&mut self, values: &[Abstract]) -> Option<Vec<Abstract>> {
        if !values.iter().all(|value| self.can_pin(value)) {
            values.iter().for_each(|value| self.hide(value));
            return None;
        }
        let mut pinned = |value: &Abstract| match value {
            Abstract::Number(..) => self.pin(value).map(|number| Value::Int(number).into()),
            _ => Some(value.clone()),
        };
        values.iter().map(&mut pinned).collect()
    }

    pub fn plus(&mut self, value: &Abstract, step: i64) -> Option<Abstract> {
        match *value {
            Abstract::Number(symbol, offset) if (offset + step).abs() < LARGEST_EXACT / 2 => {
                Some(Abstract::Number(symbol, offset + step))
            }
            Abstract::Exact(Value::Int(number)) => Some(Value::number(number as f64 + step as f64).into()),
            _ => None,
        }
    }

    pub fn random(&mut self, least: &Abstract, most: &Abstract) -> Result<Abstract, Fault> {
        if !self.compare(AtMost, least, most) {
            return Err(Fault::said(""));
        }
        let bounds = [least.clone(), most.clone()];
        let is_exact = self.pin_all(&bounds).is_some();
        let [low, high] = bounds.each_ref().map(|bound| self.interval(bound).unwrap_or(ANY_NUMBER));
        Ok(match is_exact {
            true => self.luck((low.0, high.1)),
            false => self.number((low.0, high.1), Origin::Hidden(self.blame_for_all(&bounds), None)),
        })
    }

    /// Each operand is a whole number or a truth.
    pub fn on_numbers(&mut self, builtin: Builtin, operands: &[Abstract]) -> Result<Abstract, Fault> {
        let only = |segment: &Self, value: &Abstract| {
            segment.interval(value).filter(|range| range.0 == range.1).map(|range| range.0)
        };
        let whole = |segment: &Self, value: &Abstract| {
            only(segment, value).map_or(value.clone(), |number| Value::Int(number).into())
        };
        let shortcut = match (builtin, operands) {
            (Floor | Ceiling | Int, [a]) => Some(a.clone()),
            (Equal | Unequal | Less | AtMost | Greater | AtLeast, [a, b]) => {
                Some(Value::Bool(self.compare(builtin, a, b)).into())
            }
            (Min | Max, [a, b]) => {
                let is_first = self.compare(AtMost, a, b) == (builtin == Min);
                Some(whole(self, if is_first { a } else { b }))
            }
            (Subtract, [a, b]) => only(self, b).and_then(|step| self.plus(a, -step)),
            (Add, [a, b]) => match (only(self, a), only(self, b)) {
                (_, Some(step)) => self.plus(a, step),
                (Some(step), _) => self.plus(b, step),
                _ => None,
            },
            _ => None,
        };
        if let Some(result) = shortcut {
            return Ok(result);
        } else if let Some(exact) = self.pin_all(operands) {
            return self.operate(builtin, &exact);
        } else if matches!(builtin, Divide | Remainder) && self.equals(&operands[1], 0) {
            self.slip();
            return Ok(Abstract::Opaque(Value::float(0.5), self.blame_for_all(operands).into()));
        }
        let ranges = Vec::from_iter(operands.iter().filter_map(|operand| self.interval(operand)));
        let range = match (builtin, &ranges[..]) {
            (Negate, &[(least, most)]) => (-most, -least),
            (Remainder, &[(least, most), divisor]) => {
                let largest = divisor.0.abs().max(divisor.1.abs()) - 1;
                (least.clamp(-largest, 0), most.clamp(0, largest))
            }
            (Add | Subtract | Multiply | Divide, &[a, b]) => {
                let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
                let results = corners.map(|(a, b)| {
                    match operations::apply(builtin, &[Value::Int(a), Value::Int(b)], self.code) {
                        Ok(Value::Int(result)) => (result, result),
                        _ => ANY_NUMBER,
                    }
                });
                results.into_iter().fold(results[0], hull)
            }
            _ => return self.on_anything(builtin, operands, &Value::float(0.5)),
        };
        Ok(self.number(range, Origin::Hidden(self.blame_for_all(operands), None)))
    }

    fn compare(&mut self, builtin: Builtin, a: &Abstract, b: &Abstract) -> bool {
        match builtin {
            Less => return !self.compare(AtMost, b, a),
            Greater => return !self.compare(AtMost, a, b),
            AtLeast => return self.compare(AtMost, b, a),
            Unequal => return !self.compare(Equal, a, b),
            _ => {}
        }
        let holds = |a: i64, b: i64| if builtin == Equal { a == b } else { a <= b };
        let [left, right] = [a, b].map(|value| self.interval(value).unwrap_or(ANY_NUMBER));
        if left.1 < right.0 || right.1 < left.0 {
            return holds(left.0, right.0);
        } else if let (Abstract::Number(one, a), Abstract::Number(other, b)) = (a, b)
            && one == other
        {
            return holds(*a, *b);
        }
        // Something tracked is not read just to be compared with something hidden.
        let is_fixed = |range: Interval| range.0 == range.1;
        let pins_right = is_fixed(right)
            || !is_fixed(left) && self.can_pin(b) && !self.is_hidden(a) && right.1 - right.0 <= left.1 - left.0;
        if pins_right && let Some(bound) = self.pin(b) {
            return if builtin == Equal { self.equals(a, bound) } else { self.is_at_most(a, bound) };
        } else if (is_fixed(left) || self.can_pin(a) && !self.is_hidden(b))
            && let Some(bound) = self.pin(a)
        {
            return if builtin == Equal { self.equals(b, bound) } else { !self.is_at_most(b, bound - 1) };
        } else if !self.is_hidden(a)
            && let Some(bound) = self.pin(b)
        {
            return if builtin == Equal { self.equals(a, bound) } else { self.is_at_most(a, bound) };
        }
        for (value, other) in [(a, right), (b, left)] {
            self.hide(value);
            if let Abstract::Number(symbol, offset) = *value
                && let Origin::Hidden(_, slot) = self.number_symbol(symbol).origin
            {
                let bounds = [other.0, other.1].into_iter().filter(|bound| bound.abs() < LARGEST_EXACT);
                bounds.for_each(|bound| self.note_threshold(slot, bound - offset));
            }
        }
        let blame = self.blame_for_all(&[a.clone(), b.clone()]);
        self.guess(&blame)
    }
}
