//! The winning set and useless objects: the moves and variables that have a bearing on the goal.
//!
//! A variable is relevant if the goal reads it, or if it can decide whether a kept move or a thread is undone,
//! or what either writes to a relevant variable. A move is kept if it writes one, or may be needed to pass time.
//! Sound for whether the goal can be reached, from any state, and for the shortest paths to it. It says nothing
//! about faults in the moves that it drops.

use super::solver::{Backward, backward};
use super::waits::{Waits, helpful_writes};
use crate::base::budget::{Budget, Stop};
use crate::model::program::*;

pub struct Relevance {
    pub vars: Vec<bool>,
    pub moves: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    /// Enough moves for some shortest path.
    Needed,
    /// Enough for every shortest path, with each way of passing time.
    EveryPath,
    AllMoves,
}

impl Relevance {
    pub fn of(task: &Task, keep: Keep, budget: &Budget) -> Result<Relevance, Stop> {
        let mut closure = Closure::new(task);
        task.probes
            .iter()
            .chain([&task.goal])
            .flat_map(|cond| task.reads_of(cond))
            .chain([task.signature.ending])
            .for_each(|var| closure.add_var(var));
        let first_kept = if keep == Keep::AllMoves { 0 } else { task.moves.len() };
        (first_kept..closure.units.len()).for_each(|unit| closure.keep(unit));
        loop {
            closure.settle(budget)?;
            let waits = Waits::of(task, |var| closure.vars[var]);
            (0..task.moves.len())
                .filter(|&m| waits.may_need(task, m, keep == Keep::EveryPath))
                .for_each(|m| closure.keep(m));
            if closure.queue.is_empty() {
                closure.is_kept.truncate(task.moves.len());
                return Ok(Relevance { vars: closure.vars, moves: closure.is_kept });
            }
        }
    }

    /// The task with only the relevant moves and variables. The other variables stay as they began.
    pub fn slice<'m>(&self, task: &Task<'m>) -> Task<'m> {
        let mut slicer = Slicer { task, vars: &self.vars, routines: vec![None; task.routines.len()] };
        let mut sliced = task.rewritten(|block| slicer.block(block));
        retain_by(&mut sliced.moves, &self.moves);
        for (var, domain) in sliced.domains.iter_mut().enumerate().filter(|(var, _)| !self.vars[*var]) {
            *domain = Values::one(task.initial[var]);
        }
        sliced
    }
}

/// Keeps the items whose flag is set.
pub fn retain_by<T>(items: &mut Vec<T>, flags: &[bool]) {
    let mut flags = flags.iter();
    items.retain(|_| flags.next() == Some(&true));
}

struct Closure<'t> {
    task: &'t Task<'t>,
    /// The moves, then `start`, then each stage.
    units: Vec<&'t [Stmt]>,
    /// For each variable, the units that write it, and whether that is a reason to keep them.
    writers: Vec<Vec<(usize, bool)>>,
    vars: Vec<bool>,
    is_kept: Vec<bool>,
    is_queued: Vec<bool>,
    queue: Vec<usize>,
}

impl<'t> Closure<'t> {
    fn new(task: &'t Task) -> Self {
        let moves = task.moves.iter().map(|candidate| &candidate.body[..]);
        let units: Vec<&[Stmt]> = moves.chain([&task.start[..]]).chain(task.after_turn.chunks(1)).collect();
        let mut writers = vec![Vec::new(); task.domains.len()];
        for (unit, body) in units.iter().enumerate() {
            let mut helpful = helpful_writes(task, body);
            helpful.sort_unstable();
            task.writes(body)
                .into_iter()
                .for_each(|var| writers[var].push((unit, helpful.binary_search(&var).is_ok())));
        }
        let none = vec![false; units.len()];
        Closure {
            task,
            units,
            writers,
            vars: vec![false; task.domains.len()],
            is_kept: none.clone(),
            is_queued: none,
            queue: Vec::new(),
        }
    }

    fn add_var(&mut self, var: VarId) {
        if !std::mem::replace(&mut self.vars[var], true) {
            for (unit, is_helpful) in std::mem::take(&mut self.writers[var]) {
                if is_helpful || self.is_kept[unit] {
                    self.is_kept[unit] = false;
                    self.keep(unit);
                }
            }
        }
    }

