//! A once-only choice that nothing diverts to is a gate: play passes it once at most. What is only ever changed behind a
//! gate still has its first value there, so it need not be remembered before that.

use super::liveness::writes;
use super::slots::Slot;
use crate::front::ink::code::Pc;
use crate::front::ink::graph::Graph;
use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use indexmap::IndexMap;

/// Stands for the start of the story, which is behind no gate.
const START: Pc = Pc::MAX;

/// For the first instruction of each gate, the slots that have their first values there.
pub fn fresh_slots(graph: &Graph, reachable: &FixedBitSet, predecessors: &[Vec<usize>]) -> HashMap<Pc, Vec<Slot>> {
    let code = graph.code;
    let gates =
        code.choices.iter().filter(|choice| choice.once.is_some() && predecessors[choice.body as usize].len() == 1);
    let offers: HashMap<Pc, usize> = gates.map(|choice| (choice.body, predecessors[choice.body as usize][0])).collect();
    // For each instruction, the last gate that every way to it passes.
    let mut behind: Vec<Option<Pc>> = vec![None; code.ops.len()];
    behind[0] = Some(START);
    let common = |behind: &[Option<Pc>], a: Pc, b: Pc| {
        let outwards = |gate| std::iter::successors(Some(gate), |gate| behind[*offers.get(gate)?]);
        let (a, b) = (Vec::from_iter(outwards(a)), Vec::from_iter(outwards(b)));
        a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).last().map_or(START, |(gate, _)| *gate)
    };
    let (order, mut has_changed) = (graph.reverse_postorder(), true);
    while std::mem::take(&mut has_changed) {
        for &pc in &order[1..] {
            let before = predecessors[pc as usize].iter().filter_map(|&from| behind[from]);
            let own = before.reduce(|a, b| if a == b { a } else { common(&behind, a, b) });
            let own = if offers.contains_key(&pc) { Some(pc) } else { own };
            has_changed |= std::mem::replace(&mut behind[pc as usize], own) != own;
        }
    }
    let mut gate_of = IndexMap::<Slot, Pc>::new();
    for pc in reachable.ones() {
        let own = behind[pc].unwrap_or(START);
        for slot in writes(code.ops[pc]) {
            // A gate's own count is what keeps it shut.
            let is_its_count = own == pc as Pc && matches!(slot, Slot::Count(_));
            let own = if is_its_count { behind[offers[&own]].unwrap_or(START) } else { own };
            let all = gate_of.entry(slot).or_insert(own);
            *all = common(&behind, *all, own);
        }
    }
    let mut fresh = HashMap::<Pc, Vec<Slot>>::new();
    for (slot, gate) in gate_of.into_iter().filter(|own| own.1 != START) {
        fresh.entry(gate).or_default().push(slot);
    }
    fresh
}
