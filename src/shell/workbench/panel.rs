//! The forms for what is selected, as the page shows them.

use super::forms::{Choices, Item, Kind, List, Phrase, Slot};
use super::sheets::{Key, loose_members, moves_in};
use super::study::{SECTIONS, Study};
use crate::base::source::Span;
use serde_json::{Value as Json, json};

pub fn panel(study: &Study, key: &str) -> Option<Json> {
    let (subject, draft) = (study.subjects.get(key)?, &study.draft);
    let (key, writer) = (key.parse().ok()?, Writer { study });
    let form = |&span: &Span| match draft.member_at(span.start).filter(|item| item.span == span) {
        Some(item) if !matches!(key, Key::File(_)) => writer.item(item, true),
        _ => writer.text(span),
    };
    let mut panel = json!({ "title": subject.title, "items": Vec::from_iter(subject.spans.iter().map(form)) });
    match &key {
        Key::Thing(name) => {
            let is_elsewhere = |item: &&Item| !subject.spans.contains(&item.span) && mentions(item, name, study);
            panel["related"] = draft.items.iter().filter(is_elsewhere).map(|item| writer.item(item, true)).collect();
            if name != "you" {
                let is_a_room = study.choices.has("room", name);
                let sets = draft.declarations(&["set"]).filter(|set| is_of_rooms(set, study) == is_a_room);
                panel["sets"] = sets.map(|set| listing(set, name, study)).collect();
                let is_for_it = |phrase: &Phrase| match phrase.parts[0].kind {
                    Some(Kind::Choice(list)) => phrase.is_a_block() && list != "room" && study.choices.has(list, name),
                    _ => false,
                };
                let offers = writer.offers(List::Story, |phrase| is_for_it(phrase) && phrase.name != "locked_door");
                panel["roles"] = json!({ "thing": name, "offers": offers, "takes_commands": !is_a_room });
            }
        }
        Key::Node(graph, node) => {
            let leads_here =
                |item: &Item| [0, 1].map(|slot| item.value(slot, &draft.source)) == [graph, node].map(String::as_str);
            let causes = loose_members(draft).filter(|member| moves_in(member).into_iter().any(leads_here));
            panel["related"] = causes.map(|item| writer.item(item, true)).collect();
        }
        Key::Section(title) => {
            let phrases = SECTIONS.iter().find(|section| section.0 == title)?.1;
            let is_wanted = |phrase: &Phrase| {
                if title == "Standard blocks" { phrase.is_a_block() } else { phrases.contains(&phrase.name) }
            };
            panel["offers"] = writer.offers(List::Story, is_wanted);
        }
        _ => {}
    }
    Some(panel)
}

fn members_of<'a>(set: &'a Item, study: &'a Study) -> impl Iterator<Item = String> + 'a {
    set.body().iter().filter(|item| item.name() == "member").map(|item| item.subject(&study.draft.source))
}

/// Whether a set has a room, or is used as if it had.
fn is_of_rooms(set: &Item, study: &Study) -> bool {
    let (draft, name) = (&study.draft, set.subject(&study.draft.source));
    let wants_rooms = |block: &Item| block.value(usize::from(block.name() == "wanderer"), &draft.source) == name;
    members_of(set, study).any(|member| study.choices.has("room", &member))
        || draft.declarations(&["darkness", "wanderer"]).any(wants_rooms)
}

/// Whether a set lists a thing, or lists another set that does.
fn listing(set: &Item, thing: &str, study: &Study) -> Json {
    let (source, lists) = (&study.draft.source, |set: &Item, name: &str| members_of(set, study).any(|own| own == name));
    let mut inner =
        study.draft.declarations(&["set"]).filter(|inner| lists(inner, thing)).map(|inner| inner.subject(source));
    json!({ "set": set.subject(source), "is_in": lists(set, thing), "through": inner.find(|inner| lists(set, inner)) })
}

