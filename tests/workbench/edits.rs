//! What each edit writes.

use super::{Bench, MAIN};
use nfg::workbench::{Item, Kind, PHRASES, Play, Refusal, beginning, route};
use nfg::{AnyStory, Budget, Source};
use serde_json::{Value as Json, json};

/// It has something for every slot.
const RICH: &str = r#"room you in hall;
room hall { (you, win) { require true; +game.win; } }
room yard;
room box in hall;
room shop;
object lamp in hall { state { on } counter { n 0 9 } choice { hue hues } timeline { fuse 3 } }
object key in hall;
enum hues { red, green }
ending home wins;
things = { key };
rooms = { yard };
function routine() { }
condition ready = true;
graph plot { node calm; node storm { with other one; storyboard "Wild."; } }
graph other { node one; node two; }
(you, either) { require (lamp.on || ready); }
"#;

#[test]
fn whatever_is_offered_is_read_back_as_itself_and_compiles() {
    let more = r#"use look({ }, things); use money("pence", 0, 9); use dialogue(lamp, { });"#;
    let offered = [RICH, &format!("{RICH}{more}")].map(try_each_offer).concat();
    let is_missed = |name: &&str| !name.ends_with('\'') && *name != "node" && !offered.iter().any(|own| own == name);
    assert_eq!(Vec::from_iter(PHRASES.iter().map(|phrase| phrase.name).filter(is_missed)), [""; 0]);
}

fn try_each_offer(story: &str) -> Vec<String> {
    let (mut bench, mut tried) = (Bench::with(story), Vec::new());
    let mut lists = vec![(json!([]), bench.view()["menus"]["Story"].clone())];
    for item in bench.0.draft().items.iter().flat_map(Item::all) {
        for (number, slot) in item.slots.iter().enumerate() {
            let Kind::List(list) = slot.kind else { continue };
            if !tried.contains(&format!("{list:?}")) && item.subject(&bench.0.draft().source) != "you" {
                tried.push(format!("{list:?}"));
                lists.push((json!(item.slot_path(number)), bench.view()["menus"][format!("{list:?}")].clone()));
            }
        }
    }
    let (mut offered, mut broken) = (Vec::new(), Vec::new());
    for (list, offers) in &lists {
        for name in offers.as_array().unwrap().iter().map(|offer| offer["phrase"].as_str().unwrap()) {
            let made = bench.edit(json!({ "edit": "add", "list": list, "phrase": name }));
            let mut items = bench.0.draft().items.iter().flat_map(Item::all);
            assert!(
                items.any(|item| json!(item.span.start) == made["offset"] && item.name() == name),
                "{name}\n{}",
                bench.text()
            );
            if !bench.0.compiles() {
                broken.push(format!("{name}: {}", bench.view()["verdict"]["findings"][0]["message"]));
            }
            bench.ask(json!("undo"), None).unwrap();
            offered.push(name.to_string());
        }
    }
    assert_eq!(broken, [""; 0]);
    offered
}

#[test]
fn what_the_story_has_nothing_for_is_not_offered() {
    let bench = Bench::with("room you in hall; room hall;");
    let offers = |list: &str| bench.view()["menus"][list].to_string();
    assert!(offers("Results").contains("\"walk\"") && offers("Conditions").contains("\"at\""));
    for name in ["move", "on", "raise", "becomes", "run", "end", "has", "is on", "with", "choices"] {
        assert!(
            !["Results", "Conditions", "Node"].iter().any(|list| offers(list).contains(&format!("\"{name}\""))),
            "{name}"
        );
    }
}

