//! Sets of values, kept as sorted runs so that a wide counter costs no more than a flag.

use super::Value;
use smallvec::SmallVec;

/// Stands for "no bound". Sums of a story's numbers stay well short of it.
const FAR: Value = Value::MAX / 2;

/// Inclusive runs, in order, with a gap between each two.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Values(SmallVec<[(Value, Value); 1]>);

impl Values {
    pub fn none() -> Values {
        Values::default()
    }

    pub fn one(value: Value) -> Values {
        Values::between(value, value)
    }

    pub fn between(min: Value, max: Value) -> Values {
        if min <= max { Values(SmallVec::from_buf([(min, max)])) } else { Values::none() }
    }

    pub fn at_most(max: Value) -> Values {
        Values::between(-FAR, max)
    }

    pub fn at_least(min: Value) -> Values {
        Values::between(min, FAR)
    }

    pub fn runs(&self) -> &[(Value, Value)] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = Value> + '_ {
        self.0.iter().flat_map(|&(min, max)| min..=max)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> u64 {
        self.0.iter().map(|&(min, max)| max.abs_diff(min) + 1).sum()
    }

    /// The least and the greatest.
    pub fn bounds(&self) -> Option<(Value, Value)> {
        Some((self.0.first()?.0, self.0.last()?.1))
    }

    /// The only value, if there is just one.
    pub fn only(&self) -> Option<Value> {
        self.bounds().filter(|(min, max)| min == max).map(|(only, _)| only)
    }

    pub fn contains(&self, value: Value) -> bool {
        self.run_reaching(value).is_some_and(|(min, _)| min <= value)
    }

    /// The first run that does not end before `value`.
    fn run_reaching(&self, value: Value) -> Option<(Value, Value)> {
        self.0.get(self.0.partition_point(|&(_, max)| max < value)).copied()
    }

    pub fn overlaps(&self, other: &Values) -> bool {
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().any(|&(min, max)| many.run_reaching(min).is_some_and(|run| run.0 <= max))
    }

    pub fn is_subset(&self, other: &Values) -> bool {
        self.0.iter().all(|&(min, max)| other.run_reaching(min).is_some_and(|run| run.0 <= min && max <= run.1))
    }

    pub fn union(&self, other: &Values) -> Values {
        Values::from_runs(self.0.iter().chain(&other.0).copied())
    }

    pub fn intersection(&self, other: &Values) -> Values {
        let mut runs = SmallVec::new();
        for &(min, max) in &self.0 {
            let from = other.0.partition_point(|run| run.1 < min);
            let overlapping = other.0[from..].iter().take_while(|run| run.0 <= max);
            runs.extend(overlapping.map(|run| (run.0.max(min), run.1.min(max))));
        }
        Values(runs)
    }

    pub fn complement(&self) -> Values {
        let starts = std::iter::once(-FAR).chain(self.0.iter().map(|run| run.1 + 1));
        let ends = self.0.iter().map(|run| run.0 - 1).chain([FAR]);
        Values(starts.zip(ends).filter(|(min, max)| min <= max).collect())
    }

    pub fn without(&self, other: &Values) -> Values {
        self.intersection(&other.complement())
    }

    /// Every value plus `offset`.
    pub fn shifted(&self, offset: Value) -> Values {
        let shift = |value: Value| if value.abs() == FAR { value } else { value + offset };
        Values(self.0.iter().map(|&(min, max)| (shift(min), shift(max))).collect())
    }

    /// Every value with its sign changed.
    pub fn negated(&self) -> Values {
        Values(self.0.iter().rev().map(|&(min, max)| (-max, -min)).collect())
    }

    pub fn from_ascending(values: impl IntoIterator<Item = Value>) -> Values {
        let mut runs = SmallVec::<[(Value, Value); 1]>::new();
        for value in values {
            match runs.last_mut() {
                Some(last) if last.1 + 1 == value => last.1 = value,
                _ => runs.push((value, value)),
            }
        }
        Values(runs)
    }

    pub fn from_runs(runs: impl IntoIterator<Item = (Value, Value)>) -> Values {
        let mut runs: SmallVec<[(Value, Value); 1]> = runs.into_iter().collect();
        runs.sort_by_key(|run| run.0);
        runs.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Values(runs)
    }
}

impl FromIterator<Value> for Values {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Values {
        Values::from_runs(values.into_iter().map(|value| (value, value)))
    }
}
