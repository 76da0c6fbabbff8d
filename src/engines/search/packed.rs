//! The fast successor function: a task compiled to flat code that works on packed states.

use super::layout::{Layout, Pattern};
use super::{Key, ROUNDING, Space, Turn, Turns};
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::dataflow::Waits;
use crate::model::program::*;
use hashbrown::HashMap;
use smallvec::SmallVec;

type Address = u32;

enum Op {
    /// Drops the turn unless the test holds: the paper's error-state detection.
    Require(Test),
    JumpUnless(Test, Address),
    Jump(Address),
    /// Luck goes on, or jumps, each with its surprisal.
    Fork(Address, [f64; 2]),
    Put(Pattern),
    Assign(VarId, Expr),
    Call(RoutineId),
    /// Queues a script, unless its flag is set already.
    Wake(Pattern, RoutineId),
    Settle,
    /// The command is through, and the rest of the turn is at this address.
    AfterTurn(Address),
    Return,
}

enum Test {
    Matches(Pattern, bool),
    General(Cond),
}

struct Command {
    action: ActionId,
    scope: Values,
    needs: Vec<Test>,
    entry: Address,
}

pub struct Packed {
    layout: Layout,
    code: Vec<Op>,
    routines: Vec<Address>,
    start: Address,
    initial: Key,
    commands: Vec<Command>,
    /// Indices into `commands`: those of each room, those of many rooms, and that of each action.
    by_room: Vec<Vec<usize>>,
    widespread: Vec<usize>,
    by_action: HashMap<ActionId, usize>,
    waits: Vec<usize>,
    playing: Test,
    goal: Test,
}

/// One way through a turn, part done.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Machine {
    at: Address,
    returns: SmallVec<[Address; 4]>,
    queue: SmallVec<[Address; 4]>,
    state: SmallVec<[u64; 16]>,
}

impl Packed {
    pub fn new(task: &Task) -> Packed {
        let layout = Layout::new(&task.domains);
        let mut compiler = Compiler { task, layout: &layout, code: Vec::new() };
        let routines = task.routines.iter().map(|routine| compiler.body(routine, Op::Return)).collect();
        let start = compiler.body(&task.start, Op::Return);
        let after_turn = compiler.body(&task.after_turn, Op::Return);

        let (mut commands, mut by_room, mut widespread) =
            (Vec::new(), vec![Vec::new(); task.signature.holders], Vec::new());
        for (index, candidate) in task.moves.iter().enumerate() {
            candidate.scope.only().map_or(&mut widespread, |room| &mut by_room[room as usize]).push(index);
            let needs = candidate.needs.iter().filter(|(var, _)| *var != task.signature.ending);
            let needs = needs.map(|(var, values)| compiler.test(&Cond::Is(*var, values.clone()))).collect();
            let last = if candidate.takes_time { Op::AfterTurn(after_turn) } else { Op::Return };
            let entry = compiler.body(&candidate.body, last);
            commands.push(Command { action: candidate.action, scope: candidate.scope.clone(), needs, entry });
        }
        let by_action = commands.iter().enumerate().map(|(index, command)| (command.action, index)).collect();
        let (playing, goal, code) =
            (compiler.test(&task.signature.playing()), compiler.test(&task.goal), compiler.code);
        Packed {
            initial: layout.pack(|var| task.initial[var]),
            layout,
            code,
            routines,
            start,
            commands,
            by_room,
            widespread,
            by_action,
            waits: Waits::of(task, |_| true).free,
            playing,
            goal,
        }
    }

    /// An action that is accepted in this state and does nothing but pass the turn, if time can matter.
    pub fn wait(&self, state: &[u64]) -> Option<ActionId> {
        let room = self.layout.read(state, POSITION);
        self.waits
            .iter()
            .map(|&index| &self.commands[index])
            .find(|wait| wait.scope.contains(room))
            .map(|wait| wait.action)
    }

    pub fn pack(&self, read: impl Fn(VarId) -> Value) -> Key {
        self.layout.pack(read)
    }

    /// Visits each variable that differs between two states.
    #[inline]
    pub fn differences(&self, a: &[u64], b: &[u64], visit: impl FnMut(VarId)) {
        self.layout.differences(a, b, visit);
    }

