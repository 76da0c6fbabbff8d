//! Values within a run. A symbol stands for something that is found out only as far as the run needs, and every copy of it
//! learns at once: from the state, if it is tracked, and otherwise by a fork.

use super::lists::{ListSymbol, Partial};
use super::numbers::{NumberSymbol, Origin};
use super::precision::{Blame, Knob};
use super::segment::Segment;
use super::slots::Slot;
use super::vague::{ANY_NUMBER, Known, Vague, VagueList, members};
use crate::front::ink::code::Builtin::{self, *};
use crate::front::ink::runtime::machine::{Fault, World};
use crate::front::ink::runtime::{Value, operations};
use smallvec::SmallVec;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone)]
pub enum Abstract {
    Exact(Value),
    /// Not even its kind has been looked at.
    Unopened(usize),
    /// A whole number: a symbol, plus a constant.
    Number(usize, i64),
    List(Rc<Partial>),
    /// Some float, or some string, of which this is an example.
    Opaque(Value, Rc<Blame>),
}

pub enum Symbol {
    /// What a slot held at the location.
    Slot(Slot),
    Vague(Arc<Vague>, Option<Slot>),
    /// A test that cannot go wrong, and that is made only if its answer is needed.
    Test(Builtin, Vec<Abstract>),
    Opened(Abstract),
    Number(NumberSymbol),
    List(ListSymbol),
}

/// What a value is sure to be.
enum Kind {
    Number,
    List,
    Other,
}

impl From<Value> for Abstract {
    fn from(value: Value) -> Abstract {
        Abstract::Exact(value)
    }
}

impl Segment<'_, '_> {
    pub fn symbol(&mut self, symbol: Symbol) -> usize {
        self.symbols.push(symbol);
        self.symbols.len() - 1
    }

    pub fn admitted(&mut self, known: &Known) -> Abstract {
        match known {
            Known::Exact(value) => value.clone().into(),
            Known::Vague(vague) => Abstract::Unopened(self.symbol(Symbol::Vague(vague.clone(), None))),
        }
    }

    /// The same value, with its kind settled.
    pub fn resolved(&mut self, value: &Abstract) -> Abstract {
        let Abstract::Unopened(symbol) = *value else { return value.clone() };
        let opened = match &self.symbols[symbol] {
            Symbol::Opened(opened) => return opened.clone(),
            &Symbol::Slot(slot) => self.open_slot(slot),
            Symbol::Vague(vague, slot) => self.open(&vague.clone(), *slot),
            Symbol::Test(builtin, operands) => self.test(*builtin, &operands.clone()),
            Symbol::Number(_) | Symbol::List(_) => unreachable!("these are open from the start"),
        };
        self.symbols[symbol] = Symbol::Opened(opened.clone());
        opened
    }

    pub fn open(&mut self, vague: &Vague, slot: Option<Slot>) -> Abstract {
        let blame = &vague.blame;
        let mut kinds = Vec::<Abstract>::new();
        kinds.extend(
            [false, true]
                .into_iter()
                .filter(|&holds| vague.bools[usize::from(holds)])
                .map(|holds| Value::Bool(holds).into()),
        );
        kinds.extend(vague.targets.iter().map(|&place| Value::Target(place).into()));
        if let Some(range) = vague.ints {
            kinds.push(self.number(range, Origin::Hidden(blame.clone(), slot)));
        }
        match &vague.lists {
            Some(list) if list.is_single && list.must.is_clear() => {
                kinds.extend(members(&list.may).map(|item| Value::from(self.code.lists.of([item])).into()));
                kinds.push(self.list(VagueList { may: list.must.clone(), ..list.clone() }, None, blame.clone()));
            }
            Some(list) => kinds.push(self.list(list.clone(), None, blame.clone())),
            None => {}
        }
        for (is_possible, example) in
            [(vague.may_be_a_float, Value::float(0.5)), (vague.may_be_a_string, Value::string(""))]
        {
            if is_possible {
                kinds.push(Abstract::Opaque(example, Rc::new(blame.clone())));
            }
        }
        if vague.may_be_void || kinds.is_empty() {
            kinds.push(Value::Void.into());
        }
        let kind = self.fork(kinds.len(), Some(blame));
        kinds.swap_remove(kind)
    }

