//! Turns a task into rules by running its code on sets of states, splitting them at each test.

mod conditions;
mod queue;
mod ring;
mod stages;
mod values;
mod way;

use super::system::*;
use crate::budget::{Budget, Stop};
use crate::dataflow::{Evaluator, Facts};
use crate::model::*;
use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use ring::Ring;
use stages::Stages;
use way::Way;

type Ways = Vec<Way>;

/// On failure, the variable whose values were too many to split by, if that was the cause.
pub fn ground(task: &Task, queue_length: usize, budget: &Budget) -> Result<System, (Stop, Option<VarId>)> {
    let mut grounder = Grounder::new(task, budget);
    grounder.add_ring(queue_length);
    grounder.all().map_err(|stop| (stop, grounder.widest.map(|(_, var)| var)))?;
    Ok(grounder.system)
}

/// The rules with room in the queue for every script, and so exact without being explored.
pub fn rules(task: &Task, budget: &Budget) -> Result<System, Stop> {
    ground(task, usize::MAX, budget).map_err(|(stop, _)| stop)
}

struct Grounder<'t> {
    task: &'t Task<'t>,
    budget: &'t Budget<'t>,
    system: System,
    phases: Value,
    /// More ways than this are not split further, but brought together in a new phase.
    most_ways: usize,
    stages: Stages<'t>,
    /// For each choice of timers and threads, in turns without luck and with it: its phase, and the ways into it.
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
    widest: Option<(u64, VarId)>,
}

