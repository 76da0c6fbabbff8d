//! The parser's place in a file. What a character means in ink depends on all that came before, so there are no tokens.

use super::ast::{Item, ItemKind, Name, Path, Story};
use super::comments::Stripped;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};

pub type Parsed<T> = Result<T, Diagnostic>;

/// All that is put back when a guess turns out wrong.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub at: usize,
    pub in_choice: bool,
    pub in_string: bool,
    pub in_tag: bool,
    pub depth: u32,
}

/// What the parsers of a story's files share.
pub struct Shared<'s> {
    pub source: &'s Source,
    pub story: Story,
    pub errors: Vec<Diagnostic>,
    /// The files that have been begun, by number.
    pub included: Vec<usize>,
}

pub struct Parser<'p, 's> {
    pub shared: &'p mut Shared<'s>,
    pub file: &'p Stripped,
    pub cursor: Cursor,
    /// Braces are read in several ways, and strings within them multiply that. This bounds it.
    guesses_left: usize,
}

pub fn is_space(c: char) -> bool {
    c == ' ' || c == '\t'
}

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || ('\u{80}'..='\u{ff}').contains(&c)
}

impl<'p, 's> Parser<'p, 's> {
    pub fn new(shared: &'p mut Shared<'s>, file: &'p Stripped) -> Parser<'p, 's> {
        Parser { shared, file, cursor: Cursor::default(), guesses_left: 10_000 + 16 * file.text.len() }
    }

    pub fn rest(&self) -> &'p str {
        &self.file.text[self.cursor.at..]
    }

    pub fn sees(&self, text: &str) -> bool {
        self.rest().starts_with(text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.sees(text);
        self.cursor.at += if is_there { text.len() } else { 0 };
        is_there
    }

    pub fn eat_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'p str {
        let rest = self.rest();
        let length = rest.find(|c| !is_wanted(c)).unwrap_or(rest.len());
        self.cursor.at += length;
        &rest[..length]
    }

    pub fn spaces(&mut self) -> bool {
        !self.eat_while(is_space).is_empty()
    }

    pub fn eat_spaced(&mut self, text: &str) -> bool {
        self.spaces();
        self.eat(text)
    }

    pub fn newline(&mut self) -> bool {
        let is_there = self.rest().trim_start_matches(is_space).starts_with('\n');
        is_there && self.eat_spaced("\n")
    }

    /// Moves to the next character that is no space or line break.
    pub fn blank_lines(&mut self) {
        self.eat_while(|c| is_space(c) || c == '\n');
    }

    pub fn rest_of_line(&mut self) -> &'p str {
        self.eat_while(|c| c != '\n')
    }

    /// A dash that begins no arrow.
    pub fn sees_dash(&self) -> bool {
        self.sees("-") && !self.sees("->")
    }

    pub fn name(&mut self) -> Option<Name> {
        let start = self.cursor.at;
        let text = self.eat_while(is_in_a_name);
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            self.cursor.at = start;
            return None;
        }
        Some(Name { text: text.into(), span: self.since(start) })
    }

    pub fn keyword(&mut self, word: &str) -> bool {
        self.rest().strip_prefix(word).is_some_and(|rest| !rest.starts_with(is_in_a_name)) && self.eat(word)
    }

    pub fn path(&mut self) -> Option<Path> {
        let first = self.name()?;
        let mut path = Path { names: vec![first.text], span: first.span };
        while self.eat_spaced(".") {
            self.spaces();
            let Some(name) = self.name() else { break };
            path.span = path.span.to(name.span);
            path.names.push(name.text);
        }
        Some(path)
    }

    /// What has been read from `start` on, without the space at its end.
    pub fn since(&self, start: usize) -> Span {
        self.file.span(start, start + self.file.text[start..self.cursor.at].trim_end().len())
    }

    pub fn item(&self, kind: ItemKind, start: usize) -> Item {
        Item { kind, span: self.since(start) }
    }

    /// The next character, or the end of the line.
    pub fn here(&self) -> Span {
        let length = self.rest().chars().next().filter(|&c| c != '\n').map_or(0, char::len_utf8);
        self.file.span(self.cursor.at, self.cursor.at + length)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.here())
    }

    pub fn require<T>(&self, found: Option<T>, what: &str) -> Parsed<T> {
        found.ok_or_else(|| match self.rest().chars().next() {
            Some('“' | '”' | '„' | '‘' | '’' | '\'') => {
                self.error("a string goes between straight double quotes").help("write it \"like this\"")
            }
            _ => self.error(format!("{what} is missing here")),
        })
    }

    pub fn required_name(&mut self, what: &str) -> Parsed<Name> {
        self.spaces();
        let name = self.name();
        self.require(name, what)
    }

    /// Reads the sign that closes the one at `opening`.
    pub fn close(&mut self, sign: &str, opening: usize) -> Parsed<()> {
        if self.eat_spaced(sign) {
            return Ok(());
        }
        let opened = &self.file.text[opening..=opening];
        Err(Diagnostic::error(format!("this `{opened}` is not closed"))
            .label(self.file.span(opening, opening + 1), "it opens here")
            .label(self.here(), format!("`{sign}` should come by here")))
    }

    /// Tries a rule, and goes back if it does not fit.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<Option<T>>) -> Parsed<Option<T>> {
        let before = self.cursor;
        let found = rule(self)?;
        if found.is_none() {
            self.cursor = before;
        }
        Ok(found)
    }

    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.cursor.depth >= limits::NESTING || self.guesses_left == 0 {
            return Err(self.error("braces, brackets and strings are nested too deeply here"));
        }
        self.guesses_left -= 1;
        self.cursor.depth += 1;
        let found = rule(self)?;
        self.cursor.depth -= 1;
        Ok(found)
    }
}
