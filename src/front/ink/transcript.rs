//! A play as people and scripts read it, and as they write it.
//!
//! A line is a choice: its number from 1, its text, or both as `2: text`. A line that begins with `@` gives the luck of the
//! turn above it, `|` the text that a test expects, and `#` a comment.

use super::code::{Code, Supply};
use super::play::Play;
use super::runtime::{Game, Item, Value};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};
use crate::base::words::{counted, normal_form};
use serde_json::Value as Json;

/// Turns from the start of an ink story, with all their luck.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InkPath {
    /// The choices taken, each by its number from 0 among those on offer, with its text.
    pub choices: Vec<(usize, String)>,
    /// What is drawn in the opening, and then in each turn: a number, or for an item of a list, its full name.
    pub luck: Vec<Vec<Json>>,
}

/// A turn as it is written.
#[derive(Default)]
pub struct Entry {
    /// `None` for the opening.
    pub choice: Option<Span>,
    pub luck: Option<Span>,
    /// The numbers of its lines, from 0.
    pub lines: std::ops::Range<usize>,
}

impl InkPath {
    pub(crate) fn of(play: &Play, code: &Code) -> InkPath {
        let (mut path, mut game) = (InkPath::default(), Game::for_replay(code));
        for (choice, luck) in play.steps() {
            path.choices.extend(choice.map(|index| (index, game.label(index).text.into())));
            path.luck.push(luck.iter().map(|value| as_json(value, code)).collect());
            // The last turn may be one that never ends.
            if path.luck.len() < play.turns.len() {
                game.play(choice, luck, &mut ());
            }
        }
        path
    }

    /// The path as a transcript.
    pub fn lines(&self) -> Vec<String> {
        let choices =
            [None].into_iter().chain(self.choices.iter().map(|(index, text)| Some(choice_line(*index, text))));
        choices.zip(&self.luck).flat_map(|(choice, luck)| choice.into_iter().chain(luck_line(luck))).collect()
    }
}

pub fn choice_line(index: usize, text: &str) -> String {
    format!("{}: {}", index + 1, text.replace('\n', " ")).trim_end().into()
}

pub fn luck_line(luck: &[Json]) -> Option<String> {
    (!luck.is_empty()).then(|| format!("@ {}", Vec::from_iter(luck.iter().map(Json::to_string)).join(", ")))
}

pub fn as_json(value: &Value, code: &Code) -> Json {
    match value {
        Value::Bool(holds) => (*holds).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(bits) => f64::from_bits(*bits).into(),
        Value::String(text) => text.as_str().into(),
        other => other.written(code).into(),
    }
}

/// The opening is always the first.
pub fn entries(transcript: &Source) -> Vec<Entry> {
    let (mut entries, mut end) = (vec![Entry::default()], 0);
    for (number, line) in transcript.text().split_inclusive('\n').enumerate() {
        end += line.len();
        let start = end - line.trim_start().len();
        let (span, last) = (Span::new(start, start + line.trim().len()), entries.len() - 1);
        match line.trim_start().chars().next() {
            None | Some('#' | '|') => {}
            Some('@') => entries[last].luck = Some(Span { start: span.start + 1, ..span }),
            Some(_) => entries.push(Entry { choice: Some(span), luck: None, lines: number..number }),
        }
        entries.last_mut().into_iter().for_each(|entry| entry.lines.end = number + 1);
    }
    entries
}

impl Entry {
    /// The choice and the luck that it asks of a game.
    pub fn read(&self, transcript: &Source, game: &Game) -> Result<(Option<usize>, Vec<Value>), Diagnostic> {
        let choice = self.choice.map(|span| choice_named(transcript.slice(span), game).map_err(|error| error.at(span)));
        let luck = self.luck.map(|span| luck(transcript.slice(span), game.code).map_err(|error| error.at(span)));
        Ok((choice.transpose()?, luck.transpose()?.unwrap_or_default()))
    }

    /// That the story has not drawn all the luck that it was given, if so.
    pub fn misfit(&self, given: &[Value], game: &Game) -> Option<Diagnostic> {
        let drawn = Vec::from_iter(game.luck.drawn.iter().map(|value| as_json(value, game.code)));
        let fits = drawn.starts_with(&Vec::from_iter(given.iter().map(|value| as_json(value, game.code))));
        let help =
            luck_line(&drawn).map_or("it draws none in this turn".into(), |line| format!("it could be `{line}`"));
        self.luck
            .filter(|_| !fits)
            .map(|span| Diagnostic::error("this luck does not fit what the story draws").at(span).help(help))
    }
}

/// The text counts for more than the number, so that a transcript still works when a choice is added.
pub fn choice_named(line: &str, game: &Game) -> Result<usize, Diagnostic> {
    if !game.goes_on() {
        return Err(Diagnostic::error("the story has stopped, but the transcript goes on"));
    }
    let (number, text) = match line.split_once(':').unwrap_or((line, "")) {
        (digits, text) if let Ok(number) = digits.trim().parse::<usize>() => (number.checked_sub(1), text.trim()),
        _ => (None, line),
    };
    let number = number.filter(|&index| index < game.offers.len());
    if let (Some(index), "") = (number, text) {
        return Ok(index);
    }
    let plain = |text: &str| normal_form(&Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase());
    let labels = Vec::from_iter((0..game.offers.len()).map(|index| game.label(index).text));
    let is_named = |text: &str, index: &usize| plain(&labels[*index]) == plain(text);
    let by_text =
        number.into_iter().chain(0..labels.len()).find(|index| is_named(text, index) || is_named(line, index));
    by_text.ok_or_else(|| {
        let offered = Vec::from_iter(labels.iter().enumerate().map(|(index, label)| choice_line(index, label)));
        Diagnostic::error("this choice is not on offer").help(format!(
            "the story has {} here:\n{}",
            counted(offered.len(), "choice"),
            offered.join("\n")
        ))
    })
}

fn luck(text: &str, code: &Code) -> Result<Vec<Value>, Diagnostic> {
    let unreadable = |_| Diagnostic::error("this luck cannot be read").help("write it as `@ 3, \"cards.ace\"`");
    let draws: Vec<Json> = serde_json::from_str(&format!("[{text}]")).map_err(unreadable)?;
    let supplied =
        code.supplies.iter().flat_map(|supply| if let Supply::OneOf(values) = supply { &values[..] } else { &[] });
    let item = |name: &str| {
        (0..code.lists.item_count() as Item)
            .find(|&item| name.ends_with(code.lists.name(item)) && code.lists.full_name(item) == name)
    };
    let value = |draw: &Json| {
        let named = || Some(code.lists.of([item(draw.as_str()?)?]).into());
        let value = draw
            .as_i64()
            .map(Value::Int)
            .or_else(named)
            .or_else(|| supplied.clone().find(|own| as_json(own, code) == *draw).cloned());
        value.ok_or_else(|| Diagnostic::error(format!("the story never draws {draw}")))
    };
    draws.iter().map(value).collect()
}
