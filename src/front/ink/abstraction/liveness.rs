//! What can still be read from each instruction on. Most of what a story remembers matters in one scene alone.

use super::gates;
use super::slots::Slot;
use crate::front::ink::code::*;
use crate::front::ink::graph::{Edge, Graph};
use crate::front::ink::runtime::Value;
use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use indexmap::IndexSet;
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct Liveness {
    /// Those that the story can read at all, in the order that it first mentions them.
    pub slots: IndexSet<Slot>,
    /// For each instruction, what can be read before its frame is left.
    live: Vec<Live>,
    /// The instructions from which the frame can be left.
    pub returns: FixedBitSet,
    /// Whether `->-> target` can lead on to another return, which the frame's own place does not show.
    pub returns_unseen: bool,
    /// Whether the story has any `->-> target`.
    pub goes_onwards_elsewhere: bool,
    /// The temporaries that can be read after a divert through a variable.
    pub lasting_temps: FixedBitSet,
    pub counts_choices: FixedBitSet,
    pub has_a_choice_count: bool,
    /// The first instructions of the functions that can call themselves.
    pub recursive: BTreeSet<Pc>,
    pub reachable: FixedBitSet,
    /// See `gates`.
    pub fresh: HashMap<Pc, Vec<Slot>>,
    /// What can be read of a place whose target is held as a value.
    asked_of_targets: Vec<fn(CounterId) -> Slot>,
}

#[derive(Clone, PartialEq)]
struct Live {
    slots: Arc<FixedBitSet>,
    temps: Arc<FixedBitSet>,
}

impl Liveness {
    pub fn of(code: &Code) -> Liveness {
        let graph = Graph::of(code);
        let leaves =
            |pc| matches!(code.op(pc), Op::Return | Op::Onwards { .. } | Op::Go(Way::Divert | Way::Thread, None));
        let returns =
            graph.leading_to(leaves, |edge| matches!(edge, Edge::Next | Edge::Chosen | Edge::Into(Way::Thread)));
        let mut asked_of_targets: Vec<fn(CounterId) -> Slot> = Vec::new();
        if code.ops.contains(&Op::CountOfTarget) {
            asked_of_targets.push(Slot::Count);
        }
        if code.ops.contains(&Op::TurnsSinceTarget) {
            asked_of_targets.push(Slot::Age);
        }
        let goes_on_to_a_return = |pc: usize| match graph.successors(pc as Pc - 1)[..] {
            [_, (Edge::Named, target)] if matches!(code.ops[pc - 1], Op::Push(_)) => returns[target as usize],
            _ => true,
        };
        let onwards = (0..code.ops.len()).filter(|&pc| code.ops[pc] == Op::Onwards { has_a_target: true });
        let mut liveness = Liveness {
            slots: IndexSet::new(),
            live: Vec::new(),
            returns_unseen: onwards.into_iter().any(goes_on_to_a_return),
            goes_onwards_elsewhere: code.ops.contains(&Op::Onwards { has_a_target: true }),
            returns,
            lasting_temps: FixedBitSet::with_capacity(code.temps.len()),
            counts_choices: graph.leading_to(|pc| code.op(pc) == Op::ChoiceCount, |edge| edge != Edge::Chosen),
            has_a_choice_count: code.ops.contains(&Op::ChoiceCount),
            recursive: recursive(code),
            reachable: graph.flood([0], |_, _| true),
            fresh: HashMap::new(),
            asked_of_targets,
        };
        liveness.number_slots(code);
        liveness.solve(&graph);
        liveness
    }

    fn number_slots(&mut self, code: &Code) {
        let reachable = Vec::from_iter(self.reachable.ones().map(|pc| pc as Pc));
        let read: IndexSet<Slot> = reachable.iter().flat_map(|&pc| self.reads(pc, code)).collect();
        for pc in reachable {
            let mentioned = self.reads(pc, code).into_iter().chain(writes(code.op(pc)));
            self.slots.extend(mentioned.filter(|slot| read.contains(slot)));
        }
    }

    fn reads(&self, pc: Pc, code: &Code) -> Vec<Slot> {
        let of_a_target =
            |value: &Value| if let Value::Target(place) = value { self.asked_of(*place, code) } else { Vec::new() };
        match code.op(pc) {
            Op::Global(global) | Op::ReferToGlobal(global) => {
                [Slot::Global(global)].into_iter().chain(of_a_target(&code.globals[global.index()].initial)).collect()
            }
            Op::Count(counter) => vec![Slot::Count(counter)],
            Op::TurnsSince(counter) => vec![Slot::Age(counter)],
            Op::Turns => vec![Slot::Turns],
            Op::Alternative(sequence) => vec![Slot::Sequence(sequence)],
            Op::Offer(choice) => code.choices[choice.index()].once.map(Slot::Count).into_iter().collect(),
            Op::Push(constant) => of_a_target(&code.constants[constant as usize]),
            _ => Vec::new(),
        }
    }

    fn asked_of(&self, place: PlaceId, code: &Code) -> Vec<Slot> {
        let counter = code.places[place.index()].counter;
        self.asked_of_targets.iter().filter_map(|slot| counter.map(slot)).collect()
    }

