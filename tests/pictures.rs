//! What the map and the puzzle chart say, read from their DOT.

use crate::generators::medley::Medley;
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

/// Each arrow of a story's chart, with `=>` for a solid one and `->` for a dashed one.
fn arrows(text: &str) -> Vec<String> {
    let chart = links(&compile(text).chart(&Budget::default()).unwrap());
    let arrow = |([from, to], rest): ([String; 2], String)| {
        format!("{from} {} {to}", if rest.contains("solid") { "=>" } else { "->" })
    };
    chart.into_iter().map(arrow).collect()
}

#[test]
fn the_chart_has_both_answers_to_a_puzzle_and_calls_neither_necessary() {
    let chart = arrows(
        "room you { state { rich, armed, inside } }
         (you, earn) { +?you.rich; } (you, forge) { +?you.armed; }
         (you, bribe) { require you.rich; +?you.inside; } (you, fight) { require you.armed; +?you.inside; }
         (you, reign) { require you.inside; +game.win; }",
    );
    assert_eq!(chart, ["bribe -> either", "earn => bribe", "either => reign", "fight -> either", "forge => fight"]);
}

#[test]
fn answers_meet_on_the_chart_even_if_they_change_different_things() {
    let chart = arrows(
        "room you { state { awake, a, b, c } } (you, wake) { +?you.awake; }
         (you, bribe) { require you.awake; +?you.a; } (you, fight) { require you.awake; +?you.b; }
         (you, sneak) { require you.awake; +?you.c; } (you, reign) { require you.a || you.b || you.c; +game.win; }",
    );
    let answers = ["bribe", "fight", "sneak"];
    let all = [
        &["any one => reign".into()][..],
        &answers.map(|own| format!("{own} -> any one")),
        &answers.map(|own| format!("wake => {own}")),
    ];
    assert_eq!(chart, all.concat());
}

#[test]
fn the_chart_has_every_winning_ending_and_what_each_needs() {
    let chart = arrows(
        "room you { state { rich } } ending in_style wins; ending poor wins; ending drowned loses;
         (you, earn) { +?you.rich; } (you, swim) { +game.drowned; }
         (you, retire) { if (you.rich) +game.in_style; else +game.poor; }",
    );
    assert_eq!(chart, ["earn => ending: in style", "retire => ending: in style", "retire => ending: poor"]);
    assert_eq!(
        arrows(
            "room you { state { awake } } (you, wake) { +?you.awake; }
             (you, stay) { require you.awake; +game.win; } (you, leave) { require you.awake; +game.win; }"
        ),
        ["wake => leave", "wake => stay"]
    );
}

