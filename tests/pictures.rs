//! What the map and the puzzle chart say, read from their DOT.

#[path = "generators/mod.rs"]
mod generators;

use generators::medley::Medley;
use nfg::{Budget, CheckOptions, Picture, Reporting, Source, Story};
use std::collections::{BTreeMap, BTreeSet};

fn compile(text: &str) -> Story {
    Story::compile(&Source::new("story.nfg", text)).unwrap()
}

/// Each line, by the first words of the shapes that it joins, with the rest of what is said of it.
fn links(picture: &Picture) -> BTreeMap<[String; 2], String> {
    let (mut dot, mut names, mut links) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    picture.write_dot(&mut dot).unwrap();
    for (head, rest) in String::from_utf8(dot).unwrap().lines().filter_map(|line| line.trim().split_once(" [label=\""))
    {
        match head.split_once(" -> ") {
            Some(ends) => _ = links.insert([ends.0, ends.1].map(|end| String::clone(&names[end])), rest.to_string()),
            None => _ = names.insert(head.to_string(), rest.split(['"', '\\']).next().unwrap().to_string()),
        }
    }
    links
}

fn map_of(story: &Story) -> Picture {
    story.map(&story.check(&CheckOptions::default(), &Budget::default()), &Budget::default()).unwrap()
}