#[test]
fn a_drawn_story_is_written_as_a_person_would() {
    let mut bench = Bench::with(&beginning("Salt {Road}", "the Harbour").unwrap());
    for edit in [
        json!({ "edit": "add_room", "name": "the Old Kitchen", "at": [240, 0] }),
        json!({ "edit": "join", "from": "thing harbour", "to": "thing old_kitchen", "passage": { "locked_door": null }, "direction": "east" }),
        json!({ "edit": "add_graph", "name": "Plot" }),
        json!({ "edit": "add_node", "name": "High tide", "within": "graph plot" }),
        json!({ "edit": "connect", "from": "node plot beginning", "to": "node plot high_tide", "cause": { "turns": "4" } }),
        json!({ "edit": "connect", "from": "node plot high_tide", "to": "node plot beginning", "cause": { "command": "bail out" } }),
    ] {
        bench.edit(edit);
    }
    assert_eq!(bench.text(), include_str!("drawn.nfg").replace('\r', ""));
    assert_eq!(nfg::format(&Source::new(MAIN, &bench.text())).unwrap(), bench.text());
    assert!(bench.0.compiles());
    assert!(bench.file("story.layout").ends_with("thing harbour: 0 0\nthing old_kitchen: 240 0\n"));
}

#[test]
fn an_edit_goes_in_the_file_that_it_is_about() {
    let (main, part) = (
        "include \"acts/one.nfg\";\nroom you in hall;\n",
        "room hall;\r\nroom yard;\r\ngraph plot { node a { storyboard \"A.\"; } }",
    );
    let mut bench = Bench::of(&[(MAIN, main), ("acts/one.nfg", part)]);
    bench.edit(
        json!({ "edit": "join", "from": "thing hall", "to": "thing yard", "passage": "one_way", "direction": "up" }),
    );
    bench.edit(json!({ "edit": "add", "list": [2, 1, 0, 3, 0, 1], "phrase": "medium" }));
    assert_eq!(bench.text(), main);
    assert_eq!(
        bench.file("acts/one.nfg"),
        part.replace("\"A.\"", "\"A.\" \"../art/quay.png\"") + "\r\n\r\nuse one_way(hall, up, yard);\r\n"
    );
    assert!(bench.panel("node plot a").to_string().contains(r#""value":"art/quay.png""#));
}

#[test]
fn a_new_name_is_put_everywhere_and_keeps_its_position() {
    let mut bench = Bench::with("room you in hall; room hall; room yard; use two_way(hall, in, yard, out); // hall");
    bench.edit(json!({ "edit": "place", "positions": { "thing hall": [500, 20] } }));
    let made = bench.edit(json!({ "edit": "set", "slot": [1, 0], "value": "Great Hall" }));
    assert_eq!(
        bench.text(),
        "room you in great_hall; room great_hall; room yard; use two_way(great_hall, in, yard, out); // hall"
    );
    assert_eq!(
        (&made["key"], &bench.view()["positions"]["thing great_hall"]),
        (&json!("thing great_hall"), &json!([500, 20]))
    );
    assert!(!bench.file("story.layout").contains("thing hall"));
    assert!(bench.attempt(&json!({ "edit": "set", "slot": [1, 0], "value": "yard" })).is_err());
}

#[test]
fn a_condition_that_is_added_or_removed_does_not_change_what_the_others_mean() {
    for (before, edit, after) in [
        ("a || b", json!({ "edit": "add", "list": [2, 0], "phrase": "at" }), "(a || b) && here == hall"),
        ("true", json!({ "edit": "add", "list": [2, 0], "phrase": "at" }), "here == hall"),
        ("a && /* why */ b", json!({ "edit": "remove", "item": [2, 0, 1] }), "a  /* why */ "),
        ("a && b && c", json!({ "edit": "remove", "item": [2, 0, 1] }), "a && c"),
        ("a", json!({ "edit": "remove", "item": [2, 0, 0] }), "true"),
    ] {
        let text = |test: &str| format!("room you in hall; room hall; when ({test}) {{ }}");
        let mut bench = Bench::with(&text(before));
        bench.edit(edit);
        assert_eq!(bench.text(), text(after));
    }
}

#[test]
fn deleting_takes_what_was_only_there_for_it() {
    let mut bench = Bench::with(
        "room you in a;\nroom a;\nroom b;\nobject o in b;\nall = { a, b };\nuse two_way(a, in, b, out);\nextend b { }\n\
         graph g {\n    node x {\n        when (true) { g becomes y; }\n        (you, go) { \"Hm.\"; g becomes y; }\n    }\n    node y;\n}\n",
    );
    bench.edit(json!({ "edit": "delete", "keys": ["thing b", "node g y"] }));
    assert_eq!(
        bench.text(),
        "room you in a;\nroom a;\nobject o;\nall = { a };\ngraph g {\n    node x {\n        (you, go) { \"Hm.\"; }\n    }\n}\n"
    );
    assert!(
        matches!(bench.attempt(&json!({ "edit": "delete", "keys": ["thing a"] })), Err(Refusal::Reason(reason)) if reason.contains("begins there"))
    );
}

#[test]
fn a_story_with_mistakes_opens_with_them_and_with_its_map() {
    let bench = Bench::with(
        "room you in a;\nroom a { (you, x) { \"Hm.\";\nroom b;\nroom c;\nuse two_way(b, north, c, south);\n",
    );
    let view = bench.view();
    assert_eq!((&view["verdict"]["tone"], &view["verdict"]["findings"][0]["line"]), (&json!("error"), &json!(2)));
    assert_eq!(view["sheets"]["map"]["lines"]["way b c"]["labels"], json!([["north"], ["south"]]));
    let view = Bench::with("room a;\ninclude \"lost.nfg\";").view();
    assert_eq!(
        (&view["verdict"]["findings"][0]["line"], &view["subjects"]["thing a"]["title"]),
        (&json!(2), &json!("a"))
    );
}

#[test]
fn a_way_to_a_room_a_node_or_a_knot_is_found_and_lights_it() {
    for (name, key) in
        [("skerry.nfg", "thing cove"), ("skerry.nfg", "node plot wreck"), ("lighthouse.ink", "knot tower")]
    {
        let bench = Bench::of(&[(name, &std::fs::read_to_string(format!("examples/{name}")).unwrap())]);
        let script = route(&AnyStory::compile(&bench.0.draft().source).unwrap(), key, &Budget::default()).unwrap();
        let lit = bench.0.view(None, Some(&Play { script, ..Play::default() }))["play"]["lit"].take();
        assert!(lit.as_array().unwrap().iter().any(|own| own.as_str().unwrap().starts_with(key)), "{lit}");
    }
    let story = AnyStory::compile(&Source::new(MAIN, "room you in a; room a; room b;")).unwrap();
    assert!(route(&story, "thing b", &Budget::default()).unwrap_err().contains("proved"));
}

#[test]
fn ink_and_requests_that_fit_nothing_change_nothing() {
    let mut ink = Bench::of(&[("a.ink", "Hello.")]);
    assert!(ink.attempt(&json!({ "edit": "rewrite", "span": [0, 1], "text": "J" })).is_err());
    let mut bench = Bench::with("room é { counter { n 0 1 } }");
    let edits: [Json; 7] = [
        json!({ "edit": "rewrite", "span": [6, 7], "text": "" }),
        json!({ "edit": "rewrite", "span": [4, 2], "text": "" }),
        json!({ "edit": "set", "slot": [], "value": "" }),
        json!({ "edit": "set", "slot": [0, 3, 0, 0, 0, 1], "value": "1 } room b {" }),
        json!({ "edit": "remove", "item": [0, 1] }),
        json!({ "edit": "raise", "item": [0] }),
        json!({ "edit": "add", "list": [0, 3], "phrase": "title" }),
    ];
    edits.iter().for_each(|edit| assert!(bench.attempt(edit).is_err(), "{edit}"));
    assert_eq!((ink.file("a.ink"), bench.text()), ("Hello.".into(), "room é { counter { n 0 1 } }".into()));
}

#[test]
fn comments_and_spellings_stay_with_what_they_belong_to() {
    let add = |list: &[usize], phrase: &str| json!({ "edit": "add", "list": list, "phrase": phrase });
    for (before, edit, after) in [
        (
            "start {\n    // A\n    \"a\"; // 1\n    \"b\" // 2\n}",
            json!({ "edit": "raise", "item": [0, 0, 1] }),
            "start {\n    \"b\"; // 2\n    // A\n    \"a\"; // 1\n}",
        ),
        (
            "start {\n    // End.\n    +game.win;\n}",
            add(&[0, 0], "stop"),
            "start {\n    stop;\n    // End.\n    +game.win;\n}",
        ),
        (
            "start { once { } else /* why */ { stop; } }",
            json!({ "edit": "remove", "item": [0, 0, 0, 1, 0] }),
            "start { once { } else /* why */ { } }",
        ),
        (
            "start { \"{cycle: a\\\\|b}\n.\"; }",
            json!({ "edit": "set", "slot": [0, 0, 0, 0], "value": "{cycle: a\\|b}\n\"!" }),
            "start { \"{cycle: a\\\\|b}\n\\\"!\"; }",
        ),
        ("start { if (true) \"x\" }", add(&[0, 0, 0, 2], "stop"), "start { if (true) \"x\"; else {\n    stop;\n} }"),
        ("room a { state { b; } }", add(&[0, 3, 0, 0], "state"), "room a { state { b, done; } }"),
        (
            "graph g { node a; node b; } function f() { g becomes b; }",
            json!({ "edit": "delete", "keys": ["node g b"] }),
            "graph g { node a; } function f() { }",
        ),
        (
            "object o; use dialogue(o, { \"A long speech.\"; });",
            json!({ "edit": "delete", "keys": ["thing o"] }),
            "use dialogue(o, { \"A long speech.\"; });",
        ),
    ] {
        let mut bench = Bench::with(before);
        bench.edit(edit);
        assert_eq!(bench.text(), after);
    }
}

#[test]
fn a_very_long_replay_is_refused_at_once() {
    let play = Play { script: vec!["wait @ x2000000".into()], ..Play::default() };
    assert!(Bench::with("(you, wait) { }").0.view(None, Some(&play))["play"]["log"].to_string().contains("too long"));
}

#[test]
fn a_role_brings_what_it_needs_to_work() {
    let mut bench = Bench::with(&beginning("T", "cave").unwrap());
    for name in ["chest", "lamp"] {
        bench.edit(json!({ "edit": "add_thing", "name": name, "room": "thing cave", "is_portable": name == "lamp" }));
    }
    assert!(bench.panel("thing chest")["roles"]["offers"].to_string().contains("container"));
    let made = bench.edit(json!({ "edit": "add", "list": [], "phrase": "container", "value": "chest" }));
    assert!(bench.text()[made["offset"].as_u64().unwrap() as usize..].starts_with("use container(chest, portable);"));
    bench.edit(json!({ "edit": "add", "list": [], "phrase": "darkness" }));
    assert_eq!(bench.panel("thing cave")["sets"], json!([{ "set": "dark_rooms", "is_in": false, "through": null }]));
    bench.edit(json!({ "edit": "enrol", "thing": "cave", "set": "dark_rooms", "is_in": true }));
    bench.edit(json!({ "edit": "enrol", "thing": "lamp", "set": "lamps", "is_in": true }));
    bench.edit(json!({ "edit": "add_command", "thing": "lamp" }));
    let typed = ["take lamp", "light lamp", "open chest", "try lamp"].map(String::from).into();
    let log = bench.0.view(None, Some(&Play { typed, ..Play::default() }))["play"]["log"].to_string();
    assert!(
        log.starts_with(r#"[["text","It is too dark to see."]"#)
            && log.contains("You open")
            && !log.contains("refused"),
        "{log}"
    );
    assert_eq!(bench.0.search("NO SUCH"), ["section Commands everywhere"]);
}
