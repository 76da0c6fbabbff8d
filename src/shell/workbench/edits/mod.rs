//! Each change that a writer can make, as splices of the text.

mod drawing;
mod erasing;
mod filling;
mod providing;
mod splicing;

pub use drawing::{Cause, Passage, beginning};

use super::draft::Draft;
use super::forms::{Choices, Kind, Phrase, requoted};
use super::sheets::{Point, Positions};
use super::study::Study;
use crate::base::source::Span;
use crate::shell::editor::{Index, rename};
use std::sync::Arc;

#[derive(Clone, Debug, serde::Deserialize)]
#[serde(tag = "edit", rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    /// An empty value leaves an optional slot out. A new name is put wherever the old one is.
    Set {
        slot: Vec<usize>,
        value: String,
    },
    /// With no path, it adds a declaration. The value is for its first slot.
    Add {
        list: Vec<usize>,
        phrase: String,
        value: Option<String>,
    },
    /// One that works wherever a thing is.
    AddCommand {
        thing: String,
    },
    Remove {
        item: Vec<usize>,
    },
    /// Changes places with the one before.
    Raise {
        item: Vec<usize>,
    },
    Rewrite {
        span: [u32; 2],
        text: String,
    },
    Enrol {
        thing: String,
        set: String,
        is_in: bool,
    },

    AddRoom {
        name: String,
        at: Option<Point>,
    },
    AddThing {
        name: String,
        room: String,
        is_portable: bool,
    },
    Put {
        thing: String,
        room: String,
    },
    Join {
        from: String,
        to: String,
        passage: Passage,
        direction: String,
    },
    AddGraph {
        name: String,
    },
    /// `within` is a graph or a node.
    AddNode {
        name: String,
        within: String,
        at: Option<Point>,
    },
    Connect {
        from: String,
        to: String,
        cause: Cause,
    },
    Delete {
        keys: Vec<String>,
    },
    Place {
        positions: Positions,
    },
    Tidy {
        sheet: String,
    },
}

/// A story on its way through the steps of one edit.
pub struct Editor<'a> {
    study: &'a Study,
    pub draft: Arc<Draft>,
    pub positions: Positions,
    /// What it has made, to be selected.
    pub key: Option<String>,
    /// Where the item that it has added begins.
    pub added_at: Option<u32>,
    /// Whether it has renamed something, which keeps its position.
    pub has_renamed: bool,
}

type Edited<T = ()> = Result<T, String>;

const GONE: &str = "That is no longer in the story.";

impl<'a> Editor<'a> {
    pub fn apply(study: &'a Study, edit: Edit) -> Edited<Editor<'a>> {
        let (draft, positions) = (study.draft.clone(), Positions::new());
        let mut editor = Editor { study, draft, positions, key: None, added_at: None, has_renamed: false };
        if study.draft.source.is_ink() {
            return Err("An ink story is only shown here. Change it in its own editor.".into());
        }
        match edit {
            Edit::Set { slot, value } => {
                editor.set(&slot, &value)?;
                editor.make_holders(&slot[..slot.len() - 1])?;
            }
            Edit::Add { list, phrase, value } => {
                editor.add_offered(&list, Phrase::named(&phrase).ok_or(GONE)?, value)?
            }
            Edit::AddCommand { thing } => editor.add_command(&thing)?,
            Edit::Remove { item } => editor.remove(&item)?,
            Edit::Raise { item } => editor.raise(&item)?,
            Edit::Rewrite { span: [start, end], text } => {
                let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "");
                editor.splice(&[(Span { start, end }, text)])?;
            }
            Edit::Enrol { thing, set, is_in } => editor.enrol(&thing, &set, is_in)?,
            Edit::AddRoom { name, at } => editor.add_room(&name, at)?,
            Edit::AddThing { name, room, is_portable } => editor.add_thing(&name, &room, is_portable)?,
            Edit::Put { thing, room } => editor.put(&thing, &room)?,
            Edit::Join { from, to, passage, direction } => editor.join([&from, &to], passage, &direction)?,
            Edit::AddGraph { name } => editor.add_graph(&name)?,
            Edit::AddNode { name, within, at } => editor.add_node(&name, &within, at)?,
            Edit::Connect { from, to, cause } => editor.connect([&from, &to], cause)?,
            Edit::Delete { keys } => keys.iter().try_for_each(|key| editor.delete(key))?,
            Edit::Place { positions } => editor.positions = positions,
            Edit::Tidy { sheet } => editor.positions = study.sheets.get(&*sheet).ok_or(GONE)?.tidied(),
        }
        Ok(editor)
    }

    fn splice(&mut self, splices: &[super::draft::Splice]) -> Edited {
        self.draft = self.draft.spliced(splices)?.into();
        Ok(())
    }

