//! Turns a task into rules by running its code on sets of states, splitting them at each test.

mod conditions;
mod path;
mod queue;
mod ring;
mod stages;
mod values;

use super::system::*;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::dataflow::{Evaluator, Facts};
use crate::model::program::*;
use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use path::SymbolicPath;
use ring::Ring;
use stages::Stages;
pub use stages::quiet_moves;

type Paths = Vec<SymbolicPath>;

pub fn ground(task: &Task, queue_length: usize, budget: &Budget) -> Result<System, Stop> {
    let mut grounder = Grounder::new(task, budget);
    grounder.add_ring(queue_length);
    grounder.all()?;
    Ok(grounder.system)
}

/// The rules with room in the queue for every script, and so exact without being explored.
pub fn rules(task: &Task, budget: &Budget) -> Result<System, Stop> {
    ground(task, usize::MAX, budget)
}

struct Grounder<'t> {
    task: &'t Task<'t>,
    budget: &'t Budget<'t>,
    system: System,
    phases: Value,
    /// More paths than this are not split further, but brought together in a new phase.
    most_paths: usize,
    stages: Stages<'t>,
    /// For each choice of timers and threads, in turns without luck and with it: its phase, and the paths into it.
    after_turn: IndexMap<(Vec<usize>, bool), (Value, usize)>,
    ring: Option<Ring>,
    /// The scripts that are ever given a ticket.
    in_the_ring: IndexSet<ScriptId>,
    /// How many places there are where a turn goes on after the ring.
    resumes: Value,
    /// Actions share one if they have the same statements left, and agree on taking time.
    action_resumes: HashMap<(Vec<StmtId>, bool), Value>,
    /// For each variable, the tallies that count it.
    tallied: HashMap<VarId, Vec<(VarId, Values)>>,
    /// A helper for each depth of sum within a sum, which holds 0 when not in use.
    accumulators: Vec<VarId>,
    sums_open: usize,
    is_aside: bool,
}

impl<'t> Grounder<'t> {
    fn new(task: &'t Task, budget: &'t Budget) -> Self {
        let system = System {
            domains: task.domains.clone(),
            initial: task.initial.clone(),
            phase: task.domains.len(),
            rooms: task.signature.holders,
            ..System::default()
        };
        let mut grounder = Grounder {
            task,
            budget,
            system,
            phases: ENDED + 1,
            most_paths: Threshold { usual: 512.max(4 * task.domains[POSITION].len() as usize), tiny: 2 }.get(),
            stages: Stages::of(task),
            after_turn: IndexMap::new(),
            ring: None,
            in_the_ring: IndexSet::new(),
            resumes: 0,
            action_resumes: HashMap::new(),
            tallied: HashMap::new(),
            accumulators: Vec::new(),
            sums_open: 0,
            is_aside: false,
        };
        grounder.add_var(Values::at_least(IDLE), IDLE);
        for body in task.bodies() {
            walk(body, &[], &mut |stmt| stmt.each_sum(&mut |terms| grounder.add_tally(terms)));
        }
        task.probes.iter().chain([&task.goal]).for_each(|cond| cond.each_sum(&mut |terms| grounder.add_tally(terms)));
        grounder
    }

    fn add_var(&mut self, domain: Values, initial: Value) -> VarId {
        self.system.domains.push(domain);
        self.system.initial.push(initial);
        self.system.domains.len() - 1
    }

    fn all(&mut self) -> Result<(), Stop> {
        let (task, phase) = (self.task, self.system.phase);
        let playing = Facts::default().with(task.signature.ending, Values::one(PLAYING));
        self.system.initial[phase] = if task.initial[task.signature.ending] == PLAYING { IDLE } else { ENDED };
        if !task.start.is_empty() {
            self.system.initial[phase] = self.new_phase();
            let paths =
                self.body(&task.start, vec![SymbolicPath::new(self.system.initial[phase], None, playing.clone())])?;
            self.finish(paths, None)?;
        }
        for candidate in &task.moves {
            let [here, _] = self.split(
                &Cond::Is(POSITION, candidate.scope.clone()),
                vec![SymbolicPath::new(IDLE, Some(candidate.action), playing.clone())],
            )?;
            self.action(candidate, here)?;
        }
        let turns = self.system.rules.len();
        for ((stages, has_rolled), (begun, uses)) in std::mem::take(&mut self.after_turn) {
            let first_rule = self.system.rules.len();
            let first = SymbolicPath { has_rolled, ..SymbolicPath::new(begun, None, playing.clone()) };
            let paths = stages
                .iter()
                .try_fold(vec![first], |paths, &stage| self.body(&task.after_turn[stage..=stage], paths))?;
            self.finish(paths, None)?;
            if 8 * uses > turns {
                let System { rules, every_turn, labels, .. } = &mut self.system;
                let of_play = rules[first_rule..].iter().filter(|rule| !labels[rule.label as usize].is_probe);
                every_turn.extend(of_play.flat_map(|rule| &rule.clauses).map(|clause| clause.var));
            }
        }
        self.run_ring()?;
        let numbered = task.probes.iter().enumerate().map(|(number, probe)| (Some(number), probe));
        for (number, cond) in numbered.chain([(None, &task.goal)]) {
            let ended = Facts::default().with(task.signature.ending, Values::between(WON, LOST));
            for path in [SymbolicPath::new(IDLE, None, playing.clone()), SymbolicPath::new(ENDED, None, ended)] {
                let [holds, _] = self.split(cond, vec![path])?;
                holds.iter().try_for_each(|path| self.probe(path, None, vec![Event::Holds(number)]))?;
            }
        }
        self.system.domains[phase] = Values::between(IDLE, self.phases - 1);
        Ok(())
    }

