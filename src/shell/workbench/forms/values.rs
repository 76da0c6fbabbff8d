//! What a slot can hold, and how that is read, shown and written.

use super::List;
use super::lists::outside_brackets;
use super::quoting::{quoted, unquoted};
use crate::base::source::{Source, Span};
use crate::base::words::normal_form;
use crate::front::syntax::{self, KEYWORDS, Lexeme, Token};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The name that is being declared.
    New,
    /// One of what the story has, by the name of that list in `Choices`.
    Choice(&'static str),
    Text,
    /// A file in the story's folder.
    Medium,
    Number,
    /// Those of a command.
    Words,
    /// An optional word, which is there or not.
    Flag,
    List(List),
}

/// The choices that are the same in every story, each with its wording.
pub const FIXED: [(&str, &[(&str, &str)]); 4] = [
    (
        "relation",
        &[(">=", "at least"), ("<=", "at most"), ("==", "exactly"), ("!=", "not"), (">", "over"), ("<", "under")],
    ),
    ("pace", &[("over", "over"), ("running", "running"), ("paused", "paused"), ("stopped", "stopped")]),
    ("verdict", &[("wins", "wins"), ("loses", "loses")]),
    ("truth", &[("true", "on"), ("false", "off")]),
];

/// Those that are written `owner.name`.
const FIELDS: [&str; 5] = ["state", "counter", "count", "timeline", "choice"];

impl Kind {
    pub fn named(name: &'static str) -> Kind {
        use List::*;
        let lists = [
            Room,
            Object,
            Graph,
            Node,
            Results,
            Conditions,
            Alternatives,
            Commands,
            States,
            Counters,
            Timelines,
            Choices,
            Values,
            Set,
            Starts,
            Media,
        ];
        match name {
            "new" => Kind::New,
            "text" => Kind::Text,
            "medium" => Kind::Medium,
            "number" => Kind::Number,
            "words" => Kind::Words,
            _ => lists.into_iter().find(|list| format!("{list:?}") == name).map_or(Kind::Choice(name), Kind::List),
        }
    }

    /// How many tokens it has, if it begins at the first.
    pub fn extent(self, tokens: &[Lexeme], is_last: bool, source: &Source) -> Option<usize> {
        let text = |at: usize| tokens.get(at).map_or("", |lexeme| source.slice(lexeme.span));
        let is_a_word = |at: usize| text(at).starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$');
        let is_a_number = |at: usize| tokens.get(at).is_some_and(|lexeme| lexeme.token == Token::Number);
        let is_a_field = is_a_word(0) && text(1) == "." && is_a_word(2);
        let (fits, length) = match self {
            Kind::List(list) => return list.extent(tokens, is_last, source),
            Kind::Words => return outside_brackets(tokens).find(|&at| text(at) == ")"),
            Kind::Flag => (true, 0),
            Kind::Text | Kind::Medium => (text(0).len() > 1 && text(0).starts_with('"') && text(0).ends_with('"'), 1),
            Kind::Number if is_a_field => (true, 3),
            Kind::Number if text(0) == "-" => (is_a_number(1) || is_a_word(1), 2),
            Kind::Number => (is_a_number(0) || is_a_word(0), 1),
            Kind::Choice(list) if FIELDS.contains(&list) => (is_a_field, 3),
            Kind::Choice(list) => match FIXED.iter().find(|fixed| fixed.0 == list) {
                Some((_, fixed)) => (fixed.iter().any(|choice| choice.0 == text(0)), 1),
                None => (is_a_word(0), 1),
            },
            Kind::New => (is_a_word(0), 1),
        };
        fits.then_some(length)
    }