    #[inline]
    fn holds(&self, test: &Test, state: &[u64]) -> bool {
        match test {
            Test::Matches(pattern, holds) => pattern.matches(state) == *holds,
            Test::General(cond) => cond.holds(&|var| self.layout.read(state, var)),
        }
    }

    /// Runs from `entry` every way that luck can go, and adds each that gets to the end to `out`.
    fn run(
        &self,
        entry: Address,
        state: &[u64],
        action: ActionId,
        out: &mut Turns,
        budget: &Budget,
    ) -> Result<(), Stop> {
        /// Past this many forks it pays to notice when different luck has led to the same point.
        const FEW_FORKS: Threshold = Threshold { usual: 16, tiny: 1 };
        const OPS_IN_A_STEP: usize = 16;
        let mut machine =
            Machine { at: entry, returns: SmallVec::new(), queue: SmallVec::new(), state: SmallVec::from_slice(state) };
        let mut luck: SmallVec<[bool; 16]> = SmallVec::new();
        let mut unlucky: SmallVec<[(Machine, usize, f64); 1]> = SmallVec::new();
        let (mut forks, mut forked_at) = (0, None::<HashMap<Machine, f64>>);
        let (mut ops_run, mut surprisal) = (0, 0.0);
        loop {
            ops_run += 1;
            let op = &self.code[machine.at as usize];
            machine.at += 1;
            let goes_on = match op {
                Op::Require(test) => self.holds(test, &machine.state),
                Op::JumpUnless(test, _) if self.holds(test, &machine.state) => true,
                Op::JumpUnless(_, to) | Op::Jump(to) => {
                    machine.at = *to;
                    true
                }
                Op::AfterTurn(to) => {
                    machine.at = *to;
                    !(out.is_one_wait_enough
                        && *machine.state == *state
                        && std::mem::replace(&mut out.has_waited, true))
                }
                Op::Fork(other, [lucky, _]) if out.dice.is_some() => {
                    if out.dice.as_mut().is_some_and(|dice| dice.f64() >= (-lucky).exp()) {
                        machine.at = *other;
                    }
                    true
                }
                Op::Fork(other, surprisals) => {
                    forks += 1;
                    budget.tick()?;
                    budget.hold(forks * 4 * (size_of::<Machine>() + size_of_val(state)))?;
                    let is_new = forks <= FEW_FORKS.get() || out.needs_every_luck || {
                        let least = forked_at.get_or_insert_default().entry(machine.clone()).or_insert(f64::INFINITY);
                        let is_better = least.is_infinite() || out.needs_likeliest && surprisal < *least - ROUNDING;
                        *least = least.min(surprisal);
                        is_better
                    };
                    if is_new {
                        unlucky.push((
                            Machine { at: *other, ..machine.clone() },
                            luck.len(),
                            surprisal + surprisals[1],
                        ));
                        surprisal += surprisals[0];
                        luck.push(true);
                    }
                    is_new
                }
                Op::Put(pattern) => {
                    pattern.write(&mut machine.state);
                    true
                }
                Op::Assign(var, value) => {
                    let value = value.value(&|var| self.layout.read(&machine.state, var));
                    self.layout.pattern(*var, value).write(&mut machine.state);
                    true
                }
                Op::Call(routine) => {
                    machine.returns.push(std::mem::replace(&mut machine.at, self.routines[*routine]));
                    true
                }
                Op::Wake(flag, routine) => {
                    if !flag.matches(&machine.state) {
                        flag.write(&mut machine.state);
                        machine.queue.push(self.routines[*routine]);
                    }
                    true
                }
                Op::Settle => {
                    if !machine.queue.is_empty() {
                        machine.returns.push(std::mem::replace(&mut machine.at, machine.queue.remove(0)) - 1);
                    }
                    true
                }
                Op::Return => match machine.returns.pop() {
                    Some(caller) => {
                        machine.at = caller;
                        true
                    }
                    None => out
                        .push(Turn { action, state: &machine.state, luck: &luck, surprisal }, budget)
                        .map(|()| false)?,
                },
            };
            if !goes_on {
                let Some((other, drawn, so_far)) = unlucky.pop() else { return budget.spend(ops_run / OPS_IN_A_STEP) };
                (machine, surprisal) = (other, so_far);
                luck.truncate(drawn);
                luck.push(false);
            }
        }
    }
}

impl Space for Packed {
    fn width(&self) -> usize {
        self.layout.width
    }

