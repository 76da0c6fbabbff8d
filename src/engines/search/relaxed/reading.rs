//! Turns values and conditions into nodes, as they are at one point in a body.

use super::bands::Band;
use super::graph::{FALSE, Graph, Inputs, Node, NodeId, NodeKind, TRUE};
use crate::base::threshold::Threshold;
use crate::engines::dataflow::Facts;
use crate::model::program::*;
use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use std::sync::Arc;

/// Stands for any room that the player has been in. Following a dropped thing into each would cost things times rooms.
pub const DROPPED: Band = (Value::MIN, Value::MIN);
/// A set of values is worth naming one by one up to this size.
const FEW: usize = 4;

/// For each band that something may be in, sorted, the node for its being there.
pub type Cases = Arc<[(Band, NodeId)]>;

/// What one branch has done to a variable.
#[derive(Default)]
pub struct Written {
    /// The band, the node for writing it, and the deed.
    pub values: Vec<(Band, NodeId, u32)>,
    pub may_be_unchanged: bool,
}

pub struct Reader<'t> {
    pub task: &'t Task<'t>,
    pub graph: Graph,
    /// For each variable, its bands as the body finds them.
    pub facts: Vec<Cases>,
    /// Every room that the player gets into, even for a moment.
    pub visited: Cases,
    /// What the body has written so far, for each open branch.
    pub written: Vec<IndexMap<VarId, Written>>,
    /// Each thing with a room that some test asks for it to be in, or not to be in.
    pub places: IndexSet<(VarId, Value)>,
    deliveries: HashMap<[NodeId; 2], NodeId>,
}