/// Whether a block or a command is about a thing.
fn mentions(item: &Item, name: &str, study: &Study) -> bool {
    let has_it = |item: &Item| {
        let picked = item.slots.iter().filter(|slot| matches!(slot.kind, Kind::Choice(_) | Kind::Words));
        picked.map(|slot| slot.value(&study.draft.source)).any(|value| value.split(' ').any(|word| word == name))
    };
    match item.name() {
        "action" | "before" => item.all().into_iter().any(has_it),
        _ => item.phrase.is_some_and(Phrase::is_a_block) && has_it(item),
    }
}

/// What can be added to each kind of list.
pub fn menus(study: &Study) -> Json {
    let mut lists = Vec::from_iter(super::forms::PHRASES.iter().flat_map(|phrase| phrase.lists));
    lists.sort_by_key(|&&list| list as usize);
    lists.dedup();
    // A node is drawn on the sheet.
    let menu = |&list: &List| (format!("{list:?}"), Writer { study }.offers(list, |phrase| phrase.name != "node"));
    lists.into_iter().map(menu).collect()
}

struct Writer<'a> {
    study: &'a Study,
}

impl Writer<'_> {
    fn offers(&self, list: List, is_wanted: impl Fn(&Phrase) -> bool) -> Json {
        let phrases =
            Phrase::offered_in(list).filter(|phrase| is_wanted(phrase) && self.study.choices.can_fill(phrase));
        phrases
            .map(|phrase| json!({ "phrase": phrase.name, "title": phrase.title(), "is_single": phrase.is_single() }))
            .collect()
    }

    fn text(&self, span: Span) -> Json {
        let source = &self.study.draft.source;
        json!({ "span": [span.start, span.end], "text": source.slice(span), "file": source.name_at(span), "line": source.line(span) })
    }

    /// A node within what is selected is only named, since it has a panel of its own.
    fn item(&self, item: &Item, is_selected: bool) -> Json {
        let (mut form, source) = (self.text(item.span), &self.study.draft.source);
        form["path"] = item.path.clone().into();
        form["comment"] = self.comment_above(item.span).into();
        if item.name() == "node" && !is_selected {
            form["node"] = self.study.subject_at(item.slots[1].span).0.into();
        } else if let Some(phrase) = item.phrase {
            form["phrase"] = phrase.name.into();
            // A `room` that is in another is a thing that can hold things.
            let is_a_thing = phrase.name == "room" && !item.slots[2].is_left_out;
            form["wording"] = Phrase::named("object").filter(|_| is_a_thing).unwrap_or(phrase).wording.into();
            let slot = |(number, slot): (usize, &Slot)| self.slot(slot, &item.value(number.wrapping_sub(1), source));
            form["slots"] = item.slots.iter().enumerate().map(slot).collect();
        }
        form
    }

    fn slot(&self, slot: &Slot, before: &str) -> Json {
        let kind = match slot.kind {
            Kind::New => "name",
            Kind::Choice(_) => "choice",
            Kind::Text => "text",
            Kind::Medium => "medium",
            Kind::Number => "number",
            Kind::Words => "words",
            Kind::Flag => "flag",
            Kind::List(_) => "list",
        };
        let list = if let Kind::List(list) = slot.kind {
            Some(format!("{list:?}"))
        } else {
            Choices::list_for(slot.kind, before)
        };
        json!({
            "kind": kind, "list": list, "value": slot.value(&self.study.draft.source), "is_optional": slot.part.is_optional,
            "items": Vec::from_iter(slot.items.iter().map(|item| self.item(item, false))),
        })
    }

    fn comment_above(&self, span: Span) -> String {
        let source = &self.study.draft.source;
        let (start, file) = (source.line_start(span), self.study.draft.file_around(span).unwrap_or(span));
        if !source.text()[start..span.start as usize].trim().is_empty() {
            return String::new();
        }
        let above = source.text()[file.start as usize..start].lines().rev();
        let mut lines = Vec::from_iter(
            above.map_while(|line| line.trim().strip_prefix("//")).map(|line| line.trim_matches([' ', '-'])),
        );
        lines.reverse();
        lines.join(" ")
    }
}
