//! Lists the configurations of the control variables, taking every test of another variable to pass.

use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::symbolic::system::*;
use crate::model::program::{Value, VarId};
use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::{IndexMap, IndexSet};

/// The values of the control variables, side by side.
type Packed = u128;

pub struct Graph {
    /// The phase first, and then the position.
    pub vars: Vec<VarId>,
    fields: Vec<Field>,
    /// The initial one is the first.
    pub nodes: IndexSet<Packed, DefaultHashBuilder>,
    pub edges: Vec<Arrow>,
    pub projections: Vec<Projection>,
}

#[derive(Clone, Copy)]
pub struct Arrow {
    pub from: u32,
    pub projection: u32,
    pub to: u32,
}

/// What some rules all do with the control variables.
pub struct Projection {
    /// Each names its variable by its place in [`Graph::vars`].
    clauses: Vec<Clause>,
    pub rests: Vec<Rest>,
}

/// A rule without its clauses for the control variables.
pub struct Rest {
    pub rule: Rule,
    /// Whether its label makes no difference to what can happen.
    pub is_quiet: bool,
}

impl Rest {
    pub fn is_silent(&self) -> bool {
        self.is_quiet && self.rule.clauses.is_empty()
    }
}

#[derive(Clone, Copy)]
struct Field {
    shift: u32,
    bits: u32,
    least: Value,
}

impl Field {
    fn get(self, packed: Packed) -> Value {
        (packed >> self.shift & ((1 << self.bits) - 1)) as Value + self.least
    }

    fn set(self, packed: Packed, value: Value) -> Packed {
        packed & !(((1 << self.bits) - 1) << self.shift) | ((value - self.least) as Packed) << self.shift
    }
}

impl Graph {
    /// `None` if there are too many configurations.
    pub fn of(system: &System, vars: Vec<VarId>, is_quiet: &[bool], budget: &Budget) -> Result<Option<Graph>, Stop> {
        const MOST_NODES: Threshold = Threshold { usual: 1 << 20, tiny: 1 << 9 };
        let (mut fields, mut shift) = (Vec::new(), 0);
        for (least, most) in vars.iter().filter_map(|&var| system.domains[var].bounds()) {
            let bits = u64::BITS - most.abs_diff(least).leading_zeros();
            fields.push(Field { shift, bits, least });
            shift += bits;
        }
        if shift >= Packed::BITS {
            return Ok(None);
        }
        let first = vars.iter().zip(&fields).fold(0, |packed, (&var, field)| field.set(packed, system.initial[var]));
        let projections = projections(system, &vars, is_quiet);
        let mut graph = Graph { vars, fields, nodes: IndexSet::from_iter([first]), edges: Vec::new(), projections };
        budget.spend(system.rules.len())?;

        let mut by_place: HashMap<[Value; 2], Vec<u32>> = HashMap::new();
        let mut from = 0;
        while let Some(&packed) = graph.nodes.get_index(from) {
            let place = [0, 1].map(|at| graph.fields[at].get(packed));
            if !by_place.contains_key(&place) {
                budget.spend(graph.projections.len() / 8)?;
                by_place.insert(place, graph.possible_at(place));
            }
            budget.spend(1 + by_place[&place].len() / 4)?;
            for &projection in &by_place[&place] {
                if let Some(after) = graph.after(packed, projection, system) {
                    let to = graph.nodes.insert_full(after).0 as u32;
                    graph.edges.push(Arrow { from: from as u32, projection, to });
                }
            }
            // Finding the classes takes several times the room of the graph.
            budget.hold(8 * (size_of_val(&graph.edges[..]) + graph.nodes.len() * size_of::<Packed>()))?;
            if graph.nodes.len() > MOST_NODES.get() {
                return Ok(None);
            }
            from += 1;
        }
        Ok(Some(graph))
    }

    /// The value in a configuration of one of [`Graph::vars`], by its place there.
    pub fn value(&self, node: usize, at: usize) -> Value {
        self.fields[at].get(self.nodes[node])
    }

    /// The projections that allow a phase and a position.
    fn possible_at(&self, place: [Value; 2]) -> Vec<u32> {
        let allows = |clause: &Clause| place.get(clause.var).is_none_or(|&value| clause.when.contains(value));
        (0..).zip(&self.projections).filter(|(_, own)| own.clauses.iter().all(allows)).map(|(id, _)| id).collect()
    }

    fn after(&self, mut packed: Packed, projection: u32, system: &System) -> Option<Packed> {
        for clause in &self.projections[projection as usize].clauses {
            let field = self.fields[clause.var];
            let (old, domain) = (field.get(packed), &system.domains[self.vars[clause.var]]);
            let new = clause.change.applied(old);
            if !clause.when.contains(old) || new != old && !domain.contains(new) {
                return None;
            }
            packed = field.set(packed, new);
        }
        Some(packed)
    }
}

fn projections(system: &System, vars: &[VarId], is_quiet: &[bool]) -> Vec<Projection> {
    let mut places = vec![None; system.domains.len()];
    vars.iter().enumerate().for_each(|(at, &var)| places[var] = Some(at));
    let mut rests: IndexMap<Vec<Clause>, Vec<Rest>, DefaultHashBuilder> = IndexMap::default();
    for rule in &system.rules {
        let own = rule.clauses.iter().filter_map(|clause| Some(Clause { var: places[clause.var]?, ..clause.clone() }));
        let clauses: Clauses = rule.clauses.iter().filter(|clause| places[clause.var].is_none()).cloned().collect();

        rests
            .entry(own.collect())
            .or_default()
            .push(Rest { rule: Rule { label: rule.label, clauses }, is_quiet: is_quiet[rule.label as usize] });
    }
    rests.into_iter().map(|(clauses, rests)| Projection { clauses, rests }).collect()
}
