//! Sums up a call without reading the state: for a function that only prints, and for recursion on something vague.
//!
//! A function has no loops. So if no call within it has the arguments of one that is still running, it always returns.

use super::cases::next_script;
use super::point::{DEEPER_WITHIN_A_TURN, Point};
use super::precision::{Blame, Knob};
use super::segment::{End, Segment};
use super::symbols::Abstract;
use super::vague::Known;
use super::{Abstraction, Outcome};
use crate::base::budget::Budget;
use crate::front::ink::code::{Op, Pc, Way};
use crate::front::ink::runtime::machine::{Frame, Machine, Thread, World};
use hashbrown::HashMap;
use indexmap::IndexSet;
use std::sync::Arc;

#[derive(Default)]
pub struct Skims {
    /// `None` for a call that may go on for ever, or is still being summed up.
    known: HashMap<(Pc, Vec<Known>), Option<Arc<Skim>>>,
    /// The runs that the outermost call may still take.
    runs_left: usize,
    depth: usize,
}

impl Skims {
    pub fn is_under_way(&self) -> bool {
        self.depth > 0
    }
}

struct Skim {
    result: Known,
    faults: IndexSet<Pc>,
    passed: IndexSet<Outcome>,
    blame: Blame,
}

impl Segment<'_, '_> {
    /// Stands in for the call that the machine is about to make, if that is better than making it.
    pub fn skim(&mut self, entry: Pc, machine: &mut Machine<Abstract>) {
        let (code, abstraction) = (self.code, &*self.abstraction);
        let flow = &code.flows[code.flow_at(entry)];
        let arguments = &machine.stack[machine.stack.len().saturating_sub(flow.parameters)..];
        let is_unused = matches!(code.op(machine.thread.pc + 1), Op::Print | Op::Pop)
            && !matches!(self.strings.last(), Some(Ok(_)));
        let is_recursive = abstraction.liveness.recursive.contains(&entry);
        let must_be_run = abstraction.noisy[entry as usize]
            || abstraction.liveness.counts_choices[entry as usize]
            || abstraction.precision.followed.contains(&entry);
        if !flow.is_function || !is_unused && !is_recursive || must_be_run {
            return;
        }
        // Recursion on a vague number is mostly shallow, and its luck is worth keeping.
        const DEEP: usize = 6;
        let is_deep = machine.thread.frames.iter().filter(|frame| flow.code.contains(&frame.return_to)).count() >= DEEP;
        let is_a_list = |value: &Abstract| self.blurred(value).vague(&code.lists).lists.is_some();
        let is_vague = |value: &Abstract| self.is_vague(value) && (is_deep || is_a_list(value));
        let is_worth_it = is_unused || self.is_skimming || arguments.iter().any(is_vague);
        if !is_worth_it || arguments.iter().any(|value| Segment::reference(value).is_some()) {
            return;
        }
        let known = Vec::from_iter(arguments.iter().map(|value| self.blurred(value)));
        let Some(skim) = self.abstraction.skim(entry, known, self.budget) else { return };
        for argument in arguments.iter().filter(|_| !is_unused) {
            self.hide(argument);
        }
        // To follow the function helps only once all that it asks about is tracked.
        let mut blame = skim.blame.clone();
        blame.retain(|knob| matches!(knob, Knob::Slot(slot) if !self.abstraction.cells.slots.contains_key(slot)));
        if blame.is_empty() {
            blame = [Knob::Function(entry)].into_iter().chain(skim.blame.iter().copied()).collect();
        }
        if !skim.passed.is_empty() {
            // A fork that changes nothing puts the blame for what may have been passed on this case.
            let weight = self.weight;
            self.guess(&blame);
            self.weight = weight;
            skim.passed.iter().for_each(|outcome| self.passes(outcome.clone()));
        }
        if let Some(fault) = self.fork(1 + skim.faults.len(), Some(&blame)).checked_sub(1) {
            self.fault = Some(skim.faults[fault]);
        }
        self.blur_string(&blame);
        self.slots.retain(|slot, _| self.abstraction.cells.slots.contains_key(slot));
        machine.stack.truncate(machine.stack.len() - arguments.len());
        let result = match &skim.result {
            Known::Vague(vague) => super::vague::Vague::clone(vague).blaming(&blame).into(),
            exact => exact.clone(),
        };
        machine.stack.push(self.admitted(&result));
        machine.thread.pc += 1;
    }

    fn is_vague(&self, value: &Abstract) -> bool {
        let is_untracked = |knob: &Knob| {
            !matches!(knob, Knob::Slot(slot) if self.abstraction.cells.slots.contains_key(slot)) && *knob != Knob::Width
        };
        self.is_hidden(value) || self.blame_for(value).iter().any(is_untracked)
    }
}

impl Abstraction<'_> {
    fn skim(&mut self, entry: Pc, arguments: Vec<Known>, budget: &Budget) -> Option<Arc<Skim>> {
        const MOST_RUNS: usize = 20_000;
        const DEEPEST: usize = 300;
        const STACK: usize = 1 << 20;
        let key = (entry, arguments);
        if let Some(known) = self.skims.known.get(&key) {
            return known.clone();
        } else if self.skims.depth == 0 {
            self.skims.runs_left = MOST_RUNS;
        } else if self.skims.depth == DEEPEST {
            self.skims.runs_left = 0;
        }
        self.skims.known.insert(key.clone(), None);
        self.skims.depth += 1;
        let skim = stacker::maybe_grow(STACK / 4, STACK, || self.explore(entry, key.1.clone(), budget)).map(Arc::new);
        self.skims.depth -= 1;
        self.skims.known.insert(key, skim.clone());
        skim
    }

    fn explore(&mut self, entry: Pc, arguments: Vec<Known>, budget: &Budget) -> Option<Skim> {
        let mut first = Point::on(Thread::at(entry), false);
        first.machine.thread.frames.push(Frame { way: Way::Call, return_to: entry, temps: Vec::new() });
        first.machine.stack = arguments;
        let (mut points, mut next) = (IndexSet::from([first]), 0);
        let (mut result, mut passed, mut blame) = (None::<Known>, IndexSet::new(), Blame::new());
        let mut faults = IndexSet::new();
        while let Some(point) = points.get_index(next).cloned() {
            next += 1;
            let mut script = Some(Vec::new());
            while let Some(forks) = script {
                self.skims.runs_left = self.skims.runs_left.checked_sub(1)?;
                let surprises = self.surprises;
                let mut segment = Segment::new(self, &[], forks, budget);
                segment.is_skimming = true;
                let deepest = segment.abstraction.precision.depth * DEEPER_WITHIN_A_TURN;
                match segment.advance(&point).ok()? {
                    End::Final(Outcome::Fault(pc)) => _ = faults.insert(pc),
                    End::Point(end) if end.machine.thread.frames.len() == 1 => {
                        let own = segment.known(end.machine.stack.last()?);
                        result = Some(result.map_or(own.clone(), |all| all.join(&own, &segment.code.lists)));
                    }
                    // Deeper frames would be forgotten, and a circle of calls could then pass for finished.
                    End::Point(end) if end.machine.thread.frames.len() <= deepest => {
                        _ = points.insert(segment.settled(end))
                    }
                    _ => return None,
                }
                passed.extend(segment.passed.keys().cloned());
                blame.extend(segment.forks.iter().flat_map(|fork| fork.hidden_by.iter().flatten()));
                let is_upset = segment.abstraction.surprises > surprises;
                script = if is_upset { Some(Vec::new()) } else { next_script(&segment.forks) };
            }
        }
        Some(Skim { result: result?, faults, passed, blame })
    }
}
