//! Lists within a run. Each item is found out by itself, so that a test of one thing in an inventory reads only that.

use super::cells::OTHER;
use super::numbers::Origin;
use super::precision::{Blame, Knob};
use super::segment::Segment;
use super::slots::Slot;
use super::symbols::{Abstract, Symbol};
use super::vague::{Items, Known, Vague, VagueList, items, members};
use crate::front::ink::code::Builtin::{self, *};
use crate::front::ink::runtime::machine::Fault;
use crate::front::ink::runtime::{Item, List, Origins, Value, operations};
use std::rc::Rc;

pub struct ListSymbol {
    must: Items,
    may: Items,
    /// The slot whose variables say the rest, if any does.
    pub slot: Option<Slot>,
    blame: Blame,
}

/// Some items of a symbol, and some others. It does not know the order of items that have the same value.
#[derive(Clone)]
pub struct Partial {
    pub symbol: usize,
    pub mask: Items,
    pub extra: Items,
    /// What it remembers if it is empty, if that is known.
    origins: Option<Origins>,
}

impl Partial {
    fn keeping(&self, kept: &Items) -> Partial {
        Partial { mask: &self.mask & kept, extra: &self.extra & kept, ..self.clone() }
    }

    fn without(&self, dropped: &Items) -> Partial {
        let mut kept = dropped.clone();
        kept.toggle_range(..);
        self.keeping(&kept)
    }
}

impl Segment<'_, '_> {
    pub fn list(
        &mut self,
        VagueList { must, may, origins, .. }: VagueList,
        slot: Option<Slot>,
        blame: Blame,
    ) -> Abstract {
        let (mask, extra) = (may.clone(), self.items(None));
        let symbol = self.symbol(Symbol::List(ListSymbol { must, may, slot, blame }));
        Abstract::List(Rc::new(Partial { symbol, mask, extra, origins }))
    }

    fn items(&self, members: impl IntoIterator<Item = Item>) -> Items {
        items(members, &self.code.lists)
    }

    pub fn list_symbol(&self, list: &Partial) -> &ListSymbol {
        if let Symbol::List(symbol) = &self.symbols[list.symbol] { symbol } else { unreachable!("it is a list's") }
    }

    pub fn partial(&mut self, value: &Abstract) -> Option<Partial> {
        match value {
            Abstract::List(list) => Some(Partial::clone(list)),
            Abstract::Exact(Value::List(_)) => {
                let whole = self.blurred(value).vague(&self.code.lists).lists?;
                let list = self.list(whole, None, Blame::new());
                self.partial(&list)
            }
            _ => None,
        }
    }

    pub fn must(&self, list: &Partial) -> Items {
        &(&self.list_symbol(list).must & &list.mask) | &list.extra
    }

    pub fn may(&self, list: &Partial) -> Items {
        &(&self.list_symbol(list).may & &list.mask) | &list.extra
    }

    pub fn open_items(&self, list: &Partial) -> Items {
        &self.may(list) ^ &self.must(list)
    }

    pub fn is_tracked(&self, list: &Partial) -> bool {
        self.list_symbol(list).slot.is_some()
    }

    fn blame_for_list(&self, list: &Partial) -> Blame {
        match self.is_tracked(list) && !self.open_items(list).is_clear() {
            true => [Knob::Width].into(),
            false => self.list_symbol(list).blame.clone(),
        }
    }

    pub fn has(&mut self, list: &Partial, item: Item) -> bool {
        let (at, symbol) = (item as usize, self.list_symbol(list));
        if list.extra[at] || !list.mask[at] || symbol.must[at] || !symbol.may[at] {
            return list.extra[at] || list.mask[at] && symbol.must[at];
        }
        let (blame, cell) =
            (symbol.blame.clone(), symbol.slot.and_then(|slot| self.abstraction.cells.of_item(slot, item)));
        let is_in = match cell.and_then(|var| self.cell(var)) {
            Some(bit) if bit != OTHER => bit == 1,
            _ => self.guess(&blame),
        };
        let Symbol::List(symbol) = &mut self.symbols[list.symbol] else { unreachable!("it is a list's") };
        symbol.must.set(at, is_in);
        symbol.may.set(at, is_in);
        is_in
    }

    /// Whether its items are few enough to find out.
    fn is_small(&self, list: &Partial) -> bool {
        const FEW_HIDDEN: usize = 2;
        let most =
            if self.is_tracked(list) { self.abstraction.precision.width.ilog2() as usize * 2 } else { FEW_HIDDEN };
        self.open_items(list).count_ones(..) <= most
    }

