//! The relaxed story as a graph of "and" and "or" nodes, built from the statements, never from the ways through them.

use super::{Progress, UNREACHED};
use crate::budget::{Budget, Stop};
use crate::dataflow::{Evaluator, Facts};
use crate::model::*;
use hashbrown::HashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::rc::Rc;

pub type NodeId = u32;
pub const TRUE: NodeId = 0;
const FALSE: NodeId = 1;

/// A variable with more values than this is not followed: every test of it may go either way.
const MOST_VALUES: u64 = 4096;
const MOST_EDGES: usize = 8_000_000;

/// A move or a stage of the turn.
pub struct Actor {
    pub action: Option<ActionId>,
    /// Whether no other move writes just the variables that it does.
    pub is_milestone: bool,
}

/// An "and" that costs a turn, and makes a variable take a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Effect {
    pub actor: u32,
    var: u32,
}

pub struct Graph {
    pub goal: NodeId,
    pub actors: Vec<Actor>,
    /// Each node before any is reached.
    pub fresh: Vec<Progress>,
    nodes: Vec<Node>,
    /// The nodes that each feeds, and whether they are "and"s.
    users: Vec<(NodeId, bool)>,
    user_starts: Vec<u32>,
    facts: Vec<(VarId, Cases)>,
}

struct Node {
    is_and: bool,
    inputs: Inputs,
    effect: Option<Effect>,
}

type Inputs = SmallVec<[NodeId; 4]>;
/// For each value that something may have, sorted, the node for its having it.
type Cases = Rc<[(Value, NodeId)]>;

impl Graph {
    pub fn of(task: &Task, budget: &Budget) -> Result<Option<Graph>, Stop> {
        let mut builder = Builder::new(task);
        let writes: Vec<Vec<VarId>> = task.moves.iter().map(|candidate| task.writes(&candidate.body)).collect();
        let mut kinds: HashMap<&[VarId], usize> = HashMap::new();
        writes.iter().for_each(|vars| *kinds.entry(vars).or_default() += 1);
        let moves = task.moves.iter().zip(&writes).map(|(candidate, vars)| {
            let actor = Actor { action: Some(candidate.action), is_milestone: kinds[&vars[..]] == 1 };
            (actor, Cond::Is(YOU, candidate.scope.clone()), &candidate.body[..])
        });
        let stages = task
            .after_turn
            .chunks(1)
            .map(|stage| (Actor { action: None, is_milestone: false }, Cond::Const(true), stage));
        let mut actors = Vec::new();
        for (actor, scope, body) in moves.chain(stages) {
            let before = builder.edges;
            builder.actor(actors.len() as u32, &scope, body);
            actors.push(actor);
            budget.spend(1 + builder.edges - before)?;
        }
        let goal = builder.cond(&task.goal, true);
        Ok((builder.edges <= MOST_EDGES).then(|| builder.finish(goal, actors)))
    }

    pub fn facts_of(&self, read: impl Fn(VarId) -> Value) -> impl Iterator<Item = NodeId> {
        self.facts.iter().filter_map(move |(var, cases)| case(cases, read(*var)))
    }

    pub fn users(&self, node: NodeId) -> &[(NodeId, bool)] {
        &self.users[self.user_starts[node as usize] as usize..self.user_starts[node as usize + 1] as usize]
    }

    pub fn is_and(&self, node: NodeId) -> bool {
        self.nodes[node as usize].is_and
    }

    pub fn inputs(&self, node: NodeId) -> &[NodeId] {
        &self.nodes[node as usize].inputs
    }

    pub fn is_effect(&self, node: NodeId) -> bool {
        self.nodes[node as usize].effect.is_some()
    }

    pub fn is_milestone(&self, node: NodeId) -> bool {
        self.nodes[node as usize].effect.is_some_and(|effect| self.actors[effect.actor as usize].is_milestone)
    }

    pub fn is_walk(&self, node: NodeId) -> bool {
        self.nodes[node as usize].effect.is_some_and(|effect| effect.var as VarId == YOU)
    }

    pub fn is_room_of_you(&self, node: NodeId) -> bool {
        let rooms = self.facts.first().filter(|(var, _)| *var == YOU);
        rooms.is_some_and(|(_, rooms)| (rooms[0].1..=rooms[rooms.len() - 1].1).contains(&node))
    }

    pub fn effect(&self, node: NodeId) -> Effect {
        self.nodes[node as usize].effect.unwrap_or(Effect { actor: 0, var: 0 })
    }
}

fn case(cases: &Cases, value: Value) -> Option<NodeId> {
    cases.binary_search_by_key(&value, |case| case.0).ok().map(|at| cases[at].1)
}