#[test]
fn the_map_tells_the_kinds_of_way_apart() {
    let map = links(&map_of(&compile(
        "room you in hall; room hall; room yard; room vault; room pit; object door; object key in yard; keys = { key };
         use take_and_drop(keys); use two_way(hall, out, yard, in); use one_way(yard, down, pit);
         use locked_door(door, key, hall, north, vault, south); extend vault { (you, loot) { +game.win; } }",
    )));
    let said = |from: &str, to: &str| map[&[from.to_string(), to.to_string()]].as_str();
    assert_eq!(said("hall", "yard"), r#"out\nback: in", dir=none, style=solid];"#);
    assert_eq!(
        said("hall", "vault"),
        r#"north, if not door.locked\nback: south, if not door.locked", dir=none, style=dashed];"#
    );
    assert_eq!(said("yard", "pit"), r#"⚠ down", dir=forward, style=solid, color=firebrick, penwidth=3];"#);
    assert_eq!(map.len(), 3);
}

#[test]
fn no_play_takes_a_way_that_the_map_lacks() {
    let mut moves = 0;
    for seed in (0..200).filter(|seed| seed % 5 < 3) {
        let story = compile(&Medley::new(seed).story());
        let map = story.map(&Default::default(), &Budget::default()).unwrap();
        assert!(map.svg().is_ok());
        let mut ways = BTreeSet::new();
        for ([from, to], rest) in links(&map) {
            ways.extend((!rest.contains("dir=back")).then(|| (from.clone(), to.clone())));
            ways.extend((!rest.contains("dir=forward")).then_some((to, from)));
        }
        let (mut game, mut dice) = (story.play(seed), fastrand::Rng::with_seed(seed));
        for _ in 0..60 {
            let (from, Some(command)) = (game.location("you").unwrap(), dice.choice(game.choices())) else { break };
            game.play(command);
            // A turn can take one way by its command and another by a thread.
            let mut reached = BTreeSet::from([from, "any room"]);
            for _ in 0..3 {
                reached.extend(Vec::from_iter(ways.iter().filter(|way| reached.contains(&*way.0)).map(|way| &*way.1)));
            }
            let to = game.location("you").unwrap();
            assert!(reached.contains(to) || ways.iter().any(|way| way.1 == "any room"), "seed {seed}: {from} to {to}");
            moves += usize::from(from != to);
        }
    }
    assert!(moves > 500, "{moves}");
}

#[test]
fn the_chart_has_what_must_come_first_and_no_walking_or_carrying() {
    let chart = links(&compile(include_str!("../examples/orrery.nfg")).chart(&Budget::default()).unwrap());
    let needs = |later: &str| Vec::from_iter(chart.keys().filter(|link| link[1] == later).map(|link| link[0].as_str()));
    assert_eq!(needs("dial 1759"), ["pull book", "read diary"]);
    assert_eq!(needs("boil kettle"), ["fill kettle", "light stove"]);
    assert_eq!(
        needs("turn crank"),
        ["fit mars", "fit moon", "fit neptune", "fit saturn", "join handle to shaft", "oil orrery"]
    );
    assert!(chart.keys().flatten().all(|name| ["go ", "take ", "drop "].iter().all(|verb| !name.starts_with(verb))));
}

#[test]
fn one_of_two_answers_to_a_puzzle_is_not_called_necessary() {
    let story = compile(
        "room you { state { rich, armed, inside } }
         (you, earn) { +?you.rich; } (you, forge) { +?you.armed; }
         (you, bribe) { require you.rich; +?you.inside; } (you, fight) { require you.armed; +?you.inside; }
         (you, reign) { require you.inside; +game.win; }",
    );
    let chart = links(&story.chart(&Budget::default()).unwrap());
    let solid =
        Vec::from_iter(chart.iter().filter(|(_, rest)| rest.contains("solid")).map(|(link, _)| link[1].as_str()));
    assert_eq!(
        (solid, chart.len()),
        (vec![if chart.keys().any(|link| link[0] == "earn") { "bribe" } else { "fight" }], 2)
    );
}

#[test]
fn what_a_timer_does_is_not_credited_to_the_command_of_that_turn() {
    let story = compile(
        "room you { state { hummed, tide } timer { hour 0 2 } } thread (you.hour == 2) { +?you.tide; }
         (you, hum) { +?you.hummed; } (you, wait) { } (you, sail) { require you.tide; +game.win; }",
    );
    let chart = links(&story.chart(&Budget::default()).unwrap());
    let needs = Vec::from_iter(chart.keys().filter(|link| link[1] == "sail").map(|link| link[0].as_str()));
    assert!(needs.len() == 1 && needs[0].contains("tide"), "{chart:?}");
}

#[test]
fn any_story_has_a_report() {
    let options = Reporting { media: &|_| Ok(Vec::new()), nets: Vec::new(), plays: 4 };
    for seed in 0..30 {
        let mut medley = Medley::new(seed);
        let story = compile(&(medley.story() + &if seed % 3 == 0 { medley.direction() } else { String::new() }));
        assert!(story.report(&options, &Budget::default()).unwrap().html.contains(r#"id="rooms""#), "seed {seed}");
    }
    let hurried = Budget::new(std::time::Duration::ZERO, 0);
    assert!(
        compile(include_str!("../examples/skerry.nfg"))
            .report(&options, &hurried)
            .unwrap()
            .html
            .contains("not complete")
    );
    assert!(compile("").report(&options, &Budget::default()).unwrap().html.contains("1 error found"));
}

#[test]
fn each_warning_on_the_map_links_to_the_line_that_it_warns_of() {
    let story = compile(
        "room you in hall; room hall; room yard; object door { state { shut, burnt } }
         extend hall { (you, out) { require !door.shut; move you to yard; } }
         extend yard { (you, in) { move you to hall; +?door.shut; } }
         extend yard { (you, burn) { +?door.burnt; } (you, dig) { require !door.burnt; +game.win; } }",
    );
    let options = Reporting { media: &|_| unreachable!(), nets: Vec::new(), plays: 0 };
    let page = story.report(&options, &Budget::default()).unwrap().html;
    let map = page.split(r#"id="rooms""#).nth(1).unwrap().split("</svg>").next().unwrap();
    // Of two links in one place, the later is on top.
    let target = |words| map.split("<a href=\"#").filter(|link| link.contains(words)).last()?.split('"').next();
    assert!(target("⚠ back: in").unwrap().ends_with("-3") && target("⚠ burn").unwrap().ends_with("-4"), "{map}");
    assert!(page.contains("still going, in a dead end or not") && !page.contains(" stuck and"));
}
