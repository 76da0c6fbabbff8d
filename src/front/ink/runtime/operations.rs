//! Operators and built-in functions on exact values. Where ink's runtimes differ, this follows inkjs.

use super::machine::Fault;
use super::{List, Lists, Value};
use crate::base::limits;
use crate::front::ink::code::Builtin::{self, *};
use crate::front::ink::code::Code;

pub fn truth(value: &Value) -> Result<bool, Fault> {
    match value {
        Value::Bool(holds) => Ok(*holds),
        Value::String(text) => Ok(!text.is_empty()),
        Value::List(list) => Ok(!list.is_empty()),
        Value::Target(_) => Err(Fault::said("a divert target is used as a condition")),
        other => Ok(other.as_number().is_some_and(|number| number != 0.0)),
    }
}

/// Whether it is one that stops the C# runtime, though inkjs goes on with an infinite number.
pub fn divides_by_zero(builtin: Builtin, operands: &[Value]) -> bool {
    matches!(
        (builtin, operands),
        (Divide | Remainder, [Value::Int(_) | Value::Bool(_), Value::Int(0) | Value::Bool(false)])
    )
}

/// All but those that draw luck, for which it only checks the operands and gives nothing.
pub fn apply(builtin: Builtin, operands: &[Value], code: &Code) -> Result<Value, Fault> {
    let lists = &code.lists;
    let result = match (builtin, operands) {
        (Random, [Value::Int(least), Value::Int(most)]) if least > most => {
            return Err(Fault::said(format!("`RANDOM` is asked for a number from {least} up to {most}")));
        }
        (Random, [Value::Int(_), Value::Int(_)]) | (SeedRandom, [Value::Int(_)]) | (ListRandom, [Value::List(_)]) => {
            Some(Value::Void)
        }
        (ListItem(list), [Value::Int(value)]) => Some(lists.of(lists.with_value(list, *value)).into()),
        (Random | SeedRandom | ListRandom | ListItem(_), _) => None,
        (_, [a @ Value::Int(_), b @ Value::Int(_)]) => on_numbers(builtin, a, b),
        _ if operands.contains(&Value::Void) => None,
        (_, [Value::List(list), least, most]) => Some(range(list, least, most, lists)),
        (_, [Value::List(list)]) => on_a_list(builtin, list, lists),
        (_, [number]) => on_a_number(builtin, number),
        (_, [Value::List(a), Value::List(b)]) => on_lists(builtin, a, b, lists),
        (Add, [Value::List(list), Value::Int(step)]) => Some(shifted(list, *step, lists)),
        (Subtract, [Value::List(list), Value::Int(step)]) => Some(shifted(list, -step, lists)),
        (And, [a @ Value::List(_), b] | [a, b @ Value::List(_)]) => Some(Value::Bool(truth(a)? & truth(b)?)),
        (Or, [a @ Value::List(_), b] | [a, b @ Value::List(_)]) => Some(Value::Bool(truth(a)? | truth(b)?)),
        (Equal | Unequal, [Value::Target(a), Value::Target(b)]) => Some(Value::Bool((a == b) == (builtin == Equal))),
        (_, [Value::List(_) | Value::Target(_), _] | [_, Value::List(_) | Value::Target(_)]) => None,
        (_, [a @ Value::String(_), b] | [a, b @ Value::String(_)]) => {
            on_strings(builtin, a.printed(code), &b.printed(code))?
        }
        (_, [a, b]) => on_numbers(builtin, a, b),
        _ => None,
    };
    result.ok_or_else(|| misuse(builtin, operands, code))
}

#[cold]
fn misuse(builtin: Builtin, operands: &[Value], code: &Code) -> Fault {
    if operands.contains(&Value::Void) {
        return Fault::said(format!("`{}` is given the result of a function that returned nothing", builtin.name()));
    }
    let described = operands.iter().map(|operand| format!("{} ({})", operand.kind(), operand.written(code)));
    Fault::said(format!("`{}` cannot be used on {}", builtin.name(), Vec::from_iter(described).join(" and ")))
}

fn on_a_number(builtin: Builtin, value: &Value) -> Option<Value> {
    let number = value.as_number()?;
    let like_it = |result: f64| if let Value::Float(_) = value { Value::float(result) } else { Value::number(result) };
    Some(match builtin {
        Negate => like_it(0.0 - number),
        Not => Value::Bool(number == 0.0),
        Floor => like_it(number.floor()),
        Ceiling => like_it(number.ceil() + 0.0),
        Int => Value::number(number.floor()),
        Float => Value::float(number),
        _ => return None,
    })
}

