//! Random edits, to the examples and to generated stories.

use super::{Bench, MAIN};
use crate::generators::damage::damaged;
use crate::generators::medley::Medley;
use crate::seeds::{seeds, trying};
use fastrand::Rng;
use nfg::workbench::{Item, Kind, Refusal};
use nfg::{Source, Span};
use serde_json::{Value as Json, json};
use similar::{ChangeTag, TextDiff};

const TEXTS: [&str; 6] = ["Plain.", "A \"quote\", a \\ and\na break", "// no comment */", "é {{x}} ;", "<b>", " "];
const NAMES: [&str; 5] = ["the Dark Cellar", "room", "9 Lives", "Café", "it's \"odd\" {"];

/// What an edit may touch.
enum Reach {
    /// Only these bytes of the source, and the spaces and signs beside them.
    Within(Span),
    /// It adds lines, and changes so many.
    Lines(usize),
    /// Only the declarations with this word.
    Mentions(String),
}

fn stories() -> Vec<String> {
    let paths = std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
    let mut paths = Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|ending| ending == "nfg")));
    paths.sort();
    let examples = paths.iter().map(|path| std::fs::read_to_string(path).unwrap().replace('\r', ""));
    let seeds: u64 = std::env::var("NFG_STORIES").map_or(40, |count| count.parse().unwrap());
    examples.flat_map(|text| vec![text; 2]).chain((0..seeds).map(|seed| Medley::new(seed).story())).collect()
}

/// With numbered comments at the ends of some lines and after some commas.
fn commented(text: &str, rng: &mut Rng) -> String {
    let source = Source::new("", text);
    let (mut out, mut done) = (String::new(), 0);
    for token in nfg::front::syntax::tokens(&source, Span { start: 0, end: text.len() as u32 }) {
        let end = token.span.end as usize;
        out += &text[std::mem::replace(&mut done, end)..end];
        match &text[token.span.start as usize..end] {
            _ if text[end..].starts_with('\n') && rng.u8(..4) == 0 => out += &format!(" // <{end}>"),
            "," | "{" | "&&" if rng.u8(..12) == 0 => out += &format!(" /* <{end}> */"),
            _ => {}
        }
    }
    out + &text[done..]
}

fn pick<'a>(list: &'a Json, rng: &mut Rng) -> Option<&'a Json> {
    rng.choice(list.as_array()?)
}

fn key_in(map: &Json, rng: &mut Rng) -> Option<String> {
    rng.choice(map.as_object()?.keys()).cloned()
}

fn in_a_form(bench: &Bench, view: &Json, rng: &mut Rng) -> Option<(Json, Reach)> {
    let draft = bench.0.draft();
    let item = rng.choice(Vec::from_iter(draft.items.iter().flat_map(Item::all)))?;
    let number = rng.usize(..item.slots.len().max(1));
    let (path, within) = (item.slot_path(number), Reach::Within(item.span));
    let outer = draft.slot(&item.path[..item.path.len() - 1]);
    match (rng.u8(..8), item.slots.get(number)) {
        (0, _) => {
            let is_alone = outer.filter(|outer| outer.items.len() == 1);
            Some((
                json!({ "edit": "remove", "item": item.path }),
                is_alone.map_or(within, |outer| Reach::Within(outer.group)),
            ))
        }
        (1, _) => Some((json!({ "edit": "raise", "item": item.path }), Reach::Within(outer?.span))),
        (_, None) => None,
        (_, Some(slot)) => {
            let value = match slot.kind {
                Kind::List(list) => {
                    let offer = pick(&view["menus"][format!("{list:?}")], rng)?;
                    return Some((
                        json!({ "edit": "add", "list": path, "phrase": offer["phrase"] }),
                        Reach::Within(slot.span),
                    ));
                }
                Kind::New => {
                    let edit = json!({ "edit": "set", "slot": path, "value": rng.choice(NAMES) });
                    return Some((edit, Reach::Mentions(slot.value(&draft.source))));
                }
                _ if slot.part.is_optional && rng.bool() => json!(""),
                Kind::Choice(list) => pick(&view["choices"]["lists"][list], rng)?.clone(),
                Kind::Number => json!(rng.i8(..).to_string()),
                _ => json!(rng.choice(TEXTS)),
            };
            let reach = if slot.kind == Kind::Choice("graph") || slot.kind == Kind::Choice("choice") {
                within
            } else {
                Reach::Within(slot.group)
            };
            Some((json!({ "edit": "set", "slot": path, "value": value }), reach))
        }
    }
}

