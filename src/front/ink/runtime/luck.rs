//! Where a game's luck comes from: a script while that lasts and fits, and then dice.

use super::Value;
use crate::front::ink::code::{Pc, Supply};
use std::collections::VecDeque;

/// What an `EXTERNAL` is taken to return if nothing says.
pub const UNDECLARED: (i64, i64) = (-1_000_000, 1_000_000);

#[derive(Clone, Debug)]
pub struct Luck {
    /// Each is for that instruction, or else for whichever draws next.
    pub script: VecDeque<(Option<Pc>, Value)>,
    /// The instruction that is drawing.
    pub at: Pc,
    pub dice: fastrand::Rng,
    /// What has been drawn in this turn.
    pub drawn: Vec<Value>,
    /// Whether `SEED_RANDOM` is passed over, so that every luck can come up.
    pub ignores_seeds: bool,
}

impl Luck {
    pub fn from_seed(seed: u64) -> Luck {
        Luck {
            script: VecDeque::new(),
            at: 0,
            dice: fastrand::Rng::with_seed(seed),
            drawn: Vec::new(),
            ignores_seeds: false,
        }
    }

    fn scripted(&mut self) -> Option<Value> {
        let next = self.script.iter().position(|(at, _)| at.is_none_or(|at| at == self.at))?;
        self.script.remove(next).map(|(_, value)| value)
    }

    pub fn between(&mut self, least: i64, most: i64) -> i64 {
        let number = match self.scripted() {
            Some(Value::Int(number)) if (least..=most).contains(&number) => number,
            _ => self.dice.i64(least..=most),
        };
        self.drawn.push(Value::Int(number));
        number
    }

    /// The number of one of `count` values, of which there is at least one.
    pub fn among(&mut self, count: usize, value: impl Fn(usize) -> Value) -> usize {
        let scripted = self.scripted().and_then(|wanted| (0..count).find(|&index| value(index) == wanted));
        let index = scripted.unwrap_or_else(|| self.dice.usize(..count));
        self.drawn.push(value(index));
        index
    }

    pub fn supply(&mut self, supply: &Supply) -> Value {
        match supply {
            Supply::Range(least, most) => Value::Int(self.between(*least, *most)),
            Supply::OneOf(values) => values[self.among(values.len(), |index| values[index].clone())].clone(),
            Supply::Undeclared => {
                // Most games answer yes or no, or with a small number.
                let most = if self.ignores_seeds { [1, 1, 10, 1000][self.dice.usize(..4)] } else { 0 };
                let (least, most) = if self.script.is_empty() { (0, most) } else { UNDECLARED };
                Value::Int(self.between(least, most))
            }
        }
    }
}