    fn set(&mut self, path: &[usize], value: &str) -> Edited {
        let draft = self.draft.clone();
        let (slot, source) = (draft.slot(path).ok_or(GONE)?, &draft.source);
        let (owner, number) = (draft.item(&path[..path.len() - 1]).ok_or(GONE)?, path[path.len() - 1]);
        if matches!(slot.kind, Kind::List(_)) {
            return Err(GONE.into());
        } else if value.is_empty() && slot.part.is_optional {
            return self.splice(&[splicing::leaving_out(slot, source)]);
        }
        let written = match slot.kind {
            Kind::Text if !slot.is_left_out => requoted(source.slice(slot.span), value),
            Kind::Number if !self.study.choices.is_a_number(value.trim()) => {
                return Err("This needs a whole number, or the name of a constant or a counter.".into());
            }
            kind => kind.written(value, source.name_at(slot.span))?,
        };
        if slot.kind == Kind::New {
            let (spans, name) = rename(&Index::of(source), slot.span.start, &written)?;
            self.has_renamed = true;
            return self.splice(&Vec::from_iter(spans.into_iter().map(|span| (span, name.clone()))));
        }
        let mut splices = vec![splicing::filling(slot, &written)];
        // A node must be one of its graph's, and a value one of its choice's.
        if let Some(next) =
            owner.slots.get(number + 1).filter(|next| matches!(next.kind, Kind::Choice("node" | "value")))
        {
            let choices = self.study.choices.listed(&Choices::list_for(next.kind, &written).unwrap_or_default());
            let first = choices.first().filter(|_| !choices.contains(&next.value(source)));
            splices.extend(first.map(|first| splicing::filling(next, first)));
        }
        self.splice(&splices)
    }

    /// Adds a phrase to a list, with the source of its first slots. Returns where it begins.
    fn add(&mut self, list: &[usize], phrase: &'static Phrase, given: &[&str]) -> Edited<u32> {
        let text = self.filled(phrase, given, list)?;
        if list.is_empty() { self.declare(phrase, &text, None) } else { self.insert(list, phrase, &text) }
    }

    fn file_of(&self, list: &[usize]) -> &str {
        let source = &self.draft.source;
        self.draft.slot(list).map_or(source.name(), |slot| source.name_at(slot.span))
    }

    fn insert(&mut self, list: &[usize], phrase: &Phrase, text: &str) -> Edited<u32> {
        let draft = self.draft.clone();
        let slot = draft.slot(list).ok_or(GONE)?;
        let Kind::List(kind) = slot.kind else { return Err(GONE.into()) };
        if !phrase.lists.contains(&kind) {
            return Err("That cannot go here.".into());
        }
        // What is required is tested before anything has changed, and nothing comes of what follows an ending.
        let is_later = |item: &&super::forms::Item| match phrase.name {
            "require" => item.name() != "require",
            _ => ["win", "lose", "end", "stop"].contains(&item.name()),
        };
        let (splices, at) = splicing::insertion(slot, kind, slot.items.iter().find(is_later), text, &draft.source);
        self.splice(&splices).map(|()| at)
    }

    /// It goes after the last of its kind, in the file that has `near`, or else in the main one.
    fn declare(&mut self, phrase: &Phrase, text: &str, near: Option<Span>) -> Edited<u32> {
        let (draft, main) = (self.draft.clone(), self.draft.source.files().last().map(|main| main.span));
        if !phrase.lists.contains(&super::forms::List::Story) {
            return Err("That cannot go here.".into());
        }
        let file = near.and_then(|near| draft.file_around(near)).or(main).unwrap_or_default();
        let last_in_file = |is_akin: &dyn Fn(&Phrase) -> bool| {
            draft.items.iter().rfind(|item| {
                file.touches(item.span.start)
                    && item.phrase.is_some_and(is_akin)
                    && splicing::ends_its_line(item.span, &draft.source)
            })
        };
        let is_a_thing = |own: &Phrase| matches!(own.name, "room" | "object");
        let sibling = last_in_file(&|own| own.name == phrase.name).or_else(|| {
            last_in_file(&|own| own.is_a_block() && phrase.is_a_block() || is_a_thing(own) && is_a_thing(phrase))
        });
        let (splice, at) = splicing::declaration(file, sibling, text, &draft.source);
        self.splice(&[splice]).map(|()| at)
    }

    fn remove(&mut self, path: &[usize]) -> Edited {
        let draft = self.draft.clone();
        let item = draft.item(path).ok_or(GONE)?;
        self.splice(&splicing::removal(item, draft.slot(&path[..path.len() - 1]), &draft.source)?)
    }

    fn raise(&mut self, path: &[usize]) -> Edited {
        let draft = self.draft.clone();
        let (&number, list) = path.split_last().ok_or(GONE)?;
        let slot = draft.slot(list).ok_or(GONE)?;
        let Some([first, second]) = slot.items.get(number.wrapping_sub(1)..=number) else { return Err(GONE.into()) };
        self.splice(&splicing::swapping([first, second], slot, &draft.source))
    }
}