    pub fn settle(&mut self, list: &Partial) -> Option<Items> {
        if !self.is_small(list) {
            return None;
        }
        members(&self.open_items(list)).for_each(|item| _ = self.has(list, item));
        Some(self.must(list))
    }

    pub fn has_any(&mut self, list: &Partial) -> bool {
        let open = self.open_items(list);
        if !self.must(list).is_clear() {
            return true;
        } else if self.is_tracked(list) || self.is_small(list) {
            return members(&open).any(|item| self.has(list, item));
        }
        let has_any = self.guess(&self.blame_for_list(list));
        if let (false, Symbol::List(symbol)) = (has_any, &mut self.symbols[list.symbol]) {
            symbol.may.difference_with(&open);
        }
        has_any
    }

    pub fn blurred_list(&self, list: &Partial) -> Known {
        let (lists, must, may) = (&self.code.lists, self.must(list), self.may(list));
        let values = Vec::from_iter(members(&must).map(|item| lists.value(item)));
        match &list.origins {
            _ if must != may || values.windows(2).any(|pair| pair[0] == pair[1]) => {}
            _ if !must.is_clear() => return Value::from(lists.of(members(&must))).into(),
            Some(origins) => return Value::from(List::empty(origins.clone())).into(),
            None => {}
        }
        let origins = if must.is_clear() { list.origins.clone() } else { self.origins_of(list) };
        Vague {
            lists: Some(VagueList { is_single: may.count_ones(..) <= 1, must, may, origins }),
            blame: self.blame_for_list(list),
            ..Vague::default()
        }
        .into()
    }

    /// An exact value if it can be one.
    fn result(&mut self, list: Partial) -> Abstract {
        match self.blurred_list(&list) {
            Known::Exact(value) => value.into(),
            Known::Vague(_) => Abstract::List(Rc::new(list)),
        }
    }

    /// Its origins, if they are the same whatever its open items are.
    fn origins_of(&self, list: &Partial) -> Option<Origins> {
        let [least, most] = [self.must(list), self.may(list)].map(|own| self.code.lists.origins_of(members(&own)));
        match list.origins.clone() {
            _ if !least.is_empty() => Some(least).filter(|least| *least == most),
            remembered => remembered.filter(|own| most.is_empty() || most.len() == 1 && *own == most),
        }
    }

    /// See [`Value::replacing`].
    pub fn with_origins_of(&mut self, new: Abstract, old: &Abstract) -> Abstract {
        let [own, before] = [&new, old].map(|value| self.blurred(value));
        let may_be_empty = |known: &Known| match known {
            Known::Exact(value) => matches!(value, Value::List(list) if list.is_empty()),
            Known::Vague(vague) => vague.lists.as_ref().is_some_and(|list| list.must.is_clear()),
        };
        if !may_be_empty(&own) {
            return new;
        }
        let before = before.vague(&self.code.lists);
        let Some(summary) = before.lists.clone() else { return new };
        let new = self.resolved(&new);
        let Some(list) = self.partial(&new) else { return new };
        let whole = self.list(summary, None, Blame::new());
        let mut origins =
            self.partial(&whole).and_then(|whole| self.origins_of(&whole)).filter(|_| before.is_only_a_list());
        if origins.is_none() && self.is_in_one_cell(old) {
            match self.resolved(old) {
                Abstract::Exact(Value::List(old)) => origins = Some(old.origins().clone()),
                Abstract::Exact(_) | Abstract::Number(..) => return new,
                _ => {}
            }
        }
        if let (None, Symbol::List(symbol)) = (&origins, &mut self.symbols[list.symbol]) {
            symbol.blame.extend(&before.blame);
        }
        self.result(Partial { origins, ..list })
    }

    fn hidden_list(&mut self, must: Items, may: Items, origins: Option<Origins>, blame: Blame) -> Abstract {
        self.list(VagueList { must, may, is_single: false, origins }, None, blame)
    }

    pub fn random_item(&mut self, value: &Abstract) -> Abstract {
        let Some(list) = self.partial(value) else { return Value::Void.into() };
        let item = match self.settle(&list) {
            Some(all) => members(&all).nth(self.fork(all.count_ones(..), None)),
            None if !self.has_any(&list) => None,
            None => {
                let may = self.may(&list);
                members(&may).nth(self.fork(may.count_ones(..), Some(&self.blame_for_list(&list))))
            }
        };
        let single = Abstract::from(Value::from(self.code.lists.of(item)));
        if item.is_some() {
            self.draws(single.clone());
        }
        single
    }

