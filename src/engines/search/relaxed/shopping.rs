//! The chores that it takes to afford a milestone.
//!
//! A relaxed plan spends the same coin as often as it likes, and so sees no gain in earning one. Here the stocks that
//! a milestone asks for are costed as a bill of materials instead. The result only guides a search.

use super::graph::{NodeId, NodeKind};
use super::{FfHeuristic, is_milestone};
use crate::model::program::{ActionId, Value, VarId};
use hashbrown::HashMap;
use smallvec::SmallVec;

/// The least that is wanted of some stocks.
type Demands = SmallVec<[(VarId, Value); 4]>;

/// A move that adds to a stock.
pub struct Recipe {
    pub action: ActionId,
    /// Reached when it can be done.
    pub node: NodeId,
    pub changes: Vec<(VarId, Value)>,
}

/// What is known about the state that is being estimated.
#[derive(Clone, Default)]
pub struct Market {
    /// For each variable that is a stock, its value.
    pub amounts: Vec<Value>,
    /// For each recipe, what it demands, unless a milestone must come first. Empty until that is needed.
    pub offers: Vec<Option<Demands>>,
    /// The recipes that were on offer when these were chosen, and the best for each stock.
    offered: Vec<bool>,
    suppliers: HashMap<VarId, usize>,
}

/// The way to a milestone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leg {
    pub chores: u32,
    /// The turns to the next chore, or to the milestone if none is left, and the node for that.
    pub turns: u32,
    pub node: NodeId,
    pub chore: Option<ActionId>,
}

/// The chores of a milestone that no recipe on offer can pay for.
const UNAFFORDABLE: u32 = 10_000;

impl FfHeuristic {
    /// `None` if another milestone comes before it.
    pub(super) fn leg_to(&mut self, target: NodeId) -> Option<Leg> {
        let mut chores = 0;
        if !self.relaxed.recipes.is_empty() {
            let demands = self.demands(target)?;
            if !self.market.meets(&demands) {
                self.survey_market();
                let bill = self.market.bill(&demands, &self.relaxed.recipes);
                if let Some(leg) = bill.and_then(|bill| self.first_chore(&bill)) {
                    return Some(leg);
                }
                chores = UNAFFORDABLE;
            }
        }
        Some(Leg { chores, turns: self.tour_to(target)?, node: target, chore: None })
    }

    /// What the cheapest way to a node asks of the stocks, if no milestone is on it.
    fn demands(&mut self, target: NodeId) -> Option<Demands> {
        let FfHeuristic { relaxed, costs, todo, stamps, plans, market, .. } = self;
        let stock = |node: NodeId| relaxed.meanings.get(&node).filter(|(var, _)| relaxed.stocks.is_stock[*var]);
        let (graph, mut demands) = (&relaxed.graph, Demands::new());
        *plans += 1;
        todo.clear();
        todo.push(target);
        while let Some(node) = todo.pop() {
            if std::mem::replace(&mut stamps[node as usize], *plans) == *plans {
                continue;
            } else if node != target && is_milestone(graph.nodes[node as usize].role) {
                return None;
            }
            let (first, own) = (todo.len(), &graph.nodes[node as usize]);
            costs.add_support(graph, node, todo);
            for input in todo.split_off(first) {
                match stock(input) {
                    Some(&(var, (least, most))) if most >= market.amounts[var] => {
                        // Any of the bands that a test allows will do.
                        let others = own.inputs.iter().filter(|_| own.needs == 0).filter_map(|&other| stock(other));
                        let is_alike =
                            |band: &(Value, Value)| least <= market.amounts[var] || band.0 > market.amounts[var];
                        let lowest =
                            others.filter(|(other, band)| *other == var && is_alike(band)).map(|(_, band)| band.0);
                        demands.push((var, lowest.min().unwrap_or(least)));
                    }
                    _ if costs.of(input) == 0 && graph.nodes[input as usize].role == NodeKind::Room => {}
                    _ => todo.push(input),
                }
            }
        }
        Some(demands)
    }