    fn body(&mut self, body: &[Stmt], paths: Paths) -> Result<Paths, Stop> {
        self.block(body, self.at_rest(body, paths))
    }

    fn action(&mut self, Move { body, takes_time, .. }: &Move, paths: Paths) -> Result<(), Stop> {
        let is_settle = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Settle(_));
        let (own, rest) = body.split_at(body.iter().position(is_settle).unwrap_or(body.len()));
        let paths = self.block(own, self.at_rest(body, paths))?;
        let (calm, stirred): (Paths, Paths) = paths.into_iter().partition(|path| path.waiting == Some(Vec::new()));
        let rest = rest.get(1..).unwrap_or_default();
        if !stirred.is_empty() {
            let (key, fresh) = ((rest.iter().map(|stmt| stmt.id).collect(), *takes_time), self.new_resume());
            let resume = *self.action_resumes.entry(key).or_insert(fresh);
            let (settled, anything) = (self.settle(resume, stirred)?, Vec::from_iter(0..self.system.phase));
            let paths = self.block(rest, settled)?;
            self.finish(paths, takes_time.then_some(&anything))?;
        }
        let mut written = [self.task.writes(own), self.task.writes(rest)].concat();
        written.sort_unstable();
        let paths = self.block(rest, self.at_rest(rest, calm))?;
        self.finish(paths, takes_time.then_some(&written))
    }

    fn new_resume(&mut self) -> Value {
        self.resumes += 1;
        self.resumes
    }

    fn new_phase(&mut self) -> Value {
        self.phases += 1;
        self.phases - 1
    }

    fn eval(&self) -> Evaluator<'_> {
        Evaluator::new(&self.system.domains)
    }

    fn add_rule(&mut self, mut clauses: Clauses, from: Value, to: Value, label: Label) -> Result<(), Stop> {
        let phase = self.system.phase;
        clauses.insert(
            clauses.partition_point(|clause| clause.var < phase),
            Clause { var: phase, when: Values::one(from), change: Change::To(to) },
        );
        let mut rule = Rule { label: self.system.labels.insert_full(label).0 as u32, clauses };
        if rule.tidy(&self.system.domains, phase) {
            let is_needless = |clause: &Clause| {
                let is_temporary = self.task.signature.roles.get(clause.var).is_some_and(|role| role.is_temporary());
                from == IDLE && is_temporary && clause.change == Change::Keep && clause.when.contains(0)
            };
            rule.clauses.retain(|clause| !is_needless(clause));
            self.system.rules.push(rule);
        }
        // The reductions need room for a copy, and more.
        self.budget.hold(2 * self.system.bytes())
    }

    fn step(&mut self, path: SymbolicPath, to: Value) -> Result<(), Stop> {
        self.add_rule(
            path.clauses,
            path.from,
            to,
            Label { action: path.action, events: path.events, is_probe: false, effort: None },
        )
    }

    fn probe(&mut self, path: &SymbolicPath, action: Option<ActionId>, events: Vec<Event>) -> Result<(), Stop> {
        let clauses = path.clauses.iter().map(|clause| Clause { change: Change::Keep, ..clause.clone() }).collect();
        self.add_rule(clauses, path.from, path.from, Label { action, events, is_probe: true, effort: None })
    }

    /// Ends a turn; or, given what its action may have written, goes on to the timers and threads.
    fn finish(&mut self, paths: Paths, written: Option<&[VarId]>) -> Result<(), Stop> {
        /// Each choice of stages is worked out separately, so past this many, all the stages are run.
        const MOST_CHOICES: Threshold = Threshold { usual: 200, tiny: 1 };
        let [playing, ended] = self.split(&self.task.signature.playing(), paths)?;
        ended.into_iter().try_for_each(|path| self.step(path, ENDED))?;
        for path in playing {
            self.budget.spend(self.task.after_turn.len())?;
            let mut key = (
                written.map_or(Vec::new(), |written| self.stages.woken_by(&path.now, written, self.eval())),
                path.has_rolled,
            );
            if key.0.is_empty() {
                self.step(path, IDLE)?;
                continue;
            } else if self.after_turn.len() >= MOST_CHOICES.get() && !self.after_turn.contains_key(&key) {
                key.0 = (0..self.task.after_turn.len()).collect();
            }
            let (phase, uses) = self.after_turn.get(&key).copied().unwrap_or_else(|| (self.new_phase(), 0));
            self.after_turn.insert(key, (phase, uses + 1));
            self.step(path, phase)?;
        }
        Ok(())
    }

    /// Ends `paths` in a new phase, and returns a path that goes on from there knowing what they all knew.
    fn cut(&mut self, paths: Paths) -> Result<Paths, Stop> {
        let mut onward = Vec::new();
        for paths in self.alike(paths)? {
            let phase = self.new_phase();
            let known = paths[1..].iter().fold(paths[0].now.clone(), |known, path| known.join(&path.now));
            let SymbolicPath { has_rolled, waiting, .. } = paths[0].clone();
            onward.push(SymbolicPath { has_rolled, waiting, ..SymbolicPath::new(phase, None, known) });
            paths.into_iter().try_for_each(|path| self.step(path, phase))?;
        }
        Ok(onward)
    }

    fn limited(&mut self, paths: Paths) -> Result<Paths, Stop> {
        self.budget.spend(1 + paths.len())?;
        if paths.len() > self.most_paths || paths.iter().any(SymbolicPath::is_full) {
            self.cut(paths)
        } else {
            Ok(paths)
        }
    }

    fn block(&mut self, block: &[Stmt], mut paths: Paths) -> Result<Paths, Stop> {
        // A mark before a guard must go with the paths, to learn whether its turn is ever kept.
        let last_guard = block.iter().rposition(|stmt| matches!(stmt.kind, StmtKind::Guard(..)));
        for (index, stmt) in block.iter().enumerate() {
            if paths.is_empty() {
                break;
            }
            paths = if !self.is_aside && last_guard.is_none_or(|last| last < index) && self.only_branches(stmt) {
                // Such a statement would multiply the paths for nothing, so its marks are probed on the side.
                self.is_aside = true;
                self.statement(
                    stmt,
                    paths
                        .iter()
                        .map(|path| SymbolicPath { action: None, events: Vec::new(), ..path.clone() })
                        .collect(),
                )?;
                self.is_aside = false;
                paths
            } else {
                self.statement(stmt, paths)?
            };
        }
        Ok(paths)
    }

    fn only_branches(&self, stmt: &Stmt) -> bool {
        let mut has_effect = matches!(stmt.kind, StmtKind::Mark(_));
        walk(std::slice::from_ref(stmt), &self.task.routines, &mut |inner| {
            has_effect |= matches!(inner.kind, StmtKind::Set(..) | StmtKind::Guard(..) | StmtKind::Assert(..));
        });
        !has_effect
    }

    fn statement(&mut self, stmt: &Stmt, mut paths: Paths) -> Result<Paths, Stop> {
        match &stmt.kind {
            StmtKind::Say(_) => {}
            StmtKind::Mark(part) if self.is_aside => {
                paths.iter().try_for_each(|path| self.probe(path, None, vec![Event::Reached(*part, None)]))?
            }
            StmtKind::Mark(part) => paths.iter_mut().for_each(|path| path.note(Event::Reached(*part, Some(stmt.id)))),
            StmtKind::Settle(_) => {
                let resume = self.new_resume();
                return self.settle(resume, paths);
            }
            StmtKind::Set(var, value) => match self.task.signature.roles[*var] {
                Role::Waiting(script) if *value == Expr::Const(1) => return self.wake(script, paths),
                Role::Waiting(_) => {}
                _ => return self.assign(*var, value, paths),
            },
            StmtKind::Guard(cond, failure) => {
                let [passed, undone] = self.split(cond, paths)?;
                for path in undone {
                    let mut events = path.events.clone();
                    events.retain(|event| matches!(event, Event::Reached(..)));
                    events.extend(match failure {
                        Failure::Fault(_) => Some(Event::Fault(stmt.site)),
                        Failure::Refusal(_) => path.has_rolled.then_some(Event::RefusedAfterLuck(stmt.site)),
                    });
                    if !events.is_empty() {
                        self.probe(&path, path.action, events)?;
                    }
                }
                return Ok(passed);
            }
            StmtKind::Assert(cond, _) => {
                let [held, mut broken] = self.split(cond, paths)?;
                broken.iter_mut().for_each(|path| path.note(Event::BrokenAssert(stmt.site)));
                return Ok([held, broken].concat());
            }
            StmtKind::If(arms, otherwise) => {
                let mut done = Vec::new();
                for (cond, body) in arms {
                    let [taken, passed] = self.split(cond, paths)?;
                    done.extend(self.block(body, taken)?);
                    paths = passed;
                }
                done.extend(self.block(otherwise, paths)?);
                return Ok(done);
            }
            StmtKind::Chance { then, otherwise, .. } => {
                if !self.is_aside {
                    paths = self.cut(paths)?;
                    paths.iter_mut().for_each(|path| path.has_rolled = true);
                }
                return Ok([self.block(then, paths.clone())?, self.block(otherwise, paths)?].concat());
            }
            StmtKind::Call(routine) => return self.block(&self.task.routines[*routine], paths),
        }
        Ok(paths)
    }
}
