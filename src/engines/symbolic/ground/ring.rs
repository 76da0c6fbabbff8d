//! The queue of scripts as part of the state: a ring of tickets. One phase runs the scripts in it, and a helper
//! remembers where the turn is to go on.
//!
//! Each ticket costs a rule wherever a script is woken, so the ring is short. [`Event::QueueFull`] says when it is too
//! short, and until then the rules are exact.

use super::{Grounder, Paths, SymbolicPath};
use crate::base::budget::Stop;
use crate::engines::symbolic::system::{Change, Event};
use crate::model::program::*;

#[derive(Clone)]
pub struct Ring {
    /// A waiting script's flag holds its ticket, from 1 to this.
    tickets: Value,
    is_short: bool,
    /// The tickets that came before the first in the queue and before the next to be given.
    head: VarId,
    tail: VarId,
    length: VarId,
    resume: VarId,
    /// The phase that runs the next script; and if it matters, another for turns that have had luck.
    phases: [Option<Value>; 2],
}

impl Grounder<'_> {
    pub(super) fn add_ring(&mut self, most_tickets: usize) {
        let task = self.task;
        let scripts =
            Vec::from_iter(task.signature.scripts.iter().filter(|script| task.domains[script.waiting].contains(1)));
        if scripts.is_empty() {
            return;
        }
        let tickets = most_tickets.min(scripts.len()) as Value;
        scripts.iter().for_each(|script| self.system.domains[script.waiting] = Values::between(0, tickets));
        let mut can_refuse = false;
        for body in scripts.iter().map(|script| &task.routines[script.routine]).chain([&task.after_turn]) {
            walk_own(body, &task.routines, &mut |stmt| {
                can_refuse |= matches!(stmt.kind, StmtKind::Guard(_, Failure::Refusal(_)))
            });
        }
        let [head, tail, length, resume] =
            [tickets - 1, tickets - 1, tickets, 0].map(|most| self.add_var(Values::between(0, most), 0));
        let scratch = (0..task.domains.len()).rev().filter(|&var| task.signature.roles[var] == Role::Scratch);
        self.system.fleeting.extend([head, tail, length, resume]);
        self.system.fleeting.extend(scripts.iter().map(|script| script.waiting).chain(scratch));
        let phases = [true, can_refuse].map(|is_needed| is_needed.then(|| self.new_phase()));
        self.ring = Some(Ring { tickets, is_short: most_tickets < scripts.len(), head, tail, length, resume, phases });
    }

    /// Moves what the paths know of their queues into the ring.
    pub(super) fn spill(&mut self, paths: Paths) -> Result<Paths, Stop> {
        let Some(Ring { tail, length, .. }) = self.ring else { return Ok(paths) };
        let mut spilled = Vec::new();
        for mut path in paths {
            let waiting = path.waiting.take();
            let flags = waiting.iter().flatten().map(|&script| self.task.signature.scripts[script].waiting);
            flags.chain(waiting.iter().flat_map(|_| [tail, length])).for_each(|var| path.know(var, Values::one(0)));
            spilled.extend(
                waiting.into_iter().flatten().try_fold(vec![path], |paths, script| self.give_ticket(script, paths))?,
            );
        }
        Ok(spilled)
    }

    pub(super) fn give_ticket(&mut self, script: ScriptId, paths: Paths) -> Result<Paths, Stop> {
        let Some(Ring { tickets, is_short, tail, length, .. }) = self.ring else { return Ok(Vec::new()) };
        let flag = self.task.signature.scripts[script].waiting;
        let [mut done, asleep] = self.split(&is_waiting(flag), paths)?;
        let [has_room, full] = self.split(&Cond::Is(length, Values::at_most(tickets - 1)), asleep)?;
        for path in full.iter().filter(|_| is_short) {
            self.system.has_a_short_queue = true;
            self.probe(path, None, vec![Event::QueueFull])?;
        }
        for (mut path, given) in self.each_value(&Expr::Var(tail), has_room)? {
            self.in_the_ring.insert(script);
            let changes =
                [(flag, Change::To(given + 1)), (tail, Change::To((given + 1) % tickets)), (length, Change::By(1))];
            changes.into_iter().for_each(|(var, change)| path.change(var, change, &self.system.domains));
            done.extend(path.is_possible().then_some(path));
        }
        Ok(done)
    }

    /// Sends spilled paths to the ring, and returns those that find it empty and, once for each `resume`, those that
    /// come back.
    pub(super) fn hand_over(&mut self, resume: Value, paths: Paths) -> Result<Paths, Stop> {
        let Some(ring) = self.ring.clone() else { return Ok(paths) };
        let [mut onward, stirred] = self.split(&Cond::Is(ring.length, Values::one(0)), paths)?;
        onward.iter_mut().for_each(|path| path.waiting = Some(Vec::new()));
        let resumes = &mut self.system.domains[ring.resume];
        if !stirred.is_empty() && !resumes.contains(resume) {
            *resumes = resumes.union(&Values::one(resume));
            for (rolled, &phase) in ring.phases.iter().flatten().enumerate() {
                let domains = &self.system.domains;
                let path =
                    SymbolicPath { has_rolled: rolled == 1, ..SymbolicPath::new(phase, None, Default::default()) };
                let path = path.pinned(ring.length, 0, domains).pinned(ring.resume, resume, domains);
                let helpers = [ring.head, ring.tail, ring.resume].into_iter();
                onward.push(helpers.fold(path, |path, var| path.changed(var, Change::To(0), domains)));
            }
        }
        for mut path in stirred {
            path.know(ring.resume, Values::one(0));
            self.join_ring(path.changed(ring.resume, Change::To(resume), &self.system.domains), &ring)?;
        }
        Ok(onward)
    }

    fn join_ring(&mut self, path: SymbolicPath, ring: &Ring) -> Result<(), Stop> {
        let phase = ring.phases[usize::from(path.has_rolled)].or(ring.phases[0]);
        self.step(path, phase.unwrap_or_default())
    }

    /// The rules that take each script from the front of the ring, and run it.
    pub(super) fn run_ring(&mut self) -> Result<(), Stop> {
        let Some(ring) = self.ring.clone() else { return Ok(()) };
        // Running one may add others.
        for next in 0.. {
            let Some(&script) = self.in_the_ring.get_index(next) else { break };
            let flag = self.task.signature.scripts[script].waiting;
            for (rolled, &phase) in ring.phases.iter().flatten().enumerate() {
                let begun = self.new_phase();
                for served in 0..ring.tickets {
                    let domains = &self.system.domains;
                    let path = SymbolicPath::new(phase, None, Default::default())
                        .pinned(ring.head, served, domains)
                        .pinned(flag, served + 1, domains)
                        .changed(ring.head, Change::To((served + 1) % ring.tickets), domains)
                        .changed(flag, Change::To(0), domains)
                        .changed(ring.length, Change::By(-1), domains);
                    self.step(path, begun)?;
                }
                let mut first = SymbolicPath {
                    has_rolled: rolled == 1,
                    waiting: None,
                    ..SymbolicPath::new(begun, None, Default::default())
                };
                first.know(flag, Values::one(0));
                self.script(script, vec![first])?.into_iter().try_for_each(|path| self.join_ring(path, &ring))?;
            }
        }
        Ok(())
    }
}
