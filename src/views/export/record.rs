//! A tree of typed records, which is written as JSON or as XML by one rule each.

use crate::model::Value;
use quick_xml::Writer;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesDecl, Event};
use quick_xml::name::QName;
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::io::{self, Write};

pub struct Record {
    kind: &'static str,
    fields: Vec<(&'static str, Field)>,
}

#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Field {
    Absent,
    Bool(bool),
    Number(Value),
    Text(String),
    Numbers(Vec<Value>),
    Ranges(Vec<[Value; 2]>),
    Texts(Vec<String>),
    One(Box<Record>),
    Many(Vec<Record>),
}

macro_rules! fields_from {
    ($($from:ty => $make:expr),* $(,)?) => {$(
        impl From<$from> for Field {
            fn from(value: $from) -> Field {
                $make(value)
            }
        }
    )*};
}

fields_from! {
    bool => Field::Bool,
    Value => Field::Number,
    usize => |index| Field::Number(index as Value),
    &str => |text: &str| Field::Text(text.into()),
    &[usize] => |indices: &[usize]| Field::Numbers(indices.iter().map(|&index| index as Value).collect()),
    Vec<String> => Field::Texts,
    Record => |record| Field::One(Box::new(record)),
    Vec<Record> => Field::Many,
}

impl<T: Into<Field>> From<Option<T>> for Field {
    fn from(value: Option<T>) -> Field {
        value.map_or(Field::Absent, T::into)
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", self.kind)?;
        self.fields.iter().try_for_each(|(name, field)| map.serialize_entry(name, field))?;
        map.end()
    }
}

type Xml<'a> = Writer<&'a mut dyn Write>;

impl Record {
    pub fn new(kind: &'static str) -> Record {
        Record { kind, fields: Vec::new() }
    }

    pub fn with(mut self, name: &'static str, field: impl Into<Field>) -> Record {
        self.fields.extend(Some((name, field.into())).filter(|(_, field)| !matches!(field, Field::Absent)));
        self
    }

    pub fn write_xml(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut xml = Writer::new_with_indent(out, ' ', 1);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        self.element(&mut xml)?;
        writeln!(xml.get_mut())
    }

    fn element(&self, xml: &mut Xml) -> io::Result<()> {
        let spaced = |numbers: &[Value]| numbers.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
        let (mut element, mut children) = (xml.create_element(self.kind), Vec::new());
        for (name, field) in &self.fields {
            let value = match field {
                Field::Bool(value) => value.to_string(),
                Field::Number(value) => value.to_string(),
                Field::Text(text) => escaped(text),
                Field::Numbers(numbers) => spaced(numbers),
                Field::Ranges(ranges) => spaced(ranges.as_flattened()),
                _ => {
                    children.push((*name, field));
                    continue;
                }
            };
            element = element.with_attribute(Attribute { key: QName(name), value: value.into() });
        }
        if children.is_empty() {
            return element.write_empty().map(drop);
        }
        let child = |xml: &mut Xml, (name, field): (&str, &Field)| {
            let item = |text: &String| Record::new("item").with("value", text.as_str());
            let element = xml.create_element(name);
            match field {
                Field::One(record) => element.write_inner_content(|xml| record.element(xml)),
                Field::Many(records) if !records.is_empty() => {
                    element.write_inner_content(|xml| records.iter().try_for_each(|record| record.element(xml)))
                }
                Field::Texts(texts) if !texts.is_empty() => {
                    element.write_inner_content(|xml| texts.iter().try_for_each(|text| item(text).element(xml)))
                }
                _ => element.write_empty(),
            }
            .map(drop)
        };
        element.write_inner_content(|xml| children.into_iter().try_for_each(|field| child(xml, field))).map(drop)
    }
}

/// An attribute's value that reads back as it was. XML has no way to write most control characters, so they are
/// `_x0001_` and so on, as in Office Open XML.
fn escaped(text: &str) -> String {
    let mut out = String::new();
    for (at, c) in text.char_indices() {
        let looks_escaped = c == '_'
            && text[at + 1..].starts_with('x')
            && text.as_bytes().get(at + 2..at + 6).is_some_and(|code| code.iter().all(u8::is_ascii_hexdigit));
        match c {
            '\t' | '\n' | '\r' | '<' | '>' | '&' | '"' => out += &format!("&#{};", c as u32),
            _ if looks_escaped || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                out += &format!("_x{:04X}_", c as u32)
            }
            _ => out.push(c),
        }
    }
    out
}
