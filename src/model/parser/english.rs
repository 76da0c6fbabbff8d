//! The little English that every story is given. It is exported with a story, so that other players share it.

/// Each sense, and the phrases that can have it. A phrase's senses are tried in this order.
pub const SENSES: &[(&str, &str)] = &[
    ("look", "look, l, look about, where"),
    ("inventory", "inventory, i, inv, check inventory, take inventory, show inventory, what carrying"),
    ("wait", "wait, z"),
    ("read", "read"),
    ("look in", "look in, search"),
    ("move", "move, lift, raise, shift, lift up, turn over, look under, look behind"),
    (
        "examine",
        "examine, x, look at, l at, look, l, inspect, study, check, watch, read, search, look in, \
      look under, look behind, look through, look on, peer at, peer in, view, what, who",
    ),
    ("climb", "climb, climb up, climb on, scale"),
    ("board", "board, get on, get in, sit, sit on, sit in, sit down, mount, ride, enter"),
    ("alight", "get off, get out, get up, stand, stand up, dismount"),
    ("go", "go, walk, run, head, travel, climb, climb up, enter, return, cross, follow, visit, ride, keep going, to"),
    ("leave", "leave, exit"),
    ("doff", "take off, remove, doff"),
    ("take", "take, get, pick up, pick, grab, carry, collect, fetch, hold, take out, remove"),
    ("put", "put, place, insert, set, fit, put in, put back, hang, hang up, stow"),
    ("drop", "drop, put down, set down, discard, leave"),
    ("wear", "wear, put on, don"),
    ("open", "open, open up"),
    ("unlock", "unlock"),
    ("close", "close, shut"),
    ("light", "light, light up, ignite, kindle, turn on, switch on"),
    ("extinguish", "extinguish, douse, snuff, put out, blow out, turn off, switch off"),
    ("give", "give, offer, hand, hand over, feed"),
    ("show", "show"),
    ("talk", "talk, talk to, talk with, speak, speak to, speak with, greet, chat, say hello"),
    ("ask", "ask, enquire, inquire"),
    ("say", "say, shout, whisper, answer"),
    ("buy", "buy, purchase, order"),
    ("sell", "sell"),
    ("eat", "eat, consume"),
    ("drink", "drink, sip"),
    ("attack", "attack, hit, fight, kill, strike"),
    ("break", "break, smash, crack, hit"),
    ("cut", "cut, cut down, slice, chop, snip, prune"),
    ("join", "join, tie, attach, fasten, connect, combine, screw"),
    ("turn", "turn, rotate, twist, wind, wind up"),
    ("push", "push, press, shove"),
    ("pull", "pull, tug, pull out"),
    ("rub", "rub, polish, clean, wipe, shine"),
    ("stroke", "stroke, pet, pat"),
    ("pour", "pour, empty, pour out"),
    ("use", "use"),
    ("touch", "touch, feel"),
    ("smell", "smell, sniff"),
    ("listen", "listen, listen to"),
    ("knock", "knock, knock on, rap"),
    ("untie", "untie, unfasten, undo"),
    ("throw", "throw, toss, hurl"),
    ("sleep", "sleep, nap, rest"),
    ("jump", "jump, leap"),
];

/// Each direction, and the words that are a way to go there when typed alone.
pub const DIRECTIONS: [(&str, &str); 12] = [
    ("north", "north, n"),
    ("south", "south, s"),
    ("east", "east, e"),
    ("west", "west, w"),
    ("northeast", "northeast, ne"),
    ("northwest", "northwest, nw"),
    ("southeast", "southeast, se"),
    ("southwest", "southwest, sw"),
    ("up", "up, u, upstairs, ascend"),
    ("down", "down, d, downstairs, descend"),
    ("in", "in, inside, enter"),
    ("out", "out, outside, exit, leave"),
];

/// Each preposition, and the words that count as it.
pub const LINKS: [(&str, &str); 17] = [
    ("in", "in, into, inside"),
    ("out", "out"),
    ("on", "on, onto, upon"),
    ("over", "over"),
    ("off", "off"),
    ("up", "up"),
    ("down", "down"),
    ("with", "with, using"),
    ("to", "to, towards"),
    ("at", "at"),
    ("from", "from"),
    ("about", "about"),
    ("for", "for"),
    ("under", "under, beneath"),
    ("behind", "behind"),
    ("through", "through, across"),
    ("against", "against"),
];

pub const OPPOSITES: [[&str; 2]; 3] = [["in", "out"], ["on", "off"], ["up", "down"]];

/// Words that say nothing.
pub const FILLERS: &str =
    "the, a, an, some, my, your, his, its, their, this, that, these, those, of, please, back, around, i, am, is, are";

pub const HELP: &str = "Type what you want to do: a verb, and the thing to do it to, in the story's own words. \
    Try \"look\", \"inventory\", a direction, or \"examine\" and anything that you see. \
    \"undo\" takes back a turn, \"again\" repeats one, and \"restart\" begins anew.";

pub fn listed(words: &'static str) -> impl Iterator<Item = &'static str> {
    words.split(',').map(str::trim)
}

/// The rows of a table that have `word`.
pub fn meanings(table: &'static [(&str, &str)], word: &str) -> impl Iterator<Item = &'static str> {
    table.iter().filter(move |row| listed(row.1).any(|own| own == word)).map(|row| row.0)
}

pub fn direction(word: &str) -> Option<&'static str> {
    meanings(&DIRECTIONS, word).next()
}

pub fn link(word: &str) -> Option<&'static str> {
    meanings(&LINKS, word).next()
}

pub fn is_filler(word: &str) -> bool {
    listed(FILLERS).any(|own| own == word)
}

/// A guess that needs only to be the same for a word and its plural.
pub fn singular(word: &str) -> String {
    let word = word.strip_suffix("'s").unwrap_or(word);
    let word = word.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with('s')).unwrap_or(word);
    match word.strip_suffix("ie") {
        Some(rest) => format!("{rest}y"),
        None => word
            .strip_suffix('e')
            .filter(|rest| ["ch", "sh", "x", "ss"].iter().any(|end| rest.ends_with(end)))
            .unwrap_or(word)
            .into(),
    }
}
