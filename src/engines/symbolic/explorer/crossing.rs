//! Which rules lead from one set to another.

use super::{Explorer, Rules};
use crate::base::budget::Stop;
use crate::engines::symbolic::mdd::{EMPTY, END, Edge, Set};
use crate::engines::symbolic::relation::{DONE, Direction, LinkId};
use hashbrown::HashMap;
use indexmap::IndexSet;
use smallvec::smallvec;

impl Explorer<'_> {
    /// Those of `rules` that lead from some state of `from` to one of `to`.
    pub fn crossing(&mut self, rules: &[usize], from: Set, to: Set) -> Result<Vec<usize>, Stop> {
        // To show that a rule does not cross takes a walk through all of `from`, so that is first cut down by all at once.
        let are_mostly_in = from == to && 2 * rules.len() > self.system.rules.len();
        let from = if are_mostly_in { from } else { self.step_back(Rules::Listed(rules), to, from)? };
        // Above a rule's top nothing changes, so it starts from the pairs of nodes that the same values lead to.
        let mut pairs: Vec<Vec<(Set, Set)>> =
            vec![[(from, to)].into_iter().filter(|_| from != EMPTY && to != EMPTY).collect()];
        let mdd = &self.mdd;
        for level in 0..self.order.len() {
            let children = |&(a, b): &(Set, Set)| {
                let beside = move |own: &Edge| {
                    let child = own.child;
                    mdd.edges_between(b, own.min, own.max).map(move |other| (child, other.child))
                };
                mdd.edges(a).iter().flat_map(beside)
            };
            let below: IndexSet<(Set, Set)> = pairs[level].iter().flat_map(children).collect();
            self.budget.spend(below.len())?;
            pairs.push(below.into_iter().collect());
        }
        let (mut crossing, mut known) = (Vec::new(), HashMap::new());
        for &rule in rules {
            let (head, level) = (self.heads[rule], self.links[self.heads[rule] as usize].level);
            for &(from, to) in &pairs[level] {
                if self.crosses(level, from, head, to, &mut known)? {
                    crossing.push(rule);
                    break;
                }
            }
        }
        Ok(crossing)
    }

    fn crosses(
        &self,
        level: usize,
        from: Set,
        rule: LinkId,
        to: Set,
        known: &mut HashMap<(Set, LinkId, Set), bool>,
    ) -> Result<bool, Stop> {
        if to == EMPTY || from == END || rule == DONE && from == to {
            return Ok(to != EMPTY);
        } else if let Some(&crosses) = known.get(&(from, rule, to)) {
            return Ok(crosses);
        }
        self.budget.tick()?;
        let link = self.links.get_index(rule as usize);
        if link.is_some_and(|link| !self.mdd.can_end_in(from, link.ends[0]) || !self.mdd.can_end_in(to, link.ends[1])) {
            return Ok(false);
        }
        let (link, mut crosses) = (link.filter(|link| link.level == level), false);
        'edges: for &Edge { min, max, child } in self.mdd.edges(from) {
            let (targets, rest) = match link {
                Some(link) => (link.targets(Direction::Forward, min, max), link.rest),
                None => (smallvec![(min, max)], rule),
            };
            for target in targets.into_iter().flat_map(|(min, max)| self.mdd.edges_between(to, min, max)) {
                crosses = self.crosses(level + 1, child, rest, target.child, known)?;
                if crosses {
                    break 'edges;
                }
            }
        }
        known.insert((from, rule, to), crosses);
        self.budget.hold(self.mdd.bytes() + 2 * known.allocation_size())?;
        Ok(crosses)
    }
}
