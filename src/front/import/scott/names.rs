//! Names for the game's rooms, items and flags, made from its own text.

use super::file::{CARRIED, Game};
use super::rows::{DARK, Effect, FLAGS, LAMP_SPENT, SLOTS};
use super::words::Words;
use crate::front::import::writing::Namer;

pub struct Names {
    /// For every number that a place can have, whether or not the game has such a room.
    pub rooms: Vec<String>,
    pub items: Vec<String>,
    pub flags: Vec<String>,
}

impl Names {
    pub fn of(game: &Game, words: &Words) -> Names {
        let saved: Vec<String> = (0..=SLOTS).map(saved_room).collect();
        let own = ["world", "counters", "screen", "marker", "items", "treasures"];
        let mut namer = Namer::beside(own.into_iter().chain(saved.iter().map(String::as_str)));
        let room = |number: usize| match (number, game.rooms.get(number)) {
            (0, _) => "offscreen".into(),
            (CARRIED, _) => "you".into(),
            (_, Some(room)) => namer.name(&gist(&room.text), "place"),
            (_, None) => namer.name(&format!("nowhere {number}"), "place"),
        };
        let rooms = (0..=CARRIED).map(room).collect();
        let items = game.items.iter().map(|item| namer.name(&gist(&item.text), "item")).collect();
        let flag = |flag| match flag {
            DARK => "dark".into(),
            LAMP_SPENT => "lamp_spent".into(),
            _ => {
                Namer::default().name(&format!("{} {flag}", setter(flag, game, words).unwrap_or("flag".into())), "flag")
            }
        };
        Names { rooms, items, flags: (0..FLAGS).map(flag).collect() }
    }
}

pub fn saved_room(slot: usize) -> String {
    if slot == SLOTS { "saved_room".into() } else { format!("saved_room_{slot}") }
}

pub fn counter(slot: usize) -> String {
    if slot == SLOTS { "current".into() } else { format!("slot_{slot}") }
}

/// The first few words that say something.
fn gist(text: &str) -> String {
    const MOST_WORDS: usize = 3;
    const FILLERS: &str = "i im am in on at a an the of to is its there theres with and by my see which here";
    let text = text.to_lowercase().replace('\'', "");
    let clauses = text.split(['.', ',', '!', ':', ';', '(', '"']).map(|clause| {
        let words = clause.split(|c: char| !c.is_alphanumeric());
        let telling = words.filter(|word| !word.is_empty() && !FILLERS.split(' ').any(|filler| filler == *word));
        telling.take(MOST_WORDS).collect::<Vec<_>>().join(" ")
    });
    clauses.into_iter().find(|clause| !clause.is_empty()).unwrap_or_default()
}

/// The first command that sets a flag.
fn setter(flag: usize, game: &Game, words: &Words) -> Option<String> {
    let sets_it = |effect: &Effect| matches!(effect, Effect::Flag(set, true) if *set == flag);
    let row = game.rows.iter().find(|row| row.verb != 0 && row.usual_effects().iter().any(sets_it))?;
    let noun = words.nouns.get(&row.noun).map_or("", |nouns| &nouns[0]);
    Some(format!("{} {noun}", words.verbs.get(&row.verb)?[0]))
}
