//! How much an abstraction keeps, and how to make it keep more.

use super::liveness::Liveness;
use super::slots::{LONGEST_SHUFFLE, Slot};
use super::vague::{Interval, Items, Known, items};
use crate::base::threshold::Threshold;
use crate::front::ink::code::{Code, Global, GlobalId, Op, Pc};
use crate::front::ink::runtime::{LARGEST, Value};
use std::collections::{BTreeMap, BTreeSet};

/// A way in which an abstraction can be made more exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Knob {
    Slot(Slot),
    /// Run the function that begins here at each call, and do not sum it up.
    Function(Pc),
    Crowd,
    Depth,
    Width,
}

pub type Blame = BTreeSet<Knob>;

#[derive(Clone, Debug)]
pub struct Precision {
    pub tracked: BTreeMap<Slot, Tracking>,
    pub followed: BTreeSet<Pc>,
    /// How many sets of temporaries one place may have before they are blurred.
    pub crowd: usize,
    /// How many frames are kept from one turn to the next. Within a turn it is many more.
    pub depth: usize,
    /// How many values of one number or list are tried one by one.
    pub width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tracking {
    /// The whole numbers that are told apart.
    pub window: Interval,
    /// Whether it is a list with a variable for each item.
    pub is_spread: bool,
    /// How many other values are told apart.
    pub variety: usize,
    pub refinements: u32,
}

/// What has been learnt of the variables, at any precision.
#[derive(Clone)]
pub struct Knowledge {
    /// For each global, all that it is assumed ever to hold. An exploration that stores nothing else proves that.
    pub summaries: Vec<Known>,
    /// For each global: the whole numbers that real plays have left in it, and whether any left several items.
    observed: Vec<(Option<Interval>, bool)>,
    /// For each global, the items that have a variable if it is spread. It is assumed never to hold another.
    pub universes: Vec<Items>,
    /// The numbers that each has been compared with, to no effect.
    pub thresholds: BTreeMap<Slot, Interval>,
    /// Why what was stored in each was vague.
    pub sources: BTreeMap<Slot, Blame>,
}

const WIDEST_WINDOW: i64 = 1 << 40;
const MOST_REFINEMENTS: u32 = 8;

pub fn hull(a: Interval, b: Interval) -> Interval {
    (a.0.min(b.0), a.1.max(b.1))
}

impl Knowledge {
    pub fn of(code: &Code, liveness: &Liveness) -> Knowledge {
        let mut summaries = Vec::from_iter(code.globals.iter().map(|global| Known::Exact(global.initial.clone())));
        for pc in liveness.reachable.ones() {
            if let Op::SetGlobal(global) | Op::ReferToGlobal(global) = code.ops[pc] {
                let summary = &mut summaries[global.index()];
                if let (Op::Push(constant), Op::SetGlobal(_)) = (code.ops[pc - 1], code.ops[pc]) {
                    let stored =
                        code.constants[constant as usize].clone().replacing(&code.globals[global.index()].initial);
                    *summary = summary.join(&stored.into(), &code.lists);
                } else {
                    *summary = summary.widened(&code.lists).into();
                }
            }
        }
        let first_items = |global: &Global| {
            if let Value::List(list) = &global.initial {
                items(list.iter(), &code.lists)
            } else {
                items(None, &code.lists)
            }
        };
        let universes = code.globals.iter().map(first_items).collect();
        let observed = vec![(None, false); summaries.len()];
        Knowledge { summaries, observed, universes, thresholds: BTreeMap::new(), sources: BTreeMap::new() }
    }

    /// Takes in the globals of a real play.
    pub fn observe(&mut self, globals: &[Value], code: &Code) {
        for (global, value) in globals.iter().enumerate() {
            let (range, is_plural) = &mut self.observed[global];
            match value {
                Value::Int(number) => *range = Some(hull(range.unwrap_or((*number, *number)), (*number, *number))),
                Value::List(list) => {
                    *is_plural |= list.len() > 1;
                    self.universes[global].extend(list.iter().map(|item| item as usize));
                }
                _ => {}
            }
            self.admit(GlobalId(global as u32), &value.clone().into(), code);
        }
    }

    /// Adds what an exploration has learnt.
    pub fn take_in(&mut self, other: Knowledge, code: &Code) {
        self.pool(&other, code);
        (self.thresholds, self.sources) = (other.thresholds, other.sources);
    }

    /// Adds what another knows of the values that globals take.
    pub fn pool(&mut self, other: &Knowledge, code: &Code) {
        for (global, summary) in other.summaries.iter().enumerate() {
            self.admit(GlobalId(global as u32), summary, code);
        }
        self.universes.iter_mut().zip(&other.universes).for_each(|(own, more)| own.union_with(more));
    }

