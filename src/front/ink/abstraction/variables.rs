//! Reading slots from the state, and writing them back at the end of a run.

use super::Abstraction;
use super::cells::OTHER;
use super::numbers::Origin;
use super::precision::{Blame, Knob};
use super::segment::Segment;
use super::slots::Slot;
use super::symbols::{Abstract, Symbol};
use super::vague::{Known, Vague, VagueList, items, members};
use crate::front::ink::code::{Ending, SequenceId};
use crate::front::ink::runtime::{Item, LARGEST, Value};
use crate::model::program::VarId;
use crate::model::program::flow::{Location, Unfolding, Update};

impl Segment<'_, '_> {
    fn value_of(&self, var: VarId) -> Option<i64> {
        self.state.binary_search_by_key(&var, |own| own.0).ok().map(|at| self.state[at].1)
    }

    /// A variable's value, which the run depends on from then on.
    pub fn cell(&mut self, var: VarId) -> Option<i64> {
        let value = self.value_of(var)?;
        self.needs.insert(var, (value, value));
        Some(value)
    }

    fn is_in_the_state(&self, slot: Slot) -> bool {
        self.abstraction.cells.slots.get(&slot).is_some_and(|kept| self.value_of(kept.variables[0]).is_some())
    }

    pub fn is_in_one_cell(&self, value: &Abstract) -> bool {
        let Abstract::Unopened(symbol) = value else { return true };
        matches!(&self.symbols[*symbol], Symbol::Slot(slot) if !self.abstraction.cells.slots[slot].tracking.is_spread)
    }

    pub fn read(&mut self, slot: Slot) -> Abstract {
        if let Some((value, _)) = self.slots.get(&slot) {
            return value.clone();
        }
        let value = if self.is_in_the_state(slot) {
            Abstract::Unopened(self.symbol(Symbol::Slot(slot)))
        } else {
            match self.abstraction.knowledge.summary(slot, self.code) {
                Known::Exact(value) => value.into(),
                Known::Vague(vague) => Abstract::Unopened(self.symbol(Symbol::Vague(vague, Some(slot)))),
            }
        };
        self.slots.insert(slot, (value.clone(), false));
        value
    }

    pub fn write(&mut self, slot: Slot, value: Abstract) {
        let is_spread =
            |slot: &Slot| self.abstraction.cells.slots.get(slot).is_some_and(|kept| kept.tracking.is_spread);
        let is_a_spread_list = matches!(&value, Abstract::Unopened(symbol) if matches!(&self.symbols[*symbol], Symbol::Slot(own) if is_spread(own)));
        let value = if is_a_spread_list { self.resolved(&value) } else { value };
        // A function that is summed up sees only the summaries, so they must hold what is there in the middle of a run.
        if let Slot::Global(global) = slot {
            let stored = self.blurred(&value);
            let Abstraction { knowledge, cells, surprises, lacks_an_item, .. } = &mut *self.abstraction;
            *surprises += usize::from(knowledge.admit(global, &stored, self.code));
            if cells.slots.get(&slot).is_some_and(|kept| kept.tracking.is_spread)
                && let Some(list) = stored.vague(&self.code.lists).lists
                && members(&list.may).any(|item| cells.of_item(slot, item).is_none())
            {
                knowledge.universes[global.index()]
                    .extend(stored.widened(&self.code.lists).lists.iter().flat_map(|list| list.may.ones()));
                *lacks_an_item = true;
            }
        }
        self.slots.insert(slot, (value, true));
    }

    pub fn open_slot(&mut self, slot: Slot) -> Abstract {
        let summary = self.abstraction.knowledge.summary(slot, self.code).vague(&self.code.lists);
        let kept = &self.abstraction.cells.slots[&slot];
        let (var, (least, most)) = (kept.variables[0], kept.tracking.window);
        if let Some(list) = summary.lists.clone().filter(|_| kept.tracking.is_spread) {
            let may =
                items(kept.variables.iter().filter_map(|&var| self.abstraction.cells.owners[var].1), &self.code.lists);
            return self.list(VagueList { must: &list.must & &may, may, ..list }, Some(slot), summary.blame);
        }
        let (value, all) = (self.value_of(var).unwrap_or(OTHER), summary.ints.unwrap_or((least, most)));
        if (least..=most).contains(&value) {
            return self.number((least.max(all.0).min(value), most.min(all.1).max(value)), Origin::Cell(var, value));
        }
        self.cell(var);
        let beyond = Origin::Hidden([Knob::Slot(slot)].into(), Some(slot));
        match value {
            OTHER => self.open(&summary, Some(slot)),
            _ if value > OTHER => match self.abstraction.cells.slots[&slot].decode(value) {
                Known::Exact(value) => value.into(),
                Known::Vague(vague) => self.open(&vague, Some(slot)),
            },
            _ if value < least => self.number((all.0.min(value), value), beyond),
            _ => self.number((value, all.1.max(value)), beyond),
        }
    }