    pub fn shown(self, source: &Source, span: Span) -> String {
        let written = source.slice(span);
        let words = || Vec::from_iter(syntax::tokens(source, span).iter().map(|lexeme| source.slice(lexeme.span)));
        match self {
            Kind::Text => unquoted(written),
            Kind::Medium => {
                let file = source.name_at(span).replace('\\', "/");
                let mut parts = Vec::from_iter(file.split('/').map(String::from));
                parts.pop();
                for part in unquoted(written).split('/').filter(|&part| part != ".") {
                    if part != ".." || parts.pop_if(|last| last != "..").is_none() {
                        parts.push(part.into());
                    }
                }
                parts.join("/")
            }
            Kind::Words => {
                let words = words().into_iter().filter(|&word| word != ",");
                let plain = |word: &str| match word.len() > 1 && word.starts_with('"') && word.ends_with('"') {
                    true => unquoted(word).replace("{{", "{").replace("}}", "}"),
                    false => word.into(),
                };
                Vec::from_iter(words.map(plain)).join(" ")
            }
            Kind::List(_) | Kind::Flag => String::new(),
            _ if written.contains(['/', ' ', '\n']) => normal_form(&words().concat()),
            _ => normal_form(written),
        }
    }

    /// The source for what a writer has typed or picked, to go in the file of that name.
    pub fn written(self, value: &str, file: &str) -> Result<String, String> {
        match self {
            Kind::New => name_for(value),
            Kind::Text => Ok(quoted(value)),
            Kind::Medium if value.contains(['\\', '"', '\n']) => {
                Err("A file's name cannot have a quote or a `\\` in it.".into())
            }
            Kind::Medium => {
                let folders = Path::new(file).components().count().saturating_sub(1);
                Ok(quoted(&("../".repeat(folders) + &value.replace('{', "{{").replace('}', "}}"))))
            }
            Kind::Words => command(value),
            Kind::Flag | Kind::List(_) => Ok(String::new()),
            Kind::Number | Kind::Choice(_) => {
                let typed = Source::new("", value.trim());
                let tokens = syntax::tokens(&typed, typed.files()[0].span);
                let length: usize = tokens.iter().map(|lexeme| lexeme.span.range().len()).sum();
                if self.extent(&tokens, true, &typed) == Some(tokens.len()) && length == typed.text().len() {
                    Ok(typed.text().into())
                } else if self == Kind::Number {
                    Err("This needs a whole number, or the name of a constant or a counter.".into())
                } else {
                    Err("That is not one of the choices.".into())
                }
            }
        }
    }
}

/// A name that is like some words: `dark_cellar` for "the Dark Cellar".
pub fn name_for(words: &str) -> Result<String, String> {
    if Token::of(words.trim()) == Some(Token::Name) {
        return Ok(words.trim().into());
    }
    let lower = normal_form(&words.to_lowercase().replace(['\'', '’'], ""));
    let is_a_gap = |c: char| !matches!(Token::of(&format!("a{c}")), Some(Token::Name));
    let mut parts = Vec::from_iter(lower.split(is_a_gap).filter(|part| !part.is_empty()));
    if parts.len() > 1 && ["a", "an", "the", "some"].contains(&parts[0]) {
        parts.remove(0);
    }
    match parts.join("_") {
        name if name.is_empty() => Err("A name needs at least one letter.".into()),
        name if Token::of(&name) == Some(Token::Name) => Ok(name),
        name => Ok(format!("the_{name}")),
    }
}

fn command(typed: &str) -> Result<String, String> {
    let mut written = String::new();
    for word in typed.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty()) {
        let token = Token::of(word);
        let is_plain = KEYWORDS.contains(&word)
            || matches!(token, Some(Token::Name | Token::Number | Token::Numbered | Token::Star | Token::Parameter));
        if !written.is_empty() {
            written += if token == Some(Token::Parameter) { " " } else { ", " };
        }
        written += &if is_plain { word.into() } else { quoted(&word.replace('{', "{{").replace('}', "}}")) };
    }
    if written.is_empty() { Err("A command needs at least one word.".into()) } else { Ok(written) }
}