    /// Whether the summary had to grow.
    pub fn admit(&mut self, global: GlobalId, value: &Known, code: &Code) -> bool {
        let summary = &mut self.summaries[global.index()];
        let is_plainly_in = match (&*summary, value) {
            (Known::Vague(own), Known::Exact(Value::Int(number))) => {
                own.ints.is_some_and(|own| (own.0..=own.1).contains(number))
            }
            (Known::Vague(own), Known::Exact(Value::Bool(holds))) => own.bools[usize::from(*holds)],
            (own, value) => own == value,
        };
        if is_plainly_in {
            return false;
        }
        let mut joined = summary.join(value, &code.lists).vague(&code.lists);
        joined.blame.clear();
        let grows = !matches!(summary, Known::Vague(own) if **own == joined);
        if grows {
            *summary = Known::from(joined).widened(&code.lists).into();
        }
        grows
    }

    pub fn summary(&self, slot: Slot, code: &Code) -> Known {
        let numbers = |least| super::vague::Vague { ints: Some((least, LARGEST)), ..Default::default() };
        let vague = match slot {
            Slot::Global(global) => match &self.summaries[global.index()] {
                exact @ Known::Exact(_) => return exact.clone(),
                vague => vague.vague(&code.lists),
            },
            Slot::Age(_) => numbers(-1),
            Slot::Count(_) | Slot::Sequence(_) | Slot::Turns => numbers(0),
        };
        vague.blaming(&[Knob::Slot(slot)].into()).into()
    }
}

impl Precision {
    /// Keeps only what costs nothing: that a choice which is never offered again has not been taken yet.
    pub fn coarse(code: &Code, liveness: &Liveness, knowledge: &Knowledge) -> Precision {
        const CROWD: Threshold = Threshold { usual: 512, tiny: 2 };
        const WIDTH: Threshold = Threshold { usual: 128, tiny: 2 };
        let (tracked, followed) = Default::default();
        let mut precision = Precision { tracked, followed, crowd: CROWD.get(), depth: 2, width: WIDTH.get() };
        for choice in &code.choices {
            let slot = choice.once.map(Slot::Count);
            if let Some((at, &slot)) = slot.and_then(|slot| liveness.slots.get_full(&slot))
                && !liveness.slots_at(choice.body)[at]
            {
                precision.track(slot, code, knowledge);
            }
        }
        precision
    }

    /// Also keeps the lists and divert targets. Recursion mostly runs over those, and goes far astray if they are vague.
    pub fn with_structures(mut self, code: &Code, liveness: &Liveness, knowledge: &Knowledge) -> Precision {
        for &slot in liveness.slots.iter().filter(|slot| matches!(slot, Slot::Global(_))) {
            if matches!(knowledge.summary(slot, code), Known::Vague(vague) if vague.is_only_a_list() || !vague.targets.is_empty())
            {
                self.track(slot, code, knowledge);
            }
        }
        self
    }

    /// Whether a slot is not tracked, or is compared with a number outside its window.
    pub fn falls_short(&self, slot: Slot, knowledge: &Knowledge) -> bool {
        let is_outside = |own: &Tracking| {
            knowledge.thresholds.get(&slot).is_some_and(|&wanted| hull(own.window, wanted) != own.window)
        };
        self.tracked.get(&slot).is_none_or(is_outside)
    }

    /// The knobs that can be turned, or if some of those cost less than others, only the cheapest kind.
    pub fn cheapest(&self, blame: &Blame, code: &Code, knowledge: &Knowledge) -> Blame {
        let cost = |knob: &Knob| match *knob {
            Knob::Slot(slot) if !self.falls_short(slot, knowledge) => 4,
            Knob::Slot(Slot::Global(global)) if knowledge.observed[global.index()].1 => 2,
            Knob::Slot(Slot::Global(_)) => 1,
            Knob::Slot(Slot::Sequence(id)) if code.sequences[id.index()].order.is_shuffled => 3,
            // Visits mostly matter in one scene alone.
            Knob::Slot(_) => 0,
            _ => 4,
        };
        let kinds = (0..=4).map(|kind| blame.iter().filter(|knob| cost(knob) == kind).copied().collect());
        kinds
            .into_iter()
            .find(|kind: &Blame| !kind.is_empty() && self.clone().refine(kind, code, knowledge))
            .unwrap_or_default()
    }