impl<'t> Reader<'t> {
    pub fn new(task: &'t Task, bands: &[Vec<Band>]) -> Reader<'t> {
        let mut graph = Graph::new();
        let mut facts_of = |(var, bands): (VarId, &Vec<Band>)| {
            let role = if var == POSITION { NodeKind::Room } else { NodeKind::Plain };
            let dropped = (var != POSITION && task.signature.roles[var].holds_a_place()).then_some(DROPPED);
            match bands[..] {
                [only] => Cases::from([(only, TRUE)]),
                _ => (dropped.iter().chain(bands))
                    .map(|&band| (band, graph.add(Node { role, ..Node::default() })))
                    .collect(),
            }
        };
        let facts: Vec<Cases> = bands.iter().enumerate().map(&mut facts_of).collect();
        Reader {
            task,
            graph,
            visited: facts[POSITION].clone(),
            facts,
            written: Vec::new(),
            places: IndexSet::new(),
            deliveries: HashMap::new(),
        }
    }

    /// What the body has written to a variable, and whether it may still be as the body found it.
    fn writes(&self, var: VarId) -> (Vec<(Band, NodeId)>, bool) {
        let mut cases = Vec::new();
        for written in self.written.iter().rev().filter_map(|branch| branch.get(&var)) {
            cases.extend(written.values.iter().map(|&(band, node, _)| (band, node)));
            if !written.may_be_unchanged {
                return (cases, false);
            }
        }
        (cases, true)
    }

    pub fn has_written(&self, var: VarId) -> bool {
        self.written.iter().any(|branch| branch.contains_key(&var))
    }

    fn whole(&mut self, var: VarId) -> Cases {
        match self.writes(var) {
            (cases, true) if cases.is_empty() => self.facts[var].clone(),
            (mut cases, may_be_unchanged) => {
                cases.extend(self.facts[var].iter().filter(|_| may_be_unchanged));
                self.merged(cases)
            }
        }
    }

    fn read(&mut self, var: VarId, known: &Facts) -> Cases {
        let cases = self.whole(var);
        let Some(values) = known.known(var) else { return cases };
        let within = |&(band, node): &(Band, NodeId)| match band {
            DROPPED => values.overlaps(&self.task.domains[POSITION]).then_some((band, node)),
            _ => Some((values.intersection(&Values::between(band.0, band.1)).bounds()?, node)),
        };
        overlapping(&cases, values).iter().filter_map(within).collect()
    }

    fn merged(&mut self, mut cases: Vec<(Band, NodeId)>) -> Cases {
        self.graph.edges += cases.len() / 4;
        cases.retain(|case| case.1 != FALSE);
        cases.sort_unstable();
        cases
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, self.graph.any(same.iter().map(|case| case.1))))
            .collect()
    }

    /// The same cases, with each room that a dropped thing may be in named.
    pub fn spelled_out(&mut self, cases: &Cases) -> Cases {
        let Some((&(DROPPED, dropped), rest)) = cases.split_first() else { return cases.clone() };
        let rooms = self.visited.clone();
        let all = rooms.iter().map(|&(room, visit)| (room, self.graph.and(dropped, visit))).chain(rest.iter().copied());
        let all = all.collect();
        self.merged(all)
    }

    /// The same for a value that is to be stored.
    pub fn stored(&mut self, expr: &Expr, known: &Facts) -> Option<Cases> {
        let (mut cases, may_be_unchanged) = self.writes(POSITION);
        if *expr != Expr::POSITION || !may_be_unchanged || self.is_placed(known) {
            return self.cases(expr, known);
        }
        cases.push((DROPPED, TRUE));
        Some(self.merged(cases))
    }

    /// Whether the player is known to be in one of a few rooms.
    fn is_placed(&self, known: &Facts) -> bool {
        known
            .known(POSITION)
            .is_some_and(|rooms| rooms.len() <= FEW as u64 && rooms.len() < self.task.domains[POSITION].len())
    }

    /// `None` if it may be anything.
    fn cases(&mut self, expr: &Expr, known: &Facts) -> Option<Cases> {
        const MOST_SUMS: Threshold = Threshold { usual: 1 << 14, tiny: 4 };
        Some(match expr {
            Expr::Const(value) => [((*value, *value), TRUE)].into(),
            Expr::Var(var) => self.read(*var, known),
            Expr::Truth(cond) => {
                [((0, 0), self.cond(cond, false, known)), ((1, 1), self.cond(cond, true, known))].into()
            }
            Expr::LocationOf(thing) => {
                let (rooms, mut cases) = (self.cases(thing, known)?, Vec::new());
                for &((room, _), is_it) in self.spelled_out(&rooms).iter() {
                    let parents = self.read(room as VarId, known);
                    cases.extend(parents.iter().map(|&(parent, is_there)| (parent, self.graph.and(is_it, is_there))));
                }
                self.merged(cases)
            }
            Expr::Sum(constant, terms) => {
                let mut sums: Cases = [((*constant, *constant), TRUE)].into();
                for (sign, term) in terms {
                    let addends =
                        self.cases(term, known).filter(|addends| sums.len() * addends.len() <= MOST_SUMS.get())?;
                    let mut cases = Vec::new();
                    for (&(sum, is_sum), &((least, most), is_addend)) in
                        sums.iter().flat_map(|sum| addends.iter().map(move |addend| (sum, addend)))
                    {
                        let (least, most) = if *sign > 0 { (least, most) } else { (-most, -least) };
                        cases.push(((sum.0 + least, sum.1 + most), self.graph.and(is_sum, is_addend)));
                    }
                    sums = Some(self.merged(cases)).filter(|_| !self.graph.is_full())?;
                }
                sums
            }
        })
    }

    /// The node for a condition having the given truth.
    pub fn cond(&mut self, cond: &Cond, truth: bool, known: &Facts) -> NodeId {
        self.test(cond, truth, known).unwrap_or(TRUE)
    }

    /// `None` if it may go either way.
    fn test(&mut self, cond: &Cond, truth: bool, known: &Facts) -> Option<NodeId> {
        let wanted = |values: &Values| if truth { values.clone() } else { values.complement() };
        Some(match cond {
            _ if self.graph.is_full() => return None,
            Cond::Const(holds) => {
                if *holds == truth {
                    TRUE
                } else {
                    FALSE
                }
            }
            Cond::All(parts) if truth && !self.is_placed(known) && self.gathers(parts) => {
                let (rooms, places) = (self.read(POSITION, known), self.places.len());
                let mut in_room = |&((room, _), there): &(Band, NodeId)| {
                    let known = known.clone().surely_with(POSITION, Values::one(room));
                    let parts: Inputs = parts.iter().map(|part| self.cond(part, true, &known)).collect();
                    self.graph.all(parts.into_iter().chain([there]))
                };
                let ways: Inputs = rooms.iter().map(&mut in_room).collect();
                // Any room would do, so none is asked for.
                self.places.truncate(places);
                self.graph.any(ways)
            }
            Cond::All(parts) | Cond::Any(parts) => {
                let parts: Inputs = parts.iter().map(|part| self.cond(part, truth, known)).collect();
                if matches!(cond, Cond::All(_)) == truth { self.graph.all(parts) } else { self.graph.any(parts) }
            }
            Cond::Is(var, values) => self.is(*var, wanted(values), known),
            Cond::Among(expr, values) => match &**expr {
                Expr::Sum(constant, terms) if terms.iter().all(|(_, term)| matches!(term, Expr::Truth(_))) => {
                    self.count(*constant, terms, &wanted(values), known)
                }
                expr => {
                    let cases = self.cases(expr, known)?;
                    self.among(&cases, &wanted(values))
                }
            },
            Cond::Same { things, holds } => {
                let [a, b] = [self.cases(&things[0], known)?, self.cases(&things[1], known)?];
                for (thing, other) in [(&things[0], &b), (&things[1], &a)] {
                    if let (Expr::Var(thing), [((room, _), _)]) = (thing, &other[..]) {
                        self.places.insert((*thing, *room));
                    }
                }
                match (&a[..], &b[..], *holds == truth) {
                    (_, _, true) => self.meet(&a, &b, things.contains(&Expr::POSITION) && !self.is_placed(known)),
                    (&[((room, _), there)], other, _) | (other, &[((room, _), there)], _) if room != DROPPED.0 => {
                        let elsewhere = self.among(other, &Values::one(room).complement());
                        self.graph.and(there, elsewhere)
                    }
                    _ => return None,
                }
            }
            Cond::Within { things, holds } if *holds == truth => self.within(things, known)?,
            Cond::Within { .. } => return None,
        })
    }

    /// Whether several things must be here at once, which is more than each being somewhere that the player can go.
    fn gathers(&self, parts: &[Cond]) -> bool {
        const MOST_WORK: Threshold = Threshold { usual: 2048, tiny: 8 };
        fn wants_here(cond: &Cond) -> bool {
            match cond {
                Cond::Same { things, holds: true } => things.contains(&Expr::POSITION),
                Cond::Any(parts) => parts.iter().any(wants_here),
                _ => false,
            }
        }
        parts.iter().filter(|part| wants_here(part)).count() > 1 && parts.len() * self.visited.len() <= MOST_WORK.get()
    }

    fn is(&mut self, var: VarId, wanted: Values, known: &Facts) -> NodeId {
        /// A test with more ways than this to hold, and only one to fail, is not worth following.
        const MANY: Threshold<u64> = Threshold { usual: 512, tiny: 2 };
        let (cases, domain) = (self.whole(var), &self.task.domains[var]);
        self.places.extend(wanted.only().or(wanted.complement().only()).map(|room| (var, room)));
        let wanted = wanted.intersection(domain);
        // Narrowing a wide test would only make one more node that is nearly the same.
        let narrowed = known.known(var).map(|values| values.intersection(&wanted));
        let wanted = narrowed.filter(|values| values.len() <= FEW as u64).unwrap_or(wanted);
        let is_nearly_sure = cases.len() as u64 > MANY.get() && wanted.len() + 1 >= domain.len();
        if wanted == *domain || is_nearly_sure { TRUE } else { self.among(&cases, &wanted) }
    }

    pub fn among(&mut self, cases: &[(Band, NodeId)], wanted: &Values) -> NodeId {
        let mut ways = Inputs::new();
        for &(band, node) in overlapping(cases, wanted) {
            let rooms = || wanted.intersection(&self.task.domains[POSITION]);
            match band {
                DROPPED if rooms().len() <= FEW as u64 => {
                    let visits = self.among(&self.visited.clone(), &rooms());
                    ways.push(self.delivery(node, visits));
                }
                DROPPED => ways.push(node),
                _ => ways.extend(wanted.overlaps(&Values::between(band.0, band.1)).then_some(node)),
            }
        }
        self.graph.any(ways)
    }

    fn delivery(&mut self, dropped: NodeId, visit: NodeId) -> NodeId {
        let inputs = [dropped, visit];
        if inputs.iter().any(|&input| input <= FALSE) {
            return self.graph.all(inputs);
        }
        let node = || self.graph.add(Node { inputs: Inputs::from_slice(&inputs), needs: 2, role: NodeKind::Delivery });
        *self.deliveries.entry(inputs).or_insert_with(node)
    }

    /// A sum of truths needs enough of them to hold, and enough of them not to.
    fn count(&mut self, constant: Value, terms: &[(Sign, Expr)], wanted: &Values, known: &Facts) -> NodeId {
        let least = constant - terms.iter().filter(|(sign, _)| *sign < 0).count() as Value;
        let mut adding = |adds: bool| -> Inputs {
            let node = |(sign, term): &(Sign, Expr)| match term {
                Expr::Truth(cond) => self.cond(cond, adds == (*sign > 0), known),
                _ => TRUE,
            };
            terms.iter().map(node).collect()
        };
        let (adding, not_adding) = (adding(true), adding(false));
        let counts = wanted.shifted(-least).intersection(&Values::between(0, terms.len() as Value));
        let way = |&(fewest, most): &Band| {
            let enough = self.graph.at_least(fewest as usize, adding.clone());
            let few_enough = self.graph.at_least(terms.len() - most as usize, not_adding.clone());
            self.graph.and(enough, few_enough)
        };
        let ways: Inputs = counts.runs().iter().map(way).collect();
        self.graph.any(ways)
    }

    /// Two things are in one room. If one is the player, and could be anywhere, the other may be dropped anywhere.
    fn meet(&mut self, a: &Cases, b: &Cases, anywhere: bool) -> NodeId {
        let mut ways = Inputs::new();
        for (these, those) in [(a, b), (b, a)] {
            if let Some(&(DROPPED, dropped)) = these.first() {
                let rooms: Values = those.iter().filter(|case| case.0 != DROPPED).map(|case| case.0.0).collect();
                let can_be_anywhere = anywhere || those.first().is_some_and(|case| case.0 == DROPPED);
                let delivered = if can_be_anywhere { dropped } else { self.among(&[(DROPPED, dropped)], &rooms) };
                ways.push(delivered);
            }
        }
        for &(room, in_a) in a.iter().filter(|case| case.0 != DROPPED) {
            ways.extend(b.binary_search_by_key(&room, |case| case.0).ok().map(|at| self.graph.and(in_a, b[at].1)));
        }
        self.graph.any(ways)
    }

    /// Follows containment a few levels out, and past those allows anything.
    fn within(&mut self, [inner, outer]: &[Expr; 2], known: &Facts) -> Option<NodeId> {
        const LEVELS: Threshold = Threshold { usual: 3, tiny: 1 };
        let (outer, mut room) = (self.cases(outer, known)?, inner.clone());
        let mut ways = Inputs::new();
        for level in 1..=LEVELS.get() {
            room = Expr::location_of(room);
            let rooms = self.cases(&room, known)?;
            ways.push(self.meet(&rooms, &outer, false));
            if level == LEVELS.get() {
                let is_inside = |room: Value| self.task.domains[room as VarId].only() != Some(ROOT as Value);
                let further: Values =
                    (0..self.task.signature.holders as Value).filter(|&room| is_inside(room)).collect();
                ways.extend([self.among(&rooms, &further), self.among(&outer, &Values::one(ROOT as Value))]);
            }
        }
        Some(self.graph.any(ways))
    }
}

/// The cases that may have one of `values`, and perhaps some more.
fn overlapping<'c>(cases: &'c [(Band, NodeId)], values: &Values) -> &'c [(Band, NodeId)] {
    let most = values.bounds().map_or(Value::MIN + 1, |bounds| bounds.1);
    &cases[..cases.partition_point(|case| case.0.0 <= most)]
}
