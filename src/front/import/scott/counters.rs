//! What the rows do with each counter, and the bounds that follow from it.

use super::names::counter;
use super::rows::SLOTS;
use crate::front::import::writing::Code;
use std::collections::BTreeSet;

/// How far a counter that is added to may rise above the largest number that it is set to or tested against.
const HEADROOM: i64 = 1000;
/// The bound of a counter that is only ever printed.
const TALLY: i64 = 32_767;

#[derive(Clone, Copy, Default)]
pub struct Use {
    pub is_used: bool,
    pub is_tested: bool,
    pub largest: i64,
    pub largest_step: i64,
}

#[derive(Clone, Default)]
pub struct Counters {
    pub uses: [Use; SLOTS + 1],
    /// The pairs that really exchange their values.
    pub swaps: BTreeSet<(usize, usize)>,
}

impl Counters {
    /// The uses of a counter and of all those that its value can come from or go to.
    fn shared_use(&self, slot: usize) -> Use {
        let mut group = BTreeSet::from([slot]);
        for _ in 0..SLOTS {
            for &(a, b) in &self.swaps {
                group.extend((group.contains(&a) || group.contains(&b)).then_some([a, b]).into_iter().flatten());
            }
        }
        group.into_iter().map(|slot| self.uses[slot]).fold(Use::default(), |a, b| Use {
            is_used: a.is_used || b.is_used,
            is_tested: a.is_tested || b.is_tested,
            largest: a.largest.max(b.largest),
            largest_step: a.largest_step.max(b.largest_step),
        })
    }

    /// Whether its value decides nothing, so that it need not fault at its bound.
    pub fn is_tally(&self, slot: usize) -> bool {
        !self.shared_use(slot).is_tested
    }

    pub fn bound(&self, slot: usize) -> i64 {
        match self.shared_use(slot) {
            Use { largest, largest_step: 0, .. } => largest,
            Use { is_tested: false, .. } => TALLY,
            Use { largest, largest_step, .. } => largest + HEADROOM.max(10 * largest_step),
        }
    }

    pub fn declarations(&self) -> Vec<Code> {
        let used = (0..=SLOTS).filter(|&slot| self.uses[slot].is_used);
        let spare = self.swaps.iter().map(|swap| self.bound(swap.0)).max().map(|most| format!("spare -1 {most} = 0"));
        let all: Vec<String> =
            used.map(|slot| format!("{} -1 {} = 0", counter(slot), self.bound(slot))).chain(spare).collect();
        if all.is_empty() {
            return Vec::new();
        }
        let mut code = vec![
            Code::comment("The game's counters have no upper bound. `nfg check` says if one of these is ever passed."),
            Code::block("object counters", vec![Code::list("counter", all)]),
        ];
        for &(a, b) in &self.swaps {
            let (a, b) = (counter(a), counter(b));
            let steps = [("spare", &*a), (&a, &b), (&b, "spare")].map(|(to, from)| format!("{to} = counters.{from}"));
            let body =
                steps.into_iter().chain(["spare = 0".into()]).map(|step| Code::line(format!("counters.{step};")));
            code.push(Code::block(format!("function swap_{a}_and_{b}()"), body.collect()));
        }
        code
    }
}
