//! What may be out of reach only because the check knows too little of the game that drives the story.

use crate::front::ink::code::*;
use crate::front::ink::graph::Graph;
use crate::questions::ink::ledger::Ledger;
use fixedbitset::FixedBitSet;

pub struct Excuses {
    excused: FixedBitSet,
    /// The knots that nothing leads to, if they are most of the story.
    pub orphans: Vec<usize>,
    pub is_driven: bool,
    /// The globals that the story tests and never sets.
    pub switches: Vec<GlobalId>,
}

impl Excuses {
    pub fn covers(&self, pc: Pc) -> bool {
        self.excused[pc as usize]
    }

    pub fn of(code: &Code, ledger: &Ledger) -> Excuses {
        let graph = Graph::of(code);
        let orphans = orphans(&graph);
        let is_driven = !code.externals.is_empty() || code.entries.is_some() || !orphans.is_empty();
        let mut is_set = vec![false; code.globals.len()];
        for op in &code.ops {
            if let Op::SetGlobal(global) | Op::ReferToGlobal(global) = op {
                is_set[global.index()] = true;
            }
        }
        let tested = code.conditions.iter().flat_map(|test| test.code.clone()).filter(|&pc| ledger.seen[pc as usize]);
        let tested = tested.filter_map(|pc| if let Op::Global(global) = code.op(pc) { Some(global) } else { None });
        let is_a_switch = |global: &GlobalId| !is_set[global.index()] && !code.globals[global.index()].is_a_definition;
        let switches = Vec::from_iter(tested.filter(is_a_switch).collect::<std::collections::BTreeSet<_>>());
        let mut taint = Taint {
            code,
            globals: vec![false; code.globals.len()],
            counters: vec![false; code.counters.len()],
            flows: vec![false; code.flows.len()],
        };
        // In a story that stands alone, it is more likely that a line was forgotten, unless the name says that it is a switch.
        let is_named_so = |name: &str| name == name.to_uppercase() || name.to_lowercase().contains("debug");
        for global in &switches {
            taint.globals[global.index()] = is_driven || is_named_so(&code.globals[global.index()].name);
        }
        code.externals
            .iter()
            .filter(|own| own.is_used && !own.is_declared)
            .flat_map(|own| own.fallback)
            .for_each(|flow| taint.flows[flow] = true);

        let entries = orphans.iter().flat_map(|&knot| {
            (knot..code.flows.len()).take_while(move |&own| own == knot || code.flows[own].parent == Some(knot))
        });
        let entries = Vec::from_iter(entries.map(|flow| code.flows[flow].code.start));
        loop {
            let is_fixed = |test: &Condition| {
                !test.code.is_empty()
                    && test.code.clone().all(|pc| matches!(code.op(pc), Op::Push(_) | Op::Apply(Builtin::Not)))
            };
            let doubtful =
                code.conditions.iter().filter(|test| is_fixed(test) || test.code.clone().any(|pc| taint.touches(pc)));
            let doubtful = doubtful
                .map(|test| test.decided_at)
                .chain((0..code.ops.len() as Pc).filter(|&pc| is_driven && matches!(code.op(pc), Op::Go(_, None))));
            let from = doubtful.filter(|&pc| ledger.seen[pc as usize]).chain(entries.iter().copied());
            let excused = graph.flood(from, |_, to| !ledger.seen[to as usize] || !entries.is_empty());
            if !taint.spread(&excused, &ledger.seen) {
                return Excuses { excused, orphans, is_driven, switches };
            }
        }
    }
}

/// What the game may give another value than the check has.
struct Taint<'c> {
    code: &'c Code,
    globals: Vec<bool>,
    counters: Vec<bool>,
    /// Those whose temporaries and results may.
    flows: Vec<bool>,
}

impl Taint<'_> {
    fn touches(&self, pc: Pc) -> bool {
        match self.code.op(pc) {
            Op::Global(global) | Op::ReferToGlobal(global) => self.globals[global.index()],
            Op::Count(counter) | Op::TurnsSince(counter) => self.counters[counter.index()],
            Op::Supply(supply) => matches!(self.code.supplies[supply as usize], Supply::Undeclared),
            Op::Go(Way::Call, Some(entry)) => self.flows[self.code.flow_at(entry)],
            Op::Temp(_) => self.flows[self.code.flow_at(pc)],
            _ => false,
        }
    }

    /// Whether anything was added.
    fn spread(&mut self, excused: &FixedBitSet, seen: &FixedBitSet) -> bool {
        let (code, mut has_spread, mut last_touch) = (self.code, false, None);
        for pc in 0..code.ops.len() as Pc {
            let span = code.span(pc);
            if self.touches(pc) {
                last_touch = Some(span);
            }
            let is_fed = last_touch.is_some_and(|touch| span.start <= touch.start && touch.end <= span.end);
            let is_doubtful = is_fed || excused[pc as usize] && !seen[pc as usize];
            let tainted = match code.op(pc) {
                Op::SetGlobal(global) | Op::ReferToGlobal(global) if is_doubtful => &mut self.globals[global.index()],
                Op::Visit(counter) if is_doubtful => &mut self.counters[counter.index()],
                Op::DeclareTemp(_) | Op::SetTemp(_) | Op::Return if is_doubtful => &mut self.flows[code.flow_at(pc)],
                Op::Go(_, Some(entry)) if is_fed => &mut self.flows[code.flow_at(entry)],
                _ => continue,
            };
            has_spread |= !std::mem::replace(tainted, true);
        }
        has_spread
    }
}

fn orphans(graph: &Graph) -> Vec<usize> {
    const FEWEST: usize = 3;
    let (code, reachable) = (graph.code, graph.flood([0], |_, _| true));
    let knot_of = |flow: usize| code.flows[flow].parent.unwrap_or(flow);
    let mut sizes = vec![(0, false); code.flows.len()];
    for (number, flow) in code.flows.iter().enumerate().filter(|own| !own.1.is_function) {
        let (size, is_entered) = &mut sizes[knot_of(number)];
        *size += flow.code.len();
        *is_entered |= reachable.count_ones(flow.code.start as usize..flow.code.end as usize) > 0;
    }
    let orphans = Vec::from_iter((0..sizes.len()).filter(|&knot| sizes[knot].0 > 0 && !sizes[knot].1));
    let (lost, all) =
        (orphans.iter().map(|&knot| sizes[knot].0).sum::<usize>(), sizes.iter().map(|own| own.0).sum::<usize>());
    if code.entries.is_none() && orphans.len() >= FEWEST && 2 * lost > all { orphans } else { Vec::new() }
}