fn on_a_sheet(view: &Json, rng: &mut Rng) -> Option<(Json, Reach)> {
    let [room, other] = [(); 2].map(|()| key_in(&view["sheets"]["map"]["shapes"], rng));
    let [node, next] = [(); 2].map(|()| key_in(&view["sheets"]["graphs"]["shapes"], rng));
    let (name, direction) = (rng.choice(NAMES), pick(&view["choices"]["lists"]["direction"], rng));
    let passage = rng.choice([json!("one_way"), json!("both_ways"), json!({ "locked_door": null })]);
    let cause =
        rng.choice([json!("condition"), json!("entering"), json!({ "turns": "3" }), json!({ "command": name })]);
    Some(match rng.u8(..8) {
        0 => (json!({ "edit": "add_room", "name": name, "at": [40, 80] }), Reach::Lines(0)),
        1 => (json!({ "edit": "add_thing", "name": name, "room": room?, "is_portable": true }), Reach::Lines(1)),
        2 => (
            json!({ "edit": "join", "from": room?, "to": other?, "passage": passage, "direction": direction }),
            Reach::Lines(2),
        ),
        3 => (json!({ "edit": "add_graph", "name": name }), Reach::Lines(0)),
        4 => (json!({ "edit": "add_node", "name": name, "within": node? }), Reach::Lines(1)),
        5 => (json!({ "edit": "connect", "from": node?, "to": next?, "cause": cause }), Reach::Lines(2)),
        _ => {
            let key = key_in(&view["subjects"], rng)?;
            (json!({ "edit": "delete", "keys": [key] }), Reach::Mentions(key.split(' ').nth(1)?.into()))
        }
    })
}

/// The parts of a text that an edit must leave as they are, in order; and how many of them it may change all the same.
fn untouched(bench: &Bench, reach: &Reach) -> (Vec<String>, usize) {
    let (draft, text) = (bench.0.draft(), bench.0.draft().source.text());
    let outside = |spans: &[Span]| {
        let (mut parts, mut done) = (Vec::new(), 0);
        for span in spans {
            parts.push(&text[std::mem::replace(&mut done, span.end as usize)..span.start as usize]);
        }
        parts.push(&text[done..]);
        let sign = |c: char| c.is_whitespace() || ",&|".contains(c);
        let last = parts.len() - 1;
        let trimmed = |(number, part): (usize, &str)| {
            let part = if number > 0 { part.trim_start_matches(sign) } else { part };
            String::from(if number < last { part.trim_end_matches(sign) } else { part })
        };
        parts.into_iter().enumerate().map(trimmed).collect::<Vec<_>>()
    };
    match reach {
        // A comment may stand between an item and its comma.
        Reach::Within(span) => {
            let parts = outside(&[*span]);
            let (before, comment) = parts[0]
                .split_at(parts[0].rfind(" /* <").filter(|_| parts[0].ends_with("*/")).unwrap_or(parts[0].len()));
            let before = if comment.is_empty() { before } else { before.trim_end_matches([',', '&']).trim_end() };
            (vec![before.into(), comment.trim().into(), parts[1].clone()], 0)
        }
        Reach::Lines(changed) => {
            (text.lines().map(|line| format!("{line}\n")).take(text.matches('\n').count()).collect(), *changed)
        }
        Reach::Mentions(word) => {
            let has_it = |span: &Span| text[span.start as usize..span.end as usize].contains(word);
            (outside(&Vec::from_iter(draft.items.iter().map(|item| item.span).filter(has_it))), 0)
        }
    }
}

#[test]
fn an_edit_leaves_the_rest_of_the_text_byte_for_byte_and_undo_restores_it() {
    let (mut rng, mut made) = (Rng::with_seed(1), 0);
    for (number, story) in stories().iter().enumerate() {
        let (mark, line_end) = [("", "\n"), ("\u{feff}", "\r\n")][number % 2];
        let mut texts = vec![mark.to_string() + &commented(story, &mut rng).replace('\n', line_end)];
        let mut bench = Bench::with(&texts[0]);
        for _ in 0..25 {
            let (view, before) = (bench.view(), bench.text());
            let chosen =
                if rng.u8(..3) == 0 { on_a_sheet(&view, &mut rng) } else { in_a_form(&bench, &view, &mut rng) };
            let Some((edit, reach)) = chosen else { continue };
            let (parts, changed) = untouched(&bench, &reach);
            match bench.attempt(&edit) {
                Err(Refusal::Reason(_)) => assert_eq!(bench.text(), before),
                Err(conflicts) => panic!("{conflicts:?}"),
                Ok(_) if bench.text() == before => {}
                Ok(_) => {
                    let after = bench.text();
                    let blame = || format!("{edit}\n{}", TextDiff::from_lines(&before, &after).unified_diff());
                    let parts = Vec::from_iter(parts.iter().map(|part| part.replace('\n', line_end)));
                    // An object that is said to hold things becomes a room, which is a change of one word.
                    let mut plain = after.clone();
                    for room in
                        bench.0.draft().declarations(&["room"]).map(|item| item.subject(&bench.0.draft().source))
                    {
                        if before.contains(&format!("object {room} ")) {
                            plain = plain.replace(&format!("room {room} "), &format!("object {room} "));
                        }
                    }
                    let mut rest = plain.strip_prefix(mark).unwrap();
                    if let Reach::Lines(_) = reach {
                        let diff = TextDiff::from_lines(&before, &after);
                        let gone = diff.iter_all_changes().filter(|line| line.tag() == ChangeTag::Delete);
                        let lost = gone.filter(|line| line.value().ends_with('\n')).count();
                        assert!(lost <= changed, "{}", blame());
                    } else {
                        assert!(rest.starts_with(&parts[0]) && rest.ends_with(&parts[parts.len() - 1]), "{}", blame());
                        parts
                            .iter()
                            .for_each(|part| rest = rest.split_once(part).unwrap_or_else(|| panic!("{}", blame())).1);
                    }
                    if !matches!(edit["edit"].as_str(), Some("remove" | "delete" | "set")) {
                        let comments = |text: &str| text.matches("// <").count() + text.matches("/* <").count();
                        assert_eq!(comments(&after), comments(&before), "{}", blame());
                    }
                    assert_eq!(after.matches('\n').count(), after.matches(line_end).count(), "{}", blame());
                    let slips = nfg::format(&Source::new(MAIN, &after)).err();
                    assert!(slips.is_none(), "{slips:?} {}", blame());
                    texts.push(after);
                    made += 1;
                }
            }
        }
        for text in texts.iter().rev().skip(1) {
            bench.ask(json!("undo"), None).unwrap();
            assert_eq!(bench.text(), *text);
        }
        for text in &texts[1..] {
            bench.ask(json!("redo"), None).unwrap();
            assert_eq!(bench.text(), *text);
        }
    }
    assert!(made > 600, "{made}");
}

