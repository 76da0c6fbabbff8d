//! The queue of scripts, as a ring of tickets. Every body that wakes a script goes to the one phase that runs them,
//! and a helper remembers where it is to go on.
//!
//! Each ticket costs a rule wherever a script is woken, so the ring is short. [`Event::QueueFull`] says when it is too
//! short, and until then the rules are exact.

use super::{Grounder, Way, Ways};
use crate::budget::Stop;
use crate::model::*;
use crate::symbolic::system::{Change, Event};

#[derive(Clone)]
pub struct Queue {
    /// A waiting script's flag holds its ticket, from 1 to this.
    tickets: Value,
    /// The tickets that came before the first in the queue and before the next to be given.
    head: VarId,
    tail: VarId,
    length: VarId,
    resume: VarId,
    resumes: Value,
    /// The phase that runs the next script; and if it matters, another for turns that have had luck.
    phases: Vec<Value>,
}

impl Grounder<'_> {
    fn scripts(&self) -> Vec<(VarId, RoutineId)> {
        let woken = self.task.model.scripts.iter().filter(|script| self.task.domains[script.waiting].contains(1));
        woken.map(|script| (script.waiting, script.routine)).collect()
    }

    pub(super) fn add_queue(&mut self, most_tickets: usize) {
        let (task, scripts) = (self.task, self.scripts());
        if scripts.is_empty() {
            return;
        }
        let tickets = most_tickets.min(scripts.len()) as Value;
        scripts.iter().for_each(|&(flag, _)| self.system.domains[flag] = Values::between(0, tickets));
        let mut can_refuse = false;
        for body in scripts.iter().map(|&(_, routine)| &task.routines[routine]).chain([&task.after_turn]) {
            walk_own(body, &task.routines, &mut |stmt| {
                can_refuse |= matches!(stmt.kind, StmtKind::Guard(_, Failure::Refusal(_)))
            });
        }
        let [head, tail, length, resume] =
            [tickets - 1, tickets - 1, tickets, 0].map(|most| self.add_var(Values::between(0, most), 0));
        let phases = (0..=usize::from(can_refuse)).map(|_| self.new_phase()).collect();
        self.system.has_a_short_queue = most_tickets < scripts.len();
        self.queue = Some(Queue { tickets, head, tail, length, resume, resumes: 0, phases });
    }

    /// Tells ways at the head of `start`, an action or a stage that the queue is empty and the temporaries clear.
    pub(super) fn at_rest(&self, body: &[Stmt], mut ways: Ways) -> Ways {
        let Some(Queue { tail, length, .. }) = self.queue else { return ways };
        let mut clear = vec![tail, length];
        walk_own(body, &self.task.routines, &mut |stmt| match stmt.kind {
            StmtKind::Set(var, _) if self.task.model.vars[var].kind.is_temporary() => clear.push(var),
            _ => {}
        });
        ways.iter_mut().for_each(|way| clear.iter().for_each(|&var| way.know(var, Values::one(0))));
        ways
    }

    pub(super) fn wake(&mut self, flag: VarId, ways: Ways) -> Result<Ways, Stop> {
        let Some(Queue { tickets, tail, length, .. }) = self.queue else { return Ok(Vec::new()) };
        let [mut done, asleep] = self.split(&is_waiting(flag), ways)?;
        let [has_room, full] = self.split(&Cond::Is(length, Values::at_most(tickets - 1)), asleep)?;
        for way in full.iter().filter(|_| self.system.has_a_short_queue).collect::<Vec<_>>() {
            self.probe(way, None, vec![Event::QueueFull])?;
        }
        for (mut way, given) in self.each_value(&Expr::Var(tail), has_room)? {
            let changes =
                [(flag, Change::To(given + 1)), (tail, Change::To((given + 1) % tickets)), (length, Change::By(1))];
            changes.into_iter().for_each(|(var, change)| way.change(var, change, &self.system.domains));
            done.extend(way.is_possible().then_some(way));
        }
        Ok(done)
    }

    /// Sends the ways that have woken a script to the queue, to come back at `resume`, and returns the rest.
    pub(super) fn hand_over(&mut self, resume: Value, ways: Ways) -> Result<[Ways; 2], Stop> {
        let Some(queue) = self.queue.clone() else { return Ok([ways, Vec::new()]) };
        let [calm, stirred] = self.split(&Cond::Is(queue.length, Values::one(0)), ways)?;
        let is_new = resume > queue.resumes && !stirred.is_empty();
        if is_new {
            self.system.domains[queue.resume] = Values::between(0, resume);
            self.queue = Some(Queue { resumes: resume, ..queue.clone() });
        }
        for mut way in stirred {
            way.know(queue.resume, Values::one(0));
            way.change(queue.resume, Change::To(resume), &self.system.domains);
            self.join_queue(way, &queue)?;
        }
        let mut back = Vec::new();
        for (rolled, &phase) in queue.phases.iter().enumerate().filter(|_| is_new) {
            let mut way = Way { has_rolled: rolled == 1, ..Way::new(phase, None, Default::default()) };
            for (var, value) in [(queue.length, 0), (queue.resume, resume)] {
                way = way.pinned(var, value, &self.system.domains);
            }
            for var in [queue.head, queue.tail, queue.resume] {
                way.change(var, Change::To(0), &self.system.domains);
            }
            back.push(way);
        }
        Ok([calm, back])
    }

    pub(super) fn new_resume(&self) -> Value {
        self.queue.as_ref().map_or(0, |queue| queue.resumes) + 1
    }

    fn join_queue(&mut self, way: Way, queue: &Queue) -> Result<(), Stop> {
        let phase = queue.phases[usize::from(way.has_rolled).min(queue.phases.len() - 1)];
        self.step(way, phase)
    }

    /// The rules that take each script from the front of the queue, and run it.
    pub(super) fn run_scripts(&mut self) -> Result<(), Stop> {
        let Some(queue) = self.queue.clone() else { return Ok(()) };
        for (flag, routine) in self.scripts() {
            for (rolled, &phase) in queue.phases.iter().enumerate() {
                let begun = self.new_phase();
                for served in 0..queue.tickets {
                    let domains = &self.system.domains;
                    let way = Way::new(phase, None, Default::default())
                        .pinned(queue.head, served, domains)
                        .pinned(flag, served + 1, domains)
                        .changed(queue.head, Change::To((served + 1) % queue.tickets), domains)
                        .changed(flag, Change::To(0), domains)
                        .changed(queue.length, Change::By(-1), domains);
                    self.step(way, begun)?;
                }
                let mut first = Way { has_rolled: rolled == 1, ..Way::new(begun, None, Default::default()) };
                first.know(flag, Values::one(0));
                let body = &self.task.routines[routine];
                walk_own(body, &self.task.routines, &mut |stmt| match stmt.kind {
                    StmtKind::Set(var, Expr::Const(0)) if self.task.model.vars[var].kind == VarKind::Scratch => {
                        first.know(var, Values::one(0))
                    }
                    _ => {}
                });
                self.block(body, vec![first])?.into_iter().try_for_each(|way| self.join_queue(way, &queue))?;
            }
        }
        Ok(())
    }
}