    pub fn count_up(&mut self, slot: Slot) {
        let is_a_flag = self.abstraction.cells.slots.get(&slot).is_none_or(|kept| kept.tracking.window.1 == 0);
        let raised = if is_a_flag || !self.is_in_the_state(slot) && !self.slots.contains_key(&slot) {
            Some(self.number((1, LARGEST), Origin::Hidden([Knob::Slot(slot)].into(), Some(slot))))
        } else {
            let count = self.read(slot);
            let count = self.resolved(&count);
            self.plus(&count, 1)
        };
        raised.into_iter().for_each(|raised| self.write(slot, raised));
    }

    pub fn next_alternative(&mut self, id: SequenceId) -> u32 {
        let (slot, sequence) = (Slot::Sequence(id), self.code.sequences[id.index()]);
        let progress = self.read(slot);
        let Known::Exact(Value::Int(progress)) = self.known(&progress) else {
            let ways = sequence.length + u32::from(sequence.order.ending == Ending::Vanish);
            let shown = self.fork(ways as usize, Some(&[Knob::Slot(slot)].into())) as u32;
            if sequence.order.is_shuffled {
                self.draws(Value::Int(shown.into()).into());
            }
            return shown;
        };
        if !sequence.order.is_shuffled {
            self.write(slot, Value::Int(sequence.after(progress as u32).into()).into());
            return progress as u32;
        }
        let left = Vec::from_iter((0..sequence.round()).filter(|index| progress >> index & 1 == 0));
        let Some(&shown) = left.get(self.fork(left.len(), None)) else { return sequence.round() };
        let begins_again = left.len() == 1 && sequence.order.ending == Ending::Repeat;
        self.write(slot, Value::Int(if begins_again { 0 } else { progress | 1 << shown }).into());
        self.draws(Value::Int(shown.into()).into());
        shown
    }

    /// What becomes of each variable of the next location.
    pub fn updates(&mut self, to: Location, ends_a_turn: bool) -> Vec<(VarId, Update)> {
        let mut updates = Vec::new();
        for var in self.abstraction.variables(to).to_vec() {
            let (slot, item) = self.abstraction.cells.owners[var];
            let grows_older = ends_a_turn && matches!(slot, Slot::Age(_) | Slot::Turns);
            let beyond = || self.abstraction.cells.slots[&slot].tracking.window.1 + 1;
            let update = match (self.slots.get(&slot).filter(|own| own.1).cloned(), item) {
                (Some((Abstract::Exact(Value::Int(age)), _)), _) if grows_older => {
                    Some(Update::To(if age < 0 { age } else { 1 }))
                }
                (Some((value, _)), Some(item)) => self.item_update(slot, item, &value),
                (Some((value, _)), None) => self.update(slot, var, &value),
                (None, _) if self.value_of(var).is_none() => Some(Update::To(OTHER)),
                (None, _) if grows_older => Some(Update::Towards(beyond())),
                (None, _) => None,
            };
            updates.extend(update.map(|update| (var, update)));
        }
        updates
    }

    fn item_update(&mut self, slot: Slot, item: Item, value: &Abstract) -> Option<Update> {
        let value = self.resolved(value);
        let Some(list) = self.partial(&value) else { return Some(Update::To(OTHER)) };
        let is_open = self.open_items(&list)[item as usize];
        match self.list_symbol(&list).slot {
            source if source == Some(slot) && list.mask[item as usize] && !list.extra[item as usize] => None,
            None if is_open => Some(self.give_up_on(slot, self.blame_for(&value))),
            _ => Some(Update::To(self.has(&list, item).into())),
        }
    }

    fn update(&mut self, slot: Slot, var: VarId, value: &Abstract) -> Option<Update> {
        let is_one_of_few = |vague: &Vague| vague.lists.is_none() && !vague.may_be_a_float && !vague.may_be_a_string;
        let value = match self.blurred(value) {
            Known::Vague(vague) if !is_one_of_few(&vague) => value.clone(),
            _ => self.resolved(value),
        };
        let (least, most) = self.abstraction.cells.slots[&slot].tracking.window;
        let Abstract::Number(symbol, offset) = value else {
            let known = self.known(&value);
            if let Known::Vague(vague) = &known {
                self.give_up_on(slot, vague.blame.clone());
            }
            return Some(Update::To(self.abstraction.cells.slots.get_mut(&slot)?.encode(
                slot,
                known,
                &self.code.lists,
            )));
        };
        let range = self.interval(&value)?;
        let within = range.1.min(most) - range.0.max(least);
        let origin = self.number_symbol(symbol).origin.clone();
        if within >= self.abstraction.precision.width as i64 && !matches!(origin, Origin::Cell(..)) {
            let blame = self.blame_for(&value);
            self.pin(&value);
            return Some(self.give_up_on(slot, blame));
        } else if self.is_at_most(&value, least - 1) {
            return Some(Update::To(least - 1));
        } else if !self.is_at_most(&value, most) {
            return Some(Update::To(most + 1));
        }
        match origin {
            Origin::Cell(own, _) if own == var => Some(Update::By(offset)).filter(|_| offset != 0),
            _ => Some(Update::To(self.try_each(symbol) + offset)),
        }
    }

    fn give_up_on(&mut self, slot: Slot, mut blame: Blame) -> Update {
        blame.remove(&Knob::Slot(slot));
        if !blame.is_empty() {
            self.abstraction.knowledge.sources.entry(slot).or_default().extend(blame);
        }
        Update::To(OTHER)
    }
}
