//! The map. Rooms, things and the ways made by standard blocks come from the forms; any other way, from the compiled story.

use super::{Key, Shape, Sheet, Subjects, note, title_of};
use crate::base::budget::Budget;
use crate::questions::check::Report;
use crate::shell::workbench::draft::Draft;
use crate::shell::workbench::forms::Item;
use crate::story::Story;

/// For reading the ways off a story's code. If it is not enough, only those that were drawn are shown.
const STEPS: u64 = 1 << 21;
/// How many containers deep a thing is still shown in its room.
const DEEPEST: usize = 4;

/// The rooms that a standard block joins, and the directions there and back.
pub fn drawn_way(item: &Item, draft: &Draft) -> Option<(String, String, [String; 2])> {
    let first = match item.name() {
        "one_way" | "two_way" => 0,
        "locked_door" => 2,
        _ => return None,
    };
    let value = |slot: usize| item.value(first + slot, &draft.source);
    Some((value(0), value(2), [value(1), if item.name() == "one_way" { String::new() } else { value(3) }]))
}

/// While the draft has a mistake, `story` is of an earlier one.
pub fn map(draft: &Draft, story: Option<&Story>, subjects: &mut Subjects) -> Sheet {
    let (mut sheet, source) = (Sheet::default(), &draft.source);
    for item in draft.declarations(&["room", "object"]) {
        let (name, is_a_place) = (item.subject(source), item.name() == "room" && item.slots[2].is_left_out);
        let (key, title) = (Key::Thing(name.clone()), title_of(name.clone(), item.value(1, source)));
        note(subjects, &key, if is_a_place && name != "you" { "Rooms" } else { "Things" }, title, item.span);
        if is_a_place && name != "you" {
            sheet.shapes.insert(key.to_string(), Shape::default());
        }
    }
    for item in draft.declarations(&["extend"]) {
        let subject = subjects.get_mut(&Key::Thing(item.subject(source)).to_string());
        subject.into_iter().for_each(|subject| subject.spans.push(item.span));
    }

    let mut add_way = |sheet: &mut Sheet, [from, to]: [&str; 2], label: String, is_dashed, item: Option<&Item>| {
        let (key, ends) = (Key::way(from.into(), to.into()), [from, to].map(|room| Key::Thing(room.into())));
        let [Some(a), Some(b)] = ends.each_ref().map(|end| subjects.get(&end.to_string())) else { return };
        let title = format!("Between {} and {}", a.title, b.title);
        item.inspect(|item| note(subjects, &key, "", title, item.span));
        ends.iter().for_each(|end| _ = sheet.shapes.entry(end.to_string()).or_default());
        sheet.draw(&key, ends.each_ref(), label, is_dashed);
    };
    for (item, (from, to, [there, back])) in draft.items.iter().filter_map(|item| Some((item, drawn_way(item, draft)?)))
    {
        add_way(&mut sheet, [&from, &to], there, item.name() == "locked_door", Some(item));
        if !back.is_empty() {
            add_way(&mut sheet, [&to, &from], back, false, None);
        }
    }
    if let Some((story, Ok(picture))) =
        story.map(|story| (story, story.map(&Report::default(), &Budget::of_steps(STEPS))))
    {
        let rooms = Vec::from_iter(picture.outline().iter().map(|shape| Some(&*story.model().things[shape.1?].name)));
        let is_current = story.source().files().last().map(|main| main.span)
            == source.files().last().map(|main| main.span)
            && story.source().text().starts_with(source.text());
        for stroke in picture.strokes() {
            let item = stroke
                .span
                .filter(|_| is_current)
                .and_then(|span| draft.member_at(story.source().origin(span).0.start));
            if let [Some(from), Some(to)] = stroke.ends.map(|end| rooms[end]) {
                add_way(&mut sheet, [from, to], stroke.label, stroke.is_dashed, item);
            }
        }
    }

    for item in draft.declarations(&["room", "object"]).filter(|item| !item.slots[2].is_left_out) {
        let holders =
            std::iter::successors(Some(item.value(2, source)), |holder| Some(draft.thing(holder)?.value(2, source)));
        let mut keys = holders.take(DEEPEST).map(|holder| Key::Thing(holder).to_string());
        if let Some(room) = keys.find(|key| sheet.shapes.contains_key(key)).map(|key| &mut sheet.shapes[&key]) {
            room.is_start |= item.subject(source) == "you";
            room.contents.push(Key::Thing(item.subject(source)).to_string());
        }
    }
    sheet
}
