//! Reads a game file: a stream of numbers and quoted texts, in sections whose sizes the header gives.

use super::rows::Row;
use crate::base::diagnostic::Diagnostic;
use crate::base::words::grouped;

/// The place of an item that is carried. Room 0 is where the items that are out of play are kept.
pub const CARRIED: usize = 255;
pub const LAMP: usize = 9;

pub struct Game {
    /// Negative for none.
    pub carry_limit: i64,
    pub start: usize,
    pub treasures_needed: i64,
    pub word_length: usize,
    /// -1 for a lamp that never runs out.
    pub lamp_time: i64,
    pub treasure_room: usize,
    pub rows: Vec<Row>,
    pub verbs: Vec<String>,
    pub nouns: Vec<String>,
    pub rooms: Vec<Room>,
    pub messages: Vec<String>,
    pub items: Vec<Item>,
}

pub struct Room {
    /// North, south, east, west, up and down; 0 for no way.
    pub exits: Vec<usize>,
    pub text: String,
}

pub struct Item {
    pub text: String,
    /// The noun that takes and drops it.
    pub noun: Option<String>,
    pub home: usize,
}

impl Item {
    pub fn is_treasure(&self) -> bool {
        self.text.starts_with('*')
    }
}

/// The largest number in a file, which the format's first machines kept in 16 bits.
const MOST: i64 = 65_535;

pub fn read(text: &str) -> Result<Game, Diagnostic> {
    let mut file = Reader { rest: text.as_bytes(), line: 1, place: "the header".into() };
    file.number("the size of the text", i32::MIN.into(), i32::MAX.into())?;
    let last_item = file.index("the last item's number", 999)?;
    let last_row = file.index("the last action's number", 9_999)?;
    let last_word = file.index("the last word's number", 999)?;
    let last_room = file.index("the last room's number", CARRIED - 1)?;
    let carry_limit = file.number("the carry limit", -1, MOST)?;
    let start = file.index("the first room", last_room)?;
    let treasures_needed = file.number("the number of treasures", 0, MOST)?;
    let word_length = file.number("the length of a word", 1, 99)? as usize;
    let lamp_time = file.number("the lamp's time", -1, MOST)?;
    let last_message = file.index("the last message's number", 999)?;
    let treasure_room = file.index("the treasure room", if treasures_needed > 0 { last_room } else { CARRIED })?;

    let mut rows = file.section("actions", last_row, |file, number| {
        let mut numbers = [0; 8];
        let mut line = 0;
        for (index, slot) in numbers.iter_mut().enumerate() {
            let what = ["its verb and noun", "a condition", "a pair of commands"][index.div_ceil(5)];
            *slot = file.index(what, MOST as usize)?;
            line = if index == 0 { file.line } else { line };
        }
        Ok(Row::decode(number, line, numbers))
    })?;
    let words = file.section("words", last_word, |file, _| Ok((file.text("a verb")?, file.text("a noun")?)))?;
    let rooms = file.section("rooms", last_room, |file, _| {
        let exits = (0..6).map(|_| file.index("an exit", last_room)).collect::<Result<_, _>>()?;
        Ok(Room { exits, text: file.text("its description")? })
    })?;
    let messages = file.section("messages", last_message, |file, _| file.text("a message"))?;
    let items = file.section("items", last_item, |file, _| {
        let whole = file.text("its description")?;
        let home = file.number("its room", -1, CARRIED as i64)?.rem_euclid(256) as usize;
        let (text, suffix) = whole.split_once('/').map_or((&*whole, None), |(text, suffix)| (text, Some(suffix)));
        let noun = suffix.filter(|suffix| !["/", "*"].contains(suffix)).and_then(|suffix| suffix.split('/').next());
        Ok(Item { text: text.into(), noun: noun.map(String::from), home })
    })?;
    let comments = file.section("comments", last_row, |file, _| file.text("an action's comment"))?;
    rows.iter_mut().zip(comments).for_each(|(row, comment)| row.comment = comment);
    if file.skip_space().starts_with(b"\"") {
        file.place = "the end".into();
        return Err(file.error("there are more comments than actions"));
    }

    let (verbs, nouns) = words.into_iter().unzip();
    Ok(Game {
        carry_limit,
        start,
        treasures_needed,
        word_length,
        lamp_time,
        treasure_room,
        rows,
        verbs,
        nouns,
        rooms,
        messages,
        items,
    })
}

struct Reader<'a> {
    rest: &'a [u8],
    line: usize,
    place: String,
}

impl<'a> Reader<'a> {
    fn section<T>(
        &mut self,
        name: &str,
        last: usize,
        mut entry: impl FnMut(&mut Self, usize) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let read = |number| {
            self.place = format!("the {name}, at number {number} of 0 to {last}");
            entry(self, number)
        };
        (0..=last).map(read).collect()
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(length);
        let ends_a_line = |&at: &usize| taken[at] == b'\n' || taken[at] == b'\r' && taken.get(at + 1) != Some(&b'\n');
        self.line += (0..length).filter(ends_a_line).count();
        self.rest = rest;
        taken
    }

    fn skip_space(&mut self) -> &'a [u8] {
        self.take(self.rest.len() - self.rest.trim_ascii_start().len());
        self.rest
    }

    fn error(&self, problem: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("line {}, in {}: {problem}", self.line, self.place))
    }

    fn unexpected(&self, what: &str, kind: &str) -> Diagnostic {
        match self.rest.first() {
            None => self.error(format!("the file ends where {what} should be")).help("it may have been cut short"),
            Some(_) if self.place == "the header" => self
                .error(format!("{what} should be {kind}"))
                .help("a Scott Adams game is plain text that begins with twelve numbers"),
            Some(_) => self
                .error(format!("{what} should be {kind}"))
                .help("a count in the header may be wrong, or an entry above may be missing"),
        }
    }

    fn number(&mut self, what: &str, least: i64, most: i64) -> Result<i64, Diagnostic> {
        let length = self.skip_space().iter().take_while(|byte| byte.is_ascii_digit() || b"+-".contains(byte)).count();
        let number = std::str::from_utf8(&self.rest[..length]).ok().and_then(|digits| digits.parse::<i64>().ok());
        let number = number.ok_or_else(|| self.unexpected(what, "a number"))?;
        self.take(length);
        if !(least..=most).contains(&number) {
            return Err(self.error(format!("{what} is {number}, but must be from {least} to {}", grouped(most))));
        }
        Ok(number)
    }

    fn index(&mut self, what: &str, most: usize) -> Result<usize, Diagnostic> {
        self.number(what, 0, most as i64).map(|number| number as usize)
    }

    /// A doubled quote and a backquote both stand for a quote.
    fn text(&mut self, what: &str) -> Result<String, Diagnostic> {
        if !self.skip_space().starts_with(b"\"") {
            return Err(self.unexpected(what, "a text in quotes"));
        }
        let mut pieces = Vec::new();
        while let Some(inside) = self.rest.strip_prefix(b"\"") {
            let length = inside
                .iter()
                .position(|&byte| byte == b'"')
                .ok_or_else(|| self.error(format!("the file ends inside {what}")).help("it may have been cut short"))?;
            pieces.push(String::from_utf8_lossy(&self.take(length + 2)[1..=length]));
        }
        Ok(pieces.join("\"").replace('`', "\"").replace("\r\n", "\n").replace('\r', "\n"))
    }
}