    /// All that is known of a value so far, without finding out any more.
    pub fn blurred(&self, value: &Abstract) -> Known {
        match value {
            Abstract::Exact(value) => value.clone().into(),
            Abstract::Unopened(symbol) => match &self.symbols[*symbol] {
                Symbol::Slot(slot) => self.abstraction.knowledge.summary(*slot, self.code),
                Symbol::Vague(vague, _) => Known::Vague(vague.clone()),
                Symbol::Test(_, operands) => {
                    Vague { bools: [true; 2], blame: self.blame_for_all(operands), ..Vague::default() }.into()
                }
                Symbol::Opened(opened) => self.blurred(opened),
                Symbol::Number(_) | Symbol::List(_) => unreachable!("these are open from the start"),
            },
            Abstract::Number(..) => match self.interval(value) {
                Some((least, most)) if least == most => Value::Int(least).into(),
                ints => Vague { ints, blame: self.blame_for(value), ..Vague::default() }.into(),
            },
            Abstract::List(list) => self.blurred_list(list),
            Abstract::Opaque(example, blame) => {
                Known::from(example.clone()).vague(&self.code.lists).blaming(blame).into()
            }
        }
    }

    /// The same, once all has been found out that is tracked and not too much.
    pub fn known(&mut self, value: &Abstract) -> Known {
        let is_hidden =
            matches!(value, Abstract::Unopened(symbol) if matches!(self.symbols[*symbol], Symbol::Vague(..)));
        if !is_hidden {
            match self.resolved(value) {
                number @ Abstract::Number(..) if !self.is_hidden(&number) => _ = self.pin(&number),
                Abstract::List(list) if self.is_tracked(&list) => _ = self.settle(&list),
                _ => {}
            }
        }
        self.blurred(value)
    }

    /// Whether ending the run would mean reading much that may never be needed.
    pub fn is_costly_to_keep(&self, value: &Abstract) -> bool {
        const FEW_ITEMS: usize = 2;
        match value {
            Abstract::Unopened(symbol) => match &self.symbols[*symbol] {
                Symbol::Slot(slot) => {
                    self.abstraction.cells.slots.get(slot).is_some_and(|kept| kept.variables.len() > FEW_ITEMS)
                }
                Symbol::Opened(opened) => self.is_costly_to_keep(opened),
                _ => false,
            },
            Abstract::List(list) => self.is_tracked(list) && self.open_items(list).count_ones(..) > FEW_ITEMS,
            _ => false,
        }
    }

    pub fn blame_for(&self, value: &Abstract) -> Blame {
        match value {
            Abstract::Number(symbol, _) => match &self.number_symbol(*symbol).origin {
                Origin::Hidden(blame, _) => blame.clone(),
                Origin::Luck => [Knob::Width].into(),
                Origin::Cell(..) => Blame::new(),
            },
            _ => match self.blurred(value) {
                Known::Exact(_) => Blame::new(),
                Known::Vague(vague) => vague.blame.clone(),
            },
        }
    }

    pub fn blame_for_all(&self, values: &[Abstract]) -> Blame {
        values.iter().flat_map(|value| self.blame_for(value)).collect()
    }

    pub fn blur_string(&mut self, blame: &Blame) {
        match self.strings.last_mut() {
            Some(Err(own)) => own.extend(blame),
            Some(string) => *string = Err(blame.clone()),
            None => {}
        }
    }

    pub fn is_true(&mut self, value: &Abstract) -> Result<bool, Fault> {
        match self.resolved(value) {
            Abstract::Exact(value) => operations::truth(&value),
            Abstract::List(list) => Ok(self.has_any(&list)),
            Abstract::Opaque(_, blame) => Ok(self.guess(&blame)),
            number => Ok(!self.equals(&number, 0)),
        }
    }

    /// Ink works out both sides of `&&` and `||`. To put tests off lets the first side decide, which saves many paths.
    pub fn operate_lazily(&mut self, builtin: Builtin, operands: &[Abstract]) -> Result<Abstract, Fault> {
        let is_exact = operands.iter().all(|operand| matches!(operand, Abstract::Exact(_)));
        if is_exact
            || !matches!(builtin, And | Or | Not | Equal | Unequal | Less | AtMost | Greater | AtLeast | Has | Lacks)
        {
            return self.operate(builtin, operands);
        }
        let kinds: SmallVec<[Kind; 2]> = operands.iter().map(|operand| self.kind(operand)).collect();
        match (builtin, &kinds[..]) {
            (Has | Lacks, [Kind::List, Kind::List])
            | (And | Or, [Kind::Number | Kind::List, Kind::Number | Kind::List])
            | (Not, [Kind::Number])
            | (
                Equal | Unequal | Less | AtMost | Greater | AtLeast,
                [Kind::Number, Kind::Number] | [Kind::List, Kind::List],
            ) => Ok(Abstract::Unopened(self.symbol(Symbol::Test(builtin, operands.to_vec())))),
            _ => self.operate(builtin, operands),
        }
    }