    fn survey_market(&mut self) {
        if !self.market.offers.is_empty() {
            return;
        }
        let relaxed = self.relaxed.clone();
        for recipe in &relaxed.recipes {
            let is_possible = self.costs.reach(&relaxed.graph, recipe.node);
            let offer = if is_possible { self.demands(recipe.node) } else { None };
            self.market.offers.push(offer);
        }
        self.market.choose_suppliers(&relaxed.recipes);
    }

    /// Heads for the nearest chore that has all that it needs.
    fn first_chore(&mut self, bill: &[Value]) -> Option<Leg> {
        let (relaxed, mut legs) = (self.relaxed.clone(), SmallVec::<[Leg; 8]>::new());
        let chores = bill.iter().sum::<Value>().min(Value::from(UNAFFORDABLE) - 1) as u32;
        for (number, recipe) in relaxed.recipes.iter().enumerate().filter(|&(number, _)| bill[number] > 0) {
            if self.market.offers[number].as_ref().is_some_and(|demands| self.market.meets(demands)) {
                let turns = self.tour_to(recipe.node);
                legs.extend(turns.map(|turns| Leg { chores, turns, node: recipe.node, chore: Some(recipe.action) }));
            }
        }
        legs.into_iter().min()
    }
}

impl Market {
    fn meets(&self, demands: &Demands) -> bool {
        demands.iter().all(|&(var, least)| self.amounts[var] >= least)
    }

    /// Prices each stock in turns. Prices rise from nothing until they settle, so a round of trades that makes a profit
    /// is as good as a free source, and one that makes a loss prices itself out.
    fn choose_suppliers(&mut self, recipes: &[Recipe]) {
        const ROUNDS: usize = 64;
        let offered = Vec::from_iter(self.offers.iter().map(Option::is_some));
        if offered == self.offered {
            return;
        }
        let mut prices = vec![0.0; self.amounts.len()];
        for _ in 0..ROUNDS {
            let mut cheapest = vec![f64::INFINITY; prices.len()];
            self.suppliers.clear();
            for (number, recipe) in recipes.iter().enumerate().filter(|&(number, _)| offered[number]) {
                let used = recipe.changes.iter().filter(|(_, change)| *change < 0);
                let turns = 1.0 - used.map(|&(var, change)| change as f64 * prices[var]).sum::<f64>();
                for &(var, gain) in recipe.changes.iter().filter(|(_, change)| *change > 0) {
                    if turns / (gain as f64) < cheapest[var] {
                        cheapest[var] = turns / gain as f64;
                        self.suppliers.insert(var, number);
                    }
                }
            }
            if std::mem::replace(&mut prices, cheapest) == prices {
                break;
            }
        }
        self.offered = offered;
    }

    /// How often to do each recipe so as to meet the demands. `None` if that never adds up.
    fn bill(&self, demands: &Demands, recipes: &[Recipe]) -> Option<Vec<Value>> {
        const MOST_ITEMS: usize = 256;
        let (mut wanted, mut amounts, mut bill) = (demands.clone(), self.amounts.clone(), vec![0; recipes.len()]);
        for _ in 0..MOST_ITEMS {
            let Some(&(var, least)) = wanted.iter().find(|&&(var, least)| amounts[var] < least) else {
                return Some(bill);
            };
            let supplier = *self.suppliers.get(&var)?;
            let changes = &recipes[supplier].changes;
            let change_of = |var: VarId| changes.iter().find(|change| change.0 == var).map_or(0, |change| change.1);
            let times = (least - amounts[var] + change_of(var) - 1) / change_of(var);
            if times > Value::from(UNAFFORDABLE) {
                return None;
            } else if bill[supplier] == 0 {
                // What the last time must find, less what it then takes.
                let needs = self.offers[supplier].iter().flatten();
                wanted.extend(needs.map(|&(var, least)| (var, least + change_of(var).min(0))));
            }
            bill[supplier] += times;
            changes.iter().for_each(|&(var, change)| amounts[var] += times * change);
        }
        None
    }
}
