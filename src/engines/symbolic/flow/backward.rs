//! The reachable states from which some others can be reached.

use super::{Flow, Reach, Sets, Taken};
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::mdd::{EMPTY, Set, SetOp};
use crate::model::program::flow::{Decision, Location, Unfolding};
use hashbrown::HashMap;

/// How a [`Decision::Hidden`] is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    /// As kindly as can be, so that what is left out surely cannot get there.
    Perhaps,
    /// As badly as can be, so that what is in surely can.
    Surely,
}

impl<P: Unfolding> Flow<P> {
    /// Adds to `targets` the states that can get to them through the locations of some [`Flow::components`].
    pub fn back(
        &mut self,
        reach: &Reach,
        components: &[Vec<Location>],
        mut targets: Sets,
        certainty: Certainty,
        budget: &Budget,
    ) -> Result<Sets, Stop> {
        // The successors' sets when each location was last worked out.
        let mut seen: HashMap<Location, Vec<Set>> = HashMap::new();
        for component in components.iter().rev() {
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                for &at in component.iter().rev() {
                    budget.tick()?;
                    if targets.at(at) == reach.sets.at(at) || self.case_count(at) == 0 {
                        continue;
                    }
                    let now = Vec::from_iter(self.successors(at).map(|to| targets.at(to)));
                    if seen.insert(at, now.clone()).is_none_or(|before| before != now) {
                        let set = self.leading_into(reach, at, &targets, certainty, budget)?;
                        let set = self.mdd.apply(SetOp::Union, set, targets.at(at), budget)?;
                        has_grown |= set != targets.at(at);
                        targets.put(at, set);
                    }
                }
            }
        }
        Ok(targets)
    }

    /// The reachable states of a location that can get to `targets` in one step.
    pub fn leading_into(
        &mut self,
        reach: &Reach,
        at: Location,
        targets: &Sets,
        certainty: Certainty,
        budget: &Budget,
    ) -> Result<Set, Stop> {
        let mut leading = EMPTY;
        for case in 0..self.case_count(at) {
            let decision = self.nodes[at].cases[case].case.decision.clone();
            let set = self.decided(reach, (at, case), &decision, targets, certainty, budget)?;
            leading = self.mdd.apply(SetOp::Union, leading, set, budget)?;
        }
        if leading == self.nodes[at].covered {
            return Ok(reach.sets.at(at));
        }
        self.mdd.apply(SetOp::Intersection, leading, reach.sets.at(at), budget)
    }

    /// The states of a case in which a decision leads into the targets, and some that are not reached.
    fn decided(
        &mut self,
        reach: &Reach,
        (at, case): (Location, usize),
        decision: &Decision,
        targets: &Sets,
        certainty: Certainty,
        budget: &Budget,
    ) -> Result<Set, Stop> {
        budget.tick()?;
        let learnt = &self.nodes[at].cases[case];
        let (whole, (parts, how)) = match decision {
            &Decision::Step(step) => {
                let to = learnt.case.steps[step].to;
                return match targets.at(to) {
                    EMPTY => Ok(EMPTY),
                    all if all == reach.sets.at(to) => Ok(learnt.guard),
                    some => self.before(Taken { at, case, step }, some, budget),
                };
            }
            Decision::Hidden(parts) if certainty == Certainty::Surely => (learnt.guard, (parts, SetOp::Intersection)),
            Decision::Free(parts) | Decision::Hidden(parts) => (learnt.guard, (parts, SetOp::Union)),
        };
        let (mut set, settled) = if how == SetOp::Union { (EMPTY, whole) } else { (whole, EMPTY) };
        for part in parts {
            if set != settled {
                let own = self.decided(reach, (at, case), part, targets, certainty, budget)?;
                set = self.mdd.apply(how, set, own, budget)?;
            }
        }
        Ok(set)
    }

    /// The cases in which only something hidden keeps a state out of `targets`.
    pub fn doubtful(
        &mut self,
        reach: &Reach,
        among: &[Location],
        targets: &Sets,
        budget: &Budget,
    ) -> Result<Vec<(Location, usize)>, Stop> {
        let mut doubtful = Vec::new();
        for &at in among {
            let outside = self.mdd.apply(SetOp::Difference, reach.sets.at(at), targets.at(at), budget)?;
            for case in (0..self.case_count(at)).filter(|_| outside != EMPTY) {
                let decision = self.nodes[at].cases[case].case.decision.clone();
                let perhaps = self.decided(reach, (at, case), &decision, targets, Certainty::Perhaps, budget)?;
                if self.mdd.apply(SetOp::Intersection, perhaps, outside, budget)? != EMPTY {
                    doubtful.push((at, case));
                }
            }
        }
        Ok(doubtful)
    }
}