    fn solve(&mut self, graph: &Graph) {
        let code = graph.code;
        let nothing = |size| Arc::new(FixedBitSet::with_capacity(size));
        let empty = Live { slots: nothing(self.slots.len()), temps: nothing(code.temps.len()) };
        self.live = vec![empty.clone(); code.ops.len()];
        let mut predecessors = vec![Vec::new(); code.ops.len()];
        for pc in self.reachable.ones() {
            graph.successors(pc as Pc).iter().for_each(|&(_, to)| predecessors[to as usize].push(pc));
        }
        self.fresh = gates::fresh_slots(graph, &self.reachable, &predecessors);
        self.fresh.values_mut().for_each(|slots| slots.retain(|slot| self.slots.contains(slot)));
        let mut waiting = self.reachable.clone();
        while !waiting.is_clear() {
            for pc in (0..code.ops.len()).rev() {
                if waiting[pc] {
                    waiting.set(pc, false);
                    let live = self.before(pc as Pc, graph, empty.clone());
                    if live != self.live[pc] {
                        self.live[pc] = live;
                        waiting.extend(predecessors[pc].iter().copied());
                    }
                }
            }
        }
        for (_, target) in
            self.reachable.ones().flat_map(|pc| graph.successors(pc as Pc)).filter(|own| own.0 == Edge::Named)
        {
            self.lasting_temps.union_with(&self.live[target as usize].temps);
        }
    }

    fn before(&self, pc: Pc, graph: &Graph, mut live: Live) -> Live {
        let code = graph.code;
        for (edge, to) in graph.successors(pc) {
            let after = &self.live[to as usize];
            include(&mut live.slots, &after.slots);
            if !matches!(edge, Edge::Into(Way::Call | Way::Tunnel)) {
                include(&mut live.temps, &after.temps);
            }
        }
        let mut set_slot = |slot: Slot, is_live| {
            self.slots.get_index_of(&slot).into_iter().for_each(|at| set(&mut live.slots, at, is_live))
        };
        match code.op(pc) {
            // An empty list takes its origins from the value before.
            Op::SetGlobal(global) if !matches!(code.globals[global.index()].initial, Value::List(_)) => {
                set_slot(Slot::Global(global), false)
            }
            Op::Visit(counter) => set_slot(Slot::Age(counter), false),
            Op::DeclareTemp(temp) => set(&mut live.temps, temp.index(), false),
            Op::Temp(temp) | Op::SetTemp(temp) | Op::ReferToTemp(temp) => set(&mut live.temps, temp.index(), true),
            _ => self.reads(pc, code).into_iter().for_each(|slot| set_slot(slot, true)),
        }
        for slot in self.fresh.get(&pc).into_iter().flatten() {
            self.slots.get_index_of(slot).into_iter().for_each(|at| set(&mut live.slots, at, false));
        }
        live
    }

    /// By their numbers in [`Liveness::slots`].
    pub fn slots_at(&self, pc: Pc) -> &FixedBitSet {
        &self.live[pc as usize].slots
    }

    pub fn is_live(&self, temp: TempId, pc: Pc) -> bool {
        self.live[pc as usize].temps[temp.index()] || self.lasting_temps[temp.index()]
    }

    /// Adds what can be read by way of a divert target.
    pub fn add_target(&self, live: &mut FixedBitSet, place: PlaceId, code: &Code) {
        live.union_with(self.slots_at(code.places[place.index()].entry));
        live.extend(self.asked_of(place, code).iter().filter_map(|slot| self.slots.get_index_of(slot)));
    }
}

/// Sets are shared for as long as they are the same.
fn include(set: &mut Arc<FixedBitSet>, more: &Arc<FixedBitSet>) {
    if set.is_subset(more) {
        *set = more.clone();
    } else if !more.is_subset(set) {
        Arc::make_mut(set).union_with(more);
    }
}

fn set(set: &mut Arc<FixedBitSet>, at: usize, is_in: bool) {
    if set[at] != is_in {
        Arc::make_mut(set).set(at, is_in);
    }
}

/// What an instruction may change, itself or by handing out a reference.
pub fn writes(op: Op) -> Vec<Slot> {
    match op {
        Op::SetGlobal(global) | Op::ReferToGlobal(global) => vec![Slot::Global(global)],
        Op::Visit(counter) => vec![Slot::Count(counter), Slot::Age(counter)],
        Op::Alternative(sequence) => vec![Slot::Sequence(sequence)],
        _ => Vec::new(),
    }
}

fn recursive(code: &Code) -> BTreeSet<Pc> {
    let mut calls = petgraph::graphmap::DiGraphMap::<usize, ()>::new();
    let mut entries = Vec::new();
    for (pc, op) in code.ops.iter().enumerate() {
        if let Op::Go(Way::Call, Some(to)) = *op {
            calls.add_edge(code.flow_at(pc as Pc), code.flow_at(to), ());
            entries.push(to);
        }
    }
    let circles = petgraph::algo::kosaraju_scc(&calls).into_iter();
    let circling: BTreeSet<usize> =
        circles.filter(|flows| flows.len() > 1 || calls.contains_edge(flows[0], flows[0])).flatten().collect();
    entries
        .into_iter()
        .filter(|&entry| code.flows[code.flow_at(entry)].is_function && circling.contains(&code.flow_at(entry)))
        .collect()
}
