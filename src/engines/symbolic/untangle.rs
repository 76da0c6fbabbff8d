//! Improves an order of variables by moving runs of them about.
//!
//! A diagram must remember, at each level, something for every rule that has variables both above and below it. Its
//! width is therefore taken to grow by a fixed factor with each such rule, and the sum of the widths is made small.

use crate::model::program::VarId;

/// The variables that a rule ties together.
#[derive(PartialEq, Eq, Hash)]
pub struct Group {
    pub tested: Vec<VarId>,
    pub changed: Vec<VarId>,
}

/// `order` is bottom first, and every variable is less than `vars`. It takes no longer than the `steps` that it is to save.
pub fn untangle(order: &mut Vec<VarId>, groups: &[Group], vars: usize, steps: u64) {
    /// Moves tried for each unit of estimated size, so that the effort is in proportion to what it can save.
    const EFFORT: f64 = 5.0;
    /// The variables that may be looked at in all, and in the time of one step.
    const MOST_LOOKS: u64 = 400_000_000;
    const LOOKS_IN_A_STEP: u64 = 64;
    const FACTOR: f64 = 1.4;
    let widths = (0..200).map(|crossings| FACTOR.powi(crossings)).collect();
    let mut gauge = Gauge { groups, widths, ranks: vec![0; vars], crossings: vec![0; order.len() + 1] };
    let (mut size, mut rng) = (gauge.size(order), fastrand::Rng::with_seed(0));
    let most_moves = MOST_LOOKS.min(steps.saturating_mul(LOOKS_IN_A_STEP)) as usize
        / (order.len() + groups.iter().map(|group| group.tested.len() + group.changed.len()).sum::<usize>()).max(1);
    // The estimate is far too high where a few variables are all tied together, but those have few orders to try.
    let most_moves = most_moves.min(order.len().pow(3) / 4);
    let (mut moves, mut trial) = (0, order.clone());
    while order.len() > 2 && (moves as f64) < EFFORT * size && moves < most_moves {
        moves += 1;
        // Swapping two neighbouring runs moves either past the other. Short ones are likelier to help.
        let middle = rng.usize(1..order.len());
        let mut length = |most: usize| 1 + (rng.f64().powi(3) * most as f64) as usize;
        let (start, end) =
            (middle - length(middle).min(middle), order.len().min(middle + length(order.len() - middle)));
        trial.copy_from_slice(order);
        trial[start..end].rotate_left(middle - start);
        let trial_size = gauge.size(&trial);
        if trial_size < size {
            size = trial_size;
            std::mem::swap(order, &mut trial);
        }
    }
}

struct Gauge<'a> {
    groups: &'a [Group],
    ranks: Vec<usize>,
    crossings: Vec<i32>,
    /// The width for each number of crossings.
    widths: Vec<f64>,
}

impl Gauge<'_> {
    fn size(&mut self, order: &[VarId]) -> f64 {
        const BACKWARDS: i32 = 2;
        order.iter().enumerate().for_each(|(rank, &var)| self.ranks[var] = rank);
        self.crossings.fill(0);
        for group in self.groups {
            let span = |vars: &[VarId]| {
                vars.iter()
                    .fold((usize::MAX, 0), |(low, high), &var| (low.min(self.ranks[var]), high.max(self.ranks[var])))
            };
            let (tested, changed) = (span(&group.tested), span(&group.changed));
            let top = tested.1.max(changed.1);
            self.crossings[tested.0.min(changed.0)] += 1;
            self.crossings[top] -= 1;
            // Saturation works upwards, so a rule that waits for something above what it changes means doing work again.
            if !group.changed.is_empty() {
                self.crossings[changed.1] += BACKWARDS;
                self.crossings[top] -= BACKWARDS;
            }
        }
        let (mut open, mut size) = (0, 0.0);
        for change in &self.crossings {
            open += change;
            size += self.widths[(open as usize).min(self.widths.len() - 1)];
        }
        size
    }
}