    fn kind(&self, value: &Abstract) -> Kind {
        let of_vague = |vague: &Vague| match (
            vague.may_be_void || vague.may_be_a_string || !vague.targets.is_empty(),
            &vague.lists,
        ) {
            (false, None) => Kind::Number,
            _ if vague.is_only_a_list() => Kind::List,
            _ => Kind::Other,
        };
        match value {
            Abstract::Number(..) | Abstract::Exact(Value::Bool(_) | Value::Int(_) | Value::Float(_)) => Kind::Number,
            Abstract::List(_) | Abstract::Exact(Value::List(_)) => Kind::List,
            Abstract::Unopened(symbol) => match &self.symbols[*symbol] {
                Symbol::Test(..) => Kind::Number,
                Symbol::Opened(opened) => self.kind(opened),
                Symbol::Vague(vague, _) => of_vague(vague),
                _ => of_vague(&self.blurred(value).vague(&self.code.lists)),
            },
            _ => Kind::Other,
        }
    }

    fn test(&mut self, builtin: Builtin, operands: &[Abstract]) -> Abstract {
        let mut holds = |index: usize| self.is_true(&operands[index]) == Ok(true);
        match builtin {
            And => Value::Bool(holds(0) && holds(1)).into(),
            Or => Value::Bool(holds(0) || holds(1)).into(),
            _ => self.operate(builtin, operands).unwrap_or(Value::Void.into()),
        }
    }

    pub fn operate(&mut self, builtin: Builtin, operands: &[Abstract]) -> Result<Abstract, Fault> {
        let operands: SmallVec<[Abstract; 3]> = operands.iter().map(|operand| self.resolved(operand)).collect();
        let example = |operand: &Abstract| match operand {
            Abstract::Exact(value) | Abstract::Opaque(value, _) => value.clone(),
            Abstract::List(_) => self.code.lists.of(None).into(),
            _ => Value::Int(1),
        };
        let examples: SmallVec<[Value; 3]> = operands.iter().map(example).collect();
        let is_exact = operands.iter().all(|operand| matches!(operand, Abstract::Exact(_)));
        if let (Random, [Value::Int(_), Value::Int(_)]) = (builtin, &examples[..]) {
            return self.random(&operands[0], &operands[1]);
        }
        // Whether any other operation is allowed depends only on the kinds of its operands.
        let result = operations::apply(builtin, &examples, self.code)?;
        let has = |is_wanted: fn(&Value) -> bool| examples.iter().any(is_wanted);
        Ok(match builtin {
            ListRandom => self.random_item(&operands[0]),
            _ if is_exact || builtin == SeedRandom => {
                if operations::divides_by_zero(builtin, &examples) {
                    self.slip();
                }
                result.into()
            }
            And => Value::Bool(self.is_true(&operands[0])? && self.is_true(&operands[1])?).into(),
            Or => Value::Bool(self.is_true(&operands[0])? || self.is_true(&operands[1])?).into(),
            Not if has(|value| matches!(value, Value::List(_))) => {
                Value::Int((!self.is_true(&operands[0])?).into()).into()
            }
            Not => Value::Bool(!self.is_true(&operands[0])?).into(),
            _ if has(|value| matches!(value, Value::List(_))) || matches!(builtin, ListItem(_)) => {
                self.on_lists(builtin, &operands)?
            }
            _ if !has(|value| matches!(value, Value::String(_) | Value::Float(_))) => {
                self.on_numbers(builtin, &operands)?
            }
            _ => self.on_anything(builtin, &operands, &result)?,
        })
    }

    /// The exact result if the operands can be pinned down, and otherwise anything of the kind of `example`.
    pub fn on_anything(&mut self, builtin: Builtin, operands: &[Abstract], example: &Value) -> Result<Abstract, Fault> {
        if let Some(exact) = self.pin_all(operands) {
            return self.operate(builtin, &exact);
        }
        let mut vague = Vague { blame: self.blame_for_all(operands), ..Vague::default() };
        // A float that happens to be whole is taken for a whole number.
        if matches!(
            (builtin, operands),
            (
                Divide | Remainder,
                [Abstract::Number(..) | Abstract::Exact(Value::Int(_) | Value::Bool(_)), Abstract::Number(..)]
            )
        ) {
            self.slip();
        }
        match example {
            Value::Bool(_) => return Ok(Value::Bool(self.guess(&vague.blame)).into()),
            Value::String(_) => vague.may_be_a_string = true,
            Value::Float(_) if builtin.arity() == 1 => vague.may_be_a_float = true,
            _ if builtin == Int => vague.ints = Some(ANY_NUMBER),
            _ => (vague.ints, vague.may_be_a_float) = (Some(ANY_NUMBER), true),
        }
        Ok(self.admitted(&vague.into()))
    }
}