    fn keep(&mut self, unit: usize) {
        if !std::mem::replace(&mut self.is_kept[unit], true) && !std::mem::replace(&mut self.is_queued[unit], true) {
            self.queue.push(unit);
        }
    }

    fn settle(&mut self, budget: &Budget) -> Result<(), Stop> {
        let task = self.task;
        while let Some(unit) = self.queue.pop() {
            self.is_queued[unit] = false;
            let mut dependence = Dependence { relevant: &self.vars, reads: Vec::new(), steps: 0, marks: 0 };
            backward(&mut dependence, &task.routines, self.units[unit], 0);
            let Dependence { mut reads, steps, .. } = dependence;
            budget.spend(1 + steps + reads.len())?;
            if task.moves.get(unit).is_some_and(|candidate| !task.domains[POSITION].is_subset(&candidate.scope)) {
                reads.push(Read::Var(POSITION));
            }
            task.vars_of(reads).into_iter().for_each(|var| self.add_var(var));
        }
        Ok(())
    }
}

/// Collects the reads that matter. The fact is a mark for the next statement that matters, so a condition
/// matters when its two ways lead to different marks.
struct Dependence<'a> {
    relevant: &'a [bool],
    reads: Vec<Read>,
    steps: usize,
    marks: u32,
}

impl Backward for Dependence<'_> {
    type Fact = u32;

    fn step(&mut self, stmt: &Stmt, next: u32) -> u32 {
        self.steps += 1;
        if !matters(stmt, self.relevant) {
            return next;
        }
        stmt.each_read(&mut |read| self.reads.push(read));
        self.marks += 1;
        self.marks
    }

    fn merge(&mut self, cond: Option<&Cond>, taken: u32, passed: u32) -> u32 {
        if taken == passed {
            return taken;
        }
        cond.inspect(|cond| cond.each_read(&mut |read| self.reads.push(read)));
        self.marks += 1;
        self.marks
    }

    /// A script that does nothing that matters cannot change the order of those that do.
    fn settle(&mut self, routines: &[Block], scripts: &Scripts, next: u32) -> u32 {
        scripts.iter().fold(next, |passed, &(flag, routine)| {
            let taken = backward(self, routines, &routines[routine], passed);
            self.merge(Some(&is_waiting(flag)), taken, passed)
        })
    }
}

fn matters(stmt: &Stmt, relevant: &[bool]) -> bool {
    match stmt.kind {
        StmtKind::Guard(..) | StmtKind::Assert(..) | StmtKind::Mark(_) => true,
        StmtKind::Set(var, _) => relevant[var],
        _ => false,
    }
}

struct Slicer<'a> {
    task: &'a Task<'a>,
    vars: &'a [bool],
    /// Whether each routine has anything left, once that is known.
    routines: Vec<Option<bool>>,
}

impl Slicer<'_> {
    fn block(&mut self, block: &[Stmt]) -> Block {
        let mut out = Vec::new();
        for stmt in block {
            match &stmt.kind {
                StmtKind::If(arms, otherwise) => {
                    let arms = arms.iter().map(|(cond, body)| (cond.clone(), self.block(body))).collect();
                    out.extend(conditional(stmt, arms, self.block(otherwise)));
                }
                StmtKind::Chance { odds, then, otherwise } => {
                    let (then, otherwise) = (self.block(then), self.block(otherwise));
                    if !then.is_empty() || !otherwise.is_empty() {
                        out.push(stmt.with(StmtKind::Chance { odds: *odds, then, otherwise }));
                    }
                }
                &StmtKind::Call(routine) => {
                    let is_left =
                        self.routines[routine].unwrap_or_else(|| !self.block(&self.task.routines[routine]).is_empty());
                    self.routines[routine] = Some(is_left);
                    out.extend(is_left.then(|| stmt.clone()));
                }
                StmtKind::Settle(scripts) => {
                    let left: Scripts = scripts.iter().copied().filter(|&(flag, _)| self.vars[flag]).collect();
                    out.extend((!left.is_empty()).then(|| stmt.with(StmtKind::Settle(left))));
                }
                _ => out.extend(matters(stmt, self.vars).then(|| stmt.clone())),
            }
        }
        out
    }
}
