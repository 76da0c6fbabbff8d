//! Builds the graph from the statements, never from the ways through them.

use super::bands::{self, Band};
use super::graph::{Effect, FALSE, Graph, Inputs, Node, NodeId, NodeKind, TRUE};
use super::reading::{Cases, DROPPED, Reader, Written};
use super::shopping::Recipe;
use super::stocks::Stocks;
use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::dataflow::{Evaluator, Facts};
use crate::model::program::*;
use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;

pub struct Relaxed {
    pub graph: Graph,
    pub goal: NodeId,
    pub ending: VarId,
    /// The nodes that a state's values reach. the player is there twice: see [`Builder::rest`].
    pub facts: Vec<(VarId, Cases)>,
    pub meanings: HashMap<NodeId, (VarId, Band)>,
    pub bands: Vec<Vec<Band>>,
    /// The variables, clocks and stocks aside, that have a band of several values.
    pub wide: Vec<VarId>,
    /// For each variable, whether taking and dropping write it, or chores do.
    pub errands: Vec<bool>,
    /// The facts that a thing which can be taken and dropped is in hand.
    pub held: HashMap<NodeId, VarId>,
    /// The facts that are about the puzzles, and not about places or the time.
    pub prospects: Vec<NodeId>,
    /// Each thing with a room where its lying makes a difference, and the node for leaving it there.
    pub places: IndexMap<(VarId, Value), NodeId>,
    pub stocks: Stocks,
    pub recipes: Vec<Recipe>,
}

/// The conditions of each kind that a way remembers.
const MOST_HELD: Threshold = Threshold { usual: 16, tiny: 1 };

/// One way into a body, part done.
#[derive(Clone)]
struct Branch<'t> {
    at: NodeId,
    known: Facts,
    /// The conditions of the arms passed over. They join `at` as late as they can, when the most is known: whether
    /// "unless the guard is here" asks for anything depends on which room a later arm wants the player in.
    unless: Vec<&'t Cond>,
    /// Those that have joined it and still fail. They join it again when more is known of what they read.
    denied: Vec<&'t Cond>,
    /// Conditions that have held since the last write.
    holding: Vec<&'t Cond>,
    /// Whether the turn may have been undone since the branch began.
    is_guarded: bool,
    deed: Option<u32>,
}

#[derive(Default)]
struct Deed {
    action: Option<ActionId>,
    /// Whether it brings in a thing that it has not seen to be in play, which taking and dropping never do.
    conjures: bool,
    /// Each variable that it may leave changed, with the band and the node for that.
    writes: Vec<(VarId, Band, NodeId)>,
}

struct Builder<'t> {
    reader: Reader<'t>,
    eval: Evaluator<'t>,
    deeds: Vec<Deed>,
    /// While true, moving the player or ending the story bars the way.
    must_stay: bool,
    fatal: HashSet<StmtId>,
    /// The variables that the body has assigned to so far, each with the node for getting there.
    assigned: Vec<(VarId, NodeId)>,
}