    /// The least item or the greatest.
    fn extreme(&mut self, list: &Partial, is_least: bool) -> Option<Item> {
        let (lists, mut order) = (&self.code.lists, Vec::from_iter(members(&self.may(list))));
        if !is_least {
            order.reverse();
        }
        let first = order.iter().position(|&item| self.has(list, item))?;
        let equals = order[first..].iter().copied().take_while(|&item| lists.value(item) == lists.value(order[first]));
        let ties = Vec::from_iter(equals.filter(|&item| self.has(list, item)));
        Some(ties[self.fork(ties.len(), Some(&self.list_symbol(list).blame.clone()))])
    }

    pub fn on_lists(&mut self, builtin: Builtin, operands: &[Abstract]) -> Result<Abstract, Fault> {
        let lists = &self.code.lists;
        let (first, second) = (self.partial(&operands[0]), operands.get(1).and_then(|operand| self.partial(operand)));
        let result = match (builtin, &first, &second) {
            (ListMin | ListMax, Some(list), _) => {
                Some(Value::from(lists.of(self.extreme(list, builtin == ListMin))).into())
            }
            (ListValue, Some(list), _) => {
                Some(Value::Int(self.extreme(list, false).map_or(0, |item| lists.value(item))).into())
            }
            (ListCount, Some(list), _) => {
                self.settle(list);
                let [least, most] = [self.must(list), self.may(list)].map(|own| own.count_ones(..) as i64);
                Some(self.number((least, most), Origin::Hidden(self.blame_for_list(list), None)))
            }
            (ListAll | ListInvert, Some(list), _) => self.all_or_rest(list, builtin == ListInvert),
            (ListRange, Some(list), _) => self.range(list, &operands[1..]),
            (Has | Lacks, Some(a), Some(b)) => {
                self.holds(a, b).map(|holds| Value::Bool(holds == (builtin == Has)).into())
            }
            (Equal | Unequal, Some(a), Some(b)) => {
                self.are_equal(a, b).map(|holds| Value::Bool(holds == (builtin == Equal)).into())
            }
            (Add | Subtract | Intersect, Some(a), Some(b)) => Some(self.combined(builtin, a, b)),
            _ => self.on_settled(builtin, operands)?,
        };
        if let Some(result) = result {
            return Ok(result);
        }
        let blame = self.blame_for_all(operands);
        let may = match (builtin, first) {
            (ListItem(list), _) => {
                let (least, most) = self.interval(&operands[0]).unwrap_or_default();
                self.items(lists.all(&[list]).filter(|&item| (least..=most).contains(&lists.value(item))))
            }
            (ListRange, Some(list)) => self.may(&list),
            (ListAll | ListInvert, Some(list)) if list.origins.is_none() => self.items(0..lists.item_count() as Item),
            (Add | Subtract | ListAll | ListInvert, Some(list)) => {
                let remembered = lists.all(list.origins.as_deref().unwrap_or_default());
                self.items(lists.all(&lists.origins_of(members(&self.may(&list)).chain(remembered))))
            }
            _ => return Ok(Value::Bool(self.guess(&blame)).into()),
        };
        Ok(self.hidden_list(self.items(None), may, Some(Origins::new()).filter(|_| builtin != ListRange), blame))
    }

    /// An operation that heeds neither the origins of an empty list nor the order of equal items.
    fn on_settled(&mut self, builtin: Builtin, operands: &[Abstract]) -> Result<Option<Abstract>, Fault> {
        let mut exact = Vec::new();
        for operand in operands {
            exact.push(match operand {
                Abstract::Exact(value) => value.clone(),
                Abstract::List(list) => match self.settle(list) {
                    Some(all) => self.code.lists.of(members(&all)).into(),
                    None => return Ok(None),
                },
                number => match self.pin(number) {
                    Some(number) => Value::Int(number),
                    None => return Ok(None),
                },
            });
        }
        let result = Abstract::from(operations::apply(builtin, &exact, self.code)?);
        let blame = self.blame_for_all(operands);
        Ok(Some(match self.blurred(&result).vague(&self.code.lists).lists {
            Some(whole) if whole.must.count_ones(..) > 1 => self.list(whole, None, blame),
            _ => result,
        }))
    }

