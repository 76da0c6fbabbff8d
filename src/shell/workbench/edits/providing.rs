//! What else an item needs if it is to work as a writer would expect.

use super::{Edited, Editor, GONE};
use crate::base::source::Span;
use crate::shell::workbench::forms::{Item, Kind, Phrase};

impl Editor<'_> {
    pub(super) fn add_offered(&mut self, list: &[usize], phrase: &'static Phrase, value: Option<String>) -> Edited {
        let first = phrase.parts.iter().find_map(|part| part.kind).zip(value);
        let first = first.map(|(kind, value)| kind.written(&value, self.file_of(list))).transpose()?;
        if list.is_empty() {
            self.provide_for(phrase)?;
        }
        let at = self.add(list, phrase, first.as_deref().as_slice())?;
        let draft = self.draft.clone();
        let item = draft.items.iter().flat_map(Item::all).find(|item| item.span.start == at).ok_or(GONE)?;
        let earlier = self.make_holders(&item.path)?.iter().filter(|&&start| start < at).count() as u32;
        self.added_at = Some(at - earlier * ("object".len() - "room".len()) as u32);
        Ok(())
    }

    fn provide_for(&mut self, phrase: &Phrase) -> Edited {
        let sets =
            phrase.parts.iter().filter(|part| part.kind == Some(Kind::Choice("set"))).map(|part| part.first_value);
        for name in sets.filter(|&name| !name.is_empty() && !self.study.choices.has("member", name)) {
            self.add(&[], Phrase::named("set").ok_or(GONE)?, &[name])?;
        }
        let draft = self.draft.clone();
        let sight =
            draft.declarations(&["surroundings"]).map(|item| &item.slots[2]).find(|sight| sight.items.is_empty());
        match sight.filter(|_| phrase.name == "darkness") {
            Some(sight) => self.splice(&[(sight.span, "!dark".into())]),
            None => Ok(()),
        }
    }

    /// Only a `room` can hold things, so an object that an item says does is made one. Returns where they began.
    pub(super) fn make_holders(&mut self, item: &[usize]) -> Edited<Vec<u32>> {
        let draft = self.draft.clone();
        let slots = draft.item(item).into_iter().flat_map(|item| &item.slots);
        let holders = slots.filter(|slot| matches!(slot.kind, Kind::Choice("holder" | "container")));
        let things = holders.filter_map(|slot| draft.thing(&slot.value(&draft.source)));
        let starts = Vec::from_iter(things.filter(|thing| thing.name() == "object").map(|thing| thing.span.start));
        for &start in &starts {
            self.splice(&[(Span { start, end: start + "object".len() as u32 }, "room".into())])?;
        }
        Ok(starts)
    }

    pub(super) fn add_command(&mut self, thing: &str) -> Edited {
        let near = self.draft.thing(thing).ok_or(GONE)?.span;
        let command = format!("(you, {}, {thing})", self.fresh("try"));
        let body = format!("{{\n    require {thing} within here else \"You see no such thing here.\";\n}}");
        let action = Phrase::named("action").ok_or(GONE)?;
        self.added_at =
            Some(self.declare(action, &action.written(&[command, String::new(), String::new(), body]), Some(near))?);
        Ok(())
    }
}