    fn begin(&self, out: &mut Turns, budget: &Budget) -> Result<(), Stop> {
        out.clear();
        self.run(self.start, &self.initial, 0, out, budget)
    }

    fn turns(&self, state: &[u64], only: Option<ActionId>, out: &mut Turns, budget: &Budget) -> Result<(), Stop> {
        out.clear();
        if !self.holds(&self.playing, state) {
            return Ok(());
        }
        let room = self.layout.read(state, POSITION);
        // The one wait that is kept should be a plain one, and not some command that happens to fail.
        let lists: [&[usize]; 3] = match only {
            Some(action) => [self.by_action.get(&action).map_or(&[], std::slice::from_ref), &[], &[]],
            None => {
                [if out.is_one_wait_enough { &self.waits } else { &[] }, &self.widespread, &self.by_room[room as usize]]
            }
        };
        for command in lists.into_iter().flatten().map(|&index| &self.commands[index]) {
            if command.needs.iter().all(|need| self.holds(need, state)) && command.scope.contains(room) {
                out.tried += 1;
                self.run(command.entry, state, command.action, out, budget)?;
            }
        }
        budget.spend(out.tried as usize)
    }

    fn value(&self, state: &[u64], var: VarId) -> Value {
        self.layout.read(state, var)
    }

    fn is_goal(&self, state: &[u64]) -> bool {
        self.holds(&self.goal, state)
    }
}

struct Compiler<'a> {
    task: &'a Task<'a>,
    layout: &'a Layout,
    code: Vec<Op>,
}

impl Compiler<'_> {
    fn body(&mut self, block: &[Stmt], last: Op) -> Address {
        let entry = self.code.len() as Address;
        self.block(block);
        self.code.push(last);
        entry
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Say(_) | StmtKind::Mark(_) | StmtKind::Assert(..) => {}
                StmtKind::Set(var, Expr::Const(value)) => {
                    let (pattern, signature) = (self.layout.pattern(*var, *value), self.task.signature);
                    self.code.push(match (signature.roles[*var], value) {
                        (Role::Waiting(script), 1) => Op::Wake(pattern, signature.scripts[script].routine),
                        _ => Op::Put(pattern),
                    })
                }
                StmtKind::Set(var, value) => self.code.push(Op::Assign(*var, value.clone())),
                StmtKind::Guard(cond, _) => {
                    for part in cond.conjuncts() {
                        self.code.push(Op::Require(self.test(part)));
                    }
                }
                StmtKind::If(arms, otherwise) => {
                    let mut ends = Vec::new();
                    for (cond, body) in arms {
                        let tests: Vec<usize> =
                            cond.conjuncts().iter().map(|part| self.jump(Op::JumpUnless(self.test(part), 0))).collect();
                        self.block(body);
                        ends.push(self.jump(Op::Jump(0)));
                        self.land(&tests);
                    }
                    self.block(otherwise);
                    self.land(&ends);
                }
                StmtKind::Chance { odds, then, otherwise } => {
                    let surprisals = [true, false].map(|lucky| -odds.of(lucky).ln());
                    let fork = self.jump(Op::Fork(0, surprisals));
                    self.block(then);
                    let end = self.jump(Op::Jump(0));
                    self.land(&[fork]);
                    self.block(otherwise);
                    self.land(&[end]);
                }
                StmtKind::Call(routine) => self.code.push(Op::Call(*routine)),
                StmtKind::Settle(_) => self.code.push(Op::Settle),
            }
        }
    }

    /// Adds a jump whose target [`Compiler::land`] fills in later.
    fn jump(&mut self, op: Op) -> usize {
        self.code.push(op);
        self.code.len() - 1
    }

    fn land(&mut self, jumps: &[usize]) {
        let here = self.code.len() as Address;
        for &jump in jumps {
            if let Op::JumpUnless(_, to) | Op::Jump(to) | Op::Fork(to, _) = &mut self.code[jump] {
                *to = here;
            }
        }
    }

    fn test(&self, cond: &Cond) -> Test {
        if let Cond::Is(var, values) = cond {
            let domain = &self.task.domains[*var];
            for (holds, side) in [(true, domain.intersection(values)), (false, domain.without(values))] {
                if let Some(value) = side.only() {
                    return Test::Matches(self.layout.pattern(*var, value), holds);
                }
            }
        }
        Test::General(cond.clone())
    }
}
