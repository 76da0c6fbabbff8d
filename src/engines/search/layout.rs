//! Packs a state into words, with only as many bits for each variable as its domain needs.

use super::Key;
use crate::base::threshold::Threshold;
use crate::model::program::{Value, Values, VarId};

pub struct Layout {
    fields: Vec<Field>,
    /// The variable that each bit belongs to.
    owners: Vec<u32>,
    pub width: usize,
}

struct Field {
    word: usize,
    shift: u32,
    /// Not shifted.
    mask: u64,
    least: Value,
    /// The values in order, if they have gaps worth closing. Otherwise a code is the distance from `least`.
    listed: Option<Box<[Value]>>,
}

/// One variable's bits, holding one value.
#[derive(Clone, Copy)]
pub struct Pattern {
    word: u32,
    mask: u64,
    bits: u64,
}

impl Pattern {
    #[inline]
    pub fn matches(self, state: &[u64]) -> bool {
        state[self.word as usize] & self.mask == self.bits
    }

    #[inline]
    pub fn write(self, state: &mut [u64]) {
        let word = &mut state[self.word as usize];
        *word = *word & !self.mask | self.bits;
    }
}

impl Layout {
    pub fn new(domains: &[Values]) -> Layout {
        const MOST_LISTED: Threshold<u64> = Threshold { usual: 4096, tiny: 2 };
        let (mut word, mut used) = (0, 0);
        let mut field = |domain: &Values| {
            let (least, most) = domain.bounds().unwrap_or_default();
            let listed: Option<Box<[Value]>> =
                (domain.runs().len() > 1 && domain.len() <= MOST_LISTED.get()).then(|| domain.iter().collect());
            let last_code = listed.as_ref().map_or(most.abs_diff(least), |listed| listed.len() as u64 - 1);
            let bits = u64::BITS - last_code.leading_zeros();
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Field { word, shift: (used - bits) % u64::BITS, mask: (1 << bits) - 1, least, listed }
        };
        let fields: Vec<Field> = domains.iter().map(&mut field).collect();
        let mut owners = vec![0; 64 * (word + 1)];
        for (var, field) in (0..).zip(&fields) {
            owners[64 * field.word + field.shift as usize..][..field.mask.count_ones() as usize].fill(var);
        }
        Layout { fields, owners, width: word + 1 }
    }

    #[inline]
    pub fn differences(&self, a: &[u64], b: &[u64], mut visit: impl FnMut(VarId)) {
        for (word, mut bits) in a.iter().zip(b).map(|(a, b)| a ^ b).enumerate() {
            while bits != 0 {
                let var = self.owners[64 * word + bits.trailing_zeros() as usize] as VarId;
                bits &= !(self.fields[var].mask << self.fields[var].shift);
                visit(var);
            }
        }
    }

    #[inline]
    pub fn read(&self, state: &[u64], var: VarId) -> Value {
        let field = &self.fields[var];
        let code = state[field.word] >> field.shift & field.mask;
        field.listed.as_ref().map_or(field.least + code as Value, |listed| listed[code as usize])
    }

    /// The value must be in the variable's domain, or else be written only by code that never runs.
    pub fn pattern(&self, var: VarId, value: Value) -> Pattern {
        let field = &self.fields[var];
        let code = match &field.listed {
            Some(listed) => listed.binary_search(&value).unwrap_or(0) as u64,
            None => value.abs_diff(field.least) & field.mask,
        };
        Pattern { word: field.word as u32, mask: field.mask << field.shift, bits: code << field.shift }
    }

    pub fn pack(&self, read: impl Fn(VarId) -> Value) -> Key {
        let mut words = Key::from_elem(0, self.width);
        let varying = (0..self.fields.len()).filter(|&var| self.fields[var].mask != 0);
        varying.for_each(|var| self.pattern(var, read(var)).write(&mut words));
        words
    }
}
