//! Turns a task into rules by running its code on sets of states, splitting them at each test.

use super::stages::Stages;
use super::system::*;
use super::way::Way;
use crate::budget::{Budget, Stop};
use crate::dataflow::{Evaluator, Facts, simplified, simplified_expr};
use crate::model::*;
use hashbrown::HashMap;
use indexmap::IndexMap;

type Ways = Vec<Way>;

/// On failure, the variable whose values were too many to split by, if that was the cause.
pub fn ground(task: &Task, budget: &Budget) -> Result<System, (Stop, Option<VarId>)> {
    let mut grounder = Grounder::new(task, budget);
    grounder.all().map_err(|stop| (stop, grounder.widest.map(|(_, var)| var)))?;
    Ok(grounder.system)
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

    fn add_tally(&mut self, terms: &[(Sign, Expr)]) {
        const FEWEST_MEMBERS: usize = 3;
        let members = tally_members(terms);
        if members.len() >= FEWEST_MEMBERS && self.system.tallies.iter().all(|tally| tally.members != members) {
            let mut tally = Tally { var: 0, members };
            tally.var = self.add_var(Values::between(0, tally.members.len() as Value), tally.count(&self.task.initial));
            tally
                .members
                .iter()
                .for_each(|(var, values)| self.tallied.entry(*var).or_default().push((tally.var, values.clone())));
            self.system.tallies.push(tally);
        }
    }

    fn all(&mut self) -> Result<(), Stop> {
        let (task, phase) = (self.task, self.system.phase);
        let playing = Facts::default().with(task.model.ending, Values::one(PLAYING));
        self.system.initial[phase] = if task.initial[task.model.ending] == PLAYING { IDLE } else { ENDED };
        if !task.start.is_empty() {
            self.system.initial[phase] = self.new_phase();
            let ways = self.block(&task.start, vec![Way::new(self.system.initial[phase], None, playing.clone())])?;
            self.finish(ways, None)?;
        }
        for candidate in &task.moves {
            let [here, _] = self.split(
                &Cond::Is(YOU, candidate.scope.clone()),
                vec![Way::new(IDLE, Some(candidate.action), playing.clone())],
            )?;
            let ways = self.block(&candidate.body, here)?;
            self.finish(ways, Some(&task.writes(&candidate.body)))?;
        }
        let turns = self.system.rules.len();
        for ((stages, has_rolled), (begun, uses)) in std::mem::take(&mut self.after_turn) {
            let first_rule = self.system.rules.len();
            let first = Way { has_rolled, ..Way::new(begun, None, playing.clone()) };
            let ways = stages
                .iter()
                .try_fold(vec![first], |ways, &stage| self.block(&task.after_turn[stage..=stage], ways))?;
            self.finish(ways, None)?;
            if 8 * uses > turns {
                let System { rules, every_turn, labels, .. } = &mut self.system;
                let of_play = rules[first_rule..].iter().filter(|rule| !labels[rule.label as usize].is_probe);
                every_turn.extend(of_play.flat_map(|rule| &rule.clauses).map(|clause| clause.var));
            }
        }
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
            self.system.rules.push(rule);
        }
        // The reductions need room for a copy, and more.
        self.budget.hold(3 * self.system.bytes())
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
        let (rolled, plain): (Ways, Ways) = ways.into_iter().partition(|way| way.has_rolled);
        let mut onward = Vec::new();
        for ways in [plain, rolled].into_iter().filter(|ways| !ways.is_empty()) {
            let phase = self.new_phase();
            let known = ways[1..].iter().fold(ways[0].now.clone(), |known, way| known.join(&way.now));
            onward.push(Way { has_rolled: ways[0].has_rolled, ..Way::new(phase, None, known) });
            ways.into_iter().try_for_each(|way| self.step(way, phase))?;
        }
        Ok(onward)
    }

    fn limited(&mut self, ways: Ways) -> Result<Ways, Stop> {
        self.budget.spend(1 + ways.len())?;
        if ways.len() > self.most_ways || ways.iter().any(Way::is_full) { self.cut(ways) } else { Ok(ways) }
    }

    fn block(&mut self, block: &[Stmt], mut ways: Ways) -> Result<Ways, Stop> {
        for stmt in block {
            if ways.is_empty() {
                break;
            }
            ways = if !self.is_aside && self.only_branches(stmt) {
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
            StmtKind::Set(var, value) => return self.assign(*var, value, ways),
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

    /// The ways on which a condition holds, and those on which it does not.
    fn split(&mut self, cond: &Cond, mut ways: Ways) -> Result<[Ways; 2], Stop> {
        let mut sides = [Vec::new(), Vec::new()];
        match cond {
            _ if ways.is_empty() => {}
            Cond::All(parts) | Cond::Any(parts) => {
                let (onward, settled) = if matches!(cond, Cond::All(_)) { (0, 1) } else { (1, 0) };
                let first = ways.clone();
                for part in parts {
                    let mut split = self.split(part, ways)?;
                    // Where a simple part settles it, the earlier parts need not be mentioned. The ways then overlap,
                    // which does no harm, and their rules are simpler and more alike.
                    if matches!(part, Cond::Is(..) | Cond::Same { .. }) && first.len() == 1 && !first[0].is_full() {
                        split[settled] = std::mem::take(&mut self.split(part, first.clone())?[settled]);
                    }
                    sides[settled].append(&mut split[settled]);
                    ways = std::mem::take(&mut split[onward]);
                }
                sides[onward] = ways;
            }
            Cond::Among(sum, values) if matches!(**sum, Expr::Sum(..)) => {
                if let Some(junction) = as_junction(sum, values) {
                    return self.split(&junction, ways);
                }
                let (simple, accumulator, ways) = self.evaluate(sum, ways)?;
                sides = self.split_atom(&Cond::among(simple, values.clone()), ways)?;
                sides.iter_mut().for_each(|ways| self.release(accumulator, ways));
            }
            _ => sides = self.split_atom(cond, ways)?,
        }
        Ok(sides)
    }

    fn split_atom(&mut self, cond: &Cond, ways: Ways) -> Result<[Ways; 2], Stop> {
        let mut sides = [Vec::new(), Vec::new()];
        let is_open = |way: &Way| !matches!(cond, Cond::Is(..)) || self.eval().test(&way.now, cond).certain().is_none();
        let mut todo = if ways.iter().any(is_open) { self.limited(ways)? } else { ways };
        todo.reverse();
        while let Some(way) = todo.pop() {
            self.budget.tick()?;
            let simple = match cond {
                Cond::Is(..) => cond.clone(),
                _ => simplified(cond, self.eval(), &way.now),
            };
            match &simple {
                Cond::Const(holds) => sides[usize::from(!holds)].push(way),
                Cond::Is(var, values) => way
                    .split(*var, values, &self.system.domains)
                    .into_iter()
                    .zip(&mut sides)
                    .for_each(|(way, side)| side.extend(way)),
                _ => todo.extend(self.closer_to(&simple, way)?),
            }
        }
        Ok(sides)
    }

    /// Splits a way by one of the variables that keep a condition from being a test of a single one.
    fn closer_to(&mut self, cond: &Cond, way: Way) -> Result<Ways, Stop> {
        let Cond::Within { things, .. } = cond else {
            let mut reads = Vec::new();
            cond.each_read(&mut |read| reads.push(read));
            return self.pin_one(&reads, way);
        };
        let [Expr::Const(mut inner), Expr::Const(outer)] = **things else {
            let mut reads = Vec::new();
            things.iter().for_each(|thing| thing.each_read(&mut |read| reads.push(read)));
            return self.pin_one(&reads, way);
        };
        // Climb to the first room that is not known. Only those of its values that may lead to `outer` differ.
        let eval = self.eval();
        for _ in 0..=self.task.model.rooms {
            let parents = eval.get(&way.now, inner as VarId);
            let Some(parent) = parents.only() else {
                let leads_there =
                    |room: &Value| *room == outer || eval.surroundings(&way.now, &Values::one(*room)).contains(outer);
                let leading: Values = parents.iter().filter(leads_there).collect();
                let rest =
                    way.clone().split(inner as VarId, &leading, &self.system.domains).into_iter().nth(1).flatten();
                return Ok(leading
                    .iter()
                    .map(|room| way.pinned(inner as VarId, room, &self.system.domains))
                    .chain(rest)
                    .collect());
            };
            inner = parent;
        }
        // The rooms are inside one another in a circle, as they are in no real state.
        Ok(Vec::new())
    }

    /// One way for each value of one of the variables read.
    fn pin_one(&mut self, reads: &[Read], way: Way) -> Result<Ways, Stop> {
        let eval = self.eval();
        let vars = reads.iter().filter_map(|read| {
            if let Read::Var(var) = read { Some((eval.get(&way.now, *var).len(), *var)) } else { None }
        });
        let Some((count, var)) = vars.filter(|(count, _)| *count > 1).min_by_key(|&(count, var)| (var != YOU, count))
        else {
            return Ok(Vec::new());
        };
        let values = eval.get(&way.now, var).clone();
        self.widest = self.widest.max(Some((count, var)));
        self.budget.hold((count as usize).saturating_mul(8 * size_of::<Way>()))?;
        Ok(values.iter().map(|value| way.pinned(var, value, &self.system.domains)).collect())
    }

    /// Works a sum down to a few variables, in an accumulator if need be, which the caller must release.
    fn evaluate(&mut self, sum: &Expr, mut ways: Ways) -> Result<(Expr, Option<VarId>, Ways), Stop> {
        let (constant, mut terms) = match sum {
            Expr::Sum(constant, terms) => (*constant, terms.clone()),
            Expr::Truth(_) => (0, vec![(1, sum.clone())]),
            _ => return Ok((sum.clone(), None, ways)),
        };
        let members = tally_members(&terms);
        if let Some(tally) = self.system.tallies.iter().find(|tally| tally.members == members) {
            terms.retain(|term| tally_member(term).is_none());
            terms.push((1, Expr::Var(tally.var)));
        }
        if terms.len() <= 2 && terms.iter().all(|(_, term)| matches!(term, Expr::Var(_))) {
            return Ok((Expr::sum(terms.into_iter().chain([(1, Expr::Const(constant))])), None, ways));
        }

        if self.sums_open == self.accumulators.len() {
            let fresh = self.add_var(Values::none().complement(), 0);
            self.accumulators.push(fresh);
        }
        let accumulator = self.accumulators[self.sums_open];
        self.sums_open += 1;
        ways.iter_mut().for_each(|way| way.know(accumulator, Values::one(0)));
        for (sign, term) in terms {
            let plus = |term: Expr| Expr::sum([(1, Expr::Var(accumulator)), (sign, term)]);
            ways = match term {
                Expr::Truth(cond) => {
                    let [holds, fails] = self.split(&cond, ways)?;
                    [self.store(accumulator, &plus(Expr::Const(1)), holds)?, fails].concat()
                }
                term => self.store(accumulator, &plus(term), ways)?,
            };
        }
        self.sums_open -= 1;
        Ok((Expr::sum([(1, Expr::Var(accumulator)), (1, Expr::Const(constant))]), Some(accumulator), ways))
    }

    fn release(&self, accumulator: Option<VarId>, ways: &mut Ways) {
        accumulator.inspect(|&accumulator| {
            ways.iter_mut().for_each(|way| way.change(accumulator, Change::To(0), &self.system.domains))
        });
    }

    fn assign(&mut self, var: VarId, value: &Expr, ways: Ways) -> Result<Ways, Stop> {
        let (value, accumulator, mut ways) = self.evaluate(value, ways)?;
        let tallies = self.tallied.get(&var).cloned().unwrap_or_default();
        // A value that reads a tally must be worked out before the tally changes, so it is pinned first.
        if !tallies.is_empty() && value != Expr::Var(var) {
            ways = self.limited(ways)?;
            let mut done = Vec::new();
            for (way, new) in self.each_value(&value, ways)? {
                let mut ways = vec![way];
                for (tally, counted) in &tallies {
                    let step =
                        |was_counted: bool| Change::By(Value::from(counted.contains(new)) - Value::from(was_counted));
                    let sides = ways
                        .into_iter()
                        .flat_map(|way| way.split(var, counted, &self.system.domains).into_iter().zip([true, false]));
                    ways = sides
                        .filter_map(|(way, was_counted)| {
                            Some(way?.changed(*tally, step(was_counted), &self.system.domains))
                        })
                        .collect();
                }
                done.extend(
                    ways.into_iter()
                        .map(|way| way.changed(var, Change::To(new), &self.system.domains))
                        .filter(Way::is_possible),
                );
            }
            ways = done;
        } else {
            ways = self.store(var, &value, ways)?;
        }
        self.release(accumulator, &mut ways);
        Ok(ways)
    }

    fn store(&mut self, var: VarId, value: &Expr, ways: Ways) -> Result<Ways, Stop> {
        let ways =
            if matches!(value, Expr::Const(_)) && !ways.iter().any(Way::is_full) { ways } else { self.limited(ways)? };
        let (change, rest): (fn(Value) -> Change, _) = match value {
            Expr::Var(same) if *same == var => return Ok(ways),
            Expr::Sum(constant, terms) if terms[0] == (1, Expr::Var(var)) => {
                (Change::By, Expr::sum(terms[1..].iter().cloned().chain([(1, Expr::Const(*constant))])))
            }
            _ => (Change::To, value.clone()),
        };
        let changed = self
            .each_value(&rest, ways)?
            .into_iter()
            .map(|(way, value)| way.changed(var, change(value), &self.system.domains));
        Ok(changed.filter(Way::is_possible).collect())
    }

    /// Splits ways until an expression has one value on each.
    fn each_value(&mut self, expr: &Expr, mut todo: Ways) -> Result<Vec<(Way, Value)>, Stop> {
        let mut done = Vec::new();
        while let Some(way) = todo.pop() {
            self.budget.tick()?;
            match simplified_expr(expr, self.eval(), &way.now) {
                Expr::Const(value) => done.push((way, value)),
                open => {
                    let mut reads = Vec::new();
                    open.each_read(&mut |read| reads.push(read));
                    todo.extend(self.pin_one(&reads, way)?);
                    self.budget.hold((todo.len() + done.len()) * 8 * size_of::<Way>())?;
                }
            }
        }
        Ok(done)
    }
}

/// A count of things whose test is only whether there are none, where no tally can keep it.
fn as_junction(sum: &Expr, values: &Values) -> Option<Cond> {
    let Expr::Sum(constant, terms) = sum else { return None };
    let counted = |term: &(Sign, Expr)| {
        if let (1, Expr::Truth(cond)) = term { tally_member(term).is_none().then(|| (**cond).clone()) } else { None }
    };
    let (any, some) = (
        Cond::any(terms.iter().map(counted).collect::<Option<Vec<_>>>()?),
        Values::between(constant + 1, constant + terms.len() as Value),
    );
    match values.contains(*constant) {
        true => (!some.overlaps(values)).then(|| any.negated()),
        false => some.is_subset(values).then_some(any),
    }
}

fn tally_member((sign, term): &(Sign, Expr)) -> Option<(VarId, Values)> {
    match term {
        Expr::Truth(cond) if *sign == 1 => {
            if let Cond::Is(var, values) = &**cond {
                Some((*var, values.clone()))
            } else {
                None
            }
        }
        _ => None,
    }
}

fn tally_members(terms: &[(Sign, Expr)]) -> Vec<(VarId, Values)> {
    terms.iter().filter_map(tally_member).collect()
}