#[inline]
fn on_numbers(builtin: Builtin, left: &Value, right: &Value) -> Option<Value> {
    let (a, b) = (left.as_number()?, right.as_number()?);
    Some(match builtin {
        Add => Value::number(a + b),
        Subtract => Value::number(a - b),
        Multiply => Value::number(a * b),
        Divide if matches!((left, right), (Value::Float(_), _) | (_, Value::Float(_))) => Value::number(a / b),
        Divide => Value::number((a / b).floor()),
        Remainder => Value::number(a % b),
        Min => Value::number(a.min(b)),
        Max => Value::number(a.max(b)),
        Pow => Value::number(a.powf(b)),
        Equal => Value::Bool(a == b),
        Unequal => Value::Bool(a != b),
        Less => Value::Bool(a < b),
        AtMost => Value::Bool(a <= b),
        Greater => Value::Bool(a > b),
        AtLeast => Value::Bool(a >= b),
        And => Value::Bool(a != 0.0 && b != 0.0),
        Or => Value::Bool(a != 0.0 || b != 0.0),
        _ => return None,
    })
}

fn on_strings(builtin: Builtin, a: String, b: &str) -> Result<Option<Value>, Fault> {
    Ok(match builtin {
        Add if a.len() + b.len() > limits::INK_STRING_BYTES => return Err(Fault::TooLarge),
        Add => Some(Value::string(a + b)),
        Equal | Unequal => Some(Value::Bool((a == b) == (builtin == Equal))),
        Has | Lacks => Some(Value::Bool(a.contains(b) == (builtin == Has))),
        _ => None,
    })
}

fn on_a_list(builtin: Builtin, list: &List, lists: &Lists) -> Option<Value> {
    Some(match builtin {
        Not => Value::Int(list.is_empty().into()),
        ListCount => Value::Int(list.len() as i64),
        ListValue => Value::Int(list.bounds(lists).map_or(0, |(_, greatest)| greatest)),
        ListMin => lists.of(list.least()).into(),
        ListMax => lists.of(list.greatest(lists)).into(),
        ListAll => lists.of(lists.all(list.origins())).into(),
        ListInvert => lists.of(lists.all(list.origins()).filter(|&item| !list.has(item))).into(),
        _ => return None,
    })
}

fn on_lists(builtin: Builtin, a: &List, b: &List, lists: &Lists) -> Option<Value> {
    let holds_all = || b.iter().all(|item| a.has(item));
    // The empty list is less than any other, and in no order with itself.
    let ordered = |low: &List, high: &List, is_strict: bool| match (low.bounds(lists), high.bounds(lists)) {
        (Some(low), Some(high)) if is_strict => low.1 < high.0,
        (Some(low), Some(high)) => low.0 <= high.0 && low.1 <= high.1,
        (_, high) => high.is_some(),
    };
    Some(match builtin {
        Add => lists.taken_from(a, a.iter().chain(b.iter().filter(|&item| !a.has(item)))).into(),
        Subtract => lists.taken_from(a, a.iter().filter(|&item| !b.has(item))).into(),
        Intersect => lists.of(a.iter().filter(|&item| b.has(item))).into(),
        Has | Lacks => Value::Bool((!b.is_empty() && holds_all()) == (builtin == Has)),
        Equal | Unequal => Value::Bool((a.len() == b.len() && holds_all()) == (builtin == Equal)),
        Less | AtMost => Value::Bool(ordered(a, b, builtin == Less)),
        Greater | AtLeast => Value::Bool(ordered(b, a, builtin == Greater)),
        And => Value::Bool(!a.is_empty() && !b.is_empty()),
        Or => Value::Bool(!a.is_empty() || !b.is_empty()),
        _ => return None,
    })
}

fn shifted(list: &List, step: i64, lists: &Lists) -> Value {
    let mut items =
        Vec::from_iter(list.iter().filter_map(|item| lists.with_value(lists.origin(item), lists.value(item) + step)));
    items.dedup();
    lists.of(items).into()
}

/// The values that `LIST_RANGE` keeps.
pub fn range_bounds(least: &Value, most: &Value, lists: &Lists) -> (i64, i64) {
    let bounds = |bound: &Value| match bound {
        Value::List(list) => list.bounds(lists),
        Value::Int(_) | Value::Float(_) => {
            bound.as_number().filter(|it| it.fract() == 0.0).map(|it| (it as i64, it as i64))
        }
        _ => None,
    };
    (bounds(least).map_or(0, |bounds| bounds.0), bounds(most).map_or(i64::MAX, |bounds| bounds.1))
}

fn range(list: &List, least: &Value, most: &Value, lists: &Lists) -> Value {
    if list.is_empty() {
        return List::default().into();
    }
    let (least, most) = range_bounds(least, most, lists);
    lists.taken_from(list, list.items().into_iter().filter(|&item| (least..=most).contains(&lists.value(item)))).into()
}
