//! What is drawn on a sheet, as phrases.

use super::filling::first_free;
use super::{Edited, Editor, GONE};
use crate::base::source::Span;
use crate::front::syntax;
use crate::shell::workbench::forms::{Item, Kind, Phrase, name_for, quoted};
use crate::shell::workbench::sheets::{Key, Point, nodes_named};
use crate::views::pictures::DIRECTIONS;

#[derive(Clone, Debug, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Passage {
    OneWay,
    BothWays,
    /// With a thing as its key; with none, a new one.
    LockedDoor(Option<String>),
}

/// What moves a graph along an arrow.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Command(String),
    Condition,
    Turns(String),
    Entering,
}

/// The text of a new story.
pub fn beginning(title: &str, room: &str) -> Result<String, String> {
    let name = first_free(&name_of(room)?, |name| {
        ["you", "portable", "people", "everything", "offscreen", "game"].contains(&name)
    });
    let fill = |piece: &str| match piece {
        "TITLE" => plain(title),
        "ROOM" => name.clone(),
        "SHOWN" => plain(room),
        _ => piece.into(),
    };
    Ok(include_str!("../../../../templates/blank.nfg").split('@').map(fill).collect())
}

fn name_of(words: &str) -> Edited<String> {
    name_for(&words.to_lowercase())
}

/// A text that has no fill-ins.
fn plain(text: &str) -> String {
    quoted(&text.trim().replace('{', "{{").replace('}', "}}"))
}

fn phrase(name: &str) -> &'static Phrase {
    Phrase::named(name).expect("it is in the table")
}