#[test]
fn the_chart_has_a_step_between_acts_only_if_there_is_no_way_back() {
    let story = "room you in town { state { paid, dug } } room town; room quay; room isle; room cave;
         use two_way(town, east, quay, west); use two_way(isle, in, cave, out);
         extend town { (you, pay) { +?you.paid; } } extend quay { (you, sail) { require you.paid; move you to isle; } }
         extend cave { (you, dig) { +?you.dug; } } (you, gloat) { require you.dug; +game.win; }";
    assert_eq!(arrows(story), ["dig => gloat", "pay => sail", "sail => dig"]);
    assert!(compile(story).chart(&Budget::default()).unwrap().svg().unwrap().contains(">one way, to isle<"));
    assert_eq!(arrows(&format!("{story} use one_way(cave, down, town);")), ["dig => gloat", "pay => dig"]);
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

type Point = [f64; 2];

/// A map as it is drawn: each room's top left and bottom right, the points of each line, and the words on the lines.
struct Drawing {
    is_by_compass: bool,
    rooms: BTreeMap<String, [Point; 2]>,
    lines: Vec<Vec<Point>>,
    captions: Vec<String>,
}

impl Drawing {
    fn of(text: &str) -> Drawing {
        fn part<'a>(text: &'a str, before: &str, after: char) -> &'a str {
            text.split_once(before).unwrap().1.split(after).next().unwrap()
        }
        let svg = compile(text).map(&Default::default(), &Budget::default()).unwrap().svg().unwrap();
        let room = |shape: &str| {
            let [x, y, width, height] =
                ["x", "y", "width", "height"].map(|name| part(shape, &format!(" {name}=\""), '"').parse().unwrap());
            (part(shape, "<title>", '<').lines().next().unwrap().to_string(), [[x, y], [x + width, y + height]])
        };
        let line = |path: &str| {
            let numbers = part(path, "d=\"M", '"').split([' ', 'L', 'Q', 'C']).map(|number| number.parse().unwrap());
            Vec::from_iter(numbers).chunks(2).map(|two| [two[0], two[1]]).collect()
        };
        let caption = |group: &str| {
            let texts =
                group.lines().take_while(|line| !line.starts_with("<g")).flat_map(|line| line.split("<text").skip(1));
            Vec::from_iter(texts.map(|text| part(text, ">", '<'))).join(" ")
        };
        Drawing {
            is_by_compass: svg.contains("class=\"picture compass\""),
            rooms: svg.split("class=\"shape").skip(1).map(room).collect(),
            lines: svg.split("class=\"route\"").skip(1).map(line).collect(),
            captions: svg.split("class=\"caption\"").skip(1).map(caption).collect(),
        }
    }

    /// Whether the second room is right of the first, and whether it is below: -1, 0 or 1.
    fn bearing(&self, from: &str, to: &str) -> [i32; 2] {
        let centre = |room: &str, axis: usize| self.rooms[room][0][axis].midpoint(self.rooms[room][1][axis]);
        [0, 1].map(|axis| (((centre(to, axis) - centre(from, axis)) / 4.0) as i32).signum())
    }

    fn assert_is_clear(&self) {
        let meet = |a: &[Point; 2], b: &[Point; 2]| {
            (0..2).all(|axis| a[0][axis] + 2.0 < b[1][axis] && b[0][axis] + 2.0 < a[1][axis])
        };
        for (name, room) in &self.rooms {
            assert_eq!(self.rooms.values().filter(|other| meet(room, other)).count(), 1, "a room is on {name}");
            for two in self.lines.iter().flat_map(|line| line.windows(2)) {
                let at = |eighths: u8| {
                    [0, 1].map(|axis| two[0][axis] + (two[1][axis] - two[0][axis]) * f64::from(eighths) / 8.0)
                };
                assert!((0..8).all(|eighths| !meet(room, &[at(eighths); 2])), "a line goes through {name}");
            }
        }
    }
}

const COMPASS: [(&str, [i32; 2]); 8] = [
    ("east", [1, 0]),
    ("south", [0, 1]),
    ("southeast", [1, 1]),
    ("southwest", [-1, 1]),
    ("west", [-1, 0]),
    ("north", [0, -1]),
    ("northwest", [-1, -1]),
    ("northeast", [1, -1]),
];

fn rooms(count: usize) -> String {
    (0..count).fold("room you in r0;".into(), |text, room| format!("{text} room r{room};"))
}

#[test]
fn the_map_follows_the_compass_and_captions_only_what_a_line_does_not_show() {
    let map = Drawing::of(
        "room you in hall; room hall; room yard; room shed; room loft; room pit; room vault; object door; object key in yard;
         keys = { key }; use take_and_drop(keys); use locked_door(door, key, hall, north, vault, south);
         use two_way(hall, east, yard, west); use two_way(yard, se, shed, nw); use two_way(hall, up, loft, down);
         use one_way(hall, down, pit);",
    );
    assert_eq!(["vault", "yard"].map(|room| map.bearing("hall", room)), [[0, -1], [1, 0]]);
    assert_eq!(map.bearing("yard", "shed"), [1, 1]);
    assert_eq!(["loft", "pit"].map(|room| map.bearing("hall", room)[1]), [-1, 1]);
    let words = map.captions.iter().map(|caption| caption.replace(|letter: char| !letter.is_ascii(), ""));
    assert_eq!(BTreeSet::from_iter(words), [" up  down", "down", "if not door.locked"].map(String::from).into());
    map.assert_is_clear();
}

#[test]
fn a_way_that_the_compass_contradicts_says_its_direction() {
    let map = Drawing::of(
        &(rooms(3) + "use two_way(r0, east, r1, west); use two_way(r1, east, r2, west); use one_way(r2, east, r0);"),
    );
    assert_eq!([map.bearing("r0", "r1"), map.bearing("r1", "r2")], [[1, 0]; 2]);
    assert_eq!(map.captions, ["east"]);
    map.assert_is_clear();
}