    /// Turns each knob that can be turned. False if none can.
    pub fn refine(&mut self, blame: &Blame, code: &Code, knowledge: &Knowledge) -> bool {
        let (mut all, mut stack) = (Blame::new(), Vec::from_iter(blame.iter().copied()));
        while let Some(knob) = stack.pop() {
            // What is tracked already may be vague only because of what was stored in it.
            if let (true, Knob::Slot(slot)) = (all.insert(knob), knob)
                && self.tracked.contains_key(&slot)
            {
                stack.extend(knowledge.sources.get(&slot).into_iter().flatten());
            }
        }
        let is_fresh = |knob: &&Knob| !matches!(knob, Knob::Slot(slot) if self.tracked.contains_key(slot));
        let fresh = Vec::from_iter(all.iter().filter(is_fresh).copied());
        let mut has_turned = false;
        for &knob in &fresh {
            has_turned |= self.turn(knob, code, knowledge);
        }
        let is_enough = has_turned;
        for &knob in all.iter().filter(|knob| !fresh.contains(knob)) {
            let is_vague_at_source = matches!(knob, Knob::Slot(slot) if knowledge.sources.contains_key(&slot));
            if !(is_enough && is_vague_at_source) {
                has_turned |= self.turn(knob, code, knowledge);
            }
        }
        has_turned
    }

    fn turn(&mut self, knob: Knob, code: &Code, knowledge: &Knowledge) -> bool {
        let raise = |size: &mut usize, factor: usize, most: usize| {
            *size = most.min(*size * factor).max(*size);
            *size < most
        };
        match knob {
            Knob::Slot(slot) => self.track(slot, code, knowledge),
            Knob::Function(entry) => self.followed.insert(entry),
            Knob::Crowd => raise(&mut self.crowd, 8, 1 << 20),
            Knob::Depth => raise(&mut self.depth, 2, 128),
            Knob::Width => raise(&mut self.width, 8, 1 << 16),
        }
    }

    fn track(&mut self, slot: Slot, code: &Code, knowledge: &Knowledge) -> bool {
        /// A counter that real plays keep within so many values is taken to be bounded.
        const NARROW: Threshold<i64> = Threshold { usual: 48, tiny: 1 };
        const VARIETY: Threshold = Threshold { usual: 64, tiny: 2 };
        let (mut wanted, mut is_plural, mut is_a_list) =
            (knowledge.thresholds.get(&slot).copied().unwrap_or((0, 0)), false, false);
        match slot {
            Slot::Global(global) => {
                let observed = knowledge.observed[global.index()];
                if let Value::Int(initial) = code.globals[global.index()].initial {
                    wanted = hull(
                        knowledge.thresholds.get(&slot).copied().unwrap_or((initial, initial)),
                        (initial, initial),
                    );
                }
                if let Some((least, most)) = observed.0.filter(|(least, most)| most - least <= NARROW.get()) {
                    wanted = hull(wanted, (least - (most - least) / 2, most + (most - least) / 2));
                }
                (is_plural, is_a_list) =
                    (observed.1, knowledge.summaries[global.index()].vague(&code.lists).is_only_a_list());
            }
            Slot::Sequence(id)
                if code.sequences[id.index()].order.is_shuffled
                    && code.sequences[id.index()].length > LONGEST_SHUFFLE =>
            {
                return false;
            }
            Slot::Sequence(_) => wanted = (0, WIDEST_WINDOW),
            Slot::Age(_) => wanted = hull(wanted, (-1, 0)),
            Slot::Count(_) | Slot::Turns => wanted = hull(wanted, (0, 0)),
        }
        // Of a variable that is only sometimes a list, it mostly matters just whether it is one.
        let may_be_a_list = matches!(knowledge.summary(slot, code), Known::Vague(vague) if vague.lists.is_some());
        let variety = if may_be_a_list && !is_a_list { 0 } else { VARIETY.get() };
        let first = Tracking { window: wanted, is_spread: is_plural && is_a_list, variety, refinements: 0 };
        let mut next = match self.tracked.get(&slot) {
            None => first,
            Some(own) if own.refinements == MOST_REFINEMENTS || matches!(slot, Slot::Sequence(_)) => return false,
            Some(&Tracking { window, is_spread, variety, refinements }) => {
                let margin = if hull(window, wanted) == window { window.1 - window.0 + 2 } else { 0 };
                let least = if let Slot::Global(_) = slot { window.0 - margin } else { window.0 };
                let window = hull((least, window.1 + margin), wanted);
                // The two forms of a list fail in different ways, so each is tried in turn.
                let is_spread = if knowledge.sources.contains_key(&slot) && refinements == 0 {
                    is_spread
                } else {
                    is_a_list && !is_spread
                };
                Tracking { window, is_spread, variety: VARIETY.get().max(variety * 4), refinements: refinements + 1 }
            }
        };
        next.window =
            (next.window.0.clamp(-WIDEST_WINDOW, WIDEST_WINDOW), next.window.1.clamp(-WIDEST_WINDOW, WIDEST_WINDOW));
        self.tracked.insert(slot, next);
        true
    }
}