/// `None` if the task is too large to be worth it.
pub fn relax(task: &Task, budget: &Budget) -> Result<Option<Relaxed>, Stop> {
    let clocks = bands::clocks(task);
    let stocks = Stocks::of(task, &clocks);
    let is_coarse = |var: VarId| clocks[var] || stocks.is_stock[var];
    let bands = bands::bands(task, is_coarse);
    let reader = Reader::new(task, &bands);
    let mut builder = Builder {
        reader,
        eval: Evaluator::new(&task.domains),
        deeds: Vec::new(),
        must_stay: false,
        assigned: Vec::new(),
        fatal: super::traps::fatal_statements(task, budget)?,
    };
    for stage in task.after_turn.chunks(1) {
        builder.act(None, &task.signature.playing(), stage, budget)?;
    }
    for script in task.signature.scripts.iter().filter(|script| task.domains[script.waiting].contains(1)) {
        builder.act(None, &is_waiting(script.waiting), &task.routines[script.routine], budget)?;
    }
    let goal = builder.reader.cond(&task.goal, true, &Facts::default());
    builder.reader.facts[POSITION] = builder.rest(budget)?;
    let mut recipes = Vec::new();
    for &Move { action, ref scope, ref body, .. } in &task.moves {
        let end = builder.act(Some(action), &Cond::Is(POSITION, scope.clone()), body, budget)?;
        let gains = builder.assigned.iter().filter(|&&(var, _)| stocks.is_filled_by(var, action));
        let gain = builder.reader.graph.any(gains.map(|&(_, node)| node));
        if gain != FALSE {
            let node = builder.reader.graph.and(gain, end);
            recipes.push(Recipe { action, node, changes: stocks.chores[&action].clone() });
        }
    }
    let errands = builder.add_effects(&clocks, &stocks);
    let mut reader = builder.reader;
    let mut places = std::mem::take(&mut reader.places);
    places.retain(|&(thing, room)| thing < task.signature.places && errands[thing] && room > CARRIED);
    let mut delivery =
        |(thing, room): (VarId, Value)| reader.among(&reader.facts[thing].clone()[..1], &Values::one(room));
    let deliveries: Vec<NodeId> = places.iter().copied().map(&mut delivery).collect();
    let Reader { mut graph, facts, visited, .. } = reader;
    if graph.is_full() {
        return Ok(None);
    }
    let wanted = facts.iter().flat_map(|cases| cases.iter().map(|case| case.1)).chain([goal]);
    let numbers = graph.keep_for(wanted.chain(deliveries.iter().copied()).chain(recipes.iter().map(|own| own.node)));
    recipes.iter_mut().for_each(|recipe| recipe.node = numbers[recipe.node as usize]);
    let renumbered = |(var, cases): (VarId, Cases)| {
        let cases: Cases = cases.iter().map(|&(band, node)| (band, numbers[node as usize])).collect();
        cases.iter().any(|case| case.1 > FALSE).then_some((var, cases))
    };
    let facts: Vec<_> = facts.into_iter().enumerate().chain([(POSITION, visited)]).filter_map(renumbered).collect();
    let each =
        || facts.iter().flat_map(|(var, cases)| cases.iter().enumerate().map(move |(nth, case)| (*var, nth, *case)));
    let is_held = |var: VarId, band: Band| errands[var] && var < task.signature.places && band.0 == CARRIED;
    let is_prospect = |&(var, nth, (band, _)): &(VarId, usize, (Band, NodeId))| {
        /// A wide counter must not outweigh all the rest.
        const MOST_OF_ONE: usize = 12;
        let is_puzzle = var != POSITION && var != task.signature.ending && !clocks[var];
        is_puzzle && nth < MOST_OF_ONE && band != DROPPED && (!errands[var] || band.0 <= CARRIED)
    };
    Ok(Some(Relaxed {
        goal: numbers[goal as usize],
        ending: task.signature.ending,
        meanings: each().map(|(var, _, (band, node))| (node, (var, band))).collect(),
        held: each().filter(|&(var, _, (band, _))| is_held(var, band)).map(|(var, _, (_, node))| (node, var)).collect(),
        prospects: each().filter(is_prospect).map(|(.., (_, node))| node).collect(),
        wide: (0..bands.len())
            .filter(|&var| !is_coarse(var) && bands[var].iter().any(|band| band.0 < band.1))
            .collect(),
        places: places.into_iter().zip(deliveries.iter().map(|&node| numbers[node as usize])).collect(),
        graph,
        facts,
        bands,
        errands,
        stocks,
        recipes,
    }))
}

impl<'t> Builder<'t> {
    /// Gives the node for getting to the end of the body.
    fn act(
        &mut self,
        action: Option<ActionId>,
        scope: &Cond,
        body: &'t [Stmt],
        budget: &Budget,
    ) -> Result<NodeId, Stop> {
        self.assigned.clear();
        let (before, nothing) = (self.reader.graph.edges, Facts::default());
        let Some(known) = self.eval.assume(nothing.clone(), scope, true) else { return Ok(FALSE) };
        let at = self.reader.cond(scope, true, &nothing);
        let way = self.branch(body, Branch::new(at, known));
        let (end, written) = way.map_or((FALSE, IndexMap::new()), |(way, written)| (way.at, written));
        for (var, written) in written {
            for (band, node, deed) in written.values {
                self.deeds[deed as usize].action = action;
                self.deeds[deed as usize].writes.push((var, band, node));
            }
        }
        budget.spend(1 + self.reader.graph.edges - before)?;
        Ok(end)
    }