impl<'t> Grounder<'t> {
    fn new(task: &'t Task, budget: &'t Budget) -> Self {
        let system = System {
            domains: task.domains.clone(),
            initial: task.initial.clone(),
            phase: task.domains.len(),
            rooms: task.model.rooms,
            ..System::default()
        };
        let mut grounder = Grounder {
            task,
            budget,
            system,
            phases: ENDED + 1,
            most_ways: 32.max(4 * task.domains[YOU].len() as usize),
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
            widest: None,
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
        let playing = Facts::default().with(task.model.ending, Values::one(PLAYING));
        self.system.initial[phase] = if task.initial[task.model.ending] == PLAYING { IDLE } else { ENDED };
        if !task.start.is_empty() {
            self.system.initial[phase] = self.new_phase();
            let ways = self.body(&task.start, vec![Way::new(self.system.initial[phase], None, playing.clone())])?;
            self.finish(ways, None)?;
        }
        for candidate in &task.moves {
            let [here, _] = self.split(
                &Cond::Is(YOU, candidate.scope.clone()),
                vec![Way::new(IDLE, Some(candidate.action), playing.clone())],
            )?;
            self.action(candidate, here)?;
        }
        let turns = self.system.rules.len();
        for ((stages, has_rolled), (begun, uses)) in std::mem::take(&mut self.after_turn) {
            let first_rule = self.system.rules.len();
            let first = Way { has_rolled, ..Way::new(begun, None, playing.clone()) };
            let ways =
                stages.iter().try_fold(vec![first], |ways, &stage| self.body(&task.after_turn[stage..=stage], ways))?;
            self.finish(ways, None)?;
            if 8 * uses > turns {
                let System { rules, every_turn, labels, .. } = &mut self.system;
                let of_play = rules[first_rule..].iter().filter(|rule| !labels[rule.label as usize].is_probe);
                every_turn.extend(of_play.flat_map(|rule| &rule.clauses).map(|clause| clause.var));
            }
        }
        self.run_ring()?;
        let numbered = task.probes.iter().enumerate().map(|(number, probe)| (Some(number), probe));
        for (number, cond) in numbered.chain([(None, &task.goal)]) {
            let ended = Facts::default().with(task.model.ending, Values::between(WON, LOST));
            for way in [Way::new(IDLE, None, playing.clone()), Way::new(ENDED, None, ended)] {
                let [holds, _] = self.split(cond, vec![way])?;
                holds.iter().try_for_each(|way| self.probe(way, None, vec![Event::Holds(number)]))?;
            }
        }
        self.system.domains[phase] = Values::between(IDLE, self.phases - 1);
        Ok(())
    }

    fn body(&mut self, body: &[Stmt], ways: Ways) -> Result<Ways, Stop> {
        self.block(body, self.at_rest(body, ways))
    }

    fn action(&mut self, Move { body, takes_time, .. }: &Move, ways: Ways) -> Result<(), Stop> {
        let is_settle = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Settle(_));
        let (own, rest) = body.split_at(body.iter().position(is_settle).unwrap_or(body.len()));
        let ways = self.block(own, self.at_rest(body, ways))?;
        let (calm, stirred): (Ways, Ways) = ways.into_iter().partition(|way| way.waiting == Some(Vec::new()));
        let rest = rest.get(1..).unwrap_or_default();
        if !stirred.is_empty() {
            let (key, fresh) = ((rest.iter().map(|stmt| stmt.id).collect(), *takes_time), self.new_resume());
            let resume = *self.action_resumes.entry(key).or_insert(fresh);
            let (settled, anything) = (self.settle(resume, stirred)?, Vec::from_iter(0..self.system.phase));
            let ways = self.block(rest, settled)?;
            self.finish(ways, takes_time.then_some(&anything))?;
        }
        let mut written = [self.task.writes(own), self.task.writes(rest)].concat();
        written.sort_unstable();
        let ways = self.block(rest, self.at_rest(rest, calm))?;
        self.finish(ways, takes_time.then_some(&written))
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
                let is_temporary = self.task.model.vars.get(clause.var).is_some_and(|var| var.kind.is_temporary());
                from == IDLE && is_temporary && clause.change == Change::Keep && clause.when.contains(0)
            };
            rule.clauses.retain(|clause| !is_needless(clause));
            self.system.rules.push(rule);
        }
        // The reductions need room for a copy, and more.
        self.budget.hold(2 * self.system.bytes())
    }

    fn step(&mut self, way: Way, to: Value) -> Result<(), Stop> {
        self.add_rule(way.clauses, way.from, to, Label { action: way.action, events: way.events, is_probe: false })
    }

    fn probe(&mut self, way: &Way, action: Option<ActionId>, events: Vec<Event>) -> Result<(), Stop> {
        let clauses = way.clauses.iter().map(|clause| Clause { change: Change::Keep, ..clause.clone() }).collect();
        self.add_rule(clauses, way.from, way.from, Label { action, events, is_probe: true })
    }

    /// Ends a turn; or, given what its action may have written, goes on to the timers and threads.
    fn finish(&mut self, ways: Ways, written: Option<&[VarId]>) -> Result<(), Stop> {
        /// Each choice of stages is worked out separately, so past this many, all the stages are run.
        const MOST_CHOICES: usize = 200;
        let [playing, ended] = self.split(&self.task.model.playing(), ways)?;
        ended.into_iter().try_for_each(|way| self.step(way, ENDED))?;
        for way in playing {
            self.budget.spend(self.task.after_turn.len())?;
            let mut key = (
                written.map_or(Vec::new(), |written| self.stages.woken_by(&way, written, self.eval())),
                way.has_rolled,
            );
            if key.0.is_empty() {
                self.step(way, IDLE)?;
                continue;
            } else if self.after_turn.len() >= MOST_CHOICES && !self.after_turn.contains_key(&key) {
                key.0 = (0..self.task.after_turn.len()).collect();
            }
            let (phase, uses) = self.after_turn.get(&key).copied().unwrap_or_else(|| (self.new_phase(), 0));
            self.after_turn.insert(key, (phase, uses + 1));
            self.step(way, phase)?;
        }
        Ok(())
    }

    /// Ends `ways` in a new phase, and returns a way that goes on from there knowing what they all knew.
    fn cut(&mut self, ways: Ways) -> Result<Ways, Stop> {
        let mut onward = Vec::new();
        for ways in self.alike(ways)? {
            let phase = self.new_phase();
            let known = ways[1..].iter().fold(ways[0].now.clone(), |known, way| known.join(&way.now));
            let Way { has_rolled, waiting, .. } = ways[0].clone();
            onward.push(Way { has_rolled, waiting, ..Way::new(phase, None, known) });
            ways.into_iter().try_for_each(|way| self.step(way, phase))?;
        }
        Ok(onward)
    }

    fn limited(&mut self, ways: Ways) -> Result<Ways, Stop> {
        self.budget.spend(1 + ways.len())?;
        if ways.len() > self.most_ways || ways.iter().any(Way::is_full) { self.cut(ways) } else { Ok(ways) }
    }

    fn block(&mut self, block: &[Stmt], mut ways: Ways) -> Result<Ways, Stop> {
        // A mark before a guard must go with the ways, to learn whether its turn is ever kept.
        let last_guard = block.iter().rposition(|stmt| matches!(stmt.kind, StmtKind::Guard(..)));
        for (index, stmt) in block.iter().enumerate() {
            if ways.is_empty() {
                break;
            }
            ways = if !self.is_aside && last_guard.is_none_or(|last| last < index) && self.only_branches(stmt) {
                // Such a statement would multiply the ways for nothing, so its marks are probed on the side.
                self.is_aside = true;
                self.statement(
                    stmt,
                    ways.iter().map(|way| Way { action: None, events: Vec::new(), ..way.clone() }).collect(),
                )?;
                self.is_aside = false;
                ways
            } else {
                self.statement(stmt, ways)?
            };
        }
        Ok(ways)
    }

    fn only_branches(&self, stmt: &Stmt) -> bool {
        let mut has_effect = matches!(stmt.kind, StmtKind::Mark(_));
        walk(std::slice::from_ref(stmt), &self.task.routines, &mut |inner| {
            has_effect |= matches!(inner.kind, StmtKind::Set(..) | StmtKind::Guard(..) | StmtKind::Assert(..));
        });
        !has_effect
    }

    fn statement(&mut self, stmt: &Stmt, mut ways: Ways) -> Result<Ways, Stop> {
        match &stmt.kind {
            StmtKind::Say(_) => {}
            StmtKind::Mark(part) if self.is_aside => {
                ways.iter().try_for_each(|way| self.probe(way, None, vec![Event::Reached(*part, None)]))?
            }
            StmtKind::Mark(part) => ways.iter_mut().for_each(|way| way.note(Event::Reached(*part, Some(stmt.id)))),
            StmtKind::Settle(_) => {
                let resume = self.new_resume();
                return self.settle(resume, ways);
            }
            StmtKind::Set(var, value) => match self.task.model.vars[*var].kind {
                VarKind::Waiting(script) if *value == Expr::Const(1) => return self.wake(script, ways),
                VarKind::Waiting(_) => {}
                _ => return self.assign(*var, value, ways),
            },
            StmtKind::Guard(cond, failure) => {
                let [passed, undone] = self.split(cond, ways)?;
                for way in undone {
                    let mut events = way.events.clone();
                    events.retain(|event| matches!(event, Event::Reached(..)));
                    events.extend(match failure {
                        Failure::Fault(_) => Some(Event::Fault(stmt.span)),
                        Failure::Refusal(_) => way.has_rolled.then_some(Event::RefusedAfterLuck(stmt.span)),
                    });
                    if !events.is_empty() {
                        self.probe(&way, way.action, events)?;
                    }
                }
                return Ok(passed);
            }
            StmtKind::Assert(cond, _) => {
                let [held, mut broken] = self.split(cond, ways)?;
                broken.iter_mut().for_each(|way| way.note(Event::BrokenAssert(stmt.span)));
                return Ok([held, broken].concat());
            }
            StmtKind::If(arms, otherwise) => {
                let mut done = Vec::new();
                for (cond, body) in arms {
                    let [taken, passed] = self.split(cond, ways)?;
                    done.extend(self.block(body, taken)?);
                    ways = passed;
                }
                done.extend(self.block(otherwise, ways)?);
                return Ok(done);
            }
            StmtKind::Chance { then, otherwise, .. } => {
                if !self.is_aside {
                    ways = self.cut(ways)?;
                    ways.iter_mut().for_each(|way| way.has_rolled = true);
                }
                return Ok([self.block(then, ways.clone())?, self.block(otherwise, ways)?].concat());
            }
            StmtKind::Call(routine) => return self.block(&self.task.routines[*routine], ways),
        }
        Ok(ways)
    }
}
