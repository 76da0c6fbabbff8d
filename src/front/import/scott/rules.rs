//! What every game has built in, written as functions and threads: walking, carrying, the lamp, the score, looking.

use super::file::{Game, LAMP};
use super::names::Names;
use super::statements::{TOO_MUCH, hands_full, near};
use crate::front::import::writing::{Code, escaped};
use std::collections::BTreeSet;

const WAYS: [&str; 6] = ["north", "south", "east", "west", "up", "down"];
/// The turns of light below which the lamp is said to be dim.
const DIM: i64 = 25;

pub struct Rules<'a> {
    pub game: &'a Game,
    pub names: &'a Names,
}

impl Rules<'_> {
    fn lamp(&self) -> Option<&String> {
        self.names.items.get(LAMP)
    }

    pub fn has_lamp_time(&self) -> bool {
        self.lamp().is_some() && self.game.lamp_time >= 0
    }

    fn unlit(&self) -> String {
        self.lamp().map_or("world.dark".into(), |lamp| format!("world.dark && !{}", near(lamp)))
    }

    /// The functions that are called.
    pub fn functions(&self, called: &BTreeSet<&str>) -> Vec<Code> {
        let (game, rooms) = (self.game, &self.names.rooms);
        let (unlit, full, lamp) = (self.unlit(), hands_full(game), self.lamp().map_or("", String::as_str));
        let (limbo, store, needed) = (&rooms[game.rooms.len() - 1], &rooms[game.treasure_room], game.treasures_needed);
        let refill =
            if self.has_lamp_time() { format!("world.lamp_time = {};", game.lamp_time) } else { String::new() };
        let score = |ending: &str| {
            format!(
                "screen.number = count(treasures in {store});
                \"I have stored {{screen.number}} of {needed} treasures.\";
                screen.number = 0;
                if (count(treasures in {store}) == {needed}) {{ \"That is all of them.\"; +game.{ending}; stop; }}"
            )
        };
        let functions = [
            ("arrive($room)", "move you to $room; +?screen.stale;".into()),
            ("walk($room)", format!("if ({unlit}) \"It is risky to move in the dark.\";\nmove you to $room; +?screen.stale;")),
            ("blocked()", format!("if ({unlit}) {{ \"I fall in the dark, and die.\"; +game.lose; }}\nelse \"I can't go that way.\";")),
            ("carry($item)", format!("if ({full}) \"{TOO_MUCH}\"; else move $item to you;")),
            (
                "take($item)",
                format!(
                    "if (!here contains $item) {{ }}
                    else if ({full}) {{ \"{TOO_MUCH}\"; stop; }}
                    else {{ move $item to you; \"Taken.\"; stop; }}"
                ),
            ),
            ("drop($item)", "if (you contains $item) { move $item to here; \"Dropped.\"; stop; }".into()),
            ("swap($a, $b)", "move marker to location($a); move $a to location($b);\nmove $b to location(marker); move marker to offscreen;".into()),
            (
                "swap_room($saved)",
                "move marker to here; move you to location($saved);
                move $saved to location(marker); move marker to offscreen; +?screen.stale;"
                    .into(),
            ),
            ("die()", format!("\"I am dead.\"; -?world.dark; move you to {limbo}; +?screen.stale;")),
            ("refill_lamp()", format!("move {lamp} to you; -?world.lamp_spent; {refill}")),
            (
                "inventory()",
                "if (count(items in you) == 0) \"I carry nothing.\"; else \"I carry:\";
                for (items $item) { if (you contains $item) \"  {$item}\"; }"
                    .into(),
            ),
            ("score()", score("win")),
            ("score_without_winning()", score("lose")),
        ];
        let is_called = |head: &str| head.split('(').next().is_some_and(|name| called.contains(name));
        let function = |(head, body): &(&str, String)| Code::block(format!("function {head}"), lines(body));
        functions.iter().filter(|(head, _)| is_called(head)).map(function).collect()
    }

    /// The lamp burns wherever it is, unless it is out of play. A spent one gives light until the game takes it away.
    pub fn lamp_thread(&self) -> Option<Code> {
        let lamp = self.lamp().filter(|_| self.has_lamp_time())?;
        let is_near = near(lamp);
        let body = format!(
            "world.lamp_time--;
            if (world.lamp_time < 1) +?world.lamp_spent;
            if (world.lamp_time == 0 && {is_near}) \"The light has run out.\";
            if (world.lamp_time == {DIM} && {is_near}) \"The light is growing dim.\";"
        );
        Some(Code::block(format!("thread (!offscreen contains {lamp} && world.lamp_time > -1)"), lines(&body)))
    }

    /// Describes the room at the end of any turn that asked for it.
    pub fn screen_thread(&self) -> Code {
        let mut body = lines(&format!("-screen.stale;\nif ({}) {{ \"It is too dark to see.\"; stop; }}", self.unlit()));
        for (room, name) in self.game.rooms.iter().zip(&self.names.rooms) {
            let text = room.text.strip_prefix('*').map_or(format!("I'm in a {}", room.text), String::from);
            let ways: Vec<&str> = WAYS.iter().zip(&room.exits).filter(|way| *way.1 != 0).map(|way| *way.0).collect();
            let ways = if ways.is_empty() { String::new() } else { format!(" \"Ways out: {}.\";", ways.join(", ")) };
            body.push(Code::block(format!("if (here == {name})"), lines(&format!("\"{}\";{ways}", escaped(&text)))));
        }
        body.extend(lines("for (items $item) { if (here contains $item) \"I see: {$item}\"; }"));
        Code::block("start thread (screen.stale)", body)
    }
}

fn lines(text: &str) -> Vec<Code> {
    text.lines().map(|line| Code::line(line.trim())).collect()
}