impl Editor<'_> {
    /// A name that nothing has, and what it is shown as.
    fn naming(&self, words: &str) -> Edited<[String; 2]> {
        let lists = ["member", "place", "graph", "condition", "enum"].map(|list| self.study.choices.listed(list));
        let is_taken = |name: &str| {
            name == "game"
                || self.draft.thing(name).is_some()
                || lists.iter().any(|list| list.iter().any(|own| own == name))
        };
        Ok([first_free(&name_of(words)?, is_taken), plain(words)])
    }

    fn place_of(&self, thing: &str) -> Option<Span> {
        self.draft.thing(thing).map(|item| item.span)
    }

    fn write(&mut self, name: &str, slots: &[&str], near: Option<Span>) -> Edited<u32> {
        let text = self.filled(phrase(name), slots, &[])?;
        self.declare(phrase(name), &text, near)
    }

    pub(super) fn add_room(&mut self, words: &str, at: Option<Point>) -> Edited {
        let [name, shown] = self.naming(words)?;
        let last = self.draft.declarations(&["room"]).rfind(|room| room.slots[2].is_left_out).map(|room| room.span);
        self.write("room", &[&name, &shown], last)?;
        self.made(Key::Thing(name), at);
        Ok(())
    }

    fn made(&mut self, key: Key, at: Option<Point>) {
        self.positions.extend(at.map(|at| (key.to_string(), at)));
        self.key = Some(key.to_string());
    }

    pub(super) fn add_thing(&mut self, words: &str, room: &str, is_portable: bool) -> Edited {
        let room = if room.is_empty() { String::new() } else { self.thing_at(room)? };
        let name = self.new_thing(words, &room, is_portable)?;
        self.made(Key::Thing(name), None);
        Ok(())
    }

    fn new_thing(&mut self, words: &str, room: &str, is_portable: bool) -> Edited<String> {
        let [name, shown] = self.naming(words)?;
        self.write("object", &[&name, &shown, room], self.place_of(room))?;
        let carried = self.set_for("take_and_drop", "portable");
        let seen = self.set_for("examine", "everything").filter(|seen| Some(seen) != carried.as_ref());
        if let Some(set) = if is_portable { carried.clone() } else { seen.clone() } {
            self.enrol(&name, &set, true)?;
        }
        let carried = carried.filter(|_| is_portable);
        for (block, verb, set) in
            [("examine", "examine", &seen), ("take_and_drop", "take", &carried), ("inventory", "inventory", &carried)]
        {
            if let Some(set) = set.as_ref().filter(|_| !self.has_commands(block, verb)) {
                self.write(block, &[set], None)?;
            }
        }
        Ok(name)
    }

    /// The set that a standard block is used with; or else the one with the usual name, if there is one.
    fn set_for(&self, block: &str, usual: &str) -> Option<String> {
        let source = &self.draft.source;
        let name = self.draft.declarations(&[block]).next().map_or(usual.into(), |item| item.value(0, source));
        self.draft.declarations(&["set"]).any(|set| set.subject(source) == name).then_some(name)
    }

    /// Whether the story uses a block, or may have commands of its own that would clash with it.
    fn has_commands(&self, block: &str, verb: &str) -> bool {
        let source = &self.draft.source;
        let mut tokens = source.files().iter().flat_map(|file| syntax::tokens(source, file.span));
        tokens.any(|lexeme| [block, verb].contains(&source.slice(lexeme.span)))
    }

    fn thing_at(&self, key: &str) -> Edited<String> {
        match key.parse() {
            Ok(Key::Thing(name)) if self.study.choices.listed("extensible").contains(&name) => Ok(name),
            _ => Err(GONE.into()),
        }
    }

    pub(super) fn enrol(&mut self, thing: &str, set: &str, is_in: bool) -> Edited {
        let draft = self.draft.clone();
        let set = draft.declarations(&["set"]).find(|own| own.subject(&draft.source) == set).ok_or(GONE)?;
        let is_it = |item: &&Item| item.name() == "member" && item.value(0, &draft.source) == thing;
        match set.body().iter().find(is_it) {
            None if is_in => {
                self.add(&set.body_path(), phrase("member"), &[&Kind::Choice("member").written(thing, "")?]).map(drop)
            }
            Some(member) if !is_in => self.remove(&member.path),
            _ => Ok(()),
        }
    }

    pub(super) fn put(&mut self, thing: &str, room: &str) -> Edited {
        let slot = self.draft.thing(&self.thing_at(thing)?).ok_or(GONE)?.slot_path(2);
        self.set(&slot, &self.thing_at(room)?)
    }

    pub(super) fn join(&mut self, [from, to]: [&str; 2], passage: Passage, there: &str) -> Edited {
        let [from, to] = [self.thing_at(from)?, self.thing_at(to)?];
        let pair = DIRECTIONS.iter().find(|pair| pair.contains(&there)).ok_or("That is not a direction.")?;
        let back = pair[usize::from(pair[0] == there)];
        let ends = [(&from, there), (&to, back)];
        for (room, direction) in &ends[..if matches!(passage, Passage::OneWay) { 1 } else { 2 }] {
            if self.study.sheets["map"].has_an_exit(&Key::Thing(room.to_string()).to_string(), direction) {
                return Err(format!("`{room}` has a way {direction} already. Choose another direction."));
            }
        }
        match passage {
            Passage::OneWay => self.write("one_way", &[&from, there, &to], self.place_of(&from))?,
            Passage::BothWays => self.write("two_way", &[&from, there, &to, back], self.place_of(&from))?,
            Passage::LockedDoor(key) => {
                let words = to.replace('_', " ");
                let door = self.new_thing(&format!("the {words} door"), &from, false)?;
                let key = match key {
                    Some(key) => Kind::Choice("thing").written(&key, "")?,
                    None => self.new_thing(&format!("the {words} key"), &from, true)?,
                };
                self.write("locked_door", &[&door, &key, &from, there, &to, back], self.place_of(&from))?
            }
        };
        self.made(Key::way(from, to), None);
        Ok(())
    }

    pub(super) fn add_graph(&mut self, words: &str) -> Edited {
        // A graph may have the name of a thing, whose graph it then is.
        let (name, graphs) = (name_of(words)?, self.study.choices.listed("graph"));
        let is_a_things = self.draft.thing(&name).is_some() && !graphs.contains(&name);
        let name = if is_a_things { name } else { self.naming(words)?[0].clone() };
        self.write("graph", &[&name, "{\n    node beginning;\n}"], self.place_of(&name))?;
        self.made(Key::Node(name, "beginning".into()), None);
        Ok(())
    }

    /// The path of the members of a graph or a node.
    fn members_of(&self, key: &str) -> Edited<(String, Vec<usize>)> {
        let (graph, item) = match key.parse().map_err(|()| GONE)? {
            Key::Graph(graph) => {
                let item = self.draft.declarations(&["graph"]).find(|item| item.subject(&self.draft.source) == graph);
                (graph, item)
            }
            Key::Node(graph, node) => (graph.clone(), nodes_named(&self.draft, &graph, &node).first().copied()),
            _ => return Err(GONE.into()),
        };
        Ok((graph, item.ok_or(GONE)?.body_path()))
    }

    /// A name that no node or member of a graph has.
    fn free_in(&self, graph: &str, name: &str) -> String {
        let source = &self.draft.source;
        let own = self.draft.declarations(&["graph"]).filter(|item| item.subject(source) == graph);
        let slots = Vec::from_iter(own.flat_map(Item::body).flat_map(Item::all).flat_map(|item| &item.slots));
        let is_a_word = |name: &str| syntax::WORDS.iter().any(|word| word.0 == name) || name == "not";
        first_free(name, |name| {
            is_a_word(name) || slots.iter().any(|slot| slot.kind == Kind::New && slot.value(source) == name)
        })
    }

    pub(super) fn add_node(&mut self, words: &str, within: &str, at: Option<Point>) -> Edited {
        let (graph, members) = self.members_of(within)?;
        let name = self.free_in(&graph, &name_of(words)?);
        let shown = if name.replace('_', " ") == words.trim() { String::new() } else { plain(words) };
        self.add(&members, phrase("node"), &["", &name, &shown])?;
        self.made(Key::Node(graph, name), at);
        Ok(())
    }

    pub(super) fn connect(&mut self, [from, to]: [&str; 2], cause: Cause) -> Edited {
        let (Ok(Key::Node(own, node)), Ok(Key::Node(graph, target))) = (from.parse(), to.parse()) else {
            return Err(GONE.into());
        };
        self.members_of(to)?;
        let becomes = format!("{graph} becomes {target};");
        let add = |editor: &mut Editor, name: &str, slots: &[&str]| {
            editor.add(&editor.members_of(from)?.1, phrase(name), slots)
        };
        let on_entering = |editor: &mut Editor, result: &str| {
            let draft = editor.draft.clone();
            let members = nodes_named(&draft, &own, &node).into_iter().flat_map(Item::body);
            match members.into_iter().find(|member| member.name() == "enter") {
                Some(enter) => editor.insert(&enter.body_path(), phrase("run"), result),
                None => add(editor, "enter", &["", &format!("{{ {result} }}")]),
            }
        };
        let body = format!("{{ {becomes} }}");
        self.added_at = Some(match cause {
            Cause::Command(words) => {
                let command = phrase("command").written(&[Kind::Words.written(&words, "")?]);
                add(self, "node action", &["", &command, "", "", &body])?
            }
            Cause::Condition => add(self, "node when", &["", "true", "", &body])?,
            Cause::Entering => on_entering(self, &becomes)?,
            Cause::Turns(turns) => {
                let (turns, name) = (Kind::Number.written(&turns, "")?, self.free_in(&own, &format!("until_{target}")));
                add(self, "node timelines", &["", &format!("{{ {name} {turns} }}")])?;
                on_entering(self, &format!("start {own}.{name};"))?;
                add(self, "node when", &["", &format!("{own}.{name} is over"), "", &body])?
            }
        });
        self.made(Key::Arrow([own, node, graph, target]), None);
        Ok(())
    }
}