/// The same with one of its values changed, as if by a page that is out of date or a slip of the hand.
fn garble(value: &mut Json, rng: &mut Rng) {
    match value {
        Json::Object(fields) => {
            let field = rng.choice(Vec::from_iter(fields.iter_mut().filter(|(name, _)| *name != "edit")));
            field.into_iter().for_each(|(_, value)| garble(value, rng));
        }
        Json::Array(parts) if parts.is_empty() || rng.u8(..4) == 0 => drop(parts.pop()),
        Json::Array(parts) => garble(rng.choice(parts.iter_mut()).unwrap(), rng),
        Json::String(text) => *text = damaged(text, crate::fuzz::NFG_SCRAPS, rng),
        _ => *value = json!(rng.choice([0, 1, 2, 3, 50, u32::MAX])),
    }
}

#[test]
fn a_garbled_edit_of_a_damaged_story_is_refused_or_can_be_undone() {
    let (stories, mut made) = (stories(), 0);
    for seed in seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let story = rng.choice(&stories).unwrap();
        let mut bench =
            Bench::with(&if rng.bool() { story.clone() } else { damaged(story, crate::fuzz::NFG_SCRAPS, rng) });
        for _ in 0..10 {
            let (view, before) = (bench.view(), bench.text());
            let start = rng.usize(..=before.len());
            let edit = match rng.u8(..8) {
                0 => Some(
                    json!({ "edit": "rewrite", "span": [start, start + rng.usize(..9)], "text": rng.choice(TEXTS) }),
                ),
                1..4 => on_a_sheet(&view, rng).map(|chosen| chosen.0),
                _ => in_a_form(&bench, &view, rng).map(|chosen| chosen.0),
            };
            let Some(mut edit) = edit else { continue };
            if rng.bool() {
                garble(&mut edit, rng);
            }
            let Ok(request) = serde_json::from_value(json!({ "edit": [bench.0.revision(), edit] })) else { continue };
            trying(seed, &format!("{edit}\n{before}"), || {
                let is_refused = bench.0.take(request, None).is_err();
                let after = bench.text();
                if after != before {
                    assert!(!is_refused);
                    for (request, text) in [("undo", &before), ("redo", &after)] {
                        bench.ask(json!(request), None).unwrap();
                        assert_eq!(bench.text(), *text);
                    }
                    made += 1;
                }
                key_in(&bench.view()["subjects"], rng).inspect(|key| _ = bench.panel(key));
            });
        }
    }
    assert!(made > 0);
}

#[test]
fn a_text_with_any_damage_opens_and_all_of_it_is_in_some_form() {
    let mut rng = Rng::with_seed(2);
    for story in stories() {
        let mut text = Vec::from_iter(story.chars());
        for _ in 0..rng.usize(1..6) {
            let at = rng.usize(..text.len());
            match rng.choice(['{', '}', '(', ')', ';', '"', 'x']) {
                Some('x') | None => drop(text.drain(at..text.len().min(at + 30))),
                Some(sign) => text.insert(at, sign),
            }
        }
        let bench = Bench::with(&String::from_iter(text));
        let (draft, view) = (bench.0.draft(), bench.view());
        let panels = Vec::from_iter(
            view["subjects"]
                .as_object()
                .unwrap()
                .keys()
                .filter(|key| !key.starts_with("file"))
                .map(|key| bench.panel(key)),
        );
        let spans = Vec::from_iter(
            panels.iter().flat_map(|panel| panel["items"].as_array().unwrap()).map(|item| &item["span"]),
        );
        for token in nfg::front::syntax::tokens(&draft.source, Span { start: 0, end: draft.source.text().len() as u32 })
        {
            let holds_it = |span: &&Json| {
                span[0].as_u64() <= Some(token.span.start.into()) && span[1].as_u64() >= Some(token.span.end.into())
            };
            assert!(
                token.token == nfg::front::syntax::Token::Semicolon || spans.iter().any(holds_it),
                "{token:?} {}",
                bench.text()
            );
        }
    }
}
