//! Which instruction can follow which, whatever the variables hold.

use super::code::*;
use super::runtime::Value;
use fixedbitset::FixedBitSet;
use smallvec::{SmallVec, smallvec};

pub struct Graph<'c> {
    pub code: &'c Code,
}

/// How one instruction leads to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    /// In the same frame, and the same turn.
    Next,
    /// Into a function, a tunnel or a thread.
    Into(Way),
    /// Once the choice is taken.
    Chosen,
    /// A divert target is made, which anything may later go to.
    Named,
}

impl<'c> Graph<'c> {
    pub fn of(code: &'c Code) -> Graph<'c> {
        Graph { code }
    }

    /// A call is taken to lead both into its routine and to what follows.
    pub fn successors(&self, pc: Pc) -> SmallVec<[(Edge, Pc); 2]> {
        let (code, next) = (self.code, (Edge::Next, pc + 1));
        let named = |value: &Value| match value {
            Value::Target(place) => Some((Edge::Named, code.places[place.index()].entry)),
            _ => None,
        };
        match code.op(pc) {
            Op::Jump(to) | Op::Go(Way::Divert, Some(to)) => smallvec![(Edge::Next, to)],
            Op::JumpUnless(to) => smallvec![next, (Edge::Next, to)],
            Op::Go(Way::Divert, None) | Op::Return | Op::Onwards { .. } | Op::RunOut => smallvec![],
            Op::Go(way, Some(to)) => smallvec![next, (Edge::Into(way), to)],
            Op::Done | Op::End => code.entries.map(|entries| (Edge::Chosen, entries)).into_iter().collect(),
            Op::Offer(choice) => smallvec![next, (Edge::Chosen, code.choices[choice.index()].body)],
            Op::Alternative(sequence) => {
                let Sequence { order, length } = code.sequences[sequence.index()];
                (1..=length + u32::from(order.ending == Ending::Vanish)).map(|skip| (Edge::Next, pc + skip)).collect()
            }
            Op::Push(constant) => [next].into_iter().chain(named(&code.constants[constant as usize])).collect(),
            Op::Global(global) | Op::ReferToGlobal(global) => {
                [next].into_iter().chain(named(&code.globals[global.index()].initial)).collect()
            }
            Op::Supply(supply) => match &code.supplies[supply as usize] {
                Supply::OneOf(values) => [next].into_iter().chain(values.iter().filter_map(named)).collect(),
                _ => smallvec![next],
            },
            _ => smallvec![next],
        }
    }

    /// All that can follow some instructions, themselves included, by way of those that `may_enter` allows.
    pub fn flood(&self, from: impl IntoIterator<Item = Pc>, may_enter: impl Fn(Edge, Pc) -> bool) -> FixedBitSet {
        let (mut seen, mut stack) = (FixedBitSet::with_capacity(self.code.ops.len()), Vec::from_iter(from));
        while let Some(pc) = stack.pop() {
            if !seen.put(pc as usize) {
                stack
                    .extend(self.successors(pc).into_iter().filter(|&(edge, to)| may_enter(edge, to)).map(|own| own.1));
            }
        }
        seen
    }

    /// The instructions that the first can lead to, each before those that it leads to, but for loops.
    pub fn reverse_postorder(&self) -> Vec<Pc> {
        let (mut seen, mut order) = (FixedBitSet::with_capacity(self.code.ops.len()), Vec::new());
        let mut stack = vec![(0, self.successors(0))];
        seen.insert(0);
        while let Some((pc, successors)) = stack.last_mut() {
            match successors.pop() {
                Some((_, to)) if !seen.put(to as usize) => stack.push((to, self.successors(to))),
                Some(_) => {}
                None => {
                    order.push(*pc);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// The instructions from which one that `is_wanted` can be reached along the edges that `may_follow` allows.
    pub fn leading_to(&self, is_wanted: impl Fn(Pc) -> bool, may_follow: impl Fn(Edge) -> bool) -> FixedBitSet {
        let all = 0..self.code.ops.len() as Pc;
        let mut edges = Vec::new();
        for pc in all.clone() {
            edges.extend(self.successors(pc).into_iter().filter(|own| may_follow(own.0)).map(|(_, to)| (to, pc)));
        }
        edges.sort_unstable();
        let mut seen = FixedBitSet::with_capacity(all.len());
        let mut stack = Vec::from_iter(all.filter(|&pc| is_wanted(pc)));
        while let Some(pc) = stack.pop() {
            if !seen.put(pc as usize) {
                let own = edges[edges.partition_point(|edge| edge.0 < pc)..].iter().take_while(|edge| edge.0 == pc);
                stack.extend(own.map(|edge| edge.1));
            }
        }
        seen
    }

    /// The instructions that print, draw luck or change something, or call what may.
    pub fn effects(&self) -> FixedBitSet {
        let code = self.code;
        let has_one = |pc: Pc| {
            let op = code.op(pc);
            let prints = matches!(op, Op::Text(_) | Op::Print | Op::Glue | Op::Alternative(_));
            let draws =
                matches!(op, Op::Supply(_) | Op::Apply(Builtin::Random | Builtin::ListRandom | Builtin::SeedRandom));
            prints || draws || matches!(op, Op::SetGlobal(_) | Op::ReferToGlobal(_) | Op::Visit(_) | Op::Go(_, None))
        };
        let leads_to_one = self.leading_to(has_one, |edge| matches!(edge, Edge::Next | Edge::Into(_)));
        let calls_one = |pc: Pc| matches!(code.op(pc), Op::Go(_, Some(to)) if leads_to_one[to as usize]);
        let mut effects = FixedBitSet::with_capacity(code.ops.len());
        effects.extend((0..code.ops.len()).filter(|&pc| has_one(pc as Pc) || calls_one(pc as Pc)));
        effects
    }
}