    /// The rooms that a command can be given in: those that the player can get into and not be killed in or thrown out
    /// of by a thread. Many a puzzle is nothing but such a thread.
    fn rest(&mut self, budget: &Budget) -> Result<Cases, Stop> {
        const MOST_WORK: Threshold = Threshold { usual: 1 << 18, tiny: 8 };
        let (task, visited) = (self.reader.task, self.reader.visited.clone());
        let evicts =
            |stage: &&[Stmt]| task.writes(stage).iter().any(|&var| var == POSITION || var == task.signature.ending);
        let (stages, mut size): (Vec<&[Stmt]>, _) = (task.after_turn.chunks(1).filter(evicts).collect(), 0);
        stages.iter().for_each(|stage| walk(stage, &task.routines, &mut |_| size += 1));
        if size * visited.len() > MOST_WORK.get() {
            return Ok(visited);
        }
        budget.spend(size * visited.len())?;
        self.must_stay = true;
        let mut resting = |&(room, visit): &(Band, NodeId)| {
            let known =
                Facts::default().with(POSITION, Values::one(room.0)).with(task.signature.ending, Values::one(PLAYING));
            let stay = |stage: &&'t [Stmt]| {
                self.branch(stage, Branch::new(TRUE, known.clone())).map_or(FALSE, |(way, _)| way.at)
            };
            let stays: Inputs = stages.iter().map(stay).collect();
            let graph = &mut self.reader.graph;
            match graph.all(stays) {
                TRUE => (room, visit),
                stay => {
                    let inputs = Inputs::from_slice(&[graph.and(visit, stay)]);
                    (room, graph.add(Node { inputs, needs: 0, role: NodeKind::Room }))
                }
            }
        };
        let rooms = visited.iter().map(&mut resting).collect();
        self.must_stay = false;
        Ok(rooms)
    }

    /// The way out of a block and what it writes, unless there is none.
    fn branch(&mut self, block: &'t [Stmt], way: Branch<'t>) -> Option<(Branch<'t>, IndexMap<VarId, Written>)> {
        self.reader.written.push(IndexMap::new());
        let mut way = self.block(block, Branch { is_guarded: false, ..way });
        // What is still to be settled may read what the branch has written.
        if let Some(way) =
            way.as_mut().filter(|_| self.reader.written.last().is_some_and(|written| !written.is_empty()))
        {
            self.settle(way, 0);
        }
        let mut written = self.reader.written.pop()?;
        let way = way?;
        for value in written.values_mut().flat_map(|written| &mut written.values).filter(|_| way.is_guarded) {
            value.1 = self.reader.graph.and(value.1, way.at);
        }
        Some((way, written))
    }

    fn block(&mut self, block: &'t [Stmt], way: Branch<'t>) -> Option<Branch<'t>> {
        let task = self.reader.task;
        block.iter().try_fold(way, |way, stmt| match &stmt.kind {
            _ if way.at == FALSE || self.reader.graph.is_full() => None,
            StmtKind::Say(_) | StmtKind::Mark(_) | StmtKind::Assert(..) => Some(way),
            // Each script is a body of its own, which begins once its flag has been set.
            StmtKind::Settle(_) => Some(way),
            StmtKind::Set(var, _) if self.must_stay && (*var == POSITION || *var == task.signature.ending) => None,
            // A story that has just been won stays won, wherever the player ends up.
            StmtKind::Set(var, _)
                if self.fatal.contains(&stmt.id)
                    && !(*var == POSITION && self.reader.has_written(task.signature.ending)) =>
            {
                None
            }
            StmtKind::Set(var, value) => Some(self.set(*var, value, way)),
            StmtKind::Guard(cond, _) => Some(Branch { is_guarded: true, ..self.provided(cond, way)? }),
            StmtKind::Call(routine) => self.block(&task.routines[*routine], way),
            StmtKind::Chance { then, otherwise, .. } => {
                self.choose(vec![(way.clone(), then), (way.clone(), otherwise)], way)
            }
            StmtKind::If(arms, otherwise) => {
                const MOST_PASSED: Threshold = Threshold { usual: 12, tiny: 1 };
                let (mut ways, mut rest) = (Vec::new(), Some(way.clone()));
                for (cond, body) in arms {
                    let Some(mut passed) = rest else { break };
                    ways.extend(self.provided(cond, passed.clone()).map(|taken| (taken, body)));
                    passed.unless.push(cond);
                    self.settle(&mut passed, MOST_PASSED.get());
                    rest = self.eval.assume(passed.known, cond, false).map(|known| Branch { known, ..passed });
                }
                ways.extend(rest.map(|rest| (rest, otherwise)));
                self.choose(ways, way)
            }
        })
    }

    fn provided(&mut self, cond: &'t Cond, mut way: Branch<'t>) -> Option<Branch<'t>> {
        way.holding.extend(cond.conjuncts().iter().take(MOST_HELD.get().saturating_sub(way.holding.len())));
        let reads = self.reader.task.reads_of(cond);
        way.unless.extend(
            way.denied.extract_if(.., |denied| reads.iter().any(|&var| var != POSITION && is_read(var, denied))),
        );
        let known = self.eval.assume(way.known, cond, true)?;
        let holds = self.reader.cond(cond, true, &known);
        Some(Branch { at: self.reader.graph.and(way.at, holds), known, ..way })
    }

    /// Makes all but the last `left` of the conditions passed over a part of the way.
    fn settle(&mut self, way: &mut Branch<'t>, left: usize) {
        let due: Vec<&'t Cond> = way.unless.drain(..way.unless.len().saturating_sub(left)).collect();
        let cases = self.rooms_apart(&due, way);
        let in_rooms = |rooms: Option<Values>| {
            let (known, mut parts) = (
                rooms.iter().fold(way.known.clone(), |known, rooms| known.with(POSITION, rooms.clone())),
                Inputs::new(),
            );
            if let Some(rooms) = rooms {
                parts.extend(way.holding.iter().map(|part| self.reader.cond(part, true, &known)));
                parts.push(self.reader.cond(&Cond::Is(POSITION, rooms), true, &known));
            }
            for cond in &due {
                let open = cond.conjuncts().iter().filter(|part| !way.holding.contains(part));
                let ways: Inputs = open.map(|part| self.reader.cond(part, false, &known)).collect();
                parts.push(self.reader.graph.any(ways));
            }
            self.reader.graph.all(parts)
        };
        let ways: Inputs = cases.into_iter().map(in_rooms).collect();
        let fails = self.reader.graph.any(ways);
        way.at = self.reader.graph.and(way.at, fails);
        way.denied.extend(due.into_iter().take(MOST_HELD.get().saturating_sub(way.denied.len())));
    }

    /// The few rooms in which an arm that was passed over could have run, and then all the rest. A thing that is
    /// guarded where it lies cannot be taken there, however many rooms are free of the guard.
    fn rooms_apart(&self, passed: &[&Cond], way: &Branch) -> Vec<Option<Values>> {
        const FEW: u64 = 4;
        let all = self.eval.get(&way.known, POSITION);
        let mut apart = Values::none();
        if passed.iter().chain(&way.holding).any(|cond| is_about_here(cond)) {
            let rooms =
                passed.iter().filter_map(|cond| self.eval.assume(way.known.clone(), cond, true)?.forget(POSITION));
            apart = rooms
                .filter(|rooms| rooms.len() <= FEW && rooms != all)
                .fold(apart, |apart, rooms| apart.union(&rooms));
        }
        if apart.is_empty() {
            return vec![None];
        }
        let cases = apart.iter().map(Values::one).chain([all.without(&apart)]);
        cases.filter(|rooms| !rooms.is_empty()).map(Some).collect()
    }

    fn choose(&mut self, ways: Vec<(Branch<'t>, &'t Block)>, mut way: Branch<'t>) -> Option<Branch<'t>> {
        let count = ways.len();
        let mut ends: Vec<_> = ways.into_iter().filter_map(|(way, body)| self.branch(body, way)).collect();
        if ends.len() < count || ends.iter().any(|(end, _)| end.is_guarded) {
            ends.iter_mut().for_each(|(end, _)| self.settle(end, 0));
            way = Branch { at: self.reader.graph.any(ends.iter().map(|(end, _)| end.at)), is_guarded: true, ..way };
        }
        if ends.iter().any(|(_, written)| !written.is_empty()) {
            self.settle(&mut way, 0);
            way.holding.clear();
        }
        let mut joined: IndexMap<VarId, (Written, usize)> = IndexMap::new();
        let count = Some(ends.len()).filter(|&count| count > 0)?;
        for (var, written) in ends.into_iter().flat_map(|(_, written)| written) {
            let (all, sure) = joined.entry(var).or_default();
            self.reader.graph.edges += written.values.len() / 4;
            all.values.extend(written.values);
            *sure += usize::from(!written.may_be_unchanged);
        }
        let branch = self.reader.written.last_mut()?;
        for (var, (written, sure)) in joined {
            way.known.forget(var);
            way.denied.retain(|denied| !is_read(var, denied));
            match branch.get_mut(&var).filter(|_| sure < count) {
                Some(earlier) => earlier.values.extend(written.values),
                None => _ = branch.insert(var, Written { may_be_unchanged: sure < count, ..written }),
            }
        }
        Some(way)
    }

    fn set(&mut self, var: VarId, value: &Expr, mut way: Branch<'t>) -> Branch<'t> {
        self.settle(&mut way, 0);
        way.holding.clear();
        way.denied.retain(|denied| !is_read(var, denied));
        self.assigned.push((var, way.at));
        let deed = *way.deed.get_or_insert_with(|| {
            self.deeds.push(Deed::default());
            self.deeds.len() as u32 - 1
        });
        let is_in_play = way.known.known(var).is_some_and(|places| places.only() != Some(ROOT as Value));
        self.deeds[deed as usize].conjures |= var < self.reader.task.signature.places && !is_in_play;
        let anything = || Cases::from([(self.reader.task.domains[var].bounds().unwrap_or_default(), TRUE)]);
        let (anything, cases) = (anything(), self.reader.stored(value, &way.known));
        let cases = match cases {
            Some(cases) if var == POSITION => self.reader.spelled_out(&cases),
            Some(cases) => cases,
            // Only a number can be anything.
            None => anything,
        };
        let values = cases.iter().map(|&(band, node)| (band, self.reader.graph.and(way.at, node), deed)).collect();
        self.reader.written.last_mut().map(|branch| branch.insert(var, Written { values, may_be_unchanged: false }));
        let values = self.eval.values(&way.known, value);
        Branch { known: way.known.with(var, values), ..way }
    }

    /// Links each deed to the facts that it makes true, and says which variables errands write.
    fn add_effects(&mut self, clocks: &[bool], stocks: &Stocks) -> Vec<bool> {
        let vars_of = |deed: &Deed| deed.writes.iter().map(|write| write.0).collect::<std::collections::BTreeSet<_>>();
        let moves_to = |to: Band| -> HashSet<_> {
            let is_so = |&(var, band, _): &(VarId, Band, NodeId)| band == to && var < self.reader.task.signature.places;
            self.deeds.iter().filter(|deed| deed.writes.iter().any(is_so)).map(vars_of).collect()
        };
        // Taking a thing and dropping it write the same variables.
        let errands = &moves_to(DROPPED) & &moves_to((CARRIED, CARRIED));
        let mut written_by_errands = stocks.is_stock.clone();
        errands.iter().flatten().for_each(|&var| written_by_errands[var] = true);

        let fleeting = bands::fleeting(self.reader.task);
        let instant = self.reader.task.moves.iter().filter(|candidate| !candidate.takes_time);
        let instant: HashSet<ActionId> = instant.map(|candidate| candidate.action).collect();
        let Reader { graph, facts, visited, .. } = &mut self.reader;
        for (number, deed) in self.deeds.iter().enumerate() {
            let is_errand = errands.contains(&vars_of(deed)) && !deed.conjures;
            for &(var, band, node) in deed.writes.iter().filter(|write| write.2 != FALSE) {
                let is_routine = clocks[var] && deed.action.is_none() || stocks.is_routine(deed.action, var);
                let is_milestone = var != POSITION && !is_errand && !is_routine && !fleeting[var];
                let role = |fact| {
                    NodeKind::Effect(Effect { deed: number as u32, var, fact, action: deed.action, is_milestone })
                };
                // No thread follows a command that takes no time, and one that moves the player may be the last of its turn.
                let views = match (var, deed.action) {
                    (POSITION, Some(action)) if !instant.contains(&action) => [&visited[..], &[]],
                    (POSITION, _) => [&visited[..], &facts[var][..]],
                    _ => [&facts[var][..], &[]],
                };
                for cases in views {
                    let first = cases.partition_point(|case| case.0.1 < band.0);
                    for &(_, fact) in
                        cases[first..].iter().take_while(|case| case.0.0 <= band.1).filter(|case| case.1 != TRUE)
                    {
                        let effect =
                            graph.add(Node { inputs: Inputs::from_slice(&[node]), needs: 1, role: role(fact) });
                        graph.nodes[fact as usize].inputs.push(effect);
                    }
                }
            }
        }
        written_by_errands
    }
}

fn is_read(var: VarId, cond: &Cond) -> bool {
    let mut is_read = false;
    cond.each_read(&mut |read| is_read |= read == Read::Var(var) || read == Read::AnyHolder);
    is_read
}

fn is_about_here(cond: &Cond) -> bool {
    match cond {
        Cond::Same { things, .. } => things.contains(&Expr::POSITION),
        Cond::All(parts) | Cond::Any(parts) => parts.iter().any(is_about_here),
        _ => false,
    }
}

impl Branch<'_> {
    fn new(at: NodeId, known: Facts) -> Self {
        Branch { at, known, unless: Vec::new(), denied: Vec::new(), holding: Vec::new(), is_guarded: false, deed: None }
    }
}
