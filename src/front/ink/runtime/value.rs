//! Ink's values.

use super::List;
use crate::front::ink::code::{Code, GlobalId, PlaceId, TempId};
use std::sync::Arc;

/// Whole numbers are worked out as JavaScript does: exactly up to this, and roughly beyond it.
pub const LARGEST_EXACT: i64 = 1 << 53;
/// They grow no further than this.
pub const LARGEST: i64 = 1 << 61;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// What a function gives if it returns nothing.
    Void,
    Bool(bool),
    Int(i64),
    /// As bits, so that values can be compared and hashed.
    Float(u64),
    String(Arc<String>),
    List(Arc<List>),
    Target(PlaceId),
    Reference(Reference),
}

/// What a `ref` parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reference {
    Global(GlobalId),
    Temp { frame: u32, name: TempId },
}

impl Value {
    pub fn float(number: f64) -> Value {
        Value::Float(number.to_bits())
    }

    /// The result of arithmetic, which is a whole number whenever it can be.
    pub fn number(number: f64) -> Value {
        if number.fract() == 0.0 { Value::Int((number as i64).clamp(-LARGEST, LARGEST)) } else { Value::float(number) }
    }

    pub fn string(text: impl Into<String>) -> Value {
        Value::String(Arc::new(text.into()))
    }

    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Value::Bool(holds) => Some(f64::from(u8::from(holds))),
            Value::Int(number) => Some(number as f64),
            Value::Float(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// What a variable holds once this replaces `old`. An empty list remembers which lists the old one drew on.
    pub fn replacing(self, old: &Value) -> Value {
        match (&self, old) {
            (Value::List(new), Value::List(old)) if new.is_empty() => List::empty(old.origins().clone()).into(),
            _ => self,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Value::Void => "nothing",
            Value::Bool(_) => "true or false",
            Value::Int(_) => "a whole number",
            Value::Float(_) => "a fraction",
            Value::String(_) => "a string",
            Value::List(_) => "a list",
            Value::Target(_) => "a divert target",
            Value::Reference(_) => "a reference",
        }
    }

    /// As the story prints it.
    pub fn printed(&self, code: &Code) -> String {
        match self {
            Value::Void | Value::Reference(_) => String::new(),
            Value::Bool(holds) => holds.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Float(bits) => (f64::from_bits(*bits) as f32).to_string().replace("inf", "Infinity"),
            Value::String(text) => text.to_string(),
            Value::List(list) => Vec::from_iter(list.items().iter().map(|&item| code.lists.name(item))).join(", "),
            Value::Target(place) => code.places[place.index()].name.clone(),
        }
    }

    /// As a writer would type it.
    pub fn written(&self, code: &Code) -> String {
        match self {
            Value::Void => "nothing".into(),
            Value::String(text) => format!("\"{text}\""),
            Value::List(list) if list.items().len() == 1 => code.lists.full_name(list.items()[0]),
            Value::List(_) => format!("({})", self.printed(code)),
            Value::Target(_) => format!("-> {}", self.printed(code)),
            _ => self.printed(code),
        }
    }
}

impl From<List> for Value {
    fn from(list: List) -> Value {
        Value::List(Arc::new(list))
    }
}
