//! Everything that a story remembers, numbered in one row.

use crate::front::ink::code::*;
use crate::front::ink::runtime::{Memory, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Slot {
    Global(GlobalId),
    Count(CounterId),
    /// The turns since a visit, or -1.
    Age(CounterId),
    /// How far it is through its round; for a shuffle, a bit for each alternative that it has shown in that.
    Sequence(SequenceId),
    Turns,
}

/// A shuffle of more alternatives is never tracked.
pub const LONGEST_SHUFFLE: u32 = 30;

impl Slot {
    pub fn all(code: &Code) -> impl Iterator<Item = Slot> + use<> {
        let globals = (0..code.globals.len() as u32).map(|id| Slot::Global(GlobalId(id)));
        let counters =
            (0..code.counters.len() as u32).flat_map(|id| [Slot::Count(CounterId(id)), Slot::Age(CounterId(id))]);
        globals
            .chain(counters)
            .chain((0..code.sequences.len() as u32).map(|id| Slot::Sequence(SequenceId(id))))
            .chain([Slot::Turns])
    }

    pub fn initial(self, code: &Code) -> Value {
        match self {
            Slot::Global(global) => code.globals[global.index()].initial.clone(),
            Slot::Age(_) => Value::Int(-1),
            _ => Value::Int(0),
        }
    }

    /// Its value in a game.
    pub fn within(self, memory: &Memory, code: &Code) -> Value {
        Value::Int(match self {
            Slot::Global(global) => return memory.globals[global.index()].clone(),
            Slot::Count(counter) => memory.counts[counter.index()].into(),
            Slot::Age(counter) => memory.turns_since(counter),
            Slot::Turns => memory.turns.into(),
            Slot::Sequence(id) => match (code.sequences[id.index()], memory.progress[id.index()]) {
                (sequence, progress) if !sequence.order.is_shuffled => progress.into(),
                (sequence, progress) if progress == sequence.round() => (1 << progress.min(LONGEST_SHUFFLE)) - 1,
                _ => memory.dealt.iter().filter(|card| card.0 == id).map(|card| 1 << card.1.min(LONGEST_SHUFFLE)).sum(),
            },
        })
    }
}
