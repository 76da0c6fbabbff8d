//! A story's text as forms. Each [`Phrase`] is a way of writing something, with slots. What fits none stays text.

mod choices;
mod lists;
mod phrases;
mod quoting;
mod reader;
mod values;

pub use choices::Choices;
pub use lists::{List, Punctuation};
pub use phrases::{PHRASES, Part, Phrase};
pub use quoting::{quoted, requoted};
pub use reader::read;
pub use values::{Kind, name_for};

use crate::base::source::{Source, Span};

/// A declaration, member, statement or condition.
#[derive(Debug)]
pub struct Item {
    /// Its number in the story; then, for each level down, that of a slot and of an item in it.
    pub path: Vec<usize>,
    pub span: Span,
    pub phrase: Option<&'static Phrase>,
    pub slots: Vec<Slot>,
}

#[derive(Debug)]
pub struct Slot {
    pub kind: Kind,
    pub part: &'static Part,
    /// With a list's braces. If it is left out, the place where it would go.
    pub span: Span,
    /// The same with the words around it that go if it does.
    pub group: Span,
    pub is_left_out: bool,
    pub items: Vec<Item>,
}

impl Item {
    /// Its phrase's; empty for text.
    pub fn name(&self) -> &'static str {
        self.phrase.map_or("", |phrase| phrase.name)
    }

    /// What is in a slot, as a form shows it.
    pub fn value(&self, slot: usize, source: &Source) -> String {
        self.slots.get(slot).map(|slot| slot.value(source)).unwrap_or_default()
    }

    /// The name that it declares or extends.
    pub fn subject(&self, source: &Source) -> String {
        self.value(usize::from(self.name() == "node"), source)
    }

    /// The items in its last slot, which are its members if it has any.
    pub fn body(&self) -> &[Item] {
        self.slots.last().map_or(&[], |slot| &slot.items)
    }

    pub fn has_members(&self) -> bool {
        self.slots.last().is_some_and(|slot| matches!(slot.kind, Kind::List(list) if list.has_members()))
    }

    /// The path of its last slot.
    pub fn body_path(&self) -> Vec<usize> {
        self.slot_path(self.slots.len().saturating_sub(1))
    }

    pub fn slot_path(&self, slot: usize) -> Vec<usize> {
        [&self.path[..], &[slot]].concat()
    }

    /// It and all within it, in the order of the text.
    pub fn all(&self) -> Vec<&Item> {
        let inner = self.slots.iter().flat_map(|slot| &slot.items).flat_map(Item::all);
        [self].into_iter().chain(inner).collect()
    }
}

impl Slot {
    pub fn value(&self, source: &Source) -> String {
        match self.kind {
            _ if self.is_left_out => String::new(),
            Kind::Flag => "yes".into(),
            kind => kind.shown(source, self.span),
        }
    }
}

/// Whether some conditions are joined by `||` outside any brackets.
pub fn has_an_or(span: Span, source: &Source) -> bool {
    lists::has_an_or(&crate::front::syntax::tokens(source, span))
}
