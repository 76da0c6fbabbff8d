//! The coarsest delay bisimulation of a control graph, by refining signatures.
//!
//! A configuration's signature is all that it can come to silently: each class, and each deed with the class that it
//! leads to. Those that can come to one another have the same, so only the silent components are worked on.

use super::graph::{Graph, Projection, Rest};

use crate::base::budget::{Budget, Stop};
use crate::model::program::Value;
use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexSet;

/// A number for what a projection does to the other variables, and the class or component that it leads to.
type Deed = (u32, u32);
/// In the place of that number: being in the class.
const STAYING: u32 = u32::MAX;

#[derive(Clone, Default)]
struct Component {
    deeds: Vec<Deed>,
    /// The others that it leads to silently, which all come before it.
    onward: Vec<u32>,
}

/// The class of each node, unless there are more than `most`.
pub fn of(graph: &Graph, most: usize, budget: &Budget) -> Result<Option<Vec<Value>>, Stop> {
    let (components, component_of) = components(graph, budget)?;
    let (mut classes, mut count) = (vec![0; components.len()], 1);
    loop {
        let signatures = signatures(&components, &classes, budget)?;
        let mut finer: IndexSet<(u32, u32), DefaultHashBuilder> = IndexSet::default();
        classes = classes.into_iter().zip(signatures).map(|key| finer.insert_full(key).0 as u32).collect();
        if finer.len() > most {
            return Ok(None);
        } else if std::mem::replace(&mut count, finer.len()) == count {
            return Ok(Some(component_of.iter().map(|&component| classes[component as usize].into()).collect()));
        }
    }
}

fn components(graph: &Graph, budget: &Budget) -> Result<(Vec<Component>, Vec<u32>), Stop> {
    budget.spend(graph.edges.len() / 2)?;
    let mut distinct: IndexSet<Vec<_>, DefaultHashBuilder> = IndexSet::default();
    let (mut has_silent, mut deeds) = (Vec::new(), Vec::new());
    for Projection { rests, .. } in &graph.projections {
        let loud = rests.iter().filter(|rest| !rest.is_silent());
        let loud: IndexSet<_, DefaultHashBuilder> =
            loud.map(|Rest { rule, is_quiet }| (&rule.clauses, (!is_quiet).then_some(rule.label))).collect();
        let loud = Vec::from_iter(loud);
        has_silent.push(rests.iter().any(Rest::is_silent));
        deeds.push((!loud.is_empty()).then(|| distinct.insert_full(loud).0 as u32));
    }
    let mut silent = petgraph::Graph::<(), ()>::with_capacity(graph.nodes.len(), graph.edges.len());
    (0..graph.nodes.len()).for_each(|_| _ = silent.add_node(()));
    silent.extend_with_edges(
        graph.edges.iter().filter(|edge| has_silent[edge.projection as usize]).map(|edge| (edge.from, edge.to)),
    );
    let (members, mut component_of) = (petgraph::algo::kosaraju_scc(&silent), vec![0; graph.nodes.len()]);
    for (component, nodes) in (0..).zip(&members) {
        nodes.iter().for_each(|node| component_of[node.index()] = component);
    }
    let mut components = vec![Component::default(); members.len()];
    for edge in &graph.edges {
        let (from, to) = (component_of[edge.from as usize], component_of[edge.to as usize]);
        if let Some(deed) = deeds[edge.projection as usize] {
            components[from as usize].deeds.push((deed, to));
        }
        if has_silent[edge.projection as usize] && from != to {
            components[from as usize].onward.push(to);
        }
    }
    for component in &mut components {
        as_set(&mut component.deeds);
        as_set(&mut component.onward);
    }
    Ok((components, component_of))
}

/// For each component, a number that stands for its signature.
fn signatures(components: &[Component], classes: &[u32], budget: &Budget) -> Result<Vec<u32>, Stop> {
    let mut distinct: IndexSet<Vec<Deed>, DefaultHashBuilder> = IndexSet::default();
    let mut known: HashMap<(Vec<Deed>, Vec<u32>), u32> = HashMap::new();
    let (mut numbers, mut parts, mut held) = (Vec::<u32>::new(), (Vec::new(), Vec::new()), 0);
    for (component, &class) in components.iter().zip(classes) {
        budget.spend(1 + component.deeds.len() / 4)?;
        let (own, onward) = &mut parts;
        own.clear();
        own.extend(component.deeds.iter().map(|&(deed, to)| (deed, classes[to as usize])).chain([(STAYING, class)]));
        as_set(own);
        onward.clear();
        onward.extend(component.onward.iter().map(|&next| numbers[next as usize]));
        as_set(onward);
        if !known.contains_key(&parts) {
            let mut whole = parts.0.clone();
            parts.1.iter().for_each(|&number| whole.extend(&distinct[number as usize]));
            budget.spend(whole.len() / 8)?;
            as_set(&mut whole);
            held += 2 * size_of_val(&whole[..]);
            budget.hold(held)?;
            known.insert(parts.clone(), distinct.insert_full(whole).0 as u32);
        }
        numbers.push(known[&parts]);
    }
    Ok(numbers)
}

fn as_set<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}