struct Builder<'t> {
    task: &'t Task<'t>,
    nodes: Vec<Node>,
    edges: usize,
    shared: HashMap<(bool, Inputs), NodeId>,
    /// For each variable that is followed, the node for each value.
    facts: Vec<Option<Cases>>,
    /// The variables that the body being read has written so far, as its later statements see them.
    written: HashMap<VarId, Option<Cases>>,
    /// What it may have written: the variable, the value, and the node for that.
    writes: Vec<(VarId, Value, NodeId)>,
    /// Conditions on variables as a turn finds them.
    tests: HashMap<(Cond, bool), NodeId>,
    branches_open: usize,
}

impl<'t> Builder<'t> {
    fn new(task: &'t Task) -> Self {
        let mut builder = Builder {
            task,
            nodes: Vec::new(),
            edges: 0,
            shared: HashMap::new(),
            facts: Vec::new(),
            written: HashMap::new(),
            writes: Vec::new(),
            tests: HashMap::new(),
            branches_open: 0,
        };
        for _ in [TRUE, FALSE] {
            builder.node(false, Inputs::new(), None);
        }
        for domain in &task.domains {
            let mut fact =
                |value| (value, if domain.only().is_some() { TRUE } else { builder.node(false, Inputs::new(), None) });
            let cases = (domain.len() <= MOST_VALUES).then(|| domain.iter().map(&mut fact).collect());
            builder.facts.push(cases);
        }
        builder
    }

    fn node(&mut self, is_and: bool, inputs: Inputs, effect: Option<Effect>) -> NodeId {
        self.edges += 1 + inputs.len();
        if self.is_full() {
            return TRUE;
        }
        self.nodes.push(Node { is_and, inputs, effect });
        self.nodes.len() as NodeId - 1
    }

    /// Once it is, the graph is thrown away, so what is still built need not be right.
    fn is_full(&self) -> bool {
        self.edges > MOST_EDGES
    }

    fn junction(&mut self, is_and: bool, inputs: impl IntoIterator<Item = NodeId>) -> NodeId {
        let (neutral, decisive) = if is_and { (TRUE, FALSE) } else { (FALSE, TRUE) };
        let mut inputs: Inputs = inputs.into_iter().filter(|&input| input != neutral).collect();
        inputs.sort_unstable();
        inputs.dedup();
        match inputs[..] {
            [] => neutral,
            [only] => only,
            [first, ..] if first == decisive || self.is_full() => decisive,
            _ => self.shared.get(&(is_and, inputs.clone())).copied().unwrap_or_else(|| {
                let node = self.node(is_and, inputs.clone(), None);
                self.shared.insert((is_and, inputs), node);
                node
            }),
        }
    }

    fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.junction(true, [a, b])
    }

    fn or(&mut self, inputs: impl IntoIterator<Item = NodeId>) -> NodeId {
        self.junction(false, inputs)
    }

    fn actor(&mut self, actor: u32, scope: &Cond, body: &[Stmt]) {
        let entry = self.cond(scope, true);
        let exit = self.block(body, entry);
        self.written.clear();
        for (var, value, node) in std::mem::take(&mut self.writes) {
            let fact = self.facts[var].as_ref().and_then(|cases| case(cases, value));
            if let Some(fact) = fact.filter(|&fact| fact != TRUE && exit != FALSE && node != FALSE) {
                let inputs = if node == TRUE || node == exit {
                    Inputs::from_slice(&[exit])
                } else {
                    Inputs::from_slice(&[exit, node])
                };
                let effect = self.node(true, inputs, Some(Effect { actor, var: var as u32 }));
                self.nodes[fact as usize].inputs.push(effect);
            }
        }
    }

    /// The node for getting through a block, given the one for getting to it.
    fn block(&mut self, block: &[Stmt], entry: NodeId) -> NodeId {
        let mut at = entry;
        for stmt in block {
            if at == FALSE || self.is_full() {
                break;
            }
            at = match &stmt.kind {
                StmtKind::Say(_) | StmtKind::Mark(_) | StmtKind::Assert(..) => at,
                StmtKind::Set(var, value) => {
                    self.set(*var, value, at);
                    at
                }
                StmtKind::Guard(cond, _) => {
                    let holds = self.cond(cond, true);
                    self.and(at, holds)
                }
                StmtKind::If(arms, otherwise) => {
                    let (mut ways, mut rest) = (Vec::new(), at);
                    for (cond, body) in arms {
                        let [holds, fails] = [true, false].map(|truth| self.cond(cond, truth));
                        ways.push((self.and(rest, holds), body));
                        rest = self.and(rest, fails);
                    }
                    ways.push((rest, otherwise));
                    self.branches(at, &ways)
                }
                StmtKind::Chance { then, otherwise, .. } => self.branches(at, &[(at, then), (at, otherwise)]),
                StmtKind::Call(routine) => self.block(&self.task.routines[*routine], at),
            };
        }
        at
    }

    fn branches(&mut self, entry: NodeId, ways: &[(NodeId, &Block)]) -> NodeId {
        self.branches_open += 1;
        let exits: Vec<NodeId> = ways.iter().map(|(entry, body)| self.block(body, *entry)).collect();
        self.branches_open -= 1;
        let has_no_guard = exits.iter().zip(ways).all(|(exit, (entry, _))| exit == entry);
        if has_no_guard { entry } else { self.or(exits) }
    }

    fn set(&mut self, var: VarId, value: &Expr, at: NodeId) {
        if self.facts[var].is_none() {
            return;
        }
        let domain = &self.task.domains[var];
        let mut cases: Vec<(Value, NodeId)> = match self.cases(value) {
            Some(cases) => cases.iter().copied().filter(|(value, _)| domain.contains(*value)).collect(),
            None => domain.iter().map(|value| (value, TRUE)).collect(),
        };
        self.edges += cases.len();
        // Outside any branch, getting to the end implies getting here, and the old value is gone.
        if self.branches_open > 0 {
            cases.iter_mut().for_each(|(_, node)| *node = self.and(at, *node));
        }
        self.writes.extend(cases.iter().map(|&(value, node)| (var, value, node)));
        if self.branches_open > 0 {
            cases.extend(self.read(var).iter().flat_map(|cases| cases.iter()));
        }
        let seen = self.merged(cases);
        self.written.insert(var, Some(seen));
    }

    fn read(&self, var: VarId) -> Option<Cases> {
        self.written.get(&var).unwrap_or(&self.facts[var]).clone()
    }

    fn merged(&mut self, mut cases: Vec<(Value, NodeId)>) -> Cases {
        self.edges += cases.len() / 4;
        cases.sort_unstable();
        cases.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, self.or(same.iter().map(|case| case.1)))).collect()
    }

    /// `None` if it may be anything.
    fn cases(&mut self, expr: &Expr) -> Option<Cases> {
        match expr {
            Expr::Const(value) => Some([(*value, TRUE)].into()),
            Expr::Var(var) => self.read(*var),
            Expr::Truth(cond) => Some([(0, self.cond(cond, false)), (1, self.cond(cond, true))].into()),
            Expr::LocationOf(thing) => {
                let mut cases = Vec::new();
                for &(room, is_it) in self.cases(thing)?.iter() {
                    cases.extend(
                        self.read(room as VarId)?.iter().map(|&(parent, is_there)| (parent, self.and(is_it, is_there))),
                    );
                }
                Some(self.merged(cases))
            }
            Expr::Sum(constant, terms) => self.sum(*constant, terms, None),
        }
    }

    /// The cases of a sum. If only `wanted` matters, partial sums whose fate is settled are run together.
    fn sum(&mut self, constant: Value, terms: &[(Sign, Expr)], wanted: Option<&Values>) -> Option<Cases> {
        let bounds = Evaluator::new(&self.task.domains).term_bounds(&Facts::default(), terms);
        let (mut least_left, mut most_left) = crate::dataflow::total(0, &bounds);
        let mut sums: Cases = [(constant, TRUE)].into();
        for ((sign, term), (least, most)) in terms.iter().zip(bounds) {
            let addends = self.cases(term)?;
            if (sums.len() * addends.len()) as u64 > 4 * MOST_VALUES || self.is_full() {
                return None;
            }
            (least_left, most_left) = (least_left - least, most_left - most);
            let mut stand_ins: BTreeMap<bool, Value> = BTreeMap::new();
            let mut cases = Vec::new();
            for (&(sum, is_sum), &(addend, is_addend)) in
                sums.iter().flat_map(|sum| addends.iter().map(move |addend| (sum, addend)))
            {
                let sum = sum + sign * addend;
                let outcomes = Values::between(sum + least_left, sum + most_left);
                let fate = wanted.and_then(|wanted| {
                    (outcomes.is_subset(wanted) || !outcomes.overlaps(wanted)).then(|| outcomes.overlaps(wanted))
                });
                cases.push((
                    fate.map_or(sum, |fate| *stand_ins.entry(fate).or_insert(sum)),
                    self.and(is_sum, is_addend),
                ));
            }
            sums = self.merged(cases);
        }
        Some(sums)
    }

    /// The node for a condition having the given truth.
    fn cond(&mut self, cond: &Cond, truth: bool) -> NodeId {
        let mut is_fresh = !matches!(cond, Cond::All(_) | Cond::Any(_) | Cond::Const(_));
        if is_fresh {
            cond.each_read(&mut |read| is_fresh &= matches!(read, Read::Var(var) if !self.written.contains_key(&var)));
        }
        if !is_fresh {
            return self.test(cond, truth).unwrap_or(TRUE);
        }
        let key = (cond.clone(), truth);
        self.tests.get(&key).copied().unwrap_or_else(|| {
            let node = self.test(cond, truth).unwrap_or(TRUE);
            self.tests.insert(key, node);
            node
        })
    }

    /// `None` if it may go either way.
    fn test(&mut self, cond: &Cond, truth: bool) -> Option<NodeId> {
        const MOST_ALTERNATIVES: usize = 512;
        let (cases, values) = match cond {
            Cond::Const(holds) => return Some(if *holds == truth { TRUE } else { FALSE }),
            Cond::All(parts) | Cond::Any(parts) => {
                let parts: Inputs = parts.iter().map(|part| self.cond(part, truth)).collect();
                return Some(self.junction(matches!(cond, Cond::All(_)) == truth, parts));
            }
            Cond::Same { things, holds } if *holds == truth => {
                let (a, b) = (self.cases(&things[0])?, self.cases(&things[1])?);
                return Some(self.meet(&a, &b));
            }
            Cond::Within { things, holds } if *holds == truth => return self.within(things),
            Cond::Same { .. } | Cond::Within { .. } => return None,
            Cond::Is(var, values) => (self.read(*var)?, values),
            Cond::Among(expr, values) => match &**expr {
                Expr::Sum(constant, terms) => (self.sum(*constant, terms, Some(values))?, values),
                expr => (self.cases(expr)?, values),
            },
        };
        if let Some(value) = values.only().filter(|_| truth) {
            return Some(case(&cases, value).unwrap_or(FALSE));
        }
        let ways: Inputs =
            cases.iter().filter(|(value, _)| values.contains(*value) == truth).map(|case| case.1).collect();
        let is_nearly_sure = ways.len() > MOST_ALTERNATIVES && ways.len() + 1 >= cases.len();
        (ways.len() < cases.len() && !is_nearly_sure).then(|| self.or(ways))
    }

    fn meet(&mut self, a: &Cases, b: &Cases) -> NodeId {
        let ways: Inputs = a.iter().filter_map(|&(room, in_a)| Some(self.and(in_a, case(b, room)?))).collect();
        self.or(ways)
    }

    /// Follows containment a few levels out, and past those allows anything.
    fn within(&mut self, [inner, outer]: &[Expr; 2]) -> Option<NodeId> {
        const LEVELS: usize = 3;
        let (outer, mut room) = (self.cases(outer)?, inner.clone());
        let mut ways = Inputs::new();
        for level in 1..=LEVELS {
            room = Expr::location_of(room);
            let rooms = self.cases(&room)?;
            ways.push(self.meet(&rooms, &outer));
            if level == LEVELS {
                let further = |&&(room, _): &&(Value, NodeId)| {
                    self.task.domains[room as VarId].only() != Some(OFFSCREEN as Value)
                };
                ways.extend(rooms.iter().filter(further).map(|case| case.1));
                ways.extend(case(&outer, OFFSCREEN as Value));
            }
        }
        Some(self.or(ways))
    }

    fn finish(self, goal: NodeId, actors: Vec<Actor>) -> Graph {
        // Only what can feed the goal is linked up.
        let (mut is_wanted, mut todo) = (vec![false; self.nodes.len()], vec![goal]);
        let mut links: Vec<(NodeId, NodeId)> = Vec::new();
        while let Some(node) = todo.pop() {
            if !std::mem::replace(&mut is_wanted[node as usize], true) {
                links.extend(self.nodes[node as usize].inputs.iter().map(|&input| (input, node)));
                todo.extend(&self.nodes[node as usize].inputs);
            }
        }
        links.sort_unstable();
        let fresh = |node: &Node| match node.is_and {
            true => Progress { cost: node.effect.is_some().into(), detail: node.inputs.len() as u32 },
            false => Progress { cost: UNREACHED, detail: TRUE },
        };
        let is_followed = |cases: &Cases| cases.len() > 1 && cases.iter().any(|case| is_wanted[case.1 as usize]);
        Graph {
            goal,
            actors,
            fresh: self.nodes.iter().map(fresh).collect(),
            users: links.iter().map(|&(_, user)| (user, self.nodes[user as usize].is_and)).collect(),
            user_starts: (0..=self.nodes.len() as NodeId)
                .map(|node| links.partition_point(|link| link.0 < node) as u32)
                .collect(),
            facts: self
                .facts
                .into_iter()
                .enumerate()
                .filter_map(|(var, cases)| Some((var, cases.filter(is_followed)?)))
                .collect(),
            nodes: self.nodes,
        }
    }
}