    fn all_or_rest(&mut self, list: &Partial, is_rest: bool) -> Option<Abstract> {
        let lists = &self.code.lists;
        let origins = self.origins_of(list).or_else(|| {
            let mut held = lists.origins_of(members(&self.may(list)));
            held.retain(|origin| self.has_any(&list.keeping(&items(lists.all(&[*origin]), lists))));
            if held.is_empty() { list.origins.clone() } else { Some(held) }
        })?;
        let whole = Abstract::from(Value::from(lists.of(lists.all(&origins))));
        if !is_rest {
            return Some(whole);
        }
        let whole = Partial { origins: Some(Origins::new()), ..self.partial(&whole)? };
        Some(self.difference(&whole, list, whole.origins.clone()))
    }

    fn range(&mut self, list: &Partial, bounds: &[Abstract]) -> Option<Abstract> {
        let mut exact = Vec::new();
        for (bound, is_least) in bounds.iter().zip([true, false]) {
            exact.push(match bound {
                Abstract::Exact(value) => value.clone(),
                Abstract::List(bound) => self.code.lists.of(self.extreme(bound, is_least)).into(),
                number => Value::Int(self.pin(number)?),
            });
        }
        let (lists, may) = (&self.code.lists, self.may(list));
        let (least, most) = operations::range_bounds(&exact[0], &exact[1], lists);
        let kept = self.items(members(&may).filter(|&item| (least..=most).contains(&lists.value(item))));
        let origins = if may.is_clear() {
            Some(Origins::new())
        } else {
            self.origins_of(list).filter(|_| !self.must(list).is_clear())
        };
        Some(self.result(Partial { origins, ..list.keeping(&kept) }))
    }

    fn holds(&mut self, whole: &Partial, part: &Partial) -> Option<bool> {
        if self.open_items(whole).is_clear() {
            return Some(!self.has_any(&part.without(&self.must(whole))) && self.has_any(part));
        }
        let wanted = self.settle(part)?;
        Some(!wanted.is_clear() && members(&wanted).all(|item| self.has(whole, item)))
    }

    fn are_equal(&mut self, a: &Partial, b: &Partial) -> Option<bool> {
        let (open, closed) = self.more_open_first(a, b);
        let wanted = self.settle(closed)?;
        if !self.is_tracked(open) && !self.is_small(open) {
            // To guess item by item would make a path of every way to differ.
            let is_possible = wanted.is_subset(&self.may(open)) && self.must(open).is_subset(&wanted);
            return Some(is_possible && self.guess(&self.blame_for_list(open)));
        }
        Some(members(&wanted).all(|item| self.has(open, item)) && !self.has_any(&open.without(&wanted)))
    }

    fn more_open_first<'p>(&self, a: &'p Partial, b: &'p Partial) -> (&'p Partial, &'p Partial) {
        if self.open_items(a).count_ones(..) >= self.open_items(b).count_ones(..) { (a, b) } else { (b, a) }
    }

    fn combined(&mut self, builtin: Builtin, a: &Partial, b: &Partial) -> Abstract {
        if builtin == Subtract {
            return self.difference(a, b, self.origins_of(a));
        }
        let (open, closed) = self.more_open_first(a, b);
        let origins = if builtin == Add { a.origins.clone() } else { Some(Origins::new()) };
        let closed = if builtin == Add { closed.without(&self.must(open)) } else { closed.keeping(&self.may(open)) };
        let (blame, [must, may]) = (
            &self.blame_for_list(a) | &self.blame_for_list(b),
            [Self::must, Self::may].map(|part| (part(self, a), part(self, b))),
        );
        match self.settle(&closed) {
            Some(added) if builtin == Add => {
                self.result(Partial { extra: &open.extra | &added, origins, ..open.clone() })
            }
            Some(kept) => self.result(Partial { origins, ..open.keeping(&kept) }),
            None if builtin == Add => self.hidden_list(&must.0 | &must.1, &may.0 | &may.1, origins, blame),
            None => self.hidden_list(&must.0 & &must.1, &may.0 & &may.1, origins, blame),
        }
    }

    fn difference(&mut self, a: &Partial, b: &Partial, origins: Option<Origins>) -> Abstract {
        let blame = &self.blame_for_list(a) | &self.blame_for_list(b);
        if let (None, Symbol::List(symbol)) = (&origins, &mut self.symbols[a.symbol]) {
            symbol.blame.extend(&blame);
        }
        match self.settle(&b.keeping(&self.may(a))) {
            Some(dropped) => self.result(Partial { origins, ..a.without(&dropped) }),
            None => self.hidden_list(
                self.must(&a.without(&self.may(b))),
                self.may(&a.without(&self.must(b))),
                origins,
                blame,
            ),
        }
    }
}
