//! What can follow for certain, in a system that allows too much.

use super::{Explorer, Rules};
use crate::base::budget::Stop;
use crate::engines::symbolic::control::capacity::Capacity;
use crate::engines::symbolic::mdd::{EMPTY, END, Edge, Edges, Set, append};
use crate::engines::symbolic::system::Effort;
use crate::model::program::{CARRIED, Value};

impl Explorer<'_> {
    pub fn allows_too_much(&self) -> bool {
        self.system.rules.iter().any(|rule| self.system.label(rule).effort.is_some())
    }

    /// The same as [`Explorer::reach_back`] would give for the real rules, or `None` if that cannot be told. Each
    /// state of `to` must be one in which the story has ended, or the result of this.
    pub fn surely_back(&mut self, rules: &[usize], to: Set, within: Set) -> Result<Option<Set>, Stop> {
        if !self.allows_too_much() {
            return self.reach_back(Rules::Listed(rules), to, within).map(Some);
        }
        let taking = |efforts: &[Option<Effort>]| {
            Vec::from_iter(rules.iter().copied().filter(|&rule| efforts.contains(&self.label(rule).effort)))
        };
        let (easy, drops) = (taking(&[None, Some(Effort::Lightens)]), taking(&[Some(Effort::Lightens)]));
        let (exits, mut sure) = (taking(&[Some(Effort::NeedsAll)]), to);
        let light = self.capacity.clone().map_or(Ok(EMPTY), |capacity| self.light_enough(&capacity))?;
        loop {
            sure = self.reach_back(Rules::Listed(&easy), sure, within)?;
            let unsure = self.without(within, sure)?;
            let leaving = self.step_back(Rules::Listed(&exits), sure, unsure)?;
            let leaving = self.intersection(leaving, light)?;
            if leaving == EMPTY {
                return Ok((self.step_back(Rules::Listed(rules), sure, unsure)? == EMPTY).then_some(sure));
            }
            // Once the drops have been taken back, the set seldom depends on the load any more.
            let leaving = self.reach_back(Rules::Listed(&drops), leaving, within)?;
            sure = self.union(sure, leaving)?;
        }
    }

    fn light_enough(&mut self, Capacity { weights, most }: &Capacity) -> Result<Set, Stop> {
        const FAR: Value = Value::MAX / 2;
        // For each weight that is still to spare, the states of the levels below.
        let mut below = vec![END; *most as usize + 1];
        for var in self.order.iter().rev() {
            let (weight, mut nodes) = (weights.get(var).map_or(0, |&weight| weight as usize), Vec::new());
            for (spare, &child) in below.iter().enumerate() {
                let (mut edges, laden) = (Edges::new(), spare.checked_sub(weight).map_or(EMPTY, |spare| below[spare]));
                append(&mut edges, Edge { min: -FAR, max: CARRIED - 1, child });
                append(&mut edges, Edge { min: CARRIED, max: CARRIED, child: laden });
                append(&mut edges, Edge { min: CARRIED + 1, max: FAR, child });
                nodes.push(self.mdd.node(&edges, &self.budget)?);
            }
            below = nodes;
        }
        Ok(below[*most as usize])
    }
}