#[test]
fn a_map_with_little_or_no_compass_goes_down_the_page() {
    let map = Drawing::of(&(rooms(3) + "use two_way(r0, up, r1, down); use two_way(r1, in, r2, out);"));
    assert!(!map.is_by_compass);
    assert_eq!([map.bearing("r0", "r1")[1], map.bearing("r1", "r2")[1]], [1, 1]);
    let ways = ["north", "inn", "mill", "forge"]
        .into_iter()
        .zip(1..)
        .map(|(word, to)| format!("use one_way(r0, {word}, r{to});"));
    assert!(!Drawing::of(&(rooms(5) + &String::from_iter(ways))).is_by_compass);
}

#[test]
fn any_map_that_can_follow_the_compass_does() {
    for seed in 0..40 {
        let (mut dice, mut ways) = (fastrand::Rng::with_seed(seed), Vec::new());
        // Some cells of a grid are rooms, and some are joined to the next room along, however far that is.
        let cells = Vec::from_iter((0..49).filter(|_| dice.u8(..3) > 0).map(|cell| [cell % 7, cell / 7]));
        for (from, cell) in cells.iter().enumerate() {
            for (point, (_, step)) in
                COMPASS[..4].iter().enumerate().filter(|(point, _)| dice.u8(..10) < [6, 6, 1, 1][*point])
            {
                let room_at =
                    |far| cells.iter().position(|other| *other == [0, 1].map(|axis| cell[axis] + far * step[axis]));
                ways.extend((1..7).find_map(room_at).map(|to| (from, point, to)));
            }
        }
        let way = |&(from, point, to): &(usize, usize, usize)| {
            format!("use two_way(r{from}, {}, r{to}, {});", COMPASS[point].0, COMPASS[point + 4].0)
        };
        let start = format!("room you in r{};", ways[0].0);
        let map = Drawing::of(
            &(rooms(cells.len()).replace("room you in r0;", &start) + &String::from_iter(ways.iter().map(way))),
        );
        for (from, point, to) in ways.into_iter().filter(|way| map.rooms.contains_key(&format!("r{}", way.0))) {
            assert_eq!(map.bearing(&format!("r{from}"), &format!("r{to}")), COMPASS[point].1, "seed {seed}");
        }
        map.assert_is_clear();
    }
}

/// Rooms with ways at random.
fn maze(seed: u64, count: usize) -> Drawing {
    let (mut dice, mut text, mut taken) = (fastrand::Rng::with_seed(seed), rooms(count), BTreeSet::new());
    let words = Vec::from_iter(COMPASS.iter().map(|point| point.0).chain(["up", "down", "in"]));
    let mut ways = Vec::from_iter((1..count).map(|to| (dice.usize(to.saturating_sub(6)..to), to)));
    ways.extend((0..count / 2 - 1).map(|_| (dice.usize(..count), dice.usize(..count))));
    for (from, to) in ways {
        let word = std::iter::repeat_with(|| words[dice.usize(..words.len())]).find(|word| taken.insert((from, *word)));
        text += &format!("use one_way(r{from}, {}, r{to});", word.unwrap());
    }
    Drawing::of(&text)
}

#[test]
fn no_room_or_line_is_on_a_room_in_a_maze() {
    for (seed, count) in (0..30).map(|seed| (seed, 4 + seed as usize)).chain([(30, 150)]) {
        let map = maze(seed, count);
        assert!(map.is_by_compass && map.rooms.len() == count, "seed {seed}");
        map.assert_is_clear();
    }
}

#[test]
fn a_maze_too_tangled_for_a_grid_is_drawn_in_layers() {
    let map = maze(30, 600);
    assert!(!map.is_by_compass && map.rooms.len() == 600);
}

#[test]
fn the_largest_grid_that_is_drawn_follows_the_compass() {
    const SIDE: usize = 22;
    let east = (0..SIDE * SIDE).filter(|room| (room + 1) % SIDE > 0).map(|room| (room, "east", room + 1, "west"));
    let south = (SIDE..SIDE * SIDE).map(|room| (room - SIDE, "south", room, "north"));
    let ways =
        east.chain(south).map(|(from, there, to, back)| format!("use two_way(r{from}, {there}, r{to}, {back});"));
    let map = Drawing::of(&(rooms(SIDE * SIDE) + &String::from_iter(ways)));
    assert_eq!(["r21", "r462", "r483"].map(|room| map.bearing("r0", room)), [[1, 0], [0, 1], [1, 1]]);
    assert!(map.captions.is_empty());
}
